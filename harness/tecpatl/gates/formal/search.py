"""Look for a difference by simulating millions of cycles, steered towards what is rarely seen.

A rare bug hides behind a condition, and each part of that condition is a gate of the miter. So the
search watches the gates that have seldom taken one of their values, and keeps each state in which
one does: a landmark. Later tapes go on from landmarks, and so do short bounded proofs, which find
the one value in billions that simulation never would.

It is bounded by work and not by time, and is seeded, so it does the same on every machine.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tecpatl.errors import HarnessError
from tecpatl.gates.circuit import Circuit
from tecpatl.gates.formal.engines import Engine, ask
from tecpatl.gates.formal.graph import FALSE, TRUE, Builder, Graph
from tecpatl.gates.formal.landmarks import SELDOM, Landmark, Landmarks
from tecpatl.gates.formal.lanes import LANES, MOST_CYCLES, Lanes
from tecpatl.gates.formal.machine import DONE, LIVE, WRONG, Bytes, Machine, Run
from tecpatl.gates.formal.stimulus import Stimulus
from tecpatl.gates.job import Job
from tecpatl.gates.sim import simulate_reference
from tecpatl.tools.deadline import check_deadline

WORK = 4_000_000_000
"""For each unit of effort. One gate in one cycle of all the lanes is 1, and about a nanosecond."""
_WORK_PER_TAPE = 120_000
_WORK_PER_INPUT_BIT = 30
_WORK_PER_LANDMARK = 100_000
_WORK_PER_PROOF = 30_000_000
_WORK_PER_PROVEN_GATE = 15_000

_EXPLORING, _ENDURING, _SOLVING = 5, 2, 3
"""How the work is divided."""
_COUNTING = 24
"""The share of the long runs instead, while a counter in them keeps reaching new values."""
_STREAMING = 2
"""The share of fresh data, where a checker counts transactions."""
_STREAM_BATCHES = 8
"""After so many, the lanes of fresh data power up again, so that a counterexample stays short."""
_BATCH_CYCLES = (64, 64, 128, 256, 256, 512, 1024, MOST_CYCLES)
_SHORTEST_LONG_RUN = 4 * MOST_CYCLES
_LONGEST_RUN = 2048 * MOST_CYCLES
"""The simulator must replay it."""
_GOALS = 8
_NEARBY = Engine("bmc3 -F 16 -C 300")


class Search:
    def __init__(self, job: Job, machine: Machine, circuits: Iterable[Circuit]) -> None:
        """The constants in `circuits` are values worth trying."""
        self.cycles = 0
        """Simulated so far, in all lanes together."""
        self.transactions = 0
        """Completed on fresh data. The other tapes repeat themselves, so theirs do not count."""
        self._streams: list[Landmark] = []
        self._machine, self._limits = machine, job.limits
        self._rng = random.Random(job.task.seed)
        self._lanes = Lanes(machine)
        constants = {value for circuit in circuits for value in circuit.compared_constants()}
        self._stimulus = Stimulus(machine, _recordings(job, machine), constants, self._rng)
        self._landmarks = Landmarks(machine.graph, self._rng)
        graph = machine.graph
        self._work_per_cycle = 20 + len(graph.gates) + 2 * len(graph.latches) + graph.inputs
        self._spent = dict.fromkeys((self._explore, self._endure, self._solve, self._stream), 0)
        self._work = self._work_allowed = self._batches = self._solves = 0
        self._solved: set[Landmark] = set()
        self._endurance = _SHORTEST_LONG_RUN
        self._counting: list[Landmark] = []
        """Where the last long run ended, if it saw something new."""

    def runs(self, effort: float) -> Iterator[Run]:
        """Runs that end with a wrong output, until `effort` has been spent since the start."""
        self._work_allowed = int(effort * WORK)
        while (before := self._work) < self._work_allowed:
            check_deadline()
            shares = {self._explore: _EXPLORING}
            if self._batches >= 2 * SELDOM and self._landmarks:
                shares[self._endure] = _COUNTING if self._counting else _ENDURING
                shares[self._solve] = _SOLVING
            if self._batches >= 2 * SELDOM and self._machine.graph.outputs[DONE] != FALSE:
                shares[self._stream] = _STREAMING
            method = min(shares, key=lambda method: self._spent[method] / shares[method])
            found = method()
            self._spent[method] += self._work - before
            if found:
                yield found

    def runs_until(self, transactions: int) -> Iterator[Run]:
        """Runs that end with a wrong output, until so many transactions have been completed."""
        barren = 0
        while (before := self.transactions) < transactions:
            check_deadline()
            if found := self._stream():
                yield found
            barren = 0 if found or self.transactions > before else barren + 1
            if barren > _STREAM_BATCHES:
                raise HarnessError(
                    f"The checker.v of {self._machine.miter.task.name} sees no transaction "
                    "complete on random inputs, and no rule broken."
                )

    def _stream(self) -> Run | None:
        """Fresh data at a high rate, for a fault that few values show."""
        starts = self._streams or [self._power_up() for _ in range(LANES)]
        tapes = [self._stimulus.fresh(MOST_CYCLES) for _ in starts]
        before, self._streams = self._lanes.transactions, []
        found = self._play(starts, tapes, MOST_CYCLES)
        self.transactions += self._lanes.transactions - before
        if not found and starts[0].depth < (_STREAM_BATCHES - 1) * MOST_CYCLES:
            self._streams = self._ends(starts, tapes, MOST_CYCLES)
        return found

    def _ends(
        self, starts: Sequence[Landmark], tapes: Sequence[Bytes], cycles: int
    ) -> list[Landmark]:
        """Where the last batch left each lane."""
        return [
            start.after(tape, cycles, self._lanes.state(lane))
            for lane, (start, tape) in enumerate(zip(starts, tapes, strict=True))
        ]

    def _explore(self) -> Run | None:
        """Short tapes, most of them from landmarks."""
        cycles = self._rng.choice(_BATCH_CYCLES)
        starts = self._landmarks.choose(LANES * 7 // 8)
        starts += [self._power_up() for _ in range(LANES - len(starts))]
        lanes = [self._near(start, cycles) for start in starts]
        return self._play([start for start, _ in lanes], [tape for _, tape in lanes], cycles)

    def _near(self, landmark: Landmark, cycles: int) -> tuple[Landmark, Bytes]:
        """A start and a tape: on from the landmark, or to it again in other circumstances."""
        stimulus, move = self._stimulus, self._rng.random()
        if move < 0.15:
            return landmark, stimulus.habitual(cycles)
        if move < 0.25:
            return landmark, stimulus.steady(landmark.tape, landmark.position, cycles)
        start, way = landmark.way(cycles - 16 if move < 0.6 else -1)
        onward = stimulus.varied(landmark.tape, landmark.position, cycles - way.shape[1])
        if start is landmark:
            return start, onward
        if landmark.position < landmark.tape.shape[1]:  # the cycle in which it was rare
            onward[:, 0] = landmark.tape[:, landmark.position]
        return start, stimulus.perturbed(np.concatenate([way, onward], axis=1))

    def _endure(self) -> Run | None:
        """A long run with no reset, for whatever counts slowly.

        A counter sets a new bit each time that the run doubles. While one does, the run goes on.
        """
        if starts := self._counting:
            tapes = [start.tape for start in starts]
            cycles = max(start.depth for start in starts)
        else:
            starts = self._landmarks.choose(LANES, deep=True)
            tapes = [self._enduring_tape(start) for start in starts]
            cycles, self._endurance = self._endurance, 3 * self._endurance
        room = _LONGEST_RUN - max(start.depth for start in starts)
        affordable = (self._work_allowed - self._work) // self._work_per_cycle
        rounds = max(1, min(cycles, room, affordable) // MOST_CYCLES)
        known, self._counting = len(self._landmarks), []
        if found := self._play(starts, tapes, rounds * MOST_CYCLES):
            return found
        if (len(self._landmarks) > known or affordable < cycles) and cycles < room:
            self._counting = self._ends(starts, tapes, rounds * MOST_CYCLES)
        return None

    def _enduring_tape(self, start: Landmark) -> Bytes:
        stimulus, move = self._stimulus, self._rng.random()
        if move < 0.15:
            return stimulus.habitual(MOST_CYCLES)
        follow = stimulus.varied if move < 0.3 else stimulus.steady
        return stimulus.without_reset(follow(start.tape, start.position, MOST_CYCLES))

    def _solve(self) -> Run | None:
        """Ask a SAT solver for a few cycles from a landmark to a difference.

        Every other time, it asks instead for a value that some gate has never had: a new landmark.
        """
        machine, landmarks = self._machine, self._landmarks
        self._work += _WORK_PER_PROOF + _WORK_PER_PROVEN_GATE * len(machine.graph.gates)
        self._solves += 1
        if self._solves % 2:
            starts = [landmarks.newest, *landmarks.choose(16)]
            goals = [machine.graph.outputs[WRONG]]
            start = next((start for start in starts if start not in self._solved), starts[-1])
            self._solved.add(start)
        else:
            goals, start = landmarks.goals(_GOALS)
        answer = ask(_from_state(machine, start.state, goals), _NEARBY, self._limits)
        if not answer.witness:
            return None
        tape = machine.run_of(answer.witness).tape
        return self._play([start], [tape], tape.shape[1])

    def _play(self, starts: Sequence[Landmark], tapes: Sequence[Bytes], cycles: int) -> Run | None:
        """A batch: a tape in each lane. It ends early if an output is wrong."""
        lanes, machine = self._lanes, self._machine
        self._batches += 1
        self._work += len(tapes) * _WORK_PER_TAPE
        self._work += tapes[0].shape[1] * len(machine.streamed) * _WORK_PER_INPUT_BIT
        watched = np.append(machine.graph.outputs[WRONG], self._landmarks.rare_literals())
        lanes.load([start.state for start in starts])
        lanes.watch(watched)
        for cycle in lanes.play(tapes, cycles):
            self._work += _WORK_PER_LANDMARK
            places, in_lanes = lanes.hits()
            chosen = self._one_lane_each(in_lanes)
            if places[0] == 0:
                self._count(len(starts), cycle + 1, len(watched))
                lane = chosen[0]
                return starts[lane].after(tapes[lane], cycle + 1, lanes.state(lane)).run()
            here = {n: starts[n].after(tapes[n], cycle, lanes.state(n)) for n in set(chosen)}
            for literal, lane in zip(watched[places].tolist(), chosen, strict=True):
                self._landmarks.add(literal, here[lane], self._batches)
            watched = np.delete(watched, places)
            lanes.watch(watched)
        self._count(len(starts), cycles, len(watched))
        return None

    def _one_lane_each(self, in_lanes: Bytes) -> list[int]:
        """For each row, the first lane that is 1, counting round from a random one."""
        first = self._rng.randrange(LANES)
        return [*map(int, (np.roll(in_lanes, -first, axis=1).argmax(axis=1) + first) % LANES)]

    def _count(self, lanes: int, cycles: int, watched: int) -> None:
        self.cycles += lanes * cycles
        self._work += cycles * (self._work_per_cycle + watched // 2)

    def _power_up(self) -> Landmark:
        bits = [byte & 1 for byte in self._rng.randbytes(len(self._machine.held))]
        return Landmark(self._machine.power_up(bits), self._stimulus.recorded())


def _recordings(job: Job, machine: Machine) -> list[Bytes]:
    """The inputs of each test. Another suite's testbench is not recorded."""
    tests = {} if job.task.kind.bench else simulate_reference(job.task, job.limits).recording
    return [
        machine.tape_of([{n: int(bits, 2) for n, bits in row.inputs.items()} for row in rows])
        for rows in tests.values()
        if rows
    ]


def _from_state(machine: Machine, state: Bytes, goals: Sequence[int]) -> Graph:
    """The miter as if it began in this state. Its output says that one of the goals is 1."""
    graph, held = machine.graph, len(machine.held)
    graph = replace(graph, outputs=(graph.outputs[LIVE], *goals))
    inputs = list(range(2, 2 * (1 + graph.inputs), 2))
    for position, bit in zip(machine.held, state[:held].tolist(), strict=True):
        inputs[position] = TRUE if bit else FALSE
    # ABC's latches start at 0, so one that is 1 is kept inverted.
    ones = state[held:].tolist()
    latches = [2 * (1 + graph.inputs + number) + one for number, one in enumerate(ones)]
    builder = Builder(graph.inputs, len(latches))
    following, (live, *met) = builder.step(graph, inputs, latches)
    return builder.graph(
        [literal ^ one for literal, one in zip(following, ones, strict=True)],
        [builder.both(live, builder.any_of(met))],
    )
