"""One run of a task: give the prompt, judge the reply, record it, and say whether to go on.

Whatever gets the replies is a driver, and needs no more than this:

    with open_episode(new_run(plan, author, traces), plan.task) as episode:
        while not episode.is_over:
            episode.submit(reply_to(episode.prompt))
        episode.end()
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from tecpatl.agent.plan import RunPlan
from tecpatl.agent.prompts import History, last_design, prompt
from tecpatl.agent.reply import judge_reply, storable
from tecpatl.dataset.costs import cheapest, cost_of
from tecpatl.dataset.reader import read_run
from tecpatl.dataset.records import Attempt, RunEnd, now
from tecpatl.dataset.run import Run
from tecpatl.dataset.writer import appending, trace_path
from tecpatl.errors import InputError
from tecpatl.gates.digest import judge_digest
from tecpatl.gates.judge import judge
from tecpatl.gates.result import GateResult, Label, Verdict
from tecpatl.models.protocol import Author, Message, Reply
from tecpatl.tasks.task import Task
from tecpatl.templating import render

_FINAL = (Verdict.NO_PROGRESS, Verdict.ERROR)

Append = Callable[[Attempt | RunEnd], None]


class Watcher:
    """Follows a run as it happens. Whatever it raises leaves the trace ready to be resumed."""

    def asking(self, run: Run) -> None: ...

    def judging(self, reply: Reply) -> AbstractContextManager[object]:
        """Held while the gates run."""
        return nullcontext()

    def gate(self, result: GateResult) -> None: ...

    def recorded(self, attempt: Attempt) -> None: ...


@dataclass
class Episode(ABC):
    """Its trace is written as it goes, so another process can take it up after any attempt.

    A task has one kind, below, and a slot of the tournament the other.
    """

    run: Run
    _append: Append

    @property
    @abstractmethod
    def is_decided(self) -> bool:
        """Whether it is over, however many attempts are left."""

    @property
    def is_over(self) -> bool:
        run = self.run
        return self.is_decided or len(run.attempts) >= run.head.max_attempts or run.end is not None

    def record(self, attempt: Attempt) -> Attempt:
        self._append(attempt)
        self.run = replace(self.run, attempts=(*self.run.attempts, attempt))
        return attempt

    def end(self, outage: str | None = None, *, ended_by: str | None = None) -> Run:
        """Write the last line of the trace. `outage` says why no further reply could be had."""
        run, reason = self.run, outage
        if run.end:
            return run
        verdict: str = Verdict.ERROR.value
        label: str | None = Label.PROVIDER_ERROR.value
        if outage is None or run.best_pass:
            last = run.attempts[-1]
            result = run.best_pass or last
            verdict, label = result.verdict, result.label
            reason = outage or (last.feedback if last.verdict == Verdict.ERROR else None)
        saved = run.head.max_attempts - len(run.attempts) if verdict == Verdict.NO_PROGRESS else 0
        costs = [attempt.cost_usd for attempt in run.attempts]
        end = RunEnd(
            schema_version=1,
            run_id=run.head.run_id,
            time=now(),
            verdict=verdict,
            label=label,
            reason=reason,
            attempts=len(run.attempts),
            stopped_early=saved > 0,
            attempts_saved=saved,
            cost_usd=None if None in costs else sum(filter(None, costs), 0.0),
            ended_by=ended_by,
        )
        self._append(end)
        self.run = replace(run, end=end)
        return self.run

    def _attempt(self, prompt: Sequence[Message], reply: Reply, **judged: Any) -> Attempt:
        """The next one. `judged` has those of its fields that do not come from the reply."""
        return Attempt(
            schema_version=1,
            run_id=self.run.head.run_id,
            attempt=len(self.run.attempts) + 1,
            prompt=tuple(map(asdict, prompt)),
            parameters=dict(reply.parameters),
            reply=storable(reply.text),
            reasoning=reply.reasoning and storable(reply.reasoning),
            truncated=reply.truncated,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            cost_usd=reply.cost_usd,
            billed=reply.billed,
            model_seconds=round(reply.seconds, 3),
            judge_digest=judge_digest(self.run.head.kind),
            **judged,
        )


@dataclass
class TaskEpisode(Episode):
    """All its state is in its trace."""

    task: Task
    watcher: Watcher

    @property
    def is_decided(self) -> bool:
        final = _FINAL if self.run.is_challenge else (*_FINAL, Verdict.PASS)
        return any(attempt.verdict in final for attempt in self.run.attempts)

    @cached_property
    def prompt(self) -> list[Message]:
        """For the next attempt."""
        return prompt(self.task, self.run.head.spec_level, self._history)

    def submit(
        self, reply: Reply, *, asked_at: str | None = None, worst_case_usd: float | None = None
    ) -> Attempt:
        """Judge a reply to `prompt`, and add it to the trace.

        `worst_case_usd` is for a billed reply of unknown cost: budgets count it instead.
        """
        return self.record(self.judge(reply, asked_at=asked_at, worst_case_usd=worst_case_usd))

    def judge(
        self,
        reply: Reply,
        design: str | None = None,
        *,
        asked_at: str | None = None,
        worst_case_usd: float | None = None,
    ) -> Attempt:
        """The first half of `submit`. A `design` is judged as it is, and the reply is not read."""
        run, asked_at = self.run, asked_at or now()
        if self.is_over:
            raise InputError(f"The run {run.head.run_id} is over, and takes no further reply.")
        text, rejected = storable(reply.text), last_design(self._history)
        options: dict[str, Any] = {"spec_level": run.head.spec_level, "on_gate": self.watcher.gate}
        with self.watcher.judging(reply):
            started = time.monotonic()
            if design is None:
                options["rejected"] = rejected.verilog if rejected else None
                options["passed"] = [a.verilog for a in run.attempts if a.verdict == Verdict.PASS]
                verilog, judgement = judge_reply(
                    self.task, text, truncated=reply.truncated, **options
                )
            else:
                verilog, judgement = design, judge(self.task, design, **options)
            judge_seconds = time.monotonic() - started
        verdict = judgement.to_json()
        attempt = self._attempt(
            self.prompt,
            reply,
            time=asked_at,
            verilog=verilog,
            verdict=verdict["verdict"],
            label=verdict["label"],
            feedback=verdict["feedback"],
            gates=tuple(verdict["gates"]),
            judge_seconds=round(judge_seconds, 3),
            assurance=judgement.assurance,
            worst_case_usd=worst_case_usd,
        )
        return _against_the_best(attempt, cheapest(run.attempts))

    def record(self, attempt: Attempt) -> Attempt:
        del self.prompt  # the next one shows this verdict
        return super().record(attempt)

    @property
    def _history(self) -> History:
        start = self.run.head.start
        return [*([start] if start else []), *self.run.attempts]


def _against_the_best(attempt: Attempt, best: Attempt | None) -> Attempt:
    """The judge knows no run, so its report compares a cost only with the record."""
    if not (best and (cost := cost_of(attempt))):
        return attempt
    words = render(
        "tecpatl.agent", "against_best.txt.j2", cost=cost, best=best, best_cost=cost_of(best)
    )
    feedback = f"{attempt.feedback.rstrip()}\n\n{words.strip()}"
    return msgspec.structs.replace(attempt, feedback=feedback)


def new_run(plan: RunPlan, author: Author, traces: Path) -> Run:
    """Write the first line of a new trace under `traces`."""
    head = plan.head(author)
    with appending(path := trace_path(traces, head)) as append:
        append(head)
    return Run(path, head)


@contextmanager
def open_trace(run: Run, *, wait: bool = False) -> Iterator[tuple[Run, Append]]:
    """Take up a run, with what was added since it was read. No one else can write to it meanwhile.

    Where someone else has it open, that is an error, unless we are to `wait`.
    """
    with appending(run.path, wait=wait) as append:
        if latest := read_run(run.path, lambda _: None):
            added = latest.attempts[len(run.attempts) :]  # the earlier ones may be rejudged
            run = replace(run, attempts=run.attempts + added, end=latest.end)
        yield run, append


@contextmanager
def open_episode(
    run: Run, task: Task, watcher: Watcher | None = None, *, wait: bool = False
) -> Iterator[TaskEpisode]:
    with open_trace(run, wait=wait) as (latest, append):
        yield TaskEpisode(latest, append, task, watcher or Watcher())
