"""Checks that need the elaborated design: references, sensitivity lists, nets and size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pyslang import ast
from pyslang.syntax import SyntaxKind

from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.size import MAX_CONSTANT_BITS, too_large

Kind = ast.SymbolKind
Expression = ast.ExpressionKind
_SIGNALS = (Kind.Net, Kind.Variable)


def collect(root: Any, *kinds: Any) -> list[Any]:
    nodes: list[Any] = []
    root.visit(lookup_table=dict.fromkeys(kinds, nodes.append))
    return nodes


class Reached:
    """The top instance, and the routines of packages and of the file that it calls."""

    def __init__(self, top: Any) -> None:
        self._top = top
        self.routines = called_from(top)
        self._outside = [r for r in self.routines if r.parentScope.containingInstance is None]
        self.scopes = [top, *top.parentScope.compilation.getCompilationUnits()]
        """The top instance, and all that stands outside modules, whether it is called or not."""

    def visit(self, **options: Any) -> None:
        for root in (self._top, *self._outside):
            root.visit(**options)

    def value_of(self, expression: Any) -> Any:
        """None unless it is a constant."""
        return expression.eval(ast.EvalContext(self._top)).value


def declared_bits(top: Any) -> int:
    return sum(signal.type.bitstreamWidth for signal in collect(top, *_SIGNALS))


def check_design(top: Any, found: Findings, signal_bits: int, array_bits: int) -> None:
    signals = collect(top, *_SIGNALS)
    unbuilt = {v for routine in _only_elaborated(top) for v in variables_of(routine)}
    built = [s for s in signals if s not in unbuilt]
    plain = [s for s in built if s.kind == Kind.Net or not s.type.isUnpackedArray]
    for counted, most, what in [
        (built, max(signal_bits, array_bits), "signals and memory"),
        (plain, signal_bits, "signals outside memories"),
        ([s for s in signals if s in unbuilt], MAX_CONSTANT_BITS, "constant functions' variables"),
    ]:
        if (bits := sum(s.type.bitstreamWidth for s in counted)) > most:
            largest = max(counted, key=lambda s: s.type.bitstreamWidth)
            why = f"it declares {bits:,} bits of {what}, over the {most:,} limit"
            found.keep(too_large(why, *found.place(largest.location)))
            return
    for net in signals:
        if net.kind == Kind.Net and net.isImplicit:
            message = f"{net.name} is never declared, so it is an implicit one-bit wire"
            found.add("implicit_declaration", message, net.location, signal=net.name)
    for instance in collect(top, Kind.Instance):
        _check_references(instance, found)
    _check_sensitivity(top, found)
    _check_calls(top, found)


def driving_lines(top: Any, found: Findings) -> dict[str, list[int]]:
    """Yosys keeps no line for a plain assignment, so a report of two drivers needs these."""
    drivers = [(net, net.location) for net in collect(top, Kind.Net) if net.initializer]
    for node in collect(top, Kind.ProceduralBlock, Kind.ContinuousAssign, Kind.PrimitiveInstance):
        if getattr(node, "procedureKind", None) != ast.ProceduralBlockKind.Initial:
            drivers += [(signal, node.location) for signal in set(written_in(node))]
    for instance in collect(top, Kind.Instance):
        for expression in filter(None, (c.expression for c in instance.portConnections)):
            drivers += [(signal, instance.location) for signal in written_in(expression)]
    lines = defaultdict(list)
    for signal, location in drivers:
        lines[signal.hierarchicalPath.partition(".")[2]].append(found.line(location))
    return lines


def is_misread(root: Any, top: Any) -> bool:
    """`read_verilog` ignores the arms after a `default`, and the sign of a cast or a count.

    It also joins an `inout` to its net in a way that looks like a second driver.
    """
    ports = (port for port in collect(top, Kind.Port) if port not in top.body.portList)
    if any(port.direction == ast.ArgumentDirection.InOut for port in ports):
        return True
    for case in collect(root, SyntaxKind.CaseStatement):
        if any(item.kind == SyntaxKind.DefaultCaseItem for item in list(case.items)[:-1]):
            return True
    for cast in collect(top, Expression.Conversion):
        if not cast.isImplicit and cast.type.isSigned != cast.operand.type.isSigned:
            return True
    calls = collect(top, Expression.Call)
    counts = any(call.subroutineName in ("$countones", "$countbits") for call in calls)
    return counts or _loses_address_bits(top)


def _loses_address_bits(top: Any) -> bool:
    """`read_verilog` splits an array under an asynchronous reset, and cuts its index to fit."""
    split = {
        signal
        for block in collect(top, Kind.ProceduralBlock)
        if len(getattr(getattr(block.body, "timing", None), "events", ())) > 1
        for signal in written_in(block)
        if signal.type.isUnpackedArray and signal.type.hasFixedRange
    }
    return any(
        # An index of 32 bits is nearly always that of a loop, and so a constant.
        getattr(select.value, "symbol", None) in split and select.selector.type.bitWidth < 32
        for select in wide_indices(top)
    )


def wide_indices(top: Any) -> list[Any]:
    """The selects of an array's word whose index has more bits than the array's addresses."""
    return [
        select
        for select in collect(top, Expression.ElementSelect)
        if (array := select.value.type).isUnpackedArray
        and array.hasFixedRange
        and select.selector.constant is None
        and array.fixedRange.upper.bit_length() < select.selector.type.bitWidth
    ]


def _check_references(instance: Any, found: Findings) -> None:
    """A dotted name may reach into a generate block or an interface, but not another module."""

    def check(reference: Any) -> None:
        home = reference.symbol.parentScope.containingInstance
        if home is not None and home is not instance.body and home.parentInstance.isModule:
            message = f"{reference.symbol.name} belongs to another module: pass it through a port"
            found.add("outside_reference", message, reference.sourceRange.start)

    instance.body.visit(
        lookup_table={
            Expression.HierarchicalValue: check,
            Kind.Instance: lambda _: ast.VisitAction.Skip,
        }
    )


def _check_sensitivity(top: Any, found: Findings) -> None:
    changing = None
    for block in collect(top, Kind.ProceduralBlock):
        timing = getattr(block.body, "timing", None)
        events = [e for e in getattr(timing, "events", [timing]) if hasattr(e, "edge")]
        levels = [event for event in events if event.edge == ast.EdgeKind["None_"]]
        if timing is None or not levels:
            continue
        if len(levels) < len(events):
            message = "a sensitivity list cannot mix edges with plain signals"
            found.add("sim_synth_difference", message, levels[0].sourceRange.start)
            continue
        changing = _changing(top) if changing is None else changing
        covered = set(written_in(block.body)).union(*(signals_in(event.expr) for event in events))
        read = signals_in(block.body.stmt) | _read_by_calls(block.body.stmt)
        missing = sorted({s.name for s in (read & changing) - covered})
        if missing:
            message = (
                f"the sensitivity list leaves out {', '.join(missing)}, so simulation and "
                "synthesis would differ: use always @* for logic, or a clock edge for registers"
            )
            found.add("sim_synth_difference", message, timing.sourceRange.start, signal=missing[0])


def _check_calls(top: Any, found: Findings) -> None:
    """`assign` and `always @*` wake for a function's arguments, not for what else it reads.

    `always_comb` wakes for all that a function reads, but looks into no task.
    """
    places = [node.assignment for node in collect(top, Kind.ContinuousAssign)]
    places += [net.initializer for net in collect(top, Kind.Net) if net.initializer]
    for block in collect(top, Kind.ProceduralBlock):
        timing = getattr(block.body, "timing", None)
        if timing and timing.kind == ast.TimingControlKind.ImplicitEvent:
            places.append(block.body)
    unseen = [(place, _read_by_calls(place) - signals_in(place)) for place in places]
    for block in collect(top, Kind.ProceduralBlock):
        if block.procedureKind == ast.ProceduralBlockKind.AlwaysComb:
            calls = collect(block.body, Expression.Call)
            functions = (c for c in calls if c.subroutineKind == ast.SubroutineKind.Function)
            seen = signals_in(block.body).union(*map(_read_by_calls, functions))
            unseen.append((block.body, _read_by_calls(block.body) - seen))
    changing = None
    for place, hidden in unseen:
        if hidden:
            changing = _changing(top) if changing is None else changing
            if missing := sorted({signal.name for signal in hidden & changing}):
                message = (
                    f"a function or task called here reads {', '.join(missing)}, which simulation "
                    "would not wake for and synthesis would use: pass it as an argument"
                )
                at = place.sourceRange.start
                found.add("sim_synth_difference", message, at, signal=missing[0])


def called_from(node: Any) -> list[Any]:
    """The functions and tasks that the node calls, directly or through others."""
    seen: dict[Any, None] = {}
    pending = [node]
    while pending:
        for call in collect(pending.pop(), Expression.Call):
            if not call.isSystemCall and (routine := call.subroutine) not in seen:
                seen[routine] = None
                pending.append(routine.body)
    return [*seen]


def _only_elaborated(top: Any) -> list[Any]:
    """The design's own routines that no logic calls. At most they work out constants."""
    if not (routines := collect(top, Kind.Subroutine)):
        return []
    logic = collect(top, Kind.ProceduralBlock, Kind.ContinuousAssign, Kind.PrimitiveInstance)
    logic += [signal.initializer for signal in collect(top, *_SIGNALS)]
    logic += [c.expression for i in collect(top, Kind.Instance) for c in i.portConnections]
    running = {routine for node in filter(None, logic) for routine in called_from(node)}
    return [routine for routine in routines if routine not in running]


