from collections import deque
from itertools import product

from tecpatl.testbench import Bench, Model, Pins
from tecpatl.testbench.example import play_example

FIRST_COUNTS = (0x00, 0x7F, 0x10, 0xF0, 0x55, 0xFA, 0xAA, 0xFF)
FULL, READ_LATENCY = 255, 2
RESULT = ("ram_waddr", "ram_wdata", "old_count", "clipped")


class Histogram(Model):
    def reset(self):
        self.now = 0
        self.commands = [None] * 3  # those of one, two and three cycles ago
        self.written = {}  # for each bin, the cycle and the count of its newest write
        self.result = [None] * len(RESULT)

    def edge(self, pins):
        previous, due, _ = self.commands
        self.commands = [pins if pins.in_valid else None, None if pins.revoke else previous, due]
        self.result = [None] * len(RESULT)
        if due:
            old, total = self.old_count_and_sum(due, pins.ram_rdata)
            self.written[due.in_bin] = self.now + 1, min(total, FULL)
            self.result = due.in_bin, min(total, FULL), old, total > FULL
        self.now += 1

    def old_count_and_sum(self, command, answer):
        cycle, count = self.written.get(command.in_bin, (-1, None))
        old = count if cycle >= self.now - READ_LATENCY else answer
        return old, command.in_weight + (0 if command.in_clear else old)

    def outputs(self, pins):
        return {
            "ram_raddr": pins.in_bin if pins.in_valid else None,
            "ram_we": bool(self.commands[-1]),
            **dict(zip(RESULT, self.result, strict=True)),
        }


class Ram:
    """The RAM of the spec. It takes its writes from the model, which the design must match."""

    def __init__(self, tb):
        self.tb = tb
        self.words = list(FIRST_COUNTS)
        self.answers = deque([self.garbage(), self.garbage()])

    def garbage(self):
        return self.tb.random.getrandbits(8)

    async def cycle(self, in_valid=0, in_bin=0, **others):
        port = Pins(**self.tb.model.outputs(Pins(in_valid=0)))
        collides = port.ram_we and port.ram_waddr == in_bin
        self.answers.append(self.words[in_bin] if in_valid and not collides else self.garbage())
        if port.ram_we:
            self.words[port.ram_waddr] = port.ram_wdata
        answer = self.answers.popleft()
        await self.tb.cycle(in_valid=in_valid, in_bin=in_bin, ram_rdata=answer, **others)

    async def add(self, index, weight, **others):
        await self.cycle(in_valid=1, in_bin=index, in_weight=weight, **others)

    async def idle(self, cycles):
        for _ in range(cycles):
            await self.cycle()


def hits(model, pins):
    """Whether this command shares its bin with those of one, two and three cycles ago."""
    return [bool(pins.in_valid and c and c.in_bin == pins.in_bin) for c in model.commands]


def sums_to(model, pins, total):
    due = model.commands[1]
    return due and model.old_count_and_sum(due, pins.ram_rdata)[1] == total


bench = Bench(
    __file__,
    Histogram,
    covers={
        "same bin one cycle apart": lambda m, p: hits(m, p) == [1, 0, 0] and not p.revoke,
        "same bin two cycles apart": lambda m, p: hits(m, p) == [0, 1, 0],
        "read collides with a write": lambda m, p: hits(m, p) == [0, 0, 1],
        "four in a row to one bin": lambda m, p: all(hits(m, p)) and not p.revoke,
        "revoke hides the newest of two": lambda m, p: hits(m, p)[:2] == [1, 1] and p.revoke,
        "sum of exactly 255": lambda m, p: sums_to(m, p, FULL),
        "sum of exactly 256": lambda m, p: sums_to(m, p, FULL + 1),
        "reset with every stage in use": lambda m, p: p.rst and p.in_valid and all(m.commands),
    },
)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def carries_on_from_the_ram(tb):
    ram = Ram(tb)
    for index, count in enumerate(FIRST_COUNTS):
        await ram.add(index, 0)
        await ram.idle(2)
        tb.expect_before(ram_we=0)
        tb.expect(ram_we=1, ram_waddr=index, ram_wdata=count, old_count=count, clipped=0)


@bench.test
async def same_bin_at_every_distance(tb):
    ram = Ram(tb)
    for index, distance in enumerate(range(1, 6)):
        await ram.add(index, 3)
        await ram.idle(distance - 1)
        await ram.add(index, 4)
        await ram.idle(2)
        tb.expect(old_count=FIRST_COUNTS[index] + 3, ram_wdata=FIRST_COUNTS[index] + 7)


@bench.test
async def newest_count_wins(tb):
    """Every choice of which of the three commands before it share a command's bin."""
    ram = Ram(tb)
    count = 0
    for indices in product((0, 4), repeat=3):
        for index in (*indices, 0):
            await ram.add(index, 5)
            count += 5 * (index == 0)
        await ram.idle(2)
        tb.expect(ram_waddr=0, ram_wdata=count)


@bench.test
async def clips_above_255(tb):
    ram = Ram(tb)
    for weight, clipped in [(15, 0), (1, 1), (0, 0), (15, 1)]:
        await ram.add(3, weight)
        await ram.idle(2)
        tb.expect(ram_we=1, ram_wdata=FULL, clipped=clipped)


@bench.test
async def clear_reports_the_old_count(tb):
    ram = Ram(tb)
    await ram.add(5, 2)
    await ram.add(5, 9, in_clear=1)
    await ram.add(5, 1)
    await ram.idle(1)
    tb.expect(old_count=0xFC, ram_wdata=9, clipped=0)
    await ram.idle(1)
    tb.expect(old_count=9, ram_wdata=10)


@bench.test
async def revoked_command_leaves_no_trace(tb):
    ram = Ram(tb)
    for index, distance in enumerate(range(1, 5)):
        await ram.add(index, 7)
        for step in range(1, distance + 1):
            await ram.cycle(step == distance, index, in_weight=1, revoke=step == 1)
        await ram.idle(2)
        tb.expect_before(ram_we=0)
        tb.expect(ram_we=1, ram_wdata=FIRST_COUNTS[index] + 1)


@bench.test
async def reset_discards_three_commands(tb):
    ram = Ram(tb)
    for weight in (1, 2, 4):
        await ram.add(2, weight)
    await ram.add(2, 8, rst=1)
    tb.expect_before(ram_we=1, ram_wdata=0x11)
    await ram.add(2, 0)
    await ram.idle(2)
    tb.expect(old_count=0x11)


@bench.test
async def sees_what_another_user_wrote(tb):
    ram = Ram(tb)
    await ram.add(6, 1)
    await ram.idle(3)
    ram.words[6] = 0x33
    await ram.add(6, 1)
    await ram.idle(2)
    tb.expect(old_count=0x33, ram_wdata=0x34)


@bench.test
async def random_stimulus(tb):
    """Any answer is possible, so this needs no RAM."""
    for _ in range(25):
        indices = tb.random.sample(range(8), tb.random.choice((2, 3, 8)))
        for _ in range(20):
            await tb.cycle(
                rst=tb.chance(0.02),
                in_valid=tb.chance(0.8),
                in_bin=tb.random.choice(indices),
                in_weight=tb.random.getrandbits(4),
                in_clear=tb.chance(0.1),
                revoke=tb.chance(0.15),
                ram_rdata=tb.random.getrandbits(8),
            )
