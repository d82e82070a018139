"""Files from the game's own file system, and the workers that all streams share."""

import gc
import io
import subprocess
import sys
import weakref
import zipfile

import numpy as np
import pytest

import earful
from support import RATE, measure
from support.pulse import wait_until
from support.sound_files import FOLDER, Pack, music, music_file, played, saved

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module", params=["wav", "flac", "ogg", "opus", "mp3"])
def contents(request, tmp_path_factory):
    return music_file(tmp_path_factory.mktemp("music"), request.param, seconds=3).read_bytes()


@pytest.fixture(scope="module")
def wav(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("music") / "a.wav", music(3 * RATE))


def unplugged():
    raise OSError("the disc is out")


@pytest.mark.parametrize("most", [None, 1_000])
def test_a_reader_gives_what_its_bytes_give(contents, most):
    samples = earful.load(contents).samples
    np.testing.assert_array_equal(earful.load(Pack(contents, most)).samples, samples)
    np.testing.assert_array_equal(played(earful.FileStream(Pack(contents, most)), 3), samples)


def test_anything_with_read_and_seek_will_do(tmp_path):
    class Bare:
        def __init__(self, file):
            self.read, self._file = file.read, file

        def seek(self, offset, whence=0):
            self._file.seek(offset, whence)

    with zipfile.ZipFile(tmp_path / "game.pak", "w", zipfile.ZIP_DEFLATED) as pack:
        pack.write(FOLDER / "vorbis.ogg", "line.ogg")
    with zipfile.ZipFile(tmp_path / "game.pak") as pack, open(FOLDER / "vorbis.ogg", "rb") as file:
        assert [earful.load(each).frames for each in [pack.open("line.ogg"), file, Bare(file)]] == [8_820] * 3


def test_messages_name_the_reader_and_the_cause(wav):
    with open(FOLDER / "aac.m4a", "rb") as file, pytest.raises(earful.SoundFileError, match=r"aac\.m4a.*AAC"):
        earful.load(file)
    with pytest.raises(earful.SoundFileError, match="closed file"):
        earful.load(file)
    with open(wav, encoding="latin-1") as file, pytest.raises(earful.SoundFileError, match=r"a\.wav.*str, not bytes"):
        earful.load(file)


HARMS = pytest.mark.parametrize(
    ("harm", "cause"),
    [(unplugged, "OSError: the disc is out"), (bytes, "came up short"), (lambda: bytes(10**6), "more bytes")],
)


@HARMS
@pytest.mark.parametrize("share", [0, 0.5])
def test_load_raises_if_its_reader_fails(contents, harm, cause, share):
    pack = Pack(contents, 4_000)
    pack.bad_from, pack.harm = share * len(contents), harm
    with pytest.raises(earful.SoundFileError, match=f"from a reader.*could not be read.*{cause}"):
        earful.load(pack)


@HARMS
def test_a_stream_plays_up_to_its_readers_failure_and_then_again_when_that_is_over(contents, harm, cause):
    pack = Pack(contents, 4_000)
    stream = earful.FileStream(pack)
    pack.bad_from, pack.harm = 0.8 * len(contents), harm
    engine = earful.Engine()
    sound = engine.scene.add_sound(stream)
    emitter = engine.scene.play(sound)
    audio = engine.run(3.2)
    end = measure.sounding(audio)[1]
    assert RATE < end < 2.9 * RATE
    np.testing.assert_array_equal(audio[:end], earful.load(contents).samples[:end])
    assert emitter.info().state == "ended" and cause in stream.error

    pack.bad_from = None
    engine.scene.play(sound, offset_frames=1)
    np.testing.assert_array_equal(engine.run(3)[RATE:-1], earful.load(contents).samples[RATE + 1 :])


def test_two_streams_may_share_a_reader(wav):
    shared = io.BytesIO(wav.read_bytes())
    engine = earful.Engine()
    for _ in range(4):
        engine.scene.play(engine.scene.add_sound(earful.FileStream(shared)), gain=0.25)
    measure.assert_close(engine.run(3), music(3 * RATE), 1e-6)


def test_stuck_readers_hold_up_neither_other_streams_nor_the_game(wav):
    engine, packs = earful.Engine(), [Pack(wav.read_bytes()) for _ in range(12)]
    streams = [earful.FileStream(pack) for pack in packs]
    healthy = Pack(wav.read_bytes())
    stream = earful.FileStream(healthy)
    for pack in packs:
        pack.may_read.clear()
    try:
        for each in streams:
            engine.scene.add_sound(each)
        wait_until(lambda: all(pack.waiting for pack in packs))
        engine.scene.add_sound(stream)
        wait_until(lambda: healthy.bytes_read > 150_000)
        assert earful.load(wav).frames == 3 * RATE
        del engine, streams, each
        gc.collect()
    finally:
        for pack in packs:
            pack.may_read.set()
    alive = [weakref.ref(pack) for pack in packs]
    packs.clear()
    del pack
    wait_until(lambda: not any(each() for each in alive))


def run(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)


def test_idle_streams_share_one_thread_that_goes_with_the_last(wav):
    result = run(f"""
import os, time, earful
def settles_at(count):
    while len(os.listdir("/proc/self/task")) != before + count:
        time.sleep(0.05)
before = len(os.listdir("/proc/self/task"))
engine = earful.Engine()
sounds = [engine.scene.add_sound(earful.FileStream({str(wav)!r})) for _ in range(64)]
settles_at(1)
del engine, sounds
settles_at(0)
""")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("seconds", [0, 0.001, 99])
def test_the_interpreter_exits_quietly_in_the_middle_of_a_read(wav, seconds):
    result = run(f"""
import io, time, earful
class Slow(io.BytesIO):
    seconds = 0
    def read(self, size):
        time.sleep(self.seconds)
        return super().read(min(size, 64))
engine, streams = earful.Engine(), [earful.FileStream(Slow(open({str(wav)!r}, "rb").read())) for _ in range(4)]
Slow.seconds = {seconds}
sounds = [engine.scene.add_sound(stream) for stream in streams]
time.sleep(0.03)
""")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_forked_child_gets_workers_of_its_own(wav):
    result = run(f"""
import io, os, signal, time, earful
class Counting(io.BytesIO):
    def read(self, size):
        self.reached = self.tell()
        return super().read(size)
parents = earful.FileStream({str(wav)!r})
if os.fork() == 0:
    signal.alarm(20)
    engine, reader = earful.Engine(), Counting(open({str(wav)!r}, "rb").read())
    engine.scene.add_sound(earful.FileStream(reader))
    while not 100_000 < reader.reached < 900_000:
        time.sleep(0.01)
    os._exit(0)
assert os.wait()[1] == 0
""")
    assert result.returncode == 0, result.stderr
