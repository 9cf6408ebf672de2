"""Play one recorded run of a testbench to many mutants, in one simulation."""

import re
from collections.abc import Sequence

from tecpatl.gates import lint
from tecpatl.gates.job import Job
from tecpatl.gates.result import Status
from tecpatl.gates.sim import playback_of
from tecpatl.gates.slang.client import parse_trusted
from tecpatl.mutation.mutants import Mutant
from tecpatl.tasks.linking import packages_in
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.limits import Limits
from tecpatl.tools.parallel import in_parallel

BATCH = 48
_LOOP = re.compile(r"\b(?:for|while|repeat|forever)\b")


def play_back(
    task: Task, mutants: Sequence[Mutant], limits: Limits, jobs: int | None = None
) -> dict[str, str | None]:
    """For each mutant by name, the first test that it fails, or None if it passes them all.

    A mutant is left out where playback cannot tell, and then needs a simulation of its own:
    it is no legal design, it may hang, or its batch did not compile or finish.
    """
    if (playback := playback_of(task, Limits())) is None:
        return {}
    playable = [m for m in mutants if not _LOOP.search(m.source.split("\n")[m.line - 1])]
    reference = Job(task, task.reference, FULL, limits).unit_by(parse_trusted)
    modules = (*parse_trusted(reference, task.module, limits).modules, *packages_in(reference))
    module = re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, modules))})(?![\w$])")

    def play(batch: Sequence[Mutant]) -> dict[str, str | None]:
        legal = {m.name: text for m in batch if (text := _linted(task, m.source, limits))}
        designs = [_linted(task, task.reference, limits), *legal.values()]
        verilog = "".join(module.sub(rf"\g<0>__{n}", text) for n, text in enumerate(designs))
        control, *tops = (f"{task.module}__{n}" for n in range(len(designs)))
        failures = playback.first_failures(verilog, [control, *tops], limits.times(2))
        if control not in failures or failures[control]:
            return {}
        return {name: failures[t] for name, t in zip(legal, tops, strict=True) if t in failures}

    batches = [playable[start : start + BATCH] for start in range(0, len(playable), BATCH)]
    return {
        name: test for played in in_parallel(play, batches, jobs) for name, test in played.items()
    }


def _linted(task: Task, source: str, limits: Limits) -> str:
    """The text that the sim gate would compile, or nothing if lint rejects it."""
    job = Job(task, source, FULL, limits)
    if lint.check(job, parse_trusted).status != Status.PASS:
        return ""
    return parse_trusted(job.unit_by(parse_trusted), task.module, limits).for_simulation
