"""Sounds that take a stream only while they play, and the time that every file stream keeps."""

import os
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import earful
from support import RATE, measure, signals
from support.driving import TICK, ticks
from support.pulse import retaken_after_a_stall, wait_until
from support.sound_files import FOLDER, Pack, music, saved, start, tones

pytestmark = pytest.mark.filterwarnings("error")

STREAMS = pytest.mark.parametrize("kind", [earful.FileStream, earful.StreamedFile], ids=lambda kind: kind.__name__)
LOOP = (3_001, 9_500)


@pytest.fixture(scope="module")
def wav(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("music") / "a.wav", music(RATE))


def endings(scene):
    return [ending.why for ending in scene.endings()]


def until_it_ends(engine):
    for _ in range(1_000):
        ticks(engine, 1)
        if reasons := endings(engine.scene):
            return reasons
    return []


# ---- Time


@STREAMS
@pytest.mark.parametrize(("rate", "pitch"), [(RATE, 1), (44_100, 1.3)])
@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_calls_gives_the_clips_samples_cursor_and_end(tmp_path, kind, rate, pitch, seed):
    path = saved(tmp_path / "a.wav", music(50_000), rate, loop_region=LOOP)

    def run(source):
        random, engine = np.random.default_rng(seed), earful.Engine(max_emitters=4)
        scene, world = engine.scene, engine.scene.add_bus("world")
        sound = scene.add_sound(source, loop=True, bus=world, pitch=pitch)
        emitter, audio, cursors = None, [], []
        for _ in range(400):
            if emitter is None or emitter.info().state == "ended":
                at_frame = [None, None, scene.clock + 700, max(scene.clock - 900, 0), 0][random.integers(5)]
                emitter = scene.play(sound, offset_frames=int(random.choice([0, 0, 2_000])), at_frame=at_frame)
            elif (draw := random.integers(60)) < 8:
                [emitter.pause, emitter.resume][min(draw, 1)]()
            elif draw < 16:
                [world.pause, world.resume][min(draw - 8, 1)]()
            elif draw < 19:
                emitter.seek(int(random.integers(52_000)))
            elif draw == 19:
                emitter.leave_loop()
            scene.update(0.01)
            cursors.append(emitter.info().cursor_frames if emitter.info().state != "ended" else -1)
            audio.append(engine.render(int(random.choice([128, 512, 700]))))
        return np.concatenate(audio), cursors

    (audio, cursors), (clips_audio, clips_cursors) = run(kind(path)), run(earful.load(path))
    assert cursors == approx(clips_cursors, abs=1e-3)
    measure.assert_close(audio, clips_audio, 1e-5)


