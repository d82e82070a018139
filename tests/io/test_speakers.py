"""The real PortAudio callback, recorded from a private server."""

import gc
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from pytest import approx

import earful
from support import RATE, measure, signals
from support.driving import add, add_dc
from support.pulse import retaken_after_a_stall, wait_until
from support.sound_files import LAYOUTS, music, saved

# Enough that a busy machine does not underrun, which would leave a gap in a recording.
LATENCY = 0.2


def clock(engine):
    engine.scene.update(0.01)
    return engine.scene.clock


def wait_for_audio(engine, seconds):
    target = clock(engine) + seconds * RATE
    wait_until(lambda: clock(engine) >= target)


def humming():
    engine = earful.Engine()
    emitter = engine.scene.play(add_dc(engine.scene), gain=0.5)
    engine.scene.update(0)
    return engine, emitter


def run(script):
    prelude = "import earful, time\nengine = earful.Engine()\n"
    return subprocess.run([sys.executable, "-c", prelude + script], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("channels", [2, 4, 6, 8])
@retaken_after_a_stall
def test_the_device_plays_the_offline_render_bit_for_bit(idle_server, channels):
    def make():
        engine = earful.Engine(layout=LAYOUTS[channels])
        engine.scene.play(add(engine.scene, signals.noise((RATE, channels)) / 4))
        engine.scene.play(add(engine.scene, signals.noise(RATE, seed=1) / 4, rate=44_100), (3, 0, 1), blocked=0.3)
        engine.scene.update(0)
        return engine

    idle_server.start(channels)
    idle_server.record()
    with earful.Speakers(make(), latency=LATENCY) as speakers:
        wait_until(lambda: len(idle_server.heard()) >= RATE // 2)
        assert (speakers.state, speakers.error, speakers.underruns) == ("playing", None, 0)
        assert speakers.latency == approx(LATENCY, rel=0.5)
    np.testing.assert_array_equal(idle_server.heard()[: RATE // 2], make().render(RATE // 2))


@retaken_after_a_stall
def test_a_streams_own_thread_keeps_up_with_the_device(server, tmp_path):
    audio = music(50_000)
    stream = earful.FileStream(saved(tmp_path / "a.wav", audio))
    engine = earful.Engine()
    sound = engine.scene.add_sound(stream, loop=True)
    server.record()
    with earful.Speakers(engine, latency=LATENCY):
        wait_for_audio(engine, 0.3)
        engine.scene.play(sound)
        engine.scene.update(0)
        wait_until(lambda: len(server.heard()) >= 60_000)
    np.testing.assert_array_equal(server.heard()[:60_000], signals.unrolled(audio, (0, 50_000), 60_000))
    assert stream.starvations == 0


@retaken_after_a_stall
def test_a_pause_holds_the_clock_and_neither_it_nor_closing_clicks(server):
    engine, _ = humming()
    server.record()
    with earful.Speakers(engine, latency=LATENCY) as speakers:
        wait_until(lambda: server.recording()[-1].all())
        speakers.pause()
        wait_until(lambda: not server.recording()[-1].any())
        held = clock(engine)
        time.sleep(0.2)
        assert (speakers.state, clock(engine)) == ("paused", held)
        speakers.resume()
        wait_until(lambda: server.recording()[-1].all())
        assert clock(engine) > held
    wait_until(lambda: not server.recording()[-1].any())
    measure.assert_smooth(server.heard())


@retaken_after_a_stall
def test_a_stall_counts_as_an_underrun_and_not_as_a_loss(server):
    script = """
import earful, os, signal, time
engine = earful.Engine()
speakers = earful.Speakers(engine, latency=0.2)
while engine.scene.clock < 48000:
    time.sleep(0.01)
    engine.scene.update(0.01)
before = speakers.underruns
os.kill(os.getpid(), signal.SIGSTOP)
states = []
while len(states) < 200 or (speakers.underruns == before and len(states) < 5000):
    time.sleep(0.002)
    states.append(speakers.state)
print(speakers.underruns > before, *set(states))
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        time.sleep(0.8)
        child.send_signal(signal.SIGCONT)
        assert child.communicate()[0] == "True playing\n"


@retaken_after_a_stall
def test_devices_are_listed_and_chosen_by_index_or_name(server):
    devices = {device.name: device for device in earful.devices()}
    assert [name for name, device in devices.items() if device.is_default] == ["default"]
    assert (devices["Front Room"].host_api, devices["Front Room"].channels) == ("ALSA", 2)
    back = devices["Back Room"]
    for choice in [back.index, back, "Back Room", "bAcK"]:
        with earful.Speakers(earful.Engine(), choice) as speakers:
            assert speakers.device.name == "Back Room"
            assert "playing on 'Back Room'" in repr(speakers)


@pytest.mark.parametrize(
    ("choice", "cause"), [("attic", 'named "attic"'), ("room", 'match "room"'), (99, "index 99"), (-1, "index -1")]
)
def test_a_bad_choice_lists_the_devices(server, choice, cause):
    with pytest.raises(earful.DeviceError, match=f'{cause}.*"Front Room"'):
        earful.Speakers(earful.Engine(), choice)


def test_too_many_channels_gets_the_layouts_that_work(server):
    with pytest.raises(earful.DeviceError, match=r"Front Room.*6 channels.*work: mono, stereo$"):
        earful.Speakers(earful.Engine(layout="5.1"), "Front Room")


def test_an_unsupported_rate_gets_the_rates_that_work(alsa):
    alsa.write_text('pcm.!default { type a52 card 0 channels 2 rate 48000 slavepcm "sink" }\npcm.sink { type null }\n')
    with pytest.raises(earful.DeviceError, match=r"96000 Hz.*work: 48000$"):
        earful.Speakers(earful.Engine(sample_rate=96_000))


@retaken_after_a_stall
def test_reopening_on_a_bad_choice_stays_on_the_old_device(server):
    with earful.Speakers(earful.Engine(), "Back Room") as speakers:
        with pytest.raises(earful.DeviceError, match="attic"):
            speakers.reopen("attic")
        assert (speakers.state, speakers.device.name) == ("playing", "Back Room")
        speakers.pause()
        speakers.reopen("default")
        assert (speakers.state, speakers.device.name) == ("paused", "default")


def assert_clock_keeps_real_time(engine):
    began, before = time.monotonic(), clock(engine)
    wait_for_audio(engine, 0.6)
    assert (clock(engine) - before) / RATE == approx(time.monotonic() - began, abs=0.2)


def assert_heard_again(server, engine, emitter):
    server.record()
    wait_until(lambda: server.recording()[-1] == approx(0.5 * np.sqrt(0.5)))
    assert emitter.info().state == "mixed"
    wait_for_audio(engine, 0.1)


@pytest.mark.parametrize("harm", ["kill", "freeze"])
@retaken_after_a_stall
def test_a_lost_server_is_reported_and_the_game_goes_on_until_it_is_back(server, harm):
    engine, emitter = humming()
    with earful.Speakers(engine) as speakers:
        wait_for_audio(engine, 0.2)
        getattr(server, harm)()
        assert wait_until(lambda: speakers.state == "lost") < 0.5
        assert '"default" was lost' in speakers.error and speakers.device is None

        shot = engine.scene.play(add(engine.scene, np.ones(4_800)))
        assert_clock_keeps_real_time(engine)
        assert shot.info().state == "ended"

        with pytest.raises(earful.DeviceError, match="no audio output" if harm == "kill" else "does not answer"):
            speakers.reopen()
        assert speakers.state == "lost"
        assert_clock_keeps_real_time(engine)

        server.kill()
        server.start()
        speakers.reopen()
        assert (speakers.state, speakers.error) == ("playing", None)
        assert_heard_again(server, engine, emitter)


def test_a_server_that_thaws_plays_on_by_itself(server):
    engine, emitter = humming()
    with earful.Speakers(engine) as speakers:
        server.freeze()
        wait_until(lambda: speakers.state == "lost")
        server.thaw()
        wait_until(lambda: speakers.state == "playing")
        assert_heard_again(server, engine, emitter)


@retaken_after_a_stall
def test_closing_on_a_frozen_server_is_bounded_and_lets_go_of_the_engine(server):
    engine, _ = humming()
    speakers = earful.Speakers(engine)
    wait_for_audio(engine, 0.2)
    server.freeze()
    began = time.monotonic()
    speakers.close()
    assert time.monotonic() - began < 1

    held = clock(engine)
    server.thaw()
    assert earful.devices()  # this waits for the thread that was left behind
    assert clock(engine) == held
    assert engine.render(128).all()


@retaken_after_a_stall
def test_with_no_device_it_says_so_or_runs_silently_until_there_is_one(idle_server):
    engine, emitter = humming()
    assert earful.devices() == []
    with pytest.raises(earful.DeviceError, match=r"no audio output device.*allow_silent"):
        earful.Speakers(engine)
    with earful.Speakers(engine, allow_silent=True) as speakers:
        assert (speakers.state, speakers.device, speakers.latency) == ("silent", None, 0)
        assert "no audio output device" in speakers.error
        assert_clock_keeps_real_time(engine)
        idle_server.start()
        speakers.reopen()
        assert_heard_again(idle_server, engine, emitter)


def test_alsa_and_jack_keep_their_complaints_to_themselves(alsa):
    alsa.write_text("".join(f"pcm.card{n} {{ type hw card 9{n} }}\n" for n in range(5)))
    result = run("earful.devices(); earful.Speakers(engine, allow_silent=True).close()")
    assert (result.returncode, result.stderr) == (0, "")


def test_one_thing_renders_an_engine_at_a_time(alsa):
    engine, _ = humming()
    with earful.Speakers(engine, allow_silent=True) as speakers:
        for second in [lambda: engine.render(128), lambda: earful.Speakers(engine, allow_silent=True)]:
            with pytest.raises(RuntimeError, match=r"(?i)speakers"):
                second()
    assert engine.render(128).all()

    speakers.close()
    speakers.pause()
    assert speakers.state == "closed"
    with pytest.raises(RuntimeError, match="closed"):
        speakers.reopen()


@pytest.mark.parametrize("latency", [0, -1, 0.3, np.nan])
def test_a_bad_latency_is_refused(alsa, latency):
    with pytest.raises(ValueError, match="latency"):
        earful.Speakers(earful.Engine(), latency=latency, allow_silent=True)


def test_speakers_keep_their_engine_alive_and_a_cycle_is_collected(server):
    server.record()
    speakers = earful.Speakers(humming()[0])
    gc.collect()
    wait_until(lambda: len(server.heard()) > 4_800 and server.recording()[-1].all())
    speakers.close()

    engine, _ = humming()
    engine.scene.occlusion.provider = lambda source, listener, speakers=earful.Speakers(engine): 0  # noqa: B008
    wait_for_audio(engine, 0.3)
    del engine, _
    gc.collect()
    wait_until(lambda: not server.recording()[-1].any())


def test_a_forked_child_exits_and_leaves_its_parents_speakers_playing(server):
    result = run("""
import os, signal, sys
speakers = earful.Speakers(engine)
if os.fork() == 0:
    signal.alarm(20)
    sys.exit()
assert os.wait()[1] == 0
engine.scene.update(0)
target = engine.scene.clock + 4800
while engine.scene.clock < target or speakers.state != "playing":
    time.sleep(0.01)
    engine.scene.update(0.01)
""")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("frozen", [False, True])
def test_the_interpreter_exits_quietly_with_speakers_and_a_stream_running(server, tmp_path, frozen):
    result = run(f"""
import os, signal, threading
engine.scene.play(engine.scene.add_sound(earful.FileStream({str(saved(tmp_path / "a.ogg", music(RATE)))!r}), loop=True))
engine.scene.update(0)
threading.Thread(target=lambda speakers: time.sleep(99), args=[earful.Speakers(engine)], daemon=True).start()
time.sleep(0.2)
if {frozen}:
    os.kill({server.daemon.pid}, signal.SIGSTOP)
""")
    assert (result.returncode, result.stderr) == (0, "")
