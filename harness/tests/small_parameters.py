"""A tiny task with a parameter: y is a plus one, in W bits."""

import json

from tecpatl.tasks.task import read_task

JSON = {
    "schema_version": 1,
    "title": "Incrementer",
    "difficulty": "easy",
    "module": "plus_one",
    "parameters": {"W": {"default": 2, "min": 1, "max": 5}},
    "settings": [{"W": 1}, {"W": 5}, {"W": 3}],
    "inputs": {"a": "W"},
    "outputs": {"y": "W"},
    "seed": 1,
}
BENCH = """\
from tecpatl.testbench import Bench, Model, parameter

SIZE = 1 << parameter("W")


class PlusOne(Model):
    def outputs(self, pins):
        return {"y": (pins.a + 1) % SIZE}


bench = Bench(__file__, PlusOne, covers={"wrap": lambda m, p: p.a == SIZE - 1})


@bench.test
async def both_ends(tb):
    for a in (0, 1, SIZE - 2, SIZE - 1):
        await tb.cycle(a=a)
"""
PORTS = "input [W-1:0] a, output [W-1:0] y"


def plus_one(body="assign y = a + 1'b1;", header="#(parameter W = 2)", ports=PORTS, before=""):
    return f"{before}module plus_one {header} ({ports});\n{body}\nendmodule\n"


def write_plus_one(root, files=None, **fields):
    """`fields` replace those of its task.json; None leaves one out."""
    folder = root / "tasks" / "plus_one"
    folder.mkdir(parents=True, exist_ok=True)
    contents = {
        "task.json": json.dumps({k: v for k, v in (JSON | fields).items() if v is not None}),
        "spec.md": "y is a + 1.\n\n`W` is 1 to 5,\nand 2 by default.\n",
        "reference.v": plus_one(),
        "test_plus_one.py": BENCH,
    }
    for name, text in (contents | (files or {})).items():
        (folder / name).write_text(text, "utf-8")
    return read_task(folder)
