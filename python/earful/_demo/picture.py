"""What was heard when, as an SVG. It is written directly, since the demo must run without matplotlib."""

import base64
import struct
import zlib
from collections.abc import Iterator
from html import escape

import numpy as np
from numpy.typing import NDArray

from .._commands.terminal import printable
from .._synth import RATE, Signal
from .recording import Recording
from .script import CHAPTERS, SECONDS

SIGNATURE = '<svg xmlns="http://www.w3.org/2000/svg" class="earful-demo"'
_LEFT, _TOP, _MARGIN = 100, 56, 16
_PIXELS_A_SECOND = 20
_WIDTH = SECONDS * _PIXELS_A_SECOND
_SPECTROGRAM_HEIGHT = 200
_ROW_HEIGHT = 26
_LOW_HZ, _HIGH_HZ = 50, 16_000
_WINDOW = 4096
_SPECTROGRAM_DB = (-75, -20)
_ROW_DB = (-54, -12)
_PALETTE = np.array([(16, 18, 28), (52, 28, 98), (150, 44, 116), (236, 98, 72), (252, 190, 96), (255, 250, 214)])
_SHADES = 32
_SIDE_COLOURS = ("#5cc8ff", "#ffa45c")
_AUDIBLE = 10 ** (_ROW_DB[0] / 20)


def _share(level: Signal, range_db: tuple[int, int]) -> Signal:
    return np.asarray(np.interp(20 * np.log10(level + 1e-9), range_db, (0, 1)))


def _png(shades: NDArray[np.uint8]) -> bytes:
    def chunk(kind: bytes, contents: bytes) -> bytes:
        return struct.pack(">I", len(contents)) + kind + contents + struct.pack(">I", zlib.crc32(kind + contents))

    along = np.linspace(0, len(_PALETTE) - 1, _SHADES)
    palette = np.stack([np.interp(along, np.arange(len(_PALETTE)), primary) for primary in _PALETTE.T], axis=1)
    height, width = shades.shape
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0))  # 8 bits, with a palette
        + chunk(b"PLTE", palette.astype(np.uint8).tobytes())
        + chunk(b"IDAT", zlib.compress(np.pad(shades, ((0, 0), (1, 0))).tobytes()))  # a row begins with its filter
        + chunk(b"IEND", b"")
    )


def _spectrogram(audio: Signal) -> NDArray[np.uint8]:
    """Power in bands of equal width in pitch, so that pink noise is even. The highest is the first row."""
    padded = np.pad(audio, ((_WINDOW // 2, _WINDOW), (0, 0)))
    window = np.hanning(_WINDOW) * 4 / _WINDOW
    edges = np.geomspace(_HIGH_HZ, _LOW_HZ, _SPECTROGRAM_HEIGHT + 1) * _WINDOW / RATE + 0.5
    columns = []
    for start in ((np.arange(_WIDTH) + 0.5) * RATE / _PIXELS_A_SECOND).astype(int):
        power = (np.abs(np.fft.rfft(padded[start : start + _WINDOW].T * window)) ** 2).mean(axis=0)
        below = np.interp(edges, np.arange(len(power)) + 1, np.cumsum(power))
        columns.append(np.sqrt(np.abs(np.diff(below))))
    return np.round(_share(np.transpose(columns), _SPECTROGRAM_DB) * (_SHADES - 1)).astype(np.uint8)


def _text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {style}>{escape(printable(words))}</text>'


def _row(name: str, levels: Signal, middle: float) -> Iterator[str]:
    """The left channel's level rises from the middle, and the right one's hangs from it."""
    yield _text(_LEFT - 8, middle + 4, name, "end")
    yield f'<path d="M{_LEFT} {middle}h{_WIDTH}" stroke="#2c3044"/>'
    heights = np.pad(_share(levels, _ROW_DB) * _ROW_HEIGHT / 2, ((1, 1), (0, 0)))
    x = np.linspace(_LEFT, _LEFT + _WIDTH, len(heights))
    for side, sign, colour in zip(heights.T, (-1, 1), _SIDE_COLOURS, strict=True):
        corners = np.flatnonzero(np.convolve(side, (1, 1, 1), "same"))
        points = " ".join(f"{x[each]:.1f},{middle + sign * side[each]:.1f}" for each in corners)
        yield f'<polygon points="{points}" fill="{colour}"/>'


def _elements(recording: Recording, caption: str) -> Iterator[str]:
    heard = {name: levels for name, levels in recording.levels.items() if levels.max() > _AUDIBLE}
    rows_top = _TOP + _SPECTROGRAM_HEIGHT + 8
    bottom = rows_top + len(heard) * _ROW_HEIGHT
    size = f'viewBox="0 0 {_LEFT + _WIDTH + _MARGIN} {bottom + 30}"'
    yield f'{SIGNATURE} {size} font-family="sans-serif" font-size="12" fill="#c8ccdc">'
    yield '<rect width="100%" height="100%" rx="6" fill="#10121c"/>'
    yield _text(_LEFT, 22, caption, style='font-size="14"')
    for x, side, colour in zip((-50, 0), ("▲ left", "▼ right"), _SIDE_COLOURS, strict=True):
        yield _text(_LEFT + _WIDTH + x, 22, side, "end", f'fill="{colour}"')

    image = base64.b64encode(_png(_spectrogram(recording.audio))).decode()
    place = f'x="{_LEFT}" y="{_TOP}" width="{_WIDTH}" height="{_SPECTROGRAM_HEIGHT}"'
    yield f'<image {place} href="data:image/png;base64,{image}"/>'
    for hz, label in ((100, "100 Hz"), (1000, "1 kHz"), (10_000, "10 kHz")):
        down = np.log(_HIGH_HZ / hz) / np.log(_HIGH_HZ / _LOW_HZ)
        yield _text(_LEFT - 8, _TOP + down * _SPECTROGRAM_HEIGHT + 4, label, "end")

    for index, name in enumerate(sorted(heard, key=lambda name: np.argmax(heard[name].max(axis=1) > _AUDIBLE))):
        yield from _row(name, heard[name], rows_top + (index + 0.5) * _ROW_HEIGHT)
    for chapter in CHAPTERS:
        start = _LEFT + chapter.start * _PIXELS_A_SECOND
        yield f'<path d="M{start} {_TOP - 20}V{bottom}" stroke="#fff" stroke-opacity="0.25"/>'
        yield _text(start + 5, _TOP - 7, chapter.title, style='font-weight="bold" fill="#fff"')
    for second in range(0, SECONDS, 5):
        yield _text(_LEFT + second * _PIXELS_A_SECOND, bottom + 18, f"{second} s", "middle")
    yield "</svg>\n"


def draw(recording: Recording, caption: str) -> str:
    return "\n".join(_elements(recording, caption))
