"""The formal gate under a task's checker.v."""

import re

import pytest
from small_proofs import formal, outcome, with_a_short_search, without_engines
from small_streams import (
    TESTS,
    WIRES,
    broken_rules,
    design,
    pipeline,
    slow,
    stream_task,
    with_limits,
)

from tecpatl.errors import InputError
from tecpatl.gates.judge import judge
from tecpatl.tasks.manifest import load_manifest
from tecpatl.validation.checker import agrees_with_the_tests, every_rule_can_break
from tecpatl.validation.fault import TaskFault

thorough = pytest.mark.thorough


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return stream_task(tmp_path_factory.mktemp("stream"))


def in_formal(text):
    return "task.json", '"formal": {', f'"formal": {{{text}, '


@pytest.mark.parametrize(
    ("limits", "just_right", "just_wrong", "rule"),
    [
        ({"latency": 3, "wait": 6}, slow(3), slow(4), "latency"),
        ({"latency": 3, "wait": 3}, slow(2, 1), slow(2, 2), "wait"),
        ({"latency": 3, "wait": 3}, pipeline(2), pipeline(3), "capacity"),
        ({"latency": 3, "wait": 4, "interval": 3}, slow(2), slow(3), "rate"),
        ({"silence": 2}, slow(3, 2), slow(4), "progress"),
        ({"silence": 2}, slow(1), slow(1, 3), "progress"),
        ({"silence": 2, "same_cycle": 0}, slow(1), WIRES, "order"),
    ],
    ids=["latency", "wait", "capacity", "rate", "mute", "deaf", "same_cycle"],
)
@pytest.mark.parametrize("gate", ["sim", pytest.param("formal", marks=thorough)])
def test_both_scoreboards_draw_each_line_in_one_place(
    tmp_path, limits, just_right, just_wrong, rule, gate
):
    task = with_limits(tmp_path, capacity=2, **limits)
    assert broken_rules(task, just_right, gate) == set()
    assert broken_rules(task, just_wrong, gate) == {rule}


@pytest.mark.parametrize("gate", ["sim", pytest.param("formal", marks=thorough)])
def test_both_scoreboards_allow_a_range_that_wraps_and_name_its_nearest_end(tmp_path, gate):
    total = 'request["in_a"] + request["in_b"]'
    ends = "{in_a + in_b - 5'd1, in_a + in_b + 5'd2}"
    task = stream_task(
        tmp_path,
        (TESTS, total, f"range({total} - 1, {total} + 3)"),
        ("checker.v", ".CAPACITY(2)", ".CAPACITY(2), .RANGES(1)"),
        ("checker.v", "[4:0] answer = in_a + in_b", f"[9:0] answer = {ends}"),
    )
    for error in (-1, 2):
        assert not broken_rules(task, WIRES.replace("+ in_b", f"+ in_b + {error}"), gate)
    for error, end in ((-2, -1), (3, 2)):
        wrong = WIRES.replace("+ in_b", f"+ in_b + {error}")
        feedback = judge(task, wrong, gates=[gate]).feedback
        told = r"nearest end.*? in_a = (\d+), in_b = (\d+); expected out_sum = 5'h(\w+)"
        a, b, expected = re.search(told, feedback, re.DOTALL).groups()
        assert int(expected, 16) == (int(a) + int(b) + end) % 32


def test_a_refutation_shows_the_inputs_that_the_design_was_given(task):
    rare = slow(2).replace("in_a + in_b", "in_a + in_b + (in_a == 9 && in_b == 3)")
    judgement = formal(task, rare)
    assert judgement.verdict == "FORMAL_FAIL"
    assert judgement.feedback.startswith(
        "A formal check found inputs for which the design is wrong: the rule `result` is broken in "
        "cycle 3: each result must be right, and in the order of the requests. This is transaction "
        "1; its request is in_a = 9, in_b = 3; expected out_sum = 5'h0C; the design gives "
        "out_sum = 5'h0D.\n"
    )
    request = judgement.gate("formal").proof.inputs[1]
    assert (request["in_valid"], request["in_a"], request["in_b"]) == (1, 9, 3)


def test_a_design_may_rely_on_a_held_request_and_share_a_name_with_the_checker(task):
    assert outcome(formal(task, f"{WIRES}\nmodule sums_checker; endmodule")) == "proven"
    wrong = WIRES.replace("+", "-")
    assert broken_rules(task, f"{wrong}\nmodule sums_checker; endmodule", "formal") == {"result"}


def test_a_design_that_does_nothing_is_refuted(task):
    idle = design("assign {in_ready, out_valid, out_sum} = 0;")
    assert broken_rules(task, idle, "formal") == {"wait"}


