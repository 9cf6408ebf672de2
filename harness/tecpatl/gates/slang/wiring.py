"""Tell, without Yosys, that a design can have no second driver and no combinational loop.

Most designs plainly have neither, and starting Yosys to ask costs more than simulating them. This
goes by whole signals, and any doubt leaves the question to Yosys.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pyslang import ast

from tecpatl.gates.slang.semantics import Expression, Kind, Reached, collect, signals_in, written_in

_JOIN_NETS = (Kind.Instance, Kind.PrimitiveInstance, Kind.NetAlias)
_PLAIN_NETS = (ast.NetType.NetKind.Wire, ast.NetType.NetKind.Tri)


@dataclass(frozen=True)
class _Driver:
    written: list[Any]
    follows: set[Any]
    """The signals that reach what it writes with no flip-flop in between."""


def is_plainly_wired(top: Any, design: Reached) -> bool:
    if design.routines or collect(top.body, *_JOIN_NETS):
        return False
    ports = top.body.portList
    inputs = [p.internalSymbol for p in ports if p.direction != ast.ArgumentDirection.Out]
    drivers = [_Driver(inputs, set()), *_drivers(top)]
    written = [signal for driver in drivers for signal in driver.written]
    if len(written) > len(set(written)):
        return False
    try:
        TopologicalSorter(
            {s: driver.follows for driver in drivers for s in driver.written}
        ).prepare()
    except CycleError:
        return False
    return True


def _drivers(top: Any) -> Iterator[_Driver]:
    clocked: set[Any] = set()
    starts = {v: signals_in(v.initializer) for v in collect(top, Kind.Variable) if v.initializer}
    for net in collect(top, Kind.Net):
        if net.initializer or net.netType.netKind not in _PLAIN_NETS:
            yield _Driver([net], signals_in(net.initializer) if net.initializer else {net})
    for node in collect(top, Kind.ContinuousAssign):
        yield _Driver(list(written_in(node)), _read_by(node))
    for block in collect(top, Kind.ProceduralBlock):
        written = set(written_in(block))
        if block.procedureKind == ast.ProceduralBlockKind.Initial:
            starts |= dict.fromkeys(written, _read_by(block))
        elif _is_clocked(block):
            clocked |= written
            yield _Driver(list(written), set())
        else:
            yield _Driver(list(written), _read_by(block))
    # Only a constant in a flip-flop is sure to be no more than an initial value.
    yield from (_Driver([s], read) for s, read in starts.items() if read or s not in clocked)


def _is_clocked(block: Any) -> bool:
    timing = getattr(block.body, "timing", None)
    edges = (getattr(event, "edge", None) for event in getattr(timing, "events", [timing]))
    return all(edge in (ast.EdgeKind.PosEdge, ast.EdgeKind.NegEdge) for edge in edges)


def _read_by(node: Any) -> set[Any]:
    """All that it names, but as the whole target of a plain assignment. A part reads the rest."""
    values = collect(node, Expression.NamedValue, Expression.HierarchicalValue)
    named = Counter(value.symbol for value in values)
    plain = (a.left for a in collect(node, Expression.Assignment) if not a.isCompound)
    targets = Counter(left.symbol for left in plain if left.kind == Expression.NamedValue)
    return set(named - targets)
