from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

WRITE_HEADER, READ_HEADER, ADDRESS = 0xF4, 0xF5, 0xB5


def bits_of(byte):
    return [byte >> place & 1 for place in reversed(range(8))]


class Target(Model):
    def reset(self):
        self.scl = self.sda = 0
        self.kind = self.next_kind = self.offer = self.due = None
        self.bits, self.sending = [], []
        self.scl_low = self.sda_low = self.selected = self.first = False

    def event(self, pins):
        if pins.scl != self.scl:
            return "rise" if pins.scl else "fall"
        if pins.scl and pins.sda != self.sda:
            return "stop" if pins.sda else "start"
        return None

    def byte(self):
        return int("".join(map(str, self.bits[:8])), 2)

    def fall(self):
        if len(self.bits) == 9:
            self.kind, self.bits, self.sda_low = self.next_kind, [], False
            self.due = "fetch" if self.kind == "read" else None
        elif len(self.bits) == 8:
            self.end_byte()
        elif self.kind == "read":
            self.sda_low = not self.sending[len(self.bits)]

    def end_byte(self):
        seen = self.kind, self.byte()
        if self.kind == "read":
            self.sda_low = False
        elif self.kind == "written":
            self.due = "store"
        elif seen == ("header", WRITE_HEADER):
            self.next_kind, self.sda_low, self.selected = "address", True, False
        elif seen == ("header", READ_HEADER) and self.selected:
            self.next_kind, self.sda_low = "read", True
        elif seen == ("address", ADDRESS):
            self.next_kind, self.sda_low, self.selected, self.first = "written", True, True, True
        else:
            self.kind, self.selected = None, False

    def edge(self, pins):
        event, waited = self.event(pins), bool(self.due)
        if pins.rx_ready:
            self.offer = None
        if event == "start":
            self.kind, self.bits = "header", []
        elif event == "stop":
            self.kind, self.selected = None, False
        elif event == "rise" and self.kind:
            self.bits.append(pins.sda)
            if self.kind == "read" and self.bits[8:] == [1]:
                self.kind = None
        elif event == "fall" and self.kind:
            self.fall()
        if self.due == "store" and not self.offer:
            self.offer = self.byte(), self.first
            self.due, self.first, self.sda_low = None, False, True
        if self.due == "fetch" and pins.tx_valid:
            self.sending = bits_of(pins.tx_data)
            self.due, self.sda_low = None, not self.sending[0]
        self.scl_low = waited or bool(self.due)
        self.scl, self.sda = pins.scl, pins.sda

    def at(self, pins, event, rises):
        return bool(self.kind) and self.event(pins) == event and len(self.bits) == rises

    def outputs(self, pins):
        data, first = self.offer or (None, None)
        before_read = self.at(pins, "fall", 9) and self.next_kind == "read"
        return {
            "scl_low": self.scl_low,
            "sda_low": self.sda_low,
            "selected": self.selected,
            "rx_valid": bool(self.offer),
            "rx_data": data,
            "rx_first": first,
            "tx_ready": before_read or self.due == "fetch",
        }


def byte_meets_offer(model, pins):
    return model.kind == "written" and model.at(pins, "fall", 8) and model.offer


bench = Bench(
    __file__,
    Target,
    covers={
        "store as the last byte is taken": lambda m, p: byte_meets_offer(m, p) and p.rx_ready,
        "stretch for a store": lambda m, p: byte_meets_offer(m, p) and not p.rx_ready,
        "stretch for a fetch": lambda m, p: m.due == "fetch" and not p.tx_valid,
        "START after eight bits": lambda m, p: m.kind == "written" and m.at(p, "start", 8),
        "STOP after an acknowledged read": lambda m, p: m.kind == "read" and m.at(p, "stop", 9),
        "START within a read": lambda m, p: m.kind == "read" and m.at(p, "start", 3),
        "both lines change": lambda m, p: m.kind and m.event(p) == "rise" and p.sda != m.sda,
        "reset while stretching": lambda m, p: p.rst and m.due,
        "reset at a START": lambda m, p: p.rst and m.event(p) == "start",
    },
)


