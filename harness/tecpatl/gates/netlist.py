"""The netlist gate: does what was built still behave?"""

from tecpatl.errors import HarnessError
from tecpatl.gates.job import Job
from tecpatl.gates.result import GateResult, Label
from tecpatl.gates.sim import conclude
from tecpatl.gates.simulator.icarus import compile_design
from tecpatl.gates.simulator.keep import keep_simulation
from tecpatl.gates.simulator.testbench import run_testbench
from tecpatl.gates.synth import refused, synthesise
from tecpatl.gates.yosys import Refusal, elaborate
from tecpatl.tools.process import scratch_folder


def check(job: Job) -> GateResult:
    top = job.task.module
    design = elaborate(job.unit, top, job.limits)
    netlist = design if isinstance(design, Refusal) else synthesise(design.rtlil, top, job.limits)
    if isinstance(netlist, Refusal):
        return refused("netlist", job, netlist)
    with scratch_folder() as folder:
        if errors := compile_design(folder, {"design.v": netlist.verilog}, [top], job.limits):
            raise HarnessError(f"Icarus refuses Yosys's netlist: {errors.splitlines()[0]}")
        simulation = run_testbench(job.task, folder, job.limits)
    keep_simulation(job, "netlist", netlist.verilog)
    return conclude("netlist", job, simulation, Label.SIM_SYNTH_MISMATCH)
