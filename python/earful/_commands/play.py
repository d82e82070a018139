"""`earful play`: one of a bank's sounds, as a player would hear it."""

import argparse
import math
import time
from pathlib import Path

import numpy as np

from .._earful import Bank, BankError, DeviceError, Emitter, Engine, PreparedBank, Speakers, save
from .banks import add_bank_arguments, open_banks, prepare_banks
from .terminal import Commands, Progress, complain, device_cause, device_choice, list_mistakes, say

_ENDLESS_SECONDS = 10
_MOST_SECONDS = 3600
_LONGEST_TAIL = 30
_SILENCE = 1e-4
_SILENT_SECONDS = 2.5  # longer than the gap between the repeats of an echo with the default memory
_STEP = 0.1  # of rendering, and between looks at the files
_SAVE_SECONDS = 0.15  # a file that has been still for this long is taken to be saved


def _parameter(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    try:
        if name:
            return name, float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER, such as rpm=3000")


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "play",
        help="play a sound from a bank, or write it to a file",
        description=f"Plays a sound to the end of its tail, or one that never ends for {_ENDLESS_SECONDS} seconds.",
    )
    add_bank_arguments(parser)
    parser.add_argument("sound", metavar="SOUND", help="the name of a sound, a blend or a scatter")
    parser.add_argument("--distance", type=float, metavar="METRES", help="straight ahead of the listener")
    wall = parser.add_mutually_exclusive_group()
    wall.add_argument("--wall", dest="blocked", action="store_const", const=1.0, default=0.0, help="behind a wall")
    wall.add_argument("--blocked", type=float, default=0.0, metavar="0..1", help="partly behind one")
    parser.add_argument(
        "-p", "--parameter", type=_parameter, action="append", default=[], metavar="NAME=VALUE", help="of a blend"
    )
    parser.add_argument("--seconds", type=float, help="stop after this long")
    parser.add_argument("--watch", action="store_true", help="reload and play again on each save, until Ctrl-C")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", type=Path, metavar="OUT.wav", help="write this file instead of playing")
    where.add_argument("-d", "--device", type=device_choice, help="an index or a name from `earful devices`")
    parser.set_defaults(command=_play)


class _Audition:
    """An engine with the banks open."""

    def __init__(self, arguments: argparse.Namespace, prepared: list[PreparedBank]) -> None:
        self.arguments = arguments
        self.engine = Engine(output_limiter=not arguments.output)
        self.banks = open_banks(self.engine.scene, prepared)
        self.emitter = self.start()
        self._ended_at: float | None = None
        self._heard_at = 0.0

    def start(self) -> Emitter:
        arguments = self.arguments
        try:
            sound = self.banks[-1][arguments.sound]
        except KeyError as error:
            raise ValueError(error.args[0]) from None
        distance = 1 if arguments.distance is None and arguments.blocked else arguments.distance
        position = None if distance is None else (0, 0, -distance)
        return self.engine.scene.play(sound, position, blocked=arguments.blocked, parameters=dict(arguments.parameter))

    @property
    def playing(self) -> bool:
        return self.emitter.info().state != "ended"

    def longest(self) -> float:
        if self.arguments.seconds is not None:
            return float(self.arguments.seconds)
        entry = self.banks[-1].entry(self.arguments.sound)
        return _ENDLESS_SECONDS if entry.loop else _MOST_SECONDS

    def has_rung_out(self, now: float, peak: float) -> bool:
        if self.playing or peak > _SILENCE:
            self._heard_at = now
        if self.playing or self.arguments.seconds is not None:
            return False
        self._ended_at = now if self._ended_at is None else self._ended_at
        has_effects = any(bus.effects for bus in self.engine.scene.buses())
        return (
            now - self._heard_at >= (_SILENT_SECONDS if has_effects else _STEP) or now - self._ended_at > _LONGEST_TAIL
        )


