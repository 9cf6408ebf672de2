"""Refuse constructs that have no place in a design, or that could sway its verdict.

This looks at tokens after macro expansion, so neither a macro nor a comment can mislead it.
"""

import re
from typing import Any

from pyslang.parsing import Token, TokenKind, TriviaKind
from pyslang.syntax import SyntaxKind

from tecpatl.gates.result import Finding
from tecpatl.gates.slang.findings import Findings
from tecpatl.gates.slang.functions import PURE_FUNCTIONS

# Macros that one tool or flow defines and another does not.
TOOL_MACROS = re.compile(
    r"SYNTHESIS|SYNTH|YOSYS|FORMAL|BLACKBOX|SIM|SIMULATION|COCOTB_SIM|GL_TEST|FUNCTIONAL"
    r"|USE_POWER_PINS|VERILATOR|verilator|ICARUS|IVERILOG|VCS|MODEL_TECH|QUESTA|XCELIUM|INCA"
    r"|XILINX_SIMULATOR|ALTERA_RESERVED_QIS|__ICARUS\w*__|__slang\w*__|__pnr__|__\w+lane__"
    r"|PDK_sky130A|SCL_sky130_fd_sc_hd|SYSTEMVERILOG|verilator3|coverage_block_off|SV_COV_\w+"
)

# The whole comment: a sentence that only begins like a pragma is none.
_PRAGMA_COMMENT = re.compile(
    r"/[/*]\s*(?:synopsys|synthesis|pragma|cadence)"
    r"(?:\s+(translate_off|synthesis_off|full_case|parallel_case))+\s*(?:\*/|//.*)?"
)
_ATTRIBUTES = frozenset(
    """full_case parallel_case blackbox whitebox nolatches nosync gclk anyconst anyseq allconst
    allseq""".split()  # noqa: SIM905
)

_DELAY = "a delay is not allowed: synthesis ignores it, so remove it"
_TESTBENCH = "belongs in a testbench, and is not allowed in a design"
_REFUSED = {
    getattr(SyntaxKind, name): (kind, message)
    for names, kind, message in [
        ("DelayControl Delay3 OneStepDelay CycleDelay SpecifyBlock", "delay", _DELAY),
        ("DPIImport DPIExport", "dpi", "DPI is not allowed: a design cannot call foreign code"),
        ("ProceduralForceStatement ProceduralReleaseStatement", "force", f"force {_TESTBENCH}"),
        (
            "ProceduralAssignStatement ProceduralDeassignStatement",
            "force",
            "assign is not allowed inside an always or initial block: remove the keyword",
        ),
        ("BindDirective RootScope", "outside_reference", "a design may refer only to itself"),
        (
            "ImmediateAssertStatement ImmediateAssumeStatement ImmediateCoverStatement "
            "AssertPropertyStatement AssumePropertyStatement CoverPropertyStatement "
            "CoverSequenceStatement RestrictPropertyStatement ExpectPropertyStatement",
            "assertion",
            f"an assertion {_TESTBENCH}",
        ),
        (
            "WaitStatement WaitForkStatement WaitOrderStatement ParallelBlockStatement "
            "BlockingEventTriggerStatement NonblockingEventTriggerStatement "
            "EventType FinalBlock ProgramDeclaration ClassDeclaration ClockingDeclaration "
            "CheckerDeclaration CovergroupDeclaration RandCaseStatement RandSequenceStatement "
            "ConfigDeclaration RepeatedEventControl",
            "testbench_construct",
            f"this construct {_TESTBENCH}",
        ),
    ]
    for name in names.split()
}
_EVENT_CONTROLS = (
    SyntaxKind.EventControl,
    SyntaxKind.EventControlWithExpression,
    SyntaxKind.ImplicitEventControl,
)
_CONDITIONALS = (SyntaxKind.IfDefDirective, SyntaxKind.IfNDefDirective, SyntaxKind.ElsIfDirective)
_CASE_EQUALITIES = (SyntaxKind.CaseEqualityExpression, SyntaxKind.CaseInequalityExpression)
_SCREENED = (
    *_REFUSED,
    *_EVENT_CONTROLS,
    *_CASE_EQUALITIES,
    SyntaxKind.ForeverStatement,
    SyntaxKind.ElabSystemTask,
    SyntaxKind.AttributeSpec,
    SyntaxKind.AlwaysBlock,
)
_DIFFERS = "sim_synth_difference"


