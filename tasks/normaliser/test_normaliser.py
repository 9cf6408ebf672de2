from tecpatl.testbench import Bench, Model, parameter, signed
from tecpatl.testbench.example import play_example

WIDTH = parameter("WIDTH")
SIZE = 1 << WIDTH
NO_LIMIT = (1 << WIDTH.bit_length()) - 1


def headroom(value, is_signed):
    number = signed(value, WIDTH) if is_signed else value
    fits = range(-SIZE // 2, SIZE // 2) if is_signed else range(SIZE)
    return max(s for s in range(WIDTH + 1) if number * 2**s in fits)


class Normaliser(Model):
    def outputs(self, pins):
        room = headroom(pins.value, pins.is_signed)
        shift = min(room, pins.limit)
        return {
            "result": (pins.value << shift) % SIZE,
            "shift": shift,
            "limited": room > pins.limit,
        }


bench = Bench(
    __file__,
    Normaliser,
    covers={
        "signed zero": lambda m, p: p.is_signed and p.value == 0,
        "minus one": lambda m, p: p.is_signed and p.value == SIZE - 1,
        "the most negative number": lambda m, p: p.is_signed and p.value == SIZE // 2,
        "the limit is the headroom": lambda m, p: p.limit == headroom(p.value, p.is_signed) > 0,
    },
)


def of_length(tb, bits):
    """A random number whose leading one is its bit `bits - 1`."""
    return 1 << bits - 1 | tb.random.getrandbits(bits - 1)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def unsigned_numbers_lose_their_leading_zeros(tb):
    for bits in range(1, WIDTH + 1):
        await tb.cycle(value=of_length(tb, bits), limit=NO_LIMIT)
        tb.expect(shift=WIDTH - bits, limited=0)


@bench.test
async def signed_numbers_keep_their_sign(tb):
    for bits in range(1, WIDTH):
        for value in (of_length(tb, bits), ~of_length(tb, bits)):
            await tb.cycle(value=value, is_signed=1, limit=NO_LIMIT)
            tb.expect(shift=WIDTH - 1 - bits, limited=0)
    for value, shift in [(-1, WIDTH - 1), (-SIZE // 2, 0)]:
        await tb.cycle(value=value, is_signed=1, limit=NO_LIMIT)
        tb.expect(result=SIZE // 2, shift=shift)


@bench.test
async def zero_has_the_whole_width(tb):
    for is_signed in (0, 1):
        for limit in (WIDTH - 1, WIDTH, NO_LIMIT):
            await tb.cycle(value=0, is_signed=is_signed, limit=limit)
            tb.expect(result=0, shift=min(limit, WIDTH), limited=limit < WIDTH)


@bench.test
async def stops_at_the_limit(tb):
    for room in range(1, WIDTH):
        value = of_length(tb, WIDTH - room)
        for limit in (room - 1, room):
            await tb.cycle(value=value, limit=limit)
            tb.expect(result=value << limit, shift=limit, limited=limit < room)


@bench.test
async def random_stimulus(tb):
    for _ in range(40):
        value = of_length(tb, tb.random.randint(1, WIDTH))
        await tb.cycle(
            value=value ^ (SIZE - 1) * tb.chance(0.4),
            is_signed=tb.chance(0.5),
            limit=tb.random.randint(0, NO_LIMIT),
        )
