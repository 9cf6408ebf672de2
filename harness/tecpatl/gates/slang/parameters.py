"""Find the top module's parameters, and print the design so that their values can be replaced."""

from dataclasses import asdict
from itertools import accumulate
from typing import Any

from pyslang import SVInt, ast
from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind

from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.header import Declared, Header
from tecpatl.gates.slang.screen import tokens_of
from tecpatl.gates.slang.semantics import collect
from tecpatl.gates.slang.text import Text


def require_defaults(module: Any, found: Findings) -> bool:
    """slang would only say that such a module cannot be the top."""
    listed = module.header.parameters
    declarators = collect(listed, SyntaxKind.Declarator) if listed else []
    lacking = [declarator.name for declarator in declarators if not declarator.initializer]
    for name in lacking:
        found.add("interface", f"parameter {name.valueText} needs a default value", name.location)
    return not lacking


def header_of(
    top: Any, root: Any, tokens: list[Any], printable: Text, found: Findings
) -> dict[str, Any]:
    if not (parameters := list(top.body.parameters)):
        return {}
    module = top.definition.syntax
    text = _in_place(printable, tokens, found)
    copy = _copy_for_recursion(text, root, module, tokens)
    ends = [*accumulate(len(gap + word) for gap, word in zip(text.gaps, text.words, strict=True))]
    names = [t.valueText for t in tokens_of(module) if t.kind == TokenKind.Identifier]

    def declared(symbol: Any) -> Declared:
        is_value, span = symbol.kind == ast.SymbolKind.Parameter, None
        if is_value and not symbol.isLocalParam and symbol.syntax.initializer:
            first, last = text.span(symbol.syntax.initializer.expr)
            span = ends[first] - len(text.words[first]), ends[last]
        line, column = found.place(symbol.location)
        default = _number(symbol.value.value) if is_value else None
        return Declared(symbol.name, default, span, names.count(symbol.name) > 1, line, column)

    return asdict(Header(tuple(map(declared, parameters)), text.printed() + copy))


def _number(value: Any) -> int | None:
    if isinstance(value, SVInt):
        return None if value.hasUnknown or value.bitWidth > 4096 else int(value)
    return int(value) if isinstance(value, float) and value.is_integer() else None


def _in_place(printable: Text, tokens: list[Any], found: Findings) -> Text:
    """Each token in its own column, unless a macro before it has taken the room."""
    gaps, words, column = [], [], 1
    for token, gap, word in zip(tokens, printable.gaps, printable.words, strict=True):
        if "\n" in gap:
            column = 1
        if gap:
            gap += " " * ((found.place(token.location)[1] or 0) - column - gap.count(" "))
        gaps.append(gap)
        words.append(word and token.rawText)
        column += gap.count(" ") + len(words[-1])
    return Text(printable.indices, gaps, words)


def _copy_for_recursion(text: Text, root: Any, module: Any, tokens: list[Any]) -> str:
    """An override reaches one instance. Those of the top module within it keep their defaults.

    So they become instances of a copy, which this returns. It is empty if there are none.
    """
    name = module.header.name.valueText
    types = (node.type for node in collect(root, SyntaxKind.HierarchyInstantiation))
    if not (inner := [token for token in types if token.valueText == name]):
        return ""
    other, taken = f"{name}_inner", {token.valueText for token in tokens}
    while other in taken:
        other += "_"
    for token in inner:
        text.words[text.span(token)[0]] = other
    labels = [module.header.name, *([module.blockName.name] if module.blockName else [])]
    return text.of(module, {text.span(label): other for label in labels}) + "\n"
