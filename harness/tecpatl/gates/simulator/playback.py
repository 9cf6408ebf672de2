"""Play the reference's recorded run of a testbench to other designs, with no Python in vvp.

Most `Bench` tests learn nothing from the design but whether each check holds. So up to its first
failure such a test drives every design as it drove the reference, and asks the same of it. Playing
that back gives the results that cocotb would, tables included, in a fraction of the time.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from tecpatl.gates.result import TestResult
from tecpatl.gates.simulator.icarus import TIMESCALE, compile_design
from tecpatl.gates.simulator.testbench import Check, Simulation, unfinished
from tecpatl.tasks.files import read_text
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.testbench.table import SHOWN_CYCLES, CycleTable, Row, is_early
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Completed, Limits
from tecpatl.tools.memo import cached_property
from tecpatl.tools.process import run, scratch_folder

_REPORT = re.compile(r"^design (\d+) test (\d+)(?: cycle (\d+) edged ([01]) (.*))?\n", re.M)
_SAMPLE = re.compile(r"^sample (\w+) (\w+)\n", re.M)
_WAYS_ROUND_THE_BENCH = {"cocotb", "dut", "_driver"}
_WAYS_TO_CATCH_A_FAILURE = {"try", "suppress"}


def can_play_back(task: Task, reference: Simulation) -> bool:
    """Whether this passing run holds all that the testbench would do to any design."""
    return (
        tuple(reference.checks) == tuple(test.name for test in reference.tests) == task.tests
        and any(reference.recording.values())
        and keeps_to_the_bench(task)
        and not _words_in(task) & _WAYS_TO_CATCH_A_FAILURE
    )


def keeps_to_the_bench(task: Task) -> bool:
    """Whether all that passes between the tests and the design is in rows of one clock's cycles."""
    return not (task.interface.has_several_clocks or _words_in(task) & _WAYS_ROUND_THE_BENCH)


def _words_in(task: Task) -> set[str]:
    """The names that the task's Python uses, and `try` if it has one."""
    try:
        trees = [ast.parse(read_text(path)) for path in task.folder.glob("[!.]*.py")]
    except SyntaxError:
        return _WAYS_ROUND_THE_BENCH  # it could hold any of them
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = (getattr(node, key, None) for node in nodes for key in ("id", "attr", "name", "module"))
    return {name.partition(".")[0] for name in names if isinstance(name, str)} | {
        "try" for node in nodes if isinstance(node, ast.Try | ast.TryStar)
    }


