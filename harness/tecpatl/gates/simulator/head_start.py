"""Spare cocotb the tests that a design goes through exactly as the reference did.

A test that reads outputs cannot be played back for a verdict. But to a design whose every output
is the reference's, bit for bit, it does what it did to the reference, and passes it. So the
recording is played to the design, and cocotb takes over at the first test in which an output
differs. The design then holds all that the earlier tests left in it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from tecpatl.gates.result import TestResult
from tecpatl.gates.simulator.icarus import compile_design
from tecpatl.gates.simulator.playback import keeps_to_the_bench
from tecpatl.gates.simulator.testbench import Simulation, Takeover, run_cocotb
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.testbench.table import Row, is_early
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import run, scratch_folder

_REPORT = re.compile(r"^design (\d+) follows (\d+) tests\n", re.M)
_CYCLE_NS, _BETWEEN_TESTS_NS = 20, 1


def can_give_a_head_start(task: Task, reference: Simulation) -> bool:
    return (
        tuple(reference.samples) == tuple(test.name for test in reference.tests) == task.tests
        and task.clock is not None
        # A test that catches a failure can leave a cycle with no edge.
        and all(len(reference.samples[t]) == len(reference.recording[t]) for t in task.tests)
        and keeps_to_the_bench(task)
    )


class HeadStart:
    def __init__(self, task: Task, reference: Simulation) -> None:
        """Only where `can_give_a_head_start`."""
        self._task, self._reference = task, reference
        self._inputs = task.interface.driven_inputs
        self._ends = list(accumulate((len(reference.samples[t]) for t in task.tests), initial=0))
        self._words = [
            "".join(map(self._word, reference.recording[t], reference.samples[t]))
            for t in task.tests
        ]

    def _word(self, row: Row, samples: str) -> str:
        """A cycle's line, as the player unpacks it."""
        inputs = "".join(row.inputs[name] for name in self._inputs)
        return f"{is_early(row.cycle):d}{inputs}{samples}\n"

    def tests_followed(
        self, verilog: str, modules: Sequence[str], limits: Limits
    ) -> dict[str, int]:
        """For each of many top modules that got to an end: how many tests it starts as recorded."""
        with scratch_folder() as folder:
            if not self._compile(folder, verilog, modules, len(self._task.tests), limits):
                return {}
            longer = limits.times(self._task.sim_time_factor)
            output = run([toolchain().vvp, "-n", "sim.vvp"], folder, longer).output
        return {modules[int(design)]: int(count) for design, count in _REPORT.findall(output)}

    def simulate(
        self, verilog: str, followed: int, limits: Limits, *, stop_at_failure: bool
    ) -> Simulation | None:
        """Every test, on a design that follows so many. None if Icarus refuses it or crashes."""
        tests = self._task.tests
        passed = tuple(TestResult(name, True) for name in tests[:followed])
        if followed == len(tests):
            return Simulation(passed, 0.0)
        rest = self._take_over(verilog, followed, len(tests), limits, stop_at_failure)
        return rest and replace(rest, tests=passed + rest.tests)

    def is_faithful(self, reference: str, test: int, limits: Limits) -> bool:
        """Whether this test does as recorded, although Python has not run the earlier ones."""
        name = self._task.tests[test]
        alone = self._take_over(reference, test, test + 1, limits, record=True)
        return (
            alone is not None
            and alone.passed
            and alone.recording[name] == self._reference.recording[name]
            and alone.samples[name] == self._reference.samples[name]
        )

    def _take_over(
        self,
        verilog: str,
        first: int,
        stop: int,
        limits: Limits,
        stop_at_failure: bool = False,
        *,
        record: bool = False,
    ) -> Simulation | None:
        task = self._task
        start = self._ends[first] * _CYCLE_NS + (first + 1) * _BETWEEN_TESTS_NS
        with scratch_folder() as folder:
            if not self._compile(folder, verilog, [task.module], first, limits):
                return None
            simulation = run_cocotb(
                task,
                folder,
                limits.times(task.sim_time_factor),
                stop_at_failure=stop_at_failure,
                record=record,
                only=task.tests[first:stop],
                takeover=Takeover("tecpatl_player_0", start),
            )
        return None if simulation.crash else simulation

    def _compile(
        self, folder: Path, verilog: str, modules: Sequence[str], tests: int, limits: Limits
    ) -> bool:
        """With a player of so many tests for each module."""
        players = render(
            "tecpatl.gates",
            "head_start.v.j2",
            modules=modules,
            task=self._task,
            spans=list(pairwise(self._ends[: tests + 1])),
        )
        (folder / "cycles.txt").write_text("".join(self._words[:tests]))
        tops = ["tecpatl_recording", *(f"tecpatl_player_{n}" for n in range(len(modules)))]
        return not compile_design(folder, {"design.v": verilog, "players.v": players}, tops, limits)
