"""A SIMD mixing kernel for positional game audio.

Metres, seconds, degrees and linear gain, unless a name ends in `_db`, `_hz` or `_frames`. Space is right-handed with +Y
up, and the listener faces -Z. Start from `Engine`; see also `earful.effects`,
`earful.hearing`, `earful.rooms`,
`earful.measure` and `earful.plot`.
"""

import importlib as _importlib
import typing as _typing

from . import effects, hearing, measure, rooms
from ._demo.material import demo_clip
from ._earful import (
    Backend,
    Bank,
    BankError,
    Bus,
    Clip,
    Cone,
    Curve,
    Device,
    DeviceError,
    Emitter,
    Engine,
    FileStream,
    Hrtf,
    Occlusion,
    PreparedBank,
    Rolloff,
    Scene,
    Screen,
    SilentBackend,
    Snapshot,
    SofaError,
    Sound,
    SoundFileError,
    SoundFileWarning,
    Speakers,
    Stream,
    StreamedFile,
    Swarm,
    SwarmGrid,
    __version__,
    available_isas,
    describe_format,
    devices,
    load,
    load_hrtf,
    pan_gains,
    save,
)
from ._keywords import explain_keywords as _explain_keywords
from ._listen import listen
from ._records import (
    BackendCall,
    BackendFailure,
    BankEntry,
    BankMistake,
    BankTake,
    BusMeters,
    EmitterInfo,
    Ending,
    Layer,
    Listener,
    Meters,
    OcclusionQuery,
    Refusal,
    SoundPath,
    Stats,
    SwarmInfo,
    Voice,
    VoiceStart,
)

__all__ = [
    "Backend",
    "BackendCall",
    "BackendFailure",
    "Bank",
    "BankEntry",
    "BankError",
    "BankMistake",
    "BankTake",
    "Bus",
    "BusMeters",
    "Clip",
    "Cone",
    "Curve",
    "Device",
    "DeviceError",
    "Emitter",
    "EmitterInfo",
    "Ending",
    "Engine",
    "FileStream",
    "Hrtf",
    "Layer",
    "Listener",
    "Meters",
    "Occlusion",
    "OcclusionQuery",
    "PreparedBank",
    "Refusal",
    "Rolloff",
    "Scene",
    "Screen",
    "SilentBackend",
    "Snapshot",
    "SofaError",
    "Sound",
    "SoundFileError",
    "SoundFileWarning",
    "SoundPath",
    "Speakers",
    "Stats",
    "Stream",
    "StreamedFile",
    "Swarm",
    "SwarmGrid",
    "SwarmInfo",
    "Voice",
    "VoiceStart",
    "__version__",
    "available_isas",
    "demo_clip",
    "describe_format",
    "devices",
    "effects",
    "hearing",
    "listen",
    "load",
    "load_hrtf",
    "measure",
    "pan_gains",
    "rooms",
    "save",
]

_explain_keywords(globals())

if _typing.TYPE_CHECKING:
    from . import plot as plot
else:

    def __getattr__(name):
        if name == "plot":  # on first use, since matplotlib is optional and slow to import
            return _importlib.import_module(".plot", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
