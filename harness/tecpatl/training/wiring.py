"""How far a design with no logic could get in each test. Up to there, a test earns nothing.

Such a design ties each bit of its outputs to a constant, the clock or a bit of an input: directly
or through one register, inverted or not. These are the first things that a policy finds, and they
are right for as long as a test is idle.
"""

from collections.abc import Mapping, Sequence

from tecpatl.gates.sim import simulate_reference
from tecpatl.tasks.task import Task
from tecpatl.testbench.table import Row
from tecpatl.tools.limits import Limits
from tecpatl.tools.memo import Memo

_earning: Memo[Mapping[str, range]] = Memo(4096)


def cycles_to_earn(task: Task) -> Mapping[str, range]:
    """By test: its cycles from the one that every such design has failed by, if there is one.

    A test that reacts to the design takes other cycles with each. It earns only as a whole, and
    so has an empty range, and only if the data that it read of the reference needed logic.
    """

    def work_out() -> Mapping[str, range]:
        reference, earning = simulate_reference(task, Limits()), {}
        for test, rows in reference.recording.items():
            is_fixed = test in reference.checks
            outputs = {name: width for name, width in task.outputs.items() if is_fixed or width > 1}
            if rows and (cycles := _beyond_wiring(rows, outputs)):
                earning[test] = cycles if is_fixed else range(0)
        return earning

    return _earning.get((task.content_hash, task.seed), work_out)


def _beyond_wiring(rows: Sequence[Row], outputs: Mapping[str, int]) -> range:
    """A signal is an integer here. Bits 0 and 1 are its values before and after the first edge."""
    inputs = ["".join(row.inputs.values()) for row in rows]
    direct = _columns([word for word in inputs for _ in ("before", "after")])
    clock = int("10" * len(rows), 2)
    wires = {0, clock, *direct, *(wire << 1 for wire in direct)}
    wires |= {~wire for wire in wires}

    sides = (side for row in rows for side in (row.before, row.after))
    samples = [{name: bits for name, bits in side.items() if "x" not in bits} for side in sides]
    never = 1 << len(samples)
    first_wrong = never
    for name, width in outputs.items():
        (checked,) = _columns(["01"[name in sample] for sample in samples])
        for wanted in _columns([sample.get(name, "0" * width) for sample in samples]):
            wrong = ((wire ^ wanted) & checked | never for wire in wires)
            first_wrong = min(first_wrong, max(bits & -bits for bits in wrong))
    return range((first_wrong.bit_length() - 1) // 2 + 1, len(rows) + 1)


def _columns(words: Sequence[str]) -> list[int]:
    return [int("".join(column), 2) for column in zip(*reversed(words), strict=True)]
