"""Shock waves: gunfire, an explosion and thunder."""

import numpy as np

from .signals import (
    Random,
    Signal,
    band_passed,
    cycles_of,
    faded,
    impulses,
    modes,
    noise,
    saturated,
    sine,
    strike,
    times,
    unit,
    wander,
)

_BOLT = [(1450, 0.012, 1), (2380, 0.01, 0.8), (3900, 0.007, 0.6)]


def _blast(t: Signal, positive_seconds: float) -> Signal:
    """Friedlander's wave: a jump in pressure, which falls through zero into a longer suction."""
    age = np.minimum(t / positive_seconds, 30)
    return np.asarray((1 - age) * np.exp(-age))


def _rolling(rng: Random, t: Signal, low_hz: float, high_hz: float, decay: float) -> Signal:
    """What the land sends back, in uneven waves."""
    return np.asarray(noise(rng, t, low_hz, high_hz) * strike(t, 0.02, decay) * np.exp(0.4 * wander(rng, t, 12)))


def rifle_near(rng: Random) -> Signal:
    t = times(0.5)
    crack = noise(rng, t, 900, 8000) * strike(t, 1e-4, 0.012)
    gas = noise(rng, t, 150, 1500) * strike(t, 5e-4, 0.035) + noise(rng, t, 60, 200) * strike(t, 0.002, 0.05)
    bolt = 0.2 * modes(t, _BOLT, start=rng.uniform(0.055, 0.065))
    muzzle = 4 * _blast(t, rng.uniform(0.002, 0.003))
    return faded(saturated(muzzle + 1.3 * crack + gas + bolt + 0.15 * _rolling(rng, t, 200, 2500, 0.13), crest=5))


def rifle_far(rng: Random) -> Signal:
    t = times(1)
    thud = 4 * _blast(t, 0.003) + noise(rng, t, 150, 1200) * strike(t, 0.001, 0.025)
    return faded(saturated(band_passed(thud, 70, 1400) + 0.2 * _rolling(rng, t, 90, 700, 0.25), crest=7))


def ricochet(rng: Random) -> Signal:
    """The bent bullet tumbles away, and its whine falls as it slows."""
    t = times(0.6)
    hz = rng.uniform(2800, 4200) * (0.35 + 0.65 * np.exp(-t / 0.22)) * (1 + 0.02 * wander(rng, t, 900))
    whine = sine(cycles_of(hz)) * (1 + 0.6 * sine(cycles_of(hz / 30))) * strike(t, 0.015, 0.16)
    return np.asarray(0.5 * whine + 0.6 * noise(rng, t, 800, 7000) * strike(t, 1e-4, 0.008))


def explosion(rng: Random) -> Signal:
    t = times(2.5)
    fireball = noise(rng, t, 200, 3000) * strike(t, 0.001, 0.11) + 1.4 * _rolling(rng, t, 40, 260, 0.5)
    debris = unit(band_passed(impulses(rng, t, 200), 900, 5000)) * strike(t, 0.3, 0.4, start=0.25)
    return faded(saturated(5 * _blast(t, 0.012) + fireball + 0.2 * debris, crest=4))


def thunder(rng: Random) -> Signal:
    """Each bend of the bolt sends a shock. Those from further up arrive later, with less treble."""
    t = times(4)
    tearing = unit(band_passed(impulses(rng, t, 700), 200, 2200)) * np.exp(0.6 * wander(rng, t, 16))
    claps = strike(t, 0.02, 0.2) + 0.8 * strike(t, 0.01, 0.3, start=0.32)
    return faded(saturated(tearing * claps + _rolling(rng, t, 90, 420, 0.7) + _rolling(rng, t, 35, 130, 1.4), crest=5))
