from functools import reduce
from itertools import count
from operator import xor

from tecpatl.testbench import Bench, Model, parameter
from tecpatl.testbench.example import play_example

K = parameter("K")
R = next(r for r in count() if 2**r >= K + r + 1)
N = K + R + 1
DATA_POSITIONS = [p for p in range(N) if p.bit_count() > 1]


def syndrome(word):
    return reduce(xor, (p for p in range(N) if word >> p & 1), 0)


def is_code_word(word):
    return syndrome(word) == 0 and word.bit_count() % 2 == 0


def with_syndrome(value):
    """The word that has only check bits, and this syndrome."""
    return sum(1 << 2**r for r in range(R) if value >> r & 1)


def encode(data):
    word = sum((data >> k & 1) << p for k, p in enumerate(DATA_POSITIONS))
    word |= with_syndrome(syndrome(word))
    return word | word.bit_count() % 2


class Codec(Model):
    def outputs(self, pins):
        """It decodes by trying each flip, as the spec defines it."""
        near = [pins.rd_code, *(pins.rd_code ^ 1 << p for p in range(N))]
        word, data = next(filter(is_code_word, near), None), None
        if word is not None:
            data = sum((word >> p & 1) << k for k, p in enumerate(DATA_POSITIONS))
        return {
            "wr_code": encode(pins.wr_data),
            "rd_data": data,
            "corrected": word not in (None, pins.rd_code),
            "uncorrectable": word is None,
        }


def is_odd(word):
    return word.bit_count() % 2


covers = {
    "the overall parity is flipped": lambda m, p: is_code_word(p.rd_code ^ 1),
    "the last bit is flipped": lambda m, p: is_code_word(p.rd_code ^ 1 << N - 1),
    "two errors": lambda m, p: syndrome(p.rd_code) and not is_odd(p.rd_code),
}
if N < 2**R:
    covers["just past the last bit"] = lambda m, p: syndrome(p.rd_code) == N and is_odd(p.rd_code)
bench = Bench(__file__, Codec, covers=covers)


async def read_back(tb, flips):
    """Decode a random code word with these bits flipped, while encoding other data."""
    data = tb.random.getrandbits(K)
    await tb.cycle(wr_data=tb.random.getrandbits(K), rd_code=encode(data) ^ flips)
    return data


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def each_data_bit_has_its_position(tb):
    await tb.cycle(wr_data=1)
    tb.expect(wr_code=0b1111)
    for data in [*(1 << k for k in range(K)), (1 << K) - 1]:
        await tb.cycle(wr_data=data, rd_code=encode(data))
        tb.expect(rd_data=data, corrected=0, uncorrectable=0)


@bench.test
async def corrects_any_one_error(tb):
    for position in range(N):
        data = await read_back(tb, 1 << position)
        tb.expect(rd_data=data, corrected=1, uncorrectable=0)


@bench.test
async def detects_an_even_number_of_errors(tb):
    for value in range(1, 2**R):
        await read_back(tb, with_syndrome(value) | is_odd(value))
        tb.expect(corrected=0, uncorrectable=1)


@bench.test
async def corrects_no_position_past_the_word(tb):
    for value in range(N - 1, 2**R):
        await read_back(tb, with_syndrome(value) | 1 - is_odd(value))
        tb.expect(corrected=value < N, uncorrectable=value >= N)


@bench.test
async def random_stimulus(tb):
    for _ in range(30):
        await read_back(tb, tb.random.getrandbits(N))
