import os
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def quiet_libraries(tmp_path, monkeypatch):
    """None reports home, and Ray takes loopback as its address without asking for a route."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "datasets"))
    monkeypatch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # on a busy machine, more only spin
    monkeypatch.setenv("no_proxy", "127.0.0.1", prepend=",")
    # verifiers downloads uv unless it is there.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
