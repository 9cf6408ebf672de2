"""The server on loopback, with the SDK's own client."""

import asyncio
import json
import os
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx
import httpx2
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from small_designs import INVERTER, write_inverter

import tecpatl
from tecpatl.cli import cli
from tecpatl.dataset.reader import read_runs
from tecpatl.server import guard, rewards
from tecpatl.server.http import http_server, listen, url_of
from tecpatl.server.service import Service

BROKEN = INVERTER.replace(";\nendmodule", "\nendmodule")
TOKEN = "a-made-up-token"
NO_CODE = {"task": "inverter", "completion": "No."}


@pytest.fixture
def inverter(traces, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TECPATL_SERVE_TOKEN", raising=False)
    return tecpatl.load_task(write_inverter(tmp_path))


@contextmanager
def serving(task, token=None, **options):
    with ThreadPoolExecutor(1) as judges, listen("127.0.0.1", 0, token) as listener:
        service = Service({task.name: task.folder}, Path("traces"), judges, max_attempts=3)
        server = http_server(service, token, **options)
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


@asynccontextmanager
async def connected(url):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        yield client


def call(url, tool, **arguments):
    async def once():
        async with connected(url) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(once())


def post(url, *samples, timeout=120, **fields):
    body = json.dumps({"samples": samples, **fields})
    return httpx.post(f"{url}/rewards", content=body, timeout=timeout)


def runs():
    return [*read_runs([Path("traces")], pytest.fail)]


def test_a_run_over_http_outlasts_its_connection_and_its_server(inverter):
    with serving(inverter, TOKEN) as url:
        assert call(url, "list_tasks").structured_content["tasks"][0]["name"] == "inverter"
        started = call(url, "start", task="inverter", model="someone")
        run_id, told = started.structured_content["run_id"], started.content[0].text
        assert inverter.spec().strip() in told and run_id in told and "3 attempts" in told
        rejected = call(url, "submit", run_id=run_id, design=BROKEN)
        assert (rejected.is_error, rejected.structured_content["verdict"]) == (False, "LINT_FAIL")
    with serving(inverter, TOKEN) as url:
        assert call(url, "status", run_id=run_id).structured_content["attempts_left"] == 2
        passed = call(url, "submit", run_id=run_id, files={"rtl/top.v": INVERTER})
        assert passed.content[0].text.endswith("Attempt 2: PASS (proven)\nThe run is over: PASS.")
        assert call(url, "submit", run_id=run_id, design=BROKEN + "//").is_error
    (run,) = runs()
    assert (run.head.mode, run.head.model, run.head.model_called) == ("mcp", "someone", False)
    assert (run.end.verdict, run.end.attempts) == ("PASS", 2)


@pytest.mark.thorough
def test_the_command_speaks_mcp_on_stdio(inverter):
    arguments = ["-m", "tecpatl", "serve", "--stdio", "--task", "inverter", "--model", "ours"]
    program = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def play():
        async with Client(stdio_client(program)) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            started = await client.call_tool("start", {"task": "inverter", "model": "theirs"})
            run = {"run_id": started.structured_content["run_id"]}
            await client.call_tool("submit", run | {"design": BROKEN})
            return tools, (await client.call_tool("finish", run)).structured_content

    tools, finished = asyncio.run(play())
    assert tools == ["list_tasks", "start", "submit", "status", "finish"]
    assert (finished["is_over"], finished["run_verdict"]) == (True, "LINT_FAIL")
    assert [(run.head.model, run.end.ended_by) for run in runs()] == [("ours", "agent")]


def test_a_client_gives_names_and_never_paths(inverter, tmp_path):
    with serving(inverter) as url:
        run_id = call(url, "start", task="inverter", model="m").structured_content["run_id"]
        for tool, arguments, cause in [
            ("start", {"task": str(inverter.folder), "model": "m"}, "no task named"),
            ("start", {"task": "tasks/inverter", "model": "m"}, "no task named"),
            ("start", {"task": "inverter"}, "Give `model`"),
            ("status", {"run_id": "*"}, "no run"),
            ("submit", {"run_id": run_id}, "No attempt was used"),
            ("submit", {"run_id": run_id, "files": {"/a/b.v": INVERTER}}, "No attempt was used"),
        ]:
            result = call(url, tool, **arguments)
            assert result.is_error and cause in result.content[0].text
            assert str(tmp_path) not in result.content[0].text
        refused = post(url, NO_CODE, NO_CODE | {"task": "tasks/inverter"})
        assert refused.status_code == 400
        assert refused.json()["error"].startswith("samples[1]: There is no task named")
    assert [run.attempts for run in runs()] == [()]


def test_rewards_are_those_of_the_library_and_leave_no_trace(inverter):
    replies = [INVERTER, [{"role": "assistant", "content": BROKEN}], "No. \ud83d"]
    with serving(inverter) as url:
        answer = post(url, *({"task": "inverter", "completion": reply} for reply in replies))
        prompt = httpx.get(f"{url}/tasks/inverter/prompt").json()["prompt"]
    served = [(row["reward"], row["verdict"]) for row in answer.json()["rewards"]]
    local = [tecpatl.reward(inverter, reply) for reply in replies]
    assert served == [(float(one), one.judgement.verdict) for one in local]
    assert [verdict for _, verdict in served] == ["PASS", "LINT_FAIL", "NO_CODE"]
    assert (prompt, Path("traces").exists()) == (tecpatl.prompt(inverter), False)


def test_rewards_can_be_left_out(inverter):
    with serving(inverter, rewards=False) as url:
        assert post(url, NO_CODE).status_code == 404


def test_bad_and_oversized_requests_are_refused_with_the_cause(inverter):
    too_much = b" " * (guard.MAX_BODY_BYTES + 1)
    with serving(inverter) as url:
        answers = {
            "length <= 256": post(url, *[NO_CODE] * (rewards.MAX_SAMPLES + 1)),
            "<= 10": post(url, NO_CODE, effort=11),
            "no gate 'none'": post(url, NO_CODE, gates=["none"]),
            "text or chat messages": post(url, NO_CODE | {"completion": 7}),
            "no spec level 'x'": post(url, NO_CODE | {"spec_level": "x"}),
            "another version": post(url, NO_CODE | {"task_hash": "0f"}),
            "must be JSON": httpx.post(f"{url}/rewards", content=b"\xff{"),
        }
        large = [httpx.post(url + path, content=iter([too_much])) for path in ("/rewards", "/mcp")]
    for cause, answer in answers.items():
        assert (answer.status_code, cause in answer.json()["error"]) == (400, True)
    assert [answer.status_code for answer in large] == [413, 413]


def test_a_busy_server_says_so_and_drops_the_work_of_a_client_that_left(inverter, monkeypatch):
    begun, go_on, judged = threading.Event(), threading.Event(), []

    def held(*arguments, **options):
        judged.append(arguments)
        begun.set()
        go_on.wait(60)
        return tecpatl.reward(*arguments, **options)

    monkeypatch.setattr(rewards, "reward", held)
    monkeypatch.setattr(guard, "MAX_REQUESTS", 1)
    body = json.dumps({"samples": [NO_CODE] * 5})
    head = f"POST /rewards HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    with serving(inverter) as url:
        with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as first:
            first.sendall((head + body).encode())
            assert begun.wait(60)
            busy = post(url)
        deadline = time.monotonic() + 30
        while post(url).status_code == 503 and time.monotonic() < deadline:
            time.sleep(0.01)
        go_on.set()
        assert post(url, NO_CODE).status_code == 200
    assert (busy.status_code, busy.headers["Retry-After"], len(judged)) == (503, "5", 2)


@pytest.mark.parametrize(
    ("token", "cases"),
    [
        (
            None,
            [
                ({"Host": "rebound.example"}, 421),
                ({"Host": "127.0.0.1.example"}, 421),
                ({"Origin": "https://page.example"}, 403),
                ({"Origin": "null"}, 403),
            ],
        ),
        (TOKEN, [({}, 401), ({"Authorization": f"Bearer {TOKEN}x"}, 401)]),
    ],
)
def test_every_route_is_guarded(inverter, token, cases):
    with serving(inverter, token) as url, httpx.Client(base_url=url) as client:
        for headers, status in cases:
            for method, path in [("POST", "/mcp"), ("POST", "/rewards"), ("GET", "/tasks")]:
                assert client.request(method, path, headers=headers).status_code == status
        assert client.get("/tasks", headers={"Authorization": f"Bearer {TOKEN}"}).is_success


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "localhost.example"])
@pytest.mark.parametrize("token", [[], ["--token", "short"]])
def test_any_host_but_loopback_is_refused_without_a_token(inverter, monkeypatch, host, token):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would bind"))
    result = CliRunner().invoke(cli, ["serve", "--host", host, *token])
    assert (result.exit_code, "needs a token of 16" in result.stderr) == (2, True)


def test_a_port_that_is_taken_is_named(inverter):
    with listen("localhost", 0, None) as taken:
        result = CliRunner().invoke(cli, ["serve", "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, "Address already in use" in result.stderr) == (2, True)
