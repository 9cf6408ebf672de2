"""Parse and elaborate a design with slang, in a child process."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from tecpatl.errors import HarnessError
from tecpatl.gates.result import Finding
from tecpatl.gates.slang.header import Declared, Header
from tecpatl.gates.slang.lowered import Construct, Lowering
from tecpatl.gates.slang.size import PARSE_SECONDS, too_large
from tecpatl.tasks.design import MAX_SOURCE_BYTES
from tecpatl.tools.forkserver import Program, python_environment
from tecpatl.tools.limits import Limits
from tecpatl.tools.process import scratch_folder


@dataclass(frozen=True)
class Port:
    name: str
    direction: str
    width: int | None
    """None where it is not a plain vector."""
    line: int
    column: int


@dataclass(frozen=True)
class Parsed:
    findings: tuple[Finding, ...]
    modules: tuple[str, ...] = ()
    ports: tuple[Port, ...] | None = None
    """The top module's; None where it was not elaborated."""
    for_simulation: str = ""
    """The design's tokens on their own lines, with no macro, comment, directive or attribute."""
    for_synthesis: str = ""
    """The same tokens, with `always_comb` and its kin spelled as plain `always`."""
    driving_lines: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For each signal, by its name in the flat design: the lines of all that drives it."""
    instantiated: tuple[str, ...] = ()
    """The modules that have an instance under the top. A nested definition does not count."""
    misread: bool = False
    """It has a construct that Yosys's `read_verilog` accepts, and builds wrongly."""
    has_wide_index: bool = False
    """Of an array: it has more bits than the addresses have."""
    contested: Mapping[str, int] = field(default_factory=dict)
    """Variables that the standard forbids their second driver, each with a line."""
    lowering: Lowering = field(default_factory=Lowering)
    header: Header = field(default_factory=Header)
    plainly_wired: bool = False
    """It is sure to have no second driver and no combinational loop."""


Parser = Callable[[str, str, Limits], Parsed]


@lru_cache(maxsize=64)
def parse(source: str, top: str, limits: Limits) -> Parsed:
    encoded = source.encode("utf-8", errors="replace")
    if len(encoded) > MAX_SOURCE_BYTES:
        return Parsed((too_large(f"it is longer than {MAX_SOURCE_BYTES:,} bytes"),))
    worker = Program(
        "slang",
        (sys.executable, "-S", "-m", "tecpatl.gates.slang.worker"),
        tuple(python_environment().items()),
    )
    limits = replace(limits, cpu_seconds=min(limits.cpu_seconds, PARSE_SECONDS))
    with scratch_folder() as folder:
        (folder / "design.v").write_bytes(encoded)
        settings = {"TECPATL_TOP": top, "TECPATL_BITS": f"{limits.signal_bits} {limits.array_bits}"}
        try:
            completed = replace(worker, argv=(*worker.argv, "unforked")).run(
                folder, limits, settings
            )
        except HarnessError:  # only a process of its own shows whether the design is at fault
            completed = worker.run(folder, limits, settings)
        if completed.exceeded:
            return Parsed((too_large(f"elaborating it takes more than {completed.exceeded}"),))
        if not completed.ok:
            last_words = completed.output.strip().rpartition("\n")[2]
            raise HarnessError(f"slang crashed (status {completed.status}). {last_words}")
        return _parsed(json.loads((folder / "report.json").read_bytes()))


@lru_cache(maxsize=8)
def parse_trusted(source: str, top: str, limits: Limits) -> Parsed:
    """In this process, under no limit: far quicker, and never for what a model wrote."""
    from tecpatl.gates.slang.worker import analyse

    return _parsed(analyse(source.encode(), top, limits.signal_bits, limits.array_bits))


def _parsed(report: Mapping[str, Any]) -> Parsed:
    return Parsed(
        findings=tuple(Finding(**finding) for finding in report["findings"]),
        modules=tuple(report["modules"]),
        ports=None if report["ports"] is None else tuple(Port(**p) for p in report["ports"]),
        for_simulation=report["for_simulation"],
        for_synthesis=report["for_synthesis"],
        driving_lines=report["driving_lines"],
        instantiated=tuple(report.get("instantiated", ())),
        misread=report.get("misread", False),
        has_wide_index=report.get("has_wide_index", False),
        contested=report.get("contested", {}),
        plainly_wired=report.get("plainly_wired", False),
        lowering=_lowering(**report.get("lowering", {})),
        header=_header(**report.get("header", {})),
    )


def _header(parameters: Sequence[Mapping[str, Any]] = (), text: str = "") -> Header:
    return Header(tuple(Declared(**parameter) for parameter in parameters), text)


def _lowering(constructs: Sequence[Mapping[str, Any]] = (), **rest: Any) -> Lowering:
    return Lowering(constructs=tuple(Construct(**construct) for construct in constructs), **rest)
