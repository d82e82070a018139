"""One-shots at random times round a place."""

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Layer, Rolloff
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, ids, settle, ticks
from support.measure import assert_close


def add_ticking(scene, **options):
    tick = add(scene, signals.impulse(8), rolloff=Rolloff.none(), bus=options.pop("bus", None))
    return scene.add_scatter(tick, **{"interval": (0.01, 0.03), **options})


def add_drone(scene, **options):
    """Its spawns are a second of constant 1, and one starts every half second."""
    return scene.add_scatter(add(scene, np.ones(RATE), rolloff=Rolloff.none(), **options), interval=(0.5, 0.5))


def spawn_positions(engine, scatter, updates):
    seen = {}
    for _ in range(updates):
        advance(engine)
        seen |= {e.id: e.position for e in engine.scene.emitters() if e.id != scatter.id}
    return np.array(list(seen.values()))


def test_the_gaps_are_even_over_the_interval_whatever_the_updates(mono):
    mono.scene.play(add_ticking(mono.scene), (0, 0, 0))
    gaps = np.diff(np.flatnonzero(ticks(mono, 1000)), prepend=0) / RATE
    assert gaps.min() >= 0.01 - 1 / RATE and gaps.max() <= 0.03 + 1 / RATE
    assert_close(np.sort(gaps), np.linspace(0.01, 0.03, len(gaps)), 0.002)  # Kolmogorov-Smirnov at 0.01%


def test_spawns_lie_all_round_the_place_within_the_radius(engine, scene):
    scatter = scene.play(add_ticking(scene, radius=(5, 9)), (100, 7, -40))
    x, y, z = (spawn_positions(engine, scatter, 600) - (100, 7, -40)).T
    distances = np.hypot(x, z)
    assert 5 <= distances.min() < 5.2 and 8.8 < distances.max() <= 9
    assert not y.any()
    assert np.histogram(np.arctan2(x, z), 4, (-np.pi, np.pi))[0].min() > len(x) / 6


def test_with_no_position_it_spawns_round_the_listener(engine, scene):
    scene.set_listener((50, 2, 0))
    scatter = scene.play(add_ticking(scene, radius=(3, 3)))
    assert np.linalg.norm(spawn_positions(engine, scatter, 20) - (50, 2, 0), axis=1) == approx(3)


def test_the_seed_decides_it_and_two_playbacks_differ(make_engine):
    def spawns(seed, copies=1):
        engine = make_engine(layout="mono", seed=seed)
        scatter = add_ticking(engine.scene)
        for _ in range(copies):
            engine.scene.play(scatter)
        return np.flatnonzero(ticks(engine, 20)).tolist()

    assert spawns(1) == spawns(1) != spawns(2)
    assert len(spawns(1, copies=2)) > 1.5 * len(spawns(1))


def test_its_spawns_follow_its_gain_pause_and_stop(mono):
    scatter = mono.scene.play(add_drone(mono.scene), gain=0.5, user_data=7)
    assert_close(ticks(mono, 52)[-1], 0.5)
    assert scatter.info().state == "mixed"
    scatter.gain = 0.25
    assert_close(settle(mono), 0.25)
    scatter.pause()
    assert not ticks(mono, 200)[TICK:].any()
    scatter.resume()
    assert_close(settle(mono), 0.25)  # no second one has fallen due in the pause
    scatter.stop()
    assert_close(advance(mono)[-1], 0)
    assert [(ending.why, ending.user_data) for ending in mono.scene.endings()] == [("stopped", 7)] * 2


def test_a_paused_bus_holds_it_and_nothing_piles_up(mono):
    bus = mono.scene.add_bus("birds")
    mono.scene.play(add_ticking(mono.scene, bus=bus))
    bus.pause()
    assert not ticks(mono, 100).any()
    assert mono.scene.stats().emitters == 1
    bus.resume()
    assert ticks(mono, 10).max() == 1


def test_leaving_its_loop_lets_the_spawns_play_out(mono):
    scatter = mono.scene.play(add_drone(mono.scene))
    ticks(mono, 60)
    scatter.leave_loop()
    assert np.count_nonzero(ticks(mono, 120)) == 1.5 * RATE - 60 * TICK
    assert mono.scene.stats().emitters == 0


