"""Clips that play at well under the engine's rate, and pitches that glide from one sinc filter to another."""

import numpy as np
import pytest

import earful
from support import RATE, signals
from support.driving import advance, ticks
from support.measure import amplitude, db, fit_sine

pytestmark = pytest.mark.parametrize("storage", ["float32", "int16"])


def play_tone(engine, hz, rate, storage, pitch):
    clip = earful.Clip(signals.sine(hz, rate, rate), rate, storage=storage)
    return engine.scene.play(engine.scene.add_sound(clip, loop=True), pitch=pitch)


@pytest.mark.parametrize(
    ("rate", "pitch"), [(8000, 1), (11_025, 1), (16_000, 1), (22_050, 1), (24_000, 1), (32_000, 1), (RATE, 0.7)]
)
def test_images_are_70_db_down_and_the_level_holds_up_to_two_fifths_of_the_rate(make_engine, storage, rate, pitch):
    for share in [0.1, 0.3, 0.345, 0.37, 0.385, 0.4]:
        engine, hz = make_engine(layout="mono", max_emitters=8), int(share * rate)
        play_tone(engine, hz, rate, storage, pitch)
        level, rest = fit_sine(advance(engine, 4608)[512:, 0], hz * float(np.float32(pitch)))
        assert abs(db(level)) < 0.5, f"{hz} Hz"
        assert db(np.sqrt(2) * rest.std() / level) < -70, f"{hz} Hz"


def test_a_tone_of_a_fast_clip_played_slowly_keeps_its_level(mono, storage):
    play_tone(mono, 38_400, 96_000, storage, 1 / 16)
    assert abs(db(amplitude(advance(mono, 4096)[512:, 0], 2400))) < 0.5


@pytest.mark.parametrize(("step", "share"), [(0.7, 0.36), (1.25, 0.34), (1.36, 0.3), (2, 0.24), (2.4, 0.2), (4, 0.11)])
def test_a_pitch_that_crosses_from_one_filter_to_another_does_not_click(mono, storage, step, share):
    """The two filters give this tone different levels. A click would spread far below it."""
    emitter = play_tone(mono, round(share * RATE), RATE, storage, step * 0.9999)
    output = ticks(mono, 16, lambda tick: setattr(emitter, "pitch", step * (1.0001 if tick % 2 else 0.9999)))[512:, 0]
    offsets = np.arange(-64, 65)
    low_pass = 0.1 * np.sinc(0.1 * offsets) * np.kaiser(len(offsets), 12)
    assert db(np.abs(np.convolve(output, low_pass, "valid")).max()) < -75
