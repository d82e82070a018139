import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

import earful
from earful.effects import Band, Compressor, EffectPlayer, Equalizer, Reverb


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_the_response_of_an_equalizer_that_is_in_use():
    equalizer = Equalizer([Band("peak", hz=1000, gain_db=6)])
    player = EffectPlayer(equalizer)
    ax = earful.plot.response(equalizer, label=r"$\nothing$")
    assert np.interp([20, 1000, 20_000], *ax.lines[0].get_data()) == approx([0, 6, 0], abs=0.02)
    ax.figure.canvas.draw()
    assert not player.process(np.zeros((128, 2))).any()


def test_the_response_of_a_compressor_is_its_curve():
    compressor = Compressor(threshold_db=-20, ratio=4)
    curve = earful.plot.response(compressor).lines[0].get_data()
    assert np.interp([-40, 0], *curve) == approx([-40, -15], abs=0.01)
    assert compressor.attack == approx(0.005)


def test_the_response_of_a_reverb_falls_with_its_treble_decay():
    middle, treble = np.interp([1000, 12_000], *earful.plot.response(Reverb(decay=4)).lines[0].get_data())
    assert (middle, treble) == approx((0, -3), abs=1)


def test_a_decay_is_drawn_in_decibels_with_its_time():
    ax = earful.plot.decay(10 ** (-3 * np.arange(96_000) / 48_000), label="hall")
    assert np.interp([0, 0.5], *ax.lines[0].get_data()) == approx([0, -30], abs=0.01)
    assert ax.get_legend().get_texts()[0].get_text() == "hall: 1.00 s"
