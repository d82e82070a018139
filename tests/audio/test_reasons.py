"""The answers to "why can't I hear it?"."""

import numpy as np
import pytest
from pytest import approx

from earful import Cone, Curve, Rolloff
from support import RATE
from support.driving import add_dc, advance, settle, ticks, why
from support.measure import assert_silent


def test_the_gain_factors_multiply_to_what_is_heard(mono):
    scene = mono.scene
    scene.master_bus.gain = 0.9
    bus = scene.add_bus("world")
    bus.gain = 0.5
    sound = add_dc(scene, gain=0.8, bus=bus, cone=Cone(90, 270, 0.2))
    emitter = scene.play(sound, (0, 0, -4), gain=0.7, blocked=0.5, direction=(1, 0, 0))
    level, info = settle(mono)[0], emitter.info()
    factors = [
        info.sound_gain,
        info.emitter_gain,
        info.bus_gain,
        info.distance_gain,
        info.cone_gain,
        info.occlusion_gain,
    ]
    assert factors == approx([0.8, 0.7, 0.45, 0.25, 0.6, 0.65], rel=2e-4)
    assert [info.gain, scene.voices()[0].gain, np.prod(factors)] == approx([level] * 3, rel=1e-4)
    assert (info.state, info.reason, info.distance, info.blocked) == ("mixed", "none", approx(4), 0.5)
    assert info.cutoff_hz == approx(4000, rel=1e-4)


def test_a_sound_with_no_position_is_not_attenuated_or_occluded(mono):
    mono.scene.set_listener((500, 0, 0))
    emitter = mono.scene.play(add_dc(mono.scene, cone=Cone(0, 0, 0)), blocked=1, direction=(0, 1, 0))
    assert settle(mono)[0] == 1
    info = emitter.info()
    assert (info.distance_gain, info.cone_gain, info.occlusion_gain, info.cutoff_hz) == (1, 1, 1, np.inf)


@pytest.mark.parametrize(
    ("sound", "play", "reason"),
    [
        ({}, {"position": (2e4, 0, 0)}, "out_of_range"),
        ({"rolloff": Rolloff.linear()}, {"position": (40, 0, 0)}, "out_of_range"),
        ({"gain": 0.01}, {"position": (200, 0, 0)}, "out_of_range"),
        ({"cone": Cone(10, 20, 0)}, {"position": (1, 0, 0), "direction": (1, 0, 0)}, "out_of_range"),
        ({"occlusion_gain": Curve([(0, 1), (1, 0)])}, {"position": (1, 0, 0), "blocked": 1}, "blocked"),
        ({}, {"position": (5000, 0, 0), "blocked": 1}, "blocked"),
        ({}, {"position": (2e4, 0, 0), "blocked": 1}, "out_of_range"),
        ({"gain": 0}, {}, "muted"),
        ({"gain": 0.001}, {"gain": 0.01, "position": (1, 0, 0)}, "muted"),
    ],
)
def test_an_inaudible_emitter_names_the_cause(engine, scene, sound, play, reason):
    emitter = scene.play(add_dc(scene, **sound), **play)
    assert_silent(advance(engine))
    assert why(emitter) == ("virtual", reason)


@pytest.mark.parametrize(("gain", "reason"), [(0.1, "outranked"), (0.5, "blocked")])
def test_a_loser_is_blocked_only_if_it_would_win_when_clear(make_engine, gain, reason):
    engine = make_engine(max_voices=1)
    sound = add_dc(engine.scene)
    engine.scene.play(sound, gain=0.25)
    loser = engine.scene.play(sound, (1, 0, 0), gain=gain, blocked=1)
    ticks(engine, 2)
    assert why(loser) == ("virtual", reason)


def test_the_reason_follows_the_emitter_through_its_life(make_engine):
    engine = make_engine(max_voices=1)
    scene = engine.scene
    bus = scene.add_bus("world")
    sound = add_dc(scene, bus=bus, max_instances=1)
    emitter = scene.play(sound, at_frame=RATE // 4)
    for change, expected in [
        (lambda: None, "scheduled"),
        (lambda: ticks(engine, 25), "none"),
        (lambda: scene.play(add_dc(scene), gain=2), "outranked"),
        (lambda: scene.play(sound, gain=9), "instance_limit"),
        (lambda: setattr(bus, "muted", True), "muted"),
        (bus.pause, "paused"),
        (emitter.stop, "none"),
    ]:
        change()
        advance(engine)
        assert emitter.info().reason == expected
    assert emitter.info().state == "ended"
