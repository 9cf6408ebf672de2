"""A testbench: a Python model of every cycle, or agents that react to the design, or both."""

import json
import os
import random
from asyncio import CancelledError
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, TypeVar

import cocotb
from cocotb.triggers import Timer

from .clocks import Clocks
from .driver import DesignFailure, Driver, Expected, known_bits
from .setting import current_setting
from .signals import Signals
from .table import BrokenRule

T = TypeVar("T")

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


class Agent:
    """Takes part in every cycle of a test, once `tb.attach` has been given it."""

    def drive(self) -> Mapping[str, int]:
        """Some inputs for the next cycle."""
        return {}

    def observe(self) -> None:
        """Look at the cycle with `tb.read`, just before its rising edge."""

    def reset(self) -> None:
        """Called instead of `observe` in a cycle under reset: under all, if there are several."""


class Bench:
    """Declares a task's tests. Ports, clock, reset and seed come from the task.json beside it."""

    def __init__(
        self,
        file: str,
        model: Callable[[], Model] | None = None,
        *,
        covers: CoverPoints,
        open_points: CoverPoints | None = None,
    ) -> None:
        """`open_points` are cover points that only the tests listed under `ambiguity` may hit.

        With no model, the pins that cover points are given include the outputs and the signals.
        """
        self.task = json.loads(Path(file).with_name("task.json").read_text("utf-8-sig"))
        self.task |= current_setting()
        self.model = model
        self.open_points = open_points or {}
        self.covers = {**covers, **self.open_points}

    def test(self, body: Callable[["Harness"], Awaitable[None]]) -> object:
        """Make a cocotb test of `body`. It starts just after reset."""

        @wraps(body)
        async def run(dut: Any) -> None:
            if start := os.environ.pop("TECPATL_START_NS", None):  # a recording plays until then
                await Timer(int(start), "ns")
            harness = Harness(self, dut, body.__name__)
            try:
                await harness.start()
                await body(harness)
            except Exception as error:
                self._leave_evidence(body.__name__, harness, error)
                raise
            except CancelledError:  # by cocotb, when another task of the test has raised
                self._leave_evidence(body.__name__, harness, harness.interruption())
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
                record["samples"] = harness._driver.samples
                if not harness.is_reactive:
                    record["checks"] = harness._driver.checks
            with Path(path).open("a") as file:
                print(json.dumps(record), file=file)


