"""What follows the evidence in feedback: the same facts as sentences, and the rules behind them."""

import re
from collections.abc import Iterator, Sequence

from tecpatl.gates.result import Finding, GateResult, Status
from tecpatl.gates.rules import rules_behind, traps_in
from tecpatl.tasks.task import Task
from tecpatl.testbench.table import CycleTable, Mismatch, show

HEADING = "To repair it:"
_SHOWN_RULES = 6
_STATEMENT_START = r"(?:^|[;:)*]|\b(?:begin|always_comb|else))\s*"
# A syntax error hides any fault in the ports, which would cost another attempt.
_NEED_THE_HEADER = ("syntax", "interface")
# These are found once the ports have been read, and are about some other module or package.
_ELSEWHERE = re.compile(
    r"unknown (?:module|interface|package)|(?:port|parameter) '.*' does not exist in"
    r"|too many (?:port connections|parameter assignments)"
)


def advice(
    deciding: GateResult | None,
    findings: Sequence[Finding],
    table: CycleTable | None,
    source: str,
    task: Task,
) -> str:
    if deciding is None or deciding.status != Status.FAIL:
        return ""
    points = rules_behind(findings, source)[:_SHOWN_RULES]
    if table and table.mismatches:
        points += [*_wrong_cycle(table), *traps_in(source, table.mismatches[0])]
    if deciding.setting and deciding.setting != task.defaults:
        ranges = "; ".join(f"{name}: {values}" for name, values in task.parameters.items())
        points.append(
            f"The design must follow its parameters over all their values ({ranges}). Derive "
            "every width, constant and bound from them: it is not judged at these values alone."
        )
    text = "".join(f"- {point}\n" for point in points)
    if any(map(_needs_the_header, findings)) and task.kind.header_is_known:
        text += (
            "- The spec's ports are these. Begin the corrected module with this header:\n\n"
            f"```verilog\nmodule {task.module} {_parameters(task)}"
            f"(\n{_ports(task, source)}\n);\n```"
        )
    return text and f"{HEADING}\n{text}".strip()


def _needs_the_header(finding: Finding) -> bool:
    return finding.kind in _NEED_THE_HEADER and not _ELSEWHERE.match(finding.message)


def _parameters(task: Task) -> str:
    lines = [f"    parameter {name} = {each.default}" for name, each in task.parameters.items()]
    return "#(\n" + ",\n".join(lines) + "\n) " if lines else ""


def _ports(task: Task, source: str) -> str:
    """An output is a `reg` if the design sets it in a block, so that the list can be pasted."""

    def declared(direction: str, name: str, width: int) -> str:
        target = rf"{_STATEMENT_START}{re.escape(name)}\s*(?:\[[^\]]*\]\s*)?<?=(?!=)"
        kind = "reg" if direction == "output" and re.search(target, source, re.M) else "wire"
        bits = f"[{width - 1}:0] " * (width > 1)
        if expression := task.width_expressions.get(name):
            bits = f"[{expression if expression.isidentifier() else f'({expression})'}-1:0] "
        return f"    {direction} {kind} {bits}{name}"

    sides = ("input", task.inputs), ("output", task.outputs)
    return ",\n".join(declared(side, *port) for side, widths in sides for port in widths.items())


def _wrong_cycle(table: CycleTable) -> Iterator[str]:
    """The table's last row as sentences. They add nothing that the table does not show."""
    row = table.rows[-1]
    inputs = ", ".join(f"{name} = {show(bits)}" for name, bits in row.inputs.items())
    for wrong in table.mismatches[:2]:
        yield f"With {inputs}, {_behaviour(wrong, table)}" if inputs else _behaviour(wrong, table)


def _behaviour(wrong: Mismatch, table: CycleTable) -> str:
    name, actual, expected = wrong.signal, show(wrong.actual), show(wrong.expected)
    if "z" in wrong.actual:
        return f"{name} must be {expected}, but nothing drives it."
    if "x" in wrong.actual:
        causes = "state that is not set yet, a bit outside a range, or a literal x"
        return f"{name} must be {expected}, but is unknown: it comes from {causes}."
    if wrong.moment == "after":
        was = show(before := table.rows[-1].before[name])
        if set(before) - set("01"):
            return f"{name} must be {expected} after the clock edge, but the design gives {actual}."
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
