"""Binaural sound in a scene: as it moves, with the other features, and as the game switches it."""

import functools

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Curve, Layer, Rolloff, SoundPath, rooms
from earful.measure import ear_levels_db, head_responses, interaural_delay
from support import RATE, signals
from support.binaural import above_db, place
from support.driving import TICK, add, add_dc, add_tone, advance, ticks
from support.measure import assert_close, assert_silent, assert_smooth, db, rms

NO_CLICK_DB = -50  # above 2 kHz, in a tone of 200 Hz. A step of 1% gives -47


@pytest.fixture
def ears():
    return earful.Engine(headphones=True)


@functools.cache
def response(azimuth, elevation=0):
    return head_responses(azimuth, elevation)


def click(engine, position, sound=None, **options):
    engine.scene.play(add(engine.scene, [1.0], **{"rolloff": Rolloff.none()} | (sound or {})), position, **options)
    return advance(engine)


def convolved(samples, pair):
    return np.stack([np.convolve(samples, ear)[: len(samples)] for ear in pair.T], axis=1)


# ---- Standing still


@pytest.mark.parametrize(("rate", "block_frames"), [(48_000, 128), (48_000, 64), (192_000, 64)])
def test_a_still_source_is_convolved_across_blocks_and_rings_out_whole(make_engine, rate, block_frames):
    engine = make_engine(headphones=True, sample_rate=rate, block_frames=block_frames)
    samples = signals.noise(2 * TICK)  # it ends on an update, which drops its track at once
    engine.scene.play(add(engine.scene, samples, rate=rate), place(-70, 20, 4))
    audio = ticks(engine, 4)
    assert_close(audio, convolved(np.pad(samples, (0, 2 * TICK)), head_responses(-70, 20, sample_rate=rate)) / 4, 2e-5)
    assert_silent(audio[3 * TICK :])


def test_directions_are_the_listeners_own(ears):
    ears.scene.set_listener((10, 0, 0), forward=(0, 1, 0), up=(1, 0, 0))  # on their back
    assert_close(click(ears, (10, 3, 0)), response(0), 1e-4)
    assert_close(click(ears, (13, 0, 0)), response(0, 90), 1e-4)
    assert_close(click(ears, place(120, -20, 2), relative=True), response(120, -20), 1e-4)


# ---- Moving


@pytest.mark.parametrize(("hz", "width"), [(200, 20), (1_000, 20), (4_000, 50), (8_000, 100)])
@pytest.mark.parametrize("block_frames", [64, 512])
def test_a_circling_tone_has_no_sidebands(hz, width, block_frames):
    """`width` leaves room for what a real head does: the far ear's Doppler shift alone is 0.4%."""
    engine = earful.Engine(headphones=True, block_frames=block_frames)
    tone = engine.scene.play(add_tone(engine.scene, hz), place(0, 0, 2))
    audio = ticks(engine, 200, lambda tick: setattr(tone, "position", place(360 * tick * TICK / RATE, 0, 2)))
    power = np.abs(np.fft.rfft(audio[-2 * RATE :], axis=0)) ** 2
    outside = np.abs(np.fft.rfftfreq(2 * RATE, 1 / RATE) - hz) > width
    assert 10 * np.log10(power[outside].sum() / power.sum()) < -45


@pytest.mark.parametrize("turns_a_second", [0.5, 4, 20])  # stepped, with its filters cross-faded, and its delays too
@pytest.mark.parametrize(("rate", "block_frames"), [(48_000, 512), (96_000, 64)])
def test_a_moving_source_is_the_same_on_every_instruction_set(isa, turns_a_second, rate, block_frames):
    def circle(isa):
        engine = earful.Engine(headphones=True, isa=isa, sample_rate=rate, block_frames=block_frames)
        hiss = engine.scene.play(add(engine.scene, signals.noise(RATE), rate=rate), (1, 0, 0))
        return ticks(engine, 30, lambda tick: setattr(hiss, "position", place(4 * turns_a_second * tick - 20, tick)))

    assert_close(circle(isa), circle("scalar"), 1e-4)


