"""Loops, their regions, and leaving them."""

import numpy as np
import pytest
from pytest import approx

from support import RATE, reference, signals
from support.driving import add, add_dc, advance, ticks, why
from support.measure import assert_close


def test_a_loop_region_repeats_after_the_intro(mono):
    mono.scene.play(add(mono.scene, signals.counter(8), loop_region=(2, 6), loop=True))
    assert advance(mono, 402)[:, 0].tolist() == [1, 2] + [3, 4, 5, 6] * 100


def test_a_one_shot_ignores_the_loop_region(mono):
    mono.scene.play(add(mono.scene, signals.counter(8), loop_region=(2, 6)))
    assert advance(mono, 10)[:, 0].tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 0, 0]


@pytest.mark.parametrize("resampler", ["linear", "cubic", "sinc"])
@pytest.mark.parametrize("pitch", [0.73, 1.6, 11])
@pytest.mark.parametrize(("frames", "region"), [(8, (2, 6)), (8, (7, 8)), (700, (0, 700)), (700, (300, 555))])
def test_a_resampled_loop_equals_its_unrolled_clip(make_engine, resampler, pitch, frames, region):
    samples, outputs = signals.noise((frames, 2)), []
    for clip, options in [
        (samples, {"loop": True, "loop_region": region}),
        (signals.unrolled(samples, region, 24_000), {}),
    ]:
        engine = make_engine(resampler=resampler, max_emitters=8)
        engine.scene.play(add(engine.scene, clip, **options), pitch=pitch)
        outputs.append(ticks(engine, 4))
    assert np.abs(outputs[0]).max() > 0.01
    assert_close(*outputs, 1e-5)


@pytest.mark.parametrize(("offset", "first"), [(1, 2), (5, 6), (6, 3), (4003, 4)])
def test_an_offset_past_the_region_wraps_into_it(mono, offset, first):
    mono.scene.play(add(mono.scene, signals.counter(8), loop_region=(2, 6), loop=True), offset_frames=offset)
    assert advance(mono)[0, 0] == first


def test_a_44100_hz_loop_does_not_drift_in_a_minute(make_engine):
    engine = make_engine(layout="mono", resampler="linear", block_frames=512)
    engine.scene.play(add(engine.scene, signals.counter(1009), rate=44_100, loop=True))
    advance(engine, 60 * RATE)
    assert advance(engine)[0, 0] == approx(1 + 60 * 44_100 % 1009, abs=0.01)


@pytest.mark.parametrize(("after_ticks", "passes"), [(0, 1), (1, 1), (2, 2), (5, 4)])
def test_leaving_a_loop_finishes_the_pass_and_plays_the_tail(mono, after_ticks, passes):
    samples = signals.counter(1500)
    emitter = mono.scene.play(add(mono.scene, samples, loop_region=(200, 900), loop=True))
    output = ticks(mono, 12, lambda tick: tick == after_ticks and emitter.leave_loop())[:, 0]
    expected = np.concatenate([samples[:200], *[samples[200:900]] * passes, samples[900:]])
    assert_close(output, np.pad(expected, (0, len(output) - len(expected))), 0)
    assert emitter.info().state == "ended"


def test_a_resampled_loop_joins_its_tail_without_a_seam(make_engine):
    engine, samples = make_engine(layout="mono", resampler="cubic"), signals.noise(900)
    emitter = engine.scene.play(add(engine.scene, samples, loop_region=(100, 500), loop=True), pitch=0.75)
    output = ticks(engine, 6, lambda tick: tick == 2 and emitter.leave_loop())[:, 0]
    played = np.concatenate([samples[:500], samples[100:]])
    assert_close(output[:1730], reference.interpolate(played, 0.75, 1730, "cubic"), 1e-5)


def test_a_virtual_loop_can_be_left_and_ends_on_time(mono):
    emitter = mono.scene.play(add(mono.scene, np.ones(6000), loop_region=(0, 1000), loop=True), (1e6, 0, 0))
    ticks(mono, 5)
    emitter.leave_loop()  # on frame 2,560, so the tail runs from 3,000 to 8,000
    ticks(mono, 10)
    assert why(emitter) == ("virtual", "out_of_range")
    ticks(mono, 2)
    assert emitter.info().state == "ended"


def test_a_loop_never_ends_by_itself(engine, scene):
    emitter = scene.play(add_dc(scene))
    ticks(engine, 20)
    assert why(emitter) == ("mixed", "none")
