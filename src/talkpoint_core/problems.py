"""Every failure of an HTTP request, as an RFC 9457 problem document."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from talkpoint_core.errors import InvalidInput, TalkpointError, TooLarge

MEDIA_TYPE = "application/problem+json"

_MEMBERS = {"type": "string", "title": "string", "status": "integer", "detail": "string"}
_SCHEMA = {"type": "object", "properties": {n: {"type": t} for n, t in _MEMBERS.items()}}
PROBLEM_RESPONSE: dict[str, Any] = {
    "description": "An RFC 9457 problem document. After a 429 or a 503, send the request again.",
    "content": {MEDIA_TYPE: {"schema": _SCHEMA}},
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


def problem_response(error: TalkpointError) -> JSONResponse:
    return JSONResponse(error.problem(), error.status, _HEADERS.get(error.status), MEDIA_TYPE)


async def handle_error(request: Request, error: Exception) -> JSONResponse:
    match error:
        case TalkpointError():
            return problem_response(error)
        case RequestValidationError():
            return problem_response(_invalid(error.errors()))
        case HTTPException(status_code=status):
            title = HTTPStatus(status).phrase
            body = {"type": "about:blank", "title": title, "status": status, "detail": error.detail}
            return JSONResponse(body, status, error.headers, MEDIA_TYPE)
    raise error


def _invalid(faults: Sequence[Mapping[str, Any]]) -> TalkpointError:
    """Name each fault's place but not its value, which may be ad text or a secret."""
    detail = "; ".join(f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in faults[:5])
    detail = detail.encode(errors="replace").decode()[:1000]
    if any(isinstance(fault.get("input"), bytes) for fault in faults):
        detail += ". Send JSON with 'Content-Type: application/json'."
    too_long = any(fault["type"] == "too_long" for fault in faults)
    return TooLarge(detail) if too_long else InvalidInput(detail)
