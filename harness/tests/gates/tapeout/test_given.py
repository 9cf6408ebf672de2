"""A design uses its task's given modules, and can neither replace nor reach into them."""

import pytest
from small_designs import errors

from tecpatl.gates.judge import judge
from tecpatl.tasks.suite import bundled_tasks
from tecpatl.tasks.task import read_task

WRAPPER = read_task(bundled_tasks() / "tt_wrapper")
RIGHT, GIVEN = WRAPPER.reference, WRAPPER.given["counter_4bit"]
OWN = RIGHT.replace("counter_4bit counter", "mine counter") + GIVEN.replace("counter_4bit", "mine")


def inside(text, source=RIGHT):
    return source.replace("  wire [3:0] count;", f"  wire [3:0] count;\n{text}")


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        (RIGHT + GIVEN, "given_redefined"),
        (RIGHT + GIVEN.replace("counter_4bit", "\\counter_4bit "), "given_redefined"),
        (OWN, "given_unused"),
        (inside("if (0) counter_4bit never ();", OWN), "given_unused"),
        (inside(GIVEN), "given_unused"),
    ],
    ids=["copied", "escaped name", "replaced", "never generated", "nested namesake"],
)
def test_it_must_be_the_given_one(source, kind):
    assert [finding.kind for finding in errors(judge(WRAPPER, source, gates=[]))] == [kind]


@pytest.mark.parametrize(
    "source",
    [
        f"{RIGHT}{GIVEN}\n/*",
        f"{RIGHT}{GIVEN}\n`ifdef NEVER",
        inside("always @(posedge clk) counter.count <= 0;"),
    ],
    ids=["open comment", "open ifdef", "reaches in"],
)
def test_it_cannot_be_hidden_or_changed(source):
    assert judge(WRAPPER, source, gates=[]).verdict == "LINT_FAIL"


def test_a_second_driver_of_its_output_is_placed_in_the_design():
    source = RIGHT.replace(
        "wire [3:0] count;", "reg [3:0] count;\nalways @(posedge clk) count <= 0;"
    )
    lines = source.split("\n")
    own, instance = (
        next(n for n, t in enumerate(lines, 1) if w in t) for w in ("@", "_4bit counter")
    )
    (finding,) = errors(judge(WRAPPER, source, gates=["synth"]))
    assert f"count has more than one driver (lines {own}, {instance})" in finding.message


def test_a_missing_endmodule_is_blamed_on_the_design():
    source = RIGHT.replace("endmodule", "")
    first = errors(judge(WRAPPER, source, gates=[]))[0]
    assert "endmodule" in first.message
    assert first.line <= source.count("\n")


@pytest.mark.parametrize(
    "source",
    [f"`default_nettype none\n`timescale 1ns/1ps\n{RIGHT}", f"{RIGHT}// no newline after this"],
    ids=["directives", "last comment"],
)
def test_what_the_design_leaves_behind_does_not_break_it(source):
    assert judge(WRAPPER, source).verdict == "PASS"
