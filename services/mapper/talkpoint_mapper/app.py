"""The mapper's HTTP routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from typing import Annotated

from fastapi import APIRouter, FastAPI, Path, Request

from talkpoint_core.access import ServiceToken
from talkpoint_core.app import create_service
from talkpoint_core.contracts.mapper import Found, Index, SearchRequest
from talkpoint_mapper.edge_store import EdgeStore
from talkpoint_mapper.mapper import Mapper
from talkpoint_mapper.settings import MapperSettings
from talkpoint_mapper.store import Store

router = APIRouter(prefix="/v1/indexes/{name}")

Name = Annotated[str, Path(pattern=r"^[a-z0-9][a-z0-9-]{0,99}$")]


@router.put("", status_code=204)
def build(name: Name, body: Index, request: Request) -> None:
    """Build an index. No search sees a part of it."""
    request.app.state.mapper.build(name, body)


@router.delete("", status_code=204)
def drop(name: Name, request: Request) -> None:
    """Remove an index, if it is there."""
    request.app.state.mapper.drop(name)


@router.post("/searches")
async def search(name: Name, body: SearchRequest, request: Request) -> Found:
    """Match each query against the index, in the order sent."""
    mapper: Mapper = request.app.state.mapper
    return Found.model_construct(hits=await asyncio.to_thread(mapper.search, name, body))


def create_app(settings: MapperSettings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with closing(_open_store(settings)) as store:
            app.state.mapper = Mapper(store)
            app.state.check_ready = partial(asyncio.to_thread, store.check_ready)
            yield

    return create_service(
        "mapper", router, check=ServiceToken(settings.service_token), lifespan=lifespan
    )


def _open_store(settings: MapperSettings) -> Store:
    if not settings.qdrant_url:
        return EdgeStore()
    from talkpoint_mapper.server_store import ServerStore  # a second to import

    key = settings.qdrant_api_key
    return ServerStore.from_url(settings.qdrant_url, key.get_secret_value() if key else None)