def variables_of(routine: Any) -> set[Any]:
    return {*collect(routine, Kind.Variable, Kind.FormalArgument), routine.returnValVar} - {None}


def is_pure(expression: Any, but_for: Iterable[Any] = ()) -> bool:
    """Evaluating it changes no variable, so it may be evaluated twice, or not at all."""
    return not any(True for _ in written_in(expression)) and all(
        set(written_in(routine.body)) <= variables_of(routine).union(but_for)
        and all(argument.direction == ast.ArgumentDirection.In for argument in routine.arguments)
        for routine in called_from(expression)
    )


def _read_by_calls(node: Any) -> set[Any]:
    """The signals that called functions and tasks read, other than their own."""
    read: set[Any] = set()
    own: set[Any] = set()
    for routine in called_from(node):
        read |= signals_in(routine.body)
        own.update(collect(routine, *_SIGNALS), written_in(routine.body))
    return read - own


def _changing(top: Any) -> set[Any]:
    """Signals that can change after time zero. A ROM or a tied-off wire needs no listing."""
    changing: set[Any] = set()
    for instance in collect(top, Kind.Instance):
        changing.update(
            port.internalSymbol
            for port in instance.body.portList
            if port.kind == Kind.Port and port.direction != ast.ArgumentDirection.Out
        )
        for connection in instance.portConnections:
            if connection.expression is not None:
                changing.update(written_in(connection.expression))
    for node in collect(top, Kind.ProceduralBlock, Kind.Subroutine, Kind.PrimitiveInstance):
        if getattr(node, "procedureKind", None) != ast.ProceduralBlockKind.Initial:
            changing.update(written_in(node))
    for node in collect(top, Kind.ContinuousAssign):
        if signals_in(node.assignment.right):
            changing.update(written_in(node))
    changing.update(
        n for n in collect(top, Kind.Net) if n.initializer and signals_in(n.initializer)
    )
    return changing


def names_in(node: Any) -> set[Any]:
    values = collect(node, Expression.NamedValue, Expression.HierarchicalValue)
    return {value.symbol for value in values}


def signals_in(node: Any) -> set[Any]:
    return {symbol for symbol in names_in(node) if symbol.kind in _SIGNALS}


def written_in(node: Any) -> Iterator[Any]:
    targets = [assignment.left for assignment in collect(node, Expression.Assignment)]
    targets += [u.operand for u in collect(node, Expression.UnaryOp) if "crement" in u.op.name]
    while targets:
        target = targets.pop()
        if target.kind == Expression.Concatenation:
            targets += target.operands
        elif (symbol := target.getSymbolReference()) is not None:
            yield symbol
