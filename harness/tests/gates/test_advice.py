"""The advice that follows the evidence: true, pertinent, and with no answer in it."""

import re

import pytest

from tecpatl.gates import rules
from tecpatl.gates.advice import HEADING, advice
from tecpatl.gates.judge import judge
from tecpatl.gates.result import GateResult, Label, Status
from tecpatl.tasks.suite import load_task, load_tasks
from tecpatl.testbench.table import CycleTable, Mismatch, Row

COUNTER = load_task("counter_4bit")
HEADER = "module counter_4bit (input clk, rst, en, output reg [3:0] count);\n"
CLOCKED = "always @(posedge clk)"
MISTAKES = {
    f"{CLOCKED} count <= 0xF;": "no 0x, 0b or 0d",
    f"{CLOCKED} count <= 0d0;": "no 0x, 0b or 0d",
    f"{CLOCKED} count <= 4'dF;": "is the base",
    f"{CLOCKED} count <= 4'b15;": "is the base",
    f"{CLOCKED} count <= count mod 4;": "remainder",
    "wire w = false;": "no true or false",
    "reg wire w;": "never both",
    "wire w = 1 if en else 0;": "condition ? first",
    f"{CLOCKED} count <= 0;\nend": "has no begin",
    "always @(posedge clock) count <= 0;": "has no edges",
    f"reg [3:0] words [4]; {CLOCKED} words <= {{4'd0}};": "An array takes",
    f"reg [7:0] words [4]; {CLOCKED} words <= 0;": "An array takes",
    "wire w = not en;": "&&",
    f"{CLOCKED} count <= case (en) 0: 1; endcase": "has no value",
    f"{CLOCKED} begin wire [4:0] w = {{2{{en}}}}; end": "A wire cannot be declared",
    "count <= 1;": "begins with assign",
    "for (int i = 3; i >= 0; i--) {\n}": "begin and end",
    f"{CLOCKED} count <= count[0:2];": "order of its declaration",
    "reg [3:0] words [0..3];": "has a colon",
    f"{CLOCKED} if (count == 15') count <= 0;": "needs no quote",
    "reg [3 downto 0] word;": "has a colon",
    f"{CLOCKED} if (rst) count <= 0;\nelsif (en) begin count <= 1; end": "two words",
    f"{CLOCKED} begin if (rst) count <= 0; count <= 1;\nelse count <= 2; end": "one statement",
    f"{CLOCKED} if (rst) {{\ncount <= 0;\n}}": "begin and end",
    f"{CLOCKED} count <= 1 when (en);": "VHDL",
    f"{CLOCKED} if (en and rst) count <= 1;": "&&",
    f"{CLOCKED} case en\n0: count <= 0;\nendcase": "parentheses",
    f"{CLOCKED} begin count <= 0;": "Each begin",
    f"{CLOCKED} count <= count {{en}};": "inside the braces",
    f"{CLOCKED} count <= 0'd0;": "value comes last",
    f"{CLOCKED} count <= 2'd7;": "enough for the value",
    f"wire w; {CLOCKED} w <= 0;": "cannot set a wire",
    f"{CLOCKED} case (en) others: count <= 0; endcase": "named default",
    f"{CLOCKED} count <= min(count, 1);": "no function min",
    "wire [3:0] count = 1;": "value with assign",
    f"{CLOCKED} if (reset) count <= 0;": "is no port. Use only",
    f"{CLOCKED} count <= sum;": "Declare sum as",
    f"{CLOCKED} if (en) count <= max;": "Declare max as",
    f"{CLOCKED} count <= late; reg late;": "Declare late as",
    f"{CLOCKED} begin count <= 0; reg r; end": "Move that declaration",
    f"reg [3:0] words [4]; {CLOCKED} words <= 0;": "An array takes",
}


def advised(source, task=COUNTER, gates=("synth",)):
    return judge(task, source, gates=gates).feedback.partition(HEADING)[2]


@pytest.mark.parametrize(("body", "words"), MISTAKES.items())
def test_a_mistake_gets_the_rule_behind_it(body, words):
    assert words in advised(f"{HEADER}{body}\nendmodule").split("\n")[1]


def test_every_rule_has_its_mistake():
    said = [rule.words.replace(r"\1\2", "sum").replace(r"\1", "min") for rule in rules._RULES]
    tested = [*MISTAKES.values(), "before the name", "Do not copy", "no library"]
    assert [text for text in said if not any(words in text for words in tested)] == []


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (f"{CLOCKED} if (rst) count <= 0;\nelse count <= count mod 4;", "one statement"),
        (f"{CLOCKED} if (rst) count <= 0;\nelse count <= 4'dF;", "one statement"),
        (f"{CLOCKED} begin if (rst) count <= 0d0;\nelse count <= 1;\nend", "one statement"),
        (f"{CLOCKED} begin wire [4:0] w = {{2{{en}}}}; end", "inside the braces"),
    ],
)
def test_sound_code_near_a_mistake_is_not_blamed(body, words):
    assert words not in advised(f"{HEADER}{body}\nendmodule")


def test_a_missing_port_is_not_to_be_declared_as_a_wire():
    text = advised(f"{HEADER.replace(', en', '')}{CLOCKED} count <= en + other;\nendmodule")
    assert ("Declare en" in text, "Declare other" in text, "wire en," in text) == (0, 1, 1)


def test_a_width_after_a_ports_name_is_explained():
    source = f"{HEADER.replace('[3:0] count', 'count [3:0]')}endmodule"
    assert "before the name" in advised(source)


