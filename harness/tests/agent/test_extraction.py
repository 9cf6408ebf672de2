import random
import re
from pathlib import Path

import pytest
from small_designs import COUNTER, counter

from tecpatl.agent.extraction import extract
from tecpatl.agent.reply import judge_reply

REAL_REPLIES = Path(__file__).parents[4] / "shared" / "data" / "replies"

TOP = "module top(input a, output y);\n  assign y = ~a;\nendmodule"
DRAFT = TOP.replace("~a", "a")
PARENT = "module top(input a, output y);\n  leaf one(.a(a), .y(y));\nendmodule"
LEAF = "module leaf(input a, output y);\n  assign y = ~a;\nendmodule"
BENCH = "module tb;\n  reg a;\n  top dut(.a(a), .y());\n  initial $display(a);\nendmodule"


def fenced(*code, language="verilog"):
    return f"```{language}\n" + "\n\n".join(code) + "\n```"


def design(reply):
    return extract(reply, "top").verilog


SAME_DESIGN = {
    "a fence": fenced(TOP),
    "no fence": TOP,
    "no language": fenced(TOP, language=""),
    "another language": fenced(TOP, language="systemverilog"),
    "tildes": f"~~~verilog\n{TOP}\n~~~",
    "four backticks": f"````verilog\n{TOP}\n````",
    "no closing fence": f"Here it is.\n```verilog\n{TOP}\n",
    "no opening fence": f"Here is the module that you asked for.\n{TOP}\n```\nIt inverts.",
    "prose around no fence": f"The module top inverts.\n\n{TOP}\n\nThis module (top) is done.",
    "indented in a list": "1. The code:\n\n" + re.sub("(?m)^", "   ", fenced(TOP)),
    "reasoning with a draft": f"<think>\nMaybe\n{fenced(DRAFT)}\n</think>\n{fenced(TOP)}",
    "reasoning with no opening tag": f"Maybe\n{fenced(DRAFT)}\n</think>\n{fenced(TOP)}",
    "a draft first": f"{fenced(DRAFT)}\nThat is wrong. Instead:\n{fenced(TOP)}",
    "a draft in the same block": fenced(DRAFT, TOP),
    "a testbench in the same block": fenced(TOP, BENCH),
    "a testbench in a later block": f"{fenced(TOP)}\nTest it with:\n{fenced(BENCH)}",
    "a testbench that is cut off": f"{fenced(TOP)}\n```verilog\n{BENCH[:30]}",
    "the heading quoted afterwards": f"{fenced(TOP)}\n{fenced('module top(input a, output y);')}",
    "a sketch afterwards": f"{fenced(TOP)}\n{fenced('module top(...); ... endmodule')}",
    "a shell block afterwards": f"{fenced(TOP)}\n{fenced('iverilog top.v', language='sh')}",
    "a file name on the fence": fenced(TOP, language="verilog:rtl/top.v"),
    "a title on the fence": fenced(TOP, language='sv title="top.sv"'),
    "code on the fence's line": f"```verilog {TOP}```",
    "a block quote": re.sub("(?m)^", "> ", fenced(TOP)),
    "a diff afterwards": f"{fenced(TOP)}\n{fenced(re.sub('(?m)^', '-', DRAFT), language='diff')}",
    "prose after no closing fence": f"```verilog\n{TOP}\n\nThis inverts its input.",
    "a testbench that includes it": fenced(TOP, '`include "top.v"', BENCH),
    "a testbench between pragmas": fenced(
        TOP, "// synthesis translate_off", BENCH, "// synthesis translate_on"
    ),
    "a testbench under a macro": fenced(
        TOP, "`ifndef SYNTHESIS\n`timescale 1ns/1ps", BENCH, "`endif"
    ),
    "CRLF and a BOM": "\ufeff" + fenced(TOP).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("reply", SAME_DESIGN.values(), ids=SAME_DESIGN)
def test_the_final_design_and_nothing_else(reply):
    assert design(reply) == TOP + "\n"


@pytest.mark.parametrize(
    "reply",
    [
        fenced(PARENT, LEAF),
        fenced(LEAF, PARENT, BENCH),
        f"{fenced(LEAF)}\nand\n{fenced(PARENT)}",
        f"{fenced(PARENT)}\nwith\n{fenced(LEAF.replace('~a', 'a'))}\nor rather\n{fenced(LEAF)}",
        f"{LEAF}\nThen the top:\n{PARENT}",
    ],
)
def test_submodules_come_along(reply):
    assert design(reply).split() in ((PARENT + " " + LEAF).split(), (LEAF + " " + PARENT).split())


def test_directives_and_macros_come_along():
    code = f"`timescale 1ns/1ps\n`define FLIP(x) (~x)\n{TOP.replace('~a', '`FLIP(a)')}"
    assert design(fenced(code)) == code + "\n"
    assert design(f"Sure.\n{code}\nDone.").split() == code.split()


def test_an_include_guard_stays_closed_when_its_testbench_goes():
    guard = "`ifndef TOP_V\n`define TOP_V"
    assert design(fenced(guard, TOP, BENCH, "`endif")).split() == f"{guard} {TOP} `endif".split()


def test_a_package_from_another_block_comes_first():
    package = "package sizes;\n  localparam W = 1;\nendpackage"
    user = TOP.replace("~a", "a ^ sizes::W")
    assert design(f"{fenced(user)}\n{fenced(package)}") == f"{package}\n\n{user}\n"


@pytest.mark.parametrize("comment", ["// endmodule", "/* module x(); */", "// ```", "// </think>"])
def test_comments_hide_nothing_and_end_nothing(comment):
    code = TOP.replace("  assign", f"  {comment}\n  assign")
    assert design(fenced(code)) == code + "\n"


def test_a_wrong_name_is_left_for_lint_to_explain():
    renamed = TOP.replace("top", "inverter")
    assert design(fenced(renamed, BENCH.replace("top", "inverter"))) == renamed + "\n"


@pytest.mark.parametrize(
    "reply",
    [
        f"```verilog\n{TOP[:45]}",
        f"{fenced(DRAFT)}\nNo, wait:\n```verilog\n{TOP[:45]}",
        f"```verilog\n{PARENT}\n{LEAF[:45]}",
        f"<think>\nLet me see.\n{fenced(DRAFT)}\nBut",
    ],
)
def test_a_reply_that_is_cut_off_has_no_design(reply):
    found = extract(reply, "top")
    assert (found.verilog, found.cut_off) == (None, True)


def test_a_missing_endmodule_in_a_closed_block_is_a_syntax_error():
    reply = fenced(counter().replace("endmodule", ""))
    assert judge_reply(COUNTER, reply)[1].label == "syntax_error"


@pytest.mark.parametrize("reply", ["", "I cannot write this module, sorry.", fenced("x = 1;")])
def test_no_code(reply):
    assert judge_reply(COUNTER, reply)[1].label == "no_code"
    assert judge_reply(COUNTER, reply, truncated=True)[1].label == "truncated"


def test_a_reply_cut_off_before_its_submodule_is_truncated():
    reply = counter("stage one(.clk(clk));")
    assert judge_reply(COUNTER, reply, truncated=True)[1].label == "truncated"
    assert judge_reply(COUNTER, reply)[1].verdict == "LINT_FAIL"


def test_any_mixture_of_noise_leaves_the_design_as_it_is():
    before = ["Sure!", "The module top is simple.", fenced(DRAFT), fenced(BENCH), "### Code"]
    after = ["This module (top) inverts.", fenced(BENCH), "- `a` is the input", "| a | y |"]
    for seed in range(300):
        rng = random.Random(seed)
        parts = [*rng.choices(before, k=rng.randrange(4)), rng.choice([TOP, fenced(TOP)])]
        parts += rng.choices(after, k=rng.randrange(4))
        reply = rng.choice(["", f"<think>{fenced(DRAFT)}</think>\n"]) + "\n\n".join(parts)
        assert design(reply) == TOP + "\n", reply


def test_no_text_breaks_it_and_it_invents_nothing():
    words = f'{TOP} {PARENT} ``` ```verilog <think> </think> /* */ // " `define `ifdef `endif'
    pieces = [*words.split(), "\n", "\n", "\0", "é", "package"]
    for seed in range(1000):
        rng = random.Random(seed)
        reply = " ".join(rng.choices(pieces, k=rng.randrange(60)))
        assert set(re.findall(r"\w+", design(reply) or "")) <= set(re.findall(r"\w+", reply))


@pytest.mark.skipif(not REAL_REPLIES.is_dir(), reason="the real replies are in ../shared/data")
def test_real_replies_of_small_models():
    paths = sorted(REAL_REPLIES.glob("*.txt"))
    assert paths
    for path in paths:
        reply, module = path.read_text("utf-8"), path.name.split("-")[-3]
        found = extract(reply, module)
        # The last definition counts. Some replies have no heading, and some end in mid-module.
        _, heading, rest = reply.rpartition(f"module {module}")
        assert (found.verilog is not None) == bool(heading and "endmodule" in rest), path.name
        if found.verilog:
            assert found.verilog.count("endmodule") == 1, path.name
            assert found.verilog.strip() in reply, path.name
            assert rest.partition("endmodule")[0] in found.verilog, path.name
