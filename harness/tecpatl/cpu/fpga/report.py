"""What a designer wants to know of a built core: where its area and its time go."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from tecpatl.cpu.fpga.ancestry import Ancestry
from tecpatl.cpu.fpga.synthesis import CAPACITY, area
from tecpatl.cpu.fpga.timing import MULTIPLIER_PS, CriticalPath
from tecpatl.cpu.origins import Origin, Origins, logic_between

WORST_PATHS = 5
WRAPPER = "(wrapper)"

CHIP = {
    "capacity": CAPACITY,
    "bits": {"lut_ram": 64, "block_ram": 18_432},
    "delays_ns": {
        "flip_flop": 0.23,
        "lut4": 0.57,
        "carry_per_bit": 0.035,
        "lut_ram_read": 0.57,
        "block_ram_read": 2.26,
        **{kind.lower(): delay / 1000 for kind, delay in MULTIPLIER_PS.items()},
    },
}
"""Each delay is a cell's slowest, without the wires around it."""


def area_by_module(
    cells: Mapping[str, int], ancestry: Ancestry, origins: Origins
) -> dict[str, dict[str, int]]:
    """Largest first. Mapping mixes the logic of all, so LUTs are shared out by gates before it."""

    def module(name: str) -> str:
        return origins[name].module if name in origins else WRAPPER

    kept: defaultdict[str, Counter[str]] = defaultdict(Counter)
    gates: Counter[str] = Counter()
    for name, kinds in ancestry.unmapped.items():
        for kind, count in kinds.items():
            if kind.startswith("$"):  # a LUT takes in as much of a multiplexer as of two gates
                gates[module(name)] += count * {"$_NOT_": 0, "$_MUX_": 2}.get(kind, 1)
            else:
                kept[module(name)][kind] += count
    luts = sum(count for kind, count in cells.items() if kind.startswith("LUT"))
    for name, count in (+gates).items():
        kept[name]["LUT4"] += round(luts * count / gates.total())
    areas = [(name, area(kinds)) for name, kinds in kept.items()]
    return dict(sorted(areas, key=lambda item: (-item[1]["lut4"], item[0])))


def worst_paths(
    paths: Iterable[CriticalPath], ancestry: Ancestry, origins: Origins
) -> list[dict[str, Any]]:
    """The slowest path into each of the registers and memories that are reached latest."""
    worst: dict[str, CriticalPath] = {}
    for path in paths:
        end = ancestry.cells.get(path.cells[-1], "")
        worst.setdefault(origins[end].signal or end if end in origins else WRAPPER, path)
        if len(worst) == WORST_PATHS:
            break
    return [
        {
            "period_ns": round(path.period_ns, 2),
            "wires_ns": round(path.wires_ns, 2),
            "steps": _in_source(path, ancestry, origins),
        }
        for path in worst.values()
    ]


def _in_source(path: CriticalPath, ancestry: Ancestry, origins: Origins) -> list[dict[str, Any]]:
    """LUTs have no one line. They get those of the deepest logic between the cells around them."""
    steps, cells = [], iter(path.cells)
    known = [
        [name for _ in range(step.cells) if (name := ancestry.cells.get(next(cells))) in origins]
        for step in path.steps
    ]
    for step, before, own, after in zip(
        path.steps, [[], *known], known, [*known[1:], []], strict=False
    ):
        sources = [origins[name] for name in own if name]
        if step.cell_type == "LUT4" and before and after:
            sources = logic_between(origins, before[-1] or "", after[0] or "")
        near = next((source.signal for source in reversed(sources) if source.signal), step.near)
        steps.append(asdict(step) | {"near": near, "lines": _lines(sources)})
    return steps


def _lines(sources: list[Origin]) -> list[str]:
    return [*dict.fromkeys(f"{each.file}:{each.line}" for each in sources if each.line)]
