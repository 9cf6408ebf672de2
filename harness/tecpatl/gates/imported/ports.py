"""Compare two records of a design's ports, each made under the same printing testbench."""

from collections import deque
from collections.abc import Iterator, Mapping

from tecpatl.tasks.task import Task
from tecpatl.testbench.table import SHOWN_CYCLES, CycleTable, Mismatch, Row

MOST_CHANGES = 20_000
"""A record ends after this many."""

Record = Mapping[int, Mapping[str, str]]
"""For each time at which a port changed: the bits of every port, once they had settled."""


def differs(expected: str, actual: str) -> bool:
    """An unknown bit of the reference matches anything."""
    return any(want in "01" and want != have for want, have in zip(expected, actual, strict=True))


def first_difference(task: Task, reference: str, design: str) -> CycleTable | None:
    """The first after a reset, if there is one: what comes before seldom matters."""
    early = None
    was_reset = False
    reset = task.reset
    for table in _steps(task, _read(task, reference), _read(task, design)):
        held = reset is not None and table.rows[-1].inputs[reset.port] == str(reset.active)
        was_reset |= held
        if table.mismatches and (reset is None or (was_reset and not held)):
            return table
        if table.mismatches:
            early = early or table
    return early


def never_known(task: Task, text: str) -> list[str]:
    """The inputs that have an unknown bit from the start of a record to its end."""
    moments = _read(task, text).values()
    return [n for n in task.inputs if moments and all(m[n].strip("01") for m in moments)]


def _steps(task: Task, reference: Record, design: Record) -> Iterator[CycleTable]:
    rows: deque[Row] = deque(maxlen=SHOWN_CYCLES)
    want: Mapping[str, str] = {}
    have: Mapping[str, str] = {}
    times = sorted(reference.keys() | design.keys())
    for step, time in enumerate(times if reference and design else (), 1):
        want, have = reference.get(time, want), design.get(time, have)
        # Where a testbench waits for the design, the two runs part ways.
        if not (want and have) or any(want[n] != have[n] for n in task.inputs):
            return
        inputs, outputs = ({n: have[n] for n in names} for names in (task.inputs, task.outputs))
        rows.append(Row(step, inputs, outputs, {}))
        wrong = [name for name in task.outputs if differs(want[name], have[name])]
        mismatches = tuple(
            Mismatch(name, want[name], have[name], step, "settled") for name in wrong
        )
        yield CycleTable(tuple(rows), mismatches)


def _read(task: Task, text: str) -> Record:
    names = [*task.inputs, *task.outputs]
    widths = [*task.inputs.values(), *task.outputs.values()]
    record = {}
    for line in text.splitlines():
        time, *values = line.split()
        if [*map(len, values)] == widths:  # the testbench's parameters can resize a port
            record[int(time)] = dict(zip(names, values, strict=True))
    return record