def screen_directives(tokens: list[Any], found: Findings) -> None:
    """Directives and comments are the trivia in front of tokens."""
    for token in tokens:
        trivia = token.trivia
        for index, item in enumerate(trivia):
            if item.kind == TriviaKind.Directive:
                _directive(item.syntax(), found)
                screen_directives(tokens_of(item.syntax()), found)
            elif item.kind in (TriviaKind.LineComment, TriviaKind.BlockComment) and (
                pragma := _PRAGMA_COMMENT.fullmatch(item.getRawText())
            ):
                length = sum(len(rest.getRawText().encode()) for rest in trivia[index:])
                place = found.place_at(found.offset(token.location) - length)
                found.keep(Finding(_DIFFERS, _only_synthesis_obeys(pragma[1]), "error", *place))


def screen_syntax(root: Any, tokens: list[Any], found: Findings) -> None:
    # An elaboration task ($error in a generate branch) checks parameters, and never runs.
    checks: set[Any] = set()

    def visit(node: Any) -> None:
        if node.kind in _REFUSED:
            found.add(*_REFUSED[node.kind], node.sourceRange.start)
        elif node.kind == SyntaxKind.ForeverStatement and not _has_exit(node):
            message = f"a forever loop with no way out {_TESTBENCH}"
            found.add("testbench_construct", message, node.sourceRange.start)
        elif node.kind == SyntaxKind.ElabSystemTask:
            checks.add(node.name.location)
        elif node.kind == SyntaxKind.AttributeSpec and node.name.valueText in _ATTRIBUTES:
            found.add(_DIFFERS, _only_synthesis_obeys(node.name.valueText), node.name.location)
        elif node.kind in _EVENT_CONTROLS and not _heads_always_block(node):
            message = "an event control (@) is allowed only at the head of an always block"
            found.add("delay", message, node.sourceRange.start)
        elif node.kind == SyntaxKind.AlwaysBlock and (
            node.statement.kind != SyntaxKind.TimingControlStatement
        ):
            message = "an always block must begin with @(...) or @*, or it loops for ever"
            found.add(_DIFFERS, message, node.keyword.location)
        elif node.kind in _CASE_EQUALITIES and _unknown_literal(node):
            message = "hardware cannot test for x or z, so synthesis would differ here"
            found.add(_DIFFERS, message, node.operatorToken.location)

    root.visit(lookup_table=dict.fromkeys(_SCREENED, visit))
    for token in tokens:
        if token.kind == TokenKind.SystemIdentifier:
            if token.valueText not in PURE_FUNCTIONS and token.location not in checks:
                message = f"{token.valueText} is not allowed in a design: remove it"
                found.add("system_task", message, token.location)
        # Other tools' preprocessors and cell libraries would read more than a name in these.
        elif token.kind == TokenKind.Identifier and re.search(
            r'^\$|^tecpatl_|[`"/]', token.valueText
        ):
            found.add("reserved_name", f"the name {token.valueText} is reserved", token.location)


def tokens_of(node: Any) -> list[Any]:
    tokens: list[Any] = []
    node.visit(lambda item: tokens.append(item) if isinstance(item, Token) else None)
    return tokens


def _directive(node: Any, found: Findings) -> None:
    at = node.directive.location
    if node.kind == SyntaxKind.IncludeDirective:
        found.add("include", "an `include must stand by itself, outside any macro", at)
    elif node.kind in _CONDITIONALS:
        for token in tokens_of(node.expr):
            if TOOL_MACROS.fullmatch(token.valueText):
                message = f"a branch on {token.valueText} shows each tool a different design"
                found.add(_DIFFERS, message, at)
    elif node.kind == SyntaxKind.UnconnectedDriveDirective or (
        node.kind == SyntaxKind.DefaultNetTypeDirective
        and node.netType.valueText not in ("none", "wire", "tri", "uwire")
    ):
        found.add(_DIFFERS, "synthesis would ignore what this directive does to nets", at)


def _only_synthesis_obeys(name: str) -> str:
    return f"{name} is not allowed: synthesis obeys it and simulation does not"


def _has_exit(loop: Any) -> bool:
    exits = (TokenKind.BreakKeyword, TokenKind.ReturnKeyword, TokenKind.DisableKeyword)
    return any(token.kind in exits for token in tokens_of(loop))


def _heads_always_block(control: Any) -> bool:
    statement = control.parent
    return statement.kind == SyntaxKind.TimingControlStatement and statement.parent.kind in (
        SyntaxKind.AlwaysBlock,
        SyntaxKind.AlwaysFFBlock,
    )


def _unknown_literal(node: Any) -> bool:
    literals = (TokenKind.IntegerLiteral, TokenKind.UnbasedUnsizedLiteral)
    return any(t.kind in literals and re.search("[xz?]", t.rawText, re.I) for t in tokens_of(node))
