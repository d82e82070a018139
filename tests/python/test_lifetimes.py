"""No sequence of calls crashes the interpreter. What could crash or hang runs in a process of its own."""

import gc
import subprocess
import sys
import textwrap
import weakref

import numpy as np
import pytest

import earful

PRELUDE = """
import gc, signal, sys, threading, time
import numpy as np
import earful

engine = earful.Engine(max_voices=256)
scene = engine.scene
sound = scene.add_sound(earful.Clip(np.ones(4800), 44100), loop=True)
emitter = scene.play(sound, (1, 0, 0))
"""


def survives(code, env=None):
    script = PRELUDE + textwrap.dedent(code)
    done = subprocess.run(
        [sys.executable, "-X", "dev", "-c", script], env=env, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")


def playing(**config):
    engine = earful.Engine(**config)
    sound = engine.scene.add_sound(earful.Clip(np.ones(64), 48000), loop=True)
    return engine, sound, engine.scene.play(sound, (1, 0, 0))


def test_objects_outlive_their_engine():
    survives("""
        scene.update(0.01)
        bus, occlusion, voice = scene.add_bus("world"), scene.occlusion, scene.voices()[0]
        del engine, scene, sound, emitter
        gc.collect()
        bus.gain, occlusion.budget, voice.emitter.position = 0.5, 3, (4, 5, 6)
        assert (bus.gain, occlusion.budget, voice.emitter.position) == (0.5, 3, (4, 5, 6))
    """)


def test_an_engine_goes_with_its_last_handle():
    engine, sound, emitter = playing()
    alive = weakref.ref(engine)
    del engine, sound
    assert alive() is not None
    del emitter
    assert alive() is None


def test_handles_from_another_engine_are_refused():
    (engine, own_sound, own_emitter), (other, sound, emitter) = playing(), playing()
    scene, bus = engine.scene, other.scene.add_bus("world")
    for call in [
        lambda: scene.play(sound),
        lambda: scene.play_swarm(sound),
        lambda: scene.remove_sound(sound),
        lambda: scene.add_blend([earful.Layer(sound)]),
        lambda: scene.add_sound(earful.Clip([1], 8000), bus=bus),
        lambda: scene.add_bus("child", bus),
        lambda: scene.duck(scene.master_bus, by=bus),
        lambda: scene.set_positions([emitter], [(0, 0, 0)]),
        lambda: scene.occlusion.answer(earful.OcclusionQuery(emitter, (0, 0, 0), (0, 0, 0), 0), 1),
    ]:
        with pytest.raises(ValueError, match="another engine"):
            call()
    assert sound not in scene and own_sound in scene and emitter != own_emitter


class Owner(earful.Backend):
    def __init__(self):
        super().__init__()
        self.emitters = []

    def start(self, id, voice, start):
        self.emitters.append(voice.emitter)


@pytest.mark.parametrize("kind", ["provider", "batch_provider"])
@pytest.mark.parametrize("closes_over", [lambda emitter: lambda *_: emitter.gain, lambda emitter: emitter.info])
def test_a_cycle_through_a_provider_is_collected(kind, closes_over):
    engine, _, emitter = playing()
    setattr(engine.scene.occlusion, kind, closes_over(emitter))
    address = id(engine)
    del engine, emitter, _
    gc.collect()
    # A weak reference would not do: the collector clears those even if it then fails to break the cycle.
    assert address not in [id(thing) for thing in gc.get_objects() if type(thing) is earful.Engine]


@pytest.mark.parametrize("backend", [Owner, earful.SilentBackend])
def test_a_cycle_through_a_backend_is_collected(backend):
    engine = playing(backend=backend())[0]
    engine.scene.update(0.01)
    alive = weakref.ref(engine)
    del engine
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("kind", ["provider", "batch_provider"])
@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
def test_what_a_provider_raises_comes_out_of_a_finished_update(kind, error):
    engine, _, emitter = playing()

    def provider(*_):
        raise error("from the provider")

    setattr(engine.scene.occlusion, kind, provider)
    with pytest.raises(error, match="from the provider"):
        engine.scene.update(0.01)
    assert emitter.info().state == "mixed"
    engine.scene.occlusion.provider = None
    assert engine.run(0.05)[-1, 1] == pytest.approx(1)


def test_a_provider_must_be_a_function_that_returns_a_number():
    engine = playing()[0]
    with pytest.raises(TypeError, match="callable"):
        engine.scene.occlusion.provider = 0.5
    engine.scene.occlusion.provider = lambda source, listener: None
    with pytest.raises(TypeError, match="must return a number"):
        engine.run(0.1)


def test_a_provider_may_read_the_scene_but_not_change_it():
    survives("""
        swarm = scene.play_swarm(sound)
        changes = [
            lambda: scene.update(0.01), lambda: engine.run(0.01), lambda: scene.play(sound), emitter.stop,
            lambda: scene.remove_sound(sound), lambda: scene.add_bus("late"), scene.occlusion.reset,
            lambda: setattr(scene.occlusion, "provider", None), lambda: swarm.set_points(np.ones((9999, 3))),
        ]
        refused = []

        def provider(source, listener):
            assert emitter.position == source and scene.stats().emitters == 2
            scene.voices(), scene.ended(), repr(emitter), gc.collect()
            for change in changes:
                try:
                    change()
                except RuntimeError:
                    refused.append(change)
            return 1

        scene.occlusion.provider = provider
        scene.update(0.01)
        assert refused == changes, [change in refused for change in changes]
        assert emitter.info().blocked == 1
    """)


@pytest.mark.parametrize("method", ["start", "update", "stop"])
@pytest.mark.parametrize("error", [KeyError, RuntimeError])
def test_a_backend_that_raises_or_calls_back_in(method, error):
    def fail(self, *_):
        if error is KeyError:
            raise KeyError(method)
        engine.scene.play(sound)

    engine, sound, emitter = playing(backend=type("Failing", (earful.Backend,), {method: fail})())
    with pytest.raises(error):
        for step in (lambda: None, lambda: emitter.fade_to(0.5, 0), emitter.stop, lambda: None):
            step()
            engine.scene.update(0.1)
    assert [failure.emitter for failure in engine.scene.backend_failures()] == ([emitter] if method == "start" else [])
    engine.scene.update(0.1)


def test_a_subclass_of_the_silent_backend_is_called_and_still_records():
    class Counting(earful.SilentBackend):
        starts = 0

        def start(self, id, voice, start):
            self.starts += 1
            return super().start(id, voice, start)

    engine, _, emitter = playing(backend=Counting())
    engine.scene.update(0.01)
    assert engine.backend.starts == 1
    assert [(call.kind, call.voice.emitter, call.loop) for call in engine.backend.calls()] == [("start", emitter, True)]


def test_a_silent_backend_serves_one_engine():
    backend = earful.SilentBackend()
    with pytest.raises(ValueError, match="max_voices"):
        earful.Engine(backend=backend, max_voices=10**6)
    engine = earful.Engine(backend=backend)
    with pytest.raises(ValueError, match="another engine"):
        earful.Engine(backend=engine.backend)


def test_threads_take_turns_on_one_engine():
    survives("""
        sys.setswitchinterval(1e-5)
        scene.occlusion.provider = lambda source, listener: time.sleep(0) or 0.5  # gives up the GIL in mid-update
        clip, frames = earful.Clip(np.ones(100), 48000), []

        def work():
            for _ in range(100):
                own = scene.add_sound(clip, loop=True)
                scene.play(own, (1, 2, 3)).gain = 0.5
                frames.append(len(engine.run(0.004)) + len(engine.render(64)))
                scene.remove_sound(own)

        threads = [threading.Thread(target=work) for _ in range(3)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        scene.update(0)
        assert scene.clock == sum(frames) == 300 * 256
        assert (scene.stats().emitters, scene.stats().refused) == (1, 0)
    """)


def test_other_threads_run_during_a_render():
    # With so long a switch interval, the watcher can only run if the render lets go of the GIL.
    survives("""
        sys.setswitchinterval(1000)
        for _ in range(100):
            scene.play(sound)
        scene.update(0)
        out, seen = np.zeros((480_000, 2), np.float32), []

        def watch():
            while not out[-1, 1]:
                seen.append(bool(out[1000, 1]))
                time.sleep(0.001)

        watcher = threading.Thread(target=watch)
        watcher.start()
        engine.render(len(out), out=out)
        watcher.join()
        assert any(seen)
    """)


@pytest.mark.parametrize("long_call", ["engine.render(48000 * 3600)", "engine.run(3600)"])
def test_ctrl_c_stops_a_long_render(long_call):
    survives(f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for _ in range(255):
            scene.play(sound)
        scene.update(0)

        def interrupt():
            while engine.read_meters().frames == 0:
                time.sleep(0.001)
            signal.raise_signal(signal.SIGINT)

        threading.Thread(target=interrupt).start()
        try:
            {long_call}
        except KeyboardInterrupt:
            scene.update(0)
        assert 0 < scene.clock < 48000 * 1800
        assert engine.render(128).any()
    """)


@pytest.mark.parametrize(
    "work", ["engine.render(4800)", "scene.update(0.01)", "engine.run(1, lambda t: time.sleep(0))"]
)
def test_the_interpreter_exits_under_a_busy_daemon_thread(work):
    survives(f"""
        scene.occlusion.provider = lambda source, listener: time.sleep(0.001) or 0
        busy = threading.Event()

        def work():
            while True:
                {work}
                busy.set()

        threading.Thread(target=work, daemon=True).start()
        busy.wait()
    """)


def test_render_is_refused_while_speakers_have_the_engine(no_sound_card):
    survives(
        """
        with earful.Speakers(engine, allow_silent=True):
            for call in (lambda: engine.render(128), lambda: engine.run(1, sys.exit)):
                try:
                    call()
                except RuntimeError as error:
                    assert "speakers" in str(error).lower(), error
                else:
                    raise AssertionError("it rendered")
        assert engine.run(0.1).any()
    """,
        no_sound_card,
    )


def test_an_object_that_was_never_constructed_refuses_to_be_used():
    survives("""
        for kind in (earful.Engine, earful.Emitter, earful.Clip, earful.Stream, earful.Speakers, earful.SilentBackend):
            try:
                repr(kind.__new__(kind))
            except TypeError:
                continue
            raise AssertionError(kind)
    """)
