"""The look-ahead limiter and the meters."""

import numpy as np
import pytest
from pytest import approx

from support import RATE, signals
from support.driving import add, add_dc, add_tone, advance, ticks
from support.measure import assert_close, assert_silent, rms, sinad_db, sounding

BURSTS = signals.noise((4000, 8)) * np.repeat(10.0 ** np.random.default_rng(7).uniform(-2, 3, 100), 40)[:, None]
SPIKES = np.where(signals.noise((4000, 8), 1) > 0.998, 1e6, 0.01) * np.sign(signals.noise((4000, 8), 2))
SWELL = np.geomspace(0.1, 1e4, 4000)[:, None] * np.ones(8)


@pytest.mark.parametrize("samples", [BURSTS, SPIKES, SWELL, SWELL[::-1]], ids=["bursts", "spikes", "swell", "decay"])
@pytest.mark.parametrize(
    ("layout", "ceiling", "block_frames"), [("mono", 1, 64), ("stereo", 0.3, 128), ("7.1", 0.001, 512)]
)
def test_no_sample_passes_the_ceiling(make_engine, samples, layout, ceiling, block_frames):
    engine = make_engine(layout=layout, output_limiter=True, limiter_ceiling=ceiling, block_frames=block_frames)
    engine.scene.play(add(engine.scene, samples[:, : engine.channels], loop=True))
    assert 0.7 * ceiling < np.abs(ticks(engine, 16)).max() <= np.float32(ceiling)


@pytest.mark.parametrize("sample_rate", [8000, RATE, 192_000])
def test_below_the_ceiling_the_limiter_only_delays_by_its_latency(make_engine, sample_rate):
    engine, samples = make_engine(output_limiter=True, sample_rate=sample_rate), signals.noise((3000, 2))
    engine.scene.play(add(engine.scene, samples, rate=sample_rate))
    latency = engine.latency_frames
    assert 0 < latency <= 0.02 * sample_rate
    assert_close(advance(engine, 3000 + latency), np.pad(samples, [(latency, 0), (0, 0)]), 0)


def test_without_the_limiter_nothing_is_delayed_or_clipped(mono):
    mono.scene.play(add_dc(mono.scene), gain=5)
    assert mono.latency_frames == 0
    assert_close(advance(mono), 5)


@pytest.mark.parametrize("hz", [100, 1000])
def test_a_loud_tone_is_turned_down_and_not_clipped(make_engine, hz):
    engine = make_engine(output_limiter=True)
    engine.scene.play(add_tone(engine.scene, hz), (1, 0, -1), gain=10)
    left, right = ticks(engine, 30)[-4800:].T
    assert sinad_db(right, hz) > 35  # hard clipping gives 9
    assert right.max() > 0.9
    assert rms(left) / rms(right) == approx(np.tan((1 - np.sqrt(0.5)) * np.pi / 4), rel=1e-4)


def test_after_a_blast_the_limiter_lets_go_completely(make_engine):
    engine = make_engine(layout="mono", output_limiter=True)
    engine.scene.play(add_dc(engine.scene), gain=0.25)
    engine.scene.play(add(engine.scene, np.ones(100)), gain=50)
    output = advance(engine, 3 * RATE)[:, 0]
    assert output[engine.latency_frames + 200] < 0.05
    assert np.abs(np.diff(output[engine.latency_frames + 200 :])).max() < 0.0025
    assert_close(output[-100:], 0.25, 0)


def test_a_scheduled_start_is_late_by_exactly_the_latency(make_engine):
    engine = make_engine(output_limiter=True)
    engine.scene.play(add_dc(engine.scene), at_frame=1001)
    assert sounding(ticks(engine, 5))[0] == 1001 + engine.latency_frames


@pytest.mark.parametrize("layout", ["mono", "stereo", "5.1"])
@pytest.mark.parametrize("output_limiter", [False, True])
def test_the_meters_measure_the_output_since_they_were_last_read(make_engine, layout, output_limiter):
    engine = make_engine(layout=layout, output_limiter=output_limiter)
    samples = signals.noise((RATE, engine.channels)) * np.linspace(2, 0.1, engine.channels)
    emitter = engine.scene.play(add(engine.scene, samples - 0.05))
    for gain, count in [(1, 20), (0.01, 2), (0.01, 5)]:
        emitter.gain = gain
        output, meters = ticks(engine, count), engine.read_meters()
        assert meters.frames == len(output)
        assert meters.peak == approx(np.abs(output).max(axis=0))
        assert meters.rms == approx(rms(output), rel=1e-4)
        assert 0 < meters.longest_render_seconds <= meters.render_seconds
        assert meters.load == approx(meters.render_seconds * RATE / len(output))
    idle = engine.read_meters()
    assert_silent([*idle.peak, *idle.rms, idle.frames, idle.load])
