"""Try engines on a miter, whole and then output by output, until one decides."""

from dataclasses import dataclass

from tecpatl.gates.formal.engines import Engine, ask
from tecpatl.gates.formal.miter import Miter, Witness
from tecpatl.tools.limits import Limits

QUICK = Engine("orpos; scleanup; pdr -F 40 -C 2000", 1)
BOUNDED = Engine("orpos; scleanup; bmc3 -v -F 300 -C 20000", 3)
SPLIT = (
    Engine("orpos; scleanup; pdr -F 1000 -C 100000", 6),
    Engine("orpos; scleanup; dprove", 4),
)
SPLIT_CPU_SECONDS = 60
"""No more engines start on single outputs once they have used this much."""


@dataclass(frozen=True)
class Search:
    witness: Witness | None = None
    open_outputs: tuple[str, ...] = ()
    depth: int = 0
    """Where outputs stay open: the cycles after reset that have no difference."""


def search(miter: Miter, limits: Limits) -> Search:
    by_port = {name: miter.outputs(f"wrong_{name}") for name in miter.task.outputs}
    whole = miter.only(bit for bits in by_port.values() for bit in bits)
    for engine in (QUICK, BOUNDED):
        answer = ask(whole, engine, limits)
        if answer.decided:
            return Search(miter.witness(answer.witness) if answer.witness else None)
    depth = miter.cycles_after_reset(answer.clear_steps)
    spent = 0.0
    open_outputs = []
    for name, bits in by_port.items():
        for bit in bits:
            for engine in SPLIT:
                answer = ask(miter.only([bit]), engine, limits)
                spent += answer.cpu_seconds
                if answer.witness:
                    return Search(miter.witness(answer.witness))
                if answer.proven:
                    break
            if not answer.proven:
                open_outputs.append(name)
                break
    return Search(None, tuple(open_outputs), depth)


def is_reachable(miter: Miter, output: str, limits: Limits) -> bool:
    graph = miter.only(miter.outputs(output))
    answers = (ask(graph, engine, limits) for engine in (QUICK, BOUNDED, *SPLIT))
    return any(
        answer.witness for answer in [next((a for a in answers if a.decided), None)] if answer
    )