def test_a_delay_puts_off_its_first_spawn(mono):
    mono.scene.play(add_ticking(mono.scene, interval=(0.1, 0.1)), delay=0.25)
    assert np.flatnonzero(ticks(mono, 45)).tolist() == [0.35 * RATE, 0.45 * RATE]


def test_it_scatters_a_blend_and_ends_when_its_sound_is_removed(mono):
    scene = mono.scene
    blend = scene.add_blend([Layer(add(scene, signals.impulse(8), rolloff=Rolloff.none())) for _ in range(2)])
    scatter = scene.play(scene.add_scatter(blend, interval=(0.01, 0.01), name="drips"))
    assert ticks(mono, 4).max() == 2
    assert ids(scene.emitters(sound=scene.sound("drips"))) == {scatter.id}
    scene.remove_sound(blend)
    advance(mono)
    assert (scatter.id, "removed") in [(ending.emitter.id, ending.why) for ending in scene.endings()]


def test_it_takes_a_new_definition_while_it_plays(mono):
    scene = mono.scene
    scatter = add_ticking(scene, interval=(0.01, 0.01))
    scene.play(scatter)
    ticks(mono, 5)
    scene.update_scatter(scatter, add(scene, 0.5 * signals.impulse(8), rolloff=Rolloff.none()))
    scene.update_scatter(scatter, interval=(0.02, 0.02))
    scene.update_scatter(scatter, name="drips")
    later = ticks(mono, 20)[2 * TICK :, 0]
    assert set(np.diff(np.flatnonzero(later))) == {0.02 * RATE}
    assert later.max() == 0.5


def test_what_cannot_be_scattered_or_done_to_a_scatter_is_refused_by_name(scene):
    shot, scatter = add(scene, np.ones(8)), add_ticking(scene)
    for call, cause in [
        (lambda: scene.add_scatter(add_dc(scene)), "loops"),
        (lambda: scene.add_scatter(scatter), "scatters"),
        (lambda: scene.add_scatter(scene.add_sound(earful.Stream())), "Stream"),
        (lambda: scene.add_scatter(shot, interval=(3, 2)), "interval"),
        (lambda: scene.add_scatter(shot, interval=(0, 2)), "interval"),
        (lambda: scene.add_scatter(shot, radius=(np.nan, 2)), "radius"),
        (lambda: scene.play_swarm(scatter), "scatter"),
        (lambda: scene.add_blend([Layer(scatter)]), "clips"),
        (lambda: scene.update_sound(scatter, gain=2), "scatter"),
        (lambda: scene.update_scatter(shot, shot), "not a scatter"),
        (lambda: scene.play(scatter).seek(5), "scatter"),
        (lambda: scene.play(scatter, pan=0.5), "scatter"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("pitch", [0.25, 4])
@pytest.mark.parametrize("own_bus", [False, True])
def test_a_buses_pitch_scales_its_intervals(mono, pitch, own_bus):
    scene = mono.scene
    bus = scene.add_bus("world")
    bus.pitch = pitch
    step = add(scene, np.ones(RATE), rolloff=Rolloff.none(), bus=None if own_bus else bus)
    scene.play(scene.add_scatter(step, interval=(0.02, 0.02)), bus=bus if own_bus else None)
    audio = ticks(mono, round(10 / pitch))[:, 0]
    starts = [np.argmax(audio > count + 0.4) for count in range(4)]
    assert starts == approx(np.arange(1, 5) * 0.02 / pitch * RATE, abs=1)


@pytest.mark.parametrize("playing", [False, True])
@pytest.mark.parametrize("edit", ["sound", "layer", "blend"])
def test_it_moves_at_once_with_its_sound_to_another_bus(mono, edit, playing):
    scene = mono.scene
    old, new = scene.add_bus("old"), scene.add_bus("new")
    tick, other = (add(scene, signals.impulse(8), rolloff=Rolloff.none(), bus=bus) for bus in (old, new))
    spawned = tick if edit == "sound" else scene.add_blend([Layer(tick)])
    scatter = scene.add_scatter(spawned, interval=(0.05, 0.05))
    emitter = scene.play(scatter) if playing else None
    advance(mono)
    if edit == "blend":
        scene.update_blend(spawned, [Layer(other)])
    else:
        scene.update_sound(tick, bus=new)
    emitter = emitter if playing else scene.play(scatter)
    assert ids(scene.emitters(bus=new)) == {emitter.id}
    scene.remove_bus(old)
    assert ticks(mono, 10).max() == 1
