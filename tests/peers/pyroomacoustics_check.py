"""Rendered rooms beside pyroomacoustics' image sources. It needs the `peers` extra, so pytest runs it only by name:

pytest -s tests/peers/pyroomacoustics_check.py
"""

import numpy as np
import pyroomacoustics as pra
import pytest
from pytest import approx

from earful import measure, rooms
from rooms.rendering import band, energy, mid_energy, response, split

PEER_RATE = 16_000


def peer_response(size, absorption, source, listener, order):
    room = pra.ShoeBox(size, fs=PEER_RATE, materials=pra.Material(absorption), max_order=order, use_rand_ism=order > 0)
    room.add_source(source)
    room.add_microphone(listener)
    room.compute_rir()
    return np.concatenate([np.zeros(800), room.rir[0][0], np.zeros(800)])


@pytest.mark.parametrize(
    "size, absorption", [((5, 3, 4), 0.25), ((8, 5, 6), 0.15), ((12, 5, 8), 0.2), ((20, 12, 15), 0.3)]
)
def test_decay_and_direct_to_reverberant_ratio(size, absorption):
    np.random.seed(0)  # noqa: NPY002  the peer draws from NumPy's global generator
    house = rooms.Building()
    room = house.add_room("box", (0, 0, 0), size, absorption=absorption)
    source, listener = np.multiply(size, (0.27, 0.41, 0.33)), np.multiply(size, (0.69, 0.55, 0.62))

    direct, tail = split(response(house, source, listener, 1.2 * room.decay.mid))
    decay, ratio = measure.decay_time(band(tail, 500, 2000)), 10 * np.log10(energy(direct) / mid_energy(tail))

    whole, straight = (
        band(peer_response(size, absorption, source, listener, n), 500, 2000, PEER_RATE) for n in (70, 0)
    )
    peer_decay = pra.experimental.measure_rt60(whole, PEER_RATE, decay_db=20)
    peer_ratio = 10 * np.log10(energy(straight) / (energy(whole) - energy(straight)))
    print(f"\n{size} {absorption}: {decay:.2f} s and {ratio:.1f} dB; peer {peer_decay:.2f} s and {peer_ratio:.1f} dB")

    # Mirror walls ring longer than Eyring's diffuse ones, along the room's longest side.
    assert 0.7 * peer_decay < decay < 1.1 * peer_decay
    assert ratio == approx(peer_ratio, abs=2)
