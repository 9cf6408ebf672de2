import json

import pytest
from small_parameters import plus_one, write_plus_one

from tecpatl.errors import InputError
from tecpatl.mutation import strength
from tecpatl.mutation.mutants import Mutant
from tecpatl.validation.checks import checks_of

TWO_BITS = {
    "name": "two_bits",
    "description": "Wraps at four.",
    "edits": [{"find": "a + 1'b1", "replace": "(a + 1) % 4"}],
    "verdict": "SIM_FAIL",
    "label": "logic_bug",
    "test": "both_ends",
}


def fault(root, check, setting=None, **changes):
    entry = TWO_BITS | {"setting": setting or {"W": 5}}
    (root / "mutants/plus_one").mkdir(parents=True)
    manifest = json.dumps({"schema_version": 1, "designs": [entry]})
    (root / "mutants/plus_one/manifest.json").write_text(manifest)
    (found,) = [c for c in checks_of(write_plus_one(root, **changes)) if c.name == check]
    return found.run().message


@pytest.mark.parametrize("check", ["settings", "spec-parameters", "mutant-two_bits"])
def test_a_sound_task_passes(tmp_path, check):
    assert fault(tmp_path, check) is None


@pytest.mark.parametrize(
    ("check", "changes", "words"),
    [
        ("settings", {"settings": [{"W": 5}, {"W": 3}]}, "Add a setting with W=1: it is an end"),
        ("settings", {"settings": [{"W": 1}, {"W": 5}, {"W": 4}]}, "the spec, such as 3"),
        ("settings", {"setting": {"W": 2}}, "needs a design that is right with the default"),
        ("spec-parameters", {"files": {"spec.md": "`W` is 2.\n\n1 to 5."}}, "values (1 to 5)"),
        ("spec-parameters", {"files": {"spec_terse.md": "Add one."}}, "The terse spec must name"),
        ("mutant-two_bits", {"setting": {"W": 3}}, "first fail with W=3, but does with W=5"),
    ],
)
def test_a_fault_is_named(tmp_path, check, changes, words):
    assert words in fault(tmp_path, check, **changes)


def test_a_known_design_cannot_name_a_setting_that_is_not_judged(tmp_path):
    with pytest.raises(InputError, match=r"designs\[0\].setting: it is not one of the task's"):
        fault(tmp_path, "settings", {"W": 4})


def test_any_setting_kills_a_mutant_and_only_all_make_it_equivalent(tmp_path, monkeypatch):
    logic = {
        "at_a_corner": "(a + 1) % 4",
        "unseen_at_one": "a + (W != 3 || a != 4)",
        "unseen_then_killed": "a + (W == 5 ? a != 4 : W != 3)",
        "harmless": "-(~a)",
    }
    mutants = [Mutant(n, "operator", 2, plus_one(f"assign y = {y};")) for n, y in logic.items()]
    monkeypatch.setattr(strength, "generate", lambda task, seed: mutants)
    task = write_plus_one(tmp_path, settings=[{"W": 5}, {"W": 3}])
    trials = strength.measure(task, jobs=1).trials
    assert [(trial.fate, trial.setting) for trial in trials] == [
        ("killed", {"W": 5}),
        ("survived", {"W": 3}),
        ("killed", {"W": 3}),
        ("equivalent", None),
    ]
    assert strength.describe(trials[1]).startswith("survived: unseen_at_one, with W=3")
