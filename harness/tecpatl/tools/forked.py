"""The half of a fork server that runs inside it. `forkserver` is the other half."""

import gc
import json
import os
import resource
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import NoReturn

_QUICK_SECONDS = 0.5
"""Below any limit that can be asked for."""
_MOST_JOBS = 2000


def serve() -> None:
    """Fork once per request. Returns only in a child, in its folder and under its limits."""
    requests_fd, replies_fd = map(int, os.environ["TECPATL_FORK_PIPES"].split(","))
    gc.freeze()  # or the first collection in each child copies every page that it shares
    with os.fdopen(requests_fd) as requests, os.fdopen(replies_fd, "w", buffering=1) as replies:
        for line in requests:
            if (child := os.fork()) == 0:
                request = json.loads(line)
                break
            _, status, usage = os.wait4(child, 0)
            reply = [os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime]
            replies.write(json.dumps(reply) + "\n")  # at once, so that it is read whole
        else:
            os._exit(0)

    os.chdir(request["folder"])
    os.environ.update(request["env"])
    log = os.open(request["log"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.close(log)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it
    signal.alarm(request["stall_seconds"])
    for name, (soft, hard) in request["rlimits"].items():
        with suppress(ValueError):  # macOS refuses RLIMIT_AS
            resource.setrlimit(getattr(resource, name), (soft, hard))


def serve_unforked(job: Callable[[], None]) -> NoReturn:
    """Do each job in this process, for jobs that take less time than a fork's page faults do.

    A job that fails, or is not quick, ends the server with no reply. That says nothing of the job:
    ask again, of a server that forks.
    """
    requests_fd, replies_fd = map(int, os.environ["TECPATL_FORK_PIPES"].split(","))
    gc.freeze()
    try:
        for line in islice(os.fdopen(requests_fd), _MOST_JOBS):
            request, started = json.loads(line), time.process_time()
            os.chdir(request["folder"])
            os.environ.update(request["env"])
            os.close(os.open(request["log"], os.O_WRONLY | os.O_CREAT, 0o644))
            for name, (soft, _) in (request["rlimits"] | {"RLIMIT_CPU": (started + 2, 0)}).items():
                limit = getattr(resource, name)
                with suppress(ValueError):  # above the user's hard limit, which then holds
                    resource.setrlimit(limit, (int(soft), resource.getrlimit(limit)[1]))
            signal.alarm(request["stall_seconds"])
            job()
            signal.alarm(0)
            os.chdir("/")
            if (used := time.process_time() - started) > _QUICK_SECONDS:
                break
            os.write(replies_fd, json.dumps([0, used]).encode() + b"\n")
    finally:
        os._exit(0)
