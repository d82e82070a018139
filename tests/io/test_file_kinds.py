"""Loop tags, speaker layouts and sample formats, as tools write them."""

import struct
import time

import numpy as np
import pytest

import earful
from support import RATE, containers, measure, signals
from support.sound_files import FOLDER, Pack, assert_tones, music, played, saved, tones

pytestmark = pytest.mark.filterwarnings("error")

KINDS = FOLDER / "kinds"
HALF = np.sqrt(0.5)


# ---- Loops


@pytest.mark.parametrize("open_file", [earful.load, earful.FileStream])
@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("loop-underscore.ogg", (0.02, 0.1)),
        ("loop-times.ogg", (0.02, 0.1)),
        ("loop-after-art.ogg", (0.02, 0.1)),
        ("loop-tags.flac", (0.02, 0.1)),
        ("loop-24k.opus", (0.02, 0.1)),
        ("loop-one-past.wav", (0.02, 0.2)),
    ],
)
def test_a_peers_file_gives_its_loop(open_file, name, seconds):
    source = open_file(KINDS / name)
    assert source.loop_region == tuple(round(time * source.sample_rate) for time in seconds)


@pytest.fixture(scope="module", params=["ogg", "opus", "flac"])
def untagged(request, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("tags") / f"a.{request.param}", tones(1)).read_bytes()


