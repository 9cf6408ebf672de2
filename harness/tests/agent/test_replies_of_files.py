"""Replies that give a design as several files."""

import random

import pytest

from tecpatl import Design, load_task
from tecpatl.agent.extraction import extract
from tecpatl.agent.prompts import prompt
from tecpatl.dataset.records import Start

FILES = {
    "types_pkg.sv": "package types_pkg;\n  typedef logic [3:0] word_t;\nendpackage\n",
    "rtl/body.svh": "assign y = ~a;\n",
    "sub.sv": 'module sub (types_pkg::word_t a, y);\n`include "body.svh"\nendmodule\n',
    "top.sv": "module top (input [3:0] a, output [3:0] y);\n  sub u (a, y);\nendmodule\n",
}
BENCH = '`include "top.sv"\nmodule tb;\n  top dut (a, y);\n  initial $finish;\nendmodule\n'
OUTSIDE = [
    '```systemverilog title="{name}"\n{text}```',
    "```verilog:{name}\n{text}```",
    "```sv {name}\n{text}```",
    "```{name}\n{text}```",
    "**{name}**\n```systemverilog\n{text}```",
    "### 2. `{name}` (used by tb.sv)\n\nIt follows old.v in style.\n\n```verilog\n{text}```",
    "File: {name}\n\n```\n{text}```",
    "Save this as `./{name}`:\n```verilog\n{text}```",
]
INSIDE = [
    "// {name}",
    "// File: {name}",
    "// FILE 2: {name}",
    "// ===== {name} =====",
    "/* {name} - does a thing */",
    "//////\n// File name : {name}\n//////",
    "`timescale 1ns/1ps\n// filename: {name}",
]


def reply(form, files=FILES):
    return "\n\n".join(form.format(name=name, text=text) for name, text in files.items())


def files_in(text):
    return dict(Design.of(extract(text, "top").verilog).files)


@pytest.mark.parametrize("form", OUTSIDE)
def test_a_name_may_stand_at_or_above_the_fence(form):
    assert files_in(reply(form, FILES | {"tb.sv": BENCH})) == FILES


@pytest.mark.parametrize("comment", INSIDE)
def test_a_name_may_stand_in_a_first_comment(comment):
    wanted = {name: f"{comment.format(name=name)}\n{text}" for name, text in FILES.items()}
    assert files_in(reply(f"```verilog\n{comment}\n{{text}}```")) == wanted


def test_one_block_is_cut_into_files_where_one_includes_another():
    found = files_in("```verilog\n" + reply("// File: {name}\n{text}") + "```")
    assert found == {name: f"// File: {name}\n{text}" for name, text in FILES.items()}


def test_the_text_that_a_trace_stores_is_a_reply_too():
    assert files_in(Design.of(FILES).text) == FILES
    assert files_in(f"```verilog\n{Design.of(FILES).text}```").keys() == FILES.keys()


def test_the_last_version_of_a_file_wins():
    mended = {"rtl/body.svh": "assign y = a;\n", "top.sv": FILES["top.sv"].replace(" u ", " v ")}
    assert (
        files_in(f"{reply(OUTSIDE[4])}\nOr rather:\n{reply(OUTSIDE[4], mended)}") == FILES | mended
    )


def test_a_block_with_no_name_is_named_after_its_module():
    rest = {name: text for name, text in FILES.items() if name != "top.sv"}
    assert files_in(f"{reply(OUTSIDE[4], rest)}\n\n```verilog\n{FILES['top.sv']}```") == FILES


def test_a_design_beside_its_testbench_stays_one_text():
    top = "module top (input a, output y);\n  assign y = a;\nendmodule\n"
    assert extract(reply(OUTSIDE[4], {"top.sv": top, "tb.sv": BENCH}), "top").verilog == top


def test_a_reply_that_ends_inside_a_file_is_cut_off():
    assert extract(reply(OUTSIDE[4])[:-16], "top").cut_off


def test_a_rejected_design_is_shown_as_files_that_extract_again():
    start = Start(source="", verilog=Design.of(FILES).text, verdict="", label=None, feedback="No.")
    request = prompt(load_task("counter_4bit"), "full", [start])[1].content
    assert Design.of(FILES).markdown in request
    assert files_in(request) == FILES


def test_only_a_task_of_several_files_says_how_to_send_them():
    system, request = (message.content for message in prompt(load_task("page_tlb"), "full"))
    assert "// File: " in system
    assert "package mmu_pkg;" in request
    assert "// File: " not in prompt(load_task("counter_4bit"), "full")[0].content


def test_any_mixture_of_pieces_gives_a_design_or_none():
    pieces = [*reply(OUTSIDE[4]).splitlines(), "// File: a.svh", "`define A", "`else", "/*", BENCH]
    draw = random.Random(0)
    for _ in range(300):
        verilog = extract("\n".join(draw.choices(pieces, k=25)), "top").verilog
        assert verilog is None or Design.of(verilog).text == verilog
