"""Print a parsed design for the other tools.

Icarus and Yosys each have their own preprocessor, and Yosys obeys comments and attributes.
Giving both only the tokens that passed lint leaves them nothing to read differently.
"""

from collections import defaultdict
from typing import Any

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind

from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.loops import guard_repeats
from tecpatl.gates.slang.screen import tokens_of
from tecpatl.gates.slang.semantics import Reached, collect
from tecpatl.gates.slang.text import Text

# Yosys makes a latch in always_comb a hard error, even one that nothing reads. Under a plain
# `always` it builds the latch, and we see whether it survives.
_PLAIN = {
    TokenKind.AlwaysCombKeyword: "always @*",
    TokenKind.AlwaysLatchKeyword: "always @*",
    TokenKind.AlwaysFFKeyword: "always",
}
# Legal names, but keywords to Icarus. No design may use the prefix that they get.
_ICARUS_KEYWORDS = ("bool", "wone", "wreal")
_INTEGERS = ("byte", "shortint", "int", "longint", "integer")

_EDGES = (TokenKind.PosEdgeKeyword, TokenKind.NegEdgeKeyword, TokenKind.EdgeKeyword)
_UNITS = (SyntaxKind.ModuleDeclaration, SyntaxKind.InterfaceDeclaration)


def as_text(root: Any, tokens: list[Any], found: Findings, escape: bool) -> Text:
    """Every token keeps its line number.

    With `escape`, names are escaped: one in Verilog-2005 may be a SystemVerilog keyword.
    """
    dropped: set[Any] = set()

    def drop(node: Any) -> None:
        dropped.update(token.location for token in tokens_of(node))

    root.visit(
        lookup_table={SyntaxKind.AttributeInstance: drop, SyntaxKind.TimeUnitsDeclaration: drop}
    )
    indices: dict[Any, int] = {}
    gaps: list[str] = []
    words: list[str] = []
    line, end = 1, None
    for token in tokens:
        location, word, gap = token.location, token.rawText, ""
        if word or location not in indices:
            indices[location] = len(words)
        if not word or location in dropped:
            word = ""
        else:
            breaks = max(0, found.line(location) - line)
            gap = "\n" * breaks or ("" if end is not None and location == end else " ")
            line, end = line + breaks, token.range.end
            if token.kind == TokenKind.Identifier and token.valueText in _ICARUS_KEYWORDS:
                word = f"tecpatl_{token.valueText}"
            elif escape and token.kind == TokenKind.Identifier:
                word = f"\\{token.valueText} "
        gaps.append(gap)
        words.append(word)
    return Text(indices, gaps, words)


def for_simulation(text: Text, root: Any, design: Reached) -> str:
    text = text.copy()
    guard_repeats(text, design)
    _inputs_as_nets(text)
    for location, waker in _wakers(root).items():
        text.words[text.indices[location]] += waker
    return text.printed()


def for_synthesis(text: Text, tokens: list[Any]) -> Text:
    words = [_PLAIN.get(token.kind, word) for token, word in zip(tokens, text.words, strict=True)]
    return Text(text.indices, text.gaps, words)


def _inputs_as_nets(text: Text) -> None:
    """cocotb shows an `input var int` as a number, on which a bus model fails. A net has bits."""
    words = text.words
    for index in range(1, len(words) - 1):
        if words[index - 1 : index + 1] == ["input", "var"] and words[index + 1] in _INTEGERS:
            words[index] = ""


def _wakers(root: Any) -> dict[Any, str]:
    """Text to add after tokens, so that each combinational block runs once at time zero.

    A simulator runs such a block only when something that it reads changes. A register whose
    initial value is its reset value does not change, and right logic behind it would stay x.
    """
    after: defaultdict[Any, str] = defaultdict(str)
    headers = set()
    for block in collect(root, SyntaxKind.AlwaysBlock):
        control: Any = getattr(block.statement, "timingControl", None)
        tokens = tokens_of(control) if control else []
        if not tokens or any(token.kind in _EDGES for token in tokens):
            continue
        if control.kind == SyntaxKind.ImplicitEventControl:
            after[tokens[-1].location] += " begin if (tecpatl_awake) "
            after[block.getLastToken().location] += " end "
        elif control.kind == SyntaxKind.EventControl:
            after[tokens[0].location] += "(tecpatl_awake or "
            after[tokens[-1].location] += " ) "
        elif control.kind == SyntaxKind.EventControlWithExpression:
            after[tokens[1].location] += "tecpatl_awake or "
        unit = block.parent
        while unit is not None and unit.kind not in _UNITS:
            unit = unit.parent
        if unit is not None:
            headers.add(unit.header.semi.location)
    for header in headers:
        after[header] += " reg tecpatl_awake; initial tecpatl_awake <= 1; "
    return after
