"""The bank of version 1, which has every key, gives the samples of the set-up calls that it stands for."""

import numpy as np

import earful
from earful import Cone, Curve, Layer, Rolloff
from earful.effects import Band, Compressor, Echo, Equalizer, Reverb
from support.banks import KEPT


def set_up_buses(scene):
    world = scene.add_bus("world")
    guns = scene.add_bus("guns", world)
    hall, slap, music, debug = (scene.add_bus(name) for name in ("hall", "slap", "music", "debug"))
    scene.master_bus.effects = [Compressor(threshold_db=-12, ratio=3, attack=0.01, release=0.2, knee_db=6, makeup_db=1)]
    world.gain, world.pitch, world.cutoff_hz, world.metered = 10 ** (-2 / 20), 1.1, 9000, True
    guns.gain = 0.8
    reverb = Reverb(decay=1.2, low_ratio=1.5, high_ratio=0.4, pre_delay=0.01, size=0.5, wet=0.7, dry=0.1, early=0.6)
    equalizer = Equalizer([Band("high_pass", hz=200), Band("peak", hz=2000, gain_db=-4, q=2)])
    hall.effects = [reverb, equalizer]
    hall.position, hall.spread = (4, 0, -2), 0.5
    bypassed = Reverb()
    bypassed.bypass = True
    slap.effects = [Echo(delay=0.05, feedback=0.3, cutoff_hz=4000, wet=0.9, dry=0, max_delay=0.5), bypassed]
    music.effects = [Compressor(threshold_db=-40, sidechain=guns)]
    debug.muted = True
    debug.reserve_buffer()
    world.set_send(slap, 0.2)
    scene.duck(music, guns, depth_db=-9, attack=0.02, release=0.3, threshold_db=-50)
    underwater = {
        world: {"gain": 0.5, "cutoff_hz": 600, "pitch": 0.9, "sends": {hall: 0.4}},
        hall: {"gain": 10 ** (3 / 20)},
        reverb: {"decay": 4},
        equalizer: {"bands[1].gain_db": 6},
    }
    scene.add_snapshot("underwater", underwater)


def set_up_sounds(scene):
    def load(name):
        return earful.load(KEPT.parent / name, storage="int16")

    takes = [load(f"guns/pistol_{number}.wav") for number in (1, 2, 10)]
    gun = {
        "bus": scene.bus("guns"),
        "pick": "shuffle",
        "pitch_variation_semitones": 2,
        "gain_variation_db": 3,
        "priority": 5,
        "max_instances": 2,
        "steal": "oldest",
        "cooldown": 0.02,
        "cooldown_radius": 10,
        "max_wait": 0.5,
        "cone": Cone(40, 200, 0.4),
        "occlusion_gain": Curve([(0, 1), (1, 0.5)]),
        "occlusion_cutoff_hz": Curve([(0, 20000), (1, 500)]),
        "sends": {scene.bus("hall"): 0.3},
        "send_rolloff": 0.25,
    }
    scene.add_sound(takes, name="pistol", gain=10 ** (-3 / 20), rolloff=Rolloff.inverse(2, 60, 0.8, 90), **gun)
    scene.add_sound(takes[2], name="rifle", gain=0.9, pitch=0.75, rolloff=Rolloff.linear(1, 50, 0.9), **gun)
    wind = scene.add_sound(
        earful.Clip(earful.load(KEPT.parent / "Außen welt/wind.wav").samples, 16000, loop_region=(100, 2000)),
        name="Wind draußen",
        loop=True,
        random_start=True,
        bus=scene.bus("world"),
        spread=0.4,
        doppler=0.5,
        pan_radius=8,
        high_pass_hz=120,
        distance_cutoff_hz=Curve([(1, 20000), (20, 2000)]),
        rolloff=Rolloff.custom(Curve([(0, 1), (30, 0)]), 3),
    )
    hum = scene.add_sound(load("hum.wav"), name="hum", loop=True, pan=False, attenuate=False, rolloff=Rolloff.none())
    drip = scene.add_sound(takes[0], name="drip", when_virtual="end", rolloff=Rolloff.exponential(factor=0.5))
    scene.add_sound(earful.StreamedFile(KEPT.parent / "hum.wav"), name="theme", loop=True, bus=scene.bus("music"))
    scene.add_sound(load("hum.wav"), name="probe", bus=scene.bus("debug"))
    low = Layer(
        hum,
        "rpm",
        gain=Curve([(0, 0.5), (6000, 1)]),
        fade_out=(2000, 4000),
        pitch=Curve([(0, 1), (1, 2)]),
        pitch_parameter="load",
    )
    high = Layer(
        wind, "rpm", fade_in=(2000, 4000), cutoff_hz=Curve([(0, 8000), (10, 1000)]), cutoff_parameter="distance"
    )
    scene.add_blend(
        [low, high],
        name="engine",
        seek_seconds=0.1,
        max_instances=3,
        steal="newest",
        cooldown=0.01,
        cooldown_radius=5,
        max_wait=1,
    )
    scene.add_scatter(drip, name="drips", interval=(0.03, 0.1), radius=(2, 6))


def perform(engine):
    scene = engine.scene
    for name in ("Wind draußen", "hum", "probe", "drips"):
        scene.play(scene.sound(name), (3, 0, -4), velocity=(-20, 0, 0))
    scene.play(scene.sound("theme"))
    car = scene.play(scene.sound("engine"), (-2, 0, 3), parameters={"rpm": 2500, "load": 0.3})
    parts = []
    for step in range(24):
        scene.play(
            scene.sound("rifle" if step % 4 == 3 else "pistol"),
            (step - 9, 0, -5),
            blocked=step / 24,
            direction=(1, 0, 0),
        )
        if step == 12:
            scene.snapshot("underwater").fade_to(1, 0.1)
            car.set_parameter("rpm", 3800)
        parts.append(engine.run(1 / 30))
    return np.concatenate(parts)


def test_the_bank_gives_the_samples_of_the_set_up_calls(make_engine):
    by_calls, by_bank = make_engine(seed=7), make_engine(seed=7)
    set_up_buses(by_calls.scene)
    set_up_sounds(by_calls.scene)
    bank = earful.Bank(by_bank.scene, KEPT)
    expected = perform(by_calls)
    assert expected.std() > 0.05
    assert np.array_equal(perform(by_bank), expected)
    assert bank.warnings == []
    assert by_bank.scene.bus("world").metered and by_bank.scene.bus("debug").buffered
    assert bank.names == ["pistol", "rifle", "Wind draußen", "hum", "drip", "theme", "probe", "engine", "drips"]


def test_clips_are_16_bit_and_each_file_is_loaded_once():
    bank = earful.Bank(earful.Engine().scene, KEPT)
    three_takes, hum, wind_as_floats = 3 * 1200 * 2, 1600 * 2, 2400 * 4
    assert bank.nbytes == three_takes + hum + wind_as_floats
    assert bank.entry("theme").takes[0].clip is None


def test_the_manuals_bank_and_its_loop_run(studio, monkeypatch):
    page = (KEPT.parents[3] / "docs/banks.md").read_text("utf-8")
    text, script = (page.split(f"```{language}\n")[1].partition("```")[0] for language in ("toml", "py"))
    studio.record("audio/guns/pistol_1.wav", np.full(4800, 0.5))
    (studio.folder / "audio/bank.toml").write_text(text)
    monkeypatch.chdir(studio.folder)
    engine = earful.Engine()
    exec(script, {"earful": earful, "scene": engine.scene})
    assert engine.run(0.05).max() > 0.05
