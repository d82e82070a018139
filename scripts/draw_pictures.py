"""Draws the manual's plots from rendered sound: python scripts/draw_pictures.py docs/images"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import earful
from earful import Rolloff, hearing, plot, rooms

RATE = 48_000


def overview() -> Figure:
    figure = Figure(figsize=(11, 7), dpi=90, layout="constrained")
    axes = figure.subplot_mosaic("ab;cd", per_subplot_kw={"b": {"polar": True}})

    for rolloff in (Rolloff.inverse(3), Rolloff.exponential(3, factor=2), Rolloff.linear(3, 35)):
        plot.rolloff(rolloff, np.linspace(0, 40, 81), ax=axes["a"]).set_title("Rolloff, measured from the output")

    plot.pan("7.1", ax=axes["b"]).set_title("Constant-power panning in 7.1")

    seconds = np.arange(RATE) / RATE
    drone = earful.Clip(sum(0.3 / n * np.sin(2 * np.pi * 300 * n * seconds) for n in range(1, 14)), RATE)
    engine = earful.Engine()
    sound = engine.scene.add_sound(drone, loop=True, rolloff=Rolloff.exponential(15, factor=2))
    flyer = engine.scene.play(sound, (-120, 0, -15), velocity=(60, 0, 0))
    audio = engine.run(4, lambda t: setattr(flyer, "position", (60 * t - 120, 0, -15)))
    plot.spectrogram(audio, max_hz=3500, ax=axes["c"]).set_title("A fly-by, with Doppler")

    level = hearing.Level()
    for corners in [((2, -9), (2.5, 2)), ((2, 4), (2.5, 9)), ((-6, -4), (-3, -2)), ((-7, 4), (-1, 4.5))]:
        level.add_rectangle(*corners)
    guards = [(6, 0), (4, -6), (-4, 6), (-7.5, -3)]
    plot.ripple(level, level.ripple((-1, 0), 9.5), guards, ax=axes["d"]).set_title("Who hears a footstep")
    return figure


def two_modes() -> Figure:
    level = hearing.Level()
    for corners in [((3, -12), (3.4, 5)), ((-12, -3.4), (-3, -3)), ((-1, -3.4), (3, -3))]:
        level.add_rectangle(*corners)
    level.add_wall([(-5, 2), (-3, 1), (-2, 3), (-4, 4.5)])
    level.add_door((-3, -3.2), (-1, -3.2), loss=0.3)
    guards = [(5, -2), (5.5, 3), (-6.5, 4), (-3, -5.5), (1.5, -7)]

    figure = Figure(figsize=(11, 4.6), dpi=80, layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    plot.ripple(level, level.ripple((0, 0), 10, "path"), guards, ax=left).set_title("path")
    plot.ripple(level, level.ripple((0, 0), 10, "connected"), guards, ax=right).set_title("connected")
    return figure


def house() -> Figure:
    building = rooms.Building()
    building.add_room("hall", (0, 0, 0), (12, 5, 8), absorption="stone")
    building.add_room("study", floor=[(12, 0), (20, 0), (20, 12), (16, 12), (16, 8), (12, 8)], bottom=0, top=3)
    building.add_portal((12, 0, 3), (12, 2, 4), openness=0.5)

    figure = Figure(figsize=(8, 4.6), dpi=80, layout="constrained")
    plot.rooms(building, (4, 1, 6), (17, 1.6, 11), ax=figure.subplots())
    return figure


def walk(start: Callable[[earful.Scene, earful.Sound], object]) -> NDArray[np.float64]:
    """Each ear's level in decibels, for each metre of a walk of 120 m to the right."""
    engine = earful.Engine()
    noise = earful.Clip(np.random.default_rng(0).uniform(-1, 1, RATE), RATE)
    start(engine.scene, engine.scene.add_sound(noise, loop=True))
    audio = engine.run(12, lambda t: engine.scene.set_listener((10 * t, 0, 0)))
    return np.asarray(20 * np.log10(np.maximum(audio.reshape(120, -1, 2).std(axis=1), 1e-6)), np.float64)


def swarm() -> Figure:
    rng = np.random.default_rng(0)
    near = rng.normal((-2, 0, 0), (0.2, 0, 0.2), (10, 3))
    points = np.concatenate([near, rng.normal((100, 0, 0), (6, 0, 6), (1000, 3))])
    walks = {
        "A swarm": walk(lambda scene, sound: scene.play_swarm(sound, saturation=100).set_points(points)),
        "One emitter at the mean position": walk(
            lambda scene, sound: scene.play(sound, points.mean(axis=0), gain=np.sqrt(len(points) / 100))
        ),
    }

    figure = Figure(figsize=(8, 5), dpi=90, layout="constrained")
    plan, *rows = figure.subplots(3, sharex=True)
    plan.scatter(points[:, 0], -points[:, 2], s=4, color="tab:red")
    plan.annotate("", (120, 0), (0, 0), arrowprops={"arrowstyle": "->"})
    plan.set(title="10 points, 1,000 points, and the listener's walk", ylabel="m ahead")
    for row, (title, levels) in zip(rows, walks.items(), strict=True):
        row.plot(np.arange(len(levels)) + 0.5, levels, label=("left", "right"))
        row.set(title=title, ylabel="dB", ylim=(-55, 8))
    rows[0].legend(ncols=2, loc="upper left")
    rows[1].set_xlabel("m to the right")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name, draw in {"overview": overview, "hearing": two_modes, "rooms": house, "swarm": swarm}.items():
        draw().savefig(folder / f"{name}.png")


if __name__ == "__main__":
    main()
