"""What the adapters share: the tasks to pose, and the figures to log for a reply."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from tecpatl.errors import HarnessError
from tecpatl.gates.result import Verdict
from tecpatl.tasks.suite import load_designs
from tecpatl.training.prompt_rows import prompt_rows
from tecpatl.training.reward import Reward, prompt

Tasks = str | Iterable[str | Path] | None
"""Names or folders, in a list or between commas. None is each task that has the spec level."""


def posed(tasks: Tasks, spec_level: str) -> Iterator[tuple[str, list[dict[str, str]]]]:
    """Each task as text that a worker can load it by, and its prompt."""
    if isinstance(tasks, str):
        tasks = [name.strip() for name in tasks.split(",")]
    elif tasks is None:
        tasks = [row["task"] for row in prompt_rows(load_designs(), spec_level, 1, None)]
    for task in tasks:
        yield str(task), prompt(task, spec_level)


def figures(result: Reward) -> dict[str, float]:
    return {
        "passed": float(result.judgement.verdict == Verdict.PASS),
        "has_verdict": float(result.has_verdict),
    }


def value_or_raise(result: Reward) -> float:
    """Where a reward must be a number: NaN would spoil a batch, and 0 would blame the model."""
    if math.isnan(result.value):
        raise HarnessError(f"The judge does not work: {result.judgement.feedback}")
    return result.value
