"""Gives the user's own files parts in the demo."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._earful import Bank, Clip, Engine, FileStream, Scene, SoundFileError, StreamedFile
from .._synth import RATE, Signal

EXCERPT_SECONDS = 8
MOST_CROWD_CLIPS = 32
_EFFECT_SECONDS = 1.3
# The RMS of the sound that each part replaces, so that the bank's gains suit it.
_LEVELS = {"music": 0.13, "plane": 0.25, "fire": 0.13, "shout": 0.17, "radio": 0.14}
_MOST_MUSIC_GAIN = 4  # a quiet start may lead to a loud middle


class Excerpt(NamedTuple):
    path: Path
    whole_seconds: float
    signal: Signal


def read_excerpt(path: Path) -> Excerpt:
    """A file's first sounds, in mono. It is streamed, so any length will do."""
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
    return Excerpt(path, seconds, signal[loud[0] : loud[-1] + 1])


def _gain_for(signal: Signal, part: str) -> float:
    """What brings a signal to the part's level, or as near as its peaks allow."""
    return float(min(_LEVELS[part] / np.sqrt(np.mean(signal**2)), 0.9 / np.abs(signal).max()))


def _loop(signal: Signal, part: str) -> Clip:
    """Lays the end over the start, so that any recording loops without a click."""
    overlap = min(len(signal) // 4, RATE // 4)
    angle = np.linspace(0, np.pi / 2, overlap)
    looped = signal[: len(signal) - overlap].copy()
    looped[:overlap] = looped[:overlap] * np.sin(angle) + signal[len(looped) :] * np.cos(angle)
    return Clip(looped * _gain_for(looped, part), RATE)


def _one_shot(signal: Signal, part: str) -> Clip:
    cut = signal[: round(_EFFECT_SECONDS * RATE)]
    cut = cut * np.minimum(1, np.linspace(5, 0, len(cut)) + 1e-3)
    return Clip(cut * _gain_for(cut, part), RATE)


def cast(excerpts: Sequence[Excerpt], scene: Scene, bank: Bank) -> list[str]:
    """Puts the files in place of some of the bank's, and returns a line about each."""
    music, *others = sorted(excerpts, key=lambda excerpt: -excerpt.whole_seconds)
    others = others or [music]
    plane, fire, effect = others[0], others[1 % len(others)], others[len(others) // 2]
    crowd = others[:MOST_CROWD_CLIPS]

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the excerpt has given them already
        streamed = StreamedFile(music.path)
    gain = bank.entry("music").gain * min(_gain_for(music.signal, "music"), _MOST_MUSIC_GAIN)
    scene.update_sound(bank["music"], streamed, gain=gain)
    scene.update_sound(bank["plane"], _loop(plane.signal, "plane"))
    scene.update_sound(bank["fire"], _loop(fire.signal, "fire"))
    scene.update_sound(bank["shout"], [_loop(each.signal, "shout") for each in crowd])
    scene.update_sound(bank["radio"], _one_shot(effect.signal, "radio"))

    parts = {
        "the music": [music],
        "the fly-by": [plane],
        "the fire behind the door": [fire],
        "the crowd": crowd,
        "what the music ducks under": [effect],
    }
    lines = []
    for excerpt in excerpts:
        played = [part for part, players in parts.items() if any(each is excerpt for each in players)]
        lines.append(f"{excerpt.path}: {', '.join(played) or 'not used'}")
    return lines
