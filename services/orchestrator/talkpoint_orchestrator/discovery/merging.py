"""The redundancy check: vectors propose merges, and the LLM, if there is one, confirms them."""

from talkpoint_core.contracts.api import Argument
from talkpoint_core.contracts.clusterer import MergeRequest
from talkpoint_core.contracts.gateway import CompareRequest
from talkpoint_core.contracts.outcomes import Merge
from talkpoint_core.errors import BadAnswer
from talkpoint_orchestrator.discovery.plan import Plan
from talkpoint_orchestrator.discovery.writing import Draft, Pool
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import is_open_to


async def merge(
    job: RunningJob, plan: Plan, pool: Pool, arguments: list[Argument], drafts: list[Draft]
) -> tuple[list[Argument], list[Merge]]:
    """Return the drafts that are new, live or merged, and a record of each proposed merge."""
    if not drafts:
        return [], []
    settled = [one for one in arguments if is_open_to(one, pool.theme)]
    settled += plan.barred
    every = settled + [draft.argument for draft in drafts]
    texts = [argument.text for argument in every]
    request = MergeRequest(
        texts=texts,
        vectors=await plan.embed(job, texts),
        settled=len(settled),
        creatives=[draft.creatives for draft in drafts],
        threshold=plan.preset.merge_threshold,
        keep_opposites_apart=plan.preset.guard_merges,
    )
    log = []
    for kept, merged, similarity in await job.rt.clusterer.merges(request):
        if accepted := await _confirm(job, plan, pool, every[kept], every[merged]):
            update = {"status": "merged", "successors": [every[kept].id]}
            every[merged] = every[merged].model_copy(update=update)
        log.append(
            Merge(
                round=pool.round,
                theme=pool.theme,
                kept_id=every[kept].id,
                kept=texts[kept],
                merged_id=every[merged].id,
                merged=texts[merged],
                similarity=similarity,
                accepted=accepted,
            )
        )
    # Two drafts of one wording share an id, and the live one of them has it.
    new = {one.id: one for one in every if one.status == "live"}
    new |= {one.id: one for one in every if one.id not in new}
    known = {argument.id for argument in arguments + plan.barred}
    return [argument for argument in new.values() if argument.id not in known], log


async def _confirm(
    job: RunningJob, plan: Plan, pool: Pool, kept: Argument, other: Argument
) -> bool:
    if not (plan.preset.guard_merges and plan.writer.model) or kept.text == other.text:
        return True
    await pool.report(job, "merging", 1)
    quoted = kept.origin.creative_ids + other.origin.creative_ids
    request = CompareRequest(run=plan.run(job, quoted), first=kept.text, second=other.text)
    try:
        return await job.rt.gateway.same_argument(request)
    except BadAnswer:
        return False  # the log shows it as not confirmed, and both arguments stay
