from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example
from tecpatl.testbench.stream import exchange

CHECK, EMPTY = 0x08E3, 0x0D9C


def crc(frame):
    """The spec's register, as the long division of a whole frame."""
    bits = "".join(f"{byte:08b}"[::-1] for byte in frame)
    rest = int("0" + bits, 2) << 13 ^ 0x0B3D << len(bits)
    while rest.bit_length() > 13:
        rest ^= (1 << 13 | 0x1CF5) << rest.bit_length() - 14
    return int(f"{rest:013b}"[::-1], 2) ^ 0x1A06


class CrcStream(Model):
    def reset(self):
        self.frame = []
        self.result = None

    @property
    def waits(self):
        return self.result is not None

    def ready(self, pins):
        return not (pins.in_last and self.waits and not pins.out_ready)

    def edge(self, pins):
        accept = pins.in_valid and self.ready(pins)
        if pins.out_ready:
            self.result = None
        if pins.restart:
            self.frame = []
        if accept:
            lanes = enumerate(pins.in_data.to_bytes(4, "little"))
            self.frame += [byte for lane, byte in lanes if pins.in_keep >> lane & 1]
            if pins.in_last:
                self.result, self.frame = crc(self.frame), []

    def outputs(self, pins):
        return {"in_ready": self.ready(pins), "out_valid": self.waits, "out_crc": self.result}


def ends(model, pins):
    return pins.in_valid and pins.in_last and model.ready(pins) and not pins.rst


bench = Bench(
    __file__,
    CrcStream,
    covers={
        "frame of no bytes": lambda m, p: ends(m, p) and not m.frame and not p.in_keep,
        "empty last word": lambda m, p: ends(m, p) and m.frame and not p.in_keep,
        "result replaces one that leaves": lambda m, p: ends(m, p) and m.waits,
        "last word waits": lambda m, p: p.in_valid and not m.ready(p),
        "restart with a last word": lambda m, p: p.restart and m.frame and ends(m, p),
        "restart with a refused word": lambda m, p: p.restart and m.frame and not m.ready(p),
        "reset with a frame and a result": lambda m, p: p.rst and m.frame and m.waits,
    },
)


def word(lanes, last=0):
    """Four characters, lane 0 first. A dot is a lane that is not kept."""
    keep = sum(1 << lane for lane, character in enumerate(lanes) if character != ".")
    return {"in_data": int.from_bytes(lanes.encode(), "little"), "in_keep": keep, "in_last": last}


async def frames(tb, results, ready=(1,)):
    """`results` maps frames, with a space between words, to their CRCs. They go back to back."""
    sent = [
        word(lanes, last=number == len(words))
        for words in map(str.split, results)
        for number, lanes in enumerate(words, 1)
    ]
    await exchange(tb, sent, [{"out_crc": result} for result in results.values()], ready=ready)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def check_value(tb):
    await frames(tb, {"1234 5678 9...": CHECK})


@bench.test
async def gaps_are_skipped(tb):
    await frames(tb, {"...1 .2.3 .... 4..5 .67. 8.9.": CHECK, ".123 45.6 7.89": CHECK})


@bench.test
async def last_word_may_be_empty(tb):
    await frames(tb, {"....": EMPTY, "123. 4567 ..89 ....": CHECK})


@bench.test
async def a_frame_ends_in_every_cycle(tb):
    for keep in range(16):
        data = tb.random.getrandbits(32)
        await tb.cycle(in_valid=1, in_data=data, in_keep=keep, in_last=1, out_ready=1)
        tb.expect(in_ready=1, out_valid=1)


@bench.test
async def only_a_last_word_waits(tb):
    await tb.cycle(in_valid=1, **word("....", last=1))
    for lanes in ("1234", "5678"):
        await tb.cycle(in_valid=1, **word(lanes))
        tb.expect(in_ready=1, out_crc=EMPTY)
    for in_valid in (0, 1, 1):
        await tb.cycle(in_valid=in_valid, **word("9...", last=1))
        tb.expect(in_ready=0, out_crc=EMPTY)
    await tb.cycle(in_valid=1, out_ready=1, **word("9...", last=1))
    tb.expect(out_valid=1, out_crc=CHECK)


@bench.test
async def restart_keeps_the_word_of_its_edge(tb):
    await tb.cycle(in_valid=1, **word("junk"))
    await tb.cycle(restart=1, in_valid=1, **word("1234"))
    await frames(tb, {"5678 9...": CHECK})


@bench.test
async def restart_needs_no_word_and_spares_the_result(tb):
    for in_valid in (0, 1):
        await tb.cycle(in_valid=1, **word("....", last=1))
        await tb.cycle(in_valid=1, **word("junk"))
        await tb.cycle(restart=1, in_valid=in_valid, **word("junk", last=1))
        tb.expect(out_valid=1, out_crc=EMPTY)
        await tb.cycle(out_ready=1)
        await frames(tb, {"1234 5678 9...": CHECK})


@bench.test
async def reset_forgets_frame_and_result(tb):
    for last in (0, 1):
        await tb.cycle(in_valid=1, **word("junk", last=1))
        await tb.cycle(in_valid=1, **word("junk"))
        await tb.cycle(rst=1, in_valid=1, out_ready=last, **word("junk", last))
        tb.expect_before(out_valid=1)
        tb.expect(out_valid=0)
        await frames(tb, {"....": EMPTY})


@bench.test
async def random_stimulus(tb):
    for _ in range(250):
        await tb.cycle(
            rst=tb.chance(0.01),
            restart=tb.chance(0.1),
            in_valid=tb.chance(0.8),
            in_data=tb.random.getrandbits(32),
            in_keep=tb.random.getrandbits(4),
            in_last=tb.chance(0.35),
            out_ready=tb.chance(0.5),
        )
