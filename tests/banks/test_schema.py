"""The JSON Schema and the loader agree on every key, type, word and range."""

import copy
import json
import re
from pathlib import Path

import jsonschema
import pytest
import tomli

import earful
from support.banks import KEPT

SCHEMA = json.loads((Path(__file__).parents[2] / "device/banks/bank.schema.json").read_text())
DEFINITIONS = SCHEMA["definitions"]
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def in_sound(table):
    return {"sounds": {"x": {"file": "hum.wav"} | table}}


def in_bus(table):
    return {"buses": {"x": table}}


def in_effect(kind, **needed):
    return lambda table: in_bus({"effects": [{"type": kind} | needed | table]})


def in_rolloff(**needed):
    return lambda table: in_sound({"rolloff": {"min_distance": 1e-9} | needed | table})


ONE = [[0, 100]]
# For each kind of table: its schema, and a bank that holds one.
TABLES = {
    "bank": (SCHEMA, lambda table: table),
    "bus": (DEFINITIONS["bus"], in_bus),
    "sound": (DEFINITIONS["sound"], in_sound),
    "inverse": (DEFINITIONS["rolloff"]["anyOf"][0], in_rolloff()),
    "linear": (DEFINITIONS["rolloff"]["anyOf"][1], in_rolloff(model="linear", max_distance=2e15)),
    "custom": (DEFINITIONS["rolloff"]["anyOf"][2], in_rolloff(model="custom", curve=ONE)),
    "none": (DEFINITIONS["rolloff"]["anyOf"][3], in_rolloff(model="none")),
    "cone": (
        DEFINITIONS["cone"],
        lambda table: in_sound({"cone": {"inner_angle": 0, "outer_angle": 360, "outer_gain": 1} | table}),
    ),
    "reverb": (DEFINITIONS["reverb"], in_effect("reverb")),
    "equalizer": (DEFINITIONS["equalizer"], in_effect("equalizer", bands=[])),
    "band": (DEFINITIONS["band"], lambda table: in_effect("equalizer")({"bands": [{"kind": "peak"} | table]})),
    "compressor": (DEFINITIONS["compressor"], in_effect("compressor")),
    "echo": (DEFINITIONS["echo"], in_effect("echo")),
    "blend": (DEFINITIONS["blend"], lambda table: {"blends": {"x": {"layers": [{"sound": "s"}]} | table}}),
    "layer": (
        DEFINITIONS["layer"],
        lambda table: {
            "blends": {"x": {"layers": [{"sound": "s", "parameter": "p", "pitch": [[0, 1]], "cutoff_hz": ONE} | table]}}
        },
    ),
    "scatter": (DEFINITIONS["scatter"], lambda table: {"scatters": {"x": {"sound": "s"} | table}}),
    "snapshot": (DEFINITIONS["snapshot_bus"], lambda table: {"snapshots": {"x": {"a": table}}}),
    "duck": (DEFINITIONS["duck"], lambda table: {"ducks": [{"target": "a", "by": "b"} | table]}),
}


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(as_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


@pytest.fixture
def judge(studio):
    scene = earful.Engine().scene
    earful.Bank(scene, studio.write("[buses.a]\n[buses.b]\n[sounds.s]\nfile = 'hum.wav'", "others.toml"))

    def both(bank):
        """Whether the schema takes it, and the loader's mistakes."""
        bank = {"version": 1} | bank
        studio.path.write_text("".join(f"{key} = {as_toml(value)}\n" for key, value in bank.items()))
        try:
            earful.Bank(scene, studio.path).close()
        except earful.BankError as error:
            return VALIDATOR.is_valid(bank), error.mistakes
        return VALIDATOR.is_valid(bank), []

    return both


def probes(schema):
    """Values of the wrong type, each word, and numbers on and past each bound."""
    if "$ref" in schema:
        schema = DEFINITIONS[schema["$ref"].rpartition("/")[2]]
    yield from (True, [[[]]], "")
    yield from schema.get("enum", [])
    if "enum" in schema:
        yield "no such word"
    for bound, outward in (("minimum", -1), ("maximum", 1)):
        if bound in schema:
            step = 1 if schema["type"] == "integer" else max(abs(schema[bound]), 1e-9) / 100
            yield from (schema[bound], schema[bound] + outward * step)
    if schema.get("type") == "integer":
        yield from (2.0, 2.5)
    item = schema.get("items")
    if isinstance(item, dict) and isinstance(item.get("items"), list):
        yield from ([[0, y]] for y in probes(item["items"][1]))


@pytest.mark.parametrize("kind", TABLES)
def test_they_know_the_same_keys(judge, kind):
    schema, holding = TABLES[kind]
    valid, (mistake,) = judge(holding({"zzzzzzzzzzzzzzzz": 1}))
    assert not valid
    assert set(re.split(", | or ", mistake.cause.partition("it takes ")[2])) == set(schema["properties"])


@pytest.mark.parametrize("kind", TABLES)
def test_they_take_and_refuse_the_same_values(judge, kind):
    schema, holding = TABLES[kind]
    assert judge(holding({})) == (True, [])
    for key, rule in schema["properties"].items():
        for value in probes(rule):
            valid, mistakes = judge(holding({key: value}))
            assert valid == (not mistakes), (key, value, mistakes)


def test_the_kept_bank_fits_the_schema_and_a_spoiled_one_does_not():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    bank = tomli.loads(KEPT.read_text("utf-8"))
    VALIDATOR.validate(bank)
    spoiled = copy.deepcopy(bank)
    spoiled["sounds"]["pistol"]["gain"] = 1
    assert not VALIDATOR.is_valid(spoiled)
