"""Keep every core busy. The work is in child processes, so threads are enough."""

import os
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import ThreadPool
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """Results in the order of the items."""
    # Unlike an executor's, these threads do not hold up the exit after Ctrl-C.
    with ThreadPool(jobs or cores()) as pool:
        yield from pool.imap(work, items)
