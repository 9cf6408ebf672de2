"""Write a program one instruction at a time."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tecpatl.cpu.contract import DATA
from tecpatl.cpu.isa import Instruction, encode, signed


@dataclass(frozen=True)
class Program:
    name: str
    image: bytes
    """Memory from address 0."""


def aligned(name: str, offset: int) -> int:
    """Rounded down to the size of a load or a store."""
    return offset & -{"b": 1, "h": 2, "w": 4}[name[1]]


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

    @contextmanager
    def loop(self, counter: int, passes: int) -> Iterator[None]:
        """`counter` holds the passes that are left, this one included."""
        self.set(counter, passes)
        top = self.here
        yield
        self.add("addi", counter, counter, immediate=-1)
        self.add("bne", 0, counter, 0, top - self.here)

    def to_bytes(self) -> bytes:
        return struct.pack(f"<{len(self.words)}I", *self.words)

    def end(self, name: str, data: bytes = b"", at: int = DATA) -> Program:
        """A core runs on after EBREAK or a trap, so a loop follows to keep it harmless."""
        self.add("ebreak")
        self.add("jal")
        code = self.to_bytes()
        assert len(code) <= at
        return Program(name, code.ljust(at, b"\0") + data if data else code)
