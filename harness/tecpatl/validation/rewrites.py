"""Copies of a design that any engineer would call the same design."""

import random
from collections.abc import Collection
from typing import Any

from pyslang import SourceManager
from pyslang.parsing import Token, TokenKind
from pyslang.syntax import SyntaxKind, SyntaxTree

_ORDER_IS_FREE = (
    SyntaxKind.AlwaysBlock,
    SyntaxKind.AlwaysCombBlock,
    SyntaxKind.AlwaysFFBlock,
    SyntaxKind.ContinuousAssign,
    SyntaxKind.HierarchyInstantiation,
)
_COMMUTATIVE = (
    SyntaxKind.AddExpression,
    SyntaxKind.MultiplyExpression,
    SyntaxKind.BinaryAndExpression,
    SyntaxKind.BinaryOrExpression,
    SyntaxKind.BinaryXorExpression,
    SyntaxKind.LogicalAndExpression,
    SyntaxKind.LogicalOrExpression,
    SyntaxKind.EqualityExpression,
    SyntaxKind.InequalityExpression,
)
_METHODS = {"first", "last", "next", "prev", "num", "size", "sum", "product"}


def renamed(verilog: str, keep: Collection[str], seed: int) -> str:
    """Other names for all but `keep`, and each module's blocks in another order."""
    chance = random.Random(seed)
    names = {name: name for name in (*keep, *_METHODS)}

    def text(node: Any) -> str:
        if isinstance(node, Token):
            if node.kind != TokenKind.Identifier:
                return _as_written(node)
            return f" {names.setdefault(node.valueText, f'n{chance.getrandbits(48):x}')} "
        if node.kind != SyntaxKind.ModuleDeclaration:
            return "".join(text(child) for child in node if child is not None)
        free = [member for member in node.members if member.kind in _ORDER_IS_FREE]
        fixed = [member for member in node.members if member.kind not in _ORDER_IS_FREE]
        chance.shuffle(free)
        return "\n".join(map(text, [node.header, *fixed, *free])) + "\nendmodule\n"

    tree = SyntaxTree.fromText(verilog, SourceManager())
    return text(tree.root)


def turned_round(verilog: str) -> str:
    """Operands change sides, and so do the branches of each `if` and `?:`."""

    def text(node: Any) -> str:
        if isinstance(node, Token):
            return _as_written(node)
        if node.kind in _COMMUTATIVE:
            return f" (({text(node.right)}) {node.operatorToken.rawText} ({text(node.left)}))"
        if node.kind == SyntaxKind.ConditionalExpression:
            return f" (!({text(node.predicate)}) ? {text(node.right)} : {text(node.left)})"
        if node.kind == SyntaxKind.ConditionalStatement and node.elseClause:
            then, otherwise = text(node.statement), text(node.elseClause.clause)
            return f" if (!({text(node.predicate)})) begin {otherwise} end else begin {then} end"
        return "".join(text(child) for child in node if child is not None)

    tree = SyntaxTree.fromText(verilog, SourceManager())
    return text(tree.root)


def _as_written(token: Token) -> str:
    space = "\n" if token.kind == TokenKind.Semicolon else " " * token.rawText.startswith("\\")
    return f"{' ' * bool(token.trivia)}{token.rawText}{space}"
