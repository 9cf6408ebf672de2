"""Large memories, which stay memories: as flip-flops they would swamp every tool."""

import re

from tecpatl.gates.circuit import Circuit

FLIP_FLOP_BITS = 8_192
"""So much of a design's RAM becomes flip-flops, the smallest memories first."""
MODELLED_WORDS = 16
"""The formal gate's model of a large memory holds so many words."""

_MARK = "  attribute \\tecpatl_large 1\n"
_MEMORY = re.compile(r"^  memory (?:width (\d+) )?(?:offset \S+ )?size (\d+) ", re.M)
_WRITE = re.compile(r"^( +)if \((.*)\)\n +(.*\]) <= .*;$", re.M)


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


def with_unknown_writes(netlist: str) -> str:
    """Yosys writes `if (enable)`, which would take an unknown enable for 0."""
    return _WRITE.sub(r"\g<0>\n\1else if (\2 !== 1'b0) \3 <= 'bx;", netlist)
