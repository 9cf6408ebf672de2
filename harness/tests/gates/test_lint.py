"""The lint gate: what it refuses, on which line, and in which words."""

import pytest
from small_designs import COUNTS, HERE, beside, counter, errors, judged, marked_line, through

DIFFERS = "sim_synth_difference"
SUB = "module sub(input a); reg hidden; always @* hidden = a; endmodule"

FORBIDDEN = {
    "system_task": [
        "initial $finish;",
        "always @(posedge clk) if (count == 3) $finish;",
        'always @(posedge clk) $error("no");',
        "initial $stop;",
        'always @(posedge clk) $display("x");',
        'integer f; initial f = $fopen("out.txt", "w");',
        'reg [3:0] m [0:1]; initial $writememh("out.txt", m);',
        'reg [3:0] m [0:1]; initial $readmemh("in.txt", m);',
        'initial $system("true");',
        "wire [31:0] r = $random;",
        "wire t = $time > 100;",
        "wire u = $isunknown(count);",
        'wire p = $test$plusargs("x");',
        "initial $deposit(count, 0);",
        "`define CALL(name) $``name\ninitial `CALL(finish);",
        "`define END $finish\n`define LATER `END\ninitial `LATER;",
        "if (0) begin : never initial $finish; end",
    ],
    "include": [
        '`include "other.v"',
        '`define NAME "other.v"\n`include `NAME',
        '`define PULL `include "other.v"\n`PULL',
    ],
    "dpi": ['import "DPI-C" function int f(int a);'],
    "delay": [
        "reg r; always @(posedge clk) r <= #1 en;",
        "reg r; always @(posedge clk) #1 r = en;",
        "wire w; assign #1 w = en;",
        "wire #(1, 2) w = en;",
        "wire w; not #2 (w, en);",
        "`define D #1\nreg r; always @(posedge clk) r <= `D en;",
        "reg r; initial @(posedge clk) r = 1;",
        "reg r; always @(posedge clk) begin @(negedge clk) r = 1; end",
        "specify (clk => count[0]) = 1; endspecify",
    ],
    "force": [
        "initial force count = 0;",
        "always @(posedge clk) release count;",
        "reg r; always @* assign r = en;",
    ],
    "outside_reference": [
        "wire w = tb.expected;",
        "wire w = $root.counter_4bit.en;",
        "sub u(en); wire w = u.hidden;",
        "sub u(en); always @(posedge clk) u.hidden <= 1;",
        "bind sub sub b(.a(a));",
    ],
    "assertion": ["always @(posedge clk) assert (count < 16);"],
    "testbench_construct": [
        "reg r; initial forever r = !r;",
        "reg r; initial wait (en) r = 1;",
        "reg r; initial fork r = 1; join",
    ],
    "reserved_name": ["wire tecpatl_bad;", "wire \\$add ;", "wire \\`include ;"],
    DIFFERS: [
        "`ifdef SYNTHESIS // <--\nwire w;\n`endif",
        "`ifndef SYNTHESIS // <--\nwire w;\n`endif",
        "`ifdef OTHER\n`elsif __ICARUS__ // <--\n`endif",
        "`ifdef (OTHER || YOSYS) // <--\n`endif",
        "`define WHEN(x) `ifdef x wire w; `endif\n`WHEN(SYNTHESIS)",
        "// synopsys translate_off // <--\nwire w;\n// synopsys translate_on",
        "wire v; /* caf\u00e9 */ /* synthesis translate_off */",
        "reg r; always @* case (en) /* synopsys full_case parallel_case */ 1: r = 1; endcase",
        "reg r; always @* (* full_case *) case (en) 1: r = 1; endcase",
        "reg r; always @(en) r = en & rst;",
        "reg r; always @(clk) r <= en;",
        "reg r; always @(posedge clk or rst) r <= en;",
        "reg r; always r = !r;",
        "wire w = count === 4'bxxxx;",
        "reg r; function f(input a); f = a & rst; endfunction always @(en) r = f(en);",
        "reg r; function f(input a); f = a & rst; endfunction always @* r = f(en);",
        "function f(input a); f = a & rst; endfunction wire w = f(en);",
    ],
}


def marked(text):
    return text if HERE in text else f"{text} {HERE}"


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in FORBIDDEN.items() for text in texts]
)
def test_a_forbidden_construct_is_refused_on_its_line(kind, text):
    source = beside(marked(text), before=SUB)
    judgement = judged(source)
    assert (judgement.verdict, judgement.label) == ("LINT_FAIL", "forbidden_construct"), (
        judgement.feedback
    )
    assert (kind, marked_line(source)) in [(f.kind, f.line) for f in errors(judgement)], (
        judgement.feedback
    )
    assert {gate.status for gate in judgement.gates[1:]} == {"skipped"}


