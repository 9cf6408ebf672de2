"""Language models design digital hardware; real tools judge it.

The names in `__all__` are the public Python API. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "Design",
    "GateResult",
    "HarnessError",
    "InputError",
    "Judgement",
    "Reward",
    "Task",
    "TecpatlError",
    "judge",
    "list_tasks",
    "load_task",
    "prompt",
    "reward",
    "rewards",
]

if TYPE_CHECKING:
    from tecpatl.errors import HarnessError, InputError, TecpatlError
    from tecpatl.gates.judge import judge
    from tecpatl.gates.result import GateResult, Judgement
    from tecpatl.tasks.design import Design
    from tecpatl.tasks.suite import load_task
    from tecpatl.tasks.task import Task
    from tecpatl.training.reward import Reward, list_tasks, prompt, reward, rewards

# Imported on first use: `tecpatl --help` and every simulator start pass through this file.
_HOMES = {
    "Design": "tasks.design",
    "GateResult": "gates.result",
    "HarnessError": "errors",
    "InputError": "errors",
    "Judgement": "gates.result",
    "Reward": "training.reward",
    "Task": "tasks.task",
    "TecpatlError": "errors",
    "judge": "gates.judge",
    "list_tasks": "training.reward",
    "load_task": "tasks.suite",
    "prompt": "training.reward",
    "reward": "training.reward",
    "rewards": "training.reward",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
