"""The rule of Verilog behind a diagnostic, in plain words.

A rule is chosen by the design and the evidence against it. It never sees the spec or the reference,
so it cannot hold a task's answer.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tecpatl.gates.result import Finding
from tecpatl.testbench.table import Mismatch


@dataclass(frozen=True)
class _Rule:
    message: str
    line: str
    """Patterns for the diagnostic, and for the code on its line."""
    words: str
    """`\\1` is the first group of the message's pattern."""


_PARSER = "^(?:expected|unexpected|missing)"
_FUNCTIONS = "min|max|abs|sum|count_?ones|popcount"
# The first that matches is the one.
_RULES = (
    _Rule(
        _PARSER,
        r"(?<![\w'])0[xXbB][0-9a-fA-F]",
        "Verilog has no 0x or 0b numbers. Write the width, a quote and the base, as in 12'h3A7.",
    ),
    _Rule(_PARSER, r"\[[^\]]*\w\s*\.\.", "A range has a colon between its ends, as in [0:9]."),
    _Rule(
        _PARSER,
        r"^\s*else\b",
        "An if holds one statement. Put begin and end around several, or the else has no if.",
    ),
    _Rule(
        _PARSER,
        r"\bwhen\b|\bthen\b|\bis\s*$",
        "That is VHDL. In Verilog, choose with if and else, and compare with ==.",
    ),
    _Rule(
        _PARSER,
        r"\bif\b.*\w\s+(?:and|or)\s+\w|\bif\s*\(not\b",
        "The logical operators are &&, || and !.",
    ),
    _Rule("^expected '[()]'", r"\bcase[xz]?\s+\w", "The subject of a case goes in parentheses."),
    _Rule("^unexpected '}'", "", "A block goes between begin and end. Braces only join bits."),
    _Rule("^expected 'end'", "", "Each begin needs its end."),
    _Rule(
        _PARSER,
        r"\w\s*\{",
        "To join bits, put all the parts inside the braces, with commas between them.",
    ),
    _Rule(
        "size of vector literal cannot be zero",
        "",
        "The number before the quote is the width in bits, and the value comes last: "
        "zero in 12 bits is 12'd0.",
    ),
    _Rule(
        "vector literal too large",
        "",
        "The number before the quote is the width in bits, and must be enough for the value.",
    ),
    _Rule(
        "cannot assign to a net within a procedural context",
        "",
        "An always block cannot set a wire, or an input. Declare what it sets as reg.",
    ),
    _Rule(
        "undeclared identifier '(others|otherwise)'", "", "The last arm of a case is named default."
    ),
    _Rule(
        f"undeclared identifier '({_FUNCTIONS})'",
        rf"\b(?:{_FUNCTIONS})\s*\(",
        r"Verilog has no function \1. Write it with operators, or with if and else.",
    ),
    _Rule(
        "undeclared identifier '(\\w+)'|identifier '(\\w+)' used before its declaration",
        "",
        r"Declare \1\2 as a reg or a wire, with its width, before the first line that uses it.",
    ),
    _Rule(
        "declare a port once",
        r"^\s*wire\b.*=",
        "A line that begins with wire declares a new signal. Give a port its value with assign.",
    ),
    _Rule(
        "declaration must come before all statements",
        "",
        "Move that declaration out of the always block, to the top of the module.",
    ),
    _Rule(
        r"cannot be assigned to type '[^']*\$\[|assignment pattern does not cover",
        "",
        "An array takes no single value. Set its words one by one, or in a for loop.",
    ),
)
_SHIFTED_SUM = r"\([^()]*\w\s*\+[^()]*\)\s*>>"
_TWO_EDGES = r"@\s*\([^()]*edge\b[^()]*edge\b"
_LOST_CARRY = (
    "A sum is only as wide as the widest of its operands and its target, "
    "so it can lose its carry before it is shifted."
)
_ACTS_AT_ONCE = (
    "A block runs on every edge in its sensitivity list, so a reset that is listed there "
    "does not wait for the clock."
)


def rules_behind(findings: Iterable[Finding], source: str) -> list[str]:
    lines = source.split("\n")
    found: dict[str, None] = {}
    for finding in findings:
        line = "".join(lines[finding.line - 1 : finding.line]) if finding.line else ""
        for rule in _RULES:
            match = re.search(rule.message, finding.message)
            if match and re.search(rule.line, line.partition("//")[0]):
                found[match.expand(rule.words)] = None
                break
    return [*found]


def traps_in(source: str, wrong: Mismatch) -> Iterator[str]:
    """Legal code that often means something else, where it would explain the wrong value."""
    if set(wrong.actual + wrong.expected) - set("01"):
        return
    missing = int(wrong.expected, 2) - int(wrong.actual, 2)
    if missing > 1 and missing.bit_count() == 1 and re.search(_SHIFTED_SUM, source):
        yield _LOST_CARRY
    if wrong.moment == "before" and re.search(_TWO_EDGES, source):
        yield _ACTS_AT_ONCE
