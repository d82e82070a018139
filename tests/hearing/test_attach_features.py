"""A level as the provider for blends, swarms and split screens."""

import numpy as np
import pytest
from pytest import approx

from earful import Layer, Rolloff, hearing
from support.driving import TICK, add_dc, ticks, why
from support.measure import assert_close, db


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


def test_one_more_point_behind_a_wall_does_not_silence_a_swarm_in_plain_view(mono):
    level = hearing.Level()
    level.add_rectangle((3, -100), (3.2, 100))
    level.attach(mono.scene, 40)
    swarm = mono.scene.play_swarm(add_dc(mono.scene), saturation=20)
    swarm.set_points([(-5, 0, 0)] * 100 + [(4, 0, 0)])
    assert db(ticks(mono, 60)[-1, 0]) == approx(db(np.sqrt(100 / 5**2 / 20)), abs=3)


def test_steady_rain_beside_a_wall_does_not_flutter(mono):
    level, rng = hearing.Level(), np.random.default_rng(0)
    level.add_rectangle((1.5, -100), (1.7, 100))
    level.attach(mono.scene, 40)
    rain = mono.scene.play_swarm(add_dc(mono.scene, rolloff=Rolloff.inverse(3)), saturation=400)
    output = ticks(mono, 200, lambda tick: rain.set_points(rng.uniform((-20, 0, -20), (20, 0, 20), (500, 3))))
    assert np.abs(np.diff(db(output[20 * TICK :: TICK, 0]))).max() < 6  # under 2.5 dB with no wall


def test_a_listener_who_is_walled_off_does_not_pull_the_pan(make_engine):
    engine, level = make_engine(), hearing.Level()
    level.add_rectangle((-0.6, -100), (-0.4, 100))
    level.attach(engine.scene, 40)
    engine.scene.set_listener((-2, 0, 0))
    engine.scene.set_listener((5, 0, 0), index=1)
    engine.scene.play(add_dc(engine.scene), (0, 0, 0))
    powers = np.array([1 / 5, 0.3 / 40]) ** 2  # on the left of one, and on the right of the other
    assert_close(ticks(engine, 60)[-1], np.sqrt(powers / powers.sum()) / 5, 0.01)


def test_a_far_listener_in_plain_view_does_not_silence_a_blend_that_fades_by_distance(mono):
    level = hearing.Level()
    level.add_door((-1, -100), (-1, 100), loss=0.2)
    level.attach(mono.scene, 40)
    mono.scene.set_listener((-2, 0, 0))
    mono.scene.set_listener((100, 0, 0), index=1)
    layer = Layer(add_dc(mono.scene, rolloff=Rolloff.none()), "distance", fade_out=(20, 30))
    mono.scene.play(mono.scene.add_blend([layer]), (0, 0, 0))
    assert_close(ticks(mono, 60)[-1], 1 - 0.7 * 0.2, 1e-4)
