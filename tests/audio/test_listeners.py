"""Split screen, and emitters that move with the listener."""

import numpy as np
import pytest
from pytest import approx

from earful import Cone
from support import reference
from support.driving import add_dc, advance, settle, ticks
from support.measure import assert_close, assert_smooth


@pytest.mark.parametrize("count", [2, 8])
def test_listeners_in_one_place_sound_like_one(engine, scene, count):
    for index in range(count):
        scene.set_listener((1, 2, 3), index=index)
    scene.play(add_dc(scene), np.add((1, 2, 3), reference.at_azimuth(30, 4)))
    assert_close(settle(engine), reference.stereo(0.5) / 4)


@pytest.mark.parametrize("layout", reference.LAYOUTS)
@pytest.mark.parametrize("indices", [(0, 1), (0, 3, 7), range(8)], ids=len)
def test_the_loudest_listener_gives_the_level_and_all_share_the_direction(make_engine, layout, indices):
    engine, rng = make_engine(layout=layout), np.random.default_rng(6)
    source, offsets = rng.normal(size=3), []
    for index in indices:
        position, forward, up = 5 * rng.normal(size=(3, 3))
        engine.scene.set_listener(position, forward, up, index=index)
        offsets.append(reference.in_head_frame(source, position, forward, up))
    emitter = engine.scene.play(add_dc(engine.scene), source)
    distances = np.linalg.norm(offsets, axis=1)
    levels = reference.rolloff("inverse", distances)
    powers = np.average([reference.pan(offset, layout) ** 2 for offset in offsets], axis=0, weights=levels**2)
    assert_close((settle(engine) / levels.max()) ** 2, powers, 2e-5)
    assert emitter.info().distance == approx(distances.min())


def test_walking_from_one_listener_to_another_is_smooth(engine, scene):
    scene.set_listener((20, 0, 0), index=1)
    emitter = scene.play(add_dc(scene), (2, 0, 0))
    output = ticks(engine, 161, lambda tick: setattr(emitter, "position", (2 + tick / 10, 0, 0)))
    assert_smooth(output)
    assert_close(settle(engine)[::-1], output[0], 1e-5)
    # No flip of sides at the midpoint, even a glided one.
    assert np.abs(np.diff(output[511::512][70:90], axis=0)).max() < 0.004


def test_listeners_join_and_leave_smoothly(engine, scene):
    scene.play(add_dc(scene), (50, 0, 0))
    alone = advance(engine)
    scene.set_listener((51, 0, 0), index=5)
    joined = ticks(engine, 8)
    scene.remove_listener(5)
    left = ticks(engine, 8)
    assert_smooth(alone, joined, left)
    assert np.hypot(*joined[-1]) == approx(1)
    assert_close(left[-1], [0, 0.02])


def test_the_first_listener_may_leave_but_not_the_last(engine, scene):
    scene.play(add_dc(scene), (1, 0, 0))
    scene.set_listener((5, 0, 0), index=2)
    scene.remove_listener(0)
    with pytest.raises(ValueError, match="last"):
        scene.remove_listener(2)
    assert_close(settle(engine), [0.25, 0])


def test_the_loudest_listener_may_be_the_further_one_in_a_cone(engine, scene):
    scene.set_listener((10, 0, 0), index=1)
    emitter = scene.play(add_dc(scene, cone=Cone(60, 120, 0)), (2, 0, 0), direction=(1, 0, 0))
    assert_close(settle(engine), [1 / 8, 0])
    assert emitter.info().distance == approx(8)


def test_doppler_is_that_of_the_loudest_listener(engine, scene):
    scene.set_listener((100, 0, 0), velocity=(-reference.SPEED_OF_SOUND / 10, 0, 0), index=1)
    emitter = scene.play(add_dc(scene), (99, 0, 0))
    advance(engine)
    assert emitter.info().doppler == approx(1.1, abs=1e-3)


@pytest.mark.parametrize("listeners", [1, 2])
def test_a_relative_emitter_moves_and_turns_with_the_listener(engine, scene, listeners):
    sound = add_dc(scene, cone=Cone(20, 40, 0.1))
    emitter = scene.play(sound, (2, 0, 0), direction=(-1, 0, 0), relative=True)

    def wander(tick):
        for index in range(listeners):
            scene.set_listener((1e6 * tick, 5, index), yaw=40 * tick + 90 * index, velocity=(90, 0, 0), index=index)

    assert_close(ticks(engine, 9, wander), [0, 0.5])
    assert emitter.info().doppler == 1


def test_a_relative_emitters_velocity_is_in_the_listeners_frame(engine, scene):
    scene.set_listener((7, 0, 0), yaw=90, velocity=(0, 0, 80))
    emitter = scene.play(add_dc(scene), (0, 0, -5), velocity=(0, 0, reference.SPEED_OF_SOUND / 10), relative=True)
    advance(engine)
    assert emitter.info().doppler == approx(1 / 0.9)
