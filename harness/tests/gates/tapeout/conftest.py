import pytest
from tt_designs import hide_liberty

from tecpatl.gates.tapeout.project import check_files


@pytest.fixture(autouse=True)
def no_liberty(monkeypatch, tmp_path):
    hide_liberty(monkeypatch, tmp_path)


@pytest.fixture
def checked(tmp_path):
    """The result of `tt check` on one file with this text."""

    def check(source, **options):
        (path := tmp_path / "x.v").write_text(source, "utf-8")
        return check_files([path], **options).result

    return check
