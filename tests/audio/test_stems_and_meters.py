import numpy as np
import pytest

import earful
from earful.effects import Compressor, Echo, Reverb
from support import RATE, signals
from support.driving import add, add_dc, add_tone
from support.measure import assert_close, assert_silent, rms


def small_game(engine):
    scene = engine.scene
    music, world = scene.add_bus("music"), scene.add_bus("world")
    hall = scene.add_bus("hall", world, effects=[Reverb()])
    music.gain = 0.1
    theme = signals.noise((RATE, 2))
    scene.play(add(scene, theme, bus=music))
    shot = add(scene, signals.noise(900, 1), gain=0.1, bus=world, sends={hall: 1})
    return music, world, theme, lambda seconds: scene.play(shot, (seconds * 9 - 2, 0, 1))


@pytest.mark.parametrize("limiter", [{}, {"output_limiter": True}, {"output_limiter": True, "true_peak": True}])
def test_stems_line_up_with_the_mix_and_add_up_to_it_across_calls(make_engine, limiter):
    engine = make_engine(**limiter)
    music, world, theme, on_frame = small_game(engine)
    runs = [engine.run_stems(seconds, [music, world], on_frame) for seconds in (0.101, 0.0005, 0.1)]
    mix = np.concatenate([mix for mix, _ in runs])
    stems = {bus: np.concatenate([stems[bus] for _, stems in runs]) for bus in (music, world)}
    assert rms(stems[world]).min() > 0.005
    assert_close(stems[music] + stems[world], mix)
    assert_close(stems[music], np.pad(0.1 * theme, ((engine.latency_frames, 0), (0, 0)))[: len(mix)])


def test_stems_do_not_change_the_mix(make_engine):
    plain, tapped = make_engine(), make_engine()
    music, world, _, on_frame = small_game(tapped)
    mix, stems = tapped.run_stems(0.2, [music, world, tapped.scene.master_bus], on_frame)
    assert_close(mix, plain.run(0.2, small_game(plain)[-1]))
    assert_close(stems[tapped.scene.master_bus], mix, 0)


def test_a_stem_of_what_is_already_playing_is_whole_if_the_bus_had_a_buffer(mono):
    bus = mono.scene.add_bus("music")
    bus.reserve_buffer()
    mono.scene.play(add_dc(mono.scene, bus=bus))
    mono.run(0.101)
    assert_close(mono.run_stems(0.05, [bus])[1][bus], 1)


def test_a_stem_falls_silent_if_its_bus_is_removed(mono):
    bus = mono.scene.add_bus("music")
    mono.scene.play(add_dc(mono.scene, bus=bus))
    _, stems = mono.run_stems(0.4, [bus], lambda seconds: seconds > 0.05 and mono.scene.remove_bus(bus))
    assert_close(stems[bus][:2400], 1)
    assert_silent(stems[bus][4800:])


def test_bad_stems_are_refused_by_name():
    engine = earful.Engine()
    bus = engine.scene.add_bus("music")
    with pytest.raises(ValueError, match="'music' is given twice"):
        engine.run_stems(1, [bus, bus])
    with pytest.raises(ValueError, match="another engine"):
        engine.run_stems(1, [earful.Engine().scene.master_bus])
    with pytest.raises(TypeError, match="Bus"):
        engine.run_stems(1, ["music"])


def test_meters_read_a_bus_after_its_effects_and_its_fader(engine):
    scene = engine.scene
    bus = scene.add_bus("music", effects=[Echo(wet=0, dry=0.5)])
    bus.gain, scene.master_bus.gain, bus.metered = 0.2, 0.3, True
    tone = scene.play(add_tone(scene, 1000, bus=bus), (-1, 0, 0))
    scene.play(add_dc(scene))
    engine.run(0.8)
    meters = bus.read_meters()
    assert meters.frames == 38400
    assert meters.peak == pytest.approx((0.1, 0), abs=1e-5)
    assert meters.rms == pytest.approx((0.1 / np.sqrt(2), 0), abs=1e-5)
    assert meters.loudness == pytest.approx(-3.01 - 20, abs=0.05)  # BS.1770's figure for a full-scale tone, less 20 dB
    assert bus.read_meters().frames == 0

    tone.stop()
    engine.run(1)
    bus.read_meters()
    engine.run(0.08)
    assert bus.read_meters() == earful.BusMeters((0, 0), (0, 0), 3840, -np.inf)


def test_reading_a_bus_with_no_meters_says_what_to_do():
    with pytest.raises(RuntimeError, match="metered = True"):
        earful.Engine().scene.master_bus.read_meters()


def test_the_plot_of_the_buses_shows_their_effects_and_flows_to_the_master():
    import matplotlib.figure

    from earful import plot

    scene = earful.Engine().scene
    speech, hall = scene.add_bus("$speech^$"), scene.add_bus("hall", effects=[Reverb()])
    music = scene.add_bus("music", effects=[Compressor(sidechain=speech)])
    music.set_send(hall, 0.25)
    figure = matplotlib.figure.Figure()
    ax = plot.buses(scene, ax=figure.add_subplot())
    figure.draw_without_rendering()
    x = {text.get_text(): text.get_position()[0] for text in ax.texts}
    assert x["$speech^$"] < x["music\nCompressor"] < x["0.25"] < x["hall\nReverb"] < x["master"]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["send", "side chain"]
