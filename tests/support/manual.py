"""Runs the manual's Python as a reader would: in a folder that has the files which it names."""

import re
from pathlib import Path

import numpy as np

import earful

from .signals import RATE, noise, sine

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
BANK_BLOCK = re.compile(r"^```toml\n(# (\S+\.toml)\n.*?)^```", re.MULTILINE | re.DOTALL)

# Each tone has a pitch of its own, by which a test can find it in the mix.
TONES = {
    "theme.ogg": 220,
    "battle.ogg": 330,
    "line_1.opus": 500,
    "line_2.opus": 700,
    "1000_rpm.wav": 100,
    "4000_rpm.wav": 400,
    "boom_1.wav": 60,
}
HITS = [
    "door.wav",
    "click.wav",
    *(f"{name}_{n}.wav" for name in ("pistol", "stone", "grass", "bird") for n in (1, 2, 3)),
]
LOOPS = ["torch.ogg", "wind.ogg", "rain.ogg"]


def write_sounds(folder):
    for name, hz in TONES.items():
        earful.save(folder / name, 0.25 * sine(hz), RATE)
    for seed, name in enumerate(HITS):
        earful.save(folder / name, 0.5 * noise(RATE // 2, seed) * np.geomspace(1, 1e-4, RATE // 2), RATE)
    for seed, name in enumerate(LOOPS):
        earful.save(folder / name, 0.25 * noise(2 * RATE, seed), RATE)


def write_banks(text, folder):
    """Each TOML block whose first line is a comment with its file's name."""
    for contents, name in BANK_BLOCK.findall(text):
        (folder / name).write_text(contents, "utf-8")


def python_of(text):
    """Its Python blocks, each on its own line of the page, for the sake of tracebacks."""
    script = ""
    for block in PYTHON_BLOCK.finditer(text):
        script += "\n" * (text.count("\n", 0, block.start(1)) - script.count("\n")) + block[1]
    return script
