"""Counters with one thing changed, and tiny tasks, for the tests of the gates."""

import json
from textwrap import dedent

from tecpatl.gates.judge import judge
from tecpatl.tasks.suite import bundled_tasks
from tecpatl.tasks.task import read_task
from tecpatl.tools.eda import toolchain

COUNTER = read_task(bundled_tasks() / "counter_4bit")
SIMULATED = ("sim", "synth", "netlist")

PORTS = "input clk, input rst, input en, output reg [3:0] count"
NET_PORTS = "input clk, input rst, input en, output [3:0] count"
NEEDS_SLANG = "wire spare = count inside {1, 2};\n"
COUNTS = "always @(posedge clk) if (rst) count <= 0; else if (en) count <= count + 1;"
TAKES_NEXT = "always @(posedge clk) if (rst) count <= 0; else if (en) count <= next;"
HERE = "// <--"


def counter(body=COUNTS, *, before="", ports=PORTS):
    return f"{dedent(before)}\nmodule counter_4bit({ports});\n{dedent(body)}\nendmodule\n"


def beside(extra, **parts):
    """A right counter, and something more in its module."""
    return counter(f"{dedent(extra)}\n{COUNTS}", **parts)


def through(logic, **parts):
    """A counter that takes its next value from `next`, which `logic` declares and drives."""
    return counter(f"{dedent(logic)}\n{TAKES_NEXT}", **parts)


def judged(source, *gates, **options):
    return judge(COUNTER, source, gates=gates or SIMULATED, **options)


def errors(judgement):
    return [f for gate in judgement.gates for f in gate.findings if f.severity == "error"]


def marked_line(source):
    """The number of the line that ends with `HERE`."""
    (number,) = [n for n, line in enumerate(source.split("\n"), 1) if line.endswith(HERE)]
    return number


INVERTER = "module inverter(input [1:0] a, output [1:0] y);\n  assign y = ~a;\nendmodule\n"
INVERTER_JSON = {
    "schema_version": 1,
    "title": "Inverter",
    "difficulty": "easy",
    "module": "inverter",
    "inputs": {"a": 2},
    "outputs": {"y": 2},
    "seed": 1,
}
INVERTER_BENCH = """\
from tecpatl.testbench import Bench, Model


class Inverter(Model):
    def outputs(self, pins):
        return {"y": 3 - pins.a}


bench = Bench(__file__, Inverter, covers={"all ones": lambda m, p: p.a == 3})
"""
INVERTER_TESTS = """
@bench.test
async def low_values(tb):
    await tb.cycle(a=0)
    await tb.cycle(a=1)


@bench.test
async def high_values(tb):
    await tb.cycle(a=2)
    await tb.cycle(a=3)
"""


def write_inverter(root, tests=INVERTER_TESTS, files=None, **fields):
    """Write the task `root/tasks/inverter`. `fields` replace those of its task.json."""
    folder = root / "tasks" / "inverter"
    folder.mkdir(parents=True, exist_ok=True)
    contents = {
        "task.json": json.dumps(INVERTER_JSON | fields, indent=2),
        "spec.md": "Invert a.\n",
        "reference.v": INVERTER,
        "test_inverter.py": INVERTER_BENCH + dedent(tests),
    }
    for name, text in (contents | (files or {})).items():
        (folder / name).write_text(text, "utf-8")
    return folder


def wrap_tools(root, monkeypatch, **first):
    """Use the real tools through scripts in `root/bin`. `first` gives some a line to run first."""
    tools = toolchain()
    (root / "bin").mkdir()
    for real in (tools.iverilog, tools.vvp, tools.yosys, tools.abc):
        script = root / "bin" / real.name
        script.write_text(f'#!/bin/sh\n{first.get(real.name, "")}\nexec {real} "$@"\n')
        script.chmod(0o755)
    monkeypatch.setenv("TECPATL_OSS_CAD_ROOT", str(root))
