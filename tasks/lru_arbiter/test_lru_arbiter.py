from itertools import permutations

from tecpatl.testbench import Bench, Model, parameter
from tecpatl.testbench.example import play_example

N = parameter("N")
EVERYONE = (1 << N) - 1


class Arbiter(Model):
    def reset(self):
        self.queue = list(range(N))  # whoever has waited longest is first

    def winner(self, pins):
        return next((i for i in self.queue if pins.req >> i & 1), None)

    def edge(self, pins):
        if pins.accept and pins.req:
            served = self.winner(pins)
            self.queue.remove(served)
            self.queue.append(served)

    def outputs(self, pins):
        winner = self.winner(pins)
        return {"grant": 1 << winner if pins.req else 0, "index": winner}


covers = {
    "a grant that is not accepted": lambda m, p: p.req and not p.accept,
    "accept while nobody asks": lambda m, p: p.accept and not p.req,
    "reset while serving": lambda m, p: p.rst and p.req and p.accept,
}
if N > 1:
    covers["the order is reversed"] = lambda m, p: m.queue == sorted(m.queue, reverse=True)
bench = Bench(__file__, Arbiter, covers=covers)


async def expect_order(tb, order):
    """Look at the whole order, and serve nobody."""
    asking = EVERYONE
    for first in order:
        await tb.cycle(req=asking)
        tb.expect(grant=1 << first, index=first)
        asking ^= 1 << first


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def lowest_number_wins_after_reset(tb):
    await expect_order(tb, range(N))


@bench.test
async def everyone_is_served_in_turn(tb):
    for turn in range(2 * N):
        await tb.cycle(req=EVERYONE, accept=1)
        tb.expect_before(index=turn % N)


@bench.test
async def order_follows_service_and_not_number(tb):
    for served in reversed(range(N)):
        await tb.cycle(req=1 << served, accept=1)
    await expect_order(tb, reversed(range(N)))


@bench.test
async def each_pair_takes_turns(tb):
    for first, second in permutations(range(N), 2):
        await tb.cycle(req=1 << second, accept=1)
        await tb.cycle(req=1 << first | 1 << second, accept=1)
        tb.expect_before(index=first)
        tb.expect(index=second)


@bench.test
async def only_an_accepted_grant_counts(tb):
    await tb.cycle(req=1, accept=1)
    await tb.cycle(2, req=EVERYONE)
    await tb.cycle(2, accept=1)
    tb.expect(grant=0)
    await expect_order(tb, [*range(1, N), 0])


@bench.test
async def reset_forgets_all_service(tb):
    await tb.cycle(req=1, accept=1)
    await tb.cycle(rst=1, req=EVERYONE, accept=1)
    tb.expect_before(index=1 % N)
    await expect_order(tb, range(N))


@bench.test
async def random_stimulus(tb):
    for _ in range(25 * N):
        await tb.cycle(rst=tb.chance(0.02), req=tb.random.getrandbits(N), accept=tb.chance(0.7))
