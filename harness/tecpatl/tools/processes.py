"""Keep every core busy with work that is mostly Python, for as many items as there may be."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from multiprocessing.pool import AsyncResult, ThreadPool
from queue import SimpleQueue

from tecpatl.tools.parallel import Item, Result, cores

_AHEAD = 32
"""Items for each process, so that a slow one does not leave the others idle."""


def in_processes(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None,
    crashed: Callable[[Item], Result],
) -> Iterator[Result]:
    """Results in the order of the items, of which only a few are held at a time.

    `work` and the items must pickle. `crashed` answers for an item that kills its process twice.
    """
    jobs = jobs or cores()
    # A pool of one process each, or a crash would not tell which item caused it.
    idle: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
    for _ in range(jobs):
        idle.put(_one_process())
    stopped = threading.Event()

    def run(item: Item) -> Result:
        process = idle.get()
        try:
            for _ in range(2):
                try:
                    return process.submit(work, item).result()
                except BrokenProcessPool:
                    if stopped.wait(0.2):  # Ctrl-C reaches the process before it reaches us
                        raise
                    process = _one_process()
            return crashed(item)
        finally:
            idle.put(process)

    pending: deque[AsyncResult[Result]] = deque()
    try:
        with ThreadPool(jobs) as threads:
            for item in items:
                pending.append(threads.apply_async(run, (item,)))
                while pending and (len(pending) >= _AHEAD * jobs or pending[0].ready()):
                    yield pending.popleft().get()
            while pending:
                yield pending.popleft().get()
    finally:
        stopped.set()
        while not idle.empty():
            idle.get().shutdown()


def _one_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), _end_with_the_parent)


def _end_with_the_parent() -> None:
    def wait() -> None:
        parent = parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()
