"""Leave a simulation on disk, with its waveform and a script that repeats it."""

import shlex
import shutil

from tecpatl.gates.job import Job
from tecpatl.gates.simulator import icarus
from tecpatl.gates.simulator.testbench import test_environment
from tecpatl.templating import render
from tecpatl.tools.forkserver import python_environment
from tecpatl.tools.process import run


def keep_simulation(job: Job, gate: str, verilog: str) -> None:
    """The waveform comes from running the script, so the script is known to work."""
    if job.keep is None:
        return
    task, folder = job.task, job.keep / gate
    folder.mkdir(parents=True, exist_ok=True)
    for file in [*task.folder.glob("*.py"), task.folder / "task.json"]:
        shutil.copyfile(file, folder / file.name)
    (folder / "design.v").write_text(icarus.TIMESCALE + verilog, "utf-8")
    (folder / "waves.v").write_text(render("tecpatl.gates", "waves.v.j2", top=task.module))
    env = icarus.cocotb_environment() | python_environment(folder) | test_environment(task)
    commands = [
        icarus.compile_command(["design.v", "waves.v"], [task.module, "tecpatl_waves"]),
        icarus.vvp_command(),
    ]
    script = folder / "rerun.sh"
    script.write_text(
        render(
            "tecpatl.gates",
            "rerun.sh.j2",
            env={name: shlex.quote(value) for name, value in env.items()},
            commands=map(shlex.join, commands),
        ),
        "utf-8",
    )
    script.chmod(0o755)
    run(["/bin/sh", script], folder, job.limits, log="sim.log")
