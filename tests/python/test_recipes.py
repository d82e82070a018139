"""Each recipe of the manual does what its text says, in the rendered sound."""

from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from support import manual
from support.measure import amplitude, db, frequency, rms, sounding
from support.signals import RATE

CENTRE = 0.5**0.5
TONE = 0.25


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    manual.write_sounds(folder)
    return folder


@pytest.fixture
def cook(folder, monkeypatch):
    """Runs the page's opening and the named recipes, and gives what they define."""
    monkeypatch.chdir(folder)
    opening, *recipes = (manual.ROOT / "docs/recipes.md").read_text("utf-8").split("\n## ")
    by_title = {recipe.partition("\n")[0]: recipe for recipe in recipes}
    names = {}

    def cook(*titles):
        exec(manual.python_of("\n".join([opening, *(by_title[title] for title in titles)])), names)
        return SimpleNamespace(**names)

    yield cook
    assert names["scene"].stats().refused == 0


def between(audio, start, end):
    return audio[round(start * RATE) : round(end * RATE), 0]


def test_every_round_of_a_long_burst_is_heard_on_time(cook):
    game = cook("Weapons")
    game.hall.muted = True
    game.fire((0, 0, -5), rounds=20)
    audio = game.engine.run(1.6, update_rate=47)
    first = sounding(audio)[0] / RATE
    for start in first + 0.075 * np.arange(1, 20):
        assert db(rms(between(audio, start, start + 0.002)) / rms(between(audio, start - 0.002, start))) > 6


@pytest.mark.parametrize(("metres", "boom"), [(10, 0), (100, TONE * CENTRE * 20 / 100)])
def test_only_a_far_shot_booms(cook, metres, boom):
    game = cook("Weapons")
    game.fire((0, 0, -metres))
    assert amplitude(between(game.engine.run(1), 0.1, 0.9), 60) == approx(boom, abs=5e-4)


def test_footsteps_differ_and_far_ones_take_no_voice(cook):
    game = cook("Footsteps")
    levels = set()
    for _ in range(6):
        game.own_step("stone")
        left, right = rms(game.engine.run(0.6))
        assert left == approx(right, rel=1e-4)
        assert left > 0.01
        levels.add(left)
    assert len(levels) == 6

    game.step("grass", (31, 0, 0))
    assert not game.engine.run(0.1).any()
    assert game.scene.stats().emitters == 0


def test_a_line_ducks_the_music_cuts_off_the_last_and_reports_its_end(cook):
    game = cook("Dialogue", "Music changes", "Footsteps")
    game.say(1, (0, 0, -2))
    game.engine.run(0.4)
    game.say(2, (0, 0, -2))
    game.step("stone", (0, 0, -20))
    finished = []
    audio = between(game.engine.run(1.5, lambda t: finished.extend(game.finished_lines())), 0.2, 0.8)
    assert amplitude(audio, 500) < 1e-3
    assert amplitude(audio, 700) == approx(TONE * CENTRE, rel=0.05)
    assert db(amplitude(audio, 220) / (TONE * CENTRE)) == approx(-12, abs=0.3)
    assert finished == [2]


def test_music_changes_on_the_bar_line_with_no_dip(cook):
    game = cook("Music changes")
    before = game.engine.run(1)
    game.change_to(game.battle)
    audio = np.concatenate([before, game.engine.run(2)])
    assert amplitude(between(audio, 2.1, 2.2), 330) < 1e-3
    assert amplitude(between(audio, 2.2, 2.3), 330) > 0.02
    assert amplitude(between(audio, 2.8, 2.9), 220) < 1e-3
    for start in np.arange(2.0, 2.8, 0.1):
        assert db(rms(between(audio, start, start + 0.1)) / (TONE / 2)) == approx(0, abs=0.5)


def test_a_change_of_music_that_is_taken_back_is_never_heard(cook):
    game = cook("Music changes")
    game.engine.run(0.5)
    game.change_to(game.battle)
    game.engine.run(0.5)
    game.change_to(game.calm)
    audio = game.engine.run(2)
    assert amplitude(between(audio, 1.2, 1.7), 330) < 1e-3
    assert amplitude(between(audio, 1.8, 2), 220) == approx(TONE * CENTRE, rel=0.05)


@pytest.mark.parametrize("rpm", [1000, 2300, 6000])
def test_an_engine_follows_its_revs_and_its_speed(cook, rpm):
    game = cook("Vehicles")
    audio = game.engine.run(1, lambda t: game.drive((0, 0, -10), (0, 0, 20), rpm))
    assert frequency(between(audio, 0.5, 1)) == approx(rpm / 10 * 343.3 / (343.3 - 20), rel=1e-3)


def test_ambience_has_birds_and_torches_out_of_step(cook):
    game = cook("Ambience")
    birds = set()
    audio = game.engine.run(9, lambda t: birds.update(bird.id for bird in game.scene.emitters(game.chirp)))
    assert 2 <= len(birds) <= 9
    assert len({torch.info().cursor_frames for torch in game.scene.emitters(game.torch)}) == 10
    assert 0.01 < abs(audio).max() < 1


def test_the_menu_holds_the_world_and_gives_the_music_back(cook):
    game = cook("A pause menu", "Music changes", "Vehicles")
    game.engine.run(0.5)
    game.open_menu()
    paused = between(game.engine.run(1), 0.5, 1)
    game.close_menu()
    resumed = between(game.engine.run(1), 0.5, 1)
    assert amplitude(paused, 100) < 1e-3
    assert amplitude(paused, 220) == approx(0.5 * TONE * CENTRE, rel=0.05)
    assert amplitude(resumed, 100) == approx(0.5 * TONE * CENTRE, rel=0.05)
    assert amplitude(resumed, 220) == approx(TONE * CENTRE, rel=0.05)


def test_a_2d_sound_sweeps_across_with_a_sane_doppler(cook):
    game = cook("2D games")
    game.follow(640, 360)
    game.engine.run(0.1)
    assert game.wasp.info().doppler == approx(1 / (1 - 600 * 400 / 500 / (343.3 * 64)), rel=1e-4)

    audio = game.engine.run(2, lambda t: game.follow(640 + 400 * t, 360))
    balance = [np.diff(db(rms(piece)))[0] for piece in np.split(audio, 20)]
    assert balance[0] > 10 > -10 > balance[-1]
    assert np.all((np.diff(balance) < 0) & (np.diff(balance) > -3))


def test_the_second_player_hears_what_is_beside_him(cook):
    game = cook("Split screen", "Vehicles")
    game.place([((500, 0, 0), 0), ((5, 0, -10), 0)])
    left, right = rms(game.engine.run(1)[RATE // 2 :])
    assert left == approx(TONE * CENTRE, rel=0.01)
    assert right < left / 50

    game.car.stop()
    game.engine.run(0.1)
    game.reward(1)
    left, right = rms(game.engine.run(0.2))
    assert right > 3 * left
