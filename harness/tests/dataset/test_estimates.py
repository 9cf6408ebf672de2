import random
from itertools import combinations

import pytest

from tecpatl.dataset.estimates import pass_at, wilson


@pytest.mark.parametrize(
    ("passes", "trials", "low", "high"),
    [(5, 10, 0.2366, 0.7634), (0, 10, 0.0, 0.2775), (10, 10, 0.7225, 1.0), (1, 1, 0.2065, 1.0)],
)
def test_wilsons_interval(passes, trials, low, high):
    estimate = wilson(passes / trials, trials)
    assert (estimate.low, estimate.high) == pytest.approx((low, high), abs=1e-4)


def test_pass_at_k_is_the_share_of_subsets_that_hold_a_pass():
    for samples in range(1, 8):
        for passes in range(samples + 1):
            for k in range(1, samples + 1):
                subsets = list(combinations([1] * passes + [0] * (samples - passes), k))
                counted = sum(map(any, subsets)) / len(subsets)
                assert pass_at(k, [(samples, passes)]).value == pytest.approx(counted, abs=1e-6)


def test_a_cell_with_too_few_samples_gives_no_estimate():
    assert pass_at(3, [(5, 1), (2, 2)]) is None
    assert pass_at(1, []) is None


def test_a_cell_weighs_the_same_however_often_it_was_sampled():
    assert pass_at(1, [(100, 100), (2, 0)]).value == 0.5


@pytest.mark.parametrize("k", [1, 3])
def test_the_estimate_is_unbiased_and_its_interval_covers_the_truth(k):
    draw = random.Random(k)
    cells = [(3, 0.05), (4, 0.3), (10, 0.5), (5, 0.4), (3, 0.6), (6, 0.2)]
    truth = sum(1 - (1 - chance) ** k for _, chance in cells) / len(cells)
    estimates = [
        pass_at(k, [(n, sum(draw.random() < chance for _ in range(n))) for n, chance in cells])
        for _ in range(2000)
    ]
    assert sum(e.value for e in estimates) / len(estimates) == pytest.approx(truth, abs=0.01)
    assert sum(e.low <= truth <= e.high for e in estimates) / len(estimates) >= 0.95
