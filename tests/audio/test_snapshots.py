import numpy as np
import pytest

import earful
from earful.effects import Echo, Reverb
from support.driving import add_dc, add_tone, settle, ticks
from support.measure import assert_close, assert_smooth, frequency


@pytest.fixture(params=["plain", "buffered"])
def world(request, mono):
    bus = mono.scene.add_bus("world")
    bus.metered = request.param == "buffered"
    mono.scene.play(add_dc(mono.scene, bus=bus))
    return bus


def test_a_snapshot_fades_in_a_straight_line_and_back(mono, world):
    snapshot = mono.scene.add_snapshot("menu", {world: {"gain": 0.2}})
    assert_close(settle(mono), 1)
    snapshot.fade_to(1, 10 * 512 / 48000)
    assert_close(ticks(mono, 10)[:, 0], np.linspace(1, 0.2, 5120, endpoint=False), 1e-5)
    assert (snapshot.weight, world.gain) == (1, 1)
    snapshot.fade_to(0, 0)
    audio = ticks(mono, 4)
    assert_smooth(audio)
    assert audio[-1] == 1


def test_asking_for_the_same_fade_in_every_frame_still_arrives(mono, world):
    snapshot = mono.scene.add_snapshot("menu", {world: {"gain": 0.2}})
    ticks(mono, 10, lambda tick: snapshot.fade_to(1, 0.1))
    assert snapshot.weight == 1


@pytest.mark.parametrize("first_out", [0, 1])
def test_snapshots_overlap_with_the_later_on_top_and_undo_in_any_order(mono, world, first_out):
    gains = [0.5, 0.1]
    snapshots = [mono.scene.add_snapshot(str(gain), {world: {"gain": gain}}) for gain in gains]
    snapshots[1].weight, snapshots[0].weight = 0.25, 1
    assert_close(settle(mono), 0.75 * 0.5 + 0.25 * 0.1)
    snapshots[1].weight = 1
    world.gain = 0.8  # the player moves a slider meanwhile
    assert_close(settle(mono), 0.1)
    snapshots[first_out].weight = 0
    assert_close(settle(mono), gains[1 - first_out])
    assert mono.scene.remove_snapshot(snapshots[1 - first_out])
    assert settle(mono) == np.float32(0.8)


def test_cutoffs_move_by_octaves_and_pitch_by_ratio_with_any_backend(make_engine):
    for engine in (earful.Engine(backend=earful.SilentBackend()), make_engine(layout="mono")):
        scene = engine.scene
        world = scene.add_bus("world")
        scene.play(add_tone(scene, 400, bus=world))
        water = scene.add_snapshot("underwater", {world: {"cutoff_hz": 200, "pitch": 0.5}})
        water.weight = 0.5
        scene.update(0.01)
        assert (scene.voices()[0].cutoff_hz, scene.voices()[0].pitch) == pytest.approx((2000, 0.5**0.5))
    assert frequency(ticks(engine, 8)[1000:, 0]) == pytest.approx(400 * 0.5**0.5, 1e-3)
    water.weight = 0
    scene.update(0.01)
    assert (scene.voices()[0].cutoff_hz, scene.voices()[0].pitch) == (np.inf, 1)


def test_a_snapshot_sets_sends_and_effect_parameters(mono, world):
    effect = Echo(wet=0, dry=1)
    hall = mono.scene.add_bus("hall", effects=[effect])
    cave = mono.scene.add_snapshot("cave", {world: {"sends": {hall: 0.8}}, effect: {"dry": 0.5}})
    assert_close(settle(mono), 1)
    cave.weight = 0.5
    assert_close(settle(mono), 1 + 0.4 * 0.75)
    world.set_send(hall, 0)
    cave.weight = 1
    assert_close(settle(mono), 1 + 0.8 * 0.5)
    assert (effect.dry, world.sends) == (1, {hall: 0})
    hall.effects = []
    assert_close(settle(mono), 1.8)
    mono.scene.remove_bus(hall)
    assert_close(settle(mono), 1)


def test_a_snapshot_leaves_alone_a_bus_that_takes_a_removed_ones_place(mono):
    scene = mono.scene
    old = scene.add_bus("old")
    snapshot = scene.add_snapshot("quiet", {old: {"gain": 0}})
    snapshot.weight = 1
    settle(mono)
    scene.remove_bus(old)
    scene.play(add_dc(scene, bus=scene.add_bus("new")))
    assert_close(settle(mono), 1)
    snapshot.weight = 0.5
    assert_close(settle(mono), 1)


