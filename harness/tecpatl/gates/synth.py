"""The synth gate: can it be built?"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from tecpatl.errors import HarnessError
from tecpatl.gates.circuit import Bit, Circuit
from tecpatl.gates.job import Job
from tecpatl.gates.lint import SYNTH_KINDS
from tecpatl.gates.memories import has_large_memory, with_unknown_writes
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.gates.slang.client import parse
from tecpatl.gates.slang.lowered import Trouble
from tecpatl.gates.yosys import Elaborated, Refusal, elaborate, elaborate_cheaply, run_script
from tecpatl.tools.limits import Limits

_ONE_DRIVER = "set it in one always block or assign"


@dataclass(frozen=True)
class Netlist:
    verilog: str
    circuit: Circuit


def check_structure(job: Job, *, cheaply: bool = False) -> GateResult | None:
    """The quick part, which runs ahead of `sim`: a loop would hang it, two drivers give x."""
    if cheaply and parse(job.unit, job.task.module, job.limits).plainly_wired:
        return None
    design = (elaborate_cheaply if cheaply else elaborate)(job.unit, job.task.module, job.limits)
    return wiring_defects(job, design) if isinstance(design, Elaborated) else None


def wiring_defects(job: Job, design: Elaborated) -> GateResult | None:
    findings = _conflicts(job, design.circuit) or _loops(job, design) or _unused_conflicts(job)
    return _result(findings, design) if findings else None


def check(job: Job) -> GateResult:
    design = elaborate(job.unit, job.task.module, job.limits)
    if isinstance(design, Refusal):
        return refused("synth", job, design)
    if broken := wiring_defects(job, design):
        return broken
    netlist = synthesise(design.rtlil, job.task.module, job.limits, job.task.initial_values)
    if isinstance(netlist, Refusal):
        return refused("synth", job, netlist)
    parsed = parse(job.unit, job.task.module, job.limits)
    findings = [finding for finding in parsed.findings if finding.kind in SYNTH_KINDS]
    cells = Counter(cell.type.strip("$_") for cell in netlist.circuit.cells)
    return _result([*findings, *latches(netlist.circuit)], design, dict(sorted(cells.items())))


@lru_cache(maxsize=16)
def synthesise(
    rtlil: str, top: str, limits: Limits, initial_values: bool = False
) -> Netlist | Refusal:
    files = {"elaborated.il": rtlil}
    options = {"top": top, "initial_values": initial_values, "large": has_large_memory(rtlil)}
    result = run_script("synth.ys.j2", files, limits, **options)
    if result.error:
        return Refusal(result.error, bool(result.exceeded), understood=False)
    verilog = result.text("netlist.v")
    verilog = with_unknown_writes(verilog) if options["large"] else verilog
    return Netlist(verilog, Circuit(result.text("netlist.json"), top))


def unbounded_recursion(refusal: Refusal) -> Finding | None:
    """Neither a constant nor a proof shows that a recursion ends."""
    if not refusal.cause or refusal.cause.trouble != Trouble.UNBOUNDED_RECURSION:
        return None
    message = (
        f"{refusal.cause.name} is not sure to end within a fixed depth of calls, which is all "
        "that hardware can hold. Write a for loop with constant bounds"
    )
    return Finding("endless_recursion", message, line=refusal.cause.line)


def elaborate_reference(job: Job) -> Elaborated:
    reference = elaborate(replace(job, source=job.task.reference).unit, job.task.module, job.limits)
    if isinstance(reference, Refusal):
        raise HarnessError(f"Yosys refuses the reference of {job.task.name}: {reference.message}")
    return reference


def refused(gate: str, job: Job, refusal: Refusal) -> GateResult:
    """Only the synth gate rejects for this. Any other gate just cannot answer."""
    elaborate_reference(job)  # a broken tool refuses that too
    if gate == "synth" and (recursion := unbounded_recursion(refusal)):
        return GateResult(gate, Status.FAIL, Label.SYNTH_FAIL, findings=(recursion,))
    if gate == "synth" and refusal.exceeded and not refusal.cause:
        reason = (
            f"{refusal.message}. Look for a very long loop, very wide arithmetic, "
            "or a large memory that is reset all at once."
        )
        return GateResult(gate, Status.FAIL, Label.TIMEOUT, reason)
    if gate == "synth" and refusal.understood:
        place = re.search(r"design\.v:([1-9]\d*)", refusal.message)
        cure = (
            "An initial value must be a constant"
            if "init value" in refusal.message
            else "A clocked block needs one clock edge, and must test any other signal in its "
            "list first"
        )
        message = f"Yosys finds no flip-flop or logic that behaves so ({refusal.message}). {cure}"
        finding = Finding("unsynthesizable", message, line=int(place[1]) if place else None)
        return GateResult(gate, Status.FAIL, Label.SYNTH_FAIL, findings=(finding,))
    reason = f"Yosys cannot read it: {refusal.message}"
    return GateResult(gate, Status.UNDECIDED, Label.UNSUPPORTED_CONSTRUCT, reason)


def _result(
    findings: list[Finding], design: Elaborated, cells: dict[str, int] | None = None
) -> GateResult:
    return GateResult(
        "synth",
        Status.FAIL if findings else Status.PASS,
        Label.SYNTH_FAIL if findings else None,
        findings=tuple(dict.fromkeys(findings)),
        cells=cells,
        lowered=design.lowered is not None,
    )


def _conflicts(job: Job, circuit: Circuit) -> list[Finding]:
    findings, source = [], job.linked.text.split("\n")
    for bit in circuit.conflicts():
        name, declared = _named(circuit, [bit])
        lines = sorted({line for line in _driving_lines(circuit, bit) if line})
        # A line past the design's end is in a given module. The one to name is its instance's.
        if len(lines) < 2 or lines[-1] > len(source):
            lines = _source_lines(job, name)
        where = f" ({job.linked.describe(lines)})" if len(lines) > 1 else ""
        message = (
            f"{name} is an input, but the design drives it too"
            if bit in circuit.port_bits("input")
            else f"{name} has more than one driver{where}: {_ONE_DRIVER}"
        )
        if declared and len(lines) == 1 and "=" in "".join(source[declared - 1 : declared]):
            message += ", and give it no initial value"
        line = lines[-1] if lines else declared
        findings.append(Finding("multiple_drivers", message, line=line, signal=name))
    return findings


def _unused_conflicts(job: Job) -> list[Finding]:
    """Yosys drops logic that reaches no output before it can be looked at. It is still illegal."""
    return [
        Finding(
            "multiple_drivers",
            f"{name} has more than one driver: {_ONE_DRIVER}",
            line=line,
            signal=name,
        )
        for name, line in parse(job.unit, job.task.module, job.limits).contested.items()
    ]


def _driving_lines(circuit: Circuit, bit: Bit) -> Iterable[int | None]:
    """An assignment's buffer has no line of its own, but the logic in front of it has."""
    for cell in circuit.drivers[bit]:
        source = circuit.drivers.get(cell.inputs[0], []) if cell.is_buffer else []
        yield cell.line or next((c.line for c in source if not c.is_storage), None)


