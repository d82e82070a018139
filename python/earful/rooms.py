"""Rooms and doors in 3D: describe the building, and sound finds its way through it and rings in it.

>>> from earful import rooms
>>> house = rooms.Building()
>>> hall = house.add_room("hall", (0, 0, 0), (12, 5, 8), absorption=0.1)
>>> study = house.add_room("study", (12, 0, 0), (17, 3, 8), absorption="furnished")
>>> door = house.add_portal((12, 0, 3), (12, 2, 4))
>>> round(house.arrival((6, 1, 3.5), (16, 1, 3.5)).gain, 3)
0.1
>>> door.openness = 0
>>> round(house.arrival((6, 1, 3.5), (16, 1, 3.5)).gain, 3)
0.01
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earful
from .hearing import _coordinates, _expect, _number, _refuse_copy

__all__ = ["Arrival", "AttachInfo", "Bands", "Building", "Portal", "Room", "materials"]

_Point = tuple[float, float, float]
_Levels = float | Sequence[float]
_Absorption = _Levels | str


class Bands(NamedTuple):
    """A value below 250 Hz, between, and above 4 kHz."""

    low: float
    mid: float
    high: float


def materials() -> dict[str, Bands]:
    """The absorption of each material that a room can be made of by name."""
    return {name: Bands(*_earful._material(name)) for name in _earful._material_names()}


def _bands(value: _Levels, name: str) -> list[float]:
    if isinstance(value, str) or np.shape(value) not in ((), (3,)):
        raise ValueError(f"{name} must be one number, or three for the low, middle and high bands")
    return [_number(each, name) for each in np.broadcast_to(np.asarray(value, dtype=object), 3)]


def _absorption(value: _Absorption, name: str) -> list[float]:
    return _earful._material(value) if isinstance(value, str) else _bands(value, name)


@dataclass(unsafe_hash=True, slots=True, repr=False)
class Room:
    """A room of a building, from `Building.add_room`. Once it has been removed, its properties raise ValueError."""

    _building: _earful._Building
    _id: int

    def _read(self, key: str) -> Any:
        return self._building.room(self._id)[key]

    @property
    def name(self) -> str:
        """As it was given."""
        return str(self._read("name"))

    @property
    def floor(self) -> NDArray[np.float64]:
        """The (x, z) of its corners, shape (n, 2)."""
        return np.array(self._read("shape")[0])

    @property
    def bottom(self) -> float:
        """The y of its floor."""
        return float(self._read("shape")[1])

    @property
    def top(self) -> float:
        """The y of its ceiling."""
        return float(self._read("shape")[2])

    @property
    def absorption(self) -> Bands:
        """The share of energy that a reflection from its walls loses."""
        return Bands(*self._read("absorption"))

    @property
    def wall_loss_db(self) -> float:
        """What sound loses through its walls, floor and ceiling."""
        return float(self._read("wall_loss_db"))

    @property
    def volume(self) -> float:
        """In cubic metres."""
        return float(self._read("volume"))

    @property
    def surface(self) -> float:
        """Of its walls, floor and ceiling, in square metres."""
        return float(self._read("surface"))

    @property
    def decay(self) -> Bands:
        """Seconds to fall by 60 dB, by Eyring's formula. Set one number or three to override it, or None."""
        return Bands(*self._read("decay"))

    @decay.setter
    def decay(self, value: _Levels | None) -> None:
        self._building.set_decay(self._id, None if value is None else _bands(value, "decay"))

    @property
    def wet(self) -> float:
        """The reverb's gain, where the direct sound's is 1 at one metre. Set it to override it, and None to go back."""
        return float(self._read("wet"))

    @wet.setter
    def wet(self, value: float | None) -> None:
        self._building.set_wet(self._id, None if value is None else _number(value, "wet"))

    def __repr__(self) -> str:
        try:
            return f"<Room {self.name!r} of {self.volume:g} cubic metres, decay {self.decay.mid:.2f} s>"
        except ValueError:
            return "<Room, removed>"

    __reduce__ = _refuse_copy


