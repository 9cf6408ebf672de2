"""Where a core loses its cycles, from the gaps between retirements alone."""

import numpy as np
from numpy.typing import NDArray

_LOAD, _STORE, _OP, _BRANCH, _JALR, _JAL = 0x03, 0x23, 0x33, 0x63, 0x67, 0x6F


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
