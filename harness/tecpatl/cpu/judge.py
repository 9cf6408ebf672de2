"""Run a core through the gates, cheapest first, up to the first that rejects it."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from threading import Thread

import msgspec

from tecpatl.cpu import coremark, cosim, lint, simulator, toolchain, unit
from tecpatl.cpu.core import Core
from tecpatl.cpu.elaborate import Design, elaborate
from tecpatl.cpu.evaluation import Evaluation, conclude
from tecpatl.cpu.formal import gate as formal
from tecpatl.cpu.formal.checks import NAMES as CHECKS
from tecpatl.cpu.fpga import gates as fpga
from tecpatl.cpu.store import digest, stored
from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.tools.eda import tool_versions


class _Unbuildable(Exception):
    def __init__(self, findings: tuple[Finding, ...]) -> None:
        self.findings = findings


@dataclass(frozen=True)
class _Job:
    core: Core
    seed: int
    checks: tuple[str, ...]
    deep: bool

    @cached_property
    def design(self) -> Design:
        design = elaborate(lint.parsed(self.core).for_synthesis)
        if isinstance(design, Design):
            return design
        raise _Unbuildable(tuple(lint.in_file(self.core, finding) for finding in design))

    @property
    def channels(self) -> int:
        return lint.channels(self.core)

    @property
    def bench(self) -> Path:
        return simulator.build(self.design.verilog, self.channels)


_GATES: dict[str, Callable[[_Job], GateResult]] = {
    "lint": lambda job: lint.check(job.core),
    "unit": lambda job: unit.check(job.core),
    "synth": lambda job: fpga.check_synthesis(job.design),
    "cosim": lambda job: cosim.check(job.bench, job.seed),
    "coremark": lambda job: coremark.check(job.bench),
    "formal": lambda job: formal.check(job.design, job.channels, job.bench, job.checks, job.deep),
    "pnr": lambda job: fpga.check_routing(job.design),
}
GATES = tuple(_GATES)


def evaluate(
    core: Core,
    *,
    gates: Iterable[str] | None = None,
    checks: Iterable[str] | None = None,
    seed: int = 0,
    deep: bool = False,
    on_gate: Callable[[GateResult], None] = lambda result: None,
) -> Evaluation:
    """`lint` always runs, since it makes the others safe. A tool's fault is the verdict ERROR."""
    chosen = {"lint", *_choose("gate", gates, GATES)}
    job = _Job(core, seed, _choose("check", checks, CHECKS), deep)
    if (deep or checks is not None) and "formal" not in chosen:
        raise InputError("--deep and --checks are for the gate formal, which --gates leaves out.")
    tools = tool_versions() | toolchain.versions()
    results, stop = [], None
    for name in GATES:
        if stop or name not in chosen:
            result = GateResult(name, Status.SKIPPED, reason=stop or "not asked for")
        else:
            started = time.monotonic()
            result = _run(name, job, tools)
            result = replace(result, seconds=round(time.monotonic() - started, 3))
            stop = f"stopped at {name}" if result.label else None
        if name == "lint" and not stop and chosen & {"cosim", "coremark", "formal"}:
            Thread(target=_build_ahead, args=[job], daemon=True).start()
        on_gate(result)
        results.append(result)
    # A core's own tests can reject it, but no score rests on them.
    complete = chosen >= set(GATES) - {"unit"} and job.checks == CHECKS
    return conclude(core, results, tools, seed, complete)


def design_of(core: Core) -> Design:
    """Of a core that has passed `synth`."""
    return _Job(core, 0, (), False).design


def bench_of(core: Core) -> Path:
    """The simulator of a core that has passed `synth`."""
    return _Job(core, 0, (), False).bench


def _choose(what: str, asked: Iterable[str] | None, known: tuple[str, ...]) -> tuple[str, ...]:
    chosen = set(known if asked is None else asked)
    if unknown := chosen - set(known):
        raise InputError(f"There is no {what} {min(unknown)!r}. The {what}s: {', '.join(known)}.")
    return tuple(name for name in known if name in chosen)


def _run(name: str, job: _Job, tools: dict[str, str]) -> GateResult:
    def fill(folder: Path) -> None:
        (folder / "result.json").write_bytes(msgspec.json.encode(_GATES[name](job)))

    try:
        if name in ("lint", "unit"):
            return _GATES[name](job)
        options = {"cosim": job.seed, "formal": (job.checks, job.deep)}.get(name)
        key = digest(job.design.rtlil, f"{name} {options} {job.channels} {tools}", _fingerprint())
        result = (stored("results", key, fill) / "result.json").read_bytes()
        return msgspec.json.decode(result, type=GateResult)
    except _Unbuildable as refusal:
        return GateResult(name, Status.FAIL, Label.SYNTH_FAIL, findings=refusal.findings)
    except HarnessError as error:
        return GateResult(name, Status.ERROR, Label.HARNESS_ERROR, str(error))
    except OSError as error:
        reason = f"The machine failed: {error.strerror}."
        return GateResult(name, Status.ERROR, Label.HARNESS_ERROR, reason)


def _build_ahead(job: _Job) -> None:
    """On a spare core. The gate that needs the simulator will meet any fault again, and say so."""
    with suppress(_Unbuildable, HarnessError, OSError):
        _ = job.bench


@cache
def _fingerprint() -> str:
    """Of this judge, so that no result outlives a change to it."""
    files = sorted(Path(__file__).parent.rglob("*.*"))
    return digest(*(file.read_bytes() for file in files if file.suffix != ".pyc"))
