"""What one emitter can be given apart from its sound: pan, spread, distance scale, filters, trim and bus."""

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Curve, Rolloff
from support import RATE, reference, signals
from support.driving import add, add_dc, add_tone, advance, settle, ticks, why
from support.kinds import KINDS, add_kind, start
from support.measure import amplitude, assert_close, assert_silent, assert_smooth, frequency
from support.reference import CENTRE

every_kind = pytest.mark.parametrize("kind", KINDS)


def high_pass_response(hz, cutoff_hz, rate=RATE):
    """s^2 / (s^2 + sqrt(2) s + 1) under the bilinear transform."""
    s = 1j * np.tan(np.pi * np.asarray(hz) / rate) / np.tan(np.pi * cutoff_hz / rate)
    return s * s / (s * s + np.sqrt(2) * s + 1)


def high_pass(samples, cutoff_hz):
    """From rest, and with its tail."""
    frames = len(samples) + 8 * RATE // int(min(cutoff_hz, 1000)) | 1
    response = high_pass_response(np.fft.rfftfreq(frames, 1 / RATE), cutoff_hz)
    return np.fft.irfft(np.fft.rfft(np.asarray(samples, float), frames) * response, frames)


@pytest.mark.parametrize("pan", [-1, -0.4, 0, 0.5, 1])
@pytest.mark.parametrize("kind", KINDS[:3])
def test_pan_places_a_mono_sound_that_has_no_position(kind, pan):
    engine = earful.Engine()
    engine.scene.play(add_kind(engine.scene, kind), pan=pan)
    assert_close(settle(engine), reference.stereo(pan), 1e-5)
    assert [voice.pan for voice in engine.scene.voices()] == approx([pan] * engine.scene.stats().voices)


@pytest.mark.parametrize("pan", [-1, -0.5, 0, 0.5, 1])
def test_pan_is_a_balance_for_a_stereo_clip(pan):
    engine = earful.Engine()
    engine.scene.play(add(engine.scene, np.tile([1, -0.5], (256, 1)), loop=True), pan=pan)
    gains = settle(engine) / [1, -0.5]
    near, far = gains[::-1] if pan > 0 else gains
    assert near == approx(1)
    assert far == approx(1 - abs(pan), abs=1e-6) if abs(pan) in (0, 1) else 0.3 < far < 0.9


@pytest.mark.parametrize("layout", ["mono", "quad", "5.1", "7.1"])
@pytest.mark.parametrize("pan", [-1, 0.3])
def test_pan_keeps_the_power_and_stays_in_front_in_any_layout(layout, pan):
    engine = earful.Engine(layout=layout)
    engine.scene.play(add_dc(engine.scene), pan=pan)
    gains = settle(engine)
    assert np.sum(gains**2) == approx(1, abs=1e-5)
    assert_close(np.append(gains[2 if layout == "quad" else 3 :], 0), 0)
    assert layout == "mono" or np.sign(gains[1] - gains[0]) == np.sign(pan)


def test_pan_is_refused_for_an_emitter_with_a_position():
    scene = earful.Engine().scene
    with pytest.raises(ValueError, match="pan"):
        scene.play(add_dc(scene), (1, 0, 0), pan=1)
    with pytest.raises(ValueError, match="pan"):
        scene.play(add_dc(scene), (1, 0, 0)).pan = 1


def test_pan_glides_and_none_takes_it_away(engine, scene):
    emitter = scene.play(add_dc(scene), pan=-1)
    pieces = [advance(engine)]
    assert_close(pieces[0], [1, 0])
    for pan, expected in [(1, [0, 1]), (None, CENTRE)]:
        emitter.pan = pan
        pieces.append(ticks(engine, 3))
        assert_close(pieces[-1][-1], expected)
    assert_smooth(*pieces)


@pytest.mark.parametrize("spread", [0, 0.3, 1])
@pytest.mark.parametrize("kind", KINDS[:3])
def test_an_emitters_spread_replaces_its_sounds(kind, spread):
    engine = earful.Engine()
    emitter = start(engine.scene, kind, position=(1, 0, 0), spread=0.6)
    emitter.spread = spread
    assert_close(settle(engine), reference.stereo(1 - spread), 1e-5)
    emitter.spread = None
    assert_close(settle(engine), reference.stereo(0.4), 1e-5)


def test_a_swarm_takes_a_spread_too():
    engine = earful.Engine()
    start(engine.scene, "swarm", position=(1, 0, 0)).spread = 1
    left, right = engine.run(1)[-1]
    assert left == approx(right, rel=1e-3)


