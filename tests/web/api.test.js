// The module as a page uses it, on an engine that renders by itself. Expected values come from the manual's formulas.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as earful from "../../build/web/site/earful/earful.js";
import { RATE, noise, peak, rms, steady } from "./signals.js";

const { Clip, Cone, Curve, Engine, Hrtf, Rolloff, Screen, SwarmGrid, effects, rooms } = earful;
const CENTRE = Math.SQRT1_2;

function near(actual, expected, tolerance = 1e-4) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}

/** A loop whose every sample is 1, so the output is the gain. */
function setUp(options, soundOptions) {
  const engine = new Engine(options);
  const { scene } = engine;
  const clip = new Clip(steady(1), RATE);
  const settle = () => {
    let channels;
    for (let frame = 0; frame < 30; ++frame) {
      scene.update(1 / 60);
      channels = engine.render(800);
    }
    return channels.map((samples) => samples.at(-1));
  };
  return { engine, scene, clip, settle, sound: scene.add_sound(clip, { loop: true, ...soundOptions }) };
}

test("a sound on the left is in the left channel, at one over its distance", () => {
  const { scene, sound, settle } = setUp();
  const emitter = scene.play(sound, [-4, 0, 0]);
  const [left, right] = settle();
  near(left, 0.25);
  near(right, 0);
  scene.set_listener([0, 0, 0], { yaw: 180 });
  near(settle()[1], 0.25);
  scene.set_positions(BigUint64Array.of(emitter.id), new Float32Array([0, 0, 1]), { origin: [0, 0, 1] });
  near(settle()[0], CENTRE / 2);
  assert.deepEqual(emitter.position, [0, 0, 2]);
});

test("a clip keeps each channel's samples, over the edges of the pieces that it is copied in", () => {
  const channels = [noise(10001, 1), noise(10001, 2), noise(10001, 3)];
  const clip = new Clip(channels, 44100, { loop_region: [5, 9000] });
  assert.deepEqual(clip.samples, channels);
  assert.deepEqual([clip.frames, clip.channels, clip.sample_rate, clip.nbytes], [10001, 3, 44100, 120012]);
  assert.deepEqual(clip.loop_region, [5, 9000]);
  const halved = new Clip(channels, 44100, { storage: "int16" });
  assert.equal(halved.nbytes, 60006);
  near(halved.samples[2][9999], channels[2][9999], 1e-5);
});

test("every setting of an emitter reads back", () => {
  const { scene, sound } = setUp();
  const bus = scene.add_bus("bus");
  const common = { velocity: [1, 2, 3], gain: 0.5, pitch: 2, blocked: 0.25, relative: true, user_data: 2 ** 50, bus };
  Object.assign(common, { spread: 0.75, distance_scale: 4, high_pass_hz: 128, position: [4, 5, 6] });
  const path = { apparent_position: [7, 8, 9], length: 20 };
  const set = Object.assign(scene.play(sound), common, { trim: 0.125, path });
  for (const emitter of [set, scene.play(sound, common)]) {
    for (const [name, value] of Object.entries(common)) assert.deepEqual(emitter[name], value, name);
  }
  assert.equal(Object.assign(scene.play(sound, { pan: 1 }), { pan: -0.5 }).pan, -0.5);
  assert.deepEqual([set.trim, set.path], [0.125, path]);
});

test("one thing is one object, however it is reached", () => {
  const { scene, clip, settle } = setUp();
  const echo = new effects.Echo();
  const bus = scene.add_bus("bus", { effects: [echo] });
  const sound = scene.add_sound(clip, { name: "\ufeffTür <b>🔔", bus });
  const emitter = scene.play(sound, { user_data: 7 });
  assert.equal(scene.sound("\ufeffTür <b>🔔"), sound);
  assert.equal(sound.name, "\ufeffTür <b>🔔");
  assert.equal(scene.bus("bus").effects[0], echo);
  assert.equal(bus.parent, scene.master_bus);
  assert.equal(scene.emitters({ bus })[0], emitter);
  emitter.stop();
  scene.update(0.01);
  assert.equal(scene.ended()[0], emitter);
  assert.deepEqual(scene.endings().map(({ why, user_data }) => [why, user_data]), [["stopped", 7]]);
  settle();
  assert.equal(emitter.stop(), false);
});

