"""Starts, stops and fades that land on an exact frame."""

import numpy as np
import pytest
from pytest import approx

from support import RATE, reference, signals
from support.driving import TICK, add, add_dc, advance, ticks, why
from support.measure import assert_close, assert_silent, assert_smooth, sounding

CLOCKS = [0, 2**32 - 1024, 2**32 + 77, 2**59]


def line(frames, at, levels):
    return np.interp(np.arange(frames), at, levels)[:, None]


@pytest.mark.parametrize("start_frame", CLOCKS)
@pytest.mark.parametrize("updates", [1, 100])
def test_starts_land_on_their_frames(make_engine, start_frame, updates):
    engine = make_engine(layout="mono", start_frame=start_frame)
    sound, expected = add(engine.scene, signals.impulse(16)), np.zeros(100 * TICK)
    assert engine.scene.clock == start_frame
    for gain, frame in enumerate([0, 1000, 1001, 5003, 40_000], start=1):
        engine.scene.play(sound, at_frame=start_frame + frame, gain=gain)
        expected[frame] = gain
    output = np.concatenate([advance(engine, len(expected) // updates) for _ in range(updates)])
    assert_close(output[:, 0], expected, 0)


def test_a_scheduled_start_is_exact_when_resampled_and_filtered(make_engine):
    engine, samples = make_engine(layout="mono", resampler="cubic"), np.pad(signals.noise(2000), (2, 0))
    engine.scene.master_bus.cutoff_hz = 2000
    engine.scene.play(add(engine.scene, samples), pitch=0.75, at_frame=333)
    expected = reference.low_pass(reference.interpolate(samples, 0.75, 2048 - 333, "cubic"), 2000)
    assert_close(ticks(engine, 4)[:, 0], np.pad(expected, (333, 0)), 2e-5)


def test_clips_scheduled_end_to_end_join_without_a_gap(mono):
    samples = signals.noise(9000)
    for start in range(0, 9000, 750):
        mono.scene.play(add(mono.scene, samples[start : start + 750]), at_frame=start)
    assert_close(ticks(mono, 18)[:9000, 0], samples, 0)


def test_a_start_that_has_passed_fades_in_where_it_would_be(mono):
    ticks(mono, 4)
    samples = 1 + signals.counter(RATE) / RATE
    mono.scene.play(add(mono.scene, samples), at_frame=1000)
    output = ticks(mono, 3)[:, 0]
    assert_smooth([0], output)
    assert_close(output[1024:], samples[2072:2584])


def test_a_one_shot_whose_time_has_wholly_passed_ends_unheard(mono):
    ticks(mono, 4)
    emitter = mono.scene.play(add(mono.scene, np.ones(100)), at_frame=5)
    assert_silent(ticks(mono, 3))
    assert emitter.info().state == "ended"


def test_a_scheduled_sound_takes_no_voice_from_another_until_it_is_near(make_engine):
    engine = make_engine(max_voices=1)
    engine.scene.play(add_dc(engine.scene), (-1, 0, 0))
    later = engine.scene.play(add_dc(engine.scene, priority=1), (1, 0, 0), at_frame=20_001)
    early = ticks(engine, 28)
    assert why(later) == ("virtual", "scheduled")
    assert_close(early, [1, 0])
    assert_close(ticks(engine, 20)[:, 1], np.arange(28 * TICK, 48 * TICK) >= 20_001)


def test_a_sound_stopped_before_its_start_is_never_heard(mono):
    emitter = mono.scene.play(add_dc(mono.scene), at_frame=600)
    before = advance(mono)
    emitter.stop()
    assert_silent(np.concatenate([before, ticks(mono, 2)]))


@pytest.mark.parametrize("start_frame", CLOCKS)
@pytest.mark.parametrize("frame", [1, 1000, 1024, 5003])
def test_a_stop_lands_on_its_frame(make_engine, start_frame, frame):
    engine = make_engine(layout="mono", start_frame=start_frame)
    emitter = engine.scene.play(add_dc(engine.scene))
    emitter.stop(at_frame=start_frame + frame)
    assert_close(ticks(engine, 12)[:, 0], np.arange(12 * TICK) < frame, 0)
    assert emitter.info().state == "ended"


def test_a_start_and_a_stop_can_share_one_block(mono):
    mono.scene.play(add_dc(mono.scene), at_frame=130).stop(at_frame=133)
    assert sounding(advance(mono)) == (130, 133)


def test_a_stop_whose_frame_has_passed_does_not_click(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    before = advance(mono)
    emitter.stop(at_frame=100)
    after = ticks(mono, 2)
    assert_smooth(before, after)
    assert_silent(after[TICK:])


@pytest.mark.parametrize("frames", [7, 480, 3001])
@pytest.mark.parametrize("start", [0, 333])
def test_a_fade_in_is_exact_to_the_sample(mono, frames, start):
    mono.scene.play(add_dc(mono.scene), fade_in=frames / RATE, at_frame=start or None)
    assert_close(advance(mono, 4096), line(4096, [start, start + frames], [0, 1]), 1e-5)


@pytest.mark.parametrize("frames", [7, 480, 3001])
@pytest.mark.parametrize("start", [0, 333])
def test_a_fade_out_is_exact_to_the_sample(mono, frames, start):
    emitter = mono.scene.play(add_dc(mono.scene))
    advance(mono)
    emitter.stop(frames / RATE, at_frame=TICK + start if start else None)
    assert_close(advance(mono, 4096), line(4096, [start, start + frames], [1, 0]), 1e-5)
    advance(mono)
    assert emitter.info().state == "ended"


@pytest.mark.parametrize(("frames", "target"), [(480, 0), (480, 3), (3001, 0.25)])
@pytest.mark.parametrize("updates", [1, 8])
def test_a_fade_to_a_level_is_exact_however_often_the_game_updates(mono, frames, target, updates):
    emitter = mono.scene.play(add_dc(mono.scene))
    advance(mono)
    emitter.fade_to(target, frames / RATE)
    output = np.concatenate([advance(mono, 4096 // updates) for _ in range(updates)])
    assert_close(output, line(4096, [0, frames], [1, target]), 1e-5)


def test_a_fade_up_from_silence_gets_a_voice_at_once(mono):
    emitter = mono.scene.play(add_dc(mono.scene), gain=0)
    ticks(mono, 2)
    emitter.fade_to(1, 2400 / RATE)
    assert_close(advance(mono, 4096)[TICK:], line(4096, [0, 2400], [0, 1])[TICK:], 1e-5)


def test_a_second_fade_starts_from_where_the_first_has_come(mono):
    emitter = mono.scene.play(add_dc(mono.scene), fade_in=2048 / RATE)
    rising = ticks(mono, 2)
    assert emitter.info().emitter_gain == approx(0.5, abs=0.26)
    emitter.fade_to(0.1, 1000 / RATE)
    assert_close(np.concatenate([rising, ticks(mono, 4)]), line(3072, [0, 1024, 2024], [0, 0.5, 0.1]), 1e-5)


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda emitter: setattr(emitter, "gain", 1),
        lambda emitter: emitter.stop(),
        lambda emitter: emitter.stop(0.02),
        lambda emitter: emitter.pause(),
        lambda emitter: emitter.seek(0),
        lambda emitter: emitter.fade_to(1, 0.01),
    ],
    ids=["set the gain", "stop", "fade out", "pause", "seek", "fade again"],
)
@pytest.mark.parametrize("fade", ["in", "to", "out"])
def test_interrupting_a_fade_is_smooth(mono, fade, interrupt):
    emitter = mono.scene.play(add_dc(mono.scene), fade_in=0.1 if fade == "in" else 0)
    before = advance(mono)
    if fade == "to":
        emitter.fade_to(0, 0.1)
    elif fade == "out":
        emitter.stop(0.1)
    during = ticks(mono, 4)
    interrupt(emitter)
    assert_smooth(before, during, ticks(mono, 10), level=1)


def test_a_longer_fade_out_does_not_bring_back_a_sound_that_is_going(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    emitter.stop(0.05)
    first = ticks(mono, 3)
    emitter.stop(1)
    assert np.diff(np.concatenate([first, ticks(mono, 5)])[:, 0]).max() <= 1e-6


def test_a_fade_multiplies_a_move(engine, scene):
    emitter = scene.play(add_dc(scene), (1, 0, 0), fade_in=4000 / RATE)
    output = ticks(engine, 8, lambda tick: tick == 1 and setattr(emitter, "position", (-2, 0, 0)))
    assert_smooth(output)
    assert_close(output[1024:], (line(4096, [0, 4000], [0, 1]) * [0.5, 0])[1024:], 1e-5)


@pytest.mark.parametrize("block_frames", [64, 512])
def test_the_clock_counts_whole_blocks(make_engine, block_frames):
    engine = make_engine(block_frames=block_frames)
    advance(engine, 1000)
    engine.scene.update(0)
    assert engine.scene.clock == 1024
