"""`earful info`: the facts of sound files."""

import argparse
import math
from pathlib import Path

import numpy as np

from .._earful import Clip, describe_format, load
from ..measure import loudness, true_peak
from .terminal import Commands, complain, counted, say

_LOUDNESS_SECONDS = 0.4  # the least that BS.1770 measures


def register(commands: Commands) -> None:
    parser = commands.add_parser("info", help="give the format, length, loop, loudness and true peak of sound files")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.set_defaults(command=_info)


def clip_loudness(clip: Clip) -> float:
    """In LUFS. A clip that is too short to measure is followed by silence."""
    samples = clip.samples.reshape(clip.frames, -1)
    missing = max(0, math.ceil(_LOUDNESS_SECONDS * clip.sample_rate) + 4 - clip.frames)
    return loudness(np.pad(samples, ((0, missing), (0, 0))) if missing else samples, clip.sample_rate)


def _describe(path: Path) -> None:
    clip = load(path)
    rate = clip.sample_rate
    loop = "none"
    if clip.loop_region:
        start, end = clip.loop_region
        loop = f"frames {start} to {end} ({start / rate:.3f} to {end / rate:.3f} s)"
    say(path)
    say(f"  format     {describe_format(path)}, {rate} Hz, {counted(clip.channels, 'channel')}")
    say(f"  length     {clip.frames / rate:.3f} s ({clip.frames} frames)")
    say(f"  loop       {loop}")
    short = ", padded to 0.4 s" if clip.frames < _LOUDNESS_SECONDS * rate else ""
    say(f"  loudness   {clip_loudness(clip):.1f} LUFS{short}")
    say(f"  true peak  {true_peak(clip.samples, rate):.1f} dBTP")


def _info(arguments: argparse.Namespace) -> int:
    status = 0
    for path in arguments.files:
        try:
            _describe(path)
        except (OSError, ValueError) as error:
            complain(error)
            status = 1
    return status
