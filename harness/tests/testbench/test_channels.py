"""Tests that react to the design, in a real simulator."""

import pytest
from small_streams import TESTS, WIRES, broken_rules, design, slow, stream_task

from tecpatl.gates.judge import judge
from tecpatl.gates.sim import playback_of
from tecpatl.reports.waveform import waveform
from tecpatl.testbench.table import CycleTable
from tecpatl.tools.limits import Limits


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return stream_task(tmp_path_factory.mktemp("stream"))


def with_test(root, body):
    """The task with this test in place of `corners`."""
    header = "async def corners(tb):"
    return stream_task(root, (TESTS, header, f"{header}{body}\n    return"))


def first_test(task, source):
    return judge(task, source, gates=["sim"]).gate("sim").tests[0]


def test_a_wrong_result_names_its_rule_and_transaction(task):
    judgement = judge(task, slow(2).replace("in_a + in_b", "in_a | in_b"), gates=["sim"])
    message = (
        "the rule `result` is broken in cycle 15: each result must be right, and in the order of "
        "the requests. This is transaction 5; its request is in_a = 1, in_b = 1; "
        "expected out_sum = 5'h02; the design gives out_sum = 5'h01"
    )
    assert judgement.feedback.startswith(f"Test corners failed: {message}.\n")
    stored = CycleTable.from_json(judgement.to_json()["gates"][1]["tests"][0]["table"])
    assert waveform(stored).mismatches == [message]


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("out_sum = sum", "out_sum = out_valid ? sum : 'x", set()),
        ("out_sum = sum", "out_sum = sum | {1'bx, 4'd0}", {"known"}),
        ("out_valid = step == 2,", "", {"known"}),
    ],
)
def test_an_unknown_output_fails_only_where_it_matters(task, old, new, rules):
    assert broken_rules(task, slow(2).replace(old, new), "sim") == rules


def test_a_reactive_testbench_is_never_played_back(task):
    assert playback_of(task, Limits()) is None


def test_a_channel_counts_offers_and_compares_the_newest(tmp_path):
    task = with_test(
        tmp_path,
        """
    source, sink = Source(tb, "in_"), Sink(tb, "out_", (1, 0, 0, 1))
    source.send({"in_a": 1, "in_b": 2}, {"in_a": 3, "in_b": 5})
    while len(sink.transfers) < 2:
        await tb.cycle()
        if sink.word:
            sink.expect({"out_sum": [3, 8][sink.offers - 1]}, "sum", "it must add")""",
    )
    assert first_test(task, WIRES).passed
    assert first_test(task, WIRES.replace("in_a + in_b", "in_a | in_b")).message.endswith(
        "it must add. This is transaction 2; "
        "expected out_sum = 5'h08; the design gives out_sum = 5'h07"
    )


def test_masks_delays_and_callbacks(tmp_path):
    task = with_test(
        tmp_path,
        """
    source = Source(tb, "in_")
    sink = Sink(tb, "out_", (1,), masks={"out_sum": lambda word: 0b1111})
    moments = []
    source.on_transfer.append(lambda word: moments.append(tb.cycles))
    sink.on_transfer.append(lambda word: source.send({"in_a": word["out_sum"], "in_b": 7}, delay=4))
    source.send({"in_a": 0, "in_b": 7})
    await tb.until(lambda: len(sink.transfers) == 3, within=20, what="the third sum")
    assert [word["out_sum"] for word in sink.transfers] == [7, 14, 5]
    assert moments[2] - moments[1] == moments[1] - moments[0] >= 5""",
    )
    assert first_test(task, WIRES.replace("in_a + in_b", "{1'bx, in_a + in_b}")).passed
    assert first_test(task, design("assign {in_ready, out_valid, out_sum} = 0;")).message == (
        "the rule `progress` is broken in cycle 20: the third sum did not come within 20 cycles"
    )


def test_an_exception_in_a_bus_model_rejects_the_design(tmp_path):
    task = with_test(
        tmp_path,
        """
    import cocotb
    from cocotb.triggers import RisingEdge

    async def model():
        while True:
            await RisingEdge(tb.dut.clk)
            assert not tb.dut.out_valid.value

    tb.hand_over("in_")
    cocotb.start_soon(model())
    await tb.cycle(5)""",
    )
    judgement = judge(task, WIRES.replace("= in_valid", "= 1"), gates=["sim"])
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "logic_bug")
    assert judgement.gate("sim").tests[0].table.broken.name == "protocol"
