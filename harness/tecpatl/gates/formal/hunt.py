"""Share the work on a miter between the prover and the search, the cheapest first."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tecpatl.gates.circuit import Circuit
from tecpatl.gates.formal.engines import Engine
from tecpatl.gates.formal.miter import Miter, Witness
from tecpatl.gates.formal.prover import DEEP, SHALLOW, Prover, Steps
from tecpatl.gates.job import Job
from tecpatl.gates.memories import MODELLED_WORDS
from tecpatl.gates.result import Proof
from tecpatl.tools.memo import cached_property

if TYPE_CHECKING:
    from tecpatl.gates.formal.machine import Machine, Run
    from tecpatl.gates.formal.search import Search

FIRST_LOOK = 0.08
"""The share of one effort's search that comes before any engine but the sweep and `SHALLOW`."""
QUICK_SECONDS, PATIENT_SECONDS = 1.5, 2.0
"""For the engines: before the rest of the search; and after it, for each unit of effort."""


class Hunt:
    def __init__(
        self, job: Job, miter: Miter, circuits: Sequence[Circuit], first: Engine = SHALLOW
    ) -> None:
        """`circuits` are the design and the reference."""
        self._job, self._miter, self._circuits = job, miter, circuits
        self._prover = Prover(miter, job.limits)
        self._first, self._is_refuted = first, False

    def counterexamples(self) -> Iterator["Run"]:
        """Until the miter is proven, or the work is done."""
        prover, effort = self._prover, self._job.limits.proof_effort
        for stage in (
            partial(self._prove, prover.bounded, self._first, effort),
            partial(self._search_until, FIRST_LOOK),
            partial(self._prove, prover.bit_by_bit, 1, QUICK_SECONDS),
            partial(self._search_until, 1),
            partial(self._prove, prover.bounded, DEEP, 1),
            partial(self._prove, prover.bit_by_bit, effort, effort * PATIENT_SECONDS),
            partial(self._search_until, effort),
            partial(self._prove, prover.bounded, DEEP, effort),
            self._search_at_volume,
        ):
            if prover.open_outputs:
                yield from stage()
        if not (self._miter.is_exact or prover.open_outputs):
            yield from self._search_until(FIRST_LOOK)  # or it could claim nothing at all

    def witnesses(self, run: "Run") -> Iterator[Witness]:
        """The run made short; and as it was, in case that rests on an x and this does not."""
        from tecpatl.gates.formal.shorten import shortened

        yield self._machine.witness(shortened(self._machine, run))
        yield self._machine.witness(run)

    def steps(self, run: "Run") -> list[dict[int, int]]:
        """The miter's inputs in each cycle of a run. One that the search found is made short."""
        from tecpatl.gates.formal.shorten import shortened

        return self._machine.steps_of(run if self._is_refuted else shortened(self._machine, run))

    @property
    def proof(self) -> Proof:
        """What stands, if there was no counterexample."""
        prover = self._prover
        if not self._miter.is_exact:
            return Proof(
                "undecided",
                open_outputs=tuple(dict.fromkeys(self._miter.wrong_bits.values())),
                searched_cycles=self._search.cycles,
                memory_words=MODELLED_WORDS,
            )
        if not prover.open_outputs:
            return Proof("proven")
        return Proof(
            "undecided",
            prover.depth,
            prover.open_outputs,
            searched_cycles=self._search.cycles,
            transactions=self._search.transactions or None,
        )

    def _prove(self, attempt: Callable[..., Steps], *arguments: object) -> Iterator["Run"]:
        # Asked again, the prover would only find the same.
        if not self._is_refuted and (steps := attempt(*arguments)):
            self._is_refuted = True
            yield self._machine.run_of_miter(steps)

    def _search_until(self, effort: float) -> Iterator["Run"]:
        return self._search.runs(effort)

    def _search_at_volume(self) -> Iterator["Run"]:
        return self._search.runs_until(self._miter.task.formal.transactions)

    # Most designs are proven by the sweep, and so never pay for importing numpy and wasmtime.
    @cached_property
    def _machine(self) -> "Machine":
        from tecpatl.gates.formal.machine import Machine

        return Machine(self._miter)

    @cached_property
    def _search(self) -> "Search":
        from tecpatl.gates.formal.search import Search

        return Search(self._job, self._machine, self._circuits)
