"""A project's results as files. Each waits until every stored ad is mapped."""

import asyncio
from contextlib import closing
from pathlib import Path

from talkpoint_insights.report import render_report
from talkpoint_insights.tables import Format, MatchTable, write_arguments
from talkpoint_orchestrator import live
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads, jobs, judgements, matches, projects
from talkpoint_orchestrator.web import findings
from talkpoint_orchestrator.web.api import Api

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
    await asyncio.to_thread(write_arguments, counted.arguments, path, format)


async def report(rt: Runtime, project: Project, api: Api) -> str:
    await catch_up(rt, project.name)
    found = await findings.for_report(api.within(project.name))
    discovery = await rt.db.read(jobs.latest_result, project.id, "discovery")
    judged = {
        judge: len(await rt.db.read(judgements.judged_ads, project.id, [judge]))
        for judge in judgements.JUDGES
    }
    found |= {"discovery": discovery, "judged": judged}
    return await asyncio.to_thread(render_report, found)
