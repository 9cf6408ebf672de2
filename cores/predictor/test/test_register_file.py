import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, Timer


def write(enable, rd, value):
    return enable << 37 | rd << 32 | value


async def read(dut, rs1, rs2):
    dut.rs1.value, dut.rs2.value = rs1, rs2
    await Timer(1, "ns")
    return dut.rs1_value.value, dut.rs2_value.value


@cocotb.test()
async def each_register_keeps_its_own_value(dut):
    Clock(dut.clock, 10, "ns").start()
    for rd in range(1, 32):
        await FallingEdge(dut.clock)
        dut.write.value = write(1, rd, 0x0101_0101 * rd)
    await FallingEdge(dut.clock)
    dut.write.value = write(0, 7, 0xDEAD)
    for rs in range(1, 32):
        assert await read(dut, rs, 32 - rs) == (0x0101_0101 * rs, 0x0101_0101 * (32 - rs))


@cocotb.test()
async def a_read_sees_the_write_of_its_own_cycle(dut):
    dut.write.value = write(1, 9, 0xCAFE)
    assert await read(dut, 9, 9) == (0xCAFE, 0xCAFE)
