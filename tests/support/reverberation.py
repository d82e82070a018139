"""Measures of an impulse response, which is (frames,) or (frames, channels)."""

import math

import numpy as np
from scipy import signal

OCTAVES_HZ = (125, 250, 500, 1000, 2000, 4000, 8000)


def octave(response, rate, centre_hz):
    """Filtered backwards, so that the filter's own ringing does not lengthen the decay."""
    sections = signal.butter(4, centre_hz * np.array([0.5**0.5, 2**0.5]), "bandpass", fs=rate, output="sos")
    return signal.sosfilt(sections, response[::-1], axis=0)[::-1]


def t60(response, rate):
    """From a line through -5 to -35 dB of Schroeder's integral."""
    left = np.cumsum(np.square(response, dtype=float).reshape(len(response), -1).sum(axis=1)[::-1])[::-1]
    span = np.flatnonzero((left <= left[0] * 10**-0.5) & (left >= left[0] * 10**-3.5))[::16]
    return -60 / np.polyfit(span / rate, 10 * np.log10(left[span]), 1)[0]


def mixing_time(channel, rate):
    """Seconds from the onset until Abel and Huang's echo density, which is 1 for Gaussian noise, reaches 0.9."""
    onset = int(np.argmax(np.abs(channel) > 0.01 * np.abs(channel).max()))
    window = np.hanning(int(0.02 * rate) | 1)
    window /= window.sum()
    padded = np.pad(channel[onset : onset + rate // 4].astype(float), len(window) // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, len(window))[:: round(rate / 1000)]
    density = (np.abs(frames) > np.sqrt(frames**2 @ window)[:, None]) @ window / math.erfc(0.5**0.5)
    return np.argmax(density >= 0.9) / 1000 if density.max() >= 0.9 else math.inf


def flatness(channel, rate, decay):
    """Of a second of the levelled tail from 200 Hz to 8 kHz, each bin against its 200 Hz. Noise gives 0.56."""
    tail = channel[rate // 5 :][:rate] * 10 ** (3 * np.arange(rate) / (rate * decay))
    power = np.abs(np.fft.rfft(tail * np.hanning(rate))) ** 2
    relative = (power / np.convolve(power, np.full(201, 1 / 201), "same"))[200:8001]
    return np.exp(np.log(relative).mean()) / relative.mean()


def coherence(first, second, rate):
    """The largest normalised cross-correlation within 1 ms."""
    first, second, reach = first.astype(float), second.astype(float), round(rate / 1000)
    cross = signal.correlate(np.pad(first, reach), second, "valid", "fft")
    return np.abs(cross).max() / np.sqrt((first @ first) * (second @ second))


def energy_db(response):
    return 10 * np.log10(np.square(response, dtype=float).sum())
