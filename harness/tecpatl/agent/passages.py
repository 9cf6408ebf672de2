"""Cut a reply into passages of code, and find the definitions in each.

This cannot use a parser: a reply is mostly prose, and its code may be broken or cut off.
A model can repeat any text without end, so no pattern here may scan one stretch again and again.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tecpatl.tools.memo import cached_property

# After a fence may come a language, a file name or a title, or else the code itself.
_INFO = r"(?![^\n`]*\b(?:module|package|interface)[ \t])[^\n`;(*]*$|(?:system)?verilog\b"
_FENCE = re.compile(rf"(?:`{{3,}}|^[ \t]*~{{3,}})(?:{_INFO})?", re.M)
_DIFF = re.compile(r"^[ \t]*```diff\n(?:(?![ \t]*```diff$)[-+ @].*\n|\n)*?[ \t]*```$", re.M)

_NOT_CODE = r'//[^\n]*|/\*.*?(?:\*/|\Z)|(?<!\\)"(?:\\.|[^"\\\n])*"'
HEAD = (
    r"\b(?P<kind>module|package|interface)\s+(?:automatic\s+)?(?P<name>[A-Za-z_][\w$]*)"
    r"(?=\s*(?:[#(;]|/[/*]|import\b|\Z))"
)
_MARK = re.compile(
    rf"{_NOT_CODE}|{HEAD}|(?P<end>\bend(?:module|package|interface)\b(?:[ \t]*:[ \t]*\w+)?)"
    r"|`define[ \t]+(?P<macro>\w+)(?:\\\n|[^\n])*",
    re.S,
)
# Prose mentions modules too. In mid-sentence, a heading must end its line as code would.
_LEAD_IN = (
    r"^(?P<lead_in>(?:(?!/[/*]|\bmodule[ \t]+\w+[ \t]*[#(;]).)++)(?<!`)"
    r"(?=module[ \t]+\w+[ \t]*(?:#[ \t]*)?\((?:[^\n`/]*[,;])?[ \t]*(?://.*)?$)"
)
_BARE_HEAD = re.compile(rf"(?:{_LEAD_IN}|^|(?<=[:>;]))(?P<code>[ \t]*{HEAD})", re.M)
_SAME_TYPEDEF = r"(?!\btypedef\b)"
_TYPEDEF = (
    rf"typedef\b(?:{_SAME_TYPEDEF}[^;{{])*"
    rf"(?:\{{(?:{_SAME_TYPEDEF}[^}}])*\}}(?:{_SAME_TYPEDEF}[^;])*)?;"
)
_BARE_PREAMBLE = re.compile(
    r"^[ \t]*(?:`(?:define|timescale|default_nettype|include|ifn?def|elsif|else|endif)\b(?!`)"
    rf"(?:\\\n|.)*|{_TYPEDEF}|(?:localparam|parameter|import)\b.*;)",
    re.M,
)
_SENTENCE = re.compile(r"^[ \t]*[A-Z][\w']* [^ \n]* .*[.:]$", re.M)
_SECOND_LOOKS = 8


@dataclass(frozen=True, eq=False)
class Definition:
    kind: str
    """`module`, `package`, `interface` or `macro`."""
    name: str
    start: int
    text: str
    complete: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def code(self) -> str:
        return without_comments(self.text)


@dataclass(frozen=True)
class Passage:
    text: str
    definitions: tuple[Definition, ...]
    open_ended: bool
    """It runs to the very end of the reply, with no closing fence."""
    fence: str = ""
    """The fence that opens it, with any language or title."""
    above: str = ""
    """The prose in front of that fence."""


def without_comments(verilog: str) -> str:
    return re.sub(_NOT_CODE, lambda m: m[0] if m[0][0] == '"' else " ", verilog, flags=re.S)


def passages(answer: str) -> list[Passage]:
    answer = _comment_fences_hidden(_DIFF.sub("", answer))
    pieces, fences = _FENCE.split(answer), _FENCE.findall(answer)
    found = []
    for index, piece in enumerate(pieces):
        piece = piece.replace("\0", "`")
        fenced = index % 2 == 1 and not _is_prose(piece)
        text = piece if fenced else "\n".join(_bare_code(piece))
        opening = (fences[index - 1], pieces[index - 1]) if fenced else ()
        found.append(Passage(text, tuple(definitions(text)), index == len(pieces) - 1, *opening))
    return found


def _comment_fences_hidden(answer: str) -> str:
    """Backticks in a comment end no block."""

    def hidden(comment: re.Match[str]) -> str:
        return comment[0].replace("`", "\0") if "```" in comment[0] else comment[0]

    return re.sub(r"//.*", hidden, answer.replace("\0", ""))


def _is_prose(piece: str) -> bool:
    """After a lost fence, prose lies where code should. Code has no sentence before its module."""
    head = _BARE_HEAD.search(piece)
    before = without_comments(piece[: head.start("code")]) if head else ""
    return bool(_SENTENCE.search(before))


def _bare_code(prose: str) -> Iterator[str]:
    """The code in text that has no fence: from each heading of a definition to its end."""
    position, second_looks = 0, _SECOND_LOOKS
    while head := _BARE_HEAD.search(prose, position):
        definition = next(definitions(prose, head.start("code")))
        is_mid_sentence = re.search(r"[^\s:>;]\s*+$", head["lead_in"] or "")
        sign_of_code = r"\b(?:assign \w+ =|always\w* ?@)" if is_mid_sentence else r"\binput\b"
        if definition.complete or re.search(sign_of_code, definition.code):
            yield from _BARE_PREAMBLE.findall(prose[position : definition.start])
            yield definition.text
            position = definition.end
        elif second_looks and _BARE_HEAD.search(prose, head.end(), definition.end):
            # It was prose, in which such a thing as rtl/*.v hid a heading like a comment.
            position, second_looks = head.end(), second_looks - 1
        else:
            position = head.end() if second_looks else definition.end
    if position:
        yield from re.findall(r"^[ \t]*`endif\b(?!`)", prose[position:], re.M)


def definitions(code: str, start: int = 0) -> Iterator[Definition]:
    head = None
    for mark in _MARK.finditer(code, start):
        if head and (mark["end"] or mark["kind"]):
            end = mark.end() if mark["end"] else mark.start()
            text = code[head.start() : end]
            yield Definition(head["kind"], head["name"], head.start(), text, bool(mark["end"]))
            head = None
        if mark["kind"]:
            head = mark
        elif mark["macro"] and head is None:
            yield Definition("macro", mark["macro"], mark.start(), mark[0], True)
    if head:
        yield Definition(head["kind"], head["name"], head.start(), code[head.start() :], False)
