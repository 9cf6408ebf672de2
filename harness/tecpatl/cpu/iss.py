"""The instruction-set simulator: what each instruction of a program must do."""

import operator
from array import array
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tecpatl.cpu.contract import DEVICES, MEMORY_BYTES
from tecpatl.cpu.isa import ENCODINGS, decode, signed
from tecpatl.errors import HarnessError

WORD = 0xFFFF_FFFF
MOST_INSTRUCTIONS = 10_000_000


class Effect(NamedTuple):
    """One retired instruction. The names are RVFI's."""

    insn: int
    pc_rdata: int
    pc_wdata: int = 0
    trap: int = 0
    rs1_addr: int = 0
    rs2_addr: int = 0
    rd_addr: int = 0
    rd_wdata: int = 0
    mem_addr: int = 0
    mem_rmask: int = 0
    mem_wmask: int = 0
    mem_data: int = 0
    """The whole word that a load read, or a store's bytes in their lanes."""


EFFECTS = np.dtype([(name, "u4") for name in Effect._fields])
Effects = NDArray[np.void]


def _quotient(a: int, b: int) -> int:
    """Towards zero, where Python's rounds down."""
    return -1 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "xor": operator.xor,
    "or": operator.or_,
    "and": operator.and_,
    "sll": lambda a, b: a << (b & 31),
    "srl": lambda a, b: a >> (b & 31),
    "sra": lambda a, b: signed(a) >> (b & 31),
    "slt": lambda a, b: signed(a) < signed(b),
    "sltu": operator.lt,
    "mul": operator.mul,
    "mulh": lambda a, b: signed(a) * signed(b) >> 32,
    "mulhsu": lambda a, b: signed(a) * b >> 32,
    "mulhu": lambda a, b: a * b >> 32,
    "div": lambda a, b: _quotient(signed(a), signed(b)),
    "divu": _quotient,
    "rem": lambda a, b: signed(a) - _quotient(signed(a), signed(b)) * signed(b),
    "remu": lambda a, b: a - _quotient(a, b) * b,
    "beq": operator.eq,
    "bne": operator.ne,
    "blt": lambda a, b: signed(a) < signed(b),
    "bge": lambda a, b: signed(a) >= signed(b),
    "bltu": operator.lt,
    "bgeu": operator.ge,
}
_BYTES = {"b": 1, "h": 2, "w": 4}


class Machine:
    """Code and data are separate copies of the image, as a core's two buses see them."""

    def __init__(self, image: bytes) -> None:
        self.pc = 0
        self.registers = [0] * 32
        self.code = array("I", image.ljust(MEMORY_BYTES, b"\0"))
        self.data = array("I", self.code)

    def step(self) -> Effect:
        """An instruction that traps changes nothing."""
        pc, word = self.pc, self.code[self.pc >> 2]
        if (instruction := decode(word)) is None:
            return Effect(word, pc, trap=1)
        name, rd, rs1, rs2, immediate = instruction
        encoding = ENCODINGS[name]
        a, b = self.registers[rs1], self.registers[rs2]
        result, next_pc, access = 0, pc + 4, (0, 0, 0, 0)
        match encoding.kind:
            case "alu" if encoding.layout != "R":
                result = _OPERATIONS[name.replace("i", "")](a, immediate & WORD)
            case "alu" | "multiply" | "divide":
                result = _OPERATIONS[name](a, b)
            case "branch":
                next_pc = pc + immediate if _OPERATIONS[name](a, b) else next_pc
            case "load" | "store":
                address, size = a + immediate & WORD, _BYTES[name[1]]
                if address % size:
                    return Effect(word, pc, trap=1)
                if encoding.kind == "store":
                    access = self._store(address, size, b)
                else:
                    access = self._load(address, size)
                    value = access[3] >> 8 * (address & 3) & (1 << 8 * size) - 1
                    result = value if name.endswith("u") else signed(value, 8 * size)
            case "jump":
                result, next_pc = next_pc, pc + immediate if name == "jal" else a + immediate & ~1
            case "upper":
                result = immediate if name == "lui" else pc + immediate
        if next_pc & 3:
            return Effect(word, pc, trap=1)
        self.registers[rd] = result = result & WORD if rd else 0
        self.pc = next_pc & WORD
        return Effect(word, pc, self.pc, 0, rs1, rs2, rd, result, *access)

    def _load(self, address: int, size: int) -> tuple[int, int, int, int]:
        return address & ~3, (1 << size) - 1 << (address & 3), 0, self.data[address >> 2]

    def _store(self, address: int, size: int, value: int) -> tuple[int, int, int, int]:
        bits = (1 << 8 * size) - 1 << 8 * (address & 3)
        placed = value << 8 * (address & 3) & bits
        if address not in DEVICES:
            self.data[address >> 2] = self.data[address >> 2] & ~bits | placed
        return address & ~3, 0, (1 << size) - 1 << (address & 3), placed


def execute(image: bytes) -> Effects:
    """Up to and including the first EBREAK or trap."""
    machine, effects, ebreak = Machine(image), array("I"), ENCODINGS["ebreak"].match
    try:
        for _ in range(MOST_INSTRUCTIONS):
            effects.extend(effect := machine.step())
            if effect.trap or effect.insn == ebreak:
                return np.frombuffer(effects, EFFECTS)
    except IndexError:
        raise HarnessError(f"A program leaves the memory map at pc {machine.pc:#x}.") from None
    raise HarnessError(f"A program does not end within {MOST_INSTRUCTIONS:,} instructions.")
