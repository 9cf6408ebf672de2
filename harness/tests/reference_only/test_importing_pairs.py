import json
import os
import re
import shutil
from pathlib import Path

import click
import pyarrow
import pyarrow.parquet
import pytest
from made_traces import tecpatl
from small_references import CHOICE, COUNTER, SPEC
from small_suites import LOGIC, write_verilog_eval

from tecpatl import judge, load_task
from tecpatl.errors import HarnessError, InputError
from tecpatl.importers.draft import Broken
from tecpatl.reference_only import overlap, pairs
from tecpatl.reference_only.pair_file import Columns, Pair, read_pairs, reference_in
from tecpatl.reference_only.pairs import count_rows
from tecpatl.tools.processes import in_processes

# counter_4bit, under other names and with its ports in another order.
OURS_IN_DISGUISE = """\
module ticks(output reg [3:0] n, input go, input c, input clear);
  always @(posedge c) n <= clear ? 0 : n + go;
endmodule
"""
SWAP = "module swap(input [1:0] p, output [1:0] q); assign q = {p[0], p[1]}; endmodule"
IDLE = CHOICE.replace("s ? a : b", "0")


def write(path, rows):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def chat(*turns, role="role", content="content"):
    return [{role: who, content: what} for who, what in turns]


FORMS = {
    "RTLCoder": {"Instruction": SPEC, "Response": [CHOICE]},
    "Alpaca": {"instruction": SPEC, "input": "", "output": CHOICE},
    "a chat and its truth": {
        "question": chat(("system", "Think."), ("user", SPEC)),
        "ground_truth": [{"content": CHOICE}],
    },
    "messages": {"messages": chat(("user", SPEC), ("assistant", CHOICE))},
    "ShareGPT": {
        "conversations": chat(("human", SPEC), ("gpt", CHOICE), role="from", content="value")
    },
}


@pytest.mark.parametrize("row", FORMS.values(), ids=FORMS)
def test_the_usual_forms_read_alike_in_both_formats(tmp_path, row):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row] * 70), tmp_path / "p")
    for path in (tmp_path / "p", write(tmp_path / "j", [row] * 70)):
        read = [(p.row, p.spec.strip(), p.verilog) for p in read_pairs(path, Columns())]
        assert read == [(number, SPEC, CHOICE) for number in range(1, 71)]


def test_columns_can_be_named_and_a_bad_row_spoils_no_other(tmp_path):
    good = json.dumps({"ask": SPEC, "rtl": {"top": CHOICE}, "key": 7})
    path = tmp_path / "rows.jsonl"
    rows = [good, "", "{", '{"ask": 3}', '{"ask": "x", "rtl": null}', good]
    path.write_bytes(b"\xef\xbb\xbf" + "\r\n".join(rows).encode())
    first, *bad, last = read_pairs(path, Columns("ask", "rtl.top", "key"))
    assert (first, last) == (Pair(1, "7", SPEC, CHOICE), Pair(6, "7", SPEC, CHOICE))
    assert [(pair.row, pair.problem[:22]) for pair in bad] == [
        (3, "it is not JSON: Expect"),
        (4, "its ask holds no text,"),
        (5, "it has no rtl.top, onl"),
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "has no row"),
        (b'{"a": "x", "b": "y"}', "it has no spec, only a, b. Name the column with --spec-column"),
        (b'[\n{"spec": "x"}]', "is a JSON array"),
        (b"PAR1 and no more", "is Parquet, but its end is missing"),
        (b"PAR1 with nonsense PAR1", "cannot be read as Parquet"),
    ],
)
def test_a_file_with_no_pairs_is_refused(tmp_path, content, words):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=words):
        count_rows(tmp_path / "file", Columns())


@pytest.mark.parametrize(
    ("spec", "verilog"),
    [
        (SPEC, f"<think>\n{IDLE}</think>\nHere it is:\n```verilog\n{CHOICE}```\nDone."),
        (SPEC, f"{CHOICE}module tb;\n  pick dut();\nendmodule\n"),
        ("Write pick.", f"{CHOICE}\n{COUNTER}"),
        (f"Complete this:\n{CHOICE.splitlines()[0]}\n", CHOICE.partition("\n")[2]),
    ],
    ids=["a reply", "a testbench", "an unused module", "only the body"],
)
def test_the_design_is_taken_from_what_surrounds_it(spec, verilog):
    assert reference_in(Pair(1, "", spec, verilog)).split() == CHOICE.split()


def test_a_row_of_prose_has_no_design():
    with pytest.raises(Broken, match="no whole Verilog module"):
        reference_in(Pair(1, "", SPEC, "I cannot."))


