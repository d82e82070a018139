"""Banks that share a scene, and banks in packs."""

import gc
import io
from pathlib import PurePosixPath

import numpy as np
import pytest
from pytest import approx

import earful
from support.measure import amplitude, assert_silent
from support.signals import sine

GAME = (
    "[buses.world]\ngain = 0.5\n[buses.master]\ngain = 0.5\n[sounds.hum]\nfile = 'hum.wav'\nloop = true\nbus = 'world'"
)
LEVEL = "[buses.cave]\nparent = 'world'\n[sounds.echo]\nfile = 'hum.wav'\nloop = true\nbus = 'cave'"


@pytest.fixture
def engine():
    return earful.Engine(layout="mono")


def level_of(engine):
    return amplitude(engine.run(0.2)[-4800:, 0], 50)


def test_a_level_uses_the_games_buses_and_sounds_and_leaves_nothing(studio, engine):
    scene = engine.scene
    with studio.open(GAME, engine) as game:
        for _ in range(3):
            with earful.Bank(
                scene, studio.write(LEVEL + "\n[blends.b]\nlayers = [{sound = 'hum'}]", "level.toml")
            ) as level:
                scene.play(level["echo"])
                assert level_of(engine) == approx(0.125, abs=1e-3)
            assert_silent(engine.run(0.1)[-100:])
            assert ([bus.name for bus in scene.buses()], scene.sounds()) == (["master", "world"], [game["hum"]])
    assert (len(scene.buses()), scene.sounds(), scene.master_bus.gain) == (1, [], 1)
    assert game.closed and game.names == [] and not game.changed()
    with pytest.raises(RuntimeError, match="closed"):
        game.reload()


def test_a_bus_that_another_bank_uses_outlives_its_own(studio, engine):
    game = studio.open(GAME, engine)
    level = earful.Bank(engine.scene, studio.write(LEVEL, "level.toml"))
    engine.scene.play(level["echo"])
    game.close()
    assert "'world' stays" in game.warnings[0]
    assert level_of(engine) == approx(0.5, abs=1e-3)
    level.reload()
    studio.open(GAME, engine)
    assert level_of(engine) == approx(0.125, abs=1e-3)


def test_names_and_effects_that_are_taken_are_mistakes(studio, engine):
    text = GAME + "\n[buses.hall]\neffects = [{ type = 'reverb' }]\n[snapshots.s]"
    studio.open(text, engine)
    mistakes = studio.mistakes(text, engine)
    assert [each.key for each in mistakes if "another bank" in each.cause] == [
        "sounds.hum",
        "buses.hall",
        "snapshots.s",
    ]


def test_a_bank_that_is_dropped_leaves_its_sounds(studio, engine):
    engine.scene.play(studio.open(GAME, engine)["hum"])
    gc.collect()
    assert level_of(engine) == approx(0.125, abs=1e-3)


def test_a_backend_refuses_effects_by_their_line_and_nothing_stays(studio):
    engine = earful.Engine(backend=earful.SilentBackend())
    (mistake,) = studio.mistakes(GAME + "\n[buses.hall]\neffects = [{ type = 'reverb' }]", engine)
    assert (mistake.line, mistake.key, "Backend" in mistake.cause) == (10, "buses.hall", True)
    assert (len(engine.scene.buses()), engine.scene.master_bus.gain) == (1, 1)


@pytest.mark.parametrize("stamped", [False, True])
@pytest.mark.parametrize("storage", ["int16", "streamed"])
def test_files_come_through_a_reader(studio, engine, storage, stamped):
    text = f"version = 1\n[sounds.a]\nfile = '../sfx/a*.wav'\nloop = true\nstorage = '{storage}'"
    pack = {
        "audio/game.toml": text.encode(),
        "sfx/a1.wav": (studio.folder / "hum.wav").read_bytes(),
    }
    bank = earful.Bank(
        engine.scene,
        "audio/game.toml",
        open_file=lambda path: io.BytesIO(pack[path]),
        list_folder=lambda folder: {".": ["audio", "sfx"], "audio": ["game.toml"], "sfx": ["a1.wav"]}[folder],
        stamp_file=pack.get if stamped else None,
    )
    engine.scene.play(bank["a"])
    assert level_of(engine) == approx(0.5, abs=1e-3) and not bank.changed()
    pack["sfx/a1.wav"] = studio.record("hum.wav", 0.25 * sine(50, 9600)).read_bytes()
    assert bank.changed()
    bank.reload()
    assert level_of(engine) == approx(0.25, abs=1e-3)


def test_what_a_pack_cannot_do_is_a_mistake(engine):
    pack = {"game.toml": b"version = 1\n[sounds.a]\nfile = 'a*.wav'\n[sounds.b]\nfile = 'b.wav'"}
    with pytest.raises(earful.BankError) as raised:
        earful.Bank(engine.scene, "game.toml", open_file=pack.__getitem__)
    wildcard, missing = raised.value.mistakes
    assert "cannot be listed" in wildcard.cause and "KeyError('b.wav')" in missing.cause


