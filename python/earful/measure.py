"""Curves measured from rendered audio, so that what you validate is what a player hears."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earful
from ._binaural import ear_levels_db, head_responses, interaural_delay
from ._earful import Clip, EffectPlayer, Engine, Rolloff

if TYPE_CHECKING:
    from ._earful import Compressor, Echo, Emitter, Equalizer, Reverb, _Isa, _Layout

__all__ = [
    "Span",
    "Timeline",
    "decay_time",
    "ear_levels_db",
    "frequency",
    "head_responses",
    "impulse_response",
    "interaural_delay",
    "loudness",
    "occlusion",
    "pan",
    "rolloff",
    "true_peak",
]

_RATE = 48_000
_Reals = NDArray[np.float64]


def _render_alone(
    clip: Clip,
    frames: int,
    position: tuple[float, float, float],
    blocked: float,
    sound: Mapping[str, Any],
    **config: Any,
) -> _Reals:
    # Nothing is resampled here, so the sinc tables need not be built for every point.
    engine = Engine(sample_rate=_RATE, resampler="linear", max_emitters=1, max_voices=1, max_blends=1, **config)
    engine.scene.play(engine.scene.add_sound(clip, **sound), position, blocked=blocked)
    engine.scene.update(0)
    return engine.render(frames).astype(np.float64)


def _steady_gains(position: tuple[float, float, float], sound: Mapping[str, Any], **config: Any) -> _Reals:
    """A clip of constant 1 comes out as each channel's gain."""
    gains: _Reals = _render_alone(Clip(np.ones(256), _RATE), 128, position, 0, sound, **config)[-1]
    return gains


def rolloff(rolloff: Rolloff, distances: ArrayLike, *, isa: _Isa | None = None) -> _Reals:
    """The linear level at which a sound is rendered at each distance, in metres. Below -80 dB it has no voice: 0.

    >>> earful.measure.rolloff(earful.Rolloff.inverse(), [1, 2, 4]).round(4).tolist()
    [1.0, 0.5, 0.25]
    """
    metres = np.asarray(distances, dtype=np.float64)
    if not np.all(metres >= 0):
        raise ValueError("distances must be numbers from 0 up")
    levels = [np.linalg.norm(_steady_gains((0, 0, -d), {"rolloff": rolloff}, isa=isa)) for d in metres.flat]
    return np.reshape(levels, metres.shape)


def pan(azimuth: ArrayLike, *, layout: _Layout = "stereo", spread: float = 0, isa: _Isa | None = None) -> _Reals:
    """Each speaker's rendered gain, (..., channels), for a source at each azimuth in degrees clockwise from ahead.

    >>> earful.measure.pan(0).round(4).tolist()
    [0.7071, 0.7071]
    """
    angles = np.radians(np.asarray(azimuth, dtype=np.float64))
    sound = {"rolloff": Rolloff.none(), "spread": spread}
    gains = [_steady_gains((10 * np.sin(a), 0, -10 * np.cos(a)), sound, layout=layout, isa=isa) for a in angles.flat]
    return np.reshape(gains, (*angles.shape, Engine(layout=layout).channels))


def occlusion(blocked: float, frequencies_hz: ArrayLike, *, isa: _Isa | None = None, **sound: Any) -> _Reals:
    """The linear gain at each frequency of a sound that is this `blocked`, from its rendered impulse response.

    Other keywords, such as `occlusion_cutoff_hz`, go to `Scene.add_sound`.

    >>> earful.measure.occlusion(1, [20, 8000]).round(2).tolist()
    [0.3, 0.0]
    """
    hz = np.asarray(frequencies_hz, dtype=np.float64)
    if not np.all((hz >= 0) & (hz <= _RATE / 2)):
        raise ValueError(f"frequencies_hz must be from 0 to {_RATE // 2}")
    # A filter starts settled on its first sample, so the impulse comes later. A second lets a 10 Hz one ring out.
    impulse = np.zeros(_RATE)
    impulse[512] = 1
    response = _render_alone(Clip(impulse, _RATE), _RATE, (0, 0, 0), blocked, sound, layout="mono", isa=isa)[:, 0]
    return np.asarray(np.interp(hz, np.fft.rfftfreq(_RATE, 1 / _RATE), np.abs(np.fft.rfft(response))))


