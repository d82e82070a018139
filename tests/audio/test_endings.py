"""Why an emitter ended, why a play was refused, and what the scene's counts say."""

import numpy as np
import pytest

import earful
from earful import Clip, Layer
from support import RATE
from support.driving import add, add_dc, advance, ticks, why
from support.kinds import KINDS, add_kind, play_kind
from support.measure import assert_close, assert_silent


@pytest.fixture
def engine():
    return earful.Engine(layout="mono", max_voices=4)


def endings_over(engine, updates, render=True):
    found = []
    for _ in range(updates):
        engine.scene.update(512 / RATE)
        assert [ending.emitter for ending in engine.scene.endings()] == engine.scene.ended()
        found += [(ending.emitter, ending.why, ending.user_data) for ending in engine.scene.endings()]
        engine.render(512 * render)
    return found


def taken(emitter):
    return emitter.info().state != "ended"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("how", ["stop", "fade out", "scheduled stop", "remove"])
def test_an_ending_says_why_and_carries_the_user_data(engine, scene, kind, how):
    sound = add_kind(scene, kind)
    emitter = play_kind(scene, kind, sound)
    emitter.user_data = 2**64 - 1
    advance(engine)
    if how == "remove":
        scene.remove_sound(sound)
    else:
        emitter.stop(0.02 * (how == "fade out"), at_frame=2000 if how == "scheduled stop" else None)
    assert endings_over(engine, 8) == [(emitter, "removed" if how == "remove" else "stopped", 2**64 - 1)]


@pytest.mark.parametrize("kind", KINDS[:3])
def test_what_plays_out_has_finished(engine, scene, kind):
    if kind == "stream":
        stream = earful.Stream()
        stream.write(np.ones(1000))
        stream.finish()
    sound = scene.add_sound(stream if kind == "stream" else Clip(np.ones(1000), RATE))
    emitter = scene.play(scene.add_blend([Layer(sound)]) if kind == "blend" else sound, user_data=7)
    emitter.stop(at_frame=RATE)
    assert endings_over(engine, 8) == [(emitter, "finished", 7)]


def test_one_that_may_not_be_virtual_ends_for_want_of_a_voice(engine, scene):
    emitter = scene.play(add_dc(scene, when_virtual="end"), (1e6, 0, 0), user_data=3)
    assert endings_over(engine, 3) == [(emitter, "no_voice", 3)]


@pytest.mark.parametrize("blended", [False, True])
def test_one_that_the_backend_cannot_start_has_failed(blended):
    class Broken(earful.Backend):
        def start(self, id, voice, start):
            return 5

    engine = earful.Engine(backend=Broken())
    sound = add_dc(engine.scene)
    emitter = engine.scene.play(engine.scene.add_blend([Layer(sound)]) if blended else sound, user_data=9)
    assert endings_over(engine, 3) == [(emitter, "failed", 9)]


@pytest.mark.parametrize("cause", ["paused bus", "stalled device"])
@pytest.mark.parametrize("blended", [False, True])
def test_a_one_shot_that_cannot_begin_expires_and_is_never_heard(engine, scene, cause, blended):
    advance(engine)
    if cause == "paused bus":
        scene.master_bus.pause()
    sound = add(scene, np.ones(RATE), max_wait=0.1)
    emitter = scene.play(scene.add_blend([Layer(sound)], max_wait=0.1) if blended else sound)
    assert endings_over(engine, 8, render=cause == "paused bus") == []
    assert endings_over(engine, 4, render=cause == "paused bus") == [(emitter, "expired", 0)]
    scene.master_bus.resume()
    assert_silent(ticks(engine, 3))


def test_max_wait_spares_loops_what_has_begun_and_what_is_scheduled(engine, scene):
    shot = add(scene, np.ones(RATE), max_wait=0.05)
    begun, delayed, scheduled = scene.play(shot), scene.play(shot, delay=0.2), scene.play(shot, at_frame=9600)
    virtual = scene.play(shot, gain=0)
    assert endings_over(engine, 25) == []
    scene.master_bus.pause()
    loop = scene.play(add_dc(scene, max_wait=0.05))
    assert endings_over(engine, 25) == []
    assert {why(emitter) for emitter in (begun, delayed, scheduled, virtual, loop)} == {("paused", "paused")}


@pytest.mark.parametrize("bad", [-1, 2**64])
def test_user_data_is_64_bits(scene, bad):
    emitter = scene.play(add_dc(scene), user_data=2**63)
    with pytest.raises(ValueError, match="user_data"):
        emitter.user_data = bad
    with pytest.raises(ValueError, match="user_data"):
        scene.play(emitter.sound, user_data=bad)
    assert emitter.user_data == 2**63


