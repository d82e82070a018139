"""Blends and ducks that change while they play."""

import numpy as np
import pytest

from earful import Curve, Layer
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, settle, ticks
from support.measure import assert_close


def test_a_playback_takes_new_curves_and_keeps_its_parameters_by_name(mono):
    scene, rise = mono.scene, Curve([(0, 0), (1, 1)])
    first, second = add_dc(scene), add_dc(scene, gain=10)
    blend = scene.add_blend([Layer(first, "a", gain=rise), Layer(second, "b", gain=rise)])
    scene.play(blend, parameters={"a": 0.5, "b": 0.1})
    assert_close(settle(mono), 1.5)
    scene.update_blend(blend, [Layer(second, "b", gain=Curve([(0, 0), (1, 2)])), Layer(first, "a", gain=rise)])
    assert_close(settle(mono), 2.5)


@pytest.mark.parametrize("paused", [False, True])
def test_a_new_layer_joins_in_step_and_an_old_one_leaves_with_no_click(engine, scene, paused):
    ramp = signals.counter(RATE) / RATE
    left, right = (add(scene, np.outer(ramp, side), loop=True) for side in ([1, 0], [0, 1]))
    blend = scene.add_blend([Layer(left), Layer(add_dc(scene))])
    emitter = scene.play(blend)
    before = ticks(engine, 30)
    if paused:
        emitter.pause()
        before = np.concatenate([before, advance(engine)])
    scene.update_blend(blend, [Layer(right), Layer(left)])
    emitter.resume()
    output = np.concatenate([before, ticks(engine, 4)])
    assert np.abs(np.diff(output, axis=0)).max() < 0.005
    assert_close(output[-1], ramp[34 * TICK - 1])
    assert scene.stats().emitters == 1


def test_an_update_that_changes_nothing_changes_no_bit(make_engine):
    def run(edit):
        engine = make_engine()
        layers = [Layer(add(engine.scene, signals.sine(hz, RATE), rate=44100, loop=True)) for hz in (100, 230)]
        blend = engine.scene.add_blend(layers)
        engine.scene.play(blend, (1, 0, -2), velocity=(9, 0, 0))
        return ticks(engine, 10, lambda tick: edit and engine.scene.update_blend(blend, layers))

    assert np.array_equal(run(True), run(False))


def test_what_an_update_leaves_out_stays(mono):
    scene = mono.scene
    layer = Layer(add_dc(scene), "a", gain=Curve([(0, 0), (1, 2)]), pitch=Curve([(0, 1), (1, 2)]), fade_in=(0, 0.5))
    blend = scene.add_blend([layer], name="motor", max_instances=1)
    for _ in range(3):
        scene.play(blend, parameters={"a": 0.25})
    one = 0.5 * np.sin(np.pi / 4)
    scene.update_blend(blend, [layer])
    assert_close(settle(mono), one)
    scene.update_blend(blend, max_instances=2)
    assert_close(settle(mono), 2 * one)
    scene.update_blend(blend, max_instances=None)
    assert_close(settle(mono), 3 * one)
    assert scene.sound("motor") == blend
    with pytest.raises(TypeError, match="max_instances"):
        scene.update_blend(blend, max_instance=2)


def test_new_layers_that_do_not_fit_the_pool_change_nothing(make_engine):
    engine = make_engine(layout="mono", max_emitters=4)
    scene = engine.scene
    layers = [Layer(add_dc(scene)) for _ in range(4)]
    blend = scene.add_blend(layers[:2])
    scene.play(blend)
    with pytest.raises(ValueError, match="max_emitters"):
        scene.update_blend(blend, layers)
    with pytest.raises(ValueError, match="not a blend"):
        scene.update_blend(layers[0].sound, layers)
    assert_close(settle(engine), 2)


def test_a_removed_duck_lets_go_over_its_release_and_the_others_stay(mono):
    scene = mono.scene
    music, rain, speech = (scene.add_bus(name) for name in ("music", "rain", "speech"))
    for target in (music, rain):
        scene.duck(target, by=speech, depth_db=-20, attack=0, release=4 * TICK / RATE)
    scene.play(add_dc(scene, bus=speech))
    advance(mono)
    assert scene.remove_duck(music, by=speech) and not scene.remove_duck(music, by=speech)
    for decibels in (-15, -10, -5, 0, 0):
        advance(mono)
        assert_close([music.duck_gain, rain.duck_gain], [10 ** (decibels / 20), 0.1])
    scene.duck(music, by=speech, depth_db=-40, attack=0)
    advance(mono)
    assert_close(music.duck_gain, 0.01)
