"""Figures of what earful does, with matplotlib. Each takes the axes to draw on, or makes some, and returns them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import measure
from ._earful import Clip, Compressor, EffectPlayer, Emitter, Rolloff, Scene
from ._keywords import explain_keywords
from ._plot_buses import draw_buses

try:
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.patches import Patch, PathPatch, Polygon
    from matplotlib.path import Path
    from matplotlib.projections.polar import PolarAxes
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("earful.plot needs matplotlib: pip install matplotlib", name=error.name) from error
from ._plot_rooms import rooms

if TYPE_CHECKING:
    from ._earful import Echo, Equalizer, Hrtf, Reverb, _Isa, _Layout
    from .hearing import Level, Ripple

__all__ = [
    "buses",
    "decay",
    "head",
    "occlusion",
    "pan",
    "response",
    "ripple",
    "rolloff",
    "rolloff_error",
    "rooms",
    "scene",
    "spectrogram",
    "timeline",
]

_Reals = NDArray[np.float64]
_MAX_LISTENERS = 8
_SPEAKERS = {
    "mono": ["mono"],
    "stereo": ["L", "R"],
    "quad": ["FL", "FR", "BL", "BR"],
    "5.1": ["FL", "FR", "C", "LFE", "BL", "BR"],
    "7.1": ["FL", "FR", "C", "LFE", "BL", "BR", "SL", "SR"],
}
# Okabe and Ito's palette, which colour-blind readers can tell apart.
_STATUS_COLOURS = {
    "mixed": "#009e73",
    "outranked": "#e69f00",
    "instance_limit": "#cc79a7",
    "blocked": "#d55e00",
    "out_of_range": "#bbbbbb",
    "muted": "#333333",
    "paused": "#56b4e9",
    "scheduled": "#f0e442",
}
_RIPPLE_COLOUR = "#0072b2"


def _axes(ax: Axes | None, *, polar: bool = False) -> Axes:
    return ax or plt.figure(layout="constrained").add_subplot(projection="polar" if polar else None)


def _decibels(gain: _Reals) -> _Reals:
    """Silence leaves a gap in the line."""
    return 20 * np.log10(np.where(gain > 0, gain, np.nan))


def _legend_beside(ax: Axes, gap: float = 0.01, **options: Any) -> None:
    if options or ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1 + gap, 1), frameon=False, fontsize="small", **options)


# ---- Curves


def _formula(rolloff: Rolloff, d: _Reals) -> _Reals:
    """The reference, in doubles and without the kernel."""
    r, far, k = rolloff.min_distance, rolloff.max_distance, rolloff.factor
    x = np.clip(d, r, far)
    if rolloff.curve is not None:
        gain = np.interp(d, *np.transpose(rolloff.curve.points))
    elif rolloff.model == "inverse":
        gain = r / (r + k * (x - r))
    elif rolloff.model == "linear":
        gain = np.maximum(0, 1 - k * (x - r) / (far - r))
    elif rolloff.model == "exponential":
        gain = (x / r) ** -k
    else:
        gain = np.ones_like(d)
    return np.asarray(gain * np.clip(10 * (1 - d / rolloff.silent_at), 0, 1))


def _distances(rolloff: Rolloff, distances: ArrayLike | None) -> _Reals:
    if distances is not None:
        return np.ravel(np.asarray(distances, dtype=np.float64))
    end = rolloff.curve.points[-1][0] if rolloff.curve else min(rolloff.max_distance, rolloff.silent_at)
    return np.linspace(0, 1.2 * end if 0 < end < np.inf else 20 * rolloff.min_distance, 121, dtype=np.float64)


def rolloff(
    rolloff: Rolloff,
    distances: ArrayLike | None = None,
    *,
    db: bool = False,
    label: str | None = None,
    isa: _Isa | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The formula as a line and the rendered level as dots, over metres. The legend gives the worst error in gain.

    >>> ax = earful.plot.rolloff(earful.Rolloff.inverse(min_distance=2), db=True)
    """
    ax = _axes(ax)
    metres = _distances(rolloff, distances)
    rendered, expected = measure.rolloff(rolloff, metres, isa=isa), _formula(rolloff, metres)
    scale = _decibels if db else np.asarray
    name = (label or rolloff.model).replace("$", r"\$")
    (line,) = ax.plot(metres, scale(expected), lw=1, label=f"{name} (error {np.abs(rendered - expected).max():.0e})")
    ax.plot(metres, scale(rendered), ".", ms=3, color=line.get_color())
    ax.set(xlabel="distance (m)", ylabel="level (dB)" if db else "gain")
    ax.grid(True, alpha=0.3)
    ax.legend(title="line: formula, dots: rendered", fontsize="small", title_fontsize="small")
    return ax


