"""Each check must be able to fail: break a sound task in one way, and see that check object."""

import json
import re

import pytest
from click.testing import CliRunner
from small_designs import INVERTER, INVERTER_BENCH, INVERTER_TESTS
from sound_task import DESIGNS, SECOND, write_task, wrong

from tecpatl.cli import cli
from tecpatl.gates.formal import gate
from tecpatl.gates.result import GateResult, Proof, Status
from tecpatl.mutation.mutants import generate
from tecpatl.tasks.manifest import manifest_path
from tecpatl.tasks.task import read_task
from tecpatl.validation.checks import checks_of

OPEN = GateResult("formal", Status.UNDECIDED, proof=Proof("undecided", 1, ("y",)))


def objection(folder, check):
    (found,) = [each for each in checks_of(read_task(folder)) if each.name == check]
    return found.run().message


def only_test(*lines):
    return "\n@bench.test\nasync def low_values(tb):\n    " + "\n    ".join(lines) + "\n"


def test_a_sound_task_passes(tmp_path):
    result = CliRunner().invoke(cli, ["validate", str(write_task(tmp_path)), "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["failed"]) == (0, 0), result.stdout
    notes = {check["check"]: check["note"] for check in report["checks"]}
    assert (notes["right-second"], notes["proof-second"]) == ("PASS", "proven")
    assert "0 survived" in notes["no-survivors"]


def test_a_fault_is_status_1_and_names_its_check(tmp_path):
    result = CliRunner().invoke(cli, ["validate", str(write_task(tmp_path, [SECOND])), "--quick"])
    assert result.exit_code == 1
    assert "FAIL inverter::manifest\n     The manifest has 0 wrong designs" in result.output
    assert "no-survivors" not in result.output


def test_a_wrong_reference(tmp_path):
    folder = write_task(tmp_path, files={"reference.v": INVERTER.replace("~a", "~a & 2'd1")})
    assert "reference" in objection(folder, "gate-sim")


def test_no_second_design(tmp_path):
    assert "second right design" in objection(write_task(tmp_path, DESIGNS[:-1]), "manifest")


def test_a_mutant_that_is_right(tmp_path):
    folder = write_task(tmp_path, [wrong("harmless", "a ^ 2'd3", "low_values")])
    assert "got PASS" in objection(folder, "mutant-harmless")


def test_a_mutant_that_another_gate_rejects(tmp_path):
    folder = write_task(tmp_path, [wrong("typo", "~b", "low_values")])
    assert "got LINT_FAIL" in objection(folder, "mutant-typo")


def test_a_mutant_that_only_another_test_rejects(tmp_path):
    folder = write_task(tmp_path, [wrong("corner", "a == 3 ? 2'd1 : ~a", "low_values")])
    assert "low_values must fail" in objection(folder, "mutant-corner")


def test_a_cover_point_that_is_never_hit(tmp_path):
    folder = write_task(tmp_path, [SECOND], tests=only_test("await tb.cycle(a=1)"))
    assert "never hit: all ones" in objection(folder, "cover-points")


def test_an_open_point_that_an_unlisted_test_touches(tmp_path):
    bench = INVERTER_BENCH.replace("covers={", "covers={}, open_points={") + INVERTER_TESTS
    folder = write_task(tmp_path, files={"test_inverter.py": bench})
    assert "touched by high_values" in objection(folder, "cover-points")


def test_a_testbench_that_accepts_an_empty_design(tmp_path):
    folder = write_task(tmp_path, [SECOND], tests=only_test("pass"))
    assert "An empty design" in objection(folder, "trivial-designs")


def test_a_testbench_that_accepts_a_constant_other_than_zero(tmp_path):
    folder = write_task(tmp_path, [SECOND], tests=only_test("await tb.cycle(a=1)"))
    assert "{'y': '10'}" in objection(folder, "trivial-designs")


def test_a_test_that_cannot_fail(tmp_path):
    idle = INVERTER_TESTS + "\n@bench.test\nasync def looks_away(tb):\n    pass\n"
    assert "looks_away" in objection(write_task(tmp_path, tests=idle), "tests-can-fail")


def test_a_verdict_that_rests_on_the_seed(tmp_path):
    lucky = only_test("import os", "await tb.cycle(a=int(os.environ['TECPATL_SEED']))")
    designs = [wrong("corner", "a == 1 ? 2'd0 : ~a", "low_values")]
    folder = write_task(tmp_path, designs, tests=lucky)
    assert objection(folder, "mutant-corner") is None
    assert "Under seed 2, corner" in objection(folder, "other-seeds")


def test_a_surviving_mutant(tmp_path):
    files = {"reference.v": INVERTER.replace("~a", "a == 2'd3 ? 2'd0 : ~a")}
    folder = write_task(tmp_path, [SECOND], tests=only_test("await tb.cycle(a=1)"), files=files)
    assert "passes wrong designs" in objection(folder, "no-survivors")


def test_a_contract_that_excuses_what_the_testbench_rejects(tmp_path):
    designs = [wrong("corner", "a == 3 ? 2'd1 : ~a", "high_values")]
    folder = write_task(tmp_path, designs, formal={"assume": ["a != 3"]})
    assert "the formal gate says proven" in objection(folder, "formal-agrees")


def test_a_right_design_that_only_the_prover_rejects(tmp_path):
    folder = write_task(tmp_path, [SECOND], tests=only_test("await tb.cycle(a=1)"))
    second = tmp_path / "mutants" / "inverter" / "second.v"
    second.write_text(INVERTER.replace("~a", "a == 3 ? 2'd1 : ~a"))
    assert objection(folder, "right-second") is None
    assert "expected PASS, got FORMAL_FAIL" in objection(folder, "proof-second")


def test_an_unproven_right_design_needs_a_reason(tmp_path, monkeypatch):
    monkeypatch.setattr(gate, "_decide", lambda *_: OPEN)
    assert "It is not proven" in objection(write_task(tmp_path, [SECOND]), "proof-second")
    excused = write_task(tmp_path / "excused", [SECOND | {"undecided": "It is too wide."}])
    assert objection(excused, "proof-second") is None


@pytest.mark.parametrize("check", ["gate-formal", "mutant-corner", "proof-second"])
def test_a_check_that_needs_a_decision_holds_on_a_slow_processor(tmp_path, monkeypatch, check):
    decide = gate._decide

    def slow(job, *rest):
        return decide(job, *rest) if job.limits.proof_effort > 1 else OPEN

    monkeypatch.setattr(gate, "_decide", slow)
    corner = wrong("corner", "a == 3 ? 2'd1 : ~a", None) | {"verdict": "FORMAL_FAIL"}
    del corner["test"]
    folder = write_task(tmp_path, [SECOND, corner], tests=only_test("await tb.cycle(a=1)"))
    assert objection(folder, check) is None


class TestMutantsThatAreNotKilled:
    """The reference has a corner at a = 3, which these tests never reach."""

    def task(self, root, excuses=None, **fields):
        tests = only_test("for a in range(3): await tb.cycle(a=a)")
        files = {"reference.v": INVERTER.replace("~a", "a == 2'd3 ? 2'd0 : ~a")}
        folder = write_task(root, [SECOND], tests=tests, files=files, **fields)
        manifest = manifest_path(read_task(folder))
        excused = {"undecided_mutants": dict.fromkeys(excuses or (), "It is harmless.")}
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | excused))
        return folder

    def named(self, fate, message):
        names = re.findall(rf"^{fate}: (\S+)$", message, re.M)
        assert names
        return names

    def test_skipping_the_gate_hides_no_survivor(self, tmp_path):
        skip = {"formal": {"skip": "Its corner is free."}}
        message = objection(self.task(tmp_path, **skip), "no-survivors")
        assert "expected y = 0" in message
        assert "`undecided_mutants`" in message
        survivors = self.named("survived", message)
        assert objection(self.task(tmp_path, survivors, **skip), "no-survivors") is None
        # Where the spec fixes every cycle, no reason will do.
        assert "passes wrong designs" in objection(self.task(tmp_path, survivors), "no-survivors")

    def test_each_undecided_one_needs_a_reason(self, tmp_path, monkeypatch):
        monkeypatch.setattr(gate, "check_edit", lambda *_, **__: OPEN)
        names = self.named("undecided", objection(self.task(tmp_path), "no-survivors"))
        message = objection(self.task(tmp_path, names[1:]), "no-survivors")
        assert self.named("undecided", message) == names[:1]
        assert objection(self.task(tmp_path, names), "no-survivors") is None
        message = objection(self.task(tmp_path, [*names, "constant@9:9#1"]), "no-survivors")
        assert "lists constant@9:9#1, but no such mutant" in message


def test_the_parts_of_a_large_tasks_check_share_out_its_mutants(tmp_path):
    padded = {"reference.v": INVERTER + "// A long comment.\n" * 600}
    task = read_task(write_task(tmp_path, files=padded))
    parts = [check.run() for check in checks_of(task) if "no-survivors" in check.name]
    assert [(part.check, part.passed) for part in parts] == [
        ("no-survivors-1of2", True),
        ("no-survivors-2of2", True),
    ]
    counts = (int(word) for part in parts for word in part.note.split() if word.isdigit())
    assert sum(counts) == len(generate(task))


def test_long_tests_leave_few_checks_quick_and_drop_none(tmp_path):
    usual = checks_of(read_task(write_task(tmp_path)))
    long = checks_of(read_task(write_task(tmp_path, sim_time_factor=2)))
    assert [check.name for check in long] == [check.name for check in usual]
    quick = [check.name for check in long if not check.exhaustive]
    assert quick == ["gate-lint", "gate-synth", "manifest", "cover-points"]
