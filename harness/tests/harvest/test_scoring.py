"""`tecpatl score`: the shapes that it reads, bad rows, and resuming."""

import codecs
import json
import random
from pathlib import Path

import pytest
from made_traces import tecpatl, tecpatl_json
from small_designs import INVERTER, write_inverter

from tecpatl import prompt
from tecpatl.dataset.reader import read_runs
from tecpatl.errors import HarnessError
from tecpatl.training.sample_file import SampleReader

WRONG = INVERTER.replace("~a", "a")
ASSISTANT = {"role": "assistant", "content": "A"}
USER = {"role": "user", "content": "Q"}


@pytest.fixture(autouse=True)
def inverter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inverter(tmp_path, files={"spec_terse.md": "Flip it.\n"})


def write(*rows, name="samples.jsonl"):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def answers(*completions):
    return [{"task": "inverter", "completion": completion} for completion in completions]


def score(name="samples.jsonl", *options, status=0):
    return tecpatl_json("score", name, "--model", "mine", "--jobs", 1, *options, status=status)


def runs():
    return sorted(read_runs([Path("traces")], pytest.fail), key=lambda run: run.head.sample)


def read(row, **options):
    problems = []
    line = row if isinstance(row, bytes) else json.dumps(row).encode()
    reader = SampleReader("full", tasks_folder=Path("tasks"), **options)
    return list(
        reader.read("f", [b"", line], lambda _, problem: problems.append(problem))
    ), problems


def test_samples_become_ordinary_traces():
    result = score(write(*answers(INVERTER, WRONG, "I cannot.", WRONG)))
    assert result["verdicts"] == {"PASS": 1, "SIM_FAIL": 2, "NO_CODE": 1}
    assert [run.verdict for run in runs()] == ["PASS", "SIM_FAIL", "NO_CODE", "SIM_FAIL"]
    assert {(run.head.mode, run.head.model_called) for run in runs()} == {("samples", False)}
    (row,) = tecpatl_json("stats", "-k", "2,5", "-k", 4)["rows"]
    rates = {k: rate and rate["value"] for k, rate in row["pass_at"].items()}
    assert (rates, row["pass_at_k"]["value"]) == ({"1": 0.25, "2": 0.5, "4": 1, "5": None}, 1)
    assert [
        word for word in tecpatl("stats", "-k", 4, "-k", 2).stdout.split() if "pass@" in word
    ] == ["pass@1", "pass@2", "pass@4"]
    assert "logic_bug" in tecpatl("failures").stdout


def chat(*choices, **more):
    return {"status_code": 200, "body": {"choices": list(choices), **more}}


