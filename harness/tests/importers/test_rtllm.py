import shutil

import pytest
from small_suites import HOLD, HOLD_BENCH, HOLD_PORTS, imported, top, write_rtllm

from tecpatl.errors import InputError
from tecpatl.gates.judge import judge
from tecpatl.importers import rtllm
from tecpatl.mutation.strength import measure
from tecpatl.tasks.suite import load_task
from tecpatl.tasks.task import Reset


@pytest.fixture(scope="module")
def hold(tmp_path_factory):
    root = tmp_path_factory.mktemp("rtllm")
    return imported("rtllm", write_rtllm(root / "suite"), root / "tasks", "hold")[1]


def test_the_testbench_names_the_module_and_the_spec_gains_what_it_left_out(hold):
    assert (hold.module, hold.reference) == ("hold", HOLD)
    assert hold.spec().endswith(
        "- The module is named `hold`.\n"
        "- Its ports are, in this order: `clk`, `rst`, `load`, `d`, `q`, `full`.\n"
        "- It has a parameter `STEP`, whose default is 1.\n"
    )


def test_the_reset_is_read_from_the_reference_and_not_from_its_name(hold):
    assert (hold.clock, hold.reset, hold.initial_values) == ("clk", Reset("rst", 0, 1), False)


def test_a_netlist_passes_though_the_testbench_races_the_clock_and_sets_a_parameter(hold):
    assert hold.imported.skipped == {}
    judgement = judge(hold, HOLD.replace("d + STEP[3:0]", "~(~d - 4'd1)"))
    assert [gate.status for gate in judgement.gates[:5]] == ["pass"] * 5


@pytest.mark.parametrize("body", ["", "initial {full, q} = 'h17;"])
def test_an_idle_design_that_the_suite_accepts_is_rejected(hold, body):
    judgement = judge(hold, top(HOLD_PORTS, f"parameter STEP = 1; {body}", "hold"))
    assert (judgement.suite_verdict, judgement.verdict.exit_status) == ("pass", 1)
    assert hold.imported.status == "weak"
    assert hold.imported.reason.startswith("its testbench passes an empty design")


def test_a_testbench_that_waits_for_ever_is_ended_in_simulated_time(hold):
    judgement = judge(hold, HOLD.replace("{1'b1,", "{1'b0,"))
    assert (judgement.verdict, judgement.label) == ("SIM_FAIL", "logic_bug")
    assert 'it never came to print "Your Design Passed"' in judgement.feedback
    assert "full is 0, expected 1" in judgement.feedback


def test_a_missing_parameter_is_named(hold):
    judgement = judge(hold, HOLD.replace("STEP", "STRIDE"))
    assert (judgement.verdict, judgement.suite_verdict) == ("SIM_FAIL", "fail")
    assert "STEP" in judgement.feedback


def test_the_word_passed_is_not_enough(tmp_path):
    always_glad = HOLD_BENCH.replace("else $display", "$display")
    root = write_rtllm(tmp_path / "suite", **{"testbench.v": always_glad})
    _, task = imported("rtllm", root, tmp_path / "tasks", "hold")
    judgement = judge(task, HOLD.replace("d +", "d -"))
    assert (judgement.suite_verdict, judgement.verdict) == ("pass", "SIM_FAIL")


@pytest.mark.thorough
def test_mutation_finds_what_the_testbench_misses(hold):
    fates = {trial.diff or trial.name: trial.fate for trial in measure(hold).trials}
    assert "killed" in fates.values()
    assert [fate for diff, fate in fates.items() if "+  else if (1'b1)" in diff] == ["survived"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"wanted.txt": "8\n"}, 'its testbench fails its own reference, and prints "Error"'),
        ({"verified_2.v": HOLD}, "it must have one verified_*.v, and has 2"),
        (
            {"verified_holder.v": HOLD.replace("endmodule", "initial $stop; endmodule")},
            "its reference fails lint at line 7: $stop is not allowed in a design: remove it",
        ),
    ],
)
def test_a_broken_problem_says_why(tmp_path, changes, reason):
    root = write_rtllm(tmp_path / "suite", **changes)
    report, task = imported("rtllm", root, tmp_path / "tasks", "hold")
    assert (report.status, report.reason, task) == ("broken", reason, None)


def test_a_delay_only_warns_where_the_reference_has_one(hold, tmp_path):
    delayed = HOLD.replace("<= 0", "<= #1 0")
    root = write_rtllm(tmp_path / "suite", **{"verified_holder.v": delayed})
    report, task = imported("rtllm", root, tmp_path / "tasks", "hold")
    assert report.waived == ("delay",)
    assert judge(task, delayed, gates=[]).verdict == "PASS"
    assert judge(hold, delayed, gates=[]).verdict == "LINT_FAIL"


def test_files_saved_on_windows_read_the_same_and_models_answers_are_passed_over(tmp_path):
    clean = rtllm.problems(write_rtllm(tmp_path))["hold"]()
    for file in (tmp_path / "Storage" / "Small parts" / "hold").iterdir():
        file.write_text(file.read_text(), "utf-8-sig", newline="\r\n")
    shutil.copytree(tmp_path / "Storage", tmp_path / "_chatgpt")
    assert [read() for read in rtllm.problems(tmp_path).values()] == [clean]


def test_the_hash_covers_the_testbench_and_a_damaged_task_blames_no_design(hold, tmp_path):
    folder = shutil.copytree(hold.folder, tmp_path / "hold")
    assert load_task(folder).content_hash == hold.content_hash
    (folder / "testbench" / "wanted.txt").write_text("8\n")
    assert load_task(folder).content_hash != hold.content_hash
    assert judge(load_task(folder), HOLD).verdict == "ERROR"
    (folder / "testbench" / "expected.txt").unlink()
    with pytest.raises(InputError, match=r"testbench/expected\.txt is missing"):
        load_task(folder)


def test_no_edit_of_task_json_lets_a_design_print(hold, tmp_path):
    path = shutil.copytree(hold.folder, tmp_path / "hold") / "task.json"
    path.write_text(path.read_text().replace("{", '{"waived": ["system_task"],', 1))
    with pytest.raises(InputError, match="waived"):
        load_task(path.parent)


WORDS = """\
parameter STEP = 1;
reg [3:0] word [0:1];
always @(posedge clk, negedge rst)
  if (!rst) for (integer n = 0; n < 2; n = n + 1) word[n] <= 0;
  else if (load) word[d] <= 9;
always @(posedge clk) {full, q} <= !rst ? 0 : load ? {1'b1, d + 4'd1} : {full, word[0] ^ q};
"""


@pytest.mark.thorough
def test_a_write_outside_the_references_array_hides_no_bug(tmp_path):
    reference = {"verified_holder.v": top(HOLD_PORTS, WORDS, "hold")}
    _, task = imported("rtllm", write_rtllm(tmp_path / "s", **reference), tmp_path / "t", "hold")
    guarded = task.reference.replace("if (load) word[d]", "if (load && d < 2) word[d[0]]")
    assert judge(task, guarded).verdict == "PASS"
    wrong = judge(task, guarded.replace("<= 9", "<= q == 11 ? 8 : 9"))
    assert (wrong.verdict, wrong.label) == ("FORMAL_FAIL", "reference_mismatch")
