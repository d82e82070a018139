"""The tree of buses, and ducking."""

import numpy as np
import pytest
from pytest import approx

from support import RATE, reference, signals
from support.driving import TICK, add, add_dc, advance, settle, ticks, why
from support.measure import assert_close, assert_silent, assert_smooth, db, from_db

LEFT, RIGHT = (-1, 0, 0), (1, 0, 0)


@pytest.fixture
def world(scene):
    return scene.add_bus("world")


@pytest.fixture
def menu(scene):
    return scene.add_bus("menu")


@pytest.fixture
def steps(scene, world):
    return scene.add_bus("steps", world)


def test_gains_multiply_down_the_tree(engine, scene, world, steps, menu):
    scene.play(add_dc(scene, bus=steps), LEFT)
    scene.play(add_dc(scene, bus=menu), RIGHT)
    before = advance(engine)
    scene.master_bus.gain, world.gain, steps.gain = 0.8, 0.5, 0.25
    assert_smooth(before, ticks(engine, 2))
    assert_close(settle(engine), [0.1, 0.8])


def test_a_muted_bus_frees_its_voices_and_keeps_time(make_engine):
    engine = make_engine(layout="mono", max_voices=1)
    scene = engine.scene
    world = scene.add_bus("world")
    scene.play(add(scene, signals.counter(RATE), bus=scene.add_bus("steps", world), priority=1))
    scene.play(add_dc(scene), gain=0.5)
    advance(engine)
    world.muted = True
    assert_close(settle(engine), 0.5)
    world.muted = False
    assert settle(engine)[0] == 9 * TICK


def test_the_world_can_pause_while_the_menu_plays(engine, scene, world, steps, menu):
    walking = scene.play(add(scene, signals.counter(RATE) / RATE, bus=steps), LEFT)
    scene.play(add_dc(scene, bus=menu), RIGHT)
    advance(engine)
    world.pause()
    assert_close(ticks(engine, 20)[TICK:], [0, 1])
    assert why(walking) == ("paused", "paused")
    world.resume()
    assert settle(engine)[0] * RATE == approx(5 * TICK, abs=257)


def test_a_sound_played_on_a_paused_bus_waits_and_starts_whole(engine, scene, world):
    world.pause()
    scene.play(add(scene, signals.impulse(64), bus=world), LEFT)
    assert_silent(ticks(engine, 3))
    world.resume()
    assert_close(advance(engine)[:, 0], signals.impulse(TICK))


def test_resuming_one_pause_leaves_the_others_in_force(engine, scene, world, steps):
    emitter = scene.play(add_dc(scene, bus=steps), LEFT)
    for order in ([emitter, world, steps], [steps, world, emitter]):
        for pausable in order:
            pausable.pause()
        for pausable in order:
            assert_silent(settle(engine))
            pausable.resume()
        assert_close(settle(engine), [1, 0])


def test_the_world_can_go_under_water_while_the_menu_stays_clear(engine, scene, world, steps, menu):
    samples = np.pad(signals.noise(1023), (1, 0))
    world.cutoff_hz, steps.cutoff_hz = 500, 3000
    scene.play(add(scene, samples, bus=steps), LEFT)
    scene.play(add(scene, samples, bus=menu), RIGHT)
    assert_close(ticks(engine, 2).T, [reference.low_pass(samples, 500), samples], 1e-5)


def test_a_bus_gain_counts_in_the_ranking(make_engine):
    engine = make_engine(layout="mono", max_voices=1)
    quiet = engine.scene.add_bus("quiet")
    quiet.gain = 0.1
    engine.scene.play(add_dc(engine.scene, bus=quiet))
    engine.scene.play(add_dc(engine.scene), gain=0.3)
    assert_close(advance(engine), 0.3)


def test_ducking_moves_evenly_in_decibels_at_its_attack_and_release(engine, scene, world, steps, menu):
    scene.duck(menu, by=world, depth_db=-20, attack=10 * TICK / RATE, release=20 * TICK / RATE)
    scene.play(add_dc(scene, bus=menu), LEFT)
    before = advance(engine)
    effect = scene.play(add_dc(scene, bus=steps), RIGHT)
    down = ticks(engine, 14)
    effect.stop()
    up = ticks(engine, 24)
    assert_smooth(before[:, 0], down[:, 0], up[:, 0])
    for output, step_db, count in [(down, -2, 10), (up, 1, 20)]:
        steps_db = np.diff(db(output[::TICK, 0]))
        first = int(abs(steps_db[0]) < 0.1)  # it may begin one update after the voice does
        assert_close(steps_db[first : first + count], step_db, 0.02)
    assert_close([down[-1, 0], up[-1, 0]], [0.1, 1], 1e-5)


@pytest.mark.parametrize("absence", ["out of range", "paused", "muted", "scheduled"])
def test_a_sound_that_is_not_heard_ducks_nothing(engine, scene, world, menu, absence):
    scene.duck(menu, by=world)
    scene.play(add_dc(scene, bus=menu), LEFT)
    position = (1e6, 0, 0) if absence == "out of range" else RIGHT
    effect = scene.play(add_dc(scene, bus=world), position, at_frame=RATE if absence == "scheduled" else None)
    world.muted = absence == "muted"
    if absence == "paused":
        effect.pause()
    assert_close(ticks(engine, 6), [1, 0])


def test_ducking_reaches_down_the_tree_and_a_second_call_replaces_the_first(engine, scene, world, steps, menu):
    scene.duck(world, by=menu, depth_db=-30, attack=0)
    scene.duck(world, by=menu, depth_db=-6, attack=0)
    scene.play(add_dc(scene, bus=steps), LEFT)
    scene.play(add_dc(scene, bus=menu), RIGHT)
    assert_close(settle(engine), [from_db(-6), 1], 1e-5)
    assert (world.duck_gain, world.gain) == (approx(from_db(-6)), 1)


def test_music_is_still_ducked_when_a_pause_of_the_whole_game_ends(mono):
    scene = mono.scene
    music, speech = scene.add_bus("music"), scene.add_bus("speech")
    scene.duck(music, by=speech, depth_db=-12)
    scene.play(add_dc(scene, bus=music))
    scene.play(add(scene, np.zeros(10 * RATE), bus=speech))
    ticks(mono, 30)
    scene.master_bus.pause()
    ticks(mono, 90)
    scene.master_bus.resume()
    assert ticks(mono, 20).max() == approx(from_db(-12), abs=1e-3)
