"""A run of a task as MCP tools, through the official SDK."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Annotated, Any, ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent
from pydantic import Field

from tecpatl import __version__
from tecpatl.agent import tools
from tecpatl.agent.standing import Standing
from tecpatl.errors import TecpatlError
from tecpatl.models.redaction import redact
from tecpatl.server.service import Service
from tecpatl.tasks.task import FULL

Arguments = ParamSpec("Arguments")
RunId = Annotated[str, Field(description="As `start` gave it.")]

_INSTRUCTIONS = "Design hardware for real tools to judge: `start` a task, then `submit` designs."


def mcp_server(service: Service) -> MCPServer:
    server = MCPServer(
        "tecpatl", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )

    @server.tool(description="List the tasks that can be played here.")
    @_with_clear_errors
    async def list_tasks() -> CallToolResult:
        rows = await asyncio.to_thread(lambda: service.listing)
        lines = (f"{row['name']} ({row['difficulty']}): {row['title']}" for row in rows)
        return _result("\n".join(lines), {"tasks": rows})

    @server.tool(
        description="Begin a run of a task. It gives the run's id, the rules and the spec."
    )
    @_with_clear_errors
    async def start(
        task: Annotated[str, Field(description="A name from `list_tasks`.")],
        model: Annotated[str, Field(description="Your model's name, for the record.")] = "",
        spec_level: str = FULL,
    ) -> CallToolResult:
        run = await service.in_turn(lambda: service.start(task, model, spec_level))
        standing = run.status()
        messages = tools.briefing(run.task, spec_level, standing.max_attempts)
        text = "\n\n".join([f"run_id: {standing.run_id}", *(m.content for m in messages)])
        return _result(text, standing.to_json() | {"instructions": text})

    @server.tool(description=tools.DESCRIPTIONS["submit"])
    @_with_clear_errors
    async def submit(
        run_id: RunId,
        design: Annotated[str, Field(description=tools.DESIGN)] = "",
        files: Annotated[dict[str, str] | None, Field(description=tools.FILES)] = None,
    ) -> CallToolResult:
        text = tools.design_of(design, files)
        return _told(await service.in_turn(lambda: service.run(run_id).submit(text)))

    @server.tool(description=tools.DESCRIPTIONS["status"])
    @_with_clear_errors
    async def status(run_id: RunId) -> CallToolResult:
        return _told(await asyncio.to_thread(lambda: service.run(run_id).status()))

    @server.tool(description=tools.DESCRIPTIONS["finish"])
    @_with_clear_errors
    async def finish(run_id: RunId) -> CallToolResult:
        return _told(await service.in_turn(lambda: service.run(run_id).finish()))

    return server


def _with_clear_errors(
    tool: Callable[Arguments, Awaitable[CallToolResult]],
) -> Callable[Arguments, Awaitable[CallToolResult]]:
    """The client learns the cause, and no path of this machine."""

    @wraps(tool)
    async def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> CallToolResult:
        try:
            return await tool(*args, **kwargs)
        except (TecpatlError, OSError) as error:
            return CallToolResult(content=[TextContent(text=redact(str(error)))], is_error=True)

    return call


def _told(standing: Standing) -> CallToolResult:
    return _result(str(standing), standing.to_json())


def _result(text: str, value: dict[str, Any]) -> CallToolResult:
    """Clients show a model one or the other, so each is whole."""
    return CallToolResult(content=[TextContent(text=text)], structured_content=value)
