"""Run an emitted project's own test: on the sources as written, then on their netlist.

The other gates judge a copy of the design that has no comments, attributes or directives, whose
combinational blocks all run at time zero, and that is lowered if a tool needs it. The shuttle gets
the original. No list of the differences would stay complete, so the original is tested itself.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tecpatl.gates.formal import gate as formal
from tecpatl.gates.job import Job
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.simulator.icarus import compile_command
from tecpatl.gates.simulator.testbench import Simulation
from tecpatl.gates.slang.client import parse
from tecpatl.gates.slang.functions import PURE_FUNCTIONS
from tecpatl.gates.tapeout.submission import DESIGN_FILE, Source
from tecpatl.gates.testbenches import run_testbench
from tecpatl.gates.yosys import Elaborated, elaborate
from tecpatl.tasks import shuttle
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.tools.limits import Completed, portable
from tecpatl.tools.process import run, scratch_folder

_TOP = "tb"
_COMPLAINT = re.compile(r"^(?:(?P<file>\S+\.v):(?P<line>\d+): *)?(?P<words>.+)", re.M)
_SYSTEM_CALL = re.compile(r'^[^"\n]*(?:%vpi_|\.sfunc)[^"\n]*"(\$(?!ivl)[\w$]+)"', re.M)
_NEVER_RUNS = (
    "this always @* block reads no signal, so a simulator never runs it, and what it sets stays x. "
    "Use assign, or always_comb"
)
_NOT_WOKEN = (
    "a simulator runs an always @* block only once something that it reads has changed. Look for "
    "one that reads only constants, or registers whose initial value is their reset value. Use "
    "assign or always_comb there, or remove the initial values"
)
_GLITCHES = (
    "look for combinational blocks that wake each other for ever, each with a default value that "
    "it then overwrites. Merge them, or use assign"
)
_OBEYED = re.compile(r"\(\*(?!\s*\))|translate_off|full_case|parallel_case")
_OBEYED_CAUSE = "synthesis may obey this attribute or comment, and simulation does not: remove it"
_MISREAD = (
    "the flow's read_verilog, in Yosys, builds some legal code wrongly. Put `default` last in each "
    "case, change signedness with $signed and $unsigned and not with a cast, and avoid $countones"
)


def wrapper(task: Task) -> str:
    """The project's test/tb.v."""
    pins = {"inputs": shuttle.INPUTS, "outputs": shuttle.OUTPUTS}
    return render("tecpatl.gates", "tapeout/tb.v.j2", task=task, **pins)


def check(job: Job, sources: Sequence[Source], netlist: str) -> GateResult | None:
    """None if both pass."""
    return _as_written(job, sources) or _as_built(job, netlist)


def _as_written(job: Job, sources: Sequence[Source]) -> GateResult | None:
    with scratch_folder() as folder:
        compiled = _compile(job, folder, {source.name: source.text for source in sources})
        if compiled.exceeded:
            return _undecided(f"Icarus needs more than {compiled.exceeded} for it as written.")
        if refusals := _refusals(compiled) or _hidden_calls(folder):
            return _failed("The project's own test cannot run on the design as written.", refusals)
        simulation = _simulate(job, folder)
    if simulation.passed:
        return None
    reason = "Tiny Tapeout runs the project's own test on the design as written, and there it fails"
    if simulation.exceeded:
        reason += f": it needs more than {simulation.exceeded}."
        return _failed(reason, [Finding("own_test", _GLITCHES)])
    if simulation.crash:
        return _failed(f"{reason}: Icarus crashes ({simulation.crash}). Write plainer Verilog.", [])
    if causes := _sleeping_blocks(compiled, simulation):
        # Without the tests, whose advice would blame the x on a missing reset.
        return _failed(f"{reason}: {simulation.first_problem.rstrip('.')}.", causes)
    return _failed(f"{reason}.", [], simulation)


