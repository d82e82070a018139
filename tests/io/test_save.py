import errno
import os
import resource
import wave

import numpy as np
import pytest

import earful
from support import measure
from support.sound_files import assert_tones, music, saved, tones

pytestmark = pytest.mark.filterwarnings("error")

EXTENSIONS = ["wav", "rf64", "w64", "aiff", "caf", "flac", "ogg", "mp3"]


def test_a_wav_file_keeps_every_bit_even_past_full_scale(tmp_path):
    audio = 5 * music(10_001)
    clip = earful.load(saved(tmp_path / "A.WAV", audio, 44_100, loop_region=(5, 9_000)))
    np.testing.assert_array_equal(clip.samples, audio)
    assert (clip.sample_rate, clip.loop_region) == (44_100, (5, 9_000))


def test_integers_round_to_nearest_and_clip_without_wrapping(tmp_path):
    with pytest.warns(earful.SoundFileWarning, match=r"a\.wav.* 4 samples clipped"):
        saved(tmp_path / "a.wav", [1.5, -1.5, 1e5, -1e5, 1, -1, 0.6 / 32_768, -0.4 / 32_768], encoding="pcm16")
    with wave.open(str(tmp_path / "a.wav")) as peer:
        assert np.frombuffer(peer.readframes(99), "<i2").tolist() == [32_767, -32_768] * 3 + [1, 0]


@pytest.mark.parametrize("extension", EXTENSIONS[:6])
@pytest.mark.parametrize("bits", [16, 24])
def test_no_integer_format_wraps(tmp_path, extension, bits):
    audio = np.linspace(-2, 2, 1_001, dtype=np.float32)
    with pytest.warns(earful.SoundFileWarning, match="clipped"):
        path = saved(tmp_path / f"a.{extension}", audio, encoding=f"pcm{bits}")
    step = 2.0 ** (1 - bits)
    measure.assert_close(earful.load(path).samples[:, 0], np.clip(audio, -1, 1 - step), step / 2)


@pytest.mark.parametrize(
    ("extension", "channels"),
    [(name, count) for name in EXTENSIONS for count in range(1, 3 if name == "mp3" else 9)],
)
def test_every_format_keeps_its_length_and_its_channels_in_order(tmp_path, extension, channels):
    # test_load.py holds loading to a peer's files, so a round trip cannot hide a wrong order.
    clip = earful.load(saved(tmp_path / f"a.{extension}", tones(channels)))
    assert (clip.frames, clip.channels, clip.sample_rate) == (9_600, channels, 48_000)
    assert_tones(clip)


@pytest.mark.parametrize(
    ("name", "samples", "rate", "options", "message"),
    [
        ("a.wav", [0, np.nan], 48_000, {}, "frame 1 is not finite"),
        ("a.wav", [], 48_000, {}, "no samples"),
        ("a.wav", [0.0], 0, {}, "sample_rate must be 1000 to 384000"),
        ("a.mp3", [0.0], 96_000, {}, "one of 8000, .*, 44100, 48000"),
        ("a.mp3", np.zeros((99, 6)), 48_000, {}, "channels must be 1 to 2"),
        ("a.flac", [0.0], 48_000, {"encoding": "float32"}, "pcm16 or pcm24"),
        ("a.ogg", [0.0], 48_000, {"encoding": "pcm16"}, "no choice of encoding"),
        ("a.wav", [0.0], 48_000, {"encoding": "pcm8"}, "encoding must be"),
        ("a.wav", [0.0], 48_000, {"loop_region": (0, 2)}, "loop_region"),
        ("a.ogg", [0.0], 48_000, {"loop_region": (0, 1)}, r"only \.wav"),
    ],
)
def test_a_bad_argument_leaves_the_old_file(tmp_path, name, samples, rate, options, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        earful.save(tmp_path / name, samples, rate, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_running_out_of_room_leaves_the_old_file_and_no_litter(tmp_path, extension, share):
    path = saved(tmp_path / f"a.{extension}", music(20_000))
    old = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(earful.SoundFileError, match=f"a.{extension}.*{os.strerror(errno.EFBIG)}"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (int(len(old) * share), limits[1]))
            saved(path, music(20_000))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [old]


def test_a_bad_place_is_named(tmp_path):
    (tmp_path / "folder.wav").mkdir()
    (tmp_path / "locked.wav").touch(mode=0o444)
    causes = {
        "nowhere/a.wav": "No such file",
        "folder.wav": "not a regular file",
        "locked.wav": "read-only",
        "a.m4a": r"one of \.wav.*\.flac",
    }
    for name, cause in causes.items():
        with pytest.raises(earful.SoundFileError, match=f"{name}.*{cause}"):
            saved(tmp_path / name, [0.0])


def test_replacing_a_file_keeps_its_permissions_and_its_links(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved("real.wav", [0.0])
    os.chmod("real.wav", 0o640)
    os.symlink("real.wav", "link.wav")
    saved("link.wav", [0.5, 0.5])
    assert earful.load("real.wav").frames == 2
    assert os.path.islink("link.wav")
    assert os.stat("real.wav").st_mode & 0o777 == 0o640
