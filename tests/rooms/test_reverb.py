"""How rooms ring, judged by the rendered samples."""

import math

import numpy as np
import pytest
from pytest import approx

from earful import Rolloff, measure, rooms
from rooms.buildings import two_rooms
from rooms.rendering import band, click, energy, engine_in, listen, mid_energy, response, split
from support import RATE
from support.driving import TICK, add, add_dc, ticks
from support.measure import assert_smooth


def power_db(ratio):
    return 10 * np.log10(ratio)


def shoebox(size, **options):
    house = rooms.Building()
    return house, house.add_room("box", (0, 0, 0), size, **options)


@pytest.mark.parametrize(
    "size, absorption",
    [((4, 2.5, 3), (0.15, 0.2, 0.3)), ((12, 5, 8), (0.08, 0.1, 0.2)), ((40, 18, 25), (0.2, 0.25, 0.4))],
)
def test_the_rendered_decay_is_within_15_percent_of_eyrings(size, absorption):
    x, y, z = size
    expected = 0.161 * x * y * z / (-2 * (x * y + y * z + z * x) * np.log(1 - np.array(absorption)))
    tail = split(response(shoebox(size, absorption=absorption)[0], (1, 1, 1), (3, 1.5, 2), 1.1 * expected[0]))[1]
    found = [measure.decay_time(band(tail, *edges)) for edges in ((50, 100), (800, 1250), (10_000, 16_000))]
    assert found == approx(expected, rel=0.15)


@pytest.mark.parametrize("distance", [1, 4, 16])
def test_the_reverb_is_as_loud_everywhere_so_a_far_source_is_mostly_reverb(distance):
    house, _ = shoebox((24, 8, 12), absorption=0.2)
    direct, tail = split(response(house, (2, 2, 6), (2 + distance, 2, 6), 1.5))
    assert energy(direct) == approx(1 / distance**2, rel=0.01)
    assert power_db(mid_energy(tail)) == approx(power_db(16 * math.pi * 0.8 / (1152 * 0.2)), abs=1)


def test_a_sound_that_carries_further_keeps_its_ratio_of_direct_to_reverb():
    house, _ = shoebox((24, 8, 12), absorption=0.3)
    ratios = []
    for rolloff in (Rolloff.inverse(), Rolloff.inverse(3), Rolloff.inverse(20)):
        direct, tail = split(response(house, (2, 2, 6), (10, 2, 6), 0.5, rolloff=rolloff))
        ratios.append(energy(direct) / energy(tail))
    assert ratios == approx([ratios[0]] * 3, rel=1e-3)


def test_overrides_are_heard():
    house, room = shoebox((12, 5, 8), decay=0.5, wet=0.1)
    tail = split(response(house, (1, 1, 1), (5, 1, 5), 0.8))[1]
    assert measure.decay_time(band(tail, 500, 2000)) == approx(0.5, rel=0.15)
    assert power_db(mid_energy(tail)) == approx(-20, abs=1)
    room.wet = 0
    assert energy(split(response(house, (1, 1, 1), (5, 1, 5), 0.2))[1]) == 0


def test_outdoors_is_dry():
    assert energy(split(response(two_rooms()[0], (-30, 1, 0), (-33, 1, 0), 0.2))[1]) == 0


