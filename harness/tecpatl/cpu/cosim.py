"""Run programs on the core, and compare all that it does with the instruction-set simulator."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from tecpatl.cpu import isa, iss
from tecpatl.cpu.compare import first_difference, listing
from tecpatl.cpu.contract import UART
from tecpatl.cpu.programs import compiled, schedule
from tecpatl.cpu.programs.listing import Program
from tecpatl.cpu.simulator import Recording, Stalls, Start, simulate
from tecpatl.cpu.store import digest, stored
from tecpatl.errors import HarnessError
from tecpatl.gates.result import Finding, GateResult, Label, Status

MOST_CYCLES = 50_000_000
_POWER_UP = Start()
_executed = lru_cache(maxsize=2)(iss.execute)  # a program runs several times in a row


def check(bench: Path, seed: int) -> GateResult:
    """`seed` gives the random programs and the stalls."""
    runs = instructions = 0
    for run in schedule.runs(seed, _self_checking(compiled.riscv_tests())):
        recording, failure = run_program("cosim", bench, *run)
        if failure:
            return failure
        runs, instructions = runs + 1, instructions + len(recording.retired)
    return GateResult("cosim", Status.PASS, figures={"runs": runs, "instructions": instructions})


def run_program(
    gate: str,
    bench: Path,
    program: Program,
    stalls: Stalls,
    start: Start = _POWER_UP,
    most: int | None = None,
) -> tuple[Recording, GateResult | None]:
    """With `most`, only so many instructions are run."""
    expected = effects_of(program)[:most]
    recording = simulate(bench, program.image, stalls, len(expected), MOST_CYCLES, start)
    if most:  # the core runs on, and stores more
        recording = replace(
            recording, stores=recording.stores[: np.count_nonzero(expected["mem_wmask"])]
        )
    if (difference := first_difference(expected, recording)) is None:
        return recording, None
    conditions = " and ".join(filter(None, map(str, (stalls, start))))
    message = f"{program.name}, with {conditions}: {difference.message}"
    return recording, GateResult(
        gate,
        Status.FAIL,
        Label.TIMEOUT if difference.kind in ("hung", "slow") else Label.LOGIC_BUG,
        listing(expected, recording, difference.instruction),
        (Finding(difference.kind, message),),
    )


def effects_of(program: Program) -> iss.Effects:
    if program.name != "coremark":
        return _executed(program.image)
    simulator = (Path(module.__file__ or "").read_bytes() for module in (isa, iss))
    folder = stored(
        "effects",
        digest(program.image, *simulator),
        lambda folder: iss.execute(program.image).tofile(folder / "effects.bin"),
    )
    return np.fromfile(folder / "effects.bin", iss.EFFECTS)


def printed(effects: iss.Effects) -> str:
    stores = effects[(effects["mem_addr"] == UART) & (effects["mem_wmask"] != 0)]
    return bytes(stores["mem_data"].astype("u1")).decode("ascii")


def _self_checking(programs: Iterable[Program]) -> Iterator[Program]:
    """A core that matches the simulator has passed these only if the simulator has."""
    for program in programs:
        if printed(effects_of(program)) != "P":
            raise HarnessError(f"The instruction-set simulator fails {program.name}.")
        yield program