@pytest.mark.parametrize(("radius", "pan"), [(None, 0.2), (1, 1), (4, 0.5), (0, 1)])
def test_the_pan_narrows_inside_pan_radius_whatever_the_rolloff(radius, pan):
    engine = earful.Engine()
    engine.scene.play(add_dc(engine.scene, rolloff=Rolloff.inverse(10), pan_radius=radius), (2, 0, 0))
    assert_close(settle(engine), reference.stereo(pan), 1e-5)


@pytest.mark.parametrize("kind", KINDS[:3])
@pytest.mark.parametrize("scale", [0.5, 4])
@pytest.mark.parametrize(
    ("rolloff", "gain"),
    [(Rolloff.inverse(), 0.1), (Rolloff.linear(5, 25), 0.75), (Rolloff.custom(Curve([(0, 1), (20, 0)])), 0.5)],
)
def test_distance_scale_stretches_the_rolloff_and_the_air(kind, scale, rolloff, gain):
    engine, air = earful.Engine(layout="mono"), Curve([(0, 8000), (20, 2000)])
    emitter = start(engine.scene, kind, position=(0, 0, -10 * scale), rolloff=rolloff, distance_cutoff_hz=air)
    emitter.distance_scale = scale
    assert_close(settle(engine), gain, 1e-5)
    assert emitter.info().cutoff_hz == approx(4000, rel=1e-4)


@pytest.mark.parametrize(("name", "value"), [("distance_scale", 2), ("relative", True)])
def test_a_swarm_refuses_what_it_cannot_take(name, value):
    with pytest.raises(ValueError, match=f"{name}.*swarm|swarm.*{name}"):
        setattr(start(earful.Engine().scene, "swarm"), name, value)


def test_distance_scale_counts_in_the_ranking_and_in_the_range():
    engine = earful.Engine(max_voices=1)
    sound = add_dc(engine.scene, rolloff=Rolloff.inverse(silent_at=50))
    near, giant = engine.scene.play(sound, (10, 0, 0)), engine.scene.play(sound, (100, 0, 0), distance_scale=50)
    advance(engine)
    assert (why(near), why(giant)) == (("virtual", "outranked"), ("mixed", "none"))
    assert (giant.info().distance, giant.info().distance_gain) == approx((100, 0.5))


@every_kind
@pytest.mark.parametrize(("cutoff_hz", "high_pass_hz"), [(500, 0), (np.inf, 3000), (3000, 500)])
def test_the_filters_are_butterworths(kind, cutoff_hz, high_pass_hz):
    def level(**settings):
        engine = earful.Engine(layout="mono")
        emitter = start(engine.scene, kind, signals.sine(1000, 4800))
        for name, value in settings.items():
            setattr(emitter, name, value)
        return amplitude(engine.run(0.8)[-4800:, 0], 1000)

    expected = abs(reference.low_pass_response(1000, cutoff_hz)) if cutoff_hz < np.inf else 1
    expected *= abs(high_pass_response(1000, high_pass_hz)) if high_pass_hz else 1
    assert level(cutoff_hz=cutoff_hz, high_pass_hz=high_pass_hz) / level() == approx(expected, rel=2e-3)


@pytest.mark.parametrize("hz", [10, 80, 800, 15_000])
@pytest.mark.parametrize("start_frame", [0, 333])
def test_the_high_pass_is_there_from_the_first_sample(mono, hz, start_frame):
    samples = signals.noise(2048)
    mono.scene.play(add(mono.scene, samples, high_pass_hz=hz), at_frame=start_frame)
    assert_close(ticks(mono, 4)[:, 0], np.pad(high_pass(samples, hz), (start_frame, 0))[:2048], 2e-5)


@pytest.mark.parametrize("voices", [3, 16, 35])
def test_each_voice_keeps_its_own_high_pass_as_others_come_and_go(engine, scene, voices):
    samples, passers, expected = np.pad(signals.noise((voices, 4096)), [(0, 0), (1, 0)]), [], 0
    for k, (clip, hz) in enumerate(zip(samples, np.geomspace(100, 12_000, voices), strict=True)):
        passers += [scene.play(add_dc(scene), (-1, 0, 0), high_pass_hz=50)] if k < 20 else []
        scene.play(add(scene, clip), (1, 0, 0), high_pass_hz=hz, cutoff_hz=5000 if k % 2 else np.inf)
        passed = high_pass(clip, hz)[:4096]
        expected += reference.low_pass(passed, 5000)[:4096] if k % 2 else passed
    output = ticks(engine, 8, lambda tick: [passer.stop() for passer in passers[tick::8]])
    assert_close(output[:, 1], expected, 1e-4)


def test_every_channel_has_a_high_pass_of_its_own():
    engine, samples = earful.Engine(layout="5.1"), signals.noise((1024, 6))
    engine.scene.play(add(engine.scene, samples), high_pass_hz=1000)
    assert_close(ticks(engine, 2).T, [high_pass(channel, 1000)[:1024] for channel in samples.T], 2e-5)


