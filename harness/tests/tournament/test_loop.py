"""Rounds, on real git, with a stand-in for the gates."""

import json
import os
import re
import shutil
from pathlib import Path
from queue import Queue

import jsonschema
import pytest
import quick_judge
import yaml
from quick_judge import CORE, block, git

from tecpatl.cpu.core import load_core
from tecpatl.cpu.progress import Progress
from tecpatl.cpu.unit import check
from tecpatl.dataset.reader import read_runs
from tecpatl.tools.parallel import cores
from tecpatl.tournament import progress
from tecpatl.tournament.edits import apply_edits
from tecpatl.tournament.hypothesis import read_hypothesis
from tecpatl.tournament.log import LOG, read_log, schema
from tecpatl.tournament.sandbox import changed

ROOT = Path(__file__).parents[3]
FASTER = block("mhz 50", "mhz 60")


def fails(gate):
    return block("mhz 50", f"mhz 60\nfails {gate}")


def outcomes(entries):
    return [(entry["outcome"], entry["step"]) for entry in entries]


def test_the_best_slot_merges_and_every_slot_is_recorded(project):
    entries = project.loop(
        block("mhz 50", "mhz 55"),
        FASTER,
        block("mhz 50", "mhz 45"),
        block("mhz 50", "mhz 52"),
        fails("cosim"),
        fails("pnr"),
        FASTER + block("", "STALLS = 0", "harness/tecpatl/cpu/coremark.py"),
        block("mhz 50", "// A remark.\nmhz 50"),
        block("mhz 50", "mhz 70\ncrashes formal"),
    )
    assert outcomes(entries) == [
        ("outdone", None),
        ("improvement", None),
        ("regression", None),
        ("regression", None),
        ("broken", "cosim"),
        ("placement_failed", "pnr"),
        ("broken", "sandbox"),
        ("regression", None),
        ("no_verdict", "formal"),
    ]
    assert [entry["delta_pct"] for entry in entries[:5]] == [10, 20, -10, 4, None]
    assert "no effect" in entries[7]["reason"]
    assert project.file("rtl/core.sv") == CORE.replace("50", "60").strip()
    assert yaml.safe_load(project.file("core.yaml"))["current"]["fitness"] == 120
    assert project.history() == [
        "Merge r1s2 into the core mine: fitness 120.0",
        "Measure the core mine: fitness 100.0",
    ]
    log = [json.loads(line) for line in project.file("experiments/log.jsonl").splitlines()]
    assert log[1:] == entries and log[0]["margin"] == {"fitness_pct": 7.42, "lut4_pct": 1.16}
    for entry in log:
        jsonschema.validate(entry, schema())
    lessons = project.file("LESSONS.md").splitlines()
    assert len(lessons) == 9 and lessons[4].startswith("- r1s5 (scripted), broken at cosim: `Ch")
    assert project.file("progress.png") == "10 entries"
    assert not [gates for gates in quick_judge.asked if "unit" in gates]


def test_the_next_round_must_beat_the_new_champion(project):
    project.loop(FASTER)
    (entry,) = project.loop(block("mhz 60", "mhz 58"))
    assert (entry["round"], entry["outcome"], entry["delta_pct"]) == (2, "regression", -3.33)
    assert len(project.history()) == 3


def test_only_what_would_win_is_proven_and_a_losers_trace_says_so(project):
    (loser,) = project.loop(block("mhz 50", "mhz 52\nfails formal"))
    (winner,) = project.loop(FASTER)
    assert quick_judge.proven == ["50", "60"]
    assert (loser["unproven"], loser["figures"]["fitness"], winner["unproven"]) == (
        True,
        104,
        False,
    )
    assert "It was not proven" in loser["reason"]
    project.merge()
    runs = {run.head.run_id: run for run in read_runs([Path("traces")], pytest.fail)}
    assert runs[loser["run_id"]].assurance.skipped_gates == ("formal",)
    assert runs[winner["run_id"]].assurance is None
    (work,) = json.loads(project.run("stats", "--include-scripted", "--json").stdout)["cores"]
    assert (work["verified"], work["unproven"], work["mode"]) == (2, 1, "chat")


@pytest.mark.parametrize(
    ("turns", "outcome", "fitness"),
    [
        ([block("mhz 52", "mhz 60")], "improvement", 120),
        ([block("mhz 52", "mhz 40"), block("mhz 40", "mhz 45")], "regression", 104),
        ([block("mhz 52", "mhz 60\nfails formal"), "Sorry."], "regression", 104),
        (["I see no way.", block("mhz 52", "mhz 60")], "regression", 104),
        ([block("", "x", "core.yaml")], "broken", None),
    ],
)
def test_a_right_design_that_loses_gets_another_turn(project, turns, outcome, fitness):
    (entry,) = project.loop([block("mhz 50", "mhz 52"), *turns])
    assert (entry["outcome"], entry["figures"]["fitness"]) == (outcome, fitness)