class Controller:
    """Drives the open-drain bus. `side` gives the other inputs, anew for each cycle."""

    def __init__(self, tb, side=dict):
        self.tb, self.side = tb, side

    async def drive(self, scl, sda, **inputs):
        model = self.tb.model
        lines = {"scl": scl and not model.scl_low, "sda": sda and not model.sda_low}
        await self.tb.cycle(**lines, **self.side() | inputs)

    async def rise(self, sda):
        while self.tb.model.scl_low:
            await self.drive(0, sda)
        await self.drive(1, sda)

    async def pulses(self, bits, **at_last_fall):
        """A rise and a fall for each bit, as fast as the bus allows."""
        for number, bit in enumerate(bits, 1):
            await self.rise(bit)
            await self.drive(0, bit, **at_last_fall if number == len(bits) else {})

    async def start(self):
        await self.rise(1)
        await self.drive(1, 0)
        await self.drive(0, 0)

    async def stop(self):
        await self.rise(0)
        await self.drive(1, 1)

    async def send(self, byte, acknowledged=1, **at_fall_9):
        await self.pulses(bits_of(byte))
        self.tb.expect(sda_low=acknowledged)
        await self.pulses([1], **at_fall_9)

    async def select(self):
        await self.start()
        await self.send(WRITE_HEADER)
        await self.send(ADDRESS)

    async def begin_read(self, **at_fall_9):
        await self.select()
        await self.start()
        await self.send(READ_HEADER, **at_fall_9)

    async def receive(self, byte):
        for bit in bits_of(byte):
            self.tb.expect(sda_low=1 - bit)
            await self.pulses([1])
        self.tb.expect(sda_low=0)


@bench.test
async def spec_example(tb):
    bus = Controller(tb)
    await bus.select()
    await bus.start()
    await bus.pulses([1, 1, 1, 1, 0, 1])
    await bus.rise(0)
    await play_example(tb, bench, __file__)


@bench.test
async def first_byte_after_each_address_is_marked(tb):
    bus = Controller(tb)
    for data in ([0x1E, WRITE_HEADER], [0xE1]):
        await bus.select()
        for byte in data:
            await bus.send(byte)
            tb.expect(rx_valid=1, rx_data=byte, rx_first=byte == data[0], scl_low=0)
            await bus.drive(0, 1, rx_ready=1)


@bench.test
async def other_addresses_are_ignored(tb):
    bus = Controller(tb)
    await bus.start()
    await bus.send(WRITE_HEADER)
    for byte in (ADDRESS ^ 1, ADDRESS):
        await bus.send(byte, acknowledged=0)
    await bus.start()
    await bus.send(WRITE_HEADER)
    await bus.send(ADDRESS ^ 2, acknowledged=0)
    await bus.start()
    for byte in (ADDRESS, WRITE_HEADER):
        await bus.send(byte, acknowledged=0)
    tb.expect(selected=0, rx_valid=0)


@bench.test
async def stop_ends_the_selection(tb):
    bus = Controller(tb)
    await bus.select()
    await bus.stop()
    tb.expect(selected=0)
    await bus.drive(0, 1)
    await bus.send(WRITE_HEADER, acknowledged=0)
    await bus.start()
    await bus.send(READ_HEADER, acknowledged=0)


@bench.test
async def another_header_ends_the_selection(tb):
    bus = Controller(tb)
    for header in (WRITE_HEADER, READ_HEADER ^ 2):
        await bus.select()
        await bus.start()
        tb.expect(selected=1)
        await bus.send(header, acknowledged=header == WRITE_HEADER)
        tb.expect(selected=0)


@bench.test
async def reads_until_not_acknowledged(tb):
    bus = Controller(tb)
    await bus.begin_read(tx_valid=1, tx_data=0x96)
    await bus.receive(0x96)
    await bus.pulses([0], tx_valid=1, tx_data=0x69)
    tb.expect_before(tx_ready=1)
    await bus.receive(0x69)
    await bus.pulses([1], tx_valid=1)
    tb.expect_before(tx_ready=0)
    tb.expect(selected=1, sda_low=0, scl_low=0)
    await bus.start()
    await bus.send(READ_HEADER)


