from tecpatl.testbench import Bench, Model


class Detector(Model):
    def reset(self):
        self.taken = ""

    def edge(self, pins):
        self.taken += str(pins.din)

    def outputs(self, pins):
        return {"detected": self.taken.endswith("1011")}


bench = Bench(
    __file__,
    Detector,
    covers={
        "match in the first four bits": lambda m, p: m.taken == "1011",
        "overlapping matches": lambda m, p: m.taken.endswith("1011011"),
        "matches back to back": lambda m, p: m.taken.endswith("10111011"),
        "match after a false start": lambda m, p: m.taken.endswith("101011"),
        "reset on the last bit": lambda m, p: m.taken.endswith("101") and p.din and p.rst,
        "reset while detected": lambda m, p: m.taken.endswith("1011") and p.rst,
    },
)


async def send(tb, bits, detected):
    """`detected` gives the output after the edge that takes each bit."""
    for din, expected in zip(bits, detected, strict=True):
        await tb.cycle(din=int(din))
        tb.expect(detected=int(expected))


@bench.test
async def pulses_for_one_cycle(tb):
    tb.expect(detected=0)
    await send(tb, "1011001011110", "0001000001000")


@bench.test
async def output_is_registered(tb):
    await send(tb, "1011", "0001")
    tb.expect_before(detected=0)
    await send(tb, "0", "0")
    tb.expect_before(detected=1)


@bench.test
async def matches_overlap(tb):
    await send(tb, "10110110111011", "00010010010001")


@bench.test
async def recovers_from_false_starts(tb):
    await send(tb, "10101100111011", "00000100000001")


@bench.test
async def ignores_every_other_pattern(tb):
    for pattern in range(16):
        await send(tb, f"{pattern:04b}", "0001" if pattern == 0b1011 else "0000")
        await tb.cycle(rst=1)


@bench.test
async def reset_is_synchronous(tb):
    await send(tb, "1011", "0001")
    await tb.cycle(rst=1)
    tb.expect_before(detected=1)
    tb.expect(detected=0)


@bench.test
async def reset_forgets_the_stream(tb):
    """A reset breaks the pattern, whether it comes between two bits or in the place of one."""
    for cut in range(4):
        head, bit, tail = "1011"[:cut], "1011"[cut], "1011"[cut + 1 :]
        for rest in [tail, bit + tail] if head else [tail]:
            await send(tb, "00" + head, "00" + "0" * cut)
            await tb.cycle(rst=1, din=int(bit))
            tb.expect(detected=0)
            await send(tb, rest, "0" * len(rest))


@bench.test
async def random_stimulus(tb):
    for _ in range(200):
        await tb.cycle(rst=tb.chance(0.03), din=tb.chance(0.65))
