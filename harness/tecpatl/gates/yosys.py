"""Run Yosys, and read a design into it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from tecpatl.gates.circuit import Circuit
from tecpatl.gates.slang.client import parse
from tecpatl.templating import render
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits, portable
from tecpatl.tools.process import run, scratch_folder

_ERROR = re.compile(r"^(?:\S+: )?(?:ERROR|error): .*$", re.M)
_CRASH = re.compile(r"Yosys crashed|ERROR: (Assert|Abort)")


@dataclass(frozen=True)
class YosysRun:
    files: Mapping[str, bytes]
    """All that the script's folder held at the end, its inputs included."""
    error: str | None
    exceeded: str | None

    def text(self, name: str) -> str:
        return self.files[name].decode()


def run_script(
    template: str, inputs: Mapping[str, str], limits: Limits, **values: object
) -> YosysRun:
    with scratch_folder() as folder:
        script = render("tecpatl.gates", template, **values)
        for name, text in {**inputs, "script.ys": script}.items():
            (folder / name).write_text(text, "utf-8")
        completed = run([toolchain().yosys, "-q", "-s", "script.ys"], folder, limits)
        if completed.exceeded:
            return YosysRun({}, f"Yosys needs more than {completed.exceeded}", completed.exceeded)
        files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    errors = _ERROR.findall(completed.output)
    error = portable(errors[0]) if errors else f"Yosys crashed (status {completed.status})"
    return YosysRun(files, None if completed.ok else error, None)


@dataclass(frozen=True)
class Elaborated:
    rtlil: str
    circuit: Circuit
    lowered: str | None
    """Plain Verilog written by Yosys, where the design came in through `read_slang`."""


@dataclass(frozen=True)
class Refusal:
    message: str
    exceeded: bool
    understood: bool
    """Yosys parsed the design, and found no hardware that does what it says."""


def elaborate(source: str, top: str, limits: Limits) -> Elaborated | Refusal:
    """Through `read_verilog`, or through `read_slang` where that refuses legal code."""
    first = read_design(source, top, limits, lowered=False)
    if isinstance(first, Elaborated) or first.exceeded:
        return first
    second = read_design(source, top, limits, lowered=True)
    return first if isinstance(second, Refusal) and first.understood else second


@lru_cache(maxsize=32)
def read_design(source: str, top: str, limits: Limits, *, lowered: bool) -> Elaborated | Refusal:
    parsed = parse(source, top, limits)
    result = run_script(
        "elaborate.ys.j2",
        {"design.v": parsed.for_synthesis},
        limits,
        top=top,
        lowered=lowered,
        # Otherwise read_verilog turns a name that it misreads into an undriven wire.
        implicit_nets=any(f.kind == "implicit_declaration" for f in parsed.findings),
    )
    if result.error:
        understood = "understood.txt" in result.files and not _CRASH.search(result.error)
        return Refusal(_explained(result), bool(result.exceeded), understood)
    return Elaborated(
        result.text("elaborated.il"),
        Circuit(result.text("structure.json"), top),
        result.text("lowered.v") if lowered else None,
    )


def _explained(result: YosysRun) -> str:
    """Yosys's own last words seldom say where. Its log of the step that failed does."""
    log = result.files.get("reading.log", b"").decode(errors="replace")
    error = portable(next(iter(_ERROR.findall(log)), None) or str(result.error))
    blocks = re.findall(r"\$proc\$(design\.v:\d+)", log)
    return f"{blocks[-1]}: {error}" if blocks and "design.v:" not in error else error
