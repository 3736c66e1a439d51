"""Ads: storing, mapping and reading them."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from talkpoint_core.contracts import api
from talkpoint_core.errors import NotFound
from talkpoint_orchestrator import live
from talkpoint_orchestrator.matching import Search
from talkpoint_orchestrator.results import stored_ad
from talkpoint_orchestrator.routes.context import InPath, Rt, as_json
from talkpoint_orchestrator.routes.parameters import Cursor, Limit
from talkpoint_orchestrator.store import ads

router = APIRouter(prefix="/v1/projects/{project}", tags=["ads"])


@router.post("/ads", response_model=api.Results)
async def add_ads(project: InPath, body: api.AdBatch, rt: Rt) -> Response:
    """Store ads and map them. An id that is sent again updates its ad."""
    return as_json(await live.store_and_map(rt, project, body.ads))


@router.post("/map", response_model=api.Results)
async def map_ads(project: InPath, body: api.MapBatch, rt: Rt) -> Response:
    """Map ads without storing them."""
    search = Search(body.top_k, body.min_similarity)
    return as_json(await live.map_only(rt, project, body.ads, search))


@router.get("/ads", response_model=api.AdPage)
async def list_ads(
    project: InPath,
    rt: Rt,
    cursor: Cursor = "0",
    limit: Limit = 100,
) -> Response:
    """Stored ads and their matches, in the order they arrived."""
    page, after = await rt.db.read(ads.page, project.id, int(cursor), limit)
    catalogue, results = await live.stored_results(rt, project, page)
    stored = [stored_ad(*pair, catalogue.version) for pair in zip(page, results, strict=True)]
    return as_json(api.AdPage(ads=stored, next_cursor=str(after) if after else None))


@router.get("/ads/{ad_id:path}", response_model=api.StoredAd)
async def get_ad(
    project: InPath, ad_id: Annotated[str, Path(pattern=r"^[^\x00]+$")], rt: Rt
) -> Response:
    """A stored ad and its matches."""
    ad = (await rt.db.read(ads.get, project.id, [ad_id])).get(ad_id)
    if ad is None:
        raise NotFound(f"'{project.name}' has no ad with this id.")
    catalogue, [result] = await live.stored_results(rt, project, [ad])
    return as_json(stored_ad(ad, result, catalogue.version))
