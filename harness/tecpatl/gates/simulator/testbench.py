"""Run one of our cocotb testbenches on a compiled design, and read what happened."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from tecpatl.errors import HarnessError
from tecpatl.gates.result import TestResult
from tecpatl.gates.simulator.icarus import simulate
from tecpatl.tasks.task import Task
from tecpatl.testbench.table import CycleTable, Row
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.limits import Limits, portable


@dataclass(frozen=True)
class Check:
    moment: str
    edged: bool
    """It is made after the cycle's rising edge, even if it is of the outputs before that."""
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class Takeover:
    """cocotb begins at this time, on a module that has the design in it."""

    module: str
    start_ns: int


@dataclass(frozen=True)
class Simulation:
    tests: tuple[TestResult, ...]
    """One for each of the task's tests. One that did not run has not passed."""
    cpu_seconds: float
    exceeded: str | None = None
    crash: str | None = None
    """Why there are no results, where no limit explains it."""
    covers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each cover point, and the tests that hit it."""
    open_points: tuple[str, ...] = ()
    recording: Mapping[str, tuple[Row, ...]] = field(default_factory=dict)
    """Where recorded, by test: each cycle's inputs, and the outputs that were asked for."""
    suite_passed: bool | None = None
    """For an imported task: whether its suite would call this run a pass."""
    checks: Mapping[str, tuple[tuple[Check, ...], ...]] = field(default_factory=dict)
    """Where recorded, by each test that never read the design: each cycle's checks, in order."""
    samples: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Where recorded, by test: all outputs' bits in each cycle, before its edge and then after."""

    @property
    def failures(self) -> tuple[TestResult, ...]:
        return tuple(test for test in self.tests if not test.passed)

    @property
    def passed(self) -> bool:
        return not (self.failures or self.exceeded or self.crash)

    @property
    def first_problem(self) -> str:
        if self.exceeded:
            return f"it needs more than {self.exceeded}"
        return self.crash or f"{self.failures[0].name}: {self.failures[0].message}"


def test_environment(task: Task) -> dict[str, str]:
    return {
        "COCOTB_TOPLEVEL": task.module,
        "COCOTB_TEST_MODULES": task.testbench.stem,
        "COCOTB_RANDOM_SEED": str(task.seed),
        "TECPATL_SEED": str(task.seed),
        **({"TECPATL_SETTING": json.dumps(vars(task.settings[0]))} if task.settings else {}),
    }


def run_cocotb(
    task: Task,
    folder: Path,
    limits: Limits,
    *,
    stop_at_failure: bool = False,
    record: bool = False,
    only: tuple[str, ...] = (),
    takeover: Takeover | None = None,
) -> Simulation:
    env = test_environment(task) | {
        "TECPATL_TEST_FOLDER": str(task.folder),
        "TECPATL_BYTECODE": str(cache_dir() / "bytecode" / "tasks" / task.content_hash),
        "TECPATL_EVIDENCE": "evidence.jsonl",
        "TECPATL_RECORD": "1" if record else "",
        "COCOTB_MAX_FAILURES": str(int(stop_at_failure)),
    }
    if takeover:
        env |= {"COCOTB_TOPLEVEL": takeover.module, "TECPATL_START_NS": str(takeover.start_ns)}
    if only:
        task, env["COCOTB_TEST_FILTER"] = replace(task, tests=only), rf"\.({'|'.join(only)})$"
    completed = simulate(folder, limits, env)
    evidence = _read_evidence(folder / "evidence.jsonl")
    results = folder / "results.xml"
    if not completed.ok or not results.exists():
        tests = tuple(unfinished(name, evidence.get(name)) for name in task.tests)
        last_words = portable(completed.output.strip().rpartition("\n")[2])
        crash = None if completed.exceeded else last_words or f"status {completed.status}"
        return Simulation(tests, completed.cpu_seconds, completed.exceeded, crash)

    cases = _read_cases(results)
    names = dict.fromkeys([*task.tests, *cases])
    points = dict.fromkeys(point for record in evidence.values() for point in record["covers"])
    return Simulation(
        tuple(outcome_of(name, cases.get(name), evidence.get(name, {})) for name in names),
        completed.cpu_seconds,
        covers={
            point: tuple(name for name, record in evidence.items() if record["covers"].get(point))
            for point in points
        },
        open_points=tuple(dict.fromkeys(p for r in evidence.values() for p in r["open_points"])),
        recording={
            name: tuple(Row(**row) for row in left["recording"])
            for name, left in evidence.items()
            if "recording" in left
        },
        checks={
            name: _checks(left["checks"]) for name, left in evidence.items() if "checks" in left
        },
        samples={
            name: tuple(left["samples"]) for name, left in evidence.items() if "samples" in left
        },
    )


def _checks(cycles: Sequence[Sequence[Sequence[Any]]]) -> tuple[tuple[Check, ...], ...]:
    """Nearly all cycles make the same checks, and so share one value."""
    made = [tuple(map(tuple, cycle)) for cycle in cycles]
    kinds = {cycle: tuple(Check(c[0], c[1], c[2:]) for c in cycle) for cycle in set(made)}
    return tuple(kinds[cycle] for cycle in made)


def _read_cases(results: Path) -> dict[str, ElementTree.Element]:
    try:
        tree = ElementTree.parse(results)
    except ElementTree.ParseError as error:
        raise HarnessError(f"The simulator's results are cut short or damaged: {error}") from error
    # cocotb reports these as a failed test, like any other exception.
    for problem in tree.iterfind(".//testcase/*[@type]"):
        if problem.get("type") in ("MemoryError", "OSError", "BlockingIOError"):
            words = portable(problem.get("message", "")) or problem.get("type")
            raise HarnessError(f"The machine failed during a test: {words}")
    return {case.attrib["name"]: case for case in tree.iter("testcase")}


def _read_evidence(path: Path) -> dict[str, Any]:
    # A limit can stop the simulator in the middle of its last line.
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return {record["test"]: record for record in map(json.loads, lines)}


def outcome_of(
    name: str, case: ElementTree.Element | None, record: Mapping[str, Any]
) -> TestResult:
    if case is None:
        return TestResult(name, False, "the test did not run")
    problem = next((e for e in case if e.tag in ("failure", "error", "skipped")), None)
    if "table" in record:
        return TestResult(name, False, record["message"], CycleTable.from_json(record["table"]))
    if problem is None:
        return TestResult(name, True)
    # Only the message: the element's text is a traceback, which quotes the testbench.
    words = (problem.get("type"), portable(problem.get("message", "").partition("\n")[0]))
    return TestResult(name, False, ": ".join(filter(None, words)) or problem.tag)


def unfinished(name: str, record: Mapping[str, Any] | None = None) -> TestResult:
    if record is None:
        return TestResult(name, False, "the test did not finish")
    if "table" in record:
        return outcome_of(name, ElementTree.Element("testcase"), record)
    return TestResult(name, record["finished"])
