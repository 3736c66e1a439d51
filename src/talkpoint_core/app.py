"""The skeleton of every service: probes, metrics, problem documents, a body limit and a guard."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from importlib.metadata import version
from typing import Any

import prometheus_client
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from talkpoint_core.access import Check, Guard
from talkpoint_core.errors import TalkpointError
from talkpoint_core.observing import Observer
from talkpoint_core.problems import PROBLEM_RESPONSE, handle_error

Lifespan = Callable[[FastAPI], AbstractAsyncContextManager[None]]

MAX_INTERNAL_BODY = 1024 * 2**20

_probes = APIRouter(tags=["probes"])


@_probes.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@_probes.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """The service can do its work, or a 503 names what it lacks. No LLM is needed for that."""
    if request.app.state.check_ready:
        await request.app.state.check_ready()
    return {"status": "ready"}


@_probes.get("/metrics", response_class=PlainTextResponse)
async def metrics() -> Response:
    """The metrics of this process, for Prometheus."""
    text = prometheus_client.generate_latest()
    return Response(text, media_type=prometheus_client.CONTENT_TYPE_PLAIN_0_0_4)


def create_service(
    name: str,
    *routers: APIRouter,
    check: Check,
    lifespan: Lifespan | None = None,
    middleware: Sequence[Middleware] = (),
    max_body_size: int = MAX_INTERNAL_BODY,
) -> FastAPI:
    """Assemble a service. Its lifespan may set `app.state.check_ready`, which raises if not."""
    failures = (TalkpointError, RequestValidationError, HTTPException)
    app = FastAPIOffline(  # serves /docs from its own files, not from a CDN
        title=f"talkpoint {name}",
        version=version("talkpoint"),
        lifespan=lifespan,
        middleware=[Middleware(Observer, name), Middleware(Guard, check), *middleware],
        max_body_size=max_body_size,
        exception_handlers=dict.fromkeys(failures, handle_error),
        responses={"default": PROBLEM_RESPONSE},
        telemetry={"tracing": False, "metrics": False, "logs": False},
        redoc_url=None,
        static_url="/docs/static",
    )
    app.state.check_ready = None
    for router in (*routers, _probes):
        app.include_router(router)
    _declare_key(app)
    return app


def _declare_key(app: FastAPI) -> None:
    """The guard is no dependency of a route, so FastAPI does not know that routes take a key."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        schema = generate()
        scheme = {"key": {"type": "http", "scheme": "bearer"}}
        schema.setdefault("components", {})["securitySchemes"] = scheme
        return schema | {"security": [{"key": []}, {}]}

    app.openapi = openapi  # type: ignore[method-assign]
