"""What a bank's mistakes say, and the forms in which people type and save one."""

import unicodedata

import numpy as np
import pytest

import earful

HUM = '[sounds.hum]\nfile = "hum.wav"\n'


def test_every_mistake_is_told_at_once_and_the_scene_is_untouched(studio):
    engine = earful.Engine()
    mistakes = studio.mistakes(
        """
        [buses.world]
        sends = { world = 1 }
        [sounds.hum]
        file = "hun.wav"
        gian = 0.5
        pitch = 40
        bus = "wrold"
        loop = yes
        steal = "oldset"
        spread = 0,5
        [blends.both]
        layers = [{ sound = "humm" }]
        """,
        engine,
    )
    expected = [
        (3, "buses.world.sends.world", "cycle: 'world' -> 'world'"),
        (5, "sounds.hum.file", "did you mean 'hum.wav'"),
        (6, "sounds.hum.gian", "did you mean 'gain'"),
        (7, "sounds.hum.pitch", "from 0.0625 to 16, not 40"),
        (8, "sounds.hum.bus", "did you mean 'world'"),
        (9, "sounds.hum.loop", "text needs quotes"),
        (10, "sounds.hum.steal", "did you mean 'oldest'"),
        (11, "sounds.hum.spread", "with a point"),
        (13, "blends.both.layers[0].sound", "did you mean 'hum'"),
    ]
    assert [(each.line, each.key) for each in mistakes] == [each[:2] for each in expected]
    for mistake, (*_, words) in zip(mistakes, expected, strict=True):
        assert words in mistake.cause and mistake.file == studio.path.as_posix()
    assert (len(engine.scene.buses()), engine.scene.sounds()) == (1, [])


def test_the_error_has_a_line_for_each_mistake_and_the_fields_of_the_first(studio):
    with pytest.raises(earful.BankError) as raised:
        studio.open(HUM + "pitch = 0\nspread = 2")
    error = raised.value
    assert str(error).splitlines() == [str(mistake) for mistake in error.mistakes]
    assert str(error).startswith(f"{error.file}:4: sounds.hum.pitch: {error.cause}\n")
    assert (error.line, error.key) == (4, "sounds.hum.pitch")