def test_the_hall_next_door_rings_through_its_doorway():
    house, hall, study, door = two_rooms()
    study.wet = 0
    tail = response(house, (4, 1, 3.5), (16, 1, 3.5), 2)[RATE // 50 :]
    assert measure.decay_time(band(tail, 500, 2000)) == approx(hall.decay.mid, rel=0.15)
    assert energy(tail[:, 0]) > 20 * energy(tail[:, 1])  # the doorway is on the left
    # A door of 2 square metres fills this share of the sphere from 4 m.
    assert power_db(mid_energy(tail)) == approx(power_db(hall.wet**2 * 2 / (4 * math.pi * 4**2)), abs=1.5)

    door.openness = 0
    shut = response(house, (4, 1, 3.5), (16, 1, 3.5), 2)[RATE // 50 :]
    assert power_db(energy(band(shut, 100, 400)) / energy(band(tail, 100, 400))) == approx(-20, abs=1)


def test_what_comes_through_the_door_rings_in_the_listeners_room():
    house, hall, study, _ = two_rooms()
    study.wet = 0
    tail = response(house, (16, 1, 3.5), (4, 1, 3.5), 2)[RATE // 200 :]
    assert power_db(mid_energy(tail)) == approx(power_db(hall.wet**2 * 2 / (4 * math.pi * 4**2)), abs=1)


def test_the_buses_gain_and_mute_reach_the_reverb():
    house, _ = shoebox((12, 5, 8))
    energies = []
    for gain in (1, 0.5):
        engine = engine_in(house, (5, 1, 5))
        world = engine.scene.add_bus("world")
        steps = engine.scene.add_bus("steps", world)
        house.attach(engine.scene, bus=world)
        world.gain = steps.gain = gain
        click(engine, (1, 1, 1), bus=steps)
        energies.append(energy(split(listen(engine, 0.3))[1]))
    assert energies[1] == approx(energies[0] / 16, rel=1e-3)
    world.muted = True
    assert energy(listen(engine, 0.1)[2 * TICK :]) == 0


@pytest.mark.parametrize("openness", [1, 0.5, 0])
@pytest.mark.parametrize("who", ["listener", "source"])
def test_the_whole_level_makes_no_jump_on_a_walk_through_the_door(who, openness):
    """The energy of a click's response is the level of a steady sound, without its noise."""
    house, hall, study, _ = two_rooms(openness=openness)
    hall.decay, study.decay = 0.2, 0.1
    hall.wet, study.wet = 1.1, 0.5
    levels = []
    for x in np.arange(11.05, 13.6, 0.1):
        ends = (x, 1, 3.7), (7, 1, 5)
        direct, tail = split(response(house, *(ends if who == "source" else ends[::-1]), 0.16))
        levels.append(power_db(mid_energy(np.concatenate([direct, tail]))))
    assert levels[0] - levels[-1] > 8 and np.abs(np.diff(levels)).max() <= 1.5


def row_of_rooms(count):
    house = rooms.Building()
    made = [house.add_room(str(k), (6 * k, 0, 0), (6 * k + 6, 4, 6), decay=0.6) for k in range(count)]
    for k in range(1, count):
        house.add_portal((6 * k, 0, 2), (6 * k, 2, 4))
    return house, made


def test_the_reverbs_follow_the_listener_from_room_to_room_with_no_click():
    house, made = row_of_rooms(8)
    engine = engine_in(house, (3, 1, 3), reverbs=3)
    hum = add(engine.scene, np.sin(2 * np.pi * np.arange(1200) / 1200), loop=True)  # 40 Hz
    for k in range(8):
        engine.scene.play(hum, (6 * k + 3, 1, 1), fade_in=0.2)
    served = []

    def walk(tick):
        at = (3 + tick * 0.035, 1, 3)
        served.append(house.room_at(at) in house.attach_info(engine.scene).reverbs.values())
        engine.scene.set_listener(at)

    output = ticks(engine, 1200, walk)
    assert all(served[1:]) and made[0] not in house.attach_info(engine.scene).reverbs.values()
    assert_smooth(output)
    assert np.abs(np.diff(output, 2, axis=0)).max() < 1e-3 * np.abs(output).max()


def test_a_tail_is_not_cut_for_another_room():
    house, made = row_of_rooms(2)
    alone, crowded = (engine_in(house, (5, 1, 3), reverbs=1) for _ in range(2))
    for engine in (alone, crowded):
        click(engine, (3, 1, 3))
        listen(engine, 0.05)
    crowded.scene.play(add(crowded.scene, np.zeros(256), loop=True), (9, 1, 3))  # it bids, and adds nothing
    whole, shared = listen(alone, 0.8), listen(crowded, 0.8)
    assert list(house.attach_info(crowded.scene).reverbs.values()) == [made[1]]
    assert power_db(energy(shared - whole) / energy(whole) + 1e-20) < -35


def test_a_removed_rooms_tail_rings_out():
    house, room = shoebox((12, 5, 8))
    kept, removed = (engine_in(house, (5, 1, 5)) for _ in range(2))
    for engine in (kept, removed):
        click(engine, (1, 1, 1))
        listen(engine, 0.1)
    expected = listen(kept, 0.4)
    house.remove_room(room)
    assert listen(removed, 0.4) == approx(expected, abs=1e-7) and energy(expected) > 0.01


def test_a_voice_keeps_its_own_sends_beside_the_rooms():
    house, _ = shoebox((12, 5, 8), wet=0)
    engine = engine_in(house, (5, 1, 1), "mono")
    aux = engine.scene.add_bus("aux")
    engine.scene.play(add_dc(engine.scene, sends={aux: 0.5}), (1, 1, 1))
    assert ticks(engine, 5)[-1] == approx(1 / 4 + 0.5 / 2)
