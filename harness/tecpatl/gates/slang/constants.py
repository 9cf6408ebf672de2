"""Find the functions that Icarus works out wrongly when it needs their value as a constant.

It then widens a signed variable with zeros, so that `s < 0` is false for `reg signed [7:0] s = -5`.
The same function is right when it is called in a simulation.
"""

from collections.abc import Iterator
from typing import Any

from tecpatl.gates.slang.semantics import (
    Expression,
    Kind,
    Reached,
    called_from,
    collect,
    only_elaborated,
)


def lost_signs(design: Reached) -> Iterator[Any]:
    """Each place where such a function widens a signed value that is not a literal."""
    for routine in _of_constants(design):
        for cast in collect(routine.body, Expression.Conversion):
            narrow = cast.operand
            is_widened = cast.type.isIntegral and cast.type.bitWidth > narrow.type.bitWidth
            if is_widened and narrow.type.isSigned and design.value_of(narrow) is None:
                yield narrow


def _of_constants(design: Reached) -> set[Any]:
    """The routines behind parameters, those of packages too, and behind widths and generates."""
    routines = set(only_elaborated(design))
    pending: list[Any] = [design]
    seen: set[Any] = set()
    while pending:
        node = pending.pop()
        named = (value.symbol for value in collect(node, Expression.NamedValue))
        parameters = {*collect(node, Kind.Parameter), *named} - seen
        seen |= parameters
        values = [p.initializer for p in parameters if p.kind == Kind.Parameter and p.initializer]
        routines.update(routine for value in values for routine in called_from(value))
        pending += values
    return routines
