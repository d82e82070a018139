"""Drips, rain and a dive. Most of water's sound is that of the air bubbles in it."""

import numpy as np

from .signals import (
    Random,
    Signal,
    band_passed,
    faded,
    impulses,
    mix_in,
    noise,
    saturated,
    sine,
    strike,
    times,
    unit,
    wander,
)


def _bubble(hz: float, rise: float = 0.1) -> Signal:
    """A small bubble rings higher and dies sooner than a large one. Its pitch rises as it nears the surface."""
    damping = 0.02 * hz + 0.0004 * hz**1.5
    t = times(5 / damping)
    return sine(hz * t * (1 + rise * damping * t / 2)) * strike(t, 0.5 / hz, 1 / damping)


def _bubble_cloud(rng: Random, t: Signal, starts: Signal, low_hz: float, high_hz: float) -> Signal:
    cloud = np.zeros(len(t))
    for start in starts:
        hz = low_hz * (high_hz / low_hz) ** rng.random()
        mix_in(cloud, start, _bubble(hz, rng.uniform(0.03, 0.18)) * rng.uniform(0.3, 1) ** 2 * (low_hz / hz) ** 0.4)
    return unit(cloud)


def drip(rng: Random) -> Signal:
    """The drop's impact, and then the bubble that its crater traps."""
    t = times(0.25)
    sound = 0.15 * noise(rng, t, 2000, 8000) * strike(t, 1e-4, 0.002)
    mix_in(sound, 0.015, _bubble(rng.uniform(850, 1700), rise=0.25))
    return sound


def drizzle(rng: Random) -> Signal:
    """Drops that can be told apart: on leaves, on the ground and in puddles."""
    t = times(3)
    leaves = unit(band_passed(impulses(rng, t, 90), 500, 2200))
    ground = unit(band_passed(impulses(rng, t, 500), 1800, 7000))
    puddles = _bubble_cloud(rng, t, rng.uniform(0, 3, 120), 1500, 6000)
    return saturated(0.7 * leaves + ground + 0.35 * puddles + 0.4 * noise(rng, t, 1000, 6000), crest=6)


def downpour(rng: Random) -> Signal:
    t = times(3)
    wash = (noise(rng, t, 700, 5000) + 0.7 * noise(rng, t, 150, 900)) * np.exp(0.1 * wander(rng, t, 3))
    patter = unit(band_passed(impulses(rng, t, 900), 700, 5000))
    return saturated(wash + patter + 0.3 * _bubble_cloud(rng, t, rng.uniform(0, 3, 300), 900, 4000), crest=5)


def splash(rng: Random) -> Signal:
    """The slap, the cavity that closes behind the body, and the spray that falls back."""
    t = times(1.5)
    slap = noise(rng, t, 400, 6000) * strike(t, 0.006, 0.09)
    cavity = noise(rng, t, 60, 260) * strike(t, 0.03, 0.14, start=0.08)
    spray = unit(band_passed(impulses(rng, t, 2500), 1200, 7000)) * strike(t, 0.1, 0.22, start=0.1)
    froth = _bubble_cloud(rng, t, rng.triangular(0.03, 0.12, 0.9, 140), 300, 2800)
    return faded(saturated(slap + 1.2 * cavity + 0.6 * spray + 0.2 * froth, crest=5))


def bubbles(rng: Random) -> Signal:
    """Three breaths let out under water, over its rumble."""
    t = times(4)
    starts = np.concatenate([breath + rng.gamma(2, 0.16, 28) for breath in (0, 1.4, 2.6)])
    return _bubble_cloud(rng, t, starts, 200, 1000) + 0.4 * noise(rng, t, 40, 130)
