"""Leave a simulation on disk, with its waveform and a script that repeats it."""

import shlex
import shutil
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.gates.imported import printing
from tecpatl.gates.job import Job
from tecpatl.gates.simulator import icarus
from tecpatl.gates.simulator.stored import stored_playback
from tecpatl.gates.simulator.testbench import test_environment
from tecpatl.tasks.imported import PrintingBench
from tecpatl.tasks.task import Task
from tecpatl.templating import render
from tecpatl.tools.eda import toolchain
from tecpatl.tools.forkserver import python_environment
from tecpatl.tools.process import run


def prepare_folder(keep: Path) -> None:
    """Fail before any gate runs, and leave no waveform of an earlier design to mislead."""
    try:
        keep.mkdir(parents=True, exist_ok=True)
        for gate in ("sim", "netlist"):
            if (keep / gate / "rerun.sh").exists():
                (keep / gate / "waves.vcd").unlink(missing_ok=True)
            elif any(keep.glob(f"{gate}/*")):
                raise InputError(f"{keep / gate} holds other files. Give --keep another folder.")
    except OSError as error:
        raise InputError(f"Cannot keep files in {keep}: {error.strerror}.") from error


def keep_simulation(job: Job, gate: str, verilog: str) -> None:
    """The waveform comes from running the script, so the script is known to work."""
    if job.keep is None:
        return
    task, folder = job.task, job.keep / gate
    folder.mkdir(parents=True, exist_ok=True)
    if task.kind.stimulus:
        text = _playback_script(task, verilog, folder)
    elif task.kind.bench is None:
        text = _cocotb_script(task, verilog, folder)
    elif isinstance(task.kind.bench, PrintingBench):
        text = printing.rerun_script(task, verilog, folder)
    else:
        return  # a pytest runner builds for itself
    script = folder / "rerun.sh"
    script.write_text(text, "utf-8")
    script.chmod(0o755)
    run(["/bin/sh", script], folder, job.limits, log="sim.log")


def _playback_script(task: Task, verilog: str, folder: Path) -> str:
    design = "tecpatl_playback.tecpatl_run_0.under_test"
    files = stored_playback(task).files | {"design.v": icarus.TIMESCALE + verilog}
    files["waves.v"] = render("tecpatl.gates", "waves.v.j2", top=design)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    sources, tops = ["design.v", "playback.v", "waves.v"], ["tecpatl_playback", "tecpatl_waves"]
    commands = [icarus.compile_command(sources, tops), [str(toolchain().vvp), "-n", "sim.vvp"]]
    return render("tecpatl.gates", "rerun.sh.j2", env={}, commands=map(shlex.join, commands))


def _cocotb_script(task: Task, verilog: str, folder: Path) -> str:
    for file in [*task.folder.glob("[!.]*.py"), task.folder / "task.json"]:
        shutil.copyfile(file, folder / file.name)
    (folder / "design.v").write_text(icarus.TIMESCALE + verilog, "utf-8")
    (folder / "waves.v").write_text(render("tecpatl.gates", "waves.v.j2", top=task.module))
    env = icarus.cocotb_environment() | python_environment(Path()) | test_environment(task)
    commands = [
        icarus.compile_command(["design.v", "waves.v"], [task.module, "tecpatl_waves"]),
        icarus.vvp_command(),
    ]
    env = {name: shlex.quote(value) for name, value in env.items()}
    return render("tecpatl.gates", "rerun.sh.j2", env=env, commands=map(shlex.join, commands))