@dataclass(unsafe_hash=True, slots=True, repr=False)
class Portal:
    """A door, window or stairwell, from `Building.add_portal`. Once it is removed, its properties raise ValueError."""

    _building: _earful._Building
    _id: int

    def _read(self, key: str) -> Any:
        return self._building.portal(self._id)[key]

    @property
    def corners(self) -> tuple[_Point, _Point]:
        """Two opposite corners, on the wall that it was found in."""
        corner, opposite = self._read("corners")
        return corner, opposite

    @property
    def rooms(self) -> tuple[Room, Room | None]:
        """The room on each side. None is the outdoors."""
        first, second = self._read("rooms")
        return Room(self._building, first), Room(self._building, second) if second else None

    @property
    def closed_loss_db(self) -> float:
        """What sound loses through it when it is shut."""
        return float(self._read("closed_loss_db"))

    @property
    def walkable(self) -> bool:
        """Whether its loss sets in over the first steps beyond it, for those who pass through."""
        return bool(self._read("walkable"))

    @property
    def openness(self) -> float:
        """From 0 (shut) to 1. Set it on every frame of a swing: the loss follows it evenly in decibels."""
        return float(self._read("openness"))

    @openness.setter
    def openness(self, value: float) -> None:
        if not self._building.set_openness(self._id, _number(value, "openness")):
            self._read("openness")  # raises if it was removed
            raise ValueError(f"openness must be from 0 to 1, not {value}")

    def __repr__(self) -> str:
        try:
            first, second = (repr(room.name) if room else "outdoors" for room in self.rooms)
        except ValueError:
            return "<Portal, removed>"
        return f"<Portal from {first} to {second}, openness {self.openness:g}>"

    __reduce__ = _refuse_copy


@dataclass(frozen=True, slots=True)
class Arrival:
    """What reaches a listener by the loudest way.

    `gain` is `transmission`, which is what doors, walls and bends leave, times the rolloff's gain at `length`.
    `apparent_position` is the opening that the sound bends round last, or the source if it comes straight. `portals`
    and `route` run from the source on, and `walls` counts those that it leaks through. `complete` is False if the
    search passed its limit, and may have missed a way.
    """

    gain: float
    length: float
    apparent_position: _Point
    portals: list[Portal]
    transmission: float
    cutoff_hz: float
    route: tuple[_Point, ...]
    walls: int
    complete: bool


@dataclass(frozen=True, slots=True)
class AttachInfo:
    """`reverbs` gives the room that each reverb's bus serves, or None. Ways fade out toward `horizon` metres, where a
    decibel of loss counts as half a metre; it is infinite unless there were more than `ways` at the last update."""

    reverbs: dict[_earful.Bus, Room | None]
    horizon: float


