"""Verilog and diffs as numbered, coloured lines. The template escapes the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from tecpatl.dataset.failures import source_lines
from tecpatl.tasks.design import Design, Place

_KEYWORDS = """
always always_comb always_ff always_latch assign automatic begin case casex casez default else end
endcase endfunction endgenerate endmodule enum for function generate genvar if initial inout input
int integer localparam logic module negedge or output parameter posedge reg signed typedef wire
"""
_TOKEN = re.compile(
    r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"
    r"|(?P<number>\b\d[\d_]*(?:'[sS]?[bodhBODH][\w?]+)?|'[sS]?[bodhBODH]?[\da-fA-FxzXZ_]+)"
    rf"|(?P<keyword>\b(?:{'|'.join(_KEYWORDS.split())})\b)",
    re.DOTALL,
)
_CONTEXT = 3
MOST_LINES = 300
"""A page shows no longer design or diff. It links to the files."""

Piece = tuple[str | None, str]
"""A kind of token, or None for plain text; and the text."""


@dataclass(frozen=True)
class Line:
    number: int | None
    pieces: list[Piece]
    mark: str = ""
    """`added`, `removed`, `flagged` by a diagnostic, or `gap`."""


def listing(verilog: str, flagged: frozenset[Place] = frozenset()) -> list[Line]:
    """Each file of a design has its own numbers, as in feedback."""
    return [
        Line(place and place.line, pieces, "flagged" * (place in flagged))
        for place, pieces in zip(Design.of(verilog).places(), _coloured(verilog), strict=False)
    ]


def changes(old: str, new: str) -> list[Line]:
    """A unified diff, with the line numbers of the new design. Each part names its file."""
    before, after = _coloured(old), listing(new)
    matcher = SequenceMatcher(None, source_lines(old), source_lines(new))
    places, lines = [*Design.of(new).places()], []
    for hunk in matcher.get_grouped_opcodes(_CONTEXT):
        place = next(filter(None, places[hunk[0][3] :]), None)
        lines.append(Line(None, [(None, (place and place.file) or "")], "gap"))
        for action, old_from, old_to, new_from, new_to in hunk:
            if action != "equal":
                lines += [Line(None, pieces, "removed") for pieces in before[old_from:old_to]]
            mark = "" if action == "equal" else "added"
            lines += [replace(line, mark=mark) for line in after[new_from:new_to]]
    return lines if Design.of(new).has_names else lines[1:]


def _coloured(verilog: str) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    for kind, text in _pieces("\n".join(source_lines(verilog))):
        first, *rest = text.split("\n")
        lines[-1].append((kind, first))
        lines += [[(kind, part)] for part in rest]
    return lines


def _pieces(text: str) -> Iterator[Piece]:
    end = 0
    for token in _TOKEN.finditer(text):
        yield None, text[end : token.start()]
        yield token.lastgroup, token[0]
        end = token.end()
    yield None, text[end:]
