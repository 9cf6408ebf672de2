"""A stand-in for GitHub on loopback: its API, its storage on another port, and real git."""

import base64
import hashlib
import itertools
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tapeout.flow_files import TEMPLATE, write, zipped

TOKEN, HOME_TOKEN = "stand-in-build-token", "stand-in-home-token"
PAGE = 2
"""Whatever is asked for, so that every list has several pages."""
GREEN = {"gds": "success", "precheck": "success", "gl_test": "success"}
REPOSITORY = r"/repos/([\w-]+/[\w.-]+)"


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    done = subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)
    return done.stdout.decode().strip()


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes


@dataclass
class Run:
    id: int
    commit: str
    jobs: dict
    """Each job's conclusion, or None while it runs."""
    artifacts: dict = field(default_factory=dict)
    logs: dict = field(default_factory=dict)
    expired: tuple = ()
    workflow: str = "gds.yaml"
    event: str = "push"
    attempt: int = 1


class GitHub:
    """`mishaps` holds (path pattern, answer or function): each spoils one matching request."""

    def __init__(self, root):
        self.root = root
        self.requests, self.stored_requests, self.mishaps, self.runs = [], [], [], []
        self.releases, self.blobs, self.created = {}, {}, []
        self.scopes, self.may_push = "repo, workflow", True
        self.content_delay = 0
        """How many looks at a new repository find it empty."""
        self.on_push = lambda commit: None
        self._late, self._ids = {}, itertools.count(1)
        self._servers = [_serve(self._answer), _serve(self._storage)]
        self.url, self.storage = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def create(self, name, files=TEMPLATE):
        self.bare(name).mkdir(parents=True)
        git(self.bare(name), "init", "--bare", "--initial-branch=main", "--template=")
        if files:
            self.commit(name, files)

    def bare(self, name):
        return self.root / f"{name}.git"

    def commit(self, name, files):
        """Someone else's commit."""
        work = self.root / f"work-{next(self._ids)}"
        git(self.root, "clone", "--template=", self.bare(name), work)
        git(write(work, files), "add", "--all")
        git(work, "commit", "-m", "Theirs")
        git(work, "push", "origin", "HEAD:main")

    def show(self, name, path):
        return git(self.bare(name), "show", f"main:{path}")

    def history(self, name):
        return git(self.bare(name), "log", "--format=%s").splitlines()

    def run(self, commit, artifacts, jobs=GREEN, **others):
        self.runs.append(run := Run(next(self._ids), commit, dict(jobs), artifacts, **others))
        return run

    def _answer(self, request):
        self.requests.append(request)
        for mishap in self.mishaps:
            if re.search(mishap[0], f"{request.method} {request.path}"):
                self.mishaps.remove(mishap)
                if answer := mishap[1]() if callable(mishap[1]) else mishap[1]:
                    return answer
                break
        if ".git/" in request.path:
            return self._git(request)
        wanted = HOME_TOKEN if "/releases" in request.path else TOKEN
        if request.headers["Authorization"] != f"Bearer {wanted}":
            return 401, {}, {"message": "Bad credentials"}
        routes = {
            "GET /user": lambda _: {"login": "someone"},
            "GET /rate_limit": lambda _: (200, {"X-OAuth-Scopes": self.scopes}, {}),
            f"GET {REPOSITORY}": self._repository,
            f"POST {REPOSITORY}/generate": self._generate,
            f"GET {REPOSITORY}/actions/runs": self._runs,
            rf"GET {REPOSITORY}/actions/runs/(\d+)/(jobs|artifacts)": self._parts,
            rf"GET {REPOSITORY}/actions/(?:jobs|artifacts)/(\d+)/(logs|zip)": self._redirect,
            f"GET {REPOSITORY}/releases/tags/(.+)": lambda _, __, tag: self.releases.get(tag),
            f"POST {REPOSITORY}/releases": self._release,
            f"POST {REPOSITORY}/releases/(.+)/assets": self._upload,
            rf"DELETE {REPOSITORY}/releases/assets/(\d+)": self._delete_asset,
        }
        for pattern, route in routes.items():
            match = re.fullmatch(pattern, f"{request.method} {request.path}")
            if match and (answer := route(request, *match.groups())):
                return answer if isinstance(answer, tuple) else (200, {}, answer)
        return 404, {}, {"message": "Not Found"}

    def _repository(self, _, name):
        if not self.bare(name).exists():
            return None
        if name in self._late and next(self._late[name]) == self.content_delay:
            self.commit(name, TEMPLATE)
        return {
            "clone_url": f"{self.url}/{name}.git",
            "html_url": f"{self.url}/{name}",
            "default_branch": "main",
            "permissions": {"push": self.may_push},
        }

    def _generate(self, request, template):
        body = json.loads(request.body)
        if self.bare(name := f"{body['owner']}/{body['name']}").exists():
            return 422, {}, {"message": "Name already exists on this account"}
        self.created.append((template, body))
        self.create(name, files=None)
        answer = self._repository(request, name)
        self._late[name] = itertools.count()
        return 201, {}, answer

    def _runs(self, request, name):
        runs = [
            {
                "id": run.id,
                "path": f".github/workflows/{run.workflow}",
                "event": run.event,
                "run_attempt": run.attempt,
                "html_url": f"{self.url}/{name}/actions/runs/{run.id}",
                "status": "in_progress" if None in run.jobs.values() else "completed",
                # `viewer` fails, as it does where Pages is off.
                "conclusion": "cancelled" if "cancelled" in run.jobs.values() else "failure",
            }
            for run in reversed(self.runs)
            if run.commit == request.query.get("head_sha")
        ]
        return _page(request, "workflow_runs", runs) if self.bare(name).exists() else None

    def _parts(self, request, _, run_id, kind):
        (run,) = [run for run in self.runs if run.id == int(run_id)]
        items = []
        for name, value in (
            {"viewer": "failure"} | run.jobs if kind == "jobs" else run.artifacts
        ).items():
            item = {"id": next(self._ids), "name": name}
            if kind == "jobs":
                item |= {"conclusion": value, "status": "completed" if value else "in_progress"}
                blob = run.logs[name].encode() if name in run.logs else None
            else:
                blob = zipped(value)
                item["expired"] = name in run.expired
                item["digest"] = f"sha256:{hashlib.sha256(blob).hexdigest()}"
            self.blobs[item["id"]] = blob
            items.append(item)
        return _page(request, kind, items)

    def _redirect(self, _, __, blob, ___):
        if self.blobs[int(blob)] is None:
            return 410, {}, {"message": "Gone"}
        return 302, {"Location": f"{self.storage}/{blob}"}, b""

    def _storage(self, request):
        self.stored_requests.append(request)
        if "Authorization" in request.headers:
            return 403, {}, b"<Error/>"
        return 200, {}, self.blobs[int(request.path[1:])]

    def _release(self, request, name):
        body = json.loads(request.body)
        tag = body["tag_name"]
        self.releases[tag] = body | {
            "assets": [],
            "html_url": f"{self.url}/{name}/releases/tag/{tag}",
            "upload_url": f"{self.url}/repos/{name}/releases/{tag}/assets{{?name,label}}",
        }
        return 201, {}, self.releases[tag]

    def _upload(self, request, _, tag):
        assets, name = self.releases[tag]["assets"], request.query["name"]
        if name in [asset["name"] for asset in assets]:
            return 422, {}, {"message": "Validation Failed"}
        assets.append({"id": next(self._ids), "name": name, "state": "uploaded"})
        self.blobs[assets[-1]["id"]] = request.body
        return 201, {}, assets[-1]

    def _delete_asset(self, _, __, asset):
        for release in self.releases.values():
            release["assets"] = [each for each in release["assets"] if each["id"] != int(asset)]
        return 204, {}, b""

    def _git(self, request):
        secret = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {secret}":
            return 401, {"WWW-Authenticate": "Basic"}, b""
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "someone",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": "&".join(f"{key}={value}" for key, value in request.query.items()),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        cgi = subprocess.run(
            ["git", "http-backend"], input=request.body, env=env, capture_output=True
        )
        head, _, body = cgi.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        if request.path.endswith("git-receive-pack"):
            self.on_push(git(self.root / request.path[1:].rpartition("/")[0], "rev-parse", "main"))
        return int(headers.pop("Status", "200")[:3]), headers, body


def _page(request, key, items):
    first = (int(request.query.get("page", 1)) - 1) * PAGE
    return {"total_count": len(items), key: items[first : first + PAGE]}


def _serve(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(
                self.command, url.path, dict(parse_qsl(url.query)), self.headers, body
            )
            status, headers, content = answer(request)
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
    return server
