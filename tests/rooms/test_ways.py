"""What a guard hears: the loudest way, and that nothing jumps."""

import math

import numpy as np
import pytest
from pytest import approx

import earful
from earful import rooms
from rooms.buildings import decibels, loudest_db, random_building, turns, two_rooms, walks
from rooms.prisms import random_storey


def test_in_one_room_sound_comes_straight():
    heard = two_rooms()[0].arrival((1, 1, 1), (4, 1, 5))
    assert (heard.gain, heard.length, heard.apparent_position) == (0.2, 5, (1, 1, 1))
    assert (heard.portals, heard.walls, heard.cutoff_hz) == ([], 0, math.inf)


def test_round_a_jamb_it_comes_from_the_jamb_and_has_travelled_the_whole_way():
    house, _, _, door = two_rooms()
    heard = house.arrival((8, 1, 7), (16, 1, 7))
    assert (heard.length, heard.portals) == (approx(10), [door])
    assert heard.apparent_position == approx((12, 1, 4))
    assert np.array(heard.route) == approx(np.array([(8, 1, 7), (12, 1, 4), (16, 1, 7)]))
    assert decibels(heard.gain) == approx(-20 - 3.01, abs=0.01)  # a detour of 2 m


def test_it_is_duller_the_more_it_bends_and_the_more_the_door_is_shut():
    house, _, _, door = two_rooms()
    by_bend = [
        house.arrival((8, 1, 3.5), (12 + 4 * np.cos(a), 1, 4 + 4 * np.sin(a))).cutoff_hz for a in (0.3, 0.8, 1.4)
    ]
    assert 20_000 > by_bend[0] > by_bend[1] > by_bend[2]
    by_door = []
    for door.openness in (1, 0.5, 0):
        heard = house.arrival((8, 1, 3.5), (16, 1, 3.5))
        by_door.append((decibels(heard.transmission), heard.cutoff_hz))
    assert np.array(by_door) == approx(np.array([(0, math.inf), (-10, 6325), (-20, 2000)]), rel=1e-3)


def test_a_portal_that_nobody_walks_through_keeps_its_loss_up_to_its_face():
    for walkable, loss in ((False, 20), (True, 12 * 0.25 - decibels(4.25 / 4))):
        house = two_rooms(openness=0, walkable=walkable)[0]
        assert decibels(house.arrival((8, 1, 3.5), (12.25, 1, 3.5)).transmission) == approx(-loss)


def test_walls_leak_by_the_larger_loss_and_each_wall_counts():
    house = rooms.Building()
    for k, loss in enumerate((20, 30, 25)):
        house.add_room(str(k), (5 * k, 0, 0), (5 * k + 5, 3, 5), wall_loss_db=loss)
    for listener, loss, walls in (((7, 1, 2), 30, 1), ((-3, 1, 2), 20, 1), ((2, 9, 2), 20, 1)):
        heard = house.arrival((2, 1, 2), listener)
        assert (decibels(heard.transmission), heard.walls, heard.portals) == (approx(-loss), walls, [])
        assert turns(np.array([heard.apparent_position, (2, 1, 2)]) - listener) < 5 and heard.cutoff_hz <= 2000
    assert house.arrival((2, 1, 2), (12, 1, 2)).walls == 2


@pytest.mark.parametrize("thickness", [0, 0.1, 0.5])
def test_a_thick_wall_or_floor_is_one_wall(thickness):
    house = rooms.Building()
    for place in np.ndindex(3, 3, 3):
        house.add_room(str(place), 5 * np.array(place), 5 * np.array(place) + 5 - thickness, wall_loss_db=30)
    middle = np.full(3, 7.0)
    for step in (*np.eye(3), *-np.eye(3)):
        for metres, walls in ((5, 1), (12, 2)):  # next door, and outdoors
            heard = house.arrival(middle, middle + metres * step)
            assert (decibels(heard.gain), heard.walls) == (approx(-30 * walls - decibels(metres)), walls)
    house.remove_room(house.room_at((12, 7, 7)))
    assert decibels(house.arrival(middle, (19, 7, 7)).transmission) == approx(-30)


def test_rooms_further_apart_than_a_wall_is_thick_have_the_outdoors_between_them():
    house = rooms.Building()
    house.add_room("west", (0, 0, 0), (5, 3, 5)), house.add_room("east", (5.6, 0, 0), (9, 3, 5))
    assert house.arrival((2, 1, 2), (7, 1, 2)).walls == 2


