"""What the player hears directly, with no reverbs. The listener faces -Z."""

import gc
import itertools
import math

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Layer, Rolloff, rooms
from rooms.buildings import random_building, two_rooms, walks
from support.driving import add_dc, add_tone, advance, heard, ticks, why
from support.measure import assert_smooth, db, rms

RADIO, EAR = (8, 1, 7), (16, 1, 7)  # 5 m to the jamb and 5 m from it: a detour of 2 m
BY_THE_JAMB = 0.1 / math.sqrt(2)


def attached(house, at=EAR, layout="mono", **options):
    engine = earful.Engine(layout=layout, **options)
    engine.scene.set_listener(at)
    house.attach(engine.scene, reverbs=0)
    return engine


def settled(engine):
    return ticks(engine, 40)[-1]


def in_the_open(offset, gain):
    engine = earful.Engine()
    engine.scene.play(add_dc(engine.scene, attenuate=False), offset, gain=gain)
    return settled(engine)


def test_it_comes_from_the_doorway_from_its_first_block():
    engine = attached(two_rooms()[0], layout="stereo")
    radio = engine.scene.play(add_dc(engine.scene), RADIO)
    assert advance(engine)[100] == approx(in_the_open((-4, 0, -3), BY_THE_JAMB), rel=1e-3)
    info = radio.info()
    assert (info.gain, info.distance, info.distance_gain) == approx((BY_THE_JAMB, 10, 0.1))
    assert info.cutoff_hz == approx(20_000 / (1 + 2 / 1.5), rel=1e-3)


def test_on_headphones_it_comes_from_the_doorway():
    engine = attached(two_rooms()[0], layout="stereo", headphones=True)
    engine.scene.play(add_dc(engine.scene), RADIO)
    ticks(engine, 2)
    assert engine.scene.voices()[0].direction == approx((-0.8, 0, -0.6), abs=1e-3)


def test_a_shut_door_takes_its_loss_and_the_treble():
    house, _, _, door = two_rooms()
    levels = {}
    for door.openness, hz in ((1, 100), (0, 100), (0, 8000)):
        engine = attached(house, (16, 1, 3.5))
        engine.scene.play(add_tone(engine.scene, hz), (8, 1, 3.5))
        levels[door.openness, hz] = db(rms(ticks(engine, 20)[-4800:, 0]) * math.sqrt(2) * 8)
    assert (levels[1, 100], levels[0, 100]) == approx((0, -20), abs=0.05)
    assert levels[0, 8000] < -20 - 23  # two octaves above 2 kHz


@pytest.mark.parametrize("seed", range(4))
def test_the_player_hears_what_a_guard_would(seed):
    rng = np.random.default_rng(seed)
    plan = random_building(rng, per_floor=4)
    listener, rolloff = plan.point(rng), Rolloff.inverse(min_distance=1 + seed)
    engine = attached(plan.house, listener)
    sources = [plan.point(rng) for _ in range(30)]
    emitters = [engine.scene.play(add_dc(engine.scene, rolloff=rolloff), source) for source in sources]
    advance(engine)
    expected = [plan.house.arrival(source, listener, rolloff).gain for source in sources]
    assert db([emitter.info().gain for emitter in emitters]) == approx(db(expected), abs=0.3)


@pytest.mark.parametrize("seed", range(24))
def test_for_a_player_who_walks_through_a_random_building_the_level_and_the_pan_glide(seed):
    rng = np.random.default_rng(seed)
    plan = random_building(rng, per_floor=rng.integers(3, 9), shut=seed % 2 * 0.4)
    for walk in walks(plan, rng, 4):
        source = plan.point(rng)
        places = np.linspace(walk[0], walk[-1], 4 * len(walk) - 3)  # 1.5 m/s at 60 updates a second
        if len(list(itertools.groupby(places, plan.house.room_at))) > 2:
            continue  # it cuts a corner, through two walls
        engine = attached(plan.house, walk[0], "quad")
        radio = engine.scene.play(add_dc(engine.scene), source)
        levels, pans = [], []
        for at in places:
            engine.scene.set_listener(at)
            pan = advance(engine, 800)[-1]
            pans.append(pan / np.linalg.norm(pan))
            levels.append(db(radio.info().gain))
        assert np.abs(np.subtract(levels[4:], levels[:-4])).max() <= 1.5
        # From one speaker to another is 1.41, so that takes at least seven updates.
        assert np.linalg.norm(np.diff(pans, axis=0), axis=1).max() < 0.2


