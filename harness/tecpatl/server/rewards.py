"""Prompts and batches of rewards, as plain JSON over HTTP. They leave no trace."""

import asyncio
import json
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from tecpatl.errors import InputError
from tecpatl.gates.kinds import GATES_BY_KIND
from tecpatl.gates.runner import choose
from tecpatl.server.guard import MAX_BODY_BYTES
from tecpatl.server.service import Service
from tecpatl.tasks.task import FULL, Task
from tecpatl.training.completions import text_of
from tecpatl.training.prompt_rows import require_version
from tecpatl.training.reward import prompt, reward

MAX_SAMPLES = 256
MAX_EFFORT = 10


class _Sample(Struct):
    """A row may have other columns."""

    task: str
    completion: Any
    spec_level: str | None = None
    task_hash: str | None = None


class _Batch(Struct, forbid_unknown_fields=True):
    samples: Annotated[list[_Sample], Meta(max_length=MAX_SAMPLES)]
    spec_level: str = FULL
    effort: Annotated[int, Meta(ge=1, le=MAX_EFFORT)] = 1
    gates: list[str] | None = None
    timeout: Annotated[float, Meta(gt=0, le=1e6)] | None = None


def task_routes(service: Service) -> list[Route]:
    def tasks(request: Request) -> JSONResponse:
        return JSONResponse({"tasks": service.listing})

    def messages(request: Request) -> JSONResponse:
        task = service.task(request.path_params["name"])
        return JSONResponse({"prompt": prompt(task, request.query_params.get("spec_level", FULL))})

    return [Route("/tasks", tasks), Route("/tasks/{name}/prompt", messages)]


def reward_route(service: Service) -> Route:
    async def rewards(request: Request) -> JSONResponse:
        batch = await _batch_in(request)
        options = msgspec.structs.asdict(batch)
        del options["samples"], options["spec_level"]
        samples = await asyncio.to_thread(_checked, service, batch)
        work = (
            service.in_turn(partial(reward, task, text, spec_level=level, **options))
            for task, text, level in samples
        )
        results = asyncio.gather(*work)
        # A client that has given up sends its batch again, and should not wait behind itself.
        leaving: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([results, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not results.done():
                raise HTTPException(408, "The client has left.")
            return JSONResponse({"rewards": [result.to_json() for result in results.result()]})
        finally:
            results.cancel()
            leaving.cancel()

    return Route("/rewards", rewards, methods=["POST"])


async def _batch_in(request: Request) -> _Batch:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request may have {MAX_BODY_BYTES:,} bytes.")
    try:
        # Unlike msgspec, json takes half a surrogate pair, in which a cut reply can end.
        return msgspec.convert(json.loads(body), _Batch)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        shape = '{"samples": [{"task": NAME, "completion": TEXT}, ...]}'
        raise InputError(f"The body must be JSON of the form {shape}. {error}") from error


def _checked(service: Service, batch: _Batch) -> list[tuple[Task, str, str]]:
    """All of them first, so that a bad one wastes no judging."""
    tasks: dict[str, Task] = {}
    checked = []
    for index, sample in enumerate(batch.samples):
        try:
            if sample.task not in tasks:
                tasks[sample.task] = service.task(sample.task)
            task, level = tasks[sample.task], sample.spec_level or batch.spec_level
            task.spec(level)
            require_version(task, sample.task_hash)
            choose("gate", batch.gates, GATES_BY_KIND[type(task.kind)])
            checked.append((task, text_of(sample.completion), level))
        except InputError as error:
            raise InputError(f"samples[{index}]: {error}") from error
    return checked
