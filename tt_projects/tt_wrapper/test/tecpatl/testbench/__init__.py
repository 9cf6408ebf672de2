"""Helpers for testbenches. They run inside the simulator; docs/tasks.md shows their use.

This package imports only cocotb and the standard library, so that a project can carry it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .setting import parameter

__all__ = ["Agent", "Bench", "Harness", "Model", "Pins", "parameter", "signed"]

if TYPE_CHECKING:
    from .bench import Agent, Bench, Harness, Model, Pins, signed


def __getattr__(name: str) -> object:
    # Imported on first use, because the gates read `table` without paying for cocotb.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.bench"), name)
