"""Programs for whatever a core remembers by address: caches, predictors and store buffers."""

import struct
from itertools import combinations, pairwise
from random import Random

from tecpatl.cpu.contract import DATA, DEVICES, MEMORY_BYTES, UART
from tecpatl.cpu.isa import names
from tecpatl.cpu.programs.listing import Listing, Program, aligned

_RA, _COUNT, _NEXT, _DIFFERENCE, _HOME, _HUB, _ROUND, _BY_RETURN, _A, _B = 1, *range(6, 15)
_SCRATCH = (20, 21, 22)
_BLOCK_BITS = 6
_TABLE = 0x800


def differences(lowest_bit: int) -> list[int]:
    """Each bit of an address, each two, and every set of those that number a page of 4 KiB.

    One bit finds a tag that is too short. The others find one that is folded, or hashed.
    The single bits come again at the end, for a cache that is slow to warm.
    """
    bits = [1 << bit for bit in range(lowest_bit, MEMORY_BYTES.bit_length() - 1)]
    pages = range(0x1000, MEMORY_BYTES, 0x1000)
    return [*dict.fromkeys([*bits, *map(sum, combinations(bits, 2)), *pages]), *bits]


def code_addresses(seed: int) -> Program:
    """Jump to and fro between one block of code and another, at each of the differences."""
    chance, code = Random(seed), Listing()
    # No block then falls on the loop below, on its table, or in the last KiB of memory.
    page = sum(1 << bit for bit in chance.sample(range(12, 20), 4))
    hub = page + chance.randrange(0x400, _TABLE, 1 << _BLOCK_BITS)
    table = differences(_BLOCK_BITS)
    for register in _SCRATCH:
        code.set(register, chance.getrandbits(32))
    code.set(_HUB, hub + 4)
    code.set(_A, _TABLE)
    with code.loop(_B, len(table)):
        code.add("lw", _DIFFERENCE, _A)
        code.add("addi", _A, _A, immediate=4)
        # One JALR goes twice to the hub, twice to the other block, and twice starts a rally.
        with code.loop(_ROUND, 6):
            code.add("addi", _NEXT, _ROUND, immediate=-3)
            code.add("sltiu", _NEXT, _NEXT, immediate=2)
            code.add("mul", _NEXT, _NEXT, _DIFFERENCE)
            code.add("xor", _NEXT, _NEXT, _HUB)
            code.add("sltiu", _COUNT, _ROUND, immediate=3)
            code.add("slli", _COUNT, _COUNT, immediate=2)
            code.add("andi", _BY_RETURN, _ROUND, immediate=1)
            code.add("jalr", _HOME, _NEXT)
    program = code.end("code-addresses", struct.pack(f"<{len(table)}I", *table), _TABLE)
    image = bytearray(program.image.ljust(MEMORY_BYTES, b"\0"))
    for address in (hub, *(hub ^ difference for difference in table)):
        image[address : address + (1 << _BLOCK_BITS)] = _block(chance)
    return Program(program.name, bytes(image))


def _block(chance: Random) -> bytes:
    """Entered at its second word. It goes home, or on to its twin by a jump or a false return."""
    code = Listing()
    code.add("jal", _RA, immediate=56)
    for left in range(7, 0, -1):
        name = chance.choice(names("branch") + ["jal"] * 2 + ["addi", "xori", "lui", "auipc"] * 6)
        skip = 4 * chance.randint(1, min(left, 3))
        immediate = skip if name in (*names("branch"), "jal") else chance.getrandbits(32)
        rd, rs1, rs2 = chance.choices(_SCRATCH, k=3)
        code.add(name, rd, rs1, rs2, immediate)
    code.add("addi", _COUNT, _COUNT, immediate=-1)
    code.add("bge", 0, _COUNT, 0, 8)
    code.add("jalr", 0, _HOME)
    code.add("xor", _NEXT, _NEXT, _DIFFERENCE)
    code.add("bne", 0, _BY_RETURN, 0, -code.here)
    code.add("jalr", 0, _NEXT)
    code.add("xor", _RA, _RA, _DIFFERENCE)
    code.add("jalr", 0, _RA)
    return code.to_bytes()