@pytest.mark.parametrize(
    ("body", "missing"),
    [("adder u(count);", "module 'adder'"), ("import types::*;", "package 'types'")],
)
def test_what_is_not_defined_needs_a_definition_and_no_new_header(body, missing):
    text = advised(f"{HEADER}{body}\nendmodule")
    assert (f"the {missing} must be defined" in text, "header" in text) == (True, False)
    assert "header" in advised(f"{HEADER.replace(', en', '')}{body}\nendmodule")


@pytest.mark.parametrize("instance", ["u(.b(en))", "u(en, en)", "#(.W(1)) u(en)", "#(1) u(en)"])
def test_a_wrong_instance_needs_no_new_header(instance):
    source = f"{HEADER}sub {instance};\nendmodule\nmodule sub(input a); endmodule"
    judgement = judge(COUNTER, source, gates=[])
    assert (judgement.verdict, "header" in judgement.feedback) == ("LINT_FAIL", False)


def test_a_given_module_that_is_not_used_needs_an_instance_and_no_new_header():
    task = load_task("neuron_relu")
    header = task.reference[: task.reference.index(");") + 2]
    text = advised(f"{header} endmodule", task)
    assert ("Do not copy the logic of mac_8bit" in text, "header" in text) == (True, False)


def test_a_comment_calls_up_no_rule():
    assert "0x" not in advised(f"{HEADER}{CLOCKED} count <= 1 1; // 0xF\nendmodule")


def test_a_line_gets_one_complaint_from_the_parser():
    feedback = judge(
        COUNTER, f"{HEADER}{CLOCKED} if (count > 0xF) count <= 0xF;\nendmodule"
    ).feedback
    assert feedback.count("error:") == 1


@pytest.mark.parametrize(
    "body", [f"{CLOCKED} count <= count + en;", "assign count = en;", "always @* count[0] = en;"]
)
def test_the_header_can_be_pasted_over_a_wrong_one(body):
    text = advised(f"module counter_4bit (input [1:0] en, output count);\n{body}\nendmodule")
    header = text.split("```")[1].removeprefix("verilog")
    assert judge(COUNTER, f"{header}{body}\nendmodule", gates=[]).verdict == "PASS"
    assert ("output reg" in header) == ("always" in body)


def test_a_design_that_passes_gets_no_advice():
    assert advised(COUNTER.reference) == ""


def test_a_reset_that_acts_early_is_explained():
    body = "always @(posedge clk or posedge rst) if (rst) count <= 0; else count <= count + {};"
    assert "wait for the clock" in advised(f"{HEADER}{body.format('en')} endmodule", gates=["sim"])
    assert "wait for" not in advised(f"{HEADER}{body.format(2)} endmodule", gates=["sim"])


def test_a_warning_beside_a_failed_test_gets_its_rule():
    source = f"{HEADER}{CLOCKED} count <= rst ? 0 : count + 1'd2; endmodule"
    assert "enough for the value" in advised(source, gates=["sim"])


def test_a_shifted_sum_is_mentioned_only_where_a_carry_is_missing():
    header = "module average_8bit (input [7:0] a, b, output [7:0] average); assign average ="
    task = load_task("average_8bit")
    wrong = advised(f"{header} (a + b) >> 1; endmodule", task, ["sim"])
    assert "average must be 8'h96, but the design gives 8'h16" in wrong
    assert "lose its carry" in wrong
    assert "carry" not in advised(f"{header} (9'(a) + b + 1) >> 1; endmodule", task, ["sim"])
    assert advised(f"{header} (9'(a) + b) >> 1; endmodule", task, ["sim"]) == ""


@pytest.mark.parametrize(
    ("before", "after", "expected", "sentence"),
    [
        ("01", "01", "10", "must go from 1 to 2 at the clock edge, but the design leaves it at 1."),
        ("01", "11", "01", "must stay 1 at the clock edge, but the design makes it 3."),
        ("10", None, "01", "must stay 1 until the next rising clock edge, but the design makes it"),
        ("01", None, "10", "must become 2 at once, with no clock edge, but the design leaves it"),
        ("11", None, "10", "must be 2, but the design gives 3."),
        ("01", "x1", "10", "must be 2, but is unknown: it comes from state that is not set"),
        ("xx", "11", "10", "must be 2 after the clock edge, but the design gives 3."),
        ("zz", None, "10", "must be 2, but nothing drives it."),
        ("00", None, "x1", "must be 2'bx1, but the design gives 0."),
    ],
)
def test_the_wrong_cycle_in_words(before, after, expected, sentence):
    earlier = Row(1, {"en": "0"}, {"q": "00"}, {"q": "01"})
    last = Row(2, {"en": "1"}, {"q": before}, {"q": after} if after else {})
    wrong = Mismatch("q", expected, after or before, 2, "after" if after else "before")
    gate = GateResult("sim", Status.FAIL, Label.LOGIC_BUG)
    assert f"- With en = 1, q {sentence}" in advice(
        gate, [], CycleTable((earlier, last), (wrong,)), "", COUNTER
    )


def test_no_rule_holds_four_tokens_in_a_row_of_any_reference():
    def runs(text):
        tokens = re.findall(r"\w+|[^\w\s]", re.sub("//.*", "", text))
        return set(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))

    said = runs(
        " ".join([*(rule.words for rule in rules._RULES), rules._LOST_CARRY, rules._ACTS_AT_ONCE])
    )
    assert [task.name for task in load_tasks() if said & runs(task.reference)] == []
