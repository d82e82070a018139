"""Plain values that go into a scene or come out of it."""

from __future__ import annotations

from collections import Counter
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ._earful import Clip, Curve, Emitter, Sound

Triple = tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class Layer:
    """One sound of a blend, and the curves that it follows over `parameter`.

    "distance", "speed", "blocked" and a swarm's "intensity" are set by the scene; any other name is yours to set.
    `fade_in` and `fade_out` are (start, end) stretches of the parameter; laid over each other they keep the power
    constant. Pitch and cutoff can follow parameters of their own.

    >>> scene = earful.Engine().scene
    >>> hiss = scene.add_sound(earful.Clip([0.1, -0.1], 48000), loop=True)
    >>> spell = scene.add_blend([earful.Layer(hiss, "water", gain=earful.Curve([(0, 0), (1, 1)]))])
    >>> cast = scene.play(spell, parameters={"water": 0.05})
    """

    sound: Sound
    parameter: str = ""
    _: KW_ONLY
    gain: Curve | None = None
    pitch: Curve | None = None
    cutoff_hz: Curve | None = None
    fade_in: tuple[float, float] | None = None
    fade_out: tuple[float, float] | None = None
    pitch_parameter: str = ""
    cutoff_parameter: str = ""


@dataclass(frozen=True, slots=True)
class SoundPath:
    """A way round the walls: where the sound seems to come from, and how many metres it travels."""

    apparent_position: Triple
    length: float


@dataclass(frozen=True, slots=True)
class OcclusionQuery:
    """One ray that a batch provider is asked about. Pass it back to `Occlusion.answer`, now or frames later."""

    emitter: Emitter
    source: Triple
    listener: Triple
    ticket: int


@dataclass(frozen=True, slots=True)
class Listener:
    """A listener as the scene holds it, with `forward` and `up` unit and square. Metres, and metres a second."""

    position: Triple
    forward: Triple
    up: Triple
    velocity: Triple


@dataclass(frozen=True, slots=True)
class Voice:
    """An emitter that is being mixed.

    `gain` is everything but the pan law, `pan` runs from -1 (left) to 1 (right), `pitch` includes Doppler, and
    `cutoff_hz` is infinite and `high_pass_hz` 0 when there is no such filter.

    `direction` is a unit vector in the listener's frame (+X right, +Y up, -Z ahead), or zero with no position.
    """

    emitter: Emitter
    sound: Sound
    gain: float
    pan: float
    pitch: float
    cutoff_hz: float
    high_pass_hz: float = 0
    direction: Triple = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class EmitterInfo:
    """The answer to "why can't I hear it?".

    `gain` is the product of the six factors after it. `distance` is in metres, to the listener who hears it loudest;
    `blocked` is the smoothed value; `doppler` is a pitch ratio; `cursor_frames` counts the frames of the clip, which
    is the one at `clip_index` in its sound's list.
    """

    state: Literal["mixed", "virtual", "paused", "ended"]
    reason: Literal["none", "out_of_range", "blocked", "instance_limit", "outranked", "muted", "paused", "scheduled"]
    distance: float
    blocked: float
    gain: float
    sound_gain: float
    emitter_gain: float
    bus_gain: float
    distance_gain: float
    cone_gain: float
    occlusion_gain: float
    doppler: float
    cutoff_hz: float
    cursor_frames: float
    clip_index: int = 0


@dataclass(frozen=True, slots=True)
class Ending:
    """An emitter that ended in the last update, why it did, and the `user_data` that it had."""

    emitter: Emitter
    why: Literal["finished", "stopped", "no_voice", "expired", "removed", "failed"]
    user_data: int


@dataclass(frozen=True, slots=True)
class SwarmInfo:
    """A swarm at the last update. `intensity` runs from 0 to 1, `envelopment` from 0 (one side) to 1 (all round)."""

    centre: Triple
    intensity: float
    envelopment: float
    points: int


@dataclass(frozen=True, slots=True)
class Stats:
    """Emitters alive, voices mixed, emitters with no voice, and calls refused since the engine was made.

    `refused_by_kind` divides those by their Refusal's `kind`. A kind that has not come up reads as 0.
    """

    emitters: int
    voices: int
    virtual: int
    refused: int
    refused_by_kind: Counter[str] = field(default_factory=Counter, compare=False)


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why the scene refused a call. "bad_value" also raises ValueError, and "reentry" RuntimeError."""

    kind: Literal["none", "bad_value", "no_room", "cooldown", "orientation", "bad_answer", "reentry", "removed"]
    message: str


@dataclass(frozen=True, slots=True)
class BusMeters:
    """A bus's output since its meters were last read. `loudness` is that of the last 400 ms, in LUFS."""

    peak: tuple[float, ...]
    rms: tuple[float, ...]
    frames: int
    loudness: float


@dataclass(frozen=True, slots=True)
class Meters:
    """The output since the meters were last read. Levels are linear, one a channel; `load` is the share of a core."""

    peak: tuple[float, ...]
    rms: tuple[float, ...]
    frames: int
    render_seconds: float
    longest_render_seconds: float
    load: float


@dataclass(frozen=True, slots=True)
class VoiceStart:
    """What a backend is to play, and from which of the clip's frames. `clip` is None for a stream."""

    clip: Clip | None
    offset_frames: float
    loop: bool


@dataclass(frozen=True, slots=True)
class BackendCall:
    """A call that a SilentBackend recorded. A stop has no `voice`; `offset_frames` and `loop` belong to a start."""

    kind: Literal["start", "update", "stop"]
    id: int
    voice: Voice | None
    offset_frames: float
    loop: bool


@dataclass(frozen=True, slots=True)
class BackendFailure:
    """An emitter that ended because the backend could not start it, with the code that the backend returned."""

    emitter: Emitter
    sound: Sound
    code: int


@dataclass(frozen=True, slots=True)
class BankMistake:
    """One thing that is wrong with a bank. `line` is 0 if it is about the whole file, and `key` may be empty."""

    file: str
    line: int
    key: str
    cause: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(part for part in (place, self.key, self.cause) if part)


@dataclass(frozen=True, slots=True)
class BankTake:
    """One of a sound's files. `clip` is None if it is streamed."""

    file: str
    clip: Clip | None
    loop_region: tuple[int, int] | None


@dataclass(frozen=True, slots=True)
class BankEntry:
    """What a bank says of a name, from `Bank.entry`. A blend or a scatter has no takes."""

    key: str
    line: int
    gain: float
    loop: bool
    takes: tuple[BankTake, ...]
