import hashlib
import json
import os
import subprocess
import sys
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml
from made_traces import (
    HOSTILE,
    design,
    id_of,
    overturn,
    start_from,
    tecpatl,
    tecpatl_json,
    write_run,
)
from small_designs import COUNTER

from tecpatl.dataset.rows import TABLES
from tecpatl.dataset.splits import split_by_name, splits

EXPORT = Path("export")
TRAINED, HELD_OUT = "counter_4bit", "seq_detect_1011"


def rows(table, split="train"):
    path = EXPORT / table / f"{split}.jsonl"
    return [*map(json.loads, path.read_bytes().splitlines())] if path.exists() else []


def contents(folder=EXPORT):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def task(name, *given):
    return replace(COUNTER, name=name, module=name, given=dict.fromkeys(given, ""))


def test_the_card_owns_up_to_the_altered_server_and_a_flag_leaves_its_runs_out(traces):
    committed = Path(__file__).parents[3] / "traces" / "counter_4bit"
    before, during, after = "f63793aaba63", "a26810d11109", "7453d413d34a"
    chosen = [
        f"--traces={next(committed.glob(f'*{run}.jsonl'))}" for run in (before, during, after)
    ]
    other_model = write_run(traces, "pass", time="2026-12-26T12:00:00Z")
    chosen.append(f"--traces={other_model}")
    assert tecpatl_json("export", *chosen)["altered_server_runs"] == 1
    assert "1 of the runs here may have used it" in (EXPORT / "README.md").read_text()
    manifest = tecpatl_json("export", *chosen, "--exclude-altered-server")
    assert (manifest["altered_server_runs"], manifest["left_out"]["altered_server"]) == (0, 1)
    assert {row["run_id"] for row in rows("attempts")} == {before, after, id_of(other_model)}
    assert "left out of this export: 1." in (EXPORT / "README.md").read_text()
    refusal = tecpatl("export", chosen[1], "--exclude-altered-server", status=2).stderr
    assert "--exclude-altered-server left out all" in refusal


def test_a_judges_digest_takes_the_runs_that_it_judged_alone(traces):
    whole = id_of(write_run(traces, "sim pass", judge_digest="abc"))
    mixed = write_run(traces, "lint sim pass", judge_digest="abc")
    overturn(mixed, 1, "sim")  # by a judge with no digest
    old = id_of(write_run(traces, "pass"))
    for digests, runs in {
        "abc": {whole},
        "unrecorded": {old},
        "abc,unrecorded": {whole, id_of(mixed), old},
    }.items():
        tecpatl("export", "--judge-digest", digests)
        assert {row["run_id"] for row in rows("attempts")} == runs
    assert "Ollama" not in (EXPORT / "README.md").read_text()
    assert "The nearest: 'abc'" in tecpatl("export", "--judge-digest", "abd", status=2).stderr


def test_a_repair_is_the_last_failure_its_verdict_and_the_design_that_passed(traces):
    run_id = id_of(write_run(traces, "lint sim prose pass"))
    tecpatl("export")
    assert [row["verdict"] for row in rows("attempts")] == [
        "LINT_FAIL",
        "SIM_FAIL",
        "NO_CODE",
        "PASS",
    ]
    (repair,) = rows("repairs")
    assert repair["failed_verilog"] == design(f"{run_id} 2")
    assert (repair["verdict"], repair["feedback"]) == ("SIM_FAIL", "The tools said sim.")
    assert repair["repaired_verilog"] == design(f"{run_id} 4")
    assert f"+  // {run_id} 4" in repair["diff"]


def test_chat_rows_end_only_in_passing_designs_and_take_in_first_tries(traces):
    first, repaired = write_run(traces, "pass"), write_run(traces, "sim pass")
    write_run(traces, "sim lint")
    overturn(write_run(traces, "pass"), 1, "formal")
    tecpatl("export")
    chats = rows("chat")
    assert [(c["run_id"], c["is_repair"]) for c in chats] == [
        (id_of(first), False),
        (id_of(repaired), True),
    ]
    assert [turn["role"] for turn in chats[1]["messages"]] == ["system", "user", "assistant"]
    assert design(f"{id_of(repaired)} 2") in chats[1]["messages"][-1]["content"]


def test_a_reply_that_was_cut_off_after_its_design_teaches_only_the_design(traces):
    write_run(
        traces, "pass", each={"truncated": True, "reply": "and so the", "verilog": "module m;"}
    )
    tecpatl("export")
    assert rows("chat")[0]["messages"][-1]["content"] == "```verilog\nmodule m;\n```"


