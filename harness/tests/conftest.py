import gc
import sys
from pathlib import Path

import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")


def pytest_unconfigure():
    gc.unfreeze()  # or, once litellm is imported, pyslang lists all its objects as leaked


@pytest.fixture
def traces(tmp_path, monkeypatch):
    """Where ./traces would be, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return Path("traces")
