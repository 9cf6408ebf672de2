"""A tool sees no secrets, keeps to its limits and never outlives us: started cold, or forked."""

import os
import signal
import subprocess
import sys
import time
from textwrap import dedent

import psutil
import pytest

from tecpatl.errors import HarnessError
from tecpatl.tools.forkserver import Program, python_environment, stop_servers
from tecpatl.tools.limits import Limits, portable
from tecpatl.tools.parallel import in_parallel
from tecpatl.tools.process import run

SERVE = "from tecpatl.tools import forked; forked.serve(); exec(open('job.py').read())"
SERVER = Program("python", (sys.executable, "-S", "-c", SERVE), (*python_environment().items(),))


def run_job(how, folder, code, limits=None):
    (folder / "job.py").write_text(dedent(code))
    if how == "forked":
        return SERVER.run(folder, limits or Limits(), {})
    return run([sys.executable, "-S", "job.py"], folder, limits)


@pytest.fixture(params=["cold", "forked"])
def tool(request, tmp_path):
    return lambda code, **limits: run_job(request.param, tmp_path, code, Limits(**limits))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_status_and_both_outputs_come_back_in_order(tool):
    completed = tool(r"import os; os.write(1, b'one '); os.write(2, b'two \xff'); os._exit(7)")
    assert (completed.status, completed.output) == (7, "one two \ufffd")
    assert not completed.ok
    assert completed.exceeded is None


