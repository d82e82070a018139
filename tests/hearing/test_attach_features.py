"""A level as the provider for blends, swarms and split screens."""

import numpy as np
import pytest

from earful import Layer, Rolloff, hearing
from support.driving import add_dc, ticks, why
from support.measure import assert_close


def test_a_blend_that_a_long_path_silenced_comes_back_when_the_door_opens(mono):
    level = hearing.Level()
    door = level.add_door((1, -100), (1, 100), loss=1)
    level.attach(mono.scene, 40)
    blend = mono.scene.add_blend([Layer(add_dc(mono.scene), "distance", fade_out=(20, 30))])
    emitter = mono.scene.play(blend, (2, 0, 0))
    assert_close(ticks(mono, 60)[-1], 0)
    assert why(emitter) == ("virtual", "blocked")
    door.open = True
    assert_close(ticks(mono, 60)[-1], 1 / 2)


def test_a_swarm_behind_a_wall_is_heard_by_the_way_round(mono):
    level = hearing.Level()
    level.add_rectangle((0.9, -20), (1.1, 9))
    level.attach(mono.scene, 40)
    mono.scene.play_swarm(add_dc(mono.scene)).set_points([(2, 0, 0)])
    assert_close(ticks(mono, 60)[-1], 1 / (2 * np.hypot(0.9, 9) + 0.2), 1e-4)


def test_a_swarm_that_a_long_path_silenced_comes_back_when_the_door_opens(mono):
    level = hearing.Level()
    door = level.add_door((1, -100), (1, 100), loss=1)
    level.attach(mono.scene, 40)
    swarm = mono.scene.play_swarm(add_dc(mono.scene, rolloff=Rolloff.linear(1, 11)))
    swarm.set_points([(2, 0, 0)])
    assert_close(ticks(mono, 60), 0)
    assert why(swarm) == ("virtual", "blocked")
    door.open = True
    assert_close(ticks(mono, 60)[-1], 0.9)


def test_a_swarm_behind_a_wall_comes_from_the_way_round(make_engine):
    engine, level = make_engine(), hearing.Level()
    level.add_rectangle((-9, -1.1), (100, -0.9))
    level.attach(engine.scene, 40)
    engine.scene.play_swarm(add_dc(engine.scene)).set_points([(0, 0, -2)])
    length = 2 * np.hypot(9, 0.9) + 0.2
    round_the_corner = np.cos((1 - 9 / np.hypot(9, 0.9)) * np.pi / 4) ** 2
    left = np.interp((2 / length) ** 2, (0, 1), (round_the_corner, 0.5))
    assert_close(ticks(engine, 60)[-1], np.sqrt([left, 1 - left]) / length, 1e-4)


def test_a_wall_between_two_players_does_not_muffle_the_cluster_beside_each(mono):
    level = hearing.Level()
    level.add_rectangle((40, -50), (60, 50))
    level.attach(mono.scene, 40)
    mono.scene.set_listener((100, 0, 0), index=1)
    mono.scene.play_swarm(add_dc(mono.scene)).set_points([(0, 0, -2), (100, 0, -2)])
    assert_close(ticks(mono, 60)[-1], np.sqrt(2 / 2**2), 1e-4)


def test_a_second_listener_with_a_long_way_round_does_not_silence_the_first(mono):
    level = hearing.Level()
    level.add_door((-1, -100), (-1, 100), loss=0.2)
    level.add_rectangle((5, -100), (5.2, 15))
    level.attach(mono.scene, 40)
    mono.scene.set_listener((-2, 0, 0))
    mono.scene.set_listener((7, 0, 0), index=1)
    mono.scene.play(add_dc(mono.scene), (0, 0, 0))
    assert_close(ticks(mono, 60)[-1], (1 - 0.7 * 0.2) / 2, 1e-4)


@pytest.mark.parametrize("far", [100, 200])
def test_a_far_listener_in_plain_view_does_not_open_the_wall_for_a_near_one(mono, far):
    level = hearing.Level()
    level.add_rectangle((-0.6, -100), (-0.4, 100))
    level.attach(mono.scene, 40)
    mono.scene.set_listener((-1, 0, 0))
    mono.scene.set_listener((far, 0, 0), index=1)
    mono.scene.play(add_dc(mono.scene), (0, 0, 0))
    assert_close(ticks(mono, 60)[-1], max(0.3 / 40, 1 / far), 1e-5)
