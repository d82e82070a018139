"""Rooms beside the scene's other features. Most compare a render with a plainer one that must sound the same."""

import math

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Layer
from rooms.buildings import two_rooms
from rooms.rendering import click, energy, engine_in, listen, split
from support import RATE
from support.driving import TICK, add, add_dc, advance, ticks
from support.measure import assert_smooth

RADIO, EAR = (8, 1, 7), (16, 1, 7)
NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, RATE // 10).astype(np.float32)


@pytest.fixture
def house():
    return two_rooms()[0]


@pytest.fixture
def wav(tmp_path):
    earful.save(tmp_path / "noise.wav", NOISE, RATE)
    return tmp_path / "noise.wav"


def as_a_clip(house, **options):
    engine = engine_in(house, EAR)
    engine.scene.play(add(engine.scene, NOISE, **options), RADIO)
    return listen(engine, 0.4)


def on_a_bus(house):
    engine = engine_in(house, EAR)
    world = engine.scene.add_bus("world")
    house.attach(engine.scene, bus=world)
    return engine, world


@pytest.mark.parametrize("kind", [earful.StreamedFile, earful.FileStream])
def test_a_stream_comes_and_rings_as_its_clip_does(house, wav, kind):
    engine = engine_in(house, EAR)
    engine.scene.play(engine.scene.add_sound(kind(wav)), RADIO)
    assert listen(engine, 0.4) == approx(as_a_clip(house), abs=1e-5)


def test_a_blend_comes_and_rings_as_its_layers_do(house):
    engine = engine_in(house, EAR)
    layers = [Layer(add(engine.scene, NOISE * share)) for share in (0.25, 0.75)]
    engine.scene.play(engine.scene.add_blend(layers), RADIO)
    assert listen(engine, 0.4) == approx(as_a_clip(house), abs=1e-5)


def test_a_scatters_spawns_come_and_ring_from_where_they_are(house):
    engine = engine_in(house, EAR)
    scatter = engine.scene.add_scatter(add(engine.scene, NOISE), interval=(0.5, 0.5), radius=(0, 0))
    engine.scene.play(scatter, RADIO)
    assert energy(listen(engine, 0.9)) == approx(energy(as_a_clip(house)), rel=0.02)


def test_a_swarm_rings_as_loud_as_a_sound_at_its_point(house):
    swarming, single = engine_in(house, EAR), engine_in(house, EAR)
    swarming.scene.play_swarm(add(swarming.scene, NOISE, loop=True)).set_points([RADIO])
    single.scene.play(add(single.scene, NOISE, loop=True), RADIO)
    found, expected = (energy(listen(engine, 1.5)[RATE:]) for engine in (swarming, single))
    assert found == approx(expected, rel=0.1)


def test_a_stereo_clip_rings_as_its_mono_mix_does(house):
    engine = engine_in(house, EAR)
    engine.scene.play(add(engine.scene, np.stack([NOISE, NOISE], axis=1)), RADIO)
    assert energy(listen(engine, 0.4)) == approx(energy(as_a_clip(house)), rel=0.01)


