"""Building and changing a level, and what is refused."""

import copy
import doctest
import gc
import pickle
from math import inf, nan

import numpy as np
import pytest

from earful import hearing

SQUARE = [(1, -1), (3, -1), (3, 1), (1, 1)]


def circle(count):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.c_[np.cos(angles), np.sin(angles)]


@pytest.mark.parametrize(
    ("polygon", "cause"),
    [
        ([(0, 0), (2, 2), (2, 0), (0, 2)], "crosses itself: the edges from vertices 0 and 2"),
        (circle(5)[[0, 2, 4, 1, 3]], "crosses itself"),
        ([(0, 0), (4, 0), (4, 4), (2, 0), (0, 4)], "touches itself: vertex 3 lies on the edge from vertex 0"),
        ([(0, 0), (1, 1), (2, 0), (2, 2), (1, 1), (0, 2)], "touches itself"),
        ([(0, 0), (4, 0), (2, 0), (2, 2)], "touches itself"),
        ([(0, 0), (2, 0), (2, 2), (2, 5), (2, 2)], "touches itself"),
        (SQUARE * 2, "touches itself"),
        ([(0, 0), (1, 1), (3, 3)], "degenerate.*one line"),
        ([(0, 0), (1, 1), (1, 1), (0, 0)], "degenerate.*fewer than 3"),
        ([], "degenerate.*fewer than 3"),
        ([(0, 0), (1, nan), (1, 1)], "vertex 1 of the wall is not finite"),
        ([(0, 0), (1, 0), (-inf, 1)], "vertex 2 of the wall is not finite"),
        ([(0, 0), (2e6, 0), (1, 1)], "vertex 1 .* limit of 1000000"),
        (circle(4097), "4097 vertices; the limit is 4096"),
        ([(0, 0, 0), (1, 0, 0), (1, 1, 0)], r"shape \(n, 2\), not \(3, 3\)"),
        ([(0, 0), (1,), (1, 1)], "rows differ in length"),
    ],
)
def test_a_bad_polygon_is_refused_with_the_cause(polygon, cause):
    level = hearing.Level()
    with pytest.raises(ValueError, match=cause):
        level.add_wall(polygon)
    assert level.walls == []


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda level: level.add_rectangle((0, 0), (0, 5)), ValueError, "degenerate"),
        (lambda level: level.add_door((1, 1), (1, 1)), ValueError, "degenerate"),
        (lambda level: level.add_door((1, 1), (nan, 1)), ValueError, "door's end is not finite"),
        (lambda level: level.add_door((0, 0), (1, 1), loss=1.5), ValueError, "loss"),
        (lambda level: level.add_door((0, 0), (1, 1), loss=nan), ValueError, "loss"),
        (lambda level: level.ripple((nan, 0), 1), ValueError, "origin is not finite"),
        (lambda level: level.ripple((0, 0, 0), 1), ValueError, "origin must have shape"),
        (lambda level: level.ripple((0, 0), 0), ValueError, "radius"),
        (lambda level: level.ripple((0, 0), nan), ValueError, "radius"),
        (lambda level: level.ripple((0, 0), 10_001), ValueError, "radius .* 10000"),
        (lambda level: level.ripple((0, 0), "1"), TypeError, "radius"),
        (lambda level: level.ripple((0, 0), 1, "sonar"), ValueError, "mode.*sonar"),
        (lambda level: level.ripple((0, 0), 1).hears([1, 2, 3]), ValueError, "points must have shape"),
        (lambda level: level.ripple((0, 0), 1).hears(None), TypeError, "points"),
        (lambda level: level.remove_wall(1), TypeError, "Wall"),
        (lambda level: level.attach(None, 1), TypeError, "Scene"),
        (copy.copy, TypeError, "cannot be pickled or copied"),
    ],
)
def test_a_bad_argument_is_named(call, error, cause):
    level = hearing.Level()
    with pytest.raises(error, match=cause):
        call(level)
    assert level.walls == level.doors == []


def test_too_many_corners_are_refused_only_when_they_are_in_range():
    level = hearing.Level()
    for x in (3, 6, 9):
        level.add_wall(circle(3000) + np.array([x, 0]))
    with pytest.raises(ValueError, match="more than 8192 corners"):
        level.ripple((0, 0), 20)
    assert level.ripple((0, 0), 1).hears((0.5, 0))


