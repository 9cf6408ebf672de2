"""A spec's example, cut from the reference's stored stimulus, so that the two cannot disagree."""

from collections.abc import Sequence

from tecpatl.generator.families import Drawn
from tecpatl.tasks.stimulus import read_recording
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.testbench.table import Row

_COMBINATIONAL_ROWS = 6


def example(drawn: Drawn, task: Task) -> str:
    tests = read_recording(task.testbench, task.kind.stimulus, task.interface).values()
    if drawn.reset:
        first = drawn.reset.cycles
        openings = [rows[first : first + drawn.example_cycles] for rows in tests]
        resetting = (drawn.reset.port, str(drawn.reset.active))
        rows = max(
            (rows for rows in openings if not any(resetting in r.inputs.items() for r in rows)),
            key=_liveliness,
        )
    else:
        by_outputs = {str(row.before): row for test in tests for row in test}
        rows = (*by_outputs.values(),)[:_COMBINATIONAL_ROWS]
    values = {
        port.name: [int({**row.inputs, **row.before}[port.name], 2) for row in rows]
        for port in drawn.ports
    }
    template = "waveform.md.j2" if drawn.draws_waves else "example.md.j2"
    return render(__package__, template, drawn=drawn, values=values, count=len(rows))


def _liveliness(rows: Sequence[Row]) -> tuple[int, int]:
    """First the ports that change at all, then the different things that the outputs show."""
    cycles = [{**row.inputs, **row.before} for row in rows]
    changing = sum(len({cycle[name] for cycle in cycles}) > 1 for name in cycles[0])
    return changing, len({str(row.before) for row in rows})
