"""The discovery job, which reads like the method: top to bottom."""

from talkpoint_core.contracts.api import DiscoverySettings
from talkpoint_core.contracts.outcomes import DiscoveryResult, Round
from talkpoint_core.errors import BadAnswer
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.discovery.adoption import adopt, as_published
from talkpoint_orchestrator.discovery.coverage import measure
from talkpoint_orchestrator.discovery.merging import merge
from talkpoint_orchestrator.discovery.plan import embed_corpus, make_plan
from talkpoint_orchestrator.discovery.themes import find_themes
from talkpoint_orchestrator.discovery.writing import propose, split_by_theme
from talkpoint_orchestrator.jobs import AwaitingReview, RunningJob
from talkpoint_orchestrator.records import Note
from talkpoint_orchestrator.store import jobs


async def discover(job: RunningJob) -> DiscoveryResult:
    settings = DiscoverySettings(**job.request)
    result = await find(job, settings)
    result = await job.step(_count_spending, result)
    if settings.review:
        raise AwaitingReview(result)
    return await job.step(_go_live, result)


async def find(job: RunningJob, settings: DiscoverySettings) -> DiscoveryResult:
    plan = await job.step(make_plan, settings)
    result = plan.empty_result()
    await job.step(embed_corpus, plan)
    arguments, merged = list(plan.settled), []
    unassigned, _ = await job.step(measure, plan, arguments)

    for number in range(1, plan.preset.rounds + 1):
        if not unassigned:
            break
        before, left = len(arguments), len(unassigned)
        for pool in split_by_theme(plan, number, unassigned):
            drafts, failures = await job.step(propose, plan, pool)
            new, merges = await job.step(merge, plan, pool, arguments, drafts)
            arguments += [argument for argument in new if argument.status == "live"]
            merged += [argument for argument in new if argument.status == "merged"]
            result.failures += failures
            result.merges += merges
        unassigned, coverage = await job.step(measure, plan, arguments)
        total = len(arguments)
        result.rounds.append(
            Round(round=number, new_arguments=total - before, arguments=total, coverage=coverage)
        )
        if total == before or left - len(unassigned) < plan.preset.min_gain * len(plan.corpus.ads):
            break

    if plan.writer.model and not arguments and result.failures:
        raise BadAnswer(f"No cluster gave an argument. The first: {result.failures[0].reason}")
    found, warnings = await job.step(find_themes, plan, arguments)
    result.warnings += warnings
    themed = plan.settled + found
    if themed != arguments and any(unit.theme for unit in plan.corpus.ads):
        # An argument that has just got a theme no longer takes the ads of other themes.
        _, result.rounds[-1].coverage = await job.step(measure, plan, themed)
    result.held, result.arguments = found + merged, len(arguments)
    return result


async def _count_spending(job: RunningJob, result: DiscoveryResult) -> DiscoveryResult:
    if result.writer != "extractive":
        result.llm_usage = await job.rt.gateway.usage(job.id)
    return result


async def _go_live(job: RunningJob, result: DiscoveryResult) -> DiscoveryResult:
    rt, name = job.rt, job.project.name
    await job.commit("publishing", 0.9)
    if not await rt.db.read(jobs.published_version, job.id):
        await adopt(rt, job.project, result, Note("Discovery", job_id=job.id))
    catalogue = await catch_up(rt, name, lambda done: job.report("mapping", 0.9 + 0.1 * done))
    return as_published(result, catalogue)
