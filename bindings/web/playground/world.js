// The house, its sounds and its crowd: all of the playground that talks to earful.
import { Rolloff, rooms } from "./earful/earful.js";
import * as sounds from "./sounds.js";

export const BOUNDS = { left: -4, right: 36, top: -3, bottom: 24 };
export const CROWD = 10000;
const EAR_HEIGHT = 1.6;
const SWING_SECONDS = 0.5;
const BEES = 150;

// Name, corner and opposite corner on the floor, height, absorption.
const ROOMS = [
  ["Great hall", [0, 0], [14, 14], 7, [0.1, 0.13, 0.2]],
  ["Library", [14, 0], [23, 6], 3, "carpet"],
  ["Kitchen", [14, 6], [23, 14], 3, "furnished"],
  ["Cistern", [23, 0], [32, 14], 5, [0.04, 0.05, 0.08]],
];
// Hinge, other edge, whether it starts open.
const DOORS = [
  [[14, 1.2], [14, 2.8], true],
  [[14, 12.4], [14, 10.8], false],
  [[15.4, 6], [17, 6], false],
  [[23, 8], [23, 9.6], true],
  [[5.4, 14], [7.2, 14], true],
];

const between = (low, high) => low + (high - low) * Math.random();

export class World {
  you = { x: 8.5, z: 8.5, yaw: 0 };
  sources = [];
  /** Null, or { emitters, ids, positions, headings }. */
  crowd = null;

  constructor(scene) {
    this.scene = scene;
    scene.master_bus.gain = 2;
    this.house = new rooms.Building();
    this.rooms = ROOMS.map(([name, [x0, z0], [x1, z1], height, absorption]) => {
      const room = this.house.add_room(name, [x0, 0, z0], [x1, height, z1], { absorption, wall_loss_db: 60 });
      return { room, x0, z0, x1, z1 };
    });
    this.doors = DOORS.map(([hinge, edge, open]) => {
      const options = { closed_loss_db: 24, openness: Number(open) };
      const portal = this.house.add_portal([hinge[0], 0, hinge[1]], [edge[0], 2.2, edge[1]], options);
      return { portal, hinge, edge, open };
    });
    this.house.attach(scene);

    this.addSource("Music box", sounds.musicBox(), [19.5, 2], "#f9a8d4", { gain: 0.9 });
    this.addSource("Fire", sounds.fire(), [2, 3.8], "#fb923c", { gain: 0.8 });
    this.addSource("Clock", sounds.clock(), [19, 8], "#fde68a", { gain: 0.4, range: 9 });
    this.addSource("Drips", sounds.drips(), [28.5, 5], "#7dd3fc", { gain: 0.5 });
    this.addSource("Bees", sounds.bees(), [-1, 19], "#bef264", { gain: 0.6, swarm: true });
    this.murmur = scene.add_sound(sounds.murmur(), {
      loop: true,
      gain: 0.12,
      random_start: true,
      pitch_variation_semitones: 6,
      rolloff: Rolloff.inverse({ silent_at: 40 }),
    });
  }

  addSource(name, clip, [x, z], colour, { gain = 0.6, range = 60, swarm = false } = {}) {
    const rolloff = Rolloff.inverse({ silent_at: range });
    const sound = this.scene.add_sound(clip, { loop: true, gain, rolloff, priority: 1 });
    const emitter = swarm ? this.scene.play_swarm(sound, { saturation: BEES }) : this.scene.play(sound, [x, 1, z]);
    const source = { name, x, z, colour, rolloff, emitter, points: swarm ? new Float32Array(3 * BEES) : null };
    this.sources.push(source);
    return source;
  }

  setReverb(on) {
    for (const { room } of this.rooms) room.wet = on ? null : 0;
  }

  setCrowd(on) {
    for (const emitter of this.crowd?.emitters ?? []) emitter.stop(0.3);
    this.crowd = null;
    if (!on) return;
    const positions = new Float32Array(3 * CROWD);
    const emitters = [];
    while (emitters.length < CROWD) {
      const place = [between(BOUNDS.left, BOUNDS.right), EAR_HEIGHT, between(BOUNDS.top, BOUNDS.bottom)];
      if (!this.#inYard(place[0], place[2])) continue;
      positions.set(place, 3 * emitters.length);
      emitters.push(this.scene.play(this.murmur, place, { fade_in: 0.5, user_data: emitters.length }));
    }
    const ids = BigUint64Array.from(emitters, (emitter) => emitter.id);
    this.crowd = { emitters, ids, positions, headings: Float32Array.from(emitters, () => between(0, 2 * Math.PI)) };
  }

  /** The way that a sound at this place takes to you. */
  wayFrom(x, z, rolloff) {
    return this.house.arrival([x, 1, z], [this.you.x, EAR_HEIGHT, this.you.z], rolloff);
  }

  /** Moves everything on, and returns the milliseconds that earful took. */
  step(dt, now) {
    for (const { points } of this.sources) if (points) this.#flyBees(points, now);
    if (this.crowd) this.#stroll(dt);

    const began = performance.now();
    for (const { portal, open } of this.doors) {
      portal.openness = Math.min(Math.max(portal.openness + (open ? dt : -dt) / SWING_SECONDS, 0), 1);
    }
    for (const { emitter, points, x, z } of this.sources) {
      if (points) emitter.set_points(points, null, { origin: [x, 1, z] });
      else emitter.position = [x, 1, z];
    }
    if (this.crowd) this.scene.set_positions(this.crowd.ids, this.crowd.positions);
    this.scene.set_listener([this.you.x, EAR_HEIGHT, this.you.z], { yaw: this.you.yaw });
    this.scene.update(dt);
    return performance.now() - began;
  }

  /** An oval in front of the house. */
  #inYard(x, z) {
    return z > 14.6 && ((x - 18) / 16.5) ** 2 + ((z - 16) / 7.6) ** 2 < 1;
  }

  #flyBees(points, now) {
    for (let i = 0; i < BEES; ++i) {
      const radius = 0.6 + Math.sqrt(i / BEES) + 0.2 * Math.sin(3 * now + i);
      points[3 * i] = radius * Math.sin(now * (0.6 + (i % 7) / 5) + i * 2.4);
      points[3 * i + 2] = radius * Math.cos(now * (0.6 + (i % 7) / 5) + i * 2.4);
    }
  }

  #stroll(dt) {
    const { positions, headings } = this.crowd;
    for (let i = 0; i < CROWD; ++i) {
      const x = positions[3 * i] + 0.3 * dt * Math.cos(headings[i]);
      const z = positions[3 * i + 2] + 0.3 * dt * Math.sin(headings[i]);
      if (this.#inYard(x, z)) {
        positions[3 * i] = x;
        positions[3 * i + 2] = z;
      } else {
        headings[i] = between(0, 2 * Math.PI);
      }
    }
  }
}
