from itertools import product
from typing import NamedTuple

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

IDLE, FILL, FLUSH_SPACE, FLUSH_PAGE = range(4)
READ, WRITE, EXECUTE, PROBE = range(4)
NONE, MISS, DENIED, GRANTED = (outcome << 8 for outcome in range(4))
USER = 0b1000
RIGHT = {READ: 0b0100, WRITE: 0b0010, EXECUTE: 0b0001}


class Entry(NamedTuple):
    page: int
    frame: int = 0
    rights: int = 0
    space: int = 0
    wide: int = 0
    shared: int = 0

    @classmethod
    def of(cls, n):
        return cls(n >> 8 & 255, n & 255, n >> 16 & 15, n >> 20 & 3, n >> 22 & 1, n >> 23)

    def __int__(self):
        flags = self.shared << 3 | self.wide << 2 | self.space
        return flags << 20 | self.rights << 16 | self.page << 8 | self.frame

    def covers(self, page):
        return page // 16 == self.page // 16 if self.wide else page == self.page

    def allows(self, access, user):
        if access == PROBE:
            return True
        if self.rights & USER and not user and access == EXECUTE:
            return False
        return bool(self.rights & RIGHT[access] and (self.rights & USER or not user))


def request(page, access=PROBE, user=0, space=0, valid=1):
    return space << 12 | valid << 11 | user << 10 | access << 8 | page


class Tlb(Model):
    def reset(self):
        self.slots = [None] * 4
        self.replaced = 0
        self.response = NONE

    def matching(self, bits):
        covering = [e for e in self.slots if e and bits >> 11 & 1 and e.covers(bits & 255)]
        return [e for e in covering if e.shared or e.space == bits >> 12]

    def answer(self, bits):
        if not (matching := self.matching(bits)):
            return MISS if bits >> 11 & 1 else NONE
        found = matching[0]
        if not found.allows(bits >> 8 & 3, bits >> 10 & 1):
            return DENIED
        return GRANTED | (found.frame & 0xF0 | bits & 0x0F if found.wide else found.frame)

    def edge(self, pins):
        self.response = self.answer(pins.request)
        new = Entry.of(pins.entry)
        if pins.command == FILL and None in self.slots:
            self.slots[self.slots.index(None)] = new
        elif pins.command == FILL:
            self.slots[self.replaced % 4] = new
            self.replaced += 1
        elif pins.command == FLUSH_SPACE:
            self.slots = [
                e if e and (e.shared or e.space != new.space) else None for e in self.slots
            ]
        elif pins.command == FLUSH_PAGE:
            self.slots = [e if e and not e.covers(new.page) else None for e in self.slots]

    def outputs(self, pins):
        return {"response": self.response}


def fills(pins):
    return pins.command == FILL and not pins.rst


bench = Bench(
    __file__,
    Tlb,
    covers={
        "several entries match": lambda m, p: len(m.matching(p.request)) > 1,
        "fill of a hole": lambda m, p: fills(p) and m.slots[3] and None in m.slots,
        "the turn wraps": lambda m, p: fills(p) and all(m.slots) and m.replaced == 4,
        "hit while flushing": lambda m, p: p.command == FLUSH_PAGE and m.matching(p.request),
        "reset with the turn moved": lambda m, p: p.rst and m.replaced % 4,
    },
)


async def fill(tb, *entries):
    for entry in entries:
        await tb.cycle(command=FILL, entry=int(entry))


async def ask(tb, response, page, **fields):
    await tb.cycle(request=request(page, **fields))
    tb.expect(response=response)


async def holds(tb, kept, gone):
    for page in kept:
        await ask(tb, GRANTED, page)
    for page in gone:
        await ask(tb, MISS, page)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def every_right_and_access(tb):
    for rights in range(16):
        await tb.cycle(command=FLUSH_SPACE)
        await fill(tb, Entry(0x5A, 0xC3, rights))
        for access, user in product(range(4), range(2)):
            await tb.cycle(request=request(0x5A, access, user))
    await ask(tb, GRANTED | 0xC3, 0x5A, access=WRITE)
    await ask(tb, DENIED, 0x5A, access=EXECUTE)


@bench.test
async def every_bit_of_the_page_and_space_counts(tb):
    await fill(tb, Entry(0x69, 0xA5, space=1), Entry(0x96, 0x5A, space=2, wide=1))
    for bit in range(8):
        await ask(tb, MISS, 0x69 ^ 1 << bit, space=1)
        page = 0x96 ^ 1 << bit
        await ask(tb, GRANTED | 0x50 | page & 15 if bit < 4 else MISS, page, space=2)
    for space in range(4):
        await ask(tb, GRANTED | 0xA5 if space == 1 else MISS, 0x69, space=space)


@bench.test
async def lowest_slot_alone_decides(tb):
    await fill(tb, *(Entry(7, slot, RIGHT[READ] * (slot > 0), slot) for slot in range(4)))
    await tb.cycle(command=FLUSH_SPACE, entry=int(Entry(0, space=3)))
    await fill(tb, Entry(7, 3, RIGHT[READ], shared=1))
    await ask(tb, DENIED, 7, access=READ)
    for space in (1, 2, 3):
        await ask(tb, GRANTED | space, 7, access=READ, space=space)


@bench.test
async def only_replacements_move_the_turn(tb):
    await fill(tb, *map(Entry, (1, 2, 3, 4, 5)))
    await holds(tb, (2, 3, 4, 5), (1,))
    await tb.cycle(command=FLUSH_PAGE, entry=int(Entry(4)))
    await fill(tb, Entry(6))
    for new, old in [(7, 2), (8, 3), (9, 6), (10, 5)]:
        await fill(tb, Entry(new))
        await holds(tb, (new,), (old,))


@bench.test
async def flush_of_a_space_spares_shared_entries(tb):
    await fill(tb, Entry(1), Entry(2, shared=1), Entry(3, space=2), Entry(4))
    await tb.cycle(command=FLUSH_SPACE)
    await holds(tb, (2,), (1, 4))
    await ask(tb, GRANTED, 3, space=2)


@bench.test
async def flush_of_a_page_takes_all_that_cover_it(tb):
    await fill(tb, Entry(0x35, shared=1), Entry(0x30, wide=1), Entry(0x36), Entry(0x35, space=1))
    await tb.cycle(command=FLUSH_PAGE, entry=int(Entry(0x35, wide=1)), request=request(0x35))
    tb.expect(response=GRANTED)
    await holds(tb, (0x36,), (0x35, 0x30))
    await ask(tb, MISS, 0x35, space=1)


@bench.test
async def reset_clears_slots_turn_and_response(tb):
    await fill(tb, *map(Entry, (1, 2, 3, 4, 5)))
    await tb.cycle(rst=1, command=FILL, entry=int(Entry(6)), request=request(2))
    tb.expect(response=NONE)
    await holds(tb, (), (*range(7), 0xFF))
    await fill(tb, *map(Entry, (1, 2, 3, 4, 5)))
    await holds(tb, (2,), (1,))


@bench.test
async def random_stimulus(tb):
    bits, pick = tb.random.getrandbits, tb.random.choice
    pages = (0x12, 0x13, 0x1D, 0xE2)
    for _ in range(400):
        entry = Entry(pick(pages), bits(8), bits(4), bits(2), tb.chance(0.3), tb.chance(0.4))
        await tb.cycle(
            rst=tb.chance(0.01),
            command=pick((IDLE, IDLE, FILL, FILL, FILL, FLUSH_SPACE, FLUSH_PAGE)),
            entry=int(entry),
            request=request(pick(pages), bits(2), bits(1), bits(2), tb.chance(0.9)),
        )