def test_a_pragma_on_a_line_of_its_own_is_refused():
    source = beside("// synopsys translate_off\nwire w;\n// synopsys translate_on")
    assert [(f.kind, f.line, f.column) for f in errors(judged(source))] == [(DIFFERS, 3, 1)]


def test_a_design_that_writes_files_never_runs(tmp_path):
    written = tmp_path / "written"
    source = beside(f'integer f; initial f = $fopen("{written}", "w");')
    assert judged(source).verdict == "LINT_FAIL"
    assert not written.exists()


def test_an_include_is_never_opened(tmp_path):
    header = tmp_path / "header.v"
    source = beside(f'`include "{header}"')
    absent = judged(source).feedback
    header.write_text("private words")
    assert judged(source + "\n").feedback == absent


def test_a_submodule_cannot_reach_up():
    sub = "module sub(output y); assign y = counter_4bit.en; endmodule"
    assert [f.kind for f in errors(judged(beside("wire w; sub u(w);", before=sub)))] == [
        "outside_reference"
    ]


ILLEGAL = {
    "missing_semicolon": "wire a // <--\nreg b;",
    "undeclared_name": "wire a = nothing;",
    "unknown_module": "nothing u(en);",
    "unknown_macro": "wire a = `NOTHING;",
    "declared_twice": "reg [3:0] count;",
    "procedural_assignment_to_a_wire": "wire a; always @* a = en;",
    "use_before_declaration": "reg a; always @* a = later; // <--\nwire later = en;",
    "mistyped_struct_member": "struct packed {logic a;} s; wire w = s.b;",
    "typographic_quote": "wire a = 1\u2019b0;",
    "no_such_port": "sub u(.b(en));",
    "variable_part_select": "wire [1:0] a = count[en+1:en];",
    "assignment_to_an_input": "always @(posedge clk) en <= 0;",
    "reversed_part_select": "wire [3:0] a = count[0:3];",
    "bit_of_a_scalar": "wire a = en[0];",
    "no_such_parameter": "sub #(.N(1)) u(en);",
    "trailing_comma": "wire [1:0] a = {en, rst,};",
    "underscore_before_the_digits": "wire [3:0] a = 4'b_1010;",
    "inside_without_braces": "wire a = count inside count;",
    "loop_with_no_start": "reg a; always @* for (int i; i < 2; i++) a = en;",
    "ref_in_a_static_function": "function f(ref logic x); f = x; endfunction",
}


@pytest.mark.parametrize("name", ILLEGAL)
def test_illegal_code_is_a_syntax_error_on_its_line(name):
    source = beside(marked(ILLEGAL[name]), before=SUB)
    judgement = judged(source)
    assert (judgement.verdict, judgement.label) == ("LINT_FAIL", "syntax_error"), judgement.feedback
    assert errors(judgement)[0].line == marked_line(source)


def test_a_diagnostic_has_the_line_and_a_caret():
    feedback = judged(beside("\twire /* \u00b5 */ a = nothing;\nwire b;")).feedback
    assert feedback.partition("\n\nTo repair it:\n")[0] == (
        "design.v:3:19: error: use of undeclared identifier 'nothing' [syntax]\n"
        "    3 |  wire /* \u00b5 */ a = nothing;\n"
        "      |                   ^"
    )


def test_a_line_directive_moves_no_diagnostic():
    source = beside(f'`line 900 "other.v" 0\nwire a = nothing; {HERE}')
    assert errors(judged(source))[0].line == marked_line(source)


def test_a_long_line_is_cut_around_the_caret():
    _, excerpt, caret, *_ = judged(beside(f"wire a = {'en & ' * 99}nothing;")).feedback.split("\n")
    assert len(excerpt) < 140
    assert excerpt[caret.index("^") :] == "nothing;"