@pytest.mark.parametrize(
    ("text", "key", "words"),
    [
        ("[sound.hum]", "sound", "did you mean 'sounds'"),
        ("[sounds.hum]", "sounds.hum", "needs 'file' or 'files'"),
        ('[sounds.ui.click]\nfile = "hum.wav"\n[sounds.ui]\nfile = "hum.wav"', "sounds.ui.click", "no key 'click'"),
        (HUM + "volume = 1", "sounds.hum.volume", "it takes"),
        (HUM + 'gain = "0.5"', "sounds.hum.gain", "not the text '0.5'"),
        (HUM + "gain = -3", "sounds.hum.gain", "did you mean 'gain_db'"),
        (HUM + "gain = nan", "sounds.hum.gain", "nan"),
        (HUM + "gain = 1\ngain_db = 0", "sounds.hum.gain_db", "not both"),
        (HUM + "gain = 1\ngain = 2", "sounds.hum.gain", "redefine"),
        (HUM + "gain_db = -3dB", "sounds.hum.gain_db", "no unit"),
        (HUM + "max_instances = 1.5", "sounds.hum.max_instances", "whole number"),
        (HUM + "occlusion_gain = [0, 1]", "sounds.hum.occlusion_gain", "list of points"),
        (HUM + "occlusion_gain = [[1, 1], [0, 1]]", "sounds.hum.occlusion_gain[1]", "must rise"),
        (HUM + "occlusion_gain = [[0, 1],\n[sounds.b]\nlike = 'hum'", "sounds.hum.occlusion_gain", "never closed"),
        (HUM + "rolloff = { min_distance = 5, max_distance = 2 }", "sounds.hum.rolloff", "above min_distance"),
        (HUM + 'rolloff = { model = "linear", silent_at = 9 }', "sounds.hum.rolloff.silent_at", "no key"),
        (HUM + "loop_region = [0, 99999]", "sounds.hum.file", "loop_region"),
        (HUM + "[sounds.b]\nlike = 'hun'", "sounds.b.like", "did you mean 'hum'"),
        (HUM + "bus = 'Tu\u0308r'\n[buses.Tür]", "sounds.hum.bus", "accent's encoding"),
        (HUM + "bus = 'a\u00a0b'\n[buses.'a b']", "sounds.hum.bus", "no-break space"),
        (HUM + "like = 'hum'", "sounds.hum.like", "cycle"),
        (HUM + "pitch = 0\n[sounds.b]\nlike = 'hum'", "sounds.hum.pitch", "not 0"),
        (HUM + "[scatters.hum]\nsound = 'hum'", "scatters.hum", "taken on line 2"),
        (HUM + "loop = true\n[scatters.s]\nsound = 'hum'", "scatters.s.sound", "loops"),
        (HUM + "storage = 'streamed'\n[blends.b]\nlayers = [{sound = 'hum'}]", "blends.b.layers[0].sound", "streamed"),
        (HUM + "[blends.b]\nlayers = [{sound = 'hum', fade_in = [0, 1]}]", "blends.b.layers[0]", "'parameter'"),
        ('[sounds.a]\nfile = "game.toml"', "sounds.a.file", "game.toml"),
        ('[sounds.a]\nfiles = ["step_*.wav"]', "sounds.a.files[0]", "nothing matches"),
        ('[sounds.a]\nfiles = ["hum.wav", "hum.wav"]\nstorage = "streamed"', "sounds.a.files[1]", "one file"),
        ('[sounds.a]\nfile = "*/hum.wav"', "sounds.a.file", "in a folder's name"),
        (HUM + "rolloff = { min_distance = 0 }", "sounds.hum.rolloff.min_distance", "not 0"),
        (HUM + "bus = 'world'\n[buses.world", "buses.world", "never closed"),
        ("[sounds.a]\nfile = hum.wav\n[sounds.b]\nlike = 'a'", "sounds.a.file", "needs quotes"),
        (HUM + "loop = TRUE", "sounds.hum.loop", "lower case"),
        (HUM + "gain_db = \u22123", "sounds.hum.gain_db", "minus as -"),
        (HUM + "gain =\u00a01", "sounds.hum.gain", "no-break space"),
        (HUM + "gain 0.5", "sounds.hum.gain 0.5", "key = value"),
        ("[buses.a]\nparent = 'b'\n[buses.b]\nparent = 'a'", "buses.b.parent", "cycle"),
        ("[buses.a]\nsends = {b = 1}\n[buses.b]\nparent = 'a'", "buses.a.sends.b", "'a' -> 'b' -> 'a'"),
        ("[buses.a]\neffects = [{type = 'revreb'}]", "buses.a.effects[0].type", "did you mean 'reverb'"),
        ("[buses.a]\neffects = [{type = 'echo', decay = 1}]", "buses.a.effects[0].decay", "did you mean 'delay'"),
        ("[buses.a]\n[[ducks]]\ntarget = 'a'\nby = 'master'", "ducks[0].by", "above or below"),
        ("[ducks]\ntarget = 'a'", "ducks", "[[ducks]]"),
        ("[snapshots.s]\ngain = 1", "snapshots.s.gain", "keys are buses"),
        ("[snapshots.s]\nmaster = {effects = [{wet = 1}]}", "snapshots.s.master.effects[0].wet", "has 0"),
        (
            "[buses.a]\neffects = [{type = 'reverb'}]\n[snapshots.s]\na.effects = [{decey = 1}]",
            "snapshots.s.a.effects[0].decey",
            "did you mean 'decay'",
        ),
    ],
)
def test_a_mistake_names_its_key_and_cause(studio, text, key, words):
    mistakes = studio.mistakes(text)
    assert words in mistakes[0].cause + mistakes[-1].cause
    assert {key} >= {each.key for each in mistakes if not each.key.startswith("scatters.hum.")}


def test_a_name_in_a_message_stays_text(studio):
    (mistake,) = studio.mistakes(HUM + 'bus = "a\\u001b[2J\\nb"')
    assert str(mistake).isprintable()


@pytest.mark.parametrize("typed", ["GAME.toml", "gmae.toml"])
def test_a_mistyped_bank_gets_the_right_name(studio, typed):
    studio.write("")
    with pytest.raises(earful.BankError, match=r"did you mean 'game\.toml'"):
        earful.Bank(earful.Engine().scene, studio.folder / typed)