def test_a_fault_is_the_rows_only_while_the_tools_work(tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise HarnessError("slang crashed")

    row = pairs._Destination(tmp_path, (), ""), Pair(1, "pick", SPEC, CHOICE)
    monkeypatch.setattr(pairs, "make_task", fail)
    assert pairs._import(*row).reason == "the importer fails on it: HarnessError: slang crashed"
    monkeypatch.setattr("tecpatl.gates.judge.toolchain", fail)
    with pytest.raises(HarnessError):
        pairs._import(*row)


def test_ports_are_wired_by_name_first_and_only_at_equal_widths():
    wirings = overlap._wirings({"a": 1, "d": 8, "b": 1}, {"b": 1, "x": 1, "data": 8})
    assert wirings == [{"a": "x", "b": "b", "d": "data"}, {"a": "b", "b": "x", "d": "data"}]


@pytest.mark.thorough
def test_an_item_that_kills_its_process_spoils_no_other():
    commands = ["exit 0", "kill -9 $PPID", "exit 1"]
    results = in_processes(os.system, commands, 1, lambda command: "crashed")
    assert [*results] == [0, "crashed", 256]


WORDS = ("import", "pairs", "rows.jsonl", "--into", "made", "--against", "theirs", "--jobs", 1)
ROWS = (
    {"id": "../Tally 1", "spec": SPEC, "code": COUNTER},
    {"spec": SPEC, "code": IDLE},
    "not json",
    {"id": "tally_1", "spec": SPEC, "code": OURS_IN_DISGUISE},
    {"spec": SPEC, "code": SWAP},
    {"spec": SPEC, "code": OURS_IN_DISGUISE.replace("n + go", "n - go")},
)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    root = tmp_path_factory.mktemp("pairs")
    write_verilog_eval(root / "suite", swap=(LOGIC, "assign y = {a[0], a[1]};"))
    write(root / "rows.jsonl", ROWS)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        tecpatl("import", "verilog-eval", "suite", "--into", "theirs")
        return root, tecpatl(*WORDS)


@pytest.fixture
def elsewhere(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first[0], tmp_path / "here"))


@pytest.mark.thorough
@pytest.mark.usefixtures("elsewhere")
def test_it_reports_each_row_and_flags_those_of_a_test_set(first):
    lines = click.unstyle(first[1].output).splitlines()
    assert lines[:5] == [
        "row_000002: broken: its reference is idle: no output changes in 96 cycles",
        "row_000003: broken: it is not JSON: Expecting value",
        "tally_1_4: usable; equivalent to counter_4bit",
        "row_000005: usable; equivalent to verilog-eval/swap",
        "4 usable, 0 weak, 2 broken; 2 equivalent to a task of a test set",
    ]
    listed = json.loads(tecpatl("tasks", "--tasks", "made", "--json").stdout)
    assert [(task["name"], task["origin"]["row"]) for task in listed] == [
        ("Tally_1", 1),
        ("row_000005", 5),
        ("row_000006", 6),
        ("tally_1_4", 4),
    ]


@pytest.mark.thorough
@pytest.mark.usefixtures("elsewhere")
def test_a_broken_row_is_flagged_too():
    write(Path("copy.jsonl"), [{"spec": SPEC, "code": load_task("fifo_8x8").reference}])
    output = tecpatl("import", "pairs", "copy.jsonl", "--into", "copy", "-j1", status=1).output
    assert re.search(r"broken: .* unknown \(x\) after reset.*equivalent to fifo_8x8", output)


@pytest.mark.thorough
@pytest.mark.usefixtures("elsewhere")
def test_a_difference_has_its_own_label():
    task = load_task("made/Tally_1")
    assert "`rst` is active high" in task.spec()
    judgement = judge(task, COUNTER.replace("+", "-"))
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "reference_mismatch")


@pytest.mark.thorough
@pytest.mark.usefixtures("elsewhere")
def test_it_goes_on_where_it_was_killed_and_gives_the_same_report():
    report, spec = Path("made/report.jsonl"), Path("made/Tally_1/spec.md")
    whole = report.read_bytes()
    report.write_bytes(whole[:-20])
    shutil.move("made/row_000006", "made/.making-left")
    spec.write_text("Not made again.")
    resumed = json.loads(tecpatl(*WORDS, "--json").stdout)
    assert (report.read_bytes(), spec.read_text()) == (whole, "Not made again.")
    assert resumed["tasks"] == [*map(json.loads, whole.splitlines())]
    assert (resumed["usable"], resumed["overlapping"]) == (4, 2)
    assert Path("made/row_000006").exists() and not Path("made/.making-left").exists()


@pytest.mark.thorough
@pytest.mark.usefixtures("elsewhere")
def test_other_rows_need_replace_which_keeps_the_traces():
    write(Path("rows.jsonl"), [{"spec": SPEC, "code": "none"}])
    assert "was made from another row 1" in tecpatl(*WORDS, status=2).output
    Path("made/traces").mkdir()
    tecpatl(*WORDS, "--replace", status=1)
    assert {p.name for p in Path("made").glob("[!.]*")} == {"report.jsonl", "traces"}
