"""Run a core on stalls and programs that did not exist when it was written."""

from pathlib import Path

from tecpatl.cpu import coremark, cosim
from tecpatl.cpu.programs.compiled import unseen
from tecpatl.cpu.simulator import Stalls
from tecpatl.gates.result import GateResult, Status


def timings(bench: Path, seed: int) -> GateResult:
    """The cycles of CoreMark and of the unseen program, both under the stalls of `seed`."""
    recording, failure = cosim.run_program("recheck", bench, unseen(seed), Stalls(seed | 1))
    timed = failure or coremark.check(bench, seed | 1)
    if not timed.figures:
        return timed
    figures = {"cycles": timed.figures["cycles"], "unseen_cycles": recording.retired["cycle"][-1]}
    return GateResult("recheck", Status.PASS, figures={k: int(v) for k, v in figures.items()})


def check(bench: Path, seed: int) -> GateResult:
    """Co-simulation on the random programs of `seed`, and then the timings."""
    compared = cosim.check(bench, seed)
    return compared if compared.label else timings(bench, seed)
