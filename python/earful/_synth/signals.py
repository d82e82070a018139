"""Oscillators, envelopes and filters. The filters are circular, so a loop stays a loop."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

RATE = 48_000
Signal: TypeAlias = NDArray[np.floating[Any]]
Random: TypeAlias = np.random.Generator


def times(seconds: float) -> Signal:
    return np.arange(round(seconds * RATE)) / RATE


def sine(cycles: Signal) -> Signal:
    """In single precision, which is several times quicker. Whole cycles are dropped first, to keep it pure."""
    return np.asarray(np.sin((2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)))


def cycles_of(hz: Signal) -> Signal:
    """The phase of a pitch that moves."""
    return np.cumsum(hz) / RATE


def unit(signal: Signal) -> Signal:
    """At an RMS of 1."""
    return np.asarray(signal / signal.std())


def saturated(signal: Signal, crest: float) -> Signal:
    """Rounds off the peaks at `crest` times the RMS, as a microphone and its amplifier do."""
    return np.asarray(np.tanh(unit(signal) / crest))


def band_passed(signal: Signal, low_hz: float, high_hz: float) -> Signal:
    """12 dB an octave on both sides. It is causal, so nothing rings before an attack."""
    s = 1j * np.fft.rfftfreq(len(signal), 1 / RATE)
    low, high = s / low_hz, s / high_hz
    response = low**2 / ((low**2 + 1.414 * low + 1) * (high**2 + 1.414 * high + 1))
    return np.fft.irfft(np.fft.rfft(signal) * response, len(signal))


def resonated(signal: Signal, resonances: Iterable[tuple[float, float, float]]) -> Signal:
    """Through resonators side by side, each a frequency, a Q and a gain."""
    s = 1j * np.fft.rfftfreq(len(signal), 1 / RATE)
    response = sum(gain * hz / q * s / (s * s + hz / q * s + hz * hz) for hz, q, gain in resonances)
    return np.fft.irfft(np.fft.rfft(signal) * response, len(signal))


def noise(rng: Random, t: Signal, low_hz: float, high_hz: float) -> Signal:
    return unit(band_passed(rng.standard_normal(len(t)), low_hz, high_hz))


def wander(rng: Random, t: Signal, hz: float) -> Signal:
    """A periodic line through `hz` random values a second, which have a deviation of 1."""
    seconds = len(t) / RATE
    count = max(2, round(seconds * hz))
    values = rng.standard_normal(count)
    return np.asarray(np.interp(t, np.linspace(0, seconds, count + 1), [*values, values[0]]))


def impulses(rng: Random, t: Signal, per_second: float | Signal) -> Signal:
    """Events at random times, of which a few are much stronger than most."""
    happens = rng.random(len(t)) < per_second / RATE
    signal = np.zeros(len(t))
    signal[happens] = rng.lognormal(0, 0.6, happens.sum()) * rng.choice((-1, 1), happens.sum())
    return signal


def strike(t: Signal, attack: float, decay: float, start: float = 0) -> Signal:
    """An envelope of two time constants, which begins and ends at 0."""
    since = np.maximum(t - start, 0)
    return np.asarray(-np.expm1(-since / attack) * np.exp(-np.minimum(since / decay, 30)) * (1 - (t / t[-1]) ** 4))


def modes(t: Signal, table: Iterable[tuple[float, float, float]], start: float = 0) -> Signal:
    """A struck body. Each mode is a frequency, a decay and a level."""
    return np.asarray(sum(level * sine(hz * (t - start)) * strike(t, 3e-4, decay, start) for hz, decay, level in table))


def faded(signal: Signal) -> Signal:
    """A one-shot that begins and ends at 0."""
    frames = len(signal)
    return np.asarray(signal * np.interp(np.arange(frames), (0, 8, 0.8 * frames, frames - 1), (0, 1, 1, 0)))


def mix_in(into: Signal, seconds: float, sound: Signal) -> None:
    """What passes the end comes round to the start."""
    start = round(seconds * RATE) % len(into)
    fits = min(len(sound), len(into) - start)
    into[start : start + fits] += sound[:fits]
    into[: len(sound) - fits] += sound[fits:]
