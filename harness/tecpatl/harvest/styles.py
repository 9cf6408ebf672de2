"""The ways to tell a model that its design failed, which `replay` compares."""

import re
from collections.abc import Callable
from pathlib import Path

from tecpatl.gates.advice import HEADING
from tecpatl.gates.result import GateResult, Judgement
from tecpatl.gates.settings import folder_for
from tecpatl.tasks.parameters import spelled

_LOG_LINE = re.compile(r" *[\d.]+ns +[A-Z]+ +cocotb\.regression +[^*\s]")
_TRACEBACK = re.compile(r"( *)Traceback \(most recent call last\):")


def _none(judgement: Judgement, kept: Path) -> str:
    return "The design is not correct."


def _verdict(judgement: Judgement, kept: Path) -> str:
    return f"The design failed the {deciding_gate(judgement).name} gate: {judgement.label}."


def _raw(judgement: Judgement, kept: Path) -> str:
    """The simulator's log where a test failed. Otherwise the bare diagnostics, all of them."""
    gate = deciding_gate(judgement)
    lines = []
    if gate.setting:
        lines.append(f"Parameters: {spelled(gate.setting)}")
        kept = folder_for(kept, gate.setting, gate.settings[0])
    lines += [
        f"{f.file or 'design.v'}{f':{f.line}' if f.line else ''}: {f.severity}: {f.message}"
        for f in gate.findings
    ]
    if gate.tests and (log := kept / gate.name / "sim.log").exists():
        lines += simulator_log(log.read_text("utf-8", errors="replace"))
    if gate.proof and gate.proof.counterexample:
        lines += [f"Not equivalent: {wrong}" for wrong in gate.proof.counterexample.mismatches]
        lines += ["An assertion failed."] if gate.proof.counterexample.broken else []
    return "\n".join(filter(None, [*lines, gate.reason]))


def _ours(judgement: Judgement, kept: Path) -> str:
    return judgement.feedback


def _plain(judgement: Judgement, kept: Path) -> str:
    """Our evidence, without the advice that follows it."""
    return judgement.feedback.rpartition(f"\n\n{HEADING}\n")[0] or judgement.feedback


def simulator_log(log: str) -> list[str]:
    """cocotb's line for each test, and each exception's first line.

    Left out are the tracebacks, which quote the testbench; the table of cycles, which is our
    own feedback; and the lines with this machine's paths and timings.
    """
    kept, margin = [], None
    for line in log.splitlines():
        if traceback := _TRACEBACK.fullmatch(line):
            margin = len(traceback[1])
        elif _LOG_LINE.match(line):
            kept.append(" ".join(line.split()))
            margin = None
        elif margin is not None and line[margin : margin + 1].strip():
            kept.append("    " + re.sub(r"(?<![\w.])/(?:[^\s/'\"]+/)+", "", line.strip()))
            margin = None
    return kept


def deciding_gate(judgement: Judgement) -> GateResult:
    return next(gate for gate in judgement.gates if gate.label)


STYLES: dict[str, Callable[[Judgement, Path], str]] = {
    "none": _none,
    "verdict": _verdict,
    "raw": _raw,
    "plain": _plain,
    "ours": _ours,
}
"""Each takes the judgement, and the folder in which `judge` kept its simulations."""
