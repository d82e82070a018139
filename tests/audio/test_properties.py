"""What must hold for any sequence of calls."""

from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import earful
from earful import Cone, Curve, Layer, Rolloff, Stream
from support import signals
from support.driving import add
from support.measure import assert_close, assert_silent, assert_smooth

MAX_VOICES = 4


class Game:
    """A small scene with something of every kind. Each action takes a number to choose with and one from 0 to 1."""

    def __init__(self, make_samples=signals.noise, **config):
        self.engine = earful.Engine(max_emitters=24, max_voices=MAX_VOICES, **config)
        scene = self.scene = self.engine.scene
        world = scene.add_bus("world")
        self.buses = [scene.master_bus, world, scene.add_bus("steps", world), scene.add_bus("music")]
        scene.duck(self.buses[3], by=world)
        self.stream, self.make_samples = Stream(44_100, capacity_frames=4096), make_samples
        self.loops = [
            add(scene, make_samples(300), loop=True, loop_region=(50, 207), bus=self.buses[2], cone=Cone(30, 200, 0.1)),
            add(scene, make_samples((900, 2)), rate=22_050, loop=True, bus=self.buses[3], priority=1),
            add(scene, make_samples(5), loop=True, max_instances=2, steal="oldest", rolloff=Rolloff.linear()),
        ]
        layers = [Layer(self.loops[0], "x", fade_out=(0, 1)), Layer(self.loops[1], "x", fade_in=(0, 1))]
        self.blend = scene.add_blend(layers, seek_seconds=0.02)
        self.loops.append(self.blend)
        shot = add(scene, make_samples(1500), bus=world, pitch_variation_semitones=2)
        self.chat = scene.add_sound(self.stream, bus=world)
        self.sounds = [
            *self.loops,
            shot,
            add(scene, make_samples(40), when_virtual="end", cooldown=0.005),
            scene.add_blend([Layer(shot), Layer(shot, "distance", pitch=Curve([(0, 0.5), (9, 2)]))]),
            self.chat,
        ]
        self.emitters, self.swarms, self.ended, self.output = [], [], Counter(), []

    def keep(self, emitter):
        if emitter.info().state != "ended":
            self.emitters.append(emitter)
        return emitter

    def update(self, dt):
        self.scene.update(dt)
        self.ended.update(emitter.id for emitter in self.scene.ended())
        stats = self.scene.stats()
        assert len(self.scene.voices()) == stats.voices <= MAX_VOICES
        assert stats.emitters == len(self.emitters) - len(self.ended)

    def render(self, frames):
        self.output.append(self.engine.render(frames))

    def perform(self, script):
        for action, choice, amount in script:
            if action in SCENE_ACTIONS:
                SCENE_ACTIONS[action](self, choice, amount)
            elif self.emitters:
                EMITTER_ACTIONS[action](self, self.emitters[~(choice % len(self.emitters))], amount)
        self.update(0.01)
        self.render(1024)
        return np.concatenate(self.output)


class Constants(Game):
    """Only loops of constant 1, and a stream that rises gently to it: any step in the output is the mixer's."""

    def __init__(self, **config):
        super().__init__(np.ones, **config)
        self.sounds = self.loops
        self.stream.write(np.linspace(0, 1, 3000))
        self.keep(self.scene.play(self.chat))


def pick(items, choice):
    return items[choice % len(items)]


def place(amount):
    return (30 * amount**2 * np.sin(40 * amount), amount, 30 * amount**2 * np.cos(40 * amount))


def play(game, choice, amount, **options):
    game.keep(game.scene.play(pick(game.sounds, choice), place(amount) if amount else None, **options))


def play_swarm(game, choice, amount):
    if pick(game.loops, choice) in game.scene:
        game.swarms.append(game.keep(game.scene.play_swarm(pick(game.loops, choice), max_points=16)))
        set_points(game, len(game.swarms) - 1, amount)


def set_points(game, choice, amount):
    if game.swarms:
        pick(game.swarms, choice).set_points(3 * signals.noise((int(16 * amount), 3), choice))


def set_listener(game, choice, amount):
    game.scene.set_listener(place(amount / 2), yaw=900 * amount, index=choice % 3)


def set_parameter(game, emitter, amount):
    if emitter.sound is not None and emitter.sound.id == game.blend.id:
        emitter.set_parameter("x", amount)


def setter(name, make_value):
    return lambda game, emitter, amount: emitter in game.swarms or setattr(emitter, name, make_value(amount))