def test_block_ram_and_dsps_are_shown_and_can_be_bounded(project):
    cached = FASTER + block("lut4 2000", "lut4 2000\nblock_ram 2")
    (entry,) = project.loop(cached, options=["--block-ram", 0, "--dsp", 8])
    assert "with so many block RAMs" in entry["reason"] and entry["outcome"] == "regression"
    assert yaml.safe_load(project.file("core.yaml"))["targets"] == {"block_ram": 0, "dsp": 8}
    (entry,) = project.loop(cached, options=["--block-ram", "none"])
    assert "block RAMs 2 (+2), DSPs 0 (+0)" in entry["reason"] and entry["targets"]["dsp"] == 8
    header, _, _, last = project.run("core", "report", "mine").stdout.splitlines()[1:5]
    assert header.split()[-4:] == ["LUT4", "Block", "RAM", "DSP"] and last.split()[-2:] == [
        "2",
        "0",
    ]


def test_the_solvers_limit_is_an_option_and_each_checks_time_is_shown(project):
    slow = block("mhz 50", "mhz 60\nproof 1000")
    assert outcomes(project.loop(slow, options=["--repairs", 0])) == [("no_verdict", "formal")]
    model = f"scripted:{project.outside / 'proposals-mine'}"
    options = ["--model", model, "--slots", 1, "--solver-seconds", 1000]
    told = project.run("core", "loop", "mine", *options).stderr
    assert "r2s1 improvement" in told and re.search(r"r2s1  formal +alu +1.5 s", told)


