from tecpatl.testbench import Bench, Model

DEPTH = 8
WORDS = [0xA1, 0x5E, 0xFF, 0x00, 0x3C, 0xC3, 0x80, 0x17]


class Fifo(Model):
    def reset(self):
        self.words = []
        self.reads = 0

    @property
    def full(self):
        return len(self.words) == DEPTH

    @property
    def empty(self):
        return not self.words

    def edge(self, pins):
        write, read = pins.wr_en and not self.full, pins.rd_en and not self.empty
        if write:
            self.words.append(pins.wr_data)
        if read:
            self.words.pop(0)
            self.reads += 1

    def outputs(self, pins):
        return {
            "rd_data": None if self.empty else self.words[0],
            "full": self.full,
            "empty": self.empty,
            "count": len(self.words),
        }


def both(pins):
    return pins.wr_en and pins.rd_en and not pins.rst


bench = Bench(
    __file__,
    Fifo,
    covers={
        "write while full": lambda m, p: m.full and p.wr_en and not p.rd_en and not p.rst,
        "read while empty": lambda m, p: m.empty and p.rd_en and not p.wr_en and not p.rst,
        "both with one word": lambda m, p: len(m.words) == 1 and both(p),
        "both with one place left": lambda m, p: len(m.words) == DEPTH - 1 and both(p),
        "full across the wrap": lambda m, p: m.full and m.reads % DEPTH,
        "third lap": lambda m, p: m.reads > 2 * DEPTH,
        "reset while full": lambda m, p: m.full and p.rst,
        "reset with both requests": lambda m, p: m.words and p.wr_en and p.rd_en and p.rst,
    },
    open_points={
        "both while full": lambda m, p: m.full and both(p),
        "both while empty": lambda m, p: m.empty and both(p),
    },
)


async def write(tb, words):
    for word in words:
        await tb.cycle(wr_en=1, wr_data=word)


async def read(tb, words):
    for word in words:
        await tb.cycle(rd_en=1)
        tb.expect_before(rd_data=word)


@bench.test
async def first_word_falls_through(tb):
    tb.expect(count=0, empty=1, full=0)
    await write(tb, [0xA1])
    tb.expect(rd_data=0xA1, count=1, empty=0)
    await write(tb, [0xB2])
    tb.expect(rd_data=0xA1, count=2)
    await tb.cycle(rd_en=1)
    tb.expect(rd_data=0xB2, count=1)


@bench.test
async def fills_and_drains_in_order(tb):
    await write(tb, WORDS[:7])
    tb.expect(count=7, full=0)
    await write(tb, WORDS[7:])
    tb.expect(count=8, full=1, empty=0)
    await read(tb, WORDS)
    tb.expect(count=0, full=0, empty=1)


@bench.test
async def holds_when_idle(tb):
    for count, word in enumerate(WORDS, 1):
        await write(tb, [word])
        await tb.cycle(2, wr_data=0x99)
        tb.expect(rd_data=WORDS[0], count=count)
    await read(tb, WORDS)


@bench.test
async def refuses_write_when_full(tb):
    await write(tb, [*WORDS, 0x66, 0x77])
    tb.expect(rd_data=WORDS[0], count=8, full=1)
    await read(tb, WORDS[:1])
    await write(tb, [0x88])
    await read(tb, [*WORDS[1:], 0x88])


@bench.test
async def refuses_read_when_empty(tb):
    for word in WORDS[:2]:
        await tb.cycle(2, rd_en=1)
        tb.expect(count=0, empty=1)
        await write(tb, [word])
        await read(tb, [word])


@bench.test
async def reads_and_writes_at_one_edge(tb):
    for count in range(1, DEPTH):
        await write(tb, [2 * count - 1])
        await tb.cycle(wr_en=1, wr_data=2 * count, rd_en=1)
        tb.expect(rd_data=count + 1, count=count)
    await read(tb, range(8, 15))


@bench.test
async def wraps_around(tb):
    """Each lap starts one place further on, so the FIFO is full and empty at every place."""
    for lap in range(DEPTH):
        words = [word ^ (0x25 * lap % 256) for word in WORDS]
        await write(tb, words)
        tb.expect(count=8, full=1)
        await read(tb, words)
        tb.expect(count=0, empty=1)
        await write(tb, [lap])
        await read(tb, [lap])


@bench.test
async def reset_is_synchronous(tb):
    await write(tb, WORDS)
    await tb.cycle(rst=1)
    tb.expect_before(rd_data=WORDS[0], count=8, full=1, empty=0)
    tb.expect(count=0, full=0, empty=1)


@bench.test
async def reset_beats_requests(tb):
    for wr_en, rd_en in [(1, 0), (0, 1), (1, 1)]:
        await write(tb, WORDS[:3])
        await read(tb, WORDS[:1])
        await tb.cycle(rst=1, wr_en=wr_en, wr_data=0x66, rd_en=rd_en)
        tb.expect(count=0, empty=1)
        await write(tb, [0x77])
        await read(tb, [0x77])


@bench.test
async def both_while_full_only_reads(tb):
    await write(tb, WORDS)
    await tb.cycle(wr_en=1, wr_data=0x66, rd_en=1)
    tb.expect(count=7, full=0)
    await read(tb, WORDS[1:])
    tb.expect(empty=1)


@bench.test
async def both_while_empty_only_writes(tb):
    await tb.cycle(wr_en=1, wr_data=0xD4, rd_en=1)
    tb.expect(rd_data=0xD4, count=1, empty=0)
    await read(tb, [0xD4])


async def tides(tb, count, *, both_at_limits):
    """Favour writes and reads by turns, since even traffic seldom fills or drains the FIFO."""
    for tide in range(count):
        rate = 0.3 if tide % 2 else 0.75
        for _ in range(25):
            rst, wr_en, rd_en = tb.chance(0.01), tb.chance(rate), tb.chance(1.05 - rate)
            if wr_en and rd_en and not (rst or both_at_limits):
                wr_en, rd_en = not tb.model.empty, not tb.model.full
            await tb.cycle(rst=rst, wr_en=wr_en, wr_data=tb.random.getrandbits(8), rd_en=rd_en)


@bench.test
async def random_stimulus(tb):
    await tides(tb, 10, both_at_limits=False)


@bench.test
async def random_at_the_limits(tb):
    await tides(tb, 4, both_at_limits=True)
