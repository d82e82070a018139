import os

import pytest


@pytest.fixture(scope="session")
def no_sound_card(tmp_path_factory):
    """The environment of a child process that finds no sound device, whatever this machine has."""
    folder = tmp_path_factory.mktemp("sound")
    (folder / "alsa.conf").write_text("pcm.unused { type hw card 99 }\n")
    return os.environ | {
        "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
        "PULSE_SERVER": f"unix:{folder}/none",
        "JACK_DEFAULT_SERVER": "earful-test",
        "JACK_NO_START_SERVER": "1",
    }
