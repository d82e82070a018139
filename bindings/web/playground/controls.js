// Walking, dragging and picking, by keys and by pointer.
import { BOUNDS } from "./world.js";

const WALKING_SPEED = 5; // metres a second
const TURNING_SPEED = 140; // degrees a second
const REACH = 0.9; // metres within which a pointer picks something
// Right, down and turning left.
const KEYS = {
  KeyW: [0, -1, 0],
  KeyA: [-1, 0, 0],
  KeyS: [0, 1, 0],
  KeyD: [1, 0, 0],
  ArrowUp: [0, -1, 0],
  ArrowLeft: [-1, 0, 0],
  ArrowDown: [0, 1, 0],
  ArrowRight: [1, 0, 0],
  KeyQ: [0, 0, 1],
  KeyE: [0, 0, -1],
};

const distance = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

function moveTo(thing, x, z) {
  thing.x = Math.min(Math.max(x, BOUNDS.left + 0.5), BOUNDS.right - 0.5);
  thing.z = Math.min(Math.max(z, BOUNDS.top + 0.5), BOUNDS.bottom - 0.5);
}

export class Controls {
  #world;
  #held = new Set();
  #dragged = null;
  #goal = null;

  /** `select` gets a source, or the index of one of the crowd. */
  constructor(plan, world, select) {
    this.#world = world;
    const { canvas } = plan;
    addEventListener("keydown", (event) => {
      if (!(event.code in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#held.add(event.code);
      this.#goal = null;
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());

    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#press(plan.placeOf(event), select);
    });
    canvas.addEventListener("pointermove", (event) => {
      const place = plan.placeOf(event);
      if (this.#dragged) moveTo(this.#dragged, place.x, place.z);
      canvas.style.cursor = this.#thingAt(place) ? "grab" : this.#doorAt(place) ? "pointer" : "";
    });
    canvas.addEventListener("lostpointercapture", () => (this.#dragged = null));
  }

  step(dt) {
    const { you } = this.#world;
    for (const code of this.#held) {
      const [right, down, left] = KEYS[code];
      moveTo(you, you.x + right * WALKING_SPEED * dt, you.z + down * WALKING_SPEED * dt);
      you.yaw += left * TURNING_SPEED * dt;
    }
    if (!this.#goal) return;
    const share = Math.min((WALKING_SPEED * dt) / distance(you, this.#goal) || 0, 1);
    moveTo(you, you.x + share * (this.#goal.x - you.x), you.z + share * (this.#goal.z - you.z));
  }

  #thingAt(place) {
    return [...this.#world.sources, this.#world.you].find((thing) => distance(thing, place) < REACH);
  }

  #doorAt(place) {
    const middle = ({ hinge, edge }) => ({ x: (hinge[0] + edge[0]) / 2, z: (hinge[1] + edge[1]) / 2 });
    return this.#world.doors.find((door) => distance(middle(door), place) < 1.5 * REACH);
  }

  #memberAt(place) {
    const { positions } = this.#world.crowd ?? { positions: [] };
    let nearest = { index: -1, gap: 0.25 };
    for (let i = 0; i < positions.length; i += 3) {
      const gap = distance({ x: positions[i], z: positions[i + 2] }, place);
      if (gap < nearest.gap) nearest = { index: i / 3, gap };
    }
    return nearest.index;
  }

  #press(place, select) {
    const thing = this.#thingAt(place);
    const door = this.#doorAt(place);
    const member = this.#memberAt(place);
    if (thing) {
      this.#dragged = thing;
      if (thing === this.#world.you) this.#goal = null;
      else select(thing);
    } else if (door) {
      door.open = !door.open;
    } else if (member >= 0) {
      select(member);
    } else {
      this.#goal = this.#dragged = {};
      moveTo(this.#goal, place.x, place.z);
    }
  }
}