test("buses, ducking, sends and snapshots multiply", () => {
  const { scene, clip, settle } = setUp({ layout: "mono" });
  const [music, speech, aux] = ["music", "speech", "aux"].map((name) => scene.add_bus(name));
  scene.play(scene.add_sound(clip, { loop: true, bus: music }));
  music.gain = 0.5;
  near(settle()[0], 0.5);
  music.set_send(aux, 0.5);
  aux.metered = true;
  near(settle()[0], 0.75);
  assert.deepEqual([...music.sends], [[aux, 0.5]]);
  near(aux.read_meters().peak[0], 0.25);
  scene.add_snapshot("quiet", new Map([[music, { gain: 0.2, sends: new Map([[aux, 0]]) }]])).weight = 1;
  near(settle()[0], 0.2);
  scene.duck(music, speech, { depth_db: -20 });
  scene.play(scene.add_sound(new Clip(steady(0.5), RATE), { loop: true, bus: speech }));
  near(settle()[0], 0.5 + 0.02);
});

test("each effect follows its parameters", () => {
  const { scene, sound, settle } = setUp({ layout: "mono" });
  scene.play(sound);
  const through = (effect) => {
    scene.master_bus.effects = [effect];
    return settle()[0];
  };
  const equalizer = new effects.Equalizer([new effects.Band("low_shelf", { hz: 500, gain_db: -6 })]);
  near(through(equalizer), 10 ** (-6 / 20), 1e-3);
  equalizer.bands[0].gain_db = -20;
  near(through(equalizer.copy()), 0.1, 1e-3);
  const compressor = new effects.Compressor({ threshold_db: -20, ratio: 2 });
  near(through(compressor), 10 ** (-10 / 20), 1e-3);
  near(compressor.reduction_db, 10, 0.01);
  near(through(new effects.Echo({ delay: 0.01, feedback: 0.5, wet: 0.25, dry: 1 }).copy()), 1 + 0.25 / (1 - 0.5), 1e-3);
  const reverb = effects.Reverb.preset(effects.Reverb.presets()[0]);
  near(through(Object.assign(reverb, { wet: 0, dry: 0.3 })), 0.3);
});

test("a blend's layers follow its parameter", () => {
  const { scene, sound, settle } = setUp({ layout: "mono" });
  const blend = scene.add_blend([{ sound, parameter: "water", gain: new Curve([[0, 0], [2, 1]]) }]);
  const emitter = scene.play(blend, { parameters: { water: 0.5 } });
  near(settle()[0], 0.25);
  emitter.set_parameter("water", 1.5);
  near(settle()[0], 0.75);
  assert.throws(() => emitter.set_parameter("wter", 1), /water/);
});

test("an update keeps what it leaves out", () => {
  const { scene, clip, sound, settle } = setUp({ layout: "mono" }, { gain: 0.5 });
  const blend = scene.add_blend([{ sound }], { name: "blend" });
  scene.play(blend);
  scene.update_sound(sound, { pitch: 2 });
  scene.update_blend(blend, { cooldown: 1 });
  near(settle()[0], 0.5);
  scene.update_sound(sound, new Clip(steady(0.5), RATE));
  scene.update_blend(blend, [{ sound }, { sound }]);
  near(settle()[0], 0.5 * 0.5 * 2);
  const drip = scene.add_sound(clip);
  const scatter = scene.add_scatter(drip, { name: "drips", radius: [4, 4] });
  scene.update_scatter(scatter, { interval: [0.01, 0.01] });
  scene.play(scatter, [0, 0, 0]);
  settle();
  near(Math.hypot(...scene.emitters({ sound: drip })[0].position), 4);
  assert.deepEqual([blend.name, scatter.name], ["blend", "drips"]);
});

