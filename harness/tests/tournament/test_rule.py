import random

import pytest

from tecpatl.tournament.rule import Margin, Rule, Score, Targets

CHAMPION, MARGIN = Score(100, 2000), Margin(5, 1)


@pytest.mark.parametrize(
    ("targets", "fitness", "lut4", "wins"),
    [
        (Targets(), 105.1, 9000, True),
        (Targets(), 104.9, 1000, False),
        # Short of fitness, with LUTs to spare.
        (Targets(150, 4000), 110, 4000, True),
        (Targets(150, 4000), 110, 4400, False),
        (Targets(150, 4000), 99, 1500, False),
        (Targets(150, 4000), 102, 1500, False),
        # Short of both: one may pay for the other.
        (Targets(200, 1000), 95, 1800, True),
        (Targets(200, 1000), 130, 2200, True),
        (Targets(200, 1000), 112, 2200, False),
        (Targets(150, 1000), 3, 1000, False),
        # Both met: better on one, and no worse on the other.
        (Targets(50, 4000), 110, 2010, True),
        (Targets(50, 4000), 110, 2100, False),
        (Targets(50, 4000), 97, 1900, True),
        (Targets(50, 4000), 90, 1900, False),
        # A lone target is the only axis.
        (Targets(lut4=4000), 60, 1900, True),
        (Targets(lut4=4000), 200, 1990, False),
        (Targets(fitness=50), 106, 9000, True),
    ],
)
def test_acceptance(targets, fitness, lut4, wins):
    assert Rule(CHAMPION, targets, MARGIN).accepts(Score(fitness, lut4)) == wins


@pytest.mark.parametrize(
    ("targets", "candidate", "wins"),
    [
        (Targets(block_ram=10, dsp=8), Score(110, 2000, 10, 8), True),
        (Targets(block_ram=10, dsp=8), Score(900, 2000, 11, 8), False),
        (Targets(900, 4000, dsp=8), Score(900, 1000, 4, 9), False),
        (Targets(), Score(110, 2000, 46, 96), True),
        # The champion is over the bound: that counts as a shortfall, and may not grow.
        (Targets(150, dsp=0), Score(110, 2000, 4, 8), True),
        (Targets(150, dsp=0), Score(900, 2000, 4, 9), False),
        (Targets(150, dsp=0), Score(80, 2000, 4, 0), True),
    ],
)
def test_bounds_on_block_ram_and_dsps(targets, candidate, wins):
    assert Rule(Score(100, 2000, 4, 8), targets, MARGIN).accepts(candidate) == wins


def test_a_champion_that_was_unlucky_in_routing_does_not_fall_to_a_slower_core():
    """The baseline's nine builds, and a change that only adds stalls but routed well."""
    scored, renamed = [53.23, 51.39, 51.22], [54.43, 53.02, 53.78, 53.15, 53.91, 52.63]
    margin = Margin.of([*scored, *renamed], [2276, 2280, 2284, 2327, 2284, 2288, 2263])
    assert not Rule(Score(93.34, 2276), Targets(150, 4000), margin).accepts(Score(96.35, 2408))


def test_noise_never_wins_and_no_possible_winner_goes_unrouted():
    chance, winners = random.Random(3), 0
    for _ in range(3000):
        targets = Targets(chance.choice([None, 50, 102, 200]), chance.choice([None, 1995, 4000]))
        rule = Rule(CHAMPION, targets, MARGIN)
        assert not rule.accepts(Score(chance.uniform(50, 104.99), chance.randint(1981, 3000)))
        per_mhz, lut4 = chance.uniform(0.5, 3), chance.randint(1500, 5000)
        if rule.accepts(Score(per_mhz * chance.uniform(20, 200), lut4)):
            winners += 1
            needed = rule.fmax_needed(Score(per_mhz, lut4))
            assert rule.accepts(Score(per_mhz * needed, lut4))
            assert needed == 0.1 or not rule.accepts(Score(per_mhz * (needed - 0.11), lut4))
    assert winners > 100
