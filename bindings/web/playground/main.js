// Starts the playground, and keeps its panel up to date.
import { Controls } from "./controls.js";
import { Plan, loudness } from "./plan.js";
import { CROWD, World } from "./world.js";
import { Engine, Hrtf } from "./earful/earful.js";

const VOICES = 48;
const REASONS = {
  none: "It has only just started.",
  out_of_range: "It is too far away.",
  blocked: "Walls and shut doors take too much of it.",
  instance_limit: "Louder instances of its sound have the voices that it may use.",
  outranked: `All ${VOICES} voices are taken by sounds that are louder or matter more.`,
  muted: "It is muted.",
  paused: "It is paused.",
  scheduled: "Its start is still to come.",
};

const element = (id) => document.getElementById(id);
const decibels = (gain) => `${Math.round(20 * Math.log10(gain))} dB`.replace("-", "−");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function showProblem(message) {
  element("problem").textContent = message;
  element("problem").hidden = !message;
}
addEventListener("error", (event) => showProblem(event.message));

export const context = new AudioContext();
// A crowd that is fading out still holds its emitters when the next one starts.
const options = { max_emitters: 4 * CROWD, max_voices: VOICES, hrtf: await Hrtf.builtin(), output_limiter: true };
export const engine = await Engine.create(context, options);
engine.node.connect(context.destination);
export const world = new World(engine.scene);
export const plan = new Plan(element("plan"));

let selected = world.sources[0];
const rows = new Map();
const controls = new Controls(plan, world, (choice) => {
  selected = typeof choice === "number" ? crowdMember(choice) : choice;
});

function crowdMember(member) {
  const emitter = world.crowd.emitters[member];
  return { name: `Person ${(member + 1).toLocaleString("en")}`, colour: "#c4b5fd", emitter, member, x: 0, z: 0 };
}

function listSource(source) {
  const tags = ["li", "button", "i", "span", "output"];
  const [item, button, dot, name, level] = tags.map((tag) => document.createElement(tag));
  dot.style.color = source.colour;
  name.textContent = source.name;
  button.onclick = () => (selected = source);
  button.append(dot, name, level);
  item.append(button);
  element("sources").append(item);
  rows.set(source, { button, dot, level });
}

function describeWay({ x, z, rolloff }) {
  const { length, portals, walls, transmission } = world.wayFrom(x, z, rolloff);
  if (!Number.isFinite(length)) return "";
  const shut = portals.filter((portal) => portal.openness < 0.5).length;
  const through = [[portals.length - shut, "open door"], [shut, "shut door"], [walls, "wall"]]
    .filter(([count]) => count > 0)
    .map(([count, noun]) => counted(count, noun));
  const way = `Its way is ${length.toFixed(1)} m long`;
  if (through.length === 0) return `${way}, and clear.`;
  return `${way}, through ${through.join(" and ")}, which costs ${decibels(1 / transmission)}.`;
}

function showSelected() {
  const { state, reason, gain } = selected.emitter.info();
  element("selected").textContent = selected.name;
  element("pause").textContent = state === "paused" ? "Resume" : "Pause";
  element("verdict").textContent = state === "mixed" ? `Heard at ${decibels(gain)}.` : `Not heard. ${REASONS[reason]}`;
  element("verdict").className = state === "mixed" ? "" : "unheard";
  element("why").textContent = describeWay(selected);
}

const totals = { frames: 0, renderSeconds: 0, updates: 0, updateMilliseconds: 0 };
const peaks = [0, 0];

function showMeters(dt, updateMilliseconds) {
  const meters = engine.read_meters();
  ["left", "right"].forEach((id, channel) => {
    peaks[channel] = Math.max(meters.peak[channel], peaks[channel] * 0.05 ** dt);
    element(id).style.clipPath = `inset(0 ${100 - 100 * loudness(peaks[channel])}% 0 0)`;
  });
  totals.frames += meters.frames;
  totals.renderSeconds += meters.render_seconds;
  totals.updates += 1;
  totals.updateMilliseconds += updateMilliseconds;
  if (totals.frames < engine.sample_rate) return;
  element("load").textContent = `${((100 * totals.renderSeconds * engine.sample_rate) / totals.frames).toFixed(1)}%`;
  element("update").textContent = `${(totals.updateMilliseconds / totals.updates).toFixed(1)} ms`;
  for (const key in totals) totals[key] = 0;
}

function showSources() {
  const { voices, emitters } = engine.scene.stats();
  element("voices").textContent = `${voices}/${VOICES}`;
  element("emitters").textContent = emitters.toLocaleString("en");
  for (const [source, { button, dot, level }] of rows) {
    const { state, reason, gain } = source.emitter.info();
    button.setAttribute("aria-pressed", source === selected);
    dot.className = state === "mixed" ? "voiced" : "virtual";
    level.textContent = state === "mixed" ? decibels(gain) : reason.replaceAll("_", " ");
  }
}

let last = performance.now();

function frame(milliseconds) {
  const dt = Math.min(Math.max(milliseconds - last, 0) / 1000, 0.1);
  last = milliseconds;
  controls.step(dt);
  showMeters(dt, world.step(dt, milliseconds / 1000));
  if (selected.member !== undefined) [selected.x, , selected.z] = selected.emitter.position;
  const voiced = new Set(engine.scene.voices().map((voice) => voice.emitter));
  plan.draw(world, voiced, selected, milliseconds / 1000);
  showSources();
  showSelected();
  requestAnimationFrame(frame);
}

function showState() {
  const playing = context.state === "running";
  element("sound").textContent = playing ? "Stop the sound" : "Start the sound";
  element("sound").classList.toggle("playing", playing);
  element("sound").disabled = false;
}

async function addFiles(files) {
  showProblem("");
  for (const file of files) {
    try {
      const clip = await engine.load(file, { storage: "int16" });
      selected = world.addSource(file.name, clip, [world.you.x + 2, world.you.z - 2], "#e6ebf2");
      listSource(selected);
    } catch (error) {
      showProblem(error.message);
    }
  }
}

const switches = {
  headphones: (on) => (engine.scene.headphones = on),
  reverb: (on) => world.setReverb(on),
  crowd(on) {
    if (selected.member !== undefined) selected = world.sources[0];
    world.setCrowd(on);
  },
};
for (const [id, set] of Object.entries(switches)) {
  element(id).onchange = () => set(element(id).checked);
  set(element(id).checked); // a browser may keep them over a reload
}
context.onstatechange = showState;
element("sound").onclick = () => (context.state === "running" ? context.suspend() : context.resume());
element("pause").onclick = () => {
  const { emitter } = selected;
  if (emitter.info().state === "paused") emitter.resume();
  else emitter.pause();
};
element("file").onchange = ({ target }) => addFiles([...target.files]).then(() => (target.value = ""));
world.sources.forEach(listSource);
showState();
requestAnimationFrame(frame);
