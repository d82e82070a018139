"""Which device a choice means after a re-scan, and the order in which it takes surround."""

import numpy as np
import pytest

import earful
from support import RATE
from support.driving import add
from support.pulse import wait_until


def plug_in(server, *names):
    """PortAudio lists these in order. ALSA takes what follows a colon for arguments, as in "hw:1,0"."""
    device = f'type pulse server "unix:{server.folder}/pulse.sock"'
    lines = [f'pcm."{name}" {{ {device} }}' for name in [*names, "default"]]
    arguments = "@args [ A B ] @args.A.type string @args.B.type string"
    lines += [
        f'pcm."{stem}" {{ {arguments} {device} }}' for stem in {name.split(":")[0] for name in names if ":" in name}
    ]
    (server.folder / "alsa.conf").write_text("\n".join(lines))


@pytest.mark.parametrize("form", [lambda device: device.index, lambda device: device, lambda _: "head"])
def test_reopen_finds_the_same_device_when_others_have_come(server, form):
    plug_in(server, "Desk", "Headset")
    with earful.Speakers(earful.Engine(), form(earful.devices()[1])) as speakers:
        plug_in(server, "Television", "Headphones", "Desk", "Headset")
        speakers.reopen()
        assert (speakers.device.name, speakers.device.index) == ("Headset", 3)


def test_reopen_does_not_take_another_device_for_one_that_has_gone(server):
    plug_in(server, "Desk", "Headset")
    with earful.Speakers(earful.Engine(), 1) as speakers:
        plug_in(server, "Desk", "Television")
        with pytest.raises(earful.DeviceError, match=r'"Headset" is not there.*"Television"'):
            speakers.reopen()
        plug_in(server, "Headset", "Desk")
        speakers.reopen()
        assert speakers.device.name == "Headset"


@pytest.mark.parametrize("form", [lambda device: device.index, lambda device: device])
def test_a_choice_from_the_list_outlasts_the_rescan_that_reopen_makes(server, form):
    plug_in(server, "Desk", "Headset")
    with earful.Speakers(earful.Engine(), "Desk") as speakers:
        plug_in(server, "Television", "Desk", "Headset")
        speakers.reopen(form(next(device for device in earful.devices() if device.name == "Headset")))
        assert speakers.device.name == "Headset"


def test_a_card_is_found_again_under_a_new_number(server):
    plug_in(server, "Headset: USB (hw:1,0)")
    with earful.Speakers(earful.Engine(), 0) as speakers:
        plug_in(server, "Webcam: USB (hw:1,0)", "Headset: USB (hw:2,0)")
        speakers.reopen()
        assert speakers.device.name == "Headset: USB (hw:2,0)"


@pytest.mark.parametrize("channels", [6, 8])
@pytest.mark.parametrize(
    ("name", "reordered"),
    [("USB Sound Device: Audio (hw:1,0)", False), ("HDA Intel: Analog (hw:0,0)", True), ("USB", True)],
)
def test_only_a_raw_usb_device_is_given_wav_order(idle_server, name, reordered, channels):
    idle_server.start(channels)
    idle_server.record()
    plug_in(idle_server, name)
    levels = np.arange(1, channels + 1) / 16
    engine = earful.Engine(layout={6: "5.1", 8: "7.1"}[channels])
    engine.scene.play(add(engine.scene, np.tile(levels, (RATE, 1)), loop=True))
    engine.scene.update(0)
    with earful.Speakers(engine, name):
        wait_until(lambda: len(idle_server.heard()) > 0)
    # The server takes what it is given for ALSA's order, and records in WAV order.
    assert (
        idle_server.heard()[0].tolist()
        == levels[[0, 1, 2, 3, 4, 5, 6, 7][:channels] if reordered else [0, 1, 4, 5, 2, 3, 6, 7][:channels]].tolist()
    )
