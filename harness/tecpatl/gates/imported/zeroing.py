"""A child process: read design.v, and write zeroed.v, in which every register has a first value."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyslang import Bag, SourceManager, ast
from pyslang.syntax import SyntaxKind, SyntaxTree

from tecpatl.gates.slang.semantics import collect
from tecpatl.tools import forked


def zeroed(source: str, top: str, two_state_only: bool) -> str:
    options = ast.CompilationOptions()
    options.topModules = {top}
    options.flags = ast.CompilationFlags.DisableInstanceCaching
    compilation = ast.Compilation(Bag([options]))
    compilation.addSyntaxTree(SyntaxTree.fromText(source, SourceManager()))
    additions = {*filter(None, map(_addition, _registers(compilation.getRoot(), two_state_only)))}
    text = source.encode()
    for place, addition in sorted(additions, reverse=True):
        text = text[:place] + addition.encode() + text[place:]
    return text.decode()


def _registers(root: Any, two_state_only: bool) -> Iterator[Any]:
    """The variables that only clocked blocks assign, in every instance: no `initial` does."""
    clocked = [
        assignment
        for block in collect(root, ast.SymbolKind.ProceduralBlock)
        if any(event.edge for event in collect(block.syntax, SyntaxKind.SignalEventExpression))
        for assignment in collect(block, ast.ExpressionKind.Assignment)
    ]
    everywhere, inside = (
        Counter(variable.location.offset for a in assignments for variable in _targets(a.left))
        for assignments in (collect(root, ast.ExpressionKind.Assignment), clocked)
    )
    for assignment in clocked:
        for variable in _targets(assignment.left):
            place = variable.location.offset
            two_state = assignment.isNonBlocking and not variable.type.isFourState
            # In `output reg q = 1`, slang gives the value to the port and not to the variable.
            value = variable.initializer or getattr(variable.syntax, "initializer", None)
            wanted = value is None and (two_state or not two_state_only)
            static = variable.lifetime == ast.VariableLifetime.Static
            if wanted and static and everywhere[place] == inside[place]:
                yield variable


def _targets(left: Any) -> Iterator[Any]:
    if left.kind == ast.ExpressionKind.Concatenation:
        for operand in left.operands:
            yield from _targets(operand)
    elif (symbol := left.getSymbolReference()) and symbol.kind == ast.SymbolKind.Variable:
        yield symbol
    elif left.kind == ast.ExpressionKind.MemberAccess:
        yield from _targets(left.value)


def _addition(variable: Any) -> tuple[int, str] | None:
    """An `initial`, for the end of the module or generate block that holds the variable."""
    name, scope = f"\\{variable.name} ", variable.syntax.parent
    while scope is not None:
        if scope.kind == SyntaxKind.ModuleDeclaration:
            return scope.endmodule.location.offset, _initial(variable, name)
        if scope.kind == SyntaxKind.GenerateBlock:
            return scope.end.location.offset, _initial(variable, name)
        if scope.kind == SyntaxKind.SequentialBlockStatement:
            if scope.blockName is None:  # nothing outside it can name the variable
                return None
            name = f"\\{scope.blockName.name.valueText} .{name}"
        scope = scope.parent
    return None


def _initial(variable: Any, name: str) -> str:
    target = name
    loops, kind, depth = "", variable.type.canonicalType, 0
    while kind.isUnpackedArray:
        depth += 1
        index, bounds = f"tecpatl_{depth}", f"({name}, {depth})"
        loops += f"for (integer {index} = $low{bounds}; {index} <= $high{bounds}; {index}++) "
        target += f"[{index}]"
        kind = kind.elementType.canonicalType
    # As a concatenation, an enum takes a number.
    return f" initial {loops}{f'{{{target}}}' if kind.isEnum else target} = 0; "


if __name__ == "__main__":
    forked.serve()
    design, top = Path("design.v").read_text("utf-8"), os.environ["TECPATL_TOP"]
    result = zeroed(design, top, bool(os.environ["TECPATL_TWO_STATE_ONLY"]))
    Path("zeroed.v").write_text(result, "utf-8")
    os._exit(0)
