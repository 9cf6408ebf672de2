"""The lint gate: is it a legal design with the right ports, and safe to run?"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from tecpatl.gates.job import Job
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.slang.client import Parsed, Parser, parse
from tecpatl.gates.slang.header import Header
from tecpatl.gates.slang.size import too_large
from tecpatl.tasks.design import MAX_FILES, Design
from tecpatl.tasks.linking import code_of, name_faults, packages_in
from tecpatl.tasks.task import Task

SYNTH_KINDS = ("implicit_declaration", "width_mismatch")
"""slang finds these, but they are legal Verilog, so the synth gate reports them."""

_LABELS = {
    "syntax": Label.SYNTAX_ERROR,
    "interface": Label.INTERFACE_MISMATCH,
    "given_unused": Label.INTERFACE_MISMATCH,
}
_PRECEDENCE = (Label.FORBIDDEN_CONSTRUCT, Label.SYNTAX_ERROR, Label.INTERFACE_MISMATCH)


def check(job: Job, parser: Parser = parse) -> GateResult:
    parsed = Parsed(faults) if (faults := (*_file_faults(job),)) else _parse(job, parser)
    findings = [_explained(f, job) for f in parsed.findings if f.kind not in SYNTH_KINDS]
    findings = _defined_twice(job, findings) or findings
    if job.task.parameters and parsed.ports is not None:
        findings += _parameters(job.task, parsed.header)
    findings += _interface(job.task, parsed)
    waived = job.task.kind.waived
    findings = [replace(f, severity="warning") if f.kind in waived else f for f in findings]
    label = label_of(findings)
    return GateResult("lint", Status.FAIL if label else Status.PASS, label, findings=(*findings,))


def label_of(findings: Iterable[Finding]) -> Label | None:
    errors = [finding for finding in findings if finding.severity == "error"]
    labels = {_LABELS.get(finding.kind, Label.FORBIDDEN_CONSTRUCT) for finding in errors}
    return min(labels, key=_PRECEDENCE.index, default=None)


def _file_faults(job: Job) -> Iterator[Finding]:
    design = Design.of(job.source)
    if len(design.files) > MAX_FILES:
        yield too_large(f"it has more than {MAX_FILES} files")
        return
    yield from (Finding("file_name", fault) for fault in name_faults(design))
    given = {name for file in job.task.packages for name in packages_in(file.text)}
    for name, line in packages_in(job.linked.text).items() if given else ():
        if name in given and job.linked.places and job.linked.place(line):
            problem = "is given, and may not be defined again: remove it, and keep its import"
            yield Finding("given_redefined", f"package {name} {problem}", line=line)


def _explained(finding: Finding, job: Job) -> Finding:
    why = job.linked.not_included.get(finding.line or 0) if finding.kind == "include" else None
    return replace(finding, message=why or finding.message)


def _defined_twice(job: Job, findings: Iterable[Finding]) -> list[Finding]:
    """In several files, say where both are. The other errors may be those of the wrong one."""
    twice = []
    for finding in findings if Design.of(job.source).has_names else ():
        if name := re.fullmatch(r"duplicate definition of '(\w+)'", finding.message):
            head = re.compile(rf"\b(?:module|package|interface)\s+{name[1]}\b")
            code = enumerate(code_of(job.linked.text).split("\n"), 1)
            where = job.linked.describe([number for number, line in code if head.search(line)])
            twice.append(replace(finding, message=f"{finding.message} ({where}): keep one"))
    return twice


def _first_broken_file(job: Job, parser: Parser) -> Parsed | None:
    """So that a missing `endmodule` or `endif is not blamed on the files after it."""
    lines = job.linked.text.split("\n")
    for end in job.linked.ends[:-1]:
        # With no top module, it is parsed and not elaborated.
        parsed = parser("\n".join(lines[:end]), "", job.limits)
        if any(finding.kind == "syntax" for finding in parsed.findings):
            return Parsed(parsed.findings)
    return None


def _parse(job: Job, parser: Parser) -> Parsed:
    """Alone first, so that a missing `endmodule` is not blamed on a given module after it."""
    alone = parser(job.linked.text, job.task.module, job.limits)
    if alone.ports is None and any(finding.kind == "syntax" for finding in alone.findings):
        return _first_broken_file(job, parser) or alone
    if alone.ports is None:
        return alone
    if not (job.task.given and job.task.kind.must_use_given):
        return parser(job.unit_by(parser), job.task.module, job.limits)
    if repeated := [name for name in job.task.given if name in alone.modules]:
        problem = "is given, and may not be defined again: remove it, and keep its instance"
        findings = [Finding("given_redefined", f"module {name} {problem}") for name in repeated]
        return replace(alone, findings=tuple(findings))
    parsed = parser(job.unit_by(parser), job.task.module, job.limits)
    if any(f.severity == "error" and f.kind not in SYNTH_KINDS for f in parsed.findings):
        return parsed
    unused = [
        Finding("given_unused", f"the given module {name} must be instantiated")
        for name in job.task.given
        if name not in parsed.instantiated
    ]
    return replace(parsed, findings=(*parsed.findings, *unused))


def _parameters(task: Task, header: Header) -> Iterator[Finding]:
    """A design may have more parameters than the spec, such as a width that follows from one."""
    declared = {parameter.name: parameter for parameter in header.parameters}
    for name, wanted in task.parameters.items():
        cure = f"declare it as #(parameter {name} = {wanted.default}), before the ports"
        if (own := declared.get(name)) is None:
            yield Finding("interface", f"parameter {name} is missing: {cure}")
            continue
        kind, severity = "interface", "error"
        if own.span is None:
            problem = (
                "cannot be set to a number from outside, for it is a localparam, a type, or in "
                f"the body of a module that has a #( ) list: {cure}"
            )
        elif not task.has_default_setting:
            if own.default == task.setting[name]:
                continue
            kind, severity = "truncation", "warning"
            problem = f"has a type that turns {task.setting[name]} into {own.default}"
        elif own.default != wanted.default:
            actual = "not a whole number" if own.default is None else own.default
            problem = f"must default to {wanted.default}, but is {actual}"
        elif not own.is_used:
            kind, severity = "unused_parameter", "warning"
            problem = f"is never used, but the design must follow it for all of {wanted}"
        else:
            continue
        yield Finding(kind, f"parameter {name} {problem}", severity, own.line, own.column)


def _interface(task: Task, parsed: Parsed) -> Iterator[Finding]:
    if task.reference or parsed.ports is None:  # with no reference, its ports are not known
        yield from port_findings(parsed, task.module, task.inputs, task.outputs)


def port_findings(
    parsed: Parsed, top: str, inputs: Mapping[str, int], outputs: Mapping[str, int]
) -> Iterator[Finding]:
    if parsed.ports is None:
        broken = any(finding.severity == "error" for finding in parsed.findings)
        if top not in parsed.modules and (parsed.modules or not broken):
            has = f"it has {', '.join(parsed.modules)}" if parsed.modules else "it has no module"
            yield Finding("interface", f"the top module must be named {top}, but {has}")
        return
    wanted = {name: ("input", width) for name, width in inputs.items()}
    wanted |= {name: ("output", width) for name, width in outputs.items()}
    for port in parsed.ports:
        if port.name not in wanted:
            problem = "is not in the spec: remove it, or make it an internal signal"
        elif (port.direction, port.width) != wanted[port.name]:
            actual = _describe(port.direction, port.width)
            problem = f"must be {_describe(*wanted[port.name])}, but is {actual}"
        else:
            continue
        message = f"port {port.name or '(unnamed)'} {problem}"
        yield Finding("interface", message, line=port.line, column=port.column, signal=port.name)
    for name in wanted:
        if all(port.name != name for port in parsed.ports):
            message = f"port {name} is missing: it must be {_describe(*wanted[name])}"
            yield Finding("interface", message, signal=name)


def _describe(direction: str, width: int | None) -> str:
    size = "that is not a vector" if width is None else f"of {width} bit{'s' * (width != 1)}"
    return f"{'a' if direction == 'ref' else 'an'} {direction} {size}"
