"""Seeded random levels, and who hears in them, by shapely and by a search over every pair of corners."""

from dataclasses import dataclass, field

import numpy as np
import shapely

from earful import hearing

SEAL = 2e-5  # walls grow by this much, so that those that meet at a point close the way


@dataclass
class Plan:
    walls: list = field(default_factory=list)
    doors: list = field(default_factory=list)  # (start, end, loss)

    def level(self):
        level = hearing.Level()
        for wall in self.walls:
            level.add_wall(wall)
        for start, end, loss in self.doors:
            level.add_door(start, end, loss=loss)
        return level

    def solid(self, margin=SEAL):
        return shapely.union_all([shapely.Polygon(wall).buffer(margin, join_style="mitre") for wall in self.walls])

    def free_point(self, rng):
        obstacles = shapely.union_all([self.solid(), *(shapely.LineString(door[:2]) for door in self.doors)])
        return next(p for p in rng.uniform(-4, 4, (200, 2)) if obstacles.distance(shapely.Point(p)) > 0.01)


def rectangle(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def rotation(angle):
    return np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])


def scattered(rng):
    """Slanted slabs and concave stars that overlap, and doors that stand anywhere."""
    plan = Plan()
    for _ in range(14):
        length, thickness = rng.uniform((1, 0.03), (4, 0.4))
        slab = rectangle(-length, -thickness, length, thickness) @ rotation(rng.uniform(0, np.pi))
        plan.walls.append(slab + rng.uniform(-9, 9, 2))
    for count in rng.integers(4, 12, 5):
        angles = (np.arange(count) + rng.uniform(0, 0.8, count)) * 2 * np.pi / count * rng.choice((-1, 1))
        star = np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(0.3, 2, (count, 1))
        plan.walls.append(star + rng.uniform(-9, 9, 2))
    for start in rng.uniform(-7, 7, (rng.integers(0, 5), 2)):
        plan.doors.append((start, start + rng.uniform(-5, 5, 2), rng.uniform(0.05, 0.4)))
    return plan


def tiled(rng):
    """Squares that share edges, and that meet at a single point."""
    return Plan(
        [rectangle(x, y, x + 2, y + 2) for x in range(-8, 8, 2) for y in range(-8, 8, 2) if rng.random() < 0.35]
    )


def rooms(rng):
    """Partitions that abut and overlap. Most have a doorway, and half of those a door from jamb to jamb."""
    plan = Plan()
    for axes in ([0, 1], [1, 0]):
        for across in (-6, -2, 2, 6):
            for along in (-6, -2, 2):
                if rng.random() < 0.2:
                    plan.walls.append(rectangle(along, across, along + 4, across + 0.25)[:, axes])
                    continue
                gap = along + rng.choice((0.5, 1.5, 2.5))
                plan.walls.append(rectangle(along, across, gap, across + 0.25)[:, axes])
                plan.walls.append(rectangle(gap + 1, across, along + 4, across + 0.25)[:, axes])
                if rng.random() < 0.5:
                    ends = np.array([(gap, across), (gap + 1, across)])
                    ends[:, 1] += rng.choice((0, 0.125, 0.25), 2)
                    plan.doors.append((*ends[:, axes], rng.choice((0.1, 0.25, 1))))
    return plan


def slanted_rooms(rng):
    """The same, turned and rounded to float32, so that what touched now only nearly does."""
    plan, turn = rooms(rng), rotation(rng.uniform(0, np.pi))

    def move(points):
        return (points @ turn).astype(np.float32).astype(float)

    return Plan([move(wall) for wall in plan.walls], [(move(a), move(b), loss) for a, b, loss in plan.doors])


KINDS = [scattered, tiled, rooms, slanted_rooms]


def door_shape(door, margin):
    return shapely.LineString(door[:2]).buffer(margin, cap_style="square")


def connected_region(plan, origin, radius):
    closed = shapely.union_all([plan.solid(), *(door_shape(door, SEAL) for door in plan.doors)])
    pieces = shapely.get_parts(shapely.Point(origin).buffer(radius, quad_segs=256) - closed)
    return next(piece for piece in pieces if piece.contains(shapely.Point(origin)))


def cheapest(plan, origin, radius, points):
    """The least length plus loss x radius from the origin to each point."""
    solid = plan.solid()
    shapely.prepare(solid)
    rings = [plan.solid(2 * SEAL), *(door_shape(door, 2 * SEAL) for door in plan.doors)]
    nodes = np.vstack([origin, np.unique(shapely.get_coordinates(rings), axis=0)])

    def costs(targets):
        ends = np.stack(np.broadcast_arrays(nodes[:, None], targets[None]), axis=2)
        lines = shapely.linestrings(ends)
        cost = np.where(shapely.intersects(solid, lines), np.inf, shapely.length(lines))
        clear = np.isfinite(cost)
        for start, end, loss in plan.doors:
            reach = (end - start) / np.linalg.norm(end - start) * SEAL
            cost[clear] += (
                loss * radius * shapely.intersects(shapely.LineString([start - reach, end + reach]), lines[clear])
            )
        return cost

    between = costs(nodes)
    best = between[0]
    for _ in nodes:
        best = np.minimum(best, (best[:, None] + between).min(axis=0))
    return (best[:, None] + costs(points)).min(axis=0)


def region_of(ripple):
    boundary, *holes = ripple.outlines()
    return shapely.Polygon(boundary, holes)
