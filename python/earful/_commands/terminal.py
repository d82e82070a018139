"""What the commands print. A name stays text, whatever is in it."""

from __future__ import annotations

import argparse
import sys
import time
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from .._earful import BankError

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_QUIET_SECONDS = 1


def printable(text: object) -> str:
    """One line with no terminal escapes, whatever a file or a device is called."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def say(text: object) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a pipe on Windows has a code page, which lacks most names' letters
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def complain(text: object) -> None:
    print(f"earful: {printable(text)}", file=sys.stderr)


def list_mistakes(error: BankError) -> None:
    for mistake in error.mistakes:
        print(printable(mistake), file=sys.stderr)
    complain(counted(len(error.mistakes), "mistake"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def device_choice(text: str) -> int | str:
    return int(text) if text.isdecimal() and len(text) < 10 else text


def device_cause(error: Exception) -> str:
    return str(error).partition("; set allow_silent")[0]  # the commands have no such option


class Progress:
    """A line a second on standard error, so that quick work prints none."""

    def __init__(self, doing: str) -> None:
        self._doing = doing
        self._last = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() - self._last >= _QUIET_SECONDS:
            self._last = time.monotonic()
            print(f"{self._doing}: {done:,} of {total:,}", file=sys.stderr, flush=True)
