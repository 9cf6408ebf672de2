"""Rows and a custom reward function for verl."""

from collections.abc import Iterable, Mapping
from typing import Any

from tecpatl.adapters.rollouts import Tasks, figures, posed, value_or_raise
from tecpatl.tasks.task import FULL
from tecpatl.training.reward import reward


def rows(tasks: Tasks = None, spec_level: str = FULL) -> list[dict[str, Any]]:
    """For the Parquet files that verl reads. The ground truth is the task's name."""
    return [
        {
            "data_source": "tecpatl",
            "prompt": prompt,
            "reward_model": {"style": "rule", "ground_truth": task},
            "extra_info": {"index": index, "spec_level": spec_level},
        }
        for index, (task, prompt) in enumerate(posed(tasks, spec_level))
    ]


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    effort: int = 1,
    gates: Iterable[str] | None = None,
    timeout: float | None = None,
    reward_router_address: object = None,
    reward_model_tokenizer: object = None,
) -> dict[str, float]:
    """The options come from `reward_kwargs`. verl adds the last two beside a reward model."""
    level = (extra_info or {}).get("spec_level") or FULL
    result = reward(
        ground_truth, solution_str, spec_level=level, effort=effort, gates=gates, timeout=timeout
    )
    logged = figures(result)
    # verl's validation reports `acc` as its main figure.
    return {"score": value_or_raise(result), "acc": logged.pop("passed"), **logged}
