"""Many plays of one sound: limits, cooldown and variation."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from earful import Clip
from support import RATE, signals
from support.driving import TICK, add, add_dc, add_tone, advance, heard, ids, settle, ticks, why
from support.measure import assert_close, db, frequency


@pytest.mark.parametrize("steal", ["quietest", "oldest", "newest"])
def test_ten_copies_limited_to_two_are_twice_as_loud_and_leave_the_other_voices(make_engine, steal):
    engine = make_engine(max_voices=4)
    scene = engine.scene
    limited, other = add_dc(scene, max_instances=2, steal=steal), add_dc(scene)
    for sound, position in [(limited, (-1, 0, 0))] * 10 + [(other, (100, 0, 0))] * 2:
        scene.play(sound, position)
    assert_close(ticks(engine, 3), [2, 0.02])


@pytest.mark.parametrize(("steal", "kept"), [("quietest", [0, 2]), ("oldest", [2, 3]), ("newest", [0, 1])])
@pytest.mark.parametrize("together", [True, False])
def test_the_policy_names_the_instance_that_gives_way(mono, steal, kept, together):
    scene, gains, emitters = mono.scene, np.array([0.5, 0.01, 1, 0.1]), []
    sound = add_dc(scene, max_instances=2, steal=steal)
    for filler in [scene.play(sound) for _ in range(7)][::-1]:  # so that the order of slots is not that of age
        filler.stop()
    advance(mono)
    for gain in gains:
        emitters.append(scene.play(sound, gain=gain))
        if not together:
            advance(mono)
    assert_close(settle(mono), gains[kept].sum())
    assert heard(scene) == ids(emitters[index] for index in kept)
    assert sum(why(emitter) == ("virtual", "instance_limit") for emitter in emitters) == 2


def test_an_instance_that_gave_way_comes_back_when_there_is_room(mono):
    sound = add_dc(mono.scene, max_instances=1, steal="oldest")
    mono.scene.play(sound, gain=0.25)
    newer = mono.scene.play(sound)
    advance(mono)
    newer.stop()
    assert_close(settle(mono), 0.25)


@pytest.mark.parametrize("absence", ["inaudible", "paused", "scheduled"])
def test_an_instance_that_is_not_heard_does_not_use_up_the_limit(mono, absence):
    sound = add_dc(mono.scene, max_instances=1, steal="oldest")
    mono.scene.play(sound, gain=0.25)
    newer = mono.scene.play(sound, gain=absence != "inaudible", at_frame=RATE if absence == "scheduled" else None)
    if absence == "paused":
        newer.pause()
    assert_close(ticks(mono, 3), 0.25)


def test_a_cooldown_refuses_starts_for_its_length_of_audio_time(mono):
    scene = mono.scene
    sound = add(scene, signals.impulse(8), cooldown=3.5 * TICK / RATE)
    pieces = []
    for _ in range(12):
        scene.update(0)  # reads the clock
        scene.play(sound)
        scene.play(sound)
        pieces.append(advance(mono))
    assert [piece.sum() for piece in pieces] == [1, 0, 0, 0] * 3
    assert (scene.stats().refused, scene.last_refusal().kind) == (21, "cooldown")


def test_a_cooldown_lets_scheduled_starts_through_that_lie_far_enough_apart(mono):
    sound = add(mono.scene, signals.impulse(8), cooldown=1000 / RATE)
    for frame in (0, 500, 1500, 3000):
        mono.scene.play(sound, at_frame=frame)
    assert np.flatnonzero(ticks(mono, 8)).tolist() == [0, 1500, 3000]


def test_variation_is_even_over_its_range(make_engine):
    scene = make_engine(max_voices=1000).scene
    sound = add_dc(scene, gain=0.5, pitch=2, gain_variation_db=6, pitch_variation_semitones=3)
    for _ in range(1000):
        scene.play(sound)
    scene.update(0.01)
    gains = db([voice.gain / 0.5 for voice in scene.voices()]) / 6
    pitches = 12 * np.log2([voice.pitch / 2 for voice in scene.voices()]) / 3
    for draws in (gains, pitches):
        assert np.abs(draws).max() <= 1 + 1e-4
        assert_close(np.sort(draws), np.linspace(-1, 1, 1000), 0.12)  # Kolmogorov-Smirnov at 0.2%
    assert abs(np.corrcoef(gains, pitches)[0, 1]) < 0.12


def test_the_variation_that_is_reported_is_heard_and_outlasts_changes(mono):
    emitter = mono.scene.play(add_tone(mono.scene, 1000, gain_variation_db=6, pitch_variation_semitones=3))
    advance(mono)
    (drawn,) = mono.scene.voices()
    emitter.gain, emitter.pitch = 0.5, 0.5
    output = ticks(mono, 12)[2 * TICK :, 0]
    assert drawn.pitch != 1
    assert frequency(output) == approx(500 * drawn.pitch, rel=1e-4)
    assert output.max() == approx(0.5 * drawn.gain, rel=1e-3)


def varied_plays(engine, count, **options):
    sound = engine.scene.add_sound([Clip([level], RATE) for level in (1.0, 2.0, 3.0, 4.0)], **options)
    return ticks(engine, count, lambda tick: engine.scene.play(sound))[::TICK, 0]


def test_each_play_picks_among_the_clips_and_never_repeats_one(mono):
    picks = varied_plays(mono, 200)
    assert np.diff(picks).all()
    assert len(set(pairwise(picks))) == 12


def test_the_seed_decides_the_variation(make_engine):
    first, again, other = (varied_plays(make_engine(seed=seed), 20, gain_variation_db=3) for seed in (7, 7, 8))
    assert first.tolist() == again.tolist() != other.tolist()


def test_each_of_a_sounds_clips_keeps_its_own_rate_length_and_channels(engine, scene):
    sound = scene.add_sound([Clip(np.ones((100, 2)) * [1, 0], RATE), Clip(np.ones(100), RATE // 2)])
    sums = sorted(ticks(engine, 2, lambda tick: scene.play(sound)).reshape(2, TICK, 2).sum(axis=1).tolist())
    assert_close(sums, [[100, 0], [141.4, 141.4]], 1.5)


@pytest.mark.parametrize(("steal", "limit"), [("oldest", 1), ("oldest", 2), ("quietest", 1)])
def test_scheduled_shots_that_never_overlap_are_all_heard_under_an_instance_limit(mono, steal, limit):
    shot = add(mono.scene, np.ones(1200), max_instances=limit, steal=steal)
    expected = np.zeros((80 * TICK, 1))
    for start in range(9600, 33600, 2400):
        mono.scene.play(shot, at_frame=start)
        expected[start : start + 1200] = 1
    assert_close(ticks(mono, 80), expected)


@pytest.mark.parametrize(("steal", "kept"), [("quietest", (9, 10)), ("oldest", (6, 7)), ("newest", (1, 2))])
def test_copies_scheduled_for_one_frame_keep_to_the_limit_from_their_first_sample(mono, steal, kept):
    sound = add_dc(mono.scene, max_instances=2, steal=steal)
    for gain in (1, 2, 9, 3, 10, 4, 5, 8, 6, 7):
        mono.scene.play(sound, gain=gain, at_frame=3000)
    assert_close(ticks(mono, 12)[:, 0], sum(kept) * (np.arange(12 * TICK) >= 3000), 1e-5)


@pytest.mark.parametrize("steal", ["quietest", "newest"])
def test_a_scheduled_instance_that_will_lose_never_sounds(mono, steal):
    sound = add_dc(mono.scene, max_instances=1, steal=steal)
    mono.scene.play(sound)
    mono.scene.play(sound, gain=0.5, at_frame=3000)
    assert_close(ticks(mono, 12), 1)


def test_a_scheduled_instance_that_will_win_leaves_the_old_one_alone_until_it_starts(mono):
    sound = add_dc(mono.scene, max_instances=1, steal="oldest")
    mono.scene.play(sound)
    mono.scene.play(sound, gain=0.5, at_frame=3000)
    output = ticks(mono, 12)[:, 0]
    assert_close(output[:3000], 1)
    assert_close(output[3000], 1.5)
    assert_close(output[3000 + 2 * TICK :], 0.5)


def test_the_oldest_instance_is_the_one_that_started_first(mono):
    boom = add(mono.scene, np.ones(RATE), max_instances=1, steal="oldest")
    mono.scene.play(boom, gain=0.5, at_frame=10_000)  # far away, so it arrives late
    mono.scene.play(boom)
    assert_close(ticks(mono, 40)[10_000 + 2 * TICK :], 0.5)


@pytest.mark.parametrize("steal", ["quietest", "newest"])
def test_two_scheduled_instances_do_not_both_take_the_one_free_place(mono, steal):
    sound = add_dc(mono.scene, max_instances=2, steal=steal)
    mono.scene.play(sound)
    mono.scene.play(sound, gain=0.5, at_frame=3100)
    mono.scene.play(sound, gain=0.25, at_frame=3100)
    assert_close(ticks(mono, 12)[3100:], 1.5)


def test_scheduled_shots_that_come_faster_than_updates_keep_their_attacks(mono):
    shot = add(mono.scene, np.ones(600), max_instances=1, steal="oldest")
    expected = np.zeros((RATE, 1))
    for start in range(9600, 33600, 1200):
        mono.scene.play(shot, at_frame=start)
        expected[start : start + 600] = 1
    assert_close(np.concatenate([advance(mono, RATE // 30) for _ in range(30)]), expected)
