"""What is recorded of each request: its id, its duration and a log line."""

import logging
import re
import secrets
import time
from http import HTTPMethod

from prometheus_client import Gauge, Histogram, disable_created_metrics
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from talkpoint_core.errors import TalkpointError
from talkpoint_core.logs import request_id
from talkpoint_core.problems import problem_response

IN_PROCESS = ("in-process", 0)  # the client address of a call between services of one process

_ROUTINE = ("/healthz", "/readyz", "/metrics")
_GIVEN_ID = re.compile(rb"[\w.:-]{1,100}")

disable_created_metrics()  # type: ignore[no-untyped-call]
_SECONDS = Histogram(
    "talkpoint_request_seconds",
    "How long requests took.",
    ["service", "method", "route", "status"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
)
_IN_FLIGHT = Gauge("talkpoint_requests_in_flight", "Requests being answered.", ["service"])

log = logging.getLogger(__name__)


class Observer:
    """Names a request by its route's template, since a path or a query can hold a user's text."""

    def __init__(self, app: ASGIApp, service: str) -> None:
        self._app = app
        self._service = service
        self._in_flight = _IN_FLIGHT.labels(service)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        id_, status, start = _id_of(scope), 0, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = {b"x-request-id": id_.encode(), b"x-content-type-options": b"nosniff"}
                others = [pair for pair in message.get("headers", ()) if pair[0] not in ours]
                message["headers"] = [*others, *ours.items()]
            await send(message)

        outer = request_id.set(id_)
        self._in_flight.inc()
        try:
            await self._app(scope, receive, send_with_id)
        except Exception:
            log.exception("A request crashed", extra={"fields": {"service": self._service}})
            if not status:
                crash = TalkpointError(f"The server failed. Its log has the cause, under {id_}.")
                await problem_response(crash)(scope, receive, send_with_id)
        finally:
            self._in_flight.dec()
            self._record(scope, status, time.perf_counter() - start)
            request_id.reset(outer)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        _SECONDS.labels(self._service, method, route, status).observe(seconds)
        routine = route in _ROUTINE or scope.get("client") == IN_PROCESS
        fields = {
            "service": self._service,
            "method": method,
            "route": route,
            "status": status,
            "ms": round(1000 * seconds, 1),
            "key": scope.get("talkpoint.key_id"),
        }
        log.log(logging.DEBUG if routine else logging.INFO, "request", extra={"fields": fields})


def _id_of(scope: Scope) -> str:
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _GIVEN_ID.fullmatch(value):
            return str(value.decode())
    return request_id.get() or secrets.token_hex(12)
