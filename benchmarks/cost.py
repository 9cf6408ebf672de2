"""The recipe's CPU time and noise, beside one plain run of Yosys and ABC for the least area.

Usage: python benchmarks/cost.py
"""

import os
from pathlib import Path

from tabulate import tabulate

from tecpatl.gates.cells.liberty import pinned_liberty
from tecpatl.gates.cells.mapping import map_cells
from tecpatl.gates.cost.reading import read_design
from tecpatl.gates.cost.recipe import Recipe, require_tools
from tecpatl.gates.yosys import elaborate
from tecpatl.tasks.challenge import Challenge
from tecpatl.tools.limits import Limits
from tecpatl.validation.noise import SHUFFLES

ROOT = Path(__file__).parents[1]
DESIGNS = [
    ("fp8_adder", "tasks/fp8_adder/reference.v", None),
    ("stream_sqrt", "mutants/stream_sqrt/second_design.v", None),
    ("hash_round", "benchmarks/cost/hash_round.v", None),
    ("multiply_add", "benchmarks/cost/multiply_add.v", 16),
    ("multiply_add", "benchmarks/cost/multiply_add.v", 28),
]


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def measure(top: str, path: str, bits: int | None) -> list[object]:
    source = (ROOT / path).read_text().replace("BITS = 16", f"BITS = {bits}")
    design, goal = elaborate(source, top, Limits()), Challenge(workload="")
    start = cpu_seconds()
    map_cells(design.rtlil, top, pinned_liberty(), False, Limits())
    baseline, costs = cpu_seconds() - start, []
    start = cpu_seconds()
    for shuffle in range(SHUFFLES + 1):
        logic = read_design(design, top, "clk" if "clk" in source else None, Limits())
        built = Recipe(logic, goal, shuffle).build(Limits())
        costs.append(built.area * built.period)
    seconds = (cpu_seconds() - start) / len(costs)
    cells = sum(cell.area > 0 for cell in built.netlist.types)
    name = f"{top}, {bits} bits" if bits else top
    noise = f"{max(costs) / min(costs) - 1:.1%}"
    return [name, cells, noise, f"{seconds:.1f}", f"{seconds / baseline:.1f}"]


if __name__ == "__main__":
    require_tools()
    headers = ["Design", "Cells", "Noise", "CPU seconds", "Times the plain run"]
    print(tabulate([measure(*design) for design in DESIGNS], headers, "github"))
