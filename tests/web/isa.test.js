// The WebAssembly kernels against the scalar reference.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as earful from "../../build/web/site/earful/earful.js";
import { difference, join, noise, peak } from "./signals.js";

const { Clip, Cone, Curve, Engine, Hrtf, Rolloff, available_isas, effects, pan_gains } = earful;
const AGREEMENT = 1e-5;
const LAYOUTS = ["mono", "stereo", "quad", "5.1", "7.1"];
const ROLLOFFS = [
  Rolloff.inverse(2, 30, 1.5, 40),
  Rolloff.exponential(1.5, 35, 0.7, 45),
  Rolloff.linear(1, 25, 0.9),
  Rolloff.custom(new Curve([[0, 1], [3, 0.4], [9, 0.5], [30, 0]])),
  Rolloff.none(),
];

/** No two are alike, and counts that are no multiple of a vector's width reach every lane and the tail. */
const spiral = (i) => [(1 + i) * Math.sin(i * 2.4), (i % 3) - 1, (1 + i) * Math.cos(i * 2.4)];
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function agree(label, compute) {
  const reference = compute("scalar");
  assert.ok(peak(reference) > 0.01, `${label} is silent`);
  const error = difference(compute("wasm"), reference);
  assert.ok(error <= AGREEMENT, `${label} differs by ${error}`);
}

function mixesAgree(label, options, play) {
  agree(label, (isa) => {
    const engine = new Engine({ max_emitters: 64, isa, ...options });
    assert.equal(engine.isa, isa);
    const pieces = [];
    const advance = (frames) => {
      engine.scene.update(0.005);
      pieces.push(...engine.render(frames));
    };
    const figures = play(engine.scene, advance, engine) ?? [];
    engine.close();
    return join([...pieces, figures]);
  });
}

test("the vector kernels are there, and are the default", () => {
  assert.deepEqual(available_isas(), ["scalar", "wasm"]);
  assert.equal(new Engine().isa, "wasm");
  assert.throws(() => new Engine({ isa: "avx2" }), /cannot run avx2; it runs scalar wasm/);
});

test("rolloffs agree", () => {
  const distances = [0, 1e-30, 1e15, ...range(200, (i) => i / 4)];
  for (const rolloff of ROLLOFFS) agree(rolloff.model, (isa) => rolloff.gain(distances, { isa }));
});

test("pan laws agree", () => {
  const azimuths = range(105, (i) => 7 * i - 364.5);
  for (const layout of LAYOUTS) {
    for (const spread of [0, 0.4]) agree(layout, (isa) => pan_gains(azimuths, { layout, spread, isa }));
  }
});

test("resamplers agree at steady and gliding pitches, from either storage", () => {
  for (const storage of ["float32", "int16"]) {
    const mono = new Clip(noise(777), 48000, { storage });
    const stereo = new Clip([noise(1500, 2), noise(1500, 3)], 44100, { storage });
    for (const resampler of ["linear", "cubic", "sinc"]) {
      for (const pitch of [0.0625, 0.5, 0.93, 1, 1.07, 1.6, 2, 3.7, 16]) {
        mixesAgree(`${storage}, ${resampler} at ${pitch}`, { resampler }, (scene, advance) => {
          const loop = scene.play(scene.add_sound(mono, { loop: true }), { pitch });
          scene.play(scene.add_sound(stereo), { pitch });
          advance(256);
          loop.pitch = 1.25;
          advance(384);
        });
      }
    }
  }
});

function movingVoices(scene, advance, engine) {
  const clip = new Clip(noise(1234), 48000);
  const emitters = range(19, (i) => {
    const sound = scene.add_sound(clip, {
      gain: 0.5,
      loop: true,
      rolloff: ROLLOFFS[i % 5],
      spread: i % 4 === 0 ? 0.3 : 0,
      cone: i % 3 === 0 ? new Cone(40, 250, 0.3) : null,
      high_pass_hz: i % 6 === 0 ? 300 : 0,
      distance_cutoff_hz: i % 7 === 0 ? new Curve([[0, 15000], [20, 2000]]) : null,
    });
    const options = { blocked: i % 4 === 1 ? 0 : 0.6, direction: [1, 0.5, -1], offset_frames: 50 * i };
    return scene.play(sound, spiral(i), { ...options, relative: i === 2 });
  });
  advance(800);
  scene.set_listener([4, 0, 3], { yaw: 70, index: 1 });
  scene.set_positions(emitters, range(19, (i) => spiral(18 - i)));
  emitters.forEach((emitter, i) => (emitter.blocked = i % 2));
  emitters[4].stop();
  advance(800);
  advance(800);
  const meters = engine.read_meters();
  return [meters.peak[0], meters.rms[0]];
}

test("moving, filtered voices agree in every layout and on headphones", async () => {
  for (const layout of LAYOUTS) {
    mixesAgree(layout, { layout, max_voices: 13, output_limiter: layout === "stereo" }, movingVoices);
  }
  mixesAgree("headphones", { max_voices: 13, headphones: true, hrtf: await Hrtf.builtin() }, movingVoices);
});

// The last bit of a pitch grows into a difference of phase, so this compares the pitches and not the samples.
test("Doppler shifts agree", () => {
  mixesAgree("pitches", {}, (scene) => {
    const sound = scene.add_sound(new Clip(noise(100), 48000), { loop: true });
    range(11, (i) => scene.play(sound, spiral(i), { velocity: [15 * i, 3, -40] }));
    scene.set_listener([0, 0, 0], { velocity: [-20, 0, 10] });
    scene.update(0.01);
    return scene.voices().map((voice) => voice.pitch);
  });
});

test("swarms agree", () => {
  const weights = noise(101).map((weight) => weight + 0.5);
  ROLLOFFS.forEach((rolloff, model) => {
    mixesAgree(rolloff.model, { layout: LAYOUTS[model] }, (scene, advance) => {
      const sound = scene.add_sound(new Clip(noise(5000), 48000), { loop: true, rolloff });
      scene.play_swarm(sound, { saturation: 60 }).set_points(range(101, spiral), weights);
      if (model % 2 === 0) scene.set_listener([10, 0, 0], { index: 1 });
      advance(1600);
    });
  });
});

test("effects agree", () => {
  const { Band, Compressor, Echo, Equalizer, Reverb } = effects;
  const bands = [new Band("peak", 900, 6), new Band("high_pass", 200), new Band("high_shelf", 5000, -9)];
  for (const effect of [new Reverb(), new Equalizer(bands), new Compressor(-30), new Echo(0.01, 0.5, 3000)]) {
    for (const layout of ["stereo", "5.1"]) {
      mixesAgree(`${effect.name} in ${layout}`, { layout }, (scene, advance) => {
        const bus = scene.add_bus("wet", { effects: [effect.copy()] });
        scene.play(scene.add_sound(new Clip(noise(3000), 48000), { bus }), [1, 0, -1]);
        advance(9600);
      });
    }
  }
});
