"""The game and the mixer need not keep step."""

import numpy as np
import pytest

from earful import Engine
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, ids, ticks
from support.measure import assert_close, assert_silent, assert_smooth, sounding


def test_a_short_one_shot_survives_a_thousand_updates_with_no_render_and_plays_once(mono):
    emitter = mono.scene.play(add(mono.scene, signals.counter(48)))
    for _ in range(1000):
        mono.scene.update(1 / 60)
        assert not mono.scene.ended()
    assert_close(advance(mono)[:, 0], np.pad(signals.counter(48), (0, TICK - 48)), 0)
    assert_silent(advance(mono))
    assert ids(mono.scene.ended()) == {emitter.id}


def test_a_stop_survives_a_hundred_thousand_updates_with_no_render():
    engine = Engine(max_emitters=8, max_voices=2)
    emitter = engine.scene.play(add_dc(engine.scene))
    before = advance(engine)
    emitter.stop()
    for _ in range(100_000):
        engine.scene.update(1 / 60)
    after = engine.render(1024)
    assert_smooth(before, after)
    assert_silent(after[512:])


@pytest.mark.parametrize("fade", ["in", "out"])
def test_a_fade_waits_for_a_stalled_mixer(mono, fade):
    emitter = mono.scene.play(add_dc(mono.scene), fade_in=0.01 if fade == "in" else 0)
    if fade == "out":
        advance(mono)
        emitter.stop(0.01)
    for _ in range(100):
        mono.scene.update(1 / 60)
    assert_close(mono.render(1024)[240], 0.5, 1e-5)


def test_while_the_game_stalls_loops_go_on_and_one_shots_do_not_repeat(engine, scene):
    scene.play(add_dc(scene), (-1, 0, 0))
    once = scene.play(add(scene, np.ones(100)), (1, 0, 0))
    output = advance(engine, 3 * RATE)
    assert_close(output[:, 0], 1)
    assert sounding(output[:, 1] > 1e-6) == (0, 100)
    assert_close(advance(engine), [1, 0])
    assert ids(scene.ended()) == {once.id}


def test_nothing_is_heard_of_a_frame_until_its_update(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    assert_silent(mono.render(TICK))
    advance(mono)
    emitter.stop()
    assert_close(mono.render(TICK), 1)


def test_sounds_started_over_many_unrendered_frames_all_start_whole(mono):
    samples = signals.noise((20, 300))
    for clip in samples:
        mono.scene.play(add(mono.scene, clip))
        mono.scene.update(1 / 60)
    assert_close(mono.render(300)[:, 0], samples.sum(axis=0), 1e-5)


@pytest.mark.parametrize("frames", [1, 50, 128, 200])
def test_a_game_that_updates_faster_than_blocks_are_mixed_loses_no_frame(mono, frames):
    samples = signals.noise(1500)
    mono.scene.play(add(mono.scene, samples))
    output = np.concatenate([advance(mono, frames) for _ in range(1600 // frames)])
    assert_close(output[:1500, 0], samples, 0)


def test_a_voice_stolen_in_every_block_holds_up_nothing_else(make_engine):
    engine = make_engine(max_voices=2)
    scene = engine.scene
    steady, rival = scene.play(add_dc(scene, priority=1), (-1, 0, 0)), add_dc(scene, max_instances=1, steal="oldest")
    steady.gain = 0.5
    for tick in range(40):
        scene.play(rival, (1, 0, 0))
        if tick == 30:
            steady.gain = 1
        last = advance(engine, 128)
    assert_close(last[:, 0], 1, 1e-5)


@pytest.mark.parametrize("output_limiter", [False, True])
@pytest.mark.parametrize("layout", ["stereo", "5.1"])
def test_calls_of_any_size_into_unaligned_buffers_give_the_same_bits(make_engine, output_limiter, layout):
    def busy_engine():
        engine = make_engine(layout=layout, output_limiter=output_limiter)
        sound = add(engine.scene, signals.noise(999), rate=44_100, loop=True)
        emitters = [engine.scene.play(sound, (n - 4, 0, 1), pitch=1 + n / 9, blocked=n % 3 / 2) for n in range(9)]
        engine.scene.play(sound, at_frame=777, fade_in=0.01).stop(0.02, at_frame=3001)
        advance(engine)
        emitters[0].stop()
        emitters[1].position, emitters[2].pitch = (5, 0, 0), 3
        engine.scene.update(0.03)
        return engine

    sizes, engine = [1, 3, 441, 558, 4097, 0], busy_engine()
    pieces = [np.empty(size * engine.channels + 1, np.float32)[1:].reshape(size, engine.channels) for size in sizes]
    for piece in pieces:
        engine.render(len(piece), out=piece)
    whole = busy_engine().render(sum(sizes))
    assert np.abs(whole).max() > 0.5
    assert np.concatenate(pieces).tobytes() == whole.tobytes()


def test_a_removed_sound_is_released_only_after_the_mixer_has_let_go(engine, scene):
    sound = add_dc(scene)
    emitters = [scene.play(sound), scene.play(sound, (1e6, 0, 0)), scene.play(sound, at_frame=RATE)]
    advance(engine)
    scene.remove_sound(sound)
    scene.update(0.01)
    assert ids(scene.ended()) == ids(emitters)
    scene.update(0.01)
    assert scene.release_removed() == 1
    assert_silent(ticks(engine, 3)[TICK:])
    assert scene.release_removed() == 0
    assert scene.play(sound).info().state == "ended"
