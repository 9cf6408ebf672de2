"""The CPU time of a slot that loses, beside what it would take if losers were proven too.

Usage: python benchmarks/losing_slot.py

cores/baseline plays against cores/predictor, with nothing about it cached. Proving before routing
ran the same gates and `formal` as well, so that order's time is the slot's plus one proof's.
"""

import tempfile
from pathlib import Path
from unittest.mock import patch

from cpu_time import adopt_orphans, cpu_so_far
from tabulate import tabulate

from tecpatl.cli.core_display import shown_judging
from tecpatl.cpu import store
from tecpatl.cpu.core import load_core
from tecpatl.cpu.judge import evaluate
from tecpatl.tools.cache import cache_dir
from tecpatl.tournament import champion, referee
from tecpatl.tournament.log import SlotOutcome, read_log
from tecpatl.tournament.rule import Rule

CORES = Path(__file__).parents[1] / "cores"
OF_A_DESIGN = {"netlists", "simulators", "routings", "proofs", "results"}


def cache_of_tools_alone(folder: Path) -> Path:
    (folder / "cpu").mkdir()
    for kind in (cache_dir() / "cpu").iterdir():
        if kind.name not in OF_A_DESIGN:
            (folder / "cpu" / kind.name).symlink_to(kind)
    return folder


def main(folder: Path) -> None:
    loser, best = load_core(str(CORES / "baseline")), champion.current(CORES / "predictor")
    assert best, "cores/predictor was measured with other tools"
    last = read_log(best.core.folder)[-1]
    rule = Rule(referee.score(best.result.figures), last.targets, last.margin)
    evaluate(best.core, gates=["cosim", "coremark"])  # installs the tools, and builds the programs
    with patch.object(store, "cache_dir", return_value=cache_of_tools_alone(folder)):
        start = cpu_so_far()
        referee.check(loser, None, shown_judging())
        quick = cpu_so_far() - start
        ruling = referee.judge(loser, best, rule, shown_judging(), folder / "lead.json")
        routed = cpu_so_far() - start
        assert ruling.outcome == SlotOutcome.REGRESSION and ruling.figures.fitness, ruling.feedback
        assert referee.measure(loser, shown_judging()).verdict == "PASS"
        proven = cpu_so_far() - start
    steps = {"Quick gates": quick, "Routed: a loser": routed, "Routed and proven": proven}
    rows = [(name, f"{spent:.0f}", f"{spent / proven:.2f}") for name, spent in steps.items()]
    print(tabulate(rows, ["As far as", "CPU seconds", "Ratio"], "github", disable_numparse=True))


if __name__ == "__main__":
    adopt_orphans()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