def test_a_shallow_room_has_a_wall_on_each_side():
    house = rooms.Building()
    for west, east in ((0, 5), (5, 5.6), (5.6, 9)):
        house.add_room("", (west, 0, 0), (east, 3, 5))
    assert house.arrival((2, 1, 2), (7, 1, 2)).walls == 2


def test_the_loudest_way_wins_and_not_the_shortest():
    house, _, _, near = two_rooms(openness=0)
    far = house.add_portal((12, 0, 6.5), (12, 2, 7.5))
    assert house.arrival((9, 1, 3.5), (15, 1, 3.5)).portals == [far]
    far.openness = 0
    assert house.arrival((9, 1, 3.5), (15, 1, 3.5)).portals == [near]


def test_a_rolloff_of_the_sounds_own_sets_the_gain():
    heard = two_rooms()[0].arrival((8, 1, 7), (16, 1, 7), earful.Rolloff.linear(1, 19))
    assert heard.gain == approx(0.5 / math.sqrt(2))


def test_a_guard_hears_through_five_hundred_doors():
    house = rooms.Building()
    for k in range(501):
        house.add_room(str(k), (4 * k, 0, 0), (4 * k + 4, 3, 4))
    doors = [house.add_portal((4 * k, 0, 1), (4 * k, 2, 2)) for k in range(1, 501)]
    heard = house.arrival((2, 1, 1.5), (2002, 1, 1.5))
    assert (heard.gain, heard.portals, heard.complete) == (approx(1 / 2000), doors, True)


@pytest.mark.parametrize("seed", range(30))
def test_no_way_is_louder_than_the_one_found(seed):
    rng = np.random.default_rng(seed)
    plan = random_building(rng, per_floor=4)
    for _ in range(8):
        source, listener = plan.point(rng), plan.point(rng)
        found = decibels(plan.house.arrival(source, listener).gain)
        assert found == approx(loudest_db(plan, source, listener, at_least=found - 1), abs=0.2)


def both_ways(house, walk, other):
    """The levels and the directions that are heard as the source takes the walk, and then as the listener does."""
    for pairs in ([(point, other) for point in walk], [(other, point) for point in walk]):
        heard = [house.arrival(*pair) for pair in pairs]
        headings = np.array([each.apparent_position for each in heard]) - np.array(pairs)[:, 1]
        yield decibels([each.gain for each in heard]), headings


def test_walking_through_any_door_of_a_random_building_makes_no_jump():
    all_turns = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        plan = random_building(rng, per_floor=rng.integers(3, 9), shut=seed % 2 * 0.4)
        for walk in walks(plan, rng, 6):
            other = plan.point(rng)
            for levels, headings in both_ways(plan.house, walk, other):
                assert np.abs(np.diff(levels)).max() <= 1.5, seed
                all_turns.extend(turns(headings)[np.linalg.norm(walk[1:] - other, axis=1) > 1])
    # Between ways from opposite sides one direction must swing fast. What a player hears is tested with the engine.
    assert len(all_turns) > 20_000 and np.percentile(all_turns, 99.5) < 15


@pytest.mark.parametrize("thickness", [0, 0.1, 0.3, 0.5])
def test_walking_among_slanted_rooms_with_corners_and_thick_walls_makes_no_jump(thickness):
    steps = []
    for seed in range(12):
        rng = np.random.default_rng([seed, round(10 * thickness)])
        storey = random_storey(rng, thickness)
        for walk in storey.walks(rng, 10):
            for levels, _ in both_ways(storey.house, walk, storey.point(rng)):
                steps.extend(np.abs(np.diff(levels)))
    assert len(steps) > 5000 and max(steps) <= 1.5


def test_walking_away_from_two_heavy_doors_makes_no_jump():
    """Their 60 dB take more than five metres to set in."""
    house = rooms.Building()
    for name, west, east in (("vault", -9, -1), ("lock", -1, 0), ("hall", 0, 9)):
        house.add_room(name, (west, 0, 0), (east, 3, 5), wall_loss_db=90)
    for x in (-1, 0):
        house.add_portal((x, 0, 2), (x, 2, 3), openness=0, closed_loss_db=30)
    xs = np.arange(-3, 8, 0.1)
    for levels, _ in both_ways(house, np.array([(x, 1, 2.5) for x in xs]), (-8, 1, 2.5)):
        assert np.abs(np.diff(levels)).max() <= 1.5 and levels[-1] == approx(-60 - decibels(xs[-1] + 8))


