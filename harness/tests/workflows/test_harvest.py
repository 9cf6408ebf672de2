"""The harvest workflow itself, run by act against a bare repository.

GitHub's own actions and our set-up action need the network, so stand_ins/ replaces them.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tecpatl.dataset.reader import read_runs
from tecpatl.reports.report import END, START
from tecpatl.tools.cache import cache_dir
from tecpatl.tools.eda import toolchain

pytestmark = [pytest.mark.workflows, pytest.mark.linux]

ROOT = Path(__file__).parents[3]
STAND_INS = Path(__file__).with_name("stand_ins")
WORKFLOW = ".github/workflows/harvest.yml"
LOCAL_MODELS = ".github/actions/local-models/action.yml"
# act reaches for the network at every start, and no flag stops that.
ISOLATED = ["unshare", "--map-root-user", "--net", sys.executable, STAND_INS / "only_loopback.py"]
INPUTS = {"models": "scripted:replies", "tasks": "counter_4bit", "samples": "4", "shards": "2"}

DIES_AFTER_ONE_RUN = f"""\
#!{sys.executable}
import os, signal, threading
from tecpatl.agent import loop
from tecpatl.cli import main

def play_and_die(*args, play=loop.resume, alone=threading.Lock()):
    with alone:
        play(*args)
        os.kill(os.getpid(), signal.SIGKILL)

if os.environ.get("SHARD") == "2":
    loop.resume = play_and_die
main()
"""

# Planning is real. Fetching leaves a file, and a shard notes whether it has that file.
WITH_NO_DOWNLOAD = f"""\
#!/bin/sh
store="$RUNNER_TEMP/tecpatl/models/ollama" log="$(dirname "$0")/log"
case "$*" in
  *--dry-run*) exec {sys.executable} -m tecpatl "$@" ;;
  preflight*) mkdir -p "$store" && echo weights > "$store/blob" && echo "$*" >> "$log" ;;
  sweep*) echo "a shard has $(cat "$store/blob")" >> "$log" ;;
