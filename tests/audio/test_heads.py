"""A head's responses, as they are rendered, against direct convolution with the measurements."""

import numpy as np
import pytest
from pytest import approx

import earful
from earful.measure import ear_levels_db, head_responses, interaural_delay
from support import RATE, binaural
from support.binaural import KEMAR_RATE
from support.measure import assert_close


def errors(pairs, rate, reference, reference_rate):
    """Of each ear's level, of the level between the ears, and of the delay between them, in microseconds."""
    (hz, levels), (_, wanted) = ear_levels_db(pairs, rate), ear_levels_db(reference, reference_rate)
    bands = np.flatnonzero(hz < 0.4 * rate)  # all of them from 44.1 kHz up; no fractional delay passes half the rate
    error = levels[:, bands] - wanted[:, bands]
    delay = interaural_delay(pairs, rate) - interaural_delay(reference, reference_rate)
    return np.abs(error), np.abs(error[..., 0] - error[..., 1]), 1e6 * np.abs(delay)


def assert_faithful(rate, every=1, **options):
    directions, reference = (each[::every] for each in binaural.kemar())
    level, between, delay = errors(
        head_responses(*directions.T, sample_rate=rate, **options), rate, reference, KEMAR_RATE
    )
    assert level.mean() <= 0.55
    assert np.percentile(level, 95) <= 1.6
    assert between.mean() <= 0.7
    assert np.percentile(delay, 95) <= 10


def test_the_measures_find_a_known_level_and_delay():
    hz = np.fft.rfftfreq(4096, 1 / RATE)
    pair = np.fft.irfft(np.exp(-2j * np.pi * np.outer(hz, [0.005, 0.005337])), axis=0) * [1, 0.5]
    centres, levels = ear_levels_db(pair)
    assert levels.shape == (34, 2) and 200 < centres[0] < 250 and 15_000 < centres[-1] < 16_000
    assert_close(levels, [0, -6.0206], 1e-3)
    assert interaural_delay([pair, pair[:, ::-1]]) == approx([337e-6, -337e-6])


def test_the_builtin_head_is_rendered_as_it_was_measured():
    assert_faithful(RATE)


def test_a_loaded_head_is_rendered_as_it_was_measured():
    assert_faithful(RATE, hrtf=earful.load_hrtf(binaural.kemar_file()))


@pytest.mark.parametrize("rate", [8_000, 22_050, 44_100, 50_000, 96_000, 192_000])
def test_it_is_as_faithful_at_any_rate(rate):
    assert_faithful(rate, every=7)


@pytest.mark.parametrize(("rate", "block_frames"), [(48_000, 64), (48_000, 512), (192_000, 64), (96_000, 256)])
def test_every_instruction_set_and_block_size_gives_the_scalar_responses(isa, rate, block_frames):
    azimuths = np.arange(0, 360, 23)
    wanted = head_responses(azimuths, 15, sample_rate=rate, isa="scalar")
    assert_close(head_responses(azimuths, 15, sample_rate=rate, block_frames=block_frames, isa=isa), wanted, 1e-5)


@pytest.mark.parametrize("rate", [44_100, 48_000, 96_000])
@pytest.mark.parametrize("source", ["builtin", "file"])
def test_a_response_is_the_levelled_measurement_at_any_rate(source, rate):
    head = earful.Hrtf.builtin() if source == "builtin" else earful.load_hrtf(binaural.kemar_file())
    directions, reference = (each[::31] for each in binaural.kemar())
    level, _, delay = errors([head.response(*each, rate) for each in directions], rate, reference, KEMAR_RATE)
    assert level.mean() < (0.3 if source == "builtin" else 0.1)
    assert delay.max() <= 3


@pytest.fixture(scope="module")
def sphere():
    """Responses from directions that cover the sphere evenly."""
    index = np.arange(500)
    return head_responses(137.508 * index, np.degrees(np.arcsin((2 * index + 1) / 500 - 1)))


def test_the_bass_is_as_loud_as_on_speakers_from_every_direction(sphere):
    for hz in (30, 60, 120):  # the pan law gives a total power of 1
        gains = np.exp(-2j * np.pi * hz / RATE * np.arange(sphere.shape[1])) @ sphere
        assert np.abs(10 * np.log10((np.abs(gains) ** 2).sum(axis=-1))).max() < 3


def test_sound_from_all_round_is_as_loud_as_on_speakers(sphere):
    pink = (10 ** (ear_levels_db(sphere)[1] / 10)).sum(axis=-1).mean()
    white = (sphere**2).sum(axis=(1, 2)).mean()
    assert np.abs(10 * np.log10([pink, white])).max() < 1


