"""Start a design's registers at 0, on a task whose reference has initial values."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from tecpatl.errors import HarnessError
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult
from tecpatl.gates.slang.client import parse
from tecpatl.tools.forkserver import Program, python_environment
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import scratch_folder

_TWO_STATE = re.compile(r"\b(bit|byte|shortint|int|longint)\b")


def powered_up(check: Callable[[Job], GateResult]) -> Callable[[Job], GateResult]:
    """Makes a gate run the design as the task's spec says that it powers up."""
    return partial(_check_powered_up, check)


def _check_powered_up(check: Callable[[Job], GateResult], job: Job) -> GateResult:
    if not job.task.kind.starts_at_zero:
        return check(job)
    if (zeroed := with_zeros(job.unit, job.task.module, job.limits)) is None:
        return check(job)
    result = check(replace(job, source=zeroed))
    if result.suite_verdict:  # the suite itself leaves those registers unknown
        result = replace(result, suite_verdict=check(replace(job, keep=None)).suite_verdict)
    return result


def with_implied_zeros(reference: str, top: str, limits: Limits) -> str:
    """A register of a type such as `bit` starts at 0 in a simulator, and Yosys must be told."""
    zeroed = _TWO_STATE.search(reference) and with_zeros(
        reference, top, limits, two_state_only=True
    )
    return zeroed or reference


@lru_cache(maxsize=8)
def with_zeros(
    source: str, top: str, limits: Limits, *, two_state_only: bool = False
) -> str | None:
    """With an `initial` for each register that lacks one, or None if none does. No line moves."""
    plain = parse(source, top, limits).for_synthesis
    if not plain:
        return None
    command = (sys.executable, "-S", "-m", "tecpatl.gates.imported.zeroing")
    worker = Program("slang", command, tuple(python_environment().items()))
    with scratch_folder() as folder:
        (folder / "design.v").write_text(plain, "utf-8")
        settings = {"TECPATL_TOP": top, "TECPATL_TWO_STATE_ONLY": "1" * two_state_only}
        if not (completed := worker.run(folder, limits, settings)).ok:
            last_words = completed.exceeded or completed.output.strip().rpartition("\n")[2]
            raise HarnessError(f"slang could not find the design's registers: {last_words}")
        zeroed = (folder / "zeroed.v").read_text("utf-8")
    return None if zeroed == plain else zeroed
