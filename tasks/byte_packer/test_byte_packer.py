from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example
from tecpatl.testbench.stream import exchange


def kept(data, keep):
    return bytes(byte for lane, byte in enumerate(data.to_bytes(4, "little")) if keep >> lane & 1)


def dense(data, last):
    keep = 2 ** len(data) - 1
    return {"out_data": int.from_bytes(data, "little"), "out_keep": keep, "out_last": last}


class Packer(Model):
    def reset(self):
        self.held = b""
        self.ended = False

    @property
    def offers(self):
        return len(self.held) > 4 or self.ended

    def ready(self, pins):
        return not self.ended and (not self.offers or pins.out_ready)

    def edge(self, pins):
        accept = pins.in_valid and self.ready(pins)
        if self.offers and pins.out_ready:
            self.held = self.held[4:]
        if accept:
            self.held += kept(pins.in_data, pins.in_keep)
            self.ended = bool(pins.in_last)
        if not self.held:
            self.ended = False

    def outputs(self, pins):
        word = dense(self.held[:4], self.ended and not self.held[4:])
        offer = word if self.offers else dict.fromkeys(word)
        return {"in_ready": self.ready(pins), "out_valid": self.offers, **offer}


def accepts(model, pins, held, keep, last):
    word = (len(model.held), pins.in_keep, pins.in_last)
    return pins.in_valid and model.ready(pins) and not pins.rst and word == (held, keep, last)


bench = Bench(
    __file__,
    Packer,
    covers={
        "packet of no bytes": lambda m, p: accepts(m, p, 0, 0b0000, 1),
        "empty last word behind a full one": lambda m, p: accepts(m, p, 4, 0b0000, 1),
        "empty last word as a word leaves": lambda m, p: accepts(m, p, 8, 0b0000, 1),
        "empty word within a packet": lambda m, p: accepts(m, p, 4, 0b0000, 0),
        "full word as a word leaves": lambda m, p: accepts(m, p, 8, 0b1111, 0),
        "offer to an ended packet": lambda m, p: m.ended and p.in_valid and p.out_ready,
        "stall with 8 held": lambda m, p: len(m.held) == 8 and p.in_valid and not p.out_ready,
        "reset of an ended packet": lambda m, p: m.ended and p.rst,
    },
)


async def packets(tb, *masks, ready=(1,)):
    """Send one packet for each list of keep masks, back to back."""
    sent, received = [], []
    for keeps in masks:
        data = b""
        for number, keep in enumerate(keeps, 1):
            word = int.from_bytes(bytes(tb.random.sample(range(1, 256), 4)))
            sent.append({"in_data": word, "in_keep": keep, "in_last": number == len(keeps)})
            data += kept(word, keep)
        received += [dense(data[n : n + 4], n + 4 >= len(data)) for n in range(0, len(data), 4)]
    await exchange(tb, sent, received, ready=ready)
    tb.expect(out_valid=0, in_ready=1)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def every_mask_is_packed_from_lane_zero(tb):
    await packets(tb, *([keep] for keep in range(1, 16)))


@bench.test
async def every_mask_follows_every_remainder(tb):
    for first in (0b1000, 0b0101, 0b1011, 0b1111):
        await packets(tb, *([first, keep] for keep in range(16)))


@bench.test
async def full_word_waits_to_learn_if_it_is_last(tb):
    await tb.cycle(in_valid=1, in_data=0xA4A3A2A1, in_keep=0b1111, out_ready=1)
    await tb.cycle(2, in_valid=1, in_data=0xEEEEEEEE, out_ready=1)
    tb.expect(out_valid=0)
    await tb.cycle(in_valid=1, in_last=1, out_ready=1)
    tb.expect(out_valid=1, out_data=0xA4A3A2A1, out_keep=0b1111, out_last=1)


@bench.test
async def packet_of_no_bytes_vanishes(tb):
    await packets(tb, [0b0000])
    await packets(tb, [0b0000, 0b0000], [0b0010], [0b0000], [0b1100])


@bench.test
async def dense_words_move_each_cycle(tb):
    await packets(tb, [0b1111] * 5, [0b1111, 0b1111, 0b0000])


@bench.test
async def backpressure_loses_nothing(tb):
    await packets(tb, [15, 15, 13, 15, 6, 15], [14, 15], [1], ready=(0, 0, 1))


@bench.test
async def reset_forgets_held_bytes(tb):
    for last in (0, 1):
        await tb.cycle(2, in_valid=1, in_data=-1, in_keep=0b1111, in_last=last)
        await tb.cycle(rst=1, in_valid=1, in_data=-1, in_keep=0b1111, out_ready=not last)
        tb.expect_before(out_valid=1)
        tb.expect(out_valid=0)
        await packets(tb, [0b0100])
    await tb.cycle(2, in_valid=1, in_data=-1, in_keep=0b1111)
    await tb.cycle(rst=1)
    await packets(tb, [0b1111, 0b0001])


@bench.test
async def random_stimulus(tb):
    for cycle in range(250):
        await tb.cycle(
            rst=tb.chance(0.01),
            in_valid=tb.chance(0.8),
            in_data=tb.random.getrandbits(32),
            in_keep=tb.random.choice([0b0000, 0b1111, *tb.random.sample(range(16), 3)]),
            in_last=tb.chance(0.2),
            out_ready=tb.chance(0.9 if cycle // 50 % 2 else 0.4),
        )
