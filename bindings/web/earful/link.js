// The page's end of the line to an engine's worklet. Every message is answered with the mixer's report.
import { module, wasm } from "./bridge.js";
import { gather, scatter } from "./parcel.js";
import { classes } from "./values.js";

const { Relay } = classes;
const POLL_MILLISECONDS = 10; // so the scene's view of the clock is about as old as it is behind a native device

export class Link {
  /** Whether the worklet measures its load. */
  timed = false;
  node;
  #engine;
  #timer;
  #buffers = [];
  #parcelIsOut = false;
  #pollIsOut = false;
  #waiters = [];
  #failure = null;

  static async prepare(context) {
    if (!context.audioWorklet) throw new Error("earful needs an AudioWorklet, which needs https or localhost");
    const url = new URL("worklet.js", import.meta.url);
    await context.audioWorklet.addModule(url).catch((cause) => {
      throw new Error(`earful cannot load ${url}: ${cause.message}`, { cause });
    });
  }

  constructor(context, engine) {
    this.#engine = engine;
    const options = { numberOfInputs: 0, outputChannelCount: [engine.channels], processorOptions: { module } };
    this.node = new AudioWorkletNode(context, "earful", options);
    this.node.port.onmessage = ({ data }) => this.#receive(data);
    this.node.addEventListener("processorerror", (event) => this.#fail(event.message));
    Relay.open(engine);
    context.addEventListener("statechange", this.#followContext);
    this.#followContext();
  }

  /** Sends what the worklet lacks, now or as soon as the last parcel has been answered. */
  send() {
    if (this.#parcelIsOut || this.#failure) return;
    try {
      const { ranges, count, mixer, plan } = Relay.pack(this.#engine);
      const buffer = gather(wasm.memory, ranges, count, this.#buffers.pop());
      const memoryBytes = wasm.memory.buffer.byteLength;
      this.node.port.postMessage({ parcel: true, buffer, memoryBytes, mixer, plan, timed: this.timed }, [buffer]);
    } catch (error) {
      // Out of memory. What was packed counts as sent, so nothing later could be trusted.
      return this.#fail(error.message);
    }
    this.#parcelIsOut = true;
    for (const waiter of this.#waiters) waiter.sent = true;
  }

  /** Resolves when a parcel sent after this call has been answered, and `done()` is true. */
  until(done) {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      this.#waiters.push({ done, resolve, reject, sent: false });
      this.send();
    });
  }

  close() {
    this.#stop(new Error("this Engine has been closed"));
    this.node.port.postMessage({ close: true });
    this.node.disconnect();
  }

  #followContext = () => {
    const { state } = this.node.context;
    clearInterval(this.#timer);
    if (state === "running") this.#timer = setInterval(() => this.#poll(), POLL_MILLISECONDS);
    if (state === "closed") this.#stop(new Error("the engine's audio context has been closed"));
  };

  #poll() {
    if (this.#pollIsOut || this.#parcelIsOut) return;
    const buffer = this.#buffers.pop();
    this.node.port.postMessage({ parcel: false, buffer, timed: this.timed }, buffer ? [buffer] : []);
    this.#pollIsOut = true;
  }

  #receive({ parcel, reported, buffer, failure }) {
    if (this.#failure) return;
    if (failure) return this.#fail(failure);
    if (reported) {
      scatter(wasm.memory, buffer);
      Relay.take_report(this.#engine);
    }
    if (buffer) this.#buffers.push(buffer);
    if (!parcel) {
      this.#pollIsOut = false;
      return;
    }
    this.#parcelIsOut = false;
    const finished = this.#waiters.filter((waiter) => waiter.sent && waiter.done());
    this.#waiters = this.#waiters.filter((waiter) => !finished.includes(waiter));
    for (const { resolve } of finished) resolve();
    if (this.#waiters.length > 0 || Relay.has_more(this.#engine)) this.send();
  }

  #stop(reason) {
    this.#failure ??= reason;
    clearInterval(this.#timer);
    this.node.context.removeEventListener("statechange", this.#followContext);
    for (const { reject } of this.#waiters.splice(0)) reject(reason);
  }

  #fail(cause) {
    if (this.#failure) return;
    const error = new Error(`earful has lost its audio thread: ${cause}`);
    this.#stop(error);
    const event = new ErrorEvent("error", { error, message: error.message, cancelable: true });
    if (this.node.dispatchEvent(event)) reportError(error);
  }
}
