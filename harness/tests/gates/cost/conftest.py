import json

import pytest

from tecpatl.gates.cells.liberty import NoLiberty, pinned_liberty
from tecpatl.gates.cost import recipe
from tecpatl.tasks.task import read_task
from tecpatl.validation.scaffold import start_task


@pytest.fixture(autouse=True)
def _needs_the_liberty_file():
    try:
        pinned_liberty()
    except NoLiberty as error:
        pytest.skip(str(error))


@pytest.fixture
def one_attempt(monkeypatch):
    """For tests of what surrounds the recipe."""
    monkeypatch.setattr(recipe, "_EFFORT", 0)


@pytest.fixture
def sums(tmp_path, monkeypatch, one_attempt):
    """Makes the challenge that `tecpatl new --challenge` starts from, with these settings."""
    monkeypatch.chdir(tmp_path)
    start_task("sums", challenge=True)
    path = tmp_path / "tasks/sums/task.json"

    def make(**settings):
        data = json.loads(path.read_text())
        path.write_text(json.dumps(data | {"challenge": {"workload": "workload"} | settings}))
        return read_task(path.parent)

    return make
