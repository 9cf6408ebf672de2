import random
import re

import pytest
from scripts_of_replies import RIGHT

from tecpatl.agent.reply import judge_reply
from tecpatl.agent.spacing import differs_only_in_white_space
from tecpatl.tasks.design import MAX_SOURCE_BYTES
from tecpatl.tasks.suite import load_task


@pytest.mark.parametrize(
    ("rejected", "design"),
    [
        ("a <= b + 1;", "a<=b+1 ;"),
        ("a <= -b;", "a<=-b;"),
        ("if (a) b = 1;\r\nelse b = 0;\r\n", "if(a)\n\tb = 1;\n\n\nelse\n\tb = 0;"),
        ("always @(*) y = {2{a}};", "always @ ( * ) y = { 2 { a } };"),
        ("y = s?4'd1:4'd0;", "y = s ? 4'd1 : 4'd0;"),
        ("a; //one  two \nb;", "a;\n// one two\nb;"),
        ("/* one\n   two */ a;", "/*one two*/a;"),
        ("`define W 4  \nwire a;", "  `define W 4\n\nwire a;"),
    ],
)
def test_layout_is_no_change(rejected, design):
    assert differs_only_in_white_space(rejected, design)


@pytest.mark.parametrize(
    ("rejected", "design"),
    [
        ("a < = b;", "a <= b;"),
        ("y = a & & b;", "y = a && b;"),
        ("y = a >> > 1;", "y = a >>> 1;"),
        ("y = a ^ ~b & c;", "y = a ^~ b & c;"),
        ("y = a[i + : 2];", "y = a[i +: 2];"),
        ("end module", "endmodule"),
        ("y = 4' d0;", "y = 4'd0;"),
        ("y = ' 0;", "y = '0;"),
        ("y = 2'b1 ?;", "y = 2'b1?;"),
        ("// reset y = 0;", "// reset\ny = 0;"),
        ("/ / note", "// note"),
        ('y = "a b";', 'y = "a  b";'),
        ("`define W 4 wire a;", "`define W 4\nwire a;"),
        ("`define F (x) x", "`define F(x) x"),
        ("wire \\a;", "wire \\a ;"),
        ("wire\u00a0a;", "wire a;"),
        ("a; // synthesis translate_off", "a;"),
        pytest.param("a" + " " * MAX_SOURCE_BYTES + ";", "a;", id="too long"),
    ],
)
def test_white_space_that_carries_meaning_is_a_change(rejected, design):
    assert not differs_only_in_white_space(rejected, design)


@pytest.mark.parametrize("seed", range(20))
def test_any_layout_is_the_same_design_and_any_lost_character_is_another(seed):
    chance = random.Random(seed)
    spread = re.sub(r"\s+|(?=[;,])", lambda _: chance.choice([" ", "\t", "\r\n", "\n\n "]), RIGHT)
    assert differs_only_in_white_space(RIGHT, spread)
    lost = chance.choice([found.start() for found in re.finditer(r"\S", spread)])
    assert not differs_only_in_white_space(RIGHT, spread[:lost] + spread[lost + 1 :])


def test_a_reformatted_design_is_no_progress_but_a_mended_operator_is_judged():
    task, split = load_task("counter_4bit"), RIGHT.replace("<=", "< =")
    _, same = judge_reply(task, split.replace(" ", "  "), rejected=split)
    assert (same.verdict, same.gates) == ("NO_PROGRESS", ())
    assert judge_reply(task, RIGHT, rejected=split)[1].verdict == "PASS"
