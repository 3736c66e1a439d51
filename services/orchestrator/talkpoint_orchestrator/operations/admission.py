"""Sheds live requests that the replica has no room for, before it reads or stores their ads."""

import asyncio
from dataclasses import dataclass
from typing import get_args

from prometheus_client import Counter, Gauge
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from talkpoint_core.contracts.api import Status
from talkpoint_core.errors import Overloaded
from talkpoint_core.problems import problem_response
from talkpoint_core.replicas import patience
from talkpoint_orchestrator.operations.access import split_project
from talkpoint_orchestrator.settings import OrchestratorSettings

SMALL_BYTES = 8_000
STALL_SECONDS = 60

_QUEUED = Gauge("talkpoint_live_queue_requests", "Calls of /ads and /map that were let in.")
_SHED = Counter("talkpoint_live_shed", "Calls of /ads and /map that were answered with 429.")
_ADS = Counter("talkpoint_ads", "Ads answered, by their status.", ["route", "status"])
# Quotes inside JSON strings are escaped, so no ad's text can pass for one of these.
_MARKS = {status: f'"status":"{status}"'.encode() for status in get_args(Status)}


@dataclass
class _Lane:
    """A lane that is empty takes a request of any size."""

    room: int
    used: int = 0


class Admission:
    """Small requests have a lane of their own, as in the embedder, so batches do not block them."""

    def __init__(self, app: ASGIApp, settings: OrchestratorSettings) -> None:
        self._app = app
        self._settings = settings
        self._small, self._large = _Lane(settings.live_bytes // 10), _Lane(settings.live_bytes)
        self._requests = 0
        _QUEUED.set_function(lambda: self._requests)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = split_project(scope["path"])[1] if scope.get("method") == "POST" else None
        if route not in ("/ads", "/map") or not scope["path"].startswith("/v1/projects/"):
            return await self._app(scope, receive, send)
        length = Headers(scope=scope).get("content-length")
        size = int(length) if length else self._large.room // 4
        lane = self._small if size <= SMALL_BYTES else self._large
        full = self._requests >= self._settings.live_requests
        if full or (lane.used and lane.used + size > lane.room):
            _SHED.inc()
            busy = Overloaded("The server is at its capacity, and stored nothing. Retry shortly.")
            return await problem_response(busy)(scope, receive, send)

        async def receive_soon() -> Message:
            try:
                async with asyncio.timeout(STALL_SECONDS):
                    return await receive()
            except TimeoutError:
                raise HTTPException(408, "The request's body stopped arriving.") from None

        async def send_counted(message: Message) -> None:
            for status, mark in _MARKS.items():
                if count := message.get("body", b"").count(mark):
                    _ADS.labels(route, status).inc(count)
            await send(message)

        wait = self._settings.live_timeout_seconds if lane is self._small else patience.get()
        outer = patience.set(wait)
        self._requests += 1
        lane.used += size
        try:
            await self._app(scope, receive_soon, send_counted)
        finally:
            self._requests -= 1
            lane.used -= size
            patience.reset(outer)
