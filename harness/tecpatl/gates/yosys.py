"""Run Yosys, and read a design into it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tecpatl.errors import HarnessError
from tecpatl.gates.circuit import Circuit
from tecpatl.gates.memories import marked
from tecpatl.gates.slang.client import Port, parse
from tecpatl.gates.slang.lowered import Construct, Trouble
from tecpatl.gates.unsupported import ERROR, MOST_TURNS, cause_of, explained
from tecpatl.templating import render
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits, portable
from tecpatl.tools.process import run, scratch_folder

_CRASH = re.compile(r"Yosys crashed|ERROR: (Assert|Abort)")
_ABC_CRASH = re.compile(r"ABC: execution of command|open ABC output file")
_TRISTATE = re.compile(r"\b(?:(?:buf|not)if[01]|r?[npc]mos)\b")
TURNS = (4, 8, 16, 32, 64, 256)
"""The bounds that are tried for a loop or a recursion that signals end."""


@dataclass(frozen=True)
class YosysRun:
    files: Mapping[str, bytes]
    """All that the script's folder held at the end, its inputs included."""
    error: str | None
    exceeded: str | None

    @property
    def crashed(self) -> bool:
        """Yosys or ABC failed by a fault of its own, whatever the design."""
        return bool(self.error and (_CRASH.search(self.error) or _ABC_CRASH.search(self.error)))

    def text(self, name: str) -> str:
        if name not in self.files:
            raise HarnessError(f"Yosys ended without writing {name}. Run `tecpatl doctor`.")
        return self.files[name].decode()


def run_script(
    template: str,
    inputs: Mapping[str, str],
    limits: Limits,
    package: str = "tecpatl.gates",
    /,
    **values: object,
) -> YosysRun:
    with scratch_folder() as folder:
        script = render(package, template, **values)
        for name, text in {**inputs, "script.ys": script}.items():
            (folder / name).write_text(text, "utf-8")
        completed = run([toolchain().yosys, "-q", "-s", "script.ys"], folder, limits)
        if completed.exceeded:
            return YosysRun({}, f"Yosys needs more than {completed.exceeded}", completed.exceeded)
        files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    errors = ERROR.findall(completed.output)
    error = portable(errors[0]) if errors else f"Yosys crashed (status {completed.status})"
    return YosysRun(files, None if completed.ok else error, None)


@dataclass(frozen=True)
class Elaborated:
    rtlil: str
    circuit: Circuit
    lowered: str | None
    """Plain Verilog written by Yosys, where the design came in through `read_slang`."""

    @property
    def has_latch(self) -> bool:
        """`circuit` shows none: its buffers hide the feedback that Yosys would make one of."""
        return bool(re.search(r"\n  cell \$a?dlatch", self.rtlil))


@dataclass(frozen=True)
class Refusal:
    message: str
    exceeded: bool
    understood: bool
    """Yosys parsed the design, and found no hardware that does what it says."""
    cause: Construct | None = None
    """The construct that Yosys stopped at, where that is known."""


def elaborate(source: str, top: str, limits: Limits) -> Elaborated | Refusal:
    """Through `read_verilog`, or through `read_slang` where that refuses or misreads legal code."""
    return _by_either_reader(source, top, limits, lambda: lower(source, top, limits))


def elaborate_cheaply(source: str, top: str, limits: Limits) -> Elaborated | None:
    """For a look ahead of simulation, which most designs fail. It leaves the costly ones."""
    lowering = parse(source, top, limits).lowering

    def lowered() -> Elaborated | Refusal:
        if lowering.extended or lowering.required or lowering.having(Trouble.UNBOUNDED_RECURSION):
            return Refusal("not tried", exceeded=False, understood=False)
        return read_design(source, top, limits, lowered=True)

    if lowering.extended and parse(source, top, limits).misread:
        return None
    design = _by_either_reader(source, top, limits, lowered)
    return design if isinstance(design, Elaborated) else None


