"""Small levels whose answers can be worked out by hand."""

import math

import numpy as np
import pytest
import shapely
from pytest import approx

from earful import hearing
from hearing.reference import rectangle, region_of, rotation

both_modes = pytest.mark.parametrize("mode", ["path", "connected"])


def level_of(*walls):
    level = hearing.Level()
    for wall in walls:
        level.add_wall(wall)
    return level


def doorway(**door):
    """A wall from x = 2 to 3, with a door from y = -1 to 1."""
    level = level_of(rectangle(2, -100, 3, -1), rectangle(2, 1, 3, 100))
    return level, level.add_door((2.5, -1), (2.5, 1), **door)


@pytest.mark.parametrize("shift", [0, 999_000])
def test_path_mode_mends_the_false_alarm_behind_a_long_wall(shift):
    level = level_of(rectangle(0.9, -20, 1.1, 9) + shift)
    origin, guard = (shift, shift), (shift + 2, shift)
    assert level.ripple(origin, 10, "connected").hears(guard)
    assert level.ripple(origin, 10, "connected").loudness(guard) == approx(0.8)
    assert not level.ripple(origin, 10).hears(guard)

    for mode in ("path", "connected"):
        ripple = level.ripple(origin, 19, mode)
        assert ripple.path_length(guard) == approx(2 * math.hypot(0.9, 9) + 0.2, abs=1e-8)
        assert ripple.apparent_position(guard) - shift == approx([1.1, 9])
    assert level.ripple(origin, 19).loudness(guard) == approx(1 - 18.29 / 19, abs=1e-4)


@both_modes
@pytest.mark.parametrize("radius", [0.5, 10, 10_000])
def test_in_the_open_a_ripple_is_its_circle(mode, radius):
    ripple = hearing.Level().ripple((1, 2), radius, mode)
    assert ripple.hears([(1, 2), (1 + radius, 2), (1 + radius * 1.00001, 2)]).tolist() == [True, True, False]
    assert ripple.apparent_position((1.1, 2)).tolist() == [1, 2]
    assert region_of(ripple).area == approx(math.pi * radius**2, rel=2e-3)


ROOMS = {
    "overlapping": [(-3, -3, 3, -2), (-3, 2, 3, 3), (-3, -3, -2, 3), (2, -3, 3, 3)],
    "abutting": [(-3, -3, 3, -2), (-3, 2, 3, 3), (-3, -2, -2, 2), (2, -2, 3, 2)],
    "meeting at points": [(-2, -3, 2, -2), (-2, 2, 2, 3), (-3, -2, -2, 2), (2, -2, 3, 2)],
    "each wall twice": [(-2, -3, 2, -2), (-2, 2, 2, 3), (-3, -2, -2, 2), (2, -2, 3, 2)] * 2,
}


@both_modes
@pytest.mark.parametrize("angle", [0, 0.3, math.pi / 4])
@pytest.mark.parametrize("room", ROOMS)
def test_a_closed_room_leaks_nothing_out_or_in(room, angle, mode):
    turn = rotation(angle)
    level = level_of(*(rectangle(*wall) @ turn for wall in ROOMS[room]))
    outside = np.array([(x, y) for x in (-4, -2, 0, 2, 4) for y in (-4, 4)]) @ turn
    ripple = level.ripple((0, 0), 50, mode)
    assert not ripple.hears(outside).any()
    assert region_of(ripple).area == approx(16, abs=0.01)
    assert not any(level.ripple(point, 50, mode).hears((0, 0)) for point in outside)


@both_modes
@pytest.mark.parametrize(("gap", "heard"), [(1e-4, False), (1e-3, True)])
def test_walls_nearer_than_the_stated_tolerance_touch(gap, heard, mode):
    level = level_of(rectangle(1, -50, 2, 0), rectangle(1, gap, 2, 50))
    assert level.ripple((0, 1), 10, mode).hears((3, 1)) == heard


@both_modes
def test_a_pillar_is_a_hole(mode):
    boundary, hole = level_of(rectangle(1, 1, 2, 3)).ripple((0, 0), 10, mode).outlines()
    assert shapely.LinearRing(boundary).is_ccw
    assert not shapely.LinearRing(hole).is_ccw
    assert shapely.hausdorff_distance(shapely.Polygon(hole), shapely.box(1, 1, 2, 3)) < 3e-4


def test_a_gap_between_a_wall_and_the_rim_is_drawn_open():
    tip = np.array([(-0.001, -20), (0.001, -20), (0.001, 9.995), (-0.001, 9.995)]) @ rotation(math.pi / 64)
    ripple = level_of(tip).ripple((0, 0) + np.array([0.002, 0]) @ rotation(math.pi / 64), 10, "connected")
    assert ripple.hears((-5, 0))
    assert region_of(ripple).contains(shapely.Point(-5, 0))


