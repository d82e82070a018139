"""Effects on buses, and editing them while they play. A delay with no feedback stands in for any effect with a tail."""

import numpy as np
import pytest
from scipy import signal

import earful
from earful.effects import Band, Compressor, Echo, Equalizer, Reverb
from support import RATE, signals
from support.driving import TICK, add, add_dc, add_tone, advance, settle, ticks
from support.measure import assert_close, assert_silent, assert_smooth, from_db, rms, sounding

LAYOUTS = ["mono", "stereo", "quad", "5.1", "7.1"]


def gain_of(gain):
    return Echo(wet=0, dry=gain)


def delay_of(frames):
    return Echo(delay=frames / RATE, feedback=0, wet=1, dry=0)


def hard_compressor(**options):
    return Compressor(threshold_db=-20, ratio=4, attack=0.001, release=0.01, **options)


def compressed(level):
    return from_db(-20) * (level / from_db(-20)) ** (1 / 4)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("on_master", [False, True])
def test_an_effect_works_on_every_channel_of_any_bus(make_engine, layout, on_master):
    engine = make_engine(layout=layout)
    bus = engine.scene.master_bus if on_master else engine.scene.add_bus("music")
    bus.effects = [delay_of(480), gain_of(0.5)]
    samples = signals.noise((1000, engine.channels))
    engine.scene.play(add(engine.scene, samples, bus=bus))
    assert_close(ticks(engine, 4), np.pad(0.5 * samples, ((480, 4 * TICK - 1480), (0, 0))), 1e-4)


def test_only_a_bus_that_needs_a_buffer_has_one(scene):
    plain, keyed, key, source, target, metered, placed = buses = [scene.add_bus(name) for name in "abcdefg"]
    keyed.effects = [Compressor(sidechain=key)]
    source.set_send(target, 0.5)
    metered.metered = True
    placed.position = (1, 0, 0)
    assert [bus for bus in scene.buses() if not bus.buffered] == [scene.master_bus, plain]
    keyed.effects = []
    source.set_send(target, 0)
    metered.metered = False
    assert [bus for bus in buses if bus.buffered] == [placed]


def test_voices_that_miss_every_buffer_keep_their_bits(make_engine):
    def play(effects):
        engine = make_engine()
        engine.scene.add_bus("unused", effects=effects)
        world = engine.scene.add_bus("world")
        world.gain = 0.3
        for i in range(9):
            engine.scene.play(add(engine.scene, signals.noise(900, i), pitch=1 + i / 10, bus=world), (i - 4, 0, 2))
        return ticks(engine, 3)

    np.testing.assert_array_equal(play([Reverb()]), play([]))


def test_the_fader_comes_after_the_effects_and_the_buses_below_before(mono):
    scene = mono.scene
    top = scene.add_bus("top")
    squeezed = scene.add_bus("squeezed", top, effects=[hard_compressor()])
    below = scene.add_bus("below", squeezed)
    scene.master_bus.gain, top.gain, squeezed.gain, below.gain = 0.9, 0.7, 0.1, 0.8
    emitter = scene.play(add_dc(scene, bus=below))
    assert_close(ticks(mono, 10)[-1], compressed(0.8) * 0.1 * 0.7 * 0.9, 1e-5)
    assert scene.voices()[0].gain == pytest.approx(0.9 * 0.7 * 0.1 * 0.8) == emitter.info().gain


def test_a_voice_is_ranked_with_the_gain_of_every_bus(make_engine):
    scene = make_engine(max_voices=1).scene
    quiet = scene.add_bus("quiet", effects=[gain_of(1)])
    quiet.gain = 0.1
    scene.play(add_dc(scene, bus=quiet))
    louder = scene.play(add_dc(scene, gain=0.2))
    scene.update(0.01)
    assert [voice.emitter for voice in scene.voices()] == [louder]


def test_effects_run_in_order_and_from_the_leaves_up(mono):
    scene = mono.scene
    upper = scene.add_bus("upper", effects=[hard_compressor(), gain_of(0.5)])
    scene.play(add_dc(scene, bus=scene.add_bus("lower", upper, effects=[gain_of(0.6)])))
    assert_close(ticks(mono, 10)[-1], compressed(0.6) * 0.5, 1e-5)


