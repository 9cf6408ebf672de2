"""Read a core into Yosys, once, to one meaning. Refuse what timing could not account for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tecpatl.cpu import toolchain
from tecpatl.cpu.contract import TOP
from tecpatl.cpu.origins import Origins, line_of, origins_of
from tecpatl.gates.result import Finding
from tecpatl.templating import render

_DEFECTS = {
    "multiple_drivers": r"multiple conflicting drivers for core\.\\?(.*):|Drivers conflicting",
    "combinational_loop": r"found logic loop in module core:(?:\n .*)*?\n +wire \\(\S+)",
}
_UNIQUE = re.compile(r"(?<![\\\w$])unique(0)?(?=\s+(?:case[xz]?|if)\b)")
_CLOCK_PINS = {"CLK": "CLK_POLARITY", "WR_CLK": "WR_CLK_POLARITY", "RD_CLK": "RD_CLK_POLARITY"}


@dataclass(frozen=True)
class Design:
    """One netlist of word-wide cells, in the two forms that the later tools read."""

    rtlil: str
    verilog: str
    origins: Origins = field(default_factory=dict, compare=False)


@lru_cache(maxsize=4)
def elaborate(text: str) -> Design | tuple[Finding, ...]:
    """`text` has passed the screen. A finding's line counts in it."""
    return _elaborate(first_match(text), guarded=False)


def first_match(text: str) -> str:
    """Where arms of a `unique case` overlap, the first is taken, as the language says.

    Yosys would take `unique` as a promise, and each later tool would break it in its own way.
    """
    return _UNIQUE.sub(lambda word: "" if word[1] else "priority", text)


def _elaborate(text: str, *, guarded: bool) -> Design | tuple[Finding, ...]:
    files = {"design.sv": text, "guards.v": render("tecpatl.cpu", "guards.v.j2")}
    result = toolchain.yosys("tecpatl.cpu", "elaborate.ys.j2", files, top=TOP, guarded=guarded)
    log = result.files.get("check.log", b"").decode()
    if defects := tuple(_defects(log)):
        return defects
    if result.error:
        said = f"{result.files.get('reading.log', b'').decode()}\n{result.error}"
        place = re.search(r"design\.sv:(\d+)\S* (?:error|ERROR): (.*)", said)
        message = f"Yosys cannot build it: {place[2] if place else result.error}"
        return (Finding("unsynthesizable", message, line=int(place[1]) if place else None),)
    module = json.loads(result.text("core.json"))["modules"][TOP]
    if defects := tuple(dict.fromkeys([*_clocking(module), *_beyond_guards(module)])):
        return defects
    if not guarded and any(map(_needs_guard, module["cells"].values())):
        return _elaborate(text, guarded=True)
    return Design(result.text("core.il"), result.text("core.v"), origins_of(module, text))


def _needs_guard(cell: dict[str, Any]) -> bool:
    """Whether Yosys leaves any of its results open. guards.v.j2 closes them."""
    if cell["type"] != "$mem_v2":
        return cell["type"] in ("$div", "$mod")
    size, offset, bits = (int(cell["parameters"][name], 2) for name in ("SIZE", "OFFSET", "ABITS"))
    return (offset, size) != (0, 1 << bits)


def _beyond_guards(module: dict[str, Any]) -> Iterator[Finding]:
    for cell in module["cells"].values():
        if cell["type"] == "$mem_v2" and cell["parameters"]["OFFSET"].startswith("1"):
            name = cell["parameters"]["MEMID"].removeprefix("\\")
            yield Finding("unsynthesizable", f"the array {name} may have no negative index")
        if cell["type"] == "$pow" and any(isinstance(bit, int) for bit in cell["connections"]["B"]):
            message = "only a power of 2 may have an exponent that varies"
            yield Finding("unsynthesizable", message, line=line_of(cell))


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
        line = line_of(cell)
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
