"""Which clip a play picks, where it starts, and whose draws it uses."""

import numpy as np
import pytest

import earful
from earful import Clip, Layer
from support import RATE, signals
from support.driving import TICK, add, add_dc, advance, ticks
from support.measure import assert_close


def add_takes(scene, count=5, **options):
    return scene.add_sound([Clip([take + 1.0], RATE) for take in range(count)], **options)


def played(engine, sound, count, before_each=lambda: None):
    def play(tick):
        before_each()
        engine.scene.play(sound)

    return ticks(engine, count, play)[::TICK, 0]


def test_a_sequence_goes_round_in_order(mono):
    assert played(mono, add_takes(mono.scene, 3, pick="sequence"), 7).tolist() == [1, 2, 3, 1, 2, 3, 1]


@pytest.mark.parametrize("count", [2, 5, 256])
def test_a_shuffle_plays_each_clip_once_a_round_and_none_twice_running(mono, count):
    rounds = played(mono, add_takes(mono.scene, count, pick="shuffle"), 512 // count * count).reshape(-1, count)
    assert (np.sort(rounds) == np.arange(1, count + 1)).all()
    assert np.diff(rounds.ravel()).all()
    assert len({tuple(order) for order in rounds}) > (len(rounds) / 3 if count > 2 else 0)


@pytest.mark.parametrize("pick", ["random", "shuffle", "sequence"])
def test_a_sound_that_is_given_fewer_clips_picks_among_those(mono, pick):
    sound = add_takes(mono.scene, 9, pick=pick)
    played(mono, sound, 7)
    mono.scene.update_sound(sound, [Clip([1.0], RATE), Clip([2.0], RATE)])
    assert sorted(played(mono, sound, 6)) == [1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize("options", [{"name": "step"}, {"pick": "shuffle"}])
def test_a_named_or_shuffled_sound_draws_alike_whatever_else_plays(make_engine, options):
    def run(crowded):
        engine = make_engine(layout="mono")
        sound = add_takes(engine.scene, gain_variation_db=3, **options)
        other = add_takes(engine.scene, gain=0)
        return played(engine, sound, 20, lambda: crowded and engine.scene.play(other)).tolist()

    assert run(True) == run(False)


def test_two_names_draw_differently(mono):
    first, second = (played(mono, add_takes(mono.scene, name=name), 20).tolist() for name in "ab")
    assert first != second


def test_random_starts_are_even_over_the_loop(scene):
    sound = add(scene, np.ones(3000), loop=True, loop_region=(1000, 2000), random_start=True)
    starts = np.sort([scene.play(sound).info().cursor_frames for _ in range(1000)])
    assert_close(starts, np.linspace(1000, 2000, 1000), 70)  # Kolmogorov-Smirnov at 0.01%
    assert scene.play(sound, offset_frames=5).info().cursor_frames == 5


def test_a_random_start_fades_in(mono):
    mono.scene.play(add_dc(mono.scene, random_start=True))
    output = advance(mono)[:, 0]
    assert np.abs(np.diff(output, prepend=0)).max() < 0.005
    assert output[-1] == 1


def test_layers_of_one_length_start_at_the_same_random_time(engine, scene):
    ramp = signals.counter(RATE) / RATE
    layers = [add(scene, np.outer(ramp, side), loop=True, random_start=True) for side in ([1, 0], [0, 1])]
    scene.play(scene.add_blend([Layer(sound) for sound in layers]))
    left, right = advance(engine)[-1]
    assert left == right > 2 * TICK / RATE


def test_a_streamed_file_starts_at_random_as_its_clip_does(make_engine, tmp_path):
    earful.save(tmp_path / "ramp.wav", signals.counter(RATE) / RATE, RATE)

    def run(source):
        engine = make_engine(layout="mono")
        engine.scene.play(engine.scene.add_sound(source(tmp_path / "ramp.wav"), loop=True, random_start=True, name="a"))
        return ticks(engine, 4)

    assert_close(run(earful.StreamedFile), run(earful.load))


def test_bad_choices_are_refused_by_name(scene):
    with pytest.raises(ValueError, match="pick"):
        add_takes(scene, pick="loudest")
    with pytest.raises(ValueError, match="random_start"):
        scene.add_sound(earful.Stream(), random_start=True)
