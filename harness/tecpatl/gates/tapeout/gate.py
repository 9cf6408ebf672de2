"""The tapeout gate: would the shuttle take it? Only for tasks that ask."""

from collections.abc import Callable
from dataclasses import replace

from tecpatl.errors import HarnessError
from tecpatl.gates import netlist
from tecpatl.gates.cells.liberty import find_liberty
from tecpatl.gates.cells.mapping import map_design
from tecpatl.gates.job import Job
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.tapeout import area, build, contract, own_test
from tecpatl.gates.tapeout.submission import DESIGN_FILE, Source, Submission
from tecpatl.gates.tapeout.tiers import run_tiers, skipped
from tecpatl.gates.yosys import Refusal
from tecpatl.tasks.shuttle import Tapeout
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.limits import Limits
from tecpatl.tools.verilator import verilator


def check(job: Job) -> GateResult:
    if (tapeout := job.task.tapeout) is None:
        return skipped("not a Tiny Tapeout task")
    area_tier = _area if job.task.needs_liberty else _area_as_advice
    return run_tiers(
        {
            "contract": lambda: _fairly(_contract, job, tapeout),
            "area": lambda: _fairly(area_tier, job, tapeout),
            "build": lambda: build.check(job.task, job.source, job.builds),
        }
    )


def prepare(task: Task) -> None:
    netlist.prepare(task)
    if task.tapeout:
        verilator()


def require_passable(task: Task) -> None:
    """Raises `HarnessError` where, on this machine, this gate would pass no design."""
    prepare(task)
    result = check(Job(task, task.reference, FULL, Limits()))
    if result.status == Status.ERROR:
        raise HarnessError(result.reason)
    if result.label:
        raise HarnessError(f"The reference of {task.name} fails the tapeout gate: {_why(result)}.")


def _why(result: GateResult) -> str:
    errors = (finding.message for finding in result.findings if finding.severity == "error")
    return next(errors, str(result.reason)).rstrip(".")


def _fairly(tier: Callable[[Job, Tapeout], GateResult], job: Job, tapeout: Tapeout) -> GateResult:
    """What the reference fails too, such as a budget with the wrong library, is our fault."""
    result = tier(job, tapeout)
    if result.status == Status.FAIL and job.source != job.task.reference:
        own = tier(replace(job, source=job.task.reference), tapeout)
        if own.status == Status.FAIL:
            raise HarnessError(f"The reference of {job.task.name} fails too: {_why(own)}.")
    return result


def _contract(job: Job, tapeout: Tapeout) -> GateResult:
    given = [Source(f"given-{name}.v", text) for name, text in job.task.given.items()]
    sources = (Source(DESIGN_FILE, job.linked.text), *given)
    checked = contract.check(Submission(job.task.module, tapeout.tiles, sources), None, job.limits)
    result = checked.result
    if result.label is None:
        assert checked.netlist is not None
        result = own_test.check(job, sources, checked.netlist) or result
    return replace(result, findings=tuple(map(_in_design, result.findings)))


def _in_design(finding: Finding) -> Finding:
    return replace(finding, file=None, line=finding.line if finding.file == DESIGN_FILE else None)


def _area(job: Job, tapeout: Tapeout) -> GateResult:
    mapped = map_design(job)
    if isinstance(mapped, Refusal):
        reason = f"Yosys cannot map it to standard cells: {mapped.message}"
        return GateResult("tapeout", Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)
    return area.check(mapped, tapeout.tiles, find_liberty(), tapeout.area_budget)


def _area_as_advice(job: Job, tapeout: Tapeout) -> GateResult:
    """With no budget a liberty file is optional, so it is not fetched, and changes no verdict."""
    try:
        result = _area(job, tapeout)
    except HarnessError as error:
        return skipped(str(error))
    warnings = tuple(replace(finding, severity="warning") for finding in result.findings)
    if result.label:
        reason = result.reason or "it does not fit, but only a task with a budget gates on area"
        return replace(skipped(reason), findings=warnings, area=result.area)
    return result
