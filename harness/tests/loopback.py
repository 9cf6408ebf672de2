"""A stand-in for a model provider, on loopback. It speaks OpenAI, Anthropic, Gemini and Ollama.

with Provider(Refusal(429, retry_after="0"), "a reply") as provider:
    settings = ModelSettings(api_base=provider.url)
    with open_model("openai/stand-in", settings) as model: ...
"""

import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

OUR_PORTS = set()
"""Those that `only_our_servers` lets through. Each Provider adds its own."""


@dataclass(frozen=True)
class Answer:
    text: str
    reasoning: str | None = None
    truncated: bool = False
    prompt_tokens: int = 100
    completion_tokens: int = 20


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str = "refused"
    retry_after: str | None = None


@dataclass(frozen=True)
class Raw:
    """A body that is sent as it is."""

    body: str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    """Names are in lower case."""
    body: dict
    data: bytes = b""
    """The body as it came."""


class Provider:
    """Plays `script` in order, and its last step again when it runs out.

    A step is a string, an Answer, a Refusal, a Raw, or a function from a Request to one of these.
    Every chat waits `delay` seconds. `routes` maps other paths (globs) to steps or to JSON values.
    `requests` holds the chats so far, and `most_at_once` how many of them overlapped.
    """

    def __init__(self, *script, delay=0.0, routes=None):
        self.delay = delay
        self.routes = routes or {}
        self.requests = []
        self.most_at_once = 0
        self._script = script
        self._at_once = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        OUR_PORTS.add(self._server.server_port)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request):
        shape = next((shape for end, shape in _SHAPES.items() if request.path.endswith(end)), None)
        routed = (step for glob, step in self.routes.items() if fnmatchcase(request.path, glob))
        step = self._chat(request) if shape else next(routed, Refusal(404))
        step = step(request) if callable(step) else step
        match Answer(step) if isinstance(step, str) else step:
            case Answer() as answer:
                return 200, {}, json.dumps(shape(answer, request.body.get("model")))
            case Refusal(status, message, retry_after):
                headers = {} if retry_after is None else {"Retry-After": retry_after}
                is_ollama = request.path.startswith("/api/")
                error = message if is_ollama else {"message": message, "code": status}
                return status, headers, json.dumps({"error": error})
            case Raw(body, status, headers):
                return status, headers, body
            case value:
                return 200, {}, json.dumps(value)

    def _chat(self, request):
        with self._lock:
            step = self._script[min(len(self.requests), len(self._script) - 1)]
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        self._closed.wait(self.delay)
        with self._lock:
            self._at_once -= 1
        return step


@contextmanager
def only_our_servers():
    """Block any other connection, and fail for it even if the caller swallows the error."""
    strays = []

    def guarded(real, address_of):
        def call(*arguments, **keywords):
            host, port = address_of(arguments)[:2]
            if host != "127.0.0.1" or port not in OUR_PORTS:
                strays.append((host, port))
                raise ConnectionRefusedError
            return real(*arguments, **keywords)

        return call

    with (
        patch("socket.getaddrinfo", guarded(socket.getaddrinfo, lambda a: a)),
        patch("socket.socket.connect", guarded(socket.socket.connect, lambda a: a[1])),
    ):
        yield
    assert not strays


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        value = json.loads(body) if body.startswith(b"{") else {}
        request = Request(self.path.partition("?")[0], headers, value, body)
        status, extra, text = self.server.provider.respond(request)
        payload = text.encode() if isinstance(text, str) else text
        try:
            self.send_response(status)
            extra = {"Content-Type": "application/json", "Content-Length": len(payload)} | extra
            for name, value in extra.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(payload)
        except ConnectionError:
            pass  # The client stopped waiting.

    do_GET = do_POST

    def log_message(self, *_):
        pass


def _openai(answer, model):
    message = {"role": "assistant", "content": answer.text, "reasoning_content": answer.reasoning}
    finish = "length" if answer.truncated else "stop"
    return {
        "id": "stand-in",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": answer.prompt_tokens,
            "completion_tokens": answer.completion_tokens,
            "total_tokens": answer.prompt_tokens + answer.completion_tokens,
        },
    }


def _anthropic(answer, model):
    thinking = [{"type": "thinking", "thinking": answer.reasoning, "signature": "stand-in"}]
    return {
        "id": "stand-in",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [*(thinking if answer.reasoning else []), {"type": "text", "text": answer.text}],
        "stop_reason": "max_tokens" if answer.truncated else "end_turn",
        "usage": {"input_tokens": answer.prompt_tokens, "output_tokens": answer.completion_tokens},
    }


def _gemini(answer, model):
    thoughts = [{"text": answer.reasoning, "thought": True}] if answer.reasoning else []
    content = {"role": "model", "parts": [*thoughts, {"text": answer.text}]}
    finish = "MAX_TOKENS" if answer.truncated else "STOP"
    return {
        "candidates": [{"content": content, "finishReason": finish}],
        "usageMetadata": {
            "promptTokenCount": answer.prompt_tokens,
            "candidatesTokenCount": answer.completion_tokens,
            "totalTokenCount": answer.prompt_tokens + answer.completion_tokens,
        },
    }


def _ollama(answer, model):
    thinking = {"thinking": answer.reasoning} if answer.reasoning else {}
    return {
        "model": model,
        "message": {"role": "assistant", "content": answer.text, **thinking},
        "done": True,
        "done_reason": "length" if answer.truncated else "stop",
        "prompt_eval_count": answer.prompt_tokens,
        "eval_count": answer.completion_tokens,
    }


_SHAPES = {
    "/chat/completions": _openai,
    "/v1/messages": _anthropic,
    ":generateContent": _gemini,
    "/api/chat": _ollama,
}
