"""Which programs co-simulation runs, under which stalls, and from which state."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from tecpatl.cpu.programs import addresses, directed, operands, pairs
from tecpatl.cpu.programs.listing import Program
from tecpatl.cpu.programs.random_program import random_program
from tecpatl.cpu.simulator import NO_STALLS, Stalls, Start

RANDOM_PROGRAMS = 24
WARM_UP = 17_000
"""Cycles in which a core can empty the largest cache that fits the chip, a line a cycle."""

# Stalls in 128 cycles, on fetch and on data. A starved bus leaves a cache to answer alone, and
# fills every queue before it.
_NONE, _USUAL, _QUEUEING = (0, 0), (28, 28), (28, 64)
_FETCH_STARVED, _DATA_STARVED, _STARVED = (104, 8), (8, 112), (112, 112)


class Run(NamedTuple):
    program: Program
    stalls: Stalls
    start: Start


def runs(seed: int, compiled: Iterable[Program]) -> Iterator[Run]:
    """The plainest failure first. Stalls part instructions, so some hazards show only without."""
    chance = Random(seed)

    def stalls(rates: tuple[int, int]) -> Stalls:
        return NO_STALLS if rates == _NONE else Stalls(chance.getrandbits(32) | 1, *rates)

    earlier = latest = addresses.calls(seed)
    for program, rates in _general(seed, compiled):
        if program != latest:
            earlier, latest = latest, program
        chosen, waits = stalls(rates), chance.sample([0, WARM_UP], 2)
        yield Run(program, chosen, Start())
        yield Run(program, chosen, Start(scrambled=True, wait=waits[0]))
        cut = Start(earlier=earlier, cycles=chance.randint(1, 400), wait=waits[1])
        yield Run(program, chosen, cut)
    for program, *all_rates in _aimed(seed):
        for rates in all_rates:
            yield Run(program, stalls(rates), Start(wait=WARM_UP))
    # After 256 resets, a count of them that tells old lines from new has come round again.
    for words, resets in ((64, 1), (64, 256), (16_384, 1)):
        before, after = addresses.before_and_after_reset(seed, words)
        for wait in (0, *[WARM_UP] * 3):  # a stale line shows only if the bus stalls just then
            start = Start(False, before, 12 * words, resets, wait, earlier_wait=WARM_UP)
            yield Run(after, stalls(_STARVED), start)


def _general(seed: int, compiled: Iterable[Program]) -> Iterator[tuple[Program, tuple[int, int]]]:
    self_test = directed.self_test()
    yield self_test, _NONE
    for program in (self_test, directed.edge_values(), *directed.traps()):
        yield program, _USUAL
    in_turn = (_NONE, _USUAL, _USUAL, _USUAL, _NONE, _USUAL, _FETCH_STARVED, _DATA_STARVED)
    for number in range(RANDOM_PROGRAMS):
        yield random_program(seed * RANDOM_PROGRAMS + number), in_turn[number % len(in_turn)]
    for program in compiled:
        yield program, _USUAL


def _aimed(seed: int) -> Iterator[tuple[Program, *tuple[tuple[int, int], ...]]]:
    """At the hardware of cores that are better than ours. No proof is deep enough to reach it."""
    yield addresses.code_addresses(seed), _NONE, _FETCH_STARVED
    yield addresses.data_addresses(seed), _NONE, _USUAL, _DATA_STARVED
    yield addresses.bursts(seed), _NONE, _USUAL, _DATA_STARVED
    yield addresses.calls(seed), _NONE, _USUAL, _FETCH_STARVED
    yield operands.operand_sizes(seed), _USUAL
    for program in pairs.late_traps():
        yield program, _NONE, _USUAL
    yield pairs.pairs(seed), _NONE, _QUEUEING
