"""How RV32IM instructions are encoded."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple


@dataclass(frozen=True)
class Encoding:
    name: str
    kind: str
    layout: str
    """The manual's R, I, S, B, U or J; H for a shift by an immediate; N for no operands."""
    match: int
    mask: int


def _family(kind: str, layout: str, opcode: int, names: str, funct7: int = 0) -> list[Encoding]:
    """`names` is in the order of funct3, with a dash for a gap."""
    mask = {"R": 0xFE00_707F, "H": 0xFE00_707F, "U": 0x7F, "J": 0x7F}.get(layout, 0x707F)
    return [
        Encoding(name, kind, layout, funct7 << 25 | funct3 << 12 | opcode, mask)
        for funct3, name in enumerate(names.split())
        if name != "-"
    ]


ENCODINGS = {
    encoding.name: encoding
    for encoding in [
        *_family("upper", "U", 0x37, "lui"),
        *_family("upper", "U", 0x17, "auipc"),
        *_family("jump", "J", 0x6F, "jal"),
        *_family("jump", "I", 0x67, "jalr"),
        *_family("branch", "B", 0x63, "beq bne - - blt bge bltu bgeu"),
        *_family("load", "I", 0x03, "lb lh lw - lbu lhu"),
        *_family("store", "S", 0x23, "sb sh sw"),
        *_family("alu", "I", 0x13, "addi - slti sltiu xori - ori andi"),
        *_family("alu", "H", 0x13, "- slli - - - srli"),
        *_family("alu", "H", 0x13, "- - - - - srai", 0x20),
        *_family("alu", "R", 0x33, "add sll slt sltu xor srl or and"),
        *_family("alu", "R", 0x33, "sub - - - - sra", 0x20),
        *_family("multiply", "R", 0x33, "mul mulh mulhsu mulhu", 0x01),
        *_family("divide", "R", 0x33, "- - - - div divu rem remu", 0x01),
        *_family("system", "N", 0x0F, "fence"),
        Encoding("ebreak", "system", "N", 0x0010_0073, 0xFFFF_FFFF),
    ]
}

# Each piece of an immediate: its lowest bit there, its lowest bit in the word, and its width.
_IMMEDIATES = {
    "I": [(0, 20, 12)],
    "H": [(0, 20, 5)],
    "S": [(0, 7, 5), (5, 25, 7)],
    "B": [(1, 8, 4), (5, 25, 6), (11, 7, 1), (12, 31, 1)],
    "U": [(12, 12, 20)],
    "J": [(1, 21, 10), (11, 20, 1), (12, 12, 8), (20, 31, 1)],
}
_HAS_RD, _HAS_RS1, _HAS_RS2 = "RIHUJ", "RIHSB", "RSB"


class Instruction(NamedTuple):
    """A register that the instruction does not have is 0."""

    name: str
    rd: int = 0
    rs1: int = 0
    rs2: int = 0
    immediate: int = 0

    def __str__(self) -> str:
        name, rd, rs1, rs2, immediate = self
        encoding = ENCODINGS[name]
        if encoding.kind in ("load", "store") or name == "jalr":
            return f"{name} x{rd or rs2}, {immediate}(x{rs1})"
        operands = {
            "R": f"x{rd}, x{rs1}, x{rs2}",
            "B": f"x{rs1}, x{rs2}, {immediate:+}",
            "U": f"x{rd}, {immediate >> 12 & 0xF_FFFF:#x}",
            "J": f"x{rd}, {immediate:+}",
            "N": "",
        }
        return f"{name} {operands.get(encoding.layout, f'x{rd}, x{rs1}, {immediate}')}".strip()


def names(*kinds: str) -> list[str]:
    return [name for name, encoding in ENCODINGS.items() if encoding.kind in kinds]


def signed(value: int, bits: int = 32) -> int:
    return (value & (1 << bits) - 1) - ((value >> bits - 1 & 1) << bits)


def encode(instruction: Instruction) -> int:
    """Operands that the instruction does not have are ignored."""
    name, rd, rs1, rs2, immediate = instruction
    word, layout = ENCODINGS[name].match, ENCODINGS[name].layout
    word |= (layout in _HAS_RD) * rd << 7
    word |= (layout in _HAS_RS1) * rs1 << 15
    word |= (layout in _HAS_RS2) * rs2 << 20
    for low, place, width in _IMMEDIATES.get(layout, []):
        word |= (immediate >> low & (1 << width) - 1) << place
    return word


@lru_cache(maxsize=1 << 16)
def decode(word: int) -> Instruction | None:
    """None for a word that is illegal here, as ECALL, MRET and the CSR instructions are."""
    encoding = next((e for e in ENCODINGS.values() if word & e.mask == e.match), None)
    if encoding is None:
        return None
    layout, immediate = encoding.layout, 0
    for low, place, width in _IMMEDIATES.get(layout, []):
        immediate |= (word >> place & (1 << width) - 1) << low
        if place + width == 32:
            immediate = signed(immediate, low + width)
    return Instruction(
        encoding.name,
        (layout in _HAS_RD) * (word >> 7 & 31),
        (layout in _HAS_RS1) * (word >> 15 & 31),
        (layout in _HAS_RS2) * (word >> 20 & 31),
        immediate,
    )
