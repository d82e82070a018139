"""The check that guards released names catches each kind of break, and lets each kind of growth pass."""

import importlib
from pathlib import Path

import pytest

CPP, C, PYTHON = "kernel/include/earful/a.hpp", "bindings/c/include/earful/a.h", "python/earful/_native.pyi"
INIT, OTHER = "python/earful/__init__.py", "kernel/include/earful/b.hpp"
RELEASE = {
    CPP: """#pragma once
namespace earful {
enum class Steal { quietest, oldest };
struct Def { float gain = 1; float pitch = 1; };
class Scene { public: bool stop(int id, double fade = 0) noexcept; int clock() const; private: int state_; };
class Backend { public: virtual void start(int id) = 0; };
inline constexpr int kVoices = 4;
namespace detail { void hidden(); }
}""",
    OTHER: "#pragma once\nnamespace earful { void other(); }",
    C: """#include <stddef.h>
enum { FIRST, SECOND };
typedef struct point { float x, y; } point;
typedef struct def { size_t size; float gain; float pitch; char loop; } def;
typedef void (*ask_fn)(void* user);
int play(const def* d, int id);""",
    INIT: 'from ._native import Scene, Stats, load\n__all__ = ["Scene", "Stats", "load"]',
    PYTHON: """_Steal = Literal["quietest", "oldest"]
def load(file: str, limit: int = 2, *, steal: _Steal = "quietest") -> int: ...
class Scene:
    gain: float
    @property
    def state(self) -> Literal["on", "off"]: ...
@dataclass(frozen=True)
class Stats:
    emitters: int
    voices: int
""",
}

BREAKS = [
    (CPP, "bool stop", "bool halt", "Scene::stop"),
    (CPP, "int id, double", "long id, double", "Scene::stop"),
    (CPP, "double fade = 0", "double fade", "Scene::stop"),
    (CPP, "double fade = 0", "double fade = 1", "Scene::stop"),
    (CPP, "int id, double", "int id, int bus, double", "Scene::stop"),
    (CPP, " noexcept", "", "Scene::stop"),
    (CPP, "clock() const", "clock()", "Scene::clock"),
    (CPP, "int clock", "long clock", "Scene::clock"),
    (CPP, "int clock", "private: int clock", "Scene::clock"),
    (CPP, "float gain = 1; float pitch = 1;", "float pitch = 1; float gain = 1;", "Def #0"),
    (CPP, "float pitch", "int bus; float pitch", "Def #1"),
    (CPP, "pitch = 1", "pitch = 2", "Def #1"),
    (CPP, "struct Def {", "struct Def { Def();", "aggregate Def"),
    (CPP, "quietest, oldest", "quietest, newest, oldest", "Steal::oldest"),
    (CPP, "start(int id) = 0;", "start(int id) = 0; virtual void stop() = 0;", "class Backend"),
    (CPP, "start(int id)", "start(int id, int bus = 0)", "Backend::start"),
    (CPP, "class Scene", "class Scene final", "class Scene"),
    (CPP, "kVoices", "kMostVoices", "kVoices"),
    (OTHER, "void other();", "", "other()"),
    (C, "int play", "int start", "play("),
    (C, "int id)", "int id, int bus)", "play("),
    (C, "FIRST, SECOND", "SECOND, FIRST", "FIRST"),
    (C, "float gain; float pitch;", "float pitch; float gain;", "def +8"),
    (C, "float pitch", "int pitch", "def +12"),
    (C, "char loop;", "char loop; float pan; double delay;", "def: 4 fields"),
    (C, "float x, y;", "float x, y, z;", "point: 2 fields"),
    (C, "void* user", "void* user, int id", "ask_fn"),
    (INIT, ', "load"', "", "load("),
    (PYTHON, "file: str", "path: str", "load("),
    (PYTHON, "file: str", "file: bytes", "load("),
    (PYTHON, "file: str,", "file: str, /,", "load("),
    (PYTHON, "limit: int = 2, *", "*, limit: int = 2", "load("),
    (PYTHON, "limit: int", "bus: int = 0, limit: int", "load("),
    (PYTHON, "= 2", "= 3", "load("),
    (PYTHON, "*,", "*, bus: int,", "load("),
    (PYTHON, ', "oldest"', "", "load("),
    (PYTHON, "-> int", "-> int | None", "load("),
    (PYTHON, "    gain: float", "    @property\n    def gain(self) -> float: ...", "Scene.gain.set"),
    (PYTHON, "    @property\n", "", "Scene.state"),
    (PYTHON, "voices: int", "voices: int\n    refused: int", "Stats.__init__"),
]

GROWTH = [
    (CPP, "double fade = 0", "double seconds = 0, int shape = 0"),
    (CPP, "int id, double", "int id = 0, double"),
    (CPP, "clock() const;", "clock() const noexcept; int clock(int bus) const;"),
    (CPP, "float pitch = 1;", "float pitch = 1; int bus = 0;"),
    (CPP, "oldest", "oldest, newest"),
    (CPP, "int state_;", "long other_;"),
    (CPP, "void hidden();", ""),
    (CPP, "start(int id) = 0;", "start(int id) = 0; virtual void stop() {}"),
    (C, "char loop;", "char loop; double delay; float pan;"),
    (C, "char loop;", "char loop; char reserved[7]; float pan;"),
    (C, "SECOND", "SECOND, THIRD"),
    (PYTHON, "= 2, *", "= 2, bus: int = 0, *, name: str = ''"),
    (PYTHON, "file: str", "file: str | bytes"),
    (PYTHON, '"oldest"', '"oldest", "newest"'),
    (PYTHON, '"off"', '"off", "lost"'),
    (PYTHON, "voices: int", "voices: int\n    refused: int = 0"),
]


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Records the release, edits it, and gives the check's status and what it printed."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    main = importlib.import_module("scripts.released_api.__main__").main
    folders = ["--tree", str(tmp_path), "--released", str(tmp_path)]
    for name, text in RELEASE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert main(["--record", *folders]) == 0

    def after(*edits):
        for name, old, new in edits:
            text = (tmp_path / name).read_text()
            assert text.count(old) == 1
            (tmp_path / name).write_text(text.replace(old, new))
        return main(folders), capsys.readouterr().out

    return after


@pytest.mark.parametrize(("name", "old", "new", "named"), BREAKS)
def test_a_break_fails_and_is_named(check, name, old, new, named):
    status, printed = check((name, old, new))
    assert status == 1
    assert named in printed


@pytest.mark.parametrize(("name", "old", "new"), GROWTH)
def test_growth_passes(check, name, old, new):
    status, printed = check((name, old, new))
    assert status == 0, printed


def test_a_name_may_move_only_to_a_header_that_its_old_one_includes(check):
    assert check((OTHER, "void other();", ""), (CPP, "enum class", "void other(); enum class"))[0] == 1
    assert check((OTHER, "once", 'once\n#include "earful/a.hpp"'))[0] == 0
