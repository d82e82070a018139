"""Finding sounds by name, and changing them while they play."""

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Clip, Cone, Curve, Layer, Rolloff
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, settle, ticks
from support.kinds import play_kind
from support.measure import assert_close, assert_smooth


@pytest.fixture
def engine():
    return earful.Engine(layout="mono")


def test_sounds_blends_and_buses_are_found_by_name_and_listed(scene):
    pistol, nameless, music = add_dc(scene, name="pistol"), add_dc(scene), scene.add_bus("music")
    motor = scene.add_blend([Layer(nameless)], name="Motör 🚗")
    assert (scene.sound("pistol"), scene.sound("Motör 🚗"), scene.bus("music")) == (pistol, motor, music)
    assert [(sound, sound.name) for sound in scene.sounds()] == [
        (pistol, "pistol"),
        (nameless, ""),
        (motor, "Motör 🚗"),
    ]
    assert scene.buses() == [scene.master_bus, music]
    assert "'pistol'" in repr(pistol)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("pistl", "did you mean 'pistol'?"),
        ("psitol", "did you mean 'pistol'?"),
        ("PISTOL", "did you mean 'pistol'?"),
        ("step", "did you mean 'step_1', 'step_2' or 'step_grass'?"),
        ("thunder", None),
        ("", None),
    ],
)
def test_an_unknown_name_is_a_key_error_with_the_nearest(scene, typed, advice):
    for name in ("step_grass", "pistol", "step_2", "step_1", "step_on_gravel"):
        add_dc(scene, name=name)
        scene.add_bus(name)
    add_dc(scene)
    for find in (scene.sound, scene.bus):
        with pytest.raises(KeyError) as error:
            find(typed)
        assert f"'{typed}'" in error.value.args[0]
        assert error.value.args[0].endswith(advice) if advice else "did you" not in error.value.args[0]


def test_a_name_is_unique_until_its_sound_is_removed_or_renamed(scene):
    first, other = add_dc(scene, name="door"), add_dc(scene, name="gate")
    for take in (
        lambda: add_dc(scene, name="door"),
        lambda: scene.add_blend([Layer(other)], name="door"),
        lambda: scene.update_sound(other, name="door"),
    ):
        with pytest.raises(ValueError, match="door"):
            take()
    scene.remove_sound(first)
    scene.update_sound(other, name="door")
    assert (scene.sound("door"), scene.sounds()) == (other, [other])
    assert add_dc(scene, name="gate") == scene.sound("gate")


def test_emitters_are_listed_by_sound_and_by_bus(engine, scene):
    world = scene.add_bus("world")
    guns = scene.add_bus("guns", world)
    shot, hum = add_dc(scene, bus=guns), add_dc(scene)
    blend = scene.add_blend([Layer(shot), Layer(shot)])
    a, b, c = scene.play(shot), scene.play(hum), scene.play(blend)
    swarm = scene.play_swarm(hum)
    assert (len(scene.emitters()), set(scene.emitters())) == (4, {a, b, c, swarm})
    assert [set(scene.emitters(sound=sound)) for sound in (shot, hum, blend)] == [{a}, {b, swarm}, {c}]
    assert sorted(e.id for e in scene.emitters(bus=world)) == sorted([a.id, c.id])
    assert (scene.emitters(shot, world), scene.emitters(hum, world)) == ([a], [])
    assert [type(e) for e in scene.emitters() if e == swarm] == [earful.Swarm]
    a.stop()
    advance(engine)
    assert scene.emitters(sound=shot) == []
    scene.remove_sound(shot)
    assert scene.emitters(sound=shot) == []


EDITS = {
    "gain": 0.3,
    "pitch": 0.5,
    "rolloff": Rolloff.linear(1, 10),
    "cone": Cone(10, 20, 0.25),
    "spread": 0.7,
    "doppler": 0,
    "pan": False,
    "attenuate": False,
    "occlusion_gain": Curve([(0, 0.2)]),
    "occlusion_cutoff_hz": Curve([(0, 300)]),
    "distance_cutoff_hz": Curve([(0, 200)]),
    "pan_radius": 20,
    "high_pass_hz": 100,
}


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.parametrize("kind", ["clip", "layer"])
def test_an_edit_is_smooth_and_ends_as_if_the_sound_had_been_made_so(name, kind):
    def begin(**options):
        engine = earful.Engine()
        sound = add_dc(engine.scene, **options)
        played = engine.scene.add_blend([Layer(sound)]) if kind == "layer" else sound
        engine.scene.play(played, (2, 0, 0), velocity=(20, 0, 0), direction=(0, 1, 0), blocked=0.5)
        return engine, sound

    def outcome(engine):
        output = ticks(engine, 20)
        (voice,) = engine.scene.voices()
        return output, [*output[-1], voice.pitch, voice.cutoff_hz]

    engine, sound = begin()
    before, old = outcome(engine)
    engine.scene.update_sound(sound, **{name: EDITS[name]})
    after, new = outcome(engine)
    assert_smooth(before[2048:], after, level=0.5)
    assert new == approx(outcome(begin(**{name: EDITS[name]})[0])[1], rel=1e-4, abs=1e-5)
    assert new != approx(old, rel=1e-2)


