"""Where and when the demo's sounds play. How they sound is in the bank."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from .._earful import Bank, Engine, PreparedBank
from .._synth import RATE
from ..rooms import Building

SECONDS = 46
CROWD_SIZE = 10_000
RAINDROPS = 4_000
_CEILING = 0.89  # -1 dB
_EARS = 1.6  # metres above the ground
_DOOR_Z = -4
_CAVE_MOUTH_Z = -13
_OUTSIDE = np.array((0, _EARS, -14.5))  # where the walk ends; later scenes are placed from here
_SOUNDS = (
    "step_wood", "step_stone", "door", "fire", "drips", "plane", "rain", "thunder", "engine", "shout", "rifle",
    "ricochet", "explosion", "far_battle", "splash", "bubbles", "music", "radio",
)  # fmt: skip

# A generator that yields once a frame, so that the same script runs offline and on the speakers.
_Action: TypeAlias = Iterator[None]


class Chapter(NamedTuple):
    start: float
    title: str
    shows: str


CHAPTERS = (
    Chapter(0, "A room, a door, a cave", "the rooms' shapes give the reverb, and the fire is heard through the door"),
    Chapter(10, "A fly-by", "overhead at 60 m/s, with Doppler and air absorption"),
    Chapter(15, "Rain", f"a swarm of {RAINDROPS:,} points comes from the left and closes round you"),
    Chapter(21, "An engine", "three loops, blended by revs and throttle"),
    Chapter(27, "A firefight", f"in a crowd of {CROWD_SIZE:,}, of whom the loudest are mixed"),
    Chapter(33, "A dive", "one snapshot muffles and slows the whole world"),
    Chapter(37.5, "Music", "it is streamed, and ducks under speech"),
)

# Seconds, rpm and throttle: it idles, is blipped twice, and pulls away through a change of gear.
_DRIVE = np.array([
    (21.0, 900, 0), (21.9, 900, 0), (21.95, 1000, 1), (22.2, 3600, 1), (22.25, 3500, 0), (22.75, 1300, 0),
    (22.8, 1400, 1), (23.1, 5200, 1), (23.15, 5100, 0), (23.8, 1500, 0), (23.9, 1800, 1), (25.2, 6200, 1),
    (25.25, 6000, 0), (25.42, 3900, 0), (25.47, 3900, 1), (27.6, 6000, 1),
])  # fmt: skip
_LEFT_GUN, _RIGHT_GUN, _FAR_GUN = (-7, 0, -4), (13, 0, -6), (25, 0, -60)
# When, from where, and how many rounds.
_BURSTS = (
    (28.2, _FAR_GUN, 4), (28.9, _LEFT_GUN, 3), (29.6, _RIGHT_GUN, 5), (30.5, _LEFT_GUN, 6), (31.3, _RIGHT_GUN, 3),
    (34.2, _LEFT_GUN, 5), (35.3, _RIGHT_GUN, 6),
)  # fmt: skip


class Demo:
    def __init__(self, prepared: PreparedBank, headphones: bool, announce: Callable[[str], None]) -> None:
        self.engine = Engine(
            sample_rate=RATE,
            max_emitters=2 * CROWD_SIZE,
            output_limiter=True,
            true_peak=True,
            limiter_ceiling=_CEILING,
            headphones=headphones,
        )
        self.scene = self.engine.scene
        self.bank = Bank(self.scene, prepared)
        self.most_emitters = self.most_voices = 0
        try:
            self._sounds = {name: self.bank[name] for name in _SOUNDS}
            self._underwater = self.scene.snapshot("underwater")
            self._buses = {name: self.scene.bus(name) for name in ("building", "crowd")}
        except KeyError as error:
            raise ValueError(f"the bank lacks something that the demo plays: {error.args[0]}") from None

        self.building = Building()
        self.building.add_room("room", (-2, 0, _DOOR_Z), (2, 2.5, 1), absorption="furnished")
        self.building.add_room("cave", (-16, 0, _CAVE_MOUTH_Z), (16, 10, _DOOR_Z), absorption=(0.08, 0.09, 0.14))
        self._door = self.building.add_portal((-0.5, 0, _DOOR_Z), (0.5, 2.1, _DOOR_Z), closed_loss_db=12, openness=0)
        self.building.add_portal((-2, 0, _CAVE_MOUTH_Z), (2, 3, _CAVE_MOUTH_Z))
        self.building.attach(self.scene, reverbs=2, bus=self._buses["building"])

        self._announce = announce
        self._now = 0.0
        self._actions = [
            self._titles(),
            self._walk(),
            self._footsteps(),
            self._cave(),
            self._fly_by(),
            self._rain(),
            self._car(),
            self._crowd(),
            self._firefight(),
            self._dive(),
            self._music(),
        ]

    def on_frame(self, seconds: float) -> None:
        self._now = seconds
        for action in self._actions:
            next(action, None)
        stats = self.scene.stats()
        self.most_emitters = max(self.most_emitters, stats.emitters)
        self.most_voices = max(self.most_voices, stats.voices)

    def _until(self, seconds: float) -> _Action:
        while self._now < seconds:
            yield

    def _titles(self) -> _Action:
        for chapter in CHAPTERS:
            yield from self._until(chapter.start)
            self._announce(f"{chapter.start:4g} s  {chapter.title}: {chapter.shows}")

    def _walked_to(self) -> float:
        """The listener's z: up to the door, a wait while it opens, a halt in the cave, and a run out of it."""
        return float(np.interp(self._now, (0, 2.5, 3.7, 6.3, 7.9, 10.2), (0, -3, -3, -8.5, -8.5, _OUTSIDE[2])))

    def _walk(self) -> _Action:
        for _ in self._until(10.5):
            self.scene.set_listener((0, _EARS, self._walked_to()))
            yield

    def _footsteps(self) -> _Action:
        for count, start in enumerate(
            [*np.arange(0.3, 2.6, 0.53), *np.arange(4.2, 6.4, 0.53), *np.arange(8, 10.3, 0.37)]
        ):
            yield from self._until(start)
            z = self._walked_to() - 0.5
            floor = "step_wood" if z > _DOOR_Z else "step_stone"
            self.scene.play(self._sounds[floor], (0.15 if count % 2 else -0.15, 0.1, z))

    def _cave(self) -> _Action:
        fire = self.scene.play(self._sounds["fire"], (-1.5, 0.5, -6), fade_in=0.3)
        drips = self.scene.play(self._sounds["drips"], (5, 1, -8.5))
        yield from self._until(2.8)
        self.scene.play(self._sounds["door"], (0.5, 1.1, _DOOR_Z + 0.1))
        for _ in self._until(4):
            self._door.openness = float(np.interp(self._now, (3, 3.9), (0, 1)))
            yield
        yield from self._until(10)
        fire.stop(1.5)
        drips.stop(1.5)

    def _fly_by(self) -> _Action:
        velocity = np.array((48, 0, -36))  # from behind on the left
        overhead = _OUTSIDE + np.array((0, 16, 0))
        yield from self._until(9.5)
        plane = self.scene.play(self._sounds["plane"], overhead - 3 * velocity, velocity=velocity, fade_in=1)
        plane.stop(1.2, at_frame=self.scene.clock + 5 * RATE)
        for _ in self._until(15.7):
            plane.position = overhead + (self._now - 12.5) * velocity
            yield

    def _rain(self) -> _Action:
        drops = np.random.default_rng(0).uniform((-30, -_EARS, -30), (30, 0, 30), (RAINDROPS, 3))
        yield from self._until(14.7)
        rain = self.scene.play_swarm(self._sounds["rain"], saturation=250)
        self.scene.play(self._sounds["thunder"], _OUTSIDE + np.array((200, 300, -200)), delay=3.6)
        rain.stop(1.5, at_frame=self.scene.clock + round(5.6 * RATE))
        for _ in self._until(21.8):
            front = np.interp(self._now, (14.7, 15.3, 17, 18.5), (-30, -14, -2, 30))
            rain.set_points(drops, np.clip((front - drops[:, 0]) / 4, 0, 1), origin=_OUTSIDE)
            yield

    def _car(self) -> _Action:
        parked = _OUTSIDE + np.array((-5, -1, -6))
        acceleration = np.array((7, 0, 0))
        yield from self._until(20.8)
        car = self.scene.play(self._sounds["engine"], parked, parameters={"rpm": 900}, fade_in=0.4)
        car.stop(1, at_frame=self.scene.clock + round(5.8 * RATE))
        for _ in self._until(27.6):
            car.set_parameter("rpm", float(np.interp(self._now, _DRIVE[:, 0], _DRIVE[:, 1])))
            car.set_parameter("throttle", float(np.interp(self._now, _DRIVE[:, 0], _DRIVE[:, 2])))
            moving = max(0, self._now - 23.9)
            car.velocity = acceleration * moving
            car.position = parked + acceleration * moving**2 / 2
            yield

    def _crowd(self) -> _Action:
        rng = np.random.default_rng(1)
        angle = rng.uniform(0, math.tau, CROWD_SIZE)
        radius = np.sqrt(rng.uniform(2.5**2, 90**2, CROWD_SIZE))  # evenly over the ground, but for a space round you
        places = _OUTSIDE + np.stack([radius * np.cos(angle), np.zeros(CROWD_SIZE), radius * np.sin(angle)], axis=1)
        yield from self._until(26.7)
        for place in places.tolist():
            self.scene.play(self._sounds["shout"], place, fade_in=0.8)
        yield from self._until(37)
        self._buses["crowd"].stop(1.2)

    def _firefight(self) -> _Action:
        rng = np.random.default_rng(2)
        yield from self._until(27.3)
        battle = self.scene.play(self._sounds["far_battle"])
        self.scene.play(self._sounds["explosion"], _OUTSIDE + np.array((-6, 0, -18)), delay=4.6)
        for start, gun, rounds in _BURSTS:
            yield from self._until(start)
            for shot in range(rounds):
                self.scene.play(self._sounds["rifle"], _OUTSIDE + gun, delay=0.095 * shot)
            hit = _OUTSIDE + rng.uniform((-5, -1, -2), (5, 2, 5))
            self.scene.play(self._sounds["ricochet"], hit, delay=0.095 * rounds)
        yield from self._until(36.5)
        battle.leave_loop()

    def _dive(self) -> _Action:
        yield from self._until(33)
        self.scene.play(self._sounds["splash"])
        yield from self._until(33.15)
        self._underwater.fade_to(1, 0.25)
        bubbles = self.scene.play(self._sounds["bubbles"], fade_in=0.2)
        yield from self._until(36.6)
        self.scene.play(self._sounds["splash"], gain=0.5, pitch=1.3, fade_in=0.1)
        self._underwater.fade_to(0, 0.25)
        bubbles.stop(0.3)

    def _music(self) -> _Action:
        yield from self._until(37.5)
        self.scene.play(self._sounds["music"], fade_in=0.02)
        yield from self._until(39.8)
        self.scene.play(self._sounds["radio"], fade_in=0.002)  # a given file's excerpt starts abruptly
        yield from self._until(SECONDS - 0.8)
        self.scene.master_bus.fade_to(0, 0.6)
