"""Make a counterexample short and quiet, so that what is left of it is what matters."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tecpatl.gates.formal.lanes import LANES, MOST_CYCLES, Lanes
from tecpatl.gates.formal.machine import WRONG, Bytes, Machine, Port, Run

WORK = 1_500_000_000
"""In the search's unit. The first two rounds of edits are begun whatever they cost."""
_WORK_PER_TAPE = 20_000
_MOST_BYTES = 1 << 27
"""Of tapes that are tried at once."""
_FRUITLESS_ROUNDS = 3
_MARGINS = (4, 64, 1024)


@dataclass(frozen=True, eq=False)
class Edit:
    """Overwrite these rows in these cycles, or with no rows, cut the cycles out."""

    cycles: slice
    rows: slice | None = None
    value: Bytes | int = 0


def shortened(machine: Machine, run: Run) -> Run:
    """A run that is wrong in its last cycle only, and breaks no assumption."""
    shortener = _Shortener(machine, run)
    if not shortener.trim():
        return run  # the prover has let an x change within a cycle, which the lanes cannot
    shortener.keep_harmless(shortener.tails())
    shortener.keep_harmless(shortener.steady_ports() + shortener.steady_middles())
    for edits, share in ((shortener.cuts, 0.5), (shortener.holds, 0.7)):
        fruitless = 0
        while fruitless < _FRUITLESS_ROUNDS and shortener.work < share * WORK:
            fruitless = 0 if shortener.keep_harmless(edits()) else fruitless + 1
    for edits in (
        shortener.steady_ports,
        shortener.no_changes,
        shortener.cuts,
        shortener.zeros,
        shortener.no_changes,
    ):
        if shortener.work < WORK:
            shortener.keep_harmless(edits())
    return Run(run.start, shortener.tape)


