"""A bus pitched, faded, stopped and removed, and what is too quiet to duck one."""

import numpy as np
import pytest
from pytest import approx

import earful
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, ids, settle, ticks
from support.kinds import KINDS, start
from support.measure import assert_close, assert_silent, assert_smooth, frequency, from_db

every_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def engine():
    return earful.Engine(layout="mono")


@pytest.fixture
def world(scene):
    return scene.add_bus("world")


@pytest.fixture
def guns(scene, world):
    return scene.add_bus("guns", world)


@every_kind
def test_pitches_multiply_down_the_tree(engine, scene, world, guns, kind):
    emitter = start(scene, kind, signals.sine(1000, 4800), bus=guns)
    ticks(engine, 4)
    world.pitch, guns.pitch = 0.5, 1.5
    assert frequency(ticks(engine, 40)[-8192:, 0]) == approx(750, rel=1e-4)
    assert (world.pitch, guns.pitch, emitter.pitch) == (0.5, 1.5, 1)


@pytest.mark.parametrize("gain", [1, 0], ids=["heard", "virtual"])
@pytest.mark.parametrize("own_bus", [False, True])
def test_slow_motion_slows_time_from_when_it_is_set(engine, scene, world, guns, gain, own_bus):
    sound = add(scene, np.ones(20 * TICK), bus=None if own_bus else guns)
    emitter = scene.play(sound, gain=gain, bus=guns if own_bus else None)
    ticks(engine, 10)
    world.pitch = 0.25
    ticks(engine, 20)
    scene.update(0)
    assert emitter.info().cursor_frames == approx(15 * TICK, abs=TICK * gain + 1)
    ticks(engine, 16)
    assert emitter.info().state != "ended"
    world.pitch = 4
    ticks(engine, 3)
    assert emitter.info().state == "ended"


@every_kind
def test_a_bus_fades_in_a_straight_line(engine, scene, world, guns, kind):
    start(scene, kind, bus=guns)
    full = ticks(engine, 80)[-1]
    world.fade_to(0.2, 40 * TICK / RATE)
    output = ticks(engine, 44)[:, 0] / full
    assert_smooth(output)
    assert_close(output, np.interp(np.arange(len(output)), [0, 40 * TICK], [1, 0.2]), 0.025)
    assert (output[-1], world.gain) == approx((0.2, 0.2), abs=1e-4)


def test_setting_a_buses_gain_cancels_its_fade_and_a_second_fade_goes_on_from_the_first(engine, scene, world):
    scene.play(add_dc(scene, bus=world))
    world.fade_to(0, 20 * TICK / RATE)
    ticks(engine, 10)
    world.fade_to(1, 100)
    assert settle(engine) == approx(0.5, abs=0.06)
    world.gain = 0.25
    assert_close(ticks(engine, 20)[1024:], 0.25)


def test_a_bus_fades_up_from_silence_and_while_it_is_paused(engine, scene, world):
    world.gain = 0
    scene.play(add_dc(scene, bus=world))
    world.fade_to(1, 0.1)
    assert 0.3 < ticks(engine, 5)[-1] < 0.7
    assert_close(ticks(engine, 8)[-1], 1)


@every_kind
@pytest.mark.parametrize("fade", [0, 0.05])
def test_stopping_a_bus_stops_what_is_on_it_and_below_it(engine, scene, world, guns, kind, fade):
    doomed = [start(scene, kind, bus=guns), scene.play(add_dc(scene), bus=world)]
    doomed += [scene.play(add_dc(scene, bus=world), **options) for options in ({"gain": 0}, {"delay": 60})]
    doomed.append(scene.play(add_dc(scene, bus=world)))
    doomed[-1].pause()
    spared = scene.play(add_dc(scene, bus=guns), gain=0.125, bus=scene.master_bus)
    before = ticks(engine, 80)
    world.stop(fade)
    endings = []
    after = ticks(engine, 8, lambda tick: endings.extend(scene.endings()))
    assert_smooth(before, after)
    assert after[1200] == approx((before[-1] + 0.125) / 2 if fade else 0.125, abs=1e-3)
    assert {(ending.emitter.id, ending.why) for ending in endings} == {(each, "stopped") for each in ids(doomed)}
    assert scene.emitters() == [spared]
    scene.play(add_dc(scene, bus=guns))
    assert_close(advance(engine), 1.125)


