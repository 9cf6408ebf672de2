"""Who may ask a server, and how much. docs/agents.md states the same limits."""

import ipaddress
import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tecpatl.errors import InputError

MAX_BODY_BYTES = 16 << 20
MAX_REQUESTS = 64
"""Being read, waiting or being judged."""
SHORTEST_PUBLIC_TOKEN = 16


def is_loopback(host: str | None) -> bool:
    """No name is looked up: whoever owns a name decides where it leads."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def check_token(host: str, token: str | None) -> None:
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise InputError("A token is printable ASCII, with no spaces.")
    if not is_loopback(host) and len(token or "") < SHORTEST_PUBLIC_TOKEN:
        raise InputError(
            f"{host!r} is not loopback, so the server needs a token of {SHORTEST_PUBLIC_TOKEN} "
            "characters or more.\nSet one: export TECPATL_SERVE_TOKEN=$(openssl rand -hex 16)"
        )


def refusal(status: int, why: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": why}, status, headers)


class Guard:
    """Stands before every route, the SDK's too."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        self._requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if refused := self._refusal(Headers(scope=scope), scope["method"]):
            return await refused(scope, receive, send)
        is_work = scope["method"] == "POST"  # an MCP client may keep a GET open, and idle
        self._requests += is_work
        try:
            await self._app(scope, receive, send)
        finally:
            self._requests -= is_work

    def _refusal(self, headers: Headers, method: str) -> JSONResponse | None:
        if self._token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = secrets.compare_digest(given.strip().encode(), self._token.encode())
            if scheme.lower() != "bearer" or not is_right:
                why = "Send the server's token: Authorization: Bearer TOKEN"
                return refusal(401, why, {"WWW-Authenticate": "Bearer"})
        # A web page can point its own name at loopback (DNS rebinding), but that name is its Host.
        elif not is_loopback(_host_of(f"//{headers.get('host', '')}")):
            return refusal(421, "A server with no token answers only to a loopback address.")
        if "origin" in headers and not is_loopback(_host_of(headers["origin"])):
            return refusal(403, "A web page from elsewhere may not use this server.")
        if method == "POST" and self._requests >= MAX_REQUESTS:
            return refusal(503, f"{MAX_REQUESTS} requests are under way.", {"Retry-After": "5"})
        return None


def _host_of(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
