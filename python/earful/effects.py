"""What a bus runs its audio through. Every parameter is an attribute that may be set on any frame.

>>> from earful.effects import Reverb
>>> cave = Reverb.preset("cave")
>>> cave.decay = 3
"""

from ._earful import Band, Compressor, Echo, Effect, EffectPlayer, Equalizer, Reverb

__all__ = ["Band", "Compressor", "Echo", "Effect", "EffectPlayer", "Equalizer", "Reverb"]
