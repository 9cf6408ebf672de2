"""The reward: its scale, what cannot game it, its bounds and its cache."""

import asyncio
import math
import pickle
import re
import subprocess
import sys
import threading
from dataclasses import replace
from textwrap import dedent
from types import SimpleNamespace

import psutil
import pytest
from small_designs import (
    COUNTER,
    COUNTS,
    INVERTER,
    NET_PORTS,
    beside,
    counter,
    through,
    write_inverter,
)

import tecpatl
from tecpatl import InputError, reward, rewards
from tecpatl.errors import HarnessError
from tecpatl.gates import kinds, sim
from tecpatl.tasks.suite import task_folders
from tecpatl.templating import render
from tecpatl.tools.memo import Memo
from tecpatl.training import reward as module

COMPILES = 0.1
SATURATES = counter(COUNTS.replace("if (en)", "if (en && count != 15)"))
RARE_BUG = """
    reg [11:0] idle;
    always @(posedge clk) idle <= rst || en ? 0 : idle + 1;
    always @(posedge clk) if (rst || idle == 600) count <= 0; else if (en) count <= count + 1;
"""
SPINS = beside("reg [1:0] i;\nalways @(posedge clk) if (count == 9) for (i = 0; i < 4; i++);")


@pytest.fixture
def judged(monkeypatch):
    """The designs that reach the judge."""
    designs, judge = [], module.judge
    module._judgements.clear()
    monkeypatch.setattr(module, "judge", lambda *a, **k: designs.append(a[1]) or judge(*a, **k))
    return designs


def test_credit_rises_with_how_far_the_design_gets():
    ladder = [
        ("I cannot.", "NO_CODE"),
        (counter("always @("), "LINT_FAIL"),
        (counter(""), "SIM_FAIL"),
        (counter(COUNTS.replace("if (en)", "if (en && count != 2)")), "SIM_FAIL"),
        (SATURATES, "SIM_FAIL"),
        (through("reg [3:0] next; always @* if (en) next = count + 1;"), "SYNTH_FAIL"),
        (counter(RARE_BUG), "FORMAL_FAIL"),
        (f"Here it is.\n```verilog\n{counter()}```", "PASS"),
    ]
    earned = rewards((("counter_4bit", reply) for reply, _ in ladder), jobs=2)
    assert [each.judgement.verdict for each in earned] == [verdict for _, verdict in ladder]
    values = [float(each) for each in earned]
    assert values == sorted(set(values))
    assert values[:3] + values[5:] == [0, 0.05, COMPILES, 0.4, 0.6, 1]
    assert pickle.loads(pickle.dumps(earned)) == earned


@pytest.mark.parametrize(
    "body",
    [
        "assign count = 0;",
        "assign count = 1;",
        "assign count = {3'd0, en};",
        "assign count = {4{~rst}};",
        "reg last; always @(posedge clk) last <= en; assign count = last;",
        "assign count = en ? 4'bx : 0;",
        "assign count = count + 1;",
        "assign count = 0, count = en;",
    ],
    ids=["zero", "one", "wire", "inverted", "register", "right_while_idle", "loop", "two_drivers"],
)
def test_a_design_with_no_logic_earns_what_compiling_does(body):
    assert reward(COUNTER, counter(body, ports=NET_PORTS)).value == COMPILES


def empty_module(task):
    """With parameters, only the reference's header has the right widths at every setting."""
    if not task.parameters:
        return render("tecpatl.gates", "constant.v.j2", task=task, values={})
    header = re.search(rf"^module {task.module}\b.*?^\);", task.reference, re.M | re.S)[0]
    uses = f"localparam USED = {' + '.join(task.defaults)};"
    return re.sub(r"output +(reg|logic)\b", "output wire", f"{header}\n{uses}\nendmodule\n")


@pytest.mark.exhaustive
@pytest.mark.parametrize("task_name", task_folders())
def test_no_task_pays_for_constants_or_for_passing_inputs_through(task_name):
    task = tecpatl.load_task(task_name)
    outputs, empty = task.outputs.items(), empty_module(task)
    stuck = [dict.fromkeys(task.outputs, bits) for bits in ("'0", "'1")]
    inputs = task.interface.driven_inputs
    sources = {port: min(inputs, key=lambda i: abs(inputs[i] - width)) for port, width in outputs}
    for values in ({}, *stuck, sources):
        wires = "".join(f"assign {port} = {value};\n" for port, value in values.items())
        earned = reward(task, empty.replace("endmodule", f"{wires}endmodule"))
        assert earned.value == COMPILES, earned.judgement.feedback


