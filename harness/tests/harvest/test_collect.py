from pathlib import Path

import pytest


@pytest.fixture
def trace(project):
    """A shard's trace of three lines, in ./shard."""
    model = project.script("broken", project.BROKEN)
    project.sweep("-m", model, "--max-attempts", 1, "--traces", "shard")
    (path,) = Path("shard").rglob("*.jsonl")
    return path


def collect(project, status=0):
    return project.json("collect", "shard", "--id", "one", status=status)


def test_a_cut_trace_is_kept_then_continued_and_never_shortened(project, trace):
    whole, target = trace.read_bytes(), Path("traces", "inverter", trace.name)
    trace.with_name("killed-at-birth.jsonl").touch()
    trace.write_bytes(whole[:-9])
    assert collect(project)["tallies"][0]["left"] == 1
    assert target.read_bytes() == b"".join(whole.splitlines(keepends=True)[:2])
    trace.write_bytes(whole)
    assert collect(project)["tallies"][0]["finished"] == 1
    trace.write_bytes(whole[:-9])
    assert (collect(project)["written"], target.read_bytes()) == ([], whole)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"sweep_id":"one"', b'"sweep_id":"two"', "not a run of the sweep one"),
        (b'"task":"inverter"', b'"task":"../docs"', "its name or its task"),
        (b'"model":"scripted:broken"', b'"model":"other"', "its name or its task"),
        (b'"type":"attempt"', b'"type":attempt', "line 2: this line is not JSON"),
        (b'"verdict":"LINT_FAIL"', b'"verdict":"PASS"', "it would change what"),
    ],
)
def test_an_unsound_trace_is_refused(project, trace, old, new, words):
    collect(project)
    before = {path: path.read_bytes() for path in Path("traces").rglob("*.*")}
    trace.write_bytes(trace.read_bytes().replace(old, new))
    assert words in collect(project, status=1)["refused"][str(trace)]
    assert {path: path.read_bytes() for path in Path("traces").rglob("*.*")} == before


def test_it_does_not_claim_to_know_how_many_runs_are_left(project, trace):
    words = project.run("collect", "shard", "--id", "one").stdout.split()
    assert "Interrupted" in words and "Left" not in words


def test_other_files_are_refused_and_the_sound_trace_is_still_taken(project, trace):
    Path("shard/README.md").write_text("# Another read-me\n")
    Path("shard/link.jsonl").symlink_to(trace.resolve())
    collected = collect(project, status=1)
    assert sorted(collected["refused"]) == ["shard/README.md", "shard/link.jsonl"]
    assert collected["written"] == [f"traces/inverter/{trace.name}"]
