"""Which emitters get the voices."""

from collections import Counter

import numpy as np
import pytest

from support import RATE, signals
from support.driving import add, add_dc, advance, heard, ids, settle, ticks, why
from support.measure import amplitude, assert_close, assert_silent, from_db


def test_quiet_music_of_top_priority_survives_a_hundred_loud_effects(make_engine):
    engine = make_engine(layout="mono", max_voices=8)
    scene = engine.scene
    scene.play(add(scene, signals.sine(1500), priority=10), gain=from_db(-30))
    effect = add_dc(scene)
    output = ticks(engine, 10, lambda tick: [scene.play(effect) for _ in range(10)])
    assert_close(amplitude(output[:, 0], 1500), from_db(-30), 1e-5)
    stats = scene.stats()
    assert (stats.emitters, stats.voices, stats.virtual) == (101, 8, 93)


@pytest.mark.parametrize(("level_db", "audible"), [(-79, True), (-81, False)])
def test_top_priority_takes_no_voice_below_minus_80_db(make_engine, level_db, audible):
    scene = make_engine(max_voices=1).scene
    faint = scene.play(add_dc(scene, priority=32_767), gain=from_db(level_db))
    loud = scene.play(add_dc(scene, priority=-32_768))
    scene.update(0.01)
    assert heard(scene) == {faint.id if audible else loud.id}


def test_one_shots_that_lost_their_voices_still_end_on_time_and_once(make_engine):
    engine = make_engine(max_voices=16)
    scene, emitters, ended = engine.scene, [], []
    sound = add(scene, np.ones(RATE))
    for tick in range(155):
        if tick < 50:
            emitters.append(scene.play(sound, gain=1.1**tick / 100))
        advance(engine, RATE // 100)
        ended += [emitter.id for emitter in scene.ended()]
        assert len(ended) == 0 or tick >= 100
    assert ended == [emitter.id for emitter in emitters]
    assert scene.stats().emitters == 0


def test_near_equals_never_swap_and_a_clear_lead_swaps_once(make_engine):
    engine = make_engine(max_voices=1)
    scene = engine.scene
    first, second = (scene.play(add_dc(scene)) for _ in range(2))
    holders = []
    for lead_db in [-0.2, 0.2] * 10 + [1.9] * 3 + [6] * 5 + [-0.2, 0.2] * 5:
        second.gain = from_db(lead_db)
        advance(engine)
        holders += heard(scene)
    assert holders == [first.id] * 23 + [second.id] * 15


def test_exact_equals_fill_the_voices_and_keep_them(make_engine):
    engine = make_engine(layout="mono", max_voices=5)
    sound = add_dc(engine.scene)
    for _ in range(300):
        engine.scene.play(sound)
    assert_close(ticks(engine, 5), 5)


def test_a_freed_voice_goes_to_the_next_best(make_engine):
    engine = make_engine(layout="mono", max_voices=2)
    sound = add_dc(engine.scene)
    emitters = [engine.scene.play(sound, gain=gain) for gain in (1, 0.5, 0.01, 0.001)]
    assert_close(settle(engine), 1.5)
    emitters[0].stop()
    assert_close(settle(engine), 0.51)


@pytest.mark.parametrize(("count", "max_voices"), [(9, 3), (700, 1), (3001, 64), (3001, 1000)])
def test_the_voices_are_those_of_a_brute_force_ranking(make_engine, count, max_voices):
    scene, rng = make_engine(max_emitters=count, max_voices=max_voices).scene, np.random.default_rng(count)
    priorities, limits = rng.integers(-1, 2, 12), [None, 1, 5, None, 40, None] * 2
    sounds = [add_dc(scene, priority=int(p), max_instances=limit) for p, limit in zip(priorities, limits, strict=True)]
    kinds, gains = rng.integers(len(sounds), size=count), from_db(rng.uniform(-50, 0, count))
    handles = np.array(
        [scene.play(sounds[k], (0, 0, 0), gain=g).id for k, g in zip(kinds, gains, strict=True)], np.uint64
    )
    positions, holders = rng.normal(size=(count, 3)), []
    # The scale leaps, so that nothing remembered about the last update's threshold holds.
    for scale in [10, 10, 11, 3000, 3000, 5, 5, 200, 20_000, 50]:
        positions += rng.normal(size=(count, 3)) * 0.2
        scene.set_positions(handles, positions * scale)
        scene.update(1 / 60)
        level = gains / np.maximum(1, np.linalg.norm(positions * scale, axis=1))
        score = level.copy()
        score[holders] *= from_db(2)
        holders, instances = [], Counter()
        for index in np.lexsort([-score, -priorities[kinds]]):
            instances[kinds[index]] += level[index] >= 1e-4
            if level[index] >= 1e-4 and instances[kinds[index]] <= (limits[kinds[index]] or count):
                holders.append(index)
        holders = holders[:max_voices]
        assert heard(scene) == set(handles[holders].tolist())


def test_a_full_pool_refuses_and_counts_until_a_place_is_freed(make_engine):
    engine = make_engine(layout="mono", max_emitters=3)
    sound = add_dc(engine.scene)
    emitters = [engine.scene.play(sound) for _ in range(5)]
    assert_close(advance(engine), 3)
    assert [emitter.info().state for emitter in emitters] == ["mixed"] * 3 + ["ended"] * 2
    assert (engine.scene.stats().refused, engine.scene.last_refusal().kind) == (2, "no_room")
    emitters[0].stop()
    advance(engine)
    engine.scene.play(sound, gain=5)
    assert_close(advance(engine), 7)


def test_a_sound_can_end_when_it_loses_its_voice(make_engine):
    engine = make_engine(max_voices=1)
    scene = engine.scene
    brief, ended = scene.play(add_dc(scene, when_virtual="end")), []
    advance(engine)
    assert why(brief) == ("mixed", "none")
    rival = scene.play(add_dc(scene, priority=1))
    ticks(engine, 3, lambda tick: ended.extend(scene.ended()))
    assert ids(ended) == {brief.id}
    rival.stop()
    assert_silent(settle(engine))


def test_waiting_for_a_start_or_a_resume_is_not_losing_a_voice(make_engine):
    engine = make_engine(layout="mono", max_voices=2)
    scene = engine.scene
    sound = add_dc(scene, when_virtual="end")
    others = [scene.play(add_dc(scene, priority=-1), gain=0.01) for _ in range(2)]
    scene.play(sound, at_frame=20 * 512)
    paused = scene.play(sound)
    paused.pause()
    ticks(engine, 20)
    paused.resume()
    assert_close(settle(engine), 2)
    assert {why(other) for other in others} == {("virtual", "outranked")}
