"""What a discovery fixes at its start: the creatives, the settings, the encoder and the writer."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from talkpoint_core.contracts.api import Argument, DiscoverySettings
from talkpoint_core.contracts.gateway import Budget, Run, Writer
from talkpoint_core.contracts.outcomes import DiscoveryResult
from talkpoint_core.errors import Conflict
from talkpoint_core.presets import Preset
from talkpoint_core.vectors import Matrix
from talkpoint_insights.language import language_warning
from talkpoint_orchestrator import matching, publishing
from talkpoint_orchestrator.discovery.adoption import is_barred, surviving
from talkpoint_orchestrator.discovery.asking import llm_run
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import BATCH, batches
from talkpoint_orchestrator.review.store import proposals
from talkpoint_orchestrator.store import creatives, judgements
from talkpoint_orchestrator.store.creatives import Corpus

LANGUAGE_SAMPLE = 500


@dataclass(frozen=True)
class Plan:
    preset: Preset  # with the request's settings laid over it
    seed: int
    budget: Budget
    writer: Writer
    fingerprint: str
    corpus: Corpus
    last_ad: int
    digest: str
    settled: list[Argument]
    barred: list[Argument]  # what people rejected, merged, split or dismissed
    calibrated: bool
    warnings: list[str]

    def run(self, job: RunningJob, creative_ids: Iterable[str] = ()) -> Run:
        return llm_run(job, self.budget, creative_ids)

    async def embed(self, job: RunningJob, texts: list[str]) -> Matrix:
        return await job.rt.embedder.vectors(self.preset.name, self.fingerprint, texts)

    def empty_result(self) -> DiscoveryResult:
        return DiscoveryResult(
            writer=self.writer.model or "extractive",
            threshold=self.preset.threshold,
            seed=self.seed,
            corpus=self.digest,
            last_ad=self.last_ad,
            warnings=list(self.warnings),
        )


async def make_plan(job: RunningJob, settings: DiscoverySettings, replacing: bool = True) -> Plan:
    rt, project = job.rt, job.project
    last_ad = await rt.db.read(creatives.last_ad, project.id)
    corpus = await rt.db.read(creatives.corpus, project.id)
    if not corpus.ads:
        raise Conflict(f"'{project.name}' has no ads with text. Import some first.")
    await job.report("loading the encoder", 0)
    fingerprint = await rt.embedder.fingerprint(project.preset_name)
    catalogue = await publishing.live(rt, project)
    digest = hashlib.sha256(repr([*map(tuple, corpus.ads)]).encode()).hexdigest()[:16]
    judged = await rt.db.read(judgements.judged_arguments, project.id)
    every = list(catalogue.every.values())
    kept = surviving(every, digest, judged) if replacing else every
    settled = [argument for argument in kept if argument.status == "live"]
    dismissed = await rt.db.read(proposals.as_arguments, project.id, "dismissed")
    given = settings.model_dump(exclude={"seed", "budget", "review"}, exclude_none=True)
    if settled and catalogue.fingerprint == fingerprint:
        given.setdefault("threshold", catalogue.threshold)
    writer = await rt.gateway.writer()
    if not writer.model:
        given.setdefault("threshold", project.preset.extractive_threshold)
    sample = [unit.creative_id for unit in list(corpus.ads)[:LANGUAGE_SAMPLE]]
    texts = await rt.db.read(creatives.texts, project.id, sample)
    warning = language_warning(project.preset, texts.values())
    return Plan(
        preset=replace(project.preset, **given),
        seed=settings.seed,
        budget=settings.budget,
        writer=writer,
        fingerprint=fingerprint,
        corpus=corpus,
        last_ad=last_ad,
        digest=digest,
        settled=settled,
        barred=[*filter(is_barred, kept), *dismissed],
        calibrated=any(entry.calibration for entry in catalogue.entries),
        warnings=[warning] if warning else [],
    )


async def embed_corpus(job: RunningJob, plan: Plan) -> None:
    units = list(plan.corpus.ads)
    for number, batch in enumerate(batches(units)):
        await job.report("embedding", 0.5 * number * BATCH / len(units))
        await matching.stored_passages(job.rt, job.project, plan.fingerprint, batch)
