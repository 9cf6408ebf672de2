"""The programs that aim at better cores do what they are there for, whatever the seed."""

from itertools import pairwise, product

import pytest

from tecpatl.cpu.contract import DEVICES, MEMORY_BYTES
from tecpatl.cpu.isa import decode, names
from tecpatl.cpu.iss import execute
from tecpatl.cpu.programs import addresses, pairs, schedule

SEEDS = pytest.mark.parametrize("seed", [1, 2**31 - 1])


def steps(values):
    return {a ^ b for a, b in pairwise(values.tolist())}


@SEEDS
def test_code_runs_at_addresses_that_differ_in_each_bit(seed):
    fetched = execute(addresses.code_addresses(seed).image)["pc_rdata"]
    assert steps(fetched >> 6) >= {*(1 << bit for bit in range(14)), *range(64, 1 << 14, 64)}
    assert fetched.max() < MEMORY_BYTES - 1024


@SEEDS
def test_data_is_loaded_at_addresses_that_differ_in_each_bit(seed):
    effects = execute(addresses.data_addresses(seed).image)
    loaded = effects["mem_addr"][effects["mem_rmask"] != 0]
    assert steps(loaded) >= {*(1 << bit for bit in range(2, 20)), *range(4096, 1 << 20, 4096)}
    assert {*effects["mem_addr"]} >= {*DEVICES, *(device % MEMORY_BYTES for device in DEVICES)}


def test_after_a_reset_the_same_addresses_hold_other_words():
    before, after = (execute(each.image) for each in addresses.before_and_after_reset(0, 64))
    for place, word in (("pc_rdata", "insn"), ("mem_addr", "mem_data")):
        old, new = (dict(zip(run[place], run[word], strict=True)) for run in (before, after))
        assert old.keys() == new.keys() and sum(old[at] != new[at] for at in old) >= 64


def test_a_late_trap_comes_at_an_instruction_that_was_fetched_before():
    for program in pairs.late_traps():
        effects = execute(program.image)
        assert effects["trap"][-1] and (effects["pc_rdata"] == effects["pc_rdata"][-2]).sum() == 8


@pytest.mark.thorough
def test_each_instruction_runs_straight_after_each_other():
    words = execute(pairs.pairs(1).image)["insn"].tolist()
    seen = {(decode(a).name, decode(b).name) for a, b in {*pairwise(words)}}
    plain = names("alu", "upper", "load", "store", "multiply", "divide")
    assert seen >= {*product(plain, [*plain, "jal", *names("branch")])}


@pytest.mark.thorough
def test_a_second_reset_always_follows_another_program():
    resets = [run for run in schedule.runs(1, ()) if run.start.earlier]
    assert len(resets) > 50 and all(run.start.earlier.image != run.program.image for run in resets)
