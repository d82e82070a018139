"""Sounds made of layers that follow parameters."""

import numpy as np
import pytest
from pytest import approx

from earful import Curve, Layer, Rolloff
from support import RATE, reference, signals
from support.driving import TICK, add, add_dc, add_tone, advance, ids, settle, ticks, why
from support.measure import amplitude, assert_close, assert_silent, assert_smooth, frequency

RISING = Curve([(0, 0), (1, 1)])


def add_sides(scene, samples=(1.0,) * 256, loop=True, **options):
    """One sound for the left speaker alone and one for the right, so that each layer can be read by itself."""
    return [add(scene, np.outer(samples, side), loop=loop, **options) for side in np.eye(2)]


def add_spell(scene, seek_seconds=0, **options):
    fire, water = add_sides(scene, **options)
    layers = [Layer(fire, "fire", gain=RISING), Layer(water, "water", gain=RISING)]
    return scene.add_blend(layers, seek_seconds=seek_seconds)


def test_each_layer_follows_its_own_parameter_from_the_first_sample(engine, scene):
    spell = scene.play(add_spell(scene, seek_seconds=1), parameters={"fire": 0.8, "water": 0.05}, gain=0.5)
    assert_close(ticks(engine, 2), [0.4, 0.025])
    assert (scene.stats().emitters, scene.stats().voices, why(spell)) == (1, 2, ("mixed", "none"))
    assert ids(voice.emitter for voice in scene.voices()) == {spell.id}
    assert spell.info().gain == approx(0.4)


def test_playbacks_of_one_blend_keep_their_own_parameters(engine, scene):
    blend = add_spell(scene)
    first = scene.play(blend, parameters={"fire": 0.25})
    scene.play(blend, parameters={"water": 0.5})
    first.set_parameter("fire", 0.75)
    assert_close(settle(engine), [0.75, 0.5])


def test_a_silent_layer_takes_no_voice_and_stays_in_step(engine, scene):
    spell = scene.play(add_spell(scene, samples=signals.noise(3001)), parameters={"fire": 1}, pitch=0.77)
    assert_silent(ticks(engine, 20)[:, 1])
    assert scene.stats().voices == 1
    spell.set_parameter("water", 1)
    assert_close(*ticks(engine, 4)[-TICK:].T, 1e-5)


@pytest.mark.parametrize("disturbance", ["doppler", "pitch", "seek", "pause", "variation"])
def test_a_layer_that_comes_in_late_is_in_step_whatever_happened_meanwhile(mono, disturbance):
    scene, samples = mono.scene, signals.sine(200, 2400)
    options = {"loop": True, "pitch_variation_semitones": 3 if disturbance == "variation" else 0}
    layers = [Layer(add(scene, samples, **options)), Layer(add(scene, -samples, **options), "cancel", gain=RISING)]
    emitter = scene.play(scene.add_blend(layers), (0, 0, -1))
    advance(mono)
    if disturbance == "doppler":
        emitter.velocity = (0, 0, 30)
    elif disturbance == "pitch":
        emitter.pitch = 1.3
    elif disturbance == "seek":
        emitter.seek(777)
    elif disturbance == "pause":
        emitter.pause()
        ticks(mono, 3)
        emitter.resume()
    assert np.abs(ticks(mono, 10)).max() > 0.9
    emitter.set_parameter("cancel", 1)
    assert_close(ticks(mono, 4)[-TICK:], 0, 0.03)  # one frame apart


def test_a_crossfade_keeps_the_power_constant(engine, scene):
    low, high = add_sides(scene)
    layers = [Layer(low, "revs", fade_out=(2000, 4000)), Layer(high, "revs", fade_in=(2000, 4000))]
    motor = scene.play(scene.add_blend(layers))
    for revs in (0, 2000, 2300, 3000, 3900, 4000, 9000):
        motor.set_parameter("revs", revs)
        angle = np.interp(revs, [2000, 4000], [0, np.pi / 2])
        assert_close(settle(engine), [np.cos(angle), np.sin(angle)], 1e-5)


