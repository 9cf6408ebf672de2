import json
from pathlib import Path

import pytest
import yaml

from tecpatl import load_task
from tecpatl.tapeout.project import read_manifest
from tecpatl.tasks.shuttle import PINS

EMIT = ("tt", "emit", "tt_wrapper")


@pytest.fixture
def run(tecpatl, here):
    """Makes a scripted run that passes, and edits its trace. Gives the trace's path."""

    def make(verilog, edit=lambda text: text):
        (here / "replies").mkdir(exist_ok=True)
        (here / "replies" / "1.txt").write_text(f"```verilog\n{verilog}```\n")
        done = tecpatl("run", "tt_wrapper", "--model", "scripted:replies", "--json")
        (trace := Path(done["trace"])).write_text(edit(trace.read_text()))
        return trace

    return make


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_several_files_go_out_as_the_one_text_that_was_judged(tecpatl, here):
    (folder := here / "rtl").mkdir()
    (folder / "top.v").write_text(f'`include "note.vh"\n{load_task("tt_wrapper").reference}')
    (folder / "note.vh").write_text("`define UNUSED 1\n")
    tecpatl(*EMIT, "--design", folder)
    source = (here / "tt_projects" / "tt_wrapper" / "src" / "project.v").read_text()
    assert "`define UNUSED 1" in source
    assert "`include" not in source


def test_the_committed_project_is_not_stale(tecpatl, here, pytestconfig):
    committed = pytestconfig.rootpath / "tt_projects" / "tt_wrapper"
    run_id = read_manifest(committed).design.run_id
    (trace,) = (pytestconfig.rootpath / "traces" / "tt_wrapper").glob(f"*-{run_id}.jsonl")
    tecpatl(*EMIT, "--trace", trace)
    fresh = contents(here / "tt_projects" / "tt_wrapper")
    listed = [*read_manifest(committed).files, "src/tecpatl.json"]
    assert {name: (committed / name).read_text() for name in listed} == fresh, (
        "Emit it again: tecpatl tt emit tt_wrapper"
    )


def test_the_reference_is_labelled_as_it(tecpatl, here):
    tecpatl(*EMIT, "--reference")
    for name in ("README.md", "docs/info.md"):
        text = (here / "tt_projects" / "tt_wrapper" / name).read_text()
        assert "The design is the reference design of the task tt_wrapper" in text


def test_a_project_meets_the_shuttles_rules(tecpatl, emitted, task):
    tecpatl("tt", "check", emitted)
    info = yaml.safe_load((emitted / "info.yaml").read_text())
    assert (info["yaml_version"], tuple(info["pinout"])) == (6, PINS)
    assert info["project"]["source_files"] == ["project.v", "counter_4bit.v"]
    assert (emitted / "test" / "test.py").read_text() == task.testbench.read_text()


def test_the_best_pass_is_a_models_that_still_passes(tecpatl, run, source, here):
    def by_a_model(text):
        return text.replace('"scripted":true', '"scripted":false')

    scripted = run(source)
    run(source, lambda text: by_a_model(text).replace("~rst_n", "rst_n"))  # wrong today
    right = run(f"// another\n{source}", by_a_model)
    design = tecpatl(*EMIT, "--json")["design"]
    attempt = json.loads(right.read_text().splitlines()[1])
    assert (design["origin"], design["run_id"]) == ("trace", attempt["run_id"])
    assert (here / "tt_projects/tt_wrapper/src/project.v").read_text() == attempt["verilog"]
    assert "by a script, not a model" in tecpatl(*EMIT, "--trace", scripted)


def test_of_passes_with_a_cost_the_best_is_the_cheapest(tecpatl, run, source):
    def costing(value):
        cost = json.dumps({"value": value, "recipe": "any", "record": None, "noise": None})
        return lambda text: text.replace('"name":"synth"', f'"name":"synth","cost":{cost}')

    run(f"// earlier\n{source}", costing(900))
    run(f"// cheaper\n{source}", costing(800))
    assert tecpatl(*EMIT, "--json")["design"]["verilog"].startswith("// cheaper")


def test_a_repaired_mutant_is_labelled_so_and_comes_after_a_design_from_scratch(
    tecpatl, run, source
):
    start = {
        "source": "planted",
        "verilog": "",
        "verdict": "SIM_FAIL",
        "label": None,
        "feedback": "",
    }
    origin = f'"origin":"mutant","start":{json.dumps(start)}'
    run(source, lambda text: text.replace('"origin":"scratch","start":null', origin))
    assert "a repair of planted, one of the task's known wrong designs" in tecpatl(*EMIT)
    run(f"// its own\n{source}")
    design = tecpatl(*EMIT, "--json")["design"]
    assert (design["mutant"], "its own" in design["verilog"]) == (None, True)


def test_a_wrong_design_is_not_emitted(tecpatl, source, here):
    Path("wrong.v").write_text(source.replace("ui_in[0]", "ui_in[1]"))
    assert "is rejected: SIM_FAIL" in tecpatl(*EMIT, "--design", "wrong.v", status=1)
    assert not (here / "tt_projects").exists()


def test_a_copy_of_the_reference_is_labelled_as_it(tecpatl, task):
    Path("copy.v").write_bytes(b"\xef\xbb\xbf" + task.reference.replace("\n", "\r\n").encode())
    assert tecpatl(*EMIT, "--design", "copy.v", "--json")["design"]["origin"] == "reference"


def test_an_author_stays_text(tecpatl, project):
    author = 'Ünï: "quoted" # 1\ntiles: 8x2'
    tecpatl(*EMIT, "--reference", "--author", author)
    info = yaml.safe_load((project / "info.yaml").read_text())["project"]
    assert (info["author"], info["tiles"]) == (author, "1x1")


def test_edits_are_lost_only_when_asked(tecpatl, project, here):
    (project / "docs" / "info.md").write_text("Mine.")
    before = contents(project)
    assert "would lose the edits to docs/info.md" in tecpatl(*EMIT, "--reference", status=2)
    assert "did not emit" in tecpatl(*EMIT, "--reference", "--out", here, status=2)
    assert contents(project) == before
    tecpatl(*EMIT, "--reference", "--replace")
    assert "## How it works" in (project / "docs" / "info.md").read_text()


def test_nothing_is_written_through_a_link(tecpatl, project, here):
    (here / "notes.md").write_text("Mine.")
    (project / "README.md").unlink()
    (project / "README.md").symlink_to(here / "notes.md")
    assert "README.md is a link" in tecpatl(*EMIT, "--reference", "--replace", status=2)
    assert (here / "notes.md").read_text() == "Mine."


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tt_wrapper"], "No run of tt_wrapper has passed"),
        (["counter_4bit", "--reference"], "counter_4bit is no Tiny Tapeout task"),
        (["tt_wrapper", "--reference", "--design", __file__], "Give only one of"),
        (["tt_wrapper", "--reference", "--record"], "Give only one of"),
        (["tt_wrapper", "--record"], "tt_wrapper has no record"),
        (["tt_wrapper", "--reference", "--author", " "], "no author"),
        (["tt_wrapper", "--reference", "--clock-period", "nan"], "not a number"),
        (["tt_wrapper", "--reference", "--clock-period", "0"], "not in the range"),
    ],
)
def test_bad_usage(tecpatl, words, message):
    assert message in tecpatl("tt", "emit", *words, status=2)
