from dataclasses import replace
from pathlib import Path

import pytest
from made_traces import tecpatl, tecpatl_json, write_run
from small_designs import COUNTER, counter

from tecpatl import judge, load_task
from tecpatl.dataset.reader import read_runs
from tecpatl.gates.assurance import Assurance
from tecpatl.gates.result import GateResult, Judgement, Label, Proof, Status, Verdict

COMMITTED = Path(__file__).parents[3] / "traces"
PROVEN = GateResult("formal", Status.PASS, proof=Proof("proven"))
OPEN = GateResult("formal", Status.UNDECIDED, proof=Proof("undecided", 12))
SEARCHED = replace(OPEN, proof=Proof("undecided", 12, searched_cycles=2_500_000))
NO_NETLIST = GateResult("netlist", Status.SKIPPED, reason="the reference has a latch")
PASSES = {
    "proven": [PROVEN],
    "searched for 2,500,000 cycles": [SEARCHED],
    "the proof stayed open, and no search ran": [OPEN],
    "only some gates run; skipped netlist": [NO_NETLIST, PROVEN],
    "only some gates run; skipped formal": [GateResult("lint", Status.PASS)],
}


def write_passes(traces):
    """As the first release wrote them: with gates, and no assurance."""
    return [
        write_run(traces, "pass", each={"gates": tuple(gate.to_json() for gate in gates)})
        for gates in PASSES.values()
    ]


@pytest.mark.parametrize(("words", "gates"), PASSES.items())
def test_a_pass_says_how_strong_it_is(words, gates):
    assert str(Judgement(Verdict.PASS, None, "", tuple(gates)).assurance) == words


def test_only_a_pass_has_one():
    judgement = Judgement(Verdict.TT_FAIL, Label.TT_AREA, "", (PROVEN,))
    assert judgement.assurance is None
    assert "assurance" not in judgement.to_json()


def test_leaving_out_a_gate_that_does_not_apply_weakens_nothing():
    judgement = judge(COUNTER, counter(), gates=["sim", "synth", "netlist", "formal"])
    proven = {"level": "proven", "searched_cycles": None, "skipped_gates": [], "settings": []}
    assert judgement.to_json()["assurance"] == proven


def test_leaving_out_one_that_applies_does():
    task = load_task("tt_wrapper")
    skipped = ("sim", "synth", "netlist", "tapeout")
    assurance = judge(task, task.reference, gates=["formal"]).assurance
    assert assurance == Assurance("partial", None, skipped)


def test_a_task_that_skips_its_proof_gives_no_more_than_a_partial_pass():
    task = replace(COUNTER, formal=replace(COUNTER.formal, skip="it is too large"))
    assert str(judge(task, counter()).assurance) == "only some gates run; skipped formal"


def test_a_stored_pass_gets_one_from_its_gates(traces):
    for path, words in zip(write_passes(traces), PASSES, strict=True):
        assert f"PASS at attempt 1 ({words})" in tecpatl("show", path).stdout.splitlines()[-1]
        shown = tecpatl_json("show", path)
        assert shown["assurance"] == shown["attempts"][0]["assurance"] is not None


def test_the_committed_passes_have_one_and_a_core_has_none():
    passes = [run for run in read_runs([COMMITTED], pytest.fail) if run.first_pass]
    kinds = {(run.head.kind, run.assurance is not None) for run in passes}
    assert kinds == {("task", True), ("core", False)}


def test_tables_and_the_site_count_each_level(traces):
    write_passes(traces)
    levels = {"proven": 1, "searched": 1, "unsearched": 1, "partial": 2}
    assert tecpatl_json("stats")["assurance"] == [
        {"name": "small", "verified": 5, "levels": levels, "fewest_searched_cycles": 2_500_000}
    ]
    assert "Each search ran for at least 2,500,000 cycles." in " ".join(
        tecpatl("stats").stdout.split()
    )
    tecpatl("report")
    assert "| `small` | 5 | 1 | 1 | 1 | 2 |" in Path("docs/results.md").read_text()
    assert "How strong the passes are" in Path("_site/index.html").read_text()
    pages = "".join(page.read_text() for page in Path("_site/runs").glob("*.html"))
    assert [words for words in PASSES if f"PASS ({words})" not in pages] == []
