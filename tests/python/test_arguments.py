"""What the bindings take, and how they refuse the rest."""

import math

import numpy as np
import pytest
from pytest import approx

import earful
from earful import Clip, Engine

RAMP = np.linspace(-1, 1, 24, dtype=np.float32).reshape(12, 2)


def playing(position=(1, 0, 0), **config):
    engine = Engine(**config)
    sound = engine.scene.add_sound(Clip(np.ones(64), 48000), loop=True)
    return engine, sound, engine.scene.play(sound, position)


def unaligned(array):
    raw = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    raw[...] = array
    return raw


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.float64,
        np.asfortranarray,
        unaligned,
        memoryview,
        lambda a: a.astype(">f4"),
        lambda a: np.repeat(a, 3, axis=0)[::3],
        lambda a: a[::-1].copy()[::-1],
    ],
)
def test_a_clip_takes_any_array_of_floats(form):
    np.testing.assert_array_equal(Clip(form(RAMP), 48000).samples, RAMP)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([-32768, 0, 16384], "<i2"),
        ([-32768, 0, 16384], ">i2"),
        ([-(2**31), 0, 2**30], "i4"),
        ([0, 128, 192], "u1"),
        ([-128, 0, 64], "i1"),
    ],
)
def test_integer_pcm_is_scaled_and_left_as_it_was(values, dtype):
    pcm = np.array(values, dtype)
    assert Clip(pcm, 8000).samples.tolist() == [[-1], [0], [0.5]]
    assert pcm.tolist() == values


def test_python_integers_are_plain_numbers():
    assert Clip([1, 0, -1], 8000).samples.tolist() == [[1], [0], [-1]]


def test_a_clip_copies_its_samples_and_shows_them_read_only():
    source = RAMP.copy()
    samples = Clip(source, 48000).samples
    source[:] = 0
    np.testing.assert_array_equal(samples, RAMP)
    with pytest.raises(ValueError, match="read-only"):
        samples[0] = 1