test("a swarm's intensity is the root of its points' power", () => {
  const { scene, sound, settle } = setUp();
  const swarm = scene.play_swarm(sound, { saturation: 4, max_points: 1 });
  swarm.set_points([[2, 0, 0], [0, 0, 4]], [1, 8]);
  settle();
  near(swarm.swarm_info().intensity, Math.sqrt((1 / 4 + 8 / 16) / 4));
  const grid = new SwarmGrid(8);
  grid.add([1, 0, 0]);
  grid.add([3, 0, 0]);
  swarm.set_points(grid);
  settle();
  near(swarm.swarm_info().intensity, Math.sqrt(2 / 4 / 4));
});

test("cones, screens and heads place a sound", async () => {
  const { scene, sound, settle } = setUp({ layout: "mono" }, { cone: new Cone(10, 20, 0.25), rolloff: Rolloff.none() });
  scene.play(sound, [0, 0, -3], { direction: [0, 0, -1] });
  near(settle()[0], 0.25);
  near(new Screen(3).distance(4), 5);
  assert.throws(() => new Engine({ headphones: true }), /await Hrtf.builtin/);
  const engine = new Engine({ hrtf: await Hrtf.builtin() });
  engine.scene.play(engine.scene.add_sound(new Clip(noise(9000), RATE), { loop: true }), [-1, 0, 0]);
  engine.scene.headphones = true;
  engine.scene.update(0.01);
  const [left, right] = engine.render(9000).map(rms);
  assert.ok(left > 2 * right && right > left / 20, "the far ear is shadowed, but not silent");
});

test("providers are asked on the page, and what they throw comes out of update", () => {
  const { engine, scene, sound, settle } = setUp({ layout: "mono" }, { occlusion_gain: new Curve([[0, 1], [1, 0.5]]) });
  const emitter = scene.play(sound, [1, 0, 0]);
  scene.occlusion.provider = (source, listener) => source[0] - listener[0];
  near(settle()[0], 0.5, 1e-3);
  scene.occlusion.batch_provider = (queries) => {
    for (const query of queries) scene.occlusion.answer(query, 0, { apparent_position: [0, 0, 1], length: 4 });
  };
  near(settle()[0], 0.25, 1e-3);
  assert.equal(scene.occlusion.provider, null);
  const failures = [
    [() => assert.fail("my own"), /my own/],
    [() => true, /must return a number, not a boolean/],
    [() => emitter.stop(), /inside its own update/],
    [() => engine.close(), /inside a provider/],
  ];
  for (const [provider, message] of failures) {
    scene.occlusion.provider = provider;
    assert.throws(settle, message);
  }
  scene.occlusion.provider = null;
  assert.ok(settle()[0] > 0.2);
});

test("a shut door takes its loss, and a room has Eyring's decay", () => {
  const { scene, sound, settle } = setUp({ layout: "mono" });
  const house = new rooms.Building();
  const hall = house.add_room("hall", [0, 0, 0], [12, 5, 8], { absorption: 0.1 });
  const study = house.add_room("study", { floor: [[12, 0], [17, 0], [17, 8], [12, 8]], bottom: 0, top: 3 });
  const door = house.add_portal([12, 0, 3], [12, 2, 4], { closed_loss_db: 20 });
  near(hall.decay[1], (0.161 * 480) / (-392 * Math.log(0.9)), 0.02);
  assert.deepEqual([house.room_at([13, 1, 1]) === study, house.room_at([99, 1, 1])], [true, null]);
  house.attach(scene, { reverbs: 0 });
  scene.set_listener([16, 1, 3.5]);
  scene.play(sound, [6, 1, 3.5]);
  near(settle()[0], 0.1);
  door.openness = 0;
  near(settle()[0], 0.01);
  assert.equal(house.arrival([6, 1, 3.5], [16, 1, 3.5]).portals[0], door);
});

