"""Each of the demo's scenes shows its feature, in the samples that it writes."""

import base64
import io
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from pytest import approx

import earful
from earful._cli import main

RATE = 48000
SVG = "{http://www.w3.org/2000/svg}"


def render(path, *arguments):
    assert main(["demo", *map(str, arguments), "--output", str(path)]) == 0
    return earful.load(path).samples


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def speakers(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "matplotlib", None)  # as after a plain pip install
        return render(folder / "speakers.wav")


@pytest.fixture(scope="module")
def headphones(folder):
    return render(folder / "headphones.wav", "--headphones")


@pytest.fixture(params=["speakers", "headphones"])
def audio(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def copy(folder):
    assert main(["demo", "--write-bank", str(folder / "mine")]) == 0
    return folder / "mine/bank.toml"


def render_edited(bank, name, muted, replacements):
    text = bank.read_text()
    for old, new in (replacements | {f"[buses.{bus}]": f"[buses.{bus}]\nmuted = true" for bus in muted}).items():
        assert old in text
        text = text.replace(old, new)
    bank.with_stem(name).write_text(text)
    return render(bank.with_name(f"{name}.wav"), "--bank", bank.with_stem(name))


@pytest.fixture(scope="module")
def edited(copy):
    """With no fire, drips or guns, no ducking, and the plane on a bus with an awkward name."""
    renamed = {"[buses.plane]": '[buses."a <b> & c"]', 'bus = "plane"': 'bus = "a <b> & c"'}
    return render_edited(copy, "edited", ["props", "weapons"], renamed | {"depth_db = -14": "depth_db = 0"})


def during(audio, start, end):
    return audio[round(start * RATE) : round(end * RATE)]


def spectrum(audio, low_hz, high_hz):
    hz = np.fft.rfftfreq(len(audio), 1 / RATE)
    power = np.sum(np.abs(np.fft.rfft(audio.T * np.hanning(len(audio))) / len(audio)) ** 2, axis=0)
    band = (hz >= low_hz) & (hz < high_hz)
    return hz[band], power[band]


def level_db(audio, low_hz=0, high_hz=RATE):
    return 10 * np.log10(spectrum(audio, low_hz, high_hz)[1].sum() + 1e-20)


def strongest_hz(audio, low_hz, high_hz):
    hz, power = spectrum(audio, low_hz, high_hz)
    return hz[power.argmax()]


def right_over_left_db(audio):
    return level_db(audio[:, 1:]) - level_db(audio[:, :1])


def test_it_is_as_loud_as_a_game_and_never_reaches_the_limiter(audio):
    assert -20 < earful.measure.loudness(audio, RATE) < -16
    assert earful.measure.true_peak(audio, RATE) < -1.1
    for start, end in [(0, 10), (10, 15), (15, 21), (21, 27), (27, 33), (33, 37.5), (37.5, 46)]:
        assert -22 < earful.measure.loudness(during(audio, start, end), RATE) < -15


def test_the_cave_rings_as_eyring_says_and_the_room_does_not(edited):
    def fall_db(step):
        return level_db(during(edited, step + 0.3, step + 0.5), 400, 2500) - level_db(
            during(edited, step + 1.3, step + 1.5), 400, 2500
        )

    volume, surface = 32 * 9 * 10, 2 * (32 * 9 + 32 * 10 + 9 * 10)
    assert 60 / fall_db(step=6.32) == approx(0.161 * volume / (-surface * np.log(1 - 0.09)), rel=0.3)
    in_room, in_cave = (level_db(during(edited, step + 0.4, step + 0.6)) for step in (2.42, 6.32))
    assert in_room < in_cave - 20


def test_the_fire_is_heard_through_the_door_and_crackles_once_it_is_open(copy):
    fire = render_edited(copy, "fire", ["footsteps"], {})
    shut, opened = during(fire, 1, 2.5), during(fire, 4.2, 5.7)
    assert shut.std() > 0.005
    assert level_db(opened, 50, 500) - level_db(shut, 50, 500) > 10
    assert level_db(opened, 5000) - level_db(shut, 5000) > 20


def test_the_fly_by_crosses_and_falls_in_pitch(audio):
    for middle, side in ((11.25, -1), (13.75, 1)):
        part = during(audio, middle - 0.25, middle + 0.25)
        along = 60 * (middle - 12.5)
        receding = 60 * along / np.hypot(along, 16)
        assert strongest_hz(part, 70, 120) == approx(90 / (1 + receding / 343.3), abs=2.5)
        assert side * right_over_left_db(part) > 3


def test_the_rain_comes_from_the_left_and_then_surrounds(audio):
    assert right_over_left_db(during(audio, 15.6, 16.4)) < -6
    all_round = np.diff(during(audio, 19.5, 20.2), axis=0)  # without the thunder's bass
    assert abs(right_over_left_db(all_round)) < 2
    assert abs(np.corrcoef(all_round.T)[0, 1]) < 0.2


@pytest.mark.parametrize(("middle", "rpm"), [(21.6, 900), (24.5, 3831), (25.1, 5862)])
def test_the_engine_fires_at_its_revs(audio, middle, rpm):
    hz = rpm / 60 * 4  # a V8 fires four times a turn; its other lines are half a turn's frequency apart
    half = 0.25 if rpm == 900 else 0.04
    part = np.pad(during(audio, middle - half, middle + half), ((4 * RATE, 4 * RATE), (0, 0)))
    assert strongest_hz(part, 0.92 * hz, 1.08 * hz) == approx(hz, rel=0.025)


def test_the_guns_stand_out_of_the_crowd_on_their_own_sides(audio):
    crowd = during(audio, 27.6, 28.1)
    assert level_db(crowd, 300, 3000) > level_db(crowd) - 3
    for start, side in ((28.9, -1), (29.6, 1), (30.5, -1)):
        burst = during(audio, start, start + 0.3)
        assert level_db(burst, 5000) > level_db(crowd, 5000) + 15
        assert side * right_over_left_db(burst) > 2


def test_the_crowd_has_no_clicks(edited):
    # Its voices stay below 6 kHz, which a 12th difference shrinks 25-fold. A step comes out 462 times as large.
    assert np.abs(np.diff(during(edited, 27.7, 32.9), 12, axis=0)).max() < 0.05


def test_the_same_gun_is_muffled_under_water(audio):
    above, below = during(audio, 30.5, 31), during(audio, 34.3, 34.8)
    assert level_db(below, 3000) < level_db(above, 3000) - 25
    assert level_db(below, 50, 300) > level_db(above, 50, 300) - 10


def test_the_music_ducks_under_speech_and_comes_back(audio, edited):
    def ducked_db(start):  # the radio has no bass, so this is the music alone
        return level_db(during(audio, start, start + 1), 50, 130) - level_db(during(edited, start, start + 1), 50, 130)

    assert [ducked_db(start) for start in (38.7, 41, 43.5)] == approx([0, -14, 0], abs=1.5)


def test_only_headphones_delay_the_far_ear(speakers, headphones):
    def right_ear_lag(audio):
        left, right = np.diff(during(audio, 11.2, 11.7), axis=0).T
        lags = np.arange(-48, 49)
        return lags[np.argmax([left @ np.roll(right, -lag) for lag in lags])] / RATE

    assert right_ear_lag(speakers) == 0
    angle = np.arcsin(0.77)  # from the median plane
    assert right_ear_lag(headphones) == approx(0.0875 / 343.3 * (angle + np.sin(angle)), rel=0.25)  # Woodworth


def test_a_copy_of_the_bank_changes_only_what_was_edited(speakers, edited):
    assert np.abs(during(speakers - edited, 19, 26.5)).max() < 1e-4
    assert np.abs(during(speakers - edited, 28, 33)).max() > 0.3


def test_a_copy_is_not_written_over(folder, copy, capsys):
    before = copy.read_text() + "# my edit\n"
    copy.write_text(before)
    assert main(["demo", "--write-bank", str(folder / "mine")]) == 1
    assert main(["demo", "--bank", str(copy), "-o", str(folder / "mine/sounds/fire.wav")]) == 1
    errors = capsys.readouterr().err
    assert "exists already" in errors and "input files" in errors
    assert copy.read_text() == before


def rows_of(path):
    """By label, the seconds at which each row of the picture begins and ends."""
    elements = list(ElementTree.parse(path).getroot())
    image = next(each for each in elements if each.tag == SVG + "image")
    left, width = float(image.get("x")), float(image.get("width"))
    rows = {}
    for label, shape in zip(elements, elements[2:], strict=False):
        if label.tag == SVG + "text" and shape.tag == SVG + "polygon":
            x = [float(point.split(",")[0]) for point in shape.get("points").split()]
            rows[label.text] = tuple((each - left) / width * 46 for each in (min(x), max(x)))
    return rows, imread(io.BytesIO(base64.b64decode(image.get("href").partition(",")[2])))


def test_the_picture_says_what_was_heard_when(folder, speakers, edited):
    rows, spectrogram = rows_of(folder / "speakers.svg")
    assert rows["speech"] == approx((39.8, 42), abs=0.2) and rows["footsteps"] == approx((0.3, 10.4), abs=0.2)
    assert {"room reverb", "cave reverb", "plane", "weather", "car", "crowd", "weapons", "music"} < set(rows)
    treble = spectrogram[:40, :, :3].mean(axis=(0, 2))
    assert treble[len(treble) * 19 // 46] > 3 * treble[len(treble) * 35 // 46]  # rain, and under water

    rows, _ = rows_of(folder / "mine/edited.svg")
    assert "a <b> & c" in rows and "weapons" not in rows


def test_given_files_take_the_parts_that_the_help_names(tmp_path, capsys):
    tones = {"fire": (1.5, 2500), "music": (12, 5000), "effect": (1, 7000), "plane": (2, 3500), "spare": (0.5, 9000)}
    for name, (seconds, hz) in tones.items():
        earful.save(tmp_path / f"{name}.wav", 0.5 * np.sin(2 * np.pi * hz * np.arange(seconds * RATE) / RATE), RATE)
    (tmp_path / "out.svg").write_text("the user's own drawing")
    audio = render(tmp_path / "out.wav", *(tmp_path / f"{name}.wav" for name in tones))

    for name, start, end in [
        ("fire", 6.8, 7.8),
        ("plane", 12.48, 12.55),
        ("music", 38.5, 39.5),
        ("effect", 40.1, 40.6),
    ]:
        assert strongest_hz(during(audio, start, end), 2300, 10000) == approx(tones[name][1], rel=0.04)
    printed = capsys.readouterr()
    assert "music.wav: the music\n" in printed.out and "spare.wav: the crowd\n" in printed.out
    assert (tmp_path / "out.svg").read_text() == "the user's own drawing" and "no picture" in printed.err


@pytest.mark.parametrize(("arguments", "cause"), [(["fier"], "fire"), (["fire", 1], "take"), (["drip", -1], "0 to 3")])
def test_a_clip_that_the_demo_lacks_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        earful.demo_clip(*arguments)
