"""A tiny task that passes validation, for tests that break it in one way."""

import json

from small_designs import INVERTER, write_inverter


def wrong(name, logic, test):
    return {
        "name": name,
        "description": "Wrong.",
        "edits": [{"find": "~a", "replace": logic}],
        "verdict": "SIM_FAIL",
        "label": "logic_bug",
        "test": test,
    }


SECOND = {"name": "second", "description": "Subtracts.", "file": "second.v", "verdict": "PASS"}
DESIGNS = [
    wrong("passes_through", "a", "low_values"),
    wrong("negates", "-a", "low_values"),
    wrong("low_bit_only", "a ^ 2'd1", "low_values"),
    wrong("high_bit_only", "a ^ 2'd2", "high_values"),
    wrong("logical_not", "!a", "high_values"),
    SECOND,
]


def write_task(root, designs=DESIGNS, **changes):
    folder = root / "mutants" / "inverter"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "manifest.json").write_text(json.dumps({"schema_version": 1, "designs": designs}))
    (folder / "second.v").write_text(INVERTER.replace("~a", "2'd3 - a"))
    return write_inverter(root, **changes)
