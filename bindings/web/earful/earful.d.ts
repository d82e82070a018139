// earful for the web. Names, units and defaults are Python's, and keywords become a last object.
// Metres, seconds, degrees and linear gain; right-handed, +Y up, and the listener faces -Z.
// A value of the wrong type throws a TypeError, and one out of range a RangeError. Both change nothing.
import type { Clip, ClipOptions, Cone, Curve, Hrtf, Rolloff, SwarmGrid } from "./types/definitions.js";
import type { Effect } from "./types/effects.js";
import type * as records from "./types/records.js";
import type { FadeShape, Isa, Layout, Numbers, Point, Points, Resampler, Triple } from "./types/records.js";

export * from "./types/definitions.js";
export * as effects from "./types/effects.js";
export type * from "./types/records.js";
export * as rooms from "./types/rooms.js";

export const version: string;
export function available_isas(): Isa[];
/** The speakers' gains for each azimuth, one row after another. */
export function pan_gains(azimuth: Numbers, options?: { layout?: Layout; spread?: number; isa?: Isa }): Float32Array;

export interface EngineOptions {
  sample_rate?: number;
  layout?: Layout;
  max_emitters?: number;
  max_voices?: number;
  block_frames?: 64 | 128 | 256 | 512;
  resampler?: Resampler;
  output_limiter?: boolean;
  isa?: Isa | null;
  seed?: number;
  limiter_ceiling?: number;
  max_blends?: number;
  start_frame?: number;
  true_peak?: boolean;
  max_overrides?: number;
  /** Starts with binaural sound, which `scene.headphones` then switches. */
  headphones?: boolean;
  /** With a head and no `headphones`, the engine starts on speakers. */
  hrtf?: Hrtf | null;
}

export class Engine {
  /** An engine that mixes in the context's audio thread, at its sample rate. Connect its `node`. */
  static create(context: BaseAudioContext, options?: EngineOptions): Promise<Engine>;
  /** An engine with no node, which mixes when you call `render`. It also runs in a worker, and in Node.js. */
  constructor(options?: EngineOptions);
  /** If the audio thread fails, this gets an ErrorEvent named "error". */
  readonly node: AudioWorkletNode;
  readonly scene: Scene;
  readonly sample_rate: number;
  readonly layout: Layout;
  readonly channels: number;
  readonly max_emitters: number;
  readonly max_voices: number;
  readonly block_frames: number;
  readonly resampler: Resampler;
  readonly hrtf: Hrtf | null;
  readonly isa: Isa;
  readonly latency_frames: number;
  /** Has the browser decode a file, to the context's sample rate, and hands it to the mixer while others play. */
  load(
    source: string | URL | Request | Response | Blob | ArrayBuffer | Uint8Array | AudioBuffer,
    options?: ClipOptions,
  ): Promise<Clip>;
  /** Resolves when the mixer has the last update, and the scene its report. An OfflineAudioContext needs that. */
  synchronize(): Promise<void>;
  /** The next frames of each channel. Only for an engine with no node. */
  render(frames: number): Float32Array[];
  /** The output since the last reading. A node's load is measured from the first reading on. */
  read_meters(): records.Meters;
  /** Silences the node and frees the engine. Any later use of it or its handles throws. */
  close(): void;
}

export interface LimitOptions {
  name?: string;
  max_instances?: number | null;
  steal?: "quietest" | "oldest" | "newest";
  when_virtual?: "keep_time" | "end";
  cooldown?: number;
  cooldown_radius?: number;
  max_wait?: number;
}

export interface SoundOptions extends LimitOptions {
  gain?: number;
  pitch?: number;
  loop?: boolean;
  rolloff?: Rolloff;
  priority?: number;
  cone?: Cone | null;
  spread?: number;
  doppler?: number;
  bus?: Bus | null;
  pan?: boolean;
  attenuate?: boolean;
  occlusion_gain?: Curve | null;
  occlusion_cutoff_hz?: Curve | null;
  distance_cutoff_hz?: Curve | null;
  pitch_variation_semitones?: number;
  gain_variation_db?: number;
  pan_radius?: number | null;
  high_pass_hz?: number;
  sends?: ReadonlyMap<Bus, number> | null;
  send_rolloff?: number;
  pick?: "random" | "shuffle" | "sequence";
  random_start?: boolean;
}

