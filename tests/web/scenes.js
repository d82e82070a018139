// What the browser tests play. Each returns figures taken from the samples that came out of the node.
import { Clip, Engine, effects, rooms } from "../../build/web/site/earful/earful.js";
import { OPTIONS, busyGame } from "./busy_game.js";
import { RATE, difference, join, noise, peak, rms, steady, tone } from "./signals.js";

const STEP = 768;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Renders in an OfflineAudioContext, through a GainNode of a half. `start` returns what to do on each game frame. */
async function offline(steps, options, start) {
  const context = new OfflineAudioContext(2, steps * STEP, RATE);
  const engine = await Engine.create(context, options);
  engine.node.connect(new GainNode(context, { gain: 0.5 })).connect(context.destination);
  const onFrame = await start(engine.scene, engine);
  for (let step = 0; step < steps; ++step) {
    context.suspend((step * STEP) / RATE).then(async () => {
      await engine.synchronize();
      onFrame(step);
      await engine.synchronize();
      context.resume();
    });
  }
  const audio = await context.startRendering();
  engine.close();
  return [0, 1].map((channel) => audio.getChannelData(channel).map((sample) => 2 * sample));
}

const level = (samples, fromStep, toStep) => rms(samples.subarray(fromStep * STEP, toStep * STEP));

export async function leftAndRight(headphones) {
  const channels = await offline(40, { headphones }, (scene) => {
    const emitter = scene.play(scene.add_sound(new Clip(noise(RATE), RATE), { loop: true }), [-2, 0, 0]);
    return (step) => {
      if (step === 20) emitter.position = [2, 0, 0];
      scene.update(STEP / RATE);
    };
  });
  return [10, 30].map((step) => channels.map((samples) => level(samples, step, step + 10) / rms(noise(RATE))));
}

export async function door() {
  const [left] = await offline(70, {}, (scene) => {
    const house = new rooms.Building();
    house.add_room("hall", [0, 0, 0], [12, 5, 8]);
    house.add_room("study", [12, 0, 0], [17, 3, 8]);
    const portal = house.add_portal([12, 0, 3], [12, 2, 4], { closed_loss_db: 20 });
    house.attach(scene, { reverbs: 0 });
    scene.set_listener([16, 1, 3.5]);
    scene.play(scene.add_sound(new Clip(tone(125), RATE), { loop: true }), [6, 1, 3.5]);
    return (step) => {
      if (step === 20) portal.openness = 0;
      scene.update(STEP / RATE);
    };
  });
  return [10, 60].map((step) => level(left, step, step + 10) / rms(tone(125)));
}

export async function busyGameBesideOneThread() {
  const steps = 120;
  const channels = await offline(steps, OPTIONS, (scene) => {
    const play = busyGame(scene, 7);
    return () => play(STEP / RATE);
  });
  const reference = new Engine(OPTIONS);
  const play = busyGame(reference.scene, 7);
  const pieces = Array.from({ length: steps }, () => {
    play(STEP / RATE);
    return reference.render(STEP);
  });
  const expected = join([0, 1].flatMap((channel) => pieces.map((piece) => piece[channel])));
  return { peak: peak(expected), difference: difference(join(channels), expected) };
}

export async function decoded(url) {
  let clip;
  const channels = await offline(40, {}, async (scene, engine) => {
    clip = await engine.load(url);
    scene.play(scene.add_sound(clip));
    return () => scene.update(STEP / RATE);
  });
  const file = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await (await fetch(url)).arrayBuffer());
  const frames = Math.min(file.length, 40 * STEP);
  const errors = channels.map((out, index) => {
    return difference(out.subarray(0, frames), file.getChannelData(index).subarray(0, frames));
  });
  return { channels: clip.channels, peak: peak(channels[0]), difference: Math.max(...errors) };
}

