"""How level falls with distance."""

import numpy as np
import pytest
from pytest import approx

from earful import Curve, Rolloff, Screen
from support import openal, reference
from support.driving import add_dc, advance, settle, ticks
from support.measure import assert_close, assert_silent, assert_smooth
from support.reference import CENTRE

MODELS = [
    ("inverse", {}),
    ("inverse", {"min_distance": 3, "max_distance": 50, "factor": 2.5}),
    ("inverse", {"factor": 0}),
    ("linear", {"min_distance": 1, "max_distance": 40}),
    ("linear", {"min_distance": 2, "max_distance": 30, "factor": 0.5}),
    ("linear", {"min_distance": 2, "max_distance": 30, "factor": 3}),
    ("exponential", {}),
    ("exponential", {"min_distance": 0.5, "max_distance": 60, "factor": 1.7}),
    ("exponential", {"min_distance": 4, "factor": 0.3}),
]
FADING_MODELS = [("inverse", {"silent_at": 50}), ("exponential", {"factor": 0.5, "max_distance": 20, "silent_at": 50})]
DISTANCES = [0.25, 1, 2.5, 7, 29, 46, 49.5, 75]


def gains_ahead(engine, sound, distances):
    """What a mono engine renders of one emitter as it visits each distance."""
    emitter = engine.scene.play(sound, (0, 0, 0))
    gains = []
    for distance in distances:
        emitter.position = (0, 0, -distance)
        gains.append(settle(engine)[0])
    emitter.stop()
    return np.array(gains)


@pytest.mark.parametrize(("model", "options"), MODELS + FADING_MODELS, ids=str)
def test_rendered_level_follows_the_formula(make_engine, model, options):
    engine = make_engine(layout="mono")
    sound = add_dc(engine.scene, rolloff=getattr(Rolloff, model)(**options))
    assert gains_ahead(engine, sound, DISTANCES) == approx(reference.rolloff(model, DISTANCES, **options), rel=2e-5)


@pytest.mark.parametrize(("model", "options"), MODELS, ids=str)
def test_rendered_level_matches_openal(make_engine, model, options):
    engine = make_engine(layout="mono")
    sound = add_dc(engine.scene, rolloff=getattr(Rolloff, model)(**options))
    expected = [openal.gain((0, 0, -distance), model=model, **options) for distance in DISTANCES]
    assert gains_ahead(engine, sound, DISTANCES) == approx(expected, rel=1e-4)


@pytest.mark.parametrize(("model", "options"), MODELS + FADING_MODELS, ids=str)
def test_gain_of_an_array_follows_the_formula_from_zero_to_far_away(isa, model, options):
    distances = np.append(0, np.geomspace(1e-3, 1e9, 1000)).astype(np.float32).reshape(7, 11, 13)
    gains = getattr(Rolloff, model)(**options).gain(distances, isa=isa)
    assert gains == approx(reference.rolloff(model, distances, **options), rel=2e-5, abs=1e-6)


@pytest.mark.parametrize(
    "points", [[(5, 0.5)], [(2, 1), (10, 0.2), (30, 1.5), (48, 0)], [(x / 3, (x % 5) / 4) for x in range(256)]], ids=len
)
def test_a_custom_curve_is_straight_between_its_points_and_flat_outside(make_engine, points):
    engine = make_engine(layout="mono")
    sound = add_dc(engine.scene, rolloff=Rolloff.custom(Curve(points)))
    assert_close(gains_ahead(engine, sound, DISTANCES), reference.curve(points, DISTANCES), 2e-5)


def test_neighbouring_emitters_each_keep_their_own_model(make_engine):
    scene = make_engine(max_voices=256).scene
    rng = np.random.default_rng(1)
    sounds = [add_dc(scene, rolloff=getattr(Rolloff, model)(**options)) for model, options in MODELS + FADING_MODELS]
    expected = {}
    for choice, distance in zip(rng.integers(len(sounds), size=203), rng.uniform(0, 11, 203), strict=True):
        model, options = (MODELS + FADING_MODELS)[choice]
        expected[scene.play(sounds[choice], (distance, 0, 0)).id] = reference.rolloff(model, distance, **options)
    scene.update(0.01)
    assert {voice.emitter.id: voice.gain for voice in scene.voices()} == approx(expected, rel=1e-4)


