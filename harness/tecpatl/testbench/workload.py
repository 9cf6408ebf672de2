"""A challenge's workload. Only the places of its stalls are random, so its length is steady."""

from collections.abc import Sequence

from .channels import Sink, Source, Word
from .scoreboard import Scoreboard

_PATIENCE = 10_000
"""Cycles for one request. The scoreboard's own limits end a slow design long before."""


def stall_sometimes(sink: Sink, *, one_in: int, cycles: int) -> None:
    """Of each `one_in` words, one waits for `cycles`. Ready is 0 from when the word is next."""
    picked: dict[int, int] = {}
    waited = 0

    def is_ready() -> bool:
        nonlocal waited
        waited = waited + 1 if sink.stalled else 0
        group, place = divmod(len(sink.transfers), one_in)
        if group not in picked:
            picked[group] = sink.tb.random.randrange(one_in)
        return place != picked[group] or waited >= cycles

    sink.set_pace(is_ready)


async def send_in_bursts(source: Source, words: Sequence[Word], *, burst: int, rest: int) -> None:
    """Returns when the last word has been accepted."""
    for start in range(0, len(words), burst):
        source.send(*words[start : start + burst], delay=rest if start else 0)
        await source.tb.until(lambda: source.is_idle, within=_PATIENCE * burst, what="a transfer")


async def run_workload(
    board: Scoreboard, requests: Sequence[Word], *, burst: int, rest: int, one_in: int, stall: int
) -> None:
    """Both of the above. It ends in the cycle in which the last result moves."""
    source, sink = board.ends()
    stall_sometimes(sink, one_in=one_in, cycles=stall)
    await send_in_bursts(source, requests, burst=burst, rest=rest)
    await board.drain()
