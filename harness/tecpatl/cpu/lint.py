"""Is the core legal, free of forbidden constructs, and true to the port contract?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from tecpatl.cpu import contract, toolchain
from tecpatl.cpu.core import Core
from tecpatl.cpu.simulator import verilator
from tecpatl.errors import HarnessError
from tecpatl.gates.lint import label_of, port_findings
from tecpatl.gates.result import Finding, GateResult, Status
from tecpatl.gates.slang.client import Parsed, parse
from tecpatl.tools.limits import Limits, portable
from tecpatl.tools.process import run, scratch_folder

_LIMITS = Limits(signal_bits=1 << 20)  # more than all the memory of the chip
_DIAGNOSTIC = re.compile(r"^%(Error|Warning)(?:-(\w+))?: design\.sv:(\d+):(\d+): (.*)", re.M)
_FORMAL_BRANCH = re.compile(r"^[ \t]*`(?:ifn?def|elsif)\s+(RISCV_FORMAL\w*)", re.M)


def parsed(core: Core) -> Parsed:
    return parse(core.source, contract.TOP, _LIMITS)


def channels(core: Core) -> int:
    return 1 + any(re.fullmatch(r"io_rvfi_\w+_1", port.name) for port in parsed(core).ports or ())


def check(core: Core) -> GateResult:
    """Our screen goes first: it is what makes the text safe to give to other tools."""
    design, outputs = parsed(core), contract.outputs(channels(core))
    findings = [*design.findings, *port_findings(design, contract.TOP, contract.INPUTS, outputs)]
    findings += _dead_branches(core.source)
    if label_of(findings) is None:
        findings += _verilator(design.for_synthesis)
    label = label_of(findings)
    placed = tuple(in_file(core, finding) for finding in findings)
    return GateResult("lint", Status.FAIL if label else Status.PASS, label, findings=placed)


def in_file(core: Core, finding: Finding) -> Finding:
    if finding.line is None:
        return finding
    file, line = core.place(finding.line)
    why = core.linked.not_included.get(finding.line) if finding.kind == "include" else None
    return replace(finding, message=why or finding.message, file=file, line=line)


def _dead_branches(source: str) -> Iterator[Finding]:
    """Cores written for riscv-formal have these. They do no harm where no gate takes them."""
    for branch in _FORMAL_BRANCH.finditer(source):
        message = f"no gate defines {branch[1]}, so the proofs see the RTL that is scored"
        yield Finding("dead_branch", message, "warning", source.count("\n", 0, branch.end()) + 1)


def _verilator(text: str) -> list[Finding]:
    options = ["--lint-only", "-Wno-fatal", "--no-timing", "--top-module", contract.TOP]
    with scratch_folder() as folder:
        (folder / "design.sv").write_text(text, "utf-8")
        command, env = verilator(*options, "design.sv")
        completed = run(command, folder, toolchain.BUILDING, env=env)
    # The text keeps its lines but not its columns.
    findings = [
        Finding("syntax" if level == "Error" else code.lower(), message, level.lower(), int(line))
        for level, code, line, _, message in _DIAGNOSTIC.findall(completed.output)
    ]
    if not completed.ok and label_of(findings) is None:
        raise HarnessError(f"Verilator failed: {completed.exceeded or portable(completed.output)}")
    return findings