def _reload(banks: list[Bank]) -> dict[int, PreparedBank]:
    """Those that it took, by index. The banks after one that was saved are read too, for the names that they use."""
    taken: dict[int, PreparedBank] = {}
    for index, bank in enumerate(banks):
        if not taken and not bank.changed(_SAVE_SECONDS):
            continue
        prepared = bank.prepare()
        try:
            bank.reload(prepared)
        except BankError as error:
            list_mistakes(error)
            continue
        taken[index] = prepared
        _say_warnings(bank)
    if taken:
        say("Reloaded")
    return taken


def _say_warnings(bank: Bank) -> None:
    for warning in bank.warnings:
        complain(f"warning: {warning}")


def _write(audition: _Audition) -> None:
    output: Path = audition.arguments.output
    inputs = {take.file for bank in audition.banks for name in bank for take in bank.entry(name).takes}
    if output.exists() and any(output.samefile(file) for file in inputs):
        raise ValueError(f"{output} is one of the bank's own files: choose another with --output")
    rate, longest = audition.engine.sample_rate, audition.longest()
    progress = Progress("Rendering seconds")
    parts = []
    played_steps = 0
    for step in range(1, math.ceil(longest / _STEP) + 1):
        played_steps += audition.playing
        parts.append(audition.engine.run(_STEP))
        progress(int(step * _STEP), math.ceil(longest))
        if audition.has_rung_out(step * _STEP, float(np.abs(parts[-1]).max())):
            while len(parts) > max(played_steps, 1) and np.abs(parts[-1]).max() <= _SILENCE:
                parts.pop()
            break
    audio = np.concatenate(parts)[: max(1, round(longest * rate))]
    save(output, audio, rate)
    say(f"Wrote {output}: {len(audio) / rate:.2f} s")


def _write_on_each_save(audition: _Audition, prepared: list[PreparedBank]) -> None:
    say("Watching for saves; Ctrl-C stops")
    while True:
        time.sleep(_STEP)
        if taken := _reload(audition.banks):
            prepared = [taken.get(index, old) for index, old in enumerate(prepared)]
            try:
                _write(_Audition(audition.arguments, prepared))
            except (OSError, ValueError) as error:
                complain(error)


def _play_on(speakers: Speakers, audition: _Audition) -> None:
    arguments, engine = audition.arguments, audition.engine
    longest = math.inf if arguments.watch and arguments.seconds is None else audition.longest()
    say("Watching for saves; Ctrl-C stops" if arguments.watch else f"Playing {arguments.sound}")
    start = time.monotonic()
    previous = looked = 0.0
    while (now := time.monotonic() - start) < longest:
        if speakers.error:
            raise DeviceError(speakers.error)
        engine.scene.update(now - previous)
        previous = now
        if not arguments.watch and audition.has_rung_out(now, max(engine.read_meters().peak)):
            return
        if arguments.watch and now - looked >= _STEP:
            looked = now
            if _reload(audition.banks) and not audition.playing:
                try:
                    audition.emitter = audition.start()
                except ValueError as error:
                    complain(error)
        time.sleep(1 / 60)
    audition.emitter.stop(_STEP / 2)
    engine.scene.update(0)
    time.sleep(2 * _STEP)


def _play(arguments: argparse.Namespace) -> None:
    if arguments.seconds is not None and not 0 < arguments.seconds <= _MOST_SECONDS:
        raise ValueError(f"--seconds must be above 0 and at most {_MOST_SECONDS}, not {arguments.seconds}")
    if arguments.distance is not None and not 0 <= arguments.distance < math.inf:
        raise ValueError(f"--distance must be 0 or more, not {arguments.distance}")
    prepared = prepare_banks(arguments)
    audition = _Audition(arguments, prepared)
    _say_warnings(audition.banks[-1])
    if arguments.output:
        _write(audition)
        if arguments.watch:
            _write_on_each_save(audition, prepared)
        return
    try:
        speakers = Speakers(audition.engine, arguments.device)
    except DeviceError as error:
        raise DeviceError(f"{device_cause(error)}; --output writes a file instead") from error
    with speakers:
        _play_on(speakers, audition)
