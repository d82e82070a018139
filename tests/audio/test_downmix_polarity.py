"""Channels that would cancel when they are heard from one place."""

import numpy as np
import pytest

import earful
from support import RATE, signals
from support.driving import ticks
from support.measure import assert_close, assert_smooth, db, rms

AHEAD = (0, 0, -1)
STORAGES = ["float32", "int16"]


@pytest.fixture
def heard(make_engine):
    def render(channels, storage="float32", position=AHEAD, pitch=1, **options):
        engine = make_engine(layout="mono", **options)
        clip = earful.Clip(np.stack(channels, axis=1), RATE, storage=storage)
        engine.scene.play(engine.scene.add_sound(clip), position, pitch=pitch)
        return ticks(engine, 8)[:, 0]

    return render


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(("resampler", "pitch"), [("sinc", 1), ("sinc", 0.9), ("sinc", 3), ("cubic", 0.9)])
@pytest.mark.parametrize("position", [AHEAD, None])
def test_opposite_channels_sound_as_their_twins_in_phase(heard, storage, resampler, pitch, position):
    left, options = signals.noise(3000), {"resampler": resampler, "pitch": pitch, "position": position}
    twin = heard([left, 0.99 * left], storage, **options)
    assert rms(twin) > 0.1
    assert_close(heard([left, -0.99 * left], storage, **options), twin, 1e-6)


def test_full_scale_opposites_do_not_wrap(heard):
    left = np.repeat(np.int16([32767, -32768]), 2000)
    output = heard([left, ~left], "int16", pitch=0.9)
    assert_close(output[100:2000], 1, 1e-3)
    assert_close(output[2400:], -1, 1e-3)


@pytest.mark.parametrize("correlation", np.linspace(-1, 1, 11))
def test_no_stereo_is_more_than_3_db_quieter_than_with_its_better_polarity(heard, correlation):
    left = signals.noise(4096, 1)
    right = correlation * left + np.sqrt(1 - correlation**2) * signals.noise(4096, 2)
    assert db(rms(heard([left, right])) / max(rms(left + right), rms(left - right)) * 2) > -3.02


@pytest.mark.parametrize("correlation", [-0.3, 0, 0.5, 1])
def test_ordinary_stereo_is_still_the_exact_mean(heard, correlation):
    left = signals.noise(4096, 1)
    right = np.float32(correlation * left + np.sqrt(1 - correlation**2) * signals.noise(4096, 2))
    assert_close(heard([left, right]), (left + right) / 2, 0)


@pytest.mark.parametrize("storage", STORAGES)
def test_surround_channels_that_cancel_stay_audible(heard, storage):
    x = signals.noise(4096)
    assert_close(heard([x, -x, x, signals.noise(4096, 1), -x, -x], storage), x, 1e-4)


def test_a_swarm_of_opposite_channels_is_audible(make_engine):
    def level(sign):
        engine, x = make_engine(), signals.noise(4096)
        sound = engine.scene.add_sound(earful.Clip(np.stack([x, sign * x], axis=1), RATE), loop=True)
        engine.scene.play_swarm(sound).set_points([(1, 0, -1), (-2, 0, 0)])
        return rms(ticks(engine, 8))

    assert level(1).min() > 0.1
    assert_close(level(-1), level(1))


def test_on_two_speakers_without_a_position_the_channels_keep_their_signs(engine):
    x = signals.noise(512)
    samples = np.stack([x, -x], axis=1)
    engine.scene.play(engine.scene.add_sound(earful.Clip(samples, RATE)))
    assert_close(ticks(engine, 1), samples)


@pytest.mark.parametrize("kind", ["Stream", "FileStream", "StreamedFile"])
@pytest.mark.parametrize(("layout", "position"), [("stereo", AHEAD), ("mono", None)])
def test_a_stream_of_opposite_channels_sounds_as_its_clip(make_engine, tmp_path, kind, layout, position):
    def render(source):
        engine = make_engine(layout=layout)
        engine.scene.play(engine.scene.add_sound(source), position)
        return ticks(engine, 8)

    x = 0.5 * signals.noise(9000)
    samples = np.stack([x, -0.99 * x], axis=1)
    if kind == "Stream":
        source = earful.Stream(RATE, 2)
        source.write(samples)
    else:
        earful.save(tmp_path / "a.wav", samples, RATE)
        source = getattr(earful, kind)(tmp_path / "a.wav")
    expected = render(earful.Clip(samples, RATE))
    assert rms(expected).min() > 0.15
    # With no position a file's signs come with an update, and so may glide in after its first frames.
    assert_close(*(output[0 if position else 2048 :] for output in (render(source), expected)))


def test_a_stream_that_turns_out_to_cancel_comes_back_without_a_click(mono):
    stream = earful.Stream(RATE, 2)
    mono.scene.play(mono.scene.add_sound(stream), AHEAD)
    stream.write(np.full((100, 2), 0.001))
    stream.write(np.tile([0.001, -0.001], (4000, 1)) * [[1.5, 0.5]])
    before = ticks(mono, 2)[512:]
    stream.write(np.tile([1.0, -1.0], (4000, 1)))
    after = ticks(mono, 2)
    assert_close(before, 0.0005)
    assert_close(after[-1], 0.001)
    assert_smooth(before, after)
