"""Programs that go through a list of cases: hazards, edge values and traps."""

from collections.abc import Callable, Iterator
from itertools import product

from tecpatl.cpu.contract import DATA
from tecpatl.cpu.isa import Instruction, encode, names
from tecpatl.cpu.programs.listing import Listing, Program, aligned

EDGES = (
    *(0, 1, 2, 3, 7, 0xFFFF, 0x1_0000, 0x5555_5555, 0x7FFF_FFFF),
    *(0x8000_0000, 0x8000_0001, 0xAAAA_AAAA, 0xFFFF_0000, 0xFFFF_FFF9, 0xFFFF_FFFE, 0xFFFF_FFFF),
)

_BASE, _OTHER, _RESULT, _ONE = 1, 2, 3, 4
_PATTERN = bytes(range(0x79, 0x89))
Writer = Callable[[Listing, int], None]


def _jump_over(code: Listing, name: str, rd: int = 0, rs1: int = 0, rs2: int = 0) -> None:
    """What is skipped would show, on the bus and in a register."""
    code.add(name, rd, rs1, rs2, 12)
    code.add("sw", 0, _BASE, _OTHER, 32)
    code.add("addi", _OTHER, _OTHER, immediate=1)


# Each writes the register that it is given, or reads it.
_PRODUCERS: list[Writer] = [
    lambda code, rd: code.add("addi", rd, _OTHER, immediate=-77),
    lambda code, rd: code.add("lui", rd, immediate=0x8765_4000),
    lambda code, rd: code.add("lw", rd, _BASE, immediate=4),
    lambda code, rd: code.add("lb", rd, _BASE, immediate=9),
    lambda code, rd: code.add("mul", rd, _OTHER, _OTHER),
    lambda code, rd: code.add("div", rd, _OTHER, _BASE),
    lambda code, rd: _jump_over(code, "jal", rd),
]
_CONSUMERS: list[Writer] = [
    lambda code, rs: code.add("sub", _RESULT, rs, _OTHER),
    lambda code, rs: code.add("sub", _RESULT, _OTHER, rs),
    lambda code, rs: code.add("mulh", _RESULT, rs, rs),
    lambda code, rs: code.add("remu", _RESULT, _OTHER, rs),
    lambda code, rs: code.add("sw", 0, _BASE, rs, 16),
    lambda code, rs: _jump_over(code, "bne", 0, rs, _ONE),
    lambda code, rs: _jump_over(code, "beq", 0, _ONE, rs),
]


def _begin() -> Listing:
    code = Listing()
    for register, value in {_BASE: DATA, _OTHER: 0x1357_9BDF, _RESULT: 0, _ONE: 1}.items():
        code.set(register, value)
    return code


def self_test() -> Program:
    """Every size and offset of access. Then each producer, into each consumer, at each distance."""
    code = _begin()
    for name, offset in product(names("load", "store"), range(12)):
        if aligned(name, offset) == offset:
            code.add(name, _RESULT, _BASE, _OTHER, offset + (64 if name[0] == "s" else 0))
            code.add("sw", 0, _BASE, _RESULT, 20)
    for register, producer, consumer, distance in product((5, 0), _PRODUCERS, _CONSUMERS, range(4)):
        code.add("addi", register, immediate=1)  # the value that a missed hazard would read
        producer(code, register)
        for _ in range(distance):
            code.add("addi")
        consumer(code, register)
        code.add("sw", 0, _BASE, _RESULT, 20)
    return code.end("self-test", _PATTERN)


def edge_values() -> Program:
    """Every multiply and divide, on every pair of EDGES."""
    code = _begin()
    for a, b in product(EDGES, EDGES):
        code.set(5, a)
        code.set(6, b)
        for name in names("multiply", "divide"):
            code.add(name, _RESULT, 5, 6)
            code.add("sw", 0, _BASE, _RESULT)
    return code.end("edge-values")


def traps() -> Iterator[Program]:
    """One program each, since the contract does not say what follows a trap."""
    words = {
        "zeros": 0,
        "ones": 0xFFFF_FFFF,
        "compressed": 0x0000_0185,
        "ecall": 0x0000_0073,
        "mret": 0x3020_0073,
        "csrrs": 0xC000_21F3,
        "ld": 0x0000_B183,
        "sd": 0x0020_B023,
        "slli-by-32": 0x0201_1193,
        "bad-funct7": 0x4021_41B3,
        "bad-branch": 0x0000_2463,
        "bad-jalr": 0x0000_11E7,
    }
    sizes = {"lh": 2, "lhu": 2, "lw": 4, "sh": 2, "sw": 4}
    accesses = [(name, n) for name, size in sizes.items() for n in range(4) if n % size]
    for name, offset in [*accesses, ("jal", 6), ("jalr", 2), ("bne", 6)]:
        misaligned = Instruction(name, _RESULT, _BASE, _OTHER, offset)
        words[f"misaligned-{name}-{offset}"] = encode(misaligned)
    for name, word in words.items():
        code = _begin()
        for offset in (16, 20, 24):  # still on their way to the bus when the trap is found
            code.add("sw", 0, _BASE, _OTHER, offset)
        code.words.append(word)
        yield code.end(f"trap-{name}", _PATTERN)
