"""`earful init`: a starter bank from a folder of sound files."""

import argparse
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from .._earful import SoundFileError, StreamedFile
from .banks import BANK_NAME
from .terminal import Commands, Progress, complain, counted, say

_SUFFIXES = {f".{suffix}" for suffix in ("wav", "rf64", "w64", "aif", "aiff", "aifc", "caf", "au", "flac")}
_SUFFIXES |= {".ogg", ".oga", ".opus", ".mp3"}
_NUMBERED = re.compile(r"(.*?)[ _.-]*\(?([0-9]+)\)?")
_STREAMED_SECONDS = 30
_MOST_TAKES = 256
_HEAD = """\
# Files are found beside this one. `earful check` looks the bank over, and `earful play --watch` plays each save.
version = 1
"""


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "init",
        help="write a starter bank from a folder's sound files",
        description=f"Writes FOLDER/{BANK_NAME}, unless it is there. Numbered files become the takes of one sound.",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.set_defaults(command=_init)


@dataclass(frozen=True)
class _File:
    path: Path  # from the folder
    loops: bool
    long: bool


@dataclass(frozen=True)
class _Sound:
    name: str
    files: list[_File]


def _look_over(folder: Path) -> list[_File]:
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)
    paths = [path for path in paths if (folder / path).is_file() and not any(part[0] == "." for part in path.parts)]
    files = []
    progress = Progress("Reading files")
    for done, path in enumerate(paths, 1):
        progress(done, len(paths))
        if re.search(r"[\\\ud800-\udfff]", path.as_posix()):
            complain(f"warning: left out {path}: its name has a backslash, or is not UTF-8")
            continue
        try:
            file = StreamedFile(folder / path)
        except SoundFileError as error:
            complain(f"warning: left out: {error}")
            continue
        files.append(
            _File(path, file.loop_region is not None, (file.frames or 0) > _STREAMED_SECONDS * file.sample_rate)
        )
    return files


def _stem_and_number(file: _File) -> tuple[str, int]:
    """One with no number comes before those with one, as boom does before boom2."""
    numbered = _NUMBERED.fullmatch(file.path.stem)
    return (numbered[1], int(numbered[2])) if numbered else (file.path.stem, -1)


def _are_takes(numbers: list[int]) -> bool:
    """Takes are counted. Numbers that are high and far apart name things, as in ak47 and ak74, or engine_3000."""
    counted_from = min((number for number in numbers if number >= 0), default=0)
    return 2 <= len(numbers) <= _MOST_TAKES and (counted_from < 10 or any(b == a + 1 for a, b in pairwise(numbers)))


def _group(files: list[_File], folder: Path) -> list[_Sound]:
    families: dict[tuple[Path, str, str], list[_File]] = defaultdict(list)
    sounds = [_Sound(file.path.stem, [file]) for file in files if file.long]
    for file in sorted(files, key=lambda file: _stem_and_number(file)[1]):
        if not file.long:
            families[file.path.parent, _stem_and_number(file)[0].casefold(), file.path.suffix.lower()].append(file)
    for (parent, *_), takes in families.items():
        if _are_takes([_stem_and_number(file)[1] for file in takes]):
            folder_name = (folder / parent).resolve().name.encode(errors="replace").decode()
            sounds.append(_Sound(_stem_and_number(takes[0])[0] or folder_name or "takes", takes))
        else:
            sounds += [_Sound(file.path.stem, [file]) for file in takes]
    return sorted(sounds, key=lambda sound: sound.files[0].path)


def _unique_names(sounds: list[_Sound]) -> list[str]:
    """Sounds that would share a name get their folder's too, and failing that their first file's whole path."""
    paths = [sound.files[0].path for sound in sounds]
    names = [unicodedata.normalize("NFC", sound.name) for sound in sounds]  # as typed in code, not as macOS stores it
    for longer in ([path.parent / name for path, name in zip(paths, names, strict=True)], paths):
        counts = Counter(names)
        names = [path.as_posix() if counts[name] > 1 else name for name, path in zip(names, longer, strict=True)]
    return names


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(char if char.isprintable() else f"\\U{ord(char):08X}" for char in escaped) + '"'


def _table(name: str, sound: _Sound) -> str:
    paths = [_quoted(file.path.as_posix()) for file in sound.files]
    lines = [f"[sounds.{name if re.fullmatch(r'[A-Za-z0-9_-]+', name) else _quoted(name)}]"]
    if len(paths) == 1:
        lines.append(f"file = {paths[0]}")
    else:
        lines += ["files = [", *(f"    {path}," for path in paths), "]"]
    if all(file.loops for file in sound.files):
        lines.append("loop = true")
    if sound.files[0].long:
        lines.append('storage = "streamed"')
    return "\n" + "\n".join(lines) + "\n"


def _init(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    bank = folder / BANK_NAME
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    if bank.exists():
        raise ValueError(f"{bank} already exists, and is left as it is")
    files = _look_over(folder)
    if not files:
        raise ValueError(f"{folder} has no sound files that can be read")
    sounds = _group(files, folder)
    text = _HEAD + "".join(map(_table, _unique_names(sounds), sounds))
    with bank.open("x", encoding="utf-8") as file:
        file.write(text)
    say(f"Wrote {bank}: {counted(len(sounds), 'sound')} from {counted(len(files), 'file')}")