@pytest.mark.parametrize(
    ("samples", "error", "message"),
    [
        (np.zeros((2, 48000)), ValueError, r"\(2, 48000\).*transpose"),
        (np.zeros((4, 2, 2)), ValueError, "shape"),
        (np.zeros((4, 0)), ValueError, "shape"),
        (0.5, ValueError, "shape"),
        ([], ValueError, "samples"),
        ([0, math.nan], ValueError, "finite"),
        ([[1, 2], [3]], TypeError, "samples"),
        ("torch.ogg", TypeError, "samples.*str"),
        (None, TypeError, "samples"),
        (np.ones(4, complex), TypeError, "complex"),
        (np.broadcast_to(0.0, (10**12,)), ValueError, "max_bytes"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_bad_samples_are_refused_with_the_cause(samples, error, message):
    with pytest.raises(error, match=message):
        Clip(samples, 48000)


@pytest.mark.parametrize("name", ["sample_rate", "max_emitters", "max_voices", "block_frames", "max_streams"])
@pytest.mark.parametrize("value", [-1, 2**32 + 64, 2**32 + 48000])
def test_whole_numbers_do_not_wrap(name, value):
    with pytest.raises(ValueError, match=name):
        Engine(**{name: value})


def test_an_unknown_choice_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"layout.*'quad', '5\.1'.*'sterio'"):
        Engine(layout="sterio")


@pytest.mark.parametrize("point", [[1, 2, 3], (1.0, 2.0, 3.0), np.array([1, 2, 3]), np.float32([1, 2, 3])])
def test_a_point_is_any_three_numbers(point):
    _, _, emitter = playing(point)
    assert emitter.position == (1, 2, 3)


@pytest.mark.parametrize(
    ("point", "error"), [((1, 2), ValueError), (np.zeros(4), ValueError), ("abc", TypeError), (None, TypeError)]
)
def test_a_bad_point_is_named(point, error):
    _, _, emitter = playing()
    with pytest.raises(error, match="velocity must be three numbers"):
        emitter.velocity = point


def test_a_bad_value_raises_is_counted_and_changes_nothing():
    engine, sound, emitter = playing()
    scene = engine.scene
    calls = [
        lambda: setattr(emitter, "gain", math.nan),
        lambda: setattr(emitter, "position", (math.inf, 0, 0)),
        lambda: setattr(scene.master_bus, "gain", -1),
        lambda: scene.play(sound, pitch=100),
        lambda: scene.set_listener((0, math.nan, 0)),
        lambda: scene.set_positions([emitter], [(0, 0, math.nan)]),
        lambda: scene.update(math.nan),
    ]
    for count, call in enumerate(calls, 1):
        with pytest.raises(ValueError) as raised:
            call()
        assert scene.stats().refused == count
        assert scene.last_refusal() == earful.Refusal("bad_value", str(raised.value))
    assert (emitter.gain, emitter.position, scene.stats().emitters) == (1, (1, 0, 0), 1)


def test_routine_refusals_do_not_raise():
    engine, sound, _ = playing(max_emitters=1)
    assert engine.scene.play(sound).info().state == "ended"
    assert engine.scene.last_refusal().kind == "no_room"
    engine.scene.set_listener((0, 0, 0), forward=(0, 1, 0))
    assert engine.scene.last_refusal().kind == "orientation"


def test_an_old_refusal_is_not_raised_again_by_a_stale_handle():
    engine, _, emitter = playing()
    with pytest.raises(ValueError):
        emitter.gain = math.nan
    emitter.stop()
    engine.run(0.05)
    emitter.gain = 0.5
    assert not emitter.pause()
    assert not emitter.set_parameter("any", 1)
    assert (emitter.sound, emitter.position, emitter.gain) == (None, None, 0)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
@pytest.mark.parametrize("ids", [list, lambda all_: [e.id for e in all_], lambda all_: np.uint64([e.id for e in all_])])
def test_bulk_positions_take_emitters_or_ids(ids, dtype):
    engine, sound, first = playing()
    emitters = [first, engine.scene.play(sound)]
    positions = np.asfortranarray([[1, 2, 3], [4, 5, 6]], dtype)
    assert engine.scene.set_positions(ids(emitters), positions, origin=(1e9, 0, 0)) == 2
    assert [emitter.position for emitter in emitters] == [(1e9 + 1, 2, 3), (1e9 + 4, 5, 6)]


def test_bulk_shapes_are_checked():
    engine, sound, emitter = playing()
    with pytest.raises(ValueError, match=r"positions must have shape \(n, 3\), not \(1, 2\)"):
        engine.scene.set_positions([emitter], [[1, 2]])
    with pytest.raises(ValueError, match=r"ids must have shape \(2,\)"):
        engine.scene.set_positions([emitter], np.zeros((2, 3)))
    with pytest.raises(ValueError, match=r"weights must have shape \(2,\)"):
        engine.scene.play_swarm(sound).set_points(np.zeros((2, 3)), [])
    assert engine.scene.set_positions([], []) == 0


def test_a_swarm_grows_to_hold_its_points():
    engine, sound, _ = playing()
    swarm = engine.scene.play_swarm(sound, max_points=4)
    assert swarm.set_points(np.ones((5000, 3)))
    engine.scene.update(0.01)
    assert swarm.swarm_info().points == 5000


def test_render_fills_and_returns_out():
    engine, _, _ = playing()
    engine.scene.update(0)
    out = np.zeros((5000, 2), np.float32)
    assert engine.render(5000, out=out) is out
    assert out == approx(np.tile([0, 1], (5000, 1)), abs=1e-6)


@pytest.mark.parametrize(
    "out",
    [
        np.zeros((8, 2)),
        np.zeros((9, 2), "f4"),
        np.zeros((2, 8), "f4").T,
        np.frombuffer(bytes(64), "f4").reshape(8, 2),
        unaligned(np.zeros((8, 2), "f4")),
        [[0, 0]] * 8,
    ],
)
def test_an_out_that_would_need_a_copy_is_refused(out):
    with pytest.raises((TypeError, ValueError), match="out must"):
        Engine().render(8, out=out)


def test_run_calls_back_once_a_frame_and_returns_every_frame():
    times = []
    assert Engine(sample_rate=44100).run(0.5, times.append, update_rate=7).shape == (22050, 2)
    assert times == approx([0, 1 / 7, 2 / 7, 3 / 7], abs=1 / 44100)


@pytest.mark.parametrize("bad", [{"seconds": -1}, {"seconds": math.inf}, {"update_rate": 0}, {"update_rate": math.nan}])
def test_run_refuses_what_would_never_end(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Engine().run(**{"seconds": 1, **bad})


def test_settings_read_back():
    engine, sound, emitter = playing()
    values = {"velocity": (1, 2, 3), "gain": 0.5, "pitch": 2, "blocked": 0.25, "path": earful.SoundPath((1, 0, 2), 9)}
    for name, value in values.items():
        setattr(emitter, name, value)
    assert {name: getattr(emitter, name) for name in values} == values
    assert emitter.sound == sound
    bus = engine.scene.add_bus("world")
    bus.gain, bus.muted, bus.cutoff_hz = 0.5, True, 900
    assert (bus.name, bus.parent, bus.gain, bus.muted, bus.cutoff_hz) == (
        "world",
        engine.scene.master_bus,
        0.5,
        True,
        900,
    )


def test_each_gain_factor_is_under_its_own_name():
    scene = Engine().scene
    bus = scene.add_bus("world")
    bus.gain = 0.7
    sound = scene.add_sound(Clip([1], 48000), loop=True, gain=0.9, bus=bus, cone=earful.Cone(10, 20, 0.6))
    emitter = scene.play(sound, (0, 0, -2), gain=0.8, blocked=1, direction=(0, 0, -1))
    scene.update(0)
    factors = {"sound": 0.9, "emitter": 0.8, "bus": 0.7, "cone": 0.6, "distance": 0.5, "occlusion": 0.3}
    expected = {f"{name}_gain": value for name, value in factors.items()}
    expected |= {"gain": math.prod(factors.values()), "distance": 2, "blocked": 1}
    expected |= {"doppler": 1, "cutoff_hz": 800, "cursor_frames": 0}
    assert {name: getattr(emitter.info(), name) for name in expected} == approx(expected, rel=1e-3)
