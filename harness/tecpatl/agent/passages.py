"""Cut a reply into passages of code, and find the definitions in each.

This cannot use a parser: a reply is mostly prose, and its code may be broken or cut off.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TAGS = "think|thinking|reasoning"
_REASONING = re.compile(rf"^[ \t]*<({_TAGS})>.*?(?:</\1>|(?P<cut>\Z))", re.M | re.S)
# Some chat templates write the opening tag themselves, so the reply has only the closing one.
_REASONING_END = re.compile(rf"^(?:(?!//).)*</(?:{_TAGS})>", re.M)
# After a fence may come a language, a file name or a title, or else the code itself.
_INFO = r"(?!.*\b(?:module|package|interface)[ \t])[^\n`;(*]*$|(?:system)?verilog\b"
_FENCE = re.compile(rf"(?:`{{3,}}|^[ \t]*~{{3,}})(?:{_INFO})?", re.M)
_QUOTED_BLOCK = re.compile(r"^> *```.*(?:\n>.*)*", re.M)
_DIFF = re.compile(r"^[ \t]*```diff\n(?:[-+ @].*\n|\n)*?[ \t]*```$", re.M)

_NOT_CODE = r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"'
_HEAD = (
    r"\b(?P<kind>module|package|interface)\s+(?:automatic\s+)?(?P<name>[A-Za-z_][\w$]*)"
    r"(?=\s*(?:[#(;]|/[/*]|import\b|\Z))"
)
_MARK = re.compile(
    rf"{_NOT_CODE}|{_HEAD}|(?P<end>\bend(?:module|package|interface)\b(?:[ \t]*:[ \t]*\w+)?)"
    r"|`define[ \t]+(?P<macro>\w+)(?:\\\n|[^\n])*",
    re.S,
)
_BARE_HEAD = re.compile(rf"(?:^|(?<=[:>;]))[ \t]*{_HEAD}", re.M)
_BARE_PREAMBLE = re.compile(
    r"^[ \t]*(?:`(?:define|timescale|default_nettype|include|ifn?def|elsif|else|endif)\b(?!`)"
    r"(?:\\\n|.)*|typedef\b[^;{]*(?:\{[^}]*\})?[^;]*;|(?:localparam|parameter|import)\b.*;)",
    re.M,
)


@dataclass(frozen=True, eq=False)
class Definition:
    kind: str
    """`module`, `package`, `interface` or `macro`."""
    name: str
    start: int
    text: str
    complete: bool

    @property
    def code(self) -> str:
        return without_comments(self.text)


@dataclass(frozen=True)
class Passage:
    text: str
    definitions: tuple[Definition, ...]
    open_ended: bool
    """It runs to the very end of the reply, with no closing fence."""


def without_comments(verilog: str) -> str:
    return re.sub(_NOT_CODE, lambda m: m[0] if m[0][0] == '"' else " ", verilog, flags=re.S)


def without_reasoning(reply: str) -> tuple[str, bool]:
    """The answer, and whether the reply ends inside its reasoning."""
    cut = any(match["cut"] is not None for match in _REASONING.finditer(reply))
    return _REASONING_END.split(_REASONING.sub("", reply))[-1], cut


def passages(answer: str) -> list[Passage]:
    answer = _QUOTED_BLOCK.sub(lambda block: re.sub(r"(?m)^> ?", "", block[0]), answer)
    pieces = _FENCE.split(_comment_fences_hidden(_DIFF.sub("", answer)))
    found = []
    for index, piece in enumerate(pieces):
        piece = piece.replace("\0", "`")
        fenced = index % 2 == 1 and not _is_prose(piece)
        text = piece if fenced else "\n".join(_bare_code(piece))
        found.append(Passage(text, tuple(_definitions(text)), index == len(pieces) - 1))
    return found


def _comment_fences_hidden(answer: str) -> str:
    """Backticks in a comment end no block."""
    return re.sub(r"//.*```.*", lambda m: m[0].replace("`", "\0"), answer.replace("\0", ""))


def _is_prose(piece: str) -> bool:
    """After a lost fence, prose lies where code should. Code has no sentence before its module."""
    head = _BARE_HEAD.search(piece)
    before = without_comments(piece[: head.start()]) if head else ""
    return bool(re.search(r"^[ \t]*[A-Z][\w']* .* .*[.:]$", before, re.M))


def _bare_code(prose: str) -> Iterator[str]:
    """The code in text that has no fence: from each heading of a definition to its end."""
    position = 0
    while head := _BARE_HEAD.search(prose, position):
        rest = prose[head.start() :]
        definition = next((d for d in _definitions(rest) if d.kind != "macro"), None)
        if definition and (definition.complete or re.search(r"\binput\b", definition.code)):
            yield from _BARE_PREAMBLE.findall(prose[position : head.start()])
            yield definition.text
            position = head.start() + definition.start + len(definition.text)
        else:
            position = head.end()
    if position:
        yield from re.findall(r"^[ \t]*`endif\b(?!`)", prose[position:], re.M)


def _definitions(code: str) -> Iterator[Definition]:
    head = None
    for mark in _MARK.finditer(code):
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
