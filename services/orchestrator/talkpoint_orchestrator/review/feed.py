"""The feed. Events come from comparing the matches with what was told, off the live path."""

from sqlalchemy import Connection

from talkpoint_core.contracts.review import Feed
from talkpoint_orchestrator import live
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.records import Catalogue, Project, batches
from talkpoint_orchestrator.review.store import events, watermarks
from talkpoint_orchestrator.review.store.events import News
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads as ad_store
from talkpoint_orchestrator.store import projects

TOLD = "feed revision"
EVENTS_PER_WRITE = 1000


async def read(rt: Runtime, project: Project, after: int, limit: int) -> Feed:
    page = await rt.db.read(events.page, project, after, limit)
    if len(page) < limit:
        await bring_up_to_date(rt, project)
        page = await rt.db.read(events.page, project, after, limit)
    return Feed(events=page, next_cursor=page[-1].cursor if page else str(after))


async def bring_up_to_date(rt: Runtime, project: Project) -> None:
    """Safe to run twice at once: the run that writes second stops, and leaves it to the first."""
    told = await rt.db.read(watermarks.get, project.id, TOLD)
    if told == (revision := await rt.db.read(projects.revision, project.id)):
        return
    head = await rt.db.read(watermarks.get, project.id, events.HEAD)
    catalogue = await catch_up(rt, project.name)
    added, removed = await rt.db.read(events.changed_matches, catalogue)
    project = await rt.db.read(projects.get, project.name)
    if project.catalogue_version != catalogue.version:
        return  # the matches that were read may have been half removed

    async def tell(news: list[News]) -> bool:
        nonlocal head
        head += len(news)
        return await rt.db.write(events.append, project.id, head - len(news), news)

    for pairs in batches(removed, EVENTS_PER_WRITE):
        if not await tell([_news("match.removed", catalogue, *pair, {}) for pair in pairs]):
            return
    for pairs in batches(added, EVENTS_PER_WRITE):
        if not await tell(await _added(rt, project, set(pairs))):
            return

    def finish(connection: Connection) -> None:
        opened = events.new_proposals(connection, project.id)
        news = [News("proposal.opened", None, id_, {}) for id_ in opened]
        if events.append(connection, project.id, head, news):
            watermarks.move(connection, project.id, TOLD, told, revision)

    await rt.db.write(finish)


async def _added(rt: Runtime, project: Project, pairs: set[tuple[str, str]]) -> list[News]:
    ads = await rt.db.read(ad_store.get, project.id, [ad_id for ad_id, _ in pairs])
    catalogue, results = await live.stored_results(rt, project, list(ads.values()))
    return [
        _news("match.added", catalogue, ad_id, match["argument_id"], dict(match))
        for ad_id, result in sorted(zip(ads, results, strict=True), key=lambda pair: pair[0])
        for match in result["matches"]
        if (ad_id, match["argument_id"]) in pairs
    ]


def _news(
    type_: str, catalogue: Catalogue, ad_id: str, argument_id: str, more: dict[str, object]
) -> News:
    pair = {"ad_id": ad_id, "argument_id": argument_id, "catalogue_version": catalogue.version}
    return News(type_, ad_id, argument_id, pair | more)
