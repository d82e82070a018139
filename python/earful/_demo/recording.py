"""Renders the demo, and notes how loud each bus was when."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .._synth import RATE, Signal
from .script import SECONDS, Demo

LEVELS_A_SECOND = 25


class Recording(NamedTuple):
    audio: Signal
    levels: Mapping[str, Signal]  # by bus: the RMS on the left and on the right, shape (steps, 2)


def record(demo: Demo) -> Recording:
    """A second at a time, so that the stems never take much memory."""
    buses = demo.scene.buses()
    parents = {bus.parent for bus in buses}
    leaves = [bus for bus in buses if bus not in parents]
    labels = {bus: bus.name for bus in leaves}
    parts: list[Signal] = []
    levels = np.zeros((len(leaves), SECONDS, LEVELS_A_SECOND, 2))
    for second in range(SECONDS):
        mix, stems = demo.engine.run_stems(1, leaves, lambda t: demo.on_frame(len(parts) + t))
        parts.append(mix)
        for row, bus in zip(levels, leaves, strict=True):
            steps = stems[bus].T.reshape(2, LEVELS_A_SECOND, -1)
            row[second] = np.sqrt(np.einsum("csf,csf->sc", steps, steps) * LEVELS_A_SECOND / RATE)
        if attached := demo.building.attach_info(demo.scene):
            labels |= {bus: f"{room.name} reverb" for bus, room in attached.reverbs.items() if room}
    heard = {labels[bus]: row.reshape(-1, 2) for row, bus in zip(levels, leaves, strict=True) if row.any()}
    return Recording(np.concatenate(parts), heard)
