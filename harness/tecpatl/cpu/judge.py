"""Run a core through the gates, cheapest first, up to the first that rejects it."""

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
from tecpatl.cpu.origins import Origin
from tecpatl.cpu.progress import OnProgress, reported, silent
from tecpatl.cpu.store import digest, stored
from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.runner import choose, run_gates
from tecpatl.tools.eda import tool_versions

SOLVER_SECONDS = formal.LIMITS.cpu_seconds


class _Unbuildable(Exception):
    def __init__(self, findings: tuple[Finding, ...]) -> None:
        self.findings = findings


@dataclass(frozen=True)
class _Job:
    core: Core
    seed: int = 0
    checks: tuple[str, ...] = ()
    deep: bool = False
    solver_seconds: int = SOLVER_SECONDS
    on_progress: OnProgress = silent
    gcc: toolchain.Gcc | None = None

    @cached_property
    def design(self) -> Design:
        design = elaborate(lint.parsed(self.core).for_synthesis)
        if isinstance(design, Design):
            return replace(design, origins={n: self._placed(o) for n, o in design.origins.items()})
        raise _Unbuildable(tuple(lint.in_file(self.core, finding) for finding in design))

    def _placed(self, origin: Origin) -> Origin:
        if origin.line is None:
            return origin
        file, line = self.core.place(origin.line)
        return replace(origin, file=file, line=line)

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
    "coremark": lambda job: (
        coremark.check_with_gcc(job.bench, job.gcc) if job.gcc else coremark.check(job.bench)
    ),
    "pnr": lambda job: fpga.check_routing(job.design, job.on_progress),
    "formal": lambda job: formal.check(
        job.design,
        job.channels,
        job.bench,
        job.checks,
        job.deep,
        job.solver_seconds,
        job.on_progress,
    ),
}
GATES = tuple(_GATES)
BEFORE_FORMAL = GATES[: GATES.index("formal")]
"""These give every figure but the fitness. A later evaluation finds their results in the cache."""


def evaluate(
    core: Core,
    *,
    gates: Iterable[str] | None = None,
    checks: Iterable[str] | None = None,
    seed: int = 0,
    deep: bool = False,
    solver_seconds: int = SOLVER_SECONDS,
    gcc: bool = False,
    on_gate: Callable[[GateResult], None] = lambda result: None,
    on_progress: OnProgress = silent,
) -> Evaluation:
    """`lint` always runs, since it makes the others safe. A tool's fault is the verdict ERROR.

    `solver_seconds` is the CPU time that one formal check may take. `gcc` adds CoreMark as the
    GCC on PATH builds it, which is no part of the fitness.
    """
    chosen = {"lint", *choose("gate", gates, GATES)}
    job = _Job(core, seed, choose("check", checks, CHECKS), deep, solver_seconds, on_progress)
    if (deep or checks is not None) and "formal" not in chosen:
        raise InputError("--deep and --checks are for the gate formal, which --gates leaves out.")
    if gcc and "coremark" not in chosen:
        raise InputError("--gcc is for the gate coremark, which --gates leaves out.")
    job = replace(job, gcc=toolchain.gcc()) if gcc else job
    tools = tool_versions() | toolchain.versions()
    simulates = chosen & {"cosim", "coremark", "formal"}
    results = []
    for result in run_gates(GATES, chosen, lambda name: _run(name, job, tools)):
        if result.name == "lint" and not result.label and simulates:
            Thread(target=_build_ahead, args=[job], daemon=True).start()
        on_gate(result)
        results.append(result)
    # A core's own tests can reject it, but no score rests on them.
    complete = chosen >= set(GATES) - {"unit"} and job.checks == CHECKS
    return conclude(core, results, tools, seed, complete)


def design_of(core: Core) -> Design:
    """Of a core that has passed `synth`."""
    return _Job(core).design


def bench_of(core: Core) -> Path:
    """The simulator of a core that has passed `synth`."""
    return _Job(core).bench


def _run(name: str, job: _Job, tools: dict[str, str]) -> GateResult:
    with reported(job.on_progress, name):
        try:
            # The formal gate keeps each answer by itself, and none that met a limit.
            is_kept = name not in ("lint", "unit", "formal")
            return _kept(name, job, tools) if is_kept else _GATES[name](job)
        except _Unbuildable as refusal:
            return GateResult(name, Status.FAIL, Label.SYNTH_FAIL, findings=refusal.findings)


def _kept(name: str, job: _Job, tools: dict[str, str]) -> GateResult:
    def fill(folder: Path) -> None:
        (folder / "result.json").write_bytes(msgspec.json.encode(_GATES[name](job)))

    origins = job.design.origins
    options = {"cosim": job.seed, "coremark": job.gcc, "synth": origins, "pnr": origins}.get(name)
    recipe = f"{name} {options} {job.channels} {tools}"
    key = digest(job.design.rtlil, recipe, fingerprint(Path(__file__).parents[1]))
    result = (stored("results", key, fill) / "result.json").read_bytes()
    return msgspec.json.decode(result, type=GateResult)


def _build_ahead(job: _Job) -> None:
    """On a spare core. The gate that needs the simulator will meet any fault again, and say so."""
    with suppress(_Unbuildable, HarnessError, OSError):
        _ = job.bench


@cache
def fingerprint(package: Path) -> str:
    """Of this judge and all that it runs on, so that no result outlives a change to them."""
    patterns = ("cpu/**/*.*", "gates/**/*.*", "tools/**/*.*", "templating.py")
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return digest(*(file.read_bytes() for file in files if file.suffix != ".pyc"))
