// Signals and measures, for node and for the browser.
export const RATE = 48000;

export const tone = (hz, frames = RATE, level = 0.5) =>
  Float32Array.from({ length: frames }, (_, i) => level * Math.sin((2 * Math.PI * hz * i) / RATE));

/** Numbers from 0 to 1, the same on every run. */
export function random(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function noise(frames, seed = 1) {
  const next = random(seed);
  return Float32Array.from({ length: frames }, () => next() - 0.5);
}

export const steady = (level, frames = 1000) => new Float32Array(frames).fill(level);
export const peak = (samples) => samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
export const rms = (samples) => Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
export const difference = (a, b) => (a.length === b.length ? peak(a.map((sample, i) => sample - b[i])) : Infinity);

export function join(pieces) {
  const whole = new Float32Array(pieces.reduce((length, piece) => length + piece.length, 0));
  pieces.reduce((first, piece) => (whole.set(piece, first), first + piece.length), 0);
  return whole;
}
