from itertools import product

from tecpatl.testbench import Bench, Model, signed

ADD, SUB, AND, OR, XOR, NOT, SHL, SHR = OPS = range(8)
LOGIC, SHIFTS = (AND, OR, XOR, NOT), (SHL, SHR)
CORNERS = [0x00, 0x01, 0x7F, 0x80, 0x81, 0xFF]


def compute(op, a, b):
    exact = [a + b, a - b, a & b, a | b, a ^ b, 255 - a, a * 2, a // 2][op]
    exact_signed = {ADD: signed(a, 8) + signed(b, 8), SUB: signed(a, 8) - signed(b, 8)}.get(op, 0)
    return {
        "result": exact % 256,
        "carry": a % 2 if op == SHR else not 0 <= exact <= 255,
        "overflow": not -128 <= exact_signed <= 127,
        "zero": exact % 256 == 0,
        "negative": exact % 256 >= 128,
    }


class Alu(Model):
    """No stimulus can avoid the flags that the terse spec leaves open, so the checks are split.

    A test compares either those flags alone, or everything else.
    """

    checks_open_flags = False

    def outputs(self, pins):
        left_open = {ADD: [], SUB: ["carry"]}.get(pins.op, ["carry", "overflow"])
        return {
            name: value if (name in left_open) == self.checks_open_flags else None
            for name, value in compute(pins.op, pins.a, pins.b).items()
        }


def raises(op, *flags):
    return lambda m, p: p.op == op and all(m.outputs(p)[flag] for flag in flags)


bench = Bench(
    __file__,
    Alu,
    covers={
        "sum carries to zero": raises(ADD, "carry", "zero"),
        "sum overflows upwards": raises(ADD, "overflow", "negative"),
        "sum overflows downwards": raises(ADD, "overflow", "carry"),
        "difference overflows upwards": raises(SUB, "overflow", "negative"),
        "equal operands": raises(SUB, "zero"),
        "left shift to zero": raises(SHL, "zero"),
    },
    open_points={
        "carry of a subtraction": lambda m, p: m.checks_open_flags and p.op == SUB,
        "flags of a logic operation": lambda m, p: m.checks_open_flags and p.op in LOGIC,
        "flags of a shift": lambda m, p: m.checks_open_flags and p.op in SHIFTS,
    },
)


async def check(tb, op, a, b, **outputs):
    await tb.cycle(op=op, a=a, b=b)
    tb.expect(**outputs)


@bench.test
async def add_carries(tb):
    await check(tb, ADD, 0x12, 0x34, result=0x46, carry=0)
    await check(tb, ADD, 0xFE, 0x01, result=0xFF, carry=0)
    await check(tb, ADD, 0xFF, 0x01, result=0x00, carry=1)
    await check(tb, ADD, 0xFF, 0xFF, result=0xFE, carry=1)


@bench.test
async def add_overflows(tb):
    await check(tb, ADD, 0x7E, 0x01, result=0x7F, overflow=0)
    await check(tb, ADD, 0x7F, 0x01, result=0x80, overflow=1)
    await check(tb, ADD, 0x81, 0xFF, result=0x80, overflow=0)
    await check(tb, ADD, 0x80, 0xFF, result=0x7F, overflow=1)


@bench.test
async def sub_overflows(tb):
    await check(tb, SUB, 0x03, 0x05, result=0xFE, overflow=0)
    await check(tb, SUB, 0x80, 0x01, result=0x7F, overflow=1)
    await check(tb, SUB, 0x7F, 0xFF, result=0x80, overflow=1)
    await check(tb, SUB, 0x00, 0x80, result=0x80, overflow=1)
    await check(tb, SUB, 0xFF, 0x80, result=0x7F, overflow=0)


@bench.test
async def logic_is_bitwise(tb):
    for a, b, results in [
        (0xF0, 0x9C, [0x90, 0xFC, 0x6C, 0x0F]),
        (0x0F, 0xC9, [0x09, 0xCF, 0xC6, 0xF0]),
    ]:
        for op, result in zip(LOGIC, results, strict=True):
            await check(tb, op, a, b, result=result)


@bench.test
async def shifts_by_one_and_fills_with_zero(tb):
    for b in [0x00, 0x03]:
        await check(tb, SHL, 0x81, b, result=0x02)
        await check(tb, SHL, 0x7E, b, result=0xFC)
        await check(tb, SHR, 0x81, b, result=0x40)
        await check(tb, SHR, 0x7E, b, result=0x3F)


@bench.test
async def zero_and_negative_describe_the_result(tb):
    await check(tb, ADD, 0x80, 0x80, zero=1, negative=0)
    await check(tb, SUB, 0x5A, 0x5A, zero=1, negative=0)
    await check(tb, SUB, 0x80, 0x01, zero=0, negative=0)
    await check(tb, NOT, 0xFF, 0x01, zero=1, negative=0)
    await check(tb, SHL, 0x80, 0x01, zero=1, negative=0)
    await check(tb, SHR, 0x01, 0x01, zero=1, negative=0)
    for bit in range(8):
        await check(tb, OR, 1 << bit, 0x00, zero=0, negative=bit == 7)


@bench.test
async def corner_operands(tb):
    for op, a, b in product(OPS, CORNERS, CORNERS):
        await tb.cycle(op=op, a=a, b=b)


@bench.test
async def sub_carry_is_borrow(tb):
    tb.model.checks_open_flags = True
    await check(tb, SUB, 0x03, 0x05, carry=1)
    await check(tb, SUB, 0x05, 0x03, carry=0)
    for a, b in product(CORNERS, CORNERS):
        await check(tb, SUB, a, b, carry=a < b)


@bench.test
async def logic_clears_flags(tb):
    tb.model.checks_open_flags = True
    for op, (a, b) in product(LOGIC, [(0x80, 0xFF), (0x7F, 0xFF), (0x7F, 0x01), (0x80, 0x01)]):
        # This sum sets both flags first, in case the design keeps them.
        await tb.cycle(op=ADD, a=0x80, b=0x80)
        await check(tb, op, a, b, carry=0, overflow=0)


@bench.test
async def shift_carry_is_the_lost_bit(tb):
    tb.model.checks_open_flags = True
    for a, left, right in [(0x80, 1, 0), (0x01, 0, 1), (0x7E, 0, 0), (0x81, 1, 1)]:
        await check(tb, SHL, a, 0x00, carry=left)
        await check(tb, SHR, a, 0x00, carry=right)


@bench.test
async def shift_clears_overflow(tb):
    tb.model.checks_open_flags = True
    for op, a in product(SHIFTS, CORNERS):
        await tb.cycle(op=ADD, a=0x80, b=0x80)
        await check(tb, op, a, a, overflow=0)


async def operations(tb, count, ops):
    """Change one input at a time, so that an output which waits for another one shows."""
    inputs = {"op": ops[0], "a": 0, "b": 0}
    for _ in range(count):
        name = tb.random.choice(list(inputs))
        inputs[name] = tb.random.choice(ops) if name == "op" else tb.random.getrandbits(8)
        await tb.cycle(**inputs)


@bench.test
async def random_stimulus(tb):
    await operations(tb, 300, [ADD, SUB, *OPS])


@bench.test
async def random_flags(tb):
    tb.model.checks_open_flags = True
    await operations(tb, 150, [SUB, SUB, *LOGIC, *SHIFTS])
