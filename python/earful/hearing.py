"""Sound that goes round walls in a 2D level: who hears a footstep, and where the player hears a radio from.

>>> from earful import hearing
>>> level = hearing.Level()
>>> wall = level.add_rectangle((0.9, -20), (1.1, 9))
>>> level.ripple((0, 0), 10).hears([(2, 0), (-2, 0)]).tolist()
[False, True]
>>> level.ripple((0, 0), 19).apparent_position((2, 0)).tolist()
[1.1, 9.0]
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earful

__all__ = ["AttachStats", "Door", "Level", "Ripple", "Wall"]

_Floats = NDArray[np.float64]
_Mode = Literal["path", "connected"]


def _coordinates(value: ArrayLike, name: str, shape: str, dimensions: int | None = None) -> _Floats:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must have shape {shape}, but its rows differ in length") from error
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if array.shape == (0,) and dimensions != 1:
        array = array.reshape(0, 2)
    if array.shape[-1:] != (2,) or dimensions not in (None, array.ndim):
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    return array.astype(np.float64, copy=False)


def _point(value: ArrayLike, name: str) -> tuple[float, float]:
    x, y = _coordinates(value, name, "(2,)", 1).tolist()
    return x, y


def _number(value: float, name: str) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    return float(value)


def _refuse_copy(value: object) -> NoReturn:
    raise TypeError(f"a {type(value).__name__} cannot be pickled or copied: keep what it was made from instead")


def _expect(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")


@dataclass(frozen=True, slots=True, repr=False)
class Wall:
    """A wall of a level, from `Level.add_wall` or `Level.add_rectangle`."""

    _level: _earful._Level
    _id: int

    @property
    def polygon(self) -> _Floats:
        """Its vertices, shape (n, 2), wound to a positive area. Raises ValueError once it has been removed."""
        return self._level.polygon(self._id)

    def __repr__(self) -> str:
        try:
            polygon = self.polygon
        except ValueError:
            return "<Wall, removed>"
        (left, top), (right, bottom) = polygon.min(axis=0), polygon.max(axis=0)
        return f"<Wall of {len(polygon)} vertices, x {left:g} to {right:g}, y {top:g} to {bottom:g}>"

    __reduce__ = _refuse_copy


@dataclass(unsafe_hash=True, slots=True, repr=False)
class Door:
    """A door of a level, from `Level.add_door`. Once it has been removed, its properties raise ValueError."""

    _level: _earful._Level
    _id: int

    @property
    def start(self) -> tuple[float, float]:
        """One end of the line across the doorway."""
        return self._level.door(self._id)[0]

    @property
    def end(self) -> tuple[float, float]:
        """The other end."""
        return self._level.door(self._id)[1]

    @property
    def loss(self) -> float:
        """The share of a ripple's radius that passing the closed door uses up."""
        return self._level.door(self._id)[2]

    @property
    def open(self) -> bool:
        """Set it to open or close the door. Ripples already made stay as they are."""
        return self._level.door(self._id)[3]

    @open.setter
    def open(self, value: bool) -> None:
        if not self._level.set_open(self._id, bool(value)):
            raise ValueError("the door is not in this level")

    def __repr__(self) -> str:
        try:
            start, end, loss, is_open = self._level.door(self._id)
        except ValueError:
            return "<Door, removed>"
        return f"<Door from {start} to {end}, {'open' if is_open else 'closed'}, loss {loss:g}>"

    __reduce__ = _refuse_copy


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Ripple:
    """One sound's reach, in the level as it was when `Level.ripple` made it.

    The questions take one point, shape (2,), or many, shape (..., 2). A point on a wall's face counts as just outside
    it. One that is inside a wall, or not finite, hears nothing.

    >>> ripple = Level().ripple((0, 0), 10)
    >>> ripple.path_length([(3, 4), (30, 40)]).tolist()
    [5.0, inf]
    >>> float(ripple.loudness((3, 4)))
    0.5
    """

    origin: tuple[float, float]
    radius: float
    mode: _Mode
    _native: _earful._Ripple

    def _arrivals(self, points: ArrayLike) -> _Floats:
        array = _coordinates(points, "points", "(n, 2) or (2,)")
        return self._native.arrivals(array).reshape(*array.shape[:-1], 4)

    def hears(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether the sound reaches each point."""
        return np.isfinite(self.path_length(points))

    def path_length(self, points: ArrayLike) -> _Floats:
        """The length of the sound's way to each point; inf where it is not heard."""
        return self._arrivals(points)[..., 0].copy()[()]

    def loudness(self, points: ArrayLike) -> _Floats:
        """What is left at each point: 1 at the origin, and 0 at the ripple's edge and where it is not heard."""
        return self._arrivals(points)[..., 1].copy()[()]

    def apparent_position(self, points: ArrayLike) -> _Floats:
        """Where a guard at each point would look: the last corner passed, or the origin; inf where it is not heard."""
        return self._arrivals(points).take([2, 3], axis=-1)

    def route(self, point: ArrayLike) -> _Floats:
        """The origin, each corner on the way and the point, shape (n, 2); empty if the point hears nothing."""
        return self._native.route(_point(point, "point"))

    def outlines(self) -> list[_Floats]:
        """The region that hears, as (n, 2) rings: its boundary (positive area), then its holes (negative area)."""
        return self._native.outlines()

    def triangles(self) -> _Floats:
        """The region that hears, as triangles that do not overlap, shape (n, 3, 2)."""
        return self._native.triangle_corners().reshape(-1, 3, 2)

    def __repr__(self) -> str:
        return f"<Ripple from {self.origin}, radius {self.radius:g}, {self.mode} mode>"

    __reduce__ = _refuse_copy


@dataclass(frozen=True, slots=True)
class AttachStats:
    """Counts of rays. Those `deferred` had to wait for a later update's share of work. Those `over_limit` counted as
    having no way round, because too many corners were in range."""

    deferred: int
    over_limit: int


class Level:
    """Walls and doors, which may touch and overlap. Bad arguments raise ValueError or TypeError, and change nothing.

    >>> level = Level()
    >>> door = level.add_door((1, -50), (1, 50), loss=0.25)
    >>> float(level.ripple((0, 0), 8).loudness((2, 0)))
    0.5
    >>> door.open = True
    >>> float(level.ripple((0, 0), 8).loudness((2, 0)))
    0.75
    """

    __slots__ = ("__weakref__", "_native")

    def __init__(self) -> None:
        self._native = _earful._Level()

    def add_wall(self, polygon: ArrayLike) -> Wall:
        """Adds a simple polygon, shape (n, 2), in either winding. The first vertex may be repeated at the end."""
        return Wall(self._native, self._native.add_wall(_coordinates(polygon, "polygon", "(n, 2)", 2)))

    def add_rectangle(self, corner: ArrayLike, opposite: ArrayLike) -> Wall:
        """Adds a wall along the axes, from two opposite corners."""
        return Wall(self._native, self._native.add_rectangle(_point(corner, "corner"), _point(opposite, "opposite")))

    def add_door(self, start: ArrayLike, end: ArrayLike, *, loss: float = 0.5, open: bool = False) -> Door:
        """Adds a line across a doorway. Closed, it uses up `loss` (0 to 1) of the radius of a ripple that passes."""
        ends = _point(start, "start"), _point(end, "end")
        return Door(self._native, self._native.add_door(*ends, _number(loss, "loss"), bool(open)))

    def remove_wall(self, wall: Wall) -> bool:
        """Returns False if it is not, or is no longer, in this level."""
        _expect(wall, Wall, "wall")
        return self._native.remove_wall(wall._id)

    def remove_door(self, door: Door) -> bool:
        """Returns False if it is not, or is no longer, in this level."""
        _expect(door, Door, "door")
        return self._native.remove_door(door._id)

    @property
    def walls(self) -> list[Wall]:
        """In the order they were added."""
        return [Wall(self._native, number) for number in self._native.walls()]

    @property
    def doors(self) -> list[Door]:
        """In the order they were added."""
        return [Door(self._native, number) for number in self._native.doors()]

    def ripple(self, origin: ArrayLike, radius: float, mode: _Mode = "path") -> Ripple:
        """Spreads a sound.

        In "path" mode a point hears if the shortest way round the walls is within the radius. In "connected" mode it
        hears if any way inside the circle leads to it, and closed doors are walls unless they have no loss.
        An origin on a wall's face sounds on that side, one on a door on both sides, and one inside a wall nowhere.
        """
        if mode not in ("path", "connected"):
            raise ValueError(f"mode must be 'path' or 'connected', not {mode!r}")
        start, radius = _point(origin, "origin"), _number(radius, "radius")
        return Ripple(start, radius, mode, self._native.ripple(start, radius, mode == "connected"))

    def attach(self, scene: _earful.Scene, radius: float, through_walls: bool = False, bend_loss: float = 0) -> None:
        """Makes this level the scene's occlusion provider, with (x, y) on the scene's X and Z, as Screen lays them.

        An emitter in plain view is left alone. One that a ripple of this radius links to the listener is heard along
        that path, blocked by the sum of its doors' losses. Any other is fully blocked and `radius` away, and a way
        fades into that over the last fifth of the radius. With `through_walls` sound also comes straight through, fully
        blocked, wherever that is louder. Each right angle that a way turns through adds `bend_loss` to `blocked`.

        The scene sees later changes to the level. `scene.occlusion.provider = None` ends it.
        """
        _expect(scene, _earful.Scene, "scene")
        self._native.attach(
            scene, _number(radius, "radius"), bool(through_walls), _number(bend_loss, "bend_loss"), self
        )

    def attach_stats(self) -> AttachStats:
        """How often the scenes that this level is attached to have met its limits."""
        return AttachStats(*self._native.attach_stats())

    def __repr__(self) -> str:
        counts = {"wall": self._native.wall_count(), "door": self._native.door_count()}
        return f"<Level of {' and '.join(f'{n} {noun}' + 's' * (n != 1) for noun, n in counts.items())}>"

    __reduce__ = _refuse_copy