def test_a_thicket_of_doors_answers_guards_but_is_too_much_to_draw():
    level, rng = hearing.Level(), np.random.default_rng(0)
    for start in rng.uniform(-9, 9, (300, 2)):
        level.add_door(start, start + rng.uniform(-2, 2, 2), loss=rng.uniform(0.01, 0.1))
    ripple = level.ripple((0, 0), 12)
    assert ripple.hears((1, 0))
    with pytest.raises(ValueError, match="more than 4096 arcs"):
        ripple.outlines()


@pytest.mark.parametrize("polygon", [SQUARE, SQUARE[:1] + SQUARE[:0:-1], [*SQUARE, SQUARE[0]], np.repeat(SQUARE, 2, 0)])
def test_winding_and_repeated_vertices_make_no_difference(polygon):
    assert np.array_equal(hearing.Level().add_wall(polygon).polygon, SQUARE)


def test_a_removed_wall_lets_new_ripples_by_and_leaves_old_ones_as_they_were():
    level = hearing.Level()
    wall, twin = level.add_wall(SQUARE), level.add_wall(SQUARE)
    before = level.ripple((0, 0), 4.5)
    assert level.remove_wall(wall)
    assert level.walls == [twin]
    assert not level.ripple((0, 0), 4.5).hears((4, 0))
    assert level.remove_wall(twin)
    assert level.ripple((0, 0), 4.5).hears((4, 0))

    del level, wall, twin
    gc.collect()
    assert not before.hears((4, 0))
    assert len(before.outlines()) == 2


def test_stale_and_foreign_handles_do_nothing():
    level, other = hearing.Level(), hearing.Level()
    wall, door = level.add_wall(SQUARE), level.add_door((0, 0), (0, 1))
    other.add_wall(SQUARE), other.add_door((0, 0), (0, 1))
    assert (other.remove_wall(wall), other.remove_door(door)) == (False, False)
    assert (level.remove_wall(wall), level.remove_door(door)) == (True, True)
    assert (level.remove_wall(wall), level.remove_door(door)) == (False, False)
    with pytest.raises(ValueError, match="not in this level"):
        door.open = True
    assert (repr(wall), repr(door), repr(other)) == (
        "<Wall, removed>",
        "<Door, removed>",
        "<Level of 1 wall and 1 door>",
    )


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_pickling_is_refused(protocol):
    level = hearing.Level()
    for value in (level, level.add_wall(SQUARE), level.add_door((0, 0), (0, 1)), level.ripple((0, 0), 1)):
        with pytest.raises(TypeError, match=f"a {type(value).__name__} cannot be pickled"):
            pickle.dumps(value, protocol)


def test_a_door_reads_back():
    level = hearing.Level()
    level.add_door((0, 1), (2, 3), loss=0.25)
    (door,) = level.doors
    assert (door.start, door.end, door.loss, door.open) == ((0, 1), (2, 3), 0.25, False)
    assert repr(door) == "<Door from (0.0, 1.0) to (2.0, 3.0), closed, loss 0.25>"


@pytest.mark.parametrize("shape", [(), (0,), (5000,), (3, 4)])
def test_answers_have_the_shape_of_the_points(shape):
    points = np.random.default_rng(0).uniform(-5, 5, (2, *shape)).astype(np.float32).T
    ripple = hearing.Level().ripple((0, 0), 10)
    assert ripple.path_length(points) == pytest.approx(np.linalg.norm(points, axis=-1))
    assert ripple.hears(points).shape == ripple.loudness(points).shape == points.shape[:-1]
    assert ripple.apparent_position(points).shape == points.shape


def test_points_out_of_reach_or_not_finite_get_infinity_and_no_loudness():
    ripple = hearing.Level().ripple((0, 0), 1)
    points = [(2, 0), (nan, 0), (0, inf), (1e308, -1e308)]
    assert np.all(ripple.path_length(points) == inf)
    assert np.all(ripple.apparent_position(points) == inf)
    assert np.all(ripple.loudness(points) == 0)


def test_the_examples_in_the_docstrings_hold():
    failed, attempted = doctest.testmod(hearing)
    assert failed == 0 < attempted
