// earful for the web. earful.d.ts describes it; what is written here is only what needs the browser.
import { compile, insideCall } from "./bridge.js";
import { Link } from "./link.js";
import { SLOT, boxOf, classes, release } from "./values.js";

export const { Bus, Clip, Cone, Curve, Emitter, Engine, Hrtf, Occlusion, Rolloff, Scene, Screen } = classes;
export const { Snapshot, Sound, Swarm, SwarmGrid } = classes;
export const { available_isas, pan_gains } = classes.earful;
export const version = classes.earful.version();

const { Band, Building, Compressor, Echo, Effect, Equalizer, Portal, Relay, Reverb, Room } = classes;
export const effects = Object.freeze({ Band, Compressor, Echo, Effect, Equalizer, Reverb });
export const rooms = Object.freeze({ Building, Portal, Room, materials: classes.rooms.materials });

const notesOf = (object) => object[SLOT].owner[SLOT].notes;

function linkOf(engine, member) {
  boxOf(engine);
  const { link } = notesOf(engine);
  if (!link) throw new Error(`${member} needs an engine from Engine.create(context)`);
  return link;
}

const isAddress = (source) => typeof source === "string" || source instanceof URL || source instanceof Request;

async function decode(context, source) {
  if (!isAddress(source) && ![Response, Blob, ArrayBuffer, Uint8Array].some((kind) => source instanceof kind)) {
    throw new TypeError("load takes a URL, a Response, a Blob, a file's bytes or an AudioBuffer");
  }
  const name = source.url || source.name || (isAddress(source) ? source : "the sound");
  try {
    if (isAddress(source)) source = await fetch(source);
    if (source instanceof Response && !source.ok) throw new Error(`HTTP status ${source.status}`);
    // Decoding takes the buffer away from its owner, so it gets a copy.
    const file = await (source instanceof Response ? source : new Blob([source])).arrayBuffer();
    return await context.decodeAudioData(file);
  } catch (cause) {
    throw new Error(`cannot load ${name}: ${cause.message}`, { cause });
  }
}

async function downloadHead() {
  const { memory, unpack, _initialize } = (await WebAssembly.instantiate(await compile("kemar.wasm"))).exports;
  _initialize();
  const [sample_rate, taps, ...spans] = new Uint32Array(memory.buffer, unpack(), 8);
  const arrays = [0, 2, 4].map((index) => new Float32Array(memory.buffer, spans[index], spans[index + 1]));
  classes.Kemar.install(sample_rate, taps, ...arrays);
}

const { builtin } = Hrtf;
let headDownload = null;

Hrtf.builtin = async () => {
  headDownload ??= downloadHead().catch((error) => {
    headDownload = null; // so that it can be tried again
    throw error;
  });
  await headDownload;
  return builtin();
};

Engine.create = async (context, options = {}) => {
  if (!(context instanceof BaseAudioContext)) throw new TypeError("Engine.create takes an AudioContext first");
  if (options.sample_rate !== undefined && options.sample_rate !== context.sampleRate) {
    throw new RangeError(`sample_rate must be the context's, ${context.sampleRate}, not ${options.sample_rate}`);
  }
  if (options.headphones && !options.hrtf) await Hrtf.builtin();
  const engine = new Engine({ ...options, sample_rate: context.sampleRate });
  try {
    await Link.prepare(context);
    notesOf(engine).link = new Link(context, engine);
    await engine.synchronize();
    return engine;
  } catch (error) {
    engine.close();
    throw error;
  }
};

const { read_meters } = Engine.prototype;
const { update } = Scene.prototype;

Object.defineProperty(Engine.prototype, "node", {
  get() {
    return linkOf(this, "node").node;
  },
});

Object.assign(Engine.prototype, {
  async load(source, options = {}) {
    const link = linkOf(this, "load");
    const audio = source instanceof AudioBuffer ? source : await decode(link.node.context, source);
    const channels = Array.from({ length: audio.numberOfChannels }, (_, index) => audio.getChannelData(index));
    const clip = new Clip(channels, audio.sampleRate, options);
    await link.until(() => Relay.send_ahead(this, clip));
    return clip;
  },

  async synchronize() {
    await linkOf(this, "synchronize").until(() => !Relay.has_more(this));
  },

  read_meters() {
    const meters = read_meters.call(this);
    const { link } = notesOf(this);
    if (link) link.timed = true;
    return meters;
  },

  close() {
    if (insideCall()) throw new Error("an engine cannot be closed from inside a provider");
    if (this[SLOT].box !== 0) notesOf(this).link?.close();
    release(this);
  },
});

Clip.prototype.close = function () {
  release(this);
};

Scene.prototype.update = function (...given) {
  try {
    update.apply(this, given);
  } finally {
    // A provider's exception comes after the update, whose plan must still go.
    if (this instanceof Scene && !insideCall()) notesOf(this).link?.send();
  }
};