def test_progress_is_told_and_can_call_the_reading_off(studio, engine):
    studio.record("hum2.wav", np.zeros(10))
    told = []
    studio.open("[sounds.a]\nfiles = 'hum*.wav'", on_progress=lambda *both: told.append(both))
    assert told == [(1, 2), (2, 2)]
    with pytest.raises(ZeroDivisionError):
        studio.open(GAME, engine, on_progress=lambda *_: 1 / 0)
    assert engine.scene.sounds() == []


def test_a_duck_and_a_send_have_one_owner(studio, engine):
    text = "[buses.a]\nsends = { b = 0.5 }\n[buses.b]\n[[ducks]]\ntarget = 'a'\nby = 'b'\n"
    game = earful.Bank(engine.scene, studio.write(text, "first.toml"))
    mistakes = studio.mistakes(text, engine)
    assert [each.key for each in mistakes if "another bank" in each.cause] == ["buses.a.sends.b", "ducks[0]"]
    game.reload()
    game.close()
    studio.open(text, engine)


def test_a_bus_stays_for_anothers_effects_sends_and_emitters(studio, engine):
    scene = engine.scene
    game = studio.open("[buses.a]\n[buses.b]\n[buses.c]\n[buses.d]\n[sounds.own]\nfile = 'hum.wav'", engine)
    level = "[buses.a]\neffects = [{ type = 'echo' }]\n[buses.b]\nsends = { e = 1 }\n[buses.e]"
    earful.Bank(scene, studio.write(level, "level.toml"))
    scene.play(scene.add_sound(earful.load(studio.folder / "hum.wav"), loop=True), bus=scene.bus("c"))
    scene.play(game["own"], bus=scene.bus("d"))
    game.close()
    assert [bus.name for bus in scene.buses()] == ["master", "a", "b", "c", "e"]
    assert level_of(engine) == approx(0.5, abs=1e-3)


def test_what_is_wrong_with_anothers_sounds_is_told_at_once(studio, engine):
    earful.Bank(engine.scene, studio.write(GAME + "\n[blends.mix]\nlayers = [{ sound = 'hum' }]", "first.toml"))
    mistakes = studio.mistakes(
        """
        [blends.nested]
        layers = [{ sound = 'mix' }]
        [blends.fine]
        layers = [{ sound = 'hum' }]
        [scatters.a]
        sound = 'hum'
        [scatters.b]
        sound = 'fine'
        """,
        engine,
    )
    assert [each.key for each in mistakes] == ["blends.nested.layers[0].sound", "scatters.a.sound", "scatters.b.sound"]


@pytest.mark.parametrize("spawned", ["drip", "mix"])
def test_a_sound_that_becomes_a_loop_does_not_pile_up_under_anothers_scatter(studio, engine, spawned):
    game = studio.open("[sounds.drip]\nfile = 'hum.wav'\n[blends.mix]\nlayers = [{ sound = 'drip' }]", engine)
    level = f"[scatters.drips]\nsound = '{spawned}'\ninterval = [0.1, 0.1]"
    level = earful.Bank(engine.scene, studio.write(level, "level.toml"))
    studio.edit("hum.wav'", "hum.wav'\nloop = true")
    game.reload()
    engine.scene.play(level["drips"])
    assert engine.run(3).std() > 0.01
    assert engine.scene.stats().emitters <= 1 + 4  # each lasts 0.2 s, and one may be waiting and one ending


def test_a_pack_need_not_list_its_folders(studio, engine):
    pack = {"game.toml": b"version = 1\n[sounds.a]\nfile = 'sfx/guns/a*.wav'\n[sounds.b]\nfile = 'sfx/guns/a.wav'"}
    pack["sfx/guns/a.wav"] = (studio.folder / "hum.wav").read_bytes()
    bank = earful.Bank(
        engine.scene,
        "game.toml",
        open_file=pack.__getitem__,
        list_folder=lambda folder: [path.name for path in map(PurePosixPath, pack) if str(path.parent) == folder],
    )
    assert [bank.entry(name).takes[0].file for name in bank] == ["sfx/guns/a.wav"] * 2


def test_a_duck_that_was_removed_while_it_held_its_bus_down_is_free_for_a_bank(mono, tmp_path):
    scene = mono.scene
    music, speech = scene.add_bus("music"), scene.add_bus("speech")
    scene.duck(music, by=speech, attack=0)
    scene.play(scene.add_sound(earful.Clip([0.5], 48000), loop=True, bus=speech))
    scene.update(0.01)
    assert music.duck_gain < 1 and scene.remove_duck(music, by=speech)
    path = tmp_path / "ducks.toml"
    path.write_text('version = 1\n[[ducks]]\ntarget = "music"\nby = "speech"\ndepth_db = -40\n')
    earful.Bank(scene, path)
    scene.update(0.01)
    assert music.duck_gain == pytest.approx(0.01)
