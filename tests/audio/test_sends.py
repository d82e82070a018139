"""Sends from sounds, emitters and buses, and buses that are heard from a place."""

import numpy as np
import pytest
from scipy import signal

import earful
from earful.effects import Echo, Reverb
from support import RATE, signals
from support.driving import add, add_dc, advance, settle, ticks
from support.measure import assert_close, assert_silent, assert_smooth, db, rms


def stem(engine, bus, seconds=0.1):
    return engine.run_stems(seconds, [bus])[1][bus]


@pytest.mark.parametrize("power", [0, 0.3, 0.5, 1])
def test_a_send_has_every_gain_but_the_pan_and_a_power_of_the_distance_gain(engine, power):
    scene = engine.scene
    hall, world = scene.add_bus("hall"), scene.add_bus("world")
    world.gain = 0.7
    cone = earful.Cone(10, 20, 0.6)
    sound = add_dc(scene, gain=0.9, bus=world, cone=cone, sends={hall: 0.3}, send_rolloff=power)
    scene.play(sound, (9, 0, 0), gain=0.8, blocked=1, direction=(1, 0, 0)).trim = 0.5
    assert_close(stem(engine, hall)[-1], 0.3 * 0.9 * 0.7 * 0.8 * 0.5 * 0.6 * 0.3 * (1 / 9) ** power / np.sqrt(2))


def test_a_far_sound_is_wetter_by_default(mono):
    hall = mono.scene.add_bus("hall")
    mono.scene.play(add_dc(mono.scene, sends={hall: 1}), (16, 0, 0))
    assert_close(settle(mono), 1 / 16 + 1 / 4)


@pytest.mark.parametrize(("layout", "speakers"), [("quad", [1] * 4), ("5.1", [1, 1, 1, 0, 1, 1])])
def test_a_send_is_shared_evenly_among_the_speakers_from_its_first_sample(make_engine, layout, speakers):
    engine = make_engine(layout=layout)
    hall = engine.scene.add_bus("hall")
    samples = signals.noise(300)
    engine.scene.play(add(engine.scene, samples, sends={hall: 1}), (1, 0, 0))
    assert_close(stem(engine, hall)[:300], np.outer(samples, speakers) / np.sqrt(sum(speakers)))


def test_a_stereo_clip_with_no_position_is_sent_in_stereo(engine):
    echo = engine.scene.add_bus("echo")
    samples = signals.noise((300, 2))
    engine.scene.play(add(engine.scene, samples, sends={echo: 0.5}))
    assert_close(stem(engine, echo)[:300], 0.5 * samples)


def test_every_voice_is_sent_whichever_way_it_is_read(mono):
    scene = mono.scene
    halls = [scene.add_bus(name) for name in "ab"]
    dry = [scene.add_bus(name) for name in "cd"]
    for i in range(60):
        options = {"pitch": 1 + i % 2 / 7, "high_pass_hz": 300 * (i % 5 == 0), "sends": {halls[i % 7 % 2]: 0.5}}
        sound = add(scene, signals.noise(2000 + i, i), bus=dry[i % 7 % 2], **options)
        scene.play(sound, (1, 0, 0), blocked=i % 3 == 0, fade_in=i % 4 / 100)
    _, stems = mono.run_stems(0.06, halls + dry)
    for hall, source in zip(halls, dry, strict=True):
        assert rms(stems[source]) > 1
        assert_close(stems[hall], 0.5 * stems[source], 1e-5)


@pytest.mark.parametrize("sender", ["voice", "bus"])
@pytest.mark.parametrize("buffered", [False, True])
def test_each_bus_gain_counts_once_on_the_way_through_a_send(mono, sender, buffered):
    scene = mono.scene
    shared = scene.add_bus("shared")
    side = scene.add_bus("side", shared)
    source = scene.add_bus("source", side)
    returns = scene.add_bus("returns", shared)
    hall = scene.add_bus("hall", returns)
    for bus, gain in {scene.master_bus: 0.9, shared: 0.8, side: 0.7, source: 0.6, returns: 0.5, hall: 0.4}.items():
        bus.gain, bus.metered = gain, buffered
    scene.play(add_dc(scene, bus=source, sends={hall: 0.3} if sender == "voice" else {}))
    if sender == "bus":
        source.set_send(hall, 0.3)
    assert_close(settle(mono), 0.9 * 0.8 * 0.7 * 0.6 * (1 + 0.3 * 0.4 * 0.5))


