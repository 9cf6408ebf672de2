"""The public functions for trainers: tasks, their prompts, and the reward for a reply."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from tecpatl.agent import prompts
from tecpatl.agent.reply import judge_reply, storable
from tecpatl.errors import HarnessError, InputError
from tecpatl.gates.judge import judge
from tecpatl.gates.kinds import GATES_BY_KIND
from tecpatl.gates.result import Judgement, Label, Status, Verdict
from tecpatl.gates.runner import choose
from tecpatl.tasks.challenge import Challenge
from tecpatl.tasks.native import Native
from tecpatl.tasks.suite import kind_of, load_task, task_folders
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.deadline import time_allowed
from tecpatl.tools.limits import Limits
from tecpatl.tools.memo import Memo
from tecpatl.tools.parallel import in_parallel
from tecpatl.training.completions import Completion, text_of
from tecpatl.training.scale import credit

CACHED_DESIGNS = 1024


@dataclass(frozen=True)
class Reward:
    value: float
    """0 for no code, 1 for a pass, and a challenge's score on top. NaN if the judge is broken."""
    judgement: Judgement
    design: str | None = None
    """The Verilog that was taken from the reply."""

    def __float__(self) -> float:
        return self.value

    @property
    def has_verdict(self) -> bool:
        """If not, `value` is for the gates that the design passed before one gave no answer."""
        return self.judgement.verdict not in (Verdict.UNDECIDED, Verdict.ERROR)

    def to_json(self) -> dict[str, Any]:
        value = None if math.isnan(self.value) else self.value
        return {"reward": value, "has_verdict": self.has_verdict, **self.judgement.to_json()}


def list_tasks(folder: str | Path | None = None, *, kind: str = Native.name) -> list[str]:
    """The names of the bundled tasks and of those in ./tasks; or the paths of those in `folder`.

    `kind` is `design` or `challenge`. A challenge takes far longer to judge.
    """
    if kind not in (Native.name, Challenge.name):
        raise InputError(f"kind must be 'design' or 'challenge', not {kind!r}.")
    found = task_folders(None if folder is None else Path(folder))
    chosen = {name: path for name, path in found.items() if kind_of(path) == kind}
    return list(chosen) if folder is None else [str(path.resolve()) for path in chosen.values()]


def prompt(task: Task | str | Path, spec_level: str = FULL) -> list[dict[str, str]]:
    """The chat messages that ask for a design: the same that `tecpatl run` sends first."""
    return [asdict(message) for message in prompts.prompt(_task(task), spec_level)]


def reward(
    task: Task | str | Path,
    reply: Completion,
    *,
    spec_level: str = FULL,
    effort: int = 1,
    gates: Iterable[str] | None = None,
    timeout: float | None = None,
) -> Reward:
    """Judge the design in a model's raw reply, which is text or chat messages.

    `effort` multiplies the search for rare bugs. `gates` runs only those, and a design that is
    spared one cannot earn full credit. After `timeout` seconds the judging stops, with no verdict.
    """
    if isinstance(effort, bool) or not isinstance(effort, int) or effort < 1:
        raise InputError(f"effort must be a whole number, 1 or more, not {effort!r}.")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
    task, text = _task(task), storable(text_of(reply))
    chosen = choose("gate", _names(gates), GATES_BY_KIND[type(task.kind)])
    limits = Limits(proof_effort=effort)
    options: dict[str, Any] = {"spec_level": spec_level, "gates": chosen, "limits": limits}
    with time_allowed(timeout):
        design, judgement = judge_reply(task, text, cached_judge=_judge_once, **options)
        if judgement.verdict == Verdict.ERROR:
            if not _is_judge_working(task, judgement):
                return Reward(math.nan, judgement, design)
            # The fault has passed, or else this design causes it.
            design, judgement = judge_reply(task, text, cached_judge=_judge_once, **options)
    try:
        return Reward(credit(task, judgement), judgement, design)
    except HarnessError as error:  # the scale needs a run of the reference
        return Reward(math.nan, Judgement(Verdict.ERROR, Label.HARNESS_ERROR, str(error)), design)


def rewards(
    pairs: Iterable[tuple[Task | str | Path, Completion]],
    *,
    jobs: int | None = None,
    spec_level: str = FULL,
    effort: int = 1,
    gates: Iterable[str] | None = None,
    timeout: float | None = None,
) -> list[Reward]:
    """The `reward` of each pair of a task and a reply, in order.

    `jobs` run at once, by default one for each core. `timeout` is for each reply.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs!r}.")
    checked = [(_task(task), text_of(reply)) for task, reply in pairs]
    one = partial(
        reward, spec_level=spec_level, effort=effort, gates=_names(gates), timeout=timeout
    )
    return list(in_parallel(lambda pair: one(*pair), checked, jobs))


def _names(gates: Iterable[str] | None) -> list[str] | None:
    if isinstance(gates, str):
        return [name.strip() for name in gates.split(",")]
    return None if gates is None else list(gates)


def _task(task: Task | str | Path) -> Task:
    if not isinstance(task, Task | str | Path):
        raise InputError(f"A task is a name, a folder or a Task, not {task!r:.60}.")
    return task if isinstance(task, Task) else _loaded(task, Path.cwd())


@lru_cache(maxsize=4096)
def _loaded(task: str | Path, working_folder: Path) -> Task:
    """The working folder decides what a name or a relative path stands for."""
    return load_task(task)


_judgements: Memo[Judgement] = Memo(CACHED_DESIGNS)


def _judge_once(task: Task, design: str, **options: Any) -> Judgement:
    digest = hashlib.sha256(design.encode()).digest()
    key = (task.name, task.content_hash, task.seed, digest, *options.items())
    return _judgements.get(key, lambda: judge(task, design, **options), _would_repeat)


def _would_repeat(judgement: Judgement) -> bool:
    is_cut_short = (judgement.verdict, judgement.label) == (Verdict.UNDECIDED, Label.TIMEOUT)
    return judgement.verdict != Verdict.ERROR and not is_cut_short


def _is_judge_working(task: Task, judgement: Judgement) -> bool:
    """Whether the reference gets through the gate that was in error."""
    gates = [gate.name for gate in judgement.gates if gate.status == Status.ERROR]
    return (
        bool(task.reference) and judge(task, task.reference, gates=gates).verdict != Verdict.ERROR
    )