def test_gain_pitch_and_cutoff_can_each_follow_a_parameter_of_their_own(mono):
    pitch, cutoff = [(1000, 0.5), (7000, 3.5)], [(0, 200), (1, 8000)]
    layer = Layer(
        add_tone(mono.scene, 500),
        "load",
        gain=RISING,
        pitch=Curve(pitch),
        cutoff_hz=Curve(cutoff),
        pitch_parameter="revs",
        cutoff_parameter="window",
    )
    motor = mono.scene.play(mono.scene.add_blend([layer]), parameters={"load": 0.5, "window": 0.5})
    for revs in (2000, 5000):
        motor.set_parameter("revs", revs)
        output, hz = ticks(mono, 10)[4 * TICK :, 0], 500 * reference.curve(pitch, revs)
        assert frequency(output) == approx(hz, rel=1e-4)
        response = reference.low_pass_response(hz, reference.cutoff_curve(cutoff, 0.5))
        assert amplitude(output, hz) == approx(0.5 * abs(response), rel=2e-3)


def test_a_parameter_crosses_its_range_in_the_seek_time(mono):
    layer = Layer(add_dc(mono.scene), "revs", gain=Curve([(1000, 0.2), (5000, 1)]))
    motor = mono.scene.play(mono.scene.add_blend([layer], seek_seconds=10 * TICK / RATE), parameters={"revs": 1000})
    advance(mono)
    motor.set_parameter("revs", 5000)
    assert_close(ticks(mono, 12)[:, 0], np.interp(np.arange(12 * TICK), [0, 10 * TICK], [0.2, 1]), 1e-3)


