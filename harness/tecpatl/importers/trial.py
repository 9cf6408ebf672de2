"""Write one problem as a task, and try it with its reference and with designs that do nothing."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tecpatl.gates import lint
from tecpatl.gates.feedback import summary
from tecpatl.gates.imported.ports import never_known
from tecpatl.gates.imported.power_up import with_implied_zeros, with_zeros
from tecpatl.gates.imported.printing import print_out
from tecpatl.gates.imported.runner import own_fault, run_pytest
from tecpatl.gates.job import Job
from tecpatl.gates.judge import judge
from tecpatl.gates.result import GateResult, Status
from tecpatl.gates.sim import compile_rtl
from tecpatl.gates.slang.client import parse
from tecpatl.gates.testbenches import run_testbench
from tecpatl.gates.yosys import Elaborated, Refusal, elaborate
from tecpatl.importers.clocking import Clocking, find_clocking
from tecpatl.importers.draft import Broken, Draft
from tecpatl.importers.ports import port_fields
from tecpatl.importers.relied_on import complete_spec
from tecpatl.tasks.imported import EXPECTED, TESTBENCH, PrintingBench
from tecpatl.tasks.task import FULL, Task, read_task
from tecpatl.templating import render
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import scratch_folder

OPTIONAL_GATES = ("synth", "netlist", "formal")
PATIENCE = 20
"""A design may take this many times the reference's simulated time."""
_LIMITS = Limits()


def make_task(suite: str, draft: Draft, folder: Path) -> Task:
    """Raises `Broken` where no verdict could stand."""
    assert draft.bench is not None
    printing = isinstance(draft.bench, PrintingBench)
    bench = {key: value for key, value in asdict(draft.bench).items() if value is not None}
    data: dict[str, Any] = {
        "schema_version": 1,
        "suite": suite,
        "status": "usable",
        "title": folder.name,
        "difficulty": draft.difficulty,
        "module": draft.module,
        "inputs": {},
        "outputs": {},
        "seed": 1,
    }
    spec, skipped = draft.spec.strip(), dict.fromkeys(OPTIONAL_GATES, "there is no reference")
    if draft.reference:
        draft = replace(draft, reference=with_implied_zeros(draft.reference, draft.module, _LIMITS))
        _write(folder / "reference.v", draft.reference)
        for name, text in draft.given.items():
            _write(folder / "given" / f"{name}.v", text)
        data |= port_fields(draft.unit, draft.module)
        design = elaborate(draft.unit, draft.module, _LIMITS)
        clocking = _clocking(draft, design, data["inputs"])
        skipped = {"formal": clocking.unclear} if clocking.unclear else {}
        if isinstance(design, Refusal):
            skipped = dict.fromkeys(OPTIONAL_GATES, "Yosys cannot build the suite's reference")
        data |= clocking.fields
        spec = complete_spec(draft, parse(draft.unit, draft.module, _LIMITS).ports or (), clocking)
    data["testbench"] = {"kind": "printing" if printing else "runner", **bench}
    _write(folder / "spec.md", spec + "\n")
    for name, text in {**draft.files, **({EXPECTED: ""} if printing else {})}.items():
        _write(folder / TESTBENCH / name, text)

    def save() -> Task:
        fields = data | ({"skipped": skipped} if skipped else {})
        _write(folder / "task.json", json.dumps(fields, indent=2) + "\n")
        return read_task(folder)

    if printing:
        data["testbench"]["time_limit_ns"] = PATIENCE * (_record_reference(save()) + 1)
    task = save()
    doubt = None
    if not draft.reference:
        doubt = _check_harness(task)
    elif (sim := judge(task, task.reference, gates=["sim"]).gate("sim")).status != Status.PASS:
        raise Broken(re.sub(r"^The testbench of \S+", "its testbench", sim.reason or summary(sim)))
    for gate in OPTIONAL_GATES:
        if gate not in skipped and (result := _alone(task, task.reference, gate)).label:
            if gate == "netlist" and (zeroed := _needed_zeros(task)):
                return make_task(suite, replace(draft, reference=zeroed), folder)
            skipped[gate] = f"the suite's reference cannot pass it: {_why(result)}"
    if reason := _weakness(save(), draft.start) or doubt:
        data |= {"status": "weak", "reason": reason}
    return save()


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _clocking(draft: Draft, design: Elaborated | Refusal, inputs: dict[str, int]) -> Clocking:
    if isinstance(design, Refusal):
        return Clocking(initial_values=False)
    return find_clocking(design, inputs, draft.module)


