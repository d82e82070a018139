"""`earful init`, `check`, `play` and `info`."""

import io
import os
import re
import signal
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import earful
from earful._cli import main
from support import RATE, pulse
from support.measure import amplitude
from support.signals import noise, sine

HUM = "[sounds.hum]\nfile = 'hum.wav'\nloop = true\n"


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return run


def test_init_groups_takes_and_never_overwrites(studio, command):
    for name in ("feet/step_10", "feet/step_2", "feet/Step 01", "ui/hum", 'Tür "auf"', "door/1", "door/2", "ak47"):
        studio.record(f"{name}.wav", np.zeros(100))
    studio.record("ui/hum.flac", np.zeros(100))
    studio.record("wind.wav", np.zeros(100), loop_region=(10, 90))
    earful.save(studio.folder / "theme.flac", np.zeros(31 * 1000), 1000)
    (studio.folder / "broken.wav").write_text("not audio")
    status, text = command("init", studio.folder)
    assert status == 0 and "broken.wav" in text

    path = studio.folder / "bank.toml"
    bank = earful.Bank(earful.Engine().scene, path)
    assert set(bank) == {"Step", "door", "ak47", 'Tür "auf"', "hum", "ui/hum.wav", "ui/hum.flac", "wind", "theme"}
    assert [Path(take.file).stem for take in bank.entry("Step").takes] == ["Step 01", "step_2", "step_10"]
    assert [name for name in bank if bank.entry(name).loop] == ["wind"]
    assert [name for name in bank if bank.entry(name).takes[0].clip is None] == ["theme"]

    path.write_text("mine")
    status, text = command("init", studio.folder)
    assert (status, "already exists" in text, path.read_text()) == (1, True, "mine")


def test_init_tells_takes_from_numbers_that_name_things(studio, command):
    for name in ("boom", "boom2", "boom3", "ak47", "ak74", "engine_1000", "engine_3000", "hit_11", "hit_12"):
        studio.record(f"{name}.wav", np.zeros(100))
    assert command("init", studio.folder)[0] == 0
    bank = earful.Bank(earful.Engine().scene, studio.folder / "bank.toml")
    singles = dict.fromkeys(("ak47", "ak74", "engine_1000", "engine_3000", "hum"), 1)
    assert {name: len(bank.entry(name).takes) for name in bank} == singles | {"boom": 3, "hit": 2}


def test_odd_names_go_through_every_command_and_stay_text(studio, command):
    odd = ("what?/st*r", "what?/stir", "esc\x1b[2J\nx", 'q"uo.te#[x]', "日本語", "Tu\u0308r", " a\x85b ", "file")
    for name in odd:
        studio.record(f"{name}.wav", 0.5 * noise(100))
    printed = [command("init", studio.folder), command("check", studio.folder, "--strict")]
    for name in odd:
        typed = unicodedata.normalize("NFC", name.rpartition("/")[2])
        printed.append(command("play", studio.folder, typed, "-o", studio.folder / "out.wav"))
        printed.append(command("info", studio.folder / f"{name}.wav"))
    assert [text for status, text in printed if status != 0 or not text.replace("\n", "").isprintable()] == []
    assert "9 clips" in printed[1][1]


def test_a_name_that_the_terminal_cannot_encode_is_escaped(studio, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["info", str(studio.record("ü日.wav", np.zeros(10)))]) == 0
    assert b"\xfc\\u65e5.wav" in sys.stdout.buffer.getvalue()


def test_long_work_tells_its_progress(studio, command, monkeypatch):
    monkeypatch.setattr("earful._commands.terminal._QUIET_SECONDS", 0)
    assert "Reading files: 1 of 1" in command("init", studio.folder)[1]
    assert "Reading files: 1 of 1\nListening to sounds: 1 of 1" in command("check", studio.folder)[1]
    assert "Rendering seconds" in command("play", studio.folder, "hum", "-o", studio.folder / "out.wav")[1]


@pytest.mark.parametrize(("name", "seconds"), [("once", 12), ("endless", 10), ("drips", 10)])
def test_play_cuts_off_only_what_never_ends(studio, command, name, seconds):
    earful.save(studio.folder / "long.wav", 0.1 * noise(12 * 8000), 8000)
    blends = "[blends.once]\nlayers = [{ sound = 'long' }]\n[blends.endless]\nlayers = [{ sound = 'hum' }]\n"
    studio.write(HUM + "[sounds.long]\nfile = 'long.wav'\n[scatters.drips]\nsound = 'long'\n" + blends)
    assert command("play", studio.path, name, "-o", studio.folder / "out.wav")[0] == 0
    assert earful.load(studio.folder / "out.wav").frames / RATE == approx(seconds, abs=0.11)


def test_init_refuses_a_folder_with_no_sounds(tmp_path, command):
    assert command("init", tmp_path)[0] == command("init", tmp_path / "none")[0] == 1
    assert list(tmp_path.iterdir()) == []


def test_check_lists_every_mistake(studio, command):
    status, text = command("check", studio.write(HUM + "gian = 1\nbus = 'world'"))
    assert status == 1
    assert re.findall(r"game\.toml:(\d+): (\S+):", text) == [("5", "sounds.hum.gian"), ("6", "sounds.hum.bus")]
    studio.edit("gian", "gain")
    assert command("check", studio.path, "--with", studio.write("[buses.world]", "other.toml"), "--strict")[0] == 0


