"""The public API as pages read it: in this process, with the visitor's own credentials."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

import httpx
import orjson
from fastapi import Depends, Request
from starlette.types import Receive, Scope, Send

from talkpoint_core.errors import InvalidInput, NotFound, from_problem

_CREDENTIALS = (b"host", b"authorization", b"cookie")


class Api:
    """Pages know nothing that a caller of `/v1` with the same key could not learn."""

    def __init__(self, http: httpx.AsyncClient, prefix: str = "/v1") -> None:
        self._http = http
        self._prefix = prefix

    def within(self, project: str) -> "Api":
        return Api(self._http, f"/v1/projects/{project}")

    async def get(self, path: str, /, **query: Any) -> Any:
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return await self._call("GET", path, params=given)

    async def latest(self, study: str) -> Any:
        """The result of a study's last job, or None."""
        try:
            return await self.get(f"/analyses/{study}")
        except NotFound:
            return None

    async def post(self, path: str, body: Any) -> Any:
        return await self._call("POST", path, json=body)

    async def get_with_key(self, path: str, key: str) -> Any:
        return await self._call("GET", path, headers={b"authorization": f"Bearer {key}".encode()})

    async def _call(self, method: str, path: str, **request: Any) -> Any:
        try:
            response = await self._http.request(method, self._prefix + path, **request)
        except httpx.InvalidURL:
            raise InvalidInput("The address is too long. Use shorter filters.") from None
        answer = orjson.loads(response.content)
        if response.is_success:
            return answer
        if answer["type"] == "about:blank" and response.status_code == 404:
            answer["type"] = "urn:talkpoint:not-found"
        raise from_problem(answer)


async def _connect(request: Request) -> AsyncIterator[Api]:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await request.app({**scope, "talkpoint.page": True}, receive, send)

    client = request.client or ("127.0.0.1", 0)
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app, raise_app_exceptions=False, client=client),
        base_url=f"{request.url.scheme}://localhost",
        headers=[header for header in request.headers.raw if header[0] in _CREDENTIALS],
        trust_env=False,
    ) as http:
        yield Api(http)


AsVisitor = Annotated[Api, Depends(_connect)]
