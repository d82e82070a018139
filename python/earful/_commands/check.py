"""`earful check`: a bank's mistakes, its memory, and what a designer would want to hear about."""

import argparse
import math
import statistics
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._earful import Bank, Engine, SoundFileError, SoundFileWarning, load
from .._records import BankEntry, BankTake
from .banks import add_bank_arguments, open_banks, prepare_banks
from .info import clip_loudness
from .terminal import Commands, Progress, counted, say

_FULL_SCALE = 0.9999
_FLAT_TOP = 1 / 16384  # two steps of 16 bits
_SEAM_FRAMES = 2048  # on each side: a whole period of anything above 25 Hz
_FAINTEST_CLICK = 0.01
_LOUDER_DB = 6
_LARGEST_SHOWN = 3

_Samples = NDArray[np.float32]


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "check",
        help="list a bank's mistakes, its memory, and flaws in its sounds",
        description="Mistakes give a non-zero exit. Clipping, loops that click and uneven takes are warnings.",
    )
    add_bank_arguments(parser)
    parser.add_argument("--strict", action="store_true", help="give a non-zero exit for warnings too")
    parser.set_defaults(command=_check)


@dataclass(frozen=True)
class _Facts:
    peak: float
    clipped_samples: int
    seam_jump: float
    loudness: float


def _clipped_samples(samples: _Samples) -> int:
    """In flat tops of three or more at full scale. The crest of a low, loud note is rounder than that."""
    top = np.abs(samples) >= _FULL_SCALE
    if not top.any():
        return 0
    steps = np.abs(np.diff(samples, axis=0))
    flat = top[1:-1] & (steps[:-1] < _FLAT_TOP) & (steps[1:] < _FLAT_TOP)
    corner = top[1:-1] & (np.abs(steps[1:] - steps[:-1]) > 4 * _FLAT_TOP)
    return int(np.count_nonzero(top)) if flat.any() and corner.any() else 0


def _seam_jump(samples: _Samples, region: tuple[int, int] | None) -> float:
    """How sharply the loop bends where it wraps, if that is far sharper than anything near it; otherwise 0."""
    loop = samples[slice(*region)] if region else samples
    before, after = loop[-_SEAM_FRAMES:], loop[:_SEAM_FRAMES]
    if len(loop) < 3:
        return 0
    seam = np.abs(np.diff(np.concatenate([before[-2:], after[:2]]), 2, axis=0)).max(axis=0)
    usual = np.maximum(*(np.abs(np.diff(side, 2, axis=0)).max(axis=0) for side in (before, after)))
    return float(np.where((seam > 2 * usual) & (seam > _FAINTEST_CLICK), seam, 0).max())


def _facts_of(take: BankTake) -> _Facts:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SoundFileWarning)  # the bank has told of them
        clip = take.clip if take.clip is not None else load(take.file)
    samples = clip.samples.reshape(clip.frames, -1)
    peak = float(np.abs(samples).max())
    return _Facts(peak, _clipped_samples(samples), _seam_jump(samples, take.loop_region), clip_loudness(clip))


def _take_flaws(entry: BankEntry, file: str, facts: _Facts) -> Iterator[str]:
    if facts.peak == 0:
        yield f"'{file}' is silent"
    if facts.clipped_samples:
        yield f"'{file}' is clipped: {counted(facts.clipped_samples, 'sample')} lie flat at full scale"
    if entry.gain * facts.peak > 1.001:
        yield f"'{file}' can clip: at the sound's gain it peaks at {20 * math.log10(entry.gain * facts.peak):+.1f} dBFS"
    if entry.loop and facts.seam_jump:
        yield f"'{file}' clicks where it loops: it jumps by {facts.seam_jump:.2f} of full scale"


def _uneven_takes(levels: dict[str, float]) -> Iterator[str]:
    heard = {file: level for file, level in levels.items() if math.isfinite(level)}
    if len(heard) < 2:
        return
    for file, level in heard.items():
        excess = level - statistics.median(other for name, other in heard.items() if name != file)
        if excess >= _LOUDER_DB:
            yield f"'{file}' is {excess:.1f} dB louder than the other takes"


def _flaws(entries: list[BankEntry]) -> Iterator[tuple[BankEntry, str]]:
    known: dict[tuple[str, tuple[int, int] | None], _Facts] = {}
    progress = Progress("Listening to sounds")
    for done, entry in enumerate(entries, 1):
        levels = {}
        for take in entry.takes:
            key = (take.file, take.loop_region)
            try:
                known[key] = facts = known.get(key) or _facts_of(take)
            except (SoundFileError, ValueError) as error:
                yield entry, f"'{take.file}' could not be measured: {error}"
                continue
            levels[take.file] = facts.loudness
            yield from ((entry, flaw) for flaw in _take_flaws(entry, take.file, facts))
        yield from ((entry, flaw) for flaw in _uneven_takes(levels))
        progress(done, len(entries))


def _size(nbytes: int) -> str:
    return f"{nbytes / 1e6:,.1f} MB" if nbytes >= 1e6 else f"{nbytes / 1e3:.1f} kB"


def _say_memory(bank: Bank, entries: list[BankEntry]) -> None:
    takes = [take for entry in entries for take in entry.takes]
    sizes = {take.file: take.clip.nbytes for take in takes if take.clip is not None}
    streamed = {take.file for take in takes if take.clip is None}
    say(f"Memory: {_size(bank.nbytes)} in {counted(len(sizes), 'clip')}, and {counted(len(streamed), 'streamed file')}")
    for file in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_LARGEST_SHOWN]:
        say(f"  {_size(sizes[file]):>9}  {file}")


def _check(arguments: argparse.Namespace) -> int:
    bank = open_banks(Engine().scene, prepare_banks(arguments))[-1]
    entries = [bank.entry(name) for name in bank.names]
    found = bank.warnings + [f"{arguments.bank}:{entry.line}: {entry.key}: {flaw}" for entry, flaw in _flaws(entries)]
    for warning in found:
        say(f"warning: {warning}")
    _say_memory(bank, entries)
    say(f"{counted(len(entries), 'sound')}, no mistakes, {counted(len(found), 'warning')}")
    return 1 if found and arguments.strict else 0
