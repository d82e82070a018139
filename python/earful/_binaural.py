"""Measures of binaural sound. `earful.measure` exports them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._earful import Clip, Engine, Hrtf, Rolloff

if TYPE_CHECKING:
    from ._earful import _Isa

_Reals = NDArray[np.float64]


def head_responses(
    azimuth: ArrayLike,
    elevation: ArrayLike = 0,
    *,
    hrtf: Hrtf | None = None,
    sample_rate: int = 48_000,
    block_frames: int = 128,
    isa: _Isa | None = None,
) -> NDArray[np.float32]:
    """An impulse from each direction, as an engine renders it on headphones: (..., frames, 2).

    `azimuth` is in degrees clockwise from ahead, and `elevation` in degrees up.

    >>> earful.measure.head_responses([0, 90, 180]).shape
    (3, 512, 2)
    """
    engine = Engine(headphones=True, hrtf=hrtf, sample_rate=sample_rate, block_frames=block_frames, isa=isa)
    click = engine.scene.add_sound(Clip([1.0], sample_rate), rolloff=Rolloff.none())
    turn, rise = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    places = 2 * np.stack([np.sin(turn) * np.cos(rise), np.sin(rise), -np.cos(turn) * np.cos(rise)], axis=-1)
    frames = 512  # whole blocks, and longer than any response
    responses = np.empty((*turn.shape, frames, 2), np.float32)
    for index in np.ndindex(turn.shape):
        engine.scene.play(click, places[index])
        engine.scene.update(frames / sample_rate)
        engine.render(frames, out=responses[index])
    return responses


def _spectra(pairs: ArrayLike, sample_rate: int) -> tuple[_Reals, NDArray[np.complex128]]:
    """Bins of at most 12 Hz."""
    samples = np.asarray(pairs, dtype=np.float64)
    if samples.ndim < 2 or samples.shape[-1] != 2:
        raise ValueError(f"pairs must have shape (..., frames, 2), not {samples.shape}")
    if not 8_000 <= sample_rate <= 384_000:
        raise ValueError(f"sample_rate must be from 8000 to 384000, not {sample_rate}")
    size = 1 << max(samples.shape[-2] - 1, int(sample_rate) // 12).bit_length()
    return np.arange(size // 2 + 1, dtype=np.float64) * sample_rate / size, np.fft.rfft(samples, size, axis=-2)


def ear_levels_db(pairs: ArrayLike, sample_rate: int = 48_000) -> tuple[_Reals, _Reals]:
    """(hz, levels): the gain of responses (..., frames, 2) in bands as wide as the ear's, as (..., bands, 2).

    The 34 bands are each one equivalent rectangular bandwidth, from 200 Hz to 16 kHz. A lower rate has fewer.
    """
    hz, spectra = _spectra(pairs, sample_rate)
    edges = np.geomspace(200 + 1 / 0.00437, 16_000 + 1 / 0.00437, 35) - 1 / 0.00437
    edges = edges[edges < sample_rate / 2]
    bins = np.searchsorted(hz, edges)
    powers = np.add.reduceat(np.abs(spectra[..., : bins[-1], :]) ** 2, bins[:-1], axis=-2) / np.diff(bins)[:, None]
    return np.sqrt(edges[:-1] * edges[1:]), 10 * np.log10(np.maximum(powers, 1e-30))


def interaural_delay(pairs: ArrayLike, sample_rate: int = 48_000) -> _Reals:
    """Seconds by which the right ear lags in responses (..., frames, 2), to a microsecond and within a millisecond.

    It is the peak of the cross-correlation from 200 Hz to 1.5 kHz, where the ear follows the phase.
    """
    hz, spectra = _spectra(pairs, sample_rate)
    band = (hz >= 200) & (hz <= 1_500)
    cross = spectra[..., band, 0] * spectra[..., band, 1].conj()
    lags = 1e-6 * np.arange(-1_000, 1_001, dtype=np.float64)
    return np.asarray(lags[(cross @ np.exp(-2j * np.pi * np.outer(hz[band], lags))).real.argmax(axis=-1)])