@bench.test
async def stretches_until_there_is_room(tb):
    bus = Controller(tb)
    await bus.select()
    await bus.send(0x11)
    await bus.pulses(bits_of(0x22))
    await bus.drive(1, 1)
    tb.expect(scl_low=1, sda_low=0, rx_data=0x11, rx_first=1)
    await bus.drive(1, 1, rx_ready=1)
    tb.expect(scl_low=1, sda_low=1, rx_valid=1, rx_data=0x22, rx_first=0)
    await bus.drive(1, 1)
    tb.expect(scl_low=0, sda_low=1)


@bench.test
async def stores_as_the_last_byte_is_taken(tb):
    bus = Controller(tb)
    await bus.select()
    await bus.send(0x11)
    await bus.pulses(bits_of(0x22), rx_ready=1)
    tb.expect(scl_low=0, sda_low=1, rx_valid=1, rx_data=0x22)


@bench.test
async def start_drops_a_byte_but_not_the_offer(tb):
    bus = Controller(tb)
    await bus.select()
    await bus.send(0x11)
    await bus.pulses([0] * 7)
    await bus.start()
    await bus.send(WRITE_HEADER)
    await bus.stop()
    tb.expect(rx_valid=1, rx_data=0x11)


@bench.test
async def start_and_stop_end_a_read(tb):
    bus = Controller(tb)
    await bus.begin_read(tx_valid=1, tx_data=0xA0)
    await bus.pulses([0, 0])
    await bus.start()
    await bus.send(READ_HEADER, tx_valid=1, tx_data=0xFF)
    await bus.pulses([0] * 8)
    await bus.stop()
    await bus.drive(0, 1)
    tb.expect_before(tx_ready=0)
    for cut in (bus.stop, lambda: bus.drive(0, 1, rst=1)):
        await bus.begin_read(tx_valid=1, tx_data=0x80)
        await cut()
        await bus.pulses([1, 1])
        tb.expect(sda_low=0)


@bench.test
async def sda_changing_with_scl_is_data(tb):
    bus = Controller(tb)
    await bus.start()
    for bit in bits_of(WRITE_HEADER):
        await bus.drive(0, 1 - bit)
        await bus.drive(1, bit)
        await bus.drive(1, bit)
        await bus.drive(0, 1 - bit)
    tb.expect(sda_low=1)


@bench.test
async def no_start_just_after_reset(tb):
    bus = Controller(tb)
    for sda in (0, 1):
        await bus.drive(1, 1)
        await bus.drive(1, sda, rst=1)
        await bus.drive(1, 0)
        await bus.drive(0, 0)
        await bus.send(WRITE_HEADER, acknowledged=0)


@bench.test
async def reset_releases_the_bus(tb):
    bus = Controller(tb)
    await bus.select()
    await bus.send(0x11)
    await bus.pulses(bits_of(0x22))
    await bus.drive(0, 1, rst=1, rx_ready=1)
    tb.expect(scl_low=0, sda_low=0, selected=0, rx_valid=0)
    await bus.begin_read()
    await bus.drive(0, 1, rst=1)
    tb.expect_before(tx_ready=1, scl_low=1)
    await bus.drive(0, 1)
    tb.expect(scl_low=0, tx_ready=0)


@bench.test
async def random_stimulus(tb):
    def side():
        return {
            "rst": tb.chance(0.001),
            "rx_ready": tb.chance(0.06),
            "tx_valid": tb.chance(0.4),
            "tx_data": tb.random.getrandbits(8),
        }

    bus, model = Controller(tb, side), tb.model
    for _ in range(36):
        if not model.kind or (model.kind in ("read", "written") and tb.chance(0.3)):
            if tb.chance(0.2):
                await bus.stop()
            await bus.start()
        header = READ_HEADER if model.selected and tb.chance(0.7) else WRITE_HEADER
        usual = {"header": header, "address": ADDRESS, "read": 0xFF}
        byte = usual.get(model.kind, tb.random.getrandbits(8))
        byte ^= tb.chance(0.1) << tb.random.randrange(8)
        for bit in [*bits_of(byte), tb.chance(0.3)]:
            await bus.rise(bit)
            if tb.chance(0.3):
                await bus.drive(1, bit ^ tb.chance(0.04))
            for _ in range(1 + tb.chance(0.3)):
                await bus.drive(0, tb.chance(0.5))
