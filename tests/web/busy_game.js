// A game that uses every feature, and keeps editing its mix. The same seed makes the same calls.
import { Clip, Cone, Curve, Rolloff, effects, rooms } from "../../build/web/site/earful/earful.js";
import { noise, random, tone } from "./signals.js";

export const OPTIONS = { max_voices: 24, max_emitters: 512, headphones: true, output_limiter: true, seed: 5 };

/** Returns the function that plays one frame. */
export function busyGame(scene, seed) {
  const next = random(seed);
  const any = (list) => list[Math.floor(next() * list.length)];
  const place = () => [20 * next(), 1, 8 * next()];

  const house = new rooms.Building();
  house.add_room("hall", [0, 0, 0], [12, 5, 8], { absorption: "stone" });
  house.add_room("study", [12, 0, 0], [20, 3, 8]);
  const door = house.add_portal([12, 0, 3], [12, 2, 4]);
  const [world, music, wet] = ["world", "music", "wet"].map((name) => scene.add_bus(name));
  house.attach(scene, { bus: world, reverbs: 2 });
  scene.duck(music, world);
  scene.occlusion.provider = (source) => Number(source[2] > 6);

  const makers = [
    () => new effects.Reverb({ decay: 0.3 + next() }),
    () => new effects.Echo({ delay: 0.01 + 0.05 * next(), max_delay: 0.1 }),
    () => new effects.Equalizer([new effects.Band("peak", { hz: 300 + 3000 * next(), gain_db: 6 })]),
    () => new effects.Compressor({ threshold_db: -40, sidechain: world }),
  ];
  const spare = any(makers)();
  const muffled = scene.add_snapshot("muffled", new Map([[music, { cutoff_hz: 500, gain: 0.5 }]]));

  const addSound = () => {
    const channels = Array.from({ length: any([1, 1, 2]) }, () => noise(3000, Math.floor(1e6 * next())));
    return scene.add_sound(new Clip(channels, any([44100, 48000]), { storage: any(["float32", "int16"]) }), {
      loop: next() < 0.5,
      gain: 0.3,
      bus: any([world, music]),
      cone: any([null, new Cone(60, 200, 0.3)]),
      high_pass_hz: any([0, 0, 400]),
      sends: any([null, new Map([[wet, 0.4]])]),
      rolloff: Rolloff.inverse({ silent_at: 30 }),
    });
  };
  const sounds = Array.from({ length: 5 }, addSound);
  const addTone = (hz) => scene.add_sound(new Clip(tone(hz, 4800), 48000), { loop: true, gain: 0.2 });
  const [low, high] = [200, 900].map(addTone);
  const blend = scene.add_blend([
    { sound: low, parameter: "rpm", fade_out: [0.2, 0.8] },
    { sound: high, parameter: "rpm", fade_in: [0.2, 0.8], pitch: new Curve([[0, 1], [1, 2]]) },
  ]);
  const motor = scene.play(blend, place(), { parameters: { rpm: 0 } });
  const swarm = scene.play_swarm(high, { saturation: 5 });
  const emitters = [motor];

  const moves = [
    () => emitters.push(scene.play(any(sounds), any([place(), place(), null]), { direction: [1, 0, 0] })),
    () => emitters.push(scene.play(any(sounds), place(), { fade_in: 0.02, delay: 0.02 * next() })),
    () => (any(emitters).position = place()),
    () => (any(emitters).pitch = 0.5 + next()),
    () => emitters.length > 1 && any(emitters.slice(1)).stop(any([0, 0.03])),
    () => any(emitters)[any(["pause", "resume", "resume"])](),
    () => any(emitters).fade_to(next(), 0.04),
    () => motor.set_parameter("rpm", any([0, 1, next()])),
    () => swarm.set_points(Array.from({ length: 20 }, place)),
    () => (door.openness = next()),
    () => scene.set_listener(place(), { yaw: 360 * next() }),
    () => (scene.headphones = !scene.headphones),
    () => muffled.fade_to(next(), 0.05),
    () => (wet.effects = any([[], [spare], [any(makers)(), any(makers)()]])),
    () => (music.effects = any([[], [any(makers)()]])),
    () => music.set_send(wet, any([0, 0.5])),
    () => (music.metered = !music.metered),
    () => (wet.position = any([null, place()])),
    () => {
      scene.remove_sound(sounds.shift());
      sounds.push(addSound());
    },
  ];
  return (dt) => {
    for (let i = 0; i < 4; ++i) any(moves)();
    scene.update(dt);
  };
}
