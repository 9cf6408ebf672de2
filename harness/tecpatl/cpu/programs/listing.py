"""Write a program one instruction at a time."""

import struct
from dataclasses import dataclass

from tecpatl.cpu.contract import DATA
from tecpatl.cpu.isa import Instruction, encode, signed


@dataclass(frozen=True)
class Program:
    name: str
    image: bytes
    """Memory from address 0."""


class Listing:
    def __init__(self) -> None:
        self.words: list[int] = []

    @property
    def here(self) -> int:
        return 4 * len(self.words)

    def add(self, name: str, rd: int = 0, rs1: int = 0, rs2: int = 0, immediate: int = 0) -> None:
        self.words.append(encode(Instruction(name, rd, rs1, rs2, immediate)))

    def set(self, rd: int, value: int) -> None:
        """Always two instructions, so that a caller can count."""
        self.add("lui", rd, immediate=value - signed(value, 12))
        self.add("addi", rd, rd, immediate=value)

    def end(self, name: str, data: bytes = b"") -> Program:
        """A core runs on after EBREAK or a trap, so a loop follows to keep it harmless."""
        self.add("ebreak")
        self.add("jal")
        code = struct.pack(f"<{len(self.words)}I", *self.words)
        assert len(code) <= DATA
        return Program(name, code.ljust(DATA, b"\0") + data if data else code)
