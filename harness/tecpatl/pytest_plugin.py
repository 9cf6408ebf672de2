"""Makes each folder under `tasks/` a set of pytest cases, with no registration."""

import os
import random
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from tecpatl.errors import InputError
from tecpatl.gates.cells import download, liberty
from tecpatl.harvest.slots import Shard
from tecpatl.reports.validation import validation_summary
from tecpatl.tasks.suite import folders_in
from tecpatl.tasks.task import read_task
from tecpatl.validation.changes import changed_tasks
from tecpatl.validation.checks import Check, CheckResult, checks_of
from tecpatl.validation.fault import require

_STARTED = pytest.StashKey[float]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tecpatl")
    group.addoption(
        "--changed-since",
        metavar="REF",
        help="check only the tasks that changed since this git revision",
    )
    group.addoption("--shard", metavar="I/N", default="1/1", help="check one part of the tasks")
    group.addoption("--shuffle", metavar="SEED", help="take the cases in an order picked by this")
    group.addoption(
        "--begin-within",
        metavar="SECONDS",
        type=float,
        help="skip each case that has not begun after so long",
    )
    group.addoption("--summary", metavar="FILE", help="append each task's checks, as Markdown")
    parser.addini("liberty_source", "a copy of the SKY130 liberty file, in place of its download")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_STARTED] = time.monotonic()
    config.addinivalue_line("markers", "exhaustive: a task's slow checks, such as mutation")
    if copy := config.getini("liberty_source"):
        os.environ.setdefault(download.SETTING, str(config.rootpath / copy))
    if (path := config.getoption("summary")) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary(Path(path)))


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    # Claiming the folder also keeps pytest from importing its testbench, which needs a simulator.
    if path.parent.name == "tasks" and path in folders_in(path.parent):
        return TaskFolder.from_parent(parent, path=path)
    return None


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    cases = {item: task for item in items if (task := _task_of(item))}
    names = set(cases.values())
    try:
        shard = Shard.parse(config.getoption("shard"))
        if base := config.getoption("changed_since"):
            names = changed_tasks(config.rootpath, base, names)
    except InputError as error:
        raise pytest.UsageError(str(error)) from error
    chosen = sorted(names)[shard.index - 1 :: shard.count]
    others = {case for case, task in cases.items() if task not in chosen}
    config.hook.pytest_deselected(items=list(others))
    items[:] = [item for item in items if item not in others]
    if seed := config.getoption("shuffle"):
        random.Random(seed).shuffle(items)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    seconds = item.config.getoption("begin_within")
    if seconds is not None and time.monotonic() - item.config.stash[_STARTED] > seconds:
        pytest.skip(f"it had not begun within {seconds:g} seconds")


def _task_of(item: pytest.Item) -> str | None:
    """An ordinary test belongs to the task that its parameter `task_name` gives."""
    if isinstance(item, TaskCase):
        return item.check.task
    return item.callspec.params.get("task_name") if hasattr(item, "callspec") else None


def pytest_sessionfinish(session: pytest.Session) -> None:
    """It is no failure that no task changed, or that none falls in this shard."""
    narrowed = session.config.getoption("changed_since") or session.config.option.shard != "1/1"
    if narrowed and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK


class Summary:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._results: list[CheckResult] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        fields: Any = dict(report.user_properties).get("outcome")
        if fields and report.when == "call":
            self._results.append(CheckResult(**fields))

    def pytest_sessionfinish(self) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write(validation_summary(self._results))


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
        result = self.check.run()
        self.user_properties.append(("outcome", asdict(result)))
        if result.message is not None:
            for words in (liberty.MISSING, liberty.NOT_PINNED):
                _, missing, cause = result.message.partition(words)
                if missing:
                    pytest.skip(missing + cause.partition("\n")[0])
            pytest.fail(result.message, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self.check.task}: {self.name}"
