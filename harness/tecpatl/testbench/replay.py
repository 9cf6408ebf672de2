"""The cocotb test that plays a counterexample's inputs, and records the outputs."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import Timer

from .driver import Driver


@cocotb.test
async def replay(dut: Any) -> None:
    script = json.loads(Path("stimulus.json").read_text())
    driver = Driver(dut, script["clock"], script["inputs"], script["outputs"])
    rows = []
    if script["clock"]:
        dut[script["clock"]].value = 0
    await Timer(2, "ns")  # the power-up state is set at 1 ns
    for number, inputs in enumerate(script["cycles"]):
        await driver.settle(inputs, early=number in script["early"])
        if script["clock"]:
            await driver.edge()
        rows.append(asdict(driver.last_row))
    Path("rows.json").write_text(json.dumps(rows))
