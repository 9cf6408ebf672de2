"""Start a task from a small one that passes every check, so that an author keeps it passing."""

import re
from pathlib import Path

from tecpatl.errors import InputError
from tecpatl.gates.slang.client import parse
from tecpatl.tasks import shuttle
from tecpatl.tasks.suite import task_folders
from tecpatl.templating import render
from tecpatl.tools.limits import Limits

_PLAIN_PINS = {"reset": "rst", "value": "value", "total": "total", "active": 1}
_SHUTTLE_PINS = {"reset": "rst_n", "value": "ui_in", "total": "uo_out", "active": 0}


def start_task(
    name: str,
    *,
    tapeout: bool = False,
    several_files: bool = False,
    stream: bool = False,
    parameters: bool = False,
    clocks: bool = False,
    challenge: bool = False,
) -> list[Path]:
    """Write `tasks/NAME` and `mutants/NAME` under the working directory. Returns the files."""
    if challenge and (several_files or parameters or clocks):
        raise InputError("--challenge goes with no option but --tapeout.")
    stream = stream or (challenge and not tapeout)
    own = "stream" if stream else "clocks" if clocks else None
    if (own or parameters) and sum((tapeout, several_files, stream, parameters, clocks)) > 1:
        option = f"--{own or 'parameters'}"
        raise InputError(
            f"{option} starts from an example of its own. Give it with no other option."
        )
    module = shuttle.PREFIX + re.sub(r"^tt_(um_)?", "", name) if tapeout else name
    _check_name(name, module)
    task, mutants = Path("tasks", name), Path("mutants", name)
    for folder in (task, mutants):
        if folder.exists():
            raise InputError(f"{folder} exists. Choose another name, or remove it.")
    if name in task_folders():
        raise InputError(f"The bundled suite has a task {name}. Choose another name.")
    files = {
        task / "spec.md": "spec.md",
        task / "task.json": "task.json",
        task / "reference.v": "reference.v",
        task / f"test_{name}.py": "testbench.py",
        mutants / "manifest.json": "manifest.json",
        mutants / "second_design.v": "second_design.v",
    }
    if several_files:
        del files[task / "reference.v"]
        files |= {
            task / "given" / f"{module}_pkg.sv": "files/package.sv",
            task / "reference" / f"{module}.sv": "files/top.sv",
            task / "reference" / f"{module}_adder.sv": "files/adder.sv",
            task / "reference" / "start.svh": "files/start.svh",
        }
    if own:
        files[task / "checker.v"] = "checker.v"
    examples = f"new_{own}" if own else "new"
    pins = _SHUTTLE_PINS if tapeout else _PLAIN_PINS
    for path, template in files.items():
        text = render(
            "tecpatl.validation",
            f"{examples}/{template}.j2",
            module=module,
            tapeout=tapeout,
            several_files=several_files,
            parameters=parameters,
            challenge=challenge,
            bits="WIDTH" if parameters else 8,
            literal="'" if parameters else "8'd",
            **pins,
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return [*files]


def _check_name(name: str, module: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name):
        rule = "up to 64 lower-case letters, digits and _, with a letter first"
        raise InputError(f"{name!r} cannot name a task. Use {rule}.")
    # `logic` keeps slang from trying Verilog-2005, which has fewer keywords.
    parsed = parse(f"module {module} (input logic a); endmodule", module, Limits())
    if parsed.findings or f" {module} " not in parsed.for_simulation:
        raise InputError(f"{name!r} is a reserved word, and cannot name a module. Choose another.")