def test_a_slammed_door_a_jump_through_a_wall_and_a_lost_room_make_no_click():
    house, hall, _, door = two_rooms()
    engine = attached(house, (16, 1, 3.5), "stereo")
    radio = engine.scene.play(add_dc(engine.scene), (8, 1, 3.5))
    pieces = [ticks(engine, 5)]
    door.openness = 0
    pieces.append(ticks(engine, 30))
    assert radio.info().gain == approx(0.1 / 8)
    house.remove_portal(door)
    pieces.append(ticks(engine, 30))
    house.remove_room(hall)
    house.add_portal((12, 0, 3), (12, 2, 4))
    pieces.append(ticks(engine, 30))
    assert radio.info().gain == approx(1 / 8)
    assert_smooth(*pieces)


def test_a_reset_takes_a_cut_at_once():
    house, _, _, door = two_rooms()
    engine = attached(house, (16, 1, 3.5))
    radio = engine.scene.play(add_dc(engine.scene), (8, 1, 3.5))
    advance(engine)
    door.openness = 0
    engine.scene.occlusion.reset()
    advance(engine)
    assert radio.info().gain == approx(0.1 / 8)


def test_the_games_own_raycast_and_settings_still_count():
    engine = attached(two_rooms()[0])
    engine.scene.occlusion.provider = lambda source, listener: 1.0 if source[0] > 12 else 0.0
    near = engine.scene.play(add_dc(engine.scene), (18, 1, 7))
    radio = engine.scene.play(add_dc(engine.scene), RADIO, gain=0.5, cutoff_hz=500, distance_scale=2)
    radio.trim = 0.4
    assert settled(engine) == approx(0.3 / 2 + 0.5 * 0.4 * 2 * BY_THE_JAMB, rel=1e-3)
    assert (near.info().blocked, radio.info().cutoff_hz) == approx((1, 500))
    assert (radio.gain, radio.trim, radio.cutoff_hz, radio.path) == (0.5, approx(0.4), 500, None)


def test_only_placed_sounds_of_the_bus_are_touched():
    house, engine = two_rooms()[0], earful.Engine(layout="mono")
    scene = engine.scene
    world = scene.add_bus("world")
    steps = scene.add_bus("steps", world)
    scene.set_listener(EAR)
    house.attach(scene, reverbs=0, bus=world)
    emitters = [
        scene.play(add_dc(scene, bus=steps), RADIO),
        scene.play(add_dc(scene), RADIO, bus=world),
        scene.play(add_dc(scene), RADIO),
        scene.play(add_dc(scene, bus=world), (-8, 0, 0), relative=True),
        scene.play(add_dc(scene, bus=world)),
    ]
    advance(engine)
    assert [emitter.info().gain for emitter in emitters] == approx([BY_THE_JAMB, BY_THE_JAMB, 1 / 8, 1 / 8, 1])


def test_a_crowd_behind_a_wall_does_not_take_the_voice_of_a_far_sound_until_the_door_opens():
    house, _, _, door = two_rooms(openness=0, walkable=False, closed_loss_db=40)
    engine = attached(house, (13, 1, 3.5), max_voices=1)
    hum = add_dc(engine.scene)
    crowd = [engine.scene.play(hum, (11 - 0.005 * k, 1, 3.5)) for k in range(1500)]
    far = engine.scene.play(hum, (19, 1, 7))
    advance(engine)
    assert heard(engine.scene) == {far.id} and why(crowd[0]) == ("virtual", "blocked")
    door.openness = 1
    ticks(engine, 4)
    assert engine.scene.voices()[0].gain == approx(1 / 2, rel=0.3)


def test_a_blend_follows_the_length_of_the_way():
    engine = attached(two_rooms()[0])
    layer = Layer(add_dc(engine.scene), "distance", fade_out=(8.5, 9.5))
    emitter = engine.scene.play(engine.scene.add_blend([layer]), RADIO)
    assert settled(engine) == approx(0)
    emitter.position = (12.5, 1, 7)
    assert settled(engine) == approx(1 / 3.5)


