"""Short ways to fill a scene and to run it."""

import numpy as np

import earful
from support import RATE, signals

# One game frame in these tests: a whole number of blocks of every size, so that each update lands on a known frame.
TICK = 512


def add(scene, samples, *, rate=RATE, loop_region=None, **options):
    return scene.add_sound(earful.Clip(samples, rate, loop_region=loop_region), **options)


def add_dc(scene, **options):
    """A loop of constant 1, whose output is its gain curve."""
    return add(scene, np.ones(256, np.float32), loop=True, **options)


def add_tone(scene, hz, **options):
    """A loop of a sine at a multiple of 10 Hz."""
    return add(scene, signals.sine(hz, RATE // 10), loop=True, **options)


def advance(engine, frames=TICK):
    """One update, and the audio that follows it."""
    engine.scene.update(frames / engine.sample_rate)
    return engine.render(frames)


def ticks(engine, count, before_each=lambda tick: None):
    """The audio of `count` game frames."""
    pieces = []
    for tick in range(count):
        before_each(tick)
        pieces.append(advance(engine))
    return np.concatenate(pieces)


def settle(engine):
    """The output frame once every glide and fade-in is over."""
    return ticks(engine, 4)[-1]


def heard(scene):
    """The ids of the emitters that have voices."""
    return {voice.emitter.id for voice in scene.voices()}


def ids(emitters):
    return {emitter.id for emitter in emitters}


def why(emitter):
    info = emitter.info()
    return info.state, info.reason
