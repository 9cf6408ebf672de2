"""Designs of several files, through the real tools."""

import re

import pytest

from tecpatl import Design, judge, load_task
from tecpatl.gates.yosys import elaborate
from tecpatl.mutation.mutants import generate
from tecpatl.reports.listing import listing
from tecpatl.reports.story import faulty_lines
from tecpatl.tools.limits import Limits

TASK = load_task("counter_4bit")
FILES = {
    "rtl/counter_4bit.sv": """\
`include "width.svh"
module counter_4bit (input logic clk, rst, en, output logic [`WIDTH-1:0] count);
  import z_types::*;
  count_t next;
  step up (.now(count), .next);
  always_ff @(posedge clk)
    if (rst) count <= '0;
    else if (en) count <= next;
endmodule
""",
    "rtl/step.sv": """\
`default_nettype none
module step (input wire z_types::count_t now, output z_types::count_t next);
  `include "body.svh"
endmodule
""",
    "include/body.svh": "// One more.\nassign next = now + 1'b1;\n",
    "include/width.svh": "`ifndef WIDTH_SVH\n`define WIDTH_SVH\n`define WIDTH 4\n`endif\n",
    "z_types.sv": """\
`include "width.svh"
package z_types;
  typedef logic [`WIDTH-1:0] count_t;
endpackage
""",
}


def edited(name, old, new):
    assert FILES[name].count(old) == 1
    return FILES | {name: FILES[name].replace(old, new)}


def first_error(judgement):
    return next(f for gate in judgement.gates for f in gate.findings if f.severity == "error")


def test_packages_and_includes_pass_every_gate():
    judgement = judge(TASK, FILES)
    assert judgement.verdict == "PASS", judgement.feedback
    assert judgement.gate("formal").proof.outcome == "proven"
    assert not judgement.gate("sim").lowered  # Icarus took it, so the package came first


@pytest.mark.parametrize("path", ["../include/body.svh", r"..\include\body.svh", "./body.svh"])
def test_an_include_may_go_up_and_down_within_the_design(path):
    judgement = judge(TASK, edited("rtl/step.sv", "body.svh", path), gates=["sim"])
    assert judgement.verdict == "PASS", judgement.feedback


def test_a_file_follows_the_one_whose_enum_it_uses():
    files = edited("include/body.svh", "1'b1", "ONE")
    files["z_steps.sv"] = "typedef enum logic {NONE, ONE} step_t;\nmodule spare; endmodule\n"
    judgement = judge(TASK, files, gates=[])
    assert judgement.verdict == "PASS", judgement.feedback


def test_a_bug_in_an_included_file_is_found():
    judgement = judge(TASK, Design.of(edited("include/body.svh", "+", "-")).text)
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "logic_bug")


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "kind", "words"),
    [
        ("include/body.svh", "now", "then", 2, "syntax", "undeclared identifier 'then'"),
        ("include/body.svh", "assign", "assign #1", 2, "delay", "a delay"),
        ("rtl/counter_4bit.sv", "endmodule\n", "", 8, "syntax", "expected 'endmodule'"),
        ("rtl/step.sv", "body.svh", "legs.svh", 3, "include", "no such file"),
        ("rtl/step.sv", "body.svh", "../../include/body.svh", 3, "include", "cannot reach outside"),
        ("rtl/step.sv", "body.svh", "/include/body.svh", 3, "include", "cannot reach outside"),
        ("rtl/step.sv", "body.svh", "reference.v", 3, "include", "no such file"),
        ("rtl/step.sv", '"body.svh"', "`BODY", 3, "include", "with no macro"),
        ("include/body.svh", "// One more.", '`include "step.sv"', 1, "include", "in a circle"),
    ],
)
def test_a_finding_has_its_file_and_line(file, old, new, line, kind, words):
    judgement = judge(TASK, edited(file, old, new), gates=[])
    finding = first_error(judgement)
    assert (finding.file, finding.line, finding.kind) == (file, line, kind)
    assert words in finding.message
    assert judgement.feedback.startswith(f"{file}:{line}:")
    assert f"{line:5} | {edited(file, old, new)[file].splitlines()[line - 1]}" in judgement.feedback