@both_modes
def test_a_source_inside_a_wall_or_a_seam_is_heard_nowhere(mode):
    level = level_of(rectangle(0, 0, 2, 2), rectangle(2, 0, 4, 2))
    for origin in [(1, 1), (2, 1)]:
        ripple = level.ripple(origin, 10, mode)
        assert not ripple.hears([origin, (1, 1.5), (1, 3), (2, 3)]).any()
        assert ripple.outlines() == []
        assert ripple.triangles().shape == (0, 3, 2)
        assert ripple.route((1, 3)).shape == (0, 2)


@both_modes
@pytest.mark.parametrize("on_wall", [(0, 1), (0, 0), (2, 0)], ids=["face", "corner of the room", "other face"])
def test_a_point_on_a_wall_sounds_and_hears_on_its_side(on_wall, mode):
    level = level_of(rectangle(-1, -50, 0, 50), rectangle(-1, -1, 50, 0))
    ripple = level.ripple(on_wall, 10, mode)
    assert ripple.hears([(3, 4), (-2, 1), (2, -2)]).tolist() == [True, False, False]
    assert region_of(ripple).contains(shapely.Point(3, 4))
    assert level.ripple((3, 4), 10, mode).path_length(on_wall) == approx(math.dist(on_wall, (3, 4)))


def test_a_source_on_an_outer_corner_sounds_along_both_faces_and_round_the_next():
    ripple = level_of(rectangle(0, 0, 2, 2)).ripple((0, 0), 10)
    assert ripple.path_length([(2, 0), (0, 2), (2, 1), (1, 2), (2, 2)]) == approx([2, 2, 3, 3, 4])


def test_a_wall_with_many_vertices_is_followed_round():
    angles = np.linspace(0, 2 * math.pi, 1000, endpoint=False)
    ripple = level_of(np.c_[np.cos(angles), np.sin(angles)]).ripple((-2, 0), 5)
    assert ripple.path_length((2, 0)) == approx(2 * math.sqrt(3) + math.pi / 3, abs=1e-4)
    assert region_of(ripple).contains(shapely.Point(2, 0))


@both_modes
def test_a_wall_far_longer_than_the_radius_halves_the_circle(mode):
    ripple = level_of([(-1e6, -1e6), (1e6, -1e6), (1e6, 1e6)]).ripple((5, 5), 10, mode)
    assert region_of(ripple).area == approx(50 * math.pi, rel=2e-3)


def test_a_closed_door_uses_up_its_share_of_the_radius():
    level, door = doorway(loss=0.3)
    closed = level.ripple((0, 0), 10)
    door.open = True
    opened = level.ripple((0, 0), 10)

    guards = [(2, 0), (5, 0), (6.9, 0), (7.1, 0)]
    assert closed.loudness(guards) == approx([0.8, 0.2, 0.01, 0])
    assert closed.path_length(guards) == approx([2, 5, 6.9, math.inf])
    assert opened.loudness(guards) == approx([0.8, 0.5, 0.31, 0.29])
    assert region_of(closed).bounds[2] == approx(7, abs=0.013)


@pytest.mark.parametrize(("loss", "length", "seems"), [(0.1, 8, (0, 0)), (0.3, 10, (4, 3))])
def test_sound_goes_through_a_door_or_round_it_whichever_leaves_more(loss, length, seems):
    level = hearing.Level()
    level.add_door((4, -30), (4, 3), loss=loss)
    ripple = level.ripple((0, 0), 15)
    assert ripple.path_length((8, 0)) == approx(length)
    assert ripple.apparent_position((8, 0)) == approx(seems)


def test_the_joint_of_a_double_door_costs_one_loss():
    level = hearing.Level()
    level.add_door((2, -50), (2, 0), loss=0.2)
    level.add_door((2, 0), (2, 50), loss=0.2)
    assert level.ripple((0, 0), 10).loudness((4, 0)) == approx(0.4)


@pytest.mark.parametrize(("door", "heard"), [({"loss": 0.1}, False), ({"open": True}, True), ({"loss": 0}, True)])
def test_in_connected_mode_a_closed_door_is_a_wall(door, heard):
    assert doorway(**door)[0].ripple((0, 0), 10, "connected").hears((4, 0)) == heard


@both_modes
def test_a_point_on_a_door_sounds_and_hears_on_both_sides(mode):
    level, _ = doorway(loss=1)
    sides = [(0.5, 0), (4.5, 0)]
    assert level.ripple((2.5, 0), 10, mode).loudness(sides) == approx([0.8, 0.8])
    assert [level.ripple(side, 10, mode).loudness((2.5, 0)) for side in sides] == approx([0.8, 0.8])


def test_the_region_bulges_through_a_door_only_where_the_sound_is_strong_enough():
    level = level_of(rectangle(0.9, -50, 1.1, -0.5))
    level.add_door((1, -0.5), (1, 50), loss=0.89)
    region = region_of(level.ripple((0, 0), 10))
    assert region.bounds[2] == approx(1.1, abs=0.013)
    assert (region & shapely.box(1.001, -10, 10, 10)).bounds[3] == approx(math.sqrt(1.1**2 - 1), abs=0.013)