@pytest.mark.parametrize("key_first", [False, True])
def test_a_side_chain_is_heard_in_the_same_block_whatever_the_order_of_the_buses(mono, key_first):
    scene = mono.scene
    first, second = scene.add_bus("first"), scene.add_bus("second")
    speech, music = (first, second) if key_first else (second, first)
    music.effects = [hard_compressor(sidechain=speech)]
    scene.play(add_dc(scene, gain=0.5, bus=music))
    scene.play(add_dc(scene, bus=speech), at_frame=2 * TICK)
    _, stems = mono.run_stems(0.1, [music])
    assert_close(stems[music][: 2 * TICK], 0.5)
    assert stems[music][2 * TICK + 64] < 0.4
    assert_close(stems[music][-1], 0.5 * compressed(1), 1e-4)


def test_a_tail_outlives_its_source_and_then_the_output_is_exactly_silent(mono):
    scene = mono.scene
    bus = scene.add_bus("echo", effects=[Echo(delay=0.05, feedback=0.1, wet=1, dry=0)])
    scene.play(add(scene, signals.impulse(1), bus=bus))
    audio = mono.run(1)[:, 0]
    assert scene.stats().emitters == 0
    assert_close(audio[[2400, 4800, 7200]], [1, 0.1, 0.01], 1e-3)
    assert_silent(audio[-RATE // 4 :])


def test_a_reset_clears_the_tail_even_if_the_mixer_skips_that_plan(mono):
    scene = mono.scene
    bus = scene.add_bus("echo", effects=[delay_of(9600)])
    scene.play(add(scene, signals.impulse(1), bus=bus))
    advance(mono)
    bus.effects[0].reset()
    for _ in range(5):
        scene.update(0.01)
    assert_silent(mono.render(RATE // 2))


def busy_tree(scene):
    """Constant voices on three levels of buses with gains, and on a stream."""
    upper = scene.add_bus("upper")
    middle = scene.add_bus("middle", upper)
    lower = scene.add_bus("lower", middle, effects=[gain_of(0.9)])
    scene.master_bus.gain, upper.gain, middle.gain, lower.gain = 0.8, 0.1, 0.5, 0.7
    for bus in (upper, middle, lower):
        scene.play(add_tone(scene, 50, bus=bus, pitch=1.01), (1, 0, 1))
    stream = earful.Stream(RATE, capacity_frames=RATE)
    stream.write(signals.sine(70, RATE // 2))
    scene.play(scene.add_sound(stream, bus=middle))
    return [scene.master_bus, upper, middle, lower]


@pytest.mark.parametrize("block_frames", [64, 512])
def test_buses_gain_and_lose_their_buffers_unheard(make_engine, block_frames):
    def play(edit):
        engine = make_engine(block_frames=block_frames)
        buses = busy_tree(engine.scene)
        order = np.random.default_rng(1).integers(0, 4, 40)

        def toggle(tick):
            if edit and tick % 13 < 5:  # with pauses, in which what has faded out is freed
                buses[order[tick]].metered = not buses[order[tick]].metered

        return ticks(engine, 40, toggle)

    assert_close(play(True), play(False), 1e-6)


def test_an_edit_cuts_no_tail(make_engine):
    def play(edit):
        engine = make_engine()
        scene = engine.scene
        world = scene.add_bus("world")
        reverb = Reverb(decay=2)
        hall = scene.add_bus("hall", world, effects=[reverb])
        scene.play(add(scene, signals.noise(500), bus=hall))
        edits = {
            5: lambda: scene.add_bus("other", effects=[Echo()]),
            8: lambda: setattr(hall, "effects", [gain_of(1), reverb, gain_of(1)]),
            11: lambda: setattr(world, "effects", [gain_of(1)]),
            14: lambda: setattr(hall, "effects", [reverb]),
            17: lambda: setattr(world, "effects", []),
        }
        return ticks(engine, 40, lambda tick: edit and tick in edits and edits[tick]())

    untouched = play(False)
    assert rms(untouched[-TICK:]).min() > 1e-3
    assert_close(play(True), untouched, 1e-6)


EDITS = {
    "add the first effect": (lambda plain, wet: setattr(plain, "effects", [gain_of(0)]), 0.25),
    "add another": (lambda plain, wet: wet.effects.append(gain_of(0)), 0.5),
    "remove": (lambda plain, wet: setattr(wet, "effects", []), 1),
    "replace": (lambda plain, wet: setattr(wet, "effects", [gain_of(0.2)]), 0.6),
    "bypass": (lambda plain, wet: setattr(wet.effects[0], "bypass", True), 1),
    "a parameter": (lambda plain, wet: setattr(wet.effects[0], "dry", 1), 1),
    "mute": (lambda plain, wet: setattr(wet, "muted", True), 0.5),
    "the fader": (lambda plain, wet: setattr(wet, "gain", 0.2), 0.55),
    "add a send": (lambda plain, wet: plain.set_send(wet, 1), 1),
}


def test_an_effect_takes_its_tail_to_another_bus(mono):
    scene = mono.scene
    source, target = scene.add_bus("source", effects=[delay_of(2400)]), scene.add_bus("target")
    target.gain = 0.5
    scene.play(add(scene, signals.impulse(1), bus=source))
    advance(mono)
    target.effects.append(source.effects.pop())
    assert_close(ticks(mono, 5)[2400 - TICK], 0.5, 1e-3)


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_heard_smoothly(mono, edit):
    scene = mono.scene
    plain, wet = scene.add_bus("plain"), scene.add_bus("wet", effects=[gain_of(0.5)])
    for bus in (plain, wet):
        scene.play(add_dc(scene, gain=0.5, bus=bus))
    before = ticks(mono, 4)
    change, level = EDITS[edit]
    change(plain, wet)
    after = ticks(mono, 12)
    assert_smooth(before, after)
    assert_close(after[-1], level, 1e-5)


def test_a_removed_effect_is_freed_for_use_elsewhere(make_engine):
    engine, effect = make_engine(), Reverb()
    bus = engine.scene.add_bus("hall", effects=[effect])
    advance(engine)
    with pytest.raises(ValueError, match="already in use on 'hall'"):
        engine.scene.add_bus("again", effects=[effect])
    assert [bus.name for bus in engine.scene.buses()] == ["master", "hall"]
    bus.effects = []
    ticks(engine, 12)
    assert make_engine().scene.add_bus("hall", effects=[effect]).effects == [effect]


def test_the_size_of_a_render_changes_no_bit(make_engine):
    def play(sizes):
        engine = make_engine()
        scene = engine.scene
        hall = scene.add_bus("hall", effects=[Reverb()])
        hall.position = (2, 0, -1)
        scene.master_bus.effects = [Equalizer([Band("peak", hz=900, gain_db=5)]), Compressor()]
        scene.play(add(scene, signals.noise(3000), pitch=1.1, sends={hall: 0.5}), (3, 0, 0))
        scene.update(0.01)
        return np.concatenate([engine.render(size) for size in sizes])

    np.testing.assert_array_equal(play([1, 3, 441, 0, 4097, 558]), play([5100]))


def test_an_equalizer_on_a_bus_is_its_filter(mono):
    samples = signals.noise(4 * TICK)
    bus = mono.scene.add_bus("dull", effects=[Equalizer([Band("low_pass", hz=1000, q=0.5**0.5)])])
    mono.scene.play(add(mono.scene, samples, bus=bus))
    assert_close(ticks(mono, 4)[:, 0], signal.lfilter(*signal.butter(2, 1000, fs=RATE), samples), 1e-5)


def test_a_removed_bus_fades_out_and_its_successor_starts_clean(mono):
    scene = mono.scene
    outer = scene.add_bus("outer")
    hall = scene.add_bus("hall", outer, effects=[gain_of(1)])
    scene.play(add_dc(scene, gain=0.5, sends={hall: 1}))
    before = ticks(mono, 4)
    scene.remove_bus(outer)
    successors = [scene.add_bus(name, effects=[gain_of(1)]) for name in "ab"]
    after = ticks(mono, 12)
    assert_smooth(before, after)
    assert_close([before[-1], after[-1]], [[1], [0.5]])
    assert [len(bus.effects) for bus in successors] == [1, 1]
    assert hall.effects == []


def test_an_emitter_that_changes_bus_changes_effects(mono):
    scene = mono.scene
    wet = scene.add_bus("wet", effects=[gain_of(0.25)])
    emitter = scene.play(add_dc(scene), bus=wet)
    before = ticks(mono, 4)
    emitter.bus = scene.master_bus
    after = ticks(mono, 4)
    assert_smooth(before, after)
    assert_close([before[0], after[-1]], [[0.25], [1]])


def test_the_mix_stays_finite_through_any_chain_of_gains(mono):
    bus = None
    for depth in range(14):
        bus = mono.scene.add_bus(str(depth), bus, effects=[gain_of(10)])
        bus.gain = 1e4
    mono.scene.play(add_dc(mono.scene, bus=bus))
    assert 1 < settle(mono) < np.inf


def test_what_is_refused_is_named_and_changes_nothing():
    scene = earful.Engine().scene
    kept = gain_of(1)
    parent = scene.add_bus("parent")
    bus = scene.add_bus("bus", parent, effects=[kept])
    twice = gain_of(1)
    for effects, error, message in [
        ([gain_of(1) for _ in range(9)], ValueError, "at most 8"),
        ([twice, twice], ValueError, "already in use"),
        ([Compressor(sidechain=bus)], ValueError, "cycle: 'bus' -> 'bus'"),
        ([Compressor(sidechain=parent)], ValueError, "cycle: .*'parent' -> 'bus'"),
        ([Compressor(sidechain=earful.Engine().scene.master_bus)], ValueError, "another engine"),
        (["reverb"], TypeError, "earful.effects"),
        (Reverb(), TypeError, "a list"),
    ]:
        with pytest.raises(error, match=message):
            bus.effects = effects
        assert bus.effects == [kept]
        assert not parent.buffered
    key = scene.add_bus("key")
    bus.effects = [twice, Compressor(sidechain=key)]
    with pytest.raises(ValueError, match="'key' is the side chain of an effect on 'bus'"):
        scene.remove_bus(key)
    assert key in scene.buses()


def test_at_most_256_buses_have_buffers():
    scene = earful.Engine().scene
    buses = [scene.add_bus(str(i)) for i in range(257)]
    for bus in buses[:256]:
        bus.metered = True
    with pytest.raises(ValueError, match="at most 256 buses"):
        buses[256].effects = [Echo()]
    buses[0].metered = False
    buses[256].effects = [Echo()]


def test_a_backend_refuses_all_that_needs_audio():
    engine = earful.Engine(backend=earful.SilentBackend())
    scene = engine.scene
    bus = scene.add_bus("hall")
    emitter = scene.play(add_dc(scene))
    for call in [
        lambda: scene.add_bus("other", effects=[Reverb()]),
        lambda: setattr(bus, "effects", [Reverb()]),
        lambda: add_dc(scene, sends={bus: 1}),
        lambda: emitter.set_send(bus, 1),
        lambda: bus.set_send(scene.master_bus, 1),
        lambda: setattr(bus, "metered", True),
        lambda: setattr(bus, "position", (1, 0, 0)),
        lambda: engine.run_stems(0.1, [bus]),
    ]:
        with pytest.raises(ValueError, match="Backend"):
            call()
    assert (len(scene.buses()), len(scene.sounds())) == (2, 1)


def test_a_sound_that_starts_on_an_idle_bus_has_its_whole_attack(mono):
    scene = mono.scene
    bus = scene.add_bus("bus", effects=[gain_of(1)])
    ticks(mono, 4)
    bus.gain = 0.25
    scene.play(add(scene, np.ones(100), bus=bus))
    audio = advance(mono)
    assert sounding(audio) == (0, 100)
    assert_close(audio[:100], 0.25)


def test_a_removed_bus_keeps_its_effects_while_it_fades(mono):
    quiet = mono.scene.add_bus("quiet", effects=[gain_of(0.01)])
    mono.scene.play(add_dc(mono.scene, bus=quiet))
    assert_close(settle(mono), 0.01)
    mono.scene.remove_bus(quiet)
    after = ticks(mono, 20)
    assert after.max() < 0.01 * (1 + 1e-6)
    assert_silent(after[-TICK:])
