"""SOFA files, made by changing a copy of KEMAR's."""

import contextlib
import os
import re
import runpy
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from pytest import approx

import earful
from earful.measure import head_responses, interaural_delay
from support import binaural
from support.measure import assert_close

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def kemar():
    return earful.load_hrtf(binaural.kemar_file())


@pytest.fixture
def path(tmp_path):
    return shutil.copyfile(binaural.kemar_file(), tmp_path / "mein Köpfchen.sofa")


@contextlib.contextmanager
def editing(path):
    with h5py.File(path, "r+") as file:
        yield file


def replace_text(path, old, new):
    """In place: h5py would rewrite an attribute in a form that libmysofa does not read."""
    contents = path.read_bytes()
    assert old in contents and len(old) == len(new)
    path.write_bytes(contents.replace(old, new))


def test_a_file_loads_from_its_path_or_its_bytes(kemar, path):
    assert (kemar.sample_rate, len(kemar.directions)) == (44_100, 710)
    for file in (path, str(path), path.read_bytes()):
        assert_close(earful.load_hrtf(file).response(30, 10), kemar.response(30, 10), 0)


def test_the_level_of_a_file_does_not_matter(kemar, path):
    with editing(path) as file:
        file["Data.IR"][...] = file["Data.IR"][...] / 1000
    assert_close(earful.load_hrtf(path).response(-60, 0), kemar.response(-60, 0), 1e-4)


def test_the_files_own_head_is_the_one_that_is_heard(path):
    with editing(path) as file:
        file["Data.IR"][...] = file["Data.IR"][...] * [[1], [0.5]]
    left, right = head_responses(0, hrtf=earful.load_hrtf(path)).T
    assert np.linalg.norm(right) / np.linalg.norm(left) == approx(0.5, rel=0.01)


def test_a_files_delays_are_added(path):
    with editing(path) as file:
        file["Data.Delay"][...] = [[2, 12.5]]
    head = earful.load_hrtf(path)
    for pair in (head.response(0, 0), head_responses(0, hrtf=head)):
        assert interaural_delay(pair) == approx(10.5 / 44_100, abs=3e-6)


def test_cartesian_positions_mean_the_same(kemar, path):
    with editing(path) as file:
        azimuth, elevation, distance = file["SourcePosition"][...].T
        right, up, back = binaural.place(-azimuth, elevation, distance)
        file["SourcePosition"][...] = np.stack([-back, -right, up], axis=1)
    replace_text(path, b"spherical", b"cartesian")
    assert_close(earful.load_hrtf(path).response(70, 20), kemar.response(70, 20), 1e-3)


def test_of_two_distances_the_further_is_taken(path):
    with editing(path) as file:
        positions = file["SourcePosition"][...]
        left, right = (
            np.flatnonzero((positions[:, 0] == azimuth) & (positions[:, 1] == 0))[0] for azimuth in (90, 270)
        )
        positions[left] = (270, 0, 0.3)  # earlier in the file, and nearer
        file["SourcePosition"][...] = positions
    head = earful.load_hrtf(path)
    assert left < right and len(head.directions) == 709
    assert interaural_delay(head.response(90, 0)) < -600e-6


def set_values(name, index, value):
    def spoil(path):
        with editing(path) as file:
            file[name][index] = value

    return spoil


SPOILERS = {
    "No such file": Path.unlink,
    "Is a directory": lambda path: path.unlink() or path.mkdir(),
    "it is empty": lambda path: path.write_bytes(b""),
    "it is not a SOFA file": lambda path: path.write_bytes(b"RIFF" + bytes(100)),
    "Git LFS pointer": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:500_000]),
    "the limit is 536870912": lambda path: os.truncate(path, 2**29 + 1),
    'its convention is "SimpleFreeFieldHRTF"': lambda path: replace_text(path, b"FieldHRIR", b"FieldHRTF"),
    "neither cartesian nor spherical": lambda path: replace_text(path, b"spherical", b"elliptic "),
    "radians": lambda path: replace_text(path, b"degree, degree", b"radian, radian"),
    "sample rate": set_values("Data.SamplingRate", 0, 44.1),
    "must be finite": set_values("Data.IR", (3, 1, 9), np.nan),
    "is silent": set_values("Data.IR", (3, 1), 0),
    "SourcePosition 5 is at the listener": set_values("SourcePosition", (5, 2), 0),
    "ReceiverPosition": set_values("ReceiverPosition", (0, 0), 1),
    "must face along": set_values("ListenerView", 0, (0, 1, 0)),
    "ListenerUp": set_values("ListenerUp", 0, (0, 1, 0)),
    "delays": set_values("Data.Delay", (0, 0), -3),
}


@pytest.mark.parametrize("cause", SPOILERS)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(path, cause):
    SPOILERS[cause](path)
    with pytest.raises(earful.SofaError, match=f'{re.escape(path.name)}" cannot be used as a head: .*{cause}'):
        earful.load_hrtf(path)


def test_the_builtin_table_is_what_its_script_writes(kemar):
    def numbers(text):
        return np.array(re.findall(r"-?\d+", text), dtype=int)

    written = runpy.run_path(str(ROOT / "scripts/kemar_table.py"))["table"](kemar)
    assert_close(numbers(written), numbers((ROOT / "kernel/src/head/kemar_table.inc").read_text()), 1)