export interface BlendOptions extends LimitOptions {
  seek_seconds?: number;
}

export interface ScatterOptions {
  interval?: readonly [number, number];
  radius?: readonly [number, number];
  name?: string;
}

export interface PlayOptions {
  gain?: number;
  pitch?: number;
  blocked?: number;
  velocity?: Point;
  direction?: Point | null;
  offset_frames?: number;
  at_frame?: number | null;
  fade_in?: number;
  parameters?: Readonly<Record<string, number>> | null;
  relative?: boolean;
  delay?: number;
  fade_shape?: FadeShape;
  user_data?: number;
  bus?: Bus | null;
  pan?: number | null;
  spread?: number | null;
  distance_scale?: number;
  cutoff_hz?: number;
  high_pass_hz?: number;
}

export interface ListenerOptions {
  forward?: Point;
  up?: Point;
  /** Degrees, turning left. It replaces `forward`. */
  yaw?: number | null;
  velocity?: Point;
  index?: number;
}

/** For a bus: gain, cutoff_hz, pitch and sends. For an effect: its parameters. */
export type SnapshotSettings = ReadonlyMap<Bus | Effect, Readonly<Record<string, number | ReadonlyMap<Bus, number>>>>;

/** It runs on the page, and answers at once. Changes reach the mixer together, at the next `update`. */
export class Scene {
  private constructor();
  headphones: boolean;
  speed_of_sound: number;
  /** Frames mixed so far, as last reported. */
  readonly clock: number;
  readonly master_bus: Bus;
  readonly occlusion: Occlusion;

  add_sound(clip: Clip | readonly Clip[], options?: SoundOptions): Sound;
  /** In each kind of update, what is left out stays as it is. */
  update_sound(sound: Sound, clip: Clip | readonly Clip[] | null, options?: SoundOptions): void;
  update_sound(sound: Sound, options: SoundOptions): void;
  add_blend(layers: readonly records.Layer[], options?: BlendOptions): Sound;
  update_blend(blend: Sound, layers: readonly records.Layer[] | null, options?: BlendOptions): void;
  update_blend(blend: Sound, options: BlendOptions): void;
  add_scatter(sound: Sound, options?: ScatterOptions): Sound;
  update_scatter(scatter: Sound, sound: Sound | null, options?: ScatterOptions): void;
  update_scatter(scatter: Sound, options: ScatterOptions): void;
  reserve_sounds(count: number): void;
  remove_sound(sound: Sound): boolean;
  release_removed(): number;
  sound(name: string): Sound;
  sounds(): Sound[];
  /** Python's `sound in scene`. */
  has(sound: Sound): boolean;

  add_bus(name: string, options?: { parent?: Bus | null; effects?: readonly Effect[] }): Bus;
  remove_bus(bus: Bus): boolean;
  bus(name: string): Bus;
  buses(): Bus[];
  duck(
    target: Bus, by: Bus,
    options?: { depth_db?: number; attack?: number; release?: number; threshold_db?: number },
  ): void;
  remove_duck(target: Bus, by: Bus): boolean;
  add_snapshot(name: string, settings: SnapshotSettings): Snapshot;
  update_snapshot(snapshot: Snapshot, settings: SnapshotSettings): void;
  remove_snapshot(snapshot: Snapshot): boolean;
  snapshot(name: string): Snapshot;