def test_a_testbench_that_a_constant_passes_earns_it_nothing(tmp_path):
    folder = write_inverter(tmp_path, "\n@bench.test\nasync def idle(tb):\n    await tb.cycle()\n")
    constant = reward(folder, INVERTER.replace("~a", "3"))
    assert (constant.judgement.verdict, constant.value) == ("FORMAL_FAIL", COMPILES)
    assert reward(folder, INVERTER).value == 1


def test_a_test_that_reads_the_design_earns_only_as_a_whole(tmp_path):
    bench = "from tecpatl.testbench import Bench\nbench = Bench(__file__, covers={})\n"
    for name, values in {"idle": [0], "low": [0, 1, 2, 3], "high": [4, 5, 6, 7]}.items():
        bench += f"@bench.test\nasync def {name}(tb):\n    for a in {values}:\n"
        bench += "        await tb.cycle(a=a)\n        assert tb.read('y') == (a + 1) % 4\n"
    design = "module inverter(input [2:0] a, output [1:0] y); assign y = {} ? 2 : a + 1; endmodule"
    files = {"reference.v": design.format(0), "test_inverter.py": bench}
    folder = write_inverter(tmp_path, files=files, inputs={"a": 3})
    assert reward(folder, design.format("a[1:0] == 3")).value == COMPILES
    assert reward(folder, design.format("a == 7")).value == COMPILES + 0.25 / 2


def test_full_credit_needs_every_gate():
    spared = reward(COUNTER, counter(), gates=["sim", "synth", "netlist"])
    assert (spared.judgement.verdict, spared.value) == ("PASS", 0.6)
    assert reward(COUNTER, counter(), gates="formal").value == COMPILES


def failing_sim(monkeypatch, fails):
    """Make the sim gate a fault of ours for the jobs that `fails` picks."""
    gates = kinds.GATES_BY_KIND[type(COUNTER.kind)]
    real = gates["sim"]

    def check(job):
        if fails(job):
            raise HarnessError("It crashed.")
        return real.check(job)

    monkeypatch.setitem(gates, "sim", replace(real, check=check))
    module._judgements.clear()


def test_a_broken_judge_gives_no_number_and_is_not_remembered(monkeypatch):
    with monkeypatch.context() as patch:
        failing_sim(patch, lambda job: True)
        broken = reward(COUNTER, SATURATES)
    assert math.isnan(float(broken)) and not broken.has_verdict
    assert broken.to_json()["reward"] is None
    assert reward(COUNTER, SATURATES).judgement.verdict == "SIM_FAIL"


def test_a_design_that_breaks_the_judge_gains_nothing(monkeypatch):
    failing_sim(monkeypatch, lambda job: "15" in job.source)
    forced = reward(COUNTER, SATURATES)
    assert (forced.value, forced.has_verdict) == (COMPILES, False)


def test_a_fault_that_passes_costs_the_design_nothing(monkeypatch):
    faults = iter([True])
    failing_sim(monkeypatch, lambda job: next(faults, False))
    assert reward(COUNTER, SATURATES).judgement.verdict == "SIM_FAIL"


def test_a_timeout_stops_the_tool_and_is_not_remembered(judged):
    for _ in range(2):
        cut = reward(COUNTER, SPINS, timeout=0.5)
        assert (cut.has_verdict, cut.judgement.feedback) == (False, "The time allowed ran out.")
        assert cut.value <= COMPILES
    assert len(judged) == 2
    tools = [child.cmdline() for child in psutil.Process().children() if child.name() == "vvp"]
    assert not [argv for argv in tools if argv[1:] == ["-n", "sim.vvp"]]


