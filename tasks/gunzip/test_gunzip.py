"""zlib says what each file holds, and whether it is good. The short tests come first."""

import zlib
from bisect import bisect_left

from gzip_writer import (
    DISTANCE_BASE,
    DISTANCE_BITS,
    END,
    LENGTH_BASE,
    LENGTH_BITS,
    Copy,
    Gzip,
    balanced,
    comb,
    runs_of,
)

from tecpatl.testbench import Agent, Bench
from tecpatl.testbench.channels import Sink, Source

bench = Bench(
    __file__,
    covers={
        "a byte stalls": lambda _, p: p.out_valid and not p.out_ready,
        "in_last without in_valid": lambda _, p: p.in_ready and p.in_last and not p.in_valid,
        "an error with input on offer": lambda _, p: p.error and p.in_valid,
        "reset with a byte on offer": lambda _, p: p.rst and p.out_valid,
        "reset after done": lambda _, p: p.rst and p.done,
    },
)

A, B, C = b"abc"


def by_zlib(file):
    """The bytes that a good file holds, or None for a bad one."""
    data = b""
    while file:
        member = zlib.decompressobj(wbits=31)
        try:
            data += member.decompress(file)
        except zlib.error:
            return None
        if not member.eof:
            return None
        file = member.unused_data
    return data


class Referee(Agent):
    """Feeds files to the design, and holds it to the spec's rules in every cycle."""

    def __init__(self, tb, source=1, sink=1):
        self.tb, self.source, self.sink = tb, Source(tb, "in_", source), Sink(tb, "out_", sink)
        self.reset()
        tb.attach(self)

    def reset(self):
        self.verdict, self.charged = None, 0

    def offer(self, what, gzip):
        self.what, self.file, self.blocks = what, bytes(gzip), gzip.blocks
        self.expected = by_zlib(self.file)
        for number, byte in enumerate(self.file, 1):
            self.source.send({"in_data": byte, "in_last": number == len(self.file)})

    async def good(self, what, gzip):
        self.offer(what, gzip)
        assert self.expected == gzip.data, f"zlib does not read {what} as it was written"
        await self.finish()

    async def bad(self, what, gzip):
        self.offer(what, gzip)
        assert self.expected is None, f"zlib accepts {what}"
        await self.finish()

    async def finish(self):
        while not self.verdict:
            await self.tb.cycle()
        await self.tb.cycle(4)
        await self.tb.reset()

    def fail(self, rule, text, **values):
        self.tb.fail(rule, f"{text} (the file has {self.what})", **values)

    def observe(self):
        accepted, taken = len(self.source.transfers), len(self.sink.transfers)
        if self.sink.word:
            self.check_data(accepted, taken + self.sink.stalled)
        raised = [port for port in ("done", "error") if self.tb.read(port)]
        if raised or self.verdict:
            self.check_verdict(raised, accepted - self.source.moved, taken)
        elif not self.sink.stalled and (self.source.word or accepted == len(self.file)):
            self.charged += 1
            limit = 4000 * (bisect_left(self.blocks, accepted) + 1) + 64 * accepted + 8 * taken
            if self.charged > limit:
                so_far = f"{accepted} bytes accepted and {taken} taken"
                self.fail("progress", f"at most {limit} cycles may be charged, with {so_far}")

    def check_data(self, accepted, number):
        if self.expected is None:
            if number - self.sink.stalled > 1032 * accepted:
                self.fail("data", "at most 1,032 bytes may be sent for each that is accepted")
        elif number > len(self.expected):
            self.fail("data", f"only {len(self.expected)} bytes may be sent", transaction=number)
        elif self.sink.word != (byte := {"out_data": self.expected[number - 1]}):
            text = "every byte must be sent once, in order"
            self.fail("data", text, transaction=number, expected=byte, actual=self.sink.word)

    def check_verdict(self, raised, accepted, taken):
        right, wrong = ("error", "done") if self.expected is None else ("done", "error")
        if wrong in raised:
            quality = "bad" if self.expected is None else "good"
            self.fail("verdict", f"{wrong} must stay 0 for a {quality} file")
        if not raised:
            self.fail("verdict", f"{right} must stay 1 until a reset")
        if self.sink.word:
            self.fail("verdict", f"out_valid must be 0 while {right} is 1")
        if right == "done" and (accepted, taken) != (len(self.file), len(self.expected)):
            self.fail("verdict", "done must wait until all bytes are accepted, and all are taken")
        self.verdict = right


def stored(data=b"a", **header):
    return Gzip().header(**header).stored(data).trailer()


def fixed(*tokens):
    return Gzip().header().fixed(tokens).trailer()


def dynamic(*block, **choices):
    return Gzip().header().dynamic(*block, **choices).trailer()


