"""Binaural sound through buses: effects, sends, places and stems."""

import numpy as np
import pytest

import earful
from earful.effects import Band, Echo, Equalizer, Reverb
from earful.measure import head_responses
from support import RATE, signals
from support.binaural import above_db, place
from support.driving import TICK, add, add_tone, advance, ticks
from support.measure import assert_close, rms


@pytest.fixture
def ears():
    return earful.Engine(headphones=True, block_frames=64)  # shorter than what a filter rings on by


def late(frames):
    """An impulse so near the end of a tick that all of its response lies in the tails."""
    return np.roll(signals.impulse(frames), frames - 1)


def test_a_buss_effects_and_fader_come_after_the_head(ears):
    bus = ears.scene.add_bus("echoes", effects=[Echo(delay=2 * TICK / RATE, feedback=0, wet=1, dry=1)])
    bus.gain = 0.5
    ears.scene.play(add(ears.scene, late(TICK), bus=bus), place(-80))
    audio = ticks(ears, 5)
    for start in (TICK - 1, 3 * TICK - 1):
        assert_close(audio[start : start + TICK], head_responses(-80) / 2, 1e-4)


def test_a_send_is_taken_before_the_head(ears):
    def wet(engine):
        hall = engine.scene.add_bus("hall", effects=[Reverb()])
        engine.scene.play(add(engine.scene, signals.noise(TICK), sends={hall: 0.5}), place(70, 20, 3))
        return engine.run_stems(0.2, [hall])[1][hall]

    heard = wet(ears)
    assert rms(heard).min() > 1e-3
    assert_close(heard, wet(earful.Engine(block_frames=64)))


def test_a_placed_bus_is_heard_from_its_place_in_its_parent(ears):
    scene = ears.scene
    world = scene.add_bus("world", effects=[Equalizer([Band("peak", hz=1000, gain_db=0)])])
    radio = scene.add_bus("radio", world)
    radio.position = place(130, 30, 5)
    scene.play(add(scene, late(TICK), bus=radio))
    scene.play(add(scene, late(TICK), bus=world), place(-20))
    world.gain = 0.5
    assert_close(ticks(ears, 2)[TICK - 1 : -1], (head_responses(130, 30) + head_responses(-20)) / 2, 1e-4)


def test_a_placed_bus_between_two_listeners_is_shared_as_a_voice_is(ears):
    radio = ears.scene.add_bus("radio")
    radio.position = (2, 0, 0)
    ears.scene.set_listener((4, 0, 0), index=1)
    ears.scene.play(add(ears.scene, [1.0], bus=radio))
    left, right = advance(ears).T
    assert left.max() > 0.5
    assert_close(left, right)


CHANGES = {
    "it gains an effect": lambda scene, bus: setattr(bus, "effects", [Equalizer([Band("peak", hz=9000, gain_db=1)])]),
    "it is placed": lambda scene, bus: setattr(bus, "position", (0, 2, 0)),
    "it teleports": lambda scene, bus: setattr(bus, "position", (3, 0, 0)),
    "it is unplaced": lambda scene, bus: setattr(bus, "position", None),
    "the game switches": lambda scene, bus: setattr(scene, "headphones", False),
    "it is removed": lambda scene, bus: scene.remove_bus(bus),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("placed", [False, True])
def test_a_change_to_a_bus_does_not_click(ears, change, placed):
    bus = ears.scene.add_bus("world")
    if placed:
        bus.position = (-3, 0, 0)
    ears.scene.play(add_tone(ears.scene, 200, bus=bus), (-1, 0, 0))
    before = ticks(ears, 4)[TICK:]
    CHANGES[change](ears.scene, bus)
    assert above_db(np.concatenate([before, ticks(ears, 12)]), 2_000, RATE) < -45