def test_a_snapshot_works_with_a_fade_a_duck_and_a_mute(mono, world):
    scene = mono.scene
    speech = scene.add_bus("speech")
    scene.duck(world, by=speech, depth_db=-20, attack=0)
    scene.play(add_dc(scene, bus=speech, gain=0.01))
    scene.add_snapshot("menu", {world: {"gain": 0.5}}).weight = 0.5
    world.fade_to(0.1, 0.01)
    assert_close(settle(mono), 0.3 * 0.1 + 0.01)
    world.muted = True
    assert_close(settle(mono), 0.01)


def test_a_bad_snapshot_is_refused_by_name():
    scene = earful.Engine().scene
    reverb = Reverb()
    hall = scene.add_bus("hall", effects=[reverb])
    for settings, error, message in [
        ({hall: {"volume": 1}}, ValueError, "'volume'.*'gain'"),
        ({hall: {"gain": -1}}, ValueError, "gain"),
        ({hall: {"gain": "loud"}}, TypeError, "gain must be a number"),
        ({hall: {"cutoff_hz": np.nan}}, ValueError, "cutoff_hz"),
        ({hall: {"sends": {hall: 1}}}, ValueError, "cycle"),
        ({hall: 0.5}, TypeError, "dict"),
        ({"hall": {"gain": 1}}, TypeError, "buses and effects"),
        ({reverb: {"decai": 1}}, ValueError, "decay"),
        ({reverb: {"decay": 99}}, ValueError, "decay"),
        ({Reverb(): {"decay": 1}}, ValueError, "on no bus"),
    ]:
        with pytest.raises(error, match=message):
            scene.add_snapshot("underwater", settings)
    snapshot = scene.add_snapshot("underwater", {})
    assert scene.snapshot("underwater") == snapshot
    with pytest.raises(ValueError, match="already"):
        scene.add_snapshot("underwater", {})
    with pytest.raises(KeyError, match="did you mean 'underwater'"):
        scene.snapshot("underwatre")
    for weight, seconds in [(2, 1), (np.nan, 1), (1, -1)]:
        with pytest.raises(ValueError, match=r"weight|seconds"):
            snapshot.fade_to(weight, seconds)
    assert scene.remove_snapshot(snapshot)
    assert not snapshot.fade_to(1, 1)


def test_a_send_that_only_snapshots_set_goes_smoothly_with_the_last_of_them(mono, world):
    scene = mono.scene
    hall = scene.add_bus("hall")
    first, second = (scene.add_snapshot(name, {world: {"sends": {hall: 0.5}}}) for name in "ab")
    second.weight = 1
    scene.remove_snapshot(first)
    before = ticks(mono, 4)
    assert_close(before[-1], 1.5)
    scene.remove_snapshot(second)
    after = ticks(mono, 4)
    assert_smooth(before, after)
    assert_close(after[-1], 1)
    assert (world.sends, hall.buffered) == ({}, False)


def test_an_update_can_turn_a_snapshots_send_round(mono, world):
    hall = mono.scene.add_bus("hall")
    snapshot = mono.scene.add_snapshot("cave", {hall: {"sends": {world: 1}}})
    snapshot.weight = 1
    assert_close(settle(mono), 1)
    for gain in (0.5, 0.25):
        mono.scene.update_snapshot(snapshot, {world: {"sends": {hall: gain}}})
        assert_close(settle(mono), 1 + gain)
    with pytest.raises(ValueError, match="cycle"):
        mono.scene.update_snapshot(snapshot, {hall: {"sends": {hall: 1}}})
    assert_close(settle(mono), 1.25)


@pytest.mark.parametrize(("before", "during", "left"), [(0.25, None, 0.25), (None, 0.25, 0.25), (0.25, 0, 0)])
def test_the_games_own_send_outlasts_a_snapshot_unless_it_was_taken_away(mono, world, before, during, left):
    hall = mono.scene.add_bus("hall")
    if before is not None:
        world.set_send(hall, before)
    snapshot = mono.scene.add_snapshot("cave", {world: {"sends": {hall: 1}}})
    if during is not None:
        world.set_send(hall, during)
    mono.scene.remove_snapshot(snapshot)
    assert_close(settle(mono), 1 + left)
    assert world.sends == ({hall: left} if left else {})
