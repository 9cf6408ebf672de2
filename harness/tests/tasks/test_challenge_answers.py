"""A checker's bounds that are off on one input give wrong verdicts, so every input is compared."""

import runpy
import subprocess
from importlib.resources import files

import pytest

from tecpatl import list_tasks, load_task
from tecpatl.tools.eda import toolchain

MOST_BITS = 16
HANDSHAKES = ("in_valid", "in_ready", "out_valid", "out_ready")


def payload(ports, prefix):
    return {n: bits for n, bits in ports.items() if n.startswith(prefix) and n not in HANDSHAKES}


def has_countable_ranges(name):
    task = load_task(name)
    bits = sum(payload(task.inputs, "in_").values())
    return ".RANGES(" in task.checker and 0 < bits <= MOST_BITS


def split(word, ports):
    values = {}
    for name, bits in reversed(ports.items()):
        word, values[name] = divmod(word, 1 << bits)
    return values


def every_answer(task, folder):
    """For each free value: the request that the checker makes of it, and its least and most."""
    inputs, outputs = payload(task.inputs, "in_"), payload(task.outputs, "out_")
    bench = f"""
        module top;
          {"".join(f"reg [{bits - 1}:0] free_{name};" for name, bits in inputs.items())}
          {task.module}_checker c (
              .rst(1'b1), .free_in_valid(1'b1), {", ".join(f".free_{name}" for name in inputs)});
          initial for (int value = 0; value < {1 << sum(inputs.values())}; value++) begin
            {{{", ".join(f"free_{name}" for name in inputs)}}} = value;
            #1 $display("%d %d", c.board.request, c.board.answer);
          end
        endmodule
    """
    library = (files("tecpatl.gates") / "templates" / "checkers.v").read_text("utf-8")
    (folder / "all.v").write_text(library + task.checker + bench, "utf-8")
    subprocess.run([toolchain().iverilog, "-g2012", "-s", "top", "all.v"], cwd=folder, check=True)
    printed = subprocess.check_output([toolchain().vvp, "a.out"], cwd=folder, text=True)
    for line in printed.splitlines():
        request, answer = map(int, line.split())
        least, most = divmod(answer, 1 << sum(outputs.values()))
        yield split(request, inputs), split(least, outputs), split(most, outputs)


@pytest.mark.thorough
@pytest.mark.parametrize("name", [*filter(has_countable_ranges, list_tasks(kind="challenge"))])
def test_the_checker_has_the_bounds_of_the_testbench(name, tmp_path):
    task = load_task(name)
    predict = runpy.run_path(str(task.folder / f"test_{name}.py"))["predict"]
    answers = list(every_answer(task, tmp_path))
    assert len(answers) == 1 << sum(payload(task.inputs, "in_").values())
    for request, least, most in answers:
        for port, right in predict(request).items():
            size = 1 << task.outputs[port]
            assert (least[port], most[port]) == (right[0] % size, right[-1] % size), request
