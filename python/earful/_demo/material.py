"""The demo's bank and its sounds, which are made in memory and can be written out."""

from importlib import resources
from pathlib import Path

from .._earful import Clip, PreparedBank, load
from .._listen import wav_bytes
from .._synth import RATE, RECIPES, synthesise

_BANK = "bank.toml"
_SPEECH = "sounds/radio.ogg"


def _packaged(name: str) -> bytes:
    return resources.files("earful._demo").joinpath(name).read_bytes()


def _files() -> dict[str, bytes]:
    files = {name: _packaged(name) for name in (_BANK, _SPEECH)}
    for name, recipe in RECIPES.items():
        for take in range(recipe.takes):
            number = f"_{take + 1}" if recipe.takes > 1 else ""
            files[f"sounds/{name}{number}.wav"] = wav_bytes(demo_clip(name, take))
    return files


def demo_clip(name: str, take: int = 0) -> Clip:
    """One of the demo's sounds, to try things with. An unknown name raises ValueError, which lists them.

    "fire", "plane", "drizzle", "downpour", "bubbles", "shout" and "engine_idle" are among the loops. All are at 48 kHz,
    and all but "music" are mono. Their samples may change from one release to the next.

    >>> earful.demo_clip("step_stone", take=2).channels
    1
    """
    takes = {each: recipe.takes for each, recipe in RECIPES.items()} | {"radio": 1}
    if name not in takes:
        raise ValueError(f"the demo has no sound {name!r}; it has {', '.join(sorted(takes))}")
    if take not in range(takes[name]):
        raise ValueError(f"take must be from 0 to {takes[name] - 1} for {name!r}, not {take!r}")
    return load(_packaged(_SPEECH)) if name == "radio" else Clip(synthesise(name, int(take)), RATE)


def built_in_bank() -> PreparedBank:
    files = _files()
    sounds = [Path(name).name for name in files if name != _BANK]
    folders = {".": [_BANK, "sounds"], "sounds": sounds}
    return PreparedBank(_BANK, open_file=files.__getitem__, list_folder=folders.__getitem__)


def write_bank(folder: Path) -> Path:
    """Returns the bank's path. It replaces nothing, since what is there may have been edited."""
    files = {folder / name: contents for name, contents in _files().items()}
    for path in files:
        if path.exists():
            raise ValueError(f"{path} exists already: choose another folder")
    for path, contents in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
    return folder / _BANK
