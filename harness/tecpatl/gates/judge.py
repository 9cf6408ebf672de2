"""The one judge: the loop, the command line and every pytest case call `judge()`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tecpatl.gates.feedback import feedback
from tecpatl.gates.job import Built, Job
from tecpatl.gates.keep import prepare_folder
from tecpatl.gates.kinds import GATES_BY_KIND, gates_of, why_skipped
from tecpatl.gates.placing import placed
from tecpatl.gates.result import GateResult, Judgement, Status
from tecpatl.gates.runner import choose, run_gates, verdict_of
from tecpatl.gates.settings import at_every_setting, folder_for
from tecpatl.tasks.design import Design
from tecpatl.tasks.native import Native
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits

GATES = tuple(name for name, gate in GATES_BY_KIND[Native].items() if not gate.applies)
"""Those that every task has."""


def judge(
    task: Task,
    source: str | Design | Mapping[str, str],
    *,
    gates: Iterable[str] | None = None,
    spec_level: str = FULL,
    keep: Path | None = None,
    limits: Limits | None = None,
    on_gate: Callable[[GateResult], None] | None = None,
    builds: Iterable[Built] = (),
) -> Judgement:
    """Run a design through the gates, in order, up to the first that rejects it.

    `source` is its text, or a `Design`, or the text of each of its files by name.
    With parameters, a gate runs at every setting before the next gate runs at any.
    `gates` chooses some of them; `lint` always runs, because it is what makes the others safe.
    `keep` is a folder for waveforms and rerun scripts. `on_gate` hears each result as it comes.
    `builds` are finished GDS builds, oldest first, for the `tapeout` gate to consult.
    A fault of the tools or the testbench is returned as the verdict `ERROR`, not raised.
    """
    task.spec(spec_level)
    listed = gates_of(task)
    chosen = {"lint", *choose("gate", gates, GATES_BY_KIND[type(task.kind)])}
    if task.tapeout is None:
        chosen.add("tapeout")  # it says that it does not apply, so the pass is none the weaker
    source = Design.of(source).text
    if keep:
        for each in task.at_each_setting():
            prepare_folder(folder_for(keep, each.setting, task.defaults))
    limits = limits or Limits()
    # Standard cells have no memories, and a large one cannot be given its first contents.
    if task.tapeout or task.needs_liberty or task.initial_values:
        limits = replace(limits, array_bits=0)
    job = Job(task, source, spec_level, limits, keep and keep.resolve(), tuple(builds))

    def check(name: str) -> GateResult:
        def at_one_setting(job: Job) -> GateResult:
            if reason := why_skipped(job, name, chosen):
                return GateResult(name, Status.SKIPPED, reason=reason)
            return listed[name].check(job)

        toolchain()
        return at_every_setting(name, at_one_setting, job)

    results: list[GateResult] = []
    for result in run_gates(listed, chosen, check, lambda name: listed[name].prepare(task)):
        results.append(placed(_mark_testbench_hole(result, results), job.linked))
        if on_gate:
            on_gate(results[-1])

    deciding = next((result for result in results if result.label), None)
    verdict = verdict_of(deciding, {name: gate.rejection for name, gate in listed.items()})
    text = feedback(deciding, results, source, task, spec_level)
    return Judgement(verdict, deciding.label if deciding else None, text, tuple(results))


def _mark_testbench_hole(result: GateResult, earlier: Iterable[GateResult]) -> GateResult:
    passed_sim = any(gate.name == "sim" and gate.status == Status.PASS for gate in earlier)
    if not (result.proof and result.status == Status.FAIL and passed_sim):
        return result
    # A testbench cannot choose the power-up state, so that is no hole in it.
    hole = result.proof.power_up is None
    return replace(result, proof=replace(result.proof, testbench_hole=hole))
