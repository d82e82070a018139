"""Draws the chart of docs/performance.md from the benchmark's JSON output.

earful_bench --benchmark_out=bench.json
python bench/chart.py bench.json docs/performance.svg
"""

import argparse
import json
import math
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WORKLOADS = ("unity", "linear", "cubic", "occluded", "sinc")
# Name in the benchmark's cases: name in the legend, colour.
CONTESTANTS = {
    "earful": ("earful", "#0b62a4"),
    "earful_sse2": ("earful on SSE2", "#7fb6dd"),
    "faudio": ("FAudio (always linear)", "#b9b9b9"),
    "openal": ("OpenAL Soft", "#6b6b6b"),
}
BAR = 0.2

Minima = dict[str, float]


def read_results(path: Path) -> tuple[Minima, str]:
    """Returns each case's least seconds for a unit of work, and a line that names the machine."""
    results = json.loads(path.read_text(encoding="utf-8"))
    minima: Minima = {}
    for run in results["benchmarks"]:
        if run.get("label", "").startswith("FAILED"):
            raise ValueError(f"{run['name']} {run['label']}")
        if run["run_type"] == "iteration":
            minima[run["run_name"]] = min(minima.get(run["run_name"], math.inf), run["seconds_per_unit"])
    missing = [workload for workload in (*WORKLOADS, "crowd") if f"mix/{workload}/earful" not in minima]
    if missing:
        raise ValueError(f"there is no run of {', '.join(missing)}")
    context = results["context"]
    return minima, "; ".join(f"{key}: {context[key]}" for key in ("CPU", "OpenAL Soft", "FAudio"))


def draw_bars(axes: Axes, minima: Minima, workloads: tuple[str, ...], scale: float, unit: str) -> None:
    for place, workload in enumerate(workloads):
        present = [name for name in CONTESTANTS if f"mix/{workload}/{name}" in minima]
        for slot, name in enumerate(present):
            label, colour = CONTESTANTS[name]
            value = minima[f"mix/{workload}/{name}"] * scale
            x = place + (slot - (len(present) - 1) / 2) * BAR
            bars = axes.bar(x, value, BAR * 0.92, color=colour, label=label if place == 0 else "")
            decimals = 2 if value < 1 else 1 if value < 100 else 0
            axes.bar_label(bars, [f"{value:.{decimals}f}"], fontsize=8, padding=2)
    axes.set_xticks(range(len(workloads)), workloads)
    axes.set_ylabel(unit)
    axes.spines[["top", "right"]].set_visible(False)


def draw(minima: Minima, machine: str) -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    grid = figure.add_gridspec(1, 2, width_ratios=(len(WORKLOADS), 1))
    mixing, crowd = figure.add_subplot(grid[0]), figure.add_subplot(grid[1])
    draw_bars(mixing, minima, WORKLOADS, 1e9, "nanoseconds a voice-frame")
    draw_bars(crowd, minima, ("crowd",), 1e6, "microseconds an update and 768 frames")
    mixing.set_title("256 moving voices (lower is better)")
    crowd.set_title("64 of 10,000")
    mixing.legend(frameon=False, loc="upper left")
    figure.supxlabel(machine, fontsize=8, color="#555555", parse_math=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="what --benchmark_out wrote")
    parser.add_argument("chart", type=Path, help="an .svg or .png file to write")
    arguments = parser.parse_args()
    try:
        figure = draw(*read_results(arguments.results))
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot chart {arguments.results}: {error!r}")
    # No date and no random ids, so that the same results give the same file.
    mpl.rcParams["svg.hashsalt"] = "earful"
    figure.savefig(arguments.chart, dpi=150, metadata={"Date": None})


if __name__ == "__main__":
    main()