def test_a_missing_bank_is_a_mistake(tmp_path):
    with pytest.raises(earful.BankError, match=r"none\.toml: it cannot be read: No such file"):
        earful.Bank(earful.Engine().scene, tmp_path / "none.toml")


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (b"", "version = 1"),
        (b"version = 2\nnew_key = 1\n[sounds.a]\n", "version 2, which needs a newer earful"),
        (b'version = "1"\n', "must be a number"),
        ("version = 1\n".encode("utf-16"), "UTF-16; save it as UTF-8"),
        ("version = 1\n# Tür\n".encode("cp1252"), "save it as UTF-8"),
        (b"# A bank\rversion = 1\r", "LF or CRLF"),
        (b"version = 1\n" + b"a." * 100_000 + b"a = 1\n", "limit is 16"),
        (b"version = 1\n[" + b'"a" . ' * 100_000 + b"a]\n", "limit is 16"),
        (b"version = 1\na = " + b"[" * 100_000, "limit is 16"),
        (b"version = 1\n" + b"#" * (16 << 20), "limit is 16777216"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_bank_of_this_version_gets_one_clear_mistake(studio, contents, words):
    studio.path.write_bytes(contents)
    with pytest.raises(earful.BankError) as raised:
        earful.Bank(earful.Engine().scene, studio.path)
    (mistake,) = raised.value.mistakes
    assert words in mistake.cause


def test_a_list_of_mistakes_that_stops_short_says_so(studio):
    mistakes = studio.mistakes("".join(f"[sounds.s{i}]\nfile = hum.wav\n" for i in range(150)))
    assert len(mistakes) == 101 and "may be more" in mistakes[-1].cause


def test_limits_on_like_takes_and_memory(studio):
    chain = "".join(f"[sounds.s{i}]\nlike = '{f's{i - 1}' if i else 'hum'}'\n" for i in range(17))
    assert [(each.key, "more than 16" in each.cause) for each in studio.mistakes(HUM + chain)] == [
        ("sounds.s16.like", True)
    ]
    assert "limit is 256" in studio.mistakes(f"[sounds.a]\nfiles = {['hum.wav'] * 257}")[0].cause
    studio.record("other.wav", np.zeros(9600))
    with pytest.raises(earful.BankError, match=r"other\.wav.*too large.*max_bytes, which is 30000"):
        studio.open(HUM + "[sounds.b]\nfile = 'other.wav'", max_bytes=30_000)


@pytest.mark.parametrize(
    "table",
    [
        '[sounds."Tür auf"]\nfile = "new/Tür 1.wav"\npitch = 2.0\nmax_instances = 2',
        '[sounds."Tür auf"]\nfile = "new/Tür 1.wav"\npitch = 2\nmax_instances = 2.0',
        "[sounds.Tür auf] # no quotes\nfile = 'new\\Tür 1.wav'\npitch = 2",
        "[sounds.'Tür auf']\nfiles = [\n  \"new\\\\T\\u00fcr 1.wav\",\n]\npitch = 2",
        '[sounds]\nTür auf = { file = ".\\new\\Tür 1.wav", pitch = 2 }',
        '[sounds]\nTür auf.file = "new/Tür 1.wav"\nTür auf . pitch = 2',
        '[sounds."Tür auf"]\n\tfiles = "new/../new/T?r *.wav"\npitch = 2',
        '[sounds."Tür auf"]\nfile = "new/Tu\u0308r 1.wav"\npitch = 2',
    ],
)
@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
def test_banks_as_people_type_and_save_them(studio, table, on_disk):
    studio.record(unicodedata.normalize(on_disk, "new/Tür 1.wav"), np.full(4800, 0.25))
    (studio.folder / "new" / "._Tür 1.wav").write_bytes(b"not audio")
    studio.path.write_bytes(("version = 1\n" + table).replace("\n", "\r\n").encode("utf-8-sig"))
    engine = earful.Engine(layout="mono", resampler="linear")
    engine.scene.play(earful.Bank(engine.scene, studio.path)["Tür auf"])
    assert np.count_nonzero(engine.run(0.1) == 0.25) == 2400


@pytest.mark.parametrize("typed", ["guns/Über_1.wav", "Guns/über_1.wav", "Guns/Über_1.WAV", "Guns/über_*.wav"])
def test_the_wrong_letter_case_gets_the_right_name(studio, typed):
    studio.record("Guns/Über_1.wav", np.zeros(10))
    (mistake,) = studio.mistakes(f'[sounds.a]\nfile = "{typed}"')
    assert "letter case: the file is 'Guns/Über_1.wav'" in mistake.cause


def test_what_does_not_stop_a_bank_is_a_warning(studio):
    whole = studio.record("step_1.wav", np.zeros(1000))
    whole.write_bytes(whole.read_bytes()[:-500])
    studio.record("Step_2.wav", np.zeros(10))
    left_out, cut = studio.open('[sounds.step]\nfile = "step_*.wav"').warnings
    assert "game.toml:3: sounds.step.file: 'Step_2.wav' is left out" in left_out
    assert "step_1.wav" in cut and "ends early" in cut


def test_an_unknown_name_gives_the_nearest(studio):
    bank = studio.open(HUM)
    assert (list(bank), len(bank), "hum" in bank, "hun" in bank) == (["hum"], 1, True, False)
    with pytest.raises(KeyError, match="did you mean 'hum'"):
        bank["hun"]
