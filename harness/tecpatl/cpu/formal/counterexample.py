"""A counterexample's trace as a table: what the buses did, and what retired."""

import re

from tecpatl.cpu.formal.depths import RESET_CYCLES
from tecpatl.cpu.isa import decode

Cycle = dict[str, int]


def read_cycles(vcd: str) -> list[Cycle]:
    """The signals of the checking module, in each step of a trace that yosys-smtbmc wrote."""
    header, _, body = vcd.partition("$enddefinitions")
    names, depth = {}, 0
    for words in map(str.split, header.splitlines()):
        depth += (words[:1] == ["$scope"]) - (words[:1] == ["$upscope"])
        if words[:1] == ["$var"] and depth <= 1:
            names[words[3]] = words[4]
    steps: dict[int, Cycle] = {}
    values: Cycle = {}
    for moment in re.split(r"^#\d+$", body, flags=re.M):
        for bits, code in re.findall(r"^b([01]+) (\S+)$", moment, re.M):
            if code in names:
                values[names[code]] = int(bits, 2)
        if "smt_step" in values:
            steps.setdefault(values["smt_step"], dict(values))
    # The trace closes with a step that has no values of its own.
    return [*steps.values()][:-1]


def table(cycles: list[Cycle], channels: int) -> str:
    lines = ["cycle  stalled     retired"]
    for number, cycle in enumerate(cycles[RESET_CYCLES:]):
        stalled = " ".join(bus for bus in ("imem", "dmem") if not cycle[f"{bus}_ready"])
        retired = [_retired(cycle, n) for n in range(channels) if cycle[f"io_rvfi_valid_{n}"]]
        if cycle["dmem_ready"] and (lanes := cycle["io_dmemWEn"]):
            place = f"{cycle['io_dmemAddr']:#x}, lanes {lanes:04b}"
            retired.append(f"(the bus stores {cycle['io_dmemWData']:#x} at {place})")
        lines.append(f"{number:5}  {stalled:<10}  {' | '.join(retired)}".rstrip())
    return "\n".join(lines)


def _retired(cycle: Cycle, channel: int) -> str:
    def field(name: str) -> int:
        return cycle[f"io_rvfi_{name}_{channel}"]

    instruction = decode(field("insn")) or f"illegal {field('insn'):#010x}"
    facts = [
        f"read x{field(f'{port}_addr')} = {field(f'{port}_rdata'):#x}"
        for port in ("rs1", "rs2")
        if field(f"{port}_addr") or field(f"{port}_rdata")
    ]
    for verb, side in (("loaded", "r"), ("stored", "w")):
        if lanes := field(f"mem_{side}mask"):
            place = f"{field('mem_addr'):#x}, lanes {lanes:04b}"
            facts.append(f"{verb} {field(f'mem_{side}data'):#x} at {place}")
    if field("rd_addr") or field("rd_wdata"):
        facts.append(f"wrote x{field('rd_addr')} = {field('rd_wdata'):#x}")
    facts += ["trapped"] * field("trap") + ["halted"] * field("halt")
    facts += [f"next pc {field('pc_wdata'):#x}"]
    return f"{field('pc_rdata'):#x} {instruction}: {'; '.join(facts)}"
