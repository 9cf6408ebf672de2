import pytest
from small_streams import TESTS, slow, stream_task

from tecpatl.mutation.mutants import Mutant, generate
from tecpatl.mutation.playback import followers
from tecpatl.mutation.strength import mutant_limits, simulate_mutant

BRIEF = (TESTS, "await scoreboard(tb).vary_pace(dict)", "await scoreboard(tb).run([{}] * 9)")


def head_starts(task, **sources):
    mutants = [Mutant(name, "operator", 1, source) for name, source in sources.items()]
    return followers(task, mutants, mutant_limits(task))


def test_results_are_those_of_a_whole_simulation(tmp_path):
    task = stream_task(tmp_path, BRIEF)
    # No reset clears `resets`, so the last test fails this only if the earlier ones have run.
    counts = """reg [7:0] resets = 0;
      always @(posedge clk) if (rst) resets <= resets + 1;
      assign out_sum = sum ^ (resets >= 3);"""
    sources = {
        "same": task.reference.replace("!full ||", "~full |"),
        "slower": slow(2),
        "unknown": task.reference.replace("= sum;", "= full ? sum : 'x;"),
        "remembers": task.reference.replace("assign out_sum   = sum;", counts),
        "wrong": task.reference.replace("in_a + in_b", "in_a - in_b"),
    }
    limits, ahead = mutant_limits(task), head_starts(task, **sources)
    followed = {name: follower.tests for name, follower in ahead.items()}
    assert followed == {"same": 3, "slower": 0, "unknown": 0, "remembers": 2, "wrong": 0}
    results = {name: ahead[name].simulate(limits, stop_at_failure=False) for name in sources}
    assert [name for name in sources if results[name].passed] == ["same", "slower", "unknown"]
    for name, source in sources.items():
        whole = simulate_mutant(task, source, limits, stop_at_failure=False)
        assert results[name].tests == whole.tests


@pytest.mark.thorough
def test_so_are_those_of_every_automatic_mutant(tmp_path):
    task = stream_task(tmp_path)
    limits, mutants = mutant_limits(task), generate(task)
    ahead = followers(task, mutants, limits)
    assert {name: follower.simulate(limits).tests for name, follower in ahead.items()} == {
        m.name: whole.tests for m in mutants if (whole := simulate_mutant(task, m.source, limits))
    }


def test_no_test_is_skipped_where_a_later_one_depends_on_it(tmp_path):
    shared = "await scoreboard(tb).run([{}] * next(COUNTS))"
    task = stream_task(
        tmp_path,
        (TESTS, "def predict", "COUNTS = iter([3, 9])\n\n\ndef predict"),
        (TESTS, "await scoreboard(tb).vary_pace(dict)", shared),
        (TESTS, "await scoreboard(tb).vary_reset(dict)", shared),
    )
    assert head_starts(task, same=task.reference) == {}


def test_nor_where_the_tests_may_read_the_design_by_another_way(tmp_path):
    task = stream_task(tmp_path, (TESTS, BRIEF[1], "assert tb.dut.full.value == 0"))
    assert head_starts(task, same=task.reference) == {}
