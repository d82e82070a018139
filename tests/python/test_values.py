"""Definitions and clips compare, print and pickle."""

import copy
import functools
import math
import multiprocessing
import pickle

import numpy as np
import pytest

import earful
from earful import Clip, Cone, Curve, Rolloff, Screen

DEFINITIONS = [
    Curve([(0, 1)]),
    Curve([(0, 1), (0.3, 0.1)]),
    Cone(30, 90.5, 0.1),
    Screen(0.1),
    Rolloff.inverse(2, 50, 0.7, 80),
    Rolloff.exponential(2, 50, 0.7, 80),
    Rolloff.inverse(),
    Rolloff.linear(2, 50, 0.7),
    Rolloff.custom(Curve([(1, 1), (9, 0)]), 3),
    Rolloff.none(3),
]


@pytest.mark.parametrize("value", DEFINITIONS, ids=repr)
def test_a_definition_survives_pickling_copying_and_its_repr(value):
    twins = [pickle.loads(pickle.dumps(value, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    for twin in [*twins, copy.deepcopy(value), eval(repr(value), {**vars(earful), "inf": math.inf})]:
        assert [other for other in DEFINITIONS if other == twin] == [value]
        assert hash(twin) == hash(value)


def test_a_pickled_rolloff_keeps_every_field():
    twin = pickle.loads(pickle.dumps(Rolloff.exponential(2, 50, 0.5, 80)))
    assert (twin.model, twin.min_distance, twin.max_distance, twin.factor, twin.silent_at) == (
        "exponential",
        2,
        50,
        0.5,
        80,
    )


def test_a_clip_survives_pickling():
    samples = np.random.default_rng(0).uniform(-1, 1, (101, 3)).astype(np.float32)
    twin = pickle.loads(pickle.dumps(Clip(samples, 22050, loop_region=(3, 50))))
    np.testing.assert_array_equal(twin.samples, samples)
    assert (twin.sample_rate, twin.loop_region) == (22050, (3, 50))


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_live_objects_refuse_to_pickle(protocol):
    engine = earful.Engine()
    for thing in (engine, engine.scene, engine.scene.master_bus, earful.Stream()):
        with pytest.raises(TypeError, match="cannot pickle"):
            pickle.dumps(thing, protocol)


def test_batch_renders_spread_over_processes():
    measure_at_8_m = functools.partial(earful.measure.rolloff, distances=8)
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        levels = pool.map_async(measure_at_8_m, [Rolloff.inverse(r) for r in (1, 2, 4)]).get(120)
        (frames,) = pool.starmap_async(getattr, [(Clip(np.ones(7), 8000), "frames")]).get(120)
    assert np.array(levels) == pytest.approx([1 / 8, 2 / 8, 4 / 8], rel=1e-5)
    assert frames == 7


def test_reprs_say_what_matters():
    engine = earful.Engine(layout="5.1", isa="scalar")
    scene = engine.scene
    sound = scene.add_sound(Clip([1], 8000), loop=True, rolloff=Rolloff.linear())
    far = scene.play(sound, (100, 0, -2.5))
    scene.update(0)
    assert repr(engine) == "<Engine: 5.1 at 48000 Hz, 64 voices, sinc, scalar>"
    assert repr(far).endswith(": virtual (out_of_range) at (100, 0, -2.5)>")
    assert repr(scene.add_bus("music")) == "<Bus 'music': gain 1>"
    assert repr(Cone(30, 90, 0.3)) == "Cone(inner_angle=30.0, outer_angle=90.0, outer_gain=0.3)"


def test_handles_are_keys():
    scene = earful.Engine().scene
    sound = scene.add_sound(Clip([1], 8000), loop=True)
    names = {scene.play(sound): "first", scene.play(sound): "second"}
    scene.update(0)
    assert sorted(names[voice.emitter] for voice in scene.voices()) == ["first", "second"]