def _by_either_reader(
    source: str, top: str, limits: Limits, lowered: Callable[[], Elaborated | Refusal]
) -> Elaborated | Refusal:
    parsed = parse(source, top, limits)
    if parsed.lowering.required or parsed.lowering.having(Trouble.UNBOUNDED_RECURSION):
        return lowered()
    if parsed.misread and isinstance(design := lowered(), Elaborated):
        return design
    first = read_design(source, top, limits, lowered=False)
    if isinstance(first, Elaborated) or (first.exceeded and not first.cause):
        return first
    second = lowered()
    return first if isinstance(second, Refusal) and first.understood else second


def lower(source: str, top: str, limits: Limits) -> Elaborated | Refusal:
    """Through `read_slang`, which unrolls a loop or a recursion only to an end that it can see.

    Where it sees none, the code is cut off, and Yosys proves that the cut is never reached.
    """
    lowering = parse(source, top, limits).lowering
    design: Elaborated | Refusal
    if endless := lowering.having(Trouble.UNBOUNDED_RECURSION):  # it would only crash Yosys
        design = Refusal(endless[0].complaint, exceeded=False, understood=False, cause=endless[0])
    else:
        design = read_design(source, top, limits, lowered=True)
    if isinstance(design, Elaborated) or not (cause := design.cause) or not cause.may_be_cut_off:
        return design
    for turns in TURNS if lowering.bounded != lowering.text else TURNS[:1]:
        bounded = read_design(source, top, limits, lowered=True, turns=turns)
        if isinstance(bounded, Elaborated):
            return bounded
        is_unproven = bounded.exceeded or "check -assert" in bounded.message
        if is_unproven or (bounded.cause and bounded.cause.may_be_cut_off):
            return design
        if "proof did fail" not in bounded.message:
            return bounded
    if cause.trouble == Trouble.RECURSION and not lowering.having(Trouble.LOOP):
        return replace(design, cause=replace(cause, trouble=Trouble.UNBOUNDED_RECURSION))
    return design


@lru_cache(maxsize=32)
def read_design(
    source: str, top: str, limits: Limits, *, lowered: bool, turns: int = 0
) -> Elaborated | Refusal:
    parsed = parse(source, top, limits)
    text = parsed.for_synthesis
    if lowered:
        if misbuilt := parsed.lowering.having(Trouble.MISBUILT):
            return Refusal(misbuilt[0].complaint, False, False, misbuilt[0])
        text = (parsed.lowering.bounded if turns else parsed.lowering.text) or text
    result = run_script(
        "elaborate.ys.j2",
        {"design.v": text},
        limits,
        top=top,
        lowered=lowered,
        turns=turns,
        most_turns=MOST_TURNS,
        has_tristate=bool(_TRISTATE.search(text)),
        # Otherwise read_verilog turns a name that it misreads into an undriven wire.
        implicit_nets=any(f.kind == "implicit_declaration" for f in parsed.findings),
    )
    if result.error:
        understood = "understood.txt" in result.files and not _CRASH.search(result.error)
        message = explained(result.error, result.files, parsed.for_synthesis)
        exceeded = bool(result.exceeded)
        cause = None if understood else cause_of(message, parsed.lowering, exceeded=exceeded)
        return Refusal(cause.complaint if cause else message, exceeded, understood, cause)
    circuit = Circuit(result.text("structure.json"), top)
    return Elaborated(
        marked(result.text("elaborated.il"), circuit),
        circuit,
        _in_order(result.text("lowered.v"), parsed.ports or ()) if lowered else None,
    )


def is_flat(verilog: str) -> bool:
    """Yosys wrote it, so it has no parameters. A design as slang prints it has no comment."""
    return "/* Generated by Yosys" in verilog[:50]


def _in_order(verilog: str, ports: Sequence[Port]) -> str:
    """Yosys sorts the ports by name, but a testbench may connect them by position."""
    header = ", ".join(f"\\{port.name} " for port in ports)
    return re.sub(r"(?m)^(module [^(]*\()[^;]*;", lambda m: f"{m[1]}{header});", verilog, count=1)
