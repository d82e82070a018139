"""Streams that the game fills itself."""

import numpy as np
import pytest

from earful import Stream
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, ticks, why
from support.measure import assert_close, assert_silent, assert_smooth, sounding


def play_stream(engine, samples, position=None, **options):
    stream = Stream()
    assert stream.write(samples) == len(samples)
    return stream, engine.scene.play(engine.scene.add_sound(stream, **options), position)


@pytest.mark.parametrize("resampler", ["linear", "cubic", "sinc"])
@pytest.mark.parametrize(
    ("rate", "channels", "pitch", "position"),
    [(RATE, 2, 1, None), (44_100, 1, 1, (1, 0, -2)), (16_000, 2, 0.7, (-3, 0, 0)), (RATE, 6, 2.5, None)],
)
def test_a_stream_fed_through_a_small_ring_equals_the_clip(make_engine, resampler, rate, channels, pitch, position):
    samples = signals.noise((int(14_000 * pitch * rate / RATE), channels))
    loaded, streamed = make_engine(resampler=resampler), make_engine(resampler=resampler)
    loaded.scene.play(add(loaded.scene, samples, rate=rate), position, pitch=pitch, blocked=0.3)
    stream, written = Stream(rate, channels, capacity_frames=4096), 0
    emitter = streamed.scene.play(streamed.scene.add_sound(stream), position, pitch=pitch, blocked=0.3)

    def feed(tick):
        nonlocal written
        if written < len(samples):
            written += stream.write(samples[written:])
        if written == len(samples):
            stream.finish()

    assert_close(ticks(streamed, 30, feed), ticks(loaded, 30), 1e-6)
    assert (emitter.info().state, stream.starvations) == ("ended", 0)


def test_a_write_takes_only_what_fits(mono):
    stream = Stream(capacity_frames=4096)
    room = stream.writable_frames
    assert 3000 < stream.write(signals.counter(9000)) == room <= 4096
    assert (stream.writable_frames, stream.write([1.0])) == (0, 0)
    mono.scene.play(mono.scene.add_sound(stream))
    assert_close(ticks(mono, 4)[:, 0], signals.counter(2048), 0)
    assert stream.writable_frames > 1000


@pytest.mark.parametrize("pitch", [1, 0.6, 3])
def test_starvation_fades_to_silence_is_counted_once_and_recovers(mono, pitch):
    stream, emitter = play_stream(mono, np.ones(int(3000 * pitch)), pitch=pitch)
    starved = ticks(mono, 12)
    assert_silent(starved[3100:])
    assert (stream.starvations, emitter.info().state) == (1, "mixed")
    stream.write(np.ones(20_000))
    recovered = ticks(mono, 4)
    assert_smooth(starved[64:], recovered)
    assert_close(recovered[-TICK:], 1, 2e-4)
    assert stream.starvations == 1


def test_no_frame_written_after_a_starvation_is_skipped(mono):
    samples = signals.counter(9000)
    stream, _ = play_stream(mono, samples[:2000])
    ticks(mono, 10)
    stream.write(samples[2000:])
    stream.finish()
    output = ticks(mono, 20)[:, 0]
    start, end = sounding(output)
    assert end - start >= 6999
    assert_close(output[end - 6000 : end], samples[3000:], 0)


def test_a_producer_that_only_trickles_never_clicks(mono):
    stream, _ = play_stream(mono, np.ones(2000))
    sizes = np.random.default_rng(8).integers(1, 700, 100)
    assert_smooth(ticks(mono, 100, lambda tick: stream.write(np.ones(sizes[tick]))))
    assert stream.starvations > 1


@pytest.mark.parametrize("pitch", [2, 4, 16])
def test_a_stream_that_speeds_up_as_it_runs_dry_still_fades_out(make_engine, pitch):
    for frames in range(1100, 2600, 100):
        engine = make_engine(layout="mono", max_emitters=1)
        _, emitter = play_stream(engine, np.ones(frames))
        before = advance(engine)
        emitter.pitch = pitch
        assert_smooth(before, ticks(engine, 5))


def test_a_stream_may_be_played_before_anything_is_written(mono):
    stream = Stream()
    mono.scene.play(mono.scene.add_sound(stream))
    assert_silent(ticks(mono, 3))
    stream.write(signals.counter(5000))
    assert_close(ticks(mono, 4)[-1], 4 * TICK, 0)


def test_a_finished_stream_shorter_than_the_hold_back_plays_whole(mono):
    stream, emitter = play_stream(mono, signals.counter(10))
    stream.finish()
    assert_close(ticks(mono, 3)[:, 0], np.pad(signals.counter(10), (0, 3 * TICK - 10)), 0)
    assert (emitter.info().state, stream.starvations) == ("ended", 0)


def test_a_stream_plays_one_emitter_at_a_time_and_can_play_again(mono):
    scene, stream = mono.scene, Stream()
    sound = scene.add_sound(stream)
    for level in (1, 2):
        stream.write(np.full(700, float(level)))
        stream.finish()
        scene.play(sound)
        assert (scene.play(sound).info().state, scene.last_refusal().kind) == ("ended", "no_room")
        assert ticks(mono, 4).sum() == 700 * level


def test_a_paused_stream_keeps_what_was_written(mono):
    stream, emitter = play_stream(mono, signals.counter(20_000))
    advance(mono)
    emitter.pause()
    assert_silent(ticks(mono, 10)[TICK:])
    emitter.resume()
    assert 5 * TICK <= ticks(mono, 4)[-1, 0] <= 5 * TICK + 256
    assert stream.starvations == 0


def test_a_virtual_stream_keeps_time_so_that_voice_chat_does_not_pile_up(mono):
    _, emitter = play_stream(mono, signals.counter(20_000), (1e6, 0, 0))
    assert_silent(ticks(mono, 10))
    assert why(emitter) == ("virtual", "out_of_range")
    emitter.position = (0, 0, -1)
    assert_close(ticks(mono, 4)[-1], 14 * TICK, 1)


def test_a_finished_stream_ends_while_it_is_virtual(mono):
    stream, emitter = play_stream(mono, np.ones(2000), (1e6, 0, 0))
    stream.finish()
    ticks(mono, 7)
    assert emitter.info().state == "ended"


@pytest.mark.parametrize("gap", [128, 256, 2048])
def test_a_stream_loses_and_regains_its_voice_smoothly(make_engine, gap):
    engine = make_engine(max_voices=1)
    play_stream(engine, np.ones(20_000), (-1, 0, 0))
    before = advance(engine)
    rival = engine.scene.play(add_dc(engine.scene, priority=1), (1, 0, 0))
    during = advance(engine, gap)
    rival.stop()
    after = ticks(engine, 4)
    assert_smooth(before[:, 0], during[:, 0], after[:, 0])
    assert_close(after[-1], [1, 0])


def test_a_stream_starts_and_fades_on_exact_frames(mono):
    stream, samples = Stream(), signals.noise(9000)
    stream.write(samples)
    mono.scene.play(mono.scene.add_sound(stream), at_frame=777, fade_in=0.01).stop(0.01, at_frame=2000)
    envelope = np.interp(np.arange(3072), [777, 1257, 2000, 2480], [0, 1, 1, 0])
    assert_close(ticks(mono, 6)[:, 0], np.pad(samples, (777, 0))[:3072] * envelope, 1e-5)


def test_samples_that_are_not_finite_become_silence(mono):
    stream, _ = play_stream(mono, np.array([1, np.nan, np.inf, -np.inf, 2], np.float32))
    stream.finish()
    assert advance(mono)[:5, 0].tolist() == [1, 0, 0, 0, 2]