def test_a_slow_check_is_not_silent(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    with progress.narrated((lines := Queue()).put) as on_progress:
        assert lines.get(timeout=60) == "  waiting for the tools"
        on_progress(Progress("formal", "registers"))
        assert "  still running: registers (0 min)" in (lines.get(timeout=60) for _ in range(999))


def test_the_forecast_allows_for_the_champions_proofs_and_for_a_busy_machine(project, monkeypatch):
    def forecast(load):
        monkeypatch.setattr(os, "getloadavg", lambda: (load,) * 3)
        return project.play(
            "--model", f"scripted:{project.outside / 'proposals-mine'}", "--dry-run"
        )

    project.loop(block("mhz 50", "mhz 40"))
    idle, busy = forecast(0), forecast(8 * cores())
    assert busy["minutes"] > 3 * idle["minutes"] and idle["most_minutes"] > 2 * idle["minutes"]
    project.loop(block("mhz 50", "mhz 60\nproof 900"))
    assert forecast(0)["minutes"] == pytest.approx(idle["minutes"] + 14)


def test_a_core_that_the_release_evolved_goes_on_with_its_log_unchanged(project):
    kept = Path(__file__).with_name("evolved_by_d58c8d3")
    shutil.copytree(kept, ".", dirs_exist_ok=True)
    git("add", ".")
    git("commit", "--quiet", "-m", "Evolve")
    (entry,) = project.loop(block("mhz 60", "mhz 70"))
    assert entry["outcome"] == "improvement" and entry["targets"]["fitness"] == 150
    assert project.file(LOG).startswith((kept / "cores/mine" / LOG).read_text())
    project.merge()
    assert [each.unproven for each in read_log(Path("cores/mine"))[:3]] == [False] * 3
    runs = [*read_runs([Path("traces")], pytest.fail)]
    assert [(run.verdict, run.assurance) for run in runs] == [("PASS", None)] * 3


def test_the_fetch_cache_proposal_applies_to_the_core_that_it_was_written_for():
    hypothesis, edits = (path.read_text() for path in sorted(ROOT.glob("examples/fetch-cache/*")))
    before = load_core(str(ROOT / "cores/predictor")).files
    changes = changed(before, apply_edits(edits, before, "predictor"))
    assert {change.file for change in read_hypothesis(hypothesis).changes} < set(changes)


def test_a_rejected_change_is_repaired_a_bounded_number_of_times(project):
    mended = [fails("formal"), block("no such line", "x"), block("fails formal", "")]
    (entry,) = project.loop(mended, options=["--repairs", 1])
    assert (entry["outcome"], entry["step"], entry["attempts"]) == ("broken", "formal", 2)
    (entry,) = project.loop(mended)
    assert (entry["outcome"], entry["attempts"]) == ("improvement", 3)


@pytest.mark.parametrize(
    ("change", "outcome", "words"),
    [
        (fails("recheck"), "broken", "Wrong in cosim."),
        (FASTER + block("unseen 1000", "unseen 1400"), "regression", "-14.3% on an unseen"),
        (FASTER + block("stalled 1000", "stalled 1100"), "regression", "+9.1% under other stalls"),
    ],
)
def test_a_winner_is_rechecked(project, change, outcome, words):
    refused, merged = project.loop(change, block("mhz 50", "mhz 55"))
    assert (refused["outcome"], refused["step"]) == (outcome, "recheck")
    assert words in refused["reason"]
    assert (refused["figures"]["fitness"] is None) == (outcome == "broken")
    assert merged["outcome"] == "improvement"
    assert refused["recheck"]["seed"] != merged["recheck"]["seed"]


def test_what_cannot_win_is_neither_routed_nor_proven_and_targets_are_kept(project):
    (entry,) = project.loop(FASTER + block("lut4 2000", "lut4 2100"), options=["--lut", 1500])
    assert entry["outcome"] == "regression" and entry["reason"].startswith("Not routed")
    assert quick_judge.asked[-1][-1] == "coremark" and entry["unproven"]
    (entry,) = project.loop(block("lut4 2000", "lut4 1800"))
    assert (entry["outcome"], entry["targets"]["lut4"]) == ("improvement", 1500)
    (entry,) = project.loop(FASTER + block("lut4 1800", "lut4 2100"), options=["--lut", 0])
    assert (entry["outcome"], entry["targets"]["lut4"]) == ("improvement", None)


@pytest.mark.parametrize(
    "text",
    [
        "# Keep it small.\ntargets:\n  lut4: 9\n\n  fitness: 9\n# Mine.\nnotes: 010 # octal",
        "targets: {lut4: 9, fitness: 9}\n# Keep it small.\ncurrent:\n# Mine.\nnotes: 010 # octal\n",
    ],
)
def test_a_win_keeps_the_rest_of_core_yaml_as_it_was_written(project, text):
    Path("cores/baseline/core.yaml").write_text(text)
    project.loop(FASTER, options=["--lut", 0])
    after = project.file("core.yaml")
    assert "# Keep it small.\n" in after and "# Mine.\nnotes: 010 # octal" in after
    settings = yaml.safe_load(after)
    assert (settings["targets"], settings["current"]["fitness"]) == ({"fitness": 9}, 120)


@pytest.mark.parametrize("text", ["{nret: 1}", "nret:\xa01\n'current': {}", "  nret: 1\n..."])
def test_core_yaml_in_any_other_layout_keeps_its_values(project, text):
    Path("cores/baseline/core.yaml").write_text(text, "utf-8")
    project.loop(FASTER)
    settings = yaml.safe_load(project.file("core.yaml"))
    assert (settings["nret"], settings["current"]["fitness"]) == (1, 120)


@pytest.mark.parametrize(
    ("text", "goals", "idle"),
    [
        ("targets: {fitness: 150, lut4: 4000}", "fitness 150, lut4 4000.", None),
        ("targets: {coremark: 150, lut4: 4000, LUT: 9}", "lut4 4000.", "coremark, LUT."),
        ("targets: {fitness: 150, lut4: 0}", "fitness 150.", None),
        ("target: {fitness: 150}", "none", None),
    ],
)
def test_the_goals_in_force_are_told_before_any_work(project, text, goals, idle):
    Path("cores/baseline/core.yaml").write_text(text)
    model = quick_judge.write_proposals(project.outside / "proposals", FASTER)
    told = project.run("core", "loop", "mine", "--model", model, "--slots", 1, "--dry-run").stderr
    assert f"Goals: {goals}" in told
    assert f"no effect: {idle}" in told if idle else "no effect" not in told


def test_a_models_tests_are_merged_and_never_run(project):
    test = block("", "open('ran', 'w')", "test/test_core.py")
    (entry,) = project.loop(FASTER + test)
    assert entry["outcome"] == "improvement" and "It writes test/test_core.py." in entry["reason"]
    project.merge()
    result = check(load_core("cores/mine"))
    assert result.status == "skipped" and "a model wrote it" in result.findings[0].message


def test_a_champion_that_was_edited_is_measured_again(project):
    project.loop(FASTER)
    git("switch", "--quiet", "core-mine")
    Path("cores/mine/rtl/core.sv").write_text(CORE.replace("50", "80"))
    git("commit", "--quiet", "-am", "Edit")
    git("switch", "--quiet", "main")
    (entry,) = project.loop(block("mhz 80", "mhz 70"))
    assert (entry["round"], entry["outcome"], entry["delta_pct"]) == (3, "regression", -12.5)


def test_new_forks_from_a_core_on_a_branch_and_refuses_a_broken_one(project):
    project.loop(FASTER)
    assert project.run("core", "new", "next", "--base", "mine").exit_code == 0
    assert project.history("next") == ["Measure the core next: fitness 120.0"]
    assert "already" in project.run("core", "new", "next").stderr
    Path("cores/baseline/rtl/core.sv").write_text(CORE + "fails cosim\n")
    result = project.run("core", "new", "bad")
    assert result.exit_code == 2 and "cannot be the champion: COSIM_FAIL" in result.stderr
    assert git("branch", "--list", "core-bad") == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["../up"], "cannot name a core"),
        (["mine", "--base", "nothing"], "no folder with rtl/"),
        (["mine", "--lut", "nan"], "not a number, 0 or more"),
        (["mine", "--model", "scripted:nowhere"], "is not a folder"),
        (["mine", "--agent", "other"], "There is no agent 'other'"),
        (["mine", "--agent", "codex", "--model", "local"], "not both"),
    ],
)
def test_bad_usage_is_refused_before_any_work(project, arguments, message):
    result = project.run("core", "loop", *arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert (quick_judge.asked, git("branch")) == ([], "* main")


def test_the_published_schema_is_current():
    published = (ROOT / "docs/core-log.schema.json").read_text()
    assert published == json.dumps(schema(), indent=2) + "\n"
