"""The demo's sounds, made from their acoustics. The loops are periodic, so they have no seam."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from . import crowd, foley, machines, music, water, weapons
from .signals import RATE, Random, Signal

__all__ = ["RATE", "RECIPES", "Signal", "synthesise"]

_PEAK = 0.89  # -1 dB


class Recipe(NamedTuple):
    make: Callable[[Random], Signal]
    takes: int = 1


RECIPES = {
    "step_wood": Recipe(foley.step_on_wood, takes=4),
    "step_stone": Recipe(foley.step_on_stone, takes=4),
    "door": Recipe(foley.door),
    "fire": Recipe(foley.fire),
    "drip": Recipe(water.drip, takes=4),
    "plane": Recipe(machines.plane),
    "drizzle": Recipe(water.drizzle),
    "downpour": Recipe(water.downpour),
    "thunder": Recipe(weapons.thunder),
    "engine_idle": Recipe(lambda rng: machines.v8(rng, rpm=900)),
    "engine_middle": Recipe(lambda rng: machines.v8(rng, rpm=2400)),
    "engine_high": Recipe(lambda rng: machines.v8(rng, rpm=4800)),
    "shout": Recipe(crowd.shouts, takes=8),
    "rifle_near": Recipe(weapons.rifle_near, takes=3),
    "rifle_far": Recipe(weapons.rifle_far, takes=3),
    "ricochet": Recipe(weapons.ricochet, takes=3),
    "explosion": Recipe(weapons.explosion),
    "splash": Recipe(water.splash),
    "bubbles": Recipe(water.bubbles),
    "music": Recipe(music.theme),
}


def synthesise(name: str, take: int) -> Signal:
    """Each take has a seed of its own, so that changing one recipe leaves the others as they are."""
    signal = RECIPES[name].make(np.random.default_rng([zlib.crc32(name.encode()), take]))
    return np.asarray(signal * (_PEAK / np.abs(signal).max()))
