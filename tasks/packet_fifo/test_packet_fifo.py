from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

DEPTH = 6
WORDS = [0xA1, 0x5E, 0xFF, 0x00, 0x3C, 0xC3]


class PacketFifo(Model):
    def reset(self):
        self.packets = []
        self.open = []
        self.spoiled = self.dropped = False
        self.reads = 0

    @property
    def free(self):
        return DEPTH - sum(map(len, [*self.packets, self.open]))

    @property
    def open_wraps(self):
        """In a ring of six places, the open packet would lie across the end."""
        start = (self.reads + sum(map(len, self.packets))) % DEPTH
        return start + len(self.open) > DEPTH

    def edge(self, pins):
        full = self.free == 0
        if pins.rd_en and self.packets:
            self.packets[0].pop(0)
            self.reads += 1
        if pins.wr_en and full:
            self.spoiled = True
        elif pins.wr_en and not self.spoiled:
            self.open.append(pins.wr_data)
        self.dropped = pins.commit and not pins.rollback and self.spoiled
        if pins.commit and not pins.rollback and not self.spoiled:
            self.packets.append(self.open)
        if pins.commit or pins.rollback:
            self.open, self.spoiled = [], False
        self.packets = [packet for packet in self.packets if packet]

    def outputs(self, pins):
        oldest = self.packets[0] if self.packets else None
        return {
            "rd_valid": bool(oldest),
            "rd_data": oldest and oldest[0],
            "rd_last": oldest and len(oldest) == 1,
            "free": self.free,
            "packets": len(self.packets),
            "dropped": self.dropped,
        }


bench = Bench(
    __file__,
    PacketFifo,
    covers={
        "six packets": lambda m, p: len(m.packets) == DEPTH,
        "commit of six words": lambda m, p: len(m.open) == DEPTH and p.commit and not p.wr_en,
        "rollback across the wrap": lambda m, p: m.open_wraps and p.rollback,
        "commit across the wrap": lambda m, p: m.open_wraps and p.commit and not p.wr_en,
        "overflow beside a read": lambda m, p: m.packets and not m.free and p.wr_en and p.rd_en,
        "overflow at the commit": lambda m, p: m.open and not m.free and p.wr_en and p.commit,
        "spoiled with no words": lambda m, p: m.spoiled and not m.open and p.commit,
        "write while spoiled, with room": lambda m, p: m.spoiled and m.free and p.wr_en,
        "both ends while spoiled": lambda m, p: m.spoiled and p.commit and p.rollback,
        "reset while spoiled": lambda m, p: m.spoiled and p.rst,
    },
)


async def write(tb, words, **with_last):
    for number, word in enumerate(words, 1):
        await tb.cycle(wr_en=1, wr_data=word, **(with_last if number == len(words) else {}))


async def read(tb, packet):
    for number, word in enumerate(packet, 1):
        await tb.cycle(rd_en=1)
        tb.expect_before(rd_valid=1, rd_data=word, rd_last=number == len(packet))


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def commit_includes_the_word_of_its_edge(tb):
    for word in WORDS:
        await write(tb, [word], commit=1)
    tb.expect(packets=6, free=0)
    for word in WORDS:
        await read(tb, [word])


@bench.test
async def late_commit_marks_the_last_word(tb):
    await write(tb, WORDS)
    await tb.cycle(2, rd_en=1)
    tb.expect(rd_valid=0, free=0, packets=0)
    await tb.cycle(commit=1)
    await read(tb, WORDS)


@bench.test
async def empty_commit_adds_no_packet(tb):
    await tb.cycle(commit=1)
    tb.expect(rd_valid=0, packets=0, dropped=0)
    await write(tb, WORDS[:2], commit=1)
    await tb.cycle(commit=1)
    tb.expect(packets=1)
    await read(tb, WORDS[:2])


@bench.test
async def rollback_beats_commit(tb):
    await write(tb, WORDS[:1], commit=1)
    await write(tb, WORDS[1:4], commit=1, rollback=1)
    tb.expect(free=5, packets=1, dropped=0)
    await write(tb, WORDS[3:], commit=1)
    await read(tb, WORDS[:1])
    await read(tb, WORDS[3:])


@bench.test
async def rolls_back_and_commits_at_every_place(tb):
    for lap in range(DEPTH):
        packet = [word ^ 0x25 * lap for word in WORDS[:5]]
        await write(tb, WORDS)
        await tb.cycle(rollback=1)
        tb.expect(free=6)
        await write(tb, packet)
        await tb.cycle(commit=1)
        await read(tb, packet)


@bench.test
async def overflow_spoils_the_packet(tb):
    await write(tb, WORDS[:3], commit=1)
    await write(tb, WORDS[3:])
    await tb.cycle(wr_en=1, wr_data=0x66, rd_en=1)
    await write(tb, [0x77])
    tb.expect(free=1, dropped=0)
    await tb.cycle(commit=1)
    tb.expect(free=4, packets=1, dropped=1)
    await write(tb, [0x88], commit=1)
    await read(tb, WORDS[1:3])
    await read(tb, [0x88])


@bench.test
async def overflow_at_the_commit_drops_the_packet(tb):
    await write(tb, [*WORDS, 0x66], commit=1)
    tb.expect(rd_valid=0, free=6, dropped=1)
    await write(tb, WORDS, commit=1)
    await write(tb, [0x66])
    await tb.cycle(commit=1)
    tb.expect(free=0, packets=1, dropped=1)
    await read(tb, WORDS)


@bench.test
async def rollback_and_reset_clear_a_spoiled_packet(tb):
    for end in [{"rollback": 1}, {"rollback": 1, "commit": 1}, {"rst": 1}, {"rst": 1, "commit": 1}]:
        await write(tb, [*WORDS, 0x66])
        await tb.cycle(**end)
        tb.expect(free=6, dropped=0)
        await write(tb, [0x77], commit=1)
        await read(tb, [0x77])


@bench.test
async def packet_joins_as_another_leaves(tb):
    await write(tb, WORDS[:1], commit=1)
    await write(tb, WORDS[1:3], commit=1, rd_en=1)
    tb.expect(packets=1, free=4)
    await read(tb, WORDS[1:3])


@bench.test
async def random_stimulus(tb):
    for cycle in range(300):
        await tb.cycle(
            rst=tb.chance(0.01),
            wr_en=tb.chance(0.65),
            wr_data=tb.random.getrandbits(8),
            commit=tb.chance(0.3),
            rollback=tb.chance(0.08),
            rd_en=tb.chance(0.8 if cycle // 25 % 2 else 0.25),
        )