def _record_reference(task: Task) -> int:
    """Keep what the testbench prints for the reference. Returns the nanoseconds that it took."""
    assert task.imported is not None and isinstance(task.imported.bench, PrintingBench)
    with scratch_folder() as folder:
        compiled = compile_rtl(Job(task, task.reference, FULL, _LIMITS), folder)
    if isinstance(compiled, str):
        raise Broken(f"its reference is refused. {compiled.splitlines()[0]}")
    got = print_out(task, compiled.verilog, _LIMITS)
    if got.refusal:
        raise Broken(f"its testbench does not compile with its reference: {got.refusal}")
    if got.exceeded or got.crash:
        raise Broken(f"its testbench does not end on its reference ({got.exceeded or got.crash})")
    if not re.search(task.imported.bench.success, got.text, re.M):
        if unknown := never_known(
            task, print_out(task, compiled.verilog, _LIMITS, watch=True).ports
        ):
            raise Broken(f"its testbench drives only x into {', '.join(unknown)}")
        last = " ".join(got.text.strip().rpartition("\n")[2].replace("=", " ").split())
        raise Broken(f'its testbench fails its own reference, and prints "{last}"')
    _write(task.testbench / EXPECTED, got.text)
    return got.ended_ns


def _check_harness(task: Task) -> str:
    """With no reference to pass, a harness must at least reach its tests. Says why it is weak."""
    session = run_pytest(task, _constant(task, None), _LIMITS, stop_at_failure=True, bare=True)
    if not any(case["tests"] for case in session.cases.values()):
        raise Broken(f"its harness runs no cocotb test: {session.problem}")
    if fault := own_fault(task, session):
        return f"it has no reference, and on an empty design its testbench {fault}"
    return "it has no reference, so nothing shows that it can be passed"


def _needed_zeros(task: Task) -> str | None:
    """The reference with initial values of 0, if the testbench passes its netlist only so.

    Some compare outputs before any reset, which a `default` arm happens to keep from being x.
    """
    assert task.imported is not None
    if task.imported.starts_at_zero:
        return None
    from_zero = replace(task.imported, initial_values=True, starts_at_zero=True)
    if _alone(replace(task, imported=from_zero), task.reference, "netlist").label:
        return None
    return with_zeros(task.reference, task.module, _LIMITS)


def _alone(task: Task, source: str, gate: str) -> GateResult:
    return judge(task, source, gates=[gate]).gate(gate)


def _why(result: GateResult) -> str:
    errors = [finding for finding in result.findings if finding.severity == "error"]
    if errors:
        return errors[0].kind
    # The reason is shown with each verdict, so it must not quote the reference's behaviour.
    if result.proof or "the simulator shows no difference" in (result.reason or ""):
        return "it is not proven equal to itself"
    if "vacuous" in (result.reason or ""):
        return "an output is never known"
    if "fails the netlist" in (result.reason or ""):
        return "it behaves otherwise once built"
    return (result.reason or str(result.label)).partition("\n")[0]


def _weakness(task: Task, start: str) -> str | None:
    for what, source in _idle_designs(task, start):
        if not _suite_passes(Job(task, source, FULL, _LIMITS)):
            continue
        ours = judge(task, source)
        if ours.gate("formal").status != Status.PASS or source == start:  # some specs ask for one
            return f"its testbench passes {what} (our verdict: {ours.verdict})"
    return None


def _suite_passes(job: Job) -> bool:
    """The sim gate's steps, without the further runs that would explain a failure."""
    with scratch_folder() as folder:
        if lint.check(job).label or isinstance(compile_rtl(job, folder), str):
            return False
        return bool(run_testbench(job.task, folder, _LIMITS, stop_at_failure=True).suite_passed)


def _idle_designs(task: Task, start: str) -> Iterator[tuple[str, str]]:
    yield "an empty design", _constant(task, None)
    if task.outputs:
        yield "outputs of constant 0", _constant(task, "0")
        yield "outputs of constant 1", _constant(task, "1")
    if start:
        yield "the design that it asks to change", start


def _constant(task: Task, bit: str | None) -> str:
    assert task.imported is not None
    unit = task.with_given(task.reference)
    ports = parse(unit, task.module, _LIMITS).ports if task.reference else ()
    parameters = getattr(task.imported.bench, "parameters", {})
    return render(
        "tecpatl.importers", "constant.v.j2", task=task, ports=ports, parameters=parameters, bit=bit
    )
