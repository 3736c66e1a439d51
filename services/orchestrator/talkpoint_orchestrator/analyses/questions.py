"""The questions that are answered at once, for the routes, the pages and the report."""

import asyncio
from weakref import WeakKeyDictionary

from talkpoint_core.contracts import analyses as contract
from talkpoint_insights import listing
from talkpoint_insights.accounting import accounting as account
from talkpoint_insights.audiences import audiences as split_by_audience
from talkpoint_insights.events import event
from talkpoint_insights.snapshot import Snapshot
from talkpoint_insights.timelines import timeline as lay_out_in_time
from talkpoint_orchestrator import live
from talkpoint_orchestrator.analyses.snapshots import current
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.results import stored_ad
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads as ad_store

_facets: WeakKeyDictionary[Snapshot, contract.Facets] = WeakKeyDictionary()


async def accounting(
    rt: Runtime, project: Project, query: contract.AccountingQuery
) -> contract.Accounting:
    return await asyncio.to_thread(account, await current(rt, project), query)


async def audiences(
    rt: Runtime, project: Project, query: contract.AudienceQuery
) -> contract.Audiences:
    return await asyncio.to_thread(split_by_audience, await current(rt, project), query)


async def events(rt: Runtime, project: Project, query: contract.EventQuery) -> contract.Event:
    return await asyncio.to_thread(event, await current(rt, project), query)


async def timeline(
    rt: Runtime, project: Project, query: contract.TimelineQuery
) -> contract.Timeline:
    return await asyncio.to_thread(lay_out_in_time, await current(rt, project), query)


async def facets(rt: Runtime, project: Project) -> contract.Facets:
    """Every filtered page asks for these, so they are kept for as long as their snapshot."""
    snapshot = await current(rt, project)
    if snapshot not in _facets:
        _facets[snapshot] = await asyncio.to_thread(listing.facets, snapshot)
    return _facets[snapshot]


async def ads(rt: Runtime, project: Project, query: contract.AdQuery) -> contract.AdList:
    total, page, cursor = await asyncio.to_thread(
        listing.listing, await current(rt, project), query
    )
    stored = await rt.db.read(ad_store.get, project.id, [id_ for id_, *_ in page])
    page = [row for row in page if row[0] in stored]
    catalogue, results = await live.stored_results(rt, project, [stored[id_] for id_, *_ in page])
    listed: list[contract.ListedAd] = [
        {**stored_ad(stored[id_], result, catalogue.version), "delivery_share": part, "copies": n}
        for (id_, part, n), result in zip(page, results, strict=True)
    ]
    return {"total": total, "ads": listed, "next_cursor": cursor}
