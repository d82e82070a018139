"""The module in node: its own tests, its size, and its names beside Python's."""

import ast
import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
MODULE = ROOT / "build/web/site/earful"

# What the same classes have in Python alone.
PYTHON_ONLY = {
    "Curve.__call__",
    "Effect.faults",
    "Engine.backend",
    "Engine.run",
    "Engine.run_stems",
    "Scene.backend_failures",
}
PYTHON_ONLY_PARAMETERS = {"Engine": {"backend", "max_streams"}, "Engine.render": {"out", "progress"}}
WEB_ONLY = {"Clip.close", "Scene.has"} | {f"Engine.{x}" for x in ("close", "create", "load", "node", "synchronize")}


def node(*arguments):
    program = Path(os.environ["EARFUL_WEB_TOOLS"], "emscripten/bin/node")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("file", sorted(HERE.glob("*.test.js")), ids=lambda file: file.name)
def test_in_node(file):
    assert "\nok 1 - " in node("--expose-gc", "--test", "--test-force-exit", "--test-reporter=tap", file)


def test_the_module_is_under_300_kb_gzipped():
    assert len(gzip.compress((MODULE / "earful.wasm").read_bytes(), compresslevel=6)) < 300_000


def python_classes():
    """{class: {member: its parameters, or None for a property}}"""
    classes = {}
    for file in ("_earful.pyi", "rooms.py"):
        for node_ in ast.parse((ROOT / "python/earful" / file).read_text("utf-8")).body:
            if isinstance(node_, ast.ClassDef):
                classes[node_.name] = dict(members_of(node_))
    return classes


def members_of(class_):
    for member in class_.body:
        if isinstance(member, ast.AnnAssign):
            yield member.target.id, None
        elif isinstance(member, ast.FunctionDef):
            positional = [each.arg for each in member.args.args if each.arg != "self"]
            keywords = [each.arg for each in member.args.kwonlyargs]
            yield member.name, None if member.args.kwarg else positional + ["*"] * bool(keywords) + keywords


def test_the_names_and_parameters_are_pythons():
    script = f"""
        const {{ signatures }} = await import({json.dumps((MODULE / "bridge.js").as_uri())});
        const earful = await import({json.dumps((MODULE / "earful.js").as_uri())});
        const classes = Object.entries({{ ...earful, ...earful.effects, ...earful.rooms }})
            .filter(([name]) => /^[A-Z]/.test(name))
            .map(([name, type]) => [name, [...Object.getOwnPropertyNames(type.prototype), ...Object.keys(type)]]);
        console.log(JSON.stringify([Object.fromEntries(classes), Object.fromEntries(signatures)]));
    """
    web, signatures = json.loads(node("--input-type=module", "--eval", script))
    python = python_classes()
    ours = {f"{name}.{member}" for name in web for member in web[name] if member != "constructor"}
    theirs = {f"{name}.{member}" for name in web for member in python[name] if member[0] != "_" or "call" in member}
    assert (theirs - ours, ours - theirs) == (PYTHON_ONLY, WEB_ONLY)

    for title, parameters in signatures.items():
        name, _, member = title.partition(".")
        if (expected := python.get(name, {}).get(member or "__init__")) is not None:
            expected = [each for each in expected if each not in PYTHON_ONLY_PARAMETERS.get(title, ())]
            assert parameters == (expected[:-1] if expected[-1:] == ["*"] else expected), title
