"""Five bars in D major, for piano, strings, bass and drums."""

import numpy as np

from .signals import Random, Signal, cycles_of, mix_in, noise, sine, strike, times

_BEAT = 0.4  # seconds
_SECONDS = 9
# As MIDI notes: the beat that it starts on, its beats, the bass and the voicing.
_CHORDS = [
    (0, 4, 38, (57, 62, 66, 69)),  # D
    (4, 4, 37, (57, 61, 64, 69)),  # A over C sharp
    (8, 4, 35, (59, 62, 66, 71)),  # B minor
    (12, 2, 43, (59, 62, 67, 71)),  # G
    (14, 2, 45, (57, 61, 64, 69)),  # A
    (16, 4, 38, (57, 62, 66, 69)),  # D
]
_MELODY = [
    (0, 78), (1.5, 76), (2, 78), (3, 81),
    (4, 76), (6, 73), (7, 76),
    (8, 74), (9.5, 73), (10, 74), (11, 78),
    (12, 83), (13, 79), (14, 81), (15, 85),
    (16, 86),
]  # fmt: skip
_LAST_BEAT = 16
_TABLE_SIZE = 4096


def _hz(note: float) -> float:
    return float(440 * 2 ** ((note - 69) / 12))


def _piano(note: int, seconds: float) -> Signal:
    """A stiff string's partials are sharp, and the high ones die first. The hammer strikes at a seventh of it."""
    t = times(seconds)
    sound = np.zeros(len(t))
    fall = np.exp(-t * (_hz(note) / 440) ** 0.5 / 1.1)
    envelope = strike(t, 0.002, 2)
    for n in range(1, 7):
        envelope = envelope * fall
        sound += sine(_hz(note) * n * (1 + 3e-4 * n * n) ** 0.5 * t) * envelope * np.sin(np.pi * n / 7) / n**1.3
    return sound


def _strings(rng: Random, notes: tuple[int, ...], seconds: float) -> Signal:
    """Two players to a note, each with a tuning and a vibrato of their own. A bowed string moves in a sawtooth."""
    t = times(seconds + 0.4)
    cycle = np.arange(_TABLE_SIZE) / _TABLE_SIZE
    table = np.asarray(sum(sine(n * cycle) / n / (1 + (n / 8) ** 2) for n in range(1, 25)))
    sound = np.zeros(len(t))
    for note in notes:
        for cents in (-rng.uniform(2, 8), rng.uniform(2, 8)):
            vibrato = 0.12 * sine(rng.uniform(4.5, 6) * t + rng.random())
            cycles = _hz(note + cents / 100) * t + vibrato * _hz(note) / 1200 + rng.random()
            sound += table[(cycles * _TABLE_SIZE).astype(np.int64) % _TABLE_SIZE]
    return np.asarray(sound * np.interp(t, (0, 0.15, seconds, t[-1]), (0, 1, 0.9, 0)))


def _play(song: Signal, beat: float, sound: Signal, gain: float, pan: float = 0) -> None:
    angle = (pan + 1) * np.pi / 4
    mix_in(song[0], beat * _BEAT, gain * np.cos(angle) * sound)
    mix_in(song[1], beat * _BEAT, gain * np.sin(angle) * sound)


def _drums(rng: Random, song: Signal) -> None:
    t = times(0.3)
    kick = sine(cycles_of(52 + 90 * np.exp(-t / 0.02))) * strike(t, 0.001, 0.09)
    snare = 0.5 * noise(rng, t, 1200, 7000) * strike(t, 0.001, 0.05) + sine(190 * t) * strike(t, 0.001, 0.04)
    shaker = noise(rng, t, 6000, 12000) * strike(t, 0.006, 0.02)
    for bar in range(0, _LAST_BEAT, 4):
        _play(song, bar, kick, 0.7)
        _play(song, bar + 1.5, kick, 0.45)
        _play(song, bar + 2, snare, 0.35)
    for eighth in range(2 * _LAST_BEAT):
        _play(song, eighth / 2, shaker, 0.05 + 0.03 * (eighth % 2), pan=0.4)
    t = times(2.5)
    _play(song, _LAST_BEAT, kick, 0.7)
    _play(song, _LAST_BEAT, noise(rng, t, 4000, 10000) * strike(t, 0.003, 0.5), 0.06, pan=-0.3)


def theme(rng: Random) -> Signal:
    """Stereo. It ends on its last chord's decay."""
    song = np.zeros((2, len(times(_SECONDS))))
    for start, beats, bass, voicing in _CHORDS:
        for side in (-1, 1):
            _play(song, start, _strings(rng, voicing, beats * _BEAT), 0.07, pan=0.8 * side)
        _play(song, start, _piano(bass, (beats + 1) * _BEAT), 0.9)
        keys = [_piano(note, 0.8) for note in voicing]
        for eighth, key in enumerate((0, 1, 2, 3, 2, 1, 2, 1)[: 4 if start == _LAST_BEAT else 2 * beats]):
            _play(song, start + eighth / 2, keys[key], 0.35, pan=key / 3 - 0.6)
    for beat, note in _MELODY:
        _play(song, beat, _piano(note, 2.4 if beat == _LAST_BEAT else 1), 1.3, pan=0.1)
    _drums(rng, song)
    return song.T
