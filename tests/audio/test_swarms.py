"""Thousands of events as one sound."""

import numpy as np
import pytest
from pytest import approx

from earful import Curve, Layer, Rolloff, SwarmGrid
from support import RATE, reference, signals
from support.driving import TICK, add, add_dc, advance, heard, settle, ticks, why
from support.measure import assert_close, assert_silent, assert_smooth, db, from_db, rms

LEFT, RIGHT = (-1, 0, 0), (1, 0, 0)


def play_swarm(scene, points, weights=None, *, sound=None, **options):
    swarm = scene.play_swarm(sound or add_dc(scene), **options)
    swarm.set_points(points, weights)
    return swarm


def add_noise(scene, channels=1, **options):
    return add(scene, signals.noise((RATE // 2, channels)), loop=True, **options)


@pytest.mark.parametrize("layout", ["mono", "stereo", "7.1"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rolloff": Rolloff.linear(2, 9), "spread": 0.5},
        {"rolloff": Rolloff.exponential(factor=2, silent_at=5.2)},
        {"rolloff": Rolloff.custom(Curve([(0, 1), (8, 0.1)]))},
        {"pan": False},
        {"attenuate": False},
    ],
    ids=["inverse", "linear with spread", "exponential", "custom", "not panned", "not attenuated"],
)
def test_one_point_is_as_loud_in_each_speaker_as_an_emitter_there(make_engine, layout, options):
    together, alone = make_engine(layout=layout), make_engine(layout=layout)
    swarm = together.scene.play_swarm(add_dc(together.scene, **options))
    emitter = alone.scene.play(add_dc(alone.scene, **options), (0, 0, 0))
    for engine in (together, alone):
        engine.scene.set_listener((0, 0, 0), yaw=25)
    for position in [(3, 0, -4), (-0.3, 0.2, 0.1), (0, 0, 0), (-1, 2, 2)]:
        swarm.set_points([position])
        emitter.position = position
        assert_close(ticks(together, 30)[-1] ** 2, settle(alone) ** 2, 2e-5)


def test_a_large_far_cluster_does_not_pull_the_sound_away(engine, scene):
    swarm = play_swarm(scene, [(-2, 0, 0)] * 10 + [(100, 0, 0)] * 1000, saturation=100)
    assert_close(settle(engine), [0.158, 0.0316], 2e-4)
    info = swarm.swarm_info()
    assert (info.points, info.intensity) == (1010, approx(np.sqrt(0.026), rel=1e-4))
    assert info.centre == approx(((2.5 * -2 + 0.1 * 100) / 2.6, 0, 0), abs=1e-3)


@pytest.mark.parametrize("layout", reference.LAYOUTS)
@pytest.mark.parametrize(("count", "saturation"), [(3, 1), (17, 0.01), (501, 50)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_levels_follow_the_power_sum(make_engine, layout, count, saturation, dtype):
    engine, rng, origin = make_engine(layout=layout), np.random.default_rng(count), (1e7, 0, -1e7)
    points, weights = rng.normal((2, 0, -1), 5, (count, 3)).astype(dtype), rng.uniform(0, 2, count)
    engine.scene.set_listener(origin)
    engine.scene.play_swarm(add_dc(engine.scene), saturation=saturation).set_points(points, weights, origin=origin)
    assert_close(settle(engine), reference.swarm(points, weights, saturation=saturation, layout=layout), 1e-4)


def test_a_million_points_lose_nothing_to_rounding(engine, scene):
    play_swarm(scene, np.tile(np.float32([30, 0, 0]), (1_000_000, 1)), saturation=10_000, max_points=1_000_000)
    assert advance(engine, 2048)[-1, 1] == approx(1 / 3, rel=1e-3)


def test_each_of_two_far_listeners_hears_its_own_cluster(engine, scene):
    listeners, points = [(0, 0, 0), (100, 0, 0)], [(-2, 0, 0)] * 10 + [(103, 0, 0)] * 10
    scene.set_listener(listeners[1], index=1)
    play_swarm(scene, points, saturation=20)
    levels = settle(engine)
    assert_close(levels, reference.swarm(points, np.ones(20), listeners, 20), 1e-3)
    for listener in listeners:
        assert np.hypot(*levels) >= np.hypot(*reference.swarm(points, np.ones(20), [listener], 20))


@pytest.mark.parametrize(("layout", "channels"), [("stereo", 1), ("stereo", 2), ("quad", 1), ("7.1", 1)])
def test_points_all_round_fill_every_speaker_with_a_signal_of_its_own(make_engine, layout, channels):
    engine = make_engine(layout=layout)
    points = [reference.at_azimuth(angle) for angle in reference.SPEAKERS[layout] if angle is not None]
    swarm = play_swarm(engine.scene, points, sound=add_noise(engine.scene, channels))
    output = ticks(engine, 40)[10 * TICK :]
    output = np.delete(output, 3, axis=1) if layout == "7.1" else output
    assert_close(db(rms(output) * np.sqrt(3 * channels * len(points))), 0, 0.5)
    assert np.abs(np.corrcoef(output.T) - np.eye(len(points))).max() < 0.3
    assert engine.scene.stats().voices == 1
    assert swarm.swarm_info().envelopment > 0.7


def test_a_cluster_in_one_direction_stays_a_point(engine, scene):
    swarm = play_swarm(scene, np.random.default_rng(9).normal((0, 0, -20), 0.2, (50, 3)), sound=add_noise(scene))
    assert np.corrcoef(ticks(engine, 20).T)[0, 1] > 0.95
    assert swarm.swarm_info().envelopment < 0.05


def test_being_surrounded_comes_and_goes_with_no_click_and_no_dip(engine, scene):
    def part_and_join(swarm):
        azimuths = 90 * np.sin(np.linspace(0, np.pi, 120)) ** 2
        return ticks(engine, 120, lambda t: swarm.set_points([reference.at_azimuth(s * azimuths[t]) for s in (-1, 1)]))

    hum = scene.play_swarm(add(scene, signals.sine(7), loop=True))
    assert_smooth(part_and_join(hum))
    hum.stop()
    hiss = part_and_join(scene.play_swarm(add_noise(scene)))
    assert_close(db(np.sqrt(6) * rms(hiss.reshape(120, -1).T)[2:]), 0, 1)


def test_a_swarm_fades_in_with_its_points_and_out_without_them(engine, scene):
    swarm = scene.play_swarm(add_dc(scene))
    pieces = [advance(engine)]
    for points in ([LEFT], [RIGHT] * 500, [LEFT, RIGHT], np.empty((0, 3))):
        swarm.set_points(points)
        pieces.append(ticks(engine, 30))
    assert_smooth(*pieces)
    assert_silent([pieces[0], pieces[-1][-TICK:]])
    assert (why(swarm), scene.stats().voices) == (("virtual", "out_of_range"), 0)


def test_a_swarm_loops_even_a_one_shot_sound(engine, scene):
    play_swarm(scene, [RIGHT], sound=add(scene, np.ones(100)))
    assert_close(settle(engine), [0, 1], 2e-4)


def test_points_of_no_weight_are_silent(engine, scene):
    swarm = play_swarm(scene, [LEFT, RIGHT], [0, 0])
    assert_silent(ticks(engine, 2))
    info = swarm.swarm_info()
    assert np.isfinite([*info.centre, info.envelopment]).all()


def test_points_stay_put_while_the_listener_moves(engine, scene):
    play_swarm(scene, [RIGHT])
    advance(engine)
    scene.set_listener((5, 0, 0))
    assert_close(settle(engine), [0.25, 0], 2e-4)


def test_a_swarm_ranks_ducks_and_pauses_like_any_emitter(make_engine):
    engine = make_engine(layout="mono", max_voices=2)
    scene = engine.scene
    weather, speech = scene.add_bus("weather"), scene.add_bus("speech")
    scene.duck(weather, by=speech, depth_db=-6, attack=0)
    swarm = play_swarm(scene, [(2, 0, 0)], sound=add_dc(scene, bus=weather))
    line = scene.play(add_dc(scene, bus=speech))
    assert_close(settle(engine), 1 + 0.5 * from_db(-6), 1e-5)
    rival = scene.play(add_dc(scene), gain=0.35)
    advance(engine)
    assert (heard(scene), why(swarm)) == ({line.id, rival.id}, ("virtual", "outranked"))
    swarm.set_points([(2, 0, 0)] * 4)
    advance(engine)
    assert heard(scene) == {line.id, swarm.id}
    weather.pause()
    assert_close(settle(engine), 1.35)


@pytest.mark.parametrize("intensity", [0.1, 0.5, 1])
def test_intensity_can_drive_a_blend(engine, scene, intensity):
    drizzle = Layer(add_dc(scene), "intensity", fade_out=(0.2, 0.8))
    downpour = Layer(add_dc(scene, gain=3), "intensity", fade_in=(0.2, 0.8))
    play_swarm(scene, [RIGHT], [intensity**2], sound=scene.add_blend([drizzle, downpour]))
    angle = np.interp(intensity, [0.2, 0.8], [0, np.pi / 2])
    assert settle(engine)[1] == approx(intensity * (np.cos(angle) + 3 * np.sin(angle)), rel=1e-4)


def test_a_grid_keeps_a_total_weight_and_a_mean_for_each_chunk():
    rng, grid = np.random.default_rng(10), SwarmGrid(32)
    for _ in range(2):
        events, weights = rng.uniform(-70, 70, (2000, 3)) + np.array([1e7, 0, 0]), rng.uniform(0.1, 2, 2000)
        grid.clear()
        assert all(grid.add(event, weight) for event, weight in zip(events, weights, strict=True))
        chunks, owners = np.unique(np.floor(events / 32), axis=0, return_inverse=True)
        order = np.lexsort(np.floor(grid.positions / 32).T[::-1])
        members = [owners.ravel() == chunk for chunk in range(len(chunks))]
        assert grid.weights[order] == approx([weights[inside].sum() for inside in members], rel=1e-5)
        assert_close(grid.positions[order], [np.average(events[i], axis=0, weights=weights[i]) for i in members], 1e-5)


def test_a_full_grid_refuses_new_chunks_and_still_adds_to_the_old():
    grid = SwarmGrid(1, max_chunks=2)
    assert [grid.add((x, 0, 0)) for x in (0.5, -0.5, 1.5, 0.25)] == [True, True, False, True]
    assert sorted(grid.weights) == [1, 2]


def test_a_grid_sounds_like_its_events(engine, scene):
    events, grid = np.random.default_rng(11).uniform((20, 0, -40), (60, 0, 40), (1000, 3)), SwarmGrid(4)
    for event in events:
        grid.add(event)
    play_swarm(scene, grid)
    assert settle(engine) == approx(reference.swarm(events, np.ones(1000)), rel=0.02)


def test_a_swarm_stands_at_the_point_that_brings_the_most_power(mono):
    rng = np.random.default_rng(0)
    swarm = mono.scene.play_swarm(add_dc(mono.scene))
    ears = np.array([(0, 0, 0), (60, 0, 0)])
    mono.scene.set_listener(ears[1], index=1)
    for count in (1, 17, 300, 5000):
        points, weights = rng.uniform(-100, 100, (count, 3)), rng.uniform(0, 1, count)
        swarm.set_points(points, weights)
        mono.scene.update(0.01)
        distances = np.linalg.norm(points[:, None] - ears, axis=2).min(axis=1)
        assert_close(swarm.position, points[np.argmax(weights / np.maximum(distances, 1) ** 2)], 1e-4)


@pytest.mark.parametrize("count", [4, 100, 4000])
def test_a_wall_takes_away_only_the_power_of_the_points_behind_it(mono, count):
    """A quarter of the power comes from behind a wall that lets 0.3 of the gain through."""
    mono.scene.occlusion.provider = lambda source, listener: float(source[0] > 0)
    points = [(-2, 0, 0)] * (count // 2) + [(4, 0, 0)] * (count // 2)
    play_swarm(mono.scene, points, [3] * (count // 2) + [4] * (count // 2), saturation=count)
    assert_close(ticks(mono, 80)[-20 * TICK :], np.sqrt(3 / 2**2 / 2 + 0.3**2 * 4 / 4**2 / 2), 1e-4)
