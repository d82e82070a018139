"""Responses of attached buildings."""

import numpy as np

import earful
from support import RATE
from support.driving import TICK, add, ticks


def engine_in(house, listener, layout="stereo", **options):
    engine = earful.Engine(layout=layout)
    engine.scene.set_listener(listener)
    house.attach(engine.scene, **options)
    return engine


def click(engine, at, **options):
    """An impulse, on the clip's 64th frame."""
    return engine.scene.play(add(engine.scene, np.eye(1, 256, 64)[0], **options), at)


def listen(engine, seconds):
    return ticks(engine, round(seconds * RATE / TICK)).astype(float)


def response(house, source, listener, seconds, **options):
    engine = engine_in(house, listener)
    click(engine, source, **options)
    return listen(engine, seconds)


def band(samples, low, high, rate=RATE):
    """With edges that are an octave wide, so that it hardly rings."""
    padded = 2 * len(samples)
    octaves = np.log2(np.maximum(np.fft.rfftfreq(padded, 1 / rate), 1e-3))
    shape = np.sin(np.pi / 2 * np.clip(np.minimum(octaves - np.log2(low), np.log2(high) - octaves) + 0.5, 0, 1)) ** 2
    return np.fft.irfft((np.fft.rfft(samples, padded, axis=0).T * shape).T, axis=0)[: len(samples)]


def energy(samples):
    return np.square(samples).sum()


def mid_energy(samples):
    """From 500 Hz to 2 kHz, as a share of a unit impulse's."""
    padding = np.zeros((2400, *samples.shape[1:]))
    return energy(band(np.concatenate([padding, samples]), 500, 2000)) / energy(
        band(np.eye(1, 9600, 4800)[0], 500, 2000)
    )


def split(samples):
    """A click's direct sound, and the rest."""
    return samples[:96], samples[96:]
