from itertools import permutations

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

WORDS = [0xA1, 0x5E, 0xFF, 0x3C]


def collides(pins):
    return pins.wr_en and pins.rd_en and pins.wr_addr == pins.rd_addr and not pins.rst


class RegisterFile(Model):
    """Any test may read a word as it is written. Only some compare what that read gives."""

    checks_collisions = False

    def reset(self):
        self.words = [0] * 4
        self.result, self.collided = 0, False

    def edge(self, pins):
        if pins.wr_en:
            self.words[pins.wr_addr] = pins.wr_data
        if pins.rd_en:
            self.result, self.collided = self.words[pins.rd_addr], collides(pins)

    def outputs(self, pins):
        return {"rd_data": None if self.collided and not self.checks_collisions else self.result}


bench = Bench(
    __file__,
    RegisterFile,
    covers={
        "read and write apart": lambda m, p: p.wr_en and p.rd_en and p.wr_addr != p.rd_addr,
        "read just after a collision": lambda m, p: m.collided and p.rd_en and not p.wr_en,
        "same address, no write": lambda m, p: p.rd_en and not p.wr_en and p.wr_addr == p.rd_addr,
        "same address, no read": lambda m, p: p.wr_en and not p.rd_en and p.wr_addr == p.rd_addr,
        "reset with both requests": lambda m, p: p.rst and p.wr_en and p.rd_en and all(m.words),
    },
    open_points={"result of a collision": lambda m, p: m.checks_collisions and collides(p)},
)


async def fill(tb):
    for address, word in enumerate(WORDS):
        await tb.cycle(wr_en=1, wr_addr=address, wr_data=word)


async def read_all(tb, words):
    for address, word in enumerate(words):
        await tb.cycle(rd_en=1, rd_addr=address, wr_addr=address, wr_data=0x99)
        tb.expect(rd_data=word)


async def collide(tb, address, word):
    await tb.cycle(wr_en=1, wr_addr=address, wr_data=word, rd_en=1, rd_addr=address)


@bench.test
async def reads_what_was_written(tb):
    await fill(tb)
    await read_all(tb, WORDS)
    await read_all(tb, WORDS)


@bench.test
async def result_holds_until_the_next_read(tb):
    await fill(tb)
    await tb.cycle(rd_en=1, rd_addr=1)
    tb.expect_before(rd_data=0)
    await tb.cycle(rd_addr=2)
    await tb.cycle(2, wr_en=1, wr_addr=1, wr_data=0x77, rd_addr=1)
    tb.expect(rd_data=WORDS[1])


@bench.test
async def reads_one_word_and_writes_another(tb):
    for written, read in permutations(range(4), 2):
        await fill(tb)
        await tb.cycle(wr_en=1, wr_addr=written, wr_data=0x66, rd_en=1, rd_addr=read)
        tb.expect(rd_data=WORDS[read])
        await tb.cycle(rd_en=1, rd_addr=written)
        tb.expect(rd_data=0x66)


@bench.test
async def collision_still_writes(tb):
    for address, word in enumerate(WORDS):
        await collide(tb, address, word)
    await read_all(tb, WORDS)


@bench.test
async def reset_is_synchronous_and_clears_all(tb):
    for request in (0, 1):
        await fill(tb)
        await read_all(tb, WORDS)
        await tb.cycle(rst=1, wr_en=request, wr_data=0x66, rd_en=request)
        tb.expect_before(rd_data=WORDS[3])
        tb.expect(rd_data=0)
        await read_all(tb, [0] * 4)


@bench.test
async def collision_reads_the_new_word(tb):
    tb.model.checks_collisions = True
    await fill(tb)
    for address, word in enumerate(WORDS):
        await collide(tb, address, word ^ 0xFF)
        tb.expect(rd_data=word ^ 0xFF)
        await tb.cycle()


@bench.test
async def spec_example(tb):
    tb.model.checks_collisions = True
    await play_example(tb, bench, __file__)


async def traffic(tb, cycles):
    bits = tb.random.getrandbits
    for _ in range(cycles):
        await tb.cycle(
            rst=tb.chance(0.02),
            wr_en=tb.chance(0.6),
            wr_addr=bits(2),
            wr_data=bits(8),
            rd_en=tb.chance(0.7),
            rd_addr=bits(2),
        )


@bench.test
async def random_stimulus(tb):
    await traffic(tb, 250)


@bench.test
async def random_collisions(tb):
    tb.model.checks_collisions = True
    await traffic(tb, 120)
