"""Features that meet, and calls in unusual orders."""

import numpy as np
import pytest
from pytest import approx

from earful import Layer, SilentBackend, Stream
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, settle, ticks
from support.measure import assert_close, assert_silent, assert_smooth, rms, sounding


def test_a_bus_pause_holds_a_fade_where_it_is(mono):
    mono.scene.play(add_dc(mono.scene), fade_in=20 * TICK / RATE)
    ticks(mono, 4)
    mono.scene.master_bus.pause()
    ticks(mono, 30)
    mono.scene.master_bus.resume()
    assert settle(mono)[0] == approx(8 / 20, abs=0.03)


def test_a_fade_goes_on_while_its_emitter_is_virtual(mono):
    emitter = mono.scene.play(add_dc(mono.scene), (1e6, 0, 0), fade_in=20 * TICK / RATE)
    ticks(mono, 6)
    emitter.position = (1, 0, 0)
    assert settle(mono)[0] == approx(0.5, abs=1e-3)


def test_a_change_of_pitch_does_not_move_a_scheduled_start(mono):
    emitter = mono.scene.play(add_dc(mono.scene), at_frame=3001)
    assert sounding(ticks(mono, 8, lambda tick: setattr(emitter, "pitch", 1 + tick)))[0] == 3001


def test_a_seek_does_not_move_a_scheduled_start(mono):
    emitter = mono.scene.play(add(mono.scene, signals.counter(RATE)), at_frame=3001)
    output = ticks(mono, 8, lambda tick: tick == 2 and emitter.seek(500))[:, 0]
    assert sounding(output)[0] in (3001, 3002)
    assert output[-1] == 500 + 4096 - 3001


def test_a_pause_puts_off_a_scheduled_start_by_its_own_length(mono):
    emitter = mono.scene.play(add_dc(mono.scene), at_frame=5001)
    output = ticks(mono, 16, lambda tick: (emitter.pause if tick in (1, 2) else emitter.resume)())
    assert sounding(output)[0] == 5001 + 2 * TICK


@pytest.mark.parametrize("kind", ["sound", "limited", "blend"])
def test_notes_whose_frames_pass_in_a_pause_keep_their_rhythm(mono, kind):
    scene, expected = mono.scene, np.zeros((60 * TICK, 1))
    note = add_dc(scene, max_instances=1 if kind == "limited" else None)
    note = scene.add_blend([Layer(note)]) if kind == "blend" else note
    for start in range(2000, 10_000, 2000):
        scene.play(note, at_frame=start).stop(at_frame=start + 700)
        expected[start + 30 * TICK :][:700] = 1
    bus = scene.master_bus
    assert_close(ticks(mono, 60, lambda tick: bus.pause() if 1 <= tick <= 30 else bus.resume()), expected)


