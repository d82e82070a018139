"""The `earful` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from ._commands import check, info, init, play
from ._commands.terminal import complain, list_mistakes, say
from ._demo import command as demo
from ._earful import BankError, __version__, devices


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

    demo.register(commands)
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
