// The same moving voices through earful and through the browser's own nodes.
import { Clip, Engine } from "./earful/earful.js";

export const VOICES = 256;
export const RATE = 48000;
const STEP_FRAMES = 768; // a game frame of 16 ms, in whole render quanta
const GAIN = 0.05;

const noise = Float32Array.from({ length: RATE }, () => 2 * Math.random() - 1);
const pitchOf = (voice) => 0.8 + (0.4 * (voice + 0.5)) / VOICES;
const offsetOf = (voice) => Math.floor((voice * RATE) / VOICES);

function placeOf(voice, seconds) {
  const angle = voice * 2.4 + seconds * (1 + (voice % 3));
  const radius = 2 + (voice % 16);
  return [radius * Math.sin(angle), 0, radius * Math.cos(angle)];
}

/** Stops the context once a game frame, so that the page can move things as a game would. */
function everyFrame(context, move) {
  for (let frame = STEP_FRAMES; frame < context.length; frame += STEP_FRAMES) {
    context.suspend(frame / RATE).then(async () => {
      await move(frame / RATE);
      context.resume();
    });
  }
}

function earful(options) {
  return async (context) => {
    const engine = await Engine.create(context, { max_voices: VOICES, max_emitters: VOICES, ...options });
    engine.node.connect(context.destination);
    const { scene } = engine;
    const sound = scene.add_sound(new Clip(noise, RATE), { loop: true, gain: GAIN });
    const ids = BigUint64Array.from({ length: VOICES }, (_, voice) => {
      return scene.play(sound, placeOf(voice, 0), { pitch: pitchOf(voice), offset_frames: offsetOf(voice) }).id;
    });
    const positions = new Float64Array(3 * VOICES);
    const move = (seconds) => {
      for (let voice = 0; voice < VOICES; ++voice) positions.set(placeOf(voice, seconds), 3 * voice);
      scene.set_positions(ids, positions);
      scene.update(STEP_FRAMES / RATE);
      return engine.synchronize();
    };
    await move(0);
    everyFrame(context, move);
    return () => engine.close();
  };
}

const axesOf = (panner) => [[panner.positionX, 0], [panner.positionZ, 2]];

/** Each way of moving the panners. A curve needs the whole path in advance, which a game does not have. */
const MOVES = {
  still() {},
  "set each frame"(context, panners) {
    everyFrame(context, (seconds) => {
      panners.forEach((panner, voice) => {
        [panner.positionX.value, , panner.positionZ.value] = placeOf(voice, seconds);
      });
    });
  },
  "set each frame, k-rate"(context, panners) {
    useControlRate(context, panners);
    MOVES["set each frame"](context, panners);
  },
  "curve, k-rate"(context, panners) {
    useControlRate(context, panners);
    const times = Array.from({ length: context.length / STEP_FRAMES + 1 }, (_, step) => (step * STEP_FRAMES) / RATE);
    panners.forEach((panner, voice) => {
      for (const [parameter, axis] of axesOf(panner)) {
        parameter.setValueCurveAtTime(times.map((seconds) => placeOf(voice, seconds)[axis]), 0, context.length / RATE);
      }
    });
  },
};

function useControlRate(context, panners) {
  for (const owner of [context.listener, ...panners]) {
    for (const key in owner) if (owner[key] instanceof AudioParam) owner[key].automationRate = "k-rate";
  }
}

function panners(panningModel, move) {
  return (context) => {
    const buffer = new AudioBuffer({ length: noise.length, sampleRate: RATE });
    buffer.copyToChannel(noise.map((sample) => sample * GAIN), 0);
    const nodes = Array.from({ length: VOICES }, (_, voice) => {
      const [positionX, positionY, positionZ] = placeOf(voice, 0);
      const source = new AudioBufferSourceNode(context, { buffer, loop: true, playbackRate: pitchOf(voice) });
      const panner = new PannerNode(context, { panningModel, positionX, positionY, positionZ });
      source.connect(panner).connect(context.destination);
      source.start(0, offsetOf(voice) / RATE);
      return panner;
    });
    MOVES[move](context, nodes);
    return () => {};
  };
}

export const ROWS = {};
for (const [model, headphones] of [["equalpower", false], ["HRTF", true]]) {
  for (const resampler of ["linear", "sinc"]) {
    ROWS[`${model}: earful, ${resampler}`] = earful({ resampler, headphones });
  }
  for (const move in MOVES) ROWS[`${model}: PannerNode, ${move}`] = panners(model, move);
}

/** The time includes moving the voices, and every wait for a message. The level shows that all did the same work. */
export async function measure(row, seconds) {
  const context = new OfflineAudioContext(2, Math.round((seconds * RATE) / STEP_FRAMES) * STEP_FRAMES, RATE);
  const close = await ROWS[row](context);
  const began = performance.now();
  const audio = await context.startRendering();
  const nanoseconds = (1e6 * (performance.now() - began)) / VOICES / context.length;
  close();
  const energy = (channel) => audio.getChannelData(channel).reduce((sum, sample) => sum + sample * sample, 0);
  return { nanoseconds, level_db: 10 * Math.log10((energy(0) + energy(1)) / context.length) };
}
