import shutil

import pytest

from support.banks import KEPT, Studio
from support.signals import sine


@pytest.fixture
def studio(tmp_path):
    """It has hum.wav: 50 Hz at half of full scale, which loops without a seam."""
    made = Studio(tmp_path)
    made.record("hum.wav", 0.5 * sine(50, 9600))
    return made


@pytest.fixture
def kept(tmp_path):
    shutil.copytree(KEPT.parent, tmp_path / "kept")
    return Studio(tmp_path / "kept")
