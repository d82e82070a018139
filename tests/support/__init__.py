"""Signals, references and measurements that the test suites share."""

import os

import pytest

RATE = 48_000


def require(found, what):
    """Returns `found` if there is one. Otherwise the test is skipped, or fails in CI, which must have everything."""
    if found:
        return found
    if os.environ.get("CI", "").lower() not in ("", "0", "false"):
        pytest.fail(f"{what} is missing, and CI must not skip the tests that need it")
    pytest.skip(f"{what} is not installed")
