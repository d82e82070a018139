"""Shouting: the pulses of a glottis, through the formants of a mouth that moves from one vowel to another."""

import numpy as np

from .signals import Random, Signal, band_passed, cycles_of, mix_in, noise, resonated, times, unit, wander

# A man's first three formants, in hertz.
_AH, _EH, _EE, _OH, _OO = (760, 1200, 2500), (580, 1800, 2500), (340, 2200, 2900), (560, 900, 2450), (380, 850, 2300)
_CRIES = [(_EH, _EE), (_OH, _OO), (_AH, _OO), (_AH, _EE), (_EE, _AH), (_OO, _AH)]  # hey, oh, ow, aye, yeah, wah
_LOOP_SECONDS = 2


def _mouth(source: Signal, vowel: tuple[int, int, int], scale: float) -> Signal:
    """Neighbouring formants are opposite in sign, or they would cancel between their peaks."""
    shapes = zip((*vowel, 3500), (6, 10, 14, 14), (1, -1, 0.7, -0.3), strict=True)
    return unit(resonated(source, [(hz * scale, q, gain) for hz, q, gain in shapes]))


def _cry(rng: Random, seconds: float, hz: float, mouth_scale: float) -> Signal:
    t = times(seconds)
    along = t / t[-1]
    contour = 0.75 + 0.3 * np.sin(np.pi * along**0.6) + 0.012 * wander(rng, t, 40)
    glottis = unit(band_passed(cycles_of(hz * contour) % 1, 100, 4000))
    source = glottis + noise(rng, t, 400, 4000) * (0.15 + np.exp(-t / 0.04))
    first, second = (_mouth(source, vowel, mouth_scale) for vowel in _CRIES[rng.integers(len(_CRIES))])
    glide = np.clip(2 * along - 0.6, 0, 1)
    breath = np.sin(np.pi / 2 * np.interp(t, (0, 0.06, 0.55 * seconds, t[-1]), (0, 1, 0.8, 0))) ** 2
    return np.asarray((first * (1 - glide) + second * glide) * breath)


def shouts(rng: Random) -> Signal:
    """One person, who cries out twice in a loop. A higher voice comes with a shorter throat."""
    height = rng.random()
    loop = np.zeros(len(times(_LOOP_SECONDS)))
    for start, seconds in ((0, rng.choice((0.3, 0.4, 0.5))), (rng.uniform(0.6, 0.9), rng.choice((0.6, 0.8, 1.0)))):
        mix_in(loop, start, _cry(rng, seconds, (190 + 200 * height) * rng.uniform(0.9, 1.1), 1 + 0.2 * height))
    return band_passed(loop, 100, 6000)
