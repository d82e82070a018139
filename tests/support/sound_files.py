"""The sample files, and short ways to play a stream and a clip alike."""

import csv
import io
import threading
from pathlib import Path

import numpy as np

import earful
from support import measure, signals

FOLDER = Path(__file__).parent.parent / "io" / "sound-files"
MORE = FOLDER / "more"
LAYOUTS = {1: "mono", 2: "stereo", 4: "quad", 6: "5.1", 8: "7.1"}


def expected(*outcomes):
    """The rows of expected.tsv that have one of these outcomes."""
    lines = (FOLDER / "expected.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return [row for row in csv.DictReader(lines, delimiter="\t") if row["outcome"] in outcomes]


def tone_hz(channel, channels):
    return 60 if channel == 3 and channels >= 6 else 500 * (channel + 1)


def assert_tones(clip, hz=tone_hz):
    """Each channel holds its own tone, at half of full scale, and little else."""
    for channel in range(clip.channels):
        tone = hz(channel, clip.channels)
        level, rest = measure.fit_sine(clip.samples[:, channel], tone, clip.sample_rate)
        # Vorbis codes the LFE coarsely: ffmpeg, too, decodes that of surround51.ogg at 0.59.
        assert abs(level - 0.5) < (0.11 if tone == 60 else 0.05), f"channel {channel} is at {level}"
        assert measure.rms(rest) < 0.06


def tones(channels, frames=9_600):
    return np.stack([signals.sine(tone_hz(channel, channels), frames) / 2 for channel in range(channels)], axis=1)


def music(frames, channels=2):
    """No two moments of it are alike, so a frame out of place shows."""
    time = np.arange(frames)[:, None] / 48_000
    sweep = np.sin(2 * np.pi * (200 * np.arange(1, channels + 1) + 150 * time) * time)
    return (0.4 * sweep + 0.1 * signals.noise((frames, channels))).astype(np.float32)


def saved(path, samples, rate=48_000, **options):
    earful.save(path, samples, rate, **options)
    return path


def music_file(folder, extension, seconds):
    """In stereo. The Opus is ffmpeg's."""
    if extension == "opus":
        return MORE / f"sweep-{seconds}s.opus"
    return saved(folder / f"music.{extension}", music(seconds * 48_000))


class Pack(io.BytesIO):
    """A reader that can be held up, or made to fail from some byte on."""

    def __init__(self, contents, most=None):
        super().__init__(contents)
        self.most, self.bytes_read, self.waiting, self.bad_from, self.harm = most, 0, 0, None, None
        self.may_read = threading.Event()
        self.may_read.set()

    def read(self, size):
        self.waiting += 1
        self.may_read.wait()
        self.waiting -= 1
        if self.bad_from is not None and self.tell() >= self.bad_from:
            return self.harm()
        contents = super().read(min(size, self.most or size))
        self.bytes_read += len(contents)
        return contents


def start(source, *, loop=False, engine_rate=None, **play):
    """An engine that passes the clip or stream through unchanged, and its emitter."""
    engine = earful.Engine(sample_rate=engine_rate or source.sample_rate, layout=LAYOUTS[source.channels])
    return engine, engine.scene.play(engine.scene.add_sound(source, loop=loop), **play)


def played(source, seconds, **options):
    return start(source, **options)[0].run(seconds)
