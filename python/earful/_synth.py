"""The demo's own sounds. The loops are built to be periodic, so they have no seam."""

import numpy as np
from numpy.typing import NDArray

RATE = 48_000
Signal = NDArray[np.float64]


def _times(seconds: float) -> Signal:
    return np.arange(round(seconds * RATE), dtype=np.float64) / RATE


def _tone(hz: float, t: Signal) -> Signal:
    return np.sin(2 * np.pi * hz * t)


def _noise(rng: np.random.Generator, seconds: float, low_hz: float, high_hz: float) -> Signal:
    """Unit RMS, falling away on both sides of a band."""
    frames = round(seconds * RATE)
    hz = np.fft.rfftfreq(frames, 1 / RATE)
    band = hz**2 / (hz**2 + low_hz**2) / (1 + (hz / high_hz) ** 2)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(frames)) * band, frames)
    return np.asarray(noise / noise.std())


def _strike(t: Signal, attack: float, decay: float) -> Signal:
    """An envelope that starts and ends at 0."""
    return np.asarray((1 - np.exp(-t / attack)) * np.exp(-t / decay) * (1 - t / t[-1]))


def _add_wrapped(loop: Signal, seconds: float, sound: Signal) -> None:
    loop[(round(seconds * RATE) + np.arange(len(sound))) % len(loop)] += sound


def propeller(rng: np.random.Generator) -> Signal:
    t = _times(1)
    drone = sum(_tone(110 * n, t + rng.random()) / n**0.9 for n in range(1, 30))
    return np.asarray((drone + 0.2 * _noise(rng, 1, 300, 3000)) * (1 + 0.25 * _tone(22, t)))


def fire(rng: np.random.Generator) -> Signal:
    loop = _noise(rng, 4, 60, 350) + 0.15 * _noise(rng, 4, 1000, 6000)
    t = _times(0.04)
    for start in rng.uniform(0, 4, 110):
        crackle = _noise(rng, 0.04, 900, rng.uniform(2500, 8000)) * _strike(t, 0.0003, rng.uniform(0.001, 0.007))
        _add_wrapped(loop, start, crackle * rng.uniform(0.7, 2) ** 2)
    return loop


def frog(rng: np.random.Generator) -> Signal:
    t = _times(0.3)
    hz = rng.uniform(350, 800)
    pulses = (0.5 + 0.5 * _tone(rng.uniform(25, 45), t)) ** 3
    loop = np.zeros(round(rng.uniform(1.1, 1.9) * RATE))
    _add_wrapped(loop, 0, (_tone(hz, t) + 0.5 * _tone(2.6 * hz, t)) * pulses * np.hanning(len(t)))
    return loop


def cricket(rng: np.random.Generator) -> Signal:
    t = _times(0.025)
    chirp = 0.5 * _tone(rng.uniform(3600, 4600), t) * np.hanning(len(t))
    loop = np.zeros(round(rng.uniform(0.5, 0.9) * RATE))
    for pulse in range(4):
        _add_wrapped(loop, 0.035 * pulse, chirp)
    return loop


def bell() -> Signal:
    t = _times(1.3)
    partials = [(1, 1.0), (2.76, 0.5), (5.4, 0.25), (8.93, 0.12)]
    return np.asarray(sum(level * _tone(660 * ratio, t) * _strike(t, 0.001, level) for ratio, level in partials))


def music() -> Signal:
    """Eight seconds of stereo: arpeggios on A minor, F, C and G."""
    loop = np.zeros((8 * RATE, 2))
    t = _times(1.5)

    def pluck(note: int, decay: float) -> Signal:
        hz = 440 * 2 ** ((note - 69) / 12)
        return np.asarray(sum(_tone(hz * n, t) * _strike(t, 0.004, decay / n) / n for n in range(1, 6)))

    for bar, chord in enumerate([(57, 60, 64, 69), (53, 57, 60, 65), (55, 60, 64, 67), (55, 59, 62, 67)]):
        _add_wrapped(loop, 2 * bar, np.outer(pluck(chord[0] - 12, 2), (0.7, 0.7)))
        for beat, step in enumerate((0, 1, 2, 3, 2, 3, 1, 2)):
            _add_wrapped(loop, 2 * bar + beat / 4, np.outer(pluck(chord[step], 0.6), (0.8 - step / 6, 0.3 + step / 6)))
    return loop
