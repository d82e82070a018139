"""Files as users bring them: each loads whole, or says what is wrong with it."""

import os
import shutil
import struct
import sys
import threading
import time
import warnings
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

import earful
from support import measure
from support.sound_files import FOLDER, MORE, assert_tones, expected, played, saved, tones

pytestmark = pytest.mark.filterwarnings("error")

CAUSES = {
    "loop-past-end.wav": "loop region is dropped",
    "size-zero.wav": "never had its data size written",
    "cut-short.wav": "ends early",
    "cut-short.ogg": "ends early",
    "nan.wav": "NaN.*frame 100",
    "aac.m4a": "AAC.*WAV.*FLAC.*Vorbis.*MP3",
    "empty.wav": "is empty",
    "lfs-pointer.wav": "Git LFS pointer, not audio",
}


def rows(*outcomes):
    return pytest.mark.parametrize("row", expected(*outcomes), ids=lambda row: row["file"])


@pytest.fixture(params=["path", "memory"])
def given(request):
    """The file as an argument, and what messages should call it."""
    return lambda name: (FOLDER / name, name) if request.param == "path" else ((FOLDER / name).read_bytes(), "memory")


def assert_as_listed(clip, row):
    assert (clip.sample_rate, clip.channels) == (int(row["rate"]), int(row["channels"]))
    if row["frames"]:
        assert clip.frames == int(row["frames"])
    assert_tones(clip)


@rows("loads")
def test_a_good_file_loads_without_a_word(row, given, capfd):
    assert_as_listed(earful.load(given(row["file"])[0]), row)
    assert capfd.readouterr().err == ""


@rows("warns")
def test_a_flawed_file_loads_with_one_warning(row, given):
    file, name = given(row["file"])
    with pytest.warns(earful.SoundFileWarning, match=f"{name}.*{CAUSES[row['file']]}") as caught:
        clip = earful.load(file)
    assert len(caught) == 1
    assert clip.loop_region is None
    assert_as_listed(clip, row)


@rows("refuses")
@pytest.mark.parametrize("open_file", [earful.load, earful.FileStream])
def test_a_bad_file_is_refused_with_the_cause(row, given, open_file):
    file, name = given(row["file"])
    with pytest.raises(earful.SoundFileError, match=f"{name}.*{CAUSES[row['file']]}"):
        open_file(file)


