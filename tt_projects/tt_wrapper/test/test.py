from tecpatl.testbench import Bench, Model


class Counter(Model):
    def reset(self):
        self.count = 0

    def edge(self, pins):
        self.count = (self.count + (pins.ui_in & 1)) % 16

    def outputs(self, pins):
        return {"uo_out": self.count, "uio_out": 0, "uio_oe": 0}


bench = Bench(
    __file__,
    Counter,
    covers={
        "wrap": lambda m, p: m.count == 15 and p.ui_in & 1 and p.rst_n,
        "hold with every other input high": lambda m, p: p.ui_in == 0xFE and p.uio_in == 0xFF,
        "count with ena low": lambda m, p: p.ui_in & 1 and not p.ena and p.rst_n,
        "reset while counting": lambda m, p: m.count and p.ui_in & 1 and not p.rst_n,
    },
)


@bench.test
async def counts_and_wraps(tb):
    tb.expect(uo_out=0)
    for count in [*range(1, 16), 0]:
        await tb.cycle(ena=1, ui_in=1)
        tb.expect(uo_out=count, uio_out=0, uio_oe=0)


@bench.test
async def only_bit_0_enables(tb):
    await tb.cycle(ena=1, ui_in=0xFF, uio_in=0xFF)
    await tb.cycle(2, ena=1, ui_in=0xFE, uio_in=0xFF)
    tb.expect(uo_out=1, uio_out=0, uio_oe=0)


@bench.test
async def ena_is_ignored(tb):
    await tb.cycle(2, ena=0, ui_in=1)
    tb.expect(uo_out=2)


@bench.test
async def reset_is_synchronous(tb):
    await tb.cycle(3, ena=1, ui_in=1)
    await tb.cycle(ena=1, ui_in=1, rst_n=0)
    tb.expect_before(uo_out=3)
    tb.expect(uo_out=0)


@bench.test
async def random_stimulus(tb):
    for _ in range(100):
        await tb.cycle(
            rst_n=tb.chance(0.97),
            ena=tb.chance(0.8),
            ui_in=tb.random.getrandbits(8),
            uio_in=tb.random.getrandbits(8),
        )
