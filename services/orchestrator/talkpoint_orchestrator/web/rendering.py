"""Templates to responses, under a policy that runs no script but the app's own."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from jinja2 import PackageLoader

from talkpoint_core.contracts.analyses import AGE_BANDS
from talkpoint_core.errors import NotFound, TalkpointError
from talkpoint_insights.report import environment
from talkpoint_orchestrator.operations.access import COOKIE

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_templates = environment(PackageLoader("talkpoint_orchestrator.web"))
_templates.globals["age_bands"] = AGE_BANDS


async def render(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    shared = {
        "project": None,
        "query": request.query_params,
        "signed_in": COOKIE in request.cookies,
    }
    html = await asyncio.to_thread(
        lambda: _templates.get_template(f"{template}.html").render(shared | values)
    )
    return HTMLResponse(html, status, HEADERS)


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_Page, include_in_schema=False)


class _Page(APIRoute):
    """A route that answers a failure with a page, where the API gives a problem document."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError:
                error: TalkpointError = NotFound("This address leads to no page.")
            except TalkpointError as raised:
                error = raised
            values = {
                "within": request.path_params.get("project"),
                "detail": str(error),
                "status": error.status,
            }
            return await render(request, "error", error.status, **values)

        return handle_or_explain
