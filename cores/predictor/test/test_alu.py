import random

import cocotb
from cocotb.triggers import Timer

EDGES = [0, 1, 31, 32, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF]


def signed(word):
    return word - (word >> 31 << 32)


OPERATIONS = {
    (0, 0): lambda a, b: a + b,
    (0, 1): lambda a, b: a - b,
    (1, 0): lambda a, b: a << b % 32,
    (2, 0): lambda a, b: signed(a) < signed(b),
    (3, 0): lambda a, b: a < b,
    (4, 0): lambda a, b: a ^ b,
    (5, 0): lambda a, b: a >> b % 32,
    (5, 1): lambda a, b: signed(a) >> b % 32,
    (6, 0): lambda a, b: a | b,
    (7, 0): lambda a, b: a & b,
}


@cocotb.test()
async def every_operation_on_edge_and_random_values(dut):
    values = EDGES + [random.getrandbits(32) for _ in range(3)]
    for (op, alternate), operation in OPERATIONS.items():
        for a in values:
            for b in values:
                dut.op.value, dut.alternate.value, dut.a.value, dut.b.value = op, alternate, a, b
                await Timer(1, "ns")
                assert dut.result.value == operation(a, b) % 2**32, f"{op=} {a=:#x} {b=:#x}"
