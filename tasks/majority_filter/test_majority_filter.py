from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example


class Filter(Model):
    """The window cannot fill without passing through a tie. Only some tests compare level there."""

    checks_ties = False

    def reset(self):
        self.window = [0] * 6
        self.level = 0

    @property
    def ones(self):
        return sum(self.window)

    def edge(self, pins):
        if pins.en:
            self.window = [*self.window[1:], pins.din]
            if self.ones != 3:
                self.level = self.ones > 3

    def outputs(self, pins):
        left_open = self.ones == 3 and not self.checks_ties
        return {"ones": self.ones, "level": None if left_open else self.level}


def checked_tie(level):
    return lambda m, p: m.checks_ties and m.ones == 3 and m.level == level


bench = Bench(
    __file__,
    Filter,
    covers={
        "a 1 joins six others": lambda m, p: m.ones == 6 and p.en and p.din and not p.rst,
        "a 1 replaces the only one": lambda m, p: m.ones == m.window[0] == p.en == p.din == 1,
        "no sample at a bare majority": lambda m, p: m.ones == 4 and m.window[0] and not p.en,
        "reset with a sample": lambda m, p: m.ones == 6 and p.rst and p.en and p.din,
    },
    open_points={"tie from below": checked_tie(0), "tie from above": checked_tie(1)},
)


async def sample(tb, bits):
    for bit in bits:
        await tb.cycle(en=1, din=int(bit))


@bench.test
async def a_sample_counts_for_six(tb):
    await sample(tb, "100000")
    tb.expect(ones=1)
    await sample(tb, "1")
    tb.expect(ones=1)
    await sample(tb, "000000")
    tb.expect(ones=0)


@bench.test
async def level_turns_with_the_fourth_sample(tb):
    await sample(tb, "1111")
    tb.expect(ones=4, level=1)
    await sample(tb, "111")
    tb.expect(ones=6, level=1)
    await sample(tb, "0000")
    tb.expect(ones=2, level=0)


@bench.test
async def holds_when_disabled(tb):
    await sample(tb, "111100")
    for din in (0, 1):
        await tb.cycle(3, din=din)
        tb.expect(ones=4, level=1)
    await sample(tb, "00")
    tb.expect(ones=2, level=0)


@bench.test
async def reset_is_synchronous_and_clears_all(tb):
    for en in (0, 1):
        await sample(tb, "111111")
        await tb.cycle(rst=1, en=en, din=1)
        tb.expect_before(ones=6, level=1)
        await sample(tb, "000000")
        tb.expect(ones=0, level=0)


@bench.test
async def tie_from_below_stays_low(tb):
    tb.model.checks_ties = True
    await sample(tb, "111")
    await tb.cycle(din=1)
    for bit in "000111":
        await sample(tb, bit)
        tb.expect(ones=3, level=0)


@bench.test
async def tie_from_above_stays_high(tb):
    tb.model.checks_ties = True
    await sample(tb, "1111000")
    await tb.cycle()
    for bit in "111000":
        await sample(tb, bit)
        tb.expect(ones=3, level=1)


@bench.test
async def spec_example(tb):
    tb.model.checks_ties = True
    await play_example(tb, bench, __file__)


async def noise(tb, ones_rates):
    for rate in ones_rates:
        for _ in range(25):
            await tb.cycle(rst=tb.chance(0.01), en=tb.chance(0.8), din=tb.chance(rate))


@bench.test
async def random_stimulus(tb):
    await noise(tb, [0.8, 0.2, 0.5] * 3)


@bench.test
async def random_ties(tb):
    tb.model.checks_ties = True
    await noise(tb, [0.5] * 5)
