"""Random buildings, and the loudest way through one by trying every way."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from earful import rooms

OUTDOORS = -1


def decibels(gain):
    return 20 * np.log10(gain)


@dataclass
class Gap:
    """A door or a wall, as a flat box."""

    low: np.ndarray
    high: np.ndarray
    sides: tuple
    loss_db: float
    portal: rooms.Portal | None = None

    def distance(self, point):
        return math.dist(point, np.clip(point, self.low, self.high))


@dataclass
class Plan:
    house: rooms.Building
    boxes: list = field(default_factory=list)
    gaps: list = field(default_factory=list)

    @property
    def doors(self):
        return [gap for gap in self.gaps if gap.portal]

    def point(self, rng):
        """One time in eight it may be outdoors."""
        low, high = self.boxes[rng.integers(len(self.boxes))]
        reach = 6 if rng.random() < 1 / 8 else -0.05
        return rng.uniform(low - reach, high + reach)

    def box_at(self, point):
        inside = [k for k, (low, high) in enumerate(self.boxes) if (low <= point).all() and (point <= high).all()]
        return inside[0] if inside else OUTDOORS


def split_floor(rng, bottom, count):
    boxes = [(np.array([0.0, bottom, 0]), np.array([20.0, bottom + 3, 16]))]
    while len(boxes) < count:
        boxes.sort(key=lambda box: np.prod(box[1] - box[0]))
        low, high = boxes.pop()
        axis = np.argmax(high - low)
        cut = round(low[axis] + (high - low)[axis] * rng.uniform(0.3, 0.7), 1)
        boxes += [(low, np.where(np.arange(3) == axis, cut, high)), (np.where(np.arange(3) == axis, cut, low), high)]
    return boxes


def random_building(rng, per_floor=5, floors=2, shut=0.4):
    """Floors cut into boxes, less one. A share `shut` of the doors are partly or wholly closed."""
    plan = Plan(rooms.Building(), [box for floor in range(floors) for box in split_floor(rng, 3 * floor, per_floor)])
    del plan.boxes[rng.integers(len(plan.boxes))]
    losses = rng.choice([25, 35, 45], len(plan.boxes))
    for k, box in enumerate(plan.boxes):
        plan.house.add_room(str(k), *box, wall_loss_db=losses[k], absorption=rng.uniform(0.1, 0.4))

    def add_wall(low, high, sides, chance):
        plan.gaps.append(Gap(low, high, sides, max(losses[side] for side in sides if side != OUTDOORS)))
        size = np.where(high > low, [rng.uniform(0.8, 1.6), 2, rng.uniform(0.8, 1.6)], 0)
        if rng.random() < chance and (size <= high - low).all():
            corner = rng.uniform(low, high - size)
            corner[1] = low[1]
            openness = rng.choice([0, rng.random()]) if rng.random() < shut else 1
            portal = plan.house.add_portal(corner, corner + size, openness=openness)
            plan.gaps.append(Gap(corner, corner + size, sides, 20 * (1 - openness), portal))

    def area(low, high):
        return np.prod(np.sort(high - low)[1:]) if (high >= low).all() else 0

    for a, b in itertools.combinations(range(len(plan.boxes)), 2):
        low, high = np.maximum(plan.boxes[a][0], plan.boxes[b][0]), np.minimum(plan.boxes[a][1], plan.boxes[b][1])
        if area(low, high) > 0:
            add_wall(low, high, (a, b), 0.25 if low[1] == high[1] else 0.8)
    for k, box in enumerate(plan.boxes):
        for axis, end in itertools.product(range(3), range(2)):
            low, high = (np.where(np.arange(3) == axis, box[end], each) for each in box)
            shared = [gap for gap in plan.gaps if k in gap.sides and not gap.portal]
            covered = sum(area(np.maximum(low, gap.low), np.minimum(high, gap.high)) for gap in shared)
            if covered < area(low, high) - 1e-6:
                add_wall(low, high, (k, OUTDOORS), 0.2 if covered == 0 and axis != 1 else 0)
    return plan


GRID = np.array(list(itertools.product(np.linspace(0, 1, 7), repeat=2)))


def shortest_through(gaps, start, end):
    """The best of every line through a grid of points on each gap, with the grids drawn in round it again and again."""
    windows = [(gap.low, gap.high) for gap in gaps]
    for shrink in 0.6 ** np.arange(1, 11):
        grids = [low + np.insert(GRID, np.argmin(high - low), 0, axis=1) * (high - low) for low, high in windows]
        points, lengths, choices = np.array([start]), np.zeros(1), []
        for grid in [*grids, np.array([end])]:
            onward = lengths[:, None] + np.linalg.norm(points[:, None] - grid, axis=2)
            points, lengths = grid, onward.min(axis=0)
            choices.append(onward.argmin(axis=0))
        best = 0
        for k, gap in reversed(list(enumerate(gaps))):
            best = choices[k + 1][best]
            half = (gap.high - gap.low) * shrink / 2
            windows[k] = np.maximum(grids[k][best] - half, gap.low), np.minimum(grids[k][best] + half, gap.high)
    return lengths[0]


def loss_along(gaps, length, source, listener):
    """The manual's rules, for gaps in order from the source."""

    def easings(end, order):
        yield 0, 0
        walk = 0
        for passed, gap in enumerate(itertools.takewhile(lambda gap: gap.portal, order), 1):
            walk = max(walk, gap.distance(end))
            yield passed, walk

    def total(first, last, walk):
        spread = decibels(max(length - walk, 1))
        bend = 10 * math.log10(1 + max(length - walk - math.dist(source, listener), 0) / 2)
        return spread + bend + 12 * walk + sum(gap.loss_db for gap in gaps[first : len(gaps) - last])

    ends = itertools.product(easings(source, gaps), easings(listener, gaps[::-1]))
    return min(total(first, last, a + b) for (first, a), (last, b) in ends if first + last <= len(gaps))


