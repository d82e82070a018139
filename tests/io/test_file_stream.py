"""A streamed file sounds exactly like the same file loaded."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from pytest import approx

import earful
from support import RATE, measure, signals
from support.driving import TICK, ticks
from support.sound_files import FOLDER, MORE, music, music_file, played, saved, start

pytestmark = pytest.mark.filterwarnings("error")

FRAMES = 7 * RATE


@pytest.fixture(scope="module", params=["wav", "flac", "ogg", "opus", "mp3"])
def path(request, tmp_path_factory):
    return music_file(tmp_path_factory.mktemp("music"), request.param, seconds=7)


@pytest.fixture(scope="module")
def clip(path):
    return earful.load(path)


@pytest.fixture
def wav(tmp_path):
    return saved(tmp_path / "theme.wav", music(2 * RATE))


def test_it_plays_to_its_end_and_ends(path, clip):
    stream = earful.FileStream(path)
    engine, emitter = start(stream)
    audio = engine.run(7.1)
    np.testing.assert_array_equal(audio[:FRAMES], clip.samples)
    measure.assert_silent(audio[FRAMES:])
    assert (emitter.info().state, stream.starvations, stream.error) == ("ended", 0, None)


@pytest.mark.parametrize("region", [None, (250_001, 320_003), (150_000, 150_441), (0, 1), (300_000, FRAMES)])
def test_a_loop_has_no_gap(path, clip, region):
    audio = played(earful.FileStream(path, loop_region=region), 10, loop=True)
    np.testing.assert_array_equal(audio, signals.unrolled(clip.samples, region or (0, FRAMES), len(audio)))


@pytest.mark.parametrize(
    "file", [FOLDER / "loop.wav", FOLDER / "piped.flac", MORE / "no-xing.mp3"], ids=lambda p: p.name
)
@pytest.mark.parametrize("offset", [0, 5_000, 1_000_003])
def test_a_file_loops_as_its_clip_does_from_any_offset(file, offset):
    clip = earful.load(file)
    expected = signals.unrolled(clip.samples, clip.loop_region or (0, clip.frames), offset + 3 * 44_100)[offset:]
    audio = played(earful.FileStream(file), 3, loop=True, offset_frames=offset)
    np.testing.assert_array_equal(audio[TICK:], expected[TICK:])


def test_every_seek_lands_on_its_frame(path, clip):
    # Forward jumps of 10,000 to 90,000 frames are those that libsndfile gets wrong in Vorbis.
    engine, emitter = start(earful.FileStream(path))
    ticks(engine, 2)
    for frame in [50_000, 100_003, 180_000, 300_001, 7, 250_000, 96_000, 96_001, 200_000, 333_000, 120_000]:
        emitter.seek(frame)
        audio = ticks(engine, 4)
        expected = clip.samples[frame + TICK : frame + 4 * TICK]
        np.testing.assert_array_equal(audio[TICK:], expected, f"to {frame}")


@pytest.mark.parametrize("pitch", [1 / 16, 0.77, 1.5, 16])
@pytest.mark.parametrize("resampler", ["linear", "cubic", "sinc"])
def test_a_pitched_loop_is_the_clips(make_engine, tmp_path, pitch, resampler):
    file = saved(tmp_path / "a.wav", music(50_000), 44_100, loop_region=(1_000, 45_001))

    def render(source):
        engine = make_engine(resampler=resampler)
        engine.scene.play(engine.scene.add_sound(source, loop=True, pitch=pitch))
        return engine.run(1.5)

    np.testing.assert_array_equal(render(earful.FileStream(file)), render(earful.load(file)))


def test_a_spatial_stream_moves_and_is_blocked_like_the_clip(make_engine, wav):
    def render(source):
        engine = make_engine()
        emitter = engine.scene.play(engine.scene.add_sound(source), (-5, 0, -1), velocity=(10, 0, 0), blocked=0.5)
        return engine.run(1, lambda time: setattr(emitter, "position", (10 * time - 5, 0, -1)))

    audio = render(earful.FileStream(wav))
    np.testing.assert_array_equal(audio, render(earful.load(wav)))
    (left, right), (later_left, later_right) = measure.rms(audio[:9_600]), measure.rms(audio[-9_600:])
    assert left > 3 * right and later_right > 3 * later_left


def test_one_theme_crossfades_into_the_next(tmp_path):
    old, new = music(2 * RATE), music(2 * RATE)[::-1]
    engine, theme = start(earful.FileStream(saved(tmp_path / "old.wav", old)), loop=True)
    ticks(engine, 10)
    theme.stop(fade=0.5)
    engine.scene.play(engine.scene.add_sound(earful.FileStream(saved(tmp_path / "new.wav", new))), fade_in=0.5)

    audio = engine.run(1)
    rising = np.minimum(np.arange(RATE) / (RATE / 2), 1)[:, None]
    measure.assert_close(audio, old[10 * TICK :][:RATE] * (1 - rising) + new[:RATE] * rising, 1e-4)
    assert theme.info().state == "ended"


def test_a_sound_plays_again_from_its_start(wav):
    engine = earful.Engine()
    sound = engine.scene.add_sound(earful.FileStream(wav))
    for seconds in [0.5, 2.1, 2.1]:
        emitter = engine.scene.play(sound)
        audio = ticks(engine, int(seconds * RATE / TICK))[: 2 * RATE]
        np.testing.assert_array_equal(audio, music(2 * RATE)[: len(audio)])
        emitter.stop()
        ticks(engine, 3)


@pytest.mark.parametrize("frame", [FRAMES, FRAMES + 1, 2**40])
def test_a_seek_past_the_end_ends_a_one_shot(path, frame):
    stream = earful.FileStream(path)
    engine, emitter = start(stream)
    ticks(engine, 2)
    emitter.seek(frame)
    measure.assert_silent(ticks(engine, 5)[TICK:])
    assert (emitter.info().state, stream.error) == ("ended", None)


def test_leaving_a_loop_plays_out_the_tail(wav):
    engine, emitter = start(earful.FileStream(wav, loop_region=(10_000, 80_000)), loop=True)
    before = ticks(engine, 160)  # a little into the second pass
    emitter.leave_loop()
    audio = np.concatenate([before, engine.run(2)])
    expected = np.concatenate([music(2 * RATE)[:80_000], music(2 * RATE)[10_000:]])
    np.testing.assert_array_equal(audio[: len(expected)], expected)
    assert emitter.info().state == "ended"


@pytest.mark.parametrize("count", [88, 100, 120, 150])
def test_leaving_a_loop_offline_does_not_depend_on_the_streams_thread(wav, count):
    def render(head_start):
        engine, emitter = start(earful.FileStream(wav, loop_region=(10_000, 80_000)), loop=True)
        ticks(engine, count)
        time.sleep(head_start)
        emitter.leave_loop()
        return engine.run(3)

    np.testing.assert_array_equal(render(0), render(0.05))


@pytest.mark.parametrize("loop", [False, True])
def test_a_file_that_goes_bad_ends_its_emitter_and_says_why(path, clip, tmp_path, loop):
    copy = shutil.copy(path, tmp_path)
    stream = earful.FileStream(copy)
    engine, emitter = start(stream, loop=loop)
    before = engine.run(0.5)
    os.truncate(copy, os.path.getsize(copy) * 3 // 4)

    audio = np.concatenate([before, engine.run(7)])
    end = measure.sounding(audio)[1]
    assert 4 * RATE < end < 6 * RATE
    np.testing.assert_array_equal(audio[:end], clip.samples[:end])
    assert emitter.info().state == "ended"
    assert path.name in stream.error and "could not be read" in stream.error


def test_a_loop_region_must_fit(wav):
    for region in [(5, 5), (9, 3), (0, 2 * RATE + 1), (-1, 4)]:
        with pytest.raises(ValueError, match="loop_region"):
            earful.FileStream(wav, loop_region=region)


def test_it_cannot_be_written_to(wav):
    with pytest.raises(TypeError, match="fills itself"):
        earful.FileStream(wav).write(np.zeros((9, 2)))


def test_a_forked_child_may_drop_its_copy(wav):
    script = f"""
