"""The scene that `earful demo` plays."""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import _synth
from ._earful import Clip, Curve, DeviceError, Engine, FileStream, Rolloff, SoundFileError, Speakers
from ._listen import wav_bytes
from ._synth import RATE, Signal

SECONDS = 24
CROWD_SIZE = 10_000
EXCERPT_SECONDS = 8
MOST_CROWD_CLIPS = 32


def _gain_for(signal: Signal, rms: float) -> float:
    """What brings a signal to this RMS, or as near as its peaks allow."""
    return float(min(rms / np.sqrt(np.mean(signal**2)), 0.8 / np.abs(signal).max()))


def _clip(signal: Signal, rms: float = 0.15) -> Clip:
    return Clip(signal * _gain_for(signal, rms), RATE)


def _seamless(signal: Signal) -> Signal:
    """Lays the end over the start, so that any recording loops without a click."""
    overlap = min(len(signal) // 4, RATE // 4)
    angle = np.linspace(0, np.pi / 2, overlap)
    looped = signal[: len(signal) - overlap].copy()
    looped[:overlap] = looped[:overlap] * np.sin(angle) + signal[len(looped) :] * np.cos(angle)
    return looped


def _excerpt(path: Path) -> tuple[float, Signal]:
    """A file's length in seconds, and its first sounds in mono. It is streamed, so any length will do."""
    stream = FileStream(path)
    engine = Engine(sample_rate=RATE, layout="mono")
    engine.scene.play(engine.scene.add_sound(stream))
    signal = engine.run(EXCERPT_SECONDS, update_rate=1)[:, 0].astype(np.float64)
    if stream.error:
        raise SoundFileError(stream.error)
    loud = np.flatnonzero(np.abs(signal) > max(1e-6, 0.01 * np.abs(signal).max()))
    if len(loud) == 0:
        raise ValueError(f"{path} has no sound in its first {EXCERPT_SECONDS} seconds")
    seconds = math.inf if stream.frames is None else stream.frames / stream.sample_rate
    return seconds, signal[loud[0] : loud[-1] + 1]


@dataclass(frozen=True)
class Material:
    """The sounds, each brought to a like level."""

    flyer: Clip
    fire: Clip
    crowd: list[Clip]
    effect: Clip
    music: FileStream
    music_gain: float

    @staticmethod
    def synthesised() -> Material:
        rng = np.random.default_rng(0)
        crowd = [Clip(0.5 * animal(rng), RATE) for animal in (_synth.frog, _synth.cricket) for _ in range(6)]
        music = FileStream(wav_bytes(_clip(_synth.music())))
        return Material(_clip(_synth.propeller(rng)), _clip(_synth.fire(rng)), crowd, _clip(_synth.bell()), music, 0.7)

    @staticmethod
    def from_files(paths: Sequence[Path]) -> Material:
        """The longest file is the music. Of the others, the longer make the loops and the middle one the effect."""
        found = sorted(((*_excerpt(path), path) for path in paths), key=lambda entry: -entry[0])
        _, music_start, music_path = found[0]
        signals = [signal for _, signal, _ in found[1:]] or [music_start]
        loops = [_clip(_seamless(signal)) for signal in signals[:MOST_CROWD_CLIPS]]
        effect = signals[len(signals) // 2][: round(1.3 * RATE)]
        effect = effect * np.minimum(1, np.linspace(5, 0, len(effect)) + 1e-3)
        crowd = [Clip(0.4 * loop.samples, RATE) for loop in loops]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the excerpt has given them already
            music = FileStream(music_path)
        music_gain = min(_gain_for(music_start, 0.1), 4)  # a quiet start may lead to a loud middle
        return Material(loops[0], loops[1 % len(loops)], crowd, _clip(effect), music, music_gain)


class Demo:
    """Each act is a generator that yields once a frame, so the same script runs offline and on the speakers."""

    def __init__(self, material: Material, announce: Callable[[str], None]) -> None:
        self.engine = Engine(sample_rate=RATE, max_emitters=2 * CROWD_SIZE, output_limiter=True, limiter_ceiling=0.95)
        self.most_emitters = self.most_voices = 0
        self._scene = self.engine.scene
        self._material = material
        self._announce = announce
        self._now = 0.0
        self._script = self._acts()

    def on_frame(self, seconds: float) -> None:
        self._now = seconds
        next(self._script, None)
        stats = self._scene.stats()
        self.most_emitters = max(self.most_emitters, stats.emitters)
        self.most_voices = max(self.most_voices, stats.voices)

    def play(self, speakers: Speakers) -> None:
        start, previous = time.monotonic(), 0.0
        while (now := time.monotonic() - start) < SECONDS:
            if speakers.error:
                raise DeviceError(speakers.error)
            self.on_frame(now)
            self._scene.update(now - previous)
            previous = now
            time.sleep(1 / 60)

    def _say(self, text: str) -> None:
        self._announce(f"{self._now:4.0f} s  {text}")

    def _until(self, seconds: float) -> Iterator[None]:
        while self._now < seconds:
            yield

    def _acts(self) -> Iterator[None]:
        yield from self._fly_by()
        yield from self._fire_behind_a_door()
        yield from self._crowd()
        yield from self._music()

    def _fly_by(self) -> Iterator[None]:
        self._say("A fly-by from left to right at 45 m/s: rolloff, pan, Doppler and air absorption")
        speed = 45
        air = Curve([(15, 20_000), (150, 2_500)])
        sound = self._scene.add_sound(
            self._material.flyer, loop=True, rolloff=Rolloff.inverse(min_distance=12), distance_cutoff_hz=air
        )
        flyer = self._scene.play(sound, (-2.5 * speed, 4, -12), velocity=(speed, 0, 0), fade_in=0.5)
        flyer.stop(0.5, at_frame=round(4.7 * RATE))
        for _ in self._until(5.2):
            flyer.position = ((self._now - 2.5) * speed, 4, -12)
            yield

    def _fire_behind_a_door(self) -> Iterator[None]:
        self._say("A fire behind a closed door")
        door_is_open = False
        self._scene.occlusion.provider = lambda source, listener: 0.0 if door_is_open else 1.0
        self._scene.occlusion.seek_seconds = 0.7
        sound = self._scene.add_sound(self._material.fire, loop=True, rolloff=Rolloff.inverse(min_distance=4))
        fire = self._scene.play(sound, (-2, 0, -4), gain=1.3, fade_in=0.3)
        yield from self._until(8)
        self._say("The door opens")
        door_is_open = True
        yield from self._until(10.5)
        fire.stop(0.6)
        yield from self._until(11)
        self._scene.occlusion.provider = None

    def _crowd(self) -> Iterator[None]:
        self._say(f"A walk through a crowd of {CROWD_SIZE:,}, of whom the loudest {self.engine.max_voices} are mixed")
        rng = np.random.default_rng(1)
        rolloff = Rolloff.inverse(min_distance=1.5)
        bus = self._scene.add_bus("crowd")
        clips = self._material.crowd
        sounds = [
            self._scene.add_sound(clip, loop=True, rolloff=rolloff, bus=bus, pitch_variation_semitones=3)
            for clip in clips
        ]
        for index, (x, z, phase) in enumerate(rng.uniform((-100, -100, 0), (100, 100, 1), (CROWD_SIZE, 3)).tolist()):
            kind = index % len(clips)
            self._scene.play(sounds[kind], (x, -1.5, z), offset_frames=int(phase * clips[kind].frames))
        for _ in self._until(17):
            bus.gain = min(1, 2 * (self._now - 11), 2 * (17 - self._now))
            self._scene.set_listener((0, 0, -3 * (self._now - 11)))
            yield
        for sound in sounds:
            self._scene.remove_sound(sound)

    def _music(self) -> Iterator[None]:
        self._say("Streamed music, which ducks under each effect")
        music_bus, effects_bus = self._scene.add_bus("music"), self._scene.add_bus("effects")
        self._scene.duck(music_bus, by=effects_bus, depth_db=-14, release=0.4)
        theme = self._scene.add_sound(self._material.music, gain=self._material.music_gain, loop=True, bus=music_bus)
        effect = self._scene.add_sound(self._material.effect, gain=0.7, bus=effects_bus, rolloff=Rolloff.none())
        music = self._scene.play(theme, fade_in=0.4)
        for start, side in ((18.6, -1), (21, 1)):
            yield from self._until(start)
            self._scene.play(effect, (side, 0, -1), relative=True, fade_in=0.002)  # an excerpt starts abruptly
        yield from self._until(23.1)
        music.stop(0.7)