def every_kind_of_block():
    gzip = Gzip().header(name=b"n").stored(b"st", final=False)
    gzip.fixed([C, Copy(4, 3), 200], final=False)
    return gzip.dynamic([A, Copy(3, 7), A], comb([A, 257, END]), {5: 1}).trailer()


@bench.test
async def stored_block(tb):
    await Referee(tb, 0.7, 0.5).good("a stored block", stored(b"\x00\xff\xa5"))


@bench.test
async def fixed_block(tb):
    tokens = [0, 143, 144, 255, Copy(3, 4), Copy(12, 1), Copy(5, 18), Copy(115, 7)]
    await Referee(tb, 0.7, 0.8).good("a fixed block", fixed(*tokens))


@bench.test
async def dynamic_block(tb):
    symbols = [1, 2, 4, 8, 19, 31, 32, 64, 128, 129, 130, 255, 257, 258, 259, END]
    tokens = [*symbols[:12], Copy(3, 12), Copy(4, 1), Copy(5, 5)]
    distances = balanced(range(8))
    gzip = dynamic(tokens, comb(symbols), distances)
    await Referee(tb).good("a dynamic block with codes of 1 to 15 bits", gzip)


@bench.test
async def header_fields(tb):
    referee = Referee(tb)
    for what, fields in {
        "every header field": {"extra": b"\0x\0", "name": b"\x80", "comment": b"\1", "crc": True},
        "empty header fields": {"extra": b"", "name": b"", "comment": b""},
        "FTEXT and FHCRC": {"text": True, "crc": True, "stamp": b"\xff" * 6},
        "FEXTRA": {"extra": b"x"},
        "FNAME": {"name": b"name"},
        "FCOMMENT": {"comment": b"note"},
    }.items():
        await referee.good(what, stored(**fields, data=b""))


@bench.test
async def several_blocks_and_members(tb):
    referee = Referee(tb)
    gzip = every_kind_of_block().header(crc=True).stored(b"").trailer()
    gzip.header().fixed([B, Copy(3, 1)], final=False).stored(b"", final=False).fixed([]).trailer()
    await referee.good("three members", gzip)
    await referee.good("zeros for padding", Gzip("0").header().stored(b"z").trailer())
    for count in (3, 6):  # of codes of 9 bits, so that a header, then a block, ends with its byte
        gzip = Gzip().header().fixed([255] * count, final=False).stored(b"b", final=False)
        await referee.good("blocks with no padding", gzip.fixed([254] * count).trailer())


@bench.test
async def bad_headers(tb):
    referee = Referee(tb)
    for bit in [*range(24), 29, 30, 31]:
        await referee.bad(f"bit {bit % 8} of byte {bit // 8} wrong", stored().flip(0, bit))
    for bit in (0, 1, 14, 15):
        await referee.bad("a wrong FHCRC", stored(crc=True).flip(10, bit))


@bench.test
async def bad_trailers(tb):
    referee = Referee(tb)
    for bit in (0, 13, 22, 31):
        await referee.bad("a wrong CRC32", stored().flip(-8, bit))
        await referee.bad("a wrong ISIZE", stored().flip(-4, bit))
    await referee.bad("a zero after its member", stored().raw(b"\0"))
    await referee.bad("a bad second header", stored().header().stored(b"b").trailer().flip(24, 0))
    await referee.bad("a bad first member", stored().flip(-8, 0).header().stored(b"b").trailer())


@bench.test
async def cut_short(tb):
    referee = Referee(tb)
    for size in (1, 4, 10, 11, 12, 13, 15, 17, 18, 20, 23, 24, 25, 29, 32):
        gzip = stored(b"ab", extra=b"x", name=b"n", comment=b"", crc=True)
        await referee.bad(f"only its first {size} bytes", gzip.cut(size))
    for bit in (1, 4, 7):
        await referee.bad("less than XLEN says", stored(extra=b"x").flip(11, bit))
        await referee.bad("less than LEN says", stored().flip(12, bit).flip(14, bit))
    await referee.bad("the start of a second member", stored().raw(b"\x1f"))
    await referee.bad("an end in a fixed block", fixed(A, B, C).cut(12))
    await referee.bad("an end in the code lengths", dynamic([A], comb([A, END]), {}).cut(21))
    await referee.bad("no final block", Gzip().header().stored(b"a", final=False))


@bench.test
async def bad_blocks(tb):
    referee = Referee(tb)
    for bit in (0, 7, 8, 15):
        await referee.bad("a wrong NLEN", stored().flip(13, bit))
    for gzip in (
        Gzip().header().stored(b"a", kind=3),
        Gzip().header().fixed([A], kind=3),
        Gzip().header().dynamic([A], comb([A, END]), {}, kind=3),
    ):
        await referee.bad("a block of type 3", gzip.trailer())
    gzip = Gzip().header().fixed([], final=False).stored(b"a", kind=3).trailer()
    await referee.bad("a second block of type 3", gzip)


