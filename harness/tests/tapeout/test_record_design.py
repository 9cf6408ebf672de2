"""Building the design that holds a challenge's record."""

import json
from pathlib import Path

import pytest
from tapeout.flow_files import green
from tapeout.test_makefile import make

from tecpatl.gates.cells.liberty import NoLiberty, pinned_liberty
from tecpatl.tapeout.designs import origin_of
from tecpatl.tasks.challenge import RECIPE
from tecpatl.tasks.design import Design
from tecpatl.tasks.record import Record, store_design, write_history
from tecpatl.tasks.suite import load_task

READS_THE_SPEC = """

@bench.test
async def reads_the_spec(tb):
    from pathlib import Path

    assert "Running total" in Path(__file__).with_name("spec.md").read_text()
"""


@pytest.fixture
def challenge(tecpatl):
    """It has had two records. Its testbench reads the spec itself, and not through a helper."""
    tecpatl("new", "tt_total", "--challenge", "--tapeout")
    fields = json.loads((path := Path("tasks/tt_total/task.json")).read_text())
    fields["tapeout"] |= {"description": "Adds", "how_it_works": ["So."], "how_to_test": ["Add."]}
    path.write_text(json.dumps(fields))
    testbench = Path("tasks/tt_total/test_tt_total.py")
    lines = testbench.read_text().splitlines(keepends=True)
    plain = "".join(line for line in lines if "import play_example" not in line)
    testbench.write_text(
        plain.replace("play_example(tb, bench, __file__)", "tb.cycle()") + READS_THE_SPEC
    )
    task = load_task("tt_total")
    records = []
    for name, cost in (("001.v", 900.0), ("002.v", 800.0)):
        store_design(task, name, Design.of(f"// {name}\n{task.reference}"))
        known = (name, "A test.", "2026-12-31", task.content_hash, RECIPE)
        records.append(Record(*known, cost, cost, 1.0, 100, 0.01, "proven"))
    write_history(task, records)
    return task


def test_a_copy_of_any_record_design_is_known_as_one(challenge):
    copies = [f"// {name}\n{challenge.reference}" for name in ("001.v", "002.v", "003.v")]
    assert [origin_of(challenge, copy) for copy in copies] == ["record", "record", "file"]


@pytest.mark.thorough
def test_the_record_is_built_and_no_model_is_shown_it(tecpatl, challenge, github, here):
    try:
        pinned_liberty()
    except NoLiberty as reason:
        pytest.skip(str(reason))
    assert "a record design of the challenge tt_total" in tecpatl(
        "tt", "emit", "tt_total", "--record"
    )
    project = here / "tt_projects" / "tt_total"
    assert (project / "src" / "project.v").read_text().startswith("// 002.v")
    tecpatl("tt", "check", project)
    github.on_push = lambda commit: github.run(commit, green(slow=-1.4))
    tecpatl("tt", "push", "tt_total", "--repository", "chip")
    tecpatl("tt", "pull", "tt_total")
    refusal = tecpatl("run", "tt_total", "--from-build", "--model", "scripted:replies", status=2)
    assert "is of the record, which no model may see" in refusal
    checks = make(project)
    assert (checks.passed, checks.failed) == (len(challenge.tests), {})
