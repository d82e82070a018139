import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

import earful.plot
from earful import rooms
from rooms.buildings import two_rooms


@pytest.fixture(autouse=True)
def no_window():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_it_draws_one_floor_the_way_and_the_loudness():
    house = two_rooms()[0]
    house.add_room(r"$\cellar$", (0, -3, 0), (5, 0, 5))
    ax = earful.plot.rooms(house, (8, 1, 7), (16, 1, 7))
    assert [text.get_text() for text in ax.texts] == ["hall", "study"]
    assert ax.lines[-1].get_xydata() == approx(np.array([(8, 7), (12, 4), (16, 7)]))

    mesh = ax.collections[0]
    corners = mesh.get_coordinates()
    x, z = np.moveaxis((corners[1:, 1:] + corners[:-1, :-1]) / 2, -1, 0)
    in_hall = (x > 0) & (x < 12) & (z > 0) & (z < 8)
    levels = np.reshape(mesh.get_array(), x.shape)
    assert np.allclose(levels[in_hall], -20 * np.log10(np.maximum(np.hypot(x - 8, z - 7), 1))[in_hall])

    below = earful.plot.rooms(house, y=-1)
    below.figure.canvas.draw()
    assert [text.get_text() for text in below.texts] == [r"$\cellar$"]


def test_an_empty_building_can_be_drawn():
    assert not earful.plot.rooms(rooms.Building()).patches