@pytest.mark.parametrize("thickness", [0, 0.3])
@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_with_both_ends_near_shut_doors_nothing_jumps_and_each_hears_the_other_alike(thickness, depth):
    house = rooms.Building()
    for west, east in ((-9, -depth), (-depth, 0), (0, 9)):
        house.add_room("", (west + thickness, 0, 0), (east, 3, 5), wall_loss_db=90)
    for x in (-depth, 0):
        house.add_portal((x, 0, 2), (x, 2, 3), openness=0, closed_loss_db=30 if x else 20)
    walk = np.array([(x, 1, 2.5) for x in np.arange(-0.5, 5, 0.1)])
    (there, _), (back, _) = both_ways(house, walk, (-depth - 0.8, 1, 2.5))
    assert np.abs(np.diff(there)).max() <= 1.5 and back == approx(there, abs=0.1)


@pytest.mark.parametrize("seed, thickness", [(270, 0.3), (271, 0.5)])
def test_beside_two_shut_doors_in_thick_walls_each_end_hears_the_other_alike(seed, thickness):
    """These storeys have such a pair, where few do."""
    rng = np.random.default_rng(seed)
    storey = random_storey(rng, thickness)
    for walk in storey.walks(rng, 10):
        (there, _), (back, _) = both_ways(storey.house, walk, storey.point(rng))
        assert back == approx(there, abs=0.2)


@pytest.mark.parametrize("seed", range(8))
def test_the_ways_through_doors_are_the_same_however_a_building_is_turned(seed):
    heard = []
    for degrees in (0, 37):
        rng = np.random.default_rng(seed)
        house = random_storey(rng, thickness=seed % 2 * 0.3, degrees=degrees).house
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        points = rng.uniform((0, 0.1, 0), (20, 2.9, 16), (40, 3)) @ [(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)]
        heard.append([house.arrival(source, listener) for source in points[:5] for listener in points[5:]])
    # A floor leaks over the rectangle that bounds it, which does depend on the axes.
    apart = [decibels(a.gain / b.gain) for a, b in zip(*heard, strict=True) if a.walls == b.walls == 0]
    assert len(apart) > 20 and np.abs(apart).max() < 0.2


@pytest.mark.parametrize("seed", range(20))
def test_a_swinging_door_makes_no_jump(seed):
    rng = np.random.default_rng(seed)
    plan = random_building(rng)
    for door in plan.doors[:6]:
        source, listener = plan.point(rng), rng.normal(door.low, 1)
        gains = []
        for door.portal.openness in np.linspace(0, 1, 17):  # a door 1 m wide, whose edge moves 10 cm at a time
            gains.append(decibels(plan.house.arrival(source, listener).gain))
        assert np.diff(gains).min() > -0.2 and np.diff(gains).max() <= 1.5


@pytest.mark.parametrize("clearance", [0.03, 0.3, 1.5])
def test_walking_round_the_corner_of_a_room_makes_no_jump(clearance):
    house = rooms.Building()
    house.add_room("ell", floor=[(0, 0), (10, 0), (10, 4), (4, 4), (4, 10), (0, 10)], bottom=0, top=3)
    steps = np.arange(0, 5, 0.1)
    walk = np.array([(4 - clearance + s, 1, 4 - clearance) for s in steps[::-1]])
    walk = np.vstack([walk, walk[-2::-1, ::-1]])[:-15]
    heard = [house.arrival((3.9, 1, 9), point) for point in walk]
    assert heard[0].length == approx(math.hypot(0.1, 5) + math.dist((4, 1, 4), walk[0]))
    assert np.abs(np.diff(decibels([each.gain for each in heard]))).max() <= 1.5
    # It looks 1 m along the way. Round a right angle that point is 0.71 m off, and a step moves it 0.14 m across.
    assert turns(np.array([each.apparent_position for each in heard]) - walk).max() < math.degrees(0.2)


def test_between_two_doors_the_direction_glides():
    house = two_rooms()[0]
    house.add_portal((12, 0, 6.5), (12, 2, 7.5))
    walk = np.array([(14, 1, z) for z in np.arange(2, 7.9, 0.1)])
    heard = [house.arrival((10, 1, 5.25), point) for point in walk]
    assert heard[0].portals != heard[-1].portals
    assert turns(np.array([each.apparent_position for each in heard]) - walk).max() < 10
