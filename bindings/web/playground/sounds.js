// The playground's sounds, synthesised so that it needs no files. Each is a loop.
import { Clip } from "./earful/earful.js";

const RATE = 32000;
const TURN = 2 * Math.PI;

const between = (low, high) => low + (high - low) * Math.random();
const noise = () => between(-1, 1);

/** `fill` gets a function that adds an event, which wraps round the loop's end. */
function loop(seconds, fill) {
  const samples = new Float32Array(seconds * RATE);
  fill((start, length, sample) => {
    const first = Math.round(start * RATE);
    for (let i = 0; i < length * RATE; ++i) samples[(first + i) % samples.length] += sample(i / RATE);
  });
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  return new Clip(samples.map((sample) => sample / peak), RATE);
}

function resonator(hz, width) {
  const radius = Math.exp((-Math.PI * width) / RATE);
  const feedback = 2 * radius * Math.cos((TURN * hz) / RATE);
  let last = 0;
  let before = 0;
  return (input) => {
    const output = (1 - radius) * input + feedback * last - radius * radius * before;
    before = last;
    last = output;
    return output;
  };
}

const ring = (t, hz, seconds) => Math.sin(TURN * hz * t) * Math.exp(-t / seconds);
const swell = (t, length) => Math.sin((Math.PI * t) / length);

export function musicBox() {
  const tune = [
    12, 7, 4, 7, 14, 12, 7, 4, 9, 5, 0, 5, 12, 9, 5, 9,
    11, 7, 2, 7, 14, 11, 16, 14, 12, 7, 4, 7, 12, 16, 19, 16,
  ];
  const bass = [-12, -8, -7, -3, -5, -1, -12, -5];
  return loop(8, (add) => {
    const pluck = (start, semitones) => {
      const hz = 392 * 2 ** (semitones / 12);
      add(start, 1.6, (t) => Math.min(t * 900, 1, 4 * (1.6 - t)) * (ring(t, hz, 0.45) + 0.3 * ring(t, 5.4 * hz, 0.06)));
    };
    tune.forEach((semitones, step) => pluck(step / 4, semitones));
    bass.forEach((semitones, bar) => pluck(bar, semitones));
  });
}

export function fire() {
  return loop(6, (add) => {
    for (let start = 0; start < 6; ++start) {
      const roar = resonator(110, 260);
      add(start, 2, (t) => swell(t, 2) * (0.02 * roar(noise()) + 0.012 * noise()));
    }
    for (let i = 0; i < 170; ++i) {
      const snap = resonator(between(900, 5000), 1400);
      const strength = Math.random() ** 3;
      add(between(0, 6), 0.03, (t) => strength * snap(noise() * Math.exp(-t / 0.003)));
    }
  });
}

export function clock() {
  return loop(1, (add) => {
    for (const [start, hz] of [[0, 1900], [0.5, 1450]]) {
      add(start, 0.12, (t) => ring(t, hz, 0.009) + 0.6 * ring(t, hz / 3.1, 0.016));
      add(start, 0.02, (t) => 0.5 * noise() * Math.exp(-t / 0.002));
    }
  });
}

export function drips() {
  return loop(7, (add) => {
    for (let i = 0; i < 14; ++i) {
      const hz = between(600, 1500);
      add(i / 2 + between(0, 0.4), 0.2, (t) => Math.min(t * 2000, 1) * ring(t, hz * (1 + 7 * t), 0.025));
    }
  });
}

export function bees() {
  return loop(4, (add) => {
    for (let i = 0; i < 20; ++i) {
      const hz = between(190, 260);
      const wobble = between(2, 7);
      const body = resonator(900, 1500);
      add(i / 5, 1.5, (t) => swell(t, 1.5) * body(((hz * t + 0.3 * Math.sin(TURN * wobble * t)) % 1) - 0.5));
    }
  });
}

/** Syllables: a buzz through the first two formants of a vowel. */
export function murmur() {
  const vowels = [[730, 1090], [530, 1840], [300, 2200], [570, 840], [440, 1020]];
  return loop(9, (add) => {
    for (let start = 0; start < 9; start += between(0.14, 0.34)) {
      const [low, high] = vowels[Math.floor(between(0, vowels.length))].map((hz) => resonator(hz, 110));
      const hz = between(125, 175);
      const length = between(0.12, 0.26);
      add(start, length, (t) => {
        const buzz = ((hz * t * (1 - 0.25 * t)) % 1) - 0.5 + 0.15 * noise();
        return swell(t, length) * (low(buzz) + 1.5 * high(buzz));
      });
    }
  });
}
