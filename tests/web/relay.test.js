// The page's half and the worklet's, each in its own memory, joined by ports that the test can stall at will.
// An engine that renders by itself is the reference.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import v8 from "node:v8";

import { wasm } from "../../build/web/site/earful/bridge.js";
import { Clip, Engine, effects } from "../../build/web/site/earful/earful.js";
import { OPTIONS, busyGame } from "./busy_game.js";
import { RATE, difference, join, noise, peak, random, steady } from "./signals.js";

const QUANTUM = 128;

class Port {
  inbox = [];
  postMessage(data, transfer) {
    this.other.inbox.push(structuredClone(data, { transfer }));
  }
  deliver() {
    const messages = this.inbox.splice(0);
    for (const data of messages) this.onmessage({ data });
    return messages.length;
  }
  close() {}
}

let Processor;
let workletPort;
globalThis.registerProcessor = (name, type) => (Processor = type);
globalThis.AudioWorkletProcessor = class {
  port = workletPort;
};
globalThis.AudioWorkletNode = class extends EventTarget {
  constructor(context, name, options) {
    super();
    this.context = context;
    this.port = new Port();
    workletPort = Object.assign(new Port(), { other: this.port });
    this.port.other = workletPort;
    context.processor = new Processor(options);
    context.ports = [workletPort, this.port];
  }
  disconnect() {}
};
globalThis.BaseAudioContext = class extends EventTarget {
  sampleRate = RATE;
  state = "suspended"; // so that no timer asks for reports
  ports = [];
  audioWorklet = { addModule: (url) => import(url) };

  /** Lets each side read its messages, once. */
  exchange() {
    return this.ports.reduce((count, port) => count + port.deliver(), 0);
  }
  drain() {
    while (this.exchange() > 0);
  }
  render(quanta) {
    const pieces = Array.from({ length: quanta }, () => {
      const outputs = [new Float32Array(QUANTUM), new Float32Array(QUANTUM)];
      assert.ok(this.processor.process([], [outputs]));
      return outputs;
    });
    return join([0, 1].flatMap((channel) => pieces.map((outputs) => outputs[channel])));
  }
};

async function connect(options) {
  const context = new BaseAudioContext();
  let engine;
  const creation = Engine.create(context, options).then((made) => (engine = made));
  while (!engine) {
    context.drain();
    await Promise.race([creation, nextTask()]);
  }
  const hear = () => {
    engine.synchronize();
    context.drain();
  };
  return { context, engine, scene: engine.scene, hear };
}

test("in step, a busy game gives the same bits, meters and endings as on one thread", async () => {
  for (const [seed, block_frames] of [[1, 128], [2, 128], [3, 64], [4, 512]]) {
    const { context, engine, hear } = await connect({ ...OPTIONS, block_frames });
    const reference = new Engine({ ...OPTIONS, block_frames });
    const frames = [engine, reference].map(({ scene }) => busyGame(scene, seed));
    let loudest = 0;
    for (let frame = 0; frame < 400; ++frame) {
      for (const play of frames) play(1 / 60);
      context.drain();
      const expected = join(reference.render(8 * QUANTUM));
      assert.equal(difference(context.render(8), expected), 0, `seed ${seed}, frame ${frame}`);
      loudest = Math.max(loudest, peak(expected));
      hear();
      const [remote, local] = [engine, reference].map((each) => {
        const music = each.scene.bus("music");
        const { peak, frames } = each.read_meters();
        const reductions = music.effects.map((effect) => effect.reduction_db);
        return [peak, frames, reductions, music.metered && music.read_meters(), each.scene.stats(), each.scene.clock];
      });
      assert.deepEqual(remote, local);
    }
    assert.ok(loudest > 0.1);
    engine.close();
    reference.close();
  }
});

test("with messages late at random, a busy game stays finite, and comes to rest", async () => {
  for (let seed = 1; seed <= 6; ++seed) {
    const { context, engine, scene, hear } = await connect(OPTIONS);
    const play = busyGame(scene, seed);
    const next = random(seed);
    const steps = [() => play(0.01), () => context.ports[0].deliver(), () => context.ports[1].deliver()];
    steps.push(() => assert.ok(peak(context.render(1)) <= 1));
    for (let burst = 0; burst < 1000; ++burst) {
      const step = steps[Math.floor(4 * next())];
      for (let count = 1 + 6 * next() ** 4; count >= 1; --count) step();
    }
    scene.master_bus.stop();
    scene.master_bus.gain = 0;
    for (let frame = 0; frame < 20; ++frame) {
      scene.update(0.01);
      hear();
      context.render(4);
    }
    assert.equal(peak(context.render(1)), 0);
    assert.equal(scene.stats().emitters, 0);
    engine.close();
  }
});