class Playback:
    def __init__(self, task: Task, reference: Simulation) -> None:
        """Only where `can_play_back`."""
        self._task, self._recording, self._checks = task, reference.recording, reference.checks
        self._inputs = task.interface.driven_inputs

    def simulate(self, verilog: str, limits: Limits) -> Simulation | None:
        """Every test, on one design. None if Icarus refuses it or crashes: ask cocotb why."""
        played = self._play(verilog, self._player_for_one, limits)
        if played is None:
            return None
        results, simulation = played
        tests = results.get(0, [])
        if len(tests) < len(self._task.tests) and not simulation.exceeded:
            return None
        tests += [unfinished(name) for name in self._task.tests[len(tests) :]]
        return replace(simulation, tests=tuple(tests))

    def first_failures(
        self, verilog: str, modules: Sequence[str], limits: Limits
    ) -> dict[str, str | None]:
        """For each of many top modules that got to an end: the first test that it fails, if any."""
        played = self._play(verilog, self._player(modules, stop_at_failure=True), limits)
        return {
            modules[design]: None if tests[-1].passed else tests[-1].name
            for design, tests in (played[0] if played else {}).items()
            if not tests[-1].passed or len(tests) == len(self._task.tests)
        }

    def record(self, verilog: str, limits: Limits) -> dict[str, tuple[Row, ...]] | None:
        """Every output of a design in each cycle, x included. None unless it passes every test."""
        player = self._player([self._task.module], stop_at_failure=False, verbose=True)
        ran = self._run(verilog, player, limits)
        samples = _SAMPLE.findall(ran[0]) if ran else []
        if len(samples) != sum(map(len, self._recording.values())):
            return None
        sampled = (map(self._by_port, sample) for sample in samples)
        return {
            test: tuple(Row(row.cycle, row.inputs, *next(sampled)) for row in self._recording[test])
            for test in self._task.tests
        }

    @property
    def files(self) -> dict[str, str]:
        """All that plays to one design, beside its design.v."""
        return {"playback.v": TIMESCALE + self._player_for_one, "cycles.txt": self._words}

    def _run(self, verilog: str, player: str, limits: Limits) -> tuple[str, Completed] | None:
        with scratch_folder() as folder:
            files = {"design.v": verilog, "playback.v": player}
            if compile_design(folder, files, ["tecpatl_playback"], limits):
                return None
            (folder / "cycles.txt").write_text(self._words)
            (folder / "report.txt").touch()
            longer = limits.times(self._task.sim_time_factor)
            completed = run([toolchain().vvp, "-n", "sim.vvp"], folder, longer)
            return (folder / "report.txt").read_text(), completed

    def _play(
        self, verilog: str, player: str, limits: Limits
    ) -> tuple[dict[int, list[TestResult]], Simulation] | None:
        """The results so far of each design, and how the run ended."""
        if (ran := self._run(verilog, player, limits)) is None:
            return None
        report, completed = ran
        results: dict[int, list[TestResult]] = {}
        for design, test, cycle, edged, samples in _REPORT.findall(report):
            name = self._task.tests[int(test)]
            table = self._table(name, int(cycle), edged == "1", samples.split()) if cycle else None
            result = TestResult(name, table is None, table.summary if table else None, table)
            results.setdefault(int(design), []).append(result)
        return results, Simulation((), completed.cpu_seconds, completed.exceeded)

    def _table(self, test: str, cycle: int, edged: bool, samples: Sequence[str]) -> CycleTable:
        """The last cycles of a test that failed, and what the first check to fail found."""
        recorded = self._recording[test][max(0, cycle - SHOWN_CYCLES) : cycle]
        rows = [
            replace(row, before=self._by_port(before), after=self._by_port(after))
            for row, before, after in zip(recorded, samples[::2], samples[1::2], strict=True)
        ]
        if not edged:
            rows = [*rows[:-1], replace(rows[-1], after={})]
        if not self._task.clock:
            rows = [replace(row, after={}) for row in rows]
        found = (
            rows[-1].mismatches(self._wanted(recorded[-1], check), check.moment)
            for check in self._checks[test][cycle - 1]
        )
        reset_cycles = self._task.reset.cycles if self._task.reset else 0
        return CycleTable(tuple(rows), next(filter(None, found)), reset_cycles)

    @staticmethod
    def _wanted(row: Row, check: Check) -> dict[str, str]:
        return {name: row.at(check.moment)[name] for name in check.outputs}

    def _by_port(self, bits: str) -> dict[str, str]:
        ends = pairwise(accumulate(self._task.outputs.values(), initial=0))
        return {name: bits[a:b] for name, (a, b) in zip(self._task.outputs, ends, strict=True)}

    @cached_property
    def _player_for_one(self) -> str:
        return self._player([self._task.module], stop_at_failure=False)

    def _player(
        self, modules: Sequence[str], *, stop_at_failure: bool, verbose: bool = False
    ) -> str:
        ends = list(accumulate((len(self._recording[t]) for t in self._task.tests), initial=0))
        return render(
            "tecpatl.gates",
            "playback.v.j2",
            modules=modules,
            clock=self._task.clock,
            inputs=self._inputs,
            outputs=self._task.outputs,
            input_bits=sum(self._inputs.values()),
            output_bits=sum(self._task.outputs.values()),
            cycles=ends[-1],
            spans=list(pairwise(ends)),
            shown=SHOWN_CYCLES,
            stop_at_failure=stop_at_failure,
            verbose=verbose,
            # cocotb's inputs are z at first. A register on the falling edge would hold that.
            undriven="x" if self._task.kind.stimulus else "z",
        )

    @cached_property
    def _words(self) -> str:
        """A line for each cycle, as the player unpacks it."""
        return "".join(
            f"{int(''.join(self._fields(row, checks)), 2):x}\n"
            for test in self._task.tests
            for row, checks in zip(self._recording[test], self._checks[test], strict=True)
        )

    def _fields(self, row: Row, checks: Sequence[Check]) -> Iterator[str]:
        widths = self._task.outputs.items()

        def mask(*, is_after: bool, edged: bool) -> Iterator[str]:
            made = (c for c in checks if (c.moment == "after", c.edged) == (is_after, edged))
            names = {name for check in made for name in check.outputs}
            return ("01"[name in names] * width for name, width in widths)

        def value(wanted: Mapping[str, str]) -> Iterator[str]:
            return (wanted.get(name, "0" * width) for name, width in widths)

        yield "01"[is_early(row.cycle)]
        yield from (row.inputs[name] for name in self._inputs)
        yield from mask(is_after=False, edged=False)
        yield from mask(is_after=False, edged=True)
        yield from value(row.before)
        yield from mask(is_after=True, edged=True)
        yield from value(row.after)
