"""Tell whether two designs differ in nothing but white space.

A right design must never be turned away unjudged, so white space that can carry meaning counts.
"""

import re

from tecpatl.tasks.design import MAX_SOURCE_BYTES

_TOKEN = re.compile(
    r"""
      (?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
    | "(?:\\.|[^"\\\n])*"?
    | `(?:\\\r?\n|[^\n])*                # a directive ends with its line, and F(x) is not F (x)
    | \\[^ \t\r\n]*                      # an escaped name
    | \d*'[sS]?[bodhBODH][\w?]*          # in a number, ? is a digit
    | \d[\d_.]*[eE][-+]\d+ | \d[\w.]* | '?[\w$]+
    | <<<=? | >>>=? | <<=? | >>=? | [=!]=[=?] | <-> | &&& | \|[-=]> | ->> | [-+*/%&|^<>=!:]=
    | && | \|\| | \*\* | \+\+ | -- | ~[&|^] | \^~ | [-+:]: | [-=*]> | \#\# | '[{(]
    | \(\*(?![ \t]*\)) | \.\*
    | (?P<star> \([ \t]*\*[ \t]*\) ) | \*\)
    | [^ \t\r\n]
    """,
    re.X | re.S | re.A,
)


def differs_only_in_white_space(rejected: str, design: str) -> bool:
    if len(rejected.encode(errors="replace")) > MAX_SOURCE_BYTES:
        return False  # its white space may be what it was rejected for
    return _tokens(rejected) == _tokens(design)


def _tokens(verilog: str) -> list[str]:
    """Comments stay, since one may be a pragma that the gates refuse."""
    return [
        " ".join(re.findall(r"\w+|[^ \t\r\n]", token[0], re.A))
        if token["comment"] or token["star"]
        else token[0].rstrip(" \t\r")
        for token in _TOKEN.finditer(verilog)
    ]
