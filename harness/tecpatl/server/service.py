"""What a server offers, whatever the protocol. A client gives names and ids, and never a path."""

import asyncio
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from tecpatl.agent.episode import new_run
from tecpatl.agent.plan import Named, RunPlan
from tecpatl.agent.submissions import AgentRun, require_sound
from tecpatl.dataset.reader import read_run
from tecpatl.dataset.records import Mode
from tecpatl.errors import InputError
from tecpatl.tasks.task import Task, read_task

T = TypeVar("T")


@dataclass(frozen=True)
class Service:
    folders: Mapping[str, Path]
    """Of the tasks on offer, by name."""
    traces: Path
    judges: Executor
    max_attempts: int | None = None
    author: Named | None = None
    """Who plays. If None, each client says."""

    async def in_turn(self, work: Callable[[], T]) -> T:
        """All that runs a tool waits here. Work that has begun outlasts its client."""
        return await asyncio.wrap_future(self.judges.submit(work))

    @cached_property
    def listing(self) -> list[dict[str, object]]:
        """One broken task hides no other."""
        rows: list[dict[str, object]] = []
        for name in self.folders:
            with suppress(InputError):
                task = self.task(name)
                about = {"title": task.title, "difficulty": task.difficulty}
                rows.append({"name": name, **about, "spec_levels": [*task.spec_levels]})
        return rows

    def task(self, name: str) -> Task:
        if name not in self.folders:
            close = get_close_matches(name[:100], self.folders, n=1)
            cure = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f"There is no task named {name[:100]!r} here.{cure}")
        return read_task(self.folders[name])

    def start(self, name: str, model: str, spec_level: str) -> AgentRun:
        task = self.task(name)
        task.spec(spec_level)
        if not (self.author or model):
            raise InputError("Give `model`: the name under which the run is to be recorded.")
        author = self.author or Named.of(model)
        require_sound(task)
        plan = RunPlan(task, spec_level, self.max_attempts, mode=Mode.MCP)
        return AgentRun(new_run(plan, author, self.traces).path, task)

    def run(self, run_id: str) -> AgentRun:
        """From the traces, so that a run outlasts its connection and the server."""
        is_an_id = re.fullmatch("[0-9a-f]{12}", run_id)
        for path in self.traces.glob(f"*/*-{run_id}.jsonl") if is_an_id else ():
            run = read_run(path, lambda _: None)
            if run and run.head.mode == Mode.MCP:
                return AgentRun(path, self.task(run.head.task))
        raise InputError(f"There is no run {run_id[:100]!r} here. `start` gives a run's id.")
