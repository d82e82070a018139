"""Clips kept in 16 bits: what they hold, and how they play."""

import pickle

import numpy as np
import pytest

import earful
from support import RATE, reference, signals
from support.driving import advance, ticks
from support.measure import amplitude, assert_close, assert_silent, db, rms, sinad_db

RESAMPLERS = ["linear", "cubic", "sinc"]


def pcm(shape, seed=0):
    return np.random.default_rng(seed).integers(-32768, 32768, shape).astype(np.int16)


def clip16(samples, rate=RATE, **options):
    return earful.Clip(samples, rate, storage="int16", **options)


@pytest.fixture
def play(make_engine):
    def render(clip, frames, *, resampler="sinc", pitch=1, position=None, layout="mono", **options):
        engine = make_engine(layout=layout, resampler=resampler, max_emitters=8)
        engine.scene.play(engine.scene.add_sound(clip, **options), position, pitch=pitch)
        return advance(engine, frames).squeeze()

    return render


@pytest.fixture
def tone(play):
    return lambda hz, rate, pitch: play(clip16(signals.sine(hz, rate, rate), rate), 6000, pitch=pitch, loop=True)[1000:]


def test_pcm_is_kept_exactly_in_half_the_memory():
    samples = np.concatenate([[[-32768, 32767], [1, -1]], pcm((998, 2))]).astype(np.int16)
    clip, floats = clip16(samples), earful.Clip(samples, RATE)
    assert (clip.storage, clip.nbytes, floats.storage, floats.nbytes) == ("int16", 4000, "float32", 8000)
    assert clip.samples.dtype == np.float32
    assert not clip.samples.flags.writeable
    assert_close(clip.samples, samples / 32768, 0)
    assert_close(clip16(samples // 1000).samples, samples // 1000 / 32768, 0)


@pytest.mark.parametrize("peak", [1e-9, 0.003, 0.6, 1, 1.4, 1e6])
def test_other_samples_are_scaled_to_fit_and_only_rounded(peak):
    samples = np.append(signals.noise(5000), np.float32([1, -1])) * np.float32(peak)
    assert_close(clip16(samples).samples[:, 0], samples, 0.505 * peak / 32767)


def test_silence_stays_silent(play):
    assert_silent(play(clip16(np.zeros(100)), 512, pitch=0.9))


def test_a_pickled_clip_keeps_its_storage_and_its_samples():
    clip = clip16(1.7 * signals.noise((999, 3)), loop_region=(3, 50))
    copy = pickle.loads(pickle.dumps(clip))
    assert (copy.storage, copy.loop_region, repr(copy)[-6:]) == ("int16", (3, 50), "int16>")
    assert_close(copy.samples, clip.samples, 0)


def test_bad_input_is_refused_by_name():
    assert clip16(np.zeros(500), max_bytes=1000).nbytes == 1000
    with pytest.raises(ValueError, match="max_bytes"):
        clip16(np.zeros(501), max_bytes=1000)
    with pytest.raises(ValueError, match="frame 2"):
        clip16([0, 0.3, np.nan])
    with pytest.raises(ValueError, match=r"storage.*float32.*int16"):
        earful.Clip([0.5], RATE, storage="int8")


@pytest.mark.parametrize("resampler", RESAMPLERS)
def test_at_unit_speed_samples_pass_unchanged(play, resampler):
    samples = pcm(1501)
    assert_close(play(clip16(samples), 2000, resampler=resampler), np.pad(samples / 32768, (0, 499)), 0)


@pytest.mark.parametrize("resampler", ["linear", "cubic"])
@pytest.mark.parametrize("pitch", [1 / 16, 0.77, 1.01, 3.7, 16])
def test_interpolation_matches_numpy(play, resampler, pitch):
    step = float(np.float32(pitch))
    clip = clip16(3 * np.pad(signals.noise(int(900 * step)), (0, 2)))
    expected = reference.interpolate(clip.samples[:, 0], step, 1100, resampler)
    assert_close(play(clip, 1100, resampler=resampler, pitch=pitch), expected, 3e-5)


@pytest.mark.parametrize(("rate", "pitch"), [(44_100, 1), (8000, 1 / 16), (22_050, 1), (24_000, 1), (96_000, 1.03)])
def test_sinc_is_clean_and_flat_at_common_rates(tone, rate, pitch):
    check_clean_and_flat(tone, rate, pitch)


@pytest.mark.parametrize("pitch", [0.69, 0.71, 1.03, 1.26, 1.37, 1.9, 2.39, 2.41, 6.5, 16])
def test_sinc_is_clean_and_flat_in_every_band_of_steps(tone, pitch):
    check_clean_and_flat(tone, RATE, pitch)


def check_clean_and_flat(tone, rate, pitch):
    for share, target_db in [(1 / 44.1, 80), (10 / 44.1, 75)]:
        hz = round(share * min(rate, 44_100 / pitch))
        output, heard_hz = tone(hz, rate, pitch), hz * float(np.float32(pitch))
        assert sinad_db(output, heard_hz) >= target_db
        assert abs(db(amplitude(output, heard_hz))) <= 0.3


@pytest.mark.parametrize("pitch", [1.3, 1.36, 1.5, 1.75, 2, 2.39, 4])
def test_sinc_lets_no_alias_land_below_three_eighths_of_the_output_rate(tone, pitch):
    for hz in np.linspace(0.626 * RATE / pitch, 0.49 * RATE, 4).astype(int):
        assert db(rms(tone(hz, RATE, pitch)) * np.sqrt(2)) <= -70, f"{hz} Hz"


@pytest.mark.parametrize("pitch", [0.37, 1.1, 1.3, 1.6, 1.9, 2.3])
def test_the_worst_full_scale_signals_do_not_wrap(play, pitch):
    """A filter's sum is largest where each sample has its tap's sign. Wrapping is all that is not linear."""
    cutoffs = np.linspace(0.15, 0.5, 15)[:, None]
    signs = np.sign(np.sinc(2 * cutoffs * (np.arange(40) - 19.5))).ravel()
    loud = np.where(np.concatenate([signs, -signs]) > 0, 32767, -32768).astype(np.int16)
    full, half = (play(clip16(samples), 16384, pitch=pitch, loop=True) for samples in (loud, loud // 2))
    assert np.abs(full).max() > 1.4
    assert_close(full, 2 * half, 1e-4)


def test_a_constant_stays_constant_while_the_pitch_sweeps_its_whole_range(mono):
    emitter = mono.scene.play(mono.scene.add_sound(clip16(np.ones(256)), loop=True))
    output = ticks(mono, 65, lambda tick: setattr(emitter, "pitch", 2 ** (tick / 8 - 4)))
    assert_close(output[512:], 1, 2e-4)


@pytest.mark.parametrize("resampler", RESAMPLERS)
@pytest.mark.parametrize("pitch", [0.4, 1, 1.1, 2, 5])
@pytest.mark.parametrize("region", [(100, 103), (50, 900)])
def test_a_loop_gives_the_bits_of_its_unrolled_clip(play, resampler, pitch, region):
    samples, options = pcm(1000), {"resampler": resampler, "pitch": pitch}
    looped = play(clip16(samples, loop_region=region), 4096, loop=True, **options)
    assert_close(looped, play(clip16(signals.unrolled(samples, region, 22_000)), 4096, **options), 0)


@pytest.mark.parametrize("resampler", RESAMPLERS)
@pytest.mark.parametrize("channels", [2, 6])
@pytest.mark.parametrize("position", [None, (1, 0, -2)])
def test_every_channel_plays_as_it_does_from_floats(play, resampler, channels, position):
    samples = np.stack([0.1 * (c + 1) * signals.sine(300 + 170 * c, 1500) for c in range(channels)], axis=1)
    options = {"resampler": resampler, "pitch": 0.9, "position": position, "layout": "5.1"}
    narrow, floats = play(clip16(samples), 1500, **options), play(earful.Clip(samples, RATE), 1500, **options)
    assert np.abs(floats).max() > 0.04
    assert_close(narrow[20:], floats[20:], 1e-4)


def test_swarms_blends_and_filtered_voices_play_it(make_engine):
    def render(storage):
        engine = make_engine()
        scene = engine.scene
        sound = scene.add_sound(
            earful.Clip(0.3 * signals.sine(200, 44_100, 44_100), 44_100, storage=storage), loop=True
        )
        scene.play(sound, (2, 0, -1), blocked=1)
        scene.play(scene.add_blend([earful.Layer(sound)]), (-2, 0, -1))
        scene.play_swarm(sound).set_points([(3, 0, 0), (0, 0, -4)])
        output = ticks(engine, 6)
        assert len(scene.voices()) == 3
        return output

    assert_close(render("int16")[600:], render("float32")[600:], 1e-4)