def test_options_that_are_left_out_stay_and_none_clears_one(engine, scene):
    bus = scene.add_bus("quiet")
    bus.gain = 0.5
    sound = add_dc(scene, name="hum", gain=0.5, bus=bus, max_instances=1, rolloff=Rolloff.inverse(2))
    for _ in range(2):
        scene.play(sound, (4, 0, 0))
    for options, level in [({"pitch": 2}, 0.125), ({"max_instances": None}, 0.25), ({"bus": None}, 0.5), ({}, 0.5)]:
        scene.update_sound(sound, **options)
        assert_close(settle(engine), level, 1e-4)
    assert sound.name == "hum"


@pytest.mark.parametrize("kind", ["clip", "layer", "swarm"])
@pytest.mark.parametrize(
    "clip",
    [Clip(np.full(50, -1.0), RATE), Clip(np.full((9000, 2), -1.0), 22_050), [Clip([-1.0], RATE)] * 3],
    ids=["shorter", "stereo at another rate", "several"],
)
def test_a_new_clip_is_crossfaded_in_and_the_old_one_let_go(engine, scene, kind, clip):
    sound = add(scene, np.ones(RATE), loop=True)
    emitter = play_kind(scene, kind, scene.add_blend([Layer(sound)]) if kind == "layer" else sound)
    before = ticks(engine, 80)
    scene.update_sound(sound, clip)
    after = ticks(engine, 6)
    assert_smooth(before, after)
    assert_close(after[-1], -before[-1], 1e-3)
    assert (emitter.info().state, scene.release_removed()) == ("mixed", 0)


