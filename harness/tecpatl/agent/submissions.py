"""Drive an episode for an agent, which submits designs when it likes, and may be killed.

A workspace, the server, a model with tools and a slot of the tournament all go through
`Submissions`. An attempt is spent on each new design that gets a verdict, and on nothing else.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from tecpatl.agent.episode import Append, Episode, TaskEpisode, Watcher, open_trace
from tecpatl.agent.extraction import MAX_REPLY_CHARACTERS
from tecpatl.agent.passages import without_comments
from tecpatl.agent.spacing import differs_only_in_white_space
from tecpatl.agent.standing import Standing, standing_of
from tecpatl.dataset.reader import read_run
from tecpatl.dataset.records import Attempt, now
from tecpatl.dataset.run import Run
from tecpatl.errors import InputError
from tecpatl.gates.result import Verdict
from tecpatl.gates.sim import simulate_reference
from tecpatl.gates.tapeout.gate import require_passable
from tecpatl.models.protocol import Reply
from tecpatl.tasks.design import Design
from tecpatl.tasks.task import Task
from tecpatl.tools.limits import Limits

_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?', re.S)

Played = TypeVar("Played", bound=Episode)


class _Pending(msgspec.Struct, frozen=True):
    """A submission, kept beside the trace from before it is judged until it is recorded.

    How long the gates take hints at the verdict, so a kill must not take a submission back.
    """

    attempt: int
    time: str
    design: str
    met_error: bool = False
    """The judge fell short, so the agent may send another in its place."""


@dataclass(frozen=True)
class Calls:
    """The calls to a model that led to a submission, where Tecpatl made them."""

    total: Reply = field(default_factory=lambda: Reply(""))
    worst_case_usd: float | None = None


class Submissions(ABC, Generic[Played]):
    """It holds no state, so threads and processes may share a trace. They take turns."""

    trace: Path
    watcher: Watcher

    @abstractmethod
    def _episode(self, run: Run, append: Append) -> Played: ...

    @abstractmethod
    def _checked(self, design: str) -> str:
        """The design as it is to be judged. Raises InputError for a slip."""

    @abstractmethod
    def _earlier(self, episode: Played, design: str) -> Attempt | None:
        """The attempt that judged this design, if one has."""

    @abstractmethod
    def _judge(self, episode: Played, design: str | None, asked_at: str, calls: Calls) -> Attempt:
        """With no design, the agent has given up."""

    def _require_unchanged(self, run: Run) -> None:
        """May raise InputError, if a design would no longer be judged as the run was begun."""

    def read(self) -> Run:
        run = read_run(self.trace, lambda _: None)
        if run is None:
            raise InputError(f"The trace of this run is gone or damaged: {self.trace}")
        if [a.attempt for a in run.attempts] != [*range(1, len(run.attempts) + 1)]:
            raise InputError(f"An attempt is missing from {self.trace}. Start a new run.")
        return run

    def status(self) -> Standing:
        """Waits for nothing, and changes nothing."""
        run = self.read()
        pending = self._pending(run)
        episode = self._episode(run, lambda _: None)
        return replace(standing_of(episode), pending=bool(pending and not pending.met_error))

    def has_submitted(self) -> bool:
        run = self.read()
        return bool(run.attempts or self._pending(run))

    def catch_up(self) -> Standing:
        """Judge the submission that a kill left, if there is one."""
        with self._open() as episode:
            self._catch_up(episode)
            return standing_of(episode)

    def submit(self, design: str, calls: Calls | None = None) -> Standing:
        """Raises InputError for a slip, and where the run is over."""
        design = self._checked(design)
        with self._open() as episode:
            before = len(episode.run.attempts)
            self._catch_up(episode)
            if same := self._earlier(episode, design):
                is_new = same.attempt > before
                return replace(standing_of(episode, same), counted=is_new)
            if episode.is_over:
                raise InputError(f"This design was not judged. {standing_of(episode).outlook}")
            pending = _Pending(len(episode.run.attempts) + 1, now(), design)
            attempt = self._settle(episode, pending, calls)
            return replace(standing_of(episode, attempt), counted=attempt.verdict != Verdict.ERROR)

    def finish(self, ended_by: str = "agent", calls: Calls | None = None) -> Standing:
        """Close the trace. With nothing submitted, that is a failure: giving up hides none."""
        with self._open() as episode:
            if pending := self._pending(episode.run):
                attempt = self._settle(episode, pending, calls)
                if attempt.verdict == Verdict.ERROR:
                    episode.record(attempt)  # the design may be right, so this is no failure
                    self._pending_file.unlink()
            elif not (episode.run.attempts or episode.is_over):
                episode.record(self._judge(episode, None, now(), calls or Calls()))
            episode.end(ended_by=None if episode.is_over else ended_by)
            return standing_of(episode, episode.run.best_pass if episode.run.is_challenge else None)

    def break_off(self, outage: str) -> Run:
        """Close the trace as an error, since the agent or its provider fell short."""
        with self._open() as episode:
            self._catch_up(episode)
            self._pending_file.unlink(missing_ok=True)
            return episode.end(outage)

    @contextmanager
    def _open(self) -> Iterator[Played]:
        with open_trace(self.read(), wait=True) as (run, append):
            episode = self._episode(run, append)
            if self._pending(episode.run) is None:
                self._pending_file.unlink(missing_ok=True)
            if episode.is_over:
                episode.end()  # a kill can come between the last attempt and this
            yield episode

    def _catch_up(self, episode: Played) -> None:
        if (pending := self._pending(episode.run)) and not pending.met_error:
            self._settle(episode, pending)

    def _settle(self, episode: Played, pending: _Pending, calls: Calls | None = None) -> Attempt:
        """Judge a submission, and record it unless the judge falls short."""
        self._require_unchanged(episode.run)
        self._keep(msgspec.structs.replace(pending, met_error=False))
        try:
            attempt = self._judge(episode, pending.design, pending.time, calls or Calls())
        except Exception:
            self._keep(msgspec.structs.replace(pending, met_error=True))
            raise
        if attempt.verdict == Verdict.ERROR:
            self._keep(msgspec.structs.replace(pending, met_error=True))
        else:
            episode.record(attempt)
            self._pending_file.unlink()
            if episode.is_over:
                episode.end()
        self.watcher.recorded(attempt)
        return attempt

    @property
    def _pending_file(self) -> Path:
        return self.trace.with_suffix(".pending")

    def _pending(self, run: Run) -> _Pending | None:
        try:
            pending = msgspec.json.decode(self._pending_file.read_bytes(), type=_Pending)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        return pending if pending.attempt > len(run.attempts) and run.end is None else None

    def _keep(self, pending: _Pending) -> None:
        draft = self.trace.with_suffix(".pending-draft")
        draft.write_bytes(msgspec.json.encode(pending))
        draft.replace(self._pending_file)


@dataclass(frozen=True)
class AgentRun(Submissions[TaskEpisode]):
    """An agent's run of a task."""

    trace: Path
    task: Task
    watcher: Watcher = field(default_factory=Watcher)
    private_folders: tuple[Path, ...] = ()
    """Where a design's comment or string names one of these, the trace has `.` in its place."""

    def _episode(self, run: Run, append: Append) -> TaskEpisode:
        return TaskEpisode(run, append, self.task, self.watcher)

    def _earlier(self, episode: TaskEpisode, design: str) -> Attempt | None:
        return _same_design(episode.run, design)

    def _judge(
        self, episode: TaskEpisode, design: str | None, asked_at: str, calls: Calls
    ) -> Attempt:
        reply = calls.total
        if design is not None:
            # As a chat model would have replied, so that exports read the same in every mode.
            reply = replace(reply, text=Design.of(design).markdown, truncated=False)
        return episode.judge(reply, design, asked_at=asked_at, worst_case_usd=calls.worst_case_usd)

    def _require_unchanged(self, run: Run) -> None:
        if self.task.content_hash != run.head.task_hash:
            raise InputError(f"{self.task.name} has changed since this run began. Start a new one.")

    def _checked(self, design: str) -> str:
        free = "No attempt was used."
        if len(design) > MAX_REPLY_CHARACTERS:
            raise InputError(f"The design is over {MAX_REPLY_CHARACTERS:,} characters long. {free}")
        design = Design.of(design).text
        code = without_comments(design)
        if re.search(r"^[ \t]*```", code, re.M):
            raise InputError(f"The design has a Markdown fence. Give the Verilog alone. {free}")
        if "module" not in code:
            raise InputError(f"The design holds no Verilog module. {free}")
        return without_folders(design, (*self.private_folders, Path.home()))


def require_sound(task: Task) -> None:
    """A broken task or tool should cost an agent no work."""
    simulate_reference(task, Limits())
    require_passable(task)


def without_folders(design: str, folders: Iterable[Path]) -> str:
    """Only in comments and strings, and never the start of a comment such as `//root/leaf`."""
    names = "|".join(map(re.escape, sorted(map(str, folders), key=len, reverse=True)))
    private = re.compile(rf"(?<![\w.])(?<!\A/)(?:{names})(?=/\w)")
    return _COMMENT_OR_STRING.sub(lambda text: private.sub(".", text[0]), design)


def _same_design(run: Run, design: str) -> Attempt | None:
    judged = (a for a in reversed(run.attempts) if a.verilog is not None)
    return next(
        (
            a
            for a in judged
            if a.verilog == design or differs_only_in_white_space(a.verilog or "", design)
        ),
        None,
    )
