"""More new sounds in one update than the occlusion budget can ask about."""

import numpy as np
import pytest

import earful
from support.driving import add_dc, advance


def walled_engine(batch=False):
    """Everything to the listener's right is behind a wall."""
    engine = earful.Engine(max_voices=128)
    occlusion = engine.scene.occlusion
    if batch:
        occlusion.batch_provider = lambda queries: [occlusion.answer(q, float(q.source[0] > 0)) for q in queries]
    else:
        occlusion.provider = lambda source, listener: float(source[0] > 0)
    return engine


def burst(scene, x, z=0, count=30):
    sound = add_dc(scene)
    return [scene.play(sound, (x + 0.02 * k, 0, z)) for k in range(count)]


def blocked(emitters):
    return {emitter.info().blocked for emitter in emitters}


@pytest.mark.parametrize("batch", [False, True])
def test_a_burst_behind_a_wall_is_muffled_from_its_first_sample(batch):
    engine, told = walled_engine(batch), earful.Engine(max_voices=128)
    debris = burst(engine.scene, 10)
    for emitter in debris:
        told.scene.play(add_dc(told.scene), emitter.position, blocked=1)
    np.testing.assert_allclose(advance(engine), advance(told), atol=1e-5)
    assert engine.scene.occlusion.queries <= 8


@pytest.mark.parametrize("budget", [4, 8])
@pytest.mark.parametrize("batch", [False, True])
def test_the_budget_goes_to_separate_places_first(budget, batch):
    engine = walled_engine(batch)
    engine.scene.occlusion.budget = budget
    places = [(3, 0, 40), (-20, 0, 2), (20, 30, 20), (-9, -30, 1)]
    bursts = [burst(engine.scene, *place) for place in places]
    advance(engine)
    assert [blocked(emitters) for emitters in bursts] == [{1}, {0}, {1}, {0}]
    assert engine.scene.occlusion.queries <= budget


@pytest.mark.parametrize("budget", [1, 3, 8])
def test_the_budget_is_never_exceeded(budget):
    engine, rng = walled_engine(), np.random.default_rng(budget)
    occlusion = engine.scene.occlusion
    occlusion.budget = budget
    for _ in range(12):
        burst(engine.scene, *rng.uniform(-30, 30, 2), count=rng.integers(20))
        before = occlusion.queries
        advance(engine)
        assert occlusion.queries - before <= budget


def test_a_newcomer_borrows_from_an_older_neighbour():
    engine = walled_engine()
    engine.scene.occlusion.budget = 1
    for x in (10, -10):
        burst(engine.scene, x, count=1)
        advance(engine)
    hidden, clear = burst(engine.scene, 11, count=5), burst(engine.scene, -11, count=5)
    advance(engine)
    assert (blocked(hidden), blocked(clear)) == ({1}, {0})


def test_a_borrowed_answer_is_replaced_by_the_emitters_own():
    engine = walled_engine()
    engine.scene.occlusion.budget = 2
    astride = burst(engine.scene, -0.19, -10, count=20)
    engine.run(1)
    assert (blocked(astride[:10]), blocked(astride[10:])) == ({0}, {1})


def test_the_layers_of_a_blend_borrow_together():
    engine = walled_engine()
    scene = engine.scene
    blend = scene.add_blend([earful.Layer(add_dc(scene)), earful.Layer(add_dc(scene))])
    for k in range(20):
        scene.play(blend, (10 + 0.1 * k, 0, 0))
    advance(engine)
    assert [voice.cutoff_hz for voice in scene.voices()] == pytest.approx([800] * 40, rel=1e-3)
