"""A bank that changes while the game plays."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

import earful
from support.banks import EVERYTHING, Game
from support.measure import amplitude, assert_silent, assert_smooth
from support.signals import noise, sine

HUM = '[sounds.hum]\nfile = "hum.wav"\nloop = true\n'


@pytest.mark.parametrize(
    ("edited", "level"),
    [
        (HUM + "gain = 0.2\n[buses.a]", 0.1),
        (HUM + "bus = 'b'\n[buses.b]\ngain = 0.5", 0.25),
        (HUM + "bus = 'a'\n[buses.a]\ngain_db = -20", 0.05),
        (HUM + "bus = 'a'\n[buses.a]\nmuted = true", 0),
        (HUM + "bus = 'a'\n[buses.a]\nsends = { b = 0.5 }\n[buses.b]", 0.75),
        (HUM + "bus = 'a'\nsends = { b = 0.25 }\n[buses.a]\n[buses.b]", 0.625),
        (HUM + "bus = 'a'\n[buses.a]\neffects = [{ type = 'echo', wet = 0, dry = 0.5 }]", 0.25),
        (HUM.replace("hum.wav", "soft.wav") + "bus = 'a'\n[buses.a]", 0.125),
        (HUM + "storage = 'float32'\nbus = 'a'\n[buses.a]", 0.5),
    ],
)
def test_a_playing_emitter_takes_an_edit_and_its_undoing_with_no_click(studio, edited, level):
    studio.record("soft.wav", -0.125 * sine(50, 9600))
    first = HUM + "bus = 'a'\n[buses.a]"
    game = Game(studio.write(first), "hum")
    handle = game.bank["hum"]
    for text, expected in ((edited, level), (first, 0.5)):
        game.run(1 / 240)  # to a crest
        studio.write(text)
        game.bank.reload()
        assert game.level() == approx(expected, abs=1e-3)
    assert game.bank["hum"] == handle and game.emitters[0].info().state != "ended"
    assert [bus.name for bus in game.scene.buses()] == ["master", "a"]
    assert_smooth(*game.heard, level=1)


@pytest.mark.parametrize("storage", ["int16", "streamed"])
def test_a_sound_file_that_is_saved_again_is_heard(studio, storage):
    game = Game(studio.write(HUM + f"storage = '{storage}'"), "hum")
    stamp = os.stat(studio.folder / "hum.wav")
    path = studio.record("hum.wav", 0.25 * sine(50, 9600))
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))  # as if within one tick of the file system's clock
    assert game.bank.changed()
    game.bank.reload()
    assert not game.bank.changed()
    assert game.level() == approx(0.25, abs=1e-3)
    assert_smooth(*game.heard, level=1)


def test_a_blend_a_scatter_a_snapshot_and_a_duck_follow_edits(studio):
    studio.record("tick.wav", np.zeros(48))
    text = (
        HUM
        + """bus = 'a'
        [buses.a]
        [buses.b]
        [sounds.tick]
        file = 'tick.wav'
        [sounds.voice]
        file = 'tick.wav'
        loop = true
        bus = 'b'
        [blends.mix]
        layers = [{ sound = 'hum', parameter = 'x', gain = [[0, 1.0]] }]
        [scatters.ticks]
        sound = 'tick'
        interval = [100, 100]
        [snapshots.soft]
        a = { gain = 0.5 }
        [[ducks]]
        target = 'a'
        by = 'b'
        depth_db = 0
        release = 0.05
        """
    )
    game = Game(studio.write(text), "mix", "voice")
    soft = game.scene.snapshot("soft")
    soft.fade_to(1, 0)
    assert game.level() == approx(0.25, abs=1e-3)
    for old, new, level in (
        ("1.0]]", "0.8]]", 0.2),
        ("gain = 0.5", "gain = 0.25", 0.1),
        ("depth_db = 0", "depth_db = -20", 0.01),
    ):
        studio.edit(old, new)
        game.bank.reload()
        assert game.level() == approx(level, abs=1e-3)
    assert soft.weight == 1
    ticks = game.bank["ticks"]
    studio.write(text[: text.index("[snapshots")].replace("100, 100", "0.1, 0.1"))
    game.bank.reload()
    assert game.level() == approx(0.5, abs=1e-3)
    assert_smooth(*game.heard, level=1)
    game.scene.play(ticks)
    endings = []
    game.engine.run(0.56, lambda _: endings.extend(game.scene.endings()))
    assert len(endings) == 5


def test_what_did_not_change_keeps_its_bits_over_1000_reloads(kept):
    kept.path.write_text(kept.path.read_text("utf-8") + "[sounds.idle]\nfile = 'hum.wav'\npriority = 0\n", "utf-8")
    still, edited = Game(kept.path, *EVERYTHING), Game(kept.path, *EVERYTHING)
    for count in range(1000):
        kept.edit(
            f"priority = {count}\n" if count != 5 else "wav'\npriority = 5\n",
            f"priority = {count + 1}\n" if count != 5 else "wav'\npriority = 6\n",
        )
        if count % 100 == 0:
            os.utime(kept.folder / "Außen welt" / "wind.wav")
        edited.bank.reload()
        if count % 10 == 0:
            for game in (still, edited):
                game.scene.play(game.bank["pistol"])
                game.run(1 / 60)
    assert np.array_equal(np.concatenate(edited.heard), np.concatenate(still.heard))
    assert edited.heard[-1].std() > 0.01


def test_an_edited_reverb_keeps_its_tail_and_what_the_game_set(studio):
    studio.record("bang.wav", 0.5 * noise(480))
    text = "[buses.hall]\neffects = [{ type = 'reverb', decay = 3 }]\n[sounds.bang]\nfile = 'bang.wav'\nbus = 'hall'"
    by_bank, by_call = Game(studio.write(text), "bang"), Game(studio.path, "bang")
    for game in (by_bank, by_call):
        game.scene.bus("hall").gain = game.scene.bus("hall").effects[0].wet = 0.5
    studio.edit("decay = 3", "decay = 5")
    by_bank.bank.reload()
    by_call.scene.bus("hall").effects[0].decay = 5
    assert by_call.run().std() > 1e-4
    assert np.array_equal(by_bank.run(), by_call.heard[-1])


def test_a_removed_sound_ends_and_a_new_one_plays(studio):
    game = Game(studio.write(HUM), "hum")
    old = game.bank["hum"]
    studio.edit("sounds.hum", "sounds.drone")
    game.bank.reload()
    assert_silent(game.run()[-4800:])
    assert old not in game.scene and game.bank.names == ["drone"]
    game.scene.play(game.bank["drone"])
    assert game.level() == approx(0.5, abs=1e-3)


def test_a_send_can_be_turned_round(studio):
    game = Game(studio.write(HUM + "bus = 'b'\n[buses.a]\nsends.b = 1\n[buses.b]"), "hum")
    studio.edit("sends.b = 1\n[buses.b]", "[buses.b]\nsends.a = 0.5")
    game.bank.reload()
    assert game.level() == approx(0.75, abs=1e-3)


def test_changed_sees_new_takes_but_not_other_files(studio):
    studio.record("step_1.wav", np.zeros(10))
    bank = studio.open("[sounds.step]\nfiles = ['step_*.wav']")
    studio.record("mix.wav", np.zeros(10))
    assert not bank.changed()
    studio.record("step_2.wav", np.zeros(10))
    assert not bank.changed(quiet_for=0.01)
    time.sleep(0.02)
    assert bank.changed(quiet_for=0.01) and bank.changed()
    bank.reload()
    assert len(bank.entry("step").takes) == 2


def test_another_thread_does_all_the_reading(studio):
    engine = earful.Engine(layout="mono")
    with ThreadPoolExecutor() as pool:
        bank = earful.Bank(engine.scene, pool.submit(earful.PreparedBank, studio.write(HUM)).result())
        engine.scene.play(bank["hum"])
        studio.record("hum.wav", 0.25 * sine(50, 9600))
        prepared = pool.submit(bank.prepare).result()
    shutil.rmtree(studio.folder)
    assert amplitude(engine.run(0.1)[:, 0], 50) == approx(0.5, abs=1e-3)
    bank.reload(prepared)
    assert amplitude(engine.run(0.2)[-4800:, 0], 50) == approx(0.25, abs=1e-3)


def test_a_bank_keeps_its_folder_when_the_process_moves(studio, monkeypatch):
    monkeypatch.chdir(studio.folder)
    bank = earful.Bank(earful.Engine().scene, studio.write(HUM).name)
    monkeypatch.chdir(studio.folder.parent)
    assert not bank.changed()
    bank.reload()
