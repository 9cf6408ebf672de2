"""One request to a provider, as it went over the wire.

litellm hides what a budget and a verdict depend on: whether the request left, its real status, and
why the reply ended. Its timeout also starts again with each byte. It makes its HTTP clients in a
different way for each provider, so the one place to watch them all is httpx's `send`.
"""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from itertools import chain
from typing import Any

import httpx

# A model may think in silence for longer than a router remembers an idle connection.
_IDLE_SECONDS = 30
_KEEP_ALIVE = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)] + [
    (socket.IPPROTO_TCP, getattr(socket, name), _IDLE_SECONDS)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL")
    if hasattr(socket, name)
]
# The provider itself says that it made no reply. A gateway's 502 or 504 says only that none came.
REFUSALS = {*range(400, 500), 500, 501, 503, 529} - {408, 499}

_current: ContextVar["Exchange | None"] = ContextVar("exchange", default=None)
_plain_send = httpx.Client.send


class PlainBody(Exception):
    """The server answered a request for a stream with one JSON document."""


class Exchange:
    def __init__(self, seconds: float, *, wants_stream: bool) -> None:
        self.seconds = seconds
        self.wants_stream = wants_stream
        self.was_sent = False
        self.status: int | None = None
        self.retry_after = ""
        self.body = bytearray()
        self.is_plain = False
        self.is_late = False
        self._sockets: list[socket.socket] = []
        self._responses: list[httpx.Response] = []
        self._lock = threading.Lock()

    @property
    def may_be_billed(self) -> bool:
        return self.was_sent and self.status not in REFUSALS

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch this thread's requests, and hang up on them when the time is over."""
        timer = threading.Timer(self.seconds, self._run_out)
        timer.daemon = True
        token = _current.set(self)
        timer.start()
        try:
            yield
        finally:
            _current.reset(token)
            timer.cancel()
            self._hang_up()
            # Closing a stream takes its pool's lock. Left to the garbage collector, that can
            # happen inside a later request which holds the lock, and then waits for ever.
            for response in self._responses:
                response.close()

    def send(self, client: httpx.Client, request: httpx.Request, **options: Any) -> httpx.Response:
        if self.is_plain:
            return httpx.Response(200, content=bytes(self.body), request=request)
        if self.may_be_billed or self.is_late:
            raise httpx.RequestError("The request may be billed, so it is not sent twice.")
        self.was_sent, self.status, self.body = False, None, bytearray()
        # A kept connection may have died while idle, and would leave us unsure that it sent.
        request.headers["Connection"] = "close"
        request.extensions["trace"] = self._follow
        is_streamed, options["stream"] = options.get("stream"), True
        response = _plain_send(client, request, **options)
        self._responses.append(response)
        self.was_sent, self.status = True, response.status_code
        self.retry_after = response.headers.get("Retry-After", "")
        if connection := response.extensions.get("network_stream"):
            self._hold(connection)
        headers = response.headers.copy()
        headers.pop("Content-Encoding", None)
        pieces = self._read(response)
        any(piece.strip() for piece in pieces)  # up to the first that is not blank
        content = chain([bytes(self.body)], pieces)
        copy = httpx.Response(self.status, headers=headers, content=content, request=request)
        if not (is_streamed and response.is_success):
            copy.read()
        if self.wants_stream and self.status == 200 and _may_be_one_object(response, self.text):
            self.is_plain = _is_one_object(copy)
            if self.is_plain:
                raise PlainBody
        return copy

    def _read(self, response: httpx.Response) -> Iterator[bytes]:
        try:
            for piece in response.iter_bytes():
                self.body += piece
                yield piece
        finally:
            response.close()

    def _follow(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            self._hold(details["return_value"])
        elif event.endswith("send_request_headers.started"):
            self.was_sent |= details["request"].method != b"CONNECT"

    def _hold(self, connection: Any) -> None:
        """By a descriptor of our own, since TLS takes the socket's away."""
        with self._lock, suppress(OSError):
            theirs = connection.get_extra_info("socket")
            ours = socket.fromfd(theirs.fileno(), theirs.family, theirs.type)
            self._sockets.append(ours)
            for option in _KEEP_ALIVE:
                ours.setsockopt(*option)
        if self.is_late:
            self._hang_up()

    def _run_out(self) -> None:
        self.is_late = True
        self._hang_up()

    def _hang_up(self) -> None:
        with self._lock:
            while self._sockets:
                with self._sockets.pop() as connection, suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


def _may_be_one_object(response: httpx.Response, start: str) -> bool:
    """Servers give a whole reply any type, or none. But Ollama's stream may be torn at one line."""
    is_lines = "ndjson" in response.headers.get("Content-Type", "")
    return start.lstrip().startswith("{") and not is_lines


def _is_one_object(response: httpx.Response) -> bool:
    response.read()
    try:
        return isinstance(response.json(), dict)
    except ValueError:
        return False


@wraps(_plain_send)
def _send(client: httpx.Client, request: httpx.Request, **options: Any) -> httpx.Response:
    exchange = _current.get()
    # litellm may first fetch a token, which is a form, or ask Ollama about the model.
    is_chat = request.method == "POST" and not request.url.path.endswith(("/token", "/api/show"))
    if exchange and is_chat:
        return exchange.send(client, request, **options)
    return _plain_send(client, request, **options)


httpx.Client.send = _send  # type: ignore[method-assign, assignment]
