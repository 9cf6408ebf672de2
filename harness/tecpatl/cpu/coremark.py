"""Run CoreMark on the core, check its results, and count its cycles."""

import re
from dataclasses import replace
from pathlib import Path

from tecpatl.cpu import profile
from tecpatl.cpu.contract import START_MARKER, STOP_MARKER, UART
from tecpatl.cpu.cosim import run_program
from tecpatl.cpu.programs.compiled import ITERATIONS, coremark
from tecpatl.cpu.simulator import NO_STALLS, Recording, Stalls
from tecpatl.cpu.toolchain import Gcc
from tecpatl.gates.result import Finding, GateResult, Label, Status

STALL_SEED = 0xDEADBEEF
"""Fixed, so that all cores are timed on the same stalls."""
_PROFILED = 700_000
"""Instructions, from the first: about two iterations."""

# The known results of the 2K performance run. The last CRC depends on the iterations.
_MUST_PRINT = {
    "Iterations": str(ITERATIONS),
    "seedcrc": "0xe9f5",
    "crclist": "0xe714",
    "crcmatrix": "0x1fd7",
    "crcstate": "0x8e3a",
    "crcfinal": "0xfcaf",
}


def check(bench: Path, stall_seed: int = STALL_SEED) -> GateResult:
    """Each instruction is compared too, so no core can skip the work and print the answers."""
    recording, failure = run_program("coremark", bench, coremark(), Stalls(stall_seed))
    result = failure or measure(recording)
    if not result.figures:
        return result
    runs = []
    for stalls in (NO_STALLS, Stalls(stall_seed, fetch=0)):
        start, failure = run_program("coremark", bench, coremark(), stalls, most=_PROFILED)
        if failure:
            return failure
        runs.append(start.retired)
    causes = profile.causes(runs[0], runs[1], recording.retired[:_PROFILED])
    return replace(result, figures={**result.figures, "cycles_per_1000_instructions": causes})


def check_with_gcc(bench: Path, gcc: Gcc) -> GateResult:
    """The same, and then again as GCC builds it, which is how most published figures are made."""
    if not (result := check(bench)).figures:
        return result
    recording, failure = run_program("coremark", bench, coremark(gcc), Stalls(STALL_SEED))
    if not (second := failure or measure(recording)).figures:
        return second
    figures = {key: second.figures[key] for key in ("cycles", "instructions", "coremark_per_mhz")}
    return replace(result, figures={**result.figures, "gcc": {"version": gcc.version, **figures}})


def measure(recording: Recording) -> GateResult:
    stores, retired = recording.stores, recording.retired
    text = stores["data"][stores["address"] == UART].astype("u1").tobytes().decode("latin-1")
    printed = dict(re.findall(r"^(?:\[0\])?(\w+) *: (\w+)$", text, re.M))
    problems = [
        f"CoreMark printed {name} {printed.get(name, 'not at all')}, expected {value}."
        for name, value in _MUST_PRINT.items()
        if printed.get(name) != value
    ]
    starts, stops = (stores["cycle"][stores["address"] == m] for m in (START_MARKER, STOP_MARKER))
    if (len(starts), len(stops)) != (1, 1) or stops[0] <= starts[0]:
        problems.append("The start marker must be written once, and then the stop marker once.")
    if problems:
        findings = tuple(Finding("coremark", problem) for problem in problems)
        return GateResult("coremark", Status.FAIL, Label.LOGIC_BUG, findings=findings)
    cycles = int(stops[0] - starts[0])
    timed = (retired["cycle"] > starts[0]) & (retired["cycle"] <= stops[0])
    figures = {
        "iterations": ITERATIONS,
        "cycles": cycles,
        "instructions": int(timed.sum()),
        "coremark_per_mhz": round(ITERATIONS * 1e6 / cycles, 4),
        "stalls": profile.breakdown(retired[timed]),
        "mix": profile.mix(retired[timed]),
    }
    return GateResult("coremark", Status.PASS, figures=figures)
