from tecpatl.testbench import Bench, Model


class ShiftRegister(Model):
    def reset(self):
        self.q = 0

    def edge(self, pins):
        if pins.en:
            self.q = (2 * self.q + pins.serial_in) % 256

    def outputs(self, pins):
        return {"q": self.q, "serial_out": self.q >> 7}


bench = Bench(
    __file__,
    ShiftRegister,
    covers={
        "drop a one": lambda m, p: m.q >> 7 and p.en and not p.rst,
        "all ones": lambda m, p: m.q == 0xFF,
        "hold with a one at each end": lambda m, p: m.q >> 7 and p.serial_in and not p.en,
        "reset while shifting": lambda m, p: m.q >> 7 and p.en and p.serial_in and p.rst,
        "reset while holding": lambda m, p: m.q >> 7 and not p.en and p.rst,
    },
)


async def load(tb, byte):
    for bit in f"{byte:08b}":
        await tb.cycle(en=1, serial_in=int(bit))


@bench.test
async def shifts_towards_bit_7(tb):
    tb.expect(q=0x00)
    await tb.cycle(en=1, serial_in=1)
    for q in [0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80]:
        tb.expect(q=q)
        await tb.cycle(en=1)


@bench.test
async def drops_bit_7(tb):
    await load(tb, 0xFF)
    for q in [0xFE, 0xFC, 0xF8, 0xF0, 0xE0, 0xC0, 0x80, 0x00]:
        await tb.cycle(en=1)
        tb.expect(q=q)


@bench.test
async def holds_when_disabled(tb):
    for byte in [0xB1, 0x4E]:
        await load(tb, byte)
        for serial_in in [1, 0]:
            await tb.cycle(2, en=0, serial_in=serial_in)
            tb.expect(q=byte, serial_out=byte >> 7)


@bench.test
async def serial_out_has_no_delay(tb):
    await load(tb, 0x58)
    for before, after in [(0, 1), (1, 0), (0, 1), (1, 1), (1, 0)]:
        await tb.cycle(en=1)
        tb.expect_before(serial_out=before)
        tb.expect(serial_out=after)


@bench.test
async def reset_is_synchronous(tb):
    await load(tb, 0xFF)
    await tb.cycle(rst=1)
    tb.expect_before(q=0xFF, serial_out=1)
    tb.expect(q=0x00, serial_out=0)


@bench.test
async def reset_beats_enable(tb):
    await load(tb, 0xFF)
    await tb.cycle(rst=1, en=1, serial_in=1)
    tb.expect(q=0x00)


@bench.test
async def random_stimulus(tb):
    for _ in range(200):
        await tb.cycle(rst=tb.chance(0.02), en=tb.chance(0.75), serial_in=tb.chance(0.5))
