// Rooms and doors in 3D: describe the building, and sound finds its way through it and rings in it.
import type { Bus, Scene } from "../earful.js";
import type { Rolloff } from "./definitions.js";
import type { Point, Points, Triple } from "./records.js";

/** Below 250 Hz, between, and above 4 kHz. */
export type Bands = Triple;
/** One number, three bands, or a name from `materials()`. */
export type Absorption = number | Bands | string;

export function materials(): Record<string, Bands>;

export interface RoomOptions {
  absorption?: Absorption;
  floor_absorption?: Absorption | null;
  ceiling_absorption?: Absorption | null;
  wall_loss_db?: number;
  decay?: number | Bands | null;
  wet?: number | null;
}

export interface Arrival {
  gain: number;
  length: number;
  apparent_position: Triple;
  portals: Portal[];
  transmission: number;
  cutoff_hz: number;
  /** The source, each bend and the listener. */
  route: Triple[];
  walls: number;
  complete: boolean;
}

export interface AttachInfo {
  reverbs: ReadonlyMap<Bus, Room | null>;
  horizon: number;
}

export class Room {
  private constructor();
  readonly name: string;
  /** The x and z of its corners. */
  readonly floor: [number, number][];
  readonly bottom: number;
  readonly top: number;
  readonly absorption: Bands;
  readonly wall_loss_db: number;
  readonly volume: number;
  readonly surface: number;
  /** Set null to go back to what its surfaces give. Likewise `wet`. */
  get decay(): Bands;
  set decay(seconds: number | Bands | null);
  get wet(): number;
  set wet(gain: number | null);
}

export class Portal {
  private constructor();
  openness: number;
  readonly corners: [Triple, Triple];
  /** Null is the outdoors. */
  readonly rooms: [Room, Room | null];
  readonly closed_loss_db: number;
  readonly walkable: boolean;
}

export class Building {
  constructor();
  readonly rooms: Room[];
  readonly portals: Portal[];
  add_room(name: string, corner: Point, opposite: Point, options?: RoomOptions): Room;
  add_room(name: string, options: RoomOptions & { floor: Points; bottom: number; top: number }): Room;
  add_portal(
    corner: Point, opposite: Point,
    options?: { closed_loss_db?: number; openness?: number; walkable?: boolean },
  ): Portal;
  remove_room(room: Room): boolean;
  remove_portal(portal: Portal): boolean;
  room_at(point: Point): Room | null;
  arrival(source: Point, listener: Point, rolloff?: Rolloff | null): Arrival;
  gains(source: Point, listeners: Points, rolloff?: Rolloff | null): number[];
  attach(scene: Scene, options?: { reverbs?: number; bus?: Bus | null; ways?: number }): void;
  detach(scene: Scene): boolean;
  attach_info(scene: Scene): AttachInfo | null;
}
