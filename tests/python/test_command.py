"""The `earful` command, on a machine with no working sound device."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import earful
import support
from support import pulse

GAME_SOUNDS = Path("/usr/share/games/chromium-bsu/wav")
RATE = 48000


@pytest.fixture(scope="module")
def command(no_sound_card):
    def run(folder, *arguments, env=no_sound_card):
        line = [sys.executable, "-m", "earful", *arguments]
        return subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture(scope="module")
def demo(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = command(folder, "demo")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout, earful.load(folder / "earful-demo.wav").samples


def during(audio, start, end):
    return audio[round(start * RATE) : round(end * RATE)]


def test_with_no_device_the_demo_writes_a_file_and_reports(demo):
    report, audio = demo
    assert re.search(r"Drew /.*earful-demo\.svg", report)
    assert re.search(r"Wrote /.*earful-demo\.wav", report)
    assert f"Instruction set: {earful.available_isas()[-1]}" in report
    assert re.search(r"10,0\d\d emitters, 64 voices", report) and "of one core" in report
    assert audio.shape == (46 * RATE, 2)
    assert 0.2 < np.abs(audio).max() < 0.88  # short of the limiter's ceiling
    assert np.abs(audio[:50]).max() < 1e-3 and not audio[-50:].any()


def test_with_a_frozen_sound_server_the_demo_writes_a_file(command, tmp_path):
    with tempfile.TemporaryDirectory() as folder:  # not tmp_path: a socket's path has to be short
        Path(folder, "alsa.conf").write_text(f'pcm.!default {{ type pulse server "unix:{folder}/pulse.sock" }}\n')
        server = pulse.Server(Path(folder))
        try:
            server.start()
            server.freeze()
            done = command(tmp_path, "demo", env=os.environ | pulse.environment(folder))
        finally:
            server.kill()
    assert done.returncode == 0, done.stderr
    assert "does not answer" in done.stdout
    assert earful.load(tmp_path / "earful-demo.wav").frames == 46 * RATE


def test_the_demo_plays_a_real_games_sounds(command, tmp_path):
    support.require(GAME_SOUNDS.is_dir(), "chromium-bsu-data")
    done = command(tmp_path, "demo", *GAME_SOUNDS.glob("*.wav"), "--output", "out.flac")
    assert done.returncode == 0, done.stderr
    audio = earful.load(tmp_path / "out.flac").samples
    assert np.abs(audio).max() < 0.9
    assert -20 < earful.measure.loudness(audio, RATE) < -16
    assert all(during(audio, t, t + 1).std() > 0.005 for t in (2, 6, 9, 14, 21, 27, 38, 43))
    assert all(f"{file}: the " in done.stdout for file in GAME_SOUNDS.glob("*.wav"))


@pytest.mark.parametrize("frames", [3, 9000])
def test_one_short_file_fills_every_part(command, tmp_path, frames):
    earful.save(tmp_path / "in.wav", 0.5 * np.cos(np.arange(frames) / 5), 22050)
    done = command(tmp_path, "demo", "in.wav", "-o", "out.wav")
    assert (done.returncode, done.stderr) == (0, "")
    assert during(earful.load(tmp_path / "out.wav").samples, 12, 13).std() > 0.005


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["--version"], f"earful {earful.__version__}\n"), (["--help"], "devices"), (["devices"], "No sound devices")],
)
def test_questions_are_answered(command, tmp_path, arguments, expected):
    done = command(tmp_path, *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    assert expected in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["play"], "play"),
        (["demo", "missing\x1b[2J\n{0}%s.wav"], "{0}%s.wav"),
        (["demo", "notes.txt"], "notes.txt"),
        (["demo", "silence.wav"], "no sound"),
        (["demo", "tone.wav", "-o", "tone.wav"], "input"),
        (["demo", "tone.wav", "-o", "nowhere/out.wav"], "nowhere"),
        (["demo", "tone.wav", "--device", "headphones"], "device"),
        (["demo", "--bank", "empty.toml"], "step_wood"),
        (["demo", "tone.wav", "--write-bank", "mine"], "FILE"),
    ],
)
def test_a_mistake_gets_one_line(command, tmp_path, arguments, cause):
    (tmp_path / "notes.txt").write_text("not a sound")
    (tmp_path / "empty.toml").write_text("version = 1")
    earful.save(tmp_path / "silence.wav", np.zeros(100), RATE)
    earful.save(tmp_path / "tone.wav", np.sin(np.arange(9000) / 5), RATE)
    done = command(tmp_path, *arguments)
    assert done.returncode != 0
    assert done.stderr.startswith("earful: ") and done.stderr[:-1].isprintable()
    assert cause in done.stderr
    assert "allow_silent" not in done.stderr  # advice for programmers, which the command cannot take
