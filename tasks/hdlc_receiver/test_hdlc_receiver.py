from tecpatl.testbench import Bench, Model
from tecpatl.testbench.example import play_example

FLAG, ABORT = "01111110", "01111111"
ABORTED, MISALIGNED, TOO_LONG = 1, 2, 3


class Receiver(Model):
    def reset(self):
        self.recent = "1" * 8
        self.frame = None  # the line bits since the opening flag
        self.byte = self.last = None
        self.error = 0

    def counted(self):
        return (self.frame or "")[:-7].replace("111110", "11111")

    def deliver(self, bits, last):
        self.byte, self.last = int(bits[::-1], 2), last

    def edge(self, pins):
        self.byte, self.last, self.error = None, None, 0
        if not pins.in_valid:
            return
        self.recent = self.recent[1:] + str(pins.in_bit)
        data = self.counted()
        if self.recent in (FLAG, ABORT):
            if self.recent == FLAG and len(data) in (8, 16, 24, 32, 40):
                self.deliver(data[-8:], last=1)
            elif len(data) > 8:
                self.error = MISALIGNED if self.recent == FLAG else ABORTED
            self.frame = "" if self.recent == FLAG else None
        elif self.frame is not None:
            self.frame += str(pins.in_bit)
            number = len(self.counted())
            if number == 41:
                self.error, self.frame = TOO_LONG, None
            elif number > len(data) and number in (9, 17, 25, 33):
                self.deliver(data[-8:], last=0)

    def outputs(self, pins):
        return {
            "out_valid": self.byte is not None,
            "out_data": self.byte,
            "out_last": self.last,
            "error": self.error,
        }


def closes(model, pins, mark):
    received = pins.in_valid and not pins.rst and model.frame is not None
    return received and model.recent[1:] + str(pins.in_bit) == mark


bench = Bench(
    __file__,
    Receiver,
    covers={
        "flags share a zero": lambda m, p: closes(m, p, FLAG) and len(m.frame) == 6,
        "stuffed bit before a flag": lambda m, p: (
            closes(m, p, FLAG) and m.frame[:-7].endswith("111110")
        ),
        "five ones before a flag": lambda m, p: (
            closes(m, p, FLAG) and m.frame[:-7].endswith("11111")
        ),
        "longest frame": lambda m, p: closes(m, p, FLAG) and len(m.counted()) == 40,
        "abort after eight bits": lambda m, p: closes(m, p, ABORT) and len(m.counted()) == 8,
        "abort after nine bits": lambda m, p: closes(m, p, ABORT) and len(m.counted()) == 9,
        "too long": lambda m, p: m.error == TOO_LONG,
        "gap after a byte": lambda m, p: m.byte is not None and not p.in_valid,
        "reset within a frame": lambda m, p: p.rst and len(m.counted()) > 8,
    },
)


def stuff(data):
    bits = "".join(f"{byte:08b}"[::-1] for byte in bytes.fromhex(data))
    return bits.replace("11111", "111110")


async def send(tb, line, gap=0):
    for bit in map(int, line):
        await tb.cycle(gap, in_bit=1 - bit)
        await tb.cycle(in_valid=1, in_bit=bit)


async def ends_with(tb, line, *, byte=None, error=0):
    await send(tb, line)
    tb.expect(out_valid=byte is not None, error=error)
    if byte is not None:
        tb.expect(out_data=byte, out_last=1)


@bench.test
async def spec_example(tb):
    await send(tb, FLAG + "00011111" + "0" + "10000000")
    await play_example(tb, bench, __file__)


@bench.test
async def byte_waits_for_the_next_data_bit(tb):
    await send(tb, FLAG + stuff("1D 42"))
    tb.expect(out_valid=1, out_data=0x1D, out_last=0)
    await ends_with(tb, FLAG, byte=0x42)


