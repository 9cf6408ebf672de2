"""The ports and the memory map that every core is written to."""

TOP = "core"

MEMORY_BYTES = 1 << 20
DATA = 0x2_0000
"""Most programs keep their code below this, and their data from here."""
UART = 0x1000_0000
START_MARKER = 0x1000_0100
STOP_MARKER = 0x1000_0104
DEVICES = (UART, START_MARKER, STOP_MARKER)
"""Each can only be written."""

INPUTS = {
    "clock": 1,
    "reset": 1,
    "io_imemData": 32,
    "io_imemReady": 1,
    "io_dmemRData": 32,
    "io_dmemReady": 1,
}
BUS_OUTPUTS = {
    "io_imemAddr": 32,
    "io_dmemAddr": 32,
    "io_dmemWData": 32,
    "io_dmemWEn": 4,
    "io_dmemREn": 1,
}
RVFI = {
    "valid": 1,
    "order": 64,
    "insn": 32,
    "trap": 1,
    "halt": 1,
    "intr": 1,
    "mode": 2,
    "ixl": 2,
    "rs1_addr": 5,
    "rs1_rdata": 32,
    "rs2_addr": 5,
    "rs2_rdata": 32,
    "rd_addr": 5,
    "rd_wdata": 32,
    "pc_rdata": 32,
    "pc_wdata": 32,
    "mem_addr": 32,
    "mem_rmask": 4,
    "mem_wmask": 4,
    "mem_rdata": 32,
    "mem_wdata": 32,
}
MACHINE_MODE = 3
XLEN_32 = 1


def outputs(channels: int) -> dict[str, int]:
    rvfi = {f"io_rvfi_{name}_{n}": bits for n in range(channels) for name, bits in RVFI.items()}
    return BUS_OUTPUTS | rvfi
