"""The instruction-set simulator is the truth in co-simulation, so it has a second opinion."""

import importlib

import pytest

from tecpatl.cpu import toolchain
from tecpatl.cpu.contract import MEMORY_BYTES, UART
from tecpatl.cpu.cosim import effects_of, printed
from tecpatl.cpu.isa import ENCODINGS, decode
from tecpatl.cpu.iss import execute
from tecpatl.cpu.programs import compiled, directed
from tecpatl.cpu.programs.listing import Listing
from tecpatl.cpu.programs.random_program import random_program
from tecpatl.errors import HarnessError

INT_MIN, ONES = 0x8000_0000, 0xFFFF_FFFF


@pytest.mark.parametrize(
    ("name", "a", "b", "result"),
    [
        ("div", 7, 0, ONES),
        ("div", -7, 0, ONES),
        ("divu", 7, 0, ONES),
        ("rem", -7, 0, -7),
        ("remu", 7, 0, 7),
        ("div", INT_MIN, -1, INT_MIN),
        ("rem", INT_MIN, -1, 0),
        ("div", -7, 2, -3),
        ("rem", -7, 2, -1),
        ("mulhsu", -1, -1, ONES),
        ("mulhu", -1, -1, 0xFFFF_FFFE),
    ],
)
def test_the_manuals_special_cases(name, a, b, result):
    code = Listing()
    code.set(1, a)
    code.set(2, b)
    code.add(name, 3, 1, 2)
    assert execute(code.end("case").image)[4]["rd_wdata"] == result & ONES


def test_each_trap_program_ends_in_a_trap_that_changes_nothing():
    endings = [execute(program.image)[-1] for program in directed.traps()]
    assert {(e["trap"], e["rd_addr"], e["mem_wmask"]) for e in endings} == {(1, 0, 0)}


def test_an_address_outside_the_map_does_not_wrap():
    code = Listing()
    code.set(1, MEMORY_BYTES)
    code.add("lw", 2, 1)
    with pytest.raises(HarnessError, match="leaves the memory map at pc 0x8"):
        execute(code.end("stray").image)


def test_random_programs_repeat_by_seed_and_use_every_instruction():
    assert random_program(1) == random_program(1) != random_program(2)
    words = {int(w) for seed in range(3) for w in execute(random_program(seed).image)["insn"]}
    assert {decode(word).name for word in words} == set(ENCODINGS)


@pytest.fixture
def unicorn(monkeypatch):
    monkeypatch.syspath_prepend(toolchain.packages())
    importlib.import_module("unicorn.riscv_const")
    return importlib.import_module("unicorn")


def machine_with(unicorn, program, on_device):
    machine = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
    machine.mem_map(0, MEMORY_BYTES)
    machine.mem_write(0, program.image)
    machine.mmio_map(UART, 0x1000, None, None, lambda _, *write: on_device(*write[:3]), None)
    return machine


@pytest.mark.cpu
def test_unicorn_agrees_on_every_step_and_on_memory(unicorn):
    x0 = unicorn.riscv_const.UC_RISCV_REG_X0
    programs = [directed.self_test(), directed.edge_values(), *map(random_program, range(8))]
    for program in [*programs, *compiled.riscv_tests()]:
        effects, steps = execute(program.image), []
        machine = machine_with(unicorn, program, lambda *_: None)
        written = [0, *effects["rd_addr"].tolist()]

        def before(machine, pc, *_, steps=steps, written=written):
            steps.append((pc, machine.reg_read(x0 + written[len(steps)])))

        machine.hook_add(unicorn.UC_HOOK_CODE, before)
        machine.emu_start(0, int(effects[-1]["pc_rdata"]))
        ours = zip(effects["pc_rdata"][:-1], [0, *effects["rd_wdata"]], strict=False)
        assert steps == list(ours), program.name
        memory = bytearray(program.image.ljust(MEMORY_BYTES, b"\0"))
        for store in effects[(effects["mem_wmask"] != 0) & (effects["mem_addr"] < MEMORY_BYTES)]:
            for lane in (lane for lane in range(4) if store["mem_wmask"] >> lane & 1):
                memory[store["mem_addr"] + lane] = store["mem_data"] >> 8 * lane & 0xFF
        assert machine.mem_read(0, MEMORY_BYTES) == memory, program.name


@pytest.mark.cpu
def test_unicorn_prints_the_same_coremark_report(unicorn):
    program, text = compiled.coremark(), []
    effects = effects_of(program)
    machine = machine_with(unicorn, program, lambda at, _, byte: at or text.append(chr(byte)))
    machine.emu_start(0, int(effects[-1]["pc_rdata"]))
    assert "".join(text) == printed(effects)
    assert "crcfinal      : 0xfcaf" in printed(effects)
