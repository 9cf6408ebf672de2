"""The rule of Verilog behind a diagnostic, in plain words.

A rule is chosen by the design and the evidence against it. It never sees the spec or the reference,
so it cannot hold a task's answer.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tecpatl.gates.result import Finding
from tecpatl.tasks.design import Design
from tecpatl.testbench.table import Mismatch


@dataclass(frozen=True)
class _Rule:
    message: str
    """A pattern for the diagnostic."""
    words: str
    """`\\1` is the first group of that pattern."""
    line: str = ""
    before: str = ""
    at: str = ""
    """Patterns for the code anywhere on the diagnostic's line, before its caret, and at it."""
    if_first: bool = False
    """The parser also says this of sound code, when an earlier mistake has thrown it off."""

    def fits(self, code: str, caret: int) -> bool:
        return bool(
            re.search(self.line, code)
            and re.search(self.before, code[:caret])
            and re.match(self.at, code[caret:].lstrip())
        )


PARSERS_COMPLAINT = "^(?:expected|unexpected|missing)"
_BRACES = "A block goes between begin and end. Braces only join bits."
# The first that matches is the one.
_RULES = (
    _Rule(
        PARSERS_COMPLAINT,
        "Verilog has no 0x, 0b or 0d numbers. "
        "Write the width, a quote and the base, as in 12'h3A7.",
        line=r"(?<![\w'])0[xXbBdD][0-9a-fA-F]",
    ),
    _Rule(
        PARSERS_COMPLAINT,
        "A number needs no quote. With one, the base and the value follow it, as in 12'd7.",
        before=r"\d'$",
        at=r"[^\w(]",
    ),
    _Rule(
        "^expected (binary|octal|decimal|hexadecimal) digit",
        "The letter after the quote is the base: b takes the digits 0 and 1, d takes 0 to 9, "
        "and h also takes A to F.",
    ),
    _Rule(
        PARSERS_COMPLAINT,
        "A range has a colon between its ends, as in [0:5].",
        line=r"\[[^\]]*\w\s*\.\.|\bdownto\b",
    ),
    _Rule(PARSERS_COMPLAINT, "Write else if, as two words.", line=r"\bel(?:s|se)?if\b"),
    _Rule(
        PARSERS_COMPLAINT,
        "That is VHDL. In Verilog, choose with if and else, and compare with ==.",
        line=r"\bwhen\b|\bthen\b|\bis\s*$",
    ),
    _Rule(PARSERS_COMPLAINT, "The logical operators are &&, || and !.", at=r"(?:and|or|not)\b"),
    _Rule(PARSERS_COMPLAINT, "The operator for a remainder is %.", at=r"(?:mod|rem)\b"),
    _Rule(
        PARSERS_COMPLAINT,
        "An if holds one statement. Put begin and end around several, with the end before else.",
        at=r"else\b",
        if_first=True,
    ),
    _Rule(
        "^expected expression",
        "A case or an if has no value. Put the assignment inside each of its arms.",
        at=r"(?:case[xz]?|if)\b",
        if_first=True,
    ),
    _Rule(
        "^expected statement",
        "A wire cannot be declared in an always block. Move it to the top of the module.",
        at=r"wire\b",
        if_first=True,
    ),
    _Rule(
        "^expected a declaration name",
        "Outside an always block, an assignment begins with assign, and uses =.",
        line=r"^\s*\w+\s*(?:\[[^\]]*\]\s*)?<?=",
        if_first=True,
    ),
    _Rule(
        "^expected ';'",
        "To choose between two values, write condition ? first : second.",
        line=r"\bif\b.*\belse\b",
        at=r"if\b",
    ),
    _Rule("^expected '[()]'", "The subject of a case goes in parentheses.", r"\bcase[xz]?\s+\w"),
    _Rule(PARSERS_COMPLAINT, "A signal is a reg or a wire, never both.", line=r"\breg\s+wire\b"),
    _Rule("^unexpected '}'", _BRACES),
    _Rule(PARSERS_COMPLAINT, _BRACES, line=r"\b(?:if|for|else)\b.*\{\s*$"),
    _Rule("^unexpected 'end'", "That end has no begin. Remove it.", if_first=True),
    _Rule("^expected 'end'", "Each begin needs its end.", if_first=True),
    _Rule(
        PARSERS_COMPLAINT,
        "To join bits, put all the parts inside the braces, with commas between them.",
        at=r"\{",
        if_first=True,
    ),
    _Rule(
        "size of vector literal cannot be zero",
        "The number before the quote is the width in bits, and the value comes last: "
        "zero in 12 bits is 12'd0.",
    ),
    _Rule(
        "vector literal too large",
        "The number before the quote is the width in bits, and must be enough for the value.",
    ),
    _Rule(
        "range of selection .* is reversed",
        "The ends of a part go in the order of its declaration, as a rule the high bit first.",
    ),
    _Rule(
        "cannot assign to a net within a procedural context",
        "An always block cannot set a wire, or an input. Declare what it sets as reg.",
    ),
    _Rule("undeclared identifier '(?i:true|false)'", "Verilog has no true or false. Write 1 or 0."),
    _Rule("undeclared identifier '(others|otherwise)'", "The last arm of a case is named default."),
    _Rule(
        "undeclared identifier '(min|max|abs|sum|count_?ones|popcount)'",
        r"Verilog has no function \1. Write it with operators, or with if and else.",
        at=r"\w+\s*\(",
    ),
    _Rule(
        "undeclared identifier '(\\w+)'",
        r"\1 is no port, so it has no edges. Use the clock that the spec names. If it names none, "
        "use assign, or a block that waits for no edge.",
        before=r"\b(?:pos|neg)edge\s+$",
    ),
    _Rule(
        "undeclared identifier '(rst|rst_n|reset|clk|clock)'",
        r"\1 is no port. Use only the ports that the spec names.",
    ),
    _Rule(
        "undeclared identifier '(\\w+)'|identifier '(\\w+)' used before its declaration",
        r"Declare \1\2 as a reg or a wire, with its width, before the first line that uses it.",
    ),
    _Rule(
        "declare a port once",
        "A line that begins with wire declares a new signal. Give a port its value with assign.",
        line=r"^\s*wire\b.*=",
    ),
    _Rule(
        "declaration must come before all statements",
        "Move that declaration out of the always block, to the top of the module.",
        if_first=True,
    ),
    _Rule(
        "that is not a vector",
        "A width goes before the name. Brackets after the name make an array.",
        at=r"\w+\s*\[",
    ),
    _Rule(
        r"\b(?:type|to|for) '[^']*\$\[|assignment pattern does not cover",
        "An array takes no single value. Set its words one by one, or in a for loop.",
    ),
    _Rule(
        r"^unknown ((?:module|interface|package) '\w+')",
        r"There is no library, so the \1 must be defined in {home}. "
        "Define it there, or do without it.",
    ),
    _Rule(
        r"the given module (\w+) must be instantiated",
        r"Do not copy the logic of \1. Use it: write its name, then a name for the instance, "
        "then its connections in parentheses.",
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


def rules_behind(findings: Sequence[Finding], source: str) -> list[str]:
    design = Design.of(source)
    # A missing port is undeclared too, but it belongs in the header.
    wrong_ports = [f"'{finding.signal}'" for finding in findings if finding.kind == "interface"]
    found: dict[str, None] = {}
    is_first = True
    for finding in findings:
        if "undeclared" in finding.message and any(port in finding.message for port in wrong_ports):
            continue
        lines = design.source_of(finding.file).split("\n")
        line = "".join(lines[finding.line - 1 : finding.line]) if finding.line else ""
        code, caret = line.partition("//")[0], (finding.column or 1) - 1
        for rule in _RULES:
            match = re.search(rule.message, finding.message)
            if match and rule.fits(code, caret) and (is_first or not rule.if_first):
                home = "one of the design's files" if design.has_names else "this same file"
                found[match.expand(rule.words).replace("{home}", home)] = None
                break
        is_first &= finding.severity != "error"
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
