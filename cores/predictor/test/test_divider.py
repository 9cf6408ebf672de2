import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge

DIV, DIVU, REM, REMU = range(4)


async def start(dut):
    Clock(dut.clock, 10, "ns").start()
    dut.reset.value, dut.request.value, dut.taken.value = 1, 0, 0
    await ClockCycles(dut.clock, 2, FallingEdge)
    dut.reset.value = 0


async def divide(dut, op, a, b, linger=0):
    dut.op.value, dut.a.value, dut.b.value, dut.request.value = op, a % 2**32, b % 2**32, 1
    await FallingEdge(dut.clock)
    dut.a.value = dut.b.value = 0x5A5A_5A5A  # they are read in the first cycle alone
    await ClockCycles(dut.clock, 31, FallingEdge)
    assert not dut.done.value
    await ClockCycles(dut.clock, 1 + linger, FallingEdge)
    assert dut.done.value
    result = dut.result.value.to_signed()
    dut.taken.value = 1
    await FallingEdge(dut.clock)
    dut.taken.value = 0
    return result


@cocotb.test()
async def rounds_towards_zero(dut):
    await start(dut)
    for a, b, quotient, remainder in [
        (7, 2, 3, 1),
        (-7, 2, -3, -1),
        (7, -2, -3, 1),
        (-7, -2, 3, -1),
    ]:
        assert await divide(dut, DIV, a, b) == quotient
        assert await divide(dut, REM, a, b) == remainder


@cocotb.test()
async def unsigned_operands_use_all_32_bits(dut):
    await start(dut)
    assert await divide(dut, DIVU, 0xFFFF_FFFF, 0x8000_0001) == 1
    assert await divide(dut, REMU, 0xFFFF_FFFF, 0x8000_0001) == 0x7FFF_FFFE


@cocotb.test()
async def holds_its_result_until_it_is_taken(dut):
    await start(dut)
    assert await divide(dut, DIV, 100, 7, linger=5) == 14
