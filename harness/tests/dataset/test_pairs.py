"""The export's tables for trainers, and its choice of held-out tasks."""

import json
from operator import itemgetter
from pathlib import Path

import pytest
from made_traces import design, id_of, overturn, start_from, tecpatl, tecpatl_json, write_run

from tecpatl import list_tasks, load_task, prompt


def exported(table, *flags):
    tecpatl("export", "--task", "counter_4bit", *flags)
    files = Path("export", table).glob("*.jsonl")
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def test_each_failure_meets_a_pass_of_the_same_prompt(traces):
    sim, one, prose, two, lint = (
        id_of(write_run(traces, word)) for word in ("sim", "pass", "prose", "pass", "lint")
    )
    write_run(traces, "prose")
    pairs = exported("pairs")
    said = itemgetter("run_id", "rejected_run_id", "rejected_verdict")
    assert [*map(said, pairs)] == [
        (one, sim, "SIM_FAIL"),
        (two, prose, "NO_CODE"),
        (one, lint, "LINT_FAIL"),
    ]
    assert [turn["role"] for turn in pairs[0]["prompt"]] == ["system", "user"]
    for side, run in [("chosen", one), ("rejected", sim)]:
        reply = f"Here:\n```verilog\n{design(f'{run} 1')}```"
        assert pairs[0][side] == [{"role": "assistant", "content": reply}]


def test_a_repair_sets_two_bare_designs_under_the_first_prompt(traces):
    run = id_of(write_run(traces, "lint sim prose pass"))
    (pair,) = (row for row in exported("pairs") if row["is_repair"])
    assert pair["prompt"][-1]["content"] == "The spec.\n"
    assert [pair[side][0]["content"] for side in ("chosen", "rejected")] == [
        f"```verilog\n{design(f'{run} {number}')}```" for number in (4, 2)
    ]


@pytest.mark.parametrize(
    ("story", "fields"),
    [
        ("undecided", {}),
        ("error", {}),
        ("cut", {}),
        ("undecided pass", {}),
        ("undecided same pass", {}),
        ("differs pass", {}),
        ("sim", {"task_hash": "bbbb"}),
        ("sim", {"mode": "agent"}),
        ("sim", {"each": {"prompt": ({"role": "user", "content": "Another."},)}}),
        ("sim pass", {"origin": "build", "start": start_from(label="tt_timing")}),
        ("pass", {"origin": "mutant", "start": start_from()}),
    ],
)
def test_no_pair_without_a_proven_failure_of_the_model_on_equal_terms(traces, story, fields):
    write_run(traces, "pass")
    write_run(traces, story, **fields)
    assert exported("pairs") == []


def test_pairs_follow_the_newest_verdicts(traces):
    passing, failing = write_run(traces, "pass"), write_run(traces, "sim")
    overturn(failing, 1, "undecided")
    assert exported("pairs") == []
    overturn(passing, 1, "formal")
    write_run(traces, "pass")
    assert [row["rejected_run_id"] for row in exported("pairs")] == [id_of(passing)]


def test_a_pass_that_was_spared_the_rejecting_gate_is_no_better(traces):
    write_run(traces, "pass", each={"gates": ({"name": "sim", "status": "skipped"},)})
    write_run(traces, "sim")
    write_run(traces, "lint")
    assert [row["rejected_verdict"] for row in exported("pairs")] == ["LINT_FAIL"]


def test_a_design_that_both_passed_and_failed_is_in_no_pair(traces):
    for word in ("pass", "sim"):
        write_run(traces, word, each={"verilog": design("disputed")})
    write_run(traces, "lint")
    assert exported("pairs") == []


def test_reasoning_is_kept_on_request(traces):
    write_run(traces, "pass", each={"reasoning": " Count up.\n", "reply": "Right."})
    write_run(traces, "sim", each={"reasoning": "No.", "reply": "<think>No.</think>Wrong."})

    def replies(*flags):
        (pair,), (chat,) = exported("pairs", *flags), exported("chat", *flags)
        assert chat["messages"][-1:] == pair["chosen"]
        return pair["chosen"][0]["content"], pair["rejected"][0]["content"]

    assert replies() == ("Right.", "<think>No.</think>Wrong.")
    thought = "<think>\nCount up.\n</think>\n\nRight."
    assert replies("--include-reasoning") == (thought, "<think>No.</think>Wrong.")


def test_prompts_are_those_of_todays_tasks(traces):
    write_run(traces, "sim")
    assert sum(tecpatl_json("export")["rows"]["prompts"].values()) == len(list_tasks())
    (row,) = exported("prompts")
    assert (row["task"], row["prompt"]) == ("counter_4bit", prompt("counter_4bit"))


def test_a_chosen_list_is_held_out_with_the_tasks_that_would_show_its_answers(traces):
    write_run(traces, "sim pass")
    write_run(traces, "pass", task="gone", suite="rtllm")
    write_run(traces, "pass", task="seq_detect_1011")
    whole = next(task for task in map(load_task, list_tasks()) if task.given)
    names = f"\ufeffcounter_4bit,\r\ngone\r\n{whole.name}\r\n"
    result = tecpatl("export", "--held-out", names, "--json")
    manifest = json.loads(result.stdout)
    assert {"counter_4bit", "rtllm/gone", whole.name, *whole.given} <= {*manifest["splits"]["test"]}
    assert "held out too" in result.stderr and "seq_detect_1011" in manifest["splits"]["train"]
    assert manifest["rows"]["pairs"] == {"test": 1}
    assert manifest["rows"]["attempts"] == {"train": 1, "test": 3}


def test_a_held_out_list_that_would_miss_its_task_is_refused(traces):
    write_run(traces, "pass")
    for names, cause in [("counter_4bt", "The nearest: counter_4bit"), (" ", "names no task")]:
        assert cause in tecpatl("export", "--held-out", names, status=2).stderr
    assert not list(Path("export").glob("*/*"))