def data_addresses(seed: int) -> Program:
    """Load and store in turn at one address and at another, at each of the differences."""
    chance, code = Random(seed), Listing()
    value, loaded, _ = _SCRATCH

    def load(*pointers: int) -> None:
        for pointer in pointers:
            code.add("lw", loaded, pointer)

    def store(name: str, pointer: int) -> None:
        code.add("addi", value, value, immediate=chance.getrandbits(12) | 1)
        code.add(name, 0, pointer, value)

    hub = chance.randrange(DATA, MEMORY_BYTES, 4)
    code.set(value, chance.getrandbits(32))
    code.set(_A, hub)
    for difference in differences(2):
        code.set(_B, hub ^ difference)
        load(_A, _B, _A)
        store("sw", _A)
        load(_B, _A, _B)
        store(chance.choice(names("store")), _B)
        load(_A, _B)
    for device in DEVICES * 3:
        code.set(_A, device)
        code.set(_B, device % MEMORY_BYTES)
        load(_B)
        store("sb" if device == UART else "sw", _A)
        load(_B)
    # Code and data are separate copies, so this store changes only what the load gives.
    with code.loop(_COUNT, 4):
        code.add("auipc", _A)
        store("sw", _A)
        load(_A)
    return code.end("data-addresses", chance.randbytes(MEMORY_BYTES - DATA))


def bursts(seed: int) -> Program:
    """Runs of stores and of loads, of every size, on a few words that share a cache's lines."""
    chance, code = Random(seed), Listing()
    pointers = range(2, 12)
    for pointer, page in zip(pointers, chance.sample(range(2, 16), len(pointers)), strict=True):
        code.set(pointer, page << 16 | 0x800)
    values = range(12, 32)
    for register in values:
        code.set(register, chance.getrandbits(32))
    for _ in range(150):
        busy = chance.sample(pointers, chance.choice([1, 2, 3, 5, 9]))
        reach = chance.choice([2, 8, 64])
        for kinds in (["store"], ["load"], ["load", "store"]):
            for name in chance.choices(names(*kinds), k=chance.choice([1, 2, 3, 5, 9, 17, 40])):
                offset = aligned(name, chance.randrange(-reach, reach))
                code.add(name, values[0], chance.choice(busy), chance.choice(values), offset)
    return code.end("bursts", chance.randbytes(MEMORY_BYTES - DATA))


def calls(seed: int) -> Program:
    """Recursion past the depth of any return stack, from two places, by both link registers."""
    chance, code = Random(seed), Listing()
    stack, depth, turns, turn = 2, _COUNT, _A, _B
    code.set(stack, DATA + 0x8000)
    for link in (_RA, 5):
        code.add("jal", immediate=4 * 17)
        function = code.here
        code.add("beq", 0, depth, 0, 4 * 15)
        code.add("addi", stack, stack, immediate=-4)
        code.add("sw", 0, stack, link)
        code.add("addi", depth, depth, immediate=-1)
        code.add("srl", turn, turns, depth)
        code.add("andi", turn, turn, immediate=1)
        code.add("beq", 0, turn, 0, 16)
        code.add("jal", link, immediate=function - code.here)
        code.add("addi", turns, turns, immediate=3)
        code.add("jal", immediate=16)
        code.add("auipc", link)
        code.add("jalr", link, link, immediate=function + 4 - code.here)
        code.add("xori", turns, turns, immediate=5)
        code.add("lw", link, stack)
        code.add("addi", stack, stack, immediate=4)
        code.add("jalr", 0, link)
        for levels in (*range(20), 31, 32, 33, 63, 64, 65, 300, 2):
            code.set(turns, chance.getrandbits(32))
            code.set(depth, levels)
            code.add("jal", link, immediate=function - code.here)
    return code.end("calls")


def before_and_after_reset(seed: int, words: int) -> tuple[Program, Program]:
    """Other code and other data, at the same addresses.

    The second walks them backwards, so it meets what the first left before it displaces any.
    """
    chance = Random(seed)

    def walk(name: str, step: int) -> Program:
        code, blocks = Listing(), words // 8
        order = [0, *range(1, blocks)[::step], blocks]
        following = dict(pairwise(order))
        for block in range(blocks):
            for _ in range(7):
                code.add("lui", chance.choice(_SCRATCH), immediate=chance.getrandbits(32))
            code.add("jal", immediate=32 * following[block] - code.here)
        code.set(_A, DATA if step > 0 else DATA + 4 * (words - 1))
        with code.loop(_COUNT, blocks):
            for word in range(8):
                code.add("lw", _B, _A, immediate=4 * step * word)
            code.add("addi", _A, _A, immediate=32 * step)
        return code.end(f"{name}-{words}", chance.randbytes(4 * words))

    return walk("before-reset", 1), walk("after-reset", -1)
