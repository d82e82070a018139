"""Shaped, scheduled and cancelled fades, and delayed starts."""

import numpy as np
import pytest
from pytest import approx

import earful
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, ticks, why
from support.kinds import KINDS, add_kind, start
from support.measure import assert_close, assert_silent, assert_smooth, sounding


def progress(frames, start, length):
    return np.clip((np.arange(frames) - start) / length, 0, 1)


def playing(engine, **options):
    emitter = engine.scene.play(add_dc(engine.scene), **options)
    advance(engine)
    return emitter


@pytest.mark.parametrize("frames", [480, 3001])
def test_equal_power_fades_are_quarter_sines_whose_powers_sum_to_one(engine, scene, frames):
    old = playing(engine, position=(-1, 0, 0))
    old.stop(frames / RATE, shape="equal_power", at_frame=TICK + 333)
    scene.play(add_dc(scene), (1, 0, 0), fade_in=frames / RATE, fade_shape="equal_power", at_frame=TICK + 333)
    output, angle = ticks(engine, 8), np.pi / 2 * progress(4096, 333, frames)
    assert_close(output, np.stack([np.cos(angle), np.sin(angle)], 1), 1e-5)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (0.3, 0.8), (0.5, 4)])
def test_an_equal_power_fade_between_any_gains_and_its_reverse_keep_the_power(engine, scene, low, high):
    left, right = (scene.play(add_dc(scene), (x, 0, 0), gain=gain) for x, gain in [(-1, high), (1, max(low, 1e-3))])
    advance(engine)
    left.fade_to(low, 3000 / RATE, shape="equal_power")
    right.fade_to(high, 3000 / RATE, shape="equal_power")
    output = ticks(engine, 8)
    assert_close(np.sum(output**2, axis=1), low**2 + high**2, 1e-4)
    assert np.diff(output[:, 1]).min() > -1e-6
    assert_close(output[-1], [low, high], 1e-5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", ["linear", "equal_power"])
@pytest.mark.parametrize("call", ["fade_to", "stop"])
def test_every_kind_fades_on_its_frame_and_in_its_shape(kind, shape, call):
    engine = earful.Engine(layout="mono")
    emitter = start(engine.scene, kind)
    before = ticks(engine, 80)
    getattr(emitter, call)(*[0] * (call == "fade_to"), 2000 / RATE, shape=shape, at_frame=len(before) + 1111)
    gone = progress(4096, 1111, 2000)
    expected = 1 - gone if shape == "linear" else np.cos(np.pi / 2 * gone)
    assert_close(ticks(engine, 8)[:, 0] / before[-1], expected, 1e-3)


def test_the_scene_knows_where_an_equal_power_fade_has_come_to():
    engine = earful.Engine(layout="mono")
    emitter = engine.scene.play(add_dc(engine.scene), fade_in=2048 / RATE, fade_shape="equal_power")
    ticks(engine, 2)
    engine.scene.update(0)
    assert emitter.info().emitter_gain == approx(np.sqrt(0.5), abs=1e-5)
    emitter.fade_to(0, 1000 / RATE)
    assert_close(ticks(engine, 2)[:, 0], np.sqrt(0.5) * (1 - progress(1024, 0, 1000)), 1e-5)


def test_a_scheduled_fade_up_from_silence_has_its_voice_in_time():
    engine = earful.Engine(layout="mono")
    playing(engine, gain=0).fade_to(1, 1000 / RATE, at_frame=20_000)
    assert_close(ticks(engine, 44)[:, 0], progress(44 * TICK, 20_000 - TICK, 1000), 1e-5)


def test_a_fade_that_is_scheduled_late_joins_smoothly_where_it_would_be():
    engine = earful.Engine(layout="mono")
    emitter = playing(engine)
    before = ticks(engine, 7)
    emitter.fade_to(0, 8192 / RATE, at_frame=1024)
    after = ticks(engine, 8)
    assert_smooth(before, after)
    assert_close(after[2048:, 0], 1 - progress(4096, -3072, 8192)[2048:], 1e-5)


def test_a_pause_puts_off_a_scheduled_fade():
    engine = earful.Engine(layout="mono")
    emitter = playing(engine)
    emitter.fade_to(0.5, 1000 / RATE, at_frame=TICK + 2000)
    emitter.pause()
    ticks(engine, 20)
    emitter.resume()
    assert_close(ticks(engine, 8)[TICK:, 0], 1 - 0.5 * progress(4096, 2000, 1000)[TICK:], 1e-5)


@pytest.mark.parametrize("kind", KINDS[:3])
@pytest.mark.parametrize("stall", [0, 5000])
@pytest.mark.parametrize("delay", [1, 777, 20_000])
def test_a_delay_counts_from_when_the_sound_would_have_started_and_is_never_late(kind, stall, delay):
    def render(frames):
        engine = earful.Engine(layout="mono")
        advance(engine)
        engine.scene.play(add_kind(engine.scene, kind, signals.noise(1000)), delay=frames / RATE)
        engine.render(stall // 128 * 128)  # the mixer runs on before the game's update
        return ticks(engine, 44)[:, 0]

    at_once, delayed = render(0), render(delay)
    if kind == "stream":  # which starts between two blocks
        assert 0 <= sounding(delayed)[0] - sounding(at_once)[0] - delay < 128
    else:
        assert_close(delayed, np.pad(at_once, (delay, 0))[: len(delayed)], 1e-6)


def test_a_delayed_sound_waits_as_scheduled_and_fades_in_from_its_start():
    engine = earful.Engine(layout="mono")
    emitter = engine.scene.play(add_dc(engine.scene), delay=10_000 / RATE, fade_in=1000 / RATE)
    first = ticks(engine, 2)
    assert why(emitter) == ("virtual", "scheduled")
    assert_close(np.concatenate([first, ticks(engine, 22)])[:, 0], progress(24 * TICK, 10_000, 1000), 1e-5)


def test_a_delay_adds_to_a_frame():
    engine = earful.Engine(layout="mono")
    engine.scene.play(add(engine.scene, np.ones(10)), at_frame=1000, delay=500 / RATE)
    assert sounding(ticks(engine, 4)) == (1500, 1510)


def test_a_delay_stands_still_while_its_bus_is_paused():
    engine = earful.Engine(layout="mono")
    engine.scene.master_bus.pause()
    engine.scene.play(add(engine.scene, np.ones(10)), delay=3000 / RATE)
    assert_silent(ticks(engine, 20))
    engine.scene.master_bus.resume()
    assert sounding(ticks(engine, 10)) == (3000, 3010)


def test_a_backend_starts_a_delayed_sound_when_it_is_due():
    backend = earful.SilentBackend()
    scene = earful.Engine(backend=backend).scene
    scene.play(add_dc(scene), delay=0.25)
    started = []
    for _ in range(6):
        scene.update(0.1)
        started.append(len(backend.calls()))
    assert (started[:2], started[-2:]) == ([0, 0], [1, 1])


@pytest.mark.parametrize("kind", KINDS)
def test_cancel_stop_fades_back_from_where_the_stop_had_come(kind):
    engine = earful.Engine(layout="mono")
    emitter = start(engine.scene, kind)
    full = ticks(engine, 80)[-1]
    emitter.stop(4096 / RATE)
    falling = ticks(engine, 4)
    assert emitter.cancel_stop(2000 / RATE)
    output = np.concatenate([falling, ticks(engine, 16)])[:, 0] / full
    assert_close(output, np.interp(np.arange(len(output)), [0, 2048, 4048], [1, 0.5, 1]), 1e-3)
    assert emitter.info().state == "mixed"


@pytest.mark.parametrize("stop", [{"fade": 0.1}, {"at_frame": 3000}], ids=str)
def test_a_stop_that_has_not_begun_is_cancelled_without_a_trace(stop):
    engine = earful.Engine(layout="mono")
    emitter = playing(engine)
    emitter.stop(**stop)
    assert emitter.cancel_stop()
    assert_close(ticks(engine, 16), 1, 0)


def test_a_stop_is_cancelled_smoothly_and_can_be_given_again():
    engine = earful.Engine(layout="mono")
    emitter = playing(engine, gain=0.5)
    emitter.stop(0.05)
    pieces = [ticks(engine, 4)]
    emitter.cancel_stop()
    pieces.append(ticks(engine, 8))
    assert_close(pieces[-1][-1], 0.5)
    emitter.stop(1000 / RATE)
    pieces.append(ticks(engine, 4))
    assert_smooth(*pieces)
    assert_close(pieces[-1][:, 0], 0.5 - 0.5 * progress(2048, 0, 1000), 1e-5)
    assert not emitter.cancel_stop()


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("delay", lambda scene, emitter: scene.play(emitter.sound, delay=-1)),
        ("delay", lambda scene, emitter: scene.play(emitter.sound, delay=np.nan)),
        ("fade_shape", lambda scene, emitter: scene.play(emitter.sound, fade_shape="log")),
        ("shape", lambda scene, emitter: emitter.fade_to(0, 1, shape="log")),
        ("at_frame", lambda scene, emitter: emitter.fade_to(0, 1, at_frame=2**62)),
        ("shape", lambda scene, emitter: emitter.stop(1, shape="log")),
        ("fade", lambda scene, emitter: emitter.cancel_stop(-1)),
    ],
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(name, call):
    engine = earful.Engine(layout="mono")
    emitter = playing(engine)
    with pytest.raises(ValueError, match=name):
        call(engine.scene, emitter)
    assert_close(ticks(engine, 4), 1, 0)


def test_a_stop_takes_its_shape_after_its_fade(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    ticks(mono, 2)
    emitter.stop(2048 / RATE, "equal_power")
    assert_close(ticks(mono, 4)[1024], 0.5**0.5, 2e-3)