@rows("loads", "warns")
def test_a_stream_plays_and_warns_as_the_clip_does(row, given):
    file, name = given(row["file"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", earful.SoundFileWarning)
        clip, stream = earful.load(file), earful.FileStream(file)
    audio = played(stream, clip.frames / clip.sample_rate + 0.1)

    np.testing.assert_array_equal(audio[: clip.frames], clip.samples)
    measure.assert_silent(audio[clip.frames :])
    assert (stream.frames, stream.loop_region, stream.error) == (clip.frames, clip.loop_region, None)
    assert [name in warning for warning in stream.warnings] == [True] * (row["outcome"] == "warns")


def test_samples_are_those_that_the_standard_library_reads():
    with wave.open(str(FOLDER / "pcm16.wav")) as peer:
        pcm = np.frombuffer(peer.readframes(peer.getnframes()), "<i2")
    np.testing.assert_array_equal(earful.load(FOLDER / "pcm16.wav").samples[:, 0], pcm / 32_768)


def test_unsigned_samples_have_no_offset():
    assert earful.load(FOLDER / "unsigned8.wav").samples.mean() == approx(0, abs=0.005)


def test_an_mp3_starts_without_its_encoders_delay():
    measure.assert_close(earful.load(FOLDER / "tagged.mp3").samples, earful.load(FOLDER / "pcm16.wav").samples, 0.06)


def test_a_nan_becomes_zero():
    with pytest.warns(earful.SoundFileWarning):
        assert earful.load(FOLDER / "nan.wav").samples[100, 0] == 0


@pytest.mark.parametrize(
    ("path", "region"),
    [
        (FOLDER / "loop.wav", (882, 4_410)),
        (MORE / "loop-tags.ogg", (960, 5_760)),
        (MORE / "loop-tags.opus", (960, 5_760)),
    ],
)
def test_a_file_gives_its_loop_region(path, region):
    assert earful.load(path).loop_region == region


@pytest.mark.parametrize("extension", ["ogg", "opus"])
@pytest.mark.parametrize("channels", [3, 4, 5, 7, 8])
def test_every_vorbis_order_comes_out_in_wav_order(channels, extension):
    clip = earful.load(MORE / f"channels-{channels}.{extension}")
    assert clip.channels == channels
    assert_tones(clip)


def test_opus_channels_that_have_no_places_keep_their_order():
    assert_tones(earful.load(MORE / "unplaced-6.opus"), hz=lambda channel, _: 500 * (channel + 1))


def test_a_caf_file_that_names_its_speakers_comes_out_in_wav_order(tmp_path):
    # Core Audio's MPEG_5_1_D is C L R Ls Rs LFE.
    contents = saved(tmp_path / "a.caf", tones(6)[:, [2, 0, 1, 4, 5, 3]]).read_bytes()
    layout = b"chan" + struct.pack(">QIII", 12, 124 << 16 | 6, 0, 0)
    after_description = 8 + 12 + 32
    assert_tones(earful.load(contents[:after_description] + layout + contents[after_description:]))


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_any_bytes_will_do(kind):
    assert earful.load(kind((FOLDER / "pcm16.wav").read_bytes())).frames == 8_820


def test_what_is_not_a_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in [("missing.wav", "No such file"), ("", "is a folder"), ("pipe", "not a regular file")]:
        with pytest.raises(earful.SoundFileError, match=f"{name}.*{cause}"):
            earful.load(tmp_path / name)
    with pytest.raises(TypeError, match="path or a file's bytes, not int"):
        earful.load(3)
    with pytest.raises(ValueError, match="null"):
        earful.load(f"{FOLDER}/pcm16.wav\0.ogg")


def test_a_name_stays_text(tmp_path):
    path = tmp_path / os.fsdecode(b"%s%n{0}\x1b[2J\xff\xc3\xbc.wav")
    shutil.copy(FOLDER / "cut-short.wav", path)
    with pytest.warns(earful.SoundFileWarning) as caught:
        earful.load(path)
    assert r"%s%n{0}\x1b[2J\xffü.wav" in str(caught[0].message)


@pytest.mark.parametrize(("channels", "rate", "cause"), [(9, 48_000, "9 channels"), (1, 500, "500 Hz")])
def test_a_file_outside_a_clips_limits_is_refused(tmp_path, channels, rate, cause):
    with wave.open(str(tmp_path / "a.wav"), "w") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(bytes(20 * channels))
    with pytest.raises(earful.SoundFileError, match=cause):
        earful.load(tmp_path / "a.wav")


def test_other_threads_run_during_a_load():
    contents = (FOLDER / "vorbis.ogg").read_bytes()
    earful.load(contents)  # the first may import something, which lets go of the GIL too
    go, interval = threading.Event(), sys.getswitchinterval()
    other = threading.Thread(target=go.wait)
    sys.setswitchinterval(1_000)  # so the other thread can only end if a load lets go of the GIL
    try:
        other.start()
        go.set()
        deadline = time.monotonic() + 20
        while other in threading.enumerate():
            assert time.monotonic() < deadline
            earful.load(contents)
    finally:
        sys.setswitchinterval(interval)


def test_threads_each_get_their_own_result():
    def outcome(name):
        try:
            return earful.load(FOLDER / name).frames
        except earful.SoundFileError as error:
            return name in str(error)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outcome, ["vorbis.ogg", "aac.m4a", "tagged.mp3"] * 30)) == [8_820, True, 8_820] * 30
