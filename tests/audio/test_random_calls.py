"""No sequence of calls clicks.

The source is a constant, or a slow sine where the cursor matters, so any step in the output is the engine's own.
A stop that is scheduled ahead with no fade, and a fade of a few frames, ask for their edge, and are left out.
"""

import random

import numpy as np
import pytest

import earful
from support import RATE, signals
from support.driving import add, advance, ticks
from support.kinds import KINDS, add_kind, play_kind
from support.measure import assert_close, assert_silent, assert_smooth

SHAPES = ["linear", "equal_power"]
# A 5 ms fade moves by 1/240 a frame, a quarter sine by 1.6 times that, and several can move at once.
LARGEST_STEP = 0.03
LOOP = (1000, 5800)


class Game:
    """One steady emitter under random calls, and a silent rival that may take its voices."""

    def __init__(self, kind, seed):
        self.random = random.Random(f"{kind} {seed}")
        self.kind = kind
        self.engine = earful.Engine(max_voices=2, max_emitters=64, block_frames=self.random.choice([64, 128, 512]))
        self.scene = self.engine.scene
        self.buses = [self.scene.add_bus(name) for name in "ab"]
        # It rises from 0 before its loop, so that the attack, which is left alone, is no edge.
        steady = np.ones(4800) if kind == "stream" or seed % 2 else np.cos(2 * np.pi * np.arange(4800) / 4800)
        self.samples = np.r_[np.linspace(0, 1, 1000), np.tile(steady, 20 if kind == "stream" else 1)]
        region = {} if kind == "stream" else {"loop_region": LOOP}
        self.sound = add_kind(self.scene, kind, self.samples, bus=self.buses[0], **region)
        self.rival = add(self.scene, np.zeros(900), priority=1)
        self.log = []
        self.play()

    def play(self):
        if self.kind == "swarm":
            self.emitter = play_kind(self.scene, "swarm", self.sound)
            return
        when = self.random.choice([{}, {"at_frame": self.frame()}, {"delay": self.random.uniform(0, 0.03)}])
        position = self.random.choice([None, self.place()])
        self.log.append(f"play {when} {position}")
        fade_in = self.random.choice([0, self.fade()])
        self.emitter = self.scene.play(self.sound, position, fade_in=fade_in, fade_shape=self.shape(), **when)

    def frame(self):
        return max(self.scene.clock + self.random.choice([-3000, -470, -239, -1, 0, 1, 77, 500, 3000, 9000]), 0)

    def fade(self):
        return self.random.choice([0.005, 0.01, 0.05, 1])

    def shape(self):
        return self.random.choice(SHAPES)

    def place(self):
        return self.random.choice([(-1, 0, 0), (1, 0, 0), (0, 0, -3), (1e6, 0, 0)])

    def calls(self):
        emitter, scene, pick, bus = self.emitter, self.scene, self.random.choice, self.random.choice(self.buses)
        gain, any_fade = pick([0, 0.1, 0.6, 1]), pick([0, self.fade()])
        settings = {
            "gain": gain,
            "trim": gain,
            "pitch": pick([0.5, 1, 2]),
            "blocked": pick([0, 1]),
            "cutoff_hz": pick([100, 5000, np.inf]),
            "high_pass_hz": pick([0, 0, 20, 4000]),
            "spread": pick([None, 0, 1]),
            "bus": bus,
        }
        if self.kind != "swarm":
            settings |= {"position": self.place(), "relative": pick([False, True])}
            settings["distance_scale"] = pick([0.1, 1, 10])
        if emitter.position is None and self.kind != "swarm":
            settings["pan"] = pick([None, -1, 1])
        bus_settings = {"gain": gain, "muted": pick([False, False, True]), "pitch": pick([0.5, 1, 2])}
        yield from [(setattr, emitter, *pick(list(settings.items())))] * 4
        yield setattr, bus, *pick(list(bus_settings.items()))
        yield emitter.fade_to, gain, any_fade, self.shape()
        yield emitter.fade_to, gain, any_fade, self.shape(), self.frame()
        yield self.stop, self.fade(), self.shape(), self.frame()
        yield self.stop, 1, self.shape(), None
        yield self.stop, any_fade, self.shape(), pick([None, max(scene.clock - 1, 0) or None])
        yield from [(emitter.cancel_stop, any_fade)] * 2
        yield from [
            (pick([emitter.pause, emitter.resume, emitter.resume]),),
            (pick([bus.pause, bus.resume, bus.resume]),),
        ]
        yield bus.fade_to, gain, any_fade
        yield bus.stop, self.fade()
        yield scene.play, self.rival
        yield from [(self.open_up,)] * 2
        if self.kind != "stream":
            yield emitter.seek, pick([0, 1200, 3400])
        if self.kind in ("clip", "swarm"):
            yield (
                self.edit,
                pick(
                    [
                        {"gain": gain},
                        {"pitch": 2},
                        {"bus": bus},
                        {"clip": earful.Clip(-self.samples, RATE, loop_region=LOOP)},
                    ]
                ),
            )

    def stop(self, fade, shape, at_frame):
        self.emitter.stop(fade, shape=shape, at_frame=at_frame)

    def open_up(self):
        """Undoes all that silences it, at once."""
        for thing in (self.emitter, *self.buses):
            thing.resume()
            thing.gain = 1
        for bus in self.buses:
            bus.muted = False
        self.emitter.trim = 1
        self.emitter.high_pass_hz = 0

    def edit(self, options):
        self.scene.update_sound(self.sound, **options)

    def run(self, steps):
        pieces = [np.zeros((1, 2))]
        for _ in range(steps):
            if self.emitter.info().state == "ended":
                self.play()
            for _ in range(self.random.choice([0, 1, 1, 2, 4])):
                call, *arguments = self.random.choice(list(self.calls()))
                self.log.append(f"{call.__name__}{arguments}")
                call(*arguments)
            # The mixer may run on between a call and its update, and may not run between two updates.
            pieces.append(self.engine.render(self.random.choice([0, 0, 0, 200])))
            self.scene.update(self.random.choice([0, 1 / 60]))
            pieces.append(self.engine.render(self.random.choice([0, 64, 300, 800])))
            self.log.append(f"-- frame {sum(map(len, pieces)) - 1}, clock {self.scene.clock}")
        return np.concatenate(pieces)


