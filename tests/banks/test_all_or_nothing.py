"""A reload that fails cannot be heard."""

import numpy as np
import pytest

import earful
from support.banks import EVERYTHING, Game
from support.signals import noise


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda kept: kept.edit("pitch = 0.75", "pitch = 75"), "not 75"),
        (lambda kept: kept.edit('parent = "world"', 'parent = "hall"'), "cannot change its parent"),
        (lambda kept: kept.edit('storage = "streamed"', ""), "'theme' was streamed"),
        (lambda kept: cut(kept.path, 0), "version"),
        (lambda kept: cut(kept.path, kept.path.read_bytes().index(b"priority = 5") + 6), "half saved"),
        (lambda kept: cut(kept.path, kept.path.read_bytes().index(b"cutoff_hz = 9000") + 15), "half saved"),
        (lambda kept: cut(kept.folder / "guns/pistol_2.wav", 1000), "half saved"),
        (lambda kept: cut(kept.folder / "guns/pistol_2.wav", 0), "pistol_2.wav"),
        (lambda kept: (kept.folder / "guns/pistol_10.wav").unlink(), "no 'pistol_10.wav'"),
        (lambda kept: kept.path.unlink(), "cannot be read"),
    ],
)
def test_a_mistake_or_a_half_saved_file_leaves_the_old_bank_playing(kept, spoil, words):
    still, game = Game(kept.path, *EVERYTHING), Game(kept.path, *EVERYTHING)
    spoil(kept)
    if "half" not in words and kept.path.exists() and kept.path.stat().st_size:
        kept.edit("gain_db = -2", "gain_db = -20")  # a good edit beside it is not taken either
    assert game.bank.changed()
    with pytest.raises(earful.BankError, match=words):
        game.bank.reload()
    assert not game.bank.changed()
    assert np.array_equal(game.run(), still.run())
    assert game.bank.names == still.bank.names


def test_a_text_that_was_edited_and_then_broken_off_is_refused(kept):
    game = Game(kept.path)
    kept.edit("gain_db = -2", "gain_db = -20")
    cut(kept.path, kept.path.read_bytes().index(b"pitch = 0.75") + 11)
    with pytest.raises(earful.BankError, match="half saved"):
        game.bank.reload()


@pytest.mark.parametrize("ending", ["gain = 0.5", "gain = 0.55\n[sounds.b]\nlike = 'a'\ngain = 0.5", "gain = 0.55"])
def test_a_whole_text_needs_no_line_end(studio, ending):
    start = "[sounds.a]\nfile = 'hum.wav'\n"
    bank = studio.open(start + "gain = 0.55\n")
    studio.write(start + ending)
    bank.reload()
    assert bank.entry(bank.names[-1]).gain == pytest.approx(float(ending.rpartition("=")[2]))


@pytest.mark.parametrize("storage", ["int16", "streamed"])
@pytest.mark.parametrize("suffix", ["wav", "rf64", "w64", "aiff", "caf", "flac", "ogg", "opus", "mp3"])
def test_a_half_saved_sound_file_of_any_format_is_refused(studio, suffix, storage):
    path = studio.folder / f"a.{suffix}"
    earful.save(path, 0.2 * noise(144_000), 48000)
    bank = studio.open(f"[sounds.a]\nfile = '{path.name}'\nstorage = '{storage}'")
    whole = path.read_bytes()
    for size in (30, len(whole) // 2, len(whole) * 9 // 10):
        path.write_bytes(whole[:size])
        with pytest.raises(earful.BankError, match=path.name):
            bank.reload()
    path.write_bytes(whole)
    bank.reload()


GOOD_EDITS = (
    ("gain_db = -2", "gain_db = -20"),
    ("slap = 0.2", "slap = 0.9"),
    ("depth_db = -9", "depth_db = -1"),
    ("gain_db = 3", "gain_db = 9"),
    ("spread = 0.4", "gain = 3"),
    ("metered = true", ""),
    ('{ kind = "high_pass"', '{ kind = "low_pass"'),
    ("sends = { hall = 0.4 }", "sends = { music = 1 }"),
    ("loop_region = [100, 2000]", "loop_region = [100, 500]"),
    ('storage = "int16"\nloop = true', "loop = false"),
    ('"hum.wav"\nstorage = "streamed"', '"Außen welt/wind.wav"\nstorage = "streamed"'),
    ('sound = "hum"', 'sound = "probe"'),
    ("[scatters.drips]", "[buses.new]\n[sounds.new]\nlike = 'hum'\n[scatters.drips]"),
)
SILENCE = earful.Clip([0.0], 48000)


def loop_in_a_blend(scene):
    scene.add_blend([earful.Layer(scene.add_sound(SILENCE, loop=True))], name="the game's")


def fill_buffers(scene):
    scene.add_bus("plain")
    for index in range(256 - sum(bus.buffered for bus in scene.buses())):
        scene.add_bus(f"filler {index}").reserve_buffer()


def fill_buses(scene):
    for index in range(4095 - len(scene.buses())):
        scene.add_bus(f"filler {index}")


def fill_snapshots(scene):
    for index in range(1023):
        scene.add_snapshot(f"filler {index}", {})


def fill_sounds(scene):
    for _ in range(65534 - len(scene.sounds())):
        scene.add_sound(SILENCE)


def fill_pool(scene):
    hum = scene.add_sound(SILENCE, loop=True)
    while scene.play(hum).info().state != "ended":
        pass


@pytest.mark.parametrize(
    ("crowd", "last_straw", "words"),
    [
        (loop_in_a_blend, '[scatters.bad]\nsound = "the game\'s"', r"scatters\.bad: .*loops"),
        (fill_buffers, "[sounds.probe.sends]\nplain = 1", r"sounds\.probe\.sends\.plain: .*256"),
        (fill_buses, "[buses.bad]", r"buses\.bad: .*4096"),
        (fill_snapshots, "[snapshots.bad]", r"snapshots\.bad: .*1024"),
        (fill_sounds, "[scatters.bad]\nsound = 'drip'", r"scatters\.bad: .*65535"),
        (fill_pool, "", r"blends\.engine: .*max_emitters"),
    ],
)
def test_what_the_scene_itself_refuses_is_undone(kept, crowd, last_straw, words):
    still, game = Game(kept.path, *EVERYTHING), Game(kept.path, *EVERYTHING)
    for each in (still, game):
        crowd(each.scene)
    for old, new in (*GOOD_EDITS, ("[[ducks]]", last_straw + "\n[[ducks]]")):
        kept.edit(old, new)
    with pytest.raises(earful.BankError, match=words):
        game.bank.reload()
    for each in (still, game):
        each.scene.snapshot("underwater").fade_to(0.5, 0)
        each.scene.play(each.bank["pistol"])
    assert np.array_equal(game.run(), still.run())
    assert (len(game.scene.buses()), len(game.scene.sounds())) == (len(still.scene.buses()), len(still.scene.sounds()))


def test_a_loop_can_become_a_one_shot_and_be_scattered_in_one_save(studio):
    bank = studio.open("[sounds.a]\nfile = 'hum.wav'\nloop = true\n[blends.b]\nlayers = [{ sound = 'a' }]")
    studio.edit("loop = true", "[scatters.s]\nsound = 'a'\n[scatters.t]\nsound = 'b'")
    bank.reload()
    assert bank.names == ["a", "b", "s", "t"]
