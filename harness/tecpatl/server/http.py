"""One port for MCP's streamable HTTP and for rewards."""

import socket

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from tecpatl.agent.reply import storable
from tecpatl.errors import InputError, TecpatlError
from tecpatl.models.redaction import redact
from tecpatl.server.guard import MAX_BODY_BYTES, Guard, check_token, refusal
from tecpatl.server.mcp_tools import mcp_server
from tecpatl.server.rewards import reward_route, task_routes
from tecpatl.server.service import Service

_SECONDS_TO_STOP = 5


def listen(host: str, port: int, token: str | None) -> socket.socket:
    check_token(host, token)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    address = ("127.0.0.1" if host == "localhost" else host, port)
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port} of {host}: {error.strerror}.\n"
            "Choose another --port or --host."
        ) from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_server(service: Service, token: str | None, *, rewards: bool = True) -> uvicorn.Server:
    app = mcp_server(service).streamable_http_app(
        json_response=True,
        stateless_http=True,  # a run's id is all the state that a client has
        max_request_body_size=MAX_BODY_BYTES,
        # The guard does this, for every route.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app.routes.extend([*task_routes(service), *[reward_route(service)] * rewards])
    for kind in (TecpatlError, HTTPException):
        app.add_exception_handler(kind, _explained)
    config = uvicorn.Config(
        Guard(app, token),
        ws="none",
        lifespan="on",
        log_level="warning",
        timeout_graceful_shutdown=_SECONDS_TO_STOP,
    )
    return uvicorn.Server(config)


def _explained(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    return refusal(400 if isinstance(error, InputError) else 500, storable(redact(str(error))))