def test_no_variable_of_ours_reaches_a_tool(tool, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    monkeypatch.setenv("ANY_OTHER_NAME", "made-up-key")
    stop_servers()
    output = tool("import os; print(os.getcwd(), os.environ['HOME'], dict(os.environ))").output
    assert output.startswith(f"{tmp_path.resolve()} {tmp_path} ")
    assert "made-up-key" not in output


def test_a_tool_that_reads_its_input_does_not_wait(tool):
    assert tool("import sys; print(repr(sys.stdin.read()))").output == "''\n"


def test_a_busy_loop_is_stopped_and_the_next_job_is_unharmed(tool):
    completed = tool("while True: pass", cpu_seconds=1)
    assert (completed.status, completed.exceeded) == (-signal.SIGXCPU, "1 s of CPU time")
    assert tool("pass", cpu_seconds=1).ok


def test_waiting_for_the_processor_is_not_counted(tool):
    assert tool("import time; time.sleep(2.2)", cpu_seconds=1).ok


def test_the_time_of_a_drivers_child_counts(tmp_path):
    script = "sh -c 'while :; do :; done'; exit 1"
    assert run(["sh", "-c", script], tmp_path, Limits(cpu_seconds=1)).exceeded == "1 s of CPU time"


@pytest.mark.linux
def test_memory_is_limited(tool):
    assert tool("bytes(600 << 20)", memory_mib=512).exceeded == "512 MiB of memory"
    assert tool("bytes(600 << 20)", memory_mib=1024).ok


@pytest.mark.parametrize("sink", ["sys.stdout", "open('file', 'w')"])
def test_output_is_limited(tool, tmp_path, sink):
    completed = tool(f"import sys\nf = {sink}\nwhile True: f.write('x' * 9999)", output_mib=1)
    assert completed.exceeded == "1 MiB of output"
    assert max(file.stat().st_size for file in tmp_path.iterdir()) <= 2 << 20


def test_a_crash_is_no_limit_and_leaves_no_core_file(tool, tmp_path):
    completed = tool("import os; os.abort()")
    assert (completed.status, completed.exceeded) == (-signal.SIGABRT, None)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["job.py", "tool.log"]


def test_a_kill_from_outside_is_our_error(tool):
    with pytest.raises(HarnessError, match="was stopped by SIGKILL within its limits"):
        tool("import os; os.kill(os.getpid(), 9)")


def test_a_stalled_tool_is_our_error(tool, monkeypatch):
    monkeypatch.setattr(Limits, "stall_seconds", 1)
    with pytest.raises(HarnessError, match="it stalled"):
        tool("import time; time.sleep(600)")


def test_what_a_tool_leaves_running_dies_with_it(tmp_path):
    pid = int(run(["sh", "-c", "sleep 600 & echo $!"], tmp_path).output)
    wait_until(lambda: is_gone(pid))


CALLER = """
import signal, sys
from pathlib import Path
from tecpatl.tools.forkserver import Program, python_environment
from tecpatl.tools.limits import Limits
from tecpatl.tools.parallel import in_parallel
from tecpatl.tools.process import run

signal.signal(signal.SIGINT, signal.default_int_handler)
how, serve = sys.argv[1:]
argv = (sys.executable, "-S", "-c", serve)
if how == "forked":
    Program("python", argv, (*python_environment().items(),)).run(Path.cwd(), Limits(), {})
else:
    job = lambda _: run([sys.executable, "-S", "job.py"], Path.cwd())
    list(in_parallel(job, [1]) if how == "in_a_thread" else map(job, [1]))
"""
STUBBORN = """
import os, signal, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork():
    open("started", "w").close()
time.sleep(600)
"""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("how", ["cold", "forked", "in_a_thread"])
def test_nothing_outlives_us(tmp_path, how, ending):
    (tmp_path / "job.py").write_text(STUBBORN)
    with subprocess.Popen(
        [sys.executable, "-S", "-c", CALLER, how, SERVE],
        cwd=tmp_path,
        env=os.environ | python_environment() | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.DEVNULL,
    ) as caller:
        try:
            wait_until((tmp_path / "started").exists)
            family = psutil.Process(caller.pid).children(recursive=True)
            assert len(family) >= 3
            caller.send_signal(ending)
            caller.wait(60)
        finally:
            caller.kill()
    wait_until(lambda: all(is_gone(process.pid) for process in family))


def test_a_forked_job_sees_nothing_of_the_one_before(tmp_path):
    run_job("forked", tmp_path, "import os; os.left = os.environ['LEFT'] = 'over'")
    code = "import os; print(hasattr(os, 'left'), 'LEFT' in os.environ)"
    assert run_job("forked", tmp_path, code).output == "False False\n"


def test_threads_get_their_own_answers_in_order(tmp_path):
    def square(number):
        (folder := tmp_path / str(number)).mkdir()
        return int(run_job("forked", folder, f"print({number} ** 2)").output)

    assert list(in_parallel(square, range(12), jobs=3)) == [number**2 for number in range(12)]


def test_a_server_that_cannot_start_gives_its_last_words(tmp_path):
    broken = Program("The tool", ("sh", "-c", "echo first; echo no such library"))
    with pytest.raises(HarnessError, match="The tool stopped unexpectedly: no such library\n"):
        broken.run(tmp_path, Limits(), {})


def test_a_server_that_dies_during_a_job_is_our_error(tmp_path):
    with pytest.raises(HarnessError, match="python stopped unexpectedly"):
        run_job("forked", tmp_path, "import os, time; os.kill(os.getppid(), 9); time.sleep(600)")


def test_a_server_that_died_while_idle_is_replaced(tmp_path):
    server = int(run_job("forked", tmp_path, "import os; print(os.getppid())").output)
    os.kill(server, signal.SIGKILL)
    wait_until(lambda: is_gone(server))
    assert run_job("forked", tmp_path, "pass").ok


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Abort in /home/someone/src/front.cc:31.", "Abort in front.cc:31."),
        ("No such file: '/tmp/tecpatl-x1/data.hex'", "No such file: 'data.hex'"),
        ("cannot use <netenum=0x55797afc4500>", "cannot use <netenum>"),
        ("a/b/c and (a+1)/2/b, count = 0x1F", "a/b/c and (a+1)/2/b, count = 0x1F"),
    ],
)
def test_a_tools_words_are_the_same_on_every_machine(said, kept):
    assert portable(said) == kept


@pytest.mark.parametrize(
    "mishap", ["1 / 0", "os.abort()", "while True: pass", "bytes(2**32).hex()"]
)
def test_a_server_that_does_not_fork_answers_only_for_quick_jobs_that_end_well(tmp_path, mishap):
    code = "import os; from tecpatl.tools import forked\n"
    code += "forked.serve_unforked(lambda: exec(os.environ['JOB']))"
    server = Program("It", (sys.executable, "-S", "-c", code), (*python_environment().items(),))

    def pid():
        job = "with open('pid', 'w') as file: file.write(str(os.getpid()))"
        assert server.run(tmp_path, Limits(), {"JOB": job}).ok
        return (tmp_path / "pid").read_text()

    first = pid()
    assert pid() == first
    with pytest.raises(HarnessError, match="It stopped unexpectedly"):
        server.run(tmp_path, Limits(), {"JOB": mishap})
    assert pid() != first
