import subprocess

import pytest
from small_designs import errors
from small_parameters import PORTS, plus_one, write_plus_one

from tecpatl.gates.job import Job
from tecpatl.gates.judge import judge
from tecpatl.gates.result import GateResult, Label, Proof, Status
from tecpatl.gates.settings import at_every_setting
from tecpatl.harvest import styles
from tecpatl.tools.eda import toolchain
from tecpatl.tools.limits import Limits
from tecpatl.training.scale import PASSED, credit

ALL = ({"W": 2}, {"W": 1}, {"W": 5}, {"W": 3})


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return write_plus_one(tmp_path_factory.mktemp("parameters"))


def test_a_pass_says_at_which_settings_it_holds(task):
    judgement = judge(task, plus_one("assign y = -(~a);"))
    assert str(judgement.assurance) == "proven, at W=2; W=1; W=5; W=3"
    assert judgement.to_json()["assurance"]["settings"] == [*ALL]
    assert [gate.settings for gate in judgement.gates if gate.name == "netlist"] == [ALL]


FIXED = "input [1:0] a, output [1:0] y"


@pytest.mark.parametrize(
    ("design", "words"),
    [
        (plus_one(header="", ports=FIXED), "W is missing: declare it as #(parameter W = 2)"),
        (plus_one(header="#(localparam W = 2)"), "W cannot be set to a number from outside"),
        (plus_one("parameter W = 2;", "#(parameter N = 1)", FIXED), "W cannot be set to a number"),
        (plus_one(header="#(type W = int)", ports=FIXED), "W cannot be set to a number"),
        (plus_one(header="#(parameter W = 3)"), "W must default to 2, but is 3"),
        (plus_one(header="#(parameter W)"), "W needs a default value"),
        (plus_one(ports=FIXED), "parameter W is never used, but the design must follow it"),
        (plus_one(header="#(parameter [1:0] W = 2)"), "W has a type that turns 5 into 1"),
    ],
    ids=["none", "local", "in_body", "type", "default", "no_default", "ignored", "too_narrow"],
)
def test_a_design_must_have_the_parameter_and_follow_it(task, design, words):
    judgement = judge(task, design)
    assert (judgement.verdict, judgement.label) == ("LINT_FAIL", "interface_mismatch")
    assert words in judgement.feedback
    assert "#(\n    parameter W = 2\n) (\n    input wire [W-1:0] a," in judgement.feedback


def test_feedback_names_the_setting_that_failed_and_no_later_one(task, tmp_path):
    judgement = judge(task, plus_one("assign y = (a + 1) % 4;"), keep=tmp_path)
    assert judgement.verdict == "SIM_FAIL"
    assert judgement.feedback.startswith("With the parameters overridden to W=5:\nTest both_ends")
    assert judgement.gate("sim").settings == ALL[:3]
    assert "W=3" not in judgement.feedback
    assert "a [4:0]" in (tmp_path / "W=5/sim/waves.vcd").read_text()
    assert "a [1:0]" in (tmp_path / "sim/waves.vcd").read_text()
    raw = styles.STYLES["raw"](judgement, tmp_path)
    assert raw.startswith("Parameters: W=5") and "both_ends failed" in raw


def test_the_reward_grows_with_the_settings_that_pass(task):
    designs = [plus_one(f"assign y = W == {width} ? 0 : a + 1;") for width in (2, 1, 5, 3)]
    earned = [credit(task, judge(task, design)) for design in designs]
    assert earned == sorted(set(earned))
    assert earned[-1] < PASSED["sim"]


def test_a_design_for_only_the_values_in_the_spec_is_refuted(task):
    design = plus_one("assign y = a + 1'b1 + (W != 1 && W != 2 && W != 5 && a == 4);")
    judgement = judge(task, design, gates=["sim", "formal"])
    assert (judgement.verdict, judgement.gate("formal").setting) == ("FORMAL_FAIL", {"W": 3})


def test_a_finding_at_another_setting_keeps_its_line_and_column(task):
    body = "// a comment\n  if (W == 5)   /* here */   assign y = b;\n  else assign y = a + 1;"
    judgement = judge(task, plus_one(body, "#(parameter W = 1 +\n 1)"))
    assert [(f.line, f.column) for f in errors(judgement)] == [(4, 41)]


def test_the_default_may_come_from_a_package_in_another_file(task):
    body = "if (W == 5)\n assign y = b;\nelse assign y = a + 1;"
    files = {
        "top.sv": plus_one(body, "#(parameter int W = sizes::USUAL)"),
        "sizes.sv": "package sizes;\n  localparam USUAL = 2;\nendpackage\n",
    }
    judgement = judge(task, files)
    assert judgement.gate("lint").setting == {"W": 5}
    assert [(f.file, f.line) for f in errors(judgement)] == [("top.sv", 3)]


