"""Themes for the arguments that were found in ads without one."""

from talkpoint_core.contracts.api import Argument
from talkpoint_core.contracts.clusterer import ThemeRequest
from talkpoint_core.contracts.gateway import NameRequest
from talkpoint_core.errors import BadAnswer
from talkpoint_orchestrator.discovery.plan import Plan
from talkpoint_orchestrator.jobs import RunningJob

ARGUMENTS_PER_NAME = 10


async def find_themes(
    job: RunningJob, plan: Plan, arguments: list[Argument]
) -> tuple[list[Argument], list[str]]:
    """Return the arguments that this discovery found, each with a theme, and any warnings."""
    settled, found = arguments[: len(plan.settled)], arguments[len(plan.settled) :]
    if all(argument.theme for argument in found):
        return found, []
    await job.report("naming themes", 0.9)
    every = [argument.model_copy() for argument in found] + [one for one in settled if one.theme]
    request = ThemeRequest(
        texts=[" ".join([one.text, *(s.text for s in one.origin.sources)]) for one in every],
        vectors=await plan.embed(job, [argument.text for argument in every]),
        themes=[argument.theme for argument in every],
    )
    warnings = []
    for theme in await job.rt.clusterer.themes(request):
        name, members = theme.name, [every[place] for place in theme.arguments]
        if theme.discovered and plan.writer.model:
            try:
                name = await _ask_name(job, plan, members[:ARGUMENTS_PER_NAME])
            except BadAnswer as error:
                warnings.append(f"The theme '{name}' is named by its words. {error}")
        for argument in members:
            argument.theme = name
    return every[: len(found)], warnings


async def _ask_name(job: RunningJob, plan: Plan, members: list[Argument]) -> str:
    quoted = [id_ for one in members for id_ in one.origin.creative_ids]
    request = NameRequest(run=plan.run(job, quoted), arguments=[one.text for one in members])
    return await job.rt.gateway.name_theme(request)
