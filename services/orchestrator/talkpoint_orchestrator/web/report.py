"""A project's report: the overview's findings, every argument, and the method."""

import asyncio

from talkpoint_insights.report import render_report
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import jobs, judgements
from talkpoint_orchestrator.web import findings
from talkpoint_orchestrator.web.api import Api


async def report(rt: Runtime, project: Project, api: Api) -> str:
    await catch_up(rt, project.name)
    api = api.within(project.name)
    catalogue = await api.get("/arguments")
    cohesion = await api.latest("cohesion")
    is_current = cohesion and cohesion["catalogue_version"] == catalogue["catalogue_version"]
    found = await findings.gather(api) | await findings.ages(api)
    found |= {
        "facets": await api.get("/analyses/facets"),
        "project": await api.get(""),
        "catalogue": catalogue,
        "cohesion": cohesion if is_current else None,
        "discovery": await rt.db.read(jobs.latest_result, project.id, "discovery"),
        "judged": {
            judge: len(await rt.db.read(judgements.judged_ads, project.id, [judge]))
            for judge in judgements.JUDGES
        },
    }
    return await asyncio.to_thread(render_report, found)