def test_clip_index_names_the_take_that_is_heard(engine, scene):
    sound, seen = scene.add_sound([Clip(np.full(400, k + 1.0), RATE) for k in range(4)]), set()
    for _ in range(30):
        index = scene.play(sound).info().clip_index
        assert_close(advance(engine)[:400], index + 1)
        seen.add(index)
    assert seen == {0, 1, 2, 3}


def test_every_refusal_is_counted_by_its_kind():
    scene = earful.Engine(max_emitters=2).scene
    bark, hum, gone, layer = add_dc(scene, cooldown=1), add_dc(scene), add_dc(scene), add_dc(scene)
    hollow = scene.add_blend([Layer(layer)])
    scene.remove_sound(gone)
    scene.remove_sound(layer)
    for sound in (gone, hollow):
        assert not taken(scene.play(sound))
        assert scene.last_refusal().kind == "removed"
        assert "removed" in scene.last_refusal().message
    for sound in (bark, bark, bark, hum, hum):
        scene.play(sound)
    with pytest.raises(ValueError, match="gain"):
        scene.play(hum, gain=-1)
    stats = scene.stats()
    assert stats.refused_by_kind == {"removed": 2, "cooldown": 2, "no_room": 1, "bad_value": 1}
    assert stats.refused == 6
    assert hash(stats) == hash(scene.stats())


@pytest.mark.parametrize("blended", [False, True])
@pytest.mark.parametrize(
    ("starts", "expected"),
    [
        ([None, 2, None, 2], [1, 1, 0, 0]),
        ([6, 4, 2, None, 6.5, 3.5, 2.5, 0.5, 8], [1, 1, 1, 1, 0, 0, 0, 0, 1]),
        ([3, 1.5, 2.2, 0.4], [1, 1, 0, 1]),
    ],
)
@pytest.mark.parametrize("by", ["at_frame", "delay"])
def test_a_cooldown_remembers_every_start_whether_past_or_to_come(scene, starts, expected, blended, by):
    sound = scene.add_blend([Layer(add_dc(scene))], cooldown=1) if blended else add_dc(scene, cooldown=1)
    whens = [{} if at is None else {by: int(at * RATE) if by == "at_frame" else at} for at in starts]
    assert [taken(scene.play(sound, **when)) for when in whens] == expected


def test_a_cooldown_outlives_its_emitter(engine, scene):
    blip = add(scene, np.ones(10), cooldown=0.5)
    scene.play(blip)
    scene.play(blip, at_frame=5 * RATE)
    ticks(engine, 10)
    assert not taken(scene.play(blip))
    ticks(engine, 40)
    assert taken(scene.play(blip))


def test_a_start_holds_up_only_others_within_the_cooldown_radius(engine, scene):
    bark = add(scene, np.ones(10), cooldown=0.5, cooldown_radius=5)
    dogs = [20 * k for k in range(12)]
    assert all(taken(scene.play(bark, (x, 0, 0))) for x in dogs)
    ticks(engine, 10)
    assert not any(taken(scene.play(bark, (x, 4, 0))) for x in dogs)
    assert taken(scene.play(bark, (0, 6, 0)))
    ticks(engine, 40)
    assert all(taken(scene.play(bark, (x, -4, 0))) for x in dogs)


@pytest.mark.parametrize("when", [{"at_frame": RATE}, {"at_frame": 2000}, {"delay": 1}], ids=str)
@pytest.mark.parametrize("blended", [False, True])
def test_an_emitter_counts_as_a_voice_exactly_when_it_says_that_it_is_mixed(engine, scene, when, blended):
    sound = add_dc(scene)
    emitter = scene.play(scene.add_blend([Layer(sound)]) if blended else sound, **when)
    seen = set()
    for _ in range(100):
        advance(engine)
        mixed, stats = emitter.info().state == "mixed", scene.stats()
        assert (stats.voices, stats.virtual, len(scene.voices())) == (mixed, not mixed, mixed)
        seen.add(mixed)
    assert seen == {False, True}


@pytest.mark.parametrize("far", [1e5, 1e8, 1e14])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_far_point_does_not_move_a_swarm_wherever_it_is_listed(make_engine, far, place):
    def gains(points):
        engine = make_engine()
        engine.scene.play_swarm(add_dc(engine.scene)).set_points(points)
        return ticks(engine, 40)[-1]

    near = [(2.3, 0, -1.1), (3.1, 0, 0.4)]
    assert_close(gains([*near[:place], (far, 0, 0), *near[place:]]), gains(near), 2e-3)