def test_check_finds_flaws_only_where_they_are(studio, command):
    studio.record("clipped.wav", np.clip(1.5 * sine(440, 4800), -1, 1))
    studio.record("full.wav", sine(20, 4800))
    studio.record("seam.wav", 0.5 * sine(50, 9840))
    studio.record("region.wav", 0.5 * sine(50, 9840), loop_region=(240, 9840))
    studio.record("hiss.wav", 0.5 * noise(9600))
    for number, gain in enumerate((0.1, 0.12, 0.4, 0.09)):
        studio.record(f"step_{number}.wav", gain * noise(4800, number))
    loops = "".join(
        f"[sounds.{name}]\nfile = '{name}.wav'\nloop = true\n" for name in ("full", "seam", "region", "hiss")
    )
    others = "[sounds.clipped]\nfile = 'clipped.wav'\n[sounds.step]\nfiles = 'step_*.wav'\n"
    others += "[sounds.loud]\nlike = 'hum'\ngain = 4"
    status, text = command("check", studio.write(HUM + loops + others))
    found = dict(re.findall(r"warning: .*?: sounds\.(\w+): (.*)", text))
    assert status == 0 and set(found) == {"seam", "clipped", "step", "loud"}
    assert "clicks" in found["seam"] and "is clipped" in found["clipped"] and "+6.0 dBFS" in found["loud"]
    assert float(re.search(r"step_2.wav' is ([\d.]+) dB louder", found["step"])[1]) == approx(12, abs=0.5)
    assert f"Memory: {2 * (6 * 4800 + 2 * 9840 + 2 * 9600) / 1000:.1f} kB in 10 clips" in text
    assert command("check", studio.path, "--strict")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "gain"),
    [
        (["hum"], 1),
        (["hum", "--distance", 4], 0.25),
        (["hum", "--wall"], 0.3),
        (["hum", "--distance", 2, "--blocked", 0.5], 0.5 * 0.65),
        (["mix", "-p", "rpm=250"], 0.25),
    ],
)
def test_play_writes_what_a_player_would_hear(studio, command, arguments, gain):
    studio.write(HUM + "[blends.mix]\nlayers = [{ sound = 'hum', parameter = 'rpm', gain = [[0, 0], [1000, 1]] }]")
    output = studio.folder / "out.wav"
    assert command("play", studio.path, *arguments, "--seconds", 0.5, "--output", output)[0] == 0
    audio = earful.load(output).samples
    assert len(audio) == RATE // 2
    assert amplitude(audio[-4800:, 0], 50) == approx(0.5 * gain * 0.5**0.5, rel=0.01)


def test_play_keeps_a_late_echo_and_stops_after_it(studio, command):
    studio.write(
        "[buses.a]\neffects = [{ type = 'echo', delay = 1, feedback = 0 }]\n[sounds.s]\nfile = 'hum.wav'\nbus = 'a'"
    )
    assert command("play", studio.path, "s", "-o", studio.folder / "out.wav")[0] == 0
    assert earful.load(studio.folder / "out.wav").frames / RATE == approx(1.25, abs=0.06)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["hun"], "did you mean 'hum'"),
        (["hum", "-p", "rpm=1"], "rpm"),
        (["hum", "--blocked", 2], "blocked"),
        (["hum"], "own files"),
    ],
)
def test_play_refuses(studio, command, arguments, words):
    before = (studio.folder / "hum.wav").read_bytes()
    status, text = command("play", studio.write(HUM), *arguments, "-o", studio.folder / "hum.wav")
    assert (status, words in text, (studio.folder / "hum.wav").read_bytes()) == (1, True, before)


class Watcher:
    def __init__(self, *arguments, env=None):
        line = [sys.executable, "-m", "earful", "play", *map(str, arguments), "--watch"]
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=env)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=60)

    def wait_for(self, words):
        assert any(words in line for line in self.process.stdout)


def test_watch_writes_again_on_each_save_and_outlives_a_mistake(studio):
    output = studio.folder / "out.wav"
    with Watcher(studio.write(HUM), "hum", "--seconds", 0.2, "-o", output) as watcher:
        watcher.wait_for("Watching")
        studio.write(HUM + "gian = 0.5")
        watcher.wait_for("did you mean")
        studio.edit("gian", "gain")
        watcher.wait_for("Wrote")
    assert amplitude(earful.load(output).samples[:, 0], 50) == approx(0.25 * 0.5**0.5, rel=0.01)


def test_watch_plays_each_save_on_the_speakers(studio):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "alsa.conf").write_text(f'pcm.!default {{ type pulse server "unix:{folder}/pulse.sock" }}\n')
        server = pulse.Server(Path(folder))
        try:
            server.start()
            server.record()
            with Watcher(
                studio.write(HUM + "gain = 0.2"), "hum", env=os.environ | pulse.environment(folder)
            ) as watcher:
                watcher.wait_for("Watching")
                for gain in (0.2, 0.8):
                    studio.write(HUM + f"gain = {gain}")
                    expected = approx(0.5 * gain * 0.5**0.5, rel=0.02)
                    pulse.wait_until(lambda level=expected: np.abs(server.recording()).max(initial=0) == level)
        finally:
            server.kill()


def test_info_gives_the_facts_and_goes_on_past_a_bad_file(studio, command):
    tone = studio.record("tone.wav", 0.5 * sine(997), loop_region=(100, 24000))
    status, text = command("info", studio.folder / "none.wav", tone, studio.record("short.flac", np.zeros((10, 2))))
    assert status == 1 and "none.wav" in text
    facts = ("WAV, Signed 16 bit PCM, 48000 Hz, 1 channel", "1.000 s", "100 to 24000", "-9.0 LUFS", "-6.0 dBTP", "FLAC")
    assert [fact for fact in facts if fact not in text] == []
