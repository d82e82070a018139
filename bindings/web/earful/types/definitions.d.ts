// What needs no engine.
import type { Isa, Numbers, Point, Points, Triple } from "./records.js";

export interface ClipOptions {
  /** In frames of the clip, which `Engine.load` gives the context's sample rate. */
  loop_region?: readonly [number, number] | null;
  max_bytes?: number;
  storage?: "float32" | "int16";
}

export class Clip {
  /** Mono samples, or a list with an array for each channel. */
  constructor(samples: Numbers | readonly Numbers[], sample_rate: number, options?: ClipOptions);
  readonly sample_rate: number;
  readonly frames: number;
  readonly channels: number;
  readonly storage: "float32" | "int16";
  readonly nbytes: number;
  /** A copy of each channel. */
  readonly samples: Float32Array[];
  readonly loop_region: [number, number] | null;
  /** Lets go of the samples without waiting for the garbage collector. Sounds that use them keep them. */
  close(): void;
}

export class Curve {
  constructor(points: readonly (readonly [number, number])[]);
  readonly points: [number, number][];
}

export interface RolloffOptions {
  min_distance?: number;
  max_distance?: number;
  factor?: number;
  silent_at?: number;
}

export class Rolloff {
  private constructor();
  static inverse(options?: RolloffOptions): Rolloff;
  static exponential(options?: RolloffOptions): Rolloff;
  static linear(options?: Omit<RolloffOptions, "silent_at">): Rolloff;
  static custom(curve: Curve, min_distance?: number): Rolloff;
  static none(min_distance?: number): Rolloff;
  readonly model: "inverse" | "linear" | "exponential" | "custom" | "none";
  readonly min_distance: number;
  readonly max_distance: number;
  readonly factor: number;
  readonly silent_at: number;
  readonly curve: Curve | null;
  gain(distances: Numbers, options?: { isa?: Isa }): Float32Array;
}

export class Cone {
  constructor(inner_angle: number, outer_angle: number, outer_gain: number);
  readonly inner_angle: number;
  readonly outer_angle: number;
  readonly outer_gain: number;
}

/** For 2D games: screen coordinates laid on the ground, with the listener above them. */
export class Screen {
  constructor(listener_height: number);
  readonly listener_height: number;
  position(x: number, y: number): Triple;
  listener_position(x: number, y: number): Triple;
  vector(x: number, y: number): Triple;
  distance(on_screen: number): number;
}

export class SwarmGrid {
  constructor(chunk_size?: number, options?: { max_chunks?: number });
  readonly positions: Triple[];
  readonly weights: number[];
  add(position: Point, weight?: number): boolean;
  clear(): void;
}

export class Hrtf {
  /** `responses` has, for each direction, the left ear's and then the right's, all of one length. */
  constructor(directions: Points, responses: Numbers, sample_rate: number, options?: { delays?: Numbers | null });
  /** Downloads KEMAR, by Bill Gardner and Keith Martin, MIT Media Lab, 1994. A game that uses it must credit them. */
  static builtin(): Promise<Hrtf>;
  readonly sample_rate: number;
  readonly directions: Triple[];
  /** Interleaved left and right. */
  response(azimuth: number, elevation: number, sample_rate?: number): Float32Array;
}
