"""Programs for cores that issue two instructions at once, or fuse them into one.

The bus gives one word a cycle, so most pairs come from a cache. Each case runs in a short loop.
"""

from collections.abc import Iterator
from itertools import product
from random import Random

from tecpatl.cpu.contract import DATA, MEMORY_BYTES
from tecpatl.cpu.isa import ENCODINGS, names
from tecpatl.cpu.programs.directed import EDGES
from tecpatl.cpu.programs.listing import Listing, Program, aligned

_POINTER, _COUNT, _ONE, _SEEN, _A, _B, _C = 2, 3, 4, 6, 7, 8, 9
_VALUES = MEMORY_BYTES - 0x1000
_PASSES = 3
# The rd, rs1 and rs2 of the first instruction and of the second.
_CHAINED = ((_A, _B, _C), (_A, _A, _C))
_SHAPES = (
    _CHAINED,
    ((_A, _B, _C), (_B, _A, _C)),  # the first's result is needed later too
    ((_A, _B, _C), (_B, _C, _A)),
    ((_A, _B, _C), (_A, _C, _B)),  # both write one register
    ((_A, _B, _C), (_B, _B, _C)),  # the same operands, as in MULH and MUL, or DIV and REM
    ((_B, _B, _C), (_A, _B, _C)),  # they only look the same
    ((0, _B, _C), (0, 0, _C)),
    ((0, _B, _C), (_A, 0, 0)),
)


def pairs(seed: int) -> Program:
    """Every instruction before every other, in each way that they can share registers."""
    chance, code = Random(seed), _begin()
    straight = [name for name in ENCODINGS if name not in ("jalr", "fence", "ebreak")]

    def add(name: str, registers: tuple[int, int, int], immediate: int, reach: int) -> None:
        rd, rs1, rs2 = registers
        if ENCODINGS[name].kind in ("load", "store"):
            rs1, immediate = _POINTER, aligned(name, chance.randrange(-6, 0))
        elif ENCODINGS[name].kind in ("branch", "jump"):
            immediate = reach
        code.add(name, rd, rs1, rs2, immediate)

    for first, second in product(straight, straight):
        with code.loop(_COUNT, _PASSES):
            for shape in (*_SHAPES, None):
                for register in (_B, _C):
                    code.add("lw", register, _POINTER, immediate=chance.randrange(0, 2048, 4))
                # After a jump to an even word, the first is not paired with the one before it.
                start = code.here + 16 & ~7
                if shape is None:  # the last pass jumps into the middle of the pair
                    code.add("beq", 0, _COUNT, _ONE, start + 4 - code.here)
                code.add("jal", immediate=start - code.here)
                code.words += [0] * ((start - code.here) // 4)
                immediate = _immediate(chance)
                add(first, (shape or _CHAINED)[0], immediate, chance.choice([4, 8]))
                immediate = chance.choice([immediate, _immediate(chance)])
                add(second, (shape or _CHAINED)[1], immediate, chance.choice([4, 8]))
                code.add("xor", _SEEN, _A, _B)
    _addresses_just_made(code, chance)
    values = (chance.choice([*EDGES, *chance.choices(range(1 << 32), k=32)]) for _ in range(1024))
    return code.end("pairs", b"".join(value.to_bytes(4, "little") for value in values), _VALUES)


def _begin() -> Listing:
    code = Listing()
    for register, value in {_POINTER: _VALUES + 16, _ONE: 1, _SEEN: 0, _A: 0, _B: 0}.items():
        code.set(register, value)
    return code


def _immediate(chance: Random) -> int:
    """Often one of a compiler's idioms, such as a shift by 16 each way."""
    return chance.choice([chance.choice([0, 1, 2, 3, 16, 24, 31, -1]), chance.getrandbits(32)])


def _addresses_just_made(code: Listing, chance: Random) -> None:
    """An access or a JALR, straight after each kind of instruction that can give its address."""
    makers = ("lui", "auipc", "addi", "add", "lw")
    for maker, user, rd, padding in product(
        makers, [*names("load", "store"), "jalr"], (_A, _B, 0), range(2)
    ):
        with code.loop(_COUNT, _PASSES):
            for _ in range(padding):
                code.add("addi")
            here = code.here + 16
            target = here + 12 if user == "jalr" else _VALUES + chance.randrange(0, 0x700, 4)
            upper = target - here * (maker == "auipc") + 0x800 & ~0xFFF
            made = {"lui": upper, "auipc": here + upper}.get(maker, target - 8)
            code.set(_B, made - (maker in ("addi", "add")))
            code.add("sw", 0, _POINTER, _B, -12)
            code.add("addi", _A, immediate=-1)
            operands = {"addi": (_B, 0, 1), "add": (_B, _ONE, 0), "lw": (_POINTER, 0, -12)}
            code.add(maker, _A, *operands.get(maker, (0, 0, upper)))
            code.add(user, rd, _A, _A, target - made)
            code.add("addi", _SEEN, _SEEN, immediate=1)
            code.add("xor", _SEEN, _A, _B)


def late_traps() -> Iterator[Program]:
    """An instruction that traps only on a loop's last pass, as the first or second of a pair."""
    for name, padding in product(("lw", "sh", "jalr", "bne", "illegal"), range(2)):
        code = _begin()
        with code.loop(_COUNT, 8):
            code.add("sltiu", _C, _COUNT, immediate=2)
            code.add("slli", _C, _C, immediate=name == "jalr")
            code.set(_A, code.here + 20 + 4 * padding if name == "jalr" else DATA)
            code.add("add", _A, _A, _C)
            for _ in range(1 + padding):
                code.add("addi", _SEEN, _ONE, immediate=1)
            if name == "illegal":
                code.add("beq", 0, _C, 0, 8)
                code.words.append(0x4021_41B3)
            elif name == "bne":
                code.add(name, 0, _C, 0, 6)
            else:
                code.add(name, _B, _A, _ONE)
            code.add("addi", _SEEN, _ONE, immediate=2)
        yield code.end(f"late-trap-{name}-{padding}")