@pytest.mark.parametrize("options", [{"rolloff": Rolloff.none()}, {"attenuate": False}], ids=["none", "attenuate"])
def test_a_sound_can_be_panned_without_being_attenuated(engine, scene, options):
    scene.play(add_dc(scene, **options), reference.at_azimuth(30, 1000))
    assert_close(settle(engine), reference.stereo(0.5))


def test_the_level_holds_beyond_the_maximum_distance(engine, scene):
    scene.play(add_dc(scene, rolloff=Rolloff.inverse(max_distance=50)), (500, 0, 0))
    assert_close(settle(engine), [0, 0.02])


@pytest.mark.parametrize("distance", [50, 500])
def test_from_silent_at_on_a_sound_is_exactly_zero_and_takes_no_voice(engine, scene, distance):
    scene.play(add_dc(scene, rolloff=Rolloff.inverse(max_distance=50, silent_at=50)), (distance, 0, 0))
    assert_silent(advance(engine))
    assert scene.stats().voices == 0


def test_walking_out_of_range_leaves_no_step(engine, scene):
    emitter = scene.play(add_dc(scene, rolloff=Rolloff.inverse(silent_at=50)), (40, 0, 0))
    output = ticks(engine, 60, lambda tick: setattr(emitter, "position", (40 + tick / 4, 0, 0)))
    assert_smooth(output)
    assert_silent(output[-512:])


def test_a_scene_ten_thousand_kilometres_away_sounds_the_same(engine, scene):
    far, offset = np.array([1e7, -1e7, 1e7]) + 0.123, np.array([1.37, 0.21, -2.11])
    scene.set_listener(far)
    scene.play(add_dc(scene), far + offset)
    assert_close(settle(engine), reference.pan(offset) / np.linalg.norm(offset))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_emitters_move_in_bulk_relative_to_an_origin(engine, scene, dtype):
    origin = (1e7, 0, -1e7)
    offsets = np.random.default_rng(2).uniform(-20, 20, (37, 3)).astype(dtype)
    sound = add_dc(scene)
    emitters = [scene.play(sound, (0, 0, 0)) for _ in offsets]
    emitters[5].stop()
    advance(engine)
    scene.set_listener(origin)
    scene.set_positions(np.array([emitter.id for emitter in emitters], np.uint64), offsets, origin=origin)
    expected = sum(reference.pan(offset) / np.linalg.norm(offset) for offset in np.delete(offsets, 5, axis=0))
    assert_close(settle(engine), expected, 1e-5)


def test_a_2d_game_keeps_its_tuning_in_screen_coordinates(engine, scene):
    screen = Screen(listener_height=300)
    assert screen.distance(200) == approx(np.hypot(200, 300))
    scene.set_listener(screen.listener_position(640, 360))
    sound = add_dc(scene, rolloff=Rolloff.inverse(min_distance=screen.distance(200), factor=8))
    emitter = scene.play(sound, screen.position(640, 360))
    frames = {}
    for distance in (0, 200, 300, 400, 600, 1000):
        emitter.position = screen.position(640 + distance, 360)
        frames[distance] = settle(engine)
    assert_close([np.hypot(*frame) for frame in frames.values()], [1, 1, 0.41432, 0.24426, 0.12684, 0.06186], 1e-5)
    assert_close(frames[0], CENTRE)
    assert_close(frames[400], [0.03821, 0.24125], 1e-5)


def test_the_top_of_the_screen_is_ahead(make_engine):
    engine, screen = make_engine(layout="quad"), Screen(listener_height=0)
    engine.scene.set_listener(screen.listener_position(100, 100))
    engine.scene.play(add_dc(engine.scene, rolloff=Rolloff.none()), screen.position(110, 90))
    assert_close(settle(engine) ** 2, [0, 1, 0, 0], 1e-5)
    assert tuple(screen.vector(3, -4)) == (3, 0, -4)