def test_only_a_proven_failure_makes_a_repair(traces):
    write_run(traces, "sim undecided pass")
    write_run(traces, "error")
    overturn(write_run(traces, "sim pass"), 1, "pass")
    write_run(traces, "pass", origin="mutant", start=start_from())
    tecpatl("export")
    assert [(r["origin"], r["failed_verilog"]) for r in rows("repairs")] == [
        ("mutant", design("off_by_one"))
    ]
    assert "ERROR" not in {row["verdict"] for row in rows("attempts")}


@pytest.mark.parametrize(("label", "kept"), [("tt_timing", 0), ("tt_build", 0), ("tt_area", 1)])
def test_the_local_gates_cannot_confirm_the_repair_of_a_build(traces, label, kept):
    write_run(traces, "sim pass", origin="build", start=start_from(label=label))
    counts = tecpatl_json("export")["rows"]
    assert [sum(counts.get(table, {}).values()) for table in ("repairs", "chat")] == [kept, kept]


def test_the_same_design_in_another_layout_is_a_duplicate(traces):
    for verilog in ["module m;\nendmodule", "module  m; endmodule\n", "module n; endmodule"]:
        write_run(traces, "pass", origin="mutant", start=start_from(), each={"verilog": verilog})
    manifest = tecpatl_json("export")
    assert manifest["duplicates_dropped"] == dict.fromkeys(TABLES, 0) | {"repairs": 1, "chat": 1}
    del manifest["rows"]["prompts"]
    assert manifest["rows"] == {
        "attempts": {"train": 3},
        "repairs": {"train": 2},
        "chat": {"train": 2},
    }


def test_scripted_runs_stay_out_unless_asked_for(traces):
    write_run(traces, "pass", scripted=True)
    assert "no runs to export. --include-scripted" in tecpatl("export", status=2).stderr
    tecpatl("export", "--include-scripted")
    assert rows("chat")[0]["scripted"] is True
    assert "takes scripted runs too" in (EXPORT / "README.md").read_text()


def test_both_formats_hold_the_same_rows_and_the_checksums_cover_every_file(traces):
    write_run(
        traces, "cut sim pass", model=HOSTILE, each={"reasoning": HOSTILE, "cost_usd": 0.1 + 0.2}
    )
    write_run(traces, "pass", task=HELD_OUT, each={"cost_usd": None})
    assert tecpatl_json("export", "--version", "v1.2")["version"] == "v1.2"
    for parquet in EXPORT.glob("*/*.parquet"):
        assert pq.read_table(parquet).to_pylist() == rows(parquet.parent.name, parquet.stem)
    files = contents()
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    del files[".tecpatl-export"]
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    card = yaml.safe_load(files["README.md"].decode().split("---\n")[1])
    named = {file["path"] for config in card["configs"] for file in config["data_files"]}
    assert named == {name for name in files if name.endswith(".parquet")}
    assert len(named) == 8


def test_the_same_traces_give_the_same_bytes_and_others_another_version(traces):
    write_run(traces, "sim pass")
    version = tecpatl_json("export")["version"]
    tecpatl("export", "again")
    assert contents() == contents(Path("again"))
    write_run(traces, "sim")
    assert tecpatl_json("export")["version"] != version


def test_exporting_again_drops_stale_splits_and_keeps_the_users_files(traces):
    write_run(traces, "pass")
    write_run(traces, "pass", task=HELD_OUT)
    tecpatl("export")
    (EXPORT / "chat" / "mine.jsonl").write_text("{}")
    tecpatl("export", "--task", TRAINED)
    assert sorted(p.name for p in (EXPORT / "chat").iterdir()) == [
        "mine.jsonl",
        "train.jsonl",
        "train.parquet",
    ]
    before = contents()
    tecpatl("export", "--task", "typo", status=2)
    assert contents() == before


def test_a_folder_with_other_files_is_refused(traces):
    write_run(traces, "pass")
    Path("README.md").write_text("Mine.")
    assert "holds other files" in tecpatl("export", ".", status=2).stderr
    assert Path("README.md").read_text() == "Mine."


def test_rows_say_whether_their_task_is_still_the_same(traces):
    write_run(traces, "pass", task_hash=COUNTER.content_hash)
    write_run(traces, "pass", task="gone")
    assert "cannot be read from ./tasks: gone" in tecpatl("export").stderr
    found = {row["task"]: row["task_is_current"] for row in rows("chat") + rows("chat", "test")}
    assert found == {TRAINED: True, "gone": False}


def test_released_splits_never_move():
    assert (split_by_name(TRAINED), split_by_name(HELD_OUT)) == ("train", "test")
    assert sum(split_by_name(f"task_{n}") == "test" for n in range(2000)) == pytest.approx(
        400, abs=50
    )