def frequency(samples: ArrayLike, sample_rate: int = _RATE, *, cycles: int = 20) -> tuple[_Reals, _Reals]:
    """Follows the pitch of a pure tone: (seconds, hertz), each value from `cycles` cycles of the summed channels.

    >>> seconds, hz = earful.measure.frequency(np.sin(2 * np.pi * 440 * np.arange(48000) / 48000))
    >>> round(float(hz.mean()), 2)
    440.0
    """
    if cycles < 1:
        raise ValueError("cycles must be 1 or more")
    tone = Clip(samples, sample_rate).samples.sum(axis=1, dtype=np.float64)
    before = np.flatnonzero((tone[:-1] < 0) & (tone[1:] >= 0))[::cycles]
    crossings = (before + tone[before] / (tone[before] - tone[before + 1])) / sample_rate
    return (crossings[:-1] + crossings[1:]) / 2, cycles / np.diff(crossings)


def loudness(audio: ArrayLike, sample_rate: int = _RATE) -> float:
    """Integrated loudness by ITU-R BS.1770, in LUFS, of 0.4 s or more. It is -inf if all is below -70 LUFS.

    >>> round(earful.measure.loudness(np.sin(2 * np.pi * 997 * np.arange(48000) / 48000), 48000), 2)
    -3.01
    """
    return _earful.measure_loudness(audio, sample_rate)


def true_peak(audio: ArrayLike, sample_rate: int = _RATE) -> float:
    """The highest peak on or between the samples of any channel, by ITU-R BS.1770, in dBTP.

    >>> round(earful.measure.true_peak(np.hanning(4000) * np.tile([1, 1, -1, -1], 1000), 48000), 1)
    3.0
    """
    return _earful.measure_true_peak(audio, sample_rate)


def decay_time(response: ArrayLike, sample_rate: int = _RATE) -> float:
    """The seconds in which an impulse response falls 60 dB, from a line through -5 to -35 dB of its remaining energy.

    Channels are summed in power. A response that is cut off before it has fallen 40 dB is refused.
    """
    return _earful.measure_decay_time(response, sample_rate)


def impulse_response(
    effect: Reverb | Equalizer | Compressor | Echo,
    seconds: float,
    sample_rate: int = _RATE,
    *,
    layout: _Layout = "stereo",
    isa: _Isa | None = None,
) -> NDArray[np.float32]:
    """What a copy of the effect makes of a 1 in every channel: (frames, channels). The effect may be on a bus."""
    if not 0 < seconds <= 600:
        raise ValueError(f"seconds must be above 0 and at most 600, not {seconds}")
    player = EffectPlayer(effect.copy(), sample_rate=sample_rate, layout=layout, isa=isa)
    impulse = np.zeros((max(1, round(seconds * sample_rate)), _earful.pan_gains(0, layout=layout).size), np.float32)
    impulse[0] = 1
    return player.process(impulse)


class Span(NamedTuple):
    """A stretch of seconds in which an emitter was "mixed", or else was not for one `EmitterInfo.reason`."""

    start: float
    end: float
    status: str


class Timeline:
    """Records who had a voice when, and why not, for `earful.plot.timeline`.

    >>> engine = earful.Engine()
    >>> hum = engine.scene.add_sound(earful.Clip([0.1], 48000), loop=True)
    >>> timeline = earful.measure.Timeline({"hum": engine.scene.play(hum)})
    >>> audio = engine.run(0.5, timeline.record, update_rate=10)
    >>> timeline.spans
    {'hum': [Span(start=0.0, end=0.4, status='mixed')]}
    """

    def __init__(self, emitters: Mapping[str, Emitter] | None = None) -> None:
        self.spans: dict[str, list[Span]] = {}
        self._emitters: dict[str, Emitter] = {}
        self._previous: float | None = None
        for label, emitter in (emitters or {}).items():
            self.watch(label, emitter)

    def watch(self, label: str, emitter: Emitter) -> None:
        """Follows an emitter from now on. A label that is in use goes on with the new one."""
        self._emitters[label] = emitter
        self.spans.setdefault(label, [])

    def record(self, seconds: float) -> None:
        """Call it once a frame, before the update: it notes what the last one decided, as lasting until `seconds`."""
        start, self._previous = self._previous, seconds
        if start is None:
            return
        if seconds < start:
            raise ValueError(f"seconds must not go back, but went from {start} to {seconds}")
        for label, emitter in self._emitters.items():
            info = emitter.info()
            status = "mixed" if info.state == "mixed" and info.reason == "none" else info.reason
            if status == "none":
                continue
            spans = self.spans[label]
            if spans and (spans[-1].end, spans[-1].status) == (start, status):
                spans[-1] = spans[-1]._replace(end=seconds)
            else:
                spans.append(Span(start, seconds, status))

    def __repr__(self) -> str:
        return f"<Timeline: {len(self.spans)} emitters, {self._previous or 0:g} s>"
