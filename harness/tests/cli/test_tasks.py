import json

import pytest
from click.testing import CliRunner
from small_designs import write_inverter

from tecpatl.cli import cli


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tasks(*options):
    return CliRunner().invoke(cli, ["tasks", *options])


def test_the_bundled_suite_is_listed_from_any_folder():
    listed = {
        t["name"]: (t["difficulty"], t["spec_levels"]) for t in json.loads(tasks("--json").stdout)
    }
    assert list(listed) == sorted(listed)
    assert listed["counter_4bit"] == listed["shift_reg_8bit"] == ("easy", ["full"])
    assert listed["seq_detect_1011"] == ("easy", ["full"])
    assert listed["bcd_counter_2"] == ("medium", ["full"])
    for name in ["fifo_8x8", "alu_8bit", "arbiter_rr4"]:
        assert listed[name] == ("hard", ["full", "terse"])


def test_the_users_own_task_is_listed_and_its_title_stays_text(tmp_path):
    write_inverter(tmp_path, title="Inverts \x1b]0;x\x07")
    rows = [line.split() for line in tasks().stdout.splitlines()]
    assert ["inverter", "easy", "full", "Inverts", r"\x1b]0;x\x07"] in rows


def test_a_broken_task_is_named_with_its_field(tmp_path):
    folder = write_inverter(tmp_path, seed="one").resolve()
    result = tasks("--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == f"error: {folder}/task.json: seed: 'one' is not of type 'integer'\n"
