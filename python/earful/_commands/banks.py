"""How the commands open a bank."""

import argparse
from pathlib import Path

from .._earful import Bank, PreparedBank, Scene
from .terminal import Progress


def add_bank_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bank", type=Path, metavar="BANK", help="a bank's .toml file")
    parser.add_argument(
        "--with",
        dest="others",
        type=Path,
        action="append",
        default=[],
        metavar="BANK",
        help="open this bank first, for the buses and sounds that the other uses",
    )


def prepare_banks(arguments: argparse.Namespace) -> list[PreparedBank]:
    """The one that was asked about comes last."""
    paths = [*arguments.others, arguments.bank]
    return [PreparedBank(path, on_progress=Progress("Reading files")) for path in paths]


def open_banks(scene: Scene, prepared: list[PreparedBank]) -> list[Bank]:
    return [Bank(scene, each) for each in prepared]
