import tempfile
from pathlib import Path

import pytest

from support import pulse


@pytest.fixture
def alsa(monkeypatch):
    """The file that says which devices ALSA has: none, at first. PortAudio reads it each time that it starts."""
    # Not tmp_path: a socket's path has to be short.
    with tempfile.TemporaryDirectory() as folder:
        for name, value in pulse.environment(folder).items():
            monkeypatch.setenv(name, value)
        config = Path(folder, "alsa.conf")
        config.write_text("pcm.unused { type hw card 99 }\n")
        yield config


@pytest.fixture
def idle_server(alsa):
    """Behind the devices "default" and "Back Room", but not yet started. "Front Room" lists two channels."""
    server = pulse.Server(alsa.parent)
    device = f'{{ type pulse server "unix:{alsa.parent}/pulse.sock" }}'
    alsa.write_text(f"""
        pcm.!default {device}
        pcm."Back Room" {device}
        pcm."Front Room" {{
            type multi
            slaves.a {{ pcm {{ type mmap_emul slave.pcm {device} }} channels 2 }}
            bindings {{ 0 {{ slave a channel 0 }} 1 {{ slave a channel 1 }} }}
        }}
    """)
    yield server
    server.kill()


@pytest.fixture
def server(idle_server):
    idle_server.start()
    return idle_server
