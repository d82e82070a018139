"""The manual's samples and the docstrings' examples run, and the stubs match the module."""

import ast
import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import earful
from earful import _earful
from support import manual
from support.manual import ROOT

PAGES_WITH_PYTHON = [page for page in manual.PAGES if "```python" in page.read_text("utf-8")]
PUBLIC = {name: getattr(earful, name) for name in earful.__all__} | {"plot": earful.plot}
MOST_WORDS = 24_000


def test_the_manual_is_short():
    words = {page.name: len(page.read_text("utf-8").split()) for page in manual.PAGES}
    assert sum(words.values()) <= MOST_WORDS, words


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links_of(page):
    """The file and the anchor of each link that stays in the repository."""
    for target in re.findall(r"\]\(([^)]+)\)", prose_of(page)):
        if "://" not in target:
            file, _, anchor = target.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    assert [
        (page.name, file.name, anchor)
        for page in manual.PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ] == []


def test_the_readme_links_every_page():
    readme, *pages = manual.PAGES
    assert set(pages) - {file for file, _ in links_of(readme)} == set()


def test_the_first_bank_is_the_one_that_the_cpp_example_opens():
    [(contents, name)] = manual.BANK_BLOCK.findall((ROOT / "docs/getting-started.md").read_text("utf-8"))
    assert contents == (ROOT / "docs/examples" / name).read_text("utf-8")


def test_the_pictures_can_be_drawn_again(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/draw_pictures.py", tmp_path], check=True, timeout=300)
    drawn = sorted(tmp_path.iterdir())
    assert len(drawn) == 4
    for picture in drawn:
        assert plt.imread(picture).shape == plt.imread(ROOT / "docs/images" / picture.name).shape


@pytest.mark.parametrize("page", PAGES_WITH_PYTHON, ids=lambda page: page.name)
def test_the_samples_of_a_page_run(page, tmp_path, no_sound_card):
    text = page.read_text("utf-8")
    if page.name != "README.md":  # whose sample must run as it is pasted
        manual.write_sounds(tmp_path)
    manual.write_banks(text, tmp_path)
    (tmp_path / "samples.py").write_text(manual.python_of(text), "utf-8")
    # ALSA's null device: a sample may open Speakers, and nobody's real ones sound.
    (tmp_path / "alsa.conf").write_text("pcm.!default { type null }\n")
    env = no_sound_card | {"MPLBACKEND": "agg", "ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    line = [sys.executable, "samples.py"]
    done = subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def documented(name, thing):
    """A public object and every public thing inside it."""
    yield name, thing
    if inspect.ismodule(thing):
        for member in thing.__all__:
            yield from documented(f"{name}.{member}", getattr(thing, member))
    elif inspect.isclass(thing):
        for member, value in vars(thing).items():
            if not member.startswith("_") and (isinstance(value, property) or inspect.isroutine(value)):
                yield f"{name}.{member}", getattr(thing, member)


DOCUMENTED = dict(pair for name, thing in PUBLIC.items() if name != "__version__" for pair in documented(name, thing))


def test_everything_public_has_a_docstring():
    def prose(thing):
        return re.sub(r"^\w+\(.*\) -> .*$", "", thing.__doc__ or "", flags=re.MULTILINE).strip()

    assert [name for name, thing in DOCUMENTED.items() if not prose(thing)] == []


NEED_A_FILE_OR_A_DEVICE = {"load", "save", "FileStream", "devices", "Speakers"}
WITH_EXAMPLES = {name for name, thing in DOCUMENTED.items() if ">>>" in (thing.__doc__ or "")}


@pytest.mark.parametrize("name", sorted(WITH_EXAMPLES - NEED_A_FILE_OR_A_DEVICE))
def test_a_docstrings_example_is_right(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    names = {"earful": earful, "hearing": earful.hearing, "Level": earful.hearing.Level, "np": np}
    example = doctest.DocTestParser().get_doctest(DOCUMENTED[name].__doc__, names, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
    plt.close("all")


def test_the_reference_names_everything_public():
    words = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text()))
    assert [name for name in DOCUMENTED if name.rpartition(".")[2] not in words] == []


def test_the_stubs_have_the_modules_names(tmp_path):
    line = [sys.executable, "-m", "mypy.stubtest", "earful._earful", "--concise"]
    env = os.environ | {"MYPYPATH": str(ROOT / "python")}
    done = subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def stubbed_functions(body, owner):
    for node in body:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            yield from stubbed_functions(node.body, getattr(owner, node.name))
        elif isinstance(node, ast.FunctionDef) and re.match("[a-z]|__init__|__call__", node.name):
            function = getattr(owner, node.name)
            if inspect.isroutine(function):
                yield node, function


def test_the_stubs_have_the_modules_arguments_and_defaults():
    """stubtest cannot see into pybind11's signatures, so these are read from the docstrings."""
    stub = ast.parse(Path(earful.__file__).with_name("_earful.pyi").read_text())
    functions = list(stubbed_functions(stub.body, _earful))
    assert len(functions) > 50
    for node, function in functions:
        native = ast.parse(f"def {function.__doc__.splitlines()[0].rpartition(' -> ')[0]}: ...").body[0].args
        for kind in ("args", "kwonlyargs"):
            assert [a.arg for a in getattr(node.args, kind)] == [a.arg for a in getattr(native, kind)], node.name
        for ours, theirs in zip(
            node.args.defaults + node.args.kw_defaults, native.defaults + native.kw_defaults, strict=True
        ):
            if ast.unparse(ours) != "...":
                assert ast.literal_eval(ours) == ast.literal_eval(theirs), node.name
