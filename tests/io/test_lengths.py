"""Every format can misreport its length. None may lose audio in silence, or take memory on a header's word."""

import struct
import subprocess
import sys
import warnings

import numpy as np
import pytest
from pytest import approx

import earful
from support import measure
from support.sound_files import FOLDER, MORE, music, music_file, saved

pytestmark = pytest.mark.filterwarnings("error")

FRAMES = 3 * 48_000
LOSSLESS = ["wav", "rf64", "w64", "aiff", "caf", "au", "flac"]
FORMATS = [*LOSSLESS, "ogg", "opus", "mp3"]
ID3V1 = b"TAG" + b"a title".ljust(125)
ID3V2 = b"ID3\3\0\0\0\0\1\0" + bytes(128)

# A mark in the header, how far after it the size of the audio stands, and in what form.
SIZE_FIELDS = {
    "wav": (b"data", 4, "<I"),
    "rf64": (b"ds64", 16, "<Q"),
    "w64": (b"data", 16, "<Q"),
    "aiff": (b"SSND", 4, ">I"),
    "caf": (b"data", 4, ">Q"),
    "au": (b".snd", 8, ">I"),
    "flac": (b"fLaC", 22, ">I"),
    "mp3": (b"Xing", 8, ">I"),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    audio = music(FRAMES)
    contents = {name: music_file(folder, name, seconds=3).read_bytes() for name in FORMATS if name != "au"}
    return contents | {
        "au": struct.pack(">4s5I", b".snd", 24, audio.nbytes, 6, 48_000, 2) + audio.astype(">f4").tobytes()
    }


def resized(contents, extension, change):
    mark, offset, form = SIZE_FIELDS[extension]
    at = contents.index(mark) + offset
    size = change(struct.unpack_from(form, contents, at)[0]) % 2 ** (8 * struct.calcsize(form))
    return contents[:at] + struct.pack(form, size) + contents[at + struct.calcsize(form) :]


def attempt(contents):
    """The samples, or None if it is refused; and all that was said."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return earful.load(contents).samples, [str(warning.message) for warning in caught]
        except earful.SoundFileError as error:
            return None, [str(error)]


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_file_that_is_cut_off_loads_what_is_there_and_says_so(files, extension, share, capfd):
    whole = files[extension]
    with pytest.warns(earful.SoundFileWarning, match="ends early"):
        samples = earful.load(whole[: int(len(whole) * share)]).samples
    assert (share - 0.35) * FRAMES < len(samples) < FRAMES  # an Ogg page may hold a second
    np.testing.assert_array_equal(samples, earful.load(whole).samples[: len(samples)])
    assert capfd.readouterr().err == ""


def test_a_block_of_adpcm_that_is_cut_off_is_left_out():
    # IMA ADPCM: a block of 256 bytes has a header of 4, which holds the first of its 505 frames.
    block = struct.pack("<hBB", 0, 20, 0) + b"\x4c" * 252
    chunks = b"fmt " + struct.pack("<IHHIIHHHH", 20, 0x11, 1, 8_000, 4_055, 256, 4, 2, 505)
    chunks += b"data" + struct.pack("<I", 4 * 256) + 4 * block
    whole = b"RIFF" + struct.pack("<I", 4 + len(chunks)) + b"WAVE" + chunks
    with pytest.warns(earful.SoundFileWarning, match="ends early"):
        np.testing.assert_array_equal(earful.load(whole[:-200]).samples, earful.load(whole).samples[: 3 * 505])


@pytest.mark.parametrize("extension", FORMATS)
def test_no_cut_goes_unreported(files, extension):
    whole = files[extension]
    for size in [*range(0, 130, 3), *range(130, 9_000, 377), len(whole) - 9, len(whole) - 1]:
        assert attempt(whole[:size])[1], f"cut to {size} bytes"


@pytest.mark.parametrize("extension", SIZE_FIELDS)
@pytest.mark.parametrize(
    "change", [lambda _: 0, lambda size: size // 2, lambda size: size * 2], ids=["0", "half", "twice"]
)
def test_a_wrong_size_loses_no_audio(files, extension, change):
    samples, said = attempt(resized(files[extension], extension, change))
    np.testing.assert_array_equal(samples, earful.load(files[extension]).samples)
    assert said or extension in ("flac", "mp3")  # their frames show for certain where the audio ends


@pytest.mark.parametrize("extension", ["wav", "rf64", "w64", "aiff", "caf", "au"])
def test_a_size_that_means_unknown_is_no_flaw(files, extension):
    assert earful.load(resized(files[extension], extension, lambda _: -1)).frames == FRAMES


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize(("before", "after"), [(ID3V2, b""), (b"", ID3V1)], ids=["before", "after"])
def test_tags_are_neither_audio_nor_a_flaw(files, extension, before, after):
    tagged = earful.load(before + files[extension] + after)
    np.testing.assert_array_equal(tagged.samples, earful.load(files[extension]).samples)


@pytest.mark.parametrize("extension", FORMATS)
def test_two_files_joined_load_whole_or_say_so(files, extension):
    samples, said = attempt(files[extension] * 2)
    assert said or len(samples) >= 2 * FRAMES


@pytest.mark.parametrize("extension", ["flac", "ogg", "opus", "mp3"])
@pytest.mark.parametrize("filler", [b"", b"\x55" * 3_000, bytes(3_000)], ids=["removed", "overwritten", "zeroed"])
def test_damage_in_the_middle_is_reported(files, extension, filler):
    whole = files[extension]
    assert attempt(whole[: len(whole) // 2] + filler + whole[len(whole) // 2 + 3_000 :])[1]


@pytest.mark.parametrize("extension", ["flac", "ogg", "opus"])
def test_a_failed_checksum_is_reported(files, extension):
    for share in np.linspace(0.15, 0.99, 12):
        damaged = bytearray(files[extension])
        damaged[int(len(damaged) * share)] ^= 0xFF
        assert attempt(damaged)[1], f"at {share:.0%}"


def test_a_cut_off_flac_of_unknown_length_is_reported():
    with pytest.warns(earful.SoundFileWarning, match="ends early"):
        earful.load((FOLDER / "piped.flac").read_bytes()[:-500])


@pytest.mark.parametrize(("name", "packets"), [("no-xing.mp3", 78), ("mp3-inside.wav", 78), ("layer-2.mp2", 77)])
def test_mpeg_audio_with_no_length_loads_whole(name, packets, capfd):
    clip = earful.load(MORE / name)
    assert clip.frames == packets * 1_152  # as ffprobe counts them
    assert measure.amplitude(clip.samples[80_000:88_000, 0], 500, 44_100) == approx(0.5, abs=0.05)
    assert capfd.readouterr().err == ""


def test_an_mp3_with_no_length_tells_a_lost_ending_from_a_tag():
    whole = (MORE / "no-xing.mp3").read_bytes()
    with pytest.warns(earful.SoundFileWarning, match="has no audio at byte"):
        earful.load(whole[: len(whole) // 2] + bytes(10_000))
    for tail in [bytes(2_000), b"APETAGEX" + bytes(10_000), b"LYRICSBEGIN" + b"la " * 3_000 + ID3V1]:
        assert earful.load(whole + tail).frames == 78 * 1_152


def test_an_mp3_that_changes_its_format_says_so(files):
    with pytest.warns(earful.SoundFileWarning, match="changes its sample rate or channels"):
        assert earful.load(files["mp3"] + (FOLDER / "tagged.mp3").read_bytes()).frames == FRAMES


@pytest.mark.parametrize("name", ["pcm16.wav", "piped.flac", "tagged.mp3"])
def test_the_size_limit_is_exact(name):
    assert earful.load(FOLDER / name, max_bytes=4 * 8_820).frames == 8_820
    with pytest.raises(earful.SoundFileError, match=f"{name}.*35279 bytes.*FileStream.*max_bytes"):
        earful.load(FOLDER / name, max_bytes=4 * 8_820 - 1)


def refusal_under_a_memory_cap(path, max_bytes):
    script = f"""
import resource, earful
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 60_000_000,) * 2)
try:
    earful.load({str(path)!r}, max_bytes={max_bytes})
except earful.SoundFileError as error:
    print(error)
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    with open(tmp_path / "huge.wav", "wb") as file:
        file.write((FOLDER / "piped.wav").read_bytes())
        file.truncate(3 * 2**30)
    assert "too large" in refusal_under_a_memory_cap(tmp_path / "huge.wav", 2**31)
    assert "does not fit in memory" in refusal_under_a_memory_cap(tmp_path / "huge.wav", 2**33)


def test_a_small_file_that_unpacks_past_the_limit_is_refused_without_being_kept(tmp_path):
    path = saved(tmp_path / "silence.flac", np.zeros(30_000_000, np.float32), encoding="pcm16")
    path.write_bytes(resized(path.read_bytes(), "flac", lambda _: 0))
    assert "too large" in refusal_under_a_memory_cap(path, 100_000_000)
