"""The arguments of `earful demo`, and what it prints and writes."""

import argparse
import shlex
import time
from pathlib import Path

from .._commands.terminal import Commands, complain, device_cause, device_choice, say
from .._earful import DeviceError, PreparedBank, Speakers, measure_loudness, save
from .._synth import RATE
from . import picture
from .casting import EXCERPT_SECONDS, MOST_CROWD_CLIPS, cast, read_excerpt
from .material import built_in_bank, write_bank
from .recording import record
from .script import SECONDS, Demo

_FALLBACK_OUTPUT = Path("earful-demo.wav")


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "demo",
        help="play a short scene, or write it to a file",
        description=f"Plays {SECONDS} seconds: footsteps from a room into a cave, a fly-by, rain, an engine, a "
        f"firefight in a crowd, a dive, and music that ducks. With no sound device it writes {_FALLBACK_OUTPUT}. "
        "Beside any file that it writes goes an .svg of what was heard when.",
    )
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="your own sounds. The longest is the music. Of the rest, the longest is the fly-by, the next the fire "
        f"behind the door, and the middle one what the music ducks under; the first {MOST_CROWD_CLIPS} also make the "
        f"crowd. Those give their first {EXCERPT_SECONDS} seconds. With too few files, one plays several parts",
    )
    parser.add_argument("--headphones", action="store_true", help="binaural sound: above, behind and all round")
    parser.add_argument("--bank", type=Path, metavar="BANK.toml", help="use your copy of the demo's bank")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", type=Path, metavar="OUT.wav", help="write this file instead of playing")
    where.add_argument("-d", "--device", type=device_choice, help="an index or a name from `earful devices`")
    where.add_argument(
        "--write-bank",
        type=Path,
        metavar="FOLDER",
        help="write the bank and its sounds there to edit, and play nothing",
    )
    parser.set_defaults(command=_demo)


def _open_speakers(demo: Demo, device: int | str | None) -> Speakers | None:
    try:
        return Speakers(demo.engine, device)
    except DeviceError as error:
        cause = device_cause(error)
        if device is not None:
            raise DeviceError(cause) from error
        say(f"Writing a file instead of playing: {cause}")
        return None


def _play(demo: Demo, speakers: Speakers) -> list[str]:
    start, previous = time.monotonic(), 0.0
    while (now := time.monotonic() - start) < SECONDS:
        if speakers.error:
            raise DeviceError(speakers.error)
        demo.on_frame(now)
        demo.scene.update(now - previous)
        previous = now
        time.sleep(1 / 60)
    return [f"Underruns: {speakers.underruns}"]


def _is_someone_elses(path: Path) -> bool:
    """The user did not name the picture, so it may only replace an earlier one."""
    return path.exists() and not (path.is_file() and path.read_bytes().startswith(picture.SIGNATURE.encode()))


def _write(demo: Demo, arguments: argparse.Namespace) -> list[str]:
    output: Path = arguments.output or _FALLBACK_OUTPUT
    inputs = list(arguments.files)
    if arguments.bank:
        inputs += [take.file for name in demo.bank for take in demo.bank.entry(name).takes]
    if output.exists() and any(output.samefile(file) for file in inputs):
        raise ValueError(f"{output} is one of the input files: choose another with --output")
    recording = record(demo)
    save(output, recording.audio, RATE)
    loudness = f"{measure_loudness(recording.audio, RATE):.1f} LUFS"
    report = [f"Loudness: {loudness}", f"Wrote {output.resolve()}"]

    drawing = output.with_suffix(".svg")
    if _is_someone_elses(drawing):
        complain(f"warning: no picture was saved, because {drawing} exists and is not the demo's")
        return report
    caption = f"earful demo, on {'headphones' if arguments.headphones else 'speakers'}: {loudness}"
    drawing.write_text(picture.draw(recording, caption), encoding="utf-8")
    return [*report, f"Drew {drawing.resolve()}"]


def _demo(arguments: argparse.Namespace) -> None:
    if arguments.write_bank:
        if arguments.files or arguments.bank or arguments.headphones:
            raise ValueError("--write-bank plays nothing, so it takes no FILE, --bank or --headphones")
        path = write_bank(arguments.write_bank)
        say(f"Wrote {path} and its sounds. Edit it, and run: earful demo --bank {shlex.quote(str(path))}")
        return

    excerpts = [read_excerpt(path) for path in arguments.files]
    demo = Demo(PreparedBank(arguments.bank) if arguments.bank else built_in_bank(), arguments.headphones, say)
    for warning in demo.bank.warnings:
        complain(f"warning: {warning}")
    for line in cast(excerpts, demo.scene, demo.bank) if excerpts else ():
        say(line)
    if speakers := None if arguments.output else _open_speakers(demo, arguments.device):
        with speakers:
            report = _play(demo, speakers)
    else:
        report = _write(demo, arguments)

    say(f"Instruction set: {demo.engine.isa}")
    say(f"At the busiest: {demo.most_emitters:,} emitters, {demo.most_voices} voices")
    say(f"Mixing took {demo.engine.read_meters().load:.2%} of one core")
    for line in report:
        say(line)
