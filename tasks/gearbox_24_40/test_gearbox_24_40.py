from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example
from tecpatl.testbench.stream import exchange


def first_word(held):
    """The word that these (byte, ends a packet) pairs put on offer; empty if there is none."""
    return held[:5] if len(held) >= 5 or any(last for _, last in held) else []


class Gearbox(Model):
    def reset(self):
        self.held = []

    @property
    def ended(self):
        return any(last for _, last in self.held)

    def left(self, pins):
        return self.held[len(first_word(self.held)) :] if pins.out_ready else self.held

    def edge(self, pins):
        self.held = self.left(pins)
        if pins.in_valid and not first_word(self.held):
            data = pins.in_data.to_bytes(3)[: pins.in_bytes if pins.in_last else 3]
            self.held += [(b, pins.in_last and n == len(data)) for n, b in enumerate(data, 1)]

    def outputs(self, pins):
        word = first_word(self.held)
        offer = dict.fromkeys(["out_data", "out_last", "out_bytes"])
        if word:
            offer = wide(bytes(byte for byte, _ in word), word[-1][1])
        return {"in_ready": not first_word(self.left(pins)), "out_valid": bool(word), **offer}


def narrow(data, last):
    # Only a last word has a count. The others carry each wrong one in turn.
    count = len(data) if last else data[0] % 3
    return {"in_data": int.from_bytes(data.ljust(3, b"\xff")), "in_last": last, "in_bytes": count}


def wide(data, last):
    padded = int.from_bytes(data.ljust(5, b"\0"))
    return {"out_data": padded, "out_last": last, "out_bytes": len(data)}


def moving(pins):
    return pins.in_valid and pins.out_ready and not pins.rst


bench = Bench(
    __file__,
    Gearbox,
    covers={
        **{
            f"packet ends with {n} held": lambda m, p, n=n: m.ended and len(m.held) == n
            for n in range(1, 8)
        },
        "both sides move with 7 held": lambda m, p: len(m.held) == 7 and not m.ended and moving(p),
        "offer before a spill": lambda m, p: len(m.held) > 5 and m.ended and moving(p),
        "offer as a last word leaves": lambda m, p: len(m.held) <= 5 and m.ended and moving(p),
        "last word stalled": lambda m, p: len(m.held) < 5 and m.ended and not p.out_ready,
        "reset of an ended packet": lambda m, p: m.ended and p.rst,
    },
)


async def packets(tb, lengths, ready=(1,)):
    sent, received = [], []
    for length in lengths:
        data = bytes(0xFE - 7 * (len(sent) + n) & 0xFF for n in range(length))
        sent += [narrow(data[n : n + 3], n + 3 >= length) for n in range(0, length, 3)]
        received += [wide(data[n : n + 5], n + 5 >= length) for n in range(0, length, 5)]
    await exchange(tb, sent, received, ready=ready)
    tb.expect(out_valid=0, in_ready=1)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def short_packets_are_padded_with_zeros(tb):
    for length in range(1, 5):
        await packets(tb, [length])


@bench.test
async def exact_fit_adds_no_empty_word(tb):
    for length in (5, 10, 15):
        await packets(tb, [length])


@bench.test
async def last_word_spills_into_a_second(tb):
    await packets(tb, [6, 11, 12, 21])


@bench.test
async def long_packet_never_stalls_the_source(tb):
    for _ in range(11):
        await tb.cycle(in_valid=1, in_data=tb.random.getrandbits(24), out_ready=1)
        tb.expect_before(in_ready=1)


@bench.test
async def packet_starts_as_the_last_one_leaves(tb):
    await packets(tb, [1, 1, 3, 5, 2, 7, 4])


@bench.test
async def backpressure_loses_nothing(tb):
    await packets(tb, [17, 1, 12, 5, 6], ready=(0, 0, 1))


@bench.test
async def reset_forgets_held_bytes(tb):
    for last in (0, 1):
        await tb.cycle(2, in_valid=1, in_data=0xFFFFFF, in_last=last, in_bytes=3)
        await tb.cycle(rst=1, in_valid=1, in_data=0xFFFFFF, out_ready=last)
        tb.expect_before(out_valid=1)
        tb.expect(out_valid=0)
        await packets(tb, [1])
    await tb.cycle(2, in_valid=1, in_data=0xFFFFFF)
    await tb.cycle(rst=1)
    await packets(tb, [7])


@bench.test
async def random_stimulus(tb):
    for cycle in range(300):
        in_valid, in_last = tb.chance(0.8), tb.chance(0.25)
        await tb.cycle(
            rst=tb.chance(0.01),
            in_valid=in_valid,
            in_data=tb.random.getrandbits(24),
            in_last=in_last,
            in_bytes=tb.random.randint(in_valid & in_last, 3),
            out_ready=tb.chance(0.9 if cycle // 50 % 2 else 0.4),
        )
