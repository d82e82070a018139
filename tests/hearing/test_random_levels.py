"""Both modes against independent references, on seeded random levels."""

import numpy as np
import pytest
import shapely
from pytest import approx

from hearing.reference import KINDS, cheapest, connected_region, region_of

CHORD_SAG = 0.0013  # of the radius, as documented


@pytest.fixture(params=[(kind, seed) for kind in KINDS for seed in range(5)], ids=lambda p: f"{p[0].__name__}-{p[1]}")
def case(request):
    kind, seed = request.param
    rng = np.random.default_rng(seed)
    plan = kind(rng)
    return plan, plan.free_point(rng), rng.uniform(6, 16), rng


def clear_of_the_edge(region, points, radius):
    return points[shapely.distance(region.boundary, shapely.points(points)) > CHORD_SAG * radius]


def test_path_mode_agrees_with_a_search_over_every_pair_of_corners(case):
    plan, origin, radius, rng = case
    points = origin + rng.normal(0, radius / 3, (150, 2))
    cost = cheapest(plan, origin, radius, points)
    ripple = plan.level().ripple(origin, radius)

    sure = abs(cost - radius) > 1e-3
    assert 0 < np.sum(cost < radius) < len(points)
    assert np.array_equal(ripple.hears(points)[sure], cost[sure] < radius)
    assert ripple.loudness(points) == approx(np.maximum(0, 1 - cost / radius), abs=2e-4)
    if not plan.doors:
        assert ripple.path_length(points)[sure] == approx(np.where(cost < radius, cost, np.inf)[sure], abs=1e-3)


@pytest.mark.parametrize("mode", ["path", "connected"])
def test_a_route_keeps_out_of_walls_and_gives_the_length_and_the_apparent_position(case, mode):
    plan, origin, radius, rng = case
    ripple = plan.level().ripple(origin, radius, mode)
    points = origin + rng.normal(0, radius / 3, (100, 2))
    inside = plan.solid(-1e-3)
    heard = points[ripple.hears(points)]
    assert len(heard) > 0
    for point in heard:
        route = ripple.route(point)
        assert np.array_equal(route[[0, -2, -1]], [origin, ripple.apparent_position(point), point])
        assert shapely.LineString(route).length == approx(ripple.path_length(point))
        assert not shapely.LineString(route).intersects(inside)


def test_connected_mode_agrees_with_shapely(case):
    plan, origin, radius, rng = case
    expected = connected_region(plan, origin, radius)
    ripple = plan.level().ripple(origin, radius, "connected")

    points = clear_of_the_edge(expected, origin + rng.uniform(-radius, radius, (2000, 2)), radius)
    assert np.array_equal(ripple.hears(points), shapely.contains_xy(expected, points))
    assert (region_of(ripple) ^ expected).buffer(-CHORD_SAG * radius).is_empty


def test_the_drawn_path_region_holds_the_points_that_hear_and_no_others(case):
    plan, origin, radius, rng = case
    ripple = plan.level().ripple(origin, radius)
    region = region_of(ripple)
    points = clear_of_the_edge(region, origin + rng.uniform(-radius, radius, (5000, 2)), radius)
    assert np.array_equal(shapely.contains_xy(region, points), ripple.hears(points))


@pytest.mark.parametrize("mode", ["path", "connected"])
def test_triangles_tile_the_outlines(case, mode):
    plan, origin, radius, _ = case
    ripple = plan.level().ripple(origin, radius, mode)
    region = region_of(ripple)
    triangles = shapely.polygons(ripple.triangles())
    covered = shapely.union_all(triangles)

    assert region.is_valid
    assert shapely.area(triangles).sum() == approx(covered.area, rel=1e-9)
    assert (covered ^ region).area < 1e-4 * region.length
