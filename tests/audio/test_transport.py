"""Pause, resume and seek, and the time that virtual emitters keep."""

import numpy as np
import pytest
from pytest import approx

from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, ids, settle, ticks, why
from support.measure import assert_close, assert_silent

NEAR, FAR = (0, 0, -1), (0, 0, -1e6)


def play_counter(engine, frames=RATE, position=None, **options):
    """The output of a mono engine is then the number of the clip's frame, from 1."""
    return engine.scene.play(add(engine.scene, signals.counter(frames), **options), position)


def test_a_paused_sound_is_silent_takes_no_voice_and_resumes_where_it_was(mono):
    emitter = play_counter(mono)
    ticks(mono, 2)
    emitter.pause()
    assert_silent(ticks(mono, 10)[TICK:])
    assert why(emitter) == ("paused", "paused")
    assert mono.scene.stats().voices == 0
    assert emitter.info().cursor_frames == approx(2 * TICK, abs=256)  # with or without the fade
    cursor = emitter.info().cursor_frames
    emitter.resume()
    assert settle(mono)[0] == cursor + 4 * TICK


def test_a_paused_one_shot_does_not_end(mono):
    emitter = play_counter(mono, 1000)
    advance(mono)
    emitter.pause()
    ticks(mono, 10)
    assert emitter.info().state == "paused"
    emitter.resume()
    assert ticks(mono, 3).max() > 700
    assert emitter.info().state == "ended"


def test_a_sound_paused_before_it_began_starts_whole_on_resume(mono):
    emitter = play_counter(mono)
    emitter.pause()
    assert_silent(ticks(mono, 3))
    emitter.resume()
    assert_close(advance(mono)[:, 0], signals.counter(TICK), 0)


def test_a_pause_and_a_resume_within_one_frame_are_not_heard(mono):
    emitter = play_counter(mono)
    output = ticks(mono, 4, lambda tick: (emitter.pause(), emitter.pause(), emitter.resume()))
    assert_close(output[:, 0], signals.counter(4 * TICK), 0)


def test_a_paused_sound_can_be_stopped_with_a_fade(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    advance(mono)
    emitter.pause()
    advance(mono)
    emitter.stop(0.02)
    assert_silent(ticks(mono, 5))
    assert emitter.info().state == "ended"


@pytest.mark.parametrize("frame", [0, 100, 30_000])
def test_a_seek_goes_to_its_frame(mono, frame):
    emitter = play_counter(mono)
    ticks(mono, 2)
    emitter.seek(40_000)
    emitter.seek(frame)
    assert settle(mono)[0] == frame + 4 * TICK


def test_a_seek_while_paused_stays_paused(mono):
    emitter = play_counter(mono)
    emitter.pause()
    advance(mono)
    emitter.seek(9000)
    assert_silent(ticks(mono, 3))
    emitter.resume()
    assert settle(mono)[0] == 9000 + 4 * TICK


def test_past_the_end_a_seek_ends_a_one_shot_and_wraps_a_loop(mono):
    once, loop = play_counter(mono, 5000), play_counter(mono, 5000, loop=True)
    advance(mono)
    once.seek(5000)
    loop.seek(10**12 + 100)
    assert settle(mono)[0] == 100 + 4 * TICK
    assert once.info().state == "ended"


def test_a_seek_just_before_a_one_shot_ends_keeps_it_alive(mono):
    emitter = play_counter(mono, 3000)
    ticks(mono, 5)
    emitter.seek(0)
    assert settle(mono)[0] == 4 * TICK


@pytest.mark.parametrize(("rate", "pitch"), [(RATE, 1), (44_100, 1), (RATE, 0.73), (96_000, 5)])
def test_a_loop_that_was_virtual_comes_back_where_it_would_have_been(make_engine, rate, pitch):
    def render(absent):
        engine = make_engine(layout="mono")
        sound = add(engine.scene, signals.noise(3000), rate=rate, pitch=pitch, loop=True, loop_region=(500, 2777))
        emitter = engine.scene.play(sound, NEAR)
        return ticks(engine, 40, lambda tick: setattr(emitter, "position", FAR if tick in absent else NEAR))

    always = render(())
    for absent in (range(30), range(3, 30)):
        returned = render(absent)
        assert_silent(returned[5 * TICK : 30 * TICK])
        assert_close(returned[32 * TICK :], always[32 * TICK :], 1e-5)


def test_a_virtual_emitter_follows_changes_of_pitch_but_not_doppler(mono):
    emitter = play_counter(mono, position=FAR)
    emitter.velocity = (0, 0, 100)
    ticks(mono, 10)
    emitter.pitch = 2
    ticks(mono, 10)
    mono.scene.update(0)
    assert emitter.info().cursor_frames == approx(30 * TICK, abs=1)


def test_a_voice_that_doppler_sped_up_keeps_its_lead_when_it_turns_virtual(mono):
    emitter = play_counter(mono, position=NEAR)
    emitter.velocity = (0, 0, 343.3 / 2)
    ticks(mono, 10)
    emitter.position = FAR
    ticks(mono, 10)
    mono.scene.update(0)
    assert emitter.info().cursor_frames == approx(30 * TICK, abs=256)


@pytest.mark.parametrize("position", [NEAR, FAR], ids=["mixed", "virtual"])
@pytest.mark.parametrize("pitch", [0.5, 1, 4])
def test_a_one_shot_is_reported_by_the_first_update_after_its_end(mono, position, pitch):
    emitter = play_counter(mono, int(4.5 * TICK * pitch), position, pitch=pitch)
    reports = []
    for _ in range(8):
        advance(mono)
        reports.append(ids(mono.scene.ended()))
    assert reports == [set()] * 5 + [{emitter.id}, set(), set()]


def test_a_stale_handle_does_not_touch_the_emitter_that_has_its_slot(make_engine):
    engine = make_engine(layout="mono", max_emitters=1)
    stale = play_counter(engine)
    stale.stop()
    advance(engine)
    play_counter(engine)
    assert not any([stale.stop(), stale.pause(), stale.seek(5), stale.fade_to(0, 0), stale.leave_loop()])
    stale.gain, stale.position = 0, FAR
    assert_close(advance(engine)[:, 0], signals.counter(TICK), 0)
    assert engine.scene.stats().refused == 0


def test_a_sound_played_and_stopped_within_one_frame_is_silent_and_reported(mono):
    emitter = mono.scene.play(add(mono.scene, np.ones(RATE)))
    emitter.stop()
    assert_silent(advance(mono))
    assert [ended.id for ended in mono.scene.ended()] == [emitter.id]
