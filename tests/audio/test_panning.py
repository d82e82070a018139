"""Which speakers a sound comes from."""

import numpy as np
import pytest

from earful import Rolloff, pan_gains
from support import RATE, reference
from support.driving import TICK, add_dc, advance, settle, ticks
from support.measure import assert_close, assert_silent, assert_smooth
from support.reference import CENTRE, LAYOUTS, SPEAKERS, at_azimuth


@pytest.mark.parametrize(("azimuth", "left"), [(0, 0.70711), (30, 0.38268), (60, 0.10503), (90, 0), (135, 0.22801)])
@pytest.mark.parametrize("forward", [(0, 0, -1), (0, 5, -1), (0, -1, -1)], ids=["level", "looking up", "looking down"])
def test_stereo_pan_keeps_its_power_however_the_head_is_pitched(engine, scene, azimuth, left, forward):
    scene.set_listener((0, 0, 0), forward)
    scene.play(add_dc(scene), at_azimuth(azimuth))
    assert_close(settle(engine), [left, np.sqrt(1 - left**2)], 1e-5)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("spread", [0, 0.3, 1])
def test_pan_gains_follow_the_pan_law_all_the_way_round(isa, layout, spread):
    azimuths = np.arange(-360, 361, 2.5)
    gains = pan_gains(azimuths, layout=layout, spread=spread, isa=isa)
    assert_close(gains**2, [reference.pan(at_azimuth(a), layout, spread=spread) ** 2 for a in azimuths], 2e-5)
    assert_close((gains**2).sum(axis=1), 1, 1e-5)
    assert gains.min() >= 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rendered_pan_follows_the_law_for_any_head_height_nearness_and_spread(make_engine, layout):
    engine, rng = make_engine(layout=layout), np.random.default_rng(3)
    for spread in (0, 0.4) * 10:
        source, position, forward, up = rng.normal(size=(4, 3))
        engine.scene.set_listener(position, forward, up)
        emitter = engine.scene.play(add_dc(engine.scene, rolloff=Rolloff.inverse(2, factor=0), spread=spread), source)
        offset = reference.in_head_frame(source, position, forward, up)
        assert_close(settle(engine) ** 2, reference.pan(offset, layout, 2, spread) ** 2, 2e-5)
        emitter.stop()


@pytest.mark.parametrize("layout", ["5.1", "7.1"])
def test_nothing_is_panned_to_the_lfe(make_engine, layout):
    engine = make_engine(layout=layout)
    for position in [(0, 0, 0), (0, 3, 0), (1, 0, 1)]:
        engine.scene.play(add_dc(engine.scene, spread=0.5), position)
    output = advance(engine)
    assert_silent(output[:, 3])
    assert np.delete(output, 3, axis=1).min() > 0.1


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("distance", [0, 1e-30, 1e-20])
def test_a_sound_inside_the_head_comes_from_every_speaker_alike(make_engine, layout, distance):
    engine = make_engine(layout=layout)
    engine.scene.play(add_dc(engine.scene), (distance, 0, 0))
    used = np.array([angle is not None for angle in SPEAKERS[layout]])
    assert_close(settle(engine), used / np.sqrt(used.sum()))


@pytest.mark.parametrize("layout", ["stereo", "quad", "7.1"])
def test_flying_through_the_listener_is_smooth(make_engine, layout):
    engine = make_engine(layout=layout)
    emitter = engine.scene.play(add_dc(engine.scene), (-3, 0, 0))
    output = ticks(engine, 60, lambda tick: setattr(emitter, "position", (10 * (tick - 30) * TICK / RATE, 0, 0)))
    assert_smooth(output)
    assert output[0, ::2].max() > 0.2 > 0.01 > output[-1, 0]


def test_a_sound_can_be_attenuated_without_being_panned(engine, scene):
    scene.play(add_dc(scene, pan=False), (4, 0, 0))
    assert_close(settle(engine), CENTRE / 4)


@pytest.mark.parametrize("yaw", [0, 30, 90, -135, 400])
def test_yaw_turns_the_listener_to_the_left(engine, scene, yaw):
    scene.set_listener((0, 0, 0), yaw=yaw)
    scene.play(add_dc(scene), (0, 0, -1))
    assert_close(settle(engine), reference.stereo(np.sin(np.radians(yaw))), 1e-5)


@pytest.mark.parametrize(
    ("forward", "up"), [((0, 1, 0), (0, 1, 0)), ((0, -2, 0), (0, 1, 0)), ((0, 0, 0), (0, 1, 0)), ((1, 0, 0), (0, 0, 0))]
)
def test_a_broken_orientation_keeps_the_last_good_one_and_takes_the_position(engine, scene, forward, up):
    scene.play(add_dc(scene), (0, 0, -1))
    scene.set_listener((0, 0, 0), yaw=90)
    scene.set_listener((0, 0, 3), forward, up)
    assert_close(settle(engine), [0, 0.25])
    assert scene.stats().refused == 1


@pytest.mark.parametrize("length", [1e-25, 1e-3, 1e12])
def test_the_listeners_axes_may_have_any_length(engine, scene, length):
    scene.set_listener((0, 0, 0), (-length, 0, 0), (0, length, 0))
    scene.play(add_dc(scene), (0, 0, -1))
    assert_close(settle(engine), [0, 1])
