"""A challenge's formal gate: the logic that gets the score must be right, as the source must.

The simulator, synthesis and the recipe each settle an x in their own way. So the first two can see
a right design, where the recipe prices a cheaper one that is wrong off the workload.
"""

from dataclasses import replace

from tecpatl.gates.cost.reading import read_design
from tecpatl.gates.cost.structure import Builder
from tecpatl.gates.cost.words import Unmappable
from tecpatl.gates.formal import gate as formal
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult, Label, Status
from tecpatl.gates.yosys import Refusal, elaborate
from tecpatl.templating import render

_WRONG_AS_SCORED = (
    "A challenge is scored with every x built as 0, and built so, it is wrong for the inputs "
    "below. Look for an x, or a select outside its range, in the condition of an `if` or a `case`."
)


def check(job: Job) -> GateResult:
    result = formal.check(job)
    if result.label or result.status == Status.SKIPPED or not (settled := _settled(job)):
        return result
    scored = formal.check(replace(job, source=settled))
    if scored.status == Status.FAIL:
        return replace(scored, label=Label.SIM_SYNTH_MISMATCH, reason=_WRONG_AS_SCORED)
    # A proof with no reservation holds for every value of each x, however the second fares.
    is_proven = result.status == Status.PASS and not result.reason
    return result if is_proven and not scored.label else scored


def _settled(job: Job) -> str | None:
    """The recipe's logic, as Verilog. None if it fills in no x, or the score gate will refuse."""
    task = job.task
    if isinstance(design := elaborate(job.unit, task.module, job.limits), Refusal):
        return None
    try:
        logic = read_design(design, task.module, task.clock, job.limits)
    except Unmappable:
        return None
    if isinstance(logic, list) or not logic.fills_in:
        return None
    return render("tecpatl.gates", "cost/settled.v.j2", task=task, structure=Builder(logic).fastest)
