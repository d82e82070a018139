"""A scene that drives another mixer, or none."""

import numpy as np
import pytest
from pytest import approx

from earful import Backend, Layer, SilentBackend, Stream
from support import RATE, reference, signals
from support.driving import add, add_dc, advance, ids
from support.measure import assert_silent


@pytest.fixture
def backend():
    return SilentBackend()


@pytest.fixture
def engine(make_engine, backend):
    return make_engine(backend=backend, max_voices=2)


@pytest.fixture
def calls(scene, backend):
    """Runs an update and returns what the backend was asked in it."""

    def update(dt=0.01):
        backend.clear()
        scene.update(dt)
        return backend.calls()

    return update


def kinds(calls):
    return [call.kind for call in calls]


def test_a_voice_starts_with_its_gain_pan_pitch_and_cutoff(scene, calls):
    emitter = scene.play(add_dc(scene, pitch=2), reference.at_azimuth(30, 4), blocked=1, offset_frames=100)
    (call,) = calls()
    voice = call.voice
    assert (call.kind, call.offset_frames, call.loop, voice.emitter.id) == ("start", 100, True, emitter.id)
    assert [voice.gain, voice.pan, voice.pitch, voice.cutoff_hz] == approx([0.075, 0.5, 2, 800], rel=1e-4)


def test_a_moved_emitter_updates_its_voice_and_a_still_one_says_nothing(scene, calls):
    emitter = scene.play(add_dc(scene), (1, 0, 0))
    (start,) = calls()
    assert calls() == []
    emitter.position = (-2, 0, 0)
    (moved,) = calls()
    assert (moved.kind, moved.id, moved.voice.gain, moved.voice.pan) == ("update", start.id, approx(0.5), approx(-1))
    emitter.stop()
    assert [(call.kind, call.id) for call in calls()] == [("stop", start.id)]


def test_time_passes_and_one_shots_end_with_no_rendering(scene, calls):
    emitters = [scene.play(add(scene, np.ones(int(0.095 * RATE))), gain=gain) for gain in (1, 1, 0.1)]
    log = [(kinds(calls()), ids(scene.ended())) for _ in range(12)]
    assert log == [(["start"] * 2, set())] + [([], set())] * 9 + [(["stop"] * 2, ids(emitters)), ([], set())]


def test_the_clock_follows_dt_without_drift(scene):
    for _ in range(7000):
        scene.update(1 / 70)
    assert scene.clock == approx(100 * RATE, abs=RATE / 70)


def test_the_mixer_is_silent(engine, scene):
    scene.play(add_dc(scene))
    assert_silent(advance(engine))


def test_stops_come_first_and_a_returning_voice_has_a_new_id_and_the_right_offset(scene, calls):
    sound = add(scene, signals.noise(RATE))
    scene.play(sound, gain=0.1)
    scene.play(sound)
    first_ids = {call.id for call in calls()}
    rival = scene.play(sound)
    assert kinds(calls()) == ["stop", "start"]
    rival.stop()
    stop, start = calls()
    assert kinds([stop, start]) == ["stop", "start"]
    assert start.id not in first_ids | {stop.id}
    assert start.offset_frames == approx(0.02 * RATE, abs=1)


def test_pause_and_seek_stop_a_voice_and_start_another(scene, calls):
    emitter = scene.play(add(scene, signals.noise(RATE)))
    calls()
    emitter.seek(9000)
    assert [(call.kind, call.offset_frames) for call in calls()] == [("stop", 0), ("start", 9000)]
    emitter.pause()
    assert kinds(calls() + calls() + calls()) == ["stop"]
    emitter.resume()
    assert [(call.kind, call.offset_frames) for call in calls()] == [("start", approx(9480, abs=1))]


def test_a_scheduled_sound_is_not_started_early(scene, calls):
    scene.play(add_dc(scene), at_frame=int(0.2 * RATE))
    assert [tick for tick in range(30) if calls()] in ([19], [20])


def test_a_fade_reaches_the_backend_as_gains(scene, calls):
    emitter = scene.play(add_dc(scene))
    calls()
    emitter.stop(0.1)
    log = [call for _ in range(13) for call in calls()]
    assert kinds(log)[-1] == "stop"
    assert [call.voice.gain for call in log[:9]] == approx(np.linspace(0.9, 0.1, 9), abs=1e-3)


def test_a_failed_start_ends_the_emitter_and_is_reported_as_data(make_engine):
    class Picky(Backend):
        def start(self, id, voice, start):
            return 0 if start.clip.frames == 256 else 42

        def update(self, id, voice):
            pass

        def stop(self, id):
            stops.append(id)

    stops, scene = [], make_engine(backend=Picky()).scene
    good, bad = scene.play(add_dc(scene)), scene.play(add(scene, np.ones(RATE)))
    scene.update(0.01)
    assert [(failure.emitter.id, failure.code) for failure in scene.backend_failures()] == [(bad.id, 42)]
    ended = scene.ended()
    scene.update(0.01)
    assert [emitter.id for emitter in ended + scene.ended()] == [bad.id]
    assert (scene.backend_failures(), stops, good.info().state) == ([], [], "mixed")


def test_a_silent_backend_counts_the_calls_past_its_capacity(make_engine):
    backend = SilentBackend(capacity=3)
    scene = make_engine(backend=backend).scene
    for _ in range(5):
        scene.play(add_dc(scene))
    scene.update(0.01)
    assert (len(backend.calls()), backend.dropped) == (3, 2)


def test_a_backend_is_told_where_a_stream_is_after_a_resume(make_engine):
    backend, stream = SilentBackend(), Stream()
    scene = make_engine(backend=backend).scene
    stream.write(np.ones(30_000))
    music = scene.play(scene.add_sound(stream))
    for _ in range(20):
        scene.update(0.01)
    music.pause()
    scene.update(0.01)
    music.resume()
    scene.update(0.01)
    assert backend.calls()[-1].offset_frames == approx(0.2 * RATE, abs=512)


@pytest.mark.parametrize("kind", ["sound", "blend"])
def test_a_short_sound_scheduled_between_two_updates_starts_whole_at_the_next(scene, calls, kind):
    sound = add(scene, np.ones(100))
    scene.play(scene.add_blend([Layer(sound)]) if kind == "blend" else sound, at_frame=4900)
    log = [(tick, call.kind, call.offset_frames) for tick in range(20) for call in calls()]
    assert log == [(10, "start", 0), (11, "stop", 0)]  # the first update is on frame 480


def test_a_backend_plays_a_note_that_starts_and_stops_between_two_updates(make_engine):
    backend = SilentBackend()
    scene = make_engine(backend=backend).scene
    scene.play(add(scene, np.ones(9000)), at_frame=4900).stop(at_frame=5200)
    for _ in range(20):
        scene.update(0.01)
    assert [call.kind for call in backend.calls()] == ["start", "stop"]