def test_the_contract_can_use_a_parameter(tmp_path):
    formal = {"compare_when": {"y": "a != W + 1"}}
    task = write_plus_one(tmp_path, formal=formal, settings=[{"W": 5}])
    assert judge(task, plus_one("assign y = a + (a != W + 1);"), gates=["formal"]).verdict == "PASS"
    wrong = judge(task, plus_one("assign y = a + (a != 3);"), gates=["formal"])
    assert wrong.gate("formal").setting == {"W": 5}


def searched(cycles):
    return GateResult("g", Status.UNDECIDED, proof=Proof("undecided", searched_cycles=cycles))


@pytest.mark.parametrize(
    ("results", "deciding"),
    [
        ({1: searched(900), 5: searched(70), 3: searched(800)}, 5),
        ({1: searched(900), 3: GateResult("g", Status.FAIL, Label.LOGIC_BUG)}, 3),
        (
            {
                2: GateResult("g", Status.FAIL, Label.ASSUMPTION_MISMATCH),
                5: GateResult("g", Status.FAIL, Label.LOGIC_BUG),
            },
            5,
        ),
    ],
)
def test_the_weakest_setting_speaks_for_the_gate(task, results, deciding):
    def check(job):
        return results.get(job.task.setting["W"], GateResult("g", Status.PASS))

    result = at_every_setting("g", check, Job(task, "", "full", Limits()))
    assert result.setting == {"W": deciding}
    assert (result.status, result.proof) == (results[deciding].status, results[deciding].proof)


STEP = "module step #(parameter W = 7) (input [W-1:0] i, output [W-1:0] o); assign o = i + 1;"
STYLES = {
    "typed": plus_one(header="#(parameter int unsigned W = 2)"),
    "sized_default": plus_one("assign y = a + ($bits(W) == 32 || W == 2);", "#(W = 2'd2)"),
    "in_the_body": plus_one(
        f"parameter N = 0, W = 2; {PORTS.replace(',', ';')}; assign y = a + 1;", "", "a, y"
    ),
    "dependent": plus_one("assign y = a - ONES;", "#(parameter W = 2, ONES = (1 << W) - 1)"),
    "submodule": plus_one("step #(W) s (a, y);", before=f"{STEP} endmodule\n"),
    "macro": plus_one(header="#(`P)", before="`define TWO 2\n`define P parameter W = `TWO\n"),
    "old_keywords": plus_one("wire bit = 1'b1; assign y = a + bit;"),
    "needs_slang": plus_one("assign y = a + (a inside {[0:2**W-1]});"),
    # The inner instance has two bits, whatever the outer one has.
    "recursive": plus_one(
        """if (W > 2) begin : wide
             plus_one low (a[1:0], y[1:0]);
             assign y[W-1:2] = a[W-1:2] + &a[1:0];
           end else assign y = a + 1'b1;"""
    ).replace("endmodule", "endmodule : plus_one"),
}


@pytest.mark.thorough
@pytest.mark.parametrize("style", STYLES)
def test_every_tool_takes_an_override_as_an_instance_would(tmp_path, style):
    task = write_plus_one(tmp_path, settings=[{"W": 5}])
    judgement = judge(task, STYLES[style])
    assert str(judgement.assurance) == "proven, at W=2; W=5", judgement.feedback
    assert judgement.gate("synth").lowered or style != "needs_slang"


@pytest.mark.parametrize(
    "declaration",
    ["W = 2'd2", "[1:0] W = 2", "signed [2:0] W = 2", "byte W = 2", "integer W = 2"],
)
def test_an_override_has_the_value_and_type_that_a_real_instance_gives(task, tmp_path, declaration):
    body = "assign y = {8'($bits(W)), 8'(W - 6 < 0), 8'(TWICE), 8'(W)};"
    design = plus_one(
        body, f"#(parameter {declaration}, parameter TWICE = 2 * W)", "output [31:0] y"
    )
    ours = Job(task.at_each_setting()[2], design, "full", Limits()).unit
    (tmp_path / "both.v").write_text(
        f"""{design} {ours.replace("plus_one", "ours")}
        module top; wire [31:0] a, b; plus_one #(.W(5)) real_one (a); ours other (b);
          initial #1 $display("%h %h", a, b);
        endmodule"""
    )
    subprocess.run([toolchain().iverilog, "-g2012", "both.v"], cwd=tmp_path, check=True)
    real, overridden = subprocess.check_output([toolchain().vvp, "a.out"], cwd=tmp_path).split()
    assert real == overridden
    assert int(real, 16) % 256 in (5, 1, 253)
