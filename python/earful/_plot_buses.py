"""The figure of a scene's buses, which `earful.plot` publishes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._earful import Bus, Compressor, Scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLES: dict[str, dict[str, Any]] = {
    "output": {"color": "#333333", "linestyle": "-"},
    "send": {"color": "#0072b2", "linestyle": "--"},
    "side chain": {"color": "#d55e00", "linestyle": ":"},
}
_Edge = tuple[Bus, Bus, str, str]  # from, to, kind and label


def _edges(buses: list[Bus]) -> list[_Edge]:
    edges: list[_Edge] = []
    for bus in buses:
        if bus.parent is not None:
            edges.append((bus, bus.parent, "output", ""))
        edges += [(bus, target, "send", f"{gain:.3g}") for target, gain in bus.sends.items()]
        keys = [effect.sidechain for effect in bus.effects if isinstance(effect, Compressor)]
        edges += [(key, bus, "side chain", "") for key in keys if key is not None]
    return edges


def _places(buses: list[Bus], edges: list[_Edge]) -> dict[Bus, tuple[float, float]]:
    """Audio flows to the right. Each leaf has its own row, and a parent is level with the middle of its children."""
    feeders: dict[Bus, list[Bus]] = {bus: [] for bus in buses}
    unplaced_targets = dict.fromkeys(buses, 0)
    for source, target, _, _ in edges:
        feeders[target].append(source)
        unplaced_targets[source] += 1
    column = dict.fromkeys(buses, 0)
    ready = [buses[0]]
    for bus in ready:
        for source in feeders[bus]:
            column[source] = min(column[source], column[bus] - 1)
            unplaced_targets[source] -= 1
            if unplaced_targets[source] == 0:
                ready.append(source)

    children: dict[Bus, list[Bus]] = {bus: [] for bus in buses}
    for source, target, kind, _ in edges:
        if kind == "output":
            children[target].append(source)
    row: dict[Bus, float] = {}
    stack = [buses[0]]
    while stack:
        bus = stack.pop()
        stack += reversed(children[bus])
        if not children[bus]:
            row[bus] = -len(row)
    for bus in reversed(buses):
        if children[bus]:
            row[bus] = (row[children[bus][0]] + row[children[bus][-1]]) / 2
    return {bus: (column[bus], row[bus]) for bus in buses}


def _label(bus: Bus) -> str:
    notes = [f"gain {bus.gain:.3g}"] if bus.gain != 1 else []
    states = {"muted": bus.muted, "paused": bus.paused, "placed": bus.position is not None, "metered": bus.metered}
    notes += [state for state, holds in states.items() if holds]
    effects = [type(effect).__name__ + (" (bypassed)" if effect.bypass else "") for effect in bus.effects]
    return "\n".join([bus.name, *effects, *([", ".join(notes)] if notes else [])])


def draw_buses(scene: Scene, ax: Axes) -> Axes:
    buses = scene.buses()
    edges = _edges(buses)
    places = _places(buses, edges)
    boxes = {}
    for bus, (x, y) in places.items():
        box = {"boxstyle": "round,pad=0.5", "facecolor": "#d9f0e8" if bus.buffered else "white", "edgecolor": "#333333"}
        text = ax.text(x, y, _label(bus), ha="center", va="center", fontsize="small", bbox=box, parse_math=False)
        boxes[bus] = text.get_bbox_patch()
    for source, target, kind, label in edges:
        bend = 0 if kind == "output" else 0.15
        arrow = {"arrowstyle": "-|>", "patchA": boxes[source], "patchB": boxes[target], **_STYLES[kind]}
        ax.annotate("", places[target], places[source], arrowprops={**arrow, "connectionstyle": f"arc3,rad={bend}"})
        if label:
            (x0, y0), (x1, y1) = places[source], places[target]
            ax.text((x0 + x1) / 2, (y0 + y1) / 2, label, color=_STYLES[kind]["color"], ha="center", fontsize="small")
    for kind in sorted({kind for _, _, kind, _ in edges} - {"output"}):
        ax.plot([], [], label=kind, **_STYLES[kind])
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower right", frameon=False, fontsize="small")
    xs, ys = zip(*places.values(), strict=True)
    ax.set(xlim=(min(xs) - 0.5, 0.5), ylim=(min(ys) - 0.6, 0.6))
    ax.set_axis_off()
    return ax
