"""A miter as the search sees it: a graph that takes one cycle a step, and tapes that drive it.

A tape is an array of bytes with a column for each cycle. Each port has rows of its own, with its
lowest byte first. A state has one element, 0 or 1, for each power-up input and then each latch.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tecpatl.gates.formal.graph import FALSE, Builder, Graph
from tecpatl.gates.formal.miter import Miter, Stretch, Witness, free_inputs
from tecpatl.tools.memo import cached_property

Bytes = NDArray[np.uint8]

WRONG, LIVE, LEGAL, DONE = range(4)
"""The graph's outputs: an output differs; outputs are compared; no assumption is broken; a
checker has seen a transaction complete."""
EARLY, UNKNOWN = "(early)", "(unknown)"
"""Ports that the design does not have: the order within a cycle, and the value of each x."""


@dataclass(frozen=True)
class Port:
    name: str
    width: int
    first_row: int

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + (self.width + 7) // 8)

    def encoded(self, values: Iterable[int]) -> Bytes:
        """The port's rows of a tape. Bits beyond its width are dropped."""
        size, mask = (self.width + 7) // 8, (1 << self.width) - 1
        joined = b"".join((value & mask).to_bytes(size, "little") for value in values)
        return np.frombuffer(joined, np.uint8).reshape(-1, size).T

    def value(self, column: Bytes) -> int:
        return int.from_bytes(column[self.rows].tobytes(), "little") & (1 << self.width) - 1


@dataclass(frozen=True)
class Run:
    """Inputs from power-up on."""

    start: Bytes
    tape: Bytes


class Machine:
    def __init__(self, miter: Miter) -> None:
        self.miter = miter
        self.graph, self._miter_inputs = _by_cycle(miter).cone([WRONG, LIVE, LEGAL, DONE])
        power_up = {pin.index for pin in miter.pins["init"]}
        named = {pin.index: (pin.name, pin.bit) for pin in miter.pins["input"]}
        unknown = [i for i in self._miter_inputs if i not in power_up and i not in named]
        named |= {index: (UNKNOWN, bit) for bit, index in enumerate(unknown)}

        self._free = free_inputs(miter.task)
        widths = {f"free_{name}": width for name, width in self._free.items()}
        widths |= {"early": 1, UNKNOWN: len(unknown)}
        ports, self.rows = {}, 0
        for name, width in widths.items():
            shown = EARLY if name == "early" else name.removeprefix("free_")
            ports[name] = Port(shown, width, self.rows)
            self.rows = ports[name].rows.stop
        self.ports = {port.name: port for port in ports.values() if port.width}

        self.streamed: dict[int, int] = {}
        """For each input of the graph that a tape drives, the number of its bit in a column."""
        self.held: list[int] = []
        """The graph's other inputs. They matter at power-up only, and are part of a state."""
        for position, index in enumerate(self._miter_inputs):
            if index in power_up:
                self.held.append(position)
            else:
                name, bit = named[index]
                self.streamed[position] = 8 * ports[name].first_row + bit

    @cached_property
    def state_bits(self) -> int:
        return len(self.held) + len(self.graph.latches)

    def power_up(self, bits: Sequence[int]) -> Bytes:
        state = np.zeros(self.state_bits, np.uint8)
        state[: len(self.held)] = bits
        return state

    def tape_of(self, cycles: Sequence[Mapping[str, int]]) -> Bytes:
        tape = np.zeros((self.rows, len(cycles)), np.uint8)
        for name, port in self.ports.items():
            tape[port.rows] = port.encoded(cycle.get(name, 0) for cycle in cycles)
        return tape

    def run_of(self, steps: Sequence[str]) -> Run:
        """From the bits of the graph's inputs in each cycle."""
        bits = np.zeros((8 * self.rows, len(steps)), np.uint8)
        for position, number in self.streamed.items():
            bits[number] = [int(step[position]) for step in steps]
        start = self.power_up([int(steps[0][position]) for position in self.held])
        return Run(start, np.packbits(bits, axis=0, bitorder="little"))

    def run_of_miter(self, steps: Sequence[str]) -> Run:
        """From the bits of the miter's inputs in each of its steps."""
        cycles = steps[:: self.miter.steps_per_cycle]
        return self.run_of(["".join(step[i] for i in self._miter_inputs) for step in cycles])

    def steps_of(self, run: Run) -> list[dict[int, int]]:
        """The miter's inputs in each cycle, by number. Those that do not matter are left out."""
        inputs = self._miter_inputs
        held = dict(zip((inputs[at] for at in self.held), run.start.tolist(), strict=False))
        columns = np.unpackbits(run.tape, axis=0, bitorder="little").T.tolist()
        return [held | {inputs[at]: bits[n] for at, n in self.streamed.items()} for bits in columns]

    def witness(self, run: Run) -> Witness:
        task, tape = self.miter.task, run.tape.copy()
        interface = task.interface
        for reset in interface.resets:
            tape[self.ports[reset.port].rows, : interface.reset_cycles] = reset.active
        if interface.has_several_clocks:  # as in miter.v.j2
            for clock in interface.clocks:
                tape[self.ports[clock].rows, : interface.reset_cycles] = 1
            for reset in interface.resets:
                row = tape[self.ports[reset.port].first_row]
                row[np.logical_or.accumulate(row & 1 != reset.active)] = 1 - reset.active
        tape[self.ports[EARLY].rows, 0] = 0
        tape = tape[: self.ports[EARLY].rows.stop]
        starts = [0, *(1 + np.flatnonzero((tape[:, 1:] != tape[:, :-1]).any(axis=0))).tolist()]
        ports = [self.ports[name] for name in self._free]
        stretches = tuple(
            Stretch(
                {port.name: port.value(tape[:, start]) for port in ports},
                stop - start,
                early=bool(self.ports[EARLY].value(tape[:, start])),
            )
            for start, stop in zip(starts, [*starts[1:], tape.shape[1]], strict=True)
        )
        held = (self._miter_inputs[position] for position in self.held)
        return Witness(
            self.miter.power_up(dict(zip(held, run.start.tolist(), strict=False))), stretches
        )


def _by_cycle(miter: Miter) -> Graph:
    """The steps of a cycle in one. An x keeps its value through them."""
    graph = miter.graph
    builder = Builder(graph.inputs, len(graph.latches))
    inputs = range(2, 2 * (1 + graph.inputs), 2)
    latches = list(range(2 * (1 + graph.inputs), 2 * graph.first_gate, 2))
    for pin in miter.pins["latch"]:
        if pin.name == "phase":  # every cycle finds it as it was at power-up
            latches[pin.index] = FALSE
    wrong, live, illegal, done = [], [], [], []
    for _ in range(miter.steps_per_cycle):
        latches, outputs = builder.step(graph, inputs, latches)
        wrong += [outputs[bit] for bit in miter.wrong_bits]
        live += [outputs[bit] for bit in miter.outputs("live")]
        illegal += [outputs[bit] for bit in miter.outputs("illegal")]
        done += [outputs[bit] for bit in miter.outputs("done")]
    legal = builder.any_of(illegal) ^ 1
    verdicts = [builder.any_of(wrong), builder.both(builder.any_of(live), legal), legal]
    return builder.graph(latches, [*verdicts, builder.any_of(done)])