@pytest.mark.parametrize("gain", [1, 0], ids=["heard", "virtual"])
@pytest.mark.parametrize("rate", [RATE, RATE // 2])
def test_a_new_clip_goes_on_from_the_same_time(engine, scene, gain, rate):
    sound = add(scene, np.zeros(RATE))
    emitter = scene.play(sound, gain=gain)
    ticks(engine, 10)
    scene.update_sound(sound, Clip(np.arange(rate) / rate, rate))
    emitter.gain = 1
    assert_close(ticks(engine, 4)[-512:, 0], np.arange(13 * TICK, 14 * TICK) / RATE, 1e-4)


def test_an_edit_that_leaves_the_clip_alone_leaves_the_samples_alone(engine, scene):
    samples = signals.noise(RATE)
    sound = add(scene, samples)
    scene.play(sound)
    output = ticks(engine, 20, lambda tick: scene.update_sound(sound, priority=tick, cooldown=tick))
    assert_close(output[:, 0], samples[: 20 * TICK], 0)


def test_a_one_shot_that_is_past_its_new_clips_end_ends_smoothly(engine, scene):
    sound = add(scene, np.ones(RATE))
    emitter = scene.play(sound)
    before = ticks(engine, 10)
    scene.update_sound(sound, Clip(np.ones(100), RATE))
    assert_smooth(before, ticks(engine, 4))
    assert emitter.info().state == "ended"


def test_an_emitter_whose_take_is_gone_plays_another(engine, scene):
    sound = scene.add_sound([Clip([level], RATE) for level in (1.0, 2.0, 3.0)], loop=True)
    emitters = [scene.play(sound) for _ in range(12)]
    advance(engine)
    scene.update_sound(sound, Clip([0.5], RATE))
    assert_close(settle(engine), 6)
    assert {emitter.info().clip_index for emitter in emitters} == {0}


@pytest.mark.parametrize("loop", [True, False])
@pytest.mark.parametrize("gain", [1, 0], ids=["heard", "virtual"])
def test_looping_can_be_switched_under_an_emitter(engine, scene, loop, gain):
    sound = add(scene, np.hanning(4800), loop=not loop)
    emitter = scene.play(sound, gain=gain)
    before = ticks(engine, 3 if loop else 22)
    scene.update_sound(sound, loop=loop)
    after = ticks(engine, 2)
    assert emitter.info().state != "ended"
    assert_smooth(before, after, ticks(engine, 20), level=1)
    assert (emitter.info().state != "ended") == loop


def test_a_new_pitch_moves_a_virtual_emitter_only_from_now_on(engine, scene):
    sound = add(scene, np.ones(RATE))
    emitter = scene.play(sound, gain=0)
    ticks(engine, 10)
    scene.update_sound(sound, pitch=2)
    ticks(engine, 10)
    scene.update(0)
    assert emitter.info().cursor_frames == approx(30 * TICK)


def test_a_change_of_variation_does_not_disturb_what_an_emitter_was_given(engine, scene):
    sound = add_dc(scene, gain_variation_db=12, pitch_variation_semitones=12)
    emitter = scene.play(sound, gain=0.5, pitch=2)
    advance(engine)
    scene.update_sound(sound, gain_variation_db=0, pitch_variation_semitones=0)
    assert (emitter.gain, emitter.pitch) == approx((0.5, 2))


def test_a_move_to_a_paused_bus_pauses_the_emitters(engine, scene):
    sound, held = add_dc(scene), scene.add_bus("held")
    held.pause()
    emitter = scene.play(sound)
    for bus, state in [(held, "paused"), (None, "mixed")]:
        scene.update_sound(sound, bus=bus)
        advance(engine)
        assert emitter.info().state == state


def test_a_streams_settings_can_be_changed_while_it_plays(engine, scene):
    stream = earful.Stream()
    stream.write(np.ones(30_000))
    sound = scene.add_sound(stream)
    scene.play(sound)
    before = ticks(engine, 4)
    scene.update_sound(sound, gain=0.5)
    after = ticks(engine, 4)
    assert_smooth(before[TICK:], after)
    assert_close(after[-1], 0.5)


def test_a_backend_is_restarted_with_a_new_clip_and_updated_with_a_new_gain():
    backend = earful.SilentBackend()
    scene = earful.Engine(backend=backend).scene
    sound = add_dc(scene)
    scene.play(sound)
    for options in ({}, {"gain": 0.5}, {"clip": Clip([0.5], RATE)}):
        scene.update_sound(sound, **options)
        scene.update(0.01)
    assert [call.kind for call in backend.calls()] == ["start", "update", "stop", "start"]


@pytest.mark.parametrize(
    "bad",
    [
        {"pitch": 0},
        {"spread": 2},
        {"steal": "loudest"},
        {"pan_radius": -1},
        {"cooldown_radius": np.nan},
        {"max_wait": -1},
        {"high_pass_hz": -5},
    ],
    ids=str,
)
def test_a_bad_option_is_refused_by_name_and_changes_nothing(engine, scene, bad):
    sound = add_dc(scene, name="hum")
    scene.play(sound)
    with pytest.raises(ValueError, match=next(iter(bad))):
        scene.update_sound(sound, Clip([0.5], RATE), name="buzz", gain=0.1, **bad)
    with pytest.raises(ValueError, match=next(iter(bad))):
        add_dc(scene, **bad)
    assert_close(ticks(engine, 4), 1, 0)
    assert scene.sounds() == [scene.sound("hum")]


def test_what_cannot_be_edited_says_so(scene):
    layer, gone = add_dc(scene), add_dc(scene)
    blend = scene.add_blend([Layer(layer)])
    scene.remove_sound(gone)
    with pytest.raises(ValueError, match="not a sound of this scene"):
        scene.update_sound(gone, gain=1)
    with pytest.raises(ValueError, match="stream"):
        scene.update_sound(layer, earful.Stream())
    with pytest.raises(ValueError, match="blend"):
        scene.update_sound(blend, gain=0.5)
    with pytest.raises(TypeError, match="'gian': did you mean 'gain'"):
        scene.update_sound(layer, gian=0.5)


def test_reserving_sounds_leaves_what_plays_alone_and_has_a_limit(engine, scene):
    scene.play(add_dc(scene))
    advance(engine)
    scene.reserve_sounds(1000)
    scene.reserve_sounds(1)
    assert_close(ticks(engine, 2), 1, 0)
    with pytest.raises(ValueError, match="count"):
        scene.reserve_sounds(65_536)
