import json

import pytest

from tecpatl.dataset.strength import strength_path
from tecpatl.tasks.manifest import undecided_mutants
from tecpatl.tasks.suite import load_task, task_folders


@pytest.mark.parametrize("task_name", task_folders())
def test_the_task_as_it_stands_has_a_record_with_no_survivor(task_name, pytestconfig):
    task = load_task(task_name)
    path = pytestconfig.rootpath / strength_path(task.name, task.content_hash)
    assert path.exists(), f"Measure it: tecpatl mutate {task.name} --record"
    record = json.loads(path.read_text())
    assert (record["task_hash"], record["seed"]) == (task.content_hash, task.seed)
    assert record["killed"] > 0
    assert record["survived"] == 0
    undecided = {mutant["name"] for mutant in record["mutants"] if mutant["fate"] == "undecided"}
    assert undecided <= undecided_mutants(task).keys()
