import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tecpatl.cli import cli
from tecpatl.tasks.suite import load_task


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tecpatl(*words):
    return CliRunner().invoke(cli, words)


@pytest.mark.parametrize("depth", [["--quick"], pytest.param([], marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize(
    ("words", "module"),
    [
        (["tally"], "tally"),
        (["tt_tally", "--tapeout"], "tt_um_tally"),
        (["sums", "--stream"], "sums"),
        pytest.param(["sums", "--challenge"], "sums", marks=pytest.mark.thorough),
    ],
)
def test_a_new_task_validates(words, module, depth):
    made = json.loads(tecpatl("new", *words, "--json").stdout)
    assert sorted(made["files"]) == sorted(p.as_posix() for p in Path().rglob("*.*"))
    task = load_task(words[0])
    assert (task.module, task.tapeout is not None) == (module, "--tapeout" in words)
    result = tecpatl("validate", words[0], *depth)
    assert result.exit_code == 0, result.output


@pytest.mark.thorough
def test_a_new_task_of_several_files_validates():
    tecpatl("new", "tally", "--files")
    task = load_task("tally")
    assert [file.name for file in task.packages] == ["tally_pkg.sv"]
    result = tecpatl("validate", "tally")
    assert result.exit_code == 0, result.output


@pytest.mark.thorough
def test_a_new_task_with_parameters_validates():
    tecpatl("new", "tally", "--parameters")
    (listed,) = [t for t in json.loads(tecpatl("tasks", "--json").stdout) if t["name"] == "tally"]
    assert listed["parameters"] == {"WIDTH": {"default": 8, "min": 4, "max": 32}}
    assert [setting["WIDTH"] for setting in listed["settings"]] == [8, 4, 13, 32]
    result = tecpatl("validate", "tally", "--jobs", "1")
    assert result.exit_code == 0, result.output


def test_a_wrong_example_in_the_new_spec_fails_a_test():
    tecpatl("new", "tally")
    spec = Path("tasks/tally/spec.md")
    spec.write_text(spec.read_text().replace("| FA | 08 |", "| FA | 09 |"))
    result = tecpatl("judge", "tally", "tasks/tally/reference.v")
    assert result.exit_code != 0
    assert "spec_example" in result.output


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("../up", "cannot name a task"),
        ("4bit", "cannot name a task"),
        ("priority", "reserved word"),
        ("counter_4bit", "The bundled suite has a task"),
        ("taken", "mutants/taken exists"),
    ],
)
def test_a_name_that_will_not_do_writes_nothing(name, problem):
    Path("mutants/taken").mkdir(parents=True)
    result = tecpatl("new", name)
    assert (result.exit_code, Path("tasks").exists()) == (2, False)
    assert problem in result.stderr