test("a mistake throws at once, names its cause and changes nothing", () => {
  const { engine, scene, clip, sound, settle } = setUp({ layout: "mono" });
  const emitter = scene.play(sound, [0, 0, -2]);
  const other = new Engine().scene;
  const foreign = new effects.Compressor({ sidechain: other.add_bus("theirs") });
  const house = new rooms.Building();
  house.add_room("hall", [0, 0, 0], [2, 2, 2]);
  const mistakes = [
    [TypeError, /gain must be a number, not a string/, () => (emitter.gain = "0.5")],
    [RangeError, /gain/, () => (emitter.gain = NaN)],
    [TypeError, /position must be an array of 3 numbers, not an array of 2/, () => (emitter.position = [1, 2])],
    [RangeError, /position/, () => (emitter.position = [0, Infinity, 0])],
    [TypeError, /volume/, () => (emitter.volume = 0)],
    [TypeError, /read only/, () => (emitter.position[0] = 1)],
    [TypeError, /not extensible/, () => scene.master_bus.effects.push(new effects.Echo())],
    [TypeError, /no option "fadeIn"; it has .*fade_in/, () => scene.play(sound, { fadeIn: 1 })],
    [TypeError, /no option "x"/, () => scene.play(sound, { x: 1, y: 2, z: 3 })],
    [TypeError, /at most 2 arguments/, () => scene.play(sound, 1, 2, 3)],
    [TypeError, /sound must be a Sound, not a Clip/, () => scene.play(clip)],
    [TypeError, /not a Promise: await it/, () => scene.add_sound(Promise.resolve(clip))],
    [TypeError, /dt must be a number, not undefined/, () => scene.update()],
    [TypeError, /key of the Map of sends must be a Bus/, () => scene.add_sound(clip, { sends: { wet: 1 } })],
    [TypeError, /a layer has no option "gian"/, () => scene.add_blend([{ sound, gian: 1 }])],
    [RangeError, /steal must be one of "quietest", .* not "x"/, () => scene.add_sound(clip, { steal: "x" })],
    [RangeError, /sound belongs to another engine/, () => other.play(sound)],
    [RangeError, /sidechain belongs to another engine/, () => (scene.master_bus.effects = [foreign])],
    [RangeError, /bus belongs to another engine/, () => house.attach(scene, { bus: other.master_bus })],
    [RangeError, /1 ids but 2 positions/, () => scene.set_positions([emitter], [0, 0, 0, 1, 1, 1])],
    [RangeError, /frame 1 must be finite/, () => new Clip([0, NaN], RATE)],
    [RangeError, /equally long/, () => new Clip([[0, 0], [0]], RATE)],
    [TypeError, /not an Int16Array/, () => new Clip(new Int16Array(9), RATE)],
    [RangeError, /empty/, () => new Clip([], RATE)],
    [RangeError, /max_voices must be from 1 to 16384/, () => new Engine({ max_voices: 0 })],
    [TypeError, /max_voices must be a whole number, not 1.5/, () => new Engine({ max_voices: 1.5 })],
    [RangeError, /decay/, () => (new effects.Reverb().decay = 99)],
    [RangeError, /room "den".*"hall"/, () => house.add_room("den", [1, 0, 1], [3, 2, 3])],
    [Error, /Engine.create/, () => engine.node],
  ];
  for (const [type, message, mistake] of mistakes) {
    assert.throws(mistake, (error) => error.constructor === type && message.test(error.message), String(mistake));
  }
  near(settle()[0], 0.5);
  assert.equal(scene.stats().emitters, 1);
});

test("a hundred thousand errors use up no stack", () => {
  const { scene, sound } = setUp();
  for (let i = 0; i < 100_000; ++i) assert.throws(() => scene.play(sound, { high_pass_hz: "" }), TypeError);
  assert.equal(scene.play(sound).info().state, "virtual");
});

test("what has been closed says so, and its sounds play on", () => {
  const { engine, scene, clip, sound } = setUp();
  clip.close();
  assert.throws(() => clip.frames, /this Clip has been closed/);
  const emitter = scene.play(sound);
  scene.update(0.01);
  near(peak(engine.render(999)[0]), CENTRE);
  engine.close();
  engine.close();
  assert.throws(() => emitter.stop(), /this Engine has been closed/);
});
