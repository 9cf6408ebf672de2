"""Count the mutants that a task's stimulus kills, and find tests for those that it does not."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from tecpatl.gates.simulator.stored import stored_playback
from tecpatl.mutation.mutants import generate
from tecpatl.mutation.playback import BATCH, linted, may_hang, side_by_side
from tecpatl.mutation.strength import Fate
from tecpatl.reference_only.stimulus import EVERY_INPUT, Cycle
from tecpatl.tasks.task import Task
from tecpatl.tools.limits import Limits

if TYPE_CHECKING:
    from tecpatl.reference_only.crowd import Crowd

FATES = (Fate.KILLED, Fate.EQUIVALENT, Fate.SURVIVED, Fate.UNDECIDED)

Extend = Callable[[Sequence[Sequence[Cycle]]], Task]
"""Given more tests, it returns the task that has them too."""

_SMALL_CELLS = 400
"""A larger reference has a seeded sample of one batch of its mutants tried, and not of two."""
_CROWD_CELLS = 20_000
"""Of all the mutants that go to the prover."""
_FRUITLESS_PROOFS = 6
_SEARCHES = 4
_LIMITS = Limits(cpu_seconds=1)


def fates_of_mutants(task: Task, cells: int, extend: Extend | None = None) -> dict[str, int]:
    """How many meet each fate. `cells` is the reference's size."""
    return _Trials(task, cells, extend).run()


class _Trials:
    def __init__(self, task: Task, cells: int, extend: Extend | None) -> None:
        self._task, self._cells, self._extend = task, cells, extend
        mutants = [mutant for mutant in generate(task) if not may_hang(mutant)]
        most = BATCH if cells > _SMALL_CELLS else 2 * BATCH
        chosen = random.Random(task.seed).sample(mutants, min(len(mutants), most))
        self._sources = {mutant.name: mutant.source for mutant in chosen}
        texts = {name: linted(task, source, Limits()) for name, source in self._sources.items()}
        self._texts = {name: text for name, text in texts.items() if text}
        self._fates: dict[str, Fate] = {}
        """Of those that could be simulated."""

    def run(self) -> dict[str, int]:
        self._play([*self._texts])
        passing = self._having(Fate.UNDECIDED)
        # A mutant of an always block may be a latch, which one pass of every input can miss.
        if EVERY_INPUT in self._task.tests and "always" not in self._task.reference:
            self._fates |= dict.fromkeys(passing, Fate.EQUIVALENT)
        elif passing := passing[: min(BATCH, _CROWD_CELLS // (1 + self._cells))]:
            self._examine(passing)
        counts = Counter(self._fates.values())
        return {fate.value: counts[fate] for fate in FATES}

    def _examine(self, mutants: Sequence[str]) -> None:
        from tecpatl.reference_only.crowd import can_be_built, gather  # with numpy and wasmtime

        sources = {name: self._sources[name] for name in mutants}
        if crowd := gather(self._task, sources):
            self._prove(crowd, mutants)
            self._search(crowd, mutants)
        elif illegal := [n for n in mutants if not can_be_built(self._task, sources[n])]:
            for name in illegal:  # the synth gate rejects it, so it says nothing of the stimulus
                del self._fates[name]
            if rest := [name for name in mutants if name not in illegal]:
                self._examine(rest)

    def _prove(self, crowd: "Crowd", mutants: Sequence[str]) -> None:
        found: list[list[Cycle]] = []
        fruitless = 0
        for name in mutants:
            if not crowd.is_harmless(name) and fruitless < _FRUITLESS_PROOFS:
                if cycles := crowd.prove(name):
                    self._fates[name] = Fate.SURVIVED
                    found += [cycles] if cycles not in found else []
                fruitless += not (cycles or crowd.is_harmless(name))
            if crowd.is_harmless(name):
                self._fates[name] = Fate.EQUIVALENT
        self._try(found)

    def _search(self, crowd: "Crowd", mutants: Sequence[str]) -> None:
        """Until it finds nothing, or what it finds kills nothing in the simulator."""
        before: list[str] = []
        for _ in range(_SEARCHES if self._extend and self._task.clock else 0):
            left = [name for name in self._having(Fate.UNDECIDED) if name in mutants]
            if not left or left == before or not (cycles := crowd.search(self._task, left)):
                return
            self._try([cycles])
            before = left

    def _try(self, tests: Sequence[Sequence[Cycle]]) -> None:
        if tests and self._extend:
            self._task = self._extend(tests)
            self._play(self._having(Fate.UNDECIDED, Fate.SURVIVED))

    def _having(self, *fates: Fate) -> list[str]:
        return [name for name in self._texts if self._fates.get(name) in fates]

    def _play(self, names: Sequence[str], size: int = BATCH) -> None:
        """One mutant that hangs, or that Icarus refuses, spoils its batch. So that is split."""
        first_failures = stored_playback(self._task).first_failures
        for start in range(0, len(names), size):
            batch: Mapping[str, str] = {n: self._texts[n] for n in names[start : start + size]}
            failures = side_by_side(self._task, batch, first_failures, _LIMITS)
            for name, test in failures.items():
                self._fates[name] = Fate.KILLED if test else self._fates.get(name, Fate.UNDECIDED)
            if len(batch) > 1 and (lost := [name for name in batch if name not in failures]):
                self._play(lost, -(-len(lost) // 4))
