"""Writes the built-in head's table from MIT's KEMAR measurements.

    python scripts/kemar_table.py /usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa > kernel/src/head/kemar_table.inc

Each levelled response becomes a short filter of minimum phase and a delay. The head is symmetric, so only the left
ear is kept.
"""

import sys

import numpy as np
from numpy.typing import NDArray

import earful

Array = NDArray[np.float64]

RATE = 44_100  # as measured
TAPS = 64  # within 0.2 dB of the whole responses, on average
UNITY = 2048  # rounding then lies 59 dB down
SIZE = 2048
HZ = np.fft.rfftfreq(SIZE, 1 / RATE)


def short_filters(responses: Array) -> Array:
    """Of minimum phase. Under 200 Hz the measurements show their loudspeaker, so the level there is held."""
    magnitudes = np.abs(np.fft.rfft(responses, SIZE))
    lowest = np.searchsorted(HZ, 200)
    magnitudes[..., :lowest] = magnitudes[..., [lowest]]
    cepstra = np.fft.irfft(np.log(np.maximum(magnitudes, 1e-4)))
    cepstra[..., 1 : SIZE // 2] *= 2
    cepstra[..., SIZE // 2 + 1 :] = 0
    return np.fft.irfft(np.exp(np.fft.rfft(cepstra)))[..., :TAPS]


def lags_us(pairs: Array) -> Array:
    """Of the right ear: the peak of the cross-correlation from 200 Hz to 1.5 kHz."""
    band = (HZ >= 200) & (HZ <= 1500)
    spectra = np.fft.rfft(pairs, SIZE)[..., band]
    lags = np.arange(-1000.0, 1001.0)
    turns = np.exp(-2e-6j * np.pi * np.outer(HZ[band], lags))
    return np.asarray(lags[((spectra[:, 0] * spectra[:, 1].conj()) @ turns).real.argmax(axis=-1)])


def table(hrtf: earful.Hrtf) -> str:
    elevations, counts = np.unique(np.round(hrtf.directions[:, 1]).astype(int), return_counts=True)
    rings = list(zip(elevations.tolist(), counts.tolist(), strict=True))
    places = [(360 * i / count, elevation) for elevation, count in rings for i in range(count)]
    pairs = np.array([hrtf.response(*place, RATE).T for place in places], dtype=np.float64)
    mirrored = np.array([hrtf.response(-azimuth, elevation, RATE)[:, 0] for azimuth, elevation in places])
    if not np.allclose(mirrored, pairs[:, 1], atol=1e-5):
        raise ValueError("this head is not symmetric, or not measured in even rings")

    filters = short_filters(pairs)
    left_delays = np.maximum(lags_us(filters) - lags_us(pairs), 0)
    rows = np.round(np.column_stack([left_delays, UNITY * filters[:, 0]])).astype(int)
    return "\n".join(
        [
            "// Written by scripts/kemar_table.py from the KEMAR measurements of Bill Gardner and Keith Martin.",
            "// The data is Copyright 1994 by the MIT Media Laboratory. LICENSE has its terms.",
            f"constexpr std::uint32_t kKemarRate = {RATE};",
            f"constexpr std::size_t kKemarTaps = {TAPS};",
            f"constexpr float kKemarUnity = {UNITY};",
            "constexpr KemarRing kKemarRings[] = {",
            *(f"{{{elevation},{count}}}," for elevation, count in rings),
            "};",
            "// For the left ear in each direction: its delay in microseconds, and then its taps.",
            "constexpr std::int16_t kKemarRows[][1 + kKemarTaps] = {",
            *("{" + ",".join(map(str, row)) + "}," for row in rows),
            "};",
        ]
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(table(earful.load_hrtf(sys.argv[1])))
