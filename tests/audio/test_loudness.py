"""Loudness and true peak by ITU-R BS.1770, beside libebur128; decay time; and the limiter's true-peak mode."""

import ctypes
import ctypes.util

import numpy as np
import pytest
from pytest import approx
from scipy import signal

import earful
from earful import measure
from support import RATE, require
from support.measure import assert_close, db, from_db
from support.signals import noise, sine


def ebur128(audio, rate):
    """(LUFS, dBTP)"""
    library = ctypes.CDLL(require(ctypes.util.find_library("ebur128"), "libebur128"))
    library.ebur128_init.restype = ctypes.c_void_p
    audio = np.ascontiguousarray(audio, np.float32).reshape(len(audio), -1)
    integrated_and_true_peak = 0b110101
    state = ctypes.c_void_p(library.ebur128_init(audio.shape[1], ctypes.c_ulong(rate), integrated_and_true_peak))
    if audio.shape[1] == 8:  # it has no map of its own for 7.1: behind at 135 degrees, then the sides
        for channel, place in zip(range(4, 8), (13, 14, 11, 12), strict=True):
            assert library.ebur128_set_channel(state, channel, place) == 0
    assert library.ebur128_add_frames_float(state, ctypes.c_void_p(audio.ctypes.data), ctypes.c_size_t(len(audio))) == 0
    value, peaks = ctypes.c_double(), []
    for channel in range(audio.shape[1]):
        assert library.ebur128_true_peak(state, channel, ctypes.byref(value)) == 0
        peaks.append(value.value)
    assert library.ebur128_loudness_global(state, ctypes.byref(value)) == 0
    library.ebur128_destroy(ctypes.byref(state))
    return value.value, float(db(max(peaks)))


def programme(rate, channels):
    """Noise with most of its power in the bass, in loud and quiet passages that both gates cut."""
    coloured = signal.lfilter([0.1], [1, -0.95], noise((4 * rate, channels)), axis=0)
    smooth = signal.sosfilt(signal.butter(8, rate / 8, fs=rate, output="sos"), coloured, axis=0)
    passages = from_db(np.interp(np.arange(4 * rate) / rate, [0, 0.5, 1, 2, 3, 4], [-90, -90, 0, -6, -25, -90]))
    return smooth * passages[:, None] * np.linspace(0.5, 1, channels)


@pytest.mark.parametrize(
    ("rate", "channels"), [(44_100, 1), (48_000, 2), (96_000, 2), (22_050, 4), (48_000, 5), (48_000, 6), (32_000, 8)]
)
def test_loudness_and_true_peak_agree_with_libebur128(rate, channels):
    audio = programme(rate, channels)
    assert (measure.loudness(audio, rate), measure.true_peak(audio, rate)) == approx(ebur128(audio, rate), abs=0.1)


@pytest.mark.parametrize("rate", [16_000, 48_000, 192_000])
def test_the_standards_own_tone_reads_as_it_says(rate):
    assert measure.loudness(sine(997, rate, rate), rate) == approx(-3.01, abs=0.05)


@pytest.mark.parametrize("share", [1 / 8, 1 / 6, 1 / 4, 1 / 3, 2 / 5])
def test_the_true_peak_of_a_tone_is_its_amplitude_wherever_the_samples_fall(share):
    for phase in np.linspace(0, np.pi, 13):
        tone = 0.5 * np.sin(2 * np.pi * share * np.arange(4001) + phase) * np.hanning(4001)
        assert measure.true_peak(tone, RATE) == approx(-6.02, abs=0.05)


def test_silence_has_no_level_and_the_last_sample_counts():
    assert measure.loudness(np.zeros(RATE), RATE) == measure.true_peak(np.zeros(RATE), RATE) == -np.inf
    assert measure.true_peak(np.r_[np.zeros(511), 0.5], RATE) == approx(-6.02, abs=0.01)


@pytest.mark.parametrize("seconds", [0.2, 3])
def test_the_decay_time_of_decaying_noise(seconds):
    frames = int(seconds * RATE)
    response = noise((frames, 2)) * from_db(-60 * np.arange(frames) / frames)[:, None]
    assert measure.decay_time(np.r_[np.zeros((5000, 2)), response], RATE) == approx(seconds, rel=0.02)
    assert measure.decay_time(response[: frames * 3 // 4], RATE) == approx(seconds, rel=0.04)
    with pytest.raises(ValueError, match="ends before it has fallen 40 dB"):
        measure.decay_time(response[: frames // 2], RATE)


@pytest.mark.parametrize(
    ("function", "audio", "rate", "message"),
    [
        (measure.loudness, np.ones(RATE // 4), RATE, "0.4 s or more, not 0.25"),
        (measure.loudness, np.ones((2, RATE)), RATE, "transpose"),
        (measure.loudness, np.ones(RATE), 48, "sample_rate"),
        (measure.true_peak, [0, np.nan], RATE, "finite"),
        (measure.true_peak, [], RATE, "no samples"),
        (measure.decay_time, np.zeros(100), RATE, "silent"),
        (measure.decay_time, [1.0, 0, 0, 0], RATE, "no tail"),
    ],
)
def test_what_cannot_be_measured_is_refused(function, audio, rate, message):
    with pytest.raises(ValueError, match=message):
        function(audio, rate)


def limited(make_engine, samples, **config):
    engine = make_engine(layout="mono", output_limiter=True, limiter_ceiling=float(from_db(-1)), **config)
    engine.scene.play(engine.scene.add_sound(earful.Clip(samples, engine.sample_rate)))
    return engine.run(len(samples) / engine.sample_rate + 0.02)[:, 0], engine


def band_limited(samples):
    return signal.fftconvolve(samples, signal.firwin(255, 20_000, fs=RATE))


LOUD = {
    "between_samples": 2 * np.tile([1.0, 1, -1, -1], 3000),
    "only_between_samples": 0.8 * np.tile([1.0, 1, -1, -1], 3000),
    "noise": 4 * band_limited(noise(24_000)),
    "square": 3 * band_limited(np.sign(sine(997, 24_000))),
    "bursts": 30 * band_limited(noise(24_000) * (np.arange(24_000) % 6000 < 5)),
}


@pytest.mark.parametrize("name", LOUD)
def test_the_true_peak_limiter_holds_its_ceiling_between_samples(make_engine, name):
    def peak_db(**config):
        heard, _ = limited(make_engine, LOUD[name], **config)
        return db(np.abs(np.fft.irfft(np.fft.rfft(heard, 2**15), 2**19) * 16).max())

    assert peak_db(true_peak=True) == approx(-1, abs=0.15)
    assert peak_db() > -0.8 or name == "bursts", "the plain limiter would have done"


@pytest.mark.parametrize("rate", [8_000, 48_000, 192_000])
def test_below_its_ceiling_the_true_peak_limiter_only_delays(make_engine, rate):
    quiet = 0.4 * noise(5_000)
    heard, engine = limited(make_engine, quiet, true_peak=True, sample_rate=rate)
    assert engine.latency_frames == rate // 500 + 40
    assert_close(heard[engine.latency_frames :][:5_000], quiet, 0)


def test_true_peak_needs_the_limiter():
    with pytest.raises(ValueError, match=r"true_peak.*needs output_limiter"):
        earful.Engine(true_peak=True)