class Building:
    """Rooms, their portals and the outdoors. Bad arguments raise ValueError or TypeError, and change nothing.

    >>> house = earful.rooms.Building()
    >>> hall = house.add_room("hall", (0, 0, 0), (12, 5, 8), absorption=0.1)
    >>> hall.volume, round(hall.decay.mid, 2)
    (480.0, 1.87)
    >>> house.room_at((1, 1, 1)) == hall
    True
    """

    __slots__ = ("__weakref__", "_native")

    def __init__(self) -> None:
        self._native = _earful._Building()

    def add_room(
        self,
        name: str,
        corner: ArrayLike | None = None,
        opposite: ArrayLike | None = None,
        *,
        floor: ArrayLike | None = None,
        bottom: float | None = None,
        top: float | None = None,
        absorption: _Absorption = 0.2,
        floor_absorption: _Absorption | None = None,
        ceiling_absorption: _Absorption | None = None,
        wall_loss_db: float = 35,
        decay: _Levels | None = None,
        wet: float | None = None,
    ) -> Room:
        """Adds a box from two opposite corners, or a prism from a `floor` of (x, z) points, a `bottom` and a `top`.

        An absorption is one number, three bands or the name of one of `materials()`. Between two rooms the larger
        `wall_loss_db` counts. `decay` and `wet` override what the surfaces give.
        """
        _expect(name, str, "name")
        if corner is not None and opposite is not None and floor is None and bottom is None and top is None:
            shape = _earful._box(corner, opposite)
        elif corner is None and opposite is None and floor is not None and bottom is not None and top is not None:
            points = _coordinates(floor, "floor", "(n, 2)", 2).tolist()
            shape = points, _number(bottom, "bottom"), _number(top, "top")
        else:
            raise TypeError(f"room {name!r} needs either two opposite corners, or floor, bottom and top")
        number = self._native.add_room(
            name.encode(),
            shape,
            _absorption(absorption, "absorption"),
            None if floor_absorption is None else _absorption(floor_absorption, "floor_absorption"),
            None if ceiling_absorption is None else _absorption(ceiling_absorption, "ceiling_absorption"),
            _number(wall_loss_db, "wall_loss_db"),
            None if decay is None else _bands(decay, "decay"),
            None if wet is None else _number(wet, "wet"),
        )
        return Room(self._native, number)

    def add_portal(
        self,
        corner: ArrayLike,
        opposite: ArrayLike,
        *,
        closed_loss_db: float = 20,
        openness: float = 1,
        walkable: bool = True,
    ) -> Portal:
        """Adds a rectangle in a wall, floor or ceiling, from two opposite corners. It finds its two rooms.

        The loss of a `walkable` portal sets in over the first steps beyond it, so that passing through makes no jump.
        """
        levels = _number(closed_loss_db, "closed_loss_db"), _number(openness, "openness")
        return Portal(self._native, self._native.add_portal(corner, opposite, *levels, bool(walkable)))

    def remove_room(self, room: Room) -> bool:
        """Its portals now lead outdoors, and those that already did are removed. False if it is not here."""
        _expect(room, Room, "room")
        return self._native.remove_room(room._id)

    def remove_portal(self, portal: Portal) -> bool:
        """Returns False if it is not, or is no longer, in this building."""
        _expect(portal, Portal, "portal")
        return self._native.remove_portal(portal._id)

    @property
    def rooms(self) -> list[Room]:
        """In the order they were added."""
        return [Room(self._native, number) for number in self._native.rooms()]

    @property
    def portals(self) -> list[Portal]:
        """In the order they were added."""
        return [Portal(self._native, number) for number in self._native.portals()]

    def room_at(self, point: ArrayLike) -> Room | None:
        """None is the outdoors. A point on a floor is in the room above it."""
        number = self._native.room_at(point)
        return Room(self._native, number) if number else None

    def arrival(self, source: ArrayLike, listener: ArrayLike, rolloff: _earful.Rolloff | None = None) -> Arrival:
        """What a guard at `listener` hears of a sound at `source`. The default rolloff is a sound's."""
        if rolloff is not None:
            _expect(rolloff, _earful.Rolloff, "rolloff")
        found = self._native.arrival(source, listener, rolloff)
        found["portals"] = [Portal(self._native, number) for number in found["portals"]]
        return Arrival(**found)

    def gains(
        self, source: ArrayLike, listeners: ArrayLike, rolloff: _earful.Rolloff | None = None
    ) -> NDArray[np.float64]:
        """The `arrival`'s gain at each of many points, shape (..., 3)."""
        if rolloff is not None:
            _expect(rolloff, _earful.Rolloff, "rolloff")
        points = np.asarray(listeners, dtype=np.float64)
        if points.shape[-1:] != (3,) or not np.isfinite(points).all():
            raise ValueError(f"listeners must be finite, with shape (..., 3); the shape is {points.shape}")
        return self._native.gains(source, points, rolloff).reshape(points.shape[:-1])

    def attach(self, scene: _earful.Scene, reverbs: int = 4, bus: _earful.Bus | None = None, ways: int = 192) -> None:
        """Has the scene hear the sounds of `bus` (None is all) through this building, in place of any other.

        `reverbs` serve the rooms that matter most. `ways` is how many ways into the rooms round each listener are kept.
        The scene sees later changes. The game's own occlusion, paths, gains and sends still apply. A `relative`
        emitter has nothing in its way, and rings where the first listener is. One with no position is left dry.
        """
        _expect(scene, _earful.Scene, "scene")
        self._native.attach(scene, operator.index(reverbs), bus, operator.index(ways))

    def detach(self, scene: _earful.Scene) -> bool:
        """Removes its reverbs too. Returns False if it is not attached to this scene."""
        _expect(scene, _earful.Scene, "scene")
        return self._native.detach(scene)

    def attach_info(self, scene: _earful.Scene) -> AttachInfo | None:
        """None if it is not attached to this scene."""
        _expect(scene, _earful.Scene, "scene")
        if (found := self._native.attach_info(scene)) is None:
            return None
        here = {room._id: room for room in self.rooms}
        return AttachInfo({bus: here.get(number) for bus, number in found[0]}, found[1])

    def __repr__(self) -> str:
        counts = {"room": self._native.room_count(), "portal": self._native.portal_count()}
        return f"<Building of {' and '.join(f'{n} {noun}' + 's' * (n != 1) for noun, n in counts.items())}>"

    __reduce__ = _refuse_copy
