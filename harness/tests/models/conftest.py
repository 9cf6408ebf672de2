import os
import re

import pytest
from loopback import only_our_servers

from tecpatl.models import api

SETTINGS = re.compile(
    r"(OPENAI|ANTHROPIC|GEMINI|GOOGLE|GROQ|OLLAMA|CLAUDE)_|TECPATL_(OLLAMA|ALLOW)"
)


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch):
    """None of the developer's own keys, and none but the test's own servers."""
    for name in [*filter(SETTINGS.match, os.environ)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    if request.node.get_closest_marker("local_model"):
        yield
    else:
        with only_our_servers():
            yield


class Clock:
    def __init__(self):
        self.waits = []

    def sleep(self, seconds):
        self.waits.append(seconds)

    def monotonic(self):
        return sum(self.waits) + 1e-9 * len(self.waits)


@pytest.fixture
def waits(monkeypatch):
    """The waits between tries, which take no time."""
    monkeypatch.setattr(api, "time", clock := Clock())
    return clock.waits
