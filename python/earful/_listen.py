"""Listening in a notebook."""

import base64
import io
import warnings
import wave
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ._earful import Clip


def wav_bytes(clip: Clip) -> bytes:
    """16-bit PCM, which every browser plays."""
    contents = io.BytesIO()
    with wave.open(contents, "wb") as file:
        file.setnchannels(clip.channels)
        file.setsampwidth(2)
        file.setframerate(clip.sample_rate)
        file.writeframes(np.clip(np.round(clip.samples * 32768), -32768, 32767).astype(np.int16).tobytes())
    return contents.getvalue()


@dataclass(frozen=True)
class Player:
    """Shows as an audio player in a notebook. `wav` is the file that it plays."""

    wav: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        return f'<audio controls src="data:audio/wav;base64,{base64.b64encode(self.wav).decode()}"></audio>'


def listen(samples: ArrayLike | Clip, sample_rate: int = 48_000) -> Player:
    """A player for a notebook cell, at the audio's true level.

    IPython's own player normalises, which makes a far sound as loud as a near one. This one does not, and warns if
    samples pass full scale. A Clip plays at its own rate.

    >>> earful.listen(earful.Engine().run(0.1))
    Player()
    """
    clip = samples if isinstance(samples, Clip) else Clip(samples, sample_rate)
    peak = float(np.abs(clip.samples).max())
    if peak > 1:
        warnings.warn(f"the audio peaks at {peak:.3g} and is clipped: scale it, or use output_limiter", stacklevel=3)
    return Player(wav_bytes(clip))
