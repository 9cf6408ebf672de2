"""Makes each folder under `tasks/` a set of pytest cases, with no registration."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tecpatl.errors import InputError
from tecpatl.tasks.suite import folders_in
from tecpatl.tasks.task import read_task
from tecpatl.validation.changes import changed_tasks
from tecpatl.validation.checks import Check, checks_of
from tecpatl.validation.fault import require


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--changed-since",
        metavar="REF",
        help="run the exhaustive checks only for tasks that changed since this git revision",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "exhaustive: a task's slow checks, such as mutation")


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    # Claiming the folder also keeps pytest from importing its testbench, which needs a simulator.
    if path.parent.name == "tasks" and path in folders_in(path.parent):
        return TaskFolder.from_parent(parent, path=path)
    return None


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if base := config.getoption("changed_since"):
        slow = [item for item in items if isinstance(item, TaskCase) and item.check.exhaustive]
        try:
            changed = changed_tasks(config.rootpath, base, {item.check.task for item in slow})
        except InputError as error:
            raise pytest.UsageError(str(error)) from error
        unchanged = [item for item in slow if item.check.task not in changed]
        config.hook.pytest_deselected(items=unchanged)
        items[:] = [item for item in items if item not in unchanged]


class TaskFolder(pytest.Directory):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            checks = checks_of(read_task(self.path))
        except InputError as error:
            # A failing case, because a collection error would stop every other task's too.
            message = str(error)
            checks = [Check(self.path.name, "loads", lambda: require(False, message))]
        for check in checks:
            yield TaskCase.from_parent(self, name=check.name, check=check)


class TaskCase(pytest.Item):
    def __init__(self, *, check: Check, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.check = check
        if check.exhaustive:
            self.add_marker("exhaustive")

    def runtest(self) -> None:
        if (outcome := self.check.run()).message is not None:
            pytest.fail(outcome.message, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self.check.task}: {self.name}"
