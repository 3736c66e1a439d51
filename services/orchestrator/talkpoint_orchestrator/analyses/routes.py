"""The analyses' routes."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from talkpoint_core.contracts import analyses as contract
from talkpoint_orchestrator.analyses import questions
from talkpoint_orchestrator.routes.context import InPath, Rt, as_json

router = APIRouter(prefix="/v1/projects/{project}/analyses", tags=["analyses"])


@router.get("/accounting")
async def get_accounting(
    project: InPath, query: Annotated[contract.AccountingQuery, Query()], rt: Rt
) -> contract.Accounting:
    """Ads, creatives, funders, spend and impressions, by argument or anything else."""
    return await questions.accounting(rt, project, query)


@router.get("/audiences")
async def get_audiences(
    project: InPath, query: Annotated[contract.AudienceQuery, Query()], rt: Rt
) -> contract.Audiences:
    """The arguments delivered to each age band, gender or region, with lift over the corpus."""
    return await questions.audiences(rt, project, query)


@router.get("/events")
async def get_event(
    project: InPath, query: Annotated[contract.EventQuery, Query()], rt: Rt
) -> contract.Event:
    """The top arguments before and after a date, and which shifts are more than noise."""
    return await questions.events(rt, project, query)


@router.get("/timeline")
async def get_timeline(
    project: InPath, query: Annotated[contract.TimelineQuery, Query()], rt: Rt
) -> contract.Timeline:
    """The top arguments period by period, with denominators and partial periods marked."""
    return await questions.timeline(rt, project, query)


@router.get("/ads", response_model=contract.AdList)
async def get_ads_behind(
    project: InPath, query: Annotated[contract.AdQuery, Query()], rt: Rt
) -> Response:
    """The ads behind any figure, with their matches and evidence."""
    return as_json(await questions.ads(rt, project, query))


@router.get("/facets")
async def get_facets(project: InPath, rt: Rt) -> contract.Facets:
    """The values that the filter can take."""
    return await questions.facets(rt, project)