SHAPES = {
    "list": ({"task": "inverter", "completions": ["A", "B"]}, ["A", "B"]),
    "trl": ({"task": "inverter", "prompt": [USER], "completion": [ASSISTANT]}, ["A"]),
    "trl_group": ({"task": "inverter", "completions": [[ASSISTANT], [ASSISTANT]]}, ["A", "A"]),
    "conversation": ({"task": "inverter", "messages": [USER, ASSISTANT]}, ["A"]),
    "vllm_outputs": ({"task_id": "inverter", "outputs": [{"text": "A"}, {"text": ""}]}, ["A", ""]),
    "batch": (
        {"custom_id": "inverter-7", "response": chat(*[{"message": ASSISTANT}] * 2), "error": None},
        ["A", "A"],
    ),
    "responses_api": (
        {
            "custom_id": "inverter:full:0",
            "response": {
                "body": {
                    "object": "response",
                    "text": {"format": {"type": "text"}},
                    "output": [
                        {"type": "reasoning", "content": [{"type": "text", "text": "hm"}]},
                        ASSISTANT
                        | {"type": "message", "content": [{"type": "output_text", "text": "A"}]},
                    ],
                }
            },
        },
        ["A"],
    ),
    "anthropic_batch": (
        {
            "custom_id": "inverter_0",
            "result": {"message": ASSISTANT | {"content": [{"type": "text", "text": "A"}]}},
        },
        ["A"],
    ),
    "only_a_prompt": ({"input": "user\nInvert a.\n\nWrite it.", "output": "A"}, ["A"]),
    "a_remark": ({"task": "some/where/inverter", "completion": "A", "error": "syntax"}, ["A"]),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_row_is_read_as_its_tool_writes_it(name):
    row, texts = SHAPES[name]
    samples, problems = read(row)
    assert ([(s.task.name, s.reply.text) for s in samples], problems) == (
        [("inverter", text) for text in texts],
        [],
    )


def test_a_batch_keeps_its_reasoning_tokens_level_and_cut():
    choice = {"message": ASSISTANT | {"reasoning_content": "hm"}, "finish_reason": "length"}
    response = chat(choice, usage={"prompt_tokens": 5, "completion_tokens": 9})
    (sample,), _ = read({"custom_id": "inverter:terse:3", "response": response})
    reply = sample.reply
    assert (sample.spec_level, reply.reasoning, reply.truncated) == ("terse", "hm", True)
    assert (reply.prompt_tokens, reply.completion_tokens) == (5, 9)


@pytest.mark.parametrize(
    "row",
    [
        {"generated_text": "A", "reasoning": "hm"},
        {"messages": [USER, ASSISTANT | {"reasoning_content": "hm"}]},
        {"choices": [{"message": ASSISTANT | {"reasoning": "hm"}}]},
    ],
    ids=["columns", "conversation", "response"],
)
def test_a_row_keeps_its_reasoning_and_tokens(row):
    (sample,), _ = read(row | {"task": "inverter", "usage": {"completion_tokens": 9}})
    reply = sample.reply
    assert (reply.text, reply.reasoning, reply.completion_tokens) == ("A", "hm", 9)


def test_columns_can_be_named():
    row = {"meta": {"name": "inverter"}, "got": [{"code": "A"}], "completion": "B"}
    (sample,), _ = read(row, task_column="meta.name", completion_column="got.0.code")
    assert (sample.task.name, sample.reply.text) == ("inverter", "A")
    assert read({"text": "A"}, task="inverter")[0][0].task.name == "inverter"


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (b'{"task": "inverter", "compl', "It is not JSON"),
        (b'{"task": "\xe9"}', "It is not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (["inverter", "A"], "It is not a JSON object"),
        ({"task": "inverter", "answer": "A"}, "only task, answer. Name the column with --compl"),
        ({"task": "inverter", "completion": None}, "Its completion is null."),
        ({"task": "inverter", "completion": 5}, "not 5"),
        ({"task": "inverter", "completion": []}, "not []"),
        ({"task": "inverter", "messages": [USER]}, "none has the role 'assistant'"),
        ({"task": "invertor", "completion": "A"}, "Did you mean inverter?"),
        ({"task": 3, "completion": "A"}, "must be the name of a task"),
        ({"prompt": "Another.", "completion": "A"}, "It has no task"),
        ({"task": "inverter", "completion": "A", "spec_level": "x"}, "no spec level 'x'"),
        ({"task": "inverter", "completion": "A", "task_hash": "0f"}, "another version"),
        ({"custom_id": "inverter", "response": None, "error": {"message": "Busy."}}, "Busy."),
        ({"custom_id": "inverter", "response": {"body": {"error": "Too long."}}}, "Too long."),
        ({"task": "inverter", "outputs": [{"text": "", "finish_reason": "abort"}]}, "with abort"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_says_why(row, words):
    samples, (problem,) = read(row)
    assert not samples and words in problem


def test_any_json_is_a_sample_or_a_bad_row():
    rng = random.Random(1)
    keys = [
        "role",
        "content",
        "text",
        "body",
        "choices",
        "message",
        "usage",
        "error",
        "type",
        "prompt",
        "object",
        "output",
    ]

    def value(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice([None, 1, True, "", "assistant", "response", "text", "\ud800"])
        if rng.random() < 0.4:
            return [value(depth - 1) for _ in range(rng.randrange(3))]
        return {key: value(depth - 1) for key in rng.sample(keys, rng.randrange(4))}

    columns = ("completion", "prompt", "messages", "spec_level", "custom_id", "finish_reason")
    rows = [{c: value(4) for c in rng.sample(columns, 3)} for _ in range(2000)]
    rows = [row | {"task": "inverter"} if rng.random() < 0.8 else row for row in rows]
    bad, lines = [], [json.dumps(row).encode() for row in rows]
    reader = SampleReader("full", tasks_folder=Path("tasks"))
    good = {sample.line for sample in reader.read("f", lines, lambda line, _: bad.append(line))}
    assert good and sorted([*good, *bad]) == list(range(1, len(rows) + 1))


def test_a_bad_row_is_named_by_its_line_and_the_rest_are_scored():
    write(*answers("none"), "", "{oops", *answers("nor this"))
    Path("samples.jsonl").write_bytes(
        codecs.BOM_UTF8 + Path("samples.jsonl").read_bytes().replace(b"\n", b"\r\n")
    )
    result = tecpatl("score", "samples.jsonl", "--model", "mine", status=2)
    assert "warning: samples.jsonl: line 3: It is not JSON" in result.stderr
    assert "[2/2]" in result.stderr and len(runs()) == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "holds no sample"),
        (b"PAR1\x15", "is Parquet"),
        (b'[\n{"task": "inverter"}\n]', "is a JSON array"),
        ("{}".encode("utf-16"), "is UTF-16"),
    ],
)
def test_a_file_of_another_kind_is_named_as_such(content, words):
    Path("samples.jsonl").write_bytes(content)
    assert words in tecpatl("score", "samples.jsonl", "--model", "mine", status=2).stderr


def test_a_file_that_has_grown_or_been_shuffled_is_scored_once():
    score(write(*answers("a", "b", "a")))
    again = score(write(*answers("b", "a", "c", "a", "a")))
    assert (again["scored"], again["already_scored"]) == (2, 3)
    assert [(r.head.sample, r.attempts[0].reply) for r in runs()] == list(enumerate("abaca"))


def test_equal_replies_in_another_file_are_samples_of_their_own_unless_the_id_is_the_same():
    first = score(write(*answers("a")))
    assert score(write(*answers("a"), name="copy.jsonl"), "--id", first["id"])["scored"] == 0
    assert score("copy.jsonl")["scored"] == 1
    assert tecpatl_json("stats")["runs"] == 2


@pytest.mark.parametrize(("replies", "new"), [("abc", 0), ("abcd", 1), ("ab", 0)])
def test_a_file_that_was_moved_is_not_counted_twice(replies, new):
    first = score(write(*answers(*"abc")))["id"]
    moved = write(*answers(*replies), name="moved.jsonl")
    assert f"give --id {first}." in tecpatl("score", moved, "--model", "mine", status=2).stderr
    assert score(moved, "--id", first)["scored"] == new
    assert len(runs()) == 3 + new


def test_a_file_that_shares_some_replies_with_another_is_a_set_of_its_own():
    score(write(*answers(*"abc")))
    assert score(write(*answers(*"abd"), name="more.jsonl"))["scored"] == 3


def test_replies_that_were_generated_again_are_not_taken_for_the_earlier_ones():
    score(write(*answers(*"abc")))
    assert score(write(*answers(*"ab")))["scored"] == 0
    again = write(*answers(*"axy"))
    assert "lacks 2 that" in tecpatl("score", again, "--model", "mine", status=2).stderr
    assert len(runs()) == 3
    assert score(again, "--id", "second")["scored"] == 3
    assert tecpatl_json("score", again, "--model", "tuned")["scored"] == 3


def test_runs_that_a_kill_cut_short_are_finished():
    score(write(*answers("a", "b", "c")))
    for run, kept in zip(runs(), (1, 2, 3), strict=True):
        lines = run.path.read_text().splitlines(keepends=True)
        run.path.write_text("".join(lines[:kept]) + "".join(lines[kept:])[:20])
    assert score()["scored"] == 1
    assert [(r.attempts[0].reply, r.verdict) for r in runs()] == [(c, "NO_CODE") for c in "abc"]


def test_a_fault_of_the_tools_is_tried_again(monkeypatch):
    def broken(*_):
        raise HarnessError("No disk.")

    with monkeypatch.context() as patch:
        patch.setattr("tecpatl.gates.judge.toolchain", broken)
        (error,) = score(write(*answers("a", WRONG)), status=3)["errors"]
    assert error["line"] == 2 and "No disk." in error["problem"]
    assert score()["scored"] == 1
    assert [run.verdict for run in runs()] == ["NO_CODE", "SIM_FAIL"]


def test_the_trace_holds_the_prompt_that_the_model_was_given():
    ours = prompt("inverter")
    templated = "".join(f"<|{message['role']}|>{message['content']}" for message in ours)
    (row,) = answers("a")
    score(write(row, row | {"prompt": [USER]}, row | {"prompt": templated}))
    assert [list(run.attempts[0].prompt) for run in runs()] == [ours, [USER], ours]


def test_prompts_come_back_as_samples():
    options = ["tasks", "--prompts", "--tasks", "tasks", "--spec-level", "terse", "--samples", 2]
    rows = [json.loads(line) for line in tecpatl(*options).stdout.splitlines()]
    assert [row["prompt"] for row in rows] == [prompt("inverter", "terse")] * 2
    batch = [json.loads(line) for line in tecpatl(*options, "--batch", "m").stdout.splitlines()]
    assert [request["custom_id"] for request in batch] == ["inverter:terse:0", "inverter:terse:1"]
    assert batch[0]["body"] == {"model": "m", "messages": rows[0]["prompt"]}
    reply = {"custom_id": batch[1]["custom_id"], "response": chat({"message": ASSISTANT})}
    score(write(rows[0] | {"completion": "a"}, reply))
    assert [run.head.spec_level for run in runs()] == ["terse", "terse"]
