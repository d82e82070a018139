"""Every kind of thing that plays, each giving the same steady level, so that one test can try a control on them all."""

import numpy as np

import earful
from support import RATE
from support.driving import add

KINDS = ["clip", "blend", "stream", "swarm"]


def add_kind(scene, kind, samples=None, **options):
    """A sound that repeats the samples, by default a constant 1, for at least two seconds."""
    samples = np.ones(256, np.float32) if samples is None else samples
    if kind == "stream":
        stream = earful.Stream(capacity_frames=4 * RATE)
        stream.write(np.resize(samples, 2 * RATE))
        return scene.add_sound(stream, **options)
    if kind == "blend":
        layers = [add(scene, samples, loop=True, gain=gain, **options) for gain in (0.25, 0.75)]
        return scene.add_blend([earful.Layer(layer) for layer in layers])
    return add(scene, samples, loop=True, **options)


def play_kind(scene, kind, sound, position=(0, 0, -1)):
    if kind != "swarm":
        return scene.play(sound, position)
    swarm = scene.play_swarm(sound)
    swarm.set_points([position])
    return swarm


def start(scene, kind, samples=None, position=(0, 0, -1), **options):
    return play_kind(scene, kind, add_kind(scene, kind, samples, **options), position)
