"""Attacks stay sharp, and everything else is smooth."""

import numpy as np
import pytest

from support import RATE, signals
from support.driving import add, add_dc, advance, settle, ticks
from support.measure import assert_close, assert_silent, assert_smooth
from support.reference import CENTRE

# Each takes the scene, the bus, the sound and its emitter.
CHANGES = {
    "stop": lambda scene, bus, sound, emitter: emitter.stop(),
    "pause": lambda scene, bus, sound, emitter: emitter.pause(),
    "seek": lambda scene, bus, sound, emitter: emitter.seek(RATE // 2),
    "jump to the other side": lambda scene, bus, sound, emitter: setattr(emitter, "position", (1, 0, 0)),
    "jump out of range": lambda scene, bus, sound, emitter: setattr(emitter, "position", (1e6, 0, 0)),
    "gain to zero": lambda scene, bus, sound, emitter: setattr(emitter, "gain", 0),
    "fade in no time": lambda scene, bus, sound, emitter: emitter.fade_to(0.1, 0),
    "blocked": lambda scene, bus, sound, emitter: setattr(emitter, "blocked", 1),
    "turn round": lambda scene, bus, sound, emitter: scene.set_listener((0, 0, 0), yaw=180),
    "mute the bus": lambda scene, bus, sound, emitter: setattr(bus, "muted", True),
    "pause the bus": lambda scene, bus, sound, emitter: bus.pause(),
    "remove the sound": lambda scene, bus, sound, emitter: scene.remove_sound(sound),
    "steal": lambda scene, bus, sound, emitter: scene.play(add(scene, np.zeros(RATE), priority=1)),
}


def play_square(scene):
    """Half a second of 1 and then of -1, hard left, so that a seek is as abrupt as can be."""
    bus = scene.add_bus("effects")
    sound = add(scene, np.repeat([1.0, -1.0], RATE // 2), bus=bus)
    return scene, bus, sound, scene.play(sound, (-1, 0, 0))


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(("block_frames", "dt"), [(128, 1 / 60), (64, 0), (512, 1)])
def test_an_abrupt_change_is_heard_smoothly(make_engine, change, block_frames, dt):
    engine = make_engine(max_voices=1, block_frames=block_frames)
    engine.scene.occlusion.seek_seconds = 0
    playing = play_square(engine.scene)
    before = advance(engine, 700)
    CHANGES[change](*playing)
    engine.scene.update(dt)
    after = engine.render(4096)
    assert_smooth(before, after)
    assert after[-1, 0] < 0.5


@pytest.mark.parametrize("first", CHANGES)
def test_any_two_changes_in_quick_succession_are_smooth(make_engine, first):
    for second in CHANGES:
        for gap in (0, 128):
            engine = make_engine(max_voices=1, max_emitters=8)
            playing = play_square(engine.scene)
            before = advance(engine)
            CHANGES[first](*playing)
            between = advance(engine, gap) if gap else before[:0]
            CHANGES[second](*playing)
            assert_smooth(before, between, ticks(engine, 3))


@pytest.mark.parametrize("period", [1, 2, 3])
@pytest.mark.parametrize("switch", ["pause", "mute", "seek", "range"])
def test_switching_off_and_on_faster_than_a_fade_is_smooth(engine, scene, switch, period):
    _, bus, _, emitter = play_square(scene)
    pieces = [advance(engine)]
    for tick in range(24):
        off = tick % 2 == 0
        if switch == "pause":
            (emitter.pause if off else emitter.resume)()
        elif switch == "mute":
            bus.muted = off
        elif switch == "seek":
            emitter.seek(RATE // 2 * off)
        else:
            emitter.position = (-1e6 if off else -1, 0, 0)
        pieces.append(advance(engine, 128 * period))
    pieces.append(ticks(engine, 3))
    assert_smooth(*pieces)
    assert_close(pieces[-1][-1], [1, 0])


@pytest.mark.parametrize("block_frames", [64, 128, 256, 512])
def test_a_stop_is_exactly_silent_within_512_frames(make_engine, block_frames):
    engine = make_engine(block_frames=block_frames)
    emitter = engine.scene.play(add_dc(engine.scene), (1, 0, -1), blocked=0.7)
    assert settle(engine).min() > 0.01
    emitter.stop()
    assert_silent(advance(engine, 2048)[512:])


def test_spinning_twice_a_second_is_a_line_and_not_a_staircase(engine, scene):
    scene.play(add_dc(scene), (0, 0, -1))
    output = engine.run(0.5, lambda t: scene.set_listener((0, 0, 0), yaw=720 * t))
    # A quarter of pi for each unit of pan, which moves by at most 4 pi a second. A 5 ms glide would be 3 times steeper.
    assert np.abs(np.diff(output, axis=0)).max() < 1.5 * np.pi**2 / RATE
    assert np.ptp(output[:, 0]) > 0.98


@pytest.mark.parametrize(
    ("dt", "frames"), [(0, 256), (0.001, 256), (0.016, 768), (1 / 60, 896), (0.05, 2432), (9, 2432)]
)
def test_a_glide_is_straight_and_lasts_dt_within_5_to_50_ms_in_whole_blocks(make_engine, dt, frames):
    engine = make_engine(layout="mono")
    emitter = engine.scene.play(add_dc(engine.scene))
    advance(engine)
    emitter.gain = 0.5
    engine.scene.update(dt)
    assert_close(engine.render(3000)[:, 0], np.interp(np.arange(3000), [0, frames], [1, 0.5]), 0.51 / frames)


def test_a_new_sound_starts_at_its_own_level_in_a_slot_that_held_a_loud_one(make_engine):
    engine = make_engine(max_emitters=1, max_voices=1)
    sound = add_dc(engine.scene)
    loud = engine.scene.play(sound, (1, 0, 0), gain=10, blocked=0.5)
    advance(engine)
    loud.stop()
    advance(engine)
    engine.scene.play(sound, (0, 0, -100))
    assert_close(advance(engine), 0.0070711, 1e-7)


@pytest.mark.parametrize("offset", [0, 100])
@pytest.mark.parametrize("position", [None, (0, 0, -1)])
def test_no_fade_in_eats_an_attack(engine, scene, offset, position):
    samples = np.roll(signals.impulse(300), offset)
    advance(engine)
    scene.play(add(scene, samples), position, offset_frames=offset)
    assert_close(advance(engine), signals.impulse(512)[:, None] * CENTRE)


def test_a_sound_that_steals_a_voice_keeps_its_attack(make_engine):
    engine = make_engine(max_voices=1)
    engine.scene.play(add_dc(engine.scene), (-1, 0, 0))
    advance(engine)
    engine.scene.play(add(engine.scene, signals.impulse(64), priority=1), (1, 0, 0))
    assert_close(advance(engine)[:, 1], signals.impulse(512))


@pytest.mark.parametrize("samples", [np.ones(256), np.ones((256, 2)) * [1, 0.5]], ids=["mono", "stereo"])
def test_giving_a_playing_sound_a_position_is_smooth(engine, scene, samples):
    emitter = scene.play(add(scene, samples, loop=True))
    before = advance(engine)
    emitter.position = (2, 0, 0)
    after = ticks(engine, 3)
    assert_smooth(before, after)
    assert_close(after[-1], [0, samples.mean() / 2])