SCENE_ACTIONS = {
    "frame": lambda game, choice, amount: (game.update(amount / 50), game.render(int(1000 * amount))),
    "update": lambda game, choice, amount: game.update(amount / 10),
    "render": lambda game, choice, amount: game.render(int(2000 * amount)),
    "play": play,
    "fade in": lambda game, choice, amount: play(game, choice, amount, fade_in=0.01),
    "schedule": lambda game, choice, amount: play(game, choice, amount, at_frame=game.scene.clock + int(900 * amount)),
    "swarm": play_swarm,
    "points": set_points,
    "listener": set_listener,
    "write": lambda game, choice, amount: game.stream.write(game.make_samples(1 + int(3000 * amount))),
    "finish": lambda game, choice, amount: game.stream.finish(),
    "remove": lambda game, choice, amount: game.scene.remove_sound(pick(game.sounds, choice)),
    "mute": lambda game, choice, amount: setattr(pick(game.buses, choice), "muted", amount > 0.5),
    "filter": lambda game, choice, amount: setattr(pick(game.buses, choice), "cutoff_hz", 100 * 400**amount),
    "pause bus": lambda game, choice, amount: pick(game.buses, choice).pause(),
    "resume bus": lambda game, choice, amount: pick(game.buses, choice).resume(),
    "walls": lambda game, choice, amount: setattr(game.scene.occlusion, "provider", lambda source, listener: amount),
}
EMITTER_ACTIONS = {
    "stop": lambda game, emitter, amount: emitter.stop(),
    "fade out": lambda game, emitter, amount: emitter.stop(0.01 + amount / 50),
    "fade": lambda game, emitter, amount: emitter.fade_to(amount, 0.02),
    "pause": lambda game, emitter, amount: emitter.pause(),
    "resume": lambda game, emitter, amount: emitter.resume(),
    "seek": lambda game, emitter, amount: (
        emitter.sound is None or emitter.sound.id == game.chat.id or emitter.seek(int(2000 * amount))
    ),
    "leave loop": lambda game, emitter, amount: emitter.leave_loop(),
    "parameter": set_parameter,
    "gain": setter("gain", float),
    "pitch": setter("pitch", lambda amount: 2 ** (8 * amount - 4)),
    "position": setter("position", place),
    "velocity": setter("velocity", lambda amount: place(3 * amount)),
    "direction": setter("direction", place),
}
ACTIONS = [*SCENE_ACTIONS, *EMITTER_ACTIONS]
# Without those that may expose a clip's own abrupt start or end. Setting the gain does, by cancelling a fade-in.
GENTLE_ACTIONS = [action for action in ACTIONS if action not in ("play", "schedule", "gain", "leave loop", "finish")]


def scripts(actions=ACTIONS):
    # Uniform draws from a seed fill a scene far better than Hypothesis's own, which favour zeros and repeats.
    def steps(seed):
        rng = np.random.default_rng(seed)
        favoured = actions + ["frame"] * 8 + ["play" if "play" in actions else "fade in"] * 4
        return [(str(rng.choice(favoured)), int(rng.integers(8)), int(rng.integers(33)) / 32) for _ in range(10)]

    return st.lists(st.integers(0, 2**32).map(steps), min_size=3, max_size=12).map(
        lambda runs: [step for run in runs for step in run]
    )


configs = st.fixed_dictionaries(
    {
        "layout": st.sampled_from(["stereo", "mono", "5.1"]),
        "resampler": st.sampled_from(["sinc", "cubic", "linear"]),
        "block_frames": st.sampled_from([128, 64, 512]),
    }
)
isas = st.sampled_from(earful.available_isas())
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@seeded
@given(scripts(), configs, isas)
def test_output_is_finite_voices_stay_within_the_limit_and_every_emitter_ends_once(script, config, isa):
    game = Game(isa=isa, **config)
    assert np.isfinite(game.perform(script)).all()
    for emitter in game.emitters:
        emitter.stop()
    for _ in range(3):
        game.update(0.01)
        game.render(1024)
    assert game.ended == Counter(emitter.id for emitter in game.emitters)
    assert max(game.ended.values(), default=1) == 1
    assert_silent(game.output[-1])
    assert game.scene.release_removed() == 0


@seeded
@given(scripts(), configs, isas, st.integers(30, 700))
def test_chunking_changes_no_bit(script, config, isa, chunk):
    class Chunked(Game):
        def render(self, frames):
            for start in range(0, frames, chunk):
                super().render(min(chunk, frames - start))

    whole, chunked = (
        kind(isa=isa, output_limiter=chunk % 2 == 0, **config).perform(script) for kind in (Game, Chunked)
    )
    assert whole.tobytes() == chunked.tobytes()


@seeded
@given(scripts(), configs)
def test_instruction_sets_agree(script, config):
    def tone(shape):
        """Band-limited, as real sounds are: a last-bit difference in pitch then stays a small one in level."""
        return np.broadcast_to(0.25 * np.sin(np.arange(np.ravel(shape)[0]) / 30), np.ravel(shape)[::-1]).T

    scalar, *others = (Game(tone, isa=isa, **config).perform(script) for isa in earful.available_isas())
    for output in others:
        assert_close(output, scalar, 1e-5)


@seeded
@given(scripts(GENTLE_ACTIONS), configs, isas)
def test_no_sequence_of_changes_makes_a_constant_click(script, config, isa):
    output = Constants(isa=isa, **config).perform(script)
    # Every voice, and as many that are fading out, may move at once, each by its full level in 256 frames.
    assert_smooth(np.zeros_like(output[:1]), output, level=MAX_VOICES)


@seeded
@given(scripts())
def test_a_backend_gets_one_stop_for_every_start(script):
    backend = earful.SilentBackend()
    game, playing, started = Game(backend=backend), set(), set()
    game.perform(script)
    for emitter in game.emitters:
        emitter.stop()
    game.update(0.01)
    for call in backend.calls():
        assert call.id not in started if call.kind == "start" else call.id in playing
        started.add(call.id)
        (playing.remove if call.kind == "stop" else playing.add)(call.id)
        assert len(playing) <= MAX_VOICES
    assert not playing
