from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

SIZE = 8


class ReorderBuffer(Model):
    def reset(self):
        self.entries = {}  # tag to result, or to None until it is complete; oldest first
        self.retired = 0

    @property
    def tags(self):
        return list(self.entries)

    @property
    def next_tag(self):
        return (self.retired + len(self.entries)) % SIZE

    def discarded(self, pins):
        if not (pins.flush and pins.flush_tag in self.entries):
            return []
        return self.tags[self.tags.index(pins.flush_tag) + (not pins.flush_self) :]

    def edge(self, pins):
        before, discarded = self.outputs(pins), self.discarded(pins)
        if pins.done_valid and self.entries.get(pins.done_tag, "not live") is None:
            self.entries[pins.done_tag] = pins.done_data
        if pins.alloc_valid and before["alloc_ready"]:
            self.entries[before["alloc_tag"]] = None
        if pins.retire_ready and before["retire_valid"]:
            del self.entries[before["retire_tag"]]
            self.retired += 1
        for tag in discarded:
            del self.entries[tag]

    def outputs(self, pins):
        oldest = self.retired % SIZE
        result = None if oldest in self.discarded(pins) else self.entries.get(oldest)
        return {
            "alloc_ready": len(self.entries) < SIZE and not pins.flush,
            "alloc_tag": self.next_tag,
            "retire_valid": result is not None,
            "retire_tag": oldest,
            "retire_data": result,
            "count": len(self.entries),
        }


def retires(model, pins):
    return pins.retire_ready and model.outputs(pins)["retire_valid"]


def full(model):
    return len(model.entries) == SIZE


bench = Bench(
    __file__,
    ReorderBuffer,
    covers={
        "flush across the wrap": lambda m, p: {7, 0} <= set(m.discarded(p)) and not full(m),
        "flush of all eight": lambda m, p: len(m.discarded(p)) == SIZE,
        "flush that keeps all eight": lambda m, p: full(m) and p.flush and not m.discarded(p),
        "flush just past the youngest": lambda m, p: (
            m.entries and not full(m) and p.flush and p.flush_tag == m.next_tag
        ),
        "flush names the retiring entry": lambda m, p: retires(m, p) and m.discarded(p),
        "result for a discarded entry": lambda m, p: p.done_valid and p.done_tag in m.discarded(p),
        "result for the tag being allocated": lambda m, p: (
            p.alloc_valid and p.done_valid and not full(m) and p.done_tag == m.next_tag
        ),
        "second result": lambda m, p: p.done_valid and m.entries.get(p.done_tag) is not None,
        "request while full and retiring": lambda m, p: full(m) and p.alloc_valid and retires(m, p),
        "reset while full": lambda m, p: full(m) and p.rst,
    },
)


async def allocate(tb, count):
    await tb.cycle(count, alloc_valid=1)


async def complete(tb, tag, result, **others):
    await tb.cycle(done_valid=1, done_tag=tag % SIZE, done_data=result, **others)


async def flush(tb, tag, **others):
    await tb.cycle(flush=1, flush_tag=tag % SIZE, **others)


async def advance(tb, places):
    """Move an empty buffer's tags on."""
    await allocate(tb, places)
    for tag in tb.model.tags:
        await complete(tb, tag, 0x10 + tag, retire_ready=1)
    await tb.cycle(retire_ready=1)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def retires_in_order(tb):
    results = [0xA1, 0x5E, 0xFF, 0x00, 0x3C, 0xC3, 0x80, 0x17]
    await allocate(tb, SIZE + 1)
    for tag in (5, 2, 7, 1, 4, 6, 3, 0):
        await complete(tb, tag, results[tag], retire_ready=1)
        tb.expect_before(retire_valid=0, count=8)
    for tag, result in enumerate(results):
        await tb.cycle(retire_ready=1, alloc_valid=tag == 0)
        tb.expect_before(retire_valid=1, retire_tag=tag, retire_data=result)
    tb.expect(retire_valid=0, count=0)


