"""Split a large task's slowest checks, so that none takes more than a few minutes."""

import math
from collections.abc import Callable
from functools import partial

from tecpatl.tasks.task import Task

WHOLE = slice(None)
_CHARACTERS_PER_PART = 9_000
_CHECKER_WEIGHT = 4
"""Its tests read outputs, so most mutants need cocotb; and its proofs seldom close early."""
_CHALLENGE_WEIGHT = 5
"""On top of that, each mutant that is left is searched for a million transactions."""


def parts_of(task: Task) -> int:
    """An estimate that runs nothing. Mutants grow with the reference, and most die early."""
    weight = math.sqrt(task.sim_time_factor) * (1 if task.checker is None else _CHECKER_WEIGHT)
    weight *= _CHALLENGE_WEIGHT if task.challenge else 1
    return math.ceil(len(task.reference) * weight / _CHARACTERS_PER_PART)


def split(
    name: str, body: Callable[[slice], str | None], count: int
) -> dict[str, Callable[[], str | None]]:
    """Checks by name. Each is given a slice, and the slices share out any list evenly."""
    if count <= 1:
        return {name: partial(body, WHOLE)}
    return {f"{name}-{n + 1}of{count}": partial(body, slice(n, None, count)) for n in range(count)}
