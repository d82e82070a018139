"""A folder in which a test writes a bank and its sound files, and a game that plays one."""

from pathlib import Path
from textwrap import dedent

import pytest

import earful

from . import RATE
from .measure import amplitude

KEPT = Path(__file__).parents[1] / "banks" / "version-1" / "game.toml"
EVERYTHING = ("pistol", "Wind draußen", "theme", "engine", "drips")  # of its kinds of sound


class Studio:
    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "game.toml"

    def record(self, name, samples, **options):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        earful.save(path, samples, RATE, **{"encoding": "pcm16"} | options)
        return path

    def write(self, text, name="game.toml"):
        """The version is line 1, so a text that starts with a new line has its first statement on line 2."""
        path = self.folder / name
        path.write_text("version = 1\n" + dedent(text).removeprefix("\n"), encoding="utf-8")
        return path

    def edit(self, old, new):
        text = self.path.read_text(encoding="utf-8")
        assert old in text
        self.path.write_text(text.replace(old, new), encoding="utf-8")

    def open(self, text, engine=None, **options):
        return earful.Bank((engine or earful.Engine()).scene, self.write(text), **options)

    def mistakes(self, text, engine=None):
        with pytest.raises(earful.BankError) as raised:
            self.open(text, engine)
        return raised.value.mistakes


class Game:
    def __init__(self, path, *names):
        self.engine = earful.Engine(layout="mono")
        self.scene = self.engine.scene
        self.bank = earful.Bank(self.scene, path)
        self.emitters = [self.scene.play(self.bank[name]) for name in names]
        self.heard = [self.engine.run(0.1)]

    def run(self, seconds=0.3):
        self.heard.append(self.engine.run(seconds))
        return self.heard[-1]

    def level(self):
        return amplitude(self.run()[-4800:, 0], 50)
