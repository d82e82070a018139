"""How the commands open a bank."""

import argparse
import os
from pathlib import Path

from .._earful import Bank, PreparedBank, Scene
from .terminal import Progress

BANK_NAME = "bank.toml"


def _bank_path(text: str) -> Path:
    return Path(text, BANK_NAME) if os.path.isdir(text) else Path(text)


def add_bank_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bank", type=_bank_path, metavar="BANK", help=f"a bank's file, or a folder with a {BANK_NAME}")
    parser.add_argument(
        "--with",
        dest="others",
        type=_bank_path,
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