@pytest.mark.parametrize("kind", KINDS)
def test_random_calls_never_click(kind):
    sounding = 0
    for seed in range(60):
        game = Game(kind, seed)
        output = game.run(60)
        steps = np.abs(np.diff(output, axis=0)).max(axis=1)
        assert steps.max() < LARGEST_STEP, "\n".join([f"seed {seed}, frame {steps.argmax()}", *game.log])
        sounding += np.mean(np.abs(output).max(axis=1) > 0.05)
    assert sounding > 10, "silence proves nothing"


@pytest.mark.parametrize("late", [1, 100, 470, 479, 480, 800])
@pytest.mark.parametrize("fade", [0, 0.001, 0.01])
@pytest.mark.parametrize("fading", [False, True])
def test_a_stop_that_comes_late_is_smooth(late, fade, fading):
    engine = earful.Engine(layout="mono")
    emitter = play_kind(engine.scene, "clip", add_kind(engine.scene, "clip"))
    if fading:
        emitter.stop(1)
    before = ticks(engine, 20)
    emitter.stop(fade, at_frame=len(before) - late)
    after = ticks(engine, 3)
    assert_smooth(before, after)
    assert_silent(after[1024:])


@pytest.mark.parametrize("when", [{}, {"at_frame": 1000}, {"at_frame": 20_000}, {"delay": 0.01}])
@pytest.mark.parametrize("updates", [0, 1])
@pytest.mark.parametrize("blended", [False, True], ids=["clip", "blend"])
def test_a_seek_before_the_start_fades_in(when, updates, blended):
    engine = earful.Engine(layout="mono")
    swell = add(engine.scene, np.r_[np.linspace(0, 1, 4800), np.ones(RATE)])
    emitter = engine.scene.play(engine.scene.add_blend([earful.Layer(swell)]) if blended else swell, **when)
    for _ in range(updates):
        engine.scene.update(0)
    emitter.seek(9600)
    output = ticks(engine, 44)
    assert_smooth([[0]], output)
    assert_close(output[-1], 1)


@pytest.mark.parametrize("when", [{}, {"at_frame": 333}, {"delay": 333 / RATE}])
def test_an_attack_at_an_offset_is_untouched(when):
    engine, samples = earful.Engine(layout="mono"), signals.noise(3000)
    engine.scene.play(add(engine.scene, samples), offset_frames=1000, **when)
    start = 333 if when else 0
    assert_close(advance(engine, 2048)[:, 0], np.pad(samples[1000:], (start, 48))[:2048], 0)