@bench.test
async def first_result_stands(tb):
    await allocate(tb, 1)
    await complete(tb, 0, 0xA1)
    await complete(tb, 0, 0x5E)
    tb.expect(retire_valid=1, retire_data=0xA1)


@bench.test
async def result_for_a_free_tag_is_ignored(tb):
    await complete(tb, 1, 0xA1)
    await complete(tb, 0, 0xA1, alloc_valid=1)
    tb.expect(retire_valid=0, count=1)
    await complete(tb, 0, 0xB2, alloc_valid=1)
    await tb.cycle(retire_ready=1)
    tb.expect(retire_valid=0, count=1)


@bench.test
async def flushes_every_tag_across_the_wrap(tb):
    """Tags 5, 6, 7, 0 and 1 are live."""
    await advance(tb, 5)
    for flush_self in (0, 1):
        for age in range(SIZE):
            await allocate(tb, 5 - len(tb.model.entries))
            await flush(tb, 5 + age, flush_self=flush_self)
            tb.expect(count=min(age + 1 - flush_self, 5))


@bench.test
async def flush_of_a_full_buffer_keeps_all_or_none(tb):
    await advance(tb, 3)
    await allocate(tb, SIZE)
    await flush(tb, 2)
    tb.expect(count=8, alloc_tag=3)
    await flush(tb, 3, flush_self=1)
    tb.expect(count=0, alloc_tag=3)


@bench.test
async def flush_blocks_allocation(tb):
    await allocate(tb, 2)
    for tag, count in [(5, 2), (0, 1)]:
        await flush(tb, tag, alloc_valid=1)
        tb.expect(alloc_ready=0, count=count)


@bench.test
async def survivors_retire_and_complete_during_a_flush(tb):
    await allocate(tb, 4)
    await complete(tb, 0, 0xA1)
    await complete(tb, 1, 0xB2, flush=1, flush_tag=2, retire_ready=1)
    tb.expect(count=2, retire_valid=1, retire_data=0xB2)
    await flush(tb, 1, retire_ready=1)
    tb.expect(count=0, retire_tag=2)


@bench.test
async def discarded_entry_does_not_retire(tb):
    await allocate(tb, 2)
    await complete(tb, 0, 0xA1)
    await complete(tb, 1, 0xB2, flush=1, flush_tag=0, flush_self=1, retire_ready=1)
    tb.expect_before(retire_valid=0)
    await allocate(tb, 2)
    tb.expect(retire_valid=0, retire_tag=0)
    await complete(tb, 0, 0xC3)
    await tb.cycle(retire_ready=1)
    tb.expect(retire_valid=0, retire_tag=1)


@bench.test
async def reset_beats_everything(tb):
    await advance(tb, 1)
    await allocate(tb, SIZE)
    await complete(tb, 1, 0xA1)
    await complete(tb, 0, 0xB2, rst=1, alloc_valid=1, retire_ready=1)
    tb.expect_before(count=8, retire_valid=1)
    tb.expect(count=0, retire_tag=0)
    await allocate(tb, 1)
    tb.expect(retire_valid=0)


@bench.test
async def random_stimulus(tb):
    """Results favour the oldest entries, so that the tags go round many times."""
    for cycle in range(300):
        tags = [*tb.model.tags, tb.model.next_tag]
        await tb.cycle(
            rst=tb.chance(0.005),
            alloc_valid=tb.chance(0.8),
            done_valid=tb.chance(0.75),
            done_tag=tb.random.choice(tags[:2] if tb.chance(0.5) else range(SIZE)),
            done_data=tb.random.getrandbits(8),
            flush=tb.chance(0.12),
            flush_tag=tb.random.choice(tags if tb.chance(0.6) else range(SIZE)),
            flush_self=tb.chance(0.5),
            retire_ready=tb.chance(0.9 if cycle // 25 % 2 else 0.4),
        )
