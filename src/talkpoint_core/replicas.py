"""Calls to one service, spread over its replicas."""

import asyncio
import socket
import time
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self

import httpx
from pydantic import BaseModel, SecretStr
from starlette.types import ASGIApp

from talkpoint_core.access import is_loopback
from talkpoint_core.errors import InvalidInput, Overloaded, Unavailable, from_problem
from talkpoint_core.logs import request_id
from talkpoint_core.observing import IN_PROCESS
from talkpoint_core.problems import MEDIA_TYPE

CONNECT_SECONDS = 3
LOOKUP_SECONDS = 5
AVOID_SECONDS = 2

# How long one call may take. The live path sets less, since someone waits for it.
patience: ContextVar[float] = ContextVar("patience", default=900)


@dataclass
class _Replica:
    url: httpx.URL
    host: str
    in_flight: int = 0
    avoid_until: float = 0


class Replicas:
    """Sends each call to the least busy replica, and on to the next if that one is gone or full.

    A kept-alive connection stays with one replica, so each address of a name counts as its own.
    """

    def __init__(
        self,
        service: str,
        urls: Iterable[httpx.URL],
        token: SecretStr | None,
        transport: httpx.AsyncBaseTransport,
    ) -> None:
        self._service = service
        self._transport = transport
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token.get_secret_value()}"
        self._by_url = {url: [_Replica(url, url.netloc.decode())] for url in urls}
        self._names = [url for url in self._by_url if _may_be_several(url)]
        self._next_lookup = 0.0
        self._turn = 0

    @classmethod
    def from_urls(cls, service: str, urls: str, token: SecretStr | None) -> Self:
        """Reach the replicas at comma-separated URLs."""
        parsed = [_parse(service, url) for url in urls.split(",")]
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=64)
        return cls(service, parsed, token, httpx.AsyncHTTPTransport(limits=limits))

    @classmethod
    def from_app(cls, service: str, app: ASGIApp, token: SecretStr | None) -> Self:
        transport = httpx.ASGITransport(app, raise_app_exceptions=False, client=IN_PROCESS)
        return cls(service, [httpx.URL("http://localhost")], token, transport)

    def __len__(self) -> int:
        return sum(map(len, self._by_url.values()))

    async def call(self, method: str, path: str, body: BaseModel | None = None) -> bytes:
        content = _encode(body)
        *first, last = await self._best_first()
        for replica in first:
            try:
                return await self._send(replica, method, path, content)
            except (Unavailable, Overloaded):
                continue
        return await self._send(last, method, path, content)

    async def call_each(self, method: str, path: str, body: BaseModel | None = None) -> list[bytes]:
        """Call every replica. One that is gone is passed over, unless all are."""
        content = _encode(body)
        calls = (self._send(one, method, path, content) for one in await self._best_first())
        answers = await asyncio.gather(*calls, return_exceptions=True)
        errors = [answer for answer in answers if isinstance(answer, BaseException)]
        for error in errors:
            if len(errors) == len(answers) or not isinstance(error, Unavailable):
                raise error
        return [answer for answer in answers if isinstance(answer, bytes)]

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def _best_first(self) -> list[_Replica]:
        now = time.monotonic()
        if self._names and now >= self._next_lookup:
            self._next_lookup = now + LOOKUP_SECONDS
            await asyncio.gather(*map(self._look_up, self._names))
        replicas = [replica for found in self._by_url.values() for replica in found]
        self._turn = (self._turn + 1) % len(replicas)
        in_turn = replicas[self._turn :] + replicas[: self._turn]
        return sorted(in_turn, key=lambda one: (one.avoid_until > now, one.in_flight))

    async def _look_up(self, url: httpx.URL) -> None:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                found = await asyncio.to_thread(
                    socket.getaddrinfo, url.host, None, type=socket.SOCK_STREAM
                )
        except OSError:
            return  # the last addresses stay, and a call that none of them answers says so
        known = {replica.url: replica for replica in self._by_url[url]}
        urls = dict.fromkeys(url.copy_with(host=address[0]) for *_, address in found)
        self._by_url[url] = [known.get(one) or _Replica(one, url.netloc.decode()) for one in urls]

    async def _send(self, replica: _Replica, method: str, path: str, content: bytes) -> bytes:
        request = httpx.Request(
            method,
            str(replica.url).rstrip("/") + path,
            content=content,
            headers=self._headers | {"Host": replica.host, "X-Request-Id": request_id.get() or ""},
            extensions={"timeout": {"connect": CONNECT_SECONDS}},
        )
        replica.in_flight += 1
        try:
            async with asyncio.timeout(patience.get()):
                response = await self._transport.handle_async_request(request)
                await response.aread()
        except (httpx.TransportError, TimeoutError) as error:
            replica.avoid_until = time.monotonic() + AVOID_SECONDS
            raise Unavailable(
                f"The {self._service} did not answer ({type(error).__name__}). Check that it runs."
            ) from None
        finally:
            replica.in_flight -= 1
        return self._read(response)

    def _read(self, response: httpx.Response) -> bytes:
        if response.is_success:
            return response.content
        if response.headers.get("content-type") != MEDIA_TYPE:
            raise Unavailable(f"The {self._service} answered HTTP {response.status_code}.")
        if response.status_code in (401, 403):
            raise Unavailable(
                f"The {self._service} refused the call. "
                "Give every service the same TALKPOINT_SERVICE_TOKEN."
            )
        raise from_problem(response.json())


def _parse(service: str, text: str) -> httpx.URL:
    refusal = InvalidInput(f"The {service}'s URL must look like http://HOST:PORT.")
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        raise refusal from None
    if url.scheme not in ("http", "https") or not url.host:
        raise refusal
    return url


def _may_be_several(url: httpx.URL) -> bool:
    """An https URL keeps its name, which its certificate is checked against."""
    return url.scheme == "http" and not is_loopback(url.host)


def _encode(body: BaseModel | None) -> bytes:
    return body.__pydantic_serializer__.to_json(body) if body else b""
