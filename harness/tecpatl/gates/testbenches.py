"""Run a task's testbench, in whichever form its kind has it."""

from pathlib import Path

from tecpatl.gates.imported import printing, runner
from tecpatl.gates.simulator.stored import simulate_stored
from tecpatl.gates.simulator.testbench import Simulation, run_cocotb
from tecpatl.tasks.imported import PrintingBench
from tecpatl.tasks.task import Task
from tecpatl.tools.limits import Limits


def run_testbench(
    task: Task,
    folder: Path,
    limits: Limits,
    *,
    stop_at_failure: bool = False,
    record: bool = False,
    only: tuple[str, ...] = (),
) -> Simulation:
    """The design in `folder` has compiled alone. A suite's testbench compiles it again, whole."""
    if task.kind.stimulus:
        verilog = (folder / "design.v").read_text("utf-8")
        return simulate_stored(task, verilog, limits, record=record)
    limits = limits.times(task.sim_time_factor)
    if task.kind.bench is None:
        return run_cocotb(
            task, folder, limits, stop_at_failure=stop_at_failure, record=record, only=only
        )
    verilog = (folder / "design.v").read_text("utf-8")
    if isinstance(task.kind.bench, PrintingBench):
        return printing.simulate(task, verilog, limits, explain=not stop_at_failure)
    return runner.simulate(task, verilog, limits, stop_at_failure=stop_at_failure)
