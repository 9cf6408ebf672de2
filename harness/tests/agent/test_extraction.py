import json
import random
import re
from pathlib import Path

import pytest
from small_designs import COUNTER, counter

from tecpatl import Design
from tecpatl.agent.extraction import MAX_REPLY_CHARACTERS, Extraction, extract
from tecpatl.agent.passages import without_comments
from tecpatl.agent.reply import judge_reply
from tecpatl.dataset.reader import read_runs
from tecpatl.tasks.suite import load_task

ROOT = Path(__file__).parents[3]
REPLIES = Path(__file__).with_name("replies")
REAL_REPLIES = Path(__file__).parents[4] / "shared" / "data" / "replies"

TOP = "module top(input a, output y);\n  assign y = ~a;\nendmodule"
DRAFT = TOP.replace("~a", "a")
PARENT = "module top(input a, output y);\n  leaf one(.a(a), .y(y));\nendmodule"
LEAF = "module leaf(input a, output y);\n  assign y = ~a;\nendmodule"
BENCH = "module tb;\n  reg a;\n  top dut(.a(a), .y());\n  initial $display(a);\nendmodule"


def fenced(*code, language="verilog"):
    return f"```{language}\n" + "\n\n".join(code) + "\n```"


def quoted(text, marks="> "):
    return re.sub("(?m)^", marks, text)


def harmony(*messages):
    """Each is a header and a text. The prompt has the first message's role."""
    turns = (f"<|channel|>{header}<|message|>{text}" for header, text in messages)
    return "<|end|><|start|>assistant".join(turns)


def glued(reply):
    return re.sub(r"<\|\w+\|>", "", reply)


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
    "glued to a sentence": f"{DRAFT}\nThat module is wrong, so fix it.{TOP}",
    "after words on its line": f"{DRAFT}\nNo. assistant final {TOP}",
    "after a list's mark": f"1. {DRAFT}\n2. {TOP}",
    "a one-line alternative afterwards": f"{TOP}\nNot `{' '.join(DRAFT.split())}`, which copies.",
    "the heading in a sentence afterwards": f"{TOP}\nIts heading is module top(input a, output y);",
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
    "a block quote": quoted(fenced(TOP)),
    "a quote with no fence": f"Here:\n\n{quoted(TOP)}\n\nDone.",
    "a quote with only a closing fence": quoted(f"{TOP}\n```"),
    "a quote with prose": quoted(f"Here it is:\n\n{fenced(TOP)}\n\nIt inverts."),
    "a quote inside a fence": fenced(quoted(TOP)),
    "a quote that is lazy after its first line": f"> {fenced(TOP)}",
    "a quote whose heading is lazy": "> Here:\n" + quoted(TOP).removeprefix("> "),
    "a quote whose body is lazy": quoted(TOP).replace(">   assign", "  assign"),
    "a quote that begins a list item": "1. " + quoted(fenced(TOP), "   > ").lstrip(),
    "a list in a quote": quoted("- The code:\n" + quoted(fenced(TOP), "  ")),
    "a quoted draft first": f"{quoted(fenced(DRAFT), '> > ')}\nBetter:\n{quoted(fenced(TOP))}",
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
        f"{DRAFT}\nNo, wait.{TOP[:45]}",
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


@pytest.mark.parametrize(
    "tags",
    [
        "<thought> </thought>",
        "<seed:think> </seed:think>",
        "[THINK] [/THINK]",
        "◁think▷ ◁/think▷",
        "<|START_THINKING|> <|END_THINKING|>",
        "<|begin_of_thought|> <|end_of_thought|>",
        "<|channel>thought <channel|>",
    ],
)
def test_a_draft_between_other_families_tags_is_never_judged(tags):
    opening, closing = tags.split()
    thought = f"{opening}\n{fenced(DRAFT)}\nNo."
    assert design(f"{thought}{closing}{TOP}") == TOP + "\n"
    assert extract(f"{thought}{closing}As above.", "top") == Extraction(None)
    assert extract(thought, "top") == Extraction(None, cut_off=True)


