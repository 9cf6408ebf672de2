from pathlib import Path

import pytest

from tecpatl.gates.tapeout import liberty
from tecpatl.tasks.task import read_task

pytest_plugins = ["tecpatl.pytest_plugin"]

SHARED_LIBERTY = Path(__file__).parent.parent / "shared/data/sky130" / f"{liberty.IN_PDK.name}.gz"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> object:
    """A task with an area budget uses the liberty file beside the checkout, failing any other."""
    with pytest.MonkeyPatch.context() as patch:
        is_case = item.path.parent.name == "tasks" and item.path.is_dir() and item.name != "loads"
        spare = is_case and liberty.locate() is None and SHARED_LIBERTY.is_file()
        if spare and read_task(item.path).needs_liberty:
            patch.setenv(liberty.SETTING, str(SHARED_LIBERTY))
        return (yield)
