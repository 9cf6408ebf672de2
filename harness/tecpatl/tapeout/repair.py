"""Close the loop: a build that fell short becomes the start of a new run."""

from pathlib import Path

from tecpatl.dataset.builds import builds_of
from tecpatl.dataset.reader import OnDamage
from tecpatl.dataset.records import Start
from tecpatl.errors import InputError
from tecpatl.gates.result import GateResult, Label, Status, Verdict
from tecpatl.tapeout.designs import origin_of
from tecpatl.tapeout.timing import advice, misses
from tecpatl.tasks.task import Task
from tecpatl.templating import render

ORIGIN = "build"


def start_from_build(task: Task, traces: Path, on_damage: OnDamage) -> Start:
    """The task's newest build. Here a miss at any corner is a failure, though the flow passed."""
    builds = [b for b in builds_of(task.name, traces, on_damage) if b.verdict != Verdict.ERROR]
    if not builds or (design := builds[-1].design) is None:
        raise InputError(
            f"{traces} holds no build of {task.name} that reached a result.\n"
            "Make one with `tecpatl tt emit`, `tt push` and `tt pull`."
        )
    build = builds[-1]
    name = f"The newest build of {task.name}, {build.build_id},"
    for origin in (design.origin, origin_of(task, design.verilog)):
        if origin in ("reference", "record"):
            raise InputError(f"{name} is of the {origin}, which no model may see. Build another.")
    if build.verdict == Verdict.TT_FAIL:
        label, diagnosis = Label(build.label or Label.TT_BUILD), build.reason
    elif diagnosis := misses("setup", build.corners, build.failing_paths):
        label = Label.TT_TIMING
    else:
        raise InputError(f"{name} shows no fault, so there is nothing to repair.")
    feedback = render(
        "tecpatl.tapeout",
        "diagnosis.txt.j2",
        build=build,
        label=label,
        diagnosis=diagnosis,
        advice=advice(build.failing_paths),
    ).strip()
    return Start(
        source=build.build_id,
        verilog=design.verilog,
        verdict=Verdict.TT_FAIL.value,
        label=label.value,
        feedback=feedback,
        gates=(GateResult("tapeout", Status.FAIL, label, diagnosis).to_json(),),
    )
