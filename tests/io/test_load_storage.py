"""Loading into either storage: what the clip holds, and how much memory it takes on the way."""

import subprocess
import sys
import wave

import numpy as np
import pytest

import earful
from support import signals
from support.measure import assert_close
from support.sound_files import FOLDER, saved


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff"])
def test_a_16_bit_file_loads_exactly(tmp_path, suffix):
    samples = np.random.default_rng(0).integers(-32768, 32768, (9001, 2)).astype(np.int16)
    clip = earful.load(saved(tmp_path / f"a.{suffix}", samples, encoding="pcm16"), storage="int16")
    assert (clip.storage, clip.nbytes) == ("int16", samples.nbytes)
    assert_close(clip.samples * 32768, samples, 0)


def test_it_has_the_samples_that_another_reader_finds():
    with wave.open(str(FOLDER / "pcm16.wav")) as file:
        expected = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    assert_close(earful.load((FOLDER / "pcm16.wav").read_bytes(), storage="int16").samples.ravel() * 32768, expected, 0)


@pytest.mark.parametrize(
    "name", ["vorbis.ogg", "tagged.mp3", "surround51.opus", "pcm24-stereo.wav", "piped.flac", "loop.wav", "float64.wav"]
)
def test_any_other_file_loses_only_rounding(name):
    floats, clip = earful.load(FOLDER / name), earful.load(FOLDER / name, storage="int16")
    assert (clip.frames, clip.loop_region) == (floats.frames, floats.loop_region)
    assert_close(clip.samples, floats.samples, 0.505 * np.abs(floats.samples).max() / 32767)


def test_a_peak_past_full_scale_at_the_very_end_is_not_clipped(tmp_path):
    samples = np.append(np.full(20_000, 0.25), -3.7).astype(np.float32)
    assert_close(earful.load(saved(tmp_path / "a.wav", samples), storage="int16").samples[:, 0], samples, 1.87 / 32767)


@pytest.mark.parametrize("name", ["cut-short.ogg", "nan.wav"])
def test_a_flaw_is_told_as_often_as_for_floats(name):
    def told(storage):
        with pytest.warns(earful.SoundFileWarning) as caught:
            frames = earful.load(FOLDER / name, storage=storage).frames
        return frames, [str(warning.message) for warning in caught]

    assert told("int16") == told("float32")


def test_max_bytes_counts_two_bytes_a_sample():
    size = earful.load(FOLDER / "pcm16.wav").nbytes // 2
    assert earful.load(FOLDER / "pcm16.wav", storage="int16", max_bytes=size).nbytes == size
    with pytest.raises(earful.SoundFileError, match="too large"):
        earful.load(FOLDER / "pcm16.wav", storage="int16", max_bytes=size - 1)
    with pytest.raises(ValueError, match="storage"):
        earful.load(FOLDER / "pcm16.wav", storage="int24")


@pytest.mark.parametrize(("storage", "encoding"), [("float32", "pcm16"), ("int16", "pcm16"), ("int16", "pcm24")])
def test_loading_needs_little_more_memory_than_the_clip(tmp_path, storage, encoding):
    path = saved(tmp_path / "long.wav", np.tile(0.9 * signals.noise((5000, 2)), (500, 1)), encoding=encoding)
    size = 5_000_000 * (2 if storage == "int16" else 4)
    script = f"""
import resource, earful
earful.load({str(FOLDER / "pcm16.wav")!r})
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + {int(1.15 * size)},) * 2)
print(earful.load({str(path)!r}, storage={storage!r}).nbytes)
"""
    assert (
        int(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout) == size
    )
