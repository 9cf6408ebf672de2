"""The synth and pnr gates."""

from dataclasses import asdict
from pathlib import Path
from statistics import median_low

from tecpatl.cpu.elaborate import Design
from tecpatl.cpu.fpga import report
from tecpatl.cpu.fpga.routing import RoutingError, route
from tecpatl.cpu.fpga.sdf import Delays
from tecpatl.cpu.fpga.synthesis import (
    CAPACITY,
    TEMPLATES,
    SynthesisError,
    area,
    cells_of,
    sources_of,
    synthesise,
)
from tecpatl.cpu.fpga.timing import CriticalPath, LoopError, critical_path, slowest_paths
from tecpatl.cpu.progress import OnProgress, reported, silent
from tecpatl.errors import HarnessError
from tecpatl.gates.result import Finding, GateResult, Label, Status
from tecpatl.tools.parallel import in_parallel

SEEDS = (1, 2, 3)
RENAMINGS = (4, 5, 6, 7, 8, 9)
MULTIPLIER_SCALES = (0.5, 1.5)


def check_synthesis(design: Design) -> GateResult:
    try:
        netlist = _netlist(design)
        cells = cells_of(netlist)
        used = area(cells)
    except SynthesisError as error:
        finding = Finding("unsynthesizable", f"The core cannot be built: {error}")
        return GateResult("synth", Status.FAIL, Label.SYNTH_FAIL, findings=(finding,))
    findings = tuple(
        Finding("too_large", f"It needs {count:,} {name}, and the chip has {CAPACITY[name]:,}")
        for name, count in used.items()
        if count > CAPACITY[name]
    )
    status, label = (Status.FAIL, Label.SYNTH_FAIL) if findings else (Status.PASS, None)
    modules = report.area_by_module(cells, sources_of(netlist), design.origins)
    figures = {**used, "modules": modules, "chip": report.CHIP}
    return GateResult("synth", status, label, findings=findings, cells=cells, figures=figures)


def check_routing(design: Design, on_progress: OnProgress = silent) -> GateResult:
    """Every seed must route: leaving a failed one out would raise the median."""

    def timed(seed: int) -> CriticalPath | Finding:
        try:
            with reported(on_progress, "pnr", f"seed {seed}"):
                routed[seed] = route(netlist, seed)
            return critical_path(routed[seed])
        except RoutingError as error:
            return Finding("placement_failed", f"Seed {seed} did not route: {error}")
        except LoopError as error:
            why = f"Logic near {error} depends on itself, perhaps through a memory's read"
            return Finding("combinational_loop", why)

    netlist = _netlist(design)
    routed: dict[int, Delays] = {}
    results = list(in_parallel(timed, SEEDS, len(SEEDS)))
    paths = [result for result in results if isinstance(result, CriticalPath)]
    if findings := tuple(dict.fromkeys(r for r in results if isinstance(r, Finding))):
        return GateResult("pnr", Status.FAIL, Label.PLACEMENT_FAILED, findings=findings)
    fmax = [path.fmax_mhz for path in paths]
    median = fmax.index(median_low(fmax))
    slowest = slowest_paths(routed[SEEDS[median]])
    figures = {
        "fmax_mhz": fmax[median],
        "seed_fmax_mhz": fmax,
        "critical_path": [asdict(step) for step in paths[median].steps],
        "worst_paths": report.worst_paths(slowest, sources_of(netlist), design.origins),
        "fmax_by_multiplier_delay": {
            f"{scale}x": median_low(critical_path(each, scale).fmax_mhz for each in routed.values())
            for scale in MULTIPLIER_SCALES
        },
    }
    return GateResult("pnr", Status.PASS, figures=figures)


def rebuilds(design: Design) -> list[tuple[float, int]]:
    """Fmax and LUT4 of the same logic under other names and seeds: what chance alone does."""

    def rebuilt(seed: int) -> tuple[float, int]:
        try:
            netlist = _netlist(design, renaming=seed)
            return critical_path(route(netlist, seed)).fmax_mhz, area(cells_of(netlist))["lut4"]
        except (SynthesisError, RoutingError, LoopError) as error:
            raise HarnessError(f"The core cannot be built under other names: {error}") from error

    return list(in_parallel(rebuilt, RENAMINGS))


def _netlist(design: Design, renaming: int = 0) -> Path:
    return synthesise((TEMPLATES / "board.v").read_text("utf-8"), design.rtlil, renaming)
