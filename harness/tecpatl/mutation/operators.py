"""The small faults that we plant, each as a replacement of one piece of syntax."""

import random
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Any

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind


@dataclass(frozen=True)
class Edit:
    kind: str
    span: Any
    """A slang source range."""
    template: str
    """What replaces it. `{}` stands for the text of `part`, or else for the text replaced."""
    part: Any = None


_BINARY = {
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "/": ["*"],
    "%": ["/"],
    "&": ["|", "^"],
    "|": ["&", "^"],
    "^": ["|", "~^"],
    "~^": ["^"],
    "^~": ["^"],
    "&&": ["||"],
    "||": ["&&"],
    "==": ["!=", ">=", "<="],
    "!=": ["==", "<", ">"],
    "===": ["!=="],
    "!==": ["==="],
    "<": ["<=", ">"],
    "<=": ["<", ">="],
    ">": [">=", "<"],
    ">=": [">", "<="],
    "<<": [">>"],
    ">>": ["<<", ">>>"],
    "<<<": [">>>"],
    ">>>": [">>", "<<"],
}
_UNARY = {
    "!": [""],
    "~": [""],
    "-": [""],
    "&": ["|"],
    "|": ["&"],
    "^": ["|", "~^"],
    "~&": ["&"],
    "~|": ["|"],
    "~^": ["^"],
}
_JOINS = ("&&", "||", "&", "|", "^", "+", "-")
_TOKENS = {
    "posedge": ("edge", "negedge"),
    "negedge": ("edge", "posedge"),
    "signed": ("signedness", ""),
    "$signed": ("signedness", "$unsigned"),
    "$unsigned": ("signedness", "$signed"),
}
_RADIX = {"b": 2, "o": 8, "d": 10, "h": 16}


def token_edits(token: Any) -> Iterator[Edit]:
    if token.kind != TokenKind.Identifier and token.rawText in _TOKENS:
        kind, replacement = _TOKENS[token.rawText]
        yield Edit(kind, token.range, replacement)


def node_edits(node: Any, resets: Set[str], rng: random.Random) -> Iterator[Edit]:
    shape = type(node).__name__
    if shape == "BinaryExpressionSyntax" and not node.kind.name.endswith("AssignmentExpression"):
        operator = node.operatorToken
        for other in _BINARY.get(operator.rawText, ()):
            yield Edit("operator", operator.range, other)
        if operator.rawText in _JOINS:
            for side in (node.left, node.right):
                yield Edit("operand", node.sourceRange, "{}", side.sourceRange)
    elif shape == "PrefixUnaryExpressionSyntax":
        for other in _UNARY.get(node.operatorToken.rawText, ()):
            yield Edit("operator", node.operatorToken.range, other)
    elif node.kind == SyntaxKind.ConditionalPredicate:
        for replacement in ("1'b1", "1'b0", "!({})"):
            yield Edit("condition", node.sourceRange, replacement)
    elif node.kind == SyntaxKind.ExpressionStatement:
        yield Edit("dropped_statement", node.sourceRange, ";")
    elif node.kind in (SyntaxKind.ContinuousAssign, SyntaxKind.StandardCaseItem):
        yield Edit("dropped_statement", node.sourceRange, "")
    elif node.kind == SyntaxKind.BitSelect and not (_is_number(node.expr) or _in_declaration(node)):
        for replacement in ("({}) + 1'b1", "({}) ^ 1'b1"):
            yield Edit("index", node.expr.sourceRange, replacement)
    elif node.kind == SyntaxKind.SimpleRangeSelect and not _in_declaration(node):
        if all(end.kind == SyntaxKind.IntegerLiteralExpression for end in (node.left, node.right)):
            left, right = int(node.left.literal.value), int(node.right.literal.value)
            for shift in (1, -1) if min(left, right) else (1,):
                yield Edit("index", node.sourceRange, f"{left + shift}:{right + shift}")
    elif shape in ("IntegerTypeSyntax", "ImplicitTypeSyntax"):
        if not node.signing and len(node.dimensions):
            yield Edit("signedness", node.dimensions[0].sourceRange, "signed {}")
    elif _is_number(node) and not _in_declaration(node):
        kind = _constant_kind(node, resets)
        for replacement in _other_numbers(node, rng):
            yield Edit(kind, node.sourceRange, replacement)


def _is_number(node: Any) -> bool:
    return node.kind in (
        SyntaxKind.IntegerLiteralExpression,
        SyntaxKind.IntegerVectorExpression,
        SyntaxKind.UnbasedUnsizedLiteralExpression,
    )


def _other_numbers(node: Any, rng: random.Random) -> list[str]:
    """One more, one less, and one with a bit flipped at random."""
    if node.kind == SyntaxKind.UnbasedUnsizedLiteralExpression:
        return {"'0": ["'1"], "'1": ["'0"]}.get(node.literal.rawText, [])
    if node.kind == SyntaxKind.IntegerLiteralExpression:
        value = int(node.literal.value)
        return [str(other) for other in (value + 1, value - 1) if other >= 0]
    size, base, digits = node.size.rawText, node.base.rawText, node.value.rawText.replace("_", "")
    if re.search("[xz?]", digits, re.I):  # a casez pattern: flip each bit that it fixes
        flips = [i for i, digit in enumerate(digits) if digit in "01"]
        return [f"{size}{base}{digits[:i]}{1 - int(digits[i])}{digits[i + 1 :]}" for i in flips]
    width, letter = int(size or 32), base[-1].lower()
    value = int(digits, _RADIX[letter])
    others = [value + 1, value - 1, value ^ 1 << rng.randrange(width)]
    spelling = "x" if letter == "h" else letter
    return [f"{size}{base}{other % (1 << width):{spelling}}" for other in others]


def _ancestors(node: Any) -> Iterator[tuple[Any, Any]]:
    while (parent := node.parent) is not None:
        yield node, parent
        node = parent


def _in_declaration(node: Any) -> bool:
    return any(parent.kind == SyntaxKind.VariableDimension for _, parent in _ancestors(node))


def _constant_kind(node: Any, resets: Set[str]) -> str:
    for child, parent in _ancestors(node):
        if parent.kind == SyntaxKind.ElementSelect:
            return "index"
        if (
            parent.kind == SyntaxKind.ConditionalStatement
            and child.sourceRange.start == parent.statement.sourceRange.start
            and not resets.isdisjoint(re.findall(r"\w+", str(parent.predicate)))
        ):
            return "reset_value"
    return "constant"