@pytest.mark.thorough
def test_any_wrapping_of_any_committed_design_gives_it_back():
    wrappings = [
        lambda answer, draft: answer,
        lambda answer, draft: f"{draft}\nThat is wrong.\n\n{answer}\n\nDone.",
        lambda answer, draft: f"<think>{draft}</think>{answer}",
        lambda answer, draft: harmony(("analysis", f"Try\n{draft}"), ("final", answer)),
        lambda answer, draft: glued(harmony(("analysis", f"Try\n{draft}"), ("final", answer))),
    ]
    for seed, name in enumerate(sorted(p.parent.name for p in ROOT.glob("tasks/*/task.json")) * 4):
        rng, task = random.Random(seed), load_task(name)
        draft = fenced(DRAFT.replace("top", task.module))
        files = Design.of(task.reference)
        code = files.markdown if files.has_names else rng.choice([str, fenced])(task.reference)
        answer = quoted(code, "> " * rng.randrange(3))
        reply = rng.choice(wrappings)(answer, draft)
        found = extract(reply, task.module).verilog
        assert without_comments(found).split() == without_comments(task.reference).split(), reply


COMPARES = "module top(input [3:0] a, b, output y);\n  assign y = a\n>> 1\n  > b;\nendmodule"


@pytest.mark.parametrize("marks", ["", "> ", "> > ", ">> ", "  > ", "\t> "])
@pytest.mark.parametrize("wrap", [str, fenced])
def test_an_operator_that_begins_a_line_is_no_quote_mark(marks, wrap):
    code = f"`define ONE 1\n{COMPARES}"
    assert design(f"> Compare them.\n\n{quoted(wrap(code), marks)}\n\n> Done.") == code + "\n"


def test_any_depth_of_quote_gives_what_no_quote_gives():
    for seed, reply in enumerate(SAME_DESIGN.values()):
        if "think>" not in reply and "\ufeff" not in reply:
            marks = "".join(random.Random(seed).choices(["> ", " > "], k=1 + seed % 3))
            assert design(quoted(reply, marks)) == TOP + "\n", reply


with_tokens_or_glued = pytest.mark.parametrize("decode", [str, glued])
WRITES = ("commentary to=functions.write <|constrain|>json", json.dumps({"text": fenced(DRAFT)}))


@with_tokens_or_glued
@pytest.mark.parametrize("wrap", [str, fenced, "Here it is:\n{}".format])
@pytest.mark.parametrize(
    "before",
    [
        [],
        [("analysis", f"Try:\n{DRAFT}\nNo.")],
        [("analysis", DRAFT)],
        [("analysis", f"try\n```verilog\n{DRAFT[:45]} // and so on ")],
        [("analysis", f"Try:\n{DRAFT[:45]} /* the rest")],
        [("analysis", "Hmm."), ("commentary", fenced(DRAFT)), ("analysis", fenced(DRAFT))],
        [("analysis", "Save it."), WRITES],
    ],
)
def test_only_harmonys_final_channel_is_the_answer(decode, wrap, before):
    reply = harmony(*before, ("final", wrap(TOP))) + "<|return|>"
    assert design(decode(reply)) == TOP + "\n"


@with_tokens_or_glued
def test_a_draft_in_the_analysis_is_never_judged(decode):
    thought = ("analysis", f"Try:\n{fenced(LEAF, DRAFT)}\nBut")
    assert extract(decode(harmony(thought)), "top") == Extraction(None, cut_off=True)
    assert extract(decode(harmony(thought, ("final", "As above."))), "top") == Extraction(None)
    assert extract(decode(harmony(thought, ("final", TOP[:45]))), "top").cut_off
    assert extract(decode(harmony(thought, WRITES)), "top") == Extraction(None, tool_call=True)
    assert design(decode(harmony(thought, ("final", PARENT)))) == PARENT + "\n"


def test_the_first_channels_name_may_be_lost():
    assert design(f"Try:\n{DRAFT}\nNo.assistantfinal{TOP}") == TOP + "\n"