def _as_built(job: Job, netlist: str) -> GateResult | None:
    with scratch_folder() as folder:
        compiled = _compile(job, folder, {"netlist.v": netlist})
        if not compiled.ok:
            return _undecided("Icarus cannot compile the netlist of the design as written.")
        simulation = _simulate(job, folder)
    if simulation.exceeded or simulation.crash:
        return _undecided(f"Its netlist cannot be simulated: {simulation.first_problem}.")
    reason = "Tiny Tapeout's flow synthesises the design as written, and what it builds is wrong."
    causes = list(_misreadings(job))
    if not simulation.passed:
        return _failed(reason, causes, simulation)
    if not causes:
        return None
    # The formal gate checked another reading of it, and the testbench can miss a rare difference.
    proof = formal.check(replace(job, source=netlist, keep=None))
    if proof.status == Status.FAIL and proof.proof:
        return replace(_failed(reason, causes), proof=proof.proof)
    doubt = f"The flow may build another circuit, and that cannot be checked: {causes[0].message}."
    return _undecided(doubt) if proof.label else None


def _compile(job: Job, folder: Path, sources: Mapping[str, str]) -> Completed:
    """As cocotb's makefile does: in order, so that one file's directives reach the next."""
    files = {**sources, "tb.v": wrapper(job.task)}
    for name, text in {**files, "cmds.f": "+timescale+1ns/1ps\n"}.items():
        (folder / name).write_text(text, "utf-8")
    command = compile_command(["-f", "cmds.f", *files], [_TOP])
    return run(command, folder, job.limits, log="compile.log")


def _simulate(job: Job, folder: Path) -> Simulation:
    return run_testbench(replace(job.task, module=_TOP), folder, job.limits)


def _refusals(compiled: Completed) -> list[Finding]:
    if compiled.ok:
        return []
    complaints = [m for m in _COMPLAINT.finditer(compiled.output) if "warning:" not in m["words"]]
    placed = [m for m in complaints if m["file"]] or complaints
    refuses = "Icarus Verilog, which runs that test, refuses it"
    findings = [_at(m, f"{refuses}: {portable(m['words']).strip(': ')}") for m in placed[:3]]
    return findings or [Finding("own_test", f"{refuses}, with status {compiled.status}")]


def _hidden_calls(folder: Path) -> list[Finding]:
    """The lint gate screened what slang's preprocessor left, and Icarus has one of its own."""
    calls = _SYSTEM_CALL.findall((folder / "sim.vvp").read_text("utf-8", errors="replace"))
    hidden = sorted({*calls} - PURE_FUNCTIONS - {"$dumpfile", "$dumpvars"})
    return [Finding("own_test", f"Icarus sees a call of {name}: remove it") for name in hidden]


def _sleeping_blocks(compiled: Completed, simulation: Simulation) -> list[Finding]:
    complaints = _COMPLAINT.finditer(compiled.output)
    if never := [_at(m, _NEVER_RUNS) for m in complaints if "@* found no sens" in m["words"]]:
        return list(dict.fromkeys(never))
    tables = (test.table for test in simulation.failures if test.table)
    unknown = any("x" in wrong.actual for table in tables for wrong in table.mismatches)
    return [Finding("own_test", _NOT_WOKEN)] if unknown else []


def _misreadings(job: Job) -> Iterator[Finding]:
    """What can make the flow's circuit another than the one that the gates verified."""
    design = elaborate(job.unit, job.task.module, job.limits)
    is_lowered = isinstance(design, Elaborated) and design.lowered is not None
    if is_lowered or parse(job.unit, job.task.module, job.limits).misread:
        yield Finding("own_test", _MISREAD)
    for number, line in enumerate(job.linked.text.split("\n"), 1):
        if _OBEYED.search(line):
            yield Finding("own_test", _OBEYED_CAUSE, line=number, file=DESIGN_FILE)


def _at(complaint: re.Match[str], message: str) -> Finding:
    line = int(complaint["line"]) if complaint["line"] else None
    return Finding("own_test", message, line=line, file=complaint["file"])


def _failed(
    reason: str, findings: Sequence[Finding], simulation: Simulation | None = None
) -> GateResult:
    tests = simulation.tests if simulation else ()
    return GateResult("tapeout", Status.FAIL, Label.TT_CONTRACT, reason, tuple(findings), tests)


def _undecided(reason: str) -> GateResult:
    return GateResult("tapeout", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