class Harness:
    """What a test holds: the design, the model and the agents, in lock-step."""

    def __init__(self, bench: Bench, dut: Any, test: str) -> None:
        task = bench.task
        self.model: Any = bench.model and bench.model()
        self.dut = dut
        """For bus models; see `hand_over`."""
        self.signals = Signals.parse(task.get("signals", {}), task["inputs"], task["outputs"])
        self.widths: Mapping[str, int] = task["inputs"] | task["outputs"] | self.signals.widths
        """Of the ports and the signals."""
        self._agents: list[tuple[Agent, str | None]] = []
        self.random = random.Random(f"{os.environ.get('TECPATL_SEED', task['seed'])}:{test}")
        self.not_hit = dict(bench.covers)
        resets = {clock: domain["reset"] for clock, domain in task.get("clocks", {}).items()}
        resets |= {task["clock"]: task["reset"]} if "clock" in task else {}
        self._clocks = Clocks(task["clocks"], self.random) if len(resets) > 1 else None
        if self._clocks and self.model:
            raise ValueError("with several clocks no cycle is fixed: use agents, and no model")
        self._resetting = {reset["port"]: reset["active"] for reset in resets.values()}
        self.clocks_and_resets = (*resets, *self._resetting)
        self._reset_cycles = max((reset["cycles"] for reset in resets.values()), default=0)
        self._outputs = task["outputs"].keys()
        self._driver = Driver(dut, [*resets], task["inputs"], task["outputs"], self.signals)
        self.recording = self._driver.recording
        self._idle = {name: 0 for name in task["inputs"] if name not in resets}
        self._idle |= {port: 1 - active for port, active in self._resetting.items()}
        self.inputs = (*self._idle, *self.signals.within(self._idle))
        """The ports and the signals that a test may drive."""

    async def start(self) -> None:
        """Reset the design. Until the last edge of that, its outputs may be anything."""
        if self._resetting:
            inputs = self._idle | self._resetting
            self._driver.reset_cycles = self._reset_cycles
            for _ in range(self._reset_cycles):
                await self._driver.settle(self._clocks.step(inputs) if self._clocks else inputs)
                await self._driver.edge()
            self._check_model(Pins(**inputs))

    async def cycle(self, count: int = 1, /, **inputs: int) -> None:
        """Run `count` cycles with these inputs; the others are the agents', or 0 and no reset.

        Every output is compared with the model before the rising edge, and again after it.
        With several clocks, a cycle is a step: the next instant at which any of them rises.
        """
        driver, model, clocks = self._driver, self.model, self._clocks
        given = self._wrapped(inputs)
        for _ in range(count):
            driven = dict(self._idle)
            for agent, port in self._agents:
                if not clocks or clocks.may_drive(port):
                    driven |= self._wrapped(agent.drive())
            driven = self.signals.merge(driven | given)
            await driver.settle(clocks.step(driven) if clocks else driven)
            pins = Pins(**{name: int(bits, 2) for name, bits in self.recording[-1].inputs.items()})
            in_reset = self._resetting and self._resetting.items() <= vars(pins).items()
            self._check_model(pins)
            self._try_covers(pins)
            for agent, port in self._agents:
                if in_reset:
                    agent.reset()
                elif not clocks or clocks.may_sample(port):
                    agent.observe()
            if self._resetting:
                await driver.edge()
                if model and in_reset:
                    model.reset()
                elif model:
                    model.edge(pins)
                self._check_model(pins)

    async def reset(self) -> None:
        """Reset the design in mid-run, for as many cycles as at the start."""
        await self.cycle(self._reset_cycles, **self._resetting)

    @property
    def clocks(self) -> Clocks:
        if self._clocks is None:
            raise ValueError("the task does not have several clocks")
        return self._clocks

    async def rounds(self, count: int, /, **inputs: int) -> None:
        """Like `cycle`, until every one of several clocks has risen, `count` times over."""
        if not self.clocks.are_all_running:
            raise ValueError("a round cannot end while a clock stands still")
        for _ in range(count):
            waiting = set(self.clocks.names)
            while waiting:
                await self.cycle(**inputs)
                waiting -= {clock for clock in waiting if self.read(clock)}

    @property
    def cycles(self) -> int:
        """How many have begun in this test."""
        return self._driver.cycles

    @property
    def is_reactive(self) -> bool:
        return self._driver.is_reactive

    def attach(self, agent: Agent, port: str | None = None) -> None:
        """With several clocks, it keeps to the clock of `port`, or else is in every step."""
        self._agents.append((agent, port))

    def read(self, port: str, mask: int = -1) -> int:
        """A port just before the last rising edge. An x or z under `mask` fails the design."""
        return self._driver.read(port, mask)

    def fail(
        self,
        rule: str,
        text: str,
        *,
        transaction: int | None = None,
        request: Mapping[str, int] | None = None,
        expected: Mapping[str, int] | None = None,
        actual: Mapping[str, int] | None = None,
    ) -> NoReturn:
        """Reject the design for breaking a rule of the spec. The values are by port."""
        shown = [
            {n: f"{self._driver.wrap(n, v):0{self.widths[n]}b}" for n, v in (values or {}).items()}
            for values in (request, expected, actual)
        ]
        raise self._driver.failure(BrokenRule(rule, text, transaction, *shown))

    async def until(self, condition: Callable[[], object], *, within: int, what: str) -> int:
        """Run cycles until the condition holds, and return how many. Too many fail the design."""
        start = self.cycles
        while not condition():
            if self.cycles - start >= within:
                self.fail("progress", f"{what} did not come within {within} cycles")
            await self.cycle()
        return self.cycles - start

    def hand_over(self, *prefixes: str) -> None:
        """Leave the inputs that begin so to a bus model, such as cocotbext-axi's, on `tb.dut`."""
        for prefix in prefixes:
            if not (inputs := [name for name in self._idle if name.startswith(prefix)]):
                raise ValueError(f"no input begins with {prefix}")
            self._driver.hand_over(inputs)

    async def wait_for(self, call: Coroutine[Any, Any, T], *, within: int, what: str) -> T:
        """Run cycles until a call to a bus model returns. Too many fail the design."""
        task = cocotb.start_soon(call)
        await self.until(task.done, within=within, what=what)
        return task.result()

    def interruption(self) -> Exception:
        if not self.is_reactive:
            return RuntimeError("the test was stopped")
        text = "the model of the bus met something that its protocol forbids"
        return self._driver.failure(BrokenRule("protocol", text))

    def expect(self, **outputs: int) -> None:
        """State values from the spec for the outputs as they are now, after the last cycle."""
        self._driver.check(outputs)

    def expect_before(self, **outputs: int) -> None:
        """The same, for the outputs as they were just before the last rising edge."""
        self._driver.check(outputs, before=True)

    def chance(self, probability: float) -> int:
        """A random bit that is 1 with this probability."""
        return int(self.random.random() < probability)

    def _wrapped(self, inputs: Mapping[str, int]) -> dict[str, int]:
        if unknown := inputs.keys() - self.inputs:
            raise ValueError(f"{min(unknown)} is not one of the inputs {', '.join(self.inputs)}")
        return {name: self._driver.wrap(name, int(value)) for name, value in inputs.items()}

    def _try_covers(self, pins: Pins) -> None:
        if self.not_hit and not self.model:
            row = self.signals.shown(self._driver.last_row)
            pins = Pins(**{name: known_bits(b) for name, b in {**row.inputs, **row.before}.items()})
        for point in [p for p, holds in self.not_hit.items() if holds(self.model, pins)]:
            del self.not_hit[point]

    def _check_model(self, pins: Pins) -> None:
        if not self.model:
            return
        expected = self.model.outputs(pins)
        if expected.keys() != self._outputs:
            raise ValueError(f"the model must give exactly these outputs: {list(self._outputs)}")
        self._driver.check(expected)
