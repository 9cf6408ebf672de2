"""A counter that keeps its count in 64 KiB of memory, a word further on at each step."""

import pytest
from small_designs import COUNTER, NET_PORTS, counter, errors
from small_proofs import with_a_short_search, without_engines

from tecpatl import judge, load_task
from tecpatl.gates import memories
from tecpatl.gates.formal import miter
from tecpatl.gates.yosys import YosysRun

WALKS = """
reg [7:0] ram [0:65535];
reg [15:0] at;
wire [15:0] to = rst ? 16'd0 : at + 16'd1;
wire writing = rst || en;
assign count = ram[at][3:0];
always @(posedge clk) begin
  if (writing) ram[to] <= rst ? 8'd0 : ram[at] + 8'd1;
  if (rst || en) at <= to;
end
"""


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    with_a_short_search(monkeypatch)
    without_engines(monkeypatch)


def walker(*edits):
    body = WALKS
    for old, new in edits:
        assert body.count(old) == 1
        body = body.replace(old, new)
    return counter(body, ports=NET_PORTS)


def test_a_right_design_passes_with_its_memory_kept_and_is_never_called_proven():
    judgement = judge(COUNTER, walker())
    assert judgement.verdict == "PASS", judgement.feedback
    cells = judgement.gate("synth").cells
    assert cells["mem_v2"] == 1
    assert sum(cells.values()) < 500
    assert judgement.assurance.level == "searched"
    assert "each large memory cut down to 16 words" in judgement.feedback


def test_a_late_bug_is_found_and_confirmed_on_the_whole_memory():
    judgement = judge(COUNTER, walker(("ram[at] + 8'd1", "ram[at] + (at != 16'd200)")))
    assert (judgement.verdict, judgement.label) == ("FORMAL_FAIL", "logic_bug")
    assert judgement.gate("formal").proof.counterexample.rows[-1].cycle > 200


def test_a_word_that_the_model_forgets_is_no_bug():
    """Each step adds word 0, which only reset writes. Later writes push it out of the model."""
    keeps_one = """
    reg [7:0] ram [0:65535];
    reg [15:0] at;
    reg [3:0] own;
    assign count = own;
    always @(posedge clk) begin
      ram[rst ? 16'd0 : {1'b1, at[14:0]}] <= 8'd1;
      at <= rst ? 16'd0 : at + 16'd1;
      own <= rst ? 4'd0 : own + (en ? ram[0][3:0] : 4'd0);
    end
    """
    judgement = judge(COUNTER, counter(keeps_one, ports=NET_PORTS), gates=["formal"])
    assert judgement.verdict == "PASS", judgement.feedback


@pytest.mark.parametrize(
    "edits",
    [
        [("if (writing)", "if (en && !rst)"), ("assign", "initial ram[0] = 0; assign")],
        [
            (
                "wire writing = rst || en;",
                "reg odd = 0; always @(posedge clk) odd <= odd && at != 99;\n"
                "wire writing = rst || en || odd;",
            ),
            ("ram[to] <= rst", "ram[rst || en ? to : at] <= rst"),
        ],
    ],
    ids=["first contents", "an enable with no reset"],
)
def test_the_netlist_still_starts_unknown(edits):
    assert judge(COUNTER, walker(*edits)).verdict == "NETLIST_FAIL"


@pytest.mark.parametrize("lowered", [False, True])
def test_a_loop_that_fills_the_memory_at_time_zero_does_not_stall_synthesis(lowered):
    fills = "integer i; initial for (i = 0; i < 65536; i = i + 1) ram[i] = 0;\nassign"
    source = walker(("assign", fills), ("|| en;", "|| en inside {1};" if lowered else "|| en;"))
    judgement = judge(COUNTER, source, gates=["synth", "netlist"])
    assert (judgement.verdict, judgement.gate("synth").lowered) == ("PASS", lowered)


@pytest.fixture
def middling(monkeypatch):
    """A counter beside 32 words, which here count as RAM between 1 and 8 KiB."""
    monkeypatch.setattr(memories, "FLIP_FLOP_BITS", 64)

    def design(stumbles, write="ram[at] <= at[3:0];"):
        return counter(f"""
            reg [3:0] ram [0:31];
            reg [4:0] at;
            reg [4:0] stray = 0;
            reg full;
            always @(posedge clk) begin
              {write}
              {{full, at}} <= rst ? 6'd0 : {{full || &at, at + 5'd1}};
              count <= rst ? 4'd0 : count + en;
              if (!rst && {stumbles}) count <= 4'd0;
            end
        """)

    return design


@pytest.mark.parametrize(
    "stumbles",
    ["full && ram[at] == 5", "at == 2 && ram[at] == 9"],
    ids=["an old word", "power-up contents"],
)
def test_every_word_of_a_middling_memory_is_searched(middling, stumbles):
    judgement = judge(COUNTER, middling(stumbles), gates=["synth", "formal"])
    assert judgement.gate("synth").cells["mem_v2"] == 1
    assert judgement.verdict == "FORMAL_FAIL", judgement.feedback


def test_a_middling_memory_is_modelled_if_yosys_runs_out_of_time(middling, monkeypatch):
    def slow(*arguments, large, **values):
        late = YosysRun({}, "Yosys needs more than 30 s", "30 s")
        return run_script(*arguments, large=large, **values) if large else late

    run_script = miter.run_script
    monkeypatch.setattr(miter, "run_script", slow)
    judgement = judge(COUNTER, middling("full && at == 2 && ram[at] == 9"), gates=["formal"])
    assert (judgement.verdict, judgement.gate("formal").proof.memory_words) == ("PASS", 16)


@pytest.mark.parametrize(
    ("address", "verdict"), [("stray", "NETLIST_FAIL"), ("{1'b1, stray[3:0]}", "PASS")]
)
def test_a_write_to_an_unknown_address_spoils_the_words_that_it_might_reach(
    middling, address, verdict
):
    """Only its initial value keeps `stray` at 0, and so off word 1."""
    write = f"ram[rst ? 5'd1 : {address}][2:0] <= {{3{{rst}}}}; stray <= stray * 5'd3 ^ stray >> 1;"
    judgement = judge(COUNTER, middling("!ram[1][0]", write), gates=["sim", "synth", "netlist"])
    assert judgement.gate("synth").cells["mem_v2"] == 1
    assert judgement.verdict == verdict, judgement.feedback


def test_a_chip_has_no_room_for_a_large_memory():
    task = load_task("tt_pwm")
    source = task.reference.replace("endmodule", "reg [7:0] ram [0:8191];\nendmodule")
    assert [finding.kind for finding in errors(judge(task, source))] == ["too_large"]


@pytest.mark.parametrize(("words", "kinds"), [(1 << 14, []), (1 << 18, ["too_large"])])
def test_a_constant_function_takes_no_room_on_a_chip_but_has_a_limit(words, kinds):
    task = load_task("tt_pwm")
    function = f"""
function integer f(input integer n);
reg [7:0] t [{words}]; begin t[1] = n; f = t[1]; end endfunction
localparam N = f(3);
endmodule"""
    judgement = judge(task, task.reference.replace("endmodule", function), gates=["lint"])
    assert [finding.kind for finding in errors(judgement)] == kinds
