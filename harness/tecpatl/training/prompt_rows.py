"""The prompts to generate samples from, as rows that `tecpatl score` can match replies to."""

from collections.abc import Sequence
from typing import Any

from tecpatl.errors import InputError
from tecpatl.tasks.task import FULL, Task
from tecpatl.training.reward import prompt

ID_SEPARATOR = ":"
"""Between the task, the spec level and the sample's number, in a batch's `custom_id`."""


def prompt_rows(
    tasks: Sequence[Task], spec_level: str | None, samples: int, batch_model: str | None
) -> list[dict[str, Any]]:
    """Of the tasks that have this spec level. With `batch_model`, each is a request to it."""
    level = spec_level or FULL
    if not (chosen := [task for task in tasks if level in task.specs]):
        known = ", ".join(sorted({level for task in tasks for level in task.specs}))
        raise InputError(f"No task has the spec level {level!r}. The levels: {known}.")

    def row(task: Task, sample: int) -> dict[str, Any]:
        messages = prompt(task, level)
        if batch_model is None:
            names = {"task": task.name, "task_hash": task.content_hash, "spec_level": level}
            return {**names, "prompt": messages}
        return {
            "custom_id": ID_SEPARATOR.join([task.name, level, str(sample)]),
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": {"model": batch_model, "messages": messages},
        }

    return [row(task, sample) for task in chosen for sample in range(samples)]


def require_version(task: Task, task_hash: object) -> None:
    """Of a row that has come back with a reply. It need not have kept its hash."""
    if task_hash and task_hash != task.content_hash:
        raise InputError(f"It answers another version of {task.name}: {task_hash!s:.20}.")
