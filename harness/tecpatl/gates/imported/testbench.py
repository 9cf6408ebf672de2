"""The two things that the gates ask of any testbench: run it, and leave a run on disk."""

import shlex
from pathlib import Path

from tecpatl.gates.imported import printing, runner
from tecpatl.gates.simulator import icarus
from tecpatl.gates.simulator.testbench import Simulation
from tecpatl.tasks.imported import PrintingBench
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import run


def run_imported(task: Task, folder: Path, limits: Limits, *, stop_at_failure: bool) -> Simulation:
    """The design in `folder` has compiled alone. Here it is compiled again, with the testbench."""
    assert task.imported is not None
    verilog = (folder / "design.v").read_text("utf-8")
    if isinstance(task.imported.bench, PrintingBench):
        return printing.simulate(task, verilog, limits, explain=not stop_at_failure)
    return runner.simulate(task, verilog, limits, stop_at_failure=stop_at_failure)


def keep_imported(task: Task, verilog: str, folder: Path, limits: Limits) -> None:
    """A script that repeats a printing testbench, with a waveform. A runner builds for itself."""
    assert task.imported is not None
    if not isinstance(bench := task.imported.bench, PrintingBench):
        return
    sources = {
        **printing.lay_out(task, verilog, folder),
        "waves.v": render("tecpatl.gates", "waves.v.j2", top=bench.top),
    }
    for name, text in sources.items():
        (folder / name).write_text(icarus.TIMESCALE + text, "utf-8")
    commands = [
        icarus.compile_command([*sources], [bench.top, printing.PROBE, "tecpatl_waves"]),
        [str(toolchain().vvp), *printing.VVP_ARGUMENTS],
    ]
    script = folder / "rerun.sh"
    text = render("tecpatl.gates", "imported/rerun.sh.j2", commands=map(shlex.join, commands))
    script.write_text(text, "utf-8")
    script.chmod(0o755)
    run(["/bin/sh", script], folder, limits, log="sim.log")