# At 8 turns the delay swaps between gliding and jumping, which leaves a trace, most of it above 16 kHz.
@pytest.mark.parametrize(
    ("turns_a_second", "most_db"), [(1, NO_CLICK_DB), (3.5, NO_CLICK_DB), (8, -40), (20, NO_CLICK_DB)]
)
def test_a_fast_turn_keeps_the_level_and_does_not_click(ears, turns_a_second, most_db):
    ears.scene.play(add_tone(ears.scene, 200), (0, 0, -1))
    audio = ticks(ears, 100, lambda tick: ears.scene.set_listener((0, 0, 0), yaw=4 * turns_a_second * tick))[TICK:]
    assert above_db(audio, 2_000, RATE) < most_db
    powers = (audio[: len(audio) // 240 * 240] ** 2).reshape(-1, 480).sum(axis=1) / 120
    assert np.abs(10 * np.log10(powers)).max() < 2.5


@pytest.mark.parametrize("sound", [{}, {"pan_radius": 0}], ids=["pan radius", "no pan radius"])
@pytest.mark.parametrize("axis", range(3))
def test_a_source_passes_through_the_head_with_no_click(ears, sound, axis):
    tone = ears.scene.play(add_tone(ears.scene, 200, **sound), -2 * np.eye(3)[axis])
    audio = ticks(ears, 41, lambda tick: setattr(tone, "position", (tick - 20) / 10 * np.eye(3)[axis]))
    assert above_db(audio[TICK:], 2_000, RATE) < NO_CLICK_DB


def lose_the_voice(scene, tone):
    scene.play(add(scene, np.zeros(4 * TICK), priority=1))  # and win it back when this ends


CHANGES = {
    "teleport across": lambda scene, tone: setattr(tone, "position", (1, 0, 0)),
    "teleport behind": lambda scene, tone: setattr(tone, "position", (0, 1, 3)),
    "lose and win the voice": lose_the_voice,
    "stop": lambda scene, tone: tone.stop(),
    "seek": lambda scene, tone: tone.seek(120),
    "switch to speakers": lambda scene, tone: setattr(scene, "headphones", False),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(("block_frames", "dt"), [(128, 1 / 60), (64, 0), (512, 0)])
def test_an_abrupt_change_does_not_click(change, block_frames, dt):
    engine = earful.Engine(headphones=True, max_voices=1, block_frames=block_frames)
    tone = engine.scene.play(add_tone(engine.scene, 200), (-1, 0, 0))
    before = ticks(engine, 3)[TICK:]
    CHANGES[change](engine.scene, tone)
    engine.scene.update(dt)
    audio = np.concatenate([before, engine.render(2 * TICK), ticks(engine, 10)])
    assert above_db(audio, 2_000, RATE) < -45
    assert (rms(audio[-TICK:]).max() > 0.1) == (change != "stop")


@pytest.mark.parametrize("block_frames", [64, 128, 512])
def test_a_teleport_keeps_a_constant_level(block_frames):
    engine = earful.Engine(headphones=True, block_frames=block_frames)
    steady = engine.scene.play(add_dc(engine.scene), (-1, 0, 0))
    pieces = [ticks(engine, 2)[TICK:]]
    for position in [(1, 0, 0), (0, 0, 1), (-1, 0, 0)]:
        steady.position = position
        engine.scene.update(0)
        pieces.append(engine.render(2 * TICK))
    assert_smooth(*pieces)
    assert_close(db(np.hypot(*np.concatenate(pieces).T)), 0, 3)


# ---- With the rest


def test_spread_and_the_pan_radius_narrow_to_the_speakers_centre(ears):
    centre = np.zeros((TICK, 2))
    centre[3] = np.sqrt(0.5)  # the interpolator's latency
    assert_close(click(ears, (5, 0, 0), {"spread": 1}), centre)
    assert_close(click(ears, (0, 0, 0)), centre)
    half = click(ears, (5, 0, 0), {"spread": 0.5})
    assert interaural_delay(half) == approx(interaural_delay(response(90)) / 2, rel=0.15)
    assert_close(click(ears, (2, 0, 0), {"pan_radius": 4}), half, 1e-5)
    assert_close(click(ears, (5, 0, 0), spread=0.5), half, 1e-5)


def test_occlusion_and_filters_come_before_the_head(ears):
    options = {"cutoff_hz": 3_000, "high_pass_hz": 200}
    plain = earful.Engine(layout="mono")
    for engine in (ears, plain):
        engine.scene.play(add(engine.scene, signals.noise(TICK)), place(60, 0, 2), **options).blocked = 0.5
    assert_close(ticks(ears, 3), convolved(ticks(plain, 3)[:, 0], response(60)), 1e-5)


def test_a_sound_comes_from_its_paths_apparent_position(ears):
    emitter = ears.scene.play(add(ears.scene, [1.0], rolloff=Rolloff.none()), (9, 0, 0))
    emitter.path = SoundPath(tuple(place(-130, 10, 3)), 12)
    assert_close(advance(ears), response(-130, 10), 1e-4)


def test_a_sound_in_the_next_room_comes_from_the_door(ears):
    house = rooms.Building()
    house.add_room("here", (-4, -2, -4), (4, 2, 4))
    house.add_room("there", (4, -2, -4), (12, 2, 4))
    house.add_portal((4, -1, 2), (4, 1, 3))
    house.attach(ears.scene, reverbs=0)
    ears.scene.play(add(ears.scene, signals.noise(RATE), loop=True), (6, 0, -3))  # ahead and to the right
    audio = ears.run(1)[-4096:]
    x, _, z = ears.scene.voices()[0].direction
    assert 115 < np.degrees(np.arctan2(x, -z)) < 130  # the door is behind
    assert interaural_delay(audio) == approx(interaural_delay(response(np.degrees(np.arctan2(x, -z)))), abs=25e-6)


def test_a_blends_layers_and_a_stream_are_binaural(ears):
    layer = Layer(add(ears.scene, [1.0]), "x", gain=Curve([(0, 0.5), (1, 0.5)]))
    ears.scene.play(ears.scene.add_blend([layer]), place(45))
    assert_close(advance(ears), response(45) / 2, 1e-4)
    stream = earful.Stream(RATE)
    stream.write(np.roll(signals.impulse(4 * TICK), TICK))
    ears.scene.play(ears.scene.add_sound(stream), place(-100))
    assert_close(ticks(ears, 2)[TICK:], response(-100), 1e-4)


def test_several_listeners_share_the_direction_by_how_loudly_they_hear(ears):
    ears.scene.set_listener((1_000, 0, 0), yaw=90, index=1)
    inverse = {"rolloff": Rolloff.inverse(min_distance=2)}
    assert_close(click(ears, (2, 0, 0), inverse), response(90), 1e-3)
    assert_close(click(ears, (1_002, 0, 0), inverse), response(180), 1e-3)
    ears.scene.set_listener((4, 0, 0), index=1)
    left, right = click(ears, (2, 0, 0), inverse).T
    assert_close(left, right)


def play_swarm(engine, points):
    swarm = engine.scene.play_swarm(add(engine.scene, signals.noise(RATE), loop=True), saturation=len(points))
    swarm.set_points(points)
    return swarm


def test_a_swarm_in_one_place_sounds_like_an_emitter_there(ears):
    play_swarm(ears, [place(140, 30)] * 5)
    wanted = convolved(signals.noise(RATE)[: 4 * TICK], response(140, 30))
    assert_close(ticks(ears, 4)[TICK:], wanted[TICK:], 1e-3)


def test_a_swarm_all_round_surrounds_the_listener(ears):
    play_swarm(ears, place(np.arange(0, 360, 10), np.zeros(36)).T)
    audio = ears.run(1)
    spectra = np.fft.rfft(audio, axis=0)
    cross = np.fft.irfft(spectra[:, 0] * spectra[:, 1].conj())
    assert np.abs(np.roll(cross, 48)[:97]).max() / len(audio) / rms(audio).prod() < 0.3
    assert db(np.hypot(*rms(audio)) / np.sqrt(1 / 3)) == approx(0, abs=2)


@pytest.mark.parametrize("middle", [0, 180, 90])
def test_a_wide_swarm_has_the_colour_of_the_side_that_it_is_on(ears, middle):
    azimuths = middle + np.arange(-70, 71, 10)
    play_swarm(ears, place(azimuths, 0 * azimuths).T)
    heard = ear_levels_db(ears.run(1))[1] - 10 * np.log10(RATE / 3)

    def distance(azimuths):
        wanted = 10 * np.log10((10 ** (ear_levels_db(head_responses(azimuths))[1] / 10)).mean(axis=0))
        return np.abs(heard - wanted)[10:].mean()

    assert distance(azimuths) < min(1, distance(azimuths + 180) / 2)


@pytest.mark.parametrize(
    "azimuths",
    [
        [-30, 30, 0],
        [-45, 45, -135, 135],
        [-30, 30, 0, -110, 110],
        [-30, 30, 0, None, -110, 110],
        [-30, 30, 0, None, 180, -90, 90],
        [-30, 30, 0, None, -150, 150, -90, 90],
    ],
    ids=len,
)
def test_a_surround_clip_comes_from_virtual_speakers(ears, azimuths):
    ears.scene.set_listener((3, 0, 0), yaw=70)  # they turn with the head
    for channel, azimuth in enumerate(azimuths):
        ears.scene.play(add(ears.scene, np.outer(signals.impulse(16), np.eye(len(azimuths))[channel])), gain=0.5)
        assert_close(advance(ears), 0 if azimuth is None else response(azimuth) / 2, 1e-4)


def test_sounds_that_are_not_panned_keep_the_bits_that_they_have_on_speakers(make_engine):
    def flat_mix(**options):
        engine = make_engine(**options)
        scene = engine.scene
        for seed, channels in enumerate([1, 2, 2, 1, 2]):
            sound = add(scene, signals.noise((3_000, channels), seed), loop=True)
            scene.play(sound, pitch=1 + seed // 2 / 7, fade_in=seed / 100, pan=[None, -0.4][seed % 2])
        scene.play(add(scene, signals.noise(3_000), pan=False), (3, 0, 0))
        return ticks(engine, 12, lambda tick: options and setattr(scene, "headphones", tick % 5 < 3))

    assert flat_mix(headphones=True).tobytes() == flat_mix().tobytes()


# ---- Switching


def test_after_a_switch_it_sounds_as_if_it_had_always_been_so():
    def play(engine, switch_to=None):
        scene = engine.scene
        scene.play(add(scene, signals.noise(RATE)), (2, 1, 1))
        scene.play(add(scene, signals.noise((RATE, 6))))
        play_swarm(engine, place(np.arange(0, 200, 10), np.zeros(20)).T)
        ticks(engine, 2)
        if switch_to is not None:
            scene.headphones = switch_to
        return ticks(engine, 4)[-TICK:]

    assert_close(play(earful.Engine(headphones=True), False), play(earful.Engine()), 1e-5)
    assert_close(play(earful.Engine(hrtf=earful.Hrtf.builtin()), True), play(earful.Engine(headphones=True)), 1e-5)


def test_a_game_may_switch_on_every_frame(ears):
    ears.scene.play(add_tone(ears.scene, 200), (1, 0, 1))
    swarm = ears.scene.play_swarm(add_tone(ears.scene, 200))
    swarm.set_points([(1, 0, 0), (-1, 0, 0)])
    audio = ticks(ears, 20, lambda tick: setattr(ears.scene, "headphones", tick % 2 == 1))
    assert above_db(audio[TICK:], 2_000, RATE) < -40


def test_an_engine_says_whether_it_has_a_head_and_uses_it():
    plain, ready = earful.Engine(), earful.Engine(hrtf=earful.Hrtf.builtin())
    assert (plain.hrtf, plain.scene.headphones, ready.scene.headphones) == (None, False, False)
    assert len(ready.hrtf.directions) == 710
    plain.scene.headphones = False
    with pytest.raises(ValueError, match="headphones: the engine was made with neither"):
        plain.scene.headphones = True


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"headphones": True, "layout": "5.1"}, "headphones: the layout must be stereo"),
        ({"hrtf": earful.Hrtf.builtin(), "layout": "mono"}, "hrtf: the layout must be stereo"),
        ({"headphones": True, "backend": earful.SilentBackend()}, "headphones: a backend"),
    ],
)
def test_an_engine_that_cannot_be_binaural_is_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        earful.Engine(**options)


