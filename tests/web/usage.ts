// Only compiled: what a game writes must pass, and what is marked must not.
import { Curve, Engine, Rolloff, effects, rooms } from "../../build/web/site/earful/earful.js";
import type { Bus, EmitterInfo, Layer } from "../../build/web/site/earful/earful.js";

const context = new AudioContext();
const engine = await Engine.create(context, { max_voices: 32, headphones: true });
engine.node.connect(context.destination);
const { scene } = engine;

const cave: Bus = scene.add_bus("cave", { effects: [new effects.Reverb({ decay: 4 })] });
const rolloff = Rolloff.inverse({ silent_at: 50 });
const torch = scene.add_sound(await engine.load("torch.ogg"), { loop: true, rolloff, sends: new Map([[cave, 0.5]]) });
const layers: Layer[] = [{ sound: torch, parameter: "heat", gain: new Curve([[0, 0], [1, 1]]) }];
const emitter = scene.play(scene.add_blend(layers), [1, 0, -2], { parameters: { heat: 0.5 } });
emitter.position = new Float32Array(3);
export const info: EmitterInfo = emitter.info();
scene.occlusion.provider = (source, listener) => Number(source[0] > listener[0]);
scene.add_snapshot("under water", new Map([[scene.master_bus, { cutoff_hz: 500 }]])).fade_to(1, 0.3);

const house = new rooms.Building();
house.add_room("hall", [0, 0, 0], [12, 5, 8], { absorption: "stone" }).decay = 2;
house.attach(scene, { reverbs: 2 });

// @ts-expect-error
scene.play(torch, { fadeIn: 1 });
// @ts-expect-error
scene.add_sound(engine.load("torch.ogg"));
// @ts-expect-error
scene.clock = 0;
// @ts-expect-error
scene.add_sound(await engine.load("torch.ogg"), { steal: "loudest" });
// @ts-expect-error
cave.effects.push(new effects.Echo());