def rolloff_error(
    rolloff: Rolloff, distances: ArrayLike | None = None, *, isa: _Isa | None = None, ax: Axes | None = None
) -> Axes:
    """The rendered gain minus the formula's, over metres."""
    ax = _axes(ax)
    metres = _distances(rolloff, distances)
    ax.plot(metres, measure.rolloff(rolloff, metres, isa=isa) - _formula(rolloff, metres), lw=1, label=rolloff.model)
    ax.set(xlabel="distance (m)", ylabel="rendered gain - formula")
    ax.grid(True, alpha=0.3)
    ax.legend(fontsize="small")
    return ax


def pan(
    layout: _Layout = "stereo",
    *,
    spread: float = 0,
    polar: bool = False,
    isa: _Isa | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each speaker's rendered gain round the listener, and their total power. Polar axes put ahead at the top.

    >>> ax = earful.plot.pan("5.1", polar=True)
    """
    if polar and ax is not None and not isinstance(ax, PolarAxes):
        raise ValueError('ax must have projection="polar"')
    degrees = np.linspace(-180, 180, 145)
    gains = measure.pan(degrees, layout=layout, spread=spread, isa=isa)
    ax = _axes(ax, polar=polar)
    angles = degrees
    if isinstance(ax, PolarAxes):
        angles = np.radians(degrees)
        ax.set_theta_zero_location("N")
        ax.set_theta_direction(-1)
        ax.set_yticks([0.5, 1])
    else:
        ax.set(xlabel="azimuth (degrees clockwise from ahead)", ylabel="gain", xticks=np.arange(-180, 181, 90))
    for speaker, gain in zip(_SPEAKERS[layout], gains.T, strict=True):
        if speaker != "LFE":
            ax.plot(angles, gain, label=speaker)
    ax.plot(angles, np.sum(gains**2, axis=1), "k:", lw=1, label="power")
    ax.set_ylim(0, 1.08)
    ax.grid(True, alpha=0.3)
    _legend_beside(ax, gap=0.1 if isinstance(ax, PolarAxes) else 0.01)
    return ax


def head(hrtf: Hrtf | None = None, *, elevation: float = 0, sample_rate: int = 48_000, ax: Axes | None = None) -> Axes:
    """Each ear's level and the delay between them, as rendered on headphones, round the head. None is the built-in one.

    The level is that of noise with equal power in each of the ear's bands. The delay has a second axis, on the right.
    """
    ax = _axes(ax)
    azimuths = np.arange(-180, 181, 2)
    pairs = measure.head_responses(azimuths, elevation, hrtf=hrtf, sample_rate=sample_rate)
    powers = 10 ** (measure.ear_levels_db(pairs, sample_rate)[1] / 10)
    levels = ax.plot(azimuths, 10 * np.log10(powers.mean(axis=1)), label=["left ear", "right ear"])
    ax.set(xlabel="azimuth (degrees clockwise from ahead)", ylabel="level (dB)", xticks=range(-180, 181, 45))
    twin = ax.twinx()
    delays = -1e6 * measure.interaural_delay(pairs, sample_rate)
    delay = twin.plot(azimuths, delays, "k--", lw=1, label="delay of the left ear")
    twin.set(ylabel="delay (\N{MICRO SIGN}s)")
    ax.legend(handles=levels + delay, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return ax


def occlusion(blocked: Iterable[float] = (0, 0.25, 0.5, 0.75, 1), *, ax: Axes | None = None, **sound: Any) -> Axes:
    """The rendered frequency response at each value of `blocked`. Other keywords go to `Scene.add_sound`.

    >>> ax = earful.plot.occlusion(occlusion_cutoff_hz=earful.Curve([(0, 20000), (1, 300)]))
    """
    ax = _axes(ax)
    hz = np.geomspace(20, 20_000, 200)
    for amount in blocked:
        ax.semilogx(hz, _decibels(measure.occlusion(amount, hz, **sound)), label=f"{amount:g}")
    ax.set(xlabel="frequency (Hz)", ylabel="level (dB)", xlim=(20, 20_000), ylim=(-60, 3))
    ax.grid(True, alpha=0.3)
    ax.legend(title="blocked", fontsize="small", title_fontsize="small")
    return ax


# ---- Effects


def response(
    effect: Reverb | Equalizer | Compressor | Echo,
    sample_rate: int = 48_000,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """An effect's rendered gain over frequency or, for a compressor, its output level over its input level.

    A reverb's is averaged over thirds of an octave.

    >>> ax = earful.plot.response(earful.effects.Equalizer([earful.effects.Band("peak", hz=1000, gain_db=6)]))
    """
    ax = _axes(ax)
    name = (label or effect.name).replace("$", r"\$")
    if isinstance(effect, Compressor):
        instant = effect.copy()
        instant.attack = instant.release = 0
        levels = np.linspace(-80, 20, 401)
        output = EffectPlayer(instant, sample_rate=sample_rate, layout="mono").process(10 ** (levels / 20))
        ax.plot(levels, _decibels(output.astype(np.float64)), label=name)
        ax.set(xlabel="input (dB)", ylabel="output (dB)")
    else:
        impulse = measure.impulse_response(effect, 20, sample_rate, layout="mono")[:, 0]
        power = np.abs(np.fft.rfft(impulse.astype(np.float64))) ** 2
        hz = np.geomspace(20, min(20_000, sample_rate / 2), 600)
        spread = 2 ** (1 / 6) if effect.name == "reverb" else 1
        bins = hz * len(impulse) / sample_rate
        means = [power[round(at / spread) : round(at * spread) + 1].mean() for at in bins]
        ax.semilogx(hz, _decibels(np.sqrt(means)), label=name)
        ax.set(xlabel="frequency (Hz)", ylabel="level (dB)", xlim=(hz[0], hz[-1]))
        ax.set_ylim(bottom=max(ax.get_ylim()[0], -60))
    ax.grid(True, alpha=0.3)
    ax.legend(fontsize="small")
    return ax


def decay(response: ArrayLike, sample_rate: int = 48_000, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """An impulse response's remaining energy over seconds. The legend gives its decay time.

    >>> ax = earful.plot.decay(earful.measure.impulse_response(earful.effects.Reverb.preset("room"), 1))
    """
    seconds = measure.decay_time(response, sample_rate)
    power = np.square(Clip(response, sample_rate).samples, dtype=np.float64).sum(axis=1)
    left = np.cumsum(power[::-1])[::-1]
    frames = np.arange(0, len(left), max(1, len(left) // 2000))
    name = f"{label}: ".replace("$", r"\$") if label else ""
    ax = _axes(ax)
    ax.plot(frames / sample_rate, _decibels(np.sqrt(left[frames] / left[0])), label=f"{name}{seconds:.2f} s")
    ax.set(xlabel="time (s)", ylabel="energy left (dB)", ylim=(-80, 3))
    ax.grid(True, alpha=0.3)
    ax.legend(title="decay time", fontsize="small", title_fontsize="small")
    return ax


# ---- Time


def spectrogram(
    samples: ArrayLike,
    sample_rate: int = 48_000,
    *,
    max_hz: float | None = None,
    window_frames: int = 2048,
    ax: Axes | None = None,
) -> Axes:
    """The channels' summed power over seconds and hertz, on a fixed scale: 0 dB is a full-scale sine."""
    audio = Clip(samples, sample_rate).samples
    if not 4 <= window_frames <= len(audio):
        raise ValueError(f"window_frames must be from 4 to the audio's {len(audio)} frames")
    hop = max(window_frames // 4, len(audio) // 2000)  # no more columns than a screen has
    window = np.blackman(window_frames)
    pieces = np.lib.stride_tricks.sliding_window_view(audio, window_frames, axis=0)[::hop]
    power = np.sum(np.abs(np.fft.rfft(pieces * window) * 2 / window.sum()) ** 2, axis=1)

    ax = _axes(ax)
    first, bin_hz = (window_frames - hop) / 2, sample_rate / window_frames
    extent = (first / sample_rate, (first + hop * len(power)) / sample_rate, -bin_hz / 2, (sample_rate + bin_hz) / 2)
    levels = 10 * np.log10(power.T + 1e-20)
    image = ax.imshow(levels, origin="lower", aspect="auto", extent=extent, vmin=-100, vmax=0, cmap="magma")
    ax.figure.colorbar(image, ax=ax, label="level (dB)")
    ax.set(xlabel="time (s)", ylabel="frequency (Hz)", ylim=(0, max_hz or sample_rate / 2))
    return ax


def timeline(timeline: measure.Timeline, *, ax: Axes | None = None) -> Axes:
    """A row for each emitter that a `measure.Timeline` watched: when it was mixed, and otherwise why not."""
    ax = _axes(ax)
    for row, spans in enumerate(timeline.spans.values()):
        bars = [(span.start, span.end - span.start) for span in spans]
        ax.broken_barh(bars, (row - 0.4, 0.8), facecolors=[_STATUS_COLOURS[span.status] for span in spans])
    ax.set_yticks(range(len(timeline.spans)), list(timeline.spans), parse_math=False)
    ax.set(xlabel="time (s)", ylim=(max(len(timeline.spans), 1) - 0.5, -0.5))
    seen = {span.status for spans in timeline.spans.values() for span in spans}
    _legend_beside(
        ax, handles=[Patch(color=c, label=status) for status, c in _STATUS_COLOURS.items() if status in seen]
    )
    return ax


# ---- Maps


def _draw_level(ax: Axes, level: Level) -> None:
    for wall in level.walls:
        ax.add_patch(Polygon(wall.polygon, facecolor="#444444", lw=0, zorder=2))
    for door in level.doors:
        ax.plot(*np.transpose([door.start, door.end]), color="#a0522d", lw=3, ls=":" if door.open else "-", zorder=2)


def _draw_ripple(ax: Axes, ripple: Ripple) -> None:
    if rings := [Path(np.vstack([ring, ring[:1]]), closed=True) for ring in ripple.outlines()]:
        ax.add_patch(PathPatch(Path.make_compound_path(*rings), color=_RIPPLE_COLOUR, alpha=0.2))
    ax.plot(*ripple.origin, "*", ms=11, color=_RIPPLE_COLOUR, zorder=3)


def _finish_map(ax: Axes, down: str) -> Axes:
    ax.set(aspect="equal", xlabel="x", ylabel=down)
    ax.margins(0.08)
    ax.yaxis.set_inverted(True)  # seen from above, as on a screen, so that left and right are the listener's
    _legend_beside(ax)
    return ax


def ripple(level: Level, ripple: Ripple, guards: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """A level's walls and doors, where a ripple reaches, and the way to each of the (n, 2) `guards` who hears it."""
    ax = _axes(ax)
    _draw_level(ax, level)
    _draw_ripple(ax, ripple)
    if guards is not None:
        points = np.atleast_2d(np.asarray(guards, dtype=np.float64))
        heard = np.asarray(ripple.hears(points))
        for point in points[heard]:
            ax.plot(*ripple.route(point).T, color=_RIPPLE_COLOUR, lw=1)
        for group, colour, label in ((points[heard], "#d55e00", "hears"), (points[~heard], "white", "does not")):
            if len(group):
                ax.scatter(group[:, 0], group[:, 1], color=colour, edgecolors="black", label=label, zorder=3)
    return _finish_map(ax, "y")


def scene(
    scene: Scene,
    emitters: Iterable[Emitter] | Mapping[str, Emitter] | None = None,
    *,
    level: Level | None = None,
    ripples: Sequence[Ripple] = (),
    ax: Axes | None = None,
) -> Axes:
    """A map from above, in metres: the listeners, emitters coloured by why they are heard or not, walls and ripples.

    With no `emitters` it shows those that are mixed. A mapping gives them names. Only those placed in the world show.
    """
    ax = _axes(ax)
    if level is not None:
        _draw_level(ax, level)
    for each in ripples:
        _draw_ripple(ax, each)

    if emitters is None:
        emitters = {voice.emitter for voice in scene.voices()}
    named = emitters.items() if isinstance(emitters, Mapping) else (("", emitter) for emitter in emitters)
    groups: dict[str, list[tuple[float, float]]] = {}
    for name, emitter in named:
        if (position := emitter.position) is None or emitter.relative:
            continue
        info = emitter.info()
        groups.setdefault(info.state if info.reason == "none" else info.reason, []).append(position[::2])
        if name:
            ax.annotate(name, position[::2], (6, 6), textcoords="offset points", parse_math=False)
        if emitter.path is not None:
            ax.plot(*np.transpose([position[::2], emitter.path.apparent_position[::2]]), "k:x", lw=1, markevery=[1])
    size = 30 if sum(map(len, groups.values())) < 100 else 8
    for status, points in sorted(groups.items()):
        x, z = np.transpose(points)
        ax.scatter(x, z, s=size, color=_STATUS_COLOURS.get(status, "#888888"), label=status, zorder=3)

    listeners = [listener for index in range(_MAX_LISTENERS) if (listener := scene.listener(index))]
    for listener in listeners:
        (x, _, z), (ahead_x, _, ahead_z) = listener.position, listener.forward
        turn = np.arctan2(ahead_x, -ahead_z)
        arrow = np.array([(0, 1), (0.7, -1), (0, -0.5), (-0.7, -1), (0, 1)])
        arrow = arrow @ [[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]
        label = "listener" if listener is listeners[0] else None
        ax.plot(x, z, marker=Path(arrow), ms=13, ls="", color="black", label=label, zorder=4)
    return _finish_map(ax, "z")


def buses(scene: Scene, *, ax: Axes | None = None) -> Axes:
    """The buses, with their effects, sends and side chains. Audio flows to the right; those with buffers are shaded."""
    return draw_buses(scene, _axes(ax))


explain_keywords(globals())
