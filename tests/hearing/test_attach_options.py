"""The rim of an attached level's radius, sound through walls, corners that muffle, and crowds of pillars."""

import math

import numpy as np
import pytest
from pytest import approx

import earful
from earful import hearing
from support.driving import add_dc, ticks
from support.measure import db


def attached(level, radius, **options):
    engine = earful.Engine(layout="mono")
    engine.scene.occlusion.seek_seconds = 0
    level.attach(engine.scene, radius, **options)
    return engine


def play(engine, x, z):
    return engine.scene.play(add_dc(engine.scene), (x, 0, z))


def gains_along(engine, emitter, places):
    gains = []
    for x, z in places:
        engine.scene.set_listener((x, 0, z))
        ticks(engine, 2)
        gains.append(emitter.info().gain)
    return db(np.array(gains))


def wall_with_a_gap(low, high):
    level = hearing.Level()
    level.add_rectangle((0, -900), (0.4, low))
    level.add_rectangle((0, high), (0.4, 900))
    return level


@pytest.mark.parametrize("through_walls", [False, True])
@pytest.mark.parametrize("gap, loss", [((-1, 1), 0.3), ((3, 5), 0), ((3, 5), 0.2)])
def test_there_is_no_cliff_where_a_way_runs_out(gap, loss, through_walls):
    level = wall_with_a_gap(*gap)
    level.add_door((0.2, gap[0]), (0.2, gap[1]), loss=loss)
    engine = attached(level, 20, through_walls=through_walls)
    gains = gains_along(engine, play(engine, -2, 0), [(x, 0) for x in np.arange(4, 22, 0.2)])
    assert np.abs(np.diff(gains)).max() < 1
    assert gains[-1] == approx(db(0.3 / 23.8), abs=0.01)


def test_through_walls_a_near_sound_is_louder_than_a_far_one():
    engine = attached(wall_with_a_gap(0, 0), 40, through_walls=True)
    engine.scene.set_listener((1, 0, 3))
    near, far = play(engine, -1, 3), play(engine, -19, 3)
    ticks(engine, 2)
    assert (near.info().gain, far.info().gain) == approx((0.3 / 2, 0.3 / 20))


def test_through_walls_the_louder_of_the_wall_and_the_way_round_counts():
    engine = attached(wall_with_a_gap(0, 1), 200, through_walls=True)
    radio = play(engine, -1.8, -3)
    places = np.array([(2.2, z) for z in np.arange(-6, -0.5, 0.1)])
    round_about = 1 / (math.hypot(1.8, 3) + 0.4 + np.hypot(1.8, places[:, 1]))
    assert gains_along(engine, radio, places) == approx(db(round_about), abs=0.01)

    radio.position = (-1.8, 0, -40)
    assert gains_along(engine, radio, [(2.2, -40)]) == approx(db(0.3 / 4), abs=0.01)
    assert np.abs(np.diff(gains_along(engine, radio, [(2.2, z) for z in np.arange(-40, -2, 0.1)]))).max() < 0.5


@pytest.mark.parametrize("z, right_angles", [(-1.8, 1), (-1.8 * math.sqrt(3), 4 / 3)])
def test_each_right_angle_adds_the_bend_loss(z, right_angles):
    engine = attached(wall_with_a_gap(0, 1), 100, bend_loss=0.4)
    engine.scene.set_listener((2.2, 0, z))
    radio = play(engine, -1.8, z)
    ticks(engine, 2)
    assert radio.info().blocked == approx(0.4 * right_angles, abs=1e-3)
    assert radio.info().cutoff_hz < 6000


@pytest.mark.parametrize("bend_loss", [-0.1, 1.1, math.nan])
def test_a_bad_bend_loss_is_refused_by_name(bend_loss):
    with pytest.raises(ValueError, match="bend_loss must be from 0 to 1"):
        attached(hearing.Level(), 10, bend_loss=bend_loss)


def pillars(side):
    """In a square of 50 m, but for a clearing along z = 0."""
    level, rng = hearing.Level(), np.random.default_rng(side)
    step = 50 / side
    for x, z in np.ndindex(side, side):
        corner = (np.array([x, z]) + rng.uniform(0.1, 0.6, 2)) * step - 25
        if abs(corner[1]) > 0.8:
            level.add_rectangle(corner, corner + 0.3 * step)
    return level


def way_lengths(emitters):
    return [emitter.info().distance for emitter in emitters]


def test_among_a_thousand_pillars_ways_are_right_in_the_first_update():
    level = pillars(32)
    engine = attached(level, 40)
    places = np.random.default_rng(0).uniform(-12, 12, (40, 2))
    ripple = level.ripple((0, 0), 40)
    places = places[ripple.path_length(places) > np.hypot(*places.T) + 1e-3][:8]
    places = places[ripple.hears(places)]
    emitters = [play(engine, *place) for place in places]
    ticks(engine, 1)
    assert len(places) > 5 and way_lengths(emitters) == approx(ripple.path_length(places), abs=1e-3)
    assert level.attach_stats() == hearing.AttachStats(deferred=0, over_limit=0)


def test_a_long_way_among_pillars_is_deferred_reported_and_then_found():
    level = pillars(22)
    level.add_rectangle((-12, 1), (12, 1.1))
    engine = attached(level, 40)
    radio = play(engine, 2, 1.15)
    ticks(engine, 1)
    assert level.attach_stats().deferred == 1 and radio.info().blocked == 1
    ticks(engine, 150)
    assert way_lengths([radio]) == approx([level.ripple((0, 0), 40).path_length((2, 1.15))], abs=1e-3)

    # The ripple now lags behind the listener, who is still followed.
    for x in np.arange(0, 4, 0.05):
        engine.scene.set_listener((x, 0, 0))
        ticks(engine, 1)
    assert way_lengths([radio]) == approx([level.ripple((x, 0), 40).path_length((2, 1.15))], abs=0.1)


def test_past_the_limit_on_corners_it_says_so_and_still_finds_short_ways():
    level = pillars(48)
    level.add_rectangle((-12, 0.3), (12, 0.4))
    level.add_rectangle((2, -0.2), (2.2, 0.2))
    engine = attached(level, 40)
    short, long = play(engine, 4.2, 0), play(engine, 0, 0.5)
    with pytest.warns(RuntimeWarning, match="more than 8192 corners") as caught:
        ticks(engine, 5)
    assert len(caught) == 1 and level.attach_stats().over_limit == 5
    assert way_lengths([short, long]) == approx([2 * math.hypot(2, 0.2) + 0.2, 40], abs=1e-3)
