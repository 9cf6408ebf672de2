"""What a task from another suite has that ours do not. docs/importing.md describes its folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tecpatl.tasks.files import field_error, read_text

TESTBENCH = "testbench"
"""The folder, inside the task's, of the suite's own files."""
EXPECTED = "expected.txt"
"""Among those: what a printing testbench prints for the reference."""


@dataclass(frozen=True)
class PrintingBench:
    """Verilog that instantiates the design, and says how it went in print."""

    sources: tuple[str, ...]
    top: str
    instance: str
    """The design's hierarchical name."""
    parameters: Mapping[str, str]
    """Those that the testbench sets, with their values."""
    success: str
    """A regular expression. To the suite, a design has passed if the output has a match."""
    time_limit_ns: int | None = None


@dataclass(frozen=True)
class RunnerBench:
    """A pytest file that builds the design, and runs cocotb tests on it."""

    runner: str
    environment: Mapping[str, str]
    sources: tuple[str, ...]
    """The files under /code that it compiles."""


@dataclass(frozen=True)
class Imported:
    suite: str
    status: str
    """`usable` or `weak`."""
    reason: str | None
    bench: PrintingBench | RunnerBench
    files: Mapping[str, str]
    """The text of each file in the testbench's folder."""
    skipped: Mapping[str, str]
    """The gates that do not apply, each with the reason."""
    waived: tuple[str, ...]
    """Kinds of lint finding that the reference has too, and which therefore only warn."""
    initial_values: bool
    has_reference: bool
    starts_at_zero: bool = False

    name = "design"
    recipe = None
    attempts = 5
    stimulus = ""
    must_use_given = False  # its suite asks only that the whole design behaves
    header_is_known = False  # it may have parameters, which we do not know
    any_input_timing = False  # a right design may rely on the timing of the suite's testbench
    x_is_dont_care = True
    has_contract = False
    maintained_here = False

    @property
    def provenance(self) -> dict[str, Any]:
        return {"suite": self.suite, "status": self.status, "reason": self.reason}


def read_imported(folder: Path, data: Mapping[str, Any]) -> Imported:
    root = folder / TESTBENCH
    paths = sorted(p for p in root.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    files = {path.relative_to(root).as_posix(): read_text(path) for path in paths}
    fields = {**data["testbench"], "sources": tuple(data["testbench"]["sources"])}
    bench = PrintingBench(**fields) if fields.pop("kind") == "printing" else RunnerBench(**fields)
    for name in (*bench.sources, EXPECTED) if isinstance(bench, PrintingBench) else [bench.runner]:
        if name not in files:
            problem = f"{TESTBENCH}/{name} is missing. Import the suite again."
            raise field_error(folder / "task.json", "testbench", problem)
    return Imported(
        suite=data["suite"],
        status=data["status"],
        reason=data.get("reason"),
        bench=bench,
        files=files,
        skipped=data.get("skipped", {}),
        waived=tuple(data.get("waived", ())),
        initial_values=data.get("initial_values", False),
        has_reference=bool(data["outputs"]),  # only a reference tells the ports
        starts_at_zero=data.get("starts_at_zero", False),
    )