def test_a_swarm_loses_what_lies_behind_the_wall_and_the_rest_comes_from_the_doorway():
    engine = attached(two_rooms()[0], layout="stereo")
    swarm = engine.scene.play_swarm(add_dc(engine.scene))
    swarm.set_points([RADIO])
    left, right = settled(engine)
    assert math.hypot(left, right) == approx(BY_THE_JAMB, rel=1e-2) and right > 0.05 * left

    swarm.set_points([(16, 1, 5), (16, 1, 9)] * 40, [1 / 40] * 80)  # half of them outdoors
    ticks(engine, 40)
    assert swarm.info().gain == approx(1 / 2, rel=0.02)


def test_of_two_listeners_the_one_who_hears_it_best_counts():
    engine = attached(two_rooms(openness=0)[0], (13, 1, 7), "stereo")
    engine.scene.set_listener((5, 1, 7), index=1)
    engine.scene.play(add_dc(engine.scene), (11, 1, 7))
    assert settled(engine) == approx(in_the_open((6, 0, 0), 1 / 6), abs=0.015)


def test_past_its_ways_a_scene_has_a_horizon_and_sounds_fade_toward_it():
    house = rooms.Building()
    for k in range(60):
        house.add_room(str(k), (4 * k, 0, 0), (4 * k + 4, 3, 4), wall_loss_db=120)
    for k in range(1, 60):
        house.add_portal((4 * k, 0, 1), (4 * k, 2, 2))
    engine = attached(house, (2, 1, 1.5))
    house.attach(engine.scene, reverbs=0, ways=16)
    emitters = [engine.scene.play(add_dc(engine.scene), (4 * k + 2, 1, 1.5)) for k in range(1, 30)]
    advance(engine)
    kept = np.array([emitter.info().occlusion_gain for emitter in emitters])
    assert 50 < house.attach_info(engine.scene).horizon < 70
    assert kept[:10] == approx(1) and kept[-1] == 0 and np.diff(kept).min() > -0.3 and np.diff(kept).max() < 1e-6


def test_detaching_and_attaching_anew_leave_nothing_behind():
    house, engine = two_rooms()[0], earful.Engine(layout="mono")
    scene = engine.scene
    scene.set_listener(EAR)
    radio = scene.play(add_dc(scene), RADIO)
    for _ in range(2):
        house.attach(scene, reverbs=3)
        advance(engine)
    assert len(scene.buses()) == 4 and not rooms.Building().detach(scene)
    assert house.detach(scene) and house.attach_info(scene) is None
    assert settled(engine) == approx(1 / 8) and len(scene.buses()) == 1

    house.attach(scene, reverbs=0)
    del house
    gc.collect()
    advance(engine)
    assert radio.info().gain == approx(BY_THE_JAMB)


def test_a_provider_may_change_the_building_in_mid_update():
    house, hall, _, _ = two_rooms()
    engine = attached(house)
    house.attach(engine.scene)
    engine.scene.occlusion.provider = lambda source, listener: 0 * house.remove_room(hall)
    radio = engine.scene.play(add_dc(engine.scene), RADIO)
    advance(engine)
    assert house.room_at(RADIO) is None and radio.info().gain == approx(BY_THE_JAMB)


def test_a_backend_takes_the_ways_and_refuses_the_reverbs():
    house, engine = two_rooms()[0], earful.Engine(backend=earful.SilentBackend())
    with pytest.raises(ValueError, match=r"reverbs: .*[Bb]ackend"):
        house.attach(engine.scene)
    assert len(engine.scene.buses()) == 1
    house.attach(engine.scene, reverbs=0)
    engine.scene.set_listener(EAR)
    engine.scene.play(add_dc(engine.scene), RADIO)
    engine.scene.update(0.01)
    assert engine.scene.voices()[0].gain == approx(BY_THE_JAMB)


@pytest.mark.parametrize("options", [{"reverbs": 33}, {"reverbs": -1}, {"ways": 3}])
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        rooms.Building().attach(earful.Engine().scene, **options)