# ---- For backends


def test_a_voice_has_its_direction_in_the_listeners_frame():
    scene = earful.Engine().scene
    scene.set_listener((1, 0, 0), yaw=90)  # facing -X
    hum = add_tone(scene, 200)
    swarm = scene.play_swarm(hum)
    swarm.set_points([(0, 0, -1), (0, 0, 1)])
    wanted = {
        scene.play(hum, (1, 3, -4)): (0.8, 0.6, 0),
        scene.play(hum, (1.1, 0, 0), spread=0.5): (0, 0, 1),
        scene.play(hum, (0, -2, 0), relative=True): (0, -1, 0),
        scene.play(hum, (1, 0, 0)): (0, 0, 0),
        scene.play(hum): (0, 0, 0),
    }
    scene.update(0.01)
    directions = {voice.emitter.id: voice.direction for voice in scene.voices()}
    assert directions[swarm.id] == approx((0, 0, -1), abs=1e-5)
    for emitter, direction in wanted.items():
        assert directions[emitter.id] == approx(direction, abs=1e-6)


def test_a_backend_hears_of_a_move_that_changes_only_the_direction():
    backend = earful.SilentBackend()
    scene = earful.Engine(backend=backend).scene
    hum = scene.play(add_tone(scene, 200), (0, 0, -2))
    scene.update(0.01)
    hum.position = (0, 0, 2)
    scene.update(0.01)
    assert [(call.kind, call.voice.direction) for call in backend.calls()] == [
        ("start", (0, 0, -1)),
        ("update", (0, 0, 1)),
    ]