@thorough
@pytest.mark.parametrize(
    ("old", "new", "is_right"),
    [
        ("out_sum = sum", "out_sum = out_valid ? sum : 'x", True),
        ("out_sum = sum", "out_sum = sum == 30 ? 'x : sum", False),
        ("if (rst) step", "if (rst && step != 3) step", False),  # only at power-up
        ("if (rst) step", "if (rst && (step != 1 || !on)) step", False),  # only in mid-run
        ("out_sum = sum;", "out_sum = late; always @(negedge clk) late <= sum;", True),
        ("out_sum = sum;", "out_sum = late; always @(negedge clk) late <= in_a + in_b;", False),
    ],
)
def test_unknowns_resets_and_other_edges(task, old, new, is_right):
    state = "reg [4:0] sum, late; reg on; always @(posedge clk) on <= !rst;"
    source = slow(2).replace("reg [4:0] sum;", state).replace(old, new)
    assert bool(broken_rules(task, source, "formal")) != is_right


@thorough
def test_an_open_proof_rests_on_as_many_transactions_as_the_task_demands(tmp_path, monkeypatch):
    without_engines(monkeypatch)
    with_a_short_search(monkeypatch)
    judgement = formal(stream_task(tmp_path, in_formal('"transactions": 300000')), slow(3))
    proof = judgement.gate("formal").proof
    assert 300_000 <= proof.transactions <= proof.searched_cycles / 4
    assert f"with {proof.transactions:,} random transactions" in judgement.feedback


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([("checker.v", ".WAIT(3), ", "")], "passes a design whose outputs are all 0"),
        ([("checker.v", "= in_a + in_b", "= in_a")], "fails its own reference: the rule `result`"),
        ([("checker.v", "({free_in_a,", "({4'd0,")], "changes in_a in cycle"),
        ([("checker.v", "({free_in_a,", "({free_in_a ^ out_valid,")], "only through a register"),
        ([in_formal('"assume": ["in_ready || in_a != 3"]')], "formal.assume may depend"),
        ([in_formal('"assume": ["!in_valid"]')], "break formal.assume"),
        ([("checker.v", "[4:0] out_sum", "[3:0] out_sum")], "out_sum must have 5 bits"),
        ([("checker.v", "bad,", "bad, input wire other,")], "other is not a port of the design"),
        ([("checker.v", "sums_checker", "other")], "it has no module sums_checker"),
        ([("checker.v", "= in_a + in_b;", "= ;")], "is wrong: line 18"),
    ],
)
def test_a_faulty_checker_is_never_the_designs_fault(tmp_path, edits, words):
    judgement = formal(stream_task(tmp_path, *edits), WIRES)
    assert judgement.verdict == "ERROR"
    assert words in judgement.feedback


def test_the_checker_is_part_of_the_hash(task, tmp_path):
    edited = stream_task(tmp_path, ("checker.v", ".WAIT(3)", ".WAIT(4)"))
    assert edited.content_hash != task.content_hash


def test_beyond_checker_names_tests(tmp_path):
    with pytest.raises(InputError, match="beyond_checker: 'speed' is not a test"):
        stream_task(tmp_path, in_formal('"beyond_checker": ["speed"]'))


@thorough
def test_validation_finds_a_rule_that_cannot_break(tmp_path):
    rule = 'tecpatl_rule #("never", "no") never (.broken(out_sum > 31));\nendmodule'
    task = stream_task(tmp_path, ("checker.v", "endmodule", rule))
    with pytest.raises(TaskFault, match="under the tests' inputs: never"):
        every_rule_can_break(task, load_manifest(task))


@thorough
def test_validation_finds_a_checker_that_is_laxer_than_the_tests(tmp_path):
    task = stream_task(
        tmp_path, ("checker.v", "= in_a + in_b", "= 0"), ("checker.v", "(out_sum)", "(5'd0)")
    )
    with pytest.raises(TaskFault, match=r"checker\.v does not(.|\n)*the rule `result`"):
        agrees_with_the_tests(task)


@thorough
def test_the_checker_gets_each_setting(tmp_path):
    parameters = '"parameters": {"N": {"default": 4, "min": 2, "max": 4}}, '
    parameters += '"settings": [{"N": 2}], "seed"'
    task = stream_task(
        tmp_path,
        ("task.json", '"seed"', parameters),
        ("reference.v", "sums (", "sums #(parameter N = 4) ("),
        ("reference.v", "in_a + in_b", "in_a + in_b & {N + 1{1'b1}}"),
        ("checker.v", "sums_checker (", "sums_checker #(parameter N = 4) ("),
        ("checker.v", "in_a + in_b", "in_a + in_b & {N + 1{1'b1}}"),
        (TESTS, "import Bench", "import Bench, parameter"),
        (TESTS, 'request["in_b"]', 'request["in_b"] & (2 << parameter("N")) - 1'),
    )
    unmasked = WIRES.replace("sums(", "sums #(parameter N = 4) (")
    assert formal(task, unmasked).gate("formal").setting["N"] < 4
    assert formal(task, unmasked).verdict == "FORMAL_FAIL"
    assert outcome(formal(task, unmasked.replace("+ in_b", "+ in_b & {N + 1{1'b1}}"))) == "proven"
