"""Directional sources, and the pitch of moving ones."""

import numpy as np
import pytest
from pytest import approx

from earful import Cone, Rolloff
from support import RATE, openal, reference, signals
from support.driving import TICK, add, add_dc, add_tone, advance, settle, ticks
from support.measure import assert_close, assert_smooth, frequency
from support.reference import SPEED_OF_SOUND

TENTH = SPEED_OF_SOUND / 10
AHEAD = (0, 0, -10)


def pitch_heard(engine):
    settle(engine)
    return frequency(ticks(engine, 12)[:, 0])


@pytest.mark.parametrize(
    "cone", [(60, 180, 0.25), (0, 360, 0.01), (90, 90, 0.5), (360, 360, 0), (10, 40, 0.1)], ids=str
)
def test_a_cone_follows_the_formula_and_openal(make_engine, cone):
    engine, position = make_engine(layout="mono"), np.array([0.0, 0, -2])
    emitter = engine.scene.play(add_dc(engine.scene, cone=Cone(*cone)), position)
    options = dict(zip(["inner_angle", "outer_angle", "outer_gain"], cone, strict=True))
    for angle in np.radians([0, 3, 12, 29, 44, 46, 75, 120, 179]):
        emitter.direction = direction = 7 * np.array([0.6 * np.sin(angle), 0.8 * np.sin(angle), np.cos(angle)])
        level = settle(engine)[0]
        assert level == approx(reference.cone(direction, -position, *cone) / 2, abs=3e-4)
        assert level == approx(openal.gain(position, direction=direction, **options), abs=3e-4)


def test_cones_hold_for_any_direction_and_place(make_engine):
    scene, rng = make_engine(max_voices=128).scene, np.random.default_rng(4)
    scene.set_listener(listener := rng.normal(size=3))
    sound = add_dc(scene, cone=Cone(40, 300, 0.1))
    emitters = [(scene.play(sound, at, direction=to), at, to) for at, to in rng.normal(size=(101, 2, 3))]
    scene.update(0.01)
    expected = [reference.cone(to, listener - at, 40, 300, 0.1) for _, at, to in emitters]
    assert_close([emitter.info().cone_gain for emitter, _, _ in emitters], expected, 2e-4)


@pytest.mark.parametrize("direction", [None, (0, 0, 0)])
def test_an_emitter_without_a_direction_ignores_its_cone(engine, scene, direction):
    emitter = scene.play(add_dc(scene, cone=Cone(30, 60, 0.1)), (1, 0, 0), direction=(1, 0, 0))
    assert_close(settle(engine), [0, 0.1])
    emitter.direction = direction
    assert_close(settle(engine), [0, 1])


def test_a_listener_at_the_tip_of_a_cone_is_inside_it(engine, scene):
    scene.play(add_dc(scene, cone=Cone(30, 60, 0)), (0, 0, 0), direction=(1, 0, 0))
    assert_close(settle(engine), reference.CENTRE)


@pytest.mark.parametrize(
    ("source", "listener", "hz"),
    [(TENTH, 0, 1111.11), (0, -TENTH, 1100), (TENTH, TENTH, 1000), (-TENTH, 0, 909.09), (0, TENTH, 900)],
    ids=["source approaches", "listener approaches", "together", "source recedes", "listener recedes"],
)
def test_motion_along_the_line_shifts_a_tone(engine, scene, source, listener, hz):
    scene.set_listener((0, 0, 0), velocity=(0, 0, listener))
    scene.play(add_tone(scene, 1000), AHEAD, velocity=(0, 0, source))
    assert pitch_heard(engine) == approx(hz, abs=0.02)