/** Keeps every sample that a node of a running context gives. */
export async function record(node) {
  const source = `registerProcessor("tap", class extends AudioWorkletProcessor {
    process([channels]) {
      if (channels.length > 0) this.port.postMessage(channels);
      return true;
    }
  });`;
  await node.context.audioWorklet.addModule(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  const tap = new AudioWorkletNode(node.context, "tap");
  node.connect(tap).connect(node.context.destination);
  let pieces = [];
  tap.port.onmessage = ({ data }) => pieces.push(data);
  const take = () => {
    const taken = pieces;
    pieces = [];
    return [0, 1].map((channel) => join(taken.map((piece) => piece[channel])));
  };
  /** All since the last call, once that is at least so long. */
  return async (seconds) => {
    while (pieces.length * 128 < seconds * node.context.sampleRate) await sleep(10);
    return take();
  };
}

async function live() {
  const context = new AudioContext({ sampleRate: RATE });
  const engine = await Engine.create(context);
  return { context, engine, scene: engine.scene, next: await record(engine.node) };
}

/** By how much it differs from a loop that starts with its first sound. */
function breakIn(samples, loop) {
  const played = samples.subarray(samples.findIndex((sample) => sample !== 0));
  return peak(played.map((sample, i) => sample - loop[i % loop.length]));
}

export async function throughTrouble() {
  const { context, engine, scene, next } = await live();
  const loop = noise(10007).map((sample) => sample + 1);
  scene.play(scene.add_sound(new Clip(loop, RATE), { loop: true }), { pan: -1 });
  const shot = scene.add_sound(new Clip(steady(0.25, 500), RATE));
  const shoot = () => {
    const emitter = scene.play(shot, { pan: 1 });
    scene.update(0.016);
    return emitter;
  };
  const heard = [];
  scene.update(0.016);

  // A hidden tab gets no animation frames, and a busy one reads no messages.
  const first = shoot();
  for (const until = performance.now() + 300; performance.now() < until; );
  heard.push(await next(0.6));
  await engine.synchronize();
  scene.update(0.6);
  const ended = scene.ended().includes(first);

  await context.suspend();
  shoot();
  for (let frame = 0; frame < 100; ++frame) scene.update(0.016);
  await sleep(100);
  await context.resume();
  heard.push(await next(0.2));

  const long = new AudioBuffer({ numberOfChannels: 2, length: 120 * RATE, sampleRate: RATE });
  long.getChannelData(1).fill(0.25, 120 * RATE - 500);
  const timer = setInterval(() => scene.update(0.016), 16);
  const clip = await engine.load(long);
  scene.add_bus("unused", { effects: [new effects.Reverb()] });
  scene.play(scene.add_sound(clip), { offset_frames: 120 * RATE - 1000, pan: 1 });
  await engine.synchronize();
  heard.push(await next(0));
  heard.push(await next(0.3));
  clearInterval(timer);
  await context.close();

  const [left, right] = [0, 1].map((channel) => join(heard.map((piece) => piece[channel])));
  return { ended, seconds: left.length / RATE, break: breakIn(left, loop), shots: right.reduce((a, b) => a + b) / 125 };
}

export async function togetherness() {
  const { context, scene, next } = await live();
  const sound = scene.add_sound(new Clip(steady(1), RATE), { loop: true });
  const pair = [-1, 1].map((pan) => scene.play(sound, { pan }));
  for (let frame = 1; frame <= 30; ++frame) {
    pair[0].gain = 1 / frame;
    await sleep(8);
    pair[1].gain = 1 / frame;
    scene.update(0.016);
  }
  const before = await next(0);
  const after = await next(0.3);
  await context.close();
  const [left, right] = [0, 1].map((channel) => join([before[channel], after[channel]]));
  return { apart: difference(left, right), peak: peak(left), last: left.at(-1) };
}

export async function failures() {
  const { context, engine } = await live();
  const messageOf = (promise) => promise.then(() => "none", (error) => error.message);
  const messages = {
    missing: await messageOf(engine.load("/tests/web/missing.ogg")),
    text: await messageOf(engine.load(new File(["hello"], "<b>notes</b>.txt"))),
    number: await messageOf(engine.load(5)),
    rate: await messageOf(Engine.create(context, { sample_rate: 8000 })),
    option: await messageOf(Engine.create(context, { maxVoices: 8 })),
    render: await messageOf((async () => engine.render(1))()),
  };
  const event = new Promise((resolve) => {
    engine.node.addEventListener("error", (error) => {
      error.preventDefault();
      resolve(error.message);
    });
  });
  engine.node.port.postMessage({ parcel: true, buffer: new ArrayBuffer(0), memoryBytes: 0 }); // a broken parcel
  messages.event = await event;
  messages.afterwards = await messageOf(engine.synchronize());
  await context.close();
  return messages;
}
