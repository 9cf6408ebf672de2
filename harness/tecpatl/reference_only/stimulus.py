"""The inputs of a reference-only task's tests, and what its reference makes of them."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from tecpatl.gates.formal.replay import simulated_text
from tecpatl.gates.job import Job
from tecpatl.gates.simulator.playback import Playback
from tecpatl.gates.simulator.testbench import Simulation
from tecpatl.importers.draft import Broken
from tecpatl.tasks.stimulus import Recording, as_text
from tecpatl.tasks.task import FULL, Task
from tecpatl.testbench.table import Bits, Row
from tecpatl.tools.limits import Limits

Cycle = Mapping[str, int]
Tests = Mapping[str, Sequence[Cycle]]
"""By name: every driven input in each cycle, the reset at its start included."""

EVERY_INPUT = "every_input"
"""The test of a combinational task that has no more input bits than `_EXHAUSTIVE_BITS`."""
_EXHAUSTIVE_BITS = 9
_CYCLES = 48
_LONG_CYCLES = 280
"""A byte can count all the way round in them."""
_CHANGE_RATES = (1, 1, 0.5, 0.1)
_DENSITIES = (0.02, 0.1, 0.5, 0.9, 0.98)


def first_tests(task: Task, constants: Iterable[int]) -> dict[str, list[Cycle]]:
    """Random ones, from the task's seed. `constants` are values worth trying."""
    rng = random.Random(task.seed)
    ports = {n: w for n, w in task.interface.driven_inputs.items() if n not in _resetting(task)}
    if task.clock is None and sum(ports.values()) <= _EXHAUSTIVE_BITS:
        values = product(*(range(1 << width) for width in ports.values()))
        cycles: list[Cycle] = [dict(zip(ports, each, strict=True)) for each in values]
        # A design that holds its last output is right by luck in some orders.
        orders = range(max(1, 2 * _CYCLES // len(cycles)))[:4]
        return {EVERY_INPUT: [cycle for _ in orders for cycle in rng.sample(cycles, len(cycles))]}
    near = sorted({value + step for value in constants for step in (-1, 0, 1)})

    def corner(width: int) -> int:
        top, bit = 1 << width - 1, 1 << rng.randrange(width)
        pool = near if near and rng.random() < 0.4 else (0, 1, -1, -2, top, top - 1, bit, ~bit)
        return rng.choice(pool) % (1 << width)

    def habit(width: int, length: int) -> Iterator[int]:
        """A control bit is mostly at one level. Data may stand still for a while."""
        density, rate = rng.choice(_DENSITIES), rng.choice(_CHANGE_RATES)
        value = rng.getrandbits(width)
        for _ in range(length):
            if width == 1:
                value = int(rng.random() < density)
            elif rng.random() < rate:
                value = corner(width) if rng.random() < 0.3 else rng.getrandbits(width)
            yield value

    def stretches(*lengths: int) -> list[Cycle]:
        habits = [{n: habit(w, length) for n, w in ports.items()} for length in lengths]
        pairs = zip(habits, lengths, strict=True)
        return [{n: next(each[n]) for n in ports} for each, length in pairs for _ in range(length)]

    count = _CYCLES if task.clock else 2 * _CYCLES
    tests: dict[str, list[Cycle]] = {
        "random": [{n: rng.getrandbits(w) for n, w in ports.items()} for _ in range(count)],
        "corners": [{n: corner(w) for n, w in ports.items()} for _ in range(count)],
    }
    if task.clock:
        tests["bursts"] = stretches(*[20] * 6)
        if task.reset:
            tests["resets"] = [
                {**cycle, **(_resetting(task) if number % 12 == 11 else {})}
                for number, cycle in enumerate(stretches(*[14] * 4))
            ]
        tests["long_run"] = stretches(_LONG_CYCLES)
    return {name: after_reset(task, cycles) for name, cycles in tests.items()}


def after_reset(task: Task, cycles: Iterable[Cycle]) -> list[Cycle]:
    """With the reset in front. An input that a cycle leaves out is 0, or else does not reset."""
    resetting = _resetting(task)
    idle = dict.fromkeys(task.interface.driven_inputs, 0)
    idle |= {port: 1 - active for port, active in resetting.items()}
    return [{**idle, **each} for each in [*[resetting] * task.interface.reset_cycles, *cycles]]


def _resetting(task: Task) -> dict[str, int]:
    return {reset.port: reset.active for reset in task.interface.resets}


def record(task: Task, tests: Tests) -> Recording:
    """The reference's outputs, x included, from the last edge of each test's reset on."""
    widths = task.interface.driven_inputs
    inputs = {
        test: tuple(
            Row(number, {n: f"{cycle[n]:0{w}b}" for n, w in widths.items()}, {}, {})
            for number, cycle in enumerate(cycles, 1)
        )
        for test, cycles in tests.items()
    }
    checks = {test: ((),) * len(rows) for test, rows in inputs.items()}
    unchecked = Simulation((), 0.0, recording=inputs, checks=checks)
    verilog = simulated_text(Job(task, task.reference, FULL, Limits()))
    playback = Playback(replace(task, tests=(*tests,)), unchecked)
    if not (seen := verilog and playback.record(verilog, Limits())):
        raise Broken("Icarus cannot simulate its reference to the end")
    last = task.interface.reset_cycles
    return {
        test: tuple(
            Row(
                row.cycle,
                row.inputs,
                row.before if row.cycle > last else {},
                row.after if task.clock and row.cycle >= last else {},
            )
            for row in rows
        )
        for test, rows in seen.items()
    }


def stored_form(task: Task, recording: Recording) -> str:
    """An output is not checked while any bit of it is unknown."""

    def known(outputs: Bits) -> Bits:
        return {name: bits for name, bits in outputs.items() if not bits.strip("01")}

    checked = {
        test: tuple(Row(r.cycle, r.inputs, known(r.before), known(r.after)) for r in rows)
        for test, rows in recording.items()
    }
    return as_text(checked, task.interface)


def inputs_of(recording: Recording) -> Tests:
    return {
        test: [{name: int(bits, 2) for name, bits in row.inputs.items()} for row in rows]
        for test, rows in recording.items()
    }
