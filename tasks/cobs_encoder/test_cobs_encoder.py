from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example
from tecpatl.testbench.stream import exchange

BLOCK = 5


class Encoder(Model):
    def reset(self):
        self.block = []
        self.due = []

    def ready(self, pins):
        return len(self.due) <= pins.out_ready

    def close(self):
        self.due += [len(self.block) + 1, *self.block]
        self.block = []

    def edge(self, pins):
        accept = pins.in_valid and self.ready(pins)
        if pins.out_ready:
            self.due = self.due[1:]
        if not accept:
            return
        if pins.in_data:
            self.block.append(pins.in_data)
        fifth = len(self.block) == BLOCK
        if fifth or not pins.in_data:
            self.close()
        if pins.in_last:
            if not fifth:
                self.close()
            self.due.append(0)

    def outputs(self, pins):
        first = self.due[0] if self.due else None
        return {"in_ready": self.ready(pins), "out_valid": bool(self.due), "out_data": first}


def accepts(model, pins):
    return pins.in_valid and model.ready(pins) and not pins.rst


def ends(model, pins, gathered):
    return accepts(model, pins) and pins.in_last and len(model.block) == gathered


bench = Bench(
    __file__,
    Encoder,
    covers={
        "frame ends on a fifth byte": lambda m, p: ends(m, p, 4) and p.in_data,
        "frame ends on a zero after four": lambda m, p: ends(m, p, 4) and not p.in_data,
        "frame ends on a lone zero": lambda m, p: ends(m, p, 0) and not p.in_data,
        "frame starts as the delimiter leaves": lambda m, p: accepts(m, p) and m.due == [0],
        "block closes as the last leaves": lambda m, p: accepts(m, p) and m.due and not p.in_data,
        "final byte stalled": lambda m, p: len(m.due) == 1 and p.in_valid and not p.out_ready,
        "reset while gathering": lambda m, p: p.rst and m.block,
        "reset while sending": lambda m, p: p.rst and len(m.due) > 1,
    },
)


async def encodes(tb, outputs, ready=(1,)):
    """`outputs` maps frames to their encodings, both in hexadecimal. They go back to back."""
    sent = [
        {"in_data": byte, "in_last": number == len(frame)}
        for frame in map(bytes.fromhex, outputs)
        for number, byte in enumerate(frame, 1)
    ]
    received = [{"out_data": byte} for byte in bytes.fromhex("".join(outputs.values()))]
    await exchange(tb, sent, received, ready=ready)
    tb.expect(out_valid=0, in_ready=1)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def only_a_byte_of_zero_closes_a_block(tb):
    await encodes(tb, {"01 02 04 08": "05 01 02 04 08 00", "10 20 40 80": "05 10 20 40 80 00"})


@bench.test
async def zeros_become_codes(tb):
    await encodes(tb, {"11 00 00 22": "02 11 01 02 22 00", "00 FF": "01 02 FF 00"})


@bench.test
async def final_zero_adds_an_empty_block(tb):
    await encodes(tb, {"00": "01 01 00", "11 22 33 44 00": "05 11 22 33 44 01 00"})


@bench.test
async def final_full_block_adds_nothing(tb):
    await encodes(tb, {"11 22 33 44 55": "06 11 22 33 44 55 00"})


@bench.test
async def full_block_stands_for_no_zero(tb):
    await encodes(tb, {"11 22 33 44 55 00": "06 11 22 33 44 55 01 01 00"})
    await encodes(tb, {"11 22 33 44 55 66": "06 11 22 33 44 55 02 66 00"})


@bench.test
async def accepts_as_the_final_byte_leaves(tb):
    for _ in range(4):
        await tb.cycle(in_valid=1, in_data=0x00, out_ready=1)
        tb.expect(in_ready=1, out_valid=1, out_data=0x01)


@bench.test
async def backpressure_loses_nothing(tb):
    outputs = {"A1 00 B2 C3 00": "02 A1 03 B2 C3 01 00", "D4": "02 D4 00"}
    await encodes(tb, outputs, ready=(0, 0, 1))


@bench.test
async def reset_forgets_block_and_output(tb):
    for last in (0, 1):
        await tb.cycle(2, in_valid=1, in_data=0x66, in_last=last)
        await tb.cycle(rst=1, in_valid=1, in_data=0x77, out_ready=1)
        tb.expect_before(out_valid=last)
        await encodes(tb, {"11": "02 11 00"})


@bench.test
async def random_stimulus(tb):
    for cycle in range(400):
        zero = tb.chance(0.4 if cycle // 50 % 2 else 0.08)
        await tb.cycle(
            rst=tb.chance(0.01),
            in_valid=tb.chance(0.8),
            in_data=0 if zero else tb.random.getrandbits(8),
            in_last=tb.chance(0.15),
            out_ready=tb.chance(0.75),
        )
