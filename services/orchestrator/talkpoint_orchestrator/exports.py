"""A project's results as files. Each waits until every stored ad is mapped."""

import asyncio
from contextlib import closing
from pathlib import Path

from talkpoint_insights.tables import Format, MatchTable, write_arguments
from talkpoint_orchestrator import live
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.review.evaluation import evaluate
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads, matches, projects

ADS_PER_PAGE = 2000


async def export_matches(rt: Runtime, project: Project, path: Path, format: Format) -> None:
    await catch_up(rt, project.name)
    project = await rt.db.read(projects.get, project.name)
    with closing(MatchTable(path.parent)) as table:
        after: int | None = 0
        while after is not None:
            page, after = await rt.db.read(ads.page, project.id, after, ADS_PER_PAGE)
            _, results = await live.stored_results(rt, project, page)
            await asyncio.to_thread(table.add, page, results)
        await asyncio.to_thread(table.write, path, format)


async def export_arguments(rt: Runtime, project: Project, path: Path, format: Format) -> None:
    counted = await rt.db.read(matches.count, await catch_up(rt, project.name))
    by_people = (await evaluate(rt, await rt.db.read(projects.get, project.name))).person
    rates = by_people and by_people.random
    # A sample says nothing of later ads, which the other columns count.
    measured = rates.arguments if rates and not rates.ads_since else []
    corrected = {one.argument_id: one.share for one in measured}
    await asyncio.to_thread(write_arguments, counted, corrected, path, format)
