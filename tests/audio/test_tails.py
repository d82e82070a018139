"""The ranking goes by the loudest part of a one-shot that is still to come."""

import numpy as np
import pytest

import earful
from earful import Layer
from support import RATE
from support.driving import add, add_dc, heard, ids, ticks

AHEAD = (0, 0, -1)


def gunshot(seconds=2):
    """Only its attack is positive, so a mix shows whether an attack is in it. The tail falls by 60 dB."""
    samples = -0.1 * np.geomspace(1, 1e-3, int(seconds * RATE))
    samples[:200] = 1
    return samples


def attacks_heard(engine, sound, shots=30, **options):
    count = 0
    for _ in range(shots):
        engine.scene.play(sound, AHEAD, **options)
        count += ticks(engine, 9).max() > 0.3
    return count


@pytest.mark.parametrize("pitch", [0.5, 1, 2])
@pytest.mark.parametrize("limit", ["max_instances", "max_voices"])
@pytest.mark.parametrize("blended", [False, True], ids=["clip", "layer"])
def test_every_shot_of_an_automatic_weapon_is_heard(limit, pitch, blended):
    engine = earful.Engine(layout="mono", max_voices=4 if limit == "max_voices" else 64)
    shot = add(engine.scene, gunshot(), max_instances=4 if limit == "max_instances" else None)
    sound = engine.scene.add_blend([Layer(shot)]) if blended else shot
    assert attacks_heard(engine, sound, pitch=pitch) == 30


def test_every_shot_of_a_limited_blend_is_heard():
    engine = earful.Engine(layout="mono")
    layers = [Layer(add(engine.scene, gunshot(), gain=0.5)) for _ in range(2)]
    assert attacks_heard(engine, engine.scene.add_blend(layers, max_instances=3)) == 30


def test_a_dead_tail_gives_way_to_a_quiet_loop_and_a_seek_takes_the_voice_back():
    engine = earful.Engine(max_voices=1)
    scene = engine.scene
    shot, hum = scene.play(add(scene, gunshot())), scene.play(add_dc(scene), gain=0.02)
    ticks(engine, 2)
    assert heard(scene) == ids([shot])
    ticks(engine, 100)
    assert heard(scene) == ids([hum])
    shot.seek(0)
    ticks(engine, 1)
    assert heard(scene) == ids([shot])


@pytest.mark.parametrize(
    "samples",
    [np.geomspace(1e-3, 1, RATE), np.r_[np.ones(200), np.zeros(RATE), np.ones(200)], np.full(RATE, 0.001)],
    ids=["a swell", "a second bang", "a steady clip, however quiet"],
)
def test_what_has_its_loudest_part_to_come_keeps_its_voice(samples):
    engine = earful.Engine(max_voices=1)
    first = engine.scene.play(add(engine.scene, samples))
    engine.scene.play(add_dc(engine.scene), gain=0.7)
    for _ in range(90):
        ticks(engine, 1)
        assert heard(engine.scene) == ids([first])


def test_a_loop_ranks_as_loud_all_through_its_pass():
    engine = earful.Engine(max_voices=1)
    loop = engine.scene.play(add(engine.scene, gunshot(0.5), loop=True))
    engine.scene.play(add_dc(engine.scene), gain=0.7)
    for _ in range(100):
        ticks(engine, 1)
        assert heard(engine.scene) == ids([loop])


def test_a_tail_that_was_never_heard_does_not_outrank_a_loop_either():
    engine = earful.Engine(max_voices=1)
    scene = engine.scene
    alarm = scene.play(add_dc(scene, priority=1))
    scene.play(add(scene, gunshot()))
    hum = scene.play(add_dc(scene), gain=0.05)
    ticks(engine, 100)
    alarm.stop()
    ticks(engine, 2)
    assert heard(scene) == ids([hum])


@pytest.mark.parametrize("gain", [1, 0.001])
def test_with_voices_to_spare_a_tail_plays_out_at_its_own_level(gain):
    engine, samples = earful.Engine(layout="mono"), gunshot(0.5)
    engine.scene.play(add(engine.scene, samples), gain=gain)
    np.testing.assert_allclose(ticks(engine, 47)[: len(samples), 0], gain * samples, rtol=1e-5)


def test_priority_still_beats_loudness_in_a_tail():
    engine = earful.Engine(max_voices=1)
    line = engine.scene.play(add(engine.scene, gunshot(), priority=1))
    engine.scene.play(add_dc(engine.scene))
    ticks(engine, 150)
    assert heard(engine.scene) == ids([line])