def _source_lines(job: Job, signal: str) -> list[int]:
    """Where Yosys has no line: those that drive any part of the signal."""
    lines = parse(job.unit, job.task.module, job.limits).driving_lines
    return sorted(set(lines.get(signal) or lines.get(signal.rpartition("[")[0], ())))


def _loops(job: Job, design: Elaborated) -> list[Finding]:
    if not design.circuit.loop():
        return []
    # A carry chain written on whole vectors loops from word to word, but not from bit to bit.
    result = run_script("bit_level.ys.j2", {"elaborated.il": design.rtlil}, job.limits)
    if result.error:
        return []  # nothing is proven; full synthesis meets the same trouble and reports it
    circuit = Circuit(result.text("structure.json"), job.task.module)
    if not (loop := circuit.loop()):
        return []
    name, declared = _named(circuit, loop)
    others = {signal.name for bit in loop if (signal := circuit.signal(bit))} - {name}
    through = f" through {', '.join(sorted(others))}" if others else ""
    message = f"{name} depends on itself{through}, with no flip-flop in between"
    lines = [cell.line for bit in loop for cell in circuit.drivers[bit] if cell.line]
    lines = lines or _source_lines(job, name)
    return [Finding("combinational_loop", message, line=min(lines, default=declared), signal=name)]


def latches(circuit: Circuit) -> Iterable[Finding]:
    for cell in circuit.cells:
        if cell.is_latch:
            name, declared = _named(circuit, cell.outputs)
            message = f"{name} is a latch: some path through its always block does not assign it"
            yield Finding("inferred_latch", message, line=cell.line or declared, signal=name)


def _named(circuit: Circuit, bits: Iterable[Bit]) -> tuple[str, int | None]:
    signals = [signal for bit in bits if (signal := circuit.signal(bit))]
    first = min(signals, key=lambda s: (s.name.count("."), s.name), default=None)
    return (first.name, first.line) if first else ("an unnamed signal", None)