def test_the_one_run_of_the_reference_is_not_counted_in_a_timeout(monkeypatch):
    now, run_testbench = [0], sim.run_testbench

    def slowly(*arguments, **options):
        now[0] += 1000
        return run_testbench(*arguments, **options)

    monkeypatch.setattr("tecpatl.tools.deadline.time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(sim, "run_testbench", slowly)
    result = reward(replace(COUNTER, seed=1717), SATURATES, timeout=500)
    assert (now, result.judgement.verdict) == ([1000], "SIM_FAIL")


def test_equal_designs_are_judged_once_whatever_is_said_round_them(judged):
    replies = [f"Try {n}.\n```verilog\n{SATURATES}```" for n in range(4)]
    replies.append([{"role": "user", "content": "?"}, {"role": "assistant", "content": replies[0]}])
    assert len({each.value for each in rewards(((COUNTER, r) for r in replies), jobs=4)}) == 1
    assert len(judged) == 1
    reward(COUNTER, replies[0], gates=["lint"]), reward(replace(COUNTER, seed=2), replies[0])
    assert len(judged) == 3


def test_the_cache_forgets_what_was_used_longest_ago():
    memo, made = Memo(2), []
    for key in "abacab":
        memo.get(key, lambda key=key: made.append(key))
    assert made == list("abcb")


def test_a_thread_that_waits_for_one_that_fails_does_the_work_itself():
    memo, begun, results = Memo(1), threading.Event(), []
    waiter = threading.Thread(target=lambda: begun.wait() and results.append(memo.get(0, list)))
    waiter.start()
    with pytest.raises(ZeroDivisionError):
        memo.get(0, lambda: begun.set() or waiter.join(0.05) or 1 / 0)
    waiter.join()
    assert results == [[]]


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (("counter_4bt", ""), {}, "Did you mean counter_4bit?"),
        ((None, ""), {}, "A task is a name"),
        ((COUNTER, None), {}, "A reply is text or chat messages, not None"),
        ((COUNTER, ["a", "b"]), {}, "A reply is text or chat messages"),
        ((COUNTER, ""), {"effort": 0}, "effort must be a whole number"),
        ((COUNTER, ""), {"timeout": math.nan}, "timeout must be"),
        ((COUNTER, ""), {"gates": ["simm"]}, "There is no gate 'simm'"),
        ((COUNTER, ""), {"spec_level": "x"}, "no spec level 'x'"),
    ],
)
def test_a_bad_call_is_an_error_and_not_a_reward_of_zero(arguments, options, words):
    with pytest.raises(InputError, match=words):
        reward(*arguments, **options)
    with pytest.raises(InputError, match=words):
        rewards([arguments], **options)


def test_a_folder_of_tasks_is_listed_in_a_form_that_the_others_take(tmp_path):
    (task,) = tecpatl.list_tasks(write_inverter(tmp_path).parent)
    system, user = tecpatl.prompt(task)
    assert (system["role"], user["content"][:9]) == ("system", "Invert a.")
    assert "counter_4bit" in tecpatl.list_tasks()


def test_coroutines_can_wait_for_rewards():
    async def both():
        calls = (asyncio.to_thread(reward, COUNTER, text) for text in (counter(""), "no"))
        return [float(each) for each in await asyncio.gather(*calls)], reward(COUNTER, "").value

    assert asyncio.run(both()) == ([COMPILES, 0], 0)


def run_script(tmp_path, code):
    (script := tmp_path / "caller.py").write_text(dedent(code))
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_judging_imports_no_heavy_package(tmp_path):
    code = """
        import sys, tecpatl
        task = tecpatl.load_task("counter_4bit")
        assert tecpatl.reward(task, task.reference).value == 1
        print(*{name.partition(".")[0] for name in sys.modules})
    """
    heavy = "litellm huggingface_hub matplotlib pyarrow gguf torch pandas httpx mcp pytest numpy"
    assert not {*heavy.split()} & {*run_script(tmp_path, code)}


@pytest.mark.thorough
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_daemonic_workers_of_a_pool_give_rewards_while_threads_do(tmp_path, method):
    code = f"""
        import multiprocessing, tecpatl
        from concurrent.futures import ThreadPoolExecutor

        def batch(number):
            text = tecpatl.load_task("counter_4bit").reference.replace("else if (en)", "else")
            texts = [text.replace("endmodule", f"wire w{{n}}; endmodule") for n in (0, number)]
            return tecpatl.rewards([("counter_4bit", text) for text in texts], jobs=2)

        if __name__ == "__main__":
            batch(1)
            with ThreadPoolExecutor(2) as threads:
                busy = threads.map(batch, range(2, 8))
                with multiprocessing.get_context({method!r}).Pool(2) as pool:
                    batches = [*pool.map(batch, range(2, 6)), *busy]
            print(*(each.judgement.verdict for batch in batches for each in batch))
    """
    assert run_script(tmp_path, code) == ["SIM_FAIL"] * 20
