"""`tecpatl draft`, with scripted replies."""

import json
from pathlib import Path

import pytest
from made_traces import tecpatl
from scripts_of_replies import script
from small_drafts import ALSO_OFF_WINS, IDEA, MODULE, OFF_WINS, ON_WINS, OPEN, SETTLED

from tecpatl.dataset.reader import read_runs
from tecpatl.models.protocol import ProviderError
from tecpatl.models.scripted import ScriptedModel

DRAFT = Path("drafts/lamp")


@pytest.fixture(autouse=True)
def idea(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lamp.md").write_text(IDEA)


def draft(*replies, options=(), status=0):
    model = f"scripted:{script(Path(f'{len([*Path().iterdir()])}'), *replies)}"
    result = tecpatl("draft", "lamp.md", "--model", model, "--json", *options, status=status)
    return json.loads(result.stdout)


def calls():
    return [*map(json.loads, (DRAFT / "spec-calls.jsonl").read_text().splitlines())]


def test_a_spec_that_cannot_be_read_goes_back_and_an_edit_is_kept():
    chatty = f"<think># Hm</think>Here it is:\n```markdown\n{OPEN}```\nEnjoy!"
    assert draft("No.", chatty, options=["--review"])["state"] == "review"
    assert (DRAFT / "spec.md").read_text() == OPEN
    assert "`# Title`" in calls()[1]["prompt"][-1]["content"]
    (DRAFT / "spec.md").write_text(SETTLED)
    draft(OPEN, options=["--review"])
    assert (DRAFT / "spec.md").read_text() == SETTLED


def test_bad_input_loses_nothing():
    model = f"scripted:{script(Path(), 'No.')}"
    assert "in 3 tries" in tecpatl("draft", "lamp.md", "--model", model, status=1).stderr
    (DRAFT / "spec.md").write_text(damaged := OPEN.replace("## Timing", "## Some"))
    assert "Timing example" in tecpatl("draft", "lamp.md", "--model", model, status=2).stderr
    Path("lamp.md").write_text("A clock.")
    assert "another idea" in tecpatl("draft", "lamp.md", "--model", model, status=2).stderr
    assert (DRAFT / "spec.md").read_text() == damaged


@pytest.mark.thorough
def test_a_disagreement_goes_back_as_a_question_and_agreement_gives_a_project():
    result = draft(OPEN, OFF_WINS, ON_WINS, SETTLED, OFF_WINS, ON_WINS, ALSO_OFF_WINS)["text"]
    assert "What should the chip do there?" in calls()[1]["prompt"][0]["content"]
    assert "agree with each other (proven" in result and "no proof" in result
    assert "uo[0] lamp  __‾‾____‾‾‾‾" in result and "question.md" in result
    assert (DRAFT / "project/src/project.v").read_text().strip() == OFF_WINS.strip()
    assert f"top_module: {MODULE}" in (DRAFT / "project/info.yaml").read_text()
    for trace in DRAFT.glob("designs/*/traces/*/*.jsonl"):
        first_prompt = str(json.loads(trace.read_text().splitlines()[1])["prompt"])
        assert "ui_in[0], off" not in first_prompt and IDEA not in first_prompt


@pytest.mark.thorough
def test_an_agent_plays_each_step_and_a_question_goes_to_the_user():
    def step(status):
        arguments = ("draft", "lamp.md", "--agent", "--model", "scripted:agent", "--json")
        return json.loads(tecpatl(*arguments, status=status).stdout)

    assert "spec-request.md" in step(3)["text"] and IDEA in (DRAFT / "spec-request.md").read_text()
    (DRAFT / "spec.md").write_text(OPEN)
    _, *workspaces = step(3)["text"].splitlines()
    for workspace, design in zip(workspaces, (OFF_WINS, ON_WINS), strict=True):
        Path(workspace, "design.v").write_text(design)
        tecpatl("agent", "submit", "--workspace", workspace)
    assert step(1)["state"] == "question"
    assert not (DRAFT / "project").exists()


def test_the_author_is_kept_and_a_model_does_not_finish_an_agent_s_run(monkeypatch):
    def down(*_, **__):
        raise ProviderError("The provider is down.")

    draft(OPEN, options=["--review", "--author", "Our club"])
    waiting = draft(OPEN, options=["--agent", "--model", "an-agent"], status=3)
    assert waiting["state"] == "waiting"
    monkeypatch.setattr(ScriptedModel, "complete", down)
    model = f"scripted:{script(Path(), OFF_WINS)}"
    assert "is down" in tecpatl("draft", "lamp.md", "--model", model, status=3).stderr
    runs = [*read_runs([*DRAFT.glob("designs/*/traces")], pytest.fail)]
    assert {run.head.task[:19] for run in runs} == {"tt_um_our_club_lamp"}
    assert [run.head.model for run in runs if run.end] == ["scripted:script"]


@pytest.mark.thorough
def test_a_finished_project_keeps_its_edits_and_is_called_stale_once_the_spec_moves_on():
    draft(OPEN, OFF_WINS, ALSO_OFF_WINS)
    (words := DRAFT / "project/docs/info.md").write_text("Mine.")
    assert draft("No call is made.")["state"] == "done"
    (DRAFT / "spec.md").write_text(OPEN.replace("Press the", "Push the"))
    assert "an earlier spec" in draft("No.", status=1)["text"]
    model = f"scripted:{script(Path(), OFF_WINS, ALSO_OFF_WINS)}"
    assert "Move that folder" in tecpatl("draft", "lamp.md", "--model", model, status=2).stderr
    assert words.read_text() == "Mine."
