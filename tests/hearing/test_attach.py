"""A radio in the next room, judged by the rendered samples. The listener faces -Z, which is the level's -y."""

import gc
import math

import numpy as np
import pytest
from pytest import approx

import earful
from earful import hearing
from support import driving

RADIUS = 40
RADIO = (-4, 0, -4)
# From the radio to the jamb at (3, -2), across to (3, -1), and on to the listener at the origin.
THROUGH_THE_DOORWAY = math.hypot(7, 2) + 1 + math.hypot(3, 1)
FULLY_BLOCKED_GAIN = 0.3


@pytest.fixture
def level():
    level = hearing.Level()
    level.add_rectangle((-500, -2), (3, -1))
    level.add_rectangle((4, -2), (500, -1))
    level.add_door((3, -1.5), (4, -1.5), loss=0.5, open=True)
    return level


@pytest.fixture
def engine(level):
    engine = earful.Engine()
    level.attach(engine.scene, RADIUS)
    return engine


def play(engine, position=RADIO):
    return engine.scene.play(driving.add_dc(engine.scene), position)


def settled(engine):
    return driving.ticks(engine, 40)[-1]


def in_the_open(direction, distance):
    """What a scene with no provider makes of a sound there."""
    engine = earful.Engine()
    play(engine, np.array(direction) / np.linalg.norm(direction) * distance)
    return settled(engine)


def test_a_radio_on_the_left_is_heard_through_the_doorway_on_the_right_from_its_first_sample(engine):
    play(engine)
    left, right = driving.advance(engine)[0]
    assert right > 2 * left
    assert math.hypot(left, right) == approx(1 / THROUGH_THE_DOORWAY, rel=1e-3)
    assert settled(engine) == approx(in_the_open((3, 0, -1), THROUGH_THE_DOORWAY), abs=1e-4)


def test_closing_the_door_blocks_the_radio_by_its_loss_and_opening_it_clears_it(engine, level):
    radio = play(engine)
    clear = settled(engine)
    level.doors[0].open = False
    assert settled(engine) == approx(clear * (1 + FULLY_BLOCKED_GAIN) / 2, rel=1e-3)
    assert radio.info().blocked == approx(0.5)
    level.doors[0].open = True
    assert settled(engine) == approx(clear, rel=1e-3)


def test_a_radio_with_no_way_round_is_fully_blocked_and_a_radius_away(engine, level):
    level.add_rectangle((3, -2), (4, -1))
    play(engine)
    assert settled(engine) == approx(in_the_open(RADIO, RADIUS) * FULLY_BLOCKED_GAIN, rel=1e-3)


@pytest.mark.parametrize("position", [(2, 1, 3), (300, 0, 5), (-2, 0, -1)], ids=["near", "far", "on the wall"])
def test_a_sound_in_plain_view_is_left_alone(engine, position):
    play(engine, position)
    assert settled(engine) == approx(in_the_open(position, math.hypot(*position)), rel=1e-4)


def test_removing_the_wall_puts_the_radio_back_in_its_place(engine, level):
    play(engine)
    settled(engine)
    level.remove_wall(level.walls[0])
    assert settled(engine) == approx(in_the_open(RADIO, math.hypot(*RADIO)), rel=1e-3)


def test_a_listener_above_the_plane_keeps_its_height(engine):
    engine.scene.set_listener((0, 5, 0))
    play(engine)
    assert np.linalg.norm(settled(engine)) == approx(1 / math.hypot(THROUGH_THE_DOORWAY, 5), rel=1e-3)


def test_the_sound_does_not_jump_as_the_radio_comes_into_view(engine):
    play(engine, (3.5, 0, -6))
    settled(engine)
    walk = driving.ticks(engine, 200, lambda tick: engine.scene.set_listener((tick * 0.0175, 0, 0)))
    assert np.abs(np.diff(walk[:: driving.TICK], axis=0)).max() < 0.002
    assert settled(engine) == approx(in_the_open((0.0175, 0, -6), 6), rel=1e-3)


def test_of_two_listeners_the_one_with_the_shorter_way_counts(engine):
    engine.scene.set_listener((-15, 0, 0))
    engine.scene.set_listener((0, 0, 0), index=1)
    play(engine)
    assert np.linalg.norm(settled(engine)) == approx(1 / THROUGH_THE_DOORWAY, rel=1e-3)


def test_it_keeps_to_the_query_budget(engine):
    engine.scene.occlusion.budget = 3
    for _ in range(20):
        play(engine)
    driving.ticks(engine, 10)
    assert engine.scene.occlusion.queries == 30


def test_the_scene_keeps_the_level_until_its_provider_is_replaced():
    engine, level = earful.Engine(), hearing.Level()
    level.add_rectangle((-500, -2), (500, -1))
    level.attach(engine.scene, RADIUS)
    del level
    gc.collect()
    radio = play(engine)
    settled(engine)
    assert radio.info().blocked == 1
    engine.scene.occlusion.provider = None
    assert settled(engine) == approx(in_the_open(RADIO, math.hypot(*RADIO)), rel=1e-3)
