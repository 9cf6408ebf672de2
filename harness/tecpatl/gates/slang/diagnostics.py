"""Sort slang's diagnostics into errors, defects, useful warnings and style."""

import re
from typing import Any

from pyslang import DiagnosticEngine, analysis, ast
from pyslang.syntax import SyntaxKind

from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.semantics import collect
from tecpatl.gates.slang.size import too_large

# The standard forbids these, though slang's library only warns.
_ILLEGAL = {
    "CannotIndexScalar",
    "DigitsLeadingUnderscore",
    "DuplicateDefinition",
    "InitializerRequired",
    "MisplacedTrailingSeparator",
    "NonstandardInside",
    "ParameterDoesNotExist",
    "RangeSelectReversed",
    "Redefinition",
    "RedefinitionDifferentType",
    "RefArgAutomaticFunc",
}
_TOO_LARGE = re.compile(
    r"Max\w+Exceeded|ConstEvalExceededMax\w+|(Object|PackedType)TooLarge|ParseTreeTooDeep"
)
_UNRESOLVED = {"UndeclaredIdentifier", "TypoIdentifier", "CouldNotResolveHierarchicalPath"}
_RESIZED_PORT = {"PortWidthTruncate", "PortWidthExpand", "ConstantConversion"}
_COMPARISONS = [
    getattr(SyntaxKind, f"{name}Expression")
    for name in (
        "Equality",
        "Inequality",
        "LessThan",
        "LessThanEqual",
        "GreaterThan",
        "GreaterThanEqual",
    )
]
# Often the cause of a failure, so worth showing beside one.
_WARNINGS = {
    "WidthTruncate": "truncation",
    "ConstantConversion": "truncation",
    "IndexOOB": "out_of_range",
    "RangeOOB": "out_of_range",
    "RangeWidthOOB": "out_of_range",
    "UnconnectedInputPort": "unconnected_input",
}
_RUNS_ONCE = "an initial value is worked out only once: to follow a signal, use assign or a wire"


def sort_diagnostics(diagnostics: Any, root: Any, top: Any, found: Findings) -> None:
    """`top` is the elaborated instance, or None where parsing failed."""
    engine = DiagnosticEngine(found.sources)
    connections = _connections(top) if top else []
    dotted = {name.sourceRange.start for name in collect(root, SyntaxKind.ScopedName)}
    for diagnostic in diagnostics:
        code = _code(diagnostic)
        message, at = engine.formatMessage(diagnostic), diagnostic.location
        if _TOO_LARGE.fullmatch(code):
            found.keep(too_large(message, *found.place(at)))
        elif code in _UNRESOLVED and at in dotted:
            found.add("outside_reference", f"{message}: a design may refer only to itself", at)
        elif code.startswith("Redefinition") and (again := _port_declared_again(root, at)):
            found.add("syntax", f"{message}: declare a port once, in the module's header", again)
        elif diagnostic.isError() or code in _ILLEGAL:
            found.add("syntax", message, at)
        elif code in ("StaticInitValue", "StaticInitOrder"):
            found.add("initial_value", _RUNS_ONCE, at, severity="warning")
        elif code == "VectorLiteralOverflow":
            target = _target_of_literal(root, at, found)
            where = f", in a value for {target}" if target else ""
            found.add("width_mismatch", message + where, at, signal=target)
        elif code in _RESIZED_PORT and (port := _port_at(connections, at, found)):
            name, width = port
            if code != "ConstantConversion" or not _fits(diagnostic.args[2], width):
                found.add("width_mismatch", f"port {name}: {message}", at, signal=name)
        elif code in _WARNINGS:
            found.add(_WARNINGS[code], message, at, severity="warning")


def contested(compilation: Any, found: Findings) -> dict[str, int]:
    """Variables with a continuous driver and another, each with a line that drives it."""
    manager = analysis.AnalysisManager()
    manager.analyze(compilation)
    return {
        str(diagnostic.args[0]): found.line(diagnostic.location)
        for diagnostic in manager.getDiagnostics()
        if _code(diagnostic) in ("MixedVarAssigns", "MultipleContAssigns")
    }


def _code(diagnostic: Any) -> str:
    return str(diagnostic.code).removeprefix("DiagCode(").removesuffix(")")


def _port_declared_again(root: Any, at: Any) -> Any:
    """slang points at the port, but the line to remove is the one in the module's body."""
    for module in collect(root, SyntaxKind.ModuleDeclaration):
        for port in collect(module.header, SyntaxKind.ImplicitAnsiPort):
            if (name := port.declarator.name).location == at:
                body = (d.name for m in module.members for d in collect(m, SyntaxKind.Declarator))
                return next((n.location for n in body if n.valueText == name.valueText), None)
    return None


def _connections(top: Any) -> list[tuple[Any, Any]]:
    return [
        (instance, connection)
        for instance in collect(top, ast.SymbolKind.Instance)
        for connection in instance.portConnections
        if connection.expression is not None
    ]


def _port_at(
    connections: list[tuple[Any, Any]], at: Any, found: Findings
) -> tuple[str, int] | None:
    for instance, connection in connections:
        # slang words a resized argument of a function inside the connection in the same way.
        if _within(connection.expression.sourceRange, at, found) and _resized(connection):
            return f"{instance.name}.{connection.port.name}", connection.port.type.bitWidth
    return None


def _resized(connection: Any) -> bool:
    """The connection's outermost conversions, which slang adds, change its width."""
    expression = connection.expression
    if expression.kind == ast.ExpressionKind.Assignment:
        expression = expression.right
    widths = {expression.type.bitWidth}
    while expression.kind == ast.ExpressionKind.Conversion and expression.isImplicit:
        expression = expression.operand
        widths.add(expression.type.bitWidth)
    return len(widths) > 1 or expression.kind != ast.ExpressionKind.Call


def _fits(constant: Any, width: int) -> bool:
    """slang objects to -1 on an unsigned port, which only means all ones."""
    return not constant.hasUnknown() and -(1 << width - 1) <= int(constant.value) < 1 << width


def _target_of_literal(root: Any, at: Any, found: Findings) -> str | None:
    """The signal, parameter or port that gets the literal at this place, or is compared with it."""
    for literal in collect(root, SyntaxKind.IntegerVectorExpression):
        if _within(literal.sourceRange, at, found):
            node = literal
            while (node := node.parent) is not None:
                if node.kind in (SyntaxKind.Declarator, SyntaxKind.NamedPortConnection):
                    return str(node.name.valueText)
                if node.kind.name.endswith("AssignmentExpression"):
                    return str(node.left.getFirstToken().valueText)
                if node.kind in _COMPARISONS and node.left.kind == SyntaxKind.IdentifierName:
                    return str(node.left.identifier.valueText)
                if node.kind == SyntaxKind.CaseStatement:
                    return str(node.expr).strip()
    return None


def _within(span: Any, at: Any, found: Findings) -> bool:
    return found.offset(span.start) <= found.offset(at) <= found.offset(span.end)
