"""Play one recorded run of a testbench to many mutants, in one simulation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tecpatl.gates import lint
from tecpatl.gates.job import Job
from tecpatl.gates.result import Status
from tecpatl.gates.sim import misrun, playback_of, simulate_reference
from tecpatl.gates.simulator.head_start import HeadStart, can_give_a_head_start
from tecpatl.gates.simulator.testbench import Simulation
from tecpatl.gates.slang.client import parse_trusted
from tecpatl.mutation.mutants import Mutant
from tecpatl.tasks.linking import packages_in
from tecpatl.tasks.task import FULL, Task
from tecpatl.tools.limits import Limits
from tecpatl.tools.memo import Memo
from tecpatl.tools.parallel import in_parallel

T = TypeVar("T")

BATCH = 48
_LOOP = re.compile(r"\b(?:for|while|repeat|forever)\b")
_head_starts: Memo[HeadStart | None] = Memo(8)


@dataclass(frozen=True)
class Follower:
    """A legal mutant, whose outputs are the reference's throughout the first `tests` tests."""

    head_start: HeadStart
    verilog: str
    tests: int

    def simulate(self, limits: Limits, *, stop_at_failure: bool = True) -> Simulation | None:
        return self.head_start.simulate(
            self.verilog, self.tests, limits, stop_at_failure=stop_at_failure
        )


def play_back(
    task: Task, mutants: Sequence[Mutant], limits: Limits, jobs: int | None = None
) -> dict[str, str | None]:
    """For each mutant by name, the first test that it fails, or None if it passes them all.

    A mutant is left out where playback cannot tell, and then needs a simulation of its own:
    it is no legal design, it may hang, or its batch did not compile or finish.
    """
    if (playback := playback_of(task, Limits())) is None:
        return {}

    def play(designs: Mapping[str, str]) -> dict[str, str | None]:
        with_control = {"": linted(task, task.reference, limits), **designs}
        failures = side_by_side(task, with_control, playback.first_failures, limits)
        return failures if failures.pop("", "unfinished") is None else {}

    return _in_batches(task, mutants, play, limits, jobs)


def followers(
    task: Task, mutants: Sequence[Mutant], limits: Limits, jobs: int | None = None
) -> dict[str, Follower]:
    """Each mutant by name, with its head start. Mutants are left out as by `play_back`."""
    key = task.content_hash, task.seed
    if not (mutants and (head_start := _head_starts.get(key, partial(_controlled, task, jobs)))):
        return {}

    def play(designs: Mapping[str, str]) -> dict[str, Follower]:
        followed = side_by_side(task, designs, head_start.tests_followed, limits)
        return {name: Follower(head_start, designs[name], n) for name, n in followed.items()}

    return _in_batches(task, mutants, play, limits, jobs)


def _controlled(task: Task, jobs: int | None) -> HeadStart | None:
    """None unless cocotb can take over from the reference at any test."""
    limits = Limits()
    if not can_give_a_head_start(task, reference := simulate_reference(task, limits)):
        return None
    head_start, verilog = HeadStart(task, reference), linted(task, task.reference, limits)
    is_faithful = partial(head_start.is_faithful, verilog, limits=limits)
    return head_start if all([*in_parallel(is_faithful, range(len(task.tests)), jobs)]) else None


def _in_batches(
    task: Task,
    mutants: Sequence[Mutant],
    play: Callable[[Mapping[str, str]], Mapping[str, T]],
    limits: Limits,
    jobs: int | None,
) -> dict[str, T]:
    def play_the_legal(batch: Sequence[Mutant]) -> Mapping[str, T]:
        return play({m.name: text for m in batch if (text := linted(task, m.source, limits))})

    playable = [m for m in mutants if not may_hang(m)]
    batches = [playable[start : start + BATCH] for start in range(0, len(playable), BATCH)]
    played = in_parallel(play_the_legal, batches, jobs)
    return {name: result for batch in played for name, result in batch.items()}


def may_hang(mutant: Mutant) -> bool:
    return bool(_LOOP.search(mutant.source.split("\n")[mutant.line - 1]))


def side_by_side(
    task: Task,
    designs: Mapping[str, str],
    play: Callable[[str, Sequence[str], Limits], Mapping[str, T]],
    limits: Limits,
) -> dict[str, T]:
    """Play to all the designs as one text."""
    verilog, tops = renamed_apart(task, designs.values(), limits)
    names = dict(zip(tops, designs, strict=True))
    return {names[top]: found for top, found in play(verilog, tops, limits.times(2)).items()}


def renamed_apart(task: Task, designs: Iterable[str], limits: Limits) -> tuple[str, list[str]]:
    """Variants of the reference as one text, with modules of their own names; and each top."""
    reference = Job(task, task.reference, FULL, limits).unit_by(parse_trusted)
    modules = (*parse_trusted(reference, task.module, limits).modules, *packages_in(reference))
    # A port may have a module's name, and must keep it.
    patterns = [
        rf"(?:(?:module\s+|endmodule\s*:\s*){name}|{name}(?=\s*#|\s+\w+\s*\(\s*[.\w]))"
        if name in task.inputs or name in task.outputs
        else re.escape(name)
        for name in modules
    ]
    module = re.compile(rf"(?<![\w$])(?:{'|'.join(patterns)})(?![\w$])")
    texts = [module.sub(rf"\g<0>__{n}", text) for n, text in enumerate(designs)]
    return "".join(texts), [f"{task.module}__{n}" for n in range(len(texts))]


def linted(task: Task, source: str, limits: Limits) -> str:
    """The text that the sim gate would compile, or nothing if it would not compile it as it is."""
    job = Job(task, source, FULL, limits)
    if lint.check(job, parse_trusted).status != Status.PASS:
        return ""
    parsed = parse_trusted(job.unit_by(parse_trusted), task.module, limits)
    return "" if misrun(parsed) else parsed.for_simulation