def test_two_drivers_are_named_by_file_and_line():
    judgement = judge(TASK, edited("rtl/step.sv", "endmodule", "assign next = ~now;\nendmodule"))
    assert judgement.verdict == "SYNTH_FAIL"
    assert "(include/body.svh:2, rtl/step.sv:4)" in judgement.feedback


def test_a_module_in_two_files_is_refused():
    finding = first_error(judge(TASK, FILES | {"twin.v": "\nmodule step; endmodule"}, gates=[]))
    assert (finding.file, finding.line) == ("twin.v", 2)
    assert "duplicate definition of 'step' (rtl/step.sv:2, twin.v:2)" in finding.message


def test_an_include_in_a_branch_that_is_not_taken_need_not_exist():
    files = edited("rtl/step.sv", "endmodule", '`ifdef NO\n`include "no.svh"\n`endif\nendmodule')
    assert judge(TASK, files, gates=[]).verdict == "PASS"


@pytest.mark.parametrize(
    "name", ["../up.v", "/top.v", "a\nb.v", "", "-f.v", "a//b.v", "c:\\d.v", "<b>.v", "a" * 300]
)
def test_a_hostile_name_is_refused(name):
    judgement = judge(TASK, FILES | {name: ""})
    assert (judgement.verdict, first_error(judgement).kind) == ("LINT_FAIL", "file_name")
    assert "\n" not in judgement.feedback


def test_two_files_of_one_name_are_refused():
    judgement = judge(TASK, Design.of([*FILES.items(), ("z_types.sv", "")]))
    assert "2 files are named z_types.sv" in judgement.feedback


def test_includes_that_multiply_without_end_are_stopped():
    twice = {f"h{n}.svh": f'`include "h{n + 1}.svh"\n' * 2 for n in range(28)} | {"h28.svh": ""}
    files = edited("include/body.svh", "// One more.", '`include "h0.svh"') | twice
    assert first_error(judge(TASK, files)).kind == "too_large"


def test_a_given_package_is_neither_defined_again_nor_included():
    task = load_task("page_tlb")
    again = first_error(judge(task, "\npackage mmu_pkg;\nendpackage\n"))
    assert (again.kind, again.file, again.line) == ("given_redefined", None, 2)
    included = first_error(judge(task, '\n\n`include "mmu_pkg.sv"\n'))
    assert (included.line, included.message[:18]) == (3, "that file is given")


def test_a_clock_that_reaches_lowered_submodules_is_still_one_plain_clock():
    task = load_task("page_tlb")
    design = elaborate(task.with_given(task.reference), task.module, Limits())
    assert design.lowered
    assert design.circuit.is_synchronous("clk")


def test_automatic_mutants_edit_each_file_of_a_reference_and_no_given_package():
    task = load_task("page_tlb")
    reference, touched = Design.of(task.reference), set()
    for mutant in generate(task):
        ((name, text),) = set(Design.of(mutant.source).files) - set(reference.files)
        line = int(re.search(rf"@{name}:(\d+):", mutant.name)[1])
        old, new = reference.source_of(name).split("\n"), text.split("\n")
        assert old[: line - 1] == new[: line - 1]
        assert old[line - 1] != new[line - 1]
        touched.add(name)
    assert touched == {name for name, _ in reference.files}


def test_the_site_flags_the_line_that_feedback_names():
    design = Design.of(edited("rtl/step.sv", "body.svh", "legs.svh"))
    lines = listing(design.text, faulty_lines(judge(TASK, design).gates))
    (flagged,) = (line for line in lines if line.mark)
    assert flagged.number == 3
    assert "legs.svh" in "".join(text for _, text in flagged.pieces)
