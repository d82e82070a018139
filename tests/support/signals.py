"""Test signals, as float32 arrays."""

import numpy as np

from support import RATE


def sine(hz, frames=RATE, rate=RATE):
    """Of amplitude 1. The default length loops without a seam at any whole number of hertz."""
    return np.sin(2 * np.pi * hz / rate * np.arange(frames)).astype(np.float32)


def noise(shape, seed=0):
    """White, and even between -1 and 1."""
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def impulse(frames):
    samples = np.zeros(frames, np.float32)
    samples[0] = 1
    return samples


def counter(frames):
    """1, 2, 3...: each sample says where in the clip it came from, and none is silence."""
    return np.arange(1, frames + 1, dtype=np.float32)


def unrolled(samples, loop_region, frames):
    """The first `frames` that a loop plays."""
    start, end = loop_region
    index = np.arange(frames)
    return samples[np.where(index < end, index, start + (index - start) % (end - start))]
