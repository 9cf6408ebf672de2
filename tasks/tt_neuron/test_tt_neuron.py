from tecpatl.testbench import Bench, Model, signed

NOTHING, LOAD, MULTIPLY, CLEAR = range(4)
MAX, MIN = 2**23 - 1, -(2**23)


class Neuron(Model):
    def reset(self):
        self.a = self.sum = self.waiting = 0

    def edge(self, pins):
        command, data = pins.uio_in & 3, signed(pins.ui_in, 8)
        self.sum = 0 if command == CLEAR else max(MIN, min(MAX, self.sum + self.waiting))
        self.waiting = self.a * data if command == MULTIPLY else 0
        if command == LOAD:
            self.a = data

    def outputs(self, pins):
        byte = pins.uio_in >> 2 & 3
        return {"uo_out": max(self.sum, 0) >> 8 * byte & 0xFF, "uio_out": 0, "uio_oe": 0}


def while_waiting(command):
    return lambda m, p: m.waiting and p.uio_in & 3 == command and p.rst_n


bench = Bench(
    __file__,
    Neuron,
    covers={
        "load while a product waits": while_waiting(LOAD),
        "multiply while a product waits": while_waiting(MULTIPLY),
        "clear while a product waits": while_waiting(CLEAR),
        "reset while a product waits": lambda m, p: m.waiting and not p.rst_n,
        "a command under reset": lambda m, p: p.uio_in & 3 and p.ui_in and not p.rst_n,
        "a negative sum": lambda m, p: m.sum < 0,
        "the high byte of the largest sum": lambda m, p: m.sum == MAX and p.uio_in >> 2 == 2,
        "byte 3 of the largest sum": lambda m, p: m.sum == MAX and p.uio_in >> 2 == 3,
    },
)


async def send(tb, command, data=0, *, byte=0, times=1, rst_n=1):
    await tb.cycle(times, ena=1, rst_n=rst_n, ui_in=data, uio_in=byte << 2 | command)


async def multiply(tb, a, b, times=1):
    """The last product is still waiting afterwards."""
    await send(tb, LOAD, a)
    await send(tb, MULTIPLY, b, times=times)


async def read(tb, activation):
    for byte, value in enumerate(activation.to_bytes(4, "little")):
        await send(tb, NOTHING, 0x55, byte=byte)
        tb.expect(uo_out=value, uio_out=0, uio_oe=0)


@bench.test
async def adds_once_at_the_next_edge(tb):
    await multiply(tb, 20, 5)
    tb.expect(uo_out=0)
    await send(tb, NOTHING, 9)
    tb.expect_before(uo_out=0)
    tb.expect(uo_out=100)
    await read(tb, 100)


@bench.test
async def keeps_a_for_reuse(tb):
    await multiply(tb, -20, -5)
    await send(tb, MULTIPLY, -10)
    await read(tb, 300)
    await send(tb, MULTIPLY, 3)
    await read(tb, 240)


@bench.test
async def a_load_does_not_disturb_the_product(tb):
    await multiply(tb, 20, 5)
    await multiply(tb, 3, 4)
    await read(tb, 112)


@bench.test
async def selects_a_byte_at_once(tb):
    await multiply(tb, 127, 123, times=11)
    await read(tb, 0x029F37)
    await send(tb, NOTHING, byte=1)
    tb.expect_before(uo_out=0x9F)


@bench.test
async def a_negative_sum_reads_zero(tb):
    await multiply(tb, -5, 7)
    await read(tb, 0)
    await multiply(tb, 6, 7)
    await read(tb, 7)


@bench.test
async def clear_drops_the_product(tb):
    await multiply(tb, 20, 5, times=2)
    await send(tb, CLEAR, 9)
    tb.expect_before(uo_out=100)
    tb.expect(uo_out=0)
    await read(tb, 0)


@bench.test
async def clear_keeps_a(tb):
    await send(tb, LOAD, 20)
    await send(tb, CLEAR, 9)
    await send(tb, MULTIPLY, 2)
    await read(tb, 40)


@bench.test
async def reset_beats_every_command(tb):
    for command in range(4):
        await multiply(tb, 20, 5, times=2)
        await send(tb, command, 9, rst_n=0)
        tb.expect_before(uo_out=100)
        tb.expect(uo_out=0)
        await send(tb, MULTIPLY, 3)
        await multiply(tb, 1, 1)
        await send(tb, NOTHING)
        tb.expect(uo_out=1)
        await send(tb, CLEAR)


@bench.test
async def saturates(tb):
    await multiply(tb, -128, -128, times=513)
    await read(tb, MAX)


@bench.test
async def other_inputs_are_ignored(tb):
    for command, data in [(LOAD, 6), (MULTIPLY, 7), (NOTHING, 0)]:
        await tb.cycle(ena=0, ui_in=data, uio_in=0xF0 | command)
    tb.expect(uo_out=42, uio_out=0, uio_oe=0)


@bench.test
async def random_stimulus(tb):
    for _ in range(200):
        (command,) = tb.random.choices(range(4), weights=[3, 5, 10, 1])
        await tb.cycle(
            rst_n=tb.chance(0.98),
            ena=tb.chance(0.8),
            ui_in=tb.random.getrandbits(8),
            uio_in=tb.random.getrandbits(6) << 2 | command,
        )
