"""Asking the game about walls, and what becomes of the answers."""

import numpy as np
import pytest
from pytest import approx

from earful import Curve, SoundPath
from support import reference, signals
from support.driving import add, add_dc, advance, heard, ids, settle, ticks
from support.measure import assert_close, assert_smooth


class Wall:
    """A provider that gives one answer, and notes the x of each source that it is asked about."""

    def __init__(self, scene, blocked=0.0):
        self.scene, self.blocked, self.asked = scene, blocked, []
        scene.occlusion.provider = self

    def __call__(self, source, listener):
        self.asked.append(source[0])
        return self.blocked

    def asked_in_update(self):
        self.asked = []
        self.scene.update(1 / 60)
        return self.asked


def line_up(scene, xs, **options):
    sound = add_dc(scene, **options)
    return [scene.play(sound, (x, 0, 0)) for x in xs]


def defer(scene):
    """Returns the list in which the scene's queries pile up."""
    queries = []
    scene.occlusion.batch_provider = queries.extend
    return queries


@pytest.mark.parametrize(("voices", "budget"), [(64, 8), (63, 5), (10, 1)])
def test_the_budget_is_spent_round_robin(scene, voices, budget):
    wall, scene.occlusion.budget = Wall(scene), budget
    line_up(scene, range(voices))
    for _ in range(30):
        scene.update(1 / 60)
    before, window = scene.occlusion.queries, -(-voices // budget)
    rounds = [wall.asked_in_update() for _ in range(3 * window)]
    assert {(len(asked), len(set(asked))) for asked in rounds} == {(budget, budget)}
    assert scene.occlusion.queries - before == 3 * window * budget
    for start in range(2 * window):
        assert set(np.ravel(rounds[start : start + window])) == set(range(voices))


def test_a_spare_budget_asks_about_no_one_twice(scene):
    wall = Wall(scene)
    line_up(scene, [1, 2, 3])
    assert [sorted(wall.asked_in_update()) for _ in range(3)] == [[1, 2, 3]] * 3


def test_only_spatial_emitters_that_could_be_voices_are_asked_about(make_engine):
    scene = make_engine(max_voices=3).scene
    wall = Wall(scene)
    scene.play(add_dc(scene))
    line_up(scene, [1, 2, 100, 200, 1e6])
    line_up(scene, [0.5])[0].pause()
    assert {x for _ in range(5) for x in wall.asked_in_update()} == {1, 2}


def test_newcomers_go_first_but_leave_a_quarter_of_the_budget(make_engine):
    scene = make_engine(max_voices=256).scene
    wall = Wall(scene)
    line_up(scene, range(20))
    for _ in range(10):
        scene.update(1 / 60)
    line_up(scene, [50])
    assert 50 in wall.asked_in_update()
    settled = set()
    for tick in range(11):
        line_up(scene, range(100 + 10 * tick, 110 + 10 * tick))
        asked = wall.asked_in_update()
        assert len(asked) == 8
        settled |= {x for x in asked if x < 100}
    assert len(settled) >= 10


def test_blocked_moves_in_a_straight_line_at_the_seek_rate(scene):
    wall, scene.occlusion.seek_seconds = Wall(scene), 1
    (emitter,) = line_up(scene, [1])
    scene.update(0.01)
    values = []
    for answer in [1] * 10 + [0.055] * 6:
        wall.blocked = answer
        scene.update(0.01)
        values.append(emitter.info().blocked)
    assert_close(values, [*np.arange(1, 11) / 100, 0.09, 0.08, 0.07, 0.06, 0.055, 0.055], 1e-4)


def test_answers_that_alternate_move_the_value_by_one_step(scene):
    wall, scene.occlusion.seek_seconds = Wall(scene), 1
    (emitter,) = line_up(scene, [1])
    for tick in range(20):
        wall.blocked = tick % 2
        scene.update(0.01)
        assert emitter.info().blocked == approx(0.01 * (tick % 2), abs=1e-4)


@pytest.mark.parametrize("told_by", ["provider", "batch", "play"])
def test_a_sound_started_behind_a_wall_is_muffled_from_its_first_sample(mono, told_by):
    scene, samples = mono.scene, np.pad(signals.noise(1023), (1, 0))
    if told_by == "provider":
        Wall(scene, 1)
    elif told_by == "batch":
        scene.occlusion.batch_provider = lambda queries: [scene.occlusion.answer(query, 1) for query in queries]
    scene.play(add(scene, samples), (0, 0, -1), blocked=told_by == "play")
    assert_close(ticks(mono, 2)[:, 0], 0.3 * reference.low_pass(samples, 800), 1e-5)


def test_an_attack_behind_a_wall_is_filtered_too(mono):
    mono.scene.play(add(mono.scene, signals.impulse(512)), (0, 0, -1), blocked=1)
    assert_close(advance(mono)[:, 0], 0.3 * reference.low_pass(signals.impulse(512), 800), 1e-5)


def test_a_reused_slot_inherits_nothing(make_engine):
    engine = make_engine(max_emitters=1)
    scene = engine.scene
    queries, (old,) = defer(scene), line_up(scene, [1])
    advance(engine)
    scene.occlusion.answer(queries[0], 1, SoundPath((-5, 0, 0), 30))
    advance(engine)
    old.stop()
    advance(engine)
    line_up(scene, [1])
    assert not scene.occlusion.answer(queries[0], 1)
    assert_close(ticks(engine, 2), [0, 1])


@pytest.mark.parametrize("through_the_wall", [0.3, 0], ids=["outranked", "silenced"])
def test_a_voice_lost_to_a_wall_comes_back_when_the_door_opens(make_engine, through_the_wall):
    engine = make_engine(max_voices=1)
    scene = engine.scene
    wall, rival = Wall(scene), scene.play(add_dc(scene), gain=0.5)
    (radio,) = line_up(scene, [1], occlusion_gain=Curve([(0, 1), (1, through_the_wall)]))
    for blocked, holder in [(0, radio), (1, rival), (0, radio)]:
        wall.blocked = blocked
        ticks(engine, 30)
        assert heard(scene) == {holder.id}


def test_a_newly_promoted_emitter_takes_its_first_answer_at_once(engine, scene):
    wall, (emitter,) = Wall(scene), line_up(scene, [1])
    advance(engine)
    emitter.position = (1e6, 0, 0)
    ticks(engine, 3)
    wall.blocked, emitter.position = 1, (1, 0, 0)
    advance(engine)
    assert emitter.info().blocked == 1


def test_without_its_provider_a_value_returns_to_clear_at_the_seek_rate(scene):
    Wall(scene, 1)
    (emitter,) = line_up(scene, [1])
    scene.update(0.05)
    scene.occlusion.provider = None
    scene.update(0.05)
    assert emitter.info().blocked == approx(0.8, abs=1e-4)
    scene.update(1)
    assert (emitter.info().blocked, scene.occlusion.queries) == (0, 1)


@pytest.mark.parametrize("answer", [0, 0.6])
def test_reset_forgets_at_once_and_takes_the_next_answer_whole(engine, scene, answer):
    wall, (emitter,) = Wall(scene, 1), line_up(scene, [1])
    before = ticks(engine, 2)[-1:]
    scene.occlusion.reset()
    assert emitter.info().blocked == 0
    wall.blocked = answer
    assert_smooth(before, advance(engine))
    assert emitter.info().blocked == approx(answer, abs=1e-4)


@pytest.mark.parametrize(
    ("answer", "blocked", "refused"), [(np.nan, 0.5, 1), (np.inf, 0.5, 1), (7, 1, 0), (-7, 0, 0), (True, 1, 0)]
)
def test_an_answer_is_clamped_or_else_ignored_and_counted(scene, answer, blocked, refused):
    wall, (emitter,) = Wall(scene, 0.5), line_up(scene, [1])
    scene.update(1)
    wall.blocked = answer
    scene.update(1)
    assert (emitter.info().blocked, scene.stats().refused) == (approx(blocked, abs=1e-4), refused)


@pytest.mark.parametrize("answers", [(0.2, 0.9), (0.9, 0.2)])
def test_the_clearest_listeners_path_counts(scene, answers):
    scene.set_listener((1, 5, 0), index=3)
    scene.occlusion.provider = lambda source, listener: answers[int(listener[0])]
    (emitter,) = line_up(scene, [9])
    scene.update(0.01)
    assert (emitter.info().blocked, scene.occlusion.queries) == (approx(0.2, abs=1e-4), 2)


def test_a_query_holds_world_positions_also_for_a_relative_emitter(scene):
    queries = defer(scene)
    scene.set_listener((1e7, 0, 0.25), yaw=90)
    emitters = [scene.play(add_dc(scene), (1e7 + 0.125, 2, 3)), scene.play(add_dc(scene), (0, 0, -2), relative=True)]
    scene.update(0.01)
    sources = {query.emitter.id: query.source for query in queries}
    assert sources[emitters[0].id] == (1e7 + 0.125, 2, 3)
    assert sources.get(emitters[1].id, (1e7 - 2, 0, 0.25)) == approx((1e7 - 2, 0, 0.25), abs=1e-5)
    assert {query.listener for query in queries} == {(1e7, 0, 0.25)}


@pytest.mark.parametrize("delay", [1, 5])
def test_answers_may_come_frames_later(engine, scene, delay):
    emitters, queries, in_flight = line_up(scene, range(1, 21)), defer(scene), []
    for _ in range(40):
        advance(engine)
        in_flight.append(queries.copy())
        assert len(queries) == len(ids(query.emitter for query in queries)) <= 8
        queries.clear()
        for query in in_flight.pop(0) if len(in_flight) >= delay else []:
            assert scene.occlusion.answer(query, query.source[0] / 20)
    assert_close([emitter.info().blocked for emitter in emitters], np.arange(1, 21) / 20, 1e-4)


def test_queries_that_are_never_answered_starve_no_one(scene):
    emitters, queries = line_up(scene, range(30)), defer(scene)
    for _ in range(8):
        scene.update(0.01)
    assert ids(query.emitter for query in queries) == ids(emitters)


def test_a_late_answer_does_not_replace_a_newer_one(scene):
    queries, (emitter,) = defer(scene), line_up(scene, [1])
    scene.update(1)
    scene.update(1)
    scene.occlusion.answer(queries[-1], 0.75)
    scene.occlusion.answer(queries[0], 0.25)
    scene.update(1)
    assert emitter.info().blocked == approx(0.75, abs=1e-4)


def test_an_answer_asked_for_before_a_reset_is_forgotten_too(scene):
    queries, (emitter,) = defer(scene), line_up(scene, [1])
    scene.update(1)
    scene.occlusion.reset()
    scene.occlusion.answer(queries[0], 1)
    scene.update(1)
    assert emitter.info().blocked == 0


@pytest.mark.parametrize(("length", "distance"), [(10, 10), (1, 4)])
@pytest.mark.parametrize("told_by", ["answer", "emitter"])
def test_a_path_sets_the_pan_and_lengthens_the_distance(engine, scene, length, distance, told_by):
    (emitter,), path = line_up(scene, [4]), SoundPath(reference.at_azimuth(-30, 2), length)
    before = advance(engine)
    if told_by == "answer":
        scene.occlusion.batch_provider = lambda queries: [scene.occlusion.answer(query, 0, path) for query in queries]
    else:
        emitter.path = path
    round_the_wall = ticks(engine, 40)
    assert_close(round_the_wall[-1], reference.stereo(-0.5) / distance)
    assert emitter.info().distance == approx(distance)
    if told_by == "answer":
        scene.occlusion.batch_provider = None
    else:
        emitter.path = None
    assert_smooth(before, round_the_wall, ticks(engine, 40))
    assert_close(settle(engine), [0, 0.25])


def test_a_voice_lost_to_a_long_path_comes_back_when_a_shorter_one_opens(engine, scene):
    (emitter,), length = line_up(scene, [2]), 1e6
    scene.occlusion.batch_provider = lambda queries: [
        scene.occlusion.answer(query, 0, SoundPath((2, 0, 0), length)) for query in queries
    ]
    ticks(engine, 30)
    assert emitter.info().state == "virtual"
    length = 4
    assert_close(ticks(engine, 40)[-1], [0, 0.25])


@pytest.mark.parametrize("budget", [2, 3])
def test_a_small_budget_still_leaves_a_query_to_the_settled_voices(mono, budget):
    scene, asked = mono.scene, []
    scene.occlusion.budget = budget
    scene.occlusion.provider = lambda source, listener: asked.append(source[0]) or 0
    sound = add_dc(scene)
    scene.play(sound, (1, 0, 0))
    ticks(mono, 2)
    asked.clear()
    ticks(mono, 5, lambda tick: [scene.play(sound, (2, 0, 0)) for _ in range(budget)])
    assert 1 in asked
