"""The gateway's HTTP routes."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from typing import Any, Literal

import orjson
from fastapi import APIRouter, FastAPI, Request, Response
from limits.aio.storage import MemoryStorage, Storage
from pydantic import BaseModel, Field

from talkpoint_core.access import ServiceToken
from talkpoint_core.app import create_service
from talkpoint_core.contracts import gateway as contract
from talkpoint_core.contracts.admin import Tags
from talkpoint_core.errors import InvalidInput
from talkpoint_llm_gateway import analysis_routes, questions, review_routes
from talkpoint_llm_gateway.completion import Completion, is_json
from talkpoint_llm_gateway.context import Llm
from talkpoint_llm_gateway.file_ledger import FileLedger
from talkpoint_llm_gateway.gateway import Gateway
from talkpoint_llm_gateway.ledger import Ledger
from talkpoint_llm_gateway.limits import RateLimits
from talkpoint_llm_gateway.settings import GatewaySettings
from talkpoint_llm_gateway.upstream import Upstream

MAX_BODY = 16 * 2**20
CHAT_RUN = contract.Run(id="chat")

router = APIRouter(prefix="/v1")


class ChatRequest(BaseModel, extra="allow"):
    """OpenAI's request. Every other field goes upstream as it is."""

    messages: list[dict[str, Any]] = Field(min_length=1)
    model: str | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    response_format: dict[str, Any] | None = None
    stream: Literal[False] | None = None

    def is_answered_by(self, completion: Completion) -> bool:
        wants_json = (self.response_format or {}).get("type") in ("json_object", "json_schema")
        return not wants_json or is_json(completion.content)


@router.post("/chat/completions")
async def chat(body: ChatRequest, gateway: Llm) -> Response:
    """OpenAI's route, cached and limited, without streaming. Its usage is the run `chat`."""
    request = body.model_dump(exclude_unset=True)
    request["model"] = body.model or gateway.settings.llm_model
    try:
        answer = await gateway.complete(request, CHAT_RUN, body.is_answered_by)
    except orjson.JSONEncodeError as error:
        raise InvalidInput(f"The request cannot be sent on as JSON: {error}.") from None
    return Response(answer, media_type="application/json")


@router.get("/writer")
async def writer(request: Request) -> contract.Writer:
    """Which model writes the arguments, if any does."""
    gateway: Gateway | None = request.app.state.gateway
    if gateway is None:
        return contract.Writer(model=None)
    settings = gateway.settings
    return contract.Writer(model=settings.llm_model, concurrency=settings.llm_concurrency)


@router.post("/arguments")
async def write_argument(body: contract.WriteRequest, gateway: Llm) -> contract.Written:
    """Write one cluster's talking point."""
    return await questions.write_argument(gateway, body)


@router.post("/comparisons")
async def compare_arguments(body: contract.CompareRequest, gateway: Llm) -> contract.Compared:
    """Say whether two arguments make the same claim."""
    return contract.Compared(same=await questions.compare_arguments(gateway, body))


@router.post("/theme-names")
async def name_theme(body: contract.NameRequest, gateway: Llm) -> contract.Named:
    """Name the subject that some arguments share."""
    return contract.Named(name=await questions.name_theme(gateway, body))


@router.get("/usage/{run_id}")
async def usage(run_id: str, request: Request) -> contract.Usage:
    """The calls, tokens and cost of one run."""
    ledger: Ledger = request.app.state.ledger
    return await ledger.usage(run_id)


@router.post("/cache/deletions", status_code=204)
async def forget(body: Tags, request: Request) -> None:
    """Drop every cached answer that has one of these tags."""
    ledger: Ledger = request.app.state.ledger
    await ledger.end(body.runs)
    await ledger.forget(body.tags)


def create_app(settings: GatewaySettings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            ledger, storage = _open_stores(settings)
            app.state.ledger = await stack.enter_async_context(aclosing(ledger))
            app.state.check_ready = ledger.check_ready
            app.state.gateway = None
            if settings.llm_model:
                upstream = await stack.enter_async_context(aclosing(Upstream(settings)))
                limits = RateLimits(
                    storage, settings.llm_requests_per_minute, settings.llm_tokens_per_minute
                )
                app.state.gateway = Gateway(settings, upstream, ledger, limits)
                stack.push_async_callback(app.state.gateway.drain)
            yield

    return create_service(
        "llm-gateway",
        router,
        review_routes.router,
        analysis_routes.router,
        check=ServiceToken(settings.service_token),
        lifespan=lifespan,
        max_body_size=MAX_BODY,
    )


def _open_stores(settings: GatewaySettings) -> tuple[Ledger, Storage]:
    if not settings.redis_url:
        return FileLedger(settings.folder("llm") / "cache.sqlite"), MemoryStorage()
    from talkpoint_llm_gateway.redis_ledger import RedisLedger

    ledger = RedisLedger(settings.redis_url.get_secret_value())
    return ledger, ledger.limit_storage()
