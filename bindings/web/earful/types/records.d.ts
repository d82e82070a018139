// Plain values that go into a scene or come out of it.
import type { Emitter, Sound } from "../earful.js";
import type { Curve } from "./definitions.js";

export type Triple = readonly [number, number, number];
export type Numbers = readonly number[] | Float32Array | Float64Array;
/** x, y and z. */
export type Point = Numbers;
/** A list of points, or their numbers one after another. */
export type Points = readonly Point[] | Numbers;
export type Isa = "scalar" | "wasm";
export type Layout = "mono" | "stereo" | "quad" | "5.1" | "7.1";
export type Resampler = "linear" | "cubic" | "sinc";
export type FadeShape = "linear" | "equal_power";

export interface Layer {
  sound: Sound;
  parameter?: string;
  gain?: Curve | null;
  pitch?: Curve | null;
  cutoff_hz?: Curve | null;
  fade_in?: readonly [number, number] | null;
  fade_out?: readonly [number, number] | null;
  pitch_parameter?: string;
  cutoff_parameter?: string;
}

export interface SoundPath {
  apparent_position: Point;
  length: number;
}

export interface OcclusionQuery {
  emitter: Emitter;
  source: Triple;
  listener: Triple;
  ticket: number;
}

export interface Listener {
  position: Triple;
  forward: Triple;
  up: Triple;
  velocity: Triple;
}

export interface Voice {
  emitter: Emitter;
  sound: Sound;
  gain: number;
  pan: number;
  pitch: number;
  cutoff_hz: number;
  high_pass_hz: number;
  direction: Triple;
}

export interface EmitterInfo {
  state: "mixed" | "virtual" | "paused" | "ended";
  reason: "none" | "out_of_range" | "blocked" | "instance_limit" | "outranked" | "muted" | "paused" | "scheduled";
  distance: number;
  blocked: number;
  gain: number;
  sound_gain: number;
  emitter_gain: number;
  bus_gain: number;
  distance_gain: number;
  cone_gain: number;
  occlusion_gain: number;
  doppler: number;
  cutoff_hz: number;
  cursor_frames: number;
  clip_index: number;
}

export interface Ending {
  emitter: Emitter;
  why: "finished" | "stopped" | "no_voice" | "expired" | "removed" | "failed";
  user_data: number;
}

export interface SwarmInfo {
  centre: Triple;
  intensity: number;
  envelopment: number;
  points: number;
}

export interface Refusal {
  kind: "none" | "bad_value" | "no_room" | "cooldown" | "orientation" | "bad_answer" | "reentry" | "removed";
  message: string;
}

export interface Stats {
  emitters: number;
  voices: number;
  virtual: number;
  refused: number;
  refused_by_kind: Record<Exclude<Refusal["kind"], "none">, number>;
}

export interface BusMeters {
  peak: number[];
  rms: number[];
  frames: number;
  loudness: number;
}

/** A worklet's clock counts whole milliseconds, so take `load` over half a second or more. */
export interface Meters {
  peak: number[];
  rms: number[];
  frames: number;
  render_seconds: number;
  longest_render_seconds: number;
  load: number;
}