def test_a_removed_bus_frees_its_name_and_its_handle_goes_stale(engine, scene, world, guns):
    assert scene.remove_bus(guns)
    assert not scene.remove_bus(guns)
    assert scene.buses() == [scene.master_bus, world]
    with pytest.raises(KeyError):
        scene.bus("guns")
    again = scene.add_bus("guns")
    assert again != guns
    guns.gain = 0
    assert again.gain == 1
    with pytest.raises(ValueError, match="bus"):
        add_dc(scene, bus=guns)
    assert scene.play(add_dc(scene), bus=guns).info().state == "ended"
    assert scene.last_refusal().kind == "removed"
    with pytest.raises(ValueError, match="bus"):
        scene.play(add_dc(scene)).bus = guns


@every_kind
def test_removing_a_bus_ends_its_emitters_and_moves_its_sounds_to_its_parent(engine, scene, world, guns, kind):
    pistols = scene.add_bus("pistols", guns)
    world.gain, guns.gain = 0.5, 0.25
    sound = add_dc(scene, bus=pistols)
    doomed = [start(scene, kind, bus=guns), scene.play(add_dc(scene), bus=guns), scene.play(sound)]
    scene.play(sound, bus=world)
    before = ticks(engine, 40)
    scene.remove_bus(guns)
    assert scene.buses() == [scene.master_bus, world]
    scene.add_bus("new").muted = True
    after = advance(engine)
    assert {(ending.emitter.id, ending.why) for ending in scene.endings()} == {
        (each, "removed") for each in ids(doomed)
    }
    assert_smooth(before[-1:], after)
    scene.play(sound)
    assert_close(advance(engine), 1)


def test_the_ducks_of_a_removed_bus_let_go(engine, scene, world):
    music = scene.add_bus("music")
    scene.duck(music, by=world, release=0.01)
    scene.play(add_dc(scene, bus=music))
    scene.play(add(scene, np.zeros(RATE), bus=world))
    before = ticks(engine, 20)
    assert before[-1] == approx(from_db(-12))
    scene.remove_bus(world)
    after = ticks(engine, 10)
    assert_smooth(before, after)
    assert_close(after[-1], 1)


def test_buses_can_be_added_and_removed_for_ever(scene):
    for _ in range(5000):
        assert scene.remove_bus(scene.add_bus("level"))
    with pytest.raises(ValueError, match="master"):
        scene.remove_bus(scene.master_bus)


@pytest.mark.parametrize(
    ("options", "voice_db", "ducks"),
    [({}, -74, False), ({}, -50, True), ({"threshold_db": -20}, -26, False), ({"threshold_db": -20}, -14, True)],
)
@pytest.mark.parametrize("by", ["distance", "gain", "trim", "bus"])
def test_only_a_voice_above_the_threshold_ducks(engine, scene, world, guns, options, voice_db, ducks, by):
    music, gain = scene.add_bus("music"), from_db(voice_db)
    scene.duck(music, by=world, **options)
    emitter = scene.play(add_dc(scene, bus=guns), (1 / gain if by == "distance" else 1, 0, 0))
    if by != "distance":
        setattr(guns if by == "bus" else emitter, "trim" if by == "trim" else "gain", gain)
    ticks(engine, 20)
    assert music.duck_gain == approx(from_db(-12) if ducks else 1)


def test_a_line_that_has_not_started_does_not_duck(engine, scene, world):
    music = scene.add_bus("music")
    scene.duck(music, by=world)
    scene.play(add_dc(scene, bus=world), delay=5)
    assert_silent(ticks(engine, 20))
    assert music.duck_gain == 1


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("pitch", lambda scene, bus: setattr(bus, "pitch", 0)),
        ("pitch", lambda scene, bus: setattr(bus, "pitch", np.nan)),
        ("gain", lambda scene, bus: bus.fade_to(-1, 1)),
        ("seconds", lambda scene, bus: bus.fade_to(0, np.inf)),
        ("fade", lambda scene, bus: bus.stop(-1)),
        ("threshold_db", lambda scene, bus: scene.duck(scene.add_bus("a"), bus, threshold_db=np.nan)),
    ],
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(engine, scene, world, name, call):
    scene.play(add_dc(scene, bus=world))
    with pytest.raises(ValueError, match=name):
        call(scene, world)
    assert_close(ticks(engine, 4), 1, 0)
