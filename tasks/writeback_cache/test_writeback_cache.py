from itertools import permutations, product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

READ, WRITE, CLEAN, DISCARD = range(4)


class Cache(Model):
    def reset(self):
        self.lines = [None] * 3  # the even address of each
        self.queue = [0, 1, 2]
        self.words = {}  # by address
        self.dirty = set()
        self.due = []  # (address, the word to write back or None for a fetch)
        self.wanted = self.answer = None

    def find(self, address):
        return self.lines.index(address & ~1) if address & ~1 in self.lines else None

    def dirty_in(self, line):
        return sorted(address for address in self.dirty if address & ~1 == self.lines[line])

    def write_back(self, line):
        for address in self.dirty_in(line):
            self.due.append((address, self.words[address]))
            self.dirty.remove(address)

    def access(self, op, address, word):
        line = self.find(address)
        if line is None:
            line = self.queue[0]
            self.write_back(line)
            self.lines[line] = address & ~1
            if op == READ:
                self.wanted = address
                self.due.append((address, None))
            self.due.append((address ^ 1, None))
        elif op == READ:
            self.answer = self.words[address]
        if op == WRITE:
            self.words[address] = word
            self.dirty.add(address)
        self.queue.remove(line)
        self.queue.append(line)

    def transfer(self, fetched):
        address, written = self.due.pop(0)
        if written is None:
            self.words[address] = fetched
            if address == self.wanted:
                self.answer, self.wanted = fetched, None

    def edge(self, pins):
        self.answer = None
        if self.due:
            if pins.mem_ready:
                self.transfer(pins.mem_rdata)
        elif pins.req_valid:
            if pins.req_op in (READ, WRITE):
                self.access(pins.req_op, pins.req_addr, pins.req_wdata)
            elif pins.req_op == CLEAN:
                for line in range(3):
                    self.write_back(line)
            elif (line := self.find(pins.req_addr)) is not None:
                self.dirty -= set(self.dirty_in(line))
                self.lines[line] = None
                self.queue.remove(line)
                self.queue.insert(0, line)

    def outputs(self, pins):
        address, word = self.due[0] if self.due else (None, None)
        return {
            "req_ready": not self.due,
            "rsp_valid": self.answer is not None,
            "rsp_rdata": self.answer,
            "mem_valid": bool(self.due),
            "mem_write": word is not None if self.due else None,
            "mem_addr": address,
            "mem_wdata": word,
        }


def accepts(model, pins, op):
    return pins.req_valid and pins.req_op == op and not model.due and not pins.rst


def evicts(model, pins, op, dirty):
    missed = accepts(model, pins, op) and model.find(pins.req_addr) is None
    return missed and None not in model.lines and len(model.dirty_in(model.queue[0])) == dirty


bench = Bench(
    __file__,
    Cache,
    covers={
        "read evicts one dirty word": lambda m, p: evicts(m, p, READ, 1),
        "write evicts a clean line": lambda m, p: evicts(m, p, WRITE, 0),
        "write evicts two dirty words": lambda m, p: evicts(m, p, WRITE, 2),
        "clean with nothing dirty": lambda m, p: accepts(m, p, CLEAN) and not m.dirty,
        "clean with everything dirty": lambda m, p: accepts(m, p, CLEAN) and len(m.dirty) == 6,
        "discard of a dirty word": lambda m, p: accepts(m, p, DISCARD) and p.req_addr in m.dirty,
        "discard misses": lambda m, p: accepts(m, p, DISCARD) and m.find(p.req_addr) is None,
        "stall after an early answer": lambda m, p: (
            m.due and m.answer is not None and not p.mem_ready
        ),
        "reset within a write-back": lambda m, p: p.rst and m.due and m.due[0][1] is not None,
    },
)


def in_memory(address):
    return 0xFF - 0x11 * address


async def offer(tb, op, address=0, word=0, **others):
    await tb.cycle(req_valid=1, req_op=op, req_addr=address, req_wdata=word, **others)


async def request(tb, op, address=0, word=0, *, writes=None, fetches=(), stall=0):
    """Make a request, and expect exactly these write-backs and then these fetches."""
    await offer(tb, op, address, word)
    for target, written in [*(writes or {}).items(), *((fetch, None) for fetch in fetches)]:
        await tb.cycle(stall)
        tb.expect(mem_valid=1, mem_write=written is not None, mem_addr=target)
        if written is not None:
            tb.expect(mem_wdata=written)
        await tb.cycle(mem_ready=1, mem_rdata=in_memory(target))
    tb.expect(req_ready=1)


async def load(tb, *addresses):
    for address in addresses:
        await request(tb, READ, address, fetches=[address, address ^ 1])


async def reads(tb, words):
    for address, word in words.items():
        await request(tb, READ, address)
        tb.expect(rsp_valid=1, rsp_rdata=word)