  /** If a pool is full or the sound is cooling down, the emitter has already ended, and `last_refusal` says why. */
  play(sound: Sound, position?: Point | null, options?: PlayOptions): Emitter;
  play(sound: Sound, options: PlayOptions): Emitter;
  play_swarm(
    sound: Sound,
    options?: { saturation?: number; gain?: number; pitch?: number; max_points?: number },
  ): Swarm;
  set_listener(position: Point, options?: ListenerOptions): void;
  remove_listener(index: number): boolean;
  listener(index?: number): records.Listener | null;
  /** Typed arrays are fastest. Returns how many were alive. */
  set_positions(ids: BigUint64Array | readonly Emitter[], positions: Points, options?: { origin?: Point }): number;
  /** Call it once a frame, with the seconds since the last. */
  update(dt: number): void;

  emitters(options?: { sound?: Sound | null; bus?: Bus | null }): Emitter[];
  ended(): Emitter[];
  endings(): records.Ending[];
  voices(): records.Voice[];
  stats(): records.Stats;
  last_refusal(): records.Refusal;
}

export class Sound {
  private constructor();
  readonly id: bigint;
  readonly name: string;
}

export class Bus {
  private constructor();
  gain: number;
  muted: boolean;
  pitch: number;
  cutoff_hz: number;
  /** Assign a new list to change it. */
  effects: readonly Effect[];
  get position(): Triple | null;
  set position(position: Point | null);
  spread: number;
  metered: boolean;
  readonly id: bigint;
  readonly name: string;
  readonly parent: Bus | null;
  readonly paused: boolean;
  readonly duck_gain: number;
  readonly buffered: boolean;
  readonly sends: ReadonlyMap<Bus, number>;
  fade_to(gain: number, seconds: number): boolean;
  stop(fade?: number): boolean;
  pause(): void;
  resume(): void;
  set_send(target: Bus, gain: number): void;
  reserve_buffer(): void;
  read_meters(): records.BusMeters;
}

export class Snapshot {
  private constructor();
  weight: number;
  readonly name: string;
  fade_to(weight: number, seconds: number): boolean;
}

/** One playback. It is safe to keep for ever: once it has ended, calls do nothing. */
export class Emitter {
  protected constructor();
  get position(): Triple | null;
  set position(position: Point);
  get velocity(): Triple;
  set velocity(velocity: Point);
  get direction(): Triple | null;
  set direction(direction: Point | null);
  gain: number;
  pitch: number;
  blocked: number;
  path: records.SoundPath | null;
  relative: boolean;
  pan: number | null;
  spread: number | null;
  distance_scale: number;
  cutoff_hz: number;
  high_pass_hz: number;
  trim: number;
  user_data: number;
  bus: Bus | null;
  readonly id: bigint;
  readonly sound: Sound | null;
  readonly sends: ReadonlyMap<Bus, number>;
  stop(fade?: number, options?: { at_frame?: number | null; shape?: FadeShape }): boolean;
  cancel_stop(fade?: number): boolean;
  pause(): boolean;
  resume(): boolean;
  seek(frames: number): boolean;
  leave_loop(): boolean;
  fade_to(gain: number, seconds: number, options?: { shape?: FadeShape; at_frame?: number | null }): boolean;
  set_parameter(name: string, value: number): boolean;
  set_send(target: Bus, gain: number): boolean;
  /** The answer to "why can't I hear it?". */
  info(): records.EmitterInfo;
}

export class Swarm extends Emitter {
  private constructor();
  set_points(positions: Points | SwarmGrid, weights?: Numbers | null, options?: { origin?: Point }): boolean;
  swarm_info(): records.SwarmInfo | null;
}

/** Providers are called inside `update`, which throws what they threw once it has finished. */
export class Occlusion {
  private constructor();
  provider: ((source: Triple, listener: Triple) => number) | null;
  batch_provider: ((queries: records.OcclusionQuery[]) => unknown) | null;
  budget: number;
  seek_seconds: number;
  readonly queries: number;
  answer(query: records.OcclusionQuery, blocked: number, path?: records.SoundPath | null): boolean;
  reset(): void;
}
