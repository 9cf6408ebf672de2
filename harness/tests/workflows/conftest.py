import pytest

from tecpatl.tools.conda import install, load_pin


@pytest.fixture(scope="session")
def checkers():
    """The folder of act, actionlint, shellcheck and zizmor."""
    if (pin := load_pin("workflows")) is None:
        pytest.skip("act, actionlint and zizmor are pinned for Linux on x86-64 only")
    return install(pin) / "bin"