async def soil(tb, words):
    for address, word in words.items():
        await request(tb, WRITE, address, word)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def requested_word_comes_first(tb):
    await offer(tb, READ, 7)
    await tb.cycle(mem_ready=1, mem_rdata=0x5A)
    tb.expect_before(mem_addr=7)
    tb.expect(rsp_valid=1, rsp_rdata=0x5A, req_ready=0, mem_addr=6)
    await tb.cycle()
    await tb.cycle(mem_ready=1, mem_rdata=0xA5)
    tb.expect(rsp_valid=0)
    await reads(tb, {6: 0xA5, 7: 0x5A})


@bench.test
async def write_miss_fetches_only_the_other_word(tb):
    await request(tb, WRITE, 9, 0x3C, fetches=[8])
    await reads(tb, {8: in_memory(8), 9: 0x3C})


@bench.test
async def victim_is_the_least_recently_used(tb):
    for oldest, middle, newest in permutations([2, 4, 8]):
        await tb.cycle(rst=1)
        await load(tb, 2, 4, 8)
        await soil(tb, {oldest: 0x01, middle: 0x02})
        await request(tb, READ, newest)
        await request(tb, WRITE, 0, writes={oldest: 0x01}, fetches=[1])
        await request(tb, WRITE, 14, writes={middle: 0x02}, fetches=[15])


@bench.test
async def only_dirty_words_are_written_back(tb):
    await load(tb, 0, 2, 4)
    await soil(tb, {1: 0xA1, 2: in_memory(2)})
    await load(tb, 6)
    await request(tb, READ, 8, writes={1: 0xA1}, fetches=[8, 9])
    await request(tb, READ, 11, writes={2: in_memory(2)}, fetches=[11, 10], stall=2)


@bench.test
async def write_miss_spares_the_victims_words(tb):
    for word, stall in product((0, 1), repeat=2):
        await tb.cycle(rst=1)
        await load(tb, 0)
        await soil(tb, {1: 0xB2, 0: 0xA1})
        await load(tb, 2, 4)
        new, other = 12 + word, 13 - word
        await request(tb, WRITE, new, 0xC3, writes={0: 0xA1, 1: 0xB2}, fetches=[other], stall=stall)
        await reads(tb, {new: 0xC3, other: in_memory(other)})
        await request(tb, CLEAN, writes={new: 0xC3})


@bench.test
async def clean_goes_by_line_and_keeps_them(tb):
    words = {12: 0x10, 13: 0x21, 2: 0x42, 3: 0x83, 6: 0x04, 7: 0xF8}
    await load(tb, 12, 2, 6)
    await soil(tb, dict(reversed(words.items())))
    await request(tb, CLEAN, 6, writes=words, stall=1)
    await request(tb, CLEAN, 6)
    await load(tb, 0)
    await reads(tb, {12: 0x10, 3: 0x83})


@bench.test
async def discard_loses_dirty_words(tb):
    await load(tb, 0, 2, 4)
    await soil(tb, {0: 0xA1, 2: 0xB2, 3: 0xC3})
    await request(tb, DISCARD, 3)
    await request(tb, CLEAN, writes={0: 0xA1})
    await load(tb, 2)


@bench.test
async def discard_that_misses_does_nothing(tb):
    await request(tb, WRITE, 0, 0xA1, fetches=[1])
    await load(tb, 2, 4)
    await request(tb, DISCARD, 6)
    await request(tb, READ, 6, writes={0: 0xA1}, fetches=[6, 7])


@bench.test
async def discarded_line_is_filled_first(tb):
    await load(tb, 0, 2, 4)
    await request(tb, READ, 2)
    for address in (2, 4):
        await request(tb, DISCARD, address)
    await request(tb, WRITE, 10, 0xA1, fetches=[11])
    await request(tb, WRITE, 8, 0xB2, fetches=[9])
    await soil(tb, {0: 0xC3})
    await request(tb, CLEAN, writes={0: 0xC3, 8: 0xB2, 10: 0xA1})


@bench.test
async def reset_forgets_lines_and_transfers(tb):
    for op, done in product((READ, WRITE), range(3)):
        for address in (0, 2, 4):
            await request(tb, WRITE, address, 0xA1, fetches=[address + 1])
        await offer(tb, op, 6)
        await tb.cycle(done, mem_ready=1)
        await offer(tb, READ, 2, rst=1, mem_ready=done > 0)
        tb.expect(req_ready=1, rsp_valid=0)
        await tb.cycle(mem_ready=1)
        await request(tb, CLEAN)


@bench.test
async def reset_accepts_no_request(tb):
    for op in (READ, WRITE):
        await offer(tb, op, 6, rst=1)
        tb.expect(req_ready=1, mem_valid=0)
        await request(tb, CLEAN)


@bench.test
async def random_stimulus(tb):
    pick = tb.random
    for cycle in range(600):
        await tb.cycle(
            rst=tb.chance(0.005),
            req_valid=tb.chance(0.85),
            req_op=pick.choices([READ, WRITE, CLEAN, DISCARD], [6, 7, 1, 2])[0],
            req_addr=(pick.randrange(10) + cycle // 100 * 2) % 16,
            req_wdata=pick.getrandbits(8),
            mem_ready=tb.chance(0.7),
            mem_rdata=pick.getrandbits(8),
        )