@bench.test
async def stuffed_bits_are_dropped(tb):
    await send(tb, FLAG)
    for data in ("7E", "FF FF", "C0 07", "1F", "F8", "0F"):
        await ends_with(tb, stuff(data) + FLAG, byte=int(data[-2:], 16))


@bench.test
async def zero_of_a_flag_is_not_stuffed(tb):
    await ends_with(tb, FLAG + "00011111" + FLAG, byte=0xF8)


@bench.test
async def flags_may_share_a_zero(tb):
    await ends_with(tb, FLAG + FLAG[1:])
    await ends_with(tb, stuff("A5") + FLAG, byte=0xA5)
    await ends_with(tb, ABORT[1:])
    await ends_with(tb, stuff("5A") + FLAG)


@bench.test
async def odd_bits_are_an_error_and_open_a_frame(tb):
    await send(tb, FLAG)
    for bits in (9, 10, 12, 39):
        await ends_with(tb, "0" * bits + FLAG, error=MISALIGNED)
    await ends_with(tb, stuff("33") + FLAG, byte=0x33)


@bench.test
async def short_bad_frames_leave_no_trace(tb):
    await send(tb, FLAG)
    for line in ("1" + FLAG, "0101010" + FLAG, stuff("55") + ABORT):
        await ends_with(tb, line)


@bench.test
async def abort_is_reported_once(tb):
    for bits in (9, 16):
        await ends_with(tb, FLAG + "0" * bits + ABORT, error=ABORTED)
    await ends_with(tb, "1" * 7 + "0" * 17 + ABORT)


@bench.test
async def five_bytes_are_the_most(tb):
    await ends_with(tb, FLAG + stuff("01 02 03 04 F8") + FLAG, byte=0xF8)
    await ends_with(tb, stuff("10 20 30 40 50") + "1" + FLAG[:7], error=TOO_LONG)
    await ends_with(tb, FLAG[7])
    await ends_with(tb, stuff("11 22 33 44 55 66"), error=TOO_LONG)
    await ends_with(tb, stuff("77 88") + FLAG)


@bench.test
async def results_last_one_cycle_across_gaps(tb):
    await send(tb, FLAG + stuff("FE 81") + FLAG, gap=1)
    tb.expect(out_valid=1, out_data=0x81)
    await tb.cycle()
    tb.expect(out_valid=0)
    await ends_with(tb, "0" * 9 + ABORT, error=ABORTED)
    await tb.cycle()
    tb.expect(error=0)


@bench.test
async def reset_leaves_a_line_of_ones(tb):
    for lost in range(1, 8):
        await send(tb, FLAG[: lost - 1])
        await tb.cycle(rst=1, in_valid=1, in_bit=int(FLAG[lost - 1]))
        await ends_with(tb, FLAG[lost:] + stuff("24") + FLAG)
    await send(tb, FLAG[:7])
    await tb.cycle(rst=1)
    await ends_with(tb, FLAG[7] + stuff("24") + FLAG)


@bench.test
async def reset_closes_the_frame(tb):
    for data in ("", "1"):
        await send(tb, FLAG + stuff("42") + data + FLAG[:7])
        await tb.cycle(rst=1, in_valid=1)
        tb.expect(out_valid=0, error=0)
        await ends_with(tb, stuff("24") + FLAG)


@bench.test
async def random_stimulus(tb):
    pick = tb.random.choice
    for _ in range(18):
        data = [tb.random.getrandbits(8) | pick([0, 0xF0, 0x0F]) for _ in range(pick(range(7)))]
        odd_bits = "".join(pick("011") for _ in range(pick([0, 0, 0, 1, 5, 7])))
        line = stuff(bytes(data).hex()) + odd_bits + pick([FLAG, FLAG, FLAG[1:], ABORT + FLAG])
        for bit in line:
            while tb.chance(0.15):
                await tb.cycle(rst=tb.chance(0.02), in_bit=tb.chance(0.5))
            await tb.cycle(in_valid=1, in_bit=int(bit))