esac
"""


class Repository:
    def __init__(self, folder, act):
        self.folder, self.act = folder, act
        self.work, self.remote = folder / "work", folder / "remote.git"
        self.env = {"PATH": os.defpath, "HOME": str(folder), "ACT_DISABLE_VERSION_CHECK": "1"}
        self.env |= {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
        for part in (".github", "tasks/counter_4bit"):
            shutil.copytree(ROOT / part, self.work / part)
        shutil.copytree(
            STAND_INS / "setup", self.work / ".github/actions/setup", dirs_exist_ok=True
        )
        right = (ROOT / "tasks/counter_4bit/reference.v").read_text()
        (self.work / "replies").mkdir()
        (self.work / "replies/1.v").write_text(right.replace("else if (en)", "else"))
        (self.work / "replies/2.v").write_text(right)
        (self.work / "README.md").write_text(f"# Fork\n\n{START}\n{END}\n")
        self.git("init", "--bare", "-b", "main", self.remote)
        self.git("init", "-b", "main")
        self.git("remote", "add", "origin", self.remote)
        self.push("Fork")

    def git(self, *args):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *who, *args], cwd=self.work, env=self.env, text=True)

    def push(self, message):
        self.git("add", ".")
        self.git("commit", "-m", message)
        self.git("push", "origin", "main")

    def start(self, event="workflow_dispatch", secrets=(), programs=None, settings=(), **inputs):
        """Run the workflow, and pull. Gives act's status and its log."""
        artifacts = self.folder / "artifacts"
        shutil.rmtree(artifacts, ignore_errors=True)
        artifacts.mkdir()
        variables = {
            "STAND_IN_REMOTE": self.remote.as_uri(),
            "STAND_IN_ARTIFACTS": artifacts,
            "STAND_IN_CACHE": self.folder / "cache",
            "STAND_IN_BIN": programs or Path(sys.executable).parent,
            "TECPATL_CACHE_DIR": cache_dir(),
        }
        text = "".join((ROOT / path).read_text() for path in (WORKFLOW, LOCAL_MODELS))
        actions = set(re.findall(r"uses: actions/([\w-]+)[\w/]*@(\w+)", text))
        command = [
            *(self.act, event, "-W", WORKFLOW, "-P", "ubuntu-24.04=-self-hosted"),
            *("--action-offline-mode", "--no-cache-server", "--no-skip-checkout"),
            *("--container-daemon-socket=-", "--artifact-server-addr=127.0.0.1"),
            "--cache-server-addr=127.0.0.1",
            *(f"--secret={name}=stand-in-secret" for name in ["GITHUB_TOKEN", *secrets]),
            *(f"--env={name}={value}" for name, value in variables.items()),
            *(f"--var={setting}" for setting in settings),
            *(f"--input={name}={value}" for name, value in inputs.items()),
            *(
                f"--local-repository=actions/{name}@{ref}={STAND_INS / name}"
                for name, ref in actions
            ),
        ]
        done = subprocess.run(
            [*ISOLATED, *command],
            cwd=self.work,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        self.git("pull", "--ff-only", "origin", "main")
        return done.returncode, done.stdout

    def history(self):
        return self.git("log", "--format=%s").splitlines()

    def runs(self):
        return [*read_runs([self.work / "traces"], lambda damage: pytest.fail(str(damage)))]


@pytest.fixture
def fork(tmp_path, checkers):
    toolchain()  # inside the namespace, nothing can be installed
    probe = subprocess.run([*ISOLATED, sys.executable, "-V"], capture_output=True, text=True)
    assert probe.returncode == 0, f"act may run only in a network namespace. {probe.stderr}"
    return Repository(tmp_path, checkers / "act")


def test_a_dispatched_harvest_of_two_shards_ends_as_one_commit_of_traces_and_tables(fork):
    status, log = fork.start(**INPUTS)
    assert status == 0, log
    assert fork.history() == ["Add the traces of harvest-1", "Fork"]
    runs = fork.runs()
    assert sorted(run.head.sample for run in runs) == [0, 1, 2, 3]
    assert {tuple(a.verdict for a in run.attempts) for run in runs} == {("SIM_FAIL", "PASS")}
    shards = sorted((fork.folder / "artifacts").iterdir())
    assert [len([*shard.rglob("*.jsonl")]) for shard in shards] == [2, 2]
    traces = {str(run.path.relative_to(fork.work)) for run in runs}
    committed = set(fork.git("show", "--format=", "--name-only").split())
    assert committed == {"README.md", "docs/results.md", *traces}
    check = [sys.executable, "-m", "tecpatl", "report", "--check"]
    assert subprocess.run(check, cwd=fork.work).returncode == 0
    assert "| `scripted:replies` | `scratch` | 4 | 4 | 4 | 0 | 0 | $0.00 |" in log


def test_what_a_killed_shard_finished_is_committed_and_a_re_run_does_the_rest(fork, tmp_path):
    (programs := tmp_path / "programs").mkdir()
    (programs / "tecpatl").write_text(DIES_AFTER_ONE_RUN)
    (programs / "tecpatl").chmod(0o755)
    status, log = fork.start(programs=programs, **INPUTS)
    finished = [run for run in fork.runs() if run.end]  # the fourth may have begun
    assert status != 0 and [run.verdict for run in finished] == ["PASS"] * 3, log

    status, log = fork.start(**INPUTS)
    assert status == 0, log
    assert sorted(run.head.sample for run in fork.runs()) == [0, 1, 2, 3]
    assert [run.verdict for run in fork.runs()] == ["PASS"] * 4


def test_by_hand_a_missing_secret_fails_the_planning_and_is_named(fork):
    models = "openai/gpt-5.4-mini, anthropic/claude-haiku-4-5"
    status, log = fork.start(secrets=["OPENAI_API_KEY"], **INPUTS | {"models": models})
    assert status != 0 and "needs a key. Set ANTHROPIC_API_KEY." in log, log
    assert "[harvest/Shard" not in log and fork.history() == ["Fork"]


def test_naming_only_a_stronger_model_needs_its_secret_and_no_other(fork):
    plan = {"models": ["scripted:replies", "openai/gpt-5.4-mini"], "tasks": ["counter_4bit"]}
    (fork.work / ".github/harvest-plan.yml").write_text(json.dumps(plan))
    fork.push("Plan")
    status, log = fork.start(escalate="anthropic/claude-haiku-4-5", shards="1")
    assert status != 0 and "error: anthropic/claude-haiku-4-5 needs a key" in log, log
    assert "Plan of sweep" in log and "[harvest/Shard" not in log


def test_only_once_the_schedule_is_switched_on_is_the_plans_fallback_harvested(fork):
    plan = {"models": ["anthropic/claude-haiku-4-5"], "fallback": "scripted:replies"}
    (fork.work / ".github/harvest-plan.yml").write_text(
        json.dumps(plan | {"tasks": ["counter_4bit"]})
    )
    fork.push("Plan")
    status, log = fork.start("schedule", secrets=["ANTHROPIC_API_KEY"])
    assert status == 0 and "Run Main" not in log and fork.history() == ["Plan", "Fork"], log

    status, log = fork.start("schedule", settings=["WEEKLY_HARVEST=true"])
    assert status == 0, log
    assert [(run.head.model, run.verdict) for run in fork.runs()] == [("scripted:replies", "PASS")]


def test_a_local_model_is_fetched_once_for_all_shards_and_later_harvests(fork, tmp_path):
    (programs := tmp_path / "programs").mkdir()
    (programs / "tecpatl").write_text(WITH_NO_DOWNLOAD)
    (programs / "tecpatl").chmod(0o755)
    for _ in range(2):
        status, log = fork.start(programs=programs, **INPUTS | {"models": "local"})
        assert status == 0, log
    assert (programs / "log").read_text().splitlines() == [
        "preflight --fetch --model local/smollm3-3b",
        *["a shard has weights"] * 4,
    ]


def test_prices_come_from_the_repositorys_variable_and_the_field_beats_it(fork):
    inputs = INPUTS | {
        "models": "openrouter/a/b,openrouter/c/d",
        "prices": "openrouter/c/d=900,900",
    }
    variable = "TECPATL_PRICES=openrouter/a/b=1,1 openrouter/c/d=1,1"
    status, log = fork.start(secrets=["OPENROUTER_API_KEY"], settings=[variable], **inputs)
    assert status != 0 and "too small for one call to openrouter/c/d" in log, log
    assert "[harvest/Shard" not in log
