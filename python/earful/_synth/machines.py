"""Piston engines: a pulse for each cylinder that fires, through the resonances of its exhaust pipe."""

import numpy as np

from .signals import (
    Random,
    Signal,
    band_passed,
    mix_in,
    noise,
    resonated,
    saturated,
    sine,
    strike,
    times,
    unit,
    wander,
)

_LOOP_SECONDS = 2
# Odd cylinders are on the left. Neither side of a cross-plane V8 fires evenly, which is its burble.
_V8_FIRING_ORDER = (1, 8, 4, 3, 6, 5, 7, 2)
_EXHAUST_SPEED_OF_SOUND = 480  # m/s, in hot gas
_BLADE_HZ = 90  # three blades at 1,800 rpm


def _exhaust(rng: Random, rpm: float, firings: list[float], pipe_metres: float) -> Signal:
    """`firings` are shares of the four-stroke cycle, which is two turns. The loop must hold whole cycles."""
    t = times(_LOOP_SECONDS)
    cycle = 120 / rpm
    pulse = strike(times(cycle / 3), cycle / 400, cycle / 45)
    cylinders = [(firing, rng.uniform(0.8, 1.1)) for firing in firings]
    pressure = np.zeros(len(t))
    for count in range(round(_LOOP_SECONDS / cycle)):
        for firing, strength in cylinders:
            mix_in(pressure, (count + firing + rng.normal(0, 0.0015)) * cycle, pulse * strength * rng.normal(1, 0.1))
    pressure *= 1 + 0.3 * noise(rng, t, 400, 4000)  # the gas is turbulent while it flows
    quarter_wave = _EXHAUST_SPEED_OF_SOUND / (4 * pipe_metres)
    pipe = resonated(pressure, [(odd * quarter_wave, 2 + odd / 2, odd**0.25) for odd in (1, 3, 5, 7, 11, 15)])
    return unit(pipe + 0.9 * band_passed(pressure, 300, 3500))


def v8(rng: Random, rpm: float) -> Signal:
    left, right = ([turn / 8 for turn, each in enumerate(_V8_FIRING_ORDER) if each % 2 == side] for side in (1, 0))
    exhausts = _exhaust(rng, rpm, left, pipe_metres=1.5) + 0.7 * _exhaust(rng, rpm, right, pipe_metres=1.7)
    t = times(_LOOP_SECONDS)
    intake = noise(rng, t, 900, 3500) * (1 + sine(rpm / 15 * t)) * rpm / 40_000
    return band_passed(saturated(exhausts + intake, crest=2), 30, 7000)


def plane(rng: Random) -> Signal:
    """A propeller's harmonics and the air that it chops, one side of a V12, and the whine of its supercharger."""
    t = times(_LOOP_SECONDS)
    turns = _BLADE_HZ * t + 0.015 * wander(rng, t, 8)
    blades = np.asarray(sum(sine(n * turns + 0.4 * rng.random()) / n**0.85 for n in range(1, 25)))
    air = noise(rng, t, 400, 4500) * (1 + 0.7 * sine(turns))
    exhaust = _exhaust(rng, 3000, [turn / 6 for turn in range(6)], pipe_metres=0.6)
    return band_passed(saturated(unit(blades) + 0.3 * air + 0.7 * exhaust + 0.12 * sine(31 * turns), 2), 30, 12000)
