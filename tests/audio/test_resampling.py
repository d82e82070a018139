"""Pitch and sample rate conversion."""

import numpy as np
import pytest
from pytest import approx

from support import RATE, reference, signals
from support.driving import add, add_dc, advance, ticks
from support.measure import amplitude, assert_close, assert_silent, db, frequency, rms, sinad_db, sounding

RESAMPLERS = ["linear", "cubic", "sinc"]


@pytest.fixture
def resample(make_engine):
    def render(samples, frames, *, resampler="sinc", pitch=1, **options):
        engine = make_engine(layout="mono", resampler=resampler, max_emitters=8)
        engine.scene.play(add(engine.scene, samples, **options), pitch=pitch)
        return advance(engine, frames)[:, 0]

    return render


@pytest.fixture
def sinc_tone(resample):
    """A settled stretch of a looping sine of a whole number of hertz."""
    return lambda hz, rate, pitch: resample(signals.sine(hz, rate, rate), 6000, rate=rate, pitch=pitch, loop=True)[
        1000:
    ]


@pytest.mark.parametrize("resampler", RESAMPLERS)
@pytest.mark.parametrize(("rate", "pitch"), [(RATE, 1), (RATE // 2, 2)])
def test_at_one_clip_frame_for_each_output_frame_samples_pass_unchanged(resample, resampler, rate, pitch):
    samples = signals.noise(1001)
    output = resample(samples, 1500, resampler=resampler, rate=rate, pitch=pitch)
    assert_close(output, np.pad(samples, (0, 499)), 0)


@pytest.mark.parametrize("resampler", ["linear", "cubic"])
@pytest.mark.parametrize("pitch", [1 / 16, 0.31, 0.5, 0.999, 1.001, 1.25, 2, 3.7, 7.9, 16])
@pytest.mark.parametrize("rate", [44_100, 96_000])
def test_interpolation_matches_numpy(resample, resampler, pitch, rate):
    step = float(np.float32(pitch)) * rate / RATE
    samples = np.pad(signals.noise(int(900 * step)), (0, 2))
    output = resample(samples, 1100, resampler=resampler, pitch=pitch, rate=rate)
    assert_close(output, reference.interpolate(samples, step, 1100, resampler), 1e-5)


@pytest.mark.parametrize(("hz", "target_db"), [(1000, 80), (10_000, 75)])
def test_sinc_is_clean_and_flat_from_44100(sinc_tone, hz, target_db):
    output = sinc_tone(hz, 44_100, 1)
    assert sinad_db(output, hz) >= target_db
    assert abs(db(amplitude(output, hz))) <= 0.3


def test_sinc_removes_a_tone_pitched_past_nyquist(sinc_tone):
    assert db(rms(sinc_tone(15_000, 44_100, 2)) * np.sqrt(2)) <= -70


@pytest.mark.parametrize("rate", [8000, 22_050, 48_000, 96_000])
@pytest.mark.parametrize("pitch", [1 / 16, 0.53, 0.97, 1.03, 1.26, 1.9, 3.1, 6.5, 16])
def test_sinc_is_as_clean_at_other_rates_and_pitches(sinc_tone, rate, pitch):
    """At the same shares of the narrower band, the clip's or the output's, as 1 and 10 kHz are of 44.1 kHz."""
    for share, target_db in [(1 / 44.1, 80), (10 / 48, 75)]:
        hz = round(share * min(rate, RATE / pitch))
        output, heard_hz = sinc_tone(hz, rate, pitch), hz * float(np.float32(pitch))
        assert sinad_db(output, heard_hz) >= target_db
        assert abs(db(amplitude(output, heard_hz))) <= 0.3


@pytest.mark.parametrize("pitch", [1.3, 1.5, 2, 2.7, 4, 7.3, 16])
def test_sinc_lets_no_alias_land_below_three_eighths_of_the_output_rate(sinc_tone, pitch):
    for hz in np.linspace(0.626 * RATE / pitch, 0.49 * RATE, 5).astype(int):
        assert db(rms(sinc_tone(hz, RATE, pitch)) * np.sqrt(2)) <= -70, f"{hz} Hz"


@pytest.mark.parametrize("pitch", [0.37, 1.1, 5.3])
def test_sinc_adds_no_delay(resample, pitch):
    output = resample(signals.sine(200), 2000, pitch=pitch)
    assert_close(output[100:], signals.sine(200 * pitch, 2000)[100:], 2e-3)


@pytest.mark.parametrize("resampler", RESAMPLERS)
def test_a_constant_stays_constant_while_the_pitch_sweeps_its_whole_range(make_engine, resampler):
    engine = make_engine(layout="mono", resampler=resampler)
    emitter = engine.scene.play(add_dc(engine.scene))
    output = ticks(engine, 65, lambda tick: setattr(emitter, "pitch", 2 ** (tick / 8 - 4)))
    assert_close(output[512:], 1, 2e-4)


@pytest.mark.parametrize("resampler", RESAMPLERS)
def test_returning_to_pitch_one_between_two_samples_does_not_jump(make_engine, resampler):
    engine = make_engine(layout="mono", resampler=resampler)
    emitter = engine.scene.play(add(engine.scene, signals.sine(500)))
    output = ticks(engine, 24, lambda tick: setattr(emitter, "pitch", 1.0013 if tick % 6 == 1 else 1))[:, 0]
    # A sine obeys this recurrence; a jump of a tenth of a frame would leave 6e-3.
    assert_close(output[2:] + output[:-2], 2 * np.cos(2 * np.pi * 500 / RATE) * output[1:-1], 1e-3)


@pytest.mark.parametrize("sample_rate", [8000, 44_100, 192_000])
def test_pitch_and_length_hold_at_any_engine_rate(make_engine, sample_rate):
    engine = make_engine(layout="mono", sample_rate=sample_rate)
    engine.scene.play(add(engine.scene, signals.sine(440, 3200, 32_000), rate=32_000))
    output = advance(engine, sample_rate // 8)[:, 0]
    assert frequency(output[50 : sample_rate // 11], sample_rate) == approx(440, abs=0.05)
    assert sounding(output)[1] / sample_rate == approx(0.1, abs=1e-3)


def test_the_step_is_clamped_to_64_clip_frames(resample):
    output = resample(signals.counter(40_000), 512, resampler="linear", rate=384_000, pitch=16)
    assert_close(np.diff(output), 64)


@pytest.mark.parametrize("resampler", RESAMPLERS)
@pytest.mark.parametrize("frames", [1, 2, 3, 7])
@pytest.mark.parametrize(("rate", "pitch"), [(1000, 1 / 16), (RATE, 1 / 16), (RATE, 16), (384_000, 16)])
def test_tiny_clips_play_at_the_extremes_of_pitch(resample, resampler, frames, rate, pitch):
    options = {"resampler": resampler, "rate": rate, "pitch": pitch}
    reach = int(32 * max(1, RATE / rate / pitch))  # more than any kernel spans, in output frames
    assert_close(resample(np.ones(frames), reach + 512, loop=True, **options)[reach:], 1, 2e-4)
    once = resample(np.ones(frames), reach + 512, **options)
    assert 0 < np.abs(once).max() < 1.3
    assert_silent(once[reach:])
