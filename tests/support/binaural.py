"""MIT's KEMAR measurements as a reference, read and equalised without earful."""

import functools
from pathlib import Path

import h5py
import numpy as np

from support import require

KEMAR_RATE = 44_100


def kemar_file():
    path = Path("/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa")
    return require(path.exists() and path, "libmysofa's KEMAR file")


@functools.cache
def kemar():
    """(directions, pairs). The pairs are divided by the diffuse-field response, and have the pan law's power."""
    with h5py.File(kemar_file()) as file:
        spectra = np.fft.rfft(file["Data.IR"][:], 2048)
        directions = file["SourcePosition"][:, :2] * (-1, 1)  # SOFA's azimuths run anticlockwise
    diffuse = np.sqrt(np.mean(np.abs(spectra) ** 2, axis=(0, 1)))  # its directions cover nearly equal areas
    lowest = round(150 * 2048 / KEMAR_RATE)
    diffuse[:lowest] = diffuse[lowest]
    pairs = np.roll(np.fft.irfft(spectra / diffuse / np.sqrt(2)), 512, axis=-1)
    return directions, pairs.transpose(0, 2, 1)


def place(azimuth, elevation=0, distance=1):
    turn, rise = np.radians(azimuth), np.radians(elevation)
    return distance * np.array([np.sin(turn) * np.cos(rise), np.sin(rise), -np.cos(turn) * np.cos(rise)])


def above_db(samples, hz, rate):
    """The largest sample of what lies above `hz`, against the peak: a click in a lower tone."""
    taps = -2 * hz / rate * np.sinc(2 * hz / rate * np.arange(-128, 129)) * np.kaiser(257, 12)
    taps[128] += 1
    rest = [np.convolve(channel, taps, "valid") for channel in samples.T]
    return 20 * np.log10(np.abs(rest).max() / np.abs(samples).max())
