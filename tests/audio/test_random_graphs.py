"""No sequence of edits to the buses clicks, whatever plays through them and on whatever speakers.

The source is a constant or a slow swell, so any step in the output is the engine's own. Reordering effects and moving
one to another bus may click, and are left out.
"""

import contextlib
import itertools
import random

import numpy as np
import pytest

import earful
from earful.effects import Band, Compressor, Echo, Equalizer, Reverb
from support.driving import add
from support.kinds import KINDS, add_kind, play_kind

LARGEST_STEP = 0.03  # of the peak; a 5 ms fade moves by 1/240 a frame, and several can move at once
EFFECTS = [
    lambda: Equalizer([Band("low_shelf", 300, -6)]),
    lambda: Echo(delay=0.01, feedback=0.2, wet=0.3, dry=0.5),
    lambda: Reverb(decay=0.2, wet=0.1, dry=0.5),
    lambda: Compressor(threshold_db=-6, attack=0.02),
]


class Game:
    def __init__(self, kind, output, seed):
        self.random = random.Random(f"{kind} {output} {seed}")
        self.kind = kind
        options = {"headphones": True} if output == "headphones" else {"layout": output}
        self.engine = earful.Engine(max_emitters=256, block_frames=self.random.choice([64, 128, 512]), **options)
        self.scene = self.engine.scene
        self.names = map(str, itertools.count())
        self.snapshots = []
        self.log = []
        self.add_buses()
        bus = self.scene.buses()[2]
        if kind == "scatter":
            self.sound = self.scene.add_scatter(add(self.scene, np.hanning(6000) / 2, bus=bus), (0.03, 0.06), (1, 2))
        else:
            # It rises from 0 before its loop, so that the attack, which is left alone, is no edge.
            samples = np.r_[np.linspace(0, 1, 1000), np.ones(96_000 if kind == "stream" else 4800)]
            region = {} if kind == "stream" else {"loop_region": (1000, 5800)}
            self.sound = add_kind(self.scene, kind, samples, bus=bus, **region)
        self.play()

    def add_buses(self):
        while len(self.scene.buses()) < 4:
            self.scene.add_bus(next(self.names), self.random.choice(self.scene.buses()))

    def play(self):
        places = [(1, 0, -1), (-1, 0, 1)] + ([] if self.kind == "swarm" else [None])
        self.emitter = play_kind(self.scene, self.kind, self.sound, self.random.choice(places))

    def add_snapshot(self, bus, target, gain):
        values = [("gain", gain), ("cutoff_hz", 500), ("pitch", 0.5), ("sends", {target: gain})]
        settings = {effect: {"dry": gain} for effect in bus.effects if "dry" in effect.parameters}
        settings[bus] = dict(self.random.sample(values, 2))
        self.snapshots.append(self.scene.add_snapshot(next(self.names), settings))
        self.snapshots[-1].weight = 1

    def edit_sound(self, options):
        self.scene.update_sound(self.scene.sounds()[0], **options)

    def open_up(self):
        for bus in self.scene.buses():
            bus.resume()
            bus.muted = False
            bus.gain = 1

    def calls(self):
        scene, pick = self.scene, self.random.choice
        bus, target, gain, on = pick(scene.buses()), pick(scene.buses()), pick([0, 0.3, 1]), pick([False, True])
        settings = {
            "position": pick([None, (3, 0, 0), (-3, 0, 1)]),
            "spread": gain,
            "metered": on,
            "gain": gain,
            "muted": True,
            "pitch": pick([0.5, 1]),
            "cutoff_hz": pick([200, np.inf]),
        }
        yield from [(setattr, bus, name, value) for name, value in settings.items()]
        yield setattr, bus, "effects", [*bus.effects, pick(EFFECTS)()]
        yield setattr, bus, "effects", list(bus.effects)[1:]
        yield setattr, self.emitter, "bus", bus
        yield bus.set_send, target, gain
        yield self.emitter.set_send, target, gain
        yield self.edit_sound, {"sends": {target: gain}}
        yield self.edit_sound, {"bus": bus}
        yield self.add_snapshot, bus, target, gain
        yield scene.remove_bus, bus
        yield from [(bus.pause,), (self.open_up,), (self.open_up,), (scene.release_removed,)]
        if bus.effects:
            yield setattr, pick(bus.effects), "bypass", on
            yield (pick(bus.effects).reset,)
        if self.snapshots:
            yield pick(self.snapshots).fade_to, gain, pick([0, 0.05])
            yield scene.remove_snapshot, pick(self.snapshots)
        if self.engine.hrtf is not None:
            yield setattr, scene, "headphones", on

    def run(self, steps):
        pieces = [np.zeros((1, self.engine.channels))]
        for _ in range(steps):
            if self.emitter.info().state == "ended":
                self.play()
            for _ in range(self.random.choice([0, 1, 1, 2, 3])):
                call, *arguments = self.random.choice(list(self.calls()))
                with contextlib.suppress(ValueError):  # a cycle, a scatter's send, or removing the master
                    call(*arguments)
                    self.log.append(f"{call.__name__}{arguments}")
                self.add_buses()
            self.scene.update(1 / 60)
            pieces.append(self.engine.render(self.random.choice([0, 300, 800, 800, 2000])))
            self.log.append(f"-- frame {sum(map(len, pieces)) - 1}")
        return np.concatenate(pieces)


@pytest.mark.parametrize("output", ["stereo", "5.1", "headphones"])
@pytest.mark.parametrize("kind", [*KINDS, "scatter"])
def test_random_edits_of_the_graph_never_click(kind, output):
    sounding = 0
    for seed in range(12):
        game = Game(kind, output, seed)
        audio = game.run(30)
        steps = np.abs(np.diff(audio, axis=0)).max(axis=1) / max(1, np.abs(audio).max())
        assert steps.max() < LARGEST_STEP, "\n".join([f"seed {seed}, frame {steps.argmax()}", *game.log])
        sounding += np.mean(np.abs(audio).max(axis=1) > 0.05)
    assert sounding > 3, "silence proves nothing"
