"""Seeded random programs, dense in hazards, that always end."""

from random import Random

from tecpatl.cpu.contract import DATA, MEMORY_BYTES
from tecpatl.cpu.isa import Instruction, encode, names
from tecpatl.cpu.programs.directed import EDGES
from tecpatl.cpu.programs.listing import Listing, Program, aligned

_SECTIONS = 60
# Addresses that differ in one bit, which a core that drops that bit would confuse.
_PAGES = (DATA + 0x800, *(0xF_F800 ^ 1 << bit for bit in range(12, 20)), 0xF_F800)


def random_program(seed: int) -> Program:
    return _Writer(seed).program()


class _Writer:
    def __init__(self, seed: int) -> None:
        self._name, self._chance, self._code = f"random-{seed}", Random(seed), Listing()
        # Three registers have a job, and no random instruction writes them.
        self._pointer, self._counter, *others = self._chance.sample(range(2, 32), 30)
        self._link, self._free = 1, [0, *others]
        self._busy = self._free

    def program(self) -> Program:
        chance, code = self._chance, self._code
        for register in range(1, 32):
            code.set(register, self._value())
        for _ in range(_SECTIONS):
            # Few registers, so that most instructions depend on a recent one.
            self._busy = chance.sample(self._free, 4)
            code.set(self._pointer, chance.choice(_PAGES))
            chance.choice([self._run, self._loop, self._calls])()
            for register in self._busy:
                code.add("sw", 0, self._pointer, register, 4 * chance.randrange(-8, 8))
        return code.end(self._name, chance.randbytes(MEMORY_BYTES - DATA))

    def _value(self) -> int:
        chance = self._chance
        return chance.choice([chance.choice(EDGES), chance.getrandbits(chance.randint(1, 32))])

    def _run(self) -> None:
        steps = [self._arithmetic, self._access, self._constant, self._skip, self._chase]
        for step in self._chance.choices(steps, [10, 6, 2, 4, 1], k=self._chance.randint(1, 24)):
            step()

    def _loop(self) -> None:
        code = self._code
        code.add("addi", self._counter, immediate=self._chance.randint(1, 9))
        top = code.here
        self._run()
        code.add("addi", self._counter, self._counter, immediate=-1)
        code.add("bne", 0, self._counter, 0, top - code.here)

    def _calls(self) -> None:
        """One function from several places, so that its return has several targets."""
        code, over = self._code, self._code.here
        code.add("jal")
        self._run()
        code.add("jalr", 0, self._link, immediate=self._chance.randrange(2))  # bit 0 is dropped
        code.words[over // 4] = encode(Instruction("jal", immediate=code.here - over))
        for _ in range(3):
            if self._chance.randrange(2):
                code.add("jal", self._link, immediate=over + 4 - code.here)
            else:
                code.add("auipc", self._link)
                code.add("jalr", self._link, self._link, immediate=over + 8 - code.here)
            self._arithmetic()

    def _arithmetic(self) -> None:
        chance = self._chance
        (kind,) = chance.choices(["alu", "upper", "multiply", "divide"], [16, 1, 3, 1])
        name = chance.choice(names(kind)) if chance.randrange(50) else "fence"
        rd, rs1, rs2 = chance.choices(self._busy, k=3)
        self._code.add(name, rd, rs1, rs2, self._value())

    def _access(self) -> None:
        chance = self._chance
        name = chance.choice(names("load", "store"))
        offset = chance.choice([chance.randrange(-8, 8), chance.randrange(-2048, 2048)])
        rd, rs2 = chance.choices(self._busy, k=2)
        self._code.add(name, rd, self._pointer, rs2, aligned(name, offset))

    def _constant(self) -> None:
        self._code.set(self._chance.choice(self._busy), self._value())

    def _skip(self) -> None:
        chance, count = self._chance, self._chance.randrange(4)
        name = chance.choice([*names("branch"), "jal"])
        rd, rs1, rs2 = chance.choices(self._busy, k=3)
        self._code.add(name, rd, rs1, rs2, 4 + 4 * count)
        for step in chance.choices([self._arithmetic, self._access], k=count):
            step()

    def _chase(self) -> None:
        """An access whose address has only just been loaded."""
        self._code.add("sw", 0, self._pointer, self._pointer)
        self._code.add("lw", self._pointer, self._pointer)
        self._access()