@bench.test
async def no_second_chance(tb):
    """Each file would be good without its one bad field."""
    referee = Referee(tb)
    type_3 = Gzip().header().fixed([A]).insert(10, "111").trailer()
    sizes = Gzip().header().dynamic([A], comb([A, END]), {}).insert(10, "1" * 14, bit=3).trailer()
    for what, gzip in {
        "three bytes before its header": stored().insert(0, "0" * 24),
        "a bad FLG, then a good one": stored().insert(3, "1" * 8),
        "a bad FHCRC, then a good one": stored(crc=True).insert(10, "0" * 16),
        "a bad FHCRC, then zeros": stored(crc=True).flip(10, 0).insert(12, "0" * 16),
        "a block of type 3, then a good one": type_3,
        "a bad NLEN, then a good one": stored().insert(11, "0" * 32),
        "too many codes, then few enough": sizes,
        "a bad CRC32, then a good one": stored().insert(-8, "0" * 32),
        "a bad ISIZE, then a good one": stored().insert(-4, "0" * 32),
    }.items():
        await referee.bad(what, gzip)


@bench.test
async def bad_copies(tb):
    referee = Referee(tb)
    for what, gzip in {
        "a copy before any byte": fixed(Copy(3, 1)),
        "a distance one too far": fixed(A, B, Copy(3, 3)),
        "a copy from an earlier member": stored().header().fixed([B, Copy(3, 2)]).trailer(),
        "symbol 286": fixed(A, Copy(LENGTH_BASE[286], 1)),
        "symbol 287": fixed(A, Copy(LENGTH_BASE[287], 1)),
        "distance symbol 30": fixed(A, Copy(3, DISTANCE_BASE[30])),
        "distance symbol 31": fixed(A, Copy(3, DISTANCE_BASE[31])),
    }.items():
        await referee.bad(what, gzip)
    for length in (8, 258):  # what a decoder might make of it
        gzip = Gzip().header().fixed([A, "11000110", "00000"])
        gzip.data += b"a" * length
        await referee.bad("symbol 286 with no extra bits", gzip.trailer())


@bench.test
async def unusual_codes(tb):
    referee = Referee(tb)
    four = balanced([254, 255, END, 257])
    zeros = runs_of([0] * 254)
    after_zeros = [(0, 0), (16, 0), (17, 7), (16, 3), (18, 127), (16, 1), (18, 81)]
    for what, gzip in {
        "one literal/length code, and no distance code": dynamic([], {END: 1}, {}),
        "one distance code": dynamic([A, A, Copy(3, 2)], comb([A, END, 257]), {1: 1}),
        "a repeat across the two codes": dynamic([254, Copy(3, 1)], four, balanced(range(4))),
        "a repeat of the last literal/length code's length": dynamic(
            [255, Copy(3, 1)], four, balanced(range(4)), runs=[*zeros, (2, 0), (16, 0), (16, 1)]
        ),
        "repeats of zero": dynamic([254], four, {}, runs=[*after_zeros, (2, 0), (16, 0), (0, 0)]),
        "a repeat of zeros that follow a length": dynamic(
            [0], comb([0, END]), {}, runs=[(1, 0), (17, 0), (16, 0), *runs_of([0] * 249 + [1, 0])]
        ),
        "286 and 30 codes": dynamic([A, Copy(258, 1)], comb([A, END, 285]), {0: 1, 29: 1}),
        "258 codes of one length": dynamic(
            [7, Copy(10, 1)],
            {symbol: symbol + 2 if symbol < 7 else 9 for symbol in range(265)},
            {0: 1},
        ),
        "only five code-length codes": dynamic([1, 255], balanced(range(1, 257)), {}),
        "code-length codes of 7 bits": dynamic(
            [A], comb([A, END]), {}, run_code=comb([2, 3, 4, 5, 15, 0, 18, 1])
        ),
        "distance codes of 15 bits": dynamic(
            [A, B, Copy(3, 2), Copy(3, 1)], balanced([A, B, END, 257]), comb(range(15, -1, -1))
        ),
    }.items():
        await referee.good(what, gzip)


@bench.test
async def bad_code_lengths(tb):
    referee = Referee(tb)
    two = comb([A, END])
    lengths = [two.get(symbol, 0) for symbol in range(257)]
    for sizes in [(287, 1), (288, 1), (257, 31), (257, 32)]:
        await referee.bad("{} and {} codes".format(*sizes), dynamic([A], two, {}, sizes=sizes))
    gzip = Gzip().header().dynamic([A], two, {}, final=False)
    gzip.dynamic([A], two, {}, runs=[(16, 0), *runs_of([*lengths[3:], 0])])
    await referee.bad("a repeat before any length", gzip.trailer())
    gzip = dynamic([A], two, {}, sizes=(257, 2), runs=runs_of([*lengths, 0, 0, 0]))
    await referee.bad("a repeat past the last length", gzip)
    await referee.bad("no code for 256", dynamic([A], comb([A, B]), {}))


