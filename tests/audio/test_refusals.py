"""Bad input is refused by name and changes nothing."""

import numpy as np
import pytest

from earful import Clip, Cone, Curve, Engine, Layer, Rolloff, Screen, SoundPath, Stream, SwarmGrid, pan_gains
from support import RATE, signals
from support.driving import add, add_dc, ticks

NAN, INF = np.nan, np.inf
FLAT = Curve([(0, 1)])


def add_sound(**options):
    return add_dc(Engine(max_emitters=1).scene, **options)


def add_layer(seek_seconds=0, parameter="x", **options):
    scene = Engine(max_emitters=1).scene
    return scene.add_blend([Layer(add_dc(scene), parameter, **options)], seek_seconds=seek_seconds)


def duck(**options):
    scene = Engine(max_emitters=1).scene
    scene.duck(scene.add_bus("music"), scene.add_bus("speech"), **options)


def play_swarm(**options):
    scene = Engine(max_emitters=1).scene
    return scene.play_swarm(add_dc(scene), **options)


def clip(samples=(1.0,) * 8, sample_rate=RATE, **options):
    return Clip(samples, sample_rate, **options)


def cone(inner_angle=30, outer_angle=60, outer_gain=0.5):
    return Cone(inner_angle, outer_angle, outer_gain)


def set_occlusion(**options):
    for name, value in options.items():
        setattr(Engine(max_emitters=1).scene.occlusion, name, value)


BAD_DEFINITIONS = {
    Engine: {
        "sample_rate": [7999, 192_001],
        "max_emitters": [0, 4_194_305],
        "max_voices": [0, 16_385],
        "block_frames": [0, 100, 1024],
        "limiter_ceiling": [0, 1.1, NAN],
        "start_frame": [2**60],
        "max_streams": [4097],
        "max_blends": [65_536],
    },
    clip: {
        "samples": [[], [0.0, NAN], [INF], [2e6]],
        "sample_rate": [999, 384_001],
        "loop_region": [(0, 9), (4, 4), (5, 2)],
        "max_bytes": [16],
    },
    Curve: {"points": [[], [(1, 0), (0, 1)], [(1, 0), (1, 1)], [(0, NAN)], [(x, 0) for x in range(257)]]},
    Rolloff.inverse: {
        "min_distance": [0, -1, NAN, INF],
        "max_distance": [1, 0.5, NAN],
        "factor": [-1, NAN, INF],
        "silent_at": [0, NAN],
    },
    Rolloff.exponential: {"min_distance": [0], "max_distance": [1], "factor": [-1]},
    Rolloff.linear: {"min_distance": [0], "max_distance": [1, INF], "factor": [-1]},
    Rolloff.none: {"min_distance": [0]},
    cone: {"inner_angle": [-1, 61, NAN], "outer_angle": [361, NAN], "outer_gain": [-0.1, 1.1, NAN]},
    Screen: {"listener_height": [-1, INF]},
    Stream: {"sample_rate": [999], "channels": [0, 9], "capacity_frames": [4095, 2**24 + 1]},
    SwarmGrid: {"chunk_size": [0, NAN], "max_chunks": [0]},
    add_sound: {
        "gain": [-1, NAN, 2e4],
        "pitch": [0, 0.06, 16.1, NAN],
        "priority": [32_768, -32_769],
        "max_instances": [0],
        "spread": [-0.1, 1.1, NAN],
        "doppler": [-1, NAN],
        "cooldown": [-1, NAN],
        "pitch_variation_semitones": [-1, 25],
        "gain_variation_db": [-1, 41],
        "occlusion_gain": [Curve([(0, -1)])],
        "occlusion_cutoff_hz": [Curve([(0, 0)])],
        "distance_cutoff_hz": [Curve([(0, 5)])],
    },
    add_layer: {
        "seek_seconds": [-1, NAN],
        "gain": [Curve([(0, -1)])],
        "pitch": [Curve([(0, 0)])],
        "cutoff_hz": [Curve([(0, 0)])],
        "fade_in": [(1, 1), (0, NAN)],
        "fade_out": [(2, 1)],
    },
    duck: {"depth_db": [1, -121, NAN], "attack": [-1, NAN], "release": [-1, INF]},
    play_swarm: {"saturation": [0, NAN], "gain": [-1], "pitch": [0], "max_points": [2**24 + 1]},
    set_occlusion: {"budget": [65_537], "seek_seconds": [-1, NAN]},
}


@pytest.mark.parametrize(
    ("make", "argument"), [(make, argument) for make, arguments in BAD_DEFINITIONS.items() for argument in arguments]
)
def test_a_bad_definition_is_refused_with_the_arguments_name(make, argument):
    for value in BAD_DEFINITIONS[make][argument]:
        with pytest.raises(ValueError, match=argument):
            make(**{argument: value})