def test_a_parameter_that_jumps_is_heard_smoothly(engine, scene):
    spell = scene.play(add_spell(scene), parameters={"fire": 1})

    def swap(tick):
        spell.set_parameter("fire", 1 - tick // 2 % 2)
        spell.set_parameter("water", tick // 2 % 2)

    assert_smooth(ticks(engine, 12, swap))


@pytest.mark.parametrize(
    ("parameter", "value", "play"),
    [("distance", 5, {}), ("speed", 13, {"velocity": (5, 12, 0)}), ("blocked", 0.5, {"blocked": 0.5})],
)
def test_the_scene_sets_the_built_in_parameters(mono, parameter, value, play):
    sound = add_dc(mono.scene, rolloff=Rolloff.none(), occlusion_gain=Curve([(0, 1)]), doppler=0)
    blend = mono.scene.add_blend([Layer(sound, parameter, gain=Curve([(0, 0), (20, 2)]))])
    mono.scene.set_listener((1, 0, 0))
    mono.scene.play(blend, (4, 0, 4), **play)
    assert_close(ticks(mono, 2)[256:], value / 10, 1e-4)


def test_a_blend_costs_one_occlusion_query_and_all_its_layers_are_muffled(mono):
    scene = mono.scene
    scene.occlusion.provider = lambda source, listener: 1
    scene.play(scene.add_blend([Layer(add_dc(scene)) for _ in range(3)]), (0, 0, -1))
    assert_close(settle(mono), 0.9, 1e-4)
    assert scene.occlusion.queries == 4


def test_a_layer_that_is_heard_only_through_a_wall_is_asked_about(mono):
    scene = mono.scene
    scene.occlusion.provider = lambda source, listener: 1
    scene.play(scene.add_blend([Layer(add_dc(scene), "blocked", gain=RISING)]), (0, 0, -1))
    assert_close(ticks(mono, 40)[-1], 0.3, 1e-4)


def test_layers_move_together_and_keep_their_own_rolloff_and_bus(engine, scene):
    bus = scene.add_bus("quiet")
    bus.gain = 0.1
    layers = [Layer(add_dc(scene)), Layer(add_dc(scene, rolloff=Rolloff.none(), bus=bus))]
    emitter = scene.play(scene.add_blend(layers), (2, 0, 0))
    assert_close(settle(engine), [0, 0.6])
    scene.set_positions([emitter], [(-4, 0, 0)])
    assert_close(settle(engine), [0.35, 0])


@pytest.mark.parametrize("long_gain", [1, 0], ids=["heard", "silent"])
def test_a_one_shot_blend_ends_once_with_its_longest_layer(mono, long_gain):
    scene, ended = mono.scene, []
    layers = [Layer(add(scene, np.ones(700))), Layer(add(scene, np.ones(2300)), "tail", gain=RISING)]
    emitter = scene.play(scene.add_blend(layers), parameters={"tail": long_gain}, at_frame=100)
    output = ticks(mono, 9, lambda tick: ended.append([each.id for each in scene.ended()]))[100:, 0]
    frames = np.arange(len(output))
    assert_close(output, (frames < 700) + long_gain * (frames < 2300))
    assert ended == [[]] * 6 + [[emitter.id], [], []]
    assert scene.stats().emitters == 0


def test_fades_apply_to_every_layer(engine, scene):
    spell = scene.play(add_spell(scene), parameters={"fire": 1, "water": 0.5}, fade_in=0.01)
    spell.stop(0.01, at_frame=1000)
    envelope = np.interp(np.arange(2048), [0, 480, 1000, 1480], [0, 1, 1, 0])
    assert_close(ticks(engine, 4), np.outer(envelope, [1, 0.5]), 1e-5)
    assert spell.info().state == "ended"


def test_a_blend_leaves_the_loops_of_all_its_layers(engine, scene):
    spell = scene.play(add_spell(scene, samples=np.ones(700)), parameters={"fire": 1, "water": 1})
    assert_close(ticks(engine, 5, lambda tick: tick == 2 and spell.leave_loop()).sum(axis=0), 1400)
    assert spell.info().state == "ended"


def test_a_blend_that_does_not_fit_the_pool_is_refused_whole(make_engine):
    engine = make_engine(max_emitters=5)
    blend = add_spell(engine.scene)
    for _ in range(3):
        spells = [engine.scene.play(blend, parameters={"fire": 1, "water": 1}) for _ in range(2)]
        assert_close(advance(engine), 1)
        assert [spell.stop() for spell in spells] == [True, False]
        advance(engine)


def test_removing_a_layers_sound_leaves_the_scene_sound(engine, scene):
    left, right = add_sides(scene)
    blend = scene.add_blend([Layer(left), Layer(right)])
    emitter = scene.play(blend)
    before = advance(engine)
    scene.remove_sound(left)
    assert_smooth(before, ticks(engine, 3))
    add_dc(scene)  # may take the removed sound's place
    again = scene.play(blend)
    assert settle(engine)[0] == 0
    emitter.stop()
    again.stop()
    assert_silent(settle(engine))
    assert scene.stats().emitters == 0


def test_an_unknown_parameter_is_an_error_that_lists_the_known_ones(scene):
    blend = add_spell(scene)
    with pytest.raises(ValueError, match=r"acid.*fire.*water"):
        scene.play(blend, parameters={"acid": 1})
    with pytest.raises(ValueError, match=r"acid.*fire.*water"):
        scene.play(blend).set_parameter("acid", 1)


@pytest.mark.parametrize(("loop", "meanwhile"), [(False, "pitch"), (False, "another play"), (True, "pauses")])
def test_a_silent_layer_stays_in_step_under_doppler(mono, loop, meanwhile):
    scene, frames = mono.scene, 10 * RATE
    rising, falling = (add(scene, sign * np.arange(frames) / frames, loop=loop) for sign in (1, -1))
    blend = scene.add_blend([Layer(rising, "mix", gain=Curve([(0, 0), (1, 1)])), Layer(falling)])
    emitter = scene.play(blend, (0, 0, -1), velocity=(0, 0, 30))

    def disturb(tick):
        if meanwhile == "pitch":
            emitter.pitch = 1 + min(tick, 190) / 1000
        elif meanwhile == "another play":
            scene.play(falling, gain=0).stop()
        else:
            emitter.pause() if tick % 40 == 10 else emitter.resume()

    ticks(mono, 200, disturb)
    emitter.set_parameter("mix", 1)
    assert ticks(mono, 6)[-1, 0] * frames == approx(0, abs=2)  # how many frames apart the layers are


def test_layers_of_two_sample_rates_stay_in_step_after_a_seek(mono):
    scene = mono.scene
    seconds = [add(scene, sign * np.arange(3 * rate) / rate, rate=rate) for rate, sign in ((48_000, 1), (44_100, -1))]
    emitter = scene.play(scene.add_blend([Layer(sound) for sound in seconds]))
    advance(mono)
    emitter.seek(RATE)
    assert_close(settle(mono), 0, 1e-3)


def test_layers_that_were_out_of_range_come_back_in_step_under_doppler(mono):
    scene, frames = mono.scene, 10 * RATE
    rising, falling = (add(scene, sign * np.arange(frames) / frames, rolloff=Rolloff.linear(1, 40)) for sign in (1, -1))
    blend = scene.add_blend([Layer(rising, "mix", gain=Curve([(0, 0), (1, 1)])), Layer(falling)])
    emitter = scene.play(blend, (0, 0, -1))
    ticks(mono, 200)
    emitter.position = (0, 0, -100)
    ticks(mono, 10)
    emitter.set_parameter("mix", 1)
    emitter.position, emitter.velocity = (0, 0, -1), (0, 0, 30)
    assert ticks(mono, 6)[-1, 0] * frames == approx(0, abs=2)  # how many frames apart the layers are
