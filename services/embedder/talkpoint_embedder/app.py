"""The embedder's HTTP routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, FastAPI, Request, Response
from orjson import OPT_SERIALIZE_NUMPY, dumps
from pydantic import BaseModel, BeforeValidator, Field

from talkpoint_core.access import ServiceToken
from talkpoint_core.app import create_service
from talkpoint_core.contracts.embedder import MAX_TEXTS, EmbeddableText, Embedded, EmbedRequest
from talkpoint_core.errors import InvalidInput
from talkpoint_core.presets import PresetName
from talkpoint_core.vectors import to_base64
from talkpoint_embedder.batcher import Batcher
from talkpoint_embedder.embedder import Embedder
from talkpoint_embedder.kernels import Hardware
from talkpoint_embedder.settings import EmbedderSettings

MAX_BODY = 64 * 2**20

router = APIRouter(prefix="/v1")


class OpenAiRequest(BaseModel):
    model: PresetName
    input: Annotated[
        list[EmbeddableText],
        Field(min_length=1, max_length=MAX_TEXTS),
        BeforeValidator(
            lambda value: [value] if isinstance(value, str) else value,
            json_schema_input_type=str | list[str],
        ),
    ]
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = None


@router.post("/passages")
async def embed_passages(body: EmbedRequest, request: Request) -> Embedded:
    """Embed texts and, if asked, their sentences. An empty list gives just the fingerprint."""
    embedder: Embedder = request.app.state.embedder
    return await embedder.embed(body.preset, body.texts, passages=body.passages)


@router.post("/embeddings")
async def embed_like_openai(body: OpenAiRequest, request: Request) -> Response:
    """OpenAI's embeddings route. `truncated` marks a text that is longer than the model reads."""
    embedder: Embedder = request.app.state.embedder
    encoded = await embedder.vectors(body.model, body.input)
    if body.dimensions not in (None, size := encoded[0].vector.size):
        raise InvalidInput(f"'{body.model}' has {size} dimensions. Leave 'dimensions' out.")
    as_base64 = body.encoding_format == "base64"
    data = [
        {
            "object": "embedding",
            "index": index,
            "embedding": to_base64(one.vector) if as_base64 else one.vector,
            "truncated": one.characters < len(text),
        }
        for index, (text, one) in enumerate(zip(body.input, encoded, strict=True))
    ]
    tokens = sum(one.tokens for one in encoded)
    answer = {
        "object": "list",
        "model": body.model,
        "fingerprint": (await embedder.encoder(body.model)).fingerprint,
        "data": data,
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }
    return Response(dumps(answer, option=OPT_SERIALIZE_NUMPY), media_type="application/json")


@router.delete("/cache", status_code=204)
async def forget(request: Request) -> None:
    """Drop every cached vector. Deleting an ad or a project calls this."""
    request.app.state.embedder.batcher.forget()


def create_app(settings: EmbedderSettings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        hardware = Hardware.detect(settings.embedder_device, settings.embedder_precision)
        batcher = Batcher(
            queue_characters=settings.embedder_queue_characters,
            cache_bytes=settings.embedder_cache_mb * 2**20,
            cores=hardware.cores,
            bulk_workers=hardware.bulk_workers,
        )
        with closing(batcher):
            app.state.embedder = Embedder(hardware, batcher)
            app.state.check_ready = partial(app.state.embedder.encoder, settings.embedder_preload)
            yield

    return create_service(
        "embedder",
        router,
        check=ServiceToken(settings.service_token),
        lifespan=lifespan,
        max_body_size=MAX_BODY,
    )
