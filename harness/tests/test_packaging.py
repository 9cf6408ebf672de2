"""The package must work away from the checkout: it carries its tasks, templates and pins."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from made_traces import tecpatl_json
from scripts_of_replies import IGNORES_ENABLE, RIGHT, script

from tecpatl.gates.digest import judge_digest
from tecpatl.tasks.suite import bundled_tasks, folders_in

pytestmark = pytest.mark.packaging
ROOT = Path(__file__).parents[2]


def output(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    venv = tmp_path_factory.mktemp("with space") / "venv"
    output(sys.executable, "-m", "venv", venv)
    return venv / "bin"


def wheel(folder):
    output(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [wheel, lambda _: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"])
def test_an_installed_package_runs_from_any_folder(programs, source, tmp_path):
    output(programs / "pip", "uninstall", "--yes", "tecpatl")
    pins = ROOT / "requirements.txt"
    output(programs / "pip", "install", "--constraint", pins, source(tmp_path / "dist"))

    def tecpatl(*arguments):
        return output(programs / "tecpatl", *arguments, cwd=tmp_path)

    model = f"scripted:{script(tmp_path, IGNORES_ENABLE, RIGHT)}"
    run = json.loads(tecpatl("run", "counter_4bit", "--model", model, "--json"))
    assert (run["verdict"], run["attempts"]) == ("PASS", 2)
    assert (
        tecpatl_json("show", tmp_path / run["trace"])["run_start"]["judge_digest"] == judge_digest()
    )
    listed = [task["name"] for task in json.loads(tecpatl("tasks", "--json"))]
    assert listed == [folder.name for folder in folders_in(bundled_tasks())]
    assert "stream_sqrt" in json.loads(tecpatl("record", "list", "--json"))
    with pytest.raises(AssertionError, match="The cores: baseline"):
        tecpatl("core", "eval", "nothing")
    assert tecpatl("validate", "counter_4bit", "--quick").endswith(" 0 failed\n")