@pytest.mark.parametrize("muted", ["source", "above"])
def test_a_muted_bus_sends_nothing_not_even_its_tail(mono, muted):
    scene = mono.scene
    hall = scene.add_bus("hall")
    source = scene.add_bus("source", scene.add_bus("above"), effects=[Echo(delay=0.01, feedback=0.95)])
    source.set_send(hall, 1)
    scene.play(add_dc(scene, bus=source, sends={hall: 1}))
    assert stem(mono, hall)[-1] > 1
    scene.bus(muted).muted = True
    assert_silent(stem(mono, hall)[RATE // 30 :])


def test_an_emitters_send_replaces_its_sounds_and_no_other_emitters(mono):
    scene = mono.scene
    hall, cave = scene.add_bus("hall"), scene.add_bus("cave")
    sound = add_dc(scene, sends={hall: 0.5})
    changed, plain = scene.play(sound), scene.play(sound, gain=0.1)
    changed.set_send(hall, 0)
    changed.set_send(cave, 0.3)
    _, stems = mono.run_stems(0.05, [hall, cave])
    assert_close(stems[hall], 0.05)
    assert_close(stems[cave], 0.3)
    assert (changed.sends, plain.sends) == ({hall: 0, cave: pytest.approx(0.3)}, {hall: 0.5})


def test_an_emitter_keeps_its_send_as_it_fades_out_and_leaves_none_to_the_next(make_engine):
    engine = make_engine(layout="mono", max_emitters=1)
    scene = engine.scene
    hall, sound = scene.add_bus("hall"), add_dc(scene)
    for _ in range(3):
        emitter = scene.play(sound)
        assert_silent(stem(engine, hall, 0.032))
        assert emitter.set_send(hall, 1)
        emitter.stop(fade=0.1)
        mix, stems = engine.run_stems(0.16, [hall])
        assert_close(stems[hall][1200:], mix[1200:] / 2)
        assert stems[hall][1200] > 0.5
        assert not emitter.set_send(hall, 1)


def test_sends_may_change_in_every_frame_with_no_click(mono):
    scene = mono.scene
    halls = [scene.add_bus(str(i)) for i in range(6)]
    source = scene.add_bus("source")
    emitter = scene.play(add_dc(scene, bus=source))

    def change(tick):
        for sender in (emitter, source):
            sender.set_send(halls[(tick - 2) % 6], 0)
            sender.set_send(halls[(tick - 1) % 6], 0.1)
            sender.set_send(halls[tick % 6], 0.9 * (tick % 2))

    assert_smooth(ticks(mono, 30, change))
    assert_close(settle(mono), 1 + 2 * (0.1 + 0.9))


def test_a_send_glides_in_a_straight_line(mono):
    hall = mono.scene.add_bus("hall")
    emitter = mono.scene.play(add_dc(mono.scene, sends={hall: 0.2}))
    advance(mono)
    emitter.set_send(hall, 1)
    assert_close(advance(mono)[:, 0], 1 + np.linspace(0.2, 1, 512, endpoint=False), 1e-5)


def test_updating_a_sound_changes_the_sends_of_its_emitters(mono):
    scene = mono.scene
    hall, cave = scene.add_bus("hall"), scene.add_bus("cave")
    sound = add_dc(scene, sends={hall: 0.5})
    scene.play(sound)
    before = ticks(mono, 4)
    scene.update_sound(sound, gain=0.5)
    between = ticks(mono, 4)
    scene.update_sound(sound, sends={cave: 0.1})
    after = ticks(mono, 4)
    assert_smooth(before, between, after)
    assert_close([before[-1], between[-1], after[-1]], [[1.5], [0.75], [0.55]])


def test_a_blend_sends_by_its_layers_and_its_emitter(mono):
    scene = mono.scene
    hall, cave = scene.add_bus("hall"), scene.add_bus("cave")
    layers = [add_dc(scene, gain=0.5, sends={hall: 0.4}), add_dc(scene, gain=0.25)]
    scene.play(scene.add_blend([earful.Layer(layer) for layer in layers])).set_send(cave, 0.1)
    _, stems = mono.run_stems(0.05, [hall, cave])
    assert_close([stems[hall][-1], stems[cave][-1]], [[0.2], [0.075]])


def test_a_swarm_sends_once_however_many_speakers_it_fills(make_engine):
    engine = make_engine(layout="quad")
    scene = engine.scene
    hall = scene.add_bus("hall")
    swarm = scene.play_swarm(add_dc(scene, sends={hall: 1}))
    swarm.set_points([(9, 0, 0), (-9, 0, 0), (0, 0, 9), (0, 0, -9)])
    assert_close(stem(engine, hall, 0.5)[-1], swarm.info().distance_gain ** 0.5 / 2, 1e-5)


@pytest.mark.parametrize("filtered", ["hall", "master"])
def test_what_is_sent_is_low_passed_once_by_a_bus_on_its_way(mono, filtered):
    scene = mono.scene
    hall = scene.add_bus("hall")
    scene.bus(filtered).cutoff_hz = 700
    samples = signals.noise(2000)
    scene.play(add(scene, samples, sends={hall: 1}))
    expected = signal.lfilter(*signal.butter(2, 700, fs=RATE), np.pad(samples, (0, 2800)))
    assert_close(stem(mono, hall)[:, 0], expected, 1e-5)


def test_a_cycle_is_refused_naming_its_buses():
    scene = earful.Engine().scene
    a, b = scene.add_bus("a"), scene.add_bus("b")
    c = scene.add_bus("c", a)
    a.set_send(b, 1)
    with pytest.raises(ValueError, match="cycle: 'a' -> 'b' -> 'c' -> 'a'"):
        b.set_send(c, 1)
    with pytest.raises(ValueError, match="cycle: 'a' -> 'a'"):
        a.set_send(a, 1)
    with pytest.raises(ValueError, match=r"cycle: .*'master'"):
        scene.master_bus.set_send(b, 1)
    assert (a.sends, b.sends, c.buffered) == ({b: 1}, {}, False)


def test_a_send_can_be_turned_round_in_one_frame(mono):
    scene = mono.scene
    a, b = scene.add_bus("a"), scene.add_bus("b")
    scene.play(add_dc(scene, bus=b))
    a.set_send(b, 1)
    assert_close(settle(mono), 1)
    a.set_send(b, 0)
    b.set_send(a, 0.5)
    assert_close(settle(mono), 1.5)


def test_the_limits_of_sends_are_named():
    scene = earful.Engine().scene
    source, *halls = (scene.add_bus(str(i)) for i in range(10))
    with pytest.raises(ValueError, match=r"sends.*at most 4"):
        add_dc(scene, sends=dict.fromkeys(halls[:5], 1))
    emitter = scene.play(add_dc(scene, sends=dict.fromkeys(halls[:3], 1)))
    emitter.set_send(halls[3], 1)
    with pytest.raises(ValueError, match=r"sends.*at most 4"):
        emitter.set_send(halls[4], 1)
    emitter.set_send(halls[0], 0)
    assert emitter.set_send(halls[4], 1)
    for hall in halls[:8]:
        source.set_send(hall, 1)
    with pytest.raises(ValueError, match=r"sends.*at most 8"):
        source.set_send(halls[8], 1)
    for bad in (-1, np.nan, np.inf):
        for call in (emitter.set_send, source.set_send, lambda bus, gain: add_dc(scene, sends={bus: gain})):
            with pytest.raises(ValueError, match="gain"):
                call(halls[3], bad)
        with pytest.raises(ValueError, match="send_rolloff"):
            add_dc(scene, send_rolloff=bad)
    with pytest.raises(ValueError, match="another engine"):
        emitter.set_send(earful.Engine().scene.master_bus, 1)


# ---- Placed buses


@pytest.mark.parametrize("layout", ["mono", "stereo", "quad", "7.1"])
@pytest.mark.parametrize("azimuth", [-90, 20, 160])
def test_a_placed_bus_is_panned_as_a_voice_is_and_not_attenuated(make_engine, layout, azimuth):
    engine = make_engine(layout=layout)
    scene = engine.scene
    radio = scene.add_bus("radio")
    scene.set_listener((5, 0, 5))
    radio.position = (5 + 30 * np.sin(np.radians(azimuth)), 0, 5 - 30 * np.cos(np.radians(azimuth)))
    scene.play(add_dc(scene, bus=radio))
    assert_close(advance(engine), earful.pan_gains([azimuth], layout=layout)[0], 1e-4)


@pytest.mark.parametrize("layout", ["stereo", "7.1"])
@pytest.mark.parametrize("spread", [0, 0.5])
def test_placing_a_reverb_keeps_its_power(make_engine, layout, spread):
    engine = make_engine(layout=layout)
    hall = engine.scene.add_bus("hall", effects=[Reverb(decay=0.5)])
    hall.position, hall.spread = (3, 0, -3), spread
    engine.scene.play(add(engine.scene, signals.noise(RATE), bus=hall))
    mix, stems = engine.run_stems(0.7, [hall])
    assert abs(db(np.linalg.norm(mix[RATE // 4 :]) / np.linalg.norm(stems[hall][RATE // 4 :]))) < 1
    assert rms(mix)[0] < 0.7 * rms(mix)[1]


@pytest.mark.parametrize(("position", "spread"), [((4, 0, 0), 1), ((0, 0, 0), 0), (None, 0)])
def test_a_bus_keeps_its_channels_when_it_is_all_around(engine, position, spread):
    bus = engine.scene.add_bus("bus")
    bus.position, bus.spread = position, spread
    samples = signals.noise((512, 2))
    engine.scene.play(add(engine.scene, samples, bus=bus))
    assert_close(advance(engine), samples)
    assert (bus.position, bus.spread) == (position, spread)


def test_a_bus_is_placed_moved_and_unplaced_smoothly(engine):
    bus = engine.scene.add_bus("bus")
    engine.scene.play(add_dc(engine.scene, bus=bus))
    places = [None, (3, 0, 0), (-3, 0, 0), None, (0.2, 0, 0), (0, 0, -9), None]
    assert_smooth(ticks(engine, 14, lambda tick: setattr(bus, "position", places[tick // 2])))


def test_each_listener_hears_a_placed_bus_by_its_distance(engine):
    scene = engine.scene
    bus = scene.add_bus("bus")
    bus.position = (2, 0, 0)
    scene.set_listener((6, 0, 0), index=1)
    scene.play(add_dc(scene, bus=bus))
    assert_close(settle(engine), np.sqrt([0.2, 0.8]), 1e-4)


def test_a_send_or_a_place_that_is_not_taken_leaves_the_bus_with_no_buffer(mono):
    scene = mono.scene
    hall = scene.add_bus("hall")
    playing, ended = (scene.play(add_dc(scene)) for _ in range(2))
    ended.stop()
    settle(mono)
    assert not ended.set_send(hall, 1)
    for call, cause in [
        (lambda: playing.set_send(hall, 1e9), "gain"),
        (lambda: setattr(hall, "spread", 2), "spread"),
        (lambda: setattr(hall, "position", (1e99, 0, 0)), "position"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert (hall.buffered, hall.metered) == (False, False)
    assert playing.set_send(hall, 0.5)
    assert (hall.buffered, hall.metered) == (True, False)
    assert_close(settle(mono), 1.5)
