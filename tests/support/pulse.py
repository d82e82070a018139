"""A private PulseAudio server with a null sink: a real, paced, bit-exact device that needs no sound card."""

import contextlib
import functools
import os
import shutil
import signal
import subprocess
import threading
import time
import warnings

import numpy as np
import pytest

from support import RATE, require

SPEAKERS = {
    2: "front-left,front-right",
    4: "front-left,front-right,rear-left,rear-right",
    6: "front-left,front-right,front-center,lfe,rear-left,rear-right",
    8: "front-left,front-right,front-center,lfe,rear-left,rear-right,side-left,side-right",
}

STALL_SECONDS = 0.08  # the tightest deadline, that for noticing a frozen server, has 0.1 s to spare
TAKES = 5


def wait_until(condition, seconds=20):
    """Returns how long it took."""
    began = time.monotonic()
    while not condition():
        assert time.monotonic() - began < seconds, "it never happened"
        time.sleep(0.005)
    return time.monotonic() - began


@contextlib.contextmanager
def noting_stalls(stalls):
    """Appends the length of each time that a core stands still, as a virtual machine's does when its host is busy."""
    done = threading.Event()

    def watch(core):
        os.sched_setaffinity(0, {core})
        last, over = began, False
        while not over:
            over = done.wait(0.01)
            if (now := time.monotonic()) - last > STALL_SECONDS:
                stalls.append(now - last)
            last = now

    began = time.monotonic()
    watchers = [threading.Thread(target=watch, args=[core]) for core in os.sched_getaffinity(0)]
    for watcher in watchers:
        watcher.start()
    try:
        yield
    finally:
        done.set()
        for watcher in watchers:
            watcher.join()


def retaken_after_a_stall(test):
    """For a test of deadlines or gaps. A failure stands unless the machine stalled, and one take must pass in full."""

    @functools.wraps(test)
    def run(**fixtures):
        server = fixtures.get("server") or fixtures["idle_server"]
        for _ in range(TAKES - 1):
            stalls = []
            try:
                with noting_stalls(stalls):
                    return test(**fixtures)
            except (AssertionError, pytest.fail.Exception) as failure:
                if not stalls:
                    raise
                warnings.warn(f"taken again after a stall of {max(stalls):.2f} s: {failure}", stacklevel=1)
            server.kill()
            if "server" in fixtures:
                server.start()
        return test(**fixtures)

    return run


def environment(folder):
    """Points every sound library at this folder, and away from the user's own devices and servers."""
    return {
        "HOME": str(folder),
        "XDG_RUNTIME_DIR": str(folder),
        "XDG_CONFIG_HOME": str(folder),
        "PULSE_SERVER": f"unix:{folder}/pulse.sock",
        "ALSA_CONFIG_PATH": f"{folder}/alsa.conf",
        "JACK_DEFAULT_SERVER": "earful-test",
        "JACK_NO_START_SERVER": "1",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/none",
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/none",
    }


class Server:
    def __init__(self, folder):
        require(shutil.which("pulseaudio") and shutil.which("parec"), "PulseAudio")
        self.folder = folder
        self.channels = 2
        self.daemon = self.recorder = None

    def start(self, channels=2):
        self.channels = channels
        socket = self.folder / "pulse.sock"
        socket.unlink(missing_ok=True)
        sink = f"format=float32le rate={RATE} channels={channels} channel_map={SPEAKERS[channels]} norewinds=1"
        options = "--daemonize=no --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no --disable-shm"
        modules = ["-L", f"module-null-sink sink_name=out {sink}"]
        modules += ["-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
        self.daemon = self._spawn("pulseaudio", "-n", *options.split(), *modules)
        wait_until(lambda: socket.exists() and self._spawn("pactl", "info").wait() == 0)

    def record(self):
        """Starts recording what the sink plays, in WAV order."""
        shape = [f"--rate={RATE}", f"--channels={self.channels}", f"--channel-map={SPEAKERS[self.channels]}"]
        with open(self.folder / "capture.raw", "wb") as capture:
            self.recorder = self._spawn(
                "parec", "-d", "out.monitor", "--raw", "--format=float32le", "--latency-msec=20", *shape, output=capture
            )
        wait_until(lambda: len(self.recording()) > 0)

    def recording(self):
        raw = (self.folder / "capture.raw").read_bytes()
        frames = len(raw) // (4 * self.channels)
        return np.frombuffer(raw, "<f4", frames * self.channels).reshape(frames, self.channels)

    def heard(self):
        """The recording from its first sound on."""
        recording = self.recording()
        sounding = np.flatnonzero(recording.any(axis=1))
        return recording[sounding[0] if len(sounding) else len(recording) :]

    def freeze(self):
        self.daemon.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.daemon.send_signal(signal.SIGCONT)

    def kill(self):
        for process in (self.daemon, self.recorder):
            if process:
                process.kill()
                process.wait()

    def _spawn(self, *command, output=subprocess.DEVNULL):
        return subprocess.Popen(
            command, stdout=output, stderr=subprocess.DEVNULL, env=os.environ | environment(self.folder)
        )
