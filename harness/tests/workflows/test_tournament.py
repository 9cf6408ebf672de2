"""The tournament workflow itself, run by act against a bare repository, with the quick judge."""

import sys

import pytest
from quick_judge import block, program, write_core, write_proposals
from workflows import test_harvest

pytestmark = [pytest.mark.workflows, pytest.mark.linux]

fork = test_harvest.fork

BESIDE_GITHUB = """\
import os, pathlib
from loopback import Provider, Raw, Refusal

def open_one(request, opened=pathlib.Path(sys.argv[0]).with_name("pull request")):
    if opened.exists():
        return Refusal(422, "A pull request already exists.")
    opened.write_text("{head} into {base}".format(**request.body))
    return Raw('{"html_url": "https://example.org/pull/1"}', 201)

with Provider(routes={"*/pulls": open_one}) as github:
    os.environ.update(GITHUB_API_URL=github.url, GITHUB_REPOSITORY="owner/name")
    main()
"""


def test_a_second_dispatch_continues_the_first_in_one_pull_request(fork, tmp_path, monkeypatch):
    monkeypatch.setattr(test_harvest, "WORKFLOW", ".github/workflows/tournament.yml")
    (programs := tmp_path / "programs").mkdir()
    (programs / "tecpatl").write_text(program(sys.executable, BESIDE_GITHUB))
    (programs / "tecpatl").chmod(0o755)
    write_core(fork.work / "cores/baseline")
    write_proposals(fork.work / "ideas", block("mhz 50", "mhz 60"), block("mhz 60", "mhz 70"))
    fork.push("Add a core")
    for words in ("https://example.org/pull/1", "the one that is open"):
        status, log = fork.start(
            programs=programs, core="mine", model="scripted:ideas", rounds="1", slots="1"
        )
        assert status == 0 and words in log, log
    assert (programs / "pull request").read_text() == "core-mine into main"
    fork.git("fetch", "origin")
    assert fork.git("log", "--format=%s", "main..origin/core-mine").splitlines() == [
        "Merge r2s1 into the core mine: fitness 140.0",
        "Merge r1s1 into the core mine: fitness 120.0",
        "Measure the core mine: fitness 100.0",
    ]
    assert fork.history() == ["Add a core", "Fork"]
