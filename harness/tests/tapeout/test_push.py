import json
from pathlib import Path

import pytest
from tapeout.flow_files import TEMPLATE
from tapeout.stand_in import TOKEN, git

from tecpatl.tapeout.pushes import read_pushes

CHIP = "someone/chip"
PUSH = ("tt", "push", "tt_wrapper", "--repository", CHIP)


def test_makes_the_repository_waits_for_its_content_and_pushes(
    tecpatl, github, project, clock, source
):
    github.content_delay = 2
    done = tecpatl("tt", "push", "tt_wrapper", "--repository", "chip", "--json")
    body = {"owner": "someone", "name": "chip", "private": False}
    assert github.created == [("TinyTapeout/ttsky-verilog-template", body)]
    assert clock.waits == [3, 3]
    assert github.history(CHIP) == ["Build tt_wrapper", "Theirs"]
    assert done["commit"] == git(github.bare(CHIP), "rev-parse", "main")
    assert github.show(CHIP, "src/project.v") == source.strip()
    assert github.show(CHIP, "test/requirements.txt") == "cocotb"
    assert json.loads(github.show(CHIP, "src/config.json"), object_pairs_hook=list) == [
        ("SYNTH_MUL_BOOTH", False),
        ("//", "one"),
        ("CLOCK_PERIOD", 20),
        ("//", "two"),
        ("PINS", [("a", [1])]),
    ]
    (note,) = read_pushes(Path("traces"))
    assert (note.repository, note.commit) == (CHIP, done["commit"])

    again = tecpatl(*PUSH, "--json")
    assert again == done | {"created": False, "changed": False}
    assert len(read_pushes(Path("traces"))) == 1


def test_new_settings_are_a_new_commit_beside_other_peoples_files(tecpatl, github, project):
    github.create(CHIP)
    tecpatl(*PUSH)
    github.commit(CHIP, {"notes.txt": "mine"})
    tecpatl("tt", "emit", "tt_wrapper", "--reference", "--clock-period", "12.5", "--booth")
    tecpatl(*PUSH)
    config = json.loads(github.show(CHIP, "src/config.json"))
    assert (config["CLOCK_PERIOD"], config["SYNTH_MUL_BOOTH"]) == (12.5, True)
    assert "clock_hz: 80000000" in github.show(CHIP, "info.yaml")
    assert github.show(CHIP, "notes.txt") == "mine"
    assert not github.created


def test_edits_in_the_repository_are_replaced_only_when_asked(tecpatl, github, project):
    github.create(CHIP)
    tecpatl(*PUSH)
    github.commit(CHIP, {"docs/info.md": "A better datasheet."})
    assert "holds edits to docs/info.md" in tecpatl(*PUSH, status=2)
    assert github.show(CHIP, "docs/info.md") == "A better datasheet."
    tecpatl(*PUSH, "--replace")
    assert github.history(CHIP) == ["Build tt_wrapper", "Theirs"] * 2


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (TEMPLATE | {"info.yaml": "project: {title: Mine}"}, "a project that Tecpatl did not push"),
        (TEMPLATE | {"src/config.json": "{"}, "src/config.json in the repository is not valid"),
        ({"README.md": "Software."}, "was not made from Tiny Tapeout's SKY130 template"),
    ],
)
def test_another_kind_of_repository_is_left_alone(tecpatl, github, project, files, words):
    github.create(CHIP, files)
    assert words in tecpatl(*PUSH, status=2)
    assert github.history(CHIP) == ["Theirs"]


@pytest.mark.parametrize("name", ["src/project.v", "src/counter_4bit.v", "README.md"])
def test_work_begun_before_the_datasheet_is_left_alone(tecpatl, github, project, name):
    github.create(CHIP)
    github.commit(CHIP, {name: "// Mine.", "notes.txt": "Not in the way."})
    assert f"holds edits to {name}, which" in tecpatl(*PUSH, status=2)
    assert github.show(CHIP, name) == "// Mine."


def test_a_name_may_end_as_a_clone_address_does(tecpatl, github, project):
    pushed = tecpatl("tt", "push", "tt_wrapper", "--repository", f"{CHIP}.git", "--json")
    assert pushed["repository"] == CHIP


def test_a_missing_folder_is_named_as_it_was_given(tecpatl, github):
    assert "no out/lost/src" in tecpatl("tt", "push", "out/lost", "--repository", CHIP, status=2)


