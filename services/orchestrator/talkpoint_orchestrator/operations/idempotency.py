"""Makes a POST to a project safe to repeat: the same `Idempotency-Key` gets the first answer."""

import asyncio
import hashlib
import re
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from talkpoint_core.contracts.api import PROJECT_NAME, Job
from talkpoint_core.errors import InvalidInput, TalkpointError, Unavailable
from talkpoint_core.problems import problem_response
from talkpoint_orchestrator.operations.access import caller_of, split_project
from talkpoint_orchestrator.operations.supervision import supervised
from talkpoint_orchestrator.store import idempotency, jobs
from talkpoint_orchestrator.store.database import Database

MAX_KEY_LENGTH = 255


class Idempotency:
    """Only a success is kept, so a request that failed can be sent again under its key."""

    def __init__(self, app: ASGIApp, lease_seconds: float) -> None:
        self._app = app
        self._lease = lease_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_post = scope.get("method") == "POST" and scope["path"].startswith("/v1/")
        key = Headers(scope=scope).get("idempotency-key") if is_post else None
        project, route = split_project(scope["path"]) if key is not None else (None, "")
        if key is None or not project or route == "/map" or not re.fullmatch(PROJECT_NAME, project):
            return await self._app(scope, receive, send)
        with suppress(ClientDisconnect):
            try:
                response = await self._answer(scope, _Body(scope, receive), project, key.strip('"'))
            except TalkpointError as error:
                response = problem_response(error)
            await response(scope, receive, send)

    async def _answer(self, scope: Scope, body: "_Body", project: str, key: str) -> Response:
        if not 0 < len(key) <= MAX_KEY_LENGTH:
            raise InvalidInput(f"An Idempotency-Key has 1 to {MAX_KEY_LENGTH} characters.")
        db: Database = scope["app"].state.runtime.db
        id_ = hashlib.sha256(f"{caller_of(scope).key_id} {project} {key}".encode()).hexdigest()
        if earlier := await db.write(idempotency.claim, id_, project, self._lease):
            return await _replay(db, earlier, await body.digest())

        async def renew() -> None:
            while True:
                await asyncio.sleep(self._lease / 3)
                await db.write(idempotency.update, id_)

        outer, kept = idempotency.current.set(id_), False
        try:
            async with supervised([renew]):
                response = await self._run(scope, body)
                if 200 <= response.status_code < 300:
                    answer = {"status": response.status_code, "body": response.body}
                    await db.write(idempotency.update, id_, digest=await body.digest(), **answer)
                    kept = True
            return response
        finally:
            idempotency.current.reset(outer)
            if not kept:
                with suppress(Unavailable):  # then the claim runs out by itself
                    await db.write(idempotency.release, id_)

    async def _run(self, scope: Scope, body: "_Body") -> Response:
        """Hold the answer back, so that it is stored before the caller has it."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self._app(scope, body.receive, keep)
        start, *parts = messages
        response = Response(b"".join(part.get("body", b"") for part in parts), start["status"])
        response.raw_headers = list(start["headers"])
        return response


async def _replay(db: Database, earlier: idempotency.Earlier, digest: str) -> Response:
    if earlier.digest not in (None, digest):
        raise InvalidInput("This Idempotency-Key was used for another request. Use a new one.")
    status, body = earlier.status or 202, earlier.body
    if earlier.job_id and not earlier.status:
        job = await db.read(jobs.get, earlier.job_id)
        body = job.model_dump_json(include=set(Job.model_fields)).encode()
    return Response(body, status, {"Idempotent-Replayed": "true"}, "application/json")


class _Body:
    """Hashes a request as it is read, less a form's boundary, which differs on each try."""

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self._receive = receive
        self._hash = hashlib.sha256(repr((scope["path"], scope["query_string"])).encode())
        found = re.search(r'boundary="?([^";]+)', Headers(scope=scope).get("content-type", ""))
        self._boundary = found[1].encode() if found else b""
        self._tail = b""  # may end in the start of a boundary
        self._more = True

    async def receive(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request":
            self._more = message.get("more_body", False)
            data = self._tail + message.get("body", b"")
            if self._boundary:
                data = data.replace(self._boundary, b"")
            cut = max(0, len(data) - len(self._boundary))
            self._hash.update(data[:cut])
            self._tail = data[cut:]
        return message

    async def digest(self) -> str:
        while self._more:
            if (await self.receive())["type"] == "http.disconnect":
                raise ClientDisconnect
        self._hash.update(self._tail)
        return self._hash.hexdigest()