@pytest.mark.parametrize("opening", ["analysis: easy", "analysis of it", "finally", "final design"])
@pytest.mark.parametrize(
    "line",
    ["wire assistantfinal, analysis;", "// <|channel|>analysis<|message|>", "final begin end"],
)
def test_harmonys_words_in_an_ordinary_reply_mean_nothing(opening, line):
    code = TOP.replace("  assign", f"  {line}\n  assign") + "\n// not assistantfinal"
    assert design(f"{opening}\n{fenced(code)}") == code + "\n"


CALL = json.dumps({"name": "write_file", "arguments": {"text": f"// top.v:\n {fenced(' ' + TOP)}"}})
TOOL_CALLS = {
    "Qwen": f"<think>Save it.</think>\nI will save it.\n<tool_call>\n{CALL}\n</tool_call>",
    "Qwen's coder": "<function=ls>\n<parameter=path>\n.\n</parameter>\n</function>",
    "Llama": '<|python_tag|>search.call(query="counter")',
    "Llama, as Python": '[read_file(path="spec.md")]',
    "Mistral": '[TOOL_CALLS]read_file[ARGS]{"path": "spec.md"}',
    "DeepSeek": "<\uff5ctool\u2581calls\u2581begin\uff5c>function",
    "Kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.ls:0",
    "Claude": '<invoke name="ls">',
    "Gemma": "```tool_code\nprint(ls())\n```",
    "JSON": CALL,
    "JSON in a fence": fenced(CALL, language="json"),
    "harmony, to a built-in tool": "analysis to=python codeprint(1)",
    "harmony, with the tool in the role": " to=functions.ls<|channel|>commentary json<|message|>{}",
}


@pytest.mark.parametrize("reply", TOOL_CALLS.values(), ids=TOOL_CALLS)
def test_a_reply_that_is_only_a_tool_call_says_so(reply):
    verilog, judgement = judge_reply(COUNTER, reply)
    assert (verilog, judgement.verdict) == (None, "NO_CODE")
    assert judgement.feedback.startswith("The reply is only a tool call")


def test_a_design_beside_a_tool_call_is_judged():
    assert design(f"{fenced(TOP)}\n<tool_call>{{}}</tool_call>") == TOP + "\n"


@pytest.mark.parametrize(
    "noise", ["/", " ```diff\n", "typedef a {\n", "module a; /*\n", "module a;\n", '\\"', "> "]
)
def test_a_design_is_found_after_a_model_has_repeated_itself(noise):
    repeats = 2 * (128_000 // len(noise))
    assert design(f"{noise * repeats}\n\nSorry.\n{fenced(TOP)}") == TOP + "\n"


def test_a_reply_past_the_limit_is_not_read():
    assert design(fenced(TOP).ljust(MAX_REPLY_CHARACTERS)) == TOP + "\n"
    _, judgement = judge_reply(COUNTER, counter().ljust(MAX_REPLY_CHARACTERS + 1))
    assert judgement.verdict == "NO_CODE"
    assert "the limit is 2,000,000 characters" in judgement.feedback


@pytest.mark.parametrize("path", sorted(REPLIES.iterdir()), ids=lambda path: path.stem)
def test_whole_replies_get_the_verdict_in_their_first_line(path):
    reply = path.read_text("utf-8")
    task, verdict = re.match(r"<!-- task: (\w+); expect: (\w+)", reply).groups()
    assert judge_reply(load_task(task), reply, gates=["sim"])[1].verdict == verdict


def test_every_committed_reply_gives_the_design_that_was_judged():
    runs = [run for run in read_runs([ROOT / "traces"], pytest.fail) if run.head.kind == "task"]
    modules = {task: load_task(task).module for task in {run.head.task for run in runs}}
    judged = [(a, modules[run.head.task]) for run in runs for a in run.attempts if a.verilog]
    assert judged
    assert [a.run_id for a, top in judged if extract(a.reply, top).verilog != a.verilog] == []
