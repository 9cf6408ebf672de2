"""Large memories, which stay memories: as flip-flops they would swamp every tool."""

import re

from tecpatl.gates.circuit import Circuit
from tecpatl.templating import render

FLIP_FLOP_BITS = 8_192
"""So much of a design's RAM becomes flip-flops, the smallest memories first."""
WHOLE_BITS = 65_536
"""With no more RAM than this, the formal gate still takes every word, if Yosys can in its time."""
MODELLED_WORDS = 16
"""The formal gate's model of a large memory holds so many words."""

_MARK = "  attribute \\tecpatl_large 1\n"
_MEMORY = re.compile(r"^  memory (?:width (\d+) )?(?:offset \S+ )?size (\d+) ", re.M)
_ARRAY = re.compile(r"^ +reg \[\d+:\d+\] (\\\S+ |\w+) \[", re.M)
_WRITE = re.compile(
    r"^(?: +if \((?P<enable>.*)\)\n)? +(?P<memory>\\\S+ |\w+)"
    r"\[(?P<address>.*?)\](?P<bits>\[\d+(?::\d+)?\])? <= (?P<data>.*);$",
    re.M,
)


def marked(rtlil: str, circuit: Circuit) -> str:
    """With the attribute `tecpatl_large` on each large memory, for the scripts to select it by."""
    sizes = sorted(circuit.ram_bits())
    if sum(sizes) <= FLIP_FLOP_BITS:
        return rtlil
    while sum(sizes) > FLIP_FLOP_BITS:
        least = sizes.pop()
    return _MEMORY.sub(lambda m: _MARK * (int(m[1] or 1) * int(m[2]) >= least) + m[0], rtlil)


def has_large_memory(rtlil: str) -> bool:
    return _MARK in rtlil


def fits_whole(circuit: Circuit) -> bool:
    return sum(circuit.ram_bits()) <= WHOLE_BITS


def with_unknown_writes(netlist: str) -> str:
    """As Yosys writes it, a write with an unknown enable or address would be lost."""
    arrays = set(_ARRAY.findall(netlist))

    def completed(write: re.Match[str]) -> str:
        if write["memory"] not in arrays:
            return write[0]
        parts = write.groupdict(default="")
        more = render("tecpatl.gates", "unknown_write.v.j2", most_bits=WHOLE_BITS, **parts)
        return f"{write[0]}\n{more.rstrip()}"

    return _WRITE.sub(completed, netlist)
