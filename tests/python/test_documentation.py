"""The manual's samples, the docstrings' examples and the notebooks run, and the stubs match the module."""

import ast
import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import nbclient
import nbformat
import numpy as np
import pytest

import earful
from earful import _earful

ROOT = Path(__file__).parents[2]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text()]
PUBLIC = {name: getattr(earful, name) for name in earful.__all__} | {"plot": earful.plot}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_samples_of_a_page_run(page, tmp_path, no_sound_card):
    text, script = page.read_text(), ""
    for block in PYTHON_BLOCK.finditer(text):  # each on its own line of the page, for the sake of tracebacks
        script += "\n" * (text.count("\n", 0, block.start(1)) - script.count("\n")) + block[1]
    (tmp_path / "samples.py").write_text(script)
    # ALSA's null device: a sample may open Speakers, and nobody's real ones sound.
    (tmp_path / "alsa.conf").write_text("pcm.!default { type null }\n")
    env = no_sound_card | {"MPLBACKEND": "agg", "ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    line = [sys.executable, "samples.py"]
    done = subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("path", sorted(ROOT.glob("python/notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_draws(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(
        notebook, timeout=300, startup_timeout=300, resources={"metadata": {"path": tmp_path}}
    ).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert [output.text for output in outputs if output.get("name") == "stderr" and "Warning" in output.text] == []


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
