"""A testbench: a Python model, checked against the design on every cycle of every test."""

import json
import os
import random
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cocotb

from .driver import DesignFailure, Driver, Expected
from .setting import current_setting

Pins = SimpleNamespace
"""Port values as attributes: `pins.en`."""

CoverPoints = Mapping[str, Callable[[Any, Pins], object]]
"""A name, and a predicate of the model and the inputs, tried before each rising edge."""


def signed(value: int, bits: int) -> int:
    """Read the low `bits` bits of a value as two's complement."""
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Model:
    """What the spec says, in Python. A combinational model needs only `outputs`."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Set the state that a rising edge under reset leaves."""

    def edge(self, pins: Pins) -> None:
        """Advance the state over a rising edge that is not under reset."""

    def outputs(self, pins: Pins) -> Expected:
        """Every output, for the present state and these inputs. Must not change the state."""
        raise NotImplementedError


class Bench:
    """Declares a task's tests. Ports, clock, reset and seed come from the task.json beside it."""

    def __init__(
        self,
        file: str,
        model: Callable[[], Model],
        *,
        covers: CoverPoints,
        open_points: CoverPoints | None = None,
    ) -> None:
        """`open_points` are cover points that only the tests listed under `ambiguity` may hit."""
        self.task = json.loads(Path(file).with_name("task.json").read_text("utf-8-sig"))
        self.task |= current_setting()
        self.model = model
        self.open_points = open_points or {}
        self.covers = {**covers, **self.open_points}

    def test(self, body: Callable[["Harness"], Awaitable[None]]) -> object:
        """Make a cocotb test of `body`. It starts just after reset."""

        @wraps(body)
        async def run(dut: Any) -> None:
            harness = Harness(self, dut, body.__name__)
            try:
                await harness.start()
                await body(harness)
            except Exception as error:
                self._leave_evidence(body.__name__, harness, error)
                raise
            self._leave_evidence(body.__name__, harness, None)

        return cocotb.test(run)

    def _leave_evidence(self, name: str, harness: "Harness", failure: Exception | None) -> None:
        """cocotb's results say whether a test passed; this adds why not, and what it covered."""
        if path := os.environ.get("TECPATL_EVIDENCE"):
            record: dict[str, object] = {
                "test": name,
                "finished": failure is None,
                "covers": {point: point not in harness.not_hit for point in self.covers},
                "open_points": list(self.open_points),
            }
            if isinstance(failure, DesignFailure):
                record |= {"message": failure.message, "table": asdict(failure.table)}
            if os.environ.get("TECPATL_RECORD"):
                record["recording"] = [vars(row) for row in harness.recording]
                if not harness._driver.is_reactive:
                    record["checks"] = harness._driver.checks
            with Path(path).open("a") as file:
                print(json.dumps(record), file=file)


class Harness:
    """What a test holds: the design and the model, in lock-step."""

    def __init__(self, bench: Bench, dut: Any, test: str) -> None:
        task = bench.task
        self.model: Any = bench.model()
        self.random = random.Random(f"{os.environ.get('TECPATL_SEED', task['seed'])}:{test}")
        self.not_hit = dict(bench.covers)
        self._clock, self._reset = task.get("clock"), task.get("reset")
        if "clocks" in task:
            ((self._clock, domain),) = task["clocks"].items()
            self._reset = domain["reset"]
        self._outputs = task["outputs"].keys()
        self._driver = Driver(dut, self._clock, task["inputs"], task["outputs"])
        self.recording = self._driver.recording
        self._idle = {name: 0 for name in task["inputs"] if name != self._clock}
        if self._reset:
            self._idle[self._reset["port"]] = 1 - self._reset["active"]

    async def start(self) -> None:
        """Reset the design. Until the last edge of that, its outputs may be anything."""
        if self._reset:
            inputs = self._idle | {self._reset["port"]: self._reset["active"]}
            self._driver.reset_cycles = self._reset["cycles"]
            for _ in range(self._reset["cycles"]):
                await self._driver.settle(inputs)
                await self._driver.edge()
            self._check_model(Pins(**inputs))

    async def cycle(self, count: int = 1, /, **inputs: int) -> None:
        """Run `count` cycles with these inputs; the others are 0, and reset is inactive.

        Every output is compared with the model before the rising edge, and again after it.
        """
        driver = self._driver
        if unknown := inputs.keys() - self._idle.keys():
            raise ValueError(f"{min(unknown)} is not one of the inputs {', '.join(self._idle)}")
        driven = self._idle | {name: driver.wrap(name, int(v)) for name, v in inputs.items()}
        pins = Pins(**driven)
        in_reset = self._reset and driven[self._reset["port"]] == self._reset["active"]
        for _ in range(count):
            await driver.settle(driven)
            self._check_model(pins)
            for point in [p for p, holds in self.not_hit.items() if holds(self.model, pins)]:
                del self.not_hit[point]
            if self._clock:
                await driver.edge()
                if in_reset:
                    self.model.reset()
                else:
                    self.model.edge(pins)
                self._check_model(pins)

    def expect(self, **outputs: int) -> None:
        """State values from the spec for the outputs as they are now, after the last cycle."""
        self._driver.check(outputs)

    def expect_before(self, **outputs: int) -> None:
        """The same, for the outputs as they were just before the last rising edge."""
        self._driver.check(outputs, before=True)

    def chance(self, probability: float) -> int:
        """A random bit that is 1 with this probability."""
        return int(self.random.random() < probability)

    def _check_model(self, pins: Pins) -> None:
        expected = self.model.outputs(pins)
        if expected.keys() != self._outputs:
            raise ValueError(f"the model must give exactly these outputs: {list(self._outputs)}")
        self._driver.check(expected)
