"""The equalizer, the compressor and the echo against their formulas, and what all effects share."""

import numpy as np
import pytest
from pytest import approx
from scipy import signal

import earful
from earful.effects import Band, Compressor, Echo, EffectPlayer, Equalizer, Reverb
from support import RATE
from support.measure import amplitude, assert_close, assert_silent, db, from_db, rms
from support.signals import impulse, noise, sine


def through(effect, audio, sidechain=None, **format):
    layout = {1: "mono", 2: "stereo", 4: "quad", 6: "5.1", 8: "7.1"}[np.size(audio[0])]
    return EffectPlayer(effect, layout=layout, **format).process(audio, sidechain)


# ---- Equalizer


def analogue(kind, gain_db, q):
    """The Audio EQ Cookbook's prototypes, at 1 radian a second."""
    a = 10 ** (gain_db / 40)
    return {
        "peak": ([1, a / q, 1], [1, 1 / (a * q), 1]),
        "low_shelf": (a * np.array([1, a**0.5 / q, a]), [a, a**0.5 / q, 1]),
        "high_shelf": (a * np.array([a, a**0.5 / q, 1]), [1, a**0.5 / q, a]),
        "low_pass": ([1], [1, 1 / q, 1]),
        "high_pass": ([1, 0, 0], [1, 1 / q, 1]),
    }[kind]


def filtered(audio, rate, kind, hz, gain_db, q):
    coefficients = signal.bilinear(*analogue(kind, gain_db, q), fs=0.5 / np.tan(np.pi * hz / rate))
    return signal.lfilter(*coefficients, audio.astype(float), axis=0)


BANDS = [
    ("peak", 1000, 6, 1),
    ("peak", 10, -48, 30),
    ("low_shelf", 200, 9, 0.7),
    ("high_shelf", 3000, -12, 2),
    ("high_shelf", 3900, 24, 0.1),
    ("low_pass", 500, 0, 4),
    ("high_pass", 30, 0, 0.5),
]


@pytest.mark.parametrize("rate", [8_000, 48_000, 192_000])
@pytest.mark.parametrize("band", BANDS, ids=str)
def test_a_band_is_the_cookbooks_filter(band, rate):
    audio = noise(20_000)
    assert_close(through(Equalizer([Band(*band)]), audio, sample_rate=rate), filtered(audio, rate, *band), 1e-5)


@pytest.mark.parametrize("channels", [2, 6, 8])
def test_bands_are_in_series_on_each_channel_alone(channels):
    audio = expected = noise((5_000, channels))
    for band in BANDS:
        expected = filtered(expected, RATE, *band)
    assert_close(through(Equalizer([Band(*band) for band in BANDS]), audio), expected, 1e-5)


def test_a_pass_band_with_no_q_is_a_butterworth_filter():
    expected = signal.lfilter(*signal.butter(2, 800, fs=RATE), noise(5_000))
    assert_close(through(Equalizer([Band("low_pass", 800)]), noise(5_000)), expected)


def test_a_band_changes_the_first_equalizer_that_it_was_given_to():
    band = Band("peak", hz=1000)
    first, second = Equalizer([Band("low_pass", 20_000), band]), Equalizer([band])
    band.gain_db = 6
    second.bands[0].gain_db = -6
    assert db(amplitude(through(first, sine(1000))[-4800:], 1000)) == approx(6, abs=0.01)
    assert db(amplitude(through(second, sine(1000))[-4800:], 1000)) == approx(-6, abs=0.01)


# ---- Compressor


def curve(level, threshold, ratio, knee):
    over = level - threshold
    if abs(over) < knee / 2:
        return level + (1 / ratio - 1) * (over + knee / 2) ** 2 / (2 * knee)
    return threshold + over / ratio if over > 0 else level


@pytest.mark.parametrize(("ratio", "knee"), [(1, 0), (4, 0), (4, 12), (np.inf, 0), (np.inf, 48)])
def test_a_compressor_follows_its_curve(isa, ratio, knee):
    levels = np.arange(-60.0, 20)
    compressor = Compressor(threshold_db=-20, ratio=ratio, attack=0, release=0, knee_db=knee, makeup_db=3)
    heard = through(compressor, from_db(levels), isa=isa)
    assert_close(db(heard), [curve(level, -20, ratio, knee) + 3 for level in levels], 1e-3)


