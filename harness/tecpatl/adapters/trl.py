"""Rows and a reward function for TRL's `GRPOTrainer`."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tecpatl.adapters.rollouts import Tasks, figures, posed
from tecpatl.errors import InputError
from tecpatl.tasks.task import FULL
from tecpatl.tools.parallel import in_parallel
from tecpatl.training.completions import Completion
from tecpatl.training.reward import Reward, reward


def rows(tasks: Tasks = None, spec_level: str = FULL) -> list[dict[str, Any]]:
    """For `datasets.Dataset.from_list`."""
    return [
        {"prompt": prompt, "task": task, "spec_level": spec_level}
        for task, prompt in posed(tasks, spec_level)
    ]


@dataclass(frozen=True, kw_only=True)
class TecpatlReward:
    """For `reward_funcs`. The options are those of `tecpatl.rewards`."""

    jobs: int | None = None
    effort: int = 1
    gates: Iterable[str] | None = None
    timeout: float | None = None

    def __call__(
        self,
        completions: Sequence[Completion],
        task: Sequence[str | None] | None = None,
        spec_level: Sequence[str | None] | None = None,
        log_metric: Callable[[str, float], None] | None = None,
        **other_columns: Any,
    ) -> list[float | None]:
        """None, which TRL leaves out, is for a row with no task, and for a judge that is broken."""
        if task is None:
            raise InputError(
                "The dataset needs a column `task`, and remove_unused_columns must stay False."
            )
        levels = spec_level or [None] * len(task)
        batch = zip(task, completions, levels, strict=True)
        results = list(in_parallel(lambda row: self._judge(*row), batch, self.jobs))
        if log_metric:
            for result in filter(None, results):
                for name, figure in figures(result).items():
                    log_metric(f"tecpatl/{name}", figure)
        return [None if r is None or math.isnan(r.value) else r.value for r in results]

    def _judge(self, task: str | None, reply: Completion, level: str | None) -> Reward | None:
        if task is None:
            return None
        options: dict[str, Any] = {"effort": self.effort, "gates": self.gates}
        return reward(task, reply, spec_level=level or FULL, timeout=self.timeout, **options)
