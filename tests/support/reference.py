"""The manual's formulas in plain NumPy and double precision. Nothing here calls earful."""

import numpy as np

from support import RATE

SPEED_OF_SOUND = 343.3
OPEN_HZ = 20_000
CENTRE = np.sqrt(0.5)

# Degrees clockwise from ahead, in WAV order. None is the LFE.
SPEAKERS = {
    "mono": [0],
    "stereo": [-90, 90],
    "quad": [-45, 45, -135, 135],
    "5.1": [-30, 30, 0, None, -110, 110],
    "7.1": [-30, 30, 0, None, -150, 150, -90, 90],
}
LAYOUTS = list(SPEAKERS)


def at_azimuth(degrees, distance=1.0):
    """A position at the default listener's ear height."""
    angle = np.radians(degrees)
    return (distance * np.sin(angle), 0.0, -distance * np.cos(angle))


def rolloff(model, distance, min_distance=1, max_distance=np.inf, factor=1, silent_at=np.inf):
    distance = np.asarray(distance, float)
    x = np.clip(distance, min_distance, max_distance)
    if model == "inverse":
        gain = min_distance / (min_distance + factor * (x - min_distance))
    elif model == "linear":
        gain = np.maximum(0, 1 - factor * (x - min_distance) / (max_distance - min_distance))
    else:
        gain = (x / min_distance) ** -factor
    return gain if np.isinf(silent_at) else gain * np.clip((silent_at - distance) / (0.1 * silent_at), 0, 1)


def curve(points, x):
    return np.interp(x, *np.transpose(points))


def cutoff_curve(points, x):
    """Straight in log frequency."""
    return np.exp(curve([(at, np.log(hz)) for at, hz in points], x))


def unit(vector):
    return np.asarray(vector, float) / np.linalg.norm(vector)


def in_head_frame(source, position=(0, 0, 0), forward=(0, 0, -1), up=(0, 1, 0)):
    """Where a listener finds a source: +X right, +Y up, -Z ahead."""
    right = unit(np.cross(forward, up))
    axes = np.array([right, np.cross(right, unit(forward)), -unit(forward)])
    return (np.asarray(source, float) - position) @ axes.T


def stereo(pan):
    angle = (np.asarray(pan, float) + 1) * np.pi / 4
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def pairwise_powers(azimuth, layout):
    """The sine and cosine law over the angle between the two nearest speakers."""
    speakers = {channel: angle for channel, angle in enumerate(SPEAKERS[layout]) if angle is not None}
    behind = min(speakers, key=lambda channel: (azimuth - speakers[channel]) % 360)
    ahead = max(speakers, key=lambda channel: (azimuth - speakers[channel]) % 360)
    share = (azimuth - speakers[behind]) % 360 / ((speakers[ahead] - speakers[behind]) % 360)
    powers = np.zeros(len(SPEAKERS[layout]))
    powers[[behind, ahead]] = np.cos(share * np.pi / 2) ** 2, np.sin(share * np.pi / 2) ** 2
    return powers


def pan(offset, layout="stereo", min_distance=1, spread=0):
    """Speaker gains for a source at `offset` in the head's frame."""
    x, _, z = offset
    reach = max(np.linalg.norm(offset), min_distance)
    if layout == "mono":
        return np.ones(1)
    if layout == "stereo":
        return stereo(x / reach * (1 - spread))
    focus = (1 - spread) * np.hypot(x, z) / reach
    everywhere = np.array([angle is not None for angle in SPEAKERS[layout]], float)
    pair = pairwise_powers(np.degrees(np.arctan2(x, -z)), layout)
    return np.sqrt(focus * pair + max(0, 1 - focus) * everywhere / everywhere.sum())


def cone(direction, to_listener, inner_angle, outer_angle, outer_gain):
    width = 2 * np.degrees(np.arccos(np.clip(unit(direction) @ unit(to_listener), -1, 1)))
    return np.interp(width, [inner_angle, outer_angle], [1, outer_gain])


def doppler(to_listener, source_velocity, listener_velocity, factor=1):
    line = unit(to_listener)
    heard = SPEED_OF_SOUND - factor * (line @ listener_velocity)
    sent = SPEED_OF_SOUND - factor * (line @ source_velocity)
    return np.clip(heard / sent, 0.25, 4)


def swarm(points, weights, listeners=((0, 0, 0),), saturation=1, layout="stereo"):
    """Speaker levels under the default rolloff, for listeners who face ahead and hear no point in common."""
    offsets = np.asarray(points, float)[:, None] - np.asarray(listeners, float)
    nearest = offsets[np.arange(len(offsets)), np.linalg.norm(offsets, axis=2).argmin(axis=1)]
    power = weights * rolloff("inverse", np.linalg.norm(nearest, axis=1)) ** 2
    shares = np.average([pan(offset, layout) ** 2 for offset in nearest], axis=0, weights=power)
    return min(1, np.sqrt(power.sum() / saturation)) * np.sqrt(shares)


def interpolate(samples, step, frames, resampler):
    """Linear or Catmull-Rom reads at multiples of `step`, with silence on both sides of the samples."""
    whole, t = np.divmod(np.arange(frames) * float(step), 1)
    padded = np.concatenate([[0], samples, np.zeros(3)])
    a, b, c, d = (padded[np.minimum(whole.astype(int) + tap, len(padded) - 1)] for tap in range(4))
    if resampler == "linear":
        return b + t * (c - b)
    return b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))


def low_pass_response(hz, cutoff_hz, rate=RATE):
    """The complex gain of a two-pole Butterworth filter under the bilinear transform."""
    s = 1j * np.tan(np.pi * np.asarray(hz, float) / rate) / np.tan(np.pi * cutoff_hz / rate)
    return 1 / (s * s + np.sqrt(2) * s + 1)


def low_pass(samples, cutoff_hz, rate=RATE):
    """From rest. Eight periods of padding let the tail die before the transform wraps it round."""
    size = 2 ** int(np.ceil(np.log2(len(samples) + 8 * rate / cutoff_hz + 4096)))
    response = low_pass_response(np.fft.rfftfreq(size, 1 / rate), cutoff_hz, rate)
    return np.fft.irfft(np.fft.rfft(np.asarray(samples, float), size) * response)[: len(samples)]
