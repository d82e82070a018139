"""Shapes, the rooms that portals find, what rooms are made of, and what is refused."""

import math
import pickle

import numpy as np
import pytest
import shapely
from pytest import approx

from earful import rooms
from rooms.buildings import decibels, two_rooms

ELL = [(0, 0), (10, 0), (10, 4), (4, 4), (4, 10), (0, 10)]


def eyring(volume, surface, absorption):
    return 0.161 * volume / (-surface * np.log(1 - np.asarray(absorption)))


def test_decay_follows_eyring_in_each_band():
    hall = rooms.Building().add_room("hall", (12, 5, 8), (0, 0, 0), absorption=(0.05, 0.1, 0.3))
    assert (hall.volume, hall.surface) == (480, 392)
    assert hall.decay == approx(eyring(480, 392, (0.05, 0.1, 0.3)), rel=1e-3)
    assert hall.wet**2 == approx(16 * math.pi * 0.9 / (392 * 0.1))


def test_each_surface_counts_by_its_area():
    house, known = rooms.Building(), rooms.materials()
    room = house.add_room(
        "ell", floor=ELL[::-1], bottom=-3, top=0, absorption="brick", floor_absorption="carpet", ceiling_absorption=0.5
    )
    mean = (120 * np.array(known["brick"]) + 64 * np.array(known["carpet"]) + 64 * 0.5) / 248
    assert room.decay == approx(eyring(192, 248, mean), rel=1e-3)


def test_decay_and_wet_can_be_overridden_and_given_back():
    _, hall, _, _ = two_rooms()
    decay, wet = hall.decay, hall.wet
    hall.decay = eyring(480, 392, 0.3)
    assert hall.wet**2 == approx(16 * math.pi * 0.7 / (392 * 0.3), rel=2e-3)
    hall.decay, hall.wet = (3, 2, 1), 0.25
    assert (hall.decay, hall.wet) == ((3, 2, 1), 0.25)
    hall.decay = hall.wet = None
    assert (hall.decay, hall.wet) == (decay, wet)


def test_a_room_that_absorbs_everything_does_not_ring():
    room = rooms.Building().add_room("booth", (0, 0, 0), (2, 2, 2), absorption=1)
    assert (room.decay, room.wet) == ((0, 0, 0), 0)


@pytest.mark.parametrize("seed", range(12))
def test_a_jagged_room_holds_what_its_polygon_holds_and_sound_keeps_inside_it(seed):
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 6 + 3 * seed, endpoint=False)
    floor = rng.uniform(3, 12, (len(angles), 1)) * np.c_[np.cos(angles), np.sin(angles)]
    floor = floor.round() if seed < 4 else floor
    polygon, house = shapely.Polygon(floor), rooms.Building()
    room = house.add_room("cave", floor=floor, bottom=0, top=3, wall_loss_db=100)
    assert room.volume == approx(3 * polygon.area)

    points = rng.uniform(-12, 12, (150, 2))
    points = points[shapely.distance(polygon.boundary, shapely.points(points)) > 0.05]
    inside = shapely.contains_xy(polygon, points)
    assert [house.room_at((x, 1, z)) == room for x, z in points] == inside.tolist()
    for a, b in zip(points[inside], points[inside][1:], strict=False):
        heard = house.arrival((a[0], 1, a[1]), (b[0], 1, b[1]))
        assert polygon.buffer(1e-3).contains(shapely.LineString(np.array(heard.route)[:, ::2]))
        assert (heard.length == approx(math.dist(a, b))) == polygon.contains(shapely.LineString([a, b]))


def test_what_stands_on_a_floor_is_in_the_room_above():
    house, hall, _, _ = two_rooms()
    cellar = house.add_room("cellar", floor=ELL, bottom=-3, top=0)
    assert [house.room_at((1, y, 1)) for y in (0, -0.1, -3, -3.1, 5.1)] == [hall, cellar, cellar, None, None]


