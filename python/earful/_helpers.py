"""What the native module calls for its reprs, its pickles, a bus's effects and its progress bar."""

import sys
import time
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

Keywords = Iterable[tuple[str, Any]]


def _written_through(name: str) -> Any:
    def change(self: "EffectList", *arguments: Any) -> Any:
        effects = list(self)
        result = getattr(effects, name)(*arguments)
        self.bus.effects = effects
        list.__init__(self, effects)
        return result

    return change


class EffectList(list[Any]):
    """A bus's effects. A change to the list is made to the bus too, so that `bus.effects.append` is not lost."""

    def __init__(self, bus: Any, effects: Iterable[Any]) -> None:
        super().__init__(effects)
        self.bus = bus


for _name in ("append", "clear", "extend", "insert", "pop", "remove", "reverse", "__setitem__", "__delitem__"):
    setattr(EffectList, _name, _written_through(_name))


def rebuild(cls: type, factory: str, keywords: Keywords) -> Any:
    """Pickles name this function, so it must stay where it is."""
    return (getattr(cls, factory) if factory else cls)(**dict(keywords))


def refuse_pickling(self: object) -> NoReturn:
    name = type(self).__name__
    raise TypeError(f"cannot pickle or copy this {name}: send clips and definitions, and build it in each process")


def describe(cls: type, factory: str, keywords: Keywords) -> str:
    arguments = ", ".join(f"{name}={_shortest(value)}" for name, value in keywords)
    return f"{cls.__name__}{'.' if factory else ''}{factory}({arguments})"


def _shortest(value: object) -> str:
    """Shows a float32 as the 0.3 that was typed, not as 0.30000001192092896."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_shortest, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, float) and abs(value) < 1e38 and float(np.float32(value)) == value:
        return str(np.float32(value))
    return repr(value)


class ProgressBar:
    """Takes the share done, and draws it on standard error once a render has proved slow."""

    WIDTH = 30
    QUIET_SECONDS = 0.5
    REDRAW_SECONDS = 0.1

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._due = self._started + self.QUIET_SECONDS
        self._drawn = False

    def __call__(self, done: float) -> None:
        now = time.monotonic()
        finished = done >= 1
        if not (self._drawn if finished else now >= self._due and done > 0):
            return
        self._due, self._drawn = now + self.REDRAW_SECONDS, True
        bar = "#" * int(done * self.WIDTH)
        seconds_left = (now - self._started) * (1 - done) / done
        line = f"\rrendering [{bar:{self.WIDTH}}] {done:4.0%} {seconds_left:4.0f} s left"
        print(line, end="\n" if finished else "", file=sys.stderr, flush=True)