@pytest.mark.parametrize(
    ("comments", "region"),
    [
        (["LOOPSTART=960", "LOOPLENGTH=3840"], (960, 4_800)),
        (["loop_length=3840", "TITLE=x", "Loop_Start=960"], (960, 4_800)),
        (["LOOP-START = 960 ", "Loop End=\t4800\r\n"], (960, 4_800)),
        (['LOOPSTART="0960"', "LOOPEND=4800\0"], (960, 4_800)),
        (["LOOP_START=0:00.02", "LOOP_END=00:00:00.100"], (960, 4_800)),
        (["LOOP_START=0:00,02", "LOOP_LENGTH=3840"], (960, 4_800)),
        (["LOOPSTART=960", "LOOP_START=0:00.02", "LOOPEND=4799", "LOOPLENGTH=3840"], (960, 4_800)),
        (["METADATA_BLOCK_PICTURE=" + "A" * 70_000, "LOOPSTART=960", "LOOPEND=4800"], (960, 4_800)),
        (["LOOPSTART=960"], (960, 9_600)),
        (["LOOPSTART=960", "LOOPLENGTH=0", "LOOPEND="], (960, 9_600)),
        (["LOOPEND=4800"], (0, 4_800)),
        (["COMMENT=\0LOOPSTART=960", "NOT_LOOPSTART=5"], None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_loop_tags_are_read_however_they_are_typed(untagged, comments, region):
    assert earful.load(containers.with_comments(untagged, comments)).loop_region == region


@pytest.mark.parametrize(
    "value", ["0.02", "1,000", "1 000", "-5", "960 samples", "1e3", "0:0:0:1", "0:", "9" * 30, "\x1b"]
)
def test_a_loop_tag_that_could_mean_two_things_is_named_and_dropped(untagged, value):
    with pytest.warns(
        earful.SoundFileWarning, match=r'neither a whole number of frames nor a time.*"LoopStart='
    ) as caught:
        assert (
            earful.load(containers.with_comments(untagged, [f"LoopStart={value}", "LOOPEND=4800"])).loop_region is None
        )
    assert "\x1b" not in str(caught[0].message)


@pytest.mark.parametrize(
    ("comments", "flaw", "region"),
    [
        (["LOOPSTART=1", "LOOP_START=960"], "contradicts", None),
        (["LOOPSTART=960", "LOOPLENGTH=3840", "LOOPEND=9000"], "disagree", (960, 4_800)),
        (["LOOPSTART=0:01"], "does not fit", None),
    ],
)
def test_loop_tags_at_odds_are_reported(untagged, comments, flaw, region):
    with pytest.warns(earful.SoundFileWarning, match=flaw):
        assert earful.load(containers.with_comments(untagged, comments)).loop_region == region


def test_a_loop_with_no_end_in_a_file_with_no_length_runs_to_its_end():
    contents = containers.with_comments((FOLDER / "piped.flac").read_bytes(), ["LOOPSTART=882"])
    assert earful.load(contents).loop_region == earful.FileStream(contents).loop_region == (882, 8_820)


# ---- Speakers

FL, FR, C, LFE, BL, BR, SL, SR = range(8)
# A mask, and for each of the file's channels its gains in a 7.1 engine's speakers.
MASKS = {
    "2.1": (0x00B, [{FL: 1}, {FR: 1}, {LFE: 1}]),
    "3.1": (0x00F, [{FL: 1}, {FR: 1}, {C: 1}, {LFE: 1}]),
    "3.0 back": (0x103, [{FL: 1}, {FR: 1}, {BL: HALF, BR: HALF}]),
    "4.0": (0x107, [{FL: 1}, {FR: 1}, {C: 1}, {BL: HALF, BR: HALF}]),
    "4.1": (0x03B, [{FL: 1}, {FR: 1}, {LFE: 1}, {BL: 1}, {BR: 1}]),
    "5.1 side": (0x60F, [{FL: 1}, {FR: 1}, {C: 1}, {LFE: 1}, {BL: 1}, {BR: 1}]),
    "6.0": (0x707, [{FL: 1}, {FR: 1}, {C: 1}, {BL: HALF, BR: HALF}, {SL: 1}, {SR: 1}]),
    "7.0": (0x637, [{FL: 1}, {FR: 1}, {C: 1}, {BL: 1}, {BR: 1}, {SL: 1}, {SR: 1}]),
    "octagon": (0x737, [{FL: 1}, {FR: 1}, {C: 1}, {BL: 1}, {BR: 1}, {BL: HALF, BR: HALF}, {SL: 1}, {SR: 1}]),
    "5.1.2": (0x503F, [{FL: 1}, {FR: 1}, {C: 1}, {LFE: 1}, {BL: 1}, {BR: 1}, {FL: 1}, {FR: 1}]),
    "libsndfile's 7.1": (0x0FF, [{speaker: 1} for speaker in range(8)]),
    "centre and LFE": (0x00C, [{C: 1}, {LFE: 1}]),
    "no mask": (0, [{FL: 1}, {FR: 1}, {C: 1}]),
}


def whole_steps(channels):
    return np.round(signals.noise((1_024, channels)) * 8_192) / 32_768


def assert_routed(contents, samples, routes):
    matrix = np.array([[route.get(speaker, 0) for speaker in range(8)] for route in routes])
    for source in [earful.load(contents), earful.FileStream(contents)]:
        engine = earful.Engine(layout="7.1")
        engine.scene.play(engine.scene.add_sound(source))
        engine.scene.update(0)
        measure.assert_close(engine.render(len(samples)), samples @ matrix, 1e-6)


@pytest.mark.parametrize("container", ["wav", "rf64", "w64", "flac", "aiff", "caf"])
@pytest.mark.parametrize("layout", MASKS)
def test_each_channel_of_a_mask_comes_from_its_speaker(tmp_path, container, layout):
    mask, routes = MASKS[layout]
    samples = whole_steps(len(routes))
    if container == "flac":
        plain = saved(tmp_path / "a.flac", samples).read_bytes()
        contents = containers.with_comments(plain, [f"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x{mask:04X}"])
    elif container in ("aiff", "caf"):
        contents = getattr(containers, container)(samples, containers.core_audio_layout(1 << 16, mask))
    else:
        contents = getattr(containers, container)(samples, mask)
    assert_routed(contents, samples, routes)


@pytest.mark.parametrize("container", [containers.aiff, containers.caf])
@pytest.mark.parametrize(
    ("layout", "speakers"),
    [
        ({"tag": 123 << 16 | 6}, [FL, C, FR, BL, BR, LFE]),
        ({"tag": 133 << 16 | 3}, [FL, FR, LFE]),
        ({"tag": 143 << 16 | 7}, [C, FL, FR, SL, SR, BL, BR]),
        ({"tag": 147 << 16 | 3}, [FL, FR, C]),
        ({"tag": 152 << 16 | 4}, [FL, C, FR, LFE]),
        ({"labels": [2, 1]}, [FR, FL]),
        ({"labels": [3, 1, 2, 5, 6, 33, 34, 4]}, [C, FL, FR, SL, SR, BL, BR, LFE]),
        ({"labels": [1, 2, 3, 4, 5, 6, 10, 11]}, [FL, FR, C, LFE, BL, BR, SL, SR]),
    ],
    ids=str,
)
def test_core_audios_tags_and_labels_place_the_channels(container, layout, speakers):
    samples = whole_steps(len(speakers))
    assert_routed(container(samples, containers.core_audio_layout(**layout)), samples, [{s: 1} for s in speakers])


def test_a_layout_that_is_not_known_is_reported():
    with pytest.warns(earful.SoundFileWarning, match="speaker layout that is not known"):
        earful.load(containers.caf(whole_steps(6), containers.core_audio_layout(999 << 16 | 6)))


@pytest.mark.parametrize(
    ("name", "hertz"),
    [
        ("mask-2.1.wav", {FL: 500, FR: 1_000, LFE: 60}),
        ("mask-4.0.wav", {FL: 500, FR: 1_000, C: 1_500, BL: 2_000, BR: 2_000}),
        ("surround51.aiff", {FL: 500, FR: 1_000, C: 1_500, LFE: 60, BL: 2_500, BR: 3_000}),
    ],
)
def test_a_peers_surround_file_comes_from_the_right_speakers(name, hertz):
    engine = earful.Engine(layout="5.1")
    engine.scene.play(engine.scene.add_sound(earful.load(KINDS / name)))
    for speaker, audio in enumerate(engine.run(0.05).T):
        level, rest = measure.fit_sine(audio, hertz.get(speaker, 100), RATE)
        assert (level > 0.35, measure.rms(rest) < 1e-3) == (speaker in hertz, True)


# ---- Samples and pages


@pytest.mark.parametrize(
    ("name", "frames"),
    [("24-in-32.wav", 8_820), ("float.w64", 8_820), ("20-bit.flac", 8_820), ("shared-page.ogg", 22_050)],
)
def test_an_odd_file_holds_its_tone_from_its_first_frame_to_its_last(name, frames):
    clip = earful.load(KINDS / name)
    tolerance = 0.06 if name.endswith("ogg") else 1e-4
    measure.assert_close(clip.samples[:, 0], 0.5 * np.sin(2 * np.pi * 500 * np.arange(frames) / 44_100), tolerance)
    np.testing.assert_array_equal(played(earful.FileStream(KINDS / name), 0.6)[:frames], clip.samples)


@pytest.mark.parametrize(
    "pack", [lambda n: n, lambda n: n & 0xFF_FFFF, lambda n: n << 8], ids=["low", "unsigned", "high"]
)
def test_24_bits_are_found_in_either_end_of_four_bytes(pack):
    steps = np.pad(np.round(signals.noise((3_000, 2)) * 2**22).astype("<i4"), [(9_000, 0), (0, 0)])
    contents = containers.riff(containers.wav_format(2, 24, 4), pack(steps).tobytes())
    np.testing.assert_array_equal(earful.load(contents).samples, steps / 2**23)


def test_24_bits_that_fill_four_bytes_are_refused():
    with pytest.raises(earful.SoundFileError, match="24-bit samples in four bytes"):
        earful.load(containers.riff(containers.wav_format(1, 24, 4), signals.noise(99).astype("<f4").tobytes()))


def test_a_flac_depth_that_cannot_be_read_is_named():
    contents = bytearray((KINDS / "20-bit.flac").read_bytes())
    contents[21] |= 0xF0
    with pytest.raises(earful.SoundFileError, match="is 32-bit FLAC"):
        earful.load(contents)


@pytest.mark.parametrize("frames", [2_000, 100_000])
def test_audio_on_the_page_of_the_headers_is_kept(tmp_path, frames):
    whole = saved(tmp_path / "a.ogg", music(frames)).read_bytes()
    first, headers, audio, *rest = containers.ogg_pages(whole)
    shared = containers.ogg([first, [audio[0], audio[1], headers[2] + audio[2], headers[3] + audio[3]], *rest])
    np.testing.assert_array_equal(earful.load(shared).samples, earful.load(whole).samples)


@pytest.mark.parametrize(("size", "width"), [(0x7FFF_F000, 2), (0x7FFF_EFFF, 3), (0x8000_0000, 2)])
def test_the_size_that_a_tool_gives_a_pipe_is_no_flaw(size, width):
    contents = containers.riff(containers.wav_format(1, 8 * width, width), bytes(600), size)
    assert earful.load(contents).frames == 600 // width


def test_junk_full_of_tags_is_read_about_once():
    # Each tag hides what looks like an MP3 frame of 104 bytes, which ends at the next tag.
    tag = b"TAG" + bytes(21) + b"\xff\xfb\x10\x00" + bytes(100)
    pack = Pack(b"junk" + tag * 1_600 + b"junk")
    with pytest.raises(earful.SoundFileError, match="not in a format"):
        earful.load(pack)
    assert pack.bytes_read < 8 * len(pack.getvalue())


# ---- Saving


@pytest.mark.parametrize("channels", range(1, 9))
def test_opus_keeps_its_length_and_its_channels_in_order(tmp_path, channels):
    clip = earful.load(saved(tmp_path / "a.opus", tones(channels)))
    assert (clip.frames, clip.channels, clip.sample_rate) == (9_600, channels, RATE)
    assert_tones(clip)


@pytest.mark.parametrize("rate", [8_000, 24_000, 48_000])
@pytest.mark.parametrize("frames", [1, 647, 648, 649, 4_801])
def test_opus_is_in_time_and_whole_to_its_last_frame(tmp_path, rate, frames):
    tone = 0.5 * np.sin(2 * np.pi * 300 * np.arange(frames) / rate)
    clip = earful.load(saved(tmp_path / "a.opus", tone, rate))
    assert clip.sample_rate == rate
    measure.assert_close(clip.samples[:, 0], tone, 0.1)


def test_opus_names_the_rates_that_it_has(tmp_path):
    with pytest.raises(ValueError, match=r"one of 8000, .*48000 in \.opus, not 44100"):
        saved(tmp_path / "a.opus", [0.0], 44_100)


@pytest.mark.parametrize("extension", ["wav", "rf64"])
def test_eight_channels_are_saved_as_7_1(tmp_path, extension):
    contents = saved(tmp_path / f"a.{extension}", tones(8)).read_bytes()
    assert struct.unpack_from("<I", contents, contents.index(b"fmt ") + 28) == (0x63F,)


def test_the_same_samples_give_the_same_file_a_second_later(tmp_path):
    def save_all():
        extensions = ["wav", "rf64", "w64", "aiff", "caf", "flac", "ogg", "opus", "mp3"]
        return {name: saved(tmp_path / f"a.{name}", tones(2)).read_bytes() for name in extensions}

    first = save_all()
    time.sleep(1.01)
    assert [name for name, contents in save_all().items() if contents != first[name]] == []
