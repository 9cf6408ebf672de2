"""Drive an episode with each reply that was made elsewhere, and take up where a kill left off.

A sample has been scored if a trace of the same id holds its reply. So its file may grow, be
mended or be shuffled between two calls.
"""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgspec

from tecpatl.agent.episode import new_run, open_episode
from tecpatl.agent.plan import Named, RunPlan
from tecpatl.agent.reply import storable
from tecpatl.dataset.reader import OnDamage, read_runs
from tecpatl.dataset.records import Attempt, Mode
from tecpatl.dataset.run import Run
from tecpatl.errors import InputError
from tecpatl.gates.result import Verdict
from tecpatl.tools.parallel import in_parallel
from tecpatl.training.sample_file import Sample

_Problem = tuple[str, str, str]
"""A task, its hash and a spec level."""


@dataclass(frozen=True)
class Scored:
    sample: Sample
    verdict: str
    fault: str | None = None
    """Where the verdict is `ERROR`. That is not recorded, so the next call tries again."""


@dataclass
class _Earlier:
    """The runs of one problem that are already in the traces."""

    verdicts: defaultdict[bytes, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By the digest of the reply."""
    unanswered: list[Run] = field(default_factory=list)
    samples: set[int] = field(default_factory=set)


class Scoring:
    """Make it while holding the id, or two processes would each score every sample."""

    def __init__(
        self, samples: Sequence[Sample], model: Named, id: str, traces: Path, on_damage: OnDamage
    ) -> None:
        self._model, self._id, self._traces = model, id, traces
        self.already_scored: Counter[str] = Counter()
        """By verdict."""
        self._to_do: list[tuple[Sample, Run | int]] = []
        """Each with the run that a kill left empty, or the number of a new one."""
        self._replies: defaultdict[str | None, Counter[tuple[_Problem, bytes]]]
        self._replies = defaultdict(Counter)
        """By id: those that this model's traces hold, to the problems of the samples."""
        self._given = Counter((_problem(s), _digest(s.reply.text)) for s in samples)
        by_problem: defaultdict[_Problem, list[Sample]] = defaultdict(list)
        for sample in samples:
            by_problem[_problem(sample)].append(sample)
        # A task's samples go together, so that its testbench is recorded once.
        for problem, its_samples in by_problem.items():
            self._plan(its_samples, self._earlier(problem, its_samples[0], on_damage))

    def __len__(self) -> int:
        return len(self._to_do)

    def require_fitting_id(self) -> None:
        """A path can mislead. Samples would then count twice, or be taken for earlier ones."""
        given, own = self._given, self._replies[self._id]
        if (gone := own - given) and self._to_do:
            raise InputError(
                f"This file has new replies, and lacks {gone.total():,} that were scored from it "
                "before.\nIf it was generated again, give --id with a new name. If it was only "
                f"edited, give --id {self._id}.\nEither way the earlier traces still count, so "
                "use another --model to keep the two apart."
            )
        for id, theirs in () if own else self._replies.items():
            # One reply alone can be the same by chance.
            if len(shared := theirs & given) > 1 and shared in (theirs, given):
                raise InputError(
                    f"{shared.total():,} of these replies were scored before, from another path.\n"
                    f"If they are the same samples, give --id {id}. To count them again, give "
                    "--id with a new name."
                )

    def run(self, jobs: int | None) -> Iterator[Scored]:
        return in_parallel(lambda work: self._score(*work), self._to_do, jobs)

    def _earlier(self, problem: _Problem, sample: Sample, on_damage: OnDamage) -> _Earlier:
        earlier, folder = _Earlier(), self._traces / sample.task.name
        wanted = (self._model.name, Mode.SAMPLES, *problem)
        for run in read_runs([folder] if folder.is_dir() else [], on_damage):
            h = run.head
            if (h.model, h.mode, h.task, h.task_hash, h.spec_level) != wanted:
                continue
            self._replies[h.sweep_id].update((problem, _digest(a.reply)) for a in run.attempts)
            if h.sweep_id != self._id:
                continue
            earlier.samples.add(h.sample)
            if run.attempts:
                earlier.verdicts[_digest(run.attempts[0].reply)].append(run.attempts[0].verdict)
                if run.end is None:
                    with open_episode(run, sample.task) as episode:
                        episode.end()
            elif run.end is None:
                earlier.unanswered.append(run)
        return earlier

    def _plan(self, samples: Sequence[Sample], earlier: _Earlier) -> None:
        free = (number for number in count() if number not in earlier.samples)
        for sample in samples:
            if verdicts := earlier.verdicts[_digest(sample.reply.text)]:
                self.already_scored[verdicts.pop()] += 1
            else:
                place = earlier.unanswered.pop() if earlier.unanswered else next(free)
                self._to_do.append((sample, place))

    def _score(self, sample: Sample, place: Run | int) -> Scored:
        if isinstance(place, int):
            plan = RunPlan(sample.task, sample.spec_level, 1, self._id, place, mode=Mode.SAMPLES)
            place = new_run(plan, self._model, self._traces)
        with open_episode(place, sample.task) as episode:
            attempt = episode.judge(sample.reply)
            if attempt.verdict == Verdict.ERROR:
                return Scored(sample, attempt.verdict, attempt.feedback)
            episode.record(msgspec.structs.replace(attempt, prompt=_asked(sample, attempt)))
            episode.end()
        return Scored(sample, attempt.verdict)


def _asked(sample: Sample, attempt: Attempt) -> tuple[dict[str, str], ...]:
    """The row's own prompt, unless that is only ours in a model's chat template."""
    match sample.prompt:
        case [{"content": text}] if all(ours["content"] in text for ours in attempt.prompt):
            return attempt.prompt
    return sample.prompt or attempt.prompt


def default_id(file: Path, traces: Path) -> str:
    """The same from any working folder, and when both are moved together."""
    where = os.path.relpath(file.resolve(), traces.resolve())
    return f"samples-{hashlib.sha256(os.fsencode(where)).hexdigest()[:12]}"


def _problem(sample: Sample) -> _Problem:
    return sample.task.name, sample.task.content_hash, sample.spec_level


def _digest(reply: str) -> bytes:
    return hashlib.sha256(storable(reply).encode()).digest()