def test_tasks_follow_the_modules_that_they_are_given():
    tasks = [task("a", "b"), task("b", HELD_OUT), task(HELD_OUT), task(TRAINED)]
    tasks.append(task("tt_debounce", TRAINED))
    assert split_by_name("tt_debounce") == "test"
    assert {name for name, split in splits(tasks).items() if split == "test"} == {
        "a",
        "b",
        HELD_OUT,
    }
    assert splits(reversed(tasks)) == splits(tasks)


def test_a_given_module_links_by_the_modules_name_or_with_no_task_behind_it():
    tasks = [replace(task(HELD_OUT), module="detector"), task(TRAINED, "detector")]
    assert set(splits(tasks).values()) == {"test"}
    assert len(set(splits([task(TRAINED, "fifo"), task(HELD_OUT, "fifo")]).values())) == 1


def test_a_task_that_joins_both_splits_holds_nothing_out():
    tasks = [task(TRAINED), task(HELD_OUT), task("both", TRAINED, HELD_OUT)]
    assert set(splits(tasks).values()) == {"train"}


LOAD = """
import json
from datasets import load_dataset
found = {}
for table in ("attempts", "repairs", "chat"):
    splits = load_dataset("./export", table)
    found[table] = {split: data.to_list() for split, data in splits.items()}
found["jsonl"] = load_dataset("json", data_files="export/chat/train.jsonl")["train"].to_list()
print(json.dumps(found))
"""


@pytest.mark.packaging
def test_it_loads_with_hugging_face_datasets(traces, tmp_path):
    write_run(traces, "pass")  # every label of this split is null
    write_run(traces, "prose sim pass", task=HELD_OUT)
    tecpatl("export")
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    loaded = json.loads(
        subprocess.check_output([sys.executable, "-c", LOAD], env=os.environ | offline)
    )
    assert loaded == {
        "attempts": {"train": rows("attempts"), "test": rows("attempts", "test")},
        "repairs": {"test": rows("repairs", "test")},
        "chat": {"train": rows("chat"), "test": rows("chat", "test")},
        "jsonl": rows("chat"),
    }


def test_a_repair_whose_verdict_came_later_is_marked(tmp_path):
    committed = Path(__file__).parents[3] / "traces"
    tecpatl("export", tmp_path / "export", "--traces", committed, "--task", "shift_reg_8bit")
    rows = [
        json.loads(line)
        for file in tmp_path.glob("export/repairs/*.jsonl")
        for line in file.read_text("utf-8").splitlines()
    ]
    assert {row["rejudged"] for row in rows} == {True, False}
    for row in rows:
        assert (row["feedback"] in row["prompt"][-1]["content"]) != row["rejudged"]


def test_rows_say_how_strong_a_pass_is_and_which_judge_gave_it(traces):
    proof = {"outcome": "undecided", "searched_cycles": 900}
    gates = ({"name": "formal", "status": "undecided", "proof": proof},)
    write_run(traces, "sim pass", each={"gates": gates}, judge_digest="abcd")
    write_run(traces, "sim")
    manifest = tecpatl_json("export")
    said = itemgetter("assurance", "searched_cycles", "judge_digest")
    passed = ("searched", 900, "abcd")
    assert [*map(said, rows("attempts"))] == [(None, None, "abcd"), passed, (None, None, None)]
    assert [*map(said, rows("repairs") + rows("chat"))] == [passed, passed]
    assert manifest["passes_by_assurance"] == {"searched": 1}
    assert manifest["attempts_by_judge"] == {"abcd": 2, "unrecorded": 1}


@pytest.mark.parametrize(
    ("suite", "story", "kept"),
    [
        ("rtllm", "differs pass", 0),
        ("rtllm", "differs prose pass", 0),
        ("rtllm", "formal pass", 0),
        ("rtllm", "differs sim pass", 1),
        ("tecpatl", "formal pass", 1),
    ],
)
def test_a_difference_from_an_imported_reference_teaches_no_repair(traces, suite, story, kept):
    def sizes(*flags):
        counts = tecpatl_json("export", *flags)["rows"]
        return [sum(counts.get(table, {}).values()) for table in ("attempts", "repairs", "chat")]

    write_run(traces, story, suite=suite)
    assert sizes("--include-reference-mismatches") == [len(story.split()), 1, 1]
    assert sizes() == [len(story.split()), kept, kept]
    assert ("reference_mismatch left out: 1." in tecpatl("export").stdout) != kept
    assert ("(1 here) are left out of" in (EXPORT / "README.md").read_text()) != kept
