import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[3]
WORKFLOWS = sorted(ROOT.glob(".github/workflows/*.y*ml"))
ACTIONS = sorted(ROOT.glob(".github/actions/**/action.y*ml"))
CARELESS = """\
on: issues
jobs:
  greet:
    runs-on: ubuntu-24.04
    steps:
      - run: echo ${{ github.event.issue.title }} $UNQUOTED
"""


def name(path):
    return str(path.relative_to(ROOT / ".github"))


def jobs(path):
    """An action counts as one job."""
    document = yaml.safe_load(path.read_text("utf-8"))
    return document.get("jobs") or {"runs": document["runs"]}


def steps(path):
    return [step for job in jobs(path).values() for step in job.get("steps", ())]


@pytest.fixture
def check(checkers, tmp_path):
    def check(program, *args):
        env = {"PATH": f"{checkers}{os.pathsep}{os.defpath}", "HOME": str(tmp_path)}
        command = [checkers / program, *args]
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return check


def zizmor(check, path):
    return check("zizmor", "--offline", "--strict-collection", "--no-progress", path)


@pytest.mark.workflows
@pytest.mark.parametrize("path", WORKFLOWS, ids=name)
def test_actionlint_is_clean(check, path):
    status, output = check("actionlint", path)
    assert status == 0, output


@pytest.mark.workflows
@pytest.mark.parametrize("path", ACTIONS, ids=name)
def test_actionlint_is_clean_on_the_steps_of_an_action(check, tmp_path, path):
    """actionlint reads only workflows, so the action is recast as one."""
    action = yaml.safe_load(path.read_text("utf-8"))
    inputs = {key: {"type": "string"} for key in action.get("inputs", ())}
    job = {"runs-on": "ubuntu-24.04", "steps": steps(path)}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (tmp_path / "action.yml").write_text(yaml.safe_dump(workflow))
    status, output = check("actionlint", tmp_path / "action.yml")
    assert status == 0, output


@pytest.mark.workflows
@pytest.mark.parametrize("path", WORKFLOWS + ACTIONS, ids=name)
def test_zizmor_is_clean(check, path):
    status, output = zizmor(check, path)
    assert status == 0, output


@pytest.mark.workflows
def test_the_checkers_catch_a_careless_workflow(check, tmp_path):
    (path := tmp_path / "careless.yml").write_text(CARELESS)
    status, output = check("actionlint", path)
    assert status and "potentially untrusted" in output and "SC2086" in output
    status, output = zizmor(check, path)
    assert status and "template-injection" in output


@pytest.mark.parametrize("path", WORKFLOWS + ACTIONS, ids=name)
def test_actions_are_pinned_and_no_script_holds_an_expression(path):
    for step in steps(path):
        assert re.fullmatch(r"\./.*|[\w./-]+@[0-9a-f]{40}", step.get("uses", "./")), step
        assert "${{" not in step.get("run", ""), step


def test_in_a_tournament_no_job_has_both_a_key_and_a_token_that_writes():
    evolve, offer = jobs(ROOT / ".github/workflows/tournament.yml").values()
    assert evolve["permissions"] == {"contents": "read"}
    assert "secrets." not in str(offer) and "core loop" not in str(offer)


def test_in_a_harvest_no_job_has_both_a_key_and_a_token_that_writes():
    plan, sweep, commit = jobs(ROOT / ".github/workflows/harvest.yml").values()
    assert plan["permissions"] == sweep["permissions"] == {"contents": "read"}
    assert "secrets." not in str(commit) and "tecpatl sweep" not in str(commit)
    keys = re.findall(r"secrets\.(\w+)", str(sweep))
    assert re.findall(r"secrets\.(\w+)", str(plan)) == keys
    assert re.findall(r"secrets\.(\w+) != '' && 'set' \|\| ''", str(plan)) == keys
    manual = (ROOT / "docs/harvest.md").read_text("utf-8")
    assert [key for key in keys if key not in manual] == []
