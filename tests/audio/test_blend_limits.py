"""A blend is limited whole, and its layers stay in step through seeks and glides."""

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Curve, Layer
from support import RATE
from support.driving import TICK, add, add_dc, advance, heard, ids, settle, ticks, why
from support.measure import assert_close, assert_smooth


@pytest.fixture
def engine():
    return earful.Engine(layout="mono")


def add_pair(scene, **options):
    """A loud layer and a quiet one: ranked one by one, the quiet layer of the best would lose to a rival's loud one."""
    return scene.add_blend([Layer(add_dc(scene)), Layer(add_dc(scene, gain=0.01))], **options)


@pytest.mark.parametrize(("steal", "winners"), [("quietest", [1, 3]), ("oldest", [2, 3]), ("newest", [0, 1])])
def test_max_instances_keeps_whole_blends(engine, scene, steal, winners):
    blend, gains, emitters = add_pair(scene, max_instances=2, steal=steal), [0.1, 0.8, 0.2, 0.4], []
    for gain in gains:
        emitters.append(scene.play(blend, gain=gain))
        advance(engine)
    assert_close(settle(engine), 1.01 * sum(gains[k] for k in winners), 1e-5)
    assert heard(scene) == ids(emitters[k] for k in winners)
    assert {why(emitters[k]) for k in range(4) if k not in winners} == {("virtual", "instance_limit")}


def test_a_blend_that_was_held_back_comes_in_whole(engine, scene):
    blend = add_pair(scene, max_instances=1)
    first, _ = scene.play(blend), scene.play(blend, gain=0.5)
    before = ticks(engine, 2)
    first.stop()
    after = ticks(engine, 4)
    assert_smooth(before, after)
    assert_close(after[-1], 0.505, 1e-5)


def test_a_blend_that_may_not_be_virtual_ends_whole(engine, scene):
    blend = add_pair(scene, max_instances=1, when_virtual="end")
    winner, loser = scene.play(blend), scene.play(blend, gain=0.5)
    endings = []
    output = ticks(engine, 4, lambda tick: endings.extend(scene.endings()))
    assert [(ending.emitter, ending.why) for ending in endings] == [(loser, "no_voice")]
    assert scene.emitters() == [winner]
    assert_close(output, 1.01, 1e-5)


def test_a_silent_layer_does_not_end_such_a_blend_and_can_come_in_later(engine, scene):
    layers = [Layer(add_dc(scene)), Layer(add_dc(scene), "boost", gain=Curve([(0, 0), (1, 1)]))]
    emitter = scene.play(scene.add_blend(layers, when_virtual="end"))
    assert_close(settle(engine), 1)
    emitter.set_parameter("boost", 1)
    assert_close(settle(engine), 2)


@pytest.mark.parametrize(
    "bad", [{"max_instances": 0}, {"cooldown": -1}, {"steal": "x"}, {"when_virtual": "x"}], ids=str
)
def test_a_bad_limit_is_refused_by_name(scene, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        add_pair(scene, **bad)


@pytest.mark.parametrize("short_first", [True, False])
def test_a_seek_revives_a_layer_that_had_ended(engine, scene, short_first):
    short, long = np.hanning(4000), np.full(RATE, 0.25)
    layers = [Layer(add(scene, samples)) for samples in (short, long)]
    emitter = scene.play(scene.add_blend(layers if short_first else layers[::-1]))
    before = ticks(engine, 20)
    emitter.seek(1000)
    after = ticks(engine, 8)
    assert_smooth(before, after)
    assert_close(after[TICK:, 0], 0.25 + np.pad(short, (0, 4000))[1000 + TICK : 1000 + 8 * TICK], 1e-5)
    endings = []
    ticks(engine, 100, lambda tick: endings.extend(scene.endings()))
    assert [(ending.emitter, ending.why) for ending in endings] == [(emitter, "finished")]


@pytest.mark.parametrize("pitch", [0.5, 1.01, 2])
@pytest.mark.parametrize("wait", [0, 512])
@pytest.mark.parametrize("loop", [False, True])
def test_a_layer_that_comes_in_while_the_pitch_glides_is_in_step(pitch, wait, loop):
    engine = earful.Engine(resampler="linear")
    scene, ramp = engine.scene, np.arange(2000 if loop else RATE) / 1024
    left, right = (add(scene, np.outer(ramp, side), loop=loop) for side in np.eye(2))
    emitter = scene.play(scene.add_blend([Layer(left), Layer(right, "on", gain=Curve([(0, 0), (1, 1)]))]))
    ticks(engine, 4)
    emitter.pitch = pitch
    if wait:
        scene.update(0.04)
        engine.render(wait)
    emitter.set_parameter("on", 1)
    frames = ticks(engine, 10)[-1] * 1024
    assert frames[1] == approx(frames[0], abs=0.5)