@STREAMS
@pytest.mark.parametrize("count", [1, 18, 19, 31, 32, 200])
def test_it_leaves_its_loop_at_the_next_end_however_far_it_has_been_decoded(wav, kind, count):
    engine, emitter = start(kind(wav, loop_region=LOOP), loop=True)
    before = ticks(engine, count)
    emitter.leave_loop()
    passes = max(0, (count * TICK - LOOP[1]) // (LOOP[1] - LOOP[0]) + 1)
    looped = signals.unrolled(music(RATE), LOOP, LOOP[1] + passes * (LOOP[1] - LOOP[0]))
    expected = np.concatenate([looped, music(RATE)[LOOP[1] :], np.zeros((1_000, 2))])
    np.testing.assert_array_equal(np.concatenate([before, engine.run(1.2)])[: len(expected)], expected)


def test_the_cursor_of_a_file_with_no_length_wraps_too():
    engine, emitter = start(earful.StreamedFile(FOLDER / "piped.flac"), loop=True)
    ticks(engine, 40)
    engine.scene.update(0)
    assert emitter.info().cursor_frames == 40 * TICK % 8_820


def test_with_a_backend_it_ends_on_time_and_gives_its_stream_back(wav):
    scene = earful.Engine(backend=earful.SilentBackend(), max_streams=1).scene
    sound = scene.add_sound(earful.StreamedFile(wav))
    for _ in range(4):
        line = scene.play(sound)
        assert [tick for tick in range(120) if scene.update(0.01) or line in scene.ended()] == [100]


# ---- Many emitters, and many sounds


@pytest.mark.parametrize(
    "given", [lambda path: path, lambda path: path.read_bytes(), lambda path: Pack(path.read_bytes())]
)
def test_emitters_of_one_file_play_at_once_as_those_of_its_clip_do(tmp_path, given):
    path = saved(tmp_path / "a.ogg", music(RATE // 2))

    def render(source):
        engine = earful.Engine(max_voices=4)
        sound = engine.scene.add_sound(source)
        return ticks(engine, 100, lambda tick: tick % 7 or engine.scene.play(sound, (tick % 5 + tick / 99, 0, -1)))

    measure.assert_close(render(earful.StreamedFile(given(path))), render(earful.load(path)), 1e-6)


def test_max_streams_counts_what_plays_and_not_what_is_defined(wav):
    engine = earful.Engine(max_streams=3)
    scene = engine.scene
    lines = [scene.add_sound(earful.StreamedFile(wav)) for _ in range(10)]
    chat = scene.play(scene.add_sound(earful.Stream()))
    playing = [scene.play(lines[0]), scene.play(lines[0])]
    assert (scene.play(lines[1]).info().state, scene.last_refusal().kind) == ("ended", "no_room")
    assert "max_streams" in scene.last_refusal().message
    chat.stop()
    playing.append(scene.play(lines[1]))
    for line in lines:
        measure.assert_close(ticks(engine, 3)[TICK:], 3 * music(RATE)[TICK : 3 * TICK], 1e-6)
        for emitter in playing:
            emitter.stop()
        playing = [scene.play(line) for _ in playing]


def test_one_stream_plays_files_of_every_shape_in_turn(tmp_path):
    def render(open_file):
        engine, audio = earful.Engine(max_streams=1, layout="7.1"), []
        for channels, rate in [(1, RATE), (8, 96_000), (2, 22_050), (6, RATE), (1, 8_000)]:
            path = saved(tmp_path / f"{channels}-{rate}.wav", tones(channels, rate // 20), rate)
            sound = engine.scene.add_sound(open_file(path))
            engine.scene.play(sound)
            audio.append(ticks(engine, 3))
            engine.scene.remove_sound(sound)
        return np.concatenate(audio)

    measure.assert_close(render(earful.StreamedFile), render(earful.load), 1e-6)


def test_update_sound_goes_on_from_the_same_time_in_another_file(wav, tmp_path):
    def render(open_file):
        engine = earful.Engine(max_streams=2)
        sound = engine.scene.add_sound(open_file(wav))
        engine.scene.play(sound)
        engine.scene.play(sound, offset_frames=4_000)
        before = ticks(engine, 10)
        engine.scene.update_sound(sound, open_file(saved(tmp_path / "b.wav", music(9_000, 1), 24_000)))
        return np.concatenate([before, ticks(engine, 30)])

    measure.assert_close(render(earful.StreamedFile), render(earful.load), 1e-6)


@STREAMS
def test_update_sound_makes_it_loop_and_stop_looping(wav, kind):
    def render(source):
        engine = earful.Engine()
        sound = engine.scene.add_sound(source)
        engine.scene.play(sound)
        return ticks(engine, 300, lambda tick: tick % 100 != 50 or engine.scene.update_sound(sound, loop=tick == 50))

    measure.assert_close(render(kind(wav)), render(earful.load(wav)), 1e-6)


def test_a_blend_and_a_swarm_refuse_it_by_name(wav):
    scene = earful.Engine().scene
    sound = scene.add_sound(earful.StreamedFile(wav))
    for use in [lambda: scene.add_blend([earful.Layer(sound)]), lambda: scene.play_swarm(sound)]:
        with pytest.raises(ValueError, match="stream"):
            use()


def test_ten_thousand_take_under_twenty_megabytes_and_a_file_is_open_only_while_it_plays():
    script = f"""
import os, time, earful
def resident():
    return int(open("/proc/self/status").read().split("RssAnon:")[1].split()[0]) * 1024
def more_files():
    return len(os.listdir("/proc/self/fd")) - files
engine = earful.Engine()
before, files, threads = resident(), len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task"))
lines = [engine.scene.add_sound(earful.StreamedFile({str(FOLDER / "pcm16.wav")!r})) for _ in range(10_000)]
assert resident() - before < 20e6, resident() - before
assert (more_files(), len(os.listdir("/proc/self/task"))) == (0, threads + 1)
engine.scene.play(lines[0]), engine.scene.play(lines[-1])
assert engine.run(0.1).any() and more_files() == 2
engine.run(0.2)
while more_files():
    time.sleep(0.01)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


# ---- Failures


@STREAMS
@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize(("harm", "cause"), [(lambda: 1 / 0, "ZeroDivisionError"), (bytes, "came up short")])
def test_a_reader_that_fails_ends_its_emitter_as_failed_and_the_next_play_tries_again(wav, kind, loop, harm, cause):
    pack, engine = Pack(wav.read_bytes()), earful.Engine()
    source = kind(pack)
    pack.bad_from, pack.harm = 100_000, harm
    sound = engine.scene.add_sound(source, loop=loop)
    engine.scene.play(sound)
    assert until_it_ends(engine) == ["failed"] and cause in source.error
    ticks(engine, 3)
    pack.bad_from = None
    engine.scene.play(sound).leave_loop()
    assert until_it_ends(engine) == ["finished"]


@pytest.mark.parametrize(
    ("harm", "cause"), [(os.remove, "No such file"), (lambda path: saved(path, [0.5]), "has changed")]
)
def test_a_file_that_has_gone_or_changed_fails_by_name(tmp_path, harm, cause):
    file = earful.StreamedFile(saved(tmp_path / "line.wav", music(9_000)))
    harm(tmp_path / "line.wav")
    engine, _ = start(file)
    assert until_it_ends(engine) == ["failed"]
    assert "line.wav" in file.error and cause in file.error


def test_a_relative_path_outlasts_a_change_of_folder(wav, monkeypatch):
    monkeypatch.chdir(wav.parent)
    file = earful.StreamedFile(wav.name)
    monkeypatch.chdir(FOLDER)
    assert until_it_ends(start(file)[0]) == ["finished"]


# ---- With real speakers


def stem(path, channel):
    """It counts its frames, in one channel of four."""
    samples = np.zeros((20 * RATE, 4), np.float32)
    samples[:, channel] = np.arange(1, 20 * RATE + 1) / 2**20
    return saved(path / f"{channel}.wav", samples).read_bytes()


def play_for(engine, seconds):
    engine.scene.update(0.01)
    target = engine.scene.clock + seconds * RATE
    wait_until(lambda: engine.scene.update(0.01) or engine.scene.clock >= target)


def frames_apart(heard, first, second):
    """Over the frames in which both channels count on at full level."""
    counts = heard.astype(float) * 2**20
    steady = (np.diff(counts[:, [first, second]], axis=0) == 1).all(axis=1)
    steady = np.convolve(steady, np.ones(9), "same") == 9
    return set((counts[1:, first] - counts[1:, second])[steady]), steady.sum()


@retaken_after_a_stall
def test_stems_stay_together_through_everything_and_a_slow_reader(idle_server, tmp_path):
    engine, slow = earful.Engine(layout="quad"), Pack(stem(tmp_path, 2))
    sources = [earful.FileStream(stem(tmp_path, 0)), earful.StreamedFile(stem(tmp_path, 1)), earful.StreamedFile(slow)]
    sounds = [engine.scene.add_sound(source) for source in sources]
    idle_server.start(4)
    idle_server.record()
    with earful.Speakers(engine, latency=0.2):
        play_for(engine, 0.3)
        slow.may_read.clear()
        stems = [engine.scene.play(sound) for sound in sounds]
        play_for(engine, 0.5)
        slow.may_read.set()
        for change in [
            lambda each: each.seek(300_000),
            earful.Emitter.pause,
            earful.Emitter.resume,
            lambda each: each.seek(9),
        ]:
            play_for(engine, 0.3)
            for each in stems:
                change(each)
        slow.may_read.clear()
        play_for(engine, 0.5)
        slow.may_read.set()
        play_for(engine, 0.8)
        heard = idle_server.heard()
    assert heard[0, 0] == heard[0, 1] == 2**-20
    for other, least in [(1, 1.8 * RATE), (2, 0.8 * RATE)]:
        apart, frames = frames_apart(heard, 0, other)
        assert apart == {0} and frames > least


@retaken_after_a_stall
def test_a_stream_stays_with_a_clip_through_pauses_and_seeks(idle_server, tmp_path):
    engine = earful.Engine(layout="quad")
    sounds = [
        engine.scene.add_sound(each) for each in (earful.load(stem(tmp_path, 0)), earful.FileStream(stem(tmp_path, 1)))
    ]
    idle_server.start(4)
    idle_server.record()
    with earful.Speakers(engine, latency=0.2):
        play_for(engine, 0.3)
        stems = [engine.scene.play(sound, offset_frames=1_000) for sound in sounds]
        for change in [earful.Emitter.pause, earful.Emitter.resume, lambda each: each.seek(200_000)] * 2:
            play_for(engine, 0.25)
            for each in stems:
                change(each)
            engine.scene.update(0.01)
        play_for(engine, 0.6)
        apart, frames = frames_apart(idle_server.heard(), 0, 1)
    assert apart == {0} and frames > 0.6 * RATE


@retaken_after_a_stall
def test_a_line_waits_for_its_reader_and_loses_no_frame_while_stuck_ones_are_stopped_and_replaced(server, wav):
    engine, packs = earful.Engine(max_streams=4), [Pack(wav.read_bytes()) for _ in range(9)]
    sounds = [engine.scene.add_sound(earful.StreamedFile(pack)) for pack in packs]
    server.record()
    try:
        with earful.Speakers(engine, latency=0.2):
            for pack, sound in zip(packs, sounds, strict=True):
                pack.may_read.clear()
                line = engine.scene.play(sound)
                wait_until(lambda pack=pack: engine.scene.update(0.01) or pack.waiting)
                if pack is not packs[-1]:
                    line.stop()
                    play_for(engine, 0.05)
            play_for(engine, 0.3)
            packs[-1].may_read.set()
            wait_until(lambda: len(server.heard()) >= RATE)
    finally:
        for pack in packs:
            pack.may_read.set()
    np.testing.assert_array_equal(server.heard()[:RATE], music(RATE))