@pytest.mark.parametrize(
    ("named", "call"),
    [
        ("index", lambda scene: scene.set_listener((0, 0, 0), index=8)),
        ("layers", lambda scene: scene.add_blend([])),
        ("layers", lambda scene: scene.add_blend([Layer(add_dc(scene))] * 17)),
        ("parameter", lambda scene: scene.add_blend([Layer(add_dc(scene), gain=FLAT)])),
        ("sound", lambda scene: scene.add_blend([Layer(scene.add_blend([Layer(add_dc(scene))]))])),
        ("sound", lambda scene: scene.add_blend([Layer(scene.add_sound(Stream()))])),
        ("name", lambda scene: [scene.add_bus("music") for _ in range(2)]),
        ("stream", lambda scene: scene.play_swarm(scene.add_sound(Stream()))),
        ("stream", lambda scene: [scene.add_sound(stream) for stream in [Stream()] * 2]),
        ("curve", lambda scene: Rolloff.custom(Curve([(0, -1)]))),
        ("distance", lambda scene: Rolloff.inverse().gain([1, -1])),
        ("spread", lambda scene: pan_gains(0, spread=2)),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(named, call):
    with pytest.raises(ValueError, match=named):
        call(Engine(max_emitters=8).scene)


def bad_calls(scene, sound, emitter, swarm, bad):
    """Each per-frame argument in turn, beside good values that would be heard if they were taken."""
    vector, good = (1, bad, 1), (9, 0, 0)
    return [
        ("dt", lambda: scene.update(bad)),
        ("position", lambda: scene.play(sound, vector)),
        ("position", lambda: scene.set_listener(vector, yaw=90)),
        ("position", lambda: scene.set_positions([emitter, emitter], [good, vector])),
        ("origin", lambda: scene.set_positions([emitter], [good], origin=vector)),
        ("position", lambda: swarm.set_points([good] * 20 + [vector])),
        ("weight", lambda: swarm.set_points([good, good], [1, bad])),
        ("origin", lambda: swarm.set_points([good], origin=vector)),
        ("yaw", lambda: scene.set_listener(good, yaw=bad)),
        *((n, lambda n=n: scene.set_listener(good, **{n: vector})) for n in ("forward", "up", "velocity")),
        *((n, lambda n=n: scene.play(sound, good, **{n: bad})) for n in ("gain", "pitch", "blocked", "fade_in")),
        *((n, lambda n=n: scene.play(sound, good, **{n: vector})) for n in ("velocity", "direction")),
        *((n, lambda n=n: setattr(emitter, n, bad)) for n in ("gain", "pitch", "blocked")),
        *((n, lambda n=n: setattr(emitter, n, vector)) for n in ("position", "velocity", "direction")),
        ("length", lambda: setattr(emitter, "path", SoundPath(good, bad))),
        ("apparent_position", lambda: setattr(emitter, "path", SoundPath(vector, 50))),
        ("fade", lambda: emitter.stop(bad)),
        ("gain", lambda: emitter.fade_to(bad, 0.01)),
        ("seconds", lambda: emitter.fade_to(0, bad)),
        ("value|parameter", lambda: emitter.set_parameter("x", bad)),
        ("value|parameter", lambda: scene.play(sound, parameters={"x": bad})),
        ("gain", lambda: setattr(scene.master_bus, "gain", bad)),
        ("cutoff_hz", lambda: setattr(scene.master_bus, "cutoff_hz", -abs(bad))),
    ]


@pytest.mark.parametrize("bad", [NAN, INF, -INF])
def test_a_value_that_is_not_finite_leaves_the_mix_as_it_would_have_been(make_engine, bad):
    outputs = []
    for misbehave in (False, True):
        engine = make_engine()
        scene = engine.scene
        noise = add(scene, signals.noise(999), loop=True, gain_variation_db=6, cone=cone())
        sound = scene.add_blend([Layer(noise, "x", gain=Curve([(0, 0.5), (1, 1)]))])
        emitter, swarm = scene.play(sound, (1, 0, -2)), scene.play_swarm(noise)
        swarm.set_points([(-3, 0, 0)])
        ticks(engine, 2)
        calls = bad_calls(scene, sound, emitter, swarm, bad) if misbehave else []
        for named, call in calls:
            with pytest.raises(ValueError, match=named):
                call()
        assert scene.stats().refused == len(calls)
        scene.play(sound)
        outputs.append(ticks(engine, 4))
    assert outputs[0].any()
    assert outputs[0].tobytes() == outputs[1].tobytes()


@pytest.mark.parametrize("output_limiter", [False, True])
def test_the_largest_values_allowed_keep_the_output_finite(make_engine, output_limiter):
    engine, big = make_engine(layout="7.1", output_limiter=output_limiter), 1e15
    scene, bus = engine.scene, None
    for depth in range(12):
        bus = scene.add_bus(str(depth), bus)
        bus.gain = 1e4
    options = {"loop": True, "bus": bus, "gain": 1e4, "gain_variation_db": 40, "pitch": 16, "cone": cone()}
    sound = add(scene, 1e6 * signals.noise(99), rolloff=Rolloff.custom(Curve([(0, 1e4)]), 1e-6), **options)
    scene.set_listener((-big, -big, -big), velocity=(big, -big, big))
    scene.play(sound, (big, big, big), gain=1e4, pitch=16, velocity=(big, big, -big), direction=(big, big, big))
    scene.play_swarm(sound, saturation=1e-6, gain=1e4).set_points([(big, big, big)] * 99, [1e9] * 99)
    output = ticks(engine, 3)
    assert np.isfinite(output).all()
    assert output.any() or (output_limiter and scene.stats().voices == 2)  # 300 dB over, the limiter may shut


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_bad_number_is_found_anywhere_among_many_positions(scene, dtype):
    sound = add_dc(scene)
    emitters = [scene.play(sound, (0, 0, -1)) for _ in range(70)]
    for index in range(3 * len(emitters)):
        positions = np.ones((len(emitters), 3), dtype)
        positions.flat[index] = [np.nan, np.inf, -1e16][index % 3]
        with pytest.raises(ValueError, match="positions"):
            scene.set_positions(emitters, positions)
    assert {tuple(emitter.position) for emitter in emitters} == {(0, 0, -1)}
