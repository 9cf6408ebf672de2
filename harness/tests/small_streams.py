"""The task that `tecpatl new --stream` writes, with edits, and designs for it."""

from contextlib import chdir

from tecpatl.gates.judge import judge
from tecpatl.tasks.task import read_task
from tecpatl.validation.scaffold import start_task

TESTS = "test_sums.py"


def stream_task(root, *edits):
    """Each edit is a file, a text in it, and what replaces that."""
    with chdir(root):
        start_task("sums", stream=True)
    folder = root / "tasks" / "sums"
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
    return read_task(folder)


def with_limits(root, **limits):
    python = ", ".join(f"{name}={value}" for name, value in limits.items())
    verilog = ", ".join(f".{name.upper()}({value})" for name, value in limits.items())
    return stream_task(
        root,
        (TESTS, "latency=3, wait=3, capacity=2", python),
        ("checker.v", ".LATENCY(3), .WAIT(3), .CAPACITY(2)", verilog),
    )


def design(body):
    return f"""
module sums(input clk, rst, in_valid, out_ready, input [3:0] in_a, in_b,
            output in_ready, out_valid, output [4:0] out_sum);
{body}
endmodule
"""


def slow(latency, rest=0):
    """One request at a time. After each result it refuses for `rest` cycles."""
    return design(f"""
  reg [2:0] step;
  reg [4:0] sum;
  assign in_ready = step == 0, out_valid = step == {latency}, out_sum = sum;
  always @(posedge clk) begin
    if (rst) step <= 0;
    else if (in_ready ? in_valid : !out_valid || out_ready)
      step <= step == {latency + rest} ? 0 : step + 1;
    if (in_ready) sum <= in_a + in_b;
  end""")


def pipeline(stages):
    return design(f"""
  reg [{stages - 1}:0] valid;
  reg [{5 * stages - 1}:0] sums;
  wire [4:0] sum = in_a + in_b;
  assign in_ready = !out_valid || out_ready;
  assign out_valid = valid[{stages - 1}], out_sum = sums >> {5 * stages - 5};
  always @(posedge clk) begin
    if (in_ready) valid <= {{valid, in_valid}};
    if (in_ready) sums <= {{sums, sum}};
    if (rst) valid <= 0;
  end""")


WIRES = design("assign in_ready = out_ready, out_valid = in_valid, out_sum = in_a + in_b;")


def broken_rules(task, source, gate):
    """The names of the rules that this gate finds broken."""
    judgement = judge(task, source, gates=[gate])
    result = judgement.gate(gate)
    assert result.status in ("pass", "fail"), judgement.feedback
    tables = [result.proof.counterexample] if result.proof else [t.table for t in result.tests]
    return {table.broken.name for table in tables if table}
