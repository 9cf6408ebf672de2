from itertools import product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

POSITIONS = range(24)


def opposite(pins):
    return abs(pins.here - pins.target) == 12


class Carousel(Model):
    """Any test may ask for half a turn. Only some compare its direction."""

    checks_half_turns = False

    def outputs(self, pins):
        turn = next(n for n in range(-11, 13) if (pins.here + n) % 24 == pins.target)
        left_open = opposite(pins) and not self.checks_half_turns
        return {"steps": abs(turn), "clockwise": None if left_open else turn > 0}


def differ_by(difference):
    return lambda m, p: p.target - p.here == difference


bench = Bench(
    __file__,
    Carousel,
    covers={f"target is here {d:+}": differ_by(d) for d in (-23, -13, -12, -11, 0, 11, 12, 13, 23)},
    open_points={"direction of half a turn": lambda m, p: m.checks_half_turns and opposite(p)},
)


async def there_and_back(tb, turns):
    """Each turn is clockwise from its first position to its second."""
    for first, second, steps in turns:
        await tb.cycle(here=first, target=second)
        tb.expect(steps=steps, clockwise=1)
        await tb.cycle(here=second, target=first)
        tb.expect(steps=steps, clockwise=0)


@bench.test
async def goes_straight_when_near(tb):
    await there_and_back(tb, [(2, 7, 5), (0, 1, 1), (0, 11, 11), (12, 23, 11)])


@bench.test
async def goes_through_zero_when_far(tb):
    await there_and_back(tb, [(22, 1, 3), (23, 0, 1), (13, 0, 11), (23, 10, 11)])


@bench.test
async def already_there(tb):
    for here in (0, 9, 23):
        await tb.cycle(here=here, target=here)
        tb.expect(steps=0, clockwise=0)


@bench.test
async def half_a_turn_is_12_steps(tb):
    for here in (0, 11, 12, 23):
        await tb.cycle(here=here, target=(here + 12) % 24)
        tb.expect(steps=12)


@bench.test
async def half_a_turn_is_clockwise(tb):
    tb.model.checks_half_turns = True
    for here in POSITIONS:
        await tb.cycle(here=here, target=(here + 12) % 24)
        tb.expect(clockwise=1)


@bench.test
async def spec_example(tb):
    tb.model.checks_half_turns = True
    await play_example(tb, bench, __file__)


@bench.test
async def every_pair_in_random_order(tb):
    pairs = list(product(POSITIONS, repeat=2))
    tb.random.shuffle(pairs)
    for here, target in pairs:
        await tb.cycle(here=here, target=target)
