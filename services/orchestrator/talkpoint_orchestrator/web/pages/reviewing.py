"""The pages on which people correct the catalogue and measure its error."""

from typing import Any, Literal

from fastapi import Response

from talkpoint_core.contracts.review import ProposalStatus, QueueKind
from talkpoint_core.errors import Conflict
from talkpoint_orchestrator.web.rendering import page_router
from talkpoint_orchestrator.web.visit import Visiting

DECK = 10  # questions a page, so that most answers wait for no page to load

router = page_router("/projects/{project}")


@router.get("/judge")
async def judge(
    visit: Visiting, kind: QueueKind | Literal["arguments", "merges"] = "informative"
) -> Response:
    contents = await visit.contents()
    live = {argument["id"]: argument for argument in contents["arguments"]}
    deck: list[Any] = []
    remaining = refusal = None
    if kind in ("arguments", "merges"):
        merged = [one for one in contents["retired"] if one["status"] == "merged"]
        merged = [one for one in merged if one["successors"][0] in live]
        waiting = merged if kind == "merges" else live.values()
        deck = [one for one in waiting if one["review"] == "unreviewed"]
        remaining = len(deck)
    else:
        try:
            queue = await visit.api.get("/queue", kind=kind, limit=DECK)
            deck, remaining = queue["questions"], queue["remaining"]
        except Conflict as error:
            refusal = str(error)
    return await visit.show(
        "judge", kind=kind, deck=deck[:DECK], remaining=remaining, refusal=refusal, arguments=live
    )


@router.get("/accuracy")
async def accuracy(visit: Visiting) -> Response:
    return await visit.show("accuracy", evaluation=await visit.api.get("/evaluation"))


@router.get("/proposals")
async def proposals(visit: Visiting, status: ProposalStatus = "open", cursor: str = "") -> Response:
    found = await visit.api.get("/proposals", status=status, cursor=cursor, limit=20)
    return await visit.show("proposals", status=status, **found)


@router.get("/catalogue")
async def catalogue(visit: Visiting) -> Response:
    return await visit.show("catalogue", **await visit.contents())


@router.get("/history")
async def history(visit: Visiting, cursor: str = "") -> Response:
    found = await visit.api.get("/versions", cursor=cursor, limit=20)
    contents = await visit.contents()
    texts = {one["id"]: one["text"] for one in contents["arguments"] + contents["retired"]}
    return await visit.show("history", texts=texts, **found)
