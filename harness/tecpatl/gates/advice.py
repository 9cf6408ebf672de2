"""What follows the evidence in feedback: the same facts as sentences, and the rules behind them."""

import re
from collections.abc import Iterator

from tecpatl.gates.result import GateResult, Label, Status
from tecpatl.gates.rules import rules_behind, traps_in
from tecpatl.tasks.task import Task
from tecpatl.testbench.table import CycleTable, Mismatch, show

HEADING = "To repair it:"
_SHOWN_RULES = 6
# A syntax error hides any fault in the ports, which would cost another attempt.
_NEED_THE_HEADER = (Label.SYNTAX_ERROR, Label.INTERFACE_MISMATCH)


def advice(deciding: GateResult | None, table: CycleTable | None, source: str, task: Task) -> str:
    if deciding is None or deciding.status != Status.FAIL:
        return ""
    errors = [finding for finding in deciding.findings if finding.severity == "error"]
    points = rules_behind(errors, source)[:_SHOWN_RULES]
    if table and table.mismatches:
        points += [*_wrong_cycle(table), *traps_in(source)]
    text = "".join(f"- {point}\n" for point in points)
    # An imported task's header may have parameters, which we do not know.
    if deciding.label in _NEED_THE_HEADER and not task.imported:
        text += (
            "- The spec's ports are these. Begin the corrected module with this header:\n\n"
            f"```verilog\nmodule {task.module} (\n{_ports(task, source)}\n);\n```"
        )
    return text and f"{HEADING}\n{text}".strip()


def _ports(task: Task, source: str) -> str:
    """An output is a `reg` if the design sets it in a block, so that the list can be pasted."""

    def declared(direction: str, name: str, width: int) -> str:
        target = rf"(?:^|[;:)*]|\bbegin|\balways_comb|\belse)\s*{re.escape(name)}\s*(?:\[[^\]]*\]\s*)?<?=(?!=)"
        kind = "reg" if direction == "output" and re.search(target, source, re.M) else "wire"
        return f"    {direction} {kind} {f'[{width - 1}:0] ' * (width > 1)}{name}"

    sides = ("input", task.inputs), ("output", task.outputs)
    return ",\n".join(declared(side, *port) for side, widths in sides for port in widths.items())


def _wrong_cycle(table: CycleTable) -> Iterator[str]:
    """The table's last row as sentences. They add nothing that the table does not show."""
    row = table.rows[-1]
    inputs = ", ".join(f"{name} = {_number(bits)}" for name, bits in row.inputs.items())
    for wrong in table.mismatches[:2]:
        yield f"With {inputs}, {_behaviour(wrong, table)}" if inputs else _behaviour(wrong, table)


def _behaviour(wrong: Mismatch, table: CycleTable) -> str:
    name, actual, expected = wrong.signal, _number(wrong.actual), _number(wrong.expected)
    if "z" in wrong.actual:
        return f"{name} must be {expected}, but nothing drives it."
    if "x" in wrong.actual:
        return f"{name} must be {expected}, but it depends on a signal that has no value yet."
    if wrong.moment == "after":
        was = _number(table.rows[-1].before[name])
        wanted = f"stay {was}" if expected == was else f"go from {was} to {expected}"
        done = f"leaves it at {was}" if actual == was else f"makes it {actual}"
        return f"{name} must {wanted} at the clock edge, but the design {done}."
    earlier = table.rows[-2].after.get(name) if len(table.rows) > 1 else None
    if wrong.moment == "before" and earlier == wrong.expected:
        return (
            f"{name} must stay {expected} until the next rising clock edge, "
            f"but the design makes it {actual} at once."
        )
    if wrong.moment == "before" and earlier == wrong.actual:
        return (
            f"{name} must become {expected} at once, with no clock edge, "
            f"but the design leaves it at {actual}."
        )
    return f"{name} must be {expected}, but the design gives {actual}."


def _number(bits: str) -> str:
    """As the table shows it, and in decimal too, in which a spec is mostly written."""
    shown = show(bits)
    return f"{int(bits, 2)} ({shown})" if shown.startswith("0x") and int(bits, 2) > 9 else shown