def test_a_commit_that_lands_meanwhile_is_kept(tecpatl, github, project):
    github.create(CHIP)
    github.mishaps.append(("POST .*receive-pack", lambda: github.commit(CHIP, {"late.txt": "1"})))
    tecpatl(*PUSH)
    assert github.history(CHIP) == ["Build tt_wrapper", "Theirs", "Theirs"]


def test_a_refused_push_is_not_noted_and_can_be_repeated(tecpatl, github, project):
    github.mishaps.append(("POST .*receive-pack", (403, {}, b"")))
    output = tecpatl(*PUSH, status=3)
    assert "git push failed" in output
    assert TOKEN not in output
    assert not read_pushes(Path("traces"))
    assert tecpatl(*PUSH, "--json")["changed"]
    assert len(github.created) == 1


def test_a_creation_whose_answer_was_lost_is_carried_on(tecpatl, github, project):
    github.mishaps.append(("generate", lambda: github.create(CHIP) or (502, {}, b"")))
    tecpatl(*PUSH)
    assert github.history(CHIP)[0] == "Build tt_wrapper"


def test_a_token_that_may_not_use_the_template_is_told_the_way_round(tecpatl, github, project):
    github.mishaps.append(("generate", (403, {}, {"message": "Resource not accessible"})))
    assert 'Create someone/chip with "Use this template"' in tecpatl(*PUSH, status=3)


def test_the_wait_for_content_ends(tecpatl, github, project, monkeypatch):
    monkeypatch.setattr("tecpatl.tapeout.push.CONTENT_POLLS", 2)
    github.content_delay = 99
    assert "someone/chip is still empty" in tecpatl(*PUSH, status=3)


def test_a_design_edited_after_judging_is_not_pushed(tecpatl, github, project):
    (project / "src" / "counter_4bit.v").write_text("module counter_4bit; endmodule")
    assert "is not what the gates passed" in tecpatl(*PUSH, status=2)
    assert not github.requests


def test_a_windows_checkout_with_an_edited_datasheet_is_pushed(tecpatl, github, project, source):
    (project / "docs" / "info.md").write_text("Mine.\n")
    for path in filter(Path.is_file, project.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    tecpatl(*PUSH)
    assert github.show(CHIP, "src/project.v") == source.strip()
    assert github.show(CHIP, "docs/info.md") == "Mine."


@pytest.mark.parametrize("name", ["../outside", ".git/config", "/etc/motd"])
def test_a_manifest_names_only_files_of_the_project(tecpatl, github, project, name):
    manifest = json.loads((path := project / "src" / "tecpatl.json").read_text())
    path.write_text(json.dumps(manifest | {"files": {name: ""}}))
    assert "src/tecpatl.json: Expected `str` matching" in tecpatl(*PUSH, status=2)


def test_check_needs_no_project_and_changes_nothing(tecpatl, github):
    assert tecpatl(*PUSH, "--check", "--json") == {"repository": CHIP, "exists": False}
    assert {request.method for request in github.requests} == {"GET"}


@pytest.mark.parametrize(
    ("token", "status", "words"),
    [
        ("", 2, "TAPEOUT_TOKEN is not set."),
        ("two words", 2, "TAPEOUT_TOKEN holds a space"),
        ("another-token", 3, "TAPEOUT_TOKEN is wrong or has expired."),
        (f"{TOKEN}\r\n", 0, "GitHub accepts the token."),
    ],
)
def test_check_names_what_is_wrong_with_a_token(tecpatl, github, monkeypatch, token, status, words):
    monkeypatch.setenv("TAPEOUT_TOKEN", token)
    assert words in tecpatl(*PUSH, "--check", status=status)


def test_check_reads_scopes_and_permissions(tecpatl, github):
    github.scopes = "public_repo"
    assert "lacks the `repo` scope" in tecpatl(*PUSH, "--check", status=2)
    github.scopes = None  # a fine-grained token
    tecpatl(*PUSH, "--check")
    github.create(CHIP, files=None)
    github.may_push = False
    assert "may not write to someone/chip" in tecpatl(*PUSH, "--check", status=2)


@pytest.mark.parametrize("name", ["a/b/c", "someone/..", "a b", "chip?x=1", ""])
def test_a_repository_is_a_plain_name(tecpatl, github, name):
    output = tecpatl("tt", "push", "tt_wrapper", "--check", "--repository", name, status=2)
    assert "is not a repository's name" in output
    assert not github.requests


def test_a_server_that_is_not_github_is_named(tecpatl, github):
    github.mishaps.append(("/repos", (200, {}, b"<html>Sign in</html>")))
    assert "is not JSON. Check GITHUB_API_URL" in tecpatl(*PUSH, "--check", status=3)
