// Draws the world from above, in metres.
import { BOUNDS } from "./world.js";

const GROUND = "#0e131a";
const FLOOR = "#19222f";
const WALL = "#66778f";
const YOU = "#5eead4";
const CROWD_VOICED = "#c4b5fd";
const TURN = 2 * Math.PI;

/** 0 at -60 dB and below, 1 at full level. */
export const loudness = (gain) => Math.min(Math.max(1 + Math.log10(gain) / 3, 0), 1);

export class Plan {
  #scale = 1;
  #left = 0;
  #top = 0;

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d", { alpha: false });
  }

  /** The place under a pointer. */
  placeOf({ offsetX, offsetY }) {
    return { x: (offsetX - this.#left) / this.#scale, z: (offsetY - this.#top) / this.#scale };
  }

  pixelOf(x, z) {
    return [this.#left + x * this.#scale, this.#top + z * this.#scale];
  }

  /** `voiced` is the set of emitters that have voices. */
  draw(world, voiced, selected, now) {
    this.#begin();
    for (const room of world.rooms) this.#room(room);
    for (const door of world.doors) this.#door(door);
    if (world.crowd) this.#crowd(world.crowd, voiced);
    const member = selected.member === undefined ? [] : [selected];
    for (const source of [...world.sources, ...member]) {
      if (voiced.has(source.emitter) || source === selected) this.#way(world, source, voiced, source === selected, now);
    }
    for (const source of [...world.sources, ...member]) this.#source(source, voiced, source === selected, now);
    this.#you(world.you);
  }

  #begin() {
    const { canvas, pen } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pixels = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    this.#scale = Math.min(width / (BOUNDS.right - BOUNDS.left), height / (BOUNDS.bottom - BOUNDS.top));
    this.#left = (width - this.#scale * (BOUNDS.left + BOUNDS.right)) / 2;
    this.#top = (height - this.#scale * (BOUNDS.top + BOUNDS.bottom)) / 2;
    pen.resetTransform();
    pen.fillStyle = GROUND;
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(this.#left, this.#top);
    pen.scale(this.#scale, this.#scale);
    pen.lineJoin = "round";
  }

  #stroke(colour, width, alpha, trace) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    pen.beginPath();
    trace(pen);
    pen.stroke();
    pen.globalAlpha = 1;
  }

  #fill(colour, alpha, trace) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
    pen.beginPath();
    trace(pen);
    pen.fill();
    pen.globalAlpha = 1;
  }

  #text(text, x, z, colour, align, size = 12) {
    const { pen } = this;
    pen.save();
    pen.translate(x, z);
    pen.scale(1 / this.#scale, 1 / this.#scale);
    pen.font = `${Math.min(size, 0.55 * this.#scale + 3)}px system-ui, sans-serif`;
    Object.assign(pen, { fillStyle: colour, textAlign: align });
    pen.fillText(text.length > 28 ? `${text.slice(0, 27)}…` : text, 0, 0);
    pen.restore();
  }

  #room({ room, x0, z0, x1, z1 }) {
    const outline = (pen) => pen.rect(x0, z0, x1 - x0, z1 - z0);
    this.#fill(FLOOR, 1, outline);
    this.#stroke("#ffffff", 0.03, 0.04, (pen) => {
      for (let x = x0 + 1; x < x1; ++x) pen.rect(x, z0, 0, z1 - z0);
      for (let z = z0 + 1; z < z1; ++z) pen.rect(x0, z, x1 - x0, 0);
    });
    this.#stroke(WALL, 0.2, 1, outline);
    this.#text(room.name, x1 - 0.5, z1 - 1.25, "#b6c2d2", "right", 13);
    const decay = room.wet > 0 ? `rings for ${room.decay[1].toFixed(1)} s` : "no reverb";
    this.#text(decay, x1 - 0.5, z1 - 0.55, "#74849a", "right", 11);
  }

  #door({ portal, hinge: [x, z], edge }) {
    const width = Math.hypot(edge[0] - x, edge[1] - z);
    const shut = Math.atan2(edge[1] - z, edge[0] - x);
    const angle = shut + (portal.openness * TURN) / 4;
    const to = (endX, endZ) => (pen) => {
      pen.moveTo(x, z);
      pen.lineTo(endX, endZ);
    };
    this.#stroke(FLOOR, 0.26, 1, to(...edge));
    this.#stroke("#d9b382", 0.04, 0.35, (pen) => pen.arc(x, z, width, shut, shut + TURN / 4));
    this.#stroke("#d9b382", 0.16, 1, to(x + width * Math.cos(angle), z + width * Math.sin(angle)));
  }

  #crowd({ emitters, positions }, voiced) {
    const { pen } = this;
    pen.fillStyle = "#4b4f78";
    for (let i = 0; i < positions.length; i += 3) {
      pen.fillRect(positions[i] - 0.035, positions[i + 2] - 0.035, 0.07, 0.07);
    }
    for (const emitter of voiced) {
      const i = emitter.user_data;
      if (emitters[i] !== emitter) continue;
      this.#fill(CROWD_VOICED, 1, () => pen.arc(positions[3 * i], positions[3 * i + 2], 0.1, 0, TURN));
    }
  }

  #way(world, { x, z, rolloff, colour, emitter }, voiced, selected, now) {
    const { route, gain } = world.wayFrom(x, z, rolloff);
    const heard = voiced.has(emitter);
    this.pen.setLineDash(heard ? [0.5, 0.22] : [0.08, 0.25]);
    this.pen.lineDashOffset = heard ? -1.5 * now : 0;
    const strength = heard ? loudness(gain) : 0;
    this.#stroke(colour, 0.04 + 0.12 * strength, selected ? 1 : 0.2 + 0.7 * strength, (pen) => {
      for (const point of route) pen.lineTo(point[0], point[2]);
    });
    this.pen.setLineDash([]);
  }

  #source({ name, x, z, colour, emitter, points, member }, voiced, selected, now) {
    const heard = voiced.has(emitter);
    const size = member === undefined ? 0.36 : 0.16;
    const circle = (radius) => (pen) => pen.arc(x, z, radius, 0, TURN);
    for (let i = 0; i < (points?.length ?? 0); i += 3) {
      this.#fill(colour, heard ? 0.8 : 0.3, (pen) => pen.rect(x + points[i], z + points[i + 2], 0.07, 0.07));
    }
    for (const offset of heard && !points ? [0, 0.5] : []) {
      const age = (now / 2 + offset) % 1;
      this.#stroke(colour, 0.05, 0.6 * (1 - age), circle(size * (1 + 3 * age)));
    }
    this.#fill(heard ? colour : GROUND, 1, circle(size));
    this.#stroke(colour, 0.09, 1, circle(size));
    if (selected) this.#stroke("#ffffff", 0.07, 1, circle(size + 0.22));
    if (member === undefined) this.#text(name, x, z + (points ? 2.3 : 1.25), colour, "center");
  }

  #you({ x, z, yaw }) {
    const ahead = (-yaw * TURN) / 360 - TURN / 4;
    const at = (angle, distance) => [x + distance * Math.cos(ahead + angle), z + distance * Math.sin(ahead + angle)];
    this.#fill(YOU, 0.13, (pen) => {
      pen.moveTo(x, z);
      pen.arc(x, z, 2.2, ahead - 0.55, ahead + 0.55);
    });
    for (const side of [-1, 1]) this.#fill(YOU, 1, (pen) => pen.arc(...at((side * TURN) / 4, 0.46), 0.16, 0, TURN));
    this.#fill("#ffffff", 1, (pen) => {
      pen.arc(x, z, 0.42, ahead + 0.45, ahead - 0.45);
      pen.lineTo(...at(0, 0.66));
    });
    this.#text("You", x, z + 1.25, "#ffffff", "center");
  }
}