test("what the mixer is using stays whole while the page frees it and fills the room", async () => {
  const { context, engine, scene } = await connect();
  const reference = new Engine();
  const games = [scene, reference.scene].map((each) => {
    const bus = each.add_bus("wet", { effects: [new effects.Reverb({ dry: 1 })] });
    const sound = each.add_sound(new Clip(noise(5000), RATE), { loop: true, bus });
    each.play(sound);
    return { each, bus, emitter: each.play(sound) };
  });
  const compareQuantum = () => {
    context.drain();
    assert.equal(difference(context.render(1), join(reference.render(QUANTUM))), 0);
  };
  for (const { each } of games) each.update(0.01);
  compareQuantum();
  // A voice fades over two quanta, in which the mixer stays on its plan, however many more have come.
  for (const { each, emitter } of games) {
    emitter.stop();
    each.update(0.01);
  }
  compareQuantum();
  for (let edit = 0; edit < 40; ++edit) {
    games[0].bus.effects = [new effects.Echo({ max_delay: 0.3 })];
    scene.update(0.01);
    context.drain();
  }
  compareQuantum();
  engine.close();
});

test("a large clip goes in small parcels, while updates keep landing", async () => {
  const { context, engine, scene } = await connect();
  globalThis.AudioBuffer = class {
    numberOfChannels = 1;
    sampleRate = RATE;
    getChannelData = () => steady(0.5, 2_000_000);
  };
  const emitter = scene.play(scene.add_sound(new Clip(steady(1), RATE), { loop: true }), { pan: -1 });
  let clip;
  engine.load(new AudioBuffer()).then((loaded) => (clip = loaded));
  let frames = 0;
  for (; !clip; ++frames) {
    emitter.gain = 1 / (frames + 2);
    scene.update(0.005);
    context.exchange();
    context.exchange();
    assert.ok(Math.abs(context.render(4)[4 * QUANTUM - 1] - emitter.gain) < 1e-6, `frame ${frames}`);
    await nextTask();
  }
  assert.ok(frames >= 15, `8 MB took only ${frames} frames of two parcels`);
  emitter.stop();
  scene.play(scene.add_sound(clip), { pan: -1, offset_frames: 1_999_000 });
  scene.update(0.005);
  context.exchange();
  assert.equal(context.render(4)[4 * QUANTUM - 1], 0.5);
  engine.close();
});

test("a worklet that does not answer gets one message, and later the newest state", async () => {
  const { context, engine, scene } = await connect();
  const shot = scene.add_sound(new Clip(steady(0.25, 300), RATE));
  const regretted = scene.play(scene.add_sound(new Clip(steady(1), RATE), { loop: true }));
  scene.update(0.01);
  scene.play(shot, { pan: -1 });
  regretted.stop();
  for (let frame = 0; frame < 1000; ++frame) scene.update(0.01);
  assert.equal(context.ports[0].inbox.length, 1);
  context.drain();
  assert.deepEqual(context.render(4), join([steady(0.25, 300), steady(0, 8 * QUANTUM - 300)]));
  engine.close();
});

test("sounds that come and go do not grow the memory", async () => {
  const { context, engine, scene, hear } = await connect();
  const samples = steady(1, 1_000_000);
  const before = wasm.memory.buffer.byteLength;
  for (let round = 0; round < 100; ++round) {
    const clip = new Clip(samples, RATE);
    const sound = scene.add_sound(clip);
    clip.close();
    scene.play(sound);
    for (let frame = 0; frame < 4; ++frame) {
      scene.update(0.01);
      context.drain();
      context.render(4);
      hear();
      scene.remove_sound(sound);
    }
  }
  assert.ok(wasm.memory.buffer.byteLength - before < 40e6, "of 400 MB");
  engine.close();
});

test("process() makes no garbage", async () => {
  const { context, engine, scene } = await connect(OPTIONS);
  const play = busyGame(scene, 1);
  for (let frame = 0; frame < 10; ++frame) play(0.01);
  context.drain();
  const inputs = [];
  const outputs = [[new Float32Array(QUANTUM), new Float32Array(QUANTUM)]];
  const used = () => v8.getHeapSpaceStatistics().find((space) => space.space_name === "new_space").space_used_size;
  const garbage = () => {
    globalThis.gc();
    const before = used();
    for (let quantum = 0; quantum < 2000; ++quantum) context.processor.process(inputs, outputs);
    return used() - before;
  };
  // V8 boxes numbers until it has optimised the loop. The least object, on each call, would be 24,000 bytes.
  const rounds = Array.from({ length: 5 }, garbage);
  assert.ok(rounds.at(-1) >= 0 && rounds.at(-1) < 10_000, `bytes in each round: ${rounds}`);
  assert.ok(peak(outputs[0][0]) > 0);
  engine.close();
});