def test_a_scheduled_stop_outlasts_a_seek_and_a_fade(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    emitter.stop(at_frame=3001)
    advance(mono)
    emitter.seek(7)
    emitter.fade_to(0.5, 0.01)
    assert sounding(ticks(mono, 8))[1] == 3001 - TICK


def test_a_stop_now_overrides_a_stop_scheduled_for_later(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    emitter.stop(at_frame=RATE)
    advance(mono)
    emitter.stop(0.01)
    assert_silent(ticks(mono, 3)[TICK:])


def test_a_sound_stopped_on_every_frame_until_it_ends_does_end(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    output = ticks(mono, 12, lambda tick: emitter.stop(0.1))
    assert sounding(output)[1] == approx(4800, abs=1)


def test_setting_the_same_values_on_every_frame_changes_no_bit(make_engine):
    def render(restate):
        engine = make_engine()
        emitter = engine.scene.play(add(engine.scene, signals.noise(999), loop=True), (1, 0, -2), pitch=0.75)

        def set_again(tick):
            emitter.position, emitter.pitch, emitter.gain, emitter.blocked = (1, 0, -2), 0.75, 1, 0
            emitter.resume()

        return ticks(engine, 8, set_again) if restate else advance(engine, 8 * TICK)

    assert_close(render(True), render(False), 0)


def test_a_voice_stolen_during_a_long_glide_leaves_at_once(make_engine):
    engine = make_engine(max_voices=1)
    emitter = engine.scene.play(add_dc(engine.scene), (-1, 0, 0))
    before = advance(engine)
    emitter.gain = 0.2
    engine.scene.update(0.05)
    gliding = engine.render(256)
    emitter.stop()
    after = advance(engine, 2048)
    assert_smooth(before, gliding, after)
    assert_silent(after[TICK:])


def test_a_short_frame_after_a_long_one_does_not_jerk_a_glide(mono):
    emitter = mono.scene.play(add_dc(mono.scene))
    pieces = [advance(mono)]
    for gain, dt, frames in [(0, 0.05, 128), (1, 0, 128), (0.1, 0.05, 2000), (1, 0.001, 64), (0.5, 0.02, 2000)]:
        emitter.gain = gain
        mono.scene.update(dt)
        pieces.append(mono.render(frames))
    assert_smooth(*pieces)
    assert_close(pieces[-1][-1], 0.5)


def test_a_voice_at_the_edge_of_its_loop_leaves_it_without_a_jump(make_engine):
    for length in range(505, 520):
        engine = make_engine(layout="mono", max_emitters=1)
        samples = np.concatenate([np.ones(length), np.linspace(1, 0, 400)])
        emitter = engine.scene.play(add(engine.scene, samples, loop=True, loop_region=(0, length)), pitch=0.999)
        before = advance(engine)
        emitter.leave_loop()
        assert_smooth(before[64:], after := ticks(engine, 3))
        assert_silent(after[-100:])


def test_a_seek_after_leaving_a_loop_still_ends(mono):
    emitter = mono.scene.play(add(mono.scene, np.ones(2000), loop=True, loop_region=(0, 1000)))
    ticks(mono, 7)
    emitter.leave_loop()
    advance(mono)
    emitter.seek(0)
    assert sounding(ticks(mono, 8))[1] == 2000
    assert emitter.info().state == "ended"


def test_each_layer_of_a_blend_obeys_its_own_instance_limit(mono):
    blend = mono.scene.add_blend([Layer(add_dc(mono.scene, max_instances=2)), Layer(add_dc(mono.scene), "x")])
    for _ in range(5):
        mono.scene.play(blend)
    assert_close(settle(mono), 2 + 5)


def test_a_stream_that_is_stopped_and_played_in_one_frame_goes_on_smoothly(mono):
    stream = Stream()
    stream.write(np.ones(20_000))
    sound = mono.scene.add_sound(stream)
    first = mono.scene.play(sound)
    before = advance(mono)
    first.stop()
    mono.scene.play(sound, fade_in=0.01)
    after = ticks(mono, 4)
    assert_smooth(before, after)
    assert_close(after[-1], 1)


def test_a_surrounding_swarm_can_be_pitched_filtered_and_paused(engine, scene):
    swarm = scene.play_swarm(add(scene, signals.noise(RATE), loop=True), pitch=0.8)
    swarm.set_points([(-1, 0, 0), (1, 0, 0)])
    scene.master_bus.cutoff_hz = 4000
    before = ticks(engine, 20)[-4096:]
    swarm.pause()
    assert_silent(ticks(engine, 3)[TICK:])
    swarm.resume()
    after = ticks(engine, 20)[-4096:]
    assert rms(after) == approx(rms(before), rel=0.15)
    assert abs(np.corrcoef(after.T)[0, 1]) < 0.3


def test_a_backend_is_told_when_a_loop_is_left(make_engine):
    backend = SilentBackend()
    scene = make_engine(backend=backend).scene
    emitter = scene.play(add(scene, np.ones(9600), loop=True, loop_region=(0, 960)))
    scene.update(0.01)
    emitter.leave_loop()
    for _ in range(25):
        scene.update(0.01)
    assert [call.loop for call in backend.calls() if call.kind == "start"] == [True, False]
    assert emitter.info().state == "ended"


@pytest.mark.parametrize("sample_rate", [8000, 44_100, 192_000])
def test_fades_are_in_seconds_at_any_rate(make_engine, sample_rate):
    engine = make_engine(layout="mono", sample_rate=sample_rate)
    engine.scene.play(add(engine.scene, np.ones(8), rate=sample_rate, loop=True), fade_in=0.02)
    assert_close(advance(engine, 4096)[sample_rate // 100], 0.5, 1e-5)


@pytest.mark.parametrize("kind", ["sound", "blend"])
def test_a_fade_in_played_on_a_paused_bus_waits_for_the_resume(mono, kind):
    bus = mono.scene.add_bus("world")
    sound = add_dc(mono.scene, bus=bus)
    bus.pause()
    advance(mono)
    mono.scene.play(mono.scene.add_blend([Layer(sound)]) if kind == "blend" else sound, fade_in=0.01)
    ticks(mono, 3)
    bus.resume()
    assert_close(advance(mono)[:, 0], np.minimum(1, np.arange(TICK) / 480), 1e-5)


def test_a_layer_whose_bus_alone_was_paused_joins_a_fade_in_smoothly(mono):
    bus = mono.scene.add_bus("world")
    blend = mono.scene.add_blend([Layer(add_dc(mono.scene, bus=bus)), Layer(add_dc(mono.scene))])
    bus.pause()
    mono.scene.play(blend, fade_in=0.01)
    before = ticks(mono, 2)
    bus.resume()
    assert_smooth(before, after := ticks(mono, 3))
    assert_close(after[-1], 2)


def test_layers_on_two_paused_buses_may_resume_one_after_the_other(mono):
    buses = [mono.scene.add_bus(name) for name in ("first", "second")]
    blend = mono.scene.add_blend([Layer(add_dc(mono.scene, bus=bus)) for bus in buses])
    for bus in buses:
        bus.pause()
    mono.scene.play(blend, fade_in=0.01)
    ticks(mono, 2)
    buses[0].resume()
    assert_close((first := ticks(mono, 2))[:, 0], np.minimum(1, np.arange(2 * TICK) / 480), 1e-5)
    buses[1].resume()
    assert_smooth(first, after := ticks(mono, 3))
    assert_close(after[-1], 2)


def test_a_pause_does_not_put_off_a_fade_until_a_scheduled_start(mono):
    emitter = mono.scene.play(add_dc(mono.scene), at_frame=9600)
    emitter.fade_to(0.5, 0.1)
    output = ticks(mono, 24, lambda tick: emitter.pause() if tick == 1 else emitter.resume())
    assert_close(output[9600 + TICK :], 0.5)


def test_a_stop_scheduled_during_a_pause_is_put_off_with_the_start(mono):
    mono.scene.master_bus.pause()
    note = mono.scene.play(add_dc(mono.scene), at_frame=3000)
    advance(mono)
    note.stop(at_frame=6000)
    ticks(mono, 20)
    mono.scene.master_bus.resume()
    assert ticks(mono, 20).sum() == approx(3000, abs=TICK)
