"""Spare Yosys the loops that fill a RAM at time zero.

It would take minutes to unroll one for a large RAM, whose first contents synthesis then drops.
"""

from typing import Any

from pyslang import ast

from tecpatl.gates.slang.semantics import Kind, collect, is_pure, written_in
from tecpatl.gates.slang.text import Text


def skip_filling_loops(text: Text, top: Any) -> None:
    blocks = collect(top, Kind.ProceduralBlock)
    initial = [b for b in blocks if b.procedureKind == ast.ProceduralBlockKind.Initial]
    changing = {signal for b in blocks if b not in initial for signal in written_in(b)}
    rams = {signal for signal in changing if signal.type.isUnpackedArray}
    views = (
        (loop.syntax.stopExpr, _fills_only(loop, rams) or None)
        for block in initial
        for loop in collect(block, ast.StatementKind.ForLoop)
    )
    for condition, _ in text.agreed(views):
        text.replace(condition, "1'b0")


def _fills_only(loop: Any, rams: set[Any]) -> bool:
    inner = collect(loop.body, ast.StatementKind.ForLoop)
    indices = {index for each in inner for step in each.steps for index in written_in(step)}
    written = set(written_in(loop.body)) - indices
    calls = collect(loop.body, ast.ExpressionKind.Call)
    return bool(written) and written <= rams and all(map(is_pure, calls))
