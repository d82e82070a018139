"""Where the channels of a clip go."""

import numpy as np
import pytest

from support import reference, signals
from support.driving import add, advance
from support.measure import assert_close
from support.reference import CENTRE as H
from support.reference import LAYOUTS, SPEAKERS

# (clip's channels, layout): for each channel of the clip, its gain in each speaker.
ROUTES = {
    (1, "mono"): [{0: 1}],
    (1, "stereo"): [{0: H, 1: H}],
    (1, "quad"): [{0: H, 1: H}],
    (1, "5.1"): [{2: 1}],
    (1, "7.1"): [{2: 1}],
    (2, "mono"): [{0: 0.5}, {0: 0.5}],
    (2, "stereo"): [{0: 1}, {1: 1}],
    (2, "quad"): [{0: 1}, {1: 1}],
    (2, "7.1"): [{0: 1}, {1: 1}],
    (3, "stereo"): [{0: 1}, {1: 1}, {0: H, 1: H}],
    (4, "stereo"): [{0: 1}, {1: 1}, {0: H}, {1: H}],
    (4, "quad"): [{0: 1}, {1: 1}, {2: 1}, {3: 1}],
    (4, "5.1"): [{0: 1}, {1: 1}, {4: 1}, {5: 1}],
    (4, "7.1"): [{0: 1}, {1: 1}, {4: 1}, {5: 1}],
    (6, "stereo"): [{0: 1}, {1: 1}, {0: H, 1: H}, {}, {0: H}, {1: H}],
    (6, "quad"): [{0: 1}, {1: 1}, {0: H, 1: H}, {}, {2: 1}, {3: 1}],
    (6, "5.1"): [{channel: 1} for channel in range(6)],
    (6, "7.1"): [{channel: 1} for channel in range(6)],
    (8, "stereo"): [{0: 1}, {1: 1}, {0: H, 1: H}, {}, {0: H}, {1: H}, {0: H}, {1: H}],
    (8, "5.1"): [*({channel: 1} for channel in range(6)), {4: 1}, {5: 1}],
    (8, "7.1"): [{channel: 1} for channel in range(8)],
}


@pytest.mark.parametrize(("channels", "layout"), ROUTES)
def test_without_a_position_channels_go_to_their_speakers_or_fold_down(make_engine, channels, layout):
    engine, samples = make_engine(layout=layout), signals.noise((512, channels))
    engine.scene.set_listener((100, 0, 0), yaw=70)
    engine.scene.play(add(engine.scene, samples))
    matrix = [[route.get(speaker, 0) for speaker in range(len(SPEAKERS[layout]))] for route in ROUTES[channels, layout]]
    assert_close(advance(engine), samples @ np.array(matrix))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("channels", range(1, 9))
def test_no_channel_but_the_lfe_is_ever_lost(make_engine, layout, channels):
    engine = make_engine(layout=layout)
    engine.scene.play(add(engine.scene, np.eye(channels)))
    power = (advance(engine)[:channels] ** 2).sum(axis=1)
    assert (np.delete(power, 3) if channels >= 6 else power).min() > 0.05


@pytest.mark.parametrize("channels", range(2, 9))
@pytest.mark.parametrize("pitch", [1, 0.8])
def test_with_a_position_a_clip_is_the_mean_of_its_channels_without_the_lfe(make_engine, channels, pitch):
    engine, samples = make_engine(resampler="linear"), signals.noise((600, channels))
    engine.scene.play(add(engine.scene, samples), reference.at_azimuth(30, 2), pitch=pitch)
    mono = (np.delete(samples, 3, axis=1) if channels >= 6 else samples).mean(axis=1)
    heard = reference.interpolate(mono, np.float32(pitch), 512, "linear")
    assert_close(advance(engine), np.outer(heard, reference.stereo(0.5) / 2), 1e-5)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("voices", [1, 3, 8, 17, 64])
def test_the_mix_is_the_sum_of_its_voices(make_engine, layout, voices):
    engine, samples = make_engine(layout=layout), signals.noise((voices, 512))
    positions = np.random.default_rng(voices).uniform(2, 9, (voices, 3)) * np.sign(signals.noise((voices, 3), 1))
    for clip, position in zip(samples, positions, strict=True):
        engine.scene.play(add(engine.scene, clip), position)
    gains = np.array([reference.pan(position, layout) / np.linalg.norm(position) for position in positions])
    assert_close(advance(engine), samples.T @ gains, 1e-5)
