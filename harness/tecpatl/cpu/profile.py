"""What a program runs, and where a core loses its cycles on it."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from tecpatl.cpu.isa import decode

_LOAD, _STORE, _OP, _BRANCH, _JALR, _JAL = 0x03, 0x23, 0x33, 0x63, 0x67, 0x6F


def mix(retired: NDArray[np.void]) -> dict[str, int]:
    """How often each instruction ran, the commonest first."""
    counts: Counter[str] = Counter()
    for word, count in zip(*np.unique(retired["insn"], return_counts=True), strict=True):
        counts[each.name if (each := decode(int(word))) else "illegal"] += int(count)
    return dict(counts.most_common())


def causes(
    unstalled: NDArray[np.void], data_stalled: NDArray[np.void], stalled: NDArray[np.void]
) -> dict[str, float]:
    """Cycles per 1,000 instructions, from three runs of the same ones. They add up to the last's.

    With no stalls, each idle cycle is the core's own. The buses are then added one at a time.
    """
    own, with_data, with_both = (
        int(run["cycle"][-1]) - int(run["cycle"][0]) for run in (unstalled, data_stalled, stalled)
    )
    idle = {name: case["idle_cycles"] for name, case in breakdown(unstalled).items()}
    cycles = {"retiring": own - sum(idle.values()), **idle}
    cycles |= {"data_stalls": with_data - own, "fetch_stalls": with_both - with_data}
    return {name: round(1000 * count / (len(stalled) - 1), 1) for name, count in cycles.items()}


def breakdown(retired: NDArray[np.void]) -> dict[str, dict[str, int]]:
    """Each instruction, and the idle cycles before it, under the first case that fits.

    Fetch stalls fall in every case, so `other` shows what they cost.
    """
    before, now = retired[:-1], retired[1:]
    idle = np.maximum(np.diff(retired["cycle"].astype("i8")) - 1, 0)
    previous, opcode = before["insn"] & 0x7F, now["insn"] & 0x7F
    is_m = (opcode == _OP) & (now["insn"] >> 25 == 1)
    written = before["rd_addr"]
    uses = (written != 0) & ((now["rs1_addr"] == written) | (now["rs2_addr"] == written))
    cases = {
        "divide": is_m & (now["insn"] >> 14 & 1 == 1),
        "after_jal": previous == _JAL,
        "after_jalr": previous == _JALR,
        "after_taken_branch": (previous == _BRANCH) & (now["pc_rdata"] != before["pc_rdata"] + 4),
        "after_untaken_branch": previous == _BRANCH,
        "uses_a_load": (previous == _LOAD) & uses,
        "multiply": is_m,
        "load_or_store": (opcode == _LOAD) | (opcode == _STORE),
        "other": np.ones(len(now), bool),
    }
    first = np.argmax(list(cases.values()), axis=0)
    return {
        name: {"instructions": int((first == n).sum()), "idle_cycles": int(idle[first == n].sum())}
        for n, name in enumerate(cases)
    }
