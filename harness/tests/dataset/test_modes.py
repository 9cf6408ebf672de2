import json
from pathlib import Path

import pytest
from made_traces import tecpatl, write_run

from tecpatl.dataset.reader import read_runs
from tecpatl.reports.report import END, START

ROOT = Path(__file__).parents[3]


@pytest.fixture
def mixed(traces):
    write_run(traces, "sim sim", model="small", max_attempts=2)
    write_run(traces, "sim pass", model="large")
    for model in ("small", "outsider"):
        write_run(traces, "pass", model=model, mode="agent", model_called=False)
    return traces


def test_a_released_trace_is_a_chat_with_a_model_that_was_called():
    path = next((ROOT / "traces" / "down_counter").glob("*-926cbacf2aa1.jsonl"))
    (run,) = read_runs([path], pytest.fail)
    assert '"mode"' not in path.read_text("utf-8").partition("\n")[0]
    assert (run.head.mode, run.head.model_called) == ("chat", True)


def test_stats_scores_and_ranks_each_mode_apart(mixed):
    figures = json.loads(tecpatl("stats", "--json").stdout)
    ranked = {
        mode: [(row["rank"], row["name"], row["verified"]) for row in scores["shared"]["rows"]]
        for mode, scores in figures["modes"].items()
    }
    assert ranked == {
        "chat": [(1, "large", 1), (2, "small", 0)],
        "agent": [(1, "outsider", 1), (1, "small", 1)],
    }
    assert (figures["mode"], figures["rows"]) == ("chat", figures["modes"]["chat"]["rows"])
    chat, agent = tecpatl("stats").stdout.split("Leaderboard: agent mode")
    assert "Leaderboard: chat mode" in chat and "outsider" not in chat
    assert "only told their names" in agent and "large" not in agent
    assert json.loads(tecpatl("stats", "--mode", "agent", "--json").stdout)["mode"] == "agent"


def test_the_readme_and_the_site_have_a_leaderboard_for_each_mode(mixed):
    Path("README.md").write_text(f"{START}\n{END}\n")
    tecpatl("report")
    for page in ("README.md", "docs/results.md", "_site/index.html"):
        chat, agent = Path(page).read_text("utf-8").split("Leaderboard: agent mode", 1)
        assert ("outsider" in chat, "outsider" in agent) == (False, True)
    assert "<dt>pass-or-fail runs</dt><dd>4</dd>" in chat


def test_exported_rows_say_their_mode(mixed):
    tecpatl("export")
    lines = [n for f in Path("export/attempts").glob("*.jsonl") for n in f.read_text().splitlines()]
    modes = {(row["mode"], row["model_called"]) for row in map(json.loads, lines)}
    assert modes == {("chat", True), ("agent", False)}
