"""Random buildings as a level editor gives them: rooms with inner corners, and slanted walls that are thick."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import affinity

from earful import rooms
from rooms.buildings import split_floor


@dataclass
class Storey:
    house: rooms.Building
    floors: list
    doorways: list  # the middle of each, as (x, z)
    free: shapely.Geometry  # where one can walk without passing through a wall

    def point(self, rng):
        floor = self.floors[rng.integers(len(self.floors))]
        while not shapely.contains_xy(floor, *(at := rng.uniform(floor.bounds[:2], floor.bounds[2:]))):
            pass
        return np.insert(at, 1, rng.uniform(0.1, 2.5))

    def walks(self, rng, count):
        """Lines of 10 cm steps through doorways and past the rooms' inner corners."""
        corners = [
            point
            for floor in self.floors
            for point in floor.exterior.coords
            if floor.convex_hull.exterior.distance(shapely.Point(point)) > 0.1
        ]
        for start in rng.permutation([*self.doorways, *corners])[:count]:
            turn = rng.uniform(0, math.pi)
            line = rng.normal(start, 0.15) + np.outer(np.arange(-2.5, 2.5, 0.1), (math.cos(turn), math.sin(turn)))
            clear = shapely.contains(self.free, shapely.linestrings(np.stack([line[:-1], line[1:]], axis=1)))
            for is_clear, run in itertools.groupby(range(len(clear)), clear.__getitem__):
                if is_clear and len(steps := list(run)) > 4:
                    yield np.insert(line[steps], 1, 1.6, axis=1)


def random_storey(rng, thickness, shut=0.4, degrees=None):
    """Boxes, some joined into an L or a T, turned and sheared. The walls are cut out of them."""
    plots = [shapely.box(low[0], low[2], high[0], high[2]) for low, high in split_floor(rng, 0, 10)]
    for _ in range(3):
        first = plots.pop(rng.integers(len(plots)))
        second = max(plots, key=lambda plot: min(plot.intersection(first).length, 3) + rng.random())
        plots[plots.index(second)] = first.union(second).simplify(1e-9)
    shear, turn = rng.uniform(-20, 20), rng.uniform(0, 360)

    def placed(shape):
        return affinity.rotate(affinity.skew(shape, shear, origin=(0, 0)), turn if degrees is None else degrees, (0, 0))

    house = rooms.Building()
    floors = [placed(plot).buffer(-thickness / 2, join_style="mitre") for plot in plots]
    for k, floor in enumerate(floors):
        house.add_room(str(k), floor=floor.exterior.coords[:-1], bottom=0, top=3)

    doorways, free = [], [floor.buffer(-0.02) for floor in floors]
    for first, second in itertools.combinations(plots, 2):
        for wall in shapely.get_parts(first.intersection(second)):
            if wall.length > 2.4 and rng.random() < 0.8:
                along = rng.uniform(0.6, wall.length - 1.6)
                door = placed(shapely.LineString([wall.interpolate(along), wall.interpolate(along + 1)]))
                (x0, z0), (x1, z1) = door.coords
                openness = rng.choice([0, rng.random()]) if rng.random() < shut else 1
                house.add_portal((x0, 0, z0), (x1, 2, z1), openness=openness, closed_loss_db=rng.choice([20, 30]))
                doorways.append(door.centroid.coords[0])
                free.append(door.buffer(thickness / 2 + 0.05, cap_style="flat"))
    return Storey(house, floors, doorways, shapely.union_all(free))
