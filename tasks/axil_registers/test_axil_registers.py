from itertools import product

from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

ENABLE, STATUS, OVERRUN, PENDING = 0x00, 0x04, 0x08, 0x0C
OKAY, SLVERR, DECERR = 0, 2, 3


def bits(value):
    return {bit for bit in range(12) if value >> bit & 1}


class Registers(Model):
    """Each register is the set of its bits that are 1, and each channel a list of at most one."""

    def reset(self):
        self.enable, self.status, self.overrun = bits(0x801), set(), set()
        self.aw, self.w, self.b, self.r = [], [], [], []
        self.irq = False

    def halves(self, pins):
        aw = self.aw or [pins.awaddr & ~3] * pins.awvalid
        return aw, self.w or [(pins.wdata, pins.wstrb)] * pins.wvalid

    def writes(self, pins):
        return all(self.halves(pins)) and (not self.b or pins.bready)

    def written(self, pins, address):
        """The bits of this register that the coming edge writes, each with its data."""
        aw, w = self.halves(pins)
        if not self.writes(pins) or aw != [address]:
            return {}
        data, strobes = w[0]
        return {bit: data >> bit & 1 for bit in range(12) if strobes >> bit // 8 & 1}

    def ones(self, pins, address):
        return {bit for bit, value in self.written(pins, address).items() if value}

    def response(self, address):
        registers = [self.enable, self.status, self.overrun, self.status & self.enable]
        if address // 4 >= len(registers):
            return 0, DECERR
        return sum(1 << bit for bit in registers[address // 4]), OKAY

    def edge(self, pins):
        if not self.r:
            self.r = [self.response(pins.araddr)] * pins.arvalid
        elif pins.rready:
            self.r = []
        self.irq = bool(self.status & self.enable)

        events, cleared = bits(pins.hw_set), self.ones(pins, STATUS)
        self.overrun -= self.ones(pins, OVERRUN)
        self.overrun |= (events & self.status) - cleared
        self.status = (self.status - cleared) | events
        self.enable = (self.enable - set(self.written(pins, ENABLE))) | self.ones(pins, ENABLE)

        writes = self.writes(pins)
        self.aw, self.w = self.halves(pins)
        if writes:
            self.b = [OKAY if self.aw[0] < PENDING else SLVERR if self.aw[0] == PENDING else DECERR]
            self.aw, self.w = [], []
        elif pins.bready:
            self.b = []

    def outputs(self, pins):
        rdata, rresp = self.r[0] if self.r else (None, None)
        return {
            "awready": not self.aw,
            "wready": not self.w,
            "bvalid": bool(self.b),
            "bresp": self.b[0] if self.b else None,
            "arready": not self.r,
            "rvalid": bool(self.r),
            "rdata": rdata,
            "rresp": rresp,
            "irq": self.irq,
        }


def races(model, pins, address):
    return model.ones(pins, address) & model.status & bits(pins.hw_set)


bench = Bench(
    __file__,
    Registers,
    covers={
        "event races a clear of STATUS": lambda m, p: races(m, p, STATUS),
        "overrun races a clear of OVERRUN": lambda m, p: races(m, p, OVERRUN),
        "event races a delayed clear": lambda m, p: m.aw and m.w and races(m, p, STATUS),
        "second address while one is held": lambda m, p: m.aw and p.awvalid,
        "second data while one is held": lambda m, p: m.w and p.wvalid,
        "write as a response leaves": lambda m, p: m.b and m.writes(p),
        "read races a write": lambda m, p: p.arvalid and not m.r and m.ones(p, p.araddr),
        "event under a stalled read": lambda m, p: m.r and not p.rready and p.hw_set,
        "reset with every channel busy": lambda m, p: not p.aresetn and all((m.aw, m.w, m.b, m.r)),
    },
)


def both(address, data, strobes=0b1111):
    return {"awvalid": 1, "awaddr": address, "wvalid": 1, "wdata": data, "wstrb": strobes}


async def write(tb, address, data, strobes=0b1111, *, resp=OKAY, hw_set=0):
    await tb.cycle(**both(address, data, strobes), hw_set=hw_set)
    tb.expect(bvalid=1, bresp=resp)
    await tb.cycle(bready=1)


async def read(tb, values, resp=OKAY):
    for address, value in values.items():
        await tb.cycle(arvalid=1, araddr=address)
        tb.expect(rvalid=1, rdata=value, rresp=resp)
        await tb.cycle(rready=1)


@bench.test
async def spec_example(tb):
    await play_example(tb, bench, __file__)


@bench.test
async def strobes_choose_the_bytes(tb):
    await tb.cycle(2, hw_set=0xFFF)
    for address, strobes, value in [(ENABLE, 1, 0x8FF), (STATUS, 1, 0xF00), (OVERRUN, 2, 0x0FF)]:
        await write(tb, address, -1, strobes | 0b1100)
        await read(tb, {address: value})
    await write(tb, ENABLE, 0x5A5, 0b0010)
    await read(tb, {ENABLE: 0x5FF, PENDING: 0x500})


@bench.test
async def every_address_gets_its_response(tb):
    await tb.cycle(hw_set=0x0FF)
    await tb.cycle(hw_set=0x00F)
    await write(tb, PENDING + 3, -1, resp=SLVERR)
    for address in (0x10, 0x15, 0x1A, 0x1F):
        await write(tb, address, -1, resp=DECERR)
        await read(tb, {address: 0}, DECERR)
    await write(tb, STATUS + 1, 0x080)
    await read(tb, {ENABLE + 3: 0x801, STATUS + 2: 0x07F, OVERRUN + 1: 0x00F, PENDING: 0x001})


@bench.test
async def event_beats_a_clear(tb):
    await tb.cycle(hw_set=0x30F)
    await write(tb, STATUS, 0x333, hw_set=0x151)
    await read(tb, {STATUS: 0x15D})


@bench.test
async def cleared_bit_does_not_overrun(tb):
    await tb.cycle(hw_set=0x303)
    await write(tb, STATUS, 0x101, hw_set=0x307)
    await read(tb, {OVERRUN: 0x202})


@bench.test
async def overrun_beats_a_clear(tb):
    await tb.cycle(2, hw_set=0x303)
    await write(tb, OVERRUN, 0xFFF, hw_set=0x105)
    await read(tb, {OVERRUN: 0x101, STATUS: 0x307})


@bench.test
async def irq_follows_pending_one_cycle_late(tb):
    for bit in range(12):
        await write(tb, ENABLE, 1 << bit)
        await tb.cycle(hw_set=0xFFF)
        tb.expect(irq=0)
        await tb.cycle(**both(STATUS, -1))
        tb.expect(irq=1)
        await tb.cycle(bready=1)
        tb.expect(irq=0)


@bench.test
async def halves_come_in_either_order(tb):
    await tb.cycle(awvalid=1, awaddr=ENABLE)
    await tb.cycle(2, awvalid=1, awaddr=0x1C)
    await tb.cycle(awaddr=0x1C, wvalid=1, wdata=0x5A5, wstrb=0b1111)
    tb.expect(awready=1, wready=1, bvalid=1, bresp=OKAY)
    await tb.cycle(wvalid=1, wdata=0xA5A, wstrb=0b0001, bready=1)
    await tb.cycle(2, wvalid=1, wdata=0xFFF, wstrb=0b0010)
    await tb.cycle(awvalid=1, awaddr=ENABLE)
    await read(tb, {ENABLE: 0x55A})


@bench.test
async def write_waits_for_the_earlier_response(tb):
    await tb.cycle(**both(PENDING, 0), hw_set=0x003)
    await tb.cycle(**both(STATUS, 0x003))
    await read(tb, {STATUS: 0x003})
    tb.expect(awready=0, wready=0, bresp=SLVERR)
    await tb.cycle(bready=1, hw_set=0x002)
    tb.expect(awready=1, wready=1, bvalid=1, bresp=OKAY)
    await read(tb, {STATUS: 0x002, OVERRUN: 0})


@bench.test
async def read_data_is_a_snapshot(tb):
    await tb.cycle(hw_set=0x011)
    await tb.cycle(**both(STATUS, 0x001), hw_set=0x100, arvalid=1, araddr=STATUS)
    await tb.cycle(2, hw_set=0x800, arvalid=1, araddr=0x1C)
    tb.expect(arready=0, rdata=0x011, rresp=OKAY)
    await tb.cycle(arvalid=1, rready=1)
    tb.expect(rvalid=0)


@bench.test
async def reset_beats_everything(tb):
    for awvalid, wvalid in product((0, 1), repeat=2):
        await tb.cycle(3, **both(ENABLE, 0x7FE), hw_set=0xFFF, arvalid=1)
        await tb.cycle(aresetn=0, awvalid=awvalid, wvalid=wvalid, arvalid=1, hw_set=0xFFF)
        tb.expect_before(awready=0, wready=0, bvalid=1, rvalid=1, irq=1)
        tb.expect(awready=1, wready=1, bvalid=0, rvalid=0, irq=0)
    await read(tb, {ENABLE: 0x801, STATUS: 0, OVERRUN: 0})


@bench.test
async def random_stimulus(tb):
    word = tb.random.getrandbits
    for _ in range(300):
        await tb.cycle(
            aresetn=tb.chance(0.995),
            awvalid=tb.chance(0.6),
            awaddr=word(4 + tb.chance(0.2)),
            wvalid=tb.chance(0.6),
            wdata=word(32),
            wstrb=word(4) | word(4),
            bready=tb.chance(0.6),
            arvalid=tb.chance(0.7),
            araddr=word(4 + tb.chance(0.2)),
            rready=tb.chance(0.7),
            hw_set=word(12) & word(12) & word(12) if tb.chance(0.5) else 0,
        )
