"""Loading a manifest of designs with known verdicts."""

import codecs
import json

import pytest
from small_designs import INVERTER, write_inverter

from tecpatl.errors import InputError
from tecpatl.tasks.manifest import load_manifest, manifest_path
from tecpatl.tasks.task import read_task

BUFFER = {
    "name": "buffer",
    "description": "Does not invert.",
    "edits": [{"find": "~a;\nend", "replace": "a;\nend"}],
    "verdict": "SIM_FAIL",
    "label": "logic_bug",
    "test": "low_values",
}
RIGHT = {"name": "other", "description": "Subtracts.", "file": "other.v", "verdict": "PASS"}
OTHER = INVERTER.replace("~a", "3 - a")


def write_manifest(root, *designs):
    task = read_task(write_inverter(root, files={"spec_terse.md": "Invert."}))
    path = manifest_path(task)
    path.parent.mkdir(parents=True)
    entries = [{key: value for key, value in d.items() if value is not None} for d in designs]
    path.write_text(json.dumps({"schema_version": 1, "designs": entries}, indent=2))
    path.with_name("other.v").write_text(OTHER)
    return task


def test_a_design_is_edits_of_the_reference_a_file_or_edits_of_a_file(tmp_path):
    edits = [{"find": "3 -", "replace": "2 -"}, {"find": "2 - a", "replace": "2 + a"}]
    both = BUFFER | {"name": "both", "file": "other.v", "edits": edits, "spec_level": "terse"}
    designs = load_manifest(write_manifest(tmp_path, BUFFER, RIGHT, both))
    assert [(d.source, d.is_right, d.spec_level) for d in designs] == [
        (INVERTER.replace("~a", "a"), False, "full"),
        (OTHER, True, "full"),
        (INVERTER.replace("~a", "2 + a"), False, "terse"),
    ]


def test_files_saved_on_windows_give_the_same_designs(tmp_path):
    task = write_manifest(tmp_path, BUFFER, RIGHT)
    clean = load_manifest(task)
    for file in tmp_path.glob("*/inverter/*"):
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_manifest(read_task(task.folder)) == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "other"}, ".name: 'other' is used twice"),
        ({"name": "Buffer 2"}, ".name: 'Buffer 2' does not match"),
        ({"description": None}, ": 'description' is a required property"),
        ({"verdict": "ERROR"}, ".verdict: 'ERROR' is not one of"),
        ({"label": None}, ".label: a design whose verdict is SIM_FAIL must name its label"),
        ({"test": None}, ".test: a SIM_FAIL design must name the directed test that fails"),
        ({"test": "low"}, ".test: 'low' is not a test (low_values, high_values)"),
        ({"verdict": "SYNTH_FAIL", "label": "synth_fail"}, ".kind: a synth_fail design must name"),
        ({"verdict": "PASS"}, ".label: does not apply to a design whose verdict is PASS"),
        ({"undecided": "hard"}, ".undecided: does not apply to a design whose verdict is SIM_FAIL"),
        ({"spec_level": "short"}, ".spec_level: the task's levels are full, terse"),
        ({"edits": None}, ".edits: give edits of the reference, or a file"),
        ({"file": "gone.v"}, ".file: there is no gone.v beside the manifest"),
        ({"file": "../other.v"}, ".file: '../other.v' does not match"),
        (
            {"edits": [{"find": "!a", "replace": "a"}]},
            ".edits[0].find: '!a' must occur once in the design, and occurs 0 times",
        ),
        (
            {"edits": [{"find": "[1:0]", "replace": ""}]},
            ".edits[0].find: '[1:0]' must occur once in the design, and occurs 2 times",
        ),
    ],
)
def test_a_wrong_field_is_named(tmp_path, change, message):
    task = write_manifest(tmp_path, RIGHT, BUFFER | change)
    with pytest.raises(InputError) as raised:
        load_manifest(task)
    assert str(raised.value).startswith(f"{manifest_path(task)}: designs[1]{message}")


def test_a_missing_manifest_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*/mutants/inverter/manifest\.json"):
        load_manifest(read_task(write_inverter(tmp_path)))