@pytest.mark.parametrize("sample_rate", [8000, 192_000])
@pytest.mark.parametrize("hz", [10, 19_000])
def test_the_high_pass_is_stable_and_stops_a_constant_at_any_rate(make_engine, sample_rate, hz):
    engine = make_engine(layout="mono", sample_rate=sample_rate)
    engine.scene.play(add_dc(engine.scene, rate=sample_rate), high_pass_hz=hz)
    assert_close(advance(engine, sample_rate // 2)[-100:], 0, 1e-3)


@pytest.mark.parametrize("hz", [None, 30], ids=["constant", "tone"])
def test_the_high_pass_comes_sweeps_and_goes_without_a_click(mono, hz):
    samples = signals.sine(hz) if hz else np.ones(RATE)
    emitter, cutoffs = mono.scene.play(add(mono.scene, samples)), [0, 19_000, 0, 10, 19_000, 300, 10, 0, 0, 0]
    output = ticks(mono, 80, lambda tick: setattr(emitter, "high_pass_hz", cutoffs[tick // 8]))[:, 0]
    assert_smooth(output)
    assert_close(output[-4096:], samples[len(output) - 4096 : len(output)], 0)


@pytest.mark.parametrize(("of_sound", "of_emitter"), [(300, 2000), (2000, 300), (2000, 0)])
def test_the_higher_high_pass_counts(of_sound, of_emitter):
    engine = earful.Engine(layout="mono")
    engine.scene.play(add_tone(engine.scene, 1000, high_pass_hz=of_sound), high_pass_hz=of_emitter)
    assert amplitude(ticks(engine, 4)[512:, 0], 1000) == approx(abs(high_pass_response(1000, 2000)), rel=1e-3)


@pytest.mark.parametrize(("own_hz", "lowest"), [(300, 300), (5000, 800)])
def test_the_lowest_low_pass_counts(own_hz, lowest):
    engine = earful.Engine()
    emitter = engine.scene.play(add_dc(engine.scene), (1, 0, 0), blocked=1, cutoff_hz=own_hz)
    advance(engine)
    assert (emitter.info().cutoff_hz, engine.scene.voices()[0].cutoff_hz) == approx((lowest, lowest), rel=1e-4)


@every_kind
def test_trim_multiplies_a_fade_and_does_not_cancel_it(kind):
    engine = earful.Engine(layout="mono")
    emitter = start(engine.scene, kind)
    full = engine.run(0.8)[-1, 0]
    emitter.fade_to(0, 8192 / RATE)
    first = ticks(engine, 4)
    emitter.trim = 0.5
    rest = ticks(engine, 8)
    assert_smooth(first, rest)
    assert_close(rest[1024:, 0] / full, 0.5 * (1 - np.arange(3072, 6144) / 8192), 1e-3)


def test_trim_counts_in_the_ranking_and_in_the_explanation():
    engine = earful.Engine(max_voices=1)
    loud, quiet = (engine.scene.play(add_dc(engine.scene), gain=gain) for gain in (1, 0.5))
    loud.trim = 0.1
    advance(engine)
    assert (why(loud), why(quiet)) == (("virtual", "outranked"), ("mixed", "none"))
    assert (loud.gain, loud.info().emitter_gain, loud.info().gain) == approx((1, 0.1, 0.1))
    loud.trim = 0
    advance(engine)
    assert why(loud) == ("virtual", "muted")


@every_kind
def test_an_emitter_on_a_bus_of_its_own_follows_that_bus_and_not_its_sounds(kind):
    engine = earful.Engine(layout="mono")
    scene = engine.scene
    usual, other = scene.add_bus("usual"), scene.add_bus("other")
    emitter = start(scene, kind, bus=usual)
    full = engine.run(0.8)[-1, 0]
    emitter.bus = other
    usual.pause()
    usual.muted, usual.cutoff_hz, other.gain = True, 100, 0.25
    assert settle(engine)[0] == approx(0.25 * full, rel=1e-3)
    assert (emitter.info().bus_gain, emitter.info().cutoff_hz) == (0.25, np.inf)
    assert (scene.emitters(bus=other), scene.emitters(bus=usual)) == ([emitter], [])
    other.pause()
    assert_silent(settle(engine))
    assert why(emitter) == ("paused", "paused")


def test_an_emitter_ducks_by_the_bus_that_it_plays_on():
    engine = earful.Engine()
    scene = engine.scene
    music, radio = scene.add_bus("music"), scene.add_bus("radio")
    scene.duck(music, by=radio, depth_db=-20)
    scene.play(add_dc(scene), bus=radio)
    engine.run(0.3)
    assert music.duck_gain == approx(0.1)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_relative_can_be_switched(kind):
    engine = earful.Engine()
    engine.scene.set_listener((3, 0, 0))
    emitter = start(engine.scene, kind, position=(1, 0, 0))
    for relative, expected in [(True, [0, 1]), (False, [0.5, 0])]:
        emitter.relative = relative
        assert_close(settle(engine), expected, 1e-5)
        assert emitter.relative is relative


def test_the_speed_of_sound_gives_doppler_in_any_unit():
    engine = earful.Engine(layout="mono")
    assert engine.scene.speed_of_sound == approx(343.3)
    engine.scene.speed_of_sound = 34_330  # 100 pixels to the metre
    engine.scene.play(add_tone(engine.scene, 1000), (500, 0, 0), velocity=(-2000, 0, 0))
    assert frequency(ticks(engine, 12)[1024:, 0]) == approx(1000 * 343.3 / 323.3, rel=1e-4)


SETTINGS = {  # the default, a good value and bad ones
    "pan": (None, -0.5, [-1.5, 2]),
    "spread": (None, 0.25, [-0.1, 1.1]),
    "distance_scale": (1, 2.5, [0, -1, np.inf]),
    "cutoff_hz": (np.inf, 1234.5, [0, 5]),
    "high_pass_hz": (0, 321.5, [-1, np.inf]),
    "trim": (1, 0.5, [-1, np.inf]),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_reads_back_and_a_bad_one_is_refused_by_name(name):
    scene, (default, good, bad_values) = earful.Engine().scene, SETTINGS[name]
    sound = add_dc(scene)
    emitter = scene.play(sound)
    assert getattr(emitter, name) == default
    setattr(emitter, name, good)
    for bad in [*bad_values, np.nan]:
        with pytest.raises(ValueError, match=name):
            setattr(emitter, name, bad)
        if name != "trim":
            with pytest.raises(ValueError, match=name):
                scene.play(sound, **{name: bad})
    assert getattr(emitter, name) == approx(good)
    assert scene.emitters() == [emitter]
    if name != "trim":
        assert getattr(scene.play(sound, **{name: good}), name) == approx(good)


@pytest.mark.parametrize("bad", [0, -1, np.nan])
def test_a_bad_speed_of_sound_is_refused(bad):
    scene = earful.Engine().scene
    with pytest.raises(ValueError, match="speed_of_sound"):
        scene.speed_of_sound = bad
    assert scene.speed_of_sound == approx(343.3)


def test_settings_stay_with_their_emitters_as_others_end_and_start():
    engine = earful.Engine(max_emitters=40)
    scene, sound = engine.scene, add_dc(engine.scene)
    emitters = [scene.play(sound, pan=k / 64, user_data=k) for k in range(40)]
    for emitter in emitters[::2]:
        emitter.stop()
    ticks(engine, 2)
    fresh = [scene.play(sound) for _ in range(20)]
    assert [(e.pan, e.user_data) for e in emitters[1::2]] == [(k / 64, k) for k in range(1, 40, 2)]
    assert {(e.pan, e.user_data) for e in fresh} == {(None, 0)}


def test_a_full_pool_of_overrides_is_a_refusal_until_an_emitter_ends():
    engine = earful.Engine(max_overrides=1)
    scene, sound = engine.scene, add_dc(engine.scene)
    first, second = scene.play(sound, pan=1), scene.play(sound)
    with pytest.raises(RuntimeError, match="max_overrides"):
        second.trim = 0.5
    assert scene.play(sound, pan=1).info().state == "ended"
    assert scene.stats().refused_by_kind == {"no_room": 2}
    first.stop()
    advance(engine)
    second.trim = 0.5
    assert_close(settle(engine), 0.5 * CENTRE)


def test_a_backend_is_told_of_each_control():
    backend = earful.SilentBackend()
    scene = earful.Engine(backend=backend).scene
    bus = scene.add_bus("slow")
    emitter = scene.play(add_dc(scene), pan=-0.5, bus=bus)
    scene.update(0.01)
    changes = [
        (emitter, "pan", 0.25, "pan"),
        (emitter, "trim", 0.5, "gain"),
        (emitter, "cutoff_hz", 900, "cutoff_hz"),
        (emitter, "high_pass_hz", 200, "high_pass_hz"),
        (bus, "pitch", 0.5, "pitch"),
    ]
    for target, name, value, field in changes:
        backend.clear()
        setattr(target, name, value)
        scene.update(0.01)
        (call,) = backend.calls()
        assert (call.kind, getattr(call.voice, field)) == ("update", approx(value, rel=1e-4))
