"""The pages that answer questions about the ads, all under one filter."""

from asyncio import gather
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import Form, Query, Response

from talkpoint_core.contracts.api import MAX_BATCH
from talkpoint_orchestrator.routes.parameters import PathId
from talkpoint_orchestrator.web import findings
from talkpoint_orchestrator.web.rendering import page_router
from talkpoint_orchestrator.web.visit import Visit, Visiting

ADS_PER_PAGE = 20

router = page_router("/projects/{project}")


@router.get("")
async def overview(visit: Visiting) -> Response:
    jobs = (await visit.api.get("/jobs"))["jobs"]
    if not (visit.project["catalogue_version"] and visit.project["ads"]):
        return await visit.show("start", jobs=jobs)
    return await visit.show("overview", jobs=jobs, **await findings.gather(visit.api))


@router.get("/ages")
async def ages(visit: Visiting) -> Response:
    return await visit.show("ages", **await findings.ages(visit.api))


@router.get("/arguments")
async def arguments(visit: Visiting) -> Response:
    ranked, themes = await gather(
        visit.ask("accounting", "sort", "cursor", by="argument", limit=50),
        visit.ask("accounting", by="theme", theme=None, limit=MAX_BATCH),
    )
    return await visit.show_filtered("arguments", ranked=ranked, themes=themes)


@router.get("/arguments/{argument_id}")
async def argument(visit: Visiting, argument_id: PathId) -> Response:
    found = await visit.api.get(f"/arguments/{argument_id}")
    if found["status"] != "live":
        return await visit.show("retired", argument=found, arguments=await visit.arguments())
    only = {"argument": argument_id, "theme": None}
    funders, timeline, ads, contents = await gather(
        visit.ask("accounting", by="funder", limit=8, **only),
        _timeline(visit, **only),
        visit.ask("ads", distinct=True, sort="similarity", limit=5, **only),
        visit.contents(),
    )
    return await (visit.show_filtered if visit.filter else visit.show)(
        "argument",
        arguments=await visit.arguments(),
        argument=found,
        merged=[one for one in contents["retired"] if one["successors"] == [argument_id]],
        funders=funders,
        timeline=timeline,
        ads=ads,
    )


@router.get("/arguments/{argument_id}/reach")
async def reach(visit: Visiting, argument_id: PathId) -> Response:
    ask = partial(visit.ask, "audiences", argument=argument_id, theme=None)
    found = await gather(ask(by="age"), ask(by="region", groups=6))
    return await visit.show("reach", id=argument_id, audiences=found)


@router.get("/ads")
async def ads(visit: Visiting, copies: bool = False) -> Response:
    found = await visit.ask("ads", "sort", "cursor", distinct=not copies, limit=ADS_PER_PAGE)
    return await visit.show_filtered("ads", found=found, copies=copies)


@router.get("/ad")
async def ad(visit: Visiting, ad_id: Annotated[str, Query(alias="id", min_length=1)]) -> Response:
    found = await visit.api.get(f"/ads/{quote(ad_id, safe='').replace('.', '%2E')}")
    judged = await visit.api.get("/judgements", ad_id=ad_id)
    return await visit.show(
        "ad", ad=found, judgements=judged["judgements"], arguments=await visit.arguments()
    )


@router.get("/funders")
async def funders(
    visit: Visiting, by: Annotated[str, Query(pattern=r"^(funder$|page$|column:)")] = "funder"
) -> Response:
    ranked = await visit.ask("accounting", "sort", "cursor", by=by, limit=50)
    return await visit.show_filtered("funders", ranked=ranked)


@router.get("/audiences")
async def audiences(visit: Visiting) -> Response:
    found, entities = await gather(
        visit.ask("audiences", "by", "sort", "weight", top=8), visit.api.latest("entities")
    )
    is_sliced = visit.filter.keys() & {"age", "gender", "region"}
    paid = None
    if is_sliced:
        paid = await visit.ask("accounting", by="funder", sort=found["weight"], limit=10)
    return await visit.show_filtered("audiences", found=found, paid=paid, entities=entities)


@router.get("/timeline")
async def timeline(visit: Visiting, date: str = "") -> Response:
    found = await _timeline(visit, "period", "by", top=5)
    event = await visit.ask("events", "days", "by", date=date) if date else None
    return await visit.show_filtered("timeline", timeline=found, event=event)


@router.get("/ad-map")
async def ad_map(visit: Visiting, colour: Literal["theme", "argument_id"] = "theme") -> Response:
    return await visit.show("ad_map", found=await visit.api.latest("map"), colour=colour)


@router.get("/labels")
async def labels(visit: Visiting) -> Response:
    cohesion, stance = await gather(visit.api.latest("cohesion"), visit.api.latest("stance"))
    return await visit.show_filtered("labels", cohesion=cohesion, stance=stance)


@router.api_route("/map", methods=["GET", "POST"], max_body_size=2**20)
async def paste(
    visit: Visiting, text: Annotated[str, Form()] = "", theme: Annotated[str, Form()] = ""
) -> Response:
    """Map one ad without storing it. If it matches nothing, show what came nearest."""
    result = nearest = None
    if text := text.replace("\r\n", "\n").strip():
        body = {"ads": [{"id": "pasted", "text": text, "theme": theme or None}]}
        [result] = (await visit.api.post("/map", body))["results"]
        if result["status"] == "unmatched":
            anyway = await visit.api.post("/map", body | {"top_k": 3, "min_similarity": -1})
            nearest = anyway["results"][0]["matches"]
    themes = {argument["theme"] for argument in (await visit.arguments()).values()} - {None}
    return await visit.show(
        "paste", text=text, theme=theme, themes=sorted(themes), result=result, nearest=nearest
    )


async def _timeline(visit: Visit, *options: str, **query: Any) -> Any:
    has_dates = bool(visit.filter.keys() & {"since", "until"})
    ask = partial(visit.ask, "timeline", *options, **query)
    return await findings.busy_timeline(ask, whole=has_dates)
