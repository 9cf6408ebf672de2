import shutil
import subprocess
import sys

import pytest
from sound_task import DESIGNS, write_task

from tecpatl.validation.changes import changed_tasks

NAMES = {"inverter", "other"}


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
    subprocess.run(command, cwd=root, check=True, capture_output=True)


@pytest.fixture
def root(tmp_path):
    """A repository of two tasks, neither registered anywhere."""
    write_task(tmp_path, DESIGNS[1:])
    for kind in ("tasks", "mutants"):
        shutil.copytree(tmp_path / kind / "inverter", tmp_path / kind / "other")
    (tmp_path / "tasks/other/test_inverter.py").rename(tmp_path / "tasks/other/test_other.py")
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Two tasks")
    return tmp_path


def run(root, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "tecpatl.pytest_plugin", "-q", *arguments]
    return subprocess.run([*command, "tasks"], cwd=root, capture_output=True, text=True)


def collected(root, *arguments):
    return [line for line in run(root, "--co", *arguments).stdout.splitlines() if "::" in line]


def test_each_gate_and_mutant_is_a_case_and_shards_share_them_out(root):
    first, second = (collected(root, "--shard", f"{index}/2") for index in (1, 2))
    assert {"tasks/inverter::gate-sim", "tasks/inverter::mutant-negates"} <= set(first)
    assert [case.replace("other:", "inverter:") for case in second] == first


def test_a_seed_picks_an_order_of_all_the_cases(root):
    first, again, other = (collected(root, "--shuffle", seed) for seed in "112")
    assert first == again != other
    assert sorted(first) == sorted(other)


def test_cases_that_would_begin_too_late_are_skipped(root):
    late, timely = (run(root, "-k", "gate-lint", "--begin-within", s) for s in ("0", "600"))
    assert late.returncode == 0
    assert "2 skipped" in late.stdout
    assert "2 passed" in timely.stdout


def test_only_changed_tasks_and_none_is_no_failure(root):
    assert run(root, "--changed-since", "HEAD").returncode == 0
    (root / "mutants/other/new.v").touch()
    cases = collected(root, "--changed-since", "HEAD")
    assert {case.partition("::")[0] for case in cases} == {"tasks/other"}


def test_a_change_to_the_gates_touches_every_task(root):
    (root / "README.md").touch()
    assert changed_tasks(root, "HEAD", NAMES) == set()
    (root / "harness/tecpatl/gates").mkdir(parents=True)
    (root / "harness/tecpatl/gates/lint.py").touch()
    assert changed_tasks(root, "HEAD", NAMES) == NAMES


def test_a_broken_task_fails_alone_and_the_summary_says_why(root):
    (root / "tasks/other/task.json").write_text("{")
    done = run(root, "-k", "loads or negates or manifest", "--summary", "summary.md")
    assert "2 failed, 1 passed" in done.stdout
    inverter, other = (root / "summary.md").read_text().split("### `other`")
    assert "| `mutant-negates` | ok | `SIM_FAIL, logic_bug, low_values` |" in inverter
    assert "| `manifest` | **failed** | `The manifest has 4 wrong designs" in inverter
    assert "task.json" in other