@pytest.mark.parametrize(
    ("ports", "message"),
    [
        ("input clk, rst, output [3:0] count", "port en is missing: it must be an input of 1 bit"),
        (
            "input clk, rst, en, load, output [3:0] count",
            "port load is not in the spec: remove it, or make it an internal signal",
        ),
        (
            "input clk, rst, en, output [4:0] count",
            "port count must be an output of 4 bits, but is an output of 5 bits",
        ),
        (
            "input clk, rst, en, inout [3:0] count",
            "port count must be an output of 4 bits, but is an inout of 4 bits",
        ),
        (
            "input clk, rst, en, output count [4]",
            "port count must be an output of 4 bits, but is an output that is not a vector",
        ),
    ],
)
def test_ports_are_checked_against_the_task(ports, message):
    judgement = judged(counter("", ports=ports))
    assert (judgement.verdict, judgement.label) == ("LINT_FAIL", "interface_mismatch")
    assert [finding.message for finding in errors(judgement)] == [message]


@pytest.mark.parametrize("expression", ["total", "{high, low}"])
def test_a_port_must_be_a_signal_that_a_testbench_can_find(expression):
    outputs = "output [3:0] total;" if expression == "total" else "output [1:0] high, low;"
    judgement = judged(
        counter(f"input clk, rst, en; {outputs}", ports=f"clk, rst, en, .count({expression})")
    )
    assert judgement.label == "interface_mismatch"
    assert [finding.message for finding in errors(judgement)] == [
        "port count must be a signal of that name, not an expression"
    ]


@pytest.mark.parametrize(
    ("source", "has"),
    [
        (counter().replace("counter_4bit", "Counter"), "Counter"),
        ("", "no module"),
        ("// x", "no module"),
    ],
)
def test_the_top_module_must_have_the_tasks_name(source, has):
    judgement = judged(source)
    assert judgement.label == "interface_mismatch"
    assert f"must be named counter_4bit, but it has {has} [" in judgement.feedback


DOUBLING = "`define A0 en ^\n" + "".join(f"`define A{n + 1} `A{n} `A{n}\n" for n in range(17))
TOO_LARGE = {
    "long_file": counter() + "// padding\n" * 48_000,
    "macro_bomb": beside(DOUBLING + "wire w = `A17 en;"),
    "many_tokens": beside(DOUBLING.replace("en ^", ";") + "`A17"),
    "huge_memory": beside("reg [7:0] ram [0:(1<<28)-1];"),
    "large_memory": beside("reg [7:0] ram [0:131071];"),
    "large_vector": beside("reg [65535:0] wide;"),
    "huge_vector": beside("reg [(1<<30):0] wide;"),
    "endless_generate_loop": beside("for (genvar i = 0; i >= 0; i++) begin : g end"),
    "endless_recursion": beside("r u();", before="module r; r u(); endmodule"),
    "deep_nesting": beside(f"wire w = {'(' * 5000}en{')' * 5000};"),
    "endless_constant_function": beside(
        "function integer f(input a); while (1) f = 1; endfunction\nlocalparam N = f(1);"
    ),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_design_past_the_stated_size_is_refused(name):
    judgement = judged(TOO_LARGE[name])
    assert judgement.verdict == "LINT_FAIL"
    assert [finding.kind for finding in errors(judgement)] == ["too_large"], judgement.feedback


LEGAL = {
    "a_memory_just_within_the_limit": beside("reg [7:0] ram [0:8190];"),
    "a_long_expression": through(f"wire [3:0] next = count + 1{' + 0' * 1900};"),
    "a_long_else_if_chain": beside(
        "reg r; always @* " + "".join(f"if (count == {n}) r = 1; else " for n in range(256)) + ";"
    ),
    "a_testbench_in_a_branch_not_taken": beside("`ifdef DEBUG\ninitial #1 $finish;\n`endif"),
    "a_macro_never_used": beside("`define STOP $finish"),
    "words_in_a_string": beside('localparam NAME = "$finish `include #1";'),
    "a_list_that_leaves_out_constants": beside(
        "wire one = 1; reg [3:0] rom [0:1]; initial rom[0] = 1;\n"
        "reg r; always @(en) r = one & rom[en];"
    ),
    "a_list_of_every_bit": beside("reg r; always @(count[0] or count[1]) r = ^count[1:0];"),
    "case_equality_on_known_values": beside("wire w = count === 4'd3;"),
    "a_function_whose_signals_are_all_listed": beside(
        "reg r; function f(input a); f = a & rst; endfunction always @* r = f(en) | rst;"
    ),
    "a_reference_into_a_named_block": counter(
        f"if (1) begin : g wire w = en; end wire v = g.w;{COUNTS}"
    ),
}


@pytest.mark.parametrize("name", LEGAL)
def test_what_only_looks_forbidden_passes(name):
    judgement = judged(LEGAL[name], "lint")
    assert judgement.verdict == "PASS", judgement.feedback
