"""Co-simulation's comparison, on recordings that are made up here."""

from dataclasses import replace

import numpy as np
import pytest

from tecpatl.cpu import contract, coremark
from tecpatl.cpu.compare import first_difference, listing
from tecpatl.cpu.iss import execute
from tecpatl.cpu.profile import breakdown
from tecpatl.cpu.programs.listing import Listing
from tecpatl.cpu.simulator import RETIRED, STORES, Recording
from tecpatl.gates.result import Status

STORE, LOAD, ADD = 3, 4, 5


def effects():
    code = Listing()
    code.set(1, contract.DATA)
    code.add("addi", 2, immediate=0x5A)
    code.add("sb", 0, 1, 2, 1)
    code.add("lbu", 3, 1, immediate=1)
    code.add("add", 4, 2, 3)
    return execute(code.end("small").image)


def faithful():
    expected, registers = effects(), [0] * 32
    retired = np.zeros(len(expected), RETIRED)
    for name in set(RETIRED.names) & set(expected.dtype.names):
        retired[name] = expected[name]
    retired["order"] = retired["cycle"] = np.arange(len(expected))
    retired["mode"], retired["ixl"] = 3, 1
    retired["mem_rdata"] = retired["mem_wdata"] = expected["mem_data"]
    for row in retired:
        row["rs1_rdata"], row["rs2_rdata"] = registers[row["rs1_addr"]], registers[row["rs2_addr"]]
        registers[row["rd_addr"]] = row["rd_wdata"]
    stores = np.array([(2, contract.DATA, 0b0010, 0x5A00)], STORES)
    return Recording("done", 200, 0, retired, stores)


def test_a_faithful_core_has_no_difference():
    assert first_difference(effects(), faithful()) is None


@pytest.mark.parametrize("field", sorted(contract.RVFI.keys() - {"valid"}))
def test_every_rvfi_field_is_compared(field):
    got = faithful()
    place = {"mem_rdata": LOAD, "mem_rmask": LOAD}.get(field, STORE if "mem" in field else ADD)
    got.retired[field][place] ^= 0x100 if field.endswith("data") else 2
    difference = first_difference(effects(), got)
    assert (difference.kind, difference.instruction) == (field, place)


def test_a_core_may_report_more_than_it_uses_but_only_the_truth():
    got = faithful()
    got.retired["mem_rmask"][LOAD] = 0b1111
    got.retired["rs2_addr"][LOAD], got.retired["rs2_rdata"][LOAD] = 2, 0x5A
    assert first_difference(effects(), got) is None
    got.retired["rs2_rdata"][LOAD] = 0
    assert first_difference(effects(), got).kind == "rs2_rdata"


@pytest.mark.parametrize(
    ("copies", "words"), [(0, "carried no further store"), (2, "expected no further store")]
)
def test_a_store_must_reach_the_bus_exactly_once(copies, words):
    got = faithful()
    difference = first_difference(effects(), replace(got, stores=got.stores.repeat(copies)))
    assert difference.kind == "bus_store" and words in difference.message


def test_a_run_that_is_cut_short_shows_the_instruction_that_never_retired():
    got = faithful()
    got = replace(got, ending="hung", retired=got.retired[:LOAD])
    difference = first_difference(effects(), got)
    assert difference.message == "No instruction retired for 2,000 cycles, at cycle 200."
    last = listing(effects(), got, difference.instruction).splitlines()[-1]
    assert " ".join(last.split()) == "- 00000010 lbu x3, 1(x1) x3 = 0x0000005a <--"


REPORT = """\
Iterations       : 10
seedcrc          : 0xe9f5
[0]crclist       : 0xe714
[0]crcmatrix     : 0x1fd7
[0]crcstate      : 0x8e3a
[0]crcfinal      : 0xfcaf
"""
MARKERS = [(100, contract.START_MARKER, 15, 1), (4_000_100, contract.STOP_MARKER, 15, 1)]


def measured(report=REPORT, markers=MARKERS):
    stores = markers + [(5_000_000, contract.UART, 1, ord(letter)) for letter in report]
    return coremark.measure(replace(faithful(), stores=np.array(stores, STORES)))


def test_coremark_counts_the_cycles_between_its_markers():
    figures = measured().figures
    assert (figures["cycles"], figures["coremark_per_mhz"]) == (4_000_000, 2.5)


@pytest.mark.parametrize("line", REPORT.splitlines(keepends=True))
def test_each_of_coremarks_results_must_be_there_and_right(line):
    for report in (REPORT.replace(line, ""), REPORT.replace(line, line[:-2] + "1\n")):
        result = measured(report)
        assert result.status == Status.FAIL and result.figures is None
        assert line.split()[0].removeprefix("[0]") in result.findings[0].message


@pytest.mark.parametrize(
    "markers",
    [
        [],
        MARKERS[:1],
        MARKERS[1:],
        MARKERS + MARKERS[:1],
        [(9_000_000, *MARKERS[0][1:]), MARKERS[1]],
    ],
)
def test_there_is_no_figure_without_both_markers_in_order(markers):
    result = measured(markers=markers)
    assert result.status == Status.FAIL and result.figures is None


def test_idle_cycles_are_put_down_to_the_first_case_that_fits():
    retired = faithful().retired
    retired["cycle"][LOAD:] += 3
    retired["cycle"][ADD:] += 1
    found = {case: tuple(counts.values()) for case, counts in breakdown(retired).items()}
    assert (found["load_or_store"], found["uses_a_load"], found["other"]) == (
        (2, 3),
        (1, 1),
        (3, 0),
    )
