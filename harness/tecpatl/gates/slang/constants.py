"""Find the functions that Icarus works out wrongly when it needs their value as a constant.

It then widens a signed variable with zeros, so that `s < 0` is false for `reg signed [7:0] s = -5`.
The same function is right when it is called in a simulation.
"""

from collections.abc import Iterator
from typing import Any

from pyslang.syntax import SyntaxKind

from tecpatl.gates.slang.semantics import (
    Expression,
    Kind,
    Reached,
    called_from,
    collect,
    signals_in,
)
from tecpatl.gates.slang.text import ancestors


def lost_signs(root: Any, design: Reached) -> Iterator[Any]:
    """Each place where such a function widens a signed value that is not a literal."""
    for routine in _of_constants(root, design):
        for cast in collect(routine.body, Expression.Conversion):
            narrow = cast.operand
            is_widened = cast.type.isIntegral and cast.type.bitWidth > narrow.type.bitWidth
            if is_widened and narrow.type.isSigned and design.value_of(narrow) is None:
                yield narrow


def _of_constants(root: Any, design: Reached) -> set[Any]:
    """The routines that are named anywhere but in a call on variables, and those that they call.

    slang keeps no expression for a width or a generate condition, so this reads the syntax.
    """
    routines = [r for scope in design.scopes for r in collect(scope, Kind.Subroutine)]
    if not routines:
        return set()
    calls = [call for scope in design.scopes for call in collect(scope, Expression.Call)]
    on_variables = {
        call.syntax.left.getLastToken().location
        for call in calls
        if getattr(call.syntax, "kind", None) == SyntaxKind.InvocationExpression
        and signals_in(call)
    }
    named = {
        name.identifier.valueText
        for name in collect(root, SyntaxKind.IdentifierName)
        if name.identifier.location not in on_variables and not _names_its_own_routine(name)
    }
    first = [routine for routine in routines if routine.name in named]
    return {*first, *(callee for routine in first for callee in called_from(routine.body))}


def _names_its_own_routine(name: Any) -> bool:
    """As a heading does, or an assignment to the result."""
    return any(
        node.prototype.name.getLastToken().valueText == name.identifier.valueText
        for node in ancestors(name)
        if node.kind in (SyntaxKind.FunctionDeclaration, SyntaxKind.TaskDeclaration)
    )
