"""Put a gate's result into words, for a model or a person."""

import re
from collections.abc import Sequence

from tecpatl.gates.advice import advice
from tecpatl.gates.result import Finding, GateResult, Label, Status, earned_cost
from tecpatl.gates.rules import PARSERS_COMPLAINT
from tecpatl.tasks.challenge import score_of
from tecpatl.tasks.design import UNNAMED, Design
from tecpatl.tasks.parameters import spelled
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.testbench.table import assignments

SHOWN_FINDINGS = 6
SHOWN_TESTS = 4
_EXCERPT_WIDTH = 120


def feedback(
    deciding: GateResult | None,
    gates: Sequence[GateResult],
    source: str,
    task: Task,
    spec_level: str,
) -> str:
    """The evidence against a design, then the warnings that may explain it, then advice."""
    findings = [finding for gate in gates for finding in gate.findings]
    design = Design.of(source)
    errors = [_located(finding, design) for finding in _errors(findings)]
    # The deciding gate's own warnings are the likeliest cause.
    findings.sort(key=lambda f: deciding is None or f not in deciding.findings)
    warnings = [_located(f, design) for f in findings if f.severity != "error"]
    failures = [test for test in deciding.tests if not test.passed] if deciding else []
    if deciding and deciding.label == Label.TIMEOUT:
        failures = failures[:1]
    # A real bug comes before a point that the spec left open.
    failures.sort(key=lambda test: test.name in task.ambiguity.get(spec_level, ()))
    text = render(
        "tecpatl.gates",
        "feedback.txt.j2",
        gate=deciding,
        spelled=spelled,
        defaults=task.defaults,
        passed=[gate.name for gate in gates if gate.status == Status.PASS],
        weaker=[gate for gate in gates if gate.status == Status.UNDECIDED],
        errors=errors[:SHOWN_FINDINGS],
        more_errors=len(errors[SHOWN_FINDINGS:]),
        warnings=warnings[: max(0, SHOWN_FINDINGS - len(errors))],
        failures=failures[:SHOWN_TESTS],
        failed=len(failures),
        assignments=assignments,
        promises_cases=promises_cases(source),
    )
    proof = deciding and deciding.proof
    table = proof.counterexample if proof else failures[0].table if failures else None
    parts = [text, advice(deciding, findings, table, source, task), _cost_report(gates, task)]
    return "\n\n".join(part.strip() for part in parts if part.strip())


def _cost_report(gates: Sequence[GateResult], task: Task) -> str:
    cost = next((gate.cost for gate in gates if gate.cost), None)
    if cost is None or task.challenge is None:
        return ""
    score = score_of(cost.record, cost.value) if cost.record and earned_cost(gates) else None
    limits = task.challenge.limits
    return render("tecpatl.gates", "cost/report.txt.j2", cost=cost, score=score, limits=limits)


def _errors(findings: Sequence[Finding]) -> list[Finding]:
    """After a parser's first complaint about a line, the rest are of its own guesses."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        if finding.severity == "error":
            is_parsers = finding.kind == "syntax" and re.match(PARSERS_COMPLAINT, finding.message)
            kept.setdefault((finding.file, finding.line) if is_parsers else finding, finding)
    return [*kept.values()]


def _located(finding: Finding, design: Design) -> str:
    # A small model copies a wrong port that it is shown, so those lines are not quoted.
    is_quoted = (finding.kind, finding.severity) != ("interface", "error")
    file = finding.file or ("design" if design.has_names else UNNAMED)
    return diagnostic(finding, design.source_of(finding.file) if is_quoted else "", file)


def diagnostic(finding: Finding, source: str, file: str = UNNAMED) -> str:
    """As a compiler would print it, with the line and a caret."""
    place = "".join(f":{number}" for number in (finding.line, finding.column) if number)
    head = f"{file}{place}: {finding.severity}: {finding.message} [{finding.kind}]"
    lines = source.split("\n")
    if not source or finding.line is None or finding.line > len(lines):
        return head
    text = lines[finding.line - 1].replace("\t", " ").rstrip()
    caret = finding.column - 1 if finding.column else len(text) - len(text.lstrip())
    start = max(0, caret - _EXCERPT_WIDTH // 2) if len(text) > _EXCERPT_WIDTH else 0
    excerpt = text[start : start + _EXCERPT_WIDTH]
    return f"{head}\n{finding.line:5} | {excerpt}\n      | {' ' * (caret - start)}^"


def summary(gate: GateResult) -> str:
    """A few words on one line."""
    errors = [finding for finding in gate.findings if finding.severity == "error"]
    words = [str(gate.label or ""), errors[0].kind if errors and gate.name == "synth" else ""]
    if gate.setting and (gate.label or gate.status == Status.UNDECIDED):
        words.append(f"with {spelled(gate.setting)}")
    elif gate.settings:
        words.append(f"at {len(gate.settings)} settings")
    if gate.tests:
        words.append(f"{sum(test.passed for test in gate.tests)} of {len(gate.tests)} tests pass")
    if gate.suite_verdict:
        words.append(f"the suite's own verdict: {gate.suite_verdict}")
    if gate.cells is not None:
        flops = sum(count for kind, count in gate.cells.items() if "DFF" in kind)
        where = f" with {spelled(gate.setting)}" if gate.setting and not gate.label else ""
        words.append(f"{sum(gate.cells.values())} cells{where}, {flops} of them flip-flops")
    if gate.proof and gate.proof.outcome != "undecided":
        words.append(gate.proof.outcome)
    if gate.area:
        words.append(f"{gate.area.mapped_um2:,.1f} µm² of cells")
    if cost := gate.cost:
        words.append(f"{cost.area_um2:,.1f} µm², {cost.period_ns:.3f} ns, {cost.cycles:,} cycles")
    if gate.tier:
        words.append(f"the {gate.tier} tier answered")
    if gate.label is None and gate.reason:
        words.append(gate.reason)
    if warnings := len(gate.findings) - len(errors):
        words.append(f"{warnings} warning{'s' * (warnings != 1)}")
    if gate.lowered:
        words.append("lowered through read_slang")
    return "; ".join(filter(None, words))


def promises_cases(source: str) -> bool:
    return bool(re.search(r"\b(unique0?|priority)\s+(case|if)", source))
