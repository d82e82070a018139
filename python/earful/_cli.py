"""The `earful` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ._commands import check, info, init, play
from ._commands.terminal import complain, device_cause, device_choice, list_mistakes, say
from ._demo import SECONDS, Demo, Material
from ._earful import BankError, DeviceError, Speakers, __version__, devices, save

FALLBACK_OUTPUT = Path("earful-demo.wav")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message} (see {self.prog} --help)")
        sys.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(
        prog="earful", description="A SIMD mixing kernel for positional game audio."
    )
    parser.add_argument("--version", action="version", version=f"earful {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    demo = commands.add_parser(
        "demo",
        help="play a short scene, or write it to a file",
        description=f"Plays {SECONDS} seconds: a fly-by, a fire behind a door, a huge crowd, and music that ducks. "
        f"With no sound device it writes {FALLBACK_OUTPUT}.",
    )
    demo.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="sounds to use; the longest is the music (default: its own)"
    )
    where = demo.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", type=Path, metavar="OUT.wav", help="write this file instead of playing")
    where.add_argument("-d", "--device", type=device_choice, help="an index or a name from `earful devices`")
    demo.set_defaults(command=_demo)

    commands.add_parser("devices", help="list the sound devices").set_defaults(command=_devices)
    for module in (init, check, play, info):
        module.register(commands)
    return parser


def _devices(_: argparse.Namespace) -> None:
    found = devices()
    for device in found:
        say(
            f"{device.index:3}  {device.name} ({device.host_api}): up to {device.channels} channels, "
            f"{device.sample_rate} Hz{', default' if device.is_default else ''}"
        )
    if not found:
        say("No sound devices were found.")


def _open_speakers(demo: Demo, device: int | str | None) -> Speakers | None:
    try:
        return Speakers(demo.engine, device)
    except DeviceError as error:
        cause = device_cause(error)
        if device is not None:
            raise DeviceError(cause) from error
        say(f"Writing a file instead of playing: {cause}")
        return None


def _demo(arguments: argparse.Namespace) -> None:
    demo = Demo(Material.from_files(arguments.files) if arguments.files else Material.synthesised(), announce=say)
    if speakers := None if arguments.output else _open_speakers(demo, arguments.device):
        with speakers:
            demo.play(speakers)
            ending = f"Underruns: {speakers.underruns}"
    else:
        output = arguments.output or FALLBACK_OUTPUT
        if output.exists() and any(output.samefile(file) for file in arguments.files):
            raise ValueError(f"{output} is one of the input files: choose another with --output")
        save(output, demo.engine.run(SECONDS, demo.on_frame), demo.engine.sample_rate)
        ending = f"Wrote {output.resolve()}"

    say(f"Instruction set: {demo.engine.isa}")
    say(f"At the busiest: {demo.most_emitters:,} emitters, {demo.most_voices} voices")
    say(f"Mixing took {demo.engine.read_meters().load:.2%} of one core")
    say(ending)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            return arguments.command(arguments) or 0
    except BankError as error:
        list_mistakes(error)
        return 1
    except (OSError, ValueError) as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130
