"""Runs of the counter task by a scripted model, for the tests of the loop and its traces."""

from small_designs import COUNTER, COUNTS, counter

from tecpatl.agent.loop import begin
from tecpatl.agent.plan import RunPlan
from tecpatl.models.scripted import ScriptedModel

RIGHT = counter()
IGNORES_ENABLE = counter(COUNTS.replace("if (en)", ""))
NO_SEMICOLON = counter(COUNTS.rstrip(";"))


def script(root, *replies):
    folder = root / "script"
    folder.mkdir(parents=True, exist_ok=True)
    for number, reply in enumerate(replies, 1):
        (folder / f"{number}.md").write_text(reply, "utf-8")
    return folder


def play(root, *replies, task=COUNTER, watcher=None, **plan):
    model = ScriptedModel(script(root, *replies))
    return begin(RunPlan(task, **plan), model, root / "traces", watcher)