@pytest.mark.parametrize("azimuth", [0, 33, 90, 147, 200])
def test_it_is_smooth_from_pole_to_pole_through_directions_that_were_not_measured(azimuth):
    pairs = head_responses(azimuth, np.arange(-90, 90.1, 0.5))
    levels = ear_levels_db(pairs)[1]
    assert np.abs(np.diff(levels, axis=0)).mean(axis=(1, 2)).max() < 0.3
    assert np.abs(np.diff(interaural_delay(pairs))).max() < 12e-6
    directions, measured = binaural.kemar()
    rim = ear_levels_db(measured[directions[:, 1] == -40], KEMAR_RATE)[1].mean(axis=(1, 2))
    below = levels[:100].mean(axis=(1, 2))
    assert rim.min() - 0.5 < below.min() and below.max() < rim.max() + 0.5


def test_straight_down_is_the_same_from_every_side_and_in_the_middle():
    pairs = head_responses(np.arange(0, 360, 45), -89.99)
    assert_close(pairs, pairs[0], 2e-3)
    assert_close(pairs[0, :, 0], pairs[0, :, 1], 5e-3)


def test_ahead_behind_and_above_differ():
    ahead, behind, above = ear_levels_db(head_responses([0, 180, 0], [0, 0, 90]))[1]
    assert min(np.abs(a - b).max() for a, b in [(ahead, behind), (ahead, above), (behind, above)]) > 5


def toy_head(**changes):
    """Six directions. Each ear is 6 dB down and 20 frames late for a source on the other side."""
    responses = np.ones((6, 1, 2))
    responses[1, 0, 0] = responses[3, 0, 1] = 0.5
    delays = np.zeros((6, 2))
    delays[1, 0] = delays[3, 1] = 20
    directions = [(0, 0), (90, 0), (180, 0), (-90, 0), (0, 90), (0, -90)]
    given = {"directions": directions, "responses": 7 * responses, "sample_rate": RATE, "delays": delays}
    return earful.Hrtf(**given | changes)


def test_measurements_of_ones_own_are_levelled_and_rendered():
    head = toy_head()
    assert_close(head.directions[[1, 4]], [(90, 0), (0, 90)], 1e-4)
    near = 10 * np.log10(0.5 / (10.5 / 12))  # ten responses of power 1 and two of 1/4 must average 1/2
    for pair in (head.response(80, 5), head_responses(90, hrtf=head)):
        assert_close(ear_levels_db(pair)[1], [near - 6.02, near], 0.1)
        assert interaural_delay(pair) == approx(-20 / RATE, abs=2e-6)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sample_rate": 100}, "sample_rate"),
        ({"responses": np.ones((6, 2, 8))}, r"responses must have shape \(directions, frames, 2\), not \(6, 2, 8\)"),
        ({"responses": np.ones((6, 0, 2))}, "frames of a response"),
        ({"responses": np.ones((6, 8193, 2))}, "frames of a response"),
        ({"responses": np.ones((6, 4, 2)) * [1, 0]}, "the right ear's of direction 0 is silent"),
        ({"responses": np.full((6, 4, 2), np.nan)}, "responses.* must be finite"),
        ({"directions": [(0, 91)] * 6}, "elevations"),
        ({"directions": [(np.nan, 0)] * 6}, "directions"),
        ({"directions": [(0, 0)], "responses": np.ones((1, 4, 2)), "delays": None}, "number of directions"),
        ({"delays": np.zeros((5, 2))}, "delays"),
        ({"delays": np.full((6, 2), -1)}, "delays"),
    ],
)
def test_bad_measurements_are_refused_by_name(changes, message):
    with pytest.raises(ValueError, match=message):
        toy_head(**changes)


@pytest.mark.parametrize(
    ("arguments", "name"), [((np.inf, 0), "azimuth"), ((0, 91), "elevation"), ((0, 0, 0), "sample_rate")]
)
def test_a_bad_question_is_refused_by_name(arguments, name):
    with pytest.raises(ValueError, match=name):
        earful.Hrtf.builtin().response(*arguments)


def test_the_plot_shows_the_level_and_delay_round_the_head():
    ax = earful.plot.head(toy_head())
    lines = {line.get_label(): line.get_xydata() for axes in ax.figure.axes for line in axes.lines}
    at_right = {label: np.interp(90, *points.T) for label, points in lines.items()}
    assert at_right["right ear"] - at_right["left ear"] == approx(6.02, abs=0.1)
    assert at_right["delay of the left ear"] == approx(1e6 * 20 / RATE, abs=2)
    earful.plot.plt.close(ax.figure)
