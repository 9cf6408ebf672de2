"""Right schemes in many styles pass the crossing gate. Each wrong one is named, with its line."""

from pathlib import Path

import pytest

from tecpatl import judge, load_task

HERE = Path(__file__).parent
MUTANTS = HERE.parents[3] / "mutants"
FIFO, WORD, EVENTS = (
    (MUTANTS / name / "second_design.v").read_text()
    for name in ("async_fifo", "word_crossing", "event_crossing")
)
FLAGGED, SYNCHRONISED, RING = (
    (HERE / "designs" / f"{name}.v").read_text()
    for name in ("flagged_fifo", "synchronised_word", "ring_of_toggles")
)
QUICK = {
    *("two_phase", "ring_with_registered_reset", "free_running_capture", "binary_count"),
    *("one_stage", "gray_after_the_register", "first_stage_read_twice", "word_with_no_qualifier"),
    *("reset_of_the_other_side", "synchronised_twice", "ready_from_the_other_side", "gated_clock"),
}


def edited(source, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def word_with(declarations, *edits):
    return edited(WORD, "  assign src_ready", f"  {declarations}\n  assign src_ready", *edits)


def cases(table):
    slow = [pytest.mark.thorough]
    return [pytest.param(c, id=n, marks=[] if n in QUICK else slow) for n, c in table.items()]


def crossing(source):
    """At one setting. The larger right FIFO is proven only at the least depth."""
    name = next(n for n in ("async_fifo", "word_crossing", "event_crossing") if n in source)
    return judge(load_task(name).at_each_setting()[source == FLAGGED], source, gates=["crossing"])


DATA = "dst_valid ? held : 16'd0"
RIGHT = {
    "gray_pointers": FIFO,
    "registered_flags_and_read": FLAGGED,
    "two_phase": WORD,
    "four_phase": load_task("word_crossing").reference,
    "word_through_synchronisers": SYNCHRONISED,
    "gray_count": EVENTS,
    "ring_with_registered_reset": RING,
    "held_word_as_the_output": edited(WORD, DATA, "held"),
    "free_running_capture": word_with(
        "reg [15:0] copy; always @(posedge dst_clk) copy <= held;", DATA, "copy"
    ),
    "inverted_request": edited(
        WORD, "req_meta <= req;", "req_meta <= !req;", "<= req_meta;", "<= !req_meta;",
        "req_meta <= 1'b0", "req_meta <= 1'b1",
    ),
    "reset_as_a_gate": edited(WORD, "req_meta <= req;", "req_meta <= req & ~dst_rst;"),
    "clock_by_another_name": word_with(
        "wire clock = dst_clk;", "posedge dst_clk", "posedge clock"
    ),
    "gray_a_cycle_late": edited(
        EVENTS, "src_gray <= src_next ^ (src_next >> 1);", "", "src_gray <= 3'd0;", "",
        "  assign dst_pulse",
        "  always @(posedge src_clk) src_gray <= src_bin ^ (src_bin >> 1);\n  assign dst_pulse",
    ),
    "a_flag_that_says_alive": word_with(
        "reg alive; reg [1:0] seen; always @(posedge dst_clk) alive <= !dst_rst;\n"
        "always @(posedge src_clk) seen <= {seen[0], alive};\n"
        "wire idle = req == ack_sync && seen[1];",
        "src_ready = req == ack_sync", "src_ready = idle",
    ),
}  # fmt: skip

BINARY_WRITES = ("wr_gray <= wr_next ^ (wr_next >> 1)", "wr_gray <= wr_next")
WRONG = {
    # The design, the finding's kind, words of its message, and words of the line that it names.
    "binary_pointers": (
        edited(FIFO, *BINARY_WRITES, "rd_next ^ (rd_next >> 1)", "rd_next",
               "3 << (AW - 1)", "DEPTH"),
        "several_bits_change", "cross a count in Gray code", "",
    ),
    "binary_pointer_behind_registered_flags": (
        edited(FLAGGED, "wnext ^ (wnext >> 1)", "wnext", "binary(wq)", "wq"),
        "several_bits_change", "can change at one edge of wr_clk", "",
    ),
    "binary_count": (
        edited(EVENTS, "src_next ^ (src_next >> 1)", "src_next", " ^ (dst_bin >> 1)", ""),
        "several_bits_change", "synchronised separately, in gray_meta", "",
    ),
    "one_stage": (
        edited(WORD, "req_sync <= req_meta;", "req_sync <= req;"),
        "single_stage", "req_sync samples req, which is on src_clk", "req_sync <= req;",
    ),
    "one_stage_for_a_pointer": (
        edited(FIFO, "(wr_gray ^ rd_gray_sync)", "(wr_gray ^ rd_gray_meta)"),
        "single_stage", "rd_gray_meta samples rd_gray", "rd_gray_meta <= rd_gray;",
    ),
    "one_stage_in_a_submodule": (
        edited(FLAGGED, "chain[2];", "chain[0];"), "single_stage", ".chain samples", "d};"
    ),
    "logic_between_the_stages": (
        edited(WORD, "ack_sync <= ack_meta;", "if (!src_ready) ack_sync <= ack_meta;"),
        "single_stage", "when it is used by ack_sync", "ack_meta <= ack;",
    ),
    "gray_after_the_register": (
        edited(EVENTS, "gray_meta <= src_gray;", "gray_meta <= src_bin ^ (src_bin >> 1);"),
        "logic_before_synchroniser", "gray_meta has logic in front of it, which reads src_bin",
        "gray_meta <= src_bin",
    ),
    "request_made_of_two_registers": (
        word_with(
            "reg odd; always @(posedge src_clk) odd <= !src_rst && !odd;\n"
            "reg mixed; always @(posedge src_clk)\n"
            "mixed <= !src_rst && (req ^ (src_valid && src_ready) ^ !odd);",
            "req_meta <= req;", "req_meta <= mixed ^ odd;",
        ),
        "logic_before_synchroniser", "straight from one flip-flop on src_clk", "mixed ^ odd",
    ),
    "first_stage_read_twice": (
        edited(WORD, "req_sync != ack;", "req_sync != ack && req_meta != ack;"),
        "first_stage_fans_out", "only req_sync may read it, and not", "req_meta <= req;",
    ),
    "edge_taken_from_the_first_stage": (
        word_with(
            "reg [1:0] reqs; always @(posedge dst_clk) reqs <= dst_rst ? 0 : {reqs[0], req};",
            "req_sync != ack;", "reqs[1] != ack && reqs[0] != ack;",
        ),
        "first_stage_fans_out", "only reqs[1] may read it", "{reqs[0], req}",
    ),
    "first_stage_with_two_seconds": (
        word_with(
            "reg twin; always @(posedge dst_clk) twin <= req_meta;",
            "req_sync != ack;", "req_sync != ack && twin != ack;",
        ),
        "first_stage_fans_out", "req_meta is the first stage", "req_meta <= req;",
    ),
    "word_with_no_qualifier": (
        edited(WORD, DATA, "held", "dst_valid = req_sync != ack", "dst_valid = req != ack"),
        "foreign_output", "the output dst_valid is on dst_clk, but depends on req", "dst_valid =",
    ),
    "word_sampled_as_it_changes": (
        word_with(
            "reg [15:0] early; reg moved; always @(posedge dst_clk) begin\n"
            "moved <= !dst_rst && (moved ? !dst_valid || !dst_ready : held != early);\n"
            "if (dst_rst || !moved) early <= held; end",
            DATA, "early",
        ),
        "unsynchronised", "can sample held, which is on src_clk, while that changes", "<=",
    ),
    "no_synchroniser": (
        edited(FLAGGED, "rnext != binary(wq)", "rbin != wbin && !rd_valid"),
        "unsynchronised", "rd_valid is on rd_clk, but can sample wbin", "rd_valid} <=",
    ),
    "word_and_request_together": (
        edited(SYNCHRONISED, "reqs[3] != reqs[2]", "reqs[2] != reqs[1]"),
        "reconvergence", "can arrive a cycle apart", "",
    ),
    "word_and_request_straight_to_the_ports": (
        word_with(
            "reg [15:0] meta, seen; always @(posedge dst_clk) {seen, meta} <= {meta, held};",
            DATA, "seen",
        ),
        "reconvergence", "the ports then break the spec", "",
    ),
    "synchronised_twice": (
        word_with(
            "reg [1:0] again; always @(posedge dst_clk) again <= dst_rst ? 0 : {again[0], req};",
            "req_sync != ack;", "req_sync != ack && again[1] != ack;",
        ),
        "reconvergence", "req is synchronised twice", "",
    ),
    "reset_of_the_other_side": (
        edited(WORD, "if (dst_rst)", "if (dst_rst || src_rst)"),
        "foreign_reset", "is on dst_clk, but reads src_rst, an input on src_clk", "<=",
    ),
    "asynchronous_reset_of_the_other_side": (
        edited(FLAGGED, "!rd_rst), .d(wgray", "!wr_rst), .d(wgray"),
        "foreign_reset", "use the reset of rd_clk", "d};",
    ),
    "asynchronous_reset_from_a_far_register": (
        edited(RING, "posedge dst_clk or posedge dst_rst)\n    if (dst_rst)",
               "posedge src_clk or posedge src_rst)\n    if (src_rst)"),
        "foreign_reset", "its asynchronous reset comes from settling", "",
    ),
    "input_of_the_other_side": (
        edited(SYNCHRONISED, "{word_meta, held}", "{word_meta, src_data}"),
        "foreign_input", "word_meta is on dst_clk, but reads src_data", "word_meta",
    ),
    "ready_from_the_other_side": (
        edited(WORD, "req == ack_sync", "req == ack"),
        "foreign_output", "src_ready is on src_clk, but depends on ack", "assign src_ready",
    ),
    "gated_clock": (
        word_with(
            "reg [15:0] copy; wire load = dst_clk && !dst_valid;\n"
            "always @(posedge load) copy <= held;", DATA, "copy",
        ),
        "derived_clock", "copy must take the rising edge of src_clk or dst_clk", "posedge load",
    ),
    "falling_edge": (
        edited(EVENTS, "posedge dst_clk", "negedge dst_clk"), "derived_clock", "must take", "<="
    ),
    "clock_as_data": (
        edited(EVENTS, "dst_pulse = gray", "dst_pulse = !dst_clk && gray"),
        "clock_as_data", "dst_bin reads the clock dst_clk", "dst_bin + 3",
    ),
}  # fmt: skip


@pytest.mark.parametrize("source", cases(RIGHT))
def test_a_right_scheme_is_proven_safe(source):
    judgement = crossing(source)
    assert judgement.gate("crossing").status == "pass", judgement.feedback


@pytest.mark.parametrize("case", cases(WRONG))
def test_a_wrong_scheme_is_named(case):
    source, kind, words, code = case
    judgement = crossing(source)
    assert (judgement.verdict, judgement.label) == ("CROSSING_FAIL", "unsafe_crossing")
    finding = judgement.gate("crossing").findings[0]
    assert finding.kind == kind and words in finding.message, judgement.feedback
    assert code in source.split("\n")[finding.line - 1], judgement.feedback


def test_an_asynchronous_reset_from_logic_gets_no_verdict():
    source = edited(RING, "settling >> 1", "{1'b0, settling[1] || follower == 4'b0101}")
    judgement = crossing(source)
    assert judgement.verdict == "UNDECIDED"
    assert "logic drives the asynchronous reset of" in judgement.feedback
