"""earful.measure, earful.plot, listening and the progress bar."""

import base64
import re
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

import earful
from earful import Clip, Curve, Rolloff, hearing, measure, plot


@pytest.fixture(autouse=True)
def figures_that_draw():
    plt.switch_backend("agg")
    yield
    for number in plt.get_fignums():
        plt.figure(number).canvas.draw()
    plt.close("all")


def test_measured_rolloff_keeps_the_shape_of_its_distances(isa):
    levels = measure.rolloff(Rolloff.linear(2, 12), [[0, 2], [7, 20]], isa=isa)
    assert levels == approx(np.array([[1, 1], [0.5, 0]]), abs=1e-6)


def test_measured_pan_follows_the_sine_law(isa):
    degrees = np.arange(-180, 181, 30)
    angle = (np.sin(np.radians(degrees)) + 1) * np.pi / 4
    assert measure.pan(degrees, isa=isa) == approx(np.stack([np.cos(angle), np.sin(angle)], 1), abs=1e-5)


def test_measured_occlusion_is_3_db_down_at_the_cutoff():
    assert measure.occlusion(0, [50, 15000]) == approx([1, 1], abs=1e-5)
    assert measure.occlusion(1, [5, 800]) == approx([0.3, 0.3 / np.sqrt(2)], rel=0.01)
    assert measure.occlusion(1, 2000, occlusion_cutoff_hz=Curve([(0, 2000)])) == approx(0.3 / np.sqrt(2), rel=0.01)


def test_measured_frequency_follows_a_sweep():
    t = np.arange(48000) / 48000
    seconds, hz = measure.frequency(np.sin(2 * np.pi * (500 * t + 250 * t**2)))
    assert len(hz) > 30
    assert hz == approx(500 + 500 * seconds, abs=0.1)


def test_a_timeline_shows_why_a_voice_was_lost():
    engine = earful.Engine(max_voices=1)
    hum = engine.scene.add_sound(Clip([1], 48000), loop=True)
    timeline = measure.Timeline({"$quiet_{$": engine.scene.play(hum, gain=0.1)})

    def on_frame(t):
        timeline.record(t)
        if t == 0.5:
            timeline.watch("loud", engine.scene.play(hum))

    engine.run(1.25, on_frame, update_rate=4)
    assert timeline.spans == {"$quiet_{$": [(0, 0.5, "mixed"), (0.5, 1, "outranked")], "loud": [(0.5, 1, "mixed")]}
    assert [text.get_text() for text in plot.timeline(timeline).get_legend().get_texts()] == ["mixed", "outranked"]


@pytest.mark.parametrize(
    "rolloff",
    [
        Rolloff.inverse(2, 30, 2, silent_at=40),
        Rolloff.exponential(factor=1.5),
        Rolloff.linear(factor=1.2),
        Rolloff.custom(Curve([(2, 1), (5, 0.2), (30, 0)])),
        Rolloff.none(),
    ],
    ids=lambda rolloff: rolloff.model,
)
def test_the_plotted_formula_and_the_rendered_dots_agree(rolloff):
    _, ax = plt.subplots()
    assert plot.rolloff(rolloff, ax=ax) is ax
    formula, rendered = (line.get_ydata() for line in ax.lines)
    assert rendered == approx(formula, abs=1e-5)
    assert plot.rolloff_error(rolloff).lines[0].get_ydata() == approx(rendered - formula)


def test_rolloff_in_decibels():
    line = plot.rolloff(Rolloff.inverse(), [1, 10, 100], db=True).lines[1]
    assert line.get_ydata() == approx([0, -20, -40], abs=1e-3)


@pytest.mark.parametrize("polar", [False, True])
def test_each_speakers_curve_peaks_at_its_own_angle(polar):
    peaks = {
        line.get_label(): line.get_xdata()[np.argmax(line.get_ydata())]
        for line in plot.pan("7.1", polar=polar).lines[:-1]
    }
    angles = {"FL": -30, "FR": 30, "C": 0, "BL": -150, "BR": 150, "SL": -90, "SR": 90}
    assert peaks == approx({name: np.radians(angle) if polar else angle for name, angle in angles.items()})


def test_a_spectrogram_has_a_fixed_scale():
    image = plot.spectrogram(0.1 * np.sin(2 * np.pi * 3000 * np.arange(9600) / 48000)).images[0].get_array()
    assert image.max() == approx(-20, abs=0.01)
    assert set(image.argmax(axis=0)) == {3000 * 2048 // 48000}


def test_a_map_shows_x_and_z_by_reason():
    scene = earful.Engine().scene
    sound = scene.add_sound(Clip([1], 48000), loop=True, rolloff=Rolloff.linear())
    emitters = [scene.play(sound, (3, 9, -4)), scene.play(sound, (99, 0, 1)), scene.play(sound)]
    scene.update(0)
    level = hearing.Level()
    level.add_rectangle((1, -1), (2, 1))
    ax = plot.scene(scene, emitters, level=level, ripples=[level.ripple((0, 0), 5)])
    shown = {dots.get_label(): dots.get_offsets().tolist() for dots in ax.collections}
    assert shown == {"mixed": [[3, -4]], "out_of_range": [[99, 1]]}
    assert len(ax.patches) == 2


def test_listening_does_not_normalise():
    html = earful.listen(np.full((100, 2), 1 / 64), 22050)._repr_html_()
    heard = earful.load(base64.b64decode(re.search('base64,(.*?)"', html)[1]))
    assert (heard.sample_rate, heard.samples.tolist()) == (22050, [[1 / 64] * 2] * 100)


def test_listening_clips_with_a_warning_and_never_wraps():
    with pytest.warns(UserWarning, match="peaks at 3"):
        player = earful.listen([3.0, -3.0])
    assert earful.load(player.wav).samples.ravel() == approx([1, -1], abs=1e-4)


def test_progress_rises_to_one():
    shares = []
    earful.Engine().run(1, update_rate=4, progress=shares.append)
    assert {0.25, 0.5, 0.75, 1} <= set(shares) and shares == sorted(shares)


@pytest.mark.parametrize(("quiet_seconds", "pattern"), [(0, r"(?s).*25%.*\[#{30}\] 100%.*\n"), (1e9, "")])
def test_the_bar_shows_only_when_a_render_is_slow(monkeypatch, capsys, quiet_seconds, pattern):
    monkeypatch.setattr("earful._helpers.ProgressBar.QUIET_SECONDS", quiet_seconds)
    earful.Engine().run(0.04, update_rate=100, progress=True)
    assert re.fullmatch(pattern, capsys.readouterr().err)


def test_matplotlib_is_optional():
    code = "import sys; sys.modules['matplotlib'] = None; import earful; print('imported'); earful.plot"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "imported\n"
    assert "earful.plot needs matplotlib" in done.stderr