import os, signal, sys, time, earful
stream = earful.FileStream({str(wav)!r})
time.sleep(0.05)  # for its thread to start waiting
if os.fork() == 0:
    signal.alarm(20)
    del stream
    sys.exit()
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_hour_takes_under_two_megabytes_and_may_be_left_running_at_exit(tmp_path):
    without_its_tag = (MORE / "no-xing.mp3").read_bytes()[20:]
    (tmp_path / "hour.mp3").write_bytes(without_its_tag * 1_800)
    script = f"""
import numpy, earful
def resident():
    return int(open("/proc/self/status").read().split("RssAnon:")[1].split()[0]) * 1024
engine, out = earful.Engine(), numpy.ones((48_000, 2), "f4")
engine.render(48_000, out=out)
before = resident()
stream = earful.FileStream({str(tmp_path / "hour.mp3")!r})
emitter = engine.scene.play(engine.scene.add_sound(stream))
for second in range(0, 3_600, 120):
    emitter.seek(second * 44_100)
    engine.scene.update(1)
    assert engine.render(48_000, out=out).max() > 0.3
assert stream.frames > 3_600 * 44_100
print(resident() - before)
"""
    assert int(subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, check=True).stdout) < 2_000_000


def test_a_backend_is_told_where_a_stream_is_after_a_seek(wav):
    backend = earful.SilentBackend()
    scene = earful.Engine(backend=backend).scene
    theme = scene.play(scene.add_sound(earful.FileStream(wav)))
    scene.update(0.01)
    backend.clear()
    theme.seek(20_000)
    scene.update(0.01)
    assert [(call.kind, call.offset_frames) for call in backend.calls()] == [("stop", 0), ("start", 20_000)]


@pytest.mark.parametrize("pitch", [1, 2])
def test_with_a_backend_a_stream_ends_on_time_however_fast_the_game_runs(tmp_path, pitch):
    scene = earful.Engine(backend=earful.SilentBackend()).scene
    stream = earful.FileStream(saved(tmp_path / "long.wav", np.zeros(5 * RATE)))
    line = scene.play(scene.add_sound(stream), pitch=pitch)
    ended = [tick for tick in range(600) if scene.update(0.01) or line in scene.ended()]
    assert ended == [500 // pitch]


@pytest.fixture
def looped_file(tmp_path, make_engine):
    """A file of one second that has looped for 2.5 s under a backend."""
    earful.save(tmp_path / "loop.wav", np.zeros(RATE), RATE)
    backend = earful.SilentBackend()
    scene = make_engine(backend=backend).scene
    theme = scene.play(scene.add_sound(earful.FileStream(tmp_path / "loop.wav"), loop=True))
    for _ in range(251):
        scene.update(0.01)
    return backend, scene, theme


def test_a_backend_resumes_a_looped_file_within_the_file(looped_file):
    backend, scene, theme = looped_file
    theme.pause()
    scene.update(0.01)
    theme.resume()
    scene.update(0.01)
    assert backend.calls()[-1].offset_frames == approx(0.51 * RATE, abs=TICK)


def test_with_a_backend_a_file_that_leaves_its_loop_ends_on_time(looped_file):
    _, scene, theme = looped_file
    theme.leave_loop()
    assert [tick for tick in range(300) if scene.update(0.01) or theme in scene.ended()] == [approx(50, abs=2)]
