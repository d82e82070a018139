import functools
import itertools

import numpy as np
import pytest
from pytest import approx

import earful
from earful.effects import EffectPlayer, Reverb
from support import RATE
from support.measure import assert_close, assert_silent, sounding
from support.reverberation import OCTAVES_HZ, coherence, energy_db, flatness, mixing_time, octave, t60
from support.signals import noise

RATES = (44_100, 48_000, 96_000)
SPEAKERS = {"mono": [0], "stereo": [0, 1], "quad": [0, 1, 2, 3], "5.1": [0, 1, 2, 4, 5], "7.1": [0, 1, 2, 4, 5, 6, 7]}


@functools.lru_cache(maxsize=8)
def response(rate=RATE, layout="stereo", seconds=None, **settings):
    """To an impulse of energy 1, shared between the speakers."""
    longest = settings.get("decay", 1.8) * max(1, settings.get("low_ratio", 1), settings.get("high_ratio", 1))
    seconds = seconds or max(1.3, 0.9 * longest)
    heard = earful.measure.impulse_response(Reverb(**settings), seconds, rate, layout=layout)
    return heard / np.sqrt(len(SPEAKERS[layout]))


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("decay", [1, 2.5, 8])
def test_it_decays_in_its_time_in_every_octave_and_is_dense_flat_and_wide(rate, decay):
    heard = response(rate, decay=decay, high_ratio=1)
    assert [t60(octave(heard, rate, hz), rate) for hz in OCTAVES_HZ] == approx([decay] * 7, rel=0.1)
    for channel in heard.T:
        assert mixing_time(channel, rate) <= 0.06
        assert flatness(channel, rate, decay) >= 0.45
    assert coherence(*heard.T, rate) <= 0.1


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("high_ratio", [1, 0.5])
def test_the_wet_level_does_not_follow_the_decay(rate, high_ratio):
    levels = [energy_db(response(rate, decay=d, high_ratio=high_ratio, seconds=0.1 + d / 2)) for d in (0.3, 1, 3, 8)]
    assert np.ptp(levels) <= 1
    if high_ratio == 1:
        assert levels == approx([0] * 4, abs=0.2)


@pytest.mark.parametrize(
    ("rate", "decay", "size"),
    [(RATE, 0.1, 1), (RATE, 0.1, 0.25), (RATE, 20, 0.25), (RATE, 6, 4), (8_000, 2, 0.25), (192_000, 1, 1)],
)
def test_the_ends_of_its_ranges_decay_in_their_time(rate, decay, size):
    assert t60(response(rate, decay=decay, size=size, high_ratio=1), rate) == approx(decay, rel=0.1, abs=0.015)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("low", "high"), [(2, 0.5), (0.6, 1.5)])
def test_three_bands_decay_apart(rate, low, high):
    heard = response(rate, decay=2, low_ratio=low, high_ratio=high)
    times = [t60(octave(heard, rate, hz), rate) for hz in (63, 1000, 12_000)]
    assert times == approx([2 * low, 2, 2 * high], rel=0.1)


@pytest.mark.parametrize("layout", SPEAKERS)
def test_every_speaker_gets_its_own_equal_share_and_the_lfe_none(layout):
    heard = response(layout=layout, high_ratio=1)
    speakers = heard.T[SPEAKERS[layout]]
    assert [energy_db(speaker) for speaker in speakers] == approx(
        [-10 * np.log10(len(speakers))] * len(speakers), abs=0.5
    )
    for first, second in itertools.combinations(speakers[:, : RATE // 2], 2):
        assert coherence(first, second, RATE) <= 0.1
    if heard.shape[1] >= 6:
        assert_silent(heard[:, 3])


@pytest.mark.parametrize("frame", [(1, 0), (0, 1), (0.5**0.5, -(0.5**0.5))])
def test_sound_from_one_side_or_in_opposite_phase_fills_the_room_as_much(frame):
    audio = np.zeros((RATE, 2))
    audio[0] = frame
    heard = EffectPlayer(Reverb(high_ratio=1)).process(audio)
    assert [energy_db(channel) for channel in heard.T] == approx([-3, -3], abs=0.5)


@pytest.mark.parametrize("pre_delay", [0, 0.02, 0.25])
def test_nothing_comes_before_the_pre_delay(pre_delay):
    assert sounding(response(pre_delay=pre_delay))[0] == round(pre_delay * RATE)


def test_early_reflections_are_separate_echoes_that_spread_with_the_size():
    def reflections(size):
        alone = response(pre_delay=0, size=size)[:, 0] - response(pre_delay=0, size=size, early=0)[:, 0]
        return np.flatnonzero(np.abs(alone) > 1e-3)

    assert len(reflections(1)) == 6
    assert reflections(1)[-1] < 0.025 * RATE
    assert reflections(3) == approx(3 * reflections(1), abs=2)


def test_wet_and_dry_are_plain_gains(isa):
    audio = noise((RATE // 4, 2))
    wet = EffectPlayer(Reverb(), isa=isa).process(audio)
    assert_close(EffectPlayer(Reverb(wet=0.25, dry=0.5), isa=isa).process(audio), 0.25 * wet + 0.5 * audio)


def test_each_preset_decays_in_its_time():
    assert {"small_room", "hall", "cave", "outdoors"} <= set(Reverb.presets())
    for name in Reverb.presets():
        reverb = Reverb.preset(name)
        heard = earful.measure.impulse_response(reverb, 0.2 + reverb.decay)
        assert t60(octave(heard, RATE, 1000), RATE) == approx(reverb.decay, rel=0.1), name
    with pytest.raises(ValueError, match=r'"cavern".*cave, outdoors'):
        Reverb.preset("cavern")


@pytest.mark.parametrize("rate", [8_000, 192_000])
def test_it_dies_away_at_every_corner_of_its_ranges(rate):
    burst = np.zeros(16 * rate, np.float32)  # in which the longest band, of 80 s, falls 12 dB
    burst[: rate // 10] = 0.5 + noise(rate // 10) / 2
    for corner in itertools.product((0.1, 20), (0.1, 4), (0.1, 2), (0.25, 4)):
        audio = burst if corner[:2] == (20, 4) else burst[: 3 * rate]
        heard = EffectPlayer(Reverb(*corner[:3], size=corner[3]), sample_rate=rate, layout="mono").process(audio)
        early, late = (half @ half for half in np.split(heard, 2))
        assert np.abs(heard).max() < 10, corner
        assert late < 0.7 * early, corner


def test_it_gains_no_energy_while_its_room_keeps_changing():
    reverb, random = Reverb(decay=20, low_ratio=4, high_ratio=2), np.random.default_rng(1)
    player = EffectPlayer(reverb)
    player.process(noise((RATE // 128 * 128, 2)))
    levels = []
    for _ in range(300):
        reverb.size, reverb.pre_delay = 4 ** random.uniform(-1, 1), random.uniform(0, 0.25)
        levels.append(np.square(player.process(np.zeros((1024, 2)))).mean())
    assert 0 < max(levels[-50:]) < max(levels[:50])
