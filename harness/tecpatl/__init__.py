"""Language models design digital hardware; real tools judge it.

The names in `__all__` are the public Python API. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "GateResult",
    "HarnessError",
    "InputError",
    "Judgement",
    "Task",
    "TecpatlError",
    "judge",
    "load_task",
]

if TYPE_CHECKING:
    from tecpatl.errors import HarnessError, InputError, TecpatlError
    from tecpatl.gates.judge import judge
    from tecpatl.gates.result import GateResult, Judgement
    from tecpatl.tasks.suite import load_task
    from tecpatl.tasks.task import Task

# Imported on first use: `tecpatl --help` and every simulator start pass through this file.
_HOMES = {
    "GateResult": "gates.result",
    "HarnessError": "errors",
    "InputError": "errors",
    "Judgement": "gates.result",
    "Task": "tasks.task",
    "TecpatlError": "errors",
    "judge": "gates.judge",
    "load_task": "tasks.suite",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
