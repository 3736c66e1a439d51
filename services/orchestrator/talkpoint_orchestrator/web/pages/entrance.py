"""What lies outside any project: the list of projects, signing in, and static files."""

import re
from functools import cache
from importlib.resources import files
from typing import Annotated

from fastapi import Form, Request, Response
from fastapi.responses import RedirectResponse

from talkpoint_core.errors import Forbidden, NotFound, Unauthorized
from talkpoint_insights.report import style_sheet
from talkpoint_orchestrator.operations.access import COOKIE, caller_of
from talkpoint_orchestrator.web.api import AsVisitor
from talkpoint_orchestrator.web.rendering import HEADERS, page_router, render

router = page_router()

_MEDIA_TYPES = {"app.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"}
_OWN_PAGE = re.compile(r"/projects/[!-~]*")
_KEY = re.compile(r"[ -~]{1,1000}")


@router.get("/")
async def home(request: Request, api: AsVisitor) -> Response:
    if project := caller_of(request.scope).project:
        return RedirectResponse(f"/projects/{project}", 303)
    return await render(request, "home", **await api.get("/projects"))


@router.get("/login")
async def login_form(request: Request) -> Response:
    return await render(request, "login", refused=False)


@router.post("/login", max_body_size=2**13)
async def login(request: Request, api: AsVisitor, key: Annotated[str, Form()] = "") -> Response:
    """Keep the key in a cookie that no script can read. No key signs the visitor out."""
    if not (key := key.strip()):
        response = RedirectResponse("/login", 303)
        response.delete_cookie(COOKIE)
        return response
    if not (_KEY.fullmatch(key) and await _is_accepted(api, key)):
        return await render(request, "login", 401, refused=True)
    wanted = request.query_params.get("next", "")
    response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted) else "/", 303)
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, key, httponly=True, samesite="lax", secure=secure)
    return response


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in _MEDIA_TYPES:
        raise NotFound("There is no such file.")
    headers = HEADERS | {"Cache-Control": "no-cache"}
    return Response(_read(name), media_type=_MEDIA_TYPES[name], headers=headers)


@router.get("/projects/{rest:path}")
async def no_page() -> Response:
    raise NotFound("This address leads to no page.")


async def _is_accepted(api: AsVisitor, key: str) -> bool:
    try:
        await api.get_with_key("/projects", key)
    except (Unauthorized, Forbidden) as refusal:
        return isinstance(refusal, Forbidden)  # known, but only for one project
    return True


@cache
def _read(name: str) -> str:
    content = (files("talkpoint_orchestrator.web") / "static" / name).read_text("utf-8")
    return style_sheet() + content if name == "app.css" else content
