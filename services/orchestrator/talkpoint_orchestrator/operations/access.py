"""Who may do what on the orchestrator, and how often."""

import re
from typing import get_args
from urllib.parse import quote, urlencode

from limits import RateLimitItemPerSecond
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.responses import RedirectResponse, Response
from starlette.types import Scope

from talkpoint_core import access
from talkpoint_core.contracts.admin import Role
from talkpoint_core.errors import Forbidden, NotFound, Overloaded, Unauthorized
from talkpoint_orchestrator.operations.keyring import OWNER, Caller, Keyring
from talkpoint_orchestrator.store import jobs

COOKIE = "talkpoint_key"

_ROLES = get_args(Role)
_OF_PROJECT = re.compile(r"(?:/v1)?/projects/([^/]+)(.*)", re.DOTALL)
_OF_JOB = re.compile(r"(?:/v1)?/jobs/([\w-]{1,64})(?:/|\Z)")
_FOR_ANY_KEY = {("GET", "/"), ("GET", "/v1/projects"), ("POST", "/v1/embeddings")}


def caller_of(scope: Scope) -> Caller:
    caller: Caller = scope.get("talkpoint.caller", OWNER)
    return caller


def split_project(path: str) -> tuple[str | None, str]:
    """The project that a path names, and what follows it."""
    found = _OF_PROJECT.fullmatch(path)
    return (found[1], found[2]) if found else (None, path)


class KeyCheck:
    """Without keys, this machine may do everything. With keys, each may do what its role allows."""

    def __init__(self, requests_per_second: int | None) -> None:
        self._rate = RateLimitItemPerSecond(requests_per_second) if requests_per_second else None
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, headers: Headers) -> Response | None:
        keyring: Keyring = scope["app"].state.keyring
        path, for_a_page = scope["path"], scope.get("talkpoint.page")
        if not for_a_page:  # the page's own request was checked, and counted
            access.refuse_other_origins(headers)
        if not keyring.required:
            access.refuse_other_hosts(headers)
        if access.is_public(path) or path == "/login" or path.startswith("/static/"):
            return None
        caller = await keyring.find(_secret(headers)) if keyring.required else OWNER
        if caller is None:
            if scope["method"] == "GET" and "text/html" in headers.get("accept", ""):
                return _to_login(scope)
            raise Unauthorized("Send a valid key as 'Authorization: Bearer KEY'.")
        scope["talkpoint.caller"], scope["talkpoint.key_id"] = caller, caller.key_id
        if self._rate and not for_a_page and not await self._limiter.hit(self._rate, caller.key_id):
            raise Overloaded(
                f"A key may send {self._rate.amount} requests a second. "
                "Send ads in batches, or raise TALKPOINT_REQUESTS_PER_SECOND."
            )
        if caller is not OWNER and (scope["method"], path) not in _FOR_ANY_KEY:
            await _authorise(caller, scope)
        return None


async def _authorise(caller: Caller, scope: Scope) -> None:
    needed = _role_for(scope["method"], scope["path"])
    if _ROLES.index(caller.role) < _ROLES.index(needed):
        raise Forbidden(f"This needs the role '{needed}', and the key has '{caller.role}'.")
    if caller.project and caller.project != await _project_of(scope):
        raise Forbidden(f"This key covers only the project '{caller.project}'.")


def _role_for(method: str, path: str) -> Role:
    project, rest = split_project(path)
    deletes_data = method == "DELETE" and project and (not rest or rest.startswith("/ads/"))
    if deletes_data or path.startswith("/v1/keys"):
        return "admin"
    maps = method == "POST" and project and rest == "/map"
    return "read" if maps or method in ("GET", "HEAD") else "write"


async def _project_of(scope: Scope) -> str | None:
    if job := _OF_JOB.match(scope["path"]):
        try:
            return str((await scope["app"].state.runtime.db.read(jobs.get, job[1])).project)
        except NotFound:
            return None
    return split_project(scope["path"])[0]


def _secret(headers: Headers) -> str:
    return access.bearer(headers) or cookie_parser(headers.get("cookie", "")).get(COOKIE, "")


def _to_login(scope: Scope) -> Response:
    query = scope["query_string"].decode("latin-1")
    wanted = quote(scope["path"]) + (f"?{query}" if query else "")
    return RedirectResponse(f"/login?{urlencode({'next': wanted})}", 303)