@pytest.mark.parametrize("factor", [0, 0.5, 1, 2])
def test_doppler_follows_the_formula_and_openal(engine, scene, factor):
    sound = add_tone(scene, 1000, doppler=factor)
    for position, velocity, listener_velocity in np.random.default_rng(5).uniform(-40, 40, (3, 3, 3)):
        scene.set_listener((0, 0, 0), velocity=listener_velocity)
        emitter = scene.play(sound, position, velocity=velocity)
        hz = pitch_heard(engine)
        emitter.stop()
        assert hz == approx(1000 * reference.doppler(-position, velocity, listener_velocity, factor), abs=0.02)
        motion = {"velocity": velocity, "listener_velocity": listener_velocity, "doppler": factor}
        # OpenAL Soft 1.19 keeps 12 bits of a step's fraction.
        assert hz == approx(frequency(openal.render(signals.sine(1000), position, **motion)), abs=0.3)


def test_doppler_multiplies_the_pitch(engine, scene):
    emitter = scene.play(add_tone(scene, 1000, pitch=0.5), AHEAD, pitch=3)
    emitter.velocity = (0, 0, TENTH)
    assert pitch_heard(engine) == approx(1500 / 0.9, abs=0.05)
    assert emitter.info().doppler == approx(1 / 0.9)
    assert scene.voices()[0].pitch == approx(1.5 / 0.9)


def test_a_teleport_changes_no_pitch(engine, scene):
    emitter = scene.play(add_tone(scene, 1000), AHEAD)
    output = ticks(engine, 12, lambda tick: setattr(emitter, "position", (0, 0, -1000 if tick % 2 else -10)))
    assert frequency(output[:, 0]) == approx(1000, abs=0.05)


@pytest.mark.parametrize(
    ("source", "listener", "hz"), [(0.9, 0, 4000), (1, 0, 4000), (50, 0, 4000), (-50, 0, 250), (0, 1, 250), (0, 9, 250)]
)
def test_near_and_past_the_speed_of_sound_the_shift_stops_at_two_octaves(engine, scene, source, listener, hz):
    scene.set_listener((0, 0, 0), velocity=(0, 0, listener * SPEED_OF_SOUND))
    scene.play(add_tone(scene, 1000), AHEAD, velocity=(0, 0, source * SPEED_OF_SOUND))
    assert pitch_heard(engine) == approx(hz, rel=1e-3)


@pytest.mark.parametrize("position", [None, (0, 0, 0)])
def test_a_sound_with_no_line_to_the_listener_has_no_doppler(engine, scene, position):
    scene.set_listener((0, 0, 0), velocity=(10, 20, 30))
    scene.play(add_tone(scene, 1000), position, velocity=(50, 0, 50))
    assert pitch_heard(engine) == approx(1000, abs=0.02)


def test_a_change_of_pitch_glides_and_keeps_the_phase(make_engine):
    engine = make_engine(layout="mono", resampler="linear")
    emitter = engine.scene.play(add(engine.scene, signals.counter(8000)))
    before = advance(engine)
    emitter.pitch = 2
    speed = np.diff(np.concatenate([before, ticks(engine, 3)])[:, 0])
    assert_close(speed[:511], 1)
    assert_close(speed[1030:], 2, 1e-3)
    assert -2e-3 < np.diff(speed).min() <= np.diff(speed).max() < 0.26  # a quarter of the way in each of four blocks


def test_a_fly_by_does_not_click(engine, scene):
    emitter = scene.play(add_tone(scene, 20), (-30, 0, -1), velocity=(100, 0, 0))
    assert_smooth(ticks(engine, 60, lambda tick: setattr(emitter, "position", (tick - 30, 0, -1))), level=1)


@pytest.mark.parametrize("loop", [False, True])
def test_doppler_does_not_count_for_the_time_that_an_emitter_was_virtual(mono, loop):
    line = add(mono.scene, np.ones(10 * RATE), loop=loop, rolloff=Rolloff.linear(1, 40))
    emitter = mono.scene.play(line, (0, 0, -100))
    ticks(mono, 750)
    emitter.position, emitter.velocity = (0, 0, -39), (0, 0, 30)
    advance(mono)
    assert emitter.info().cursor_frames == approx(750 * TICK + TICK * 343.3 / (343.3 - 30), abs=2)
