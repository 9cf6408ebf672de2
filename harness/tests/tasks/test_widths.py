import random
import re

import pytest
from pyslang import ast
from small_parameters import write_plus_one

from tecpatl.errors import InputError
from tecpatl.tasks.widths import parse_width

VALUES = {"W": 13, "lambda": 4}
OPERATORS = "+ - * / % ** << >> < <= > >= == != + - *".split()  # noqa: SIM905


def expression(rng, depth):
    shape = rng.randrange(6) if depth else 0
    if shape == 0:
        return rng.choice([*VALUES, "0", "1", "2", "3", "07"])
    a, b, c = (expression(rng, depth - 1) for _ in range(3))
    operator = rng.choice(OPERATORS)
    if operator in ("<", "<=", ">", ">=", "==", "!="):
        return f"({a} {operator} {b} ? {c} : 1)"
    return {1: f"({a})", 2: f"$clog2({a})"}.get(shape, f"{a} {operator} {b}")


def test_a_width_has_the_value_that_verilog_gives_it():
    rng, compared = random.Random(1), 0
    session = ast.ScriptSession()
    for name, value in VALUES.items():
        session.eval(f"localparam {name} = {value};")
    for _ in range(600):
        text = expression(rng, 3)
        try:
            ours = parse_width(text, VALUES)(VALUES)
        except ValueError:
            continue
        assert ours == int(session.eval(text).value), text
        compared += 1
    assert compared > 400


def test_any_other_text_is_a_number_or_a_plain_error():
    rng = random.Random(2)
    pieces = [*OPERATORS, *"()?:W19 '.\n²", "$clog2", "__import__", "9" * 30, "(" * 90]
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randrange(8)))
        try:
            assert abs(parse_width(text, VALUES)(VALUES)) < 1 << 31
        except ValueError as error:
            assert re.match(
                "expected |it |part of it |.* is (not a parameter|negative)", str(error)
            )


def test_each_setting_has_its_own_widths_and_the_task_has_the_defaults(tmp_path):
    task = write_plus_one(tmp_path, outputs={"y": "W > 1 ? $clog2(W) : 1"})
    assert (task.inputs, task.outputs, task.interface.parameters) == ({"a": 2}, {"y": 1}, {"W": 2})
    each = task.at_each_setting()
    assert [(t.inputs["a"], t.outputs["y"]) for t in each] == [(2, 1), (1, 1), (5, 3), (3, 2)]
    assert len({t.content_hash for t in each}) == 4


def ranged(**entry):
    return {"parameters": {"W": entry}}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"inputs": {"a": "N + 1"}}, "inputs.a: in 'N + 1', 'N' is not a parameter (W)"),
        ({"inputs": {"a": "W +"}}, "in 'W +', expected a number, a parameter or '(', but found"),
        ({"inputs": {"a": "W-1:0"}}, "expected an operator, but found ':'"),
        ({"inputs": {"a": "$clog2(W)"}}, "'$clog2(W)' with W=1 is 0, but a port has 1 to 4096"),
        ({"inputs": {"a": "8 / (W - 1)"}}, "with W=1 has no value: it divides by zero"),
        ({"inputs": {"a": "9 ** 9 ** 9"}}, "has no value: part of it overflows"),
        ({"inputs": {"W": 1}}, "parameters: 'W' is a port too"),
        ({"settings": [{"W": 6}]}, "settings[0].W: 6 is not among its values (1 to 5)"),
        ({"settings": [{"N": 1}]}, "settings[0]: 'N' is not a parameter (W)"),
        ({"settings": [{"W": 2}]}, "remove W=2: the defaults are always judged"),
        ({"settings": [{"W": 1}, {"W": 1}]}, "settings[1]: remove W=1: it is listed twice"),
        ({"settings": None}, "'settings' is a dependency of 'parameters'"),
        (ranged(default=2, min=1), "parameters.W: give `min` and `max`, or else `values`"),
        (ranged(default=2, min=5, max=1), "`min` must be less than `max`"),
        (ranged(default=2, values=[5, 1, 3]), "W.default: 2 is not among its values (1, 3, 5)"),
    ],
)
def test_a_mistake_in_task_json_is_named(tmp_path, fields, message):
    with pytest.raises(InputError, match=re.escape(message)):
        write_plus_one(tmp_path, **fields)
