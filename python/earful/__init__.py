"""A SIMD mixing kernel for positional game audio."""

from ._earful import *  # noqa: F403
from ._earful import __version__  # noqa: F401
from ._records import *  # noqa: F403
