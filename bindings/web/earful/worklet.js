// The audio thread. It runs the mixer alone, on a copy of the page's memory that link.js keeps up to date.
import { gather, scatter } from "./parcel.js";

const FRAMES = 128; // the most that one call of the mixer renders
const PAGE_BYTES = 65536;
const REPORT_RANGES = 4;

class Processor extends AudioWorkletProcessor {
  #wasm;
  #samples;
  #mixer = 0;
  #timed = false;
  #open = true;
  #failure = null;

  constructor({ processorOptions: { module } }) {
    super();
    this.port.onmessage = ({ data }) => this.#answer(data);
    const origin = Date.now();
    const js = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => 0]));
    // A worklet has no finer clock. Reading it makes garbage, so it waits until the page reads the meters.
    js.milliseconds = () => (this.#timed ? (Date.now() - origin) & 0x7fffffff : 0);
    try {
      this.#wasm = new WebAssembly.Instance(module, { js }).exports;
    } catch (error) {
      this.#failure = error;
    }
  }

  #answer(message) {
    if (message.close) {
      this.#open = false;
      this.#wasm = null;
      this.#samples = null;
      return this.port.close();
    }
    try {
      if (this.#failure) throw this.#failure;
      if (message.parcel) this.#unpack(message);
      this.#timed = message.timed;
      const { memory, mixer_report } = this.#wasm;
      const report = this.#mixer ? gather(memory, mixer_report(this.#mixer), REPORT_RANGES, message.buffer) : null;
      const buffer = report ?? message.buffer;
      this.port.postMessage({ parcel: message.parcel, reported: report !== null, buffer }, buffer ? [buffer] : []);
    } catch (error) {
      this.#open = false;
      this.port.postMessage({ failure: String(error) });
    }
  }

  #unpack({ buffer, memoryBytes, mixer, plan }) {
    const { memory, mixer_receive } = this.#wasm;
    const missing = memoryBytes - memory.buffer.byteLength;
    if (missing > 0) memory.grow(missing / PAGE_BYTES);
    if (missing > 0 || !this.#samples) this.#samples = new Float32Array(memory.buffer);
    scatter(memory, buffer);
    this.#mixer ||= mixer;
    if (plan) mixer_receive(mixer, plan);
  }

  process(inputs, outputs) {
    if (!this.#open || !this.#mixer) return this.#open;
    const channels = outputs[0];
    const samples = this.#samples;
    const frames = channels[0].length;
    for (let first = 0; first < frames; first += FRAMES) {
      const count = Math.min(FRAMES, frames - first);
      const mixed = this.#wasm.mixer_render(this.#mixer, count) >> 2;
      for (let channel = 0; channel < channels.length; ++channel) {
        const out = channels[channel];
        for (let i = 0; i < count; ++i) out[first + i] = samples[mixed + i * channels.length + channel];
      }
    }
    return true;
  }
}

registerProcessor("earful", Processor);
