"""Footsteps, a door and a fire."""

from collections.abc import Sequence

import numpy as np

from .signals import (
    Random,
    Signal,
    band_passed,
    cycles_of,
    faded,
    impulses,
    mix_in,
    modes,
    noise,
    resonated,
    saturated,
    strike,
    times,
    unit,
    wander,
)

_FLOORBOARD = [
    (92, 0.035, 0.7),
    (171, 0.03, 1),
    (263, 0.024, 0.9),
    (418, 0.018, 0.8),
    (690, 0.012, 0.6),
    (1130, 0.008, 0.4),
]
_BOOT_HEEL = [(105, 0.018, 0.8), (310, 0.012, 0.7), (740, 0.009, 0.7), (1380, 0.006, 0.5)]
_LATCH = [(1850, 0.012, 1), (2930, 0.016, 0.7), (4410, 0.009, 0.5), (240, 0.02, 0.8)]
_DOOR_PANEL = [(190, 8, 0.6), (430, 14, 1), (790, 18, 1), (1260, 22, 0.8), (2080, 25, 0.5), (3350, 25, 0.25)]


def _step(rng: Random, t: Signal, body: Sequence[tuple[float, float, float]]) -> Signal:
    """The heel lands, and the sole slaps down after it. Each excites the modes differently."""
    step = np.zeros(len(t))
    for start, force in ((0, 1), (rng.uniform(0.07, 0.1), rng.uniform(0.35, 0.5))):
        struck = [(hz * rng.uniform(0.93, 1.07), decay, level * rng.uniform(0.7, 1)) for hz, decay, level in body]
        step += force * (modes(t, struck, start) + 0.7 * noise(rng, t, 500, 4000) * strike(t, 3e-4, 0.009, start))
    return step


def step_on_wood(rng: Random) -> Signal:
    t = times(0.3)
    scuff = noise(rng, t, 900, 3500) * strike(t, 0.03, 0.03, start=0.04)
    return saturated(_step(rng, t, _FLOORBOARD) + 0.15 * scuff, crest=6)


def step_on_stone(rng: Random) -> Signal:
    t = times(0.3)
    grit = unit(band_passed(impulses(rng, t, 1500), 1800, 7000)) * strike(t, 0.01, 0.05)
    return saturated(_step(rng, t, _BOOT_HEEL) + 0.2 * grit, crest=6)


def door(rng: Random) -> Signal:
    """The latch, and then the hinge, which sticks and slips faster as the door gathers speed."""
    t = times(1.25)
    slips_hz = np.interp(t, (0.2, 0.45, 0.7, 0.95, 1.2), (25, 110, 290, 240, 45)) * (1 + 0.05 * wander(rng, t, 30))
    slips = np.diff(np.floor(cycles_of(slips_hz)), prepend=0) * np.interp(t, (0.2, 0.3, 0.9, 1.2), (0, 1, 0.8, 0))
    latch = 0.6 * modes(t, _LATCH) + modes(t, _LATCH, start=0.11)
    return faded(latch + 0.3 * unit(resonated(slips, _DOOR_PANEL)))


def fire(rng: Random) -> Signal:
    """The flames' flutter, the hiss of sap, and pockets of steam that burst in the wood."""
    t = times(4)
    loop = noise(rng, t, 70, 380) * np.exp(0.3 * wander(rng, t, 9))
    loop += 0.15 * noise(rng, t, 1500, 6000) * np.exp(0.5 * wander(rng, t, 4))
    loop += 0.3 * unit(band_passed(impulses(rng, t, 120 * np.exp(wander(rng, t, 5))), 1500, 7000))
    short = times(0.04)
    for start in rng.uniform(0, 4, 50):
        pop = noise(rng, short, rng.uniform(500, 1500), 5000) * strike(short, 2e-4, rng.uniform(0.002, 0.007))
        mix_in(loop, start, pop * rng.uniform(1, 2.2) ** 2)
    return saturated(loop, crest=7)
