"""Who may call a service. A guard runs before routing, so a refused body is never read."""

import hmac
import ipaddress
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from talkpoint_core.errors import Forbidden, TalkpointError, Unauthorized
from talkpoint_core.problems import problem_response

# Raises to refuse a request, or gives a response to send in its place.
Check = Callable[[Scope, Headers], Awaitable[Response | None]]

_PUBLIC = re.compile(r"/(healthz|readyz|openapi\.json|docs|docs/static/[\w.-]+)")


@dataclass(frozen=True)
class Listening:
    """What a server knows of its socket. Whoever can read its data folder can read `owner_key`."""

    exposed: bool = False
    owner_key: SecretStr | None = None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_public(path: str) -> bool:
    """The probes and the API's description hold no data, and need no key."""
    return bool(_PUBLIC.fullmatch(path))


def bearer(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def refuse_other_hosts(headers: Headers) -> None:
    """A page that points its own name at 127.0.0.1 still sends that name as the Host."""
    if not is_loopback(re.sub(r":\d+$", "", headers.get("host", ""))):
        raise Forbidden("A server without keys answers only to localhost and 127.0.0.1.")


def refuse_other_origins(headers: Headers) -> None:
    """Another site may link to a page here, and do nothing else."""
    site, origin, host = (headers.get(name) for name in ("sec-fetch-site", "origin", "host"))
    if origin is None:
        foreign = (
            site in ("cross-site", "same-site") and headers.get("sec-fetch-dest") != "document"
        )
    elif origin == "null":  # also what a form of our own sends, under a strict referrer policy
        foreign = site != "same-origin"
    else:
        foreign = origin not in (f"http://{host}", f"https://{host}")
    if foreign:
        raise Forbidden("Web pages on other origins may not call this server.")


@dataclass(frozen=True)
class ServiceToken:
    """The check of an internal service: holders of its token or, without one, this machine."""

    token: SecretStr | None

    async def __call__(self, scope: Scope, headers: Headers) -> None:
        refuse_other_origins(headers)
        if self.token is None:
            refuse_other_hosts(headers)
        elif not is_public(scope["path"]) and not hmac.compare_digest(
            bearer(headers).encode(), self.token.get_secret_value().encode()
        ):
            raise Unauthorized("Send TALKPOINT_SERVICE_TOKEN as 'Authorization: Bearer TOKEN'.")


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    check: Check

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            http = scope["type"] == "http"
            refusal = await self.check(scope, Headers(scope=scope)) if http else None
        except TalkpointError as error:
            refusal = problem_response(error)
        await (refusal or self.app)(scope, receive, send)