@bench.test
async def bad_codes(tb):
    referee = Referee(tb)
    two, three = comb([A, END]), comb([A, END, 257])
    nearly = {END: 1} | {symbol: symbol + 2 for symbol in range(14)}
    for what, gzip in {
        "an incomplete code-length code": dynamic([A], two, {}, run_code={0: 2, 1: 2, 18: 2}),
        "too many code-length codes": dynamic([A], two, {}, run_code=comb([0, 1, 18]) | {2: 7}),
        "an incomplete literal/length code": dynamic([A], {A: 1, END: 2}, {}),
        "one literal/length code, of two bits": dynamic([], {END: 2}, {}),
        "one literal/length code, of nine bits": dynamic([], {END: 9}, {}),
        "one literal/length code too few": dynamic([0], nearly, {}),
        "one literal/length code too many": dynamic([A], two | {257: 15}, {}),
        "an incomplete distance code": dynamic([A], two, {0: 2, 1: 2}),
        "one distance code, of two bits": dynamic([A, Copy(3, 1)], three, {0: 2}),
        "three distance codes of one bit": dynamic([A], two, dict.fromkeys(range(3), 1)),
        "ten distance codes of one bit": dynamic([A], two, dict.fromkeys(range(10), 1)),
        "a literal that matches no code": dynamic(["1"], {END: 1}, {}),
        "16 bits that match no code": dynamic(["1" + "0" * 15], {END: 1}, {}),
        "a distance that matches no code": dynamic([A, Copy(3, 1, bits="1")], three, {0: 1}),
        "a copy with no distance code": dynamic([A, Copy(3, 1, bits="0")], three, {}),
    }.items():
        await referee.bad(what, gzip)


@bench.test
async def pauses_and_stalls(tb):
    referee = Referee(tb, 0.05, 0.05)
    await referee.good("every kind of block", every_kind_of_block())
    referee.source.set_pace(1)
    referee.sink.wait_for_valid()
    await referee.good("two members", fixed(A, Copy(9, 1)).header().stored(b"bc").trailer())
    referee.sink.set_pace([0] * 150 + [1])
    await referee.good("a stored block", stored(b"ab"))
    await referee.bad("a wrong CRC32", stored(b"ab").flip(-8, 0))


@bench.test
async def reset_drops_the_file(tb):
    referee = Referee(tb, sink=0.5)
    for accepted in (2, 13, 18, 21, 27, 36):
        referee.offer("every kind of block", every_kind_of_block())
        while len(referee.source.transfers) < accepted:
            await tb.cycle()
        await tb.cycle(tb.random.randrange(8))
        await tb.cycle(rst=1, in_valid=1, in_data=0x1F, in_last=accepted % 2)
        await referee.good("a fixed block, after a reset", fixed(B, Copy(3, 1)))
    referee.offer("a long copy", fixed(A, Copy(99, 1)))
    while len(referee.sink.transfers) < 5 or not referee.sink.stalled:
        await tb.cycle()
    await tb.reset()
    await referee.bad("a copy before any byte, after a reset", fixed(Copy(3, 1)))


def ends(base, bits):
    return sorted({base, base + (1 << bits) - 1})


@bench.test
async def long_fields(tb):
    gzip = stored(bytes(range(256)) + b"!", extra=tb.random.randbytes(257))
    await Referee(tb).good("257 bytes in FEXTRA, and in a stored block", gzip)


@bench.test
async def every_length_and_distance(tb):
    """Both ends of each symbol's range. Fresh literals keep the window from repeating itself."""
    tokens, size = [*tb.random.randbytes(8)], 8
    lengths = [(n, s) for s in range(257, 286) for n in ends(LENGTH_BASE[s], LENGTH_BITS[s])]
    distances = [n for s in range(30) for n in ends(DISTANCE_BASE[s], DISTANCE_BITS[s])]
    while distances:
        length, symbol = lengths.pop(0) if lengths else (258, 285)
        distance = distances.pop(0) if distances[0] <= size + 1 else tb.random.randint(1, size)
        tokens += [tb.random.randrange(256), Copy(length, distance, symbol)]
        size += 1 + length
    gzip = fixed(*tokens, Copy(9, 1), Copy(9, 400), Copy(9, 32768))
    await Referee(tb).good("every length and distance symbol, up to 32,768 back", gzip)