def test_a_steady_tone_is_compressed_by_its_peak_and_stays_pure(isa):
    compressor = Compressor(threshold_db=-20, ratio=4)
    player = EffectPlayer(compressor, layout="mono", isa=isa)
    heard = player.process(sine(1000))[-4800:]
    assert db(amplitude(heard, 1000)) == approx(-15, abs=0.2)
    assert amplitude(heard, 3000) < 1e-4
    assert compressor.reduction_db == approx(15, abs=0.2)


@pytest.mark.parametrize("rate", [8_000, 192_000])
def test_attack_and_release_are_time_constants(rate):
    audio = np.repeat([1, 0.01], rate // 2)
    after = np.arange(1, rate // 2 + 1) / rate
    attacking = db(through(Compressor(-20, 4, attack=0.02, release=0), audio, sample_rate=rate) / audio)
    assert_close(attacking[: rate // 2], -15 * (1 - np.exp(-after / 0.02)), 1e-3)
    releasing = db(through(Compressor(-20, 4, attack=0, release=10), audio, sample_rate=rate) / audio)
    assert_close(releasing[rate // 2 :], -15 * np.exp(-after / 10), 1e-3)


def test_the_loudest_channel_of_the_side_chain_turns_all_down(isa):
    audio = np.full((4800, 2), [0.01, 0.02])
    heard = through(Compressor(-20, 4), audio, np.full((4800, 2), [0.1, -1]), isa=isa)
    assert_close(db(heard[-1] / audio[-1]), -15, 1e-3)
    assert_close(through(Compressor(-20, 4), 50 * audio, np.zeros((4800, 2)), isa=isa), 50 * audio)


# ---- Echo


@pytest.mark.parametrize(("rate", "delay"), [(8_000, 0.001), (44_100, 0.0013), (48_000, 0.01), (48_000, 0.3)])
def test_an_echo_repeats_each_channel(isa, rate, delay):
    audio, frames = noise((40_000, 2)), round(delay * rate)
    repeats = np.zeros(audio.shape)
    for count in range(1, min(60, len(audio) // frames + 1)):
        repeats[count * frames :] += 0.7 ** (count - 1) * audio[: len(audio) - count * frames]
    heard = through(Echo(delay, feedback=0.7, wet=0.5, dry=0.25), audio, sample_rate=rate, isa=isa)
    assert_close(heard, 0.25 * audio + 0.5 * repeats, 1e-5)


def test_each_repeat_is_filtered_once_more(isa):
    heard = through(Echo(0.05, feedback=0.5, cutoff_hz=2000, wet=1, dry=0), impulse(4 * 2400), isa=isa)
    expected = impulse(2400)
    for count in (1, 2, 3):
        expected = signal.lfilter(*signal.butter(2, 2000, fs=RATE), expected)
        assert_close(heard[count * 2400 :][:2400], 0.5 ** (count - 1) * expected)


def test_a_long_echo_is_not_taken_for_dead_between_its_repeats():
    heard = through(Echo(3, feedback=0.5, wet=1, dry=0), impulse(8_000 * 7), sample_rate=8_000)
    assert (np.flatnonzero(heard) / 8_000).tolist() == [3, 6]


# ---- All of them

EFFECTS = {
    "reverb": lambda: Reverb(decay=0.5, low_ratio=1.5),
    "equalizer": lambda: Equalizer([Band("peak", 300, 6), Band("low_shelf", 150, -6), Band("low_pass", 2000)]),
    "compressor": lambda: Compressor(threshold_db=-30, knee_db=6),
    "echo": lambda: Echo(delay=0.031, feedback=0.5, cutoff_hz=3000),
}
each_effect = pytest.mark.parametrize("make", EFFECTS.values(), ids=EFFECTS)


def drive(effect, audio, on_frame, **format):
    """Calls on_frame(number) before each 768 frames."""
    player, pieces = EffectPlayer(effect, **format), []
    for number, first in enumerate(range(0, len(audio), 768)):
        on_frame(number)
        pieces.append(player.process(audio[first : first + 768]))
    return np.concatenate(pieces)


def set_parameter(effect, name, value):
    owner, _, name = name.rpartition(".")
    setattr(effect.bands[int(owner[6])] if owner else effect, name, value)


TONE = np.tile((sine(210, 61_440) * np.minimum(1, np.arange(61_440) / 9600) ** 2)[:, None], 2) / 2


def clicks_db(heard):
    """The highest peak above 3 kHz, against the tone's. A step of 1% gives about -46."""
    treble = signal.sosfilt(signal.butter(8, 3000, "highpass", fs=RATE, output="sos"), heard, axis=0)
    return db(np.abs(treble).max() / np.abs(heard).max())


# The corners of a straight fade of 5 ms, with which earful stops a sound.
CORNER_DB = clicks_db(TONE * np.clip((30_229 - np.arange(len(TONE))) / 240, 0, 1)[:, None])


def test_the_measure_of_clicks_hears_a_gain_that_steps_by_one_per_cent():
    stepped = TONE * (1 + 0.01 * (np.arange(len(TONE)) // 768 % 2))[:, None]
    assert clicks_db(stepped) > CORNER_DB > -100 > clicks_db(TONE)


SWINGS = {
    "reverb": {
        "decay": (0.2, 8),
        "low_ratio": (0.3, 3),
        "high_ratio": (0.1, 2),
        "pre_delay": (0, 0.25),
        "size": (0.25, 4),
        "wet": (0, 2),
        "dry": (0, 2),
        "early": (0, 4),
    },
    "equalizer": {
        "bands[0].hz": (60, 2000),
        "bands[0].gain_db": (-20, 12),
        "bands[0].q": (0.3, 8),
        "bands[1].gain_db": (-20, 12),
        "bands[2].hz": (100, 20_000),
    },
    "compressor": {
        "threshold_db": (-40, 0),
        "ratio": (1, np.inf),
        "attack": (0.005, 0.1),
        "release": (0.05, 1),
        "knee_db": (0, 30),
        "makeup_db": (-12, 12),
    },
    "echo": {"delay": (0.001, 0.4), "feedback": (0, 0.9), "cutoff_hz": (100, np.inf), "wet": (0, 2), "dry": (0, 2)},
}


@pytest.mark.parametrize("block_frames", [64, 512])
@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in SWINGS for name in SWINGS[kind]])
def test_a_parameter_can_leap_on_any_frame_without_a_click(kind, name, block_frames):
    effect, ends = EFFECTS[kind](), np.random.default_rng(2).choice(SWINGS[kind][name], 100)
    player = EffectPlayer(effect, block_frames=block_frames)
    pieces = []
    for piece, value in zip(np.split(TONE, 60), ends, strict=False):
        set_parameter(effect, name, value)
        pieces.append(player.process(piece))
    heard = np.concatenate(pieces)
    assert clicks_db(heard) < CORNER_DB
    assert np.abs(heard - through(EFFECTS[kind](), TONE)).max() > 1e-4, "it changed nothing"


@pytest.mark.parametrize("kind", ["equalizer", "compressor", "echo"])
def test_a_parameter_arrives_where_it_was_set(kind):
    moved, fixed = EFFECTS[kind](), EFFECTS[kind]()

    def settle(effect):
        for name, ends in SWINGS[kind].items():
            set_parameter(effect, name, ends[1] if name in ("wet", "dry") else ends[0])

    settle(fixed)
    heard = drive(moved, TONE, lambda frame: frame == 5 and settle(moved))
    assert_close(heard[-2000:], through(fixed, TONE)[-2000:], 1e-4)


def test_a_reverbs_tail_takes_a_new_decay_at_once():
    reverb, audio = Reverb(decay=10, high_ratio=1), np.zeros((2 * RATE, 2))
    audio[:9600] = noise((9600, 2))
    heard = drive(reverb, audio, lambda frame: frame == 30 and setattr(reverb, "decay", 1))
    assert earful.measure.decay_time(heard[33 * 768 :], RATE) == approx(1, rel=0.05)


@each_effect
def test_bypass_and_reset_can_come_on_any_frame_without_a_click(make):
    effect, random = make(), np.random.default_rng(3)
    player, pieces = EffectPlayer(effect), []
    for piece in np.split(TONE, 240):  # shorter than a fade, so that fades are turned back too
        effect.bypass ^= bool(random.random() < 0.2)
        if random.random() < 0.1:
            effect.reset()
        pieces.append(player.process(piece))
    assert clicks_db(np.concatenate(pieces)) < CORNER_DB


@each_effect
def test_a_bypassed_effect_passes_its_input_exactly_and_comes_back(make):
    effect = make()
    heard = drive(effect, TONE, lambda frame: setattr(effect, "bypass", 20 <= frame < 30))
    assert_close(heard[21 * 768 : 30 * 768], TONE[21 * 768 : 30 * 768], 0)
    assert rms((heard - TONE)[-9600:]).min() > 0.01


@pytest.mark.parametrize("make", [lambda: Reverb(decay=20), lambda: Echo(0.01, 0.99)])
def test_reset_clears_a_tail_for_good(make):
    effect, audio = make(), np.zeros((RATE, 2))
    audio[:4800] = audio[40 * 768 :][:4800] = noise((4800, 2))
    heard = drive(effect, audio, lambda frame: frame == 20 and effect.reset())
    assert rms(heard[19 * 768 : 20 * 768]).min() > 0.01
    assert_silent(heard[21 * 768 : 40 * 768])
    assert_close(heard[40 * 768 :][:9600], heard[:9600], 0)


def test_a_reset_neither_dips_the_dry_signal_nor_lets_through_what_was_shut():
    for dry in (0, 1):
        reverb = Reverb(wet=0, dry=dry)
        assert_close(drive(reverb, TONE, lambda frame, reverb=reverb: frame % 7 == 0 and reverb.reset()), dry * TONE)


@each_effect
def test_an_effect_goes_idle_once_its_tail_is_past_hearing(make, isa):
    player = EffectPlayer(make(), isa=isa)
    player.process(noise((1024, 2)))
    assert not player.idle
    tail = player.process(np.zeros((2 * RATE, 2)))
    assert player.idle
    assert np.abs(np.trim_zeros(tail[:, 0], "b")[-100:]).max(initial=0) < 1e-6


@each_effect
@pytest.mark.parametrize("layout", ["mono", "7.1"])
def test_every_instruction_set_agrees_with_the_scalar_one(make, isa, layout):
    def heard(isa):
        effect = make()
        swings = SWINGS[effect.name]

        def on_frame(frame):
            if frame % 8 == 4:
                for name, ends in swings.items():
                    set_parameter(effect, name, ends[frame // 8 % 2])

        return drive(effect, noise((20 * 768, 1 if layout == "mono" else 8)) / 8, on_frame, layout=layout, isa=isa)

    assert_close(heard(isa), heard("scalar"), 1e-5)


@each_effect
def test_a_copy_has_the_settings_and_is_its_own(make):
    effect = make()
    for name, ends in SWINGS[effect.name].items():
        set_parameter(effect, name, ends[1])
    player = EffectPlayer(effect)
    assert_close(through(effect.copy(), TONE[:24_000]), player.process(TONE[:24_000]), 0)


@each_effect
def test_a_value_out_of_range_is_refused_by_name_and_changes_nothing(make):
    effect = make()
    before = repr(effect)
    for name, (lowest, highest) in effect.parameters.items():
        for value in {lowest - 1, highest + 1, np.nan} - {np.inf}:
            with pytest.raises(ValueError, match=name.rpartition(".")[2] + " must be from"):
                set_parameter(effect, name, value)
    with pytest.raises(AttributeError):
        effect.decay_time = 1
    assert repr(effect) == before


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Reverb(decay=0.05), "decay must be from 0.1 to 20, not 0.05"),
        (lambda: Echo(feedback=1), "feedback must be from 0 to 0.99"),
        (lambda: Echo(delay=11), "delay must be from 0.001 to 10"),
        (lambda: setattr(Echo(), "delay", 2.5), "delay must be from 0.001 to 2,"),
        (lambda: Band("peak", hz=0), "^hz must be from 10"),
        (lambda: Band("notch"), "kind.*low_shelf"),
        (lambda: Band("low_pass", gain_db=3), "^gain_db must be 0 for a low_pass"),
        (lambda: Equalizer([Band("peak")] * 9), "bands must be from 0 to 8, not 9"),
        (lambda: EffectPlayer(Echo(), block_frames=100), "block_frames must be"),
        (lambda: EffectPlayer(Echo()).process([0.0]), "audio has 1 channels, but the layout has 2"),
        (lambda: EffectPlayer(Echo()).process([[0, np.nan]]), "audio must be finite"),
        (lambda: EffectPlayer(Echo()).process([[0.0, 0]], np.zeros((2, 2))), "sidechain.*same frames"),
    ],
)
def test_a_bad_definition_is_refused_by_name(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_an_effect_is_in_one_place_at_a_time():
    echo = Echo()
    player = EffectPlayer(echo)
    with pytest.raises(ValueError, match="echo is already in use"):
        EffectPlayer(echo)
    player.process(np.ones((100, 2)))
    with pytest.raises(RuntimeError, match="within a block"):
        player.process(np.ones((100, 2)))
    del player
    assert_silent(through(echo, np.zeros(RATE)))