def test_portals_find_their_rooms():
    house, hall, study, door = two_rooms()
    cellar = house.add_room("cellar", floor=ELL, bottom=-3, top=0)
    tower = house.add_room("tower", floor=[(30, 0), (34, 4), (30, 8)], bottom=0, top=9)
    assert set(door.rooms) == {hall, study}
    assert set(house.add_portal((1, 0, 3), (3, 0, 6)).rooms) == {hall, cellar}
    assert house.add_portal((12, 3.5, 1), (12, 4.5, 2)).rooms == (hall, None)
    assert house.add_portal((31, 1, 1), (32, 2, 2)).rooms == (tower, None)


@pytest.mark.parametrize("near, far", [(5, 5), (5.3, 5.3), (5.15, 5.15), (5, 5.3), (4.9, 5.4)])
def test_a_portal_bridges_a_thick_wall_wherever_in_it_it_is_given(near, far):
    house = rooms.Building()
    west, east = house.add_room("west", (0, 0, 0), (5, 3, 5)), house.add_room("east", (5.3, 0, 0), (9, 3, 5))
    door = house.add_portal((near, 0, 2), (far, 2, 3))
    assert set(door.rooms) == {west, east} and house.room_at((5.15, 1, 2.5)) in (west, east)
    xs = np.arange(3, 8, 0.05)
    assert house.gains((1, 1, 2.5), [(x, 1, 2.5) for x in xs]) == approx(1 / (xs - 1))
    assert house.remove_room(west) and door.rooms == (east, None) and house.room_at((5.15, 1, 2.5)) is None
    assert house.arrival((1, 1, 2.5), (7, 1, 2.5)).gain == approx(1 / 6)


def test_a_stairwell_bridges_a_thick_floor():
    house = rooms.Building()
    house.add_room("down", floor=ELL, bottom=0, top=3)
    house.add_room("up", floor=ELL, bottom=3.3, top=6)
    stairs = house.add_portal((1, 3.3, 1), (3, 3.3, 8))
    for z in (1.5, 3.9, 4.1, 7):
        heard = house.arrival((2, 1, z), (2, 5, z))
        assert (heard.gain, heard.portals) == (approx(1 / 4), [stairs])


def test_portals_follow_rooms_that_come_and_go():
    house, hall, study, door = two_rooms()
    window = house.add_portal((20, 1, 1), (20, 2, 2))
    assert house.remove_room(study) and not house.remove_room(study)
    assert door.rooms == (hall, None) and house.portals == [door]
    with pytest.raises(ValueError, match="the portal is not in this building"):
        window.openness = 0
    assert (repr(study), repr(window)) == ("<Room, removed>", "<Portal, removed>")

    porch = house.add_room("porch", (12, 0, 2), (14, 3, 5))
    assert set(door.rooms) == {hall, porch}
    assert house.remove_portal(door) and not house.remove_portal(door)
    assert decibels(house.arrival((11, 1, 3.5), (13, 1, 3.5)).transmission) == approx(-35)


def test_a_big_building_keeps_finding_its_rooms_as_they_come_and_go():
    house, rng = rooms.Building(), np.random.default_rng(0)
    built = {}
    for x, z in [*np.ndindex(15, 15), *rng.integers(0, 15, (400, 2)).tolist()]:
        if (x, z) in built:
            assert house.remove_room(built.pop((x, z)))
        else:
            built[x, z] = house.add_room("cell", (x, 0, z), (x + 1, 1, z + 1))
    assert all(house.room_at((x + 0.5, 0.5, z + 0.5)) == built.get((x, z)) for x, z in np.ndindex(15, 15))


