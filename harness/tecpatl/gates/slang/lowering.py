"""Rewrite a design for `read_slang`, and name what is left that Yosys may not build.

A rewrite keeps the meaning exactly, or is not made: a lowered design may never meet a simulator
in its own words.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pyslang import ast
from pyslang.syntax import SyntaxKind

from tecpatl.gates.slang import loops, recursion
from tecpatl.gates.slang.arguments import (
    aliasing_calls,
    resized_outputs,
    split_inouts,
    unsplit_calls,
)
from tecpatl.gates.slang.constants import lost_signs
from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.lowered import Construct, Lowering, Trouble
from tecpatl.gates.slang.matching import hidden_wildcards, rewrite_matches
from tecpatl.gates.slang.methods import rewrite_builtins
from tecpatl.gates.slang.nets import rewrite_nets, two_way_aliases
from tecpatl.gates.slang.routines import forget_variables
from tecpatl.gates.slang.semantics import Expression, Kind, Reached, collect, is_pure, signals_in
from tecpatl.gates.slang.text import Text, ancestors
from tecpatl.gates.slang.variables import localise, loop_indices, rewrite_initial_values

_SYNTAX = {
    SyntaxKind.SpecparamDeclaration: "a specparam",
    SyntaxKind.TaggedUnionExpression: "a tagged union",
    SyntaxKind.MatchesClause: "pattern matching",
    SyntaxKind.PatternCaseItem: "pattern matching",
}
_NETS = {
    "Tri0": "a tri0 net",
    "Tri1": "a tri1 net",
    "TriReg": "a trireg net",
    "Interconnect": "an interconnect net",
    "UserDefined": "a net of a user-defined nettype",
}
_SKIPPED = "an operand of ?:, && or || that changes a variable"
_LEAVES_A_SCOPE = "a jump out of a block that has a name or a variable"
_WIDENS_A_SIGN = "a signed value that is widened in a constant function"
_OPEN_ENDED = "a loop that is not sure to end within 256 turns"
_SHORT_CIRCUITS = (
    SyntaxKind.LogicalAndExpression,
    SyntaxKind.LogicalOrExpression,
    SyntaxKind.LogicalImplicationExpression,
)


def lower(plain: Text, root: Any, design: Reached, found: Findings) -> Lowering:
    routines, open_ended = recursion.recursive(design), loops.open_ended(design)
    indices = loop_indices(design)

    def rewritten(*, bounded: bool) -> tuple[str, bool]:
        text = plain.copy()
        rewrite_builtins(text, design)
        rewrite_matches(text, design)
        rewrite_nets(text, design)
        split_inouts(text, design)
        rewrite_initial_values(text, design)
        recursion.guard_calls(text, routines)
        is_extended = text.has_edits or loops.need_respelling(root)
        forget_variables(text, design)
        localise(text, indices)
        if bounded:
            recursion.bound_depth(text, design, routines)
        loops.rewrite_loops(text, root, design, open_ended if bounded else [])
        return text.printed(), is_extended

    skipped = list(_skipped_effects(design, indices))
    unbounded = recursion.stopped_by_signals(design, routines) if routines else []
    places = {
        Trouble.REFUSED: _refused(root, design),
        Trouble.MISBUILT: [*_misbuilt(design, routines), *_named(_SKIPPED, skipped)],
        Trouble.MISSIMULATED: [
            *_named(_LEAVES_A_SCOPE, loops.jumps_out_of_scopes(design)),
            *_named(_WIDENS_A_SIGN, lost_signs(root, design)),
        ],
        Trouble.LOOP: _named(_OPEN_ENDED, open_ended),
        Trouble.RECURSION: _recursions(r for r in routines if r not in unbounded),
        Trouble.UNBOUNDED_RECURSION: _recursions(unbounded),
    }
    constructs = {
        Construct(name, found.line(at), trouble)
        for trouble in places
        for name, at in places[trouble]
    }
    text, is_extended = rewritten(bounded=False)
    return Lowering(
        text,
        rewritten(bounded=True)[0] if open_ended or routines else text,
        tuple(sorted(constructs, key=lambda construct: (construct.line, construct.name))),
        required=loops.is_miscounted(design) or bool(skipped or _switches(design)),
        extended=is_extended,
    )


def _named(name: str, nodes: Iterable[Any]) -> list[tuple[str, Any]]:
    return [(name, node.sourceRange.start) for node in nodes]


def _recursions(routines: Iterable[Any]) -> list[tuple[str, Any]]:
    return [(f"the recursion of {routine.name}", routine.location) for routine in routines]


def _refused(root: Any, design: Reached) -> Iterator[tuple[str, Any]]:
    for node in collect(root, *_SYNTAX):
        yield _SYNTAX[node.kind], node.sourceRange.start
    for net in collect(design, Kind.Net):
        if name := _NETS.get(net.netType.netKind.name):
            yield name, net.location
    for variable in collect(design, Kind.Variable):
        if variable.type.isFloating:
            yield "a real variable", variable.location
        elif not variable.type.isFixedSize:
            yield "a string, a queue or another variable of no fixed size", variable.location
    for cast in collect(design, Expression.Conversion):
        if cast.type.isFloating and signals_in(cast.operand):
            yield "real arithmetic on a signal", cast.sourceRange.start
    for gate in collect(design, Kind.PrimitiveInstance):
        if gate.primitiveType.isSequential:
            yield "a sequential user-defined primitive", gate.syntax.sourceRange.start
    for gate in _switches(design):
        yield f"the two-way switch {gate.primitiveType.name}", gate.syntax.sourceRange.start
    for call in resized_outputs(design):
        yield "an output argument of another width than its variable", call.sourceRange.start
    for alias in two_way_aliases(design):
        yield "an alias that is not of whole nets with one driver", alias.syntax.sourceRange.start
    for disable in collect(design, ast.StatementKind.Disable):
        if loops.left_by(disable) is None:
            yield "disable of a block from outside it", disable.sourceRange.start


def _switches(design: Reached) -> list[Any]:
    gates = collect(design, Kind.PrimitiveInstance)
    return [gate for gate in gates if re.fullmatch("r?tran(if[01])?", gate.primitiveType.name)]


def _misbuilt(design: Reached, recursive: list[Any]) -> Iterator[tuple[str, Any]]:
    for call in recursion.static_calls(design, recursive) if recursive else ():
        yield "recursion of a function or task that is not automatic", call.sourceRange.start
    for call in aliasing_calls(design):
        yield "a ref argument that is also reached by another name", call.sourceRange.start
    for call in unsplit_calls(design):
        name = "an inout or ref argument that has a side effect, or that a declaration reads"
        yield name, call.sourceRange.start
    name = "a wildcard of a casez or casex that is not in a constant label"
    yield from _named(name, hidden_wildcards(design))


def _skipped_effects(design: Reached, indices: Iterable[Any]) -> Iterator[Any]:
    """Both of Yosys's readers evaluate every operand."""
    for effect in collect(design, Expression.Assignment, Expression.UnaryOp, Expression.Call):
        if effect.kind == Expression.UnaryOp and "crement" not in effect.op.name:
            continue
        if (
            effect.syntax is not None
            and _may_be_skipped(effect.syntax)
            and not is_pure(effect, indices)
        ):
            yield effect


def _may_be_skipped(node: Any) -> bool:
    for parent in ancestors(node):
        if parent.kind == SyntaxKind.ConditionalExpression and node is not parent.predicate:
            return True
        if parent.kind in _SHORT_CIRCUITS and node is parent.right:
            return True
        node = parent
    return False
