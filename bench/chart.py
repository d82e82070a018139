"""Draws the chart of docs/performance.md, and prints its first table and the README's, from the benchmark's JSON.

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

SCENES = ("game", "crowd")  # in microseconds for an update and 768 frames
MIXES = ("sinc16", "low_rate", "sinc", "occluded", "cubic", "linear", "unity")  # in nanoseconds a voice-frame
HEADLINES = ("game", "sinc16", "sinc", "cubic", "linear", "unity", "crowd")
# Name in the benchmark's cases: name in its heading, colour.
OURS = {"earful": ("earful", "#0b62a4"), "earful_sse2": ("earful on SSE2", "#7fb6dd")}
PEERS = {
    "openal": ("OpenAL Soft", "#4a4a4a"),
    "openal_newest": ("newest OpenAL Soft", "#7d7d7d"),
    "faudio": ("FAudio", "#adadad"),
    "miniaudio": ("miniaudio", "#d6d6d6"),
}
BAR = 0.15


class Results:
    """Each case's least time, and the names and versions of those that ran."""

    def __init__(self, path: Path) -> None:
        results = json.loads(path.read_text(encoding="utf-8"))
        self._seconds: dict[str, float] = {}
        for run in results["benchmarks"]:
            if run.get("label", "").startswith("FAILED"):
                raise ValueError(f"{run['name']} {run['label']}")
            if run["run_type"] == "iteration":
                name = run["run_name"]
                self._seconds[name] = min(self._seconds.get(name, math.inf), run["seconds_per_unit"])
        missing = [workload for workload in SCENES + MIXES if "earful" not in self.times(workload)]
        if missing:
            raise ValueError(f"there is no run of {', '.join(missing)}")

        context = results["context"]
        self.cpu: str = context["CPU"]
        self.titles = {name: title for name, (title, _) in OURS.items()}
        for name, (title, _) in PEERS.items():
            if any(name in self.times(workload) for workload in SCENES + MIXES):
                self.titles[name] = f"{title.removeprefix('newest ')} {context[title].split()[-1]}"

    def times(self, workload: str) -> dict[str, float]:
        """By contestant, in the workload's unit."""
        scale = 1e6 if workload in SCENES else 1e9
        cases = {name: f"mix/{workload}/{name}" for name in OURS | PEERS}
        return {name: self._seconds[case] * scale for name, case in cases.items() if case in self._seconds}

    def lead(self, workload: str, ours: str = "earful") -> str:
        """Times as fast as the fastest peer; empty if there was none."""
        times = self.times(workload)
        peers = [times[name] for name in PEERS if name in times]
        return f"{min(peers) / times[ours]:.1f}" if peers and ours in times else ""


def figure_text(value: float | None) -> str:
    return "" if value is None else f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def markdown(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def full_table(results: Results) -> str:
    peers = [name for name in PEERS if name in results.titles]
    rows = [
        ["workload", "earful", *map(results.titles.__getitem__, peers), "times as fast", "on SSE2", "times as fast"]
    ]
    for workload in SCENES + MIXES:
        times, lead = results.times(workload), results.lead(workload)
        figures = [figure_text(times.get(name)) for name in ["earful", *peers]]
        narrow = [figure_text(times.get("earful_sse2")), results.lead(workload, "earful_sse2")]
        rows.append([workload.replace("_", " "), *figures, lead and f"**{lead}**", *narrow])
    return markdown(rows)


def headline_table(results: Results) -> str:
    return markdown([["", *HEADLINES], ["times as fast", *map(results.lead, HEADLINES)]])


def draw_bars(axes: Axes, results: Results, workloads: tuple[str, ...], title: str) -> None:
    for place, workload in enumerate(workloads):
        times = results.times(workload)
        for slot, (name, value) in enumerate(times.items()):
            x = place + (slot - (len(times) - 1) / 2) * BAR
            bars = axes.bar(x, value, BAR * 0.92, color=(OURS | PEERS)[name][1], label=results.titles[name])
            axes.bar_label(bars, [figure_text(value)], fontsize=7, padding=2, rotation=90)
    axes.set_xticks(range(len(workloads)), [workload.replace("_", " ") for workload in workloads])
    axes.set_xlim(-0.5, len(workloads) - 0.5)
    axes.margins(y=0.12)
    axes.set_title(title, fontsize=9)
    axes.spines[["top", "right"]].set_visible(False)


def draw(results: Results) -> Figure:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    panels = figure.add_gridspec(1, len(SCENES) + 1, width_ratios=(*[1] * len(SCENES), len(MIXES)))
    for panel, scene in enumerate(SCENES):
        draw_bars(figure.add_subplot(panels[panel]), results, (scene,), "µs an update")
    mixes = figure.add_subplot(panels[len(SCENES)])
    draw_bars(mixes, results, MIXES, "256 moving voices: ns a voice-frame (lower is better)")
    handles, labels = mixes.get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    mixes.legend(legend.values(), legend.keys(), frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    figure.supxlabel(results.cpu, fontsize=8, color="#555555", parse_math=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="what --benchmark_out wrote")
    parser.add_argument("chart", type=Path, help="an .svg or .png file to write")
    arguments = parser.parse_args()
    try:
        results = Results(arguments.results)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot chart {arguments.results}: {error!r}")
    # No date and no random ids, so that the same results give the same file.
    mpl.rcParams["svg.hashsalt"] = "earful"
    draw(results).savefig(arguments.chart, dpi=150, metadata={"Date": None})
    print(full_table(results), headline_table(results), sep="\n\n")


if __name__ == "__main__":
    main()
