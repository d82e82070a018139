"""Measurements on rendered audio."""

import numpy as np

from support import RATE


def db(ratio):
    return 20 * np.log10(np.maximum(np.abs(ratio), 1e-20))


def from_db(decibels):
    return 10 ** (np.asarray(decibels, float) / 20)


def rms(samples):
    """For each channel."""
    return np.sqrt(np.mean(np.square(samples, dtype=float), axis=0))


def assert_close(actual, expected, tolerance=1e-6):
    """Every sample within `tolerance`. `expected` may be one number or one frame."""
    actual = np.asarray(actual)
    assert actual.size > 0
    np.testing.assert_allclose(actual, np.broadcast_to(expected, actual.shape), rtol=0, atol=tolerance)


def assert_silent(samples):
    assert_close(samples, 0, tolerance=0)


def assert_smooth(*pieces, level=None):
    """No two neighbouring samples of the joined pieces differ by more than 1% of the level, by default their peak."""
    samples = np.concatenate(pieces)
    level = np.abs(samples).max() if level is None else level
    assert level > 0, "silence proves nothing"
    steps = np.abs(np.diff(samples, axis=0)).reshape(len(samples) - 1, -1).max(axis=1)
    assert steps.max() <= 0.01 * level, f"a step of {steps.max() / level:.2%} after frame {steps.argmax()}"


def sounding(samples):
    """The first frame that is not silent, and the frame after the last."""
    frames = np.flatnonzero(np.reshape(samples, (len(samples), -1)).any(axis=1))
    assert len(frames) > 0, "all is silent"
    return int(frames[0]), int(frames[-1]) + 1


def fit_sine(samples, hz, rate=RATE):
    """The amplitude of the best-fitting sine of this frequency, and what is left without it."""
    phase = 2 * np.pi * hz / rate * np.arange(len(samples))
    basis = np.stack([np.sin(phase), np.cos(phase)], axis=1)
    weights = np.linalg.lstsq(basis, np.asarray(samples, float), rcond=None)[0]
    return float(np.hypot(*weights)), samples - basis @ weights


def amplitude(samples, hz, rate=RATE):
    return fit_sine(samples, hz, rate)[0]


def sinad_db(samples, hz, rate=RATE):
    level, rest = fit_sine(samples, hz, rate)
    return float(db(level / np.sqrt(2)) - db(rms(rest)))


def frequency(samples, rate=RATE):
    """Of a steady tone, from its first and last rising zero crossings."""
    samples = np.asarray(samples, float)
    before = np.flatnonzero((samples[:-1] < 0) & (samples[1:] >= 0))
    crossings = before + samples[before] / (samples[before] - samples[before + 1])
    return float(rate * (len(crossings) - 1) / (crossings[-1] - crossings[0]))
