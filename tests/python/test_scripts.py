"""The scripts that `make` runs, on whichever Python runs the tests."""

import subprocess
import sys
from pathlib import Path

REQUIREMENTS = Path(__file__).parents[2] / "scripts/requirements.py"


def test_the_test_requirements_take_in_the_plot_extra_but_not_earful():
    listed = subprocess.check_output([sys.executable, REQUIREMENTS, "test"], text=True).splitlines()
    assert {"numpy", "matplotlib", "pytest"} <= {line.partition(">")[0] for line in listed}
    assert not any(line.startswith("earful") for line in listed)