class _Shortener:
    def __init__(self, machine: Machine, run: Run) -> None:
        self.tape, self.work = run.tape, 0
        self._machine, self._start = machine, run.start
        self._lanes = Lanes(machine)
        self._lanes.watch([machine.graph.outputs[WRONG]])
        self._rng = random.Random(0)
        interface = machine.miter.task.interface
        self._after_reset = interface.reset_cycles
        self._quiet = dict.fromkeys(machine.ports.values(), 0)
        for reset in interface.resets:
            self._quiet[machine.ports[reset.port]] = 1 - reset.active

    def tails(self) -> list[Edit]:
        """Go from reset straight to the last 1, 2, 4 or more cycles."""
        cycles = self.tape.shape[1]
        powers = range(max(0, cycles - self._after_reset - 1).bit_length())
        return [Edit(slice(self._after_reset, cycles - (1 << power))) for power in powers]

    def steady_ports(self) -> list[Edit]:
        """Each port holds one value throughout: 0, or the one that it ends with, or all ones."""
        whole = slice(None)
        return [
            *(Edit(whole, port.rows, quiet) for port, quiet in self._quiet.items()),
            *(
                Edit(whole, port.rows, port.encoded([-1]))
                for port in self._restless()
                if port.width == 1
            ),
            *(Edit(whole, port.rows, self.tape[port.rows, -1:]) for port in self._restless()),
        ]

    def steady_middles(self) -> list[Edit]:
        """In a long wait, each port is steady but for a start and an end."""
        return [
            Edit(slice(margin, -margin // 4), port.rows, value)
            for margin in _MARGINS
            if 4 * margin < self.tape.shape[1]
            for port in self._restless()
            for value in (self._quiet[port], self.tape[port.rows, margin, None])
        ]

    def cuts(self) -> list[Edit]:
        spans = list(self._spans())
        spans += [slice(self._after_reset, span.stop) for span in spans[: len(spans) // 8]]
        spans = spans[-LANES:]
        return [Edit(span) for span in sorted(spans, key=lambda span: span.start - span.stop)]

    def holds(self) -> list[Edit]:
        ports = self._restless()
        edits = []
        for span in sorted(self._spans(), key=lambda span: span.start - span.stop) if ports else ():
            rows = self._rng.choice(ports).rows
            source = self._rng.choice((max(0, span.start - 1), span.stop))
            edits.append(Edit(span, rows, self.tape[rows, source, None]))
        return edits

    def no_changes(self) -> list[Edit]:
        """Leave out each change of each port, or make it sooner."""
        return [
            Edit(span, port.rows, self.tape[port.rows, source, None])
            for port in self._restless()
            for span in self._steady_spans(port.rows)
            for source in (span.start - 1, span.stop)
            if 0 <= source < self.tape.shape[1]
        ]

    def zeros(self) -> list[Edit]:
        return [
            Edit(span, port.rows, quiet)
            for port, quiet in self._quiet.items()
            for span in self._steady_spans(port.rows)
            if port.value(self.tape[:, span.start]) != quiet
        ]

    def keep_harmless(self, edits: Sequence[Edit]) -> bool:
        """Make as many of the edits as leave the run wrong, the first by preference."""
        before = self._size(self.tape)
        tape, kept = self.tape, np.ones(self.tape.shape[1], bool)
        count = max(2, min(LANES, _MOST_BYTES // tape.size))
        for first in range(0, len(edits), count):
            group = edits[first : first + count]
            alone = [_edited(tape, kept, edit) for edit in group]
            size = self._size(tape[:, kept])
            fates = self._are_wrong([t[:, k] for t, k in alone])
            pending = [edit for edit, wrong in zip(group, fates, strict=True) if wrong]
            # Each is harmless alone. Lane k makes the first k of them, to see how many agree.
            while pending:
                steps = [(tape, kept)]
                for edit in pending:
                    step = _edited(*steps[-1], edit)
                    smaller = self._size(step[0][:, step[1]])
                    steps.append(step if smaller < size else steps[-1])
                    size = min(size, smaller)
                fates = self._are_wrong([t[:, k] for t, k in steps[1:]])
                made = [*fates, False].index(False)
                tape, kept = steps[made]
                size = self._size(tape[:, kept])
                pending = pending[made + 1 :] if self.work < WORK else []
            if self.work >= WORK:
                break
        self.tape = tape[:, kept]
        self.trim()
        return self._size(self.tape) < before

    def trim(self) -> bool:
        """Drop the cycles that were skipped as illegal, and those after the first wrong one."""
        lanes, legal = self._lanes, []
        lanes.load([self._start])
        for first in range(0, self.tape.shape[1], MOST_CYCLES):
            piece = self.tape[:, first : first + MOST_CYCLES]
            wrong = next(lanes.play([piece], piece.shape[1]), None)
            legal.append(lanes.legal(0, piece.shape[1] if wrong is None else wrong + 1))
            self._count(piece.shape[1], 1)
            if wrong is not None:
                self.tape = self.tape[:, np.flatnonzero(np.concatenate(legal))]
                return True
        return False

    def _are_wrong(self, tapes: Sequence[Bytes]) -> list[bool]:
        lanes, wrong = self._lanes, [False] * len(tapes)
        lanes.load([self._start] * len(tapes))
        longest = max(tape.shape[1] for tape in tapes)
        for first in range(0, longest, MOST_CYCLES):
            cycles = min(MOST_CYCLES, longest - first)
            pieces = np.zeros((len(tapes), self._machine.rows, cycles), np.uint8)
            for piece, tape in zip(pieces, tapes, strict=True):
                part = tape[:, first : first + cycles]
                piece[:, : part.shape[1]] = part
            for cycle in lanes.play(list(pieces), cycles):
                for lane in np.flatnonzero(lanes.hits()[1][0]).tolist():
                    wrong[lane] = first + cycle < tapes[lane].shape[1]
                    lanes.retire(lane)
            self._count(cycles, len(tapes))
        return wrong

    def _count(self, cycles: int, tapes: int) -> None:
        machine = self._machine
        per_cycle = len(machine.graph.gates) + 30 * len(machine.streamed) + 8 * tapes * machine.rows
        self.work += cycles * per_cycle + 4 * tapes * _WORK_PER_TAPE

    def _size(self, tape: Bytes) -> tuple[int, int, int]:
        changes = np.count_nonzero(tape[:, 1:] != tape[:, :-1])
        quiet = np.concatenate([port.encoded([v]) for port, v in self._quiet.items()])
        return tape.shape[1], int(changes), int(np.count_nonzero(tape != quiet))

    def _restless(self) -> list[Port]:
        return [p for p in self._quiet if (self.tape[p.rows] != self.tape[p.rows, :1]).any()]

    def _steady_spans(self, rows: slice) -> list[slice]:
        values = self.tape[rows]
        changes = (1 + np.flatnonzero((values[:, 1:] != values[:, :-1]).any(axis=0))).tolist()
        return [
            slice(*ends) for ends in zip([0, *changes], [*changes, values.shape[1]], strict=True)
        ]

    def _spans(self) -> Iterator[slice]:
        """Random stretches of every size, none with the last cycle."""
        rng, cycles = self._rng, self.tape.shape[1] - 1
        affordable = WORK // (256 * self.tape.size)
        for _ in range(min(LANES, 4 + affordable) if cycles else 0):
            length = min(cycles, rng.randint(1, 1 << rng.randrange(cycles.bit_length() + 1)))
            start = rng.randint(0, cycles - length)
            yield slice(start, start + length)


def _edited(tape: Bytes, kept: NDArray[np.bool_], edit: Edit) -> tuple[Bytes, NDArray[np.bool_]]:
    """Cuts are only marked, so that the cycles keep their numbers for the next edit."""
    if edit.rows is None:
        kept = kept.copy()
        kept[edit.cycles] = False
    else:
        tape = tape.copy()
        tape[edit.rows, edit.cycles] = edit.value
    return tape, kept
