"""Read a core into Yosys, once, and refuse what timing analysis could not account for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tecpatl.cpu import toolchain
from tecpatl.cpu.contract import TOP
from tecpatl.gates.result import Finding
from tecpatl.gates.yosys import run_script

_DEFECTS = {
    "multiple_drivers": r"multiple conflicting drivers for core\.\\?(.*):|Drivers conflicting",
    "combinational_loop": r"found logic loop in module core:(?:\n .*)*?\n +wire \\(\S+)",
}
_CLOCK_PINS = {"CLK": "CLK_POLARITY", "WR_CLK": "WR_CLK_POLARITY", "RD_CLK": "RD_CLK_POLARITY"}


@dataclass(frozen=True)
class Design:
    """One netlist of word-wide cells, in the two forms that the later tools read."""

    rtlil: str
    verilog: str


@lru_cache(maxsize=4)
def elaborate(text: str) -> Design | tuple[Finding, ...]:
    """`text` has passed the screen. A finding's line counts in it."""
    files = {"design.sv": text}
    result = run_script("elaborate.ys.j2", files, toolchain.BUILDING, "tecpatl.cpu", top=TOP)
    log = result.files.get("check.log", b"").decode()
    if defects := tuple(_defects(log)):
        return defects
    if result.error:
        place = re.search(r"design\.sv:(\d+)\S* (.*)", result.error)
        message = f"Yosys cannot build it: {place[2] if place else result.error}"
        return (Finding("unsynthesizable", message, line=int(place[1]) if place else None),)
    module = json.loads(result.text("core.json"))["modules"][TOP]
    defects = tuple(dict.fromkeys(_clocking(module)))
    return defects or Design(result.text("core.il"), result.text("core.v"))


def _defects(log: str) -> Iterator[Finding]:
    words = {"multiple_drivers": "has more than one driver", "combinational_loop": "is in a loop"}
    for kind, pattern in _DEFECTS.items():
        if found := re.search(pattern, log):
            yield Finding(kind, f"{found[1] or 'A signal'} {words[kind]}", signal=found[1])
    if "found logic loop" in log and not re.search(_DEFECTS["combinational_loop"], log):
        yield Finding("combinational_loop", "Some logic depends on itself")


def _clocking(module: dict[str, Any]) -> Iterator[Finding]:
    """A latch, a second edge or a derived clock would do work in time that Fmax does not count."""
    (clock,) = module["ports"]["clock"]["bits"]
    for cell in module["cells"].values():
        place = re.search(r"design\.sv:(\d+)", cell["attributes"].get("src", ""))
        line = int(place[1]) if place else None
        if cell["type"] == "$ff":
            message = "this is a latch: some path through its block does not assign it"
            yield Finding("inferred_latch", message, line=line)
        for pin, bits in cell["connections"].items():
            if pin in _CLOCK_PINS:
                rising = cell["parameters"][_CLOCK_PINS[pin]][::-1]
                ports = [(b, r) for b, r in zip(bits, rising, strict=False) if isinstance(b, int)]
                is_sound = all(port == (clock, "1") for port in ports)
            else:
                is_sound = clock not in bits
            if not is_sound:
                message = "all state must change on the rising edge of clock, which is never data"
                yield Finding("clocking", message, line=line)