def loudest_db(plan, source, listener, at_least):
    """Tries each way that enters no room twice, unless its losses alone show that it is under `at_least`."""
    best, goal = at_least, plan.box_at(listener)
    by_end = [gap.distance(source) + gap.distance(listener) for gap in plan.gaps]

    def go_on(visited, gaps, bound):
        nonlocal best
        if -loss_along(gaps, bound, source, listener) <= best and (
            visited[-1] == goal or not all(gap.portal and gap.distance(listener) < 4 for gap in gaps[-1:])
        ):
            return
        if visited[-1] == goal:
            best = max(best, -loss_along(gaps, shortest_through(gaps, source, listener), source, listener))
            return
        for gap, through in zip(plan.gaps, by_end, strict=True):
            if visited[-1] in gap.sides and (beyond := sum(gap.sides) - visited[-1]) not in visited:
                go_on([*visited, beyond], [*gaps, gap], max(bound, through))

    go_on([plan.box_at(source)], [], math.dist(source, listener))
    return best


def walks(plan, rng, count):
    """Lines of 10 cm steps through doors, at any slant, cut short where they would pass through a wall."""
    for door in [plan.doors[k] for k in rng.permutation(len(plan.doors))[:count]]:
        heading = rng.normal(size=3) * [0.6, 0.15, 0.6]
        heading[np.argmin(door.high - door.low)] = 1
        points = rng.uniform(door.low, door.high) + np.outer(np.arange(-2.45, 2.5, 0.1), heading / math.hypot(*heading))
        places = [plan.house.room_at(point) for point in points]
        changes = [k for k in range(1, len(points)) if places[k] != places[k - 1]]
        if 25 in changes and set(places[24:26]) == set(door.portal.rooms):
            yield points[max(k for k in [0, *changes] if k < 25) : min(k for k in [*changes, 50] if k > 25)]


def turns(headings):
    """Degrees between each direction and the next."""
    units = headings / np.linalg.norm(headings, axis=1, keepdims=True)
    return np.degrees(np.arccos(np.clip((units[1:] * units[:-1]).sum(axis=1), -1, 1)))


def two_rooms(**options):
    """A hall and a study side by side, with a door between them at x = 12, from z = 3 to 4."""
    house = rooms.Building()
    hall = house.add_room("hall", (0, 0, 0), (12, 5, 8), absorption=0.1)
    study = house.add_room("study", (12, 0, 0), (20, 3, 8), absorption=0.4)
    return house, hall, study, house.add_portal((12, 0, 3), (12, 2, 4), **options)
