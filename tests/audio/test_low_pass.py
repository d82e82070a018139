"""The two-pole filter, and the curves that steer it."""

import numpy as np
import pytest
from pytest import approx

from earful import Curve, Rolloff
from support import RATE, reference, signals
from support.driving import add, add_dc, add_tone, advance, settle, ticks
from support.measure import amplitude, assert_close, assert_smooth


def add_filtered(scene, samples, cutoff_hz, **options):
    return add(scene, samples, distance_cutoff_hz=Curve([(0, cutoff_hz)]), **options)


@pytest.mark.parametrize("cutoff_hz", [10, 80, 800, 5000, 15_000])
@pytest.mark.parametrize("pitch", [1 / 16, 0.8, 1, 16])
def test_the_filter_is_a_butterworth_after_the_resampler(make_engine, cutoff_hz, pitch):
    engine = make_engine(layout="mono", resampler="cubic")
    samples = np.pad(signals.noise(int(2100 * pitch)), (2, 0))
    engine.scene.play(add_filtered(engine.scene, samples, cutoff_hz), (0, 0, -1), pitch=pitch)
    dry = reference.interpolate(samples, np.float32(pitch), 2048, "cubic")
    assert_close(ticks(engine, 4)[:, 0], reference.low_pass(dry, cutoff_hz), 2e-5)


@pytest.mark.parametrize("voices", [2, 7, 16, 33])
def test_each_voice_keeps_its_own_filter_as_others_come_and_go(make_engine, voices):
    engine = make_engine()
    scene, samples = engine.scene, np.pad(signals.noise((voices, 4096)), [(0, 0), (1, 0)])
    cutoffs, passers = np.geomspace(100, 12_000, voices), []
    for clip, cutoff_hz in zip(samples, cutoffs, strict=True):
        passers.append(scene.play(add_dc(scene), (-1, 0, 0), blocked=0.5))
        scene.play(add_filtered(scene, clip, cutoff_hz), (1, 0, 0))
        if len(passers) > 20:
            passers.pop().stop()
    output = ticks(engine, 8, lambda tick: [passer.stop() for passer in passers[tick::8]])
    expected = sum(reference.low_pass(clip, hz) for clip, hz in zip(samples, cutoffs, strict=True))
    assert_close(output[:, 1], expected[:4096], 5e-5)


def test_every_channel_of_a_flat_sound_has_a_filter_of_its_own(make_engine):
    engine, samples = make_engine(layout="7.1"), np.pad(signals.noise((1024, 8)), [(1, 0), (0, 0)])
    engine.scene.master_bus.cutoff_hz = 1000
    engine.scene.play(add(engine.scene, samples))
    assert_close(ticks(engine, 2).T, [reference.low_pass(channel, 1000)[:1024] for channel in samples.T], 2e-5)


@pytest.mark.parametrize("sample_rate", [8000, 22_050, 192_000])
@pytest.mark.parametrize("cutoff_hz", [10, 3000, 19_000])
def test_the_filter_is_stable_and_passes_a_constant_at_any_rate(make_engine, sample_rate, cutoff_hz):
    engine = make_engine(layout="mono", sample_rate=sample_rate)
    engine.scene.play(add_filtered(engine.scene, np.ones(256), cutoff_hz, rate=sample_rate, loop=True), (0, 0, -1))
    assert_close(advance(engine, sample_rate // 2)[-100:], 1, 1e-3)


@pytest.mark.parametrize("blocked", [0.25, 0.5, 1])
def test_by_default_blocked_goes_to_three_tenths_and_800_hz(make_engine, blocked):
    engine = make_engine(layout="mono")
    engine.scene.play(add_tone(engine.scene, 3000), (0, 0, -1), blocked=blocked)
    cutoff_hz = reference.cutoff_curve([(0, reference.OPEN_HZ), (1, 800)], blocked)
    expected = (1 - 0.7 * blocked) * abs(reference.low_pass_response(3000, cutoff_hz))
    assert amplitude(ticks(engine, 4)[512:, 0], 3000) == approx(expected, rel=1e-3)


def test_once_clear_again_the_filter_is_out_of_the_path(make_engine):
    engine, samples = make_engine(layout="mono"), signals.noise(RATE)
    emitter = engine.scene.play(add(engine.scene, samples), (0, 0, -1), blocked=1)
    emitter.blocked = 0
    assert_close(ticks(engine, 40)[-2048:, 0], samples[36 * 512 : 40 * 512], 0)
    assert engine.scene.voices()[0].cutoff_hz == np.inf


@pytest.mark.parametrize("blocked", [0, 0.1, 0.35, 0.8, 1])
def test_a_sound_can_replace_both_occlusion_curves(engine, scene, blocked):
    gain, cutoff = [(0, 0.9), (0.5, 0.8), (1, 0.05)], [(0.2, 9000), (0.5, 400), (0.9, 200)]
    sound = add_dc(scene, occlusion_gain=Curve(gain), occlusion_cutoff_hz=Curve(cutoff))
    scene.play(sound, (1, 0, 0), blocked=blocked)
    assert_close(settle(engine), [0, reference.curve(gain, blocked)], 2e-5)
    assert scene.voices()[0].cutoff_hz == approx(reference.cutoff_curve(cutoff, blocked), rel=1e-4)


@pytest.mark.parametrize("distance", [20, 55, 100, 400])
def test_air_absorbs_the_highs_with_distance(make_engine, distance):
    engine, air = make_engine(layout="mono"), [(10, 20_000), (100, 2000)]
    sound = add_tone(engine.scene, 6000, rolloff=Rolloff.none(), distance_cutoff_hz=Curve(air))
    engine.scene.play(sound, (distance, 0, 0))
    expected = abs(reference.low_pass_response(6000, reference.cutoff_curve(air, distance)))
    assert amplitude(ticks(engine, 4)[512:, 0], 6000) == approx(expected, rel=1e-3)


@pytest.mark.parametrize(("air_hz", "bus_hz", "lowest"), [(500, 900, 500), (900, 600, 600), (900, 1000, 800)])
def test_the_lowest_cutoff_counts(engine, scene, air_hz, bus_hz, lowest):
    scene.master_bus.cutoff_hz = bus_hz
    emitter = scene.play(add_filtered(scene, np.ones(RATE), air_hz), (1, 0, 0), blocked=1)
    advance(engine)
    assert emitter.info().cutoff_hz == approx(lowest, rel=1e-4)


@pytest.mark.parametrize("cutoff_hz", [10, 300, 19_000])
@pytest.mark.parametrize("hz", [None, 30], ids=["constant", "tone"])
def test_the_filter_comes_and_goes_without_a_click(engine, scene, cutoff_hz, hz):
    scene.play(add_tone(scene, hz) if hz else add_dc(scene))
    output = ticks(
        engine, 40, lambda tick: setattr(scene.master_bus, "cutoff_hz", cutoff_hz if tick % 7 > 2 else np.inf)
    )
    assert_smooth(output)