@pytest.mark.parametrize("at", [(3, 1, 3), (12.2, 1, 3.5), (16, 1, 3), (40, 1, 3)])
@pytest.mark.parametrize("offset", [(0, 0, 0), (0, 0, -0.3)])
def test_the_players_own_gun_rings_where_the_player_is(house, at, offset):
    carried, placed = engine_in(house, at), engine_in(house, at)
    carried.scene.play(add(carried.scene, NOISE), offset, relative=True)
    placed.scene.play(add(placed.scene, NOISE), np.add(at, offset))
    heard = listen(carried, 0.3)
    assert heard == approx(listen(placed, 0.3), abs=1e-4)
    assert (energy(heard[RATE // 8 :]) > 0) == (house.room_at(at) is not None)


def test_a_sound_with_no_position_stays_dry(house):
    engine = engine_in(house, EAR)
    engine.scene.play(add(engine.scene, NOISE))
    assert energy(listen(engine, 0.3)[RATE // 8 :]) == 0


def test_air_takes_the_treble_of_the_whole_way():
    engine = engine_in(two_rooms()[0], EAR, reverbs=0)
    air = earful.Curve([(8, 20_000), (10, 1000)])
    radio = engine.scene.play(add_dc(engine.scene, distance_cutoff_hz=air), RADIO)
    advance(engine)
    assert radio.info().cutoff_hz == approx(1000, rel=0.01)


@pytest.mark.parametrize("yaw, near_ear", [(0, 0), (180, 1)])
@pytest.mark.parametrize("options", [{"headphones": True}, {"layout": "5.1"}])
def test_the_hall_rings_from_its_doorway_whichever_way_the_head_is_turned(options, yaw, near_ear):
    house, _, study, _ = two_rooms()
    study.wet = 0
    engine = earful.Engine(**options)
    engine.scene.set_listener((16, 1, 3.5), yaw=yaw)
    house.attach(engine.scene)
    click(engine, (4, 1, 3.5))
    tail = listen(engine, 0.5)[RATE // 20 :]
    sides = (tail[:, [0, 4]], tail[:, [1, 5]]) if tail.shape[1] == 6 else tail.T
    assert energy(sides[near_ear]) > 4 * energy(sides[1 - near_ear]) > 0


def test_each_of_two_players_hears_their_own_room_ring():
    house, *_ = two_rooms(openness=0, closed_loss_db=60)
    for player, source in (((3, 1, 3), (5, 1, 5)), ((18, 1, 6), (16, 1, 2))):
        alone, both = engine_in(house, player), engine_in(house, (3, 1, 3))
        both.scene.set_listener((18, 1, 6), index=1)
        for engine in (alone, both):
            click(engine, source)
        expected, found = (energy(split(listen(engine, 0.3))[1]) for engine in (alone, both))
        assert found == approx(expected, rel=0.05)


def test_the_hall_rings_from_its_doorway_for_the_player_who_hears_it_best():
    house, _, study, _ = two_rooms()
    study.wet = 0
    engine = engine_in(house, (16, 1, 3.5))
    engine.scene.set_listener((21, 1, 3.5), yaw=180, index=1)  # outdoors, and facing the other way
    click(engine, (4, 1, 3.5))
    tail = listen(engine, 0.5)[RATE // 20 :]
    assert energy(tail[:, 0]) > 10 * energy(tail[:, 1])


def test_a_player_who_leaves_makes_no_click(house):
    engine = engine_in(house, EAR)
    engine.scene.set_listener((3, 1, 3), index=1)
    engine.scene.play(add(engine.scene, np.sin(2 * np.pi * np.arange(1200) / 1200), loop=True), RADIO, fade_in=0.1)
    before = ticks(engine, 40)
    engine.scene.remove_listener(1)
    assert_smooth(before, ticks(engine, 40))


def test_a_snapshot_of_the_bus_reaches_the_reverb_too(house):
    engine, world = on_a_bus(house)
    engine.scene.add_snapshot("quiet", {world: {"gain": 0.25}}).weight = 1
    engine.scene.play(add(engine.scene, NOISE, bus=world), RADIO)
    assert listen(engine, 0.4) == approx(as_a_clip(house) / 4, abs=1e-5)


def test_the_reverbs_outlast_a_pause_of_their_bus(house):
    engine, world = on_a_bus(house)
    world.pause()
    listen(engine, 0.1)
    world.resume()
    listen(engine, 0.1)
    engine.scene.play(add(engine.scene, NOISE, bus=world), RADIO)
    assert listen(engine, 0.4) == approx(as_a_clip(house), abs=1e-5)


def test_a_long_pause_does_not_cost_a_room_its_reverb(house):
    levels = []
    for seconds in (0, 5):
        engine, world = on_a_bus(house)
        engine.scene.play(add(engine.scene, NOISE, bus=world, loop=True), RADIO)
        listen(engine, 0.1)
        world.pause()
        listen(engine, 0.02 + seconds)
        world.resume()
        levels.append(energy(listen(engine, 1.5)[RATE:]))
    assert levels[1] == approx(levels[0], rel=0.05)


def test_the_other_reverbs_serve_when_the_game_removes_one(house):
    engine = engine_in(house, EAR)
    first, *others = house.attach_info(engine.scene).reverbs
    engine.scene.remove_bus(first)
    newcomer = engine.scene.add_bus("newcomer")
    engine.scene.play(add(engine.scene, NOISE), RADIO)
    assert listen(engine, 0.4) == approx(as_a_clip(house), abs=1e-5)
    assert list(house.attach_info(engine.scene).reverbs) == others
    assert house.detach(engine.scene) and newcomer.gain == 1 and len(engine.scene.buses()) == 2


def test_with_its_bus_removed_a_building_touches_nothing_until_it_is_attached_anew(house):
    engine, world = on_a_bus(house)
    noise = add(engine.scene, NOISE, bus=world)
    engine.scene.remove_bus(world)
    radio = engine.scene.play(noise, RADIO, bus=engine.scene.add_bus("other"))
    advance(engine)
    assert radio.info().gain == approx(1 / 8) and house.attach_info(engine.scene).reverbs == {}
    assert energy(listen(engine, 0.3)[RATE // 5 :]) == 0
    house.attach(engine.scene)
    engine.scene.play(noise, RADIO)
    assert listen(engine, 0.4) == approx(as_a_clip(house), abs=1e-5)


def test_a_bank_reloads_and_closes_round_the_reverbs(house, wav):
    path = wav.with_name("bank.toml")
    text = 'version = 1\n[buses.world]\ngain = {}\n[sounds.radio]\nfile = "noise.wav"\nbus = "world"\n'
    text += 'storage = "float32"\n'
    path.write_text(text.format(1))
    engine = engine_in(house, EAR)
    bank = earful.Bank(engine.scene, path)
    house.attach(engine.scene, bus=engine.scene.bus("world"))
    path.write_text(text.format(0.5))
    bank.reload()
    listen(engine, 0.2)
    engine.scene.play(bank["radio"], RADIO)
    assert listen(engine, 0.4) == approx(as_a_clip(house) / 2, abs=1e-5)
    bank.close()
    assert math.isfinite(energy(listen(engine, 0.1))) and house.detach(engine.scene)


def test_a_sound_that_moves_to_the_bus_and_off_it_makes_no_click(house):
    engine, world = on_a_bus(house)
    hum = engine.scene.play(
        add(engine.scene, np.sin(2 * np.pi * np.arange(1200) / 1200), loop=True), RADIO, fade_in=0.1
    )
    pieces, gains = [], []
    for hum.bus in (engine.scene.master_bus, world, engine.scene.master_bus):
        pieces.append(ticks(engine, 30))
        gains.append(hum.info().gain)
    assert gains == approx([1 / 8, 0.1 / math.sqrt(2), 1 / 8])
    assert_smooth(*pieces)


def test_a_scheduled_shot_rings_as_a_prompt_one_does(house):
    engine = engine_in(house, EAR)
    engine.scene.play(add(engine.scene, NOISE), RADIO, at_frame=20 * TICK)
    assert energy(listen(engine, 0.4 + 20 * TICK / RATE)) == approx(energy(as_a_clip(house)), rel=0.02)
