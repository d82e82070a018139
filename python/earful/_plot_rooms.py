"""earful.plot.rooms."""

from __future__ import annotations

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from .rooms import Building

_EAR_HEIGHT = 1.6
_MAP_POINTS = 8_000
_MAP_RANGE_DB = 70
_MOST_NAMES = 60


def _draw_plan(ax: Axes, house: Building, y: float) -> None:
    here = [room for room in house.rooms if room.bottom <= y < room.top]
    for room in here:
        ax.add_patch(Polygon(room.floor, fill=False, edgecolor="black", lw=2, zorder=2))
        if len(here) <= _MOST_NAMES:
            corner = min(room.floor.tolist(), key=sum)
            box = {"facecolor": "white", "alpha": 0.7, "edgecolor": "none", "pad": 1}
            ax.annotate(room.name, corner, (5, -5), textcoords="offset points", va="top", bbox=box, parse_math=False)
    shown = set(here)
    for portal in house.portals:
        if shown.isdisjoint(portal.rooms):
            continue
        (x0, y0, z0), (x1, y1, z1) = portal.corners
        colour = str(0.45 + 0.55 * portal.openness)
        if y0 == y1:
            outline = [(x0, z0), (x1, z0), (x1, z1), (x0, z1)]
            ax.add_patch(Polygon(outline, facecolor=colour, edgecolor="black", hatch="---", zorder=2))
        else:
            ax.plot([x0, x1], [z0, z1], color=colour, lw=4, solid_capstyle="butt", zorder=3)


def _draw_loudness(ax: Axes, house: Building, source: ArrayLike, y: float) -> None:
    margin = 0.08 * max(ax.dataLim.width, ax.dataLim.height, 10)
    left, top, right, bottom = ax.dataLim.padded(margin).extents
    step = np.sqrt((right - left) * (bottom - top) / _MAP_POINTS)
    x, z = np.meshgrid(np.arange(left, right, step), np.arange(top, bottom, step))
    gains = house.gains(source, np.stack([x, np.full_like(x, y), z], axis=-1))
    levels = 20 * np.log10(np.maximum(gains, 1e-12))
    mesh = ax.pcolormesh(x, z, levels, cmap="viridis", vmin=-_MAP_RANGE_DB, vmax=0, zorder=1)
    ax.figure.colorbar(mesh, ax=ax, label="direct sound (dB)", shrink=0.8)


def rooms(
    house: Building,
    source: ArrayLike | None = None,
    listeners: ArrayLike | None = None,
    *,
    y: float | None = None,
    loudness: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """A building's plan at height `y`, a map of how loud a `source` is there, and its way to each of the `listeners`.

    `y` is by default the first listener's, the source's, or ear height in the first room. Portals are white when open.
    """
    ears = np.empty((0, 3)) if listeners is None else np.atleast_2d(np.asarray(listeners, dtype=np.float64))
    at = None if source is None else np.asarray(source, dtype=np.float64)
    if ears.shape[1:] != (3,) or (at is not None and at.shape != (3,)):
        raise ValueError("source must have shape (3,), and listeners (3,) or (n, 3)")
    if y is None:
        usual = [min(room.bottom + _EAR_HEIGHT, (room.bottom + room.top) / 2) for room in house.rooms[:1]]
        y = float([*ears[:, 1], *([] if at is None else [at[1]]), *usual, 0][0])

    ax = ax or plt.figure(layout="constrained").add_subplot()
    _draw_plan(ax, house, y)
    ax.plot(ears[:, 0], ears[:, 2], "o", color="white", mec="black", zorder=5)
    if at is not None:
        ax.plot(at[0], at[2], "*", color="#d55e00", mec="black", ms=14, zorder=5)
        for ear in ears:
            heard = house.arrival(at, ear)
            route = np.reshape(heard.route, (-1, 3))
            ax.plot(route[:, 0], route[:, 2], ls=":" if heard.walls else "-", color="#d55e00", zorder=4)
        if loudness:
            _draw_loudness(ax, house, at, y)
    ax.autoscale_view()
    ax.set(aspect="equal", xlabel="x", ylabel="z")
    ax.yaxis.set_inverted(True)  # seen from above, as on a screen
    return ax