BOX = {"corner": (30, 0, 0), "opposite": (35, 3, 5)}
BAD_ROOMS = [
    ({"corner": (30, 0, 0), "opposite": (35, 0, 5)}, "no volume"),
    ({"corner": (30, 0, 0), "opposite": (30, 3, 5)}, "no volume"),
    ({"floor": [(30, 0), (31, 1), (32, 2)], "bottom": 0, "top": 3}, "no volume"),
    ({"floor": ELL, "bottom": 9, "top": 6}, "no volume"),
    ({"floor": [(30, 0), (34, 4), (34, 0), (30, 4)], "bottom": 0, "top": 3}, "crosses or touches itself"),
    ({"floor": [(30, 0), (34, 0)], "bottom": 0, "top": 3}, "from 3 to 128 vertices"),
    ({"floor": np.zeros((129, 2)), "bottom": 0, "top": 3}, "from 3 to 128 vertices"),
    ({"corner": (11, 4, 7), "opposite": (15, 6, 12)}, 'overlaps room "hall"'),
    ({"corner": (13, 1, 1), "opposite": (14, 2, 2)}, 'overlaps room "study"'),
    ({"corner": (12, 0, 0), "opposite": (20, 3, 8)}, 'overlaps room "study"'),
    ({"corner": (20, 0, 1.5), "opposite": (24, 3, 8)}, r"portal from \(20, 1, 1\).* only a part"),
    ({"corner": (30, math.nan, 0), "opposite": (35, 3, 5)}, "coordinates must be"),
    ({"corner": (30, 0, 0), "opposite": (2e7, 3, 5)}, "coordinates must be"),
    (BOX | {"absorption": 0}, "absorption must be from 0.001 to 1"),
    (BOX | {"floor_absorption": (0.1, 0.1, 2)}, "floor_absorption must be"),
    (BOX | {"wall_loss_db": -1}, "wall_loss_db must be"),
    (BOX | {"decay": 21}, "decay must be"),
    (BOX | {"wet": math.inf}, "wet must be"),
]
BAD_PORTALS = [
    ((6, 0, 3), (6, 2, 4), {}, "in no wall"),
    ((11.8, 0, 5), (11.8, 2, 6), {}, "in no wall"),
    ((20.3, 0, 5), (20.3, 2, 6), {}, "in no wall"),
    ((0, 0, 7), (0, 2, 9), {}, "in no wall"),
    ((50, 0, 3), (50, 2, 4), {}, "in no wall"),
    ((12, 2, 5), (12, 4, 6), {}, 'only a part of it opens into room "study"'),
    ((12, 1, 5), (12, 1, 6), {}, "no area"),
    ((12, 0, 5), (12, 2, math.nan), {}, "coordinates must be"),
    ((12, 0, 5), (12, 2, 6), {"openness": 1.5}, "openness must be"),
    ((12, 0, 5), (12, 2, 6), {"closed_loss_db": -20}, "closed_loss_db must be"),
]


@pytest.fixture
def unchanged():
    house = two_rooms()[0]
    house.add_portal((20, 1, 1), (20, 2, 2))

    def state():
        return house.rooms, [portal.rooms for portal in house.portals], house.arrival((1, 1, 1), (22, 1, 5))

    before = state()
    yield house
    assert state() == before


@pytest.mark.parametrize("arguments, cause", BAD_ROOMS)
def test_a_bad_room_is_refused_by_name_and_changes_nothing(unchanged, arguments, cause):
    with pytest.raises(ValueError, match=f'room "attic": .*{cause}'):
        unchanged.add_room("attic", **arguments)


@pytest.mark.parametrize("corner, opposite, options, cause", BAD_PORTALS)
def test_a_bad_portal_is_refused_by_name_and_changes_nothing(unchanged, corner, opposite, options, cause):
    with pytest.raises(ValueError, match=f"the portal from .*: .*{cause}"):
        unchanged.add_portal(corner, opposite, **options)


def test_other_mistakes_are_named(unchanged):
    with pytest.raises(ValueError, match=r'no material "cheese".*concrete'):
        unchanged.add_room("attic", **BOX, absorption="cheese")
    with pytest.raises(ValueError, match="absorption must be one number, or three"):
        unchanged.add_room("attic", **BOX, absorption=(0.1, 0.2))
    with pytest.raises(TypeError, match="either two opposite corners, or floor"):
        unchanged.add_room("attic", **BOX, top=3)
    with pytest.raises(ValueError, match=r'room "a\\x00\\x1b": it overlaps'):
        unchanged.add_room("a\0\x1b", (1, 1, 1), (2, 2, 2))
    with pytest.raises(ValueError, match="openness must be from 0 to 1"):
        unchanged.portals[0].openness = math.nan
    with pytest.raises(ValueError, match="listener must be finite"):
        unchanged.arrival((0, 0, 0), (0, math.inf, 0))
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(unchanged)
    assert not rooms.Building().remove_room(unchanged.rooms[0])
