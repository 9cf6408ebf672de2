"""A spec's timing example: reading its table, and playing it in a real simulator."""

import random
from dataclasses import replace

import pytest
from small_designs import write_inverter

from tecpatl.gates.judge import judge
from tecpatl.gates.sim import simulate_reference
from tecpatl.tasks.task import read_task
from tecpatl.testbench.example import read_example
from tecpatl.tools.limits import Limits

HEAD = "| cycle | `a` |\n|---|---|\n"


def test_ports_are_hexadecimal_or_binary_and_other_columns_are_remarks():
    spec = """
| Port | `a` |
|---|---|
| clk | 7 |

cycle

| cycle | `a` | `b` (binary) | what `a` does |
|---|---|---|---|
| 1 | 10 | 10 | 10 |
| 2 | fF | - | waits |

| cycle | `a` |
|---|---|
| 1 | 7 |
"""
    assert read_example(spec) == [{"a": 16, "b": 2}, {"a": 255, "b": None}]


@pytest.mark.parametrize("row", ["  | 2 | 2 |", "2 | 2", "| | 2 |", "|| 2 |", "| - | 2 |"])
def test_no_row_is_dropped_for_the_way_it_is_typed(row):
    assert read_example(f"{HEAD}| 1 | 1 |\n{row}\n| 3 | 3 |") == [{"a": 1}, {"a": 2}, {"a": 3}]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("Invert a.", "the spec has no table whose first heading is `cycle`"),
        (HEAD, "the spec has no table whose first heading is `cycle`"),
        (HEAD + "| 4 |", "cycle 4 of the example must have 2 cells"),
        (HEAD + "| 4 | 1 | 1 |", "cycle 4 of the example must have 2 cells"),
        (HEAD + "| 4 | x |", "cycle 4 of the example: a must be hexadecimal or -, not 'x'"),
        (HEAD + "| 4 | |", "cycle 4 of the example: a must be hexadecimal or -, not ''"),
        (
            HEAD.replace("`a`", "`a` (binary)") + "| 4 | 2 |",
            "cycle 4 of the example: a must be binary or -, not '2'",
        ),
        ("| cycle | `a` | `a` |\n|-|-|-|\n| 1 | 1 | 2 |", "the example has two columns for a"),
    ],
)
def test_a_broken_table_is_named(spec, message):
    with pytest.raises(ValueError) as error:
        read_example(spec)
    assert str(error.value) == message


def typed(chance, rows):
    """The rows as a table inside a spec, in any of the ways that Markdown allows."""
    binary = {port: chance.random() < 0.3 for port in rows[0]}

    def cell(port, value):
        return "-" if value is None else format(value, "b" if binary[port] else chance.choice("xX"))

    def line(cells):
        pad, edge = chance.choice(["", " ", "   ", "\t"]), chance.choice(["|", "|", ""])
        text = "|".join(pad + cell + pad for cell in cells)
        return " " * chance.randrange(3) + edge + text + (edge if cells[-1] else "|") + pad

    headings = ["cycle", *(f"`{port}`{' (binary)' * binary[port]}" for port in binary), "remark"]
    table = [headings, [chance.choice(["-", "---", ":-:", "--:"]) for _ in headings]]
    for number, row in enumerate(rows):
        remark = chance.choice(["", "-", "`p0` waits", "5 \u00b5s"])
        table.append([str(number), *(cell(*item) for item in row.items()), remark])
    after = chance.choice([[], [""], ["", "| 9 | 9 |"], ["## Notes"]])
    return chance.choice(["\n", "\r\n"]).join(["# Title", "", *map(line, table), *after])


def test_any_table_reads_back_as_it_was_written():
    chance = random.Random(1)
    for _ in range(300):
        ports = [f"p{n}" for n in range(chance.randint(1, 5))]
        rows = [
            {port: chance.choice([None, 0, 1, chance.getrandbits(40)]) for port in ports}
            for _ in range(chance.randint(1, 6))
        ]
        spec = typed(chance, rows)
        assert read_example(spec) == rows, spec


DELAY = """
module inverter(input clk, rst, input [1:0] a, output reg [1:0] y);
  always @(posedge clk) y <= rst ? 2'd0 : ~a;
endmodule
"""
TESTS = """
from tecpatl.testbench.example import play_example

class Delay(Model):
    def reset(self): self.y = 0
    def edge(self, pins): self.y = 3 - pins.a
    def outputs(self, pins): return {"y": self.y}

bench = Bench(__file__, Delay, covers={})

@bench.test
async def example(tb):
    await play_example(tb, bench, __file__)
"""
SPEC = """\
| cycle | `a` | `y` |
|---|---|---|
| 1 | 1 | 0 |
| 2 | - | 2 |
| 3 | 2 | - |
| 4 | 0 | 1 |
"""


def task_with(root, spec):
    folder = write_inverter(
        root,
        TESTS,
        {"spec.md": spec, "reference.v": DELAY},
        inputs={"clk": 1, "rst": 1, "a": 2},
        clock="clk",
        reset={"port": "rst", "active": 1, "cycles": 1},
    )
    return read_task(folder)


@pytest.mark.parametrize("spec", [SPEC, "\ufeff" + SPEC.replace("\n", "\r\n")], ids=["lf", "bom"])
def test_each_row_is_a_cycle_and_an_open_input_is_all_ones(tmp_path, spec):
    # A hash of its own, so that the other spelling's run is not remembered.
    task = replace(task_with(tmp_path, spec), content_hash=tmp_path.name)
    _reset, *cycles = simulate_reference(task, Limits()).recording["example"]
    assert [row.inputs for row in cycles] == [
        {"rst": "0", "a": a} for a in ["01", "11", "10", "00"]
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("0 | 1 |", "0 | 3 |", "y is 1, expected 3, before the rising clock edge of cycle 4"),
        ("`y`", "`z`", "z is not one of the outputs y"),
        ("| 3 | 2 |", "| 3 | 4 |", "4 does not fit the 2 bits of a"),
    ],
    ids=["value_after_the_edge", "unknown_port", "too_wide"],
)
def test_a_wrong_example_is_the_tasks_error(tmp_path, right, wrong, words):
    judgement = judge(task_with(tmp_path, SPEC.replace(right, wrong)), DELAY, gates=["sim"])
    assert judgement.verdict == "ERROR"
    assert words in judgement.feedback
