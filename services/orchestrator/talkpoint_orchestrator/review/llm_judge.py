"""The job in which the LLM works through the queue. Its judgements are marked as a model's."""

from collections.abc import Sequence

from talkpoint_core.contracts import review
from talkpoint_core.contracts.learning import CLAIMS_PER_CALL, Judged, JudgeRequest
from talkpoint_core.errors import BadAnswer
from talkpoint_orchestrator.discovery.asking import at_once, llm_run, require_llm
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import batches, creative_id
from talkpoint_orchestrator.review import judging, queue
from talkpoint_orchestrator.store import ads as ad_store

LONG_AD = 1000  # characters


async def judge_with_llm(job: RunningJob) -> review.JudgingResult:
    return await job.step(_judge_queue, review.JudgingSettings(**job.request))


def _evidence_first(text: str, candidates: Sequence[review.Candidate]) -> str:
    """The gateway cuts the end off a long ad, and the passages in question must survive that."""
    if len(text) <= LONG_AD:
        return text
    return " … ".join(dict.fromkeys([*(one.evidence for one in candidates), text]))


async def _judge_queue(job: RunningJob, settings: review.JudgingSettings) -> review.JudgingResult:
    """Nothing is stored until the end, so a resumed job asks the same, and the cache answers."""
    rt, project = job.rt, job.project
    writer = await require_llm(rt)
    model = writer.model or ""
    questions = (await queue.offer(rt, project, settings.kind, settings.limit, "model")).questions
    ads = await rt.db.read(ad_store.get, project.id, [one.ad_id for one in questions])
    catalogue = await judging.current(rt, project)
    failures = []

    async def judge(place: int, question: review.Question) -> list[review.NewJudgement]:
        await job.report("judging", 0.95 * place / len(questions))
        quoted = [creative_id(text) for text in ads[question.ad_id].texts]
        answers = []
        for batch in batches(question.arguments, CLAIMS_PER_CALL):
            origins = (catalogue.every[one.argument_id].origin for one in batch)
            sources = [id_ for origin in origins for id_ in origin.creative_ids]
            request = JudgeRequest(
                run=llm_run(job, settings.budget, quoted + sources),
                ad=_evidence_first(question.text, batch),
                claims=[one.text for one in batch],
            )
            try:
                answers += (await rt.gateway.ask("/v1/judgements", Judged, request)).pushes
            except BadAnswer as error:
                failures.append(f"Ad {question.ad_id}: {error}")
                return []
        return [
            review.NewJudgement(ad_id=question.ad_id, argument_id=one.argument_id, correct=answer)
            for one, answer in zip(question.arguments, answers, strict=True)
        ]

    by_ad = await at_once(writer.concurrency, judge, questions)
    if failures and not any(by_ad):
        raise BadAnswer(f"The LLM judged no ad. {failures[0]}")
    await job.commit("storing", 0.95)
    live = (await judging.current(rt, project)).arguments
    given = [one for of_ad in by_ad for one in of_ad if one.argument_id in live]
    for batch in batches(given, review.MAX_JUDGEMENTS):
        body = review.NewJudgements(judgements=list(batch), judge="model", author=model[:200])
        await judging.record(rt, project, body)
    return review.JudgingResult(
        model=model,
        ads=sum(map(bool, by_ad)),
        judgements=len(given),
        failures=failures,
        llm_usage=await rt.gateway.usage(job.id),
    )
