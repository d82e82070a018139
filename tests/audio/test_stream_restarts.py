"""Pausing, clearing and replaying a stream that the game fills."""

import numpy as np

from earful import Stream
from support import signals
from support.driving import TICK, ticks
from support.measure import assert_close, assert_silent, assert_smooth


def play(engine, samples):
    stream = Stream()
    stream.write(samples)
    sound = engine.scene.add_sound(stream)
    return stream, sound, engine.scene.play(sound)


def test_pauses_skip_no_frame(mono):
    _, _, emitter = play(mono, signals.counter(30_000))
    for _ in range(10):
        ticks(mono, 2)
        emitter.pause()
        ticks(mono, 2)
        emitter.resume()
    assert ticks(mono, 2)[-1, 0] == 22 * TICK


def test_playing_again_in_the_middle_of_what_was_written_fades_in(mono):
    _, sound, emitter = play(mono, np.minimum(np.arange(30_000) / 2_400, 1))
    first = ticks(mono, 10)
    emitter.stop()
    gap = ticks(mono, 5)
    mono.scene.play(sound)
    again = ticks(mono, 5)
    assert_smooth(first, gap, again)
    assert again[-1] == 1


def test_a_wild_sample_becomes_silence(mono):
    stream, _, _ = play(mono, np.array([1, 1e30, -2e6, 1e6], np.float32))
    stream.finish()
    assert ticks(mono, 1)[:4, 0].tolist() == [1, 0, 0, 1e6]


def test_clearing_fades_out_what_plays_and_goes_on_with_what_is_written_next(mono):
    stream, _, emitter = play(mono, np.ones(30_000))
    before = ticks(mono, 2)
    stream.clear()
    after = ticks(mono, 3)
    assert_smooth(before, after)
    assert_silent(after[TICK:])
    assert (stream.writable_frames, stream.starvations, emitter.info().state) == (32_768, 0, "mixed")
    stream.write(signals.counter(9_000))
    assert_close(ticks(mono, 4)[:, 0], signals.counter(4 * TICK), 0)


def test_what_is_written_straight_after_a_clear_is_kept(mono):
    stream, _, _ = play(mono, np.ones(9_000))
    ticks(mono, 2)
    stream.clear()
    stream.write(-signals.counter(3_000))
    stream.finish()
    output = ticks(mono, 9)[:, 0]
    assert_close(output[output < 0], -signals.counter(3_000), 0)


def test_a_stream_with_no_sound_has_its_room_back_at_once(mono):
    stream = Stream(capacity_frames=4_096)
    stream.write(np.ones(4_096))
    stream.clear()
    assert stream.write(signals.counter(4_096)) == 4_096
    mono.scene.play(mono.scene.add_sound(stream))
    assert_close(ticks(mono, 4)[:, 0], signals.counter(4 * TICK), 0)
