"""The calibration job: the clusterer fits, the mapper scores unseen folds, and the better wins."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from talkpoint_core.contracts.api import Judge
from talkpoint_core.contracts.learning import Example, Fit, FitRequest, Fits
from talkpoint_core.contracts.review import CalibrationResult, CalibrationSettings, HeldOut, Scores
from talkpoint_core.errors import Conflict
from talkpoint_orchestrator import matching, publishing
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import Catalogue, Entry, Note, Unit, batches
from talkpoint_orchestrator.review import judging
from talkpoint_orchestrator.review.store import held_out
from talkpoint_orchestrator.review.store.held_out import Pair
from talkpoint_orchestrator.store import ads as ad_store
from talkpoint_orchestrator.store import creatives, judgements, projects

# In creatives judged yes, and as many judged no: for one argument, and over all that are fitted.
FEWEST_EACH, FEWEST_IN_ALL = 2, 10
MOST_JUDGED, MOST_UNJUDGED = 5000, 4000  # creatives in one fit, which is quadratic in them
TARGET_SLACK = 0.03  # how far held-out precision may fall short, and still count as the target


class Label(NamedTuple):
    correct: bool
    judge: Judge


@dataclass(frozen=True)
class _Lessons:
    """One verdict for each judged creative and argument, however many copies were judged."""

    labels: dict[Pair, Label]
    units: list[Unit]

    def fittable(self, catalogue: Catalogue) -> list[str]:
        counts = Counter((id_, label.correct) for (_, id_), label in self.labels.items())
        ids = [
            id_
            for id_ in catalogue.arguments
            if min(counts[id_, True], counts[id_, False]) >= FEWEST_EACH
        ]
        fewest = min(sum(counts[id_, answer] for id_ in ids) for answer in (True, False))
        return ids if fewest >= FEWEST_IN_ALL else []

    def compare(
        self, judge: Judge, before: Mapping[Pair, bool], after: Mapping[Pair, bool]
    ) -> HeldOut | None:
        truth = {pair: one.correct for pair, one in self.labels.items() if one.judge == judge}
        if not truth:
            return None
        return HeldOut(
            judgements=len(truth), before=_scores(truth, before), after=_scores(truth, after)
        )

    def people_suffice(self) -> bool:
        said = Counter(one.correct for one in self.labels.values() if one.judge == "person")
        return min(said[True], said[False]) >= FEWEST_IN_ALL


async def calibrate(job: RunningJob) -> CalibrationResult:
    settings = CalibrationSettings(**job.request)
    result, fit = await job.step(_try, settings)
    return await job.step(_adopt, settings, result, *fit) if fit else result


async def _try(
    job: RunningJob, settings: CalibrationSettings
) -> tuple[CalibrationResult, tuple[Catalogue, dict[Pair, bool]] | None]:
    rt, target = job.rt, settings.target_precision
    live = await judging.current(rt, job.project)
    lessons = await rt.db.read(_lessons, live)
    ids = lessons.fittable(live)
    result = CalibrationResult(
        outcome="too_few",
        adopted=False,
        message=(
            f"The {len(lessons.labels):,} judgements are too few, and nothing changed. It takes "
            f"{FEWEST_IN_ALL} distinct texts judged yes and as many judged no, on arguments that "
            f"each have {FEWEST_EACH} of both."
        ),
        catalogue_version=live.version,
        target_precision=target,
        too_few=[id_ for id_ in live.arguments if id_ not in ids],
    )
    if not ids:
        return result, None

    await job.report("fitting", 0.1)
    fits = await _fit(job, live, lessons, ids, target)
    await job.report("testing on unseen ads", 0.6)
    before = await _predict(job, lessons, [replace(live, version=0)])
    unseen = await rt.db.read(held_out.load, live)
    before |= unseen
    trials = []
    for guarded in (True, False):
        folds = [_with_fit(live, ids, fold, job.id, guarded) for fold in fits.folds]
        after = await _predict(job, lessons, folds)
        after |= {pair: answer for pair, answer in unseen.items() if pair[1] not in ids}
        person, model = (lessons.compare(judge, before, after) for judge in judgements.JUDGES)
        deciding = person if lessons.people_suffice() else model or person
        assert deciding
        trials.append((_merit(deciding.after, target), guarded, after, person, model, deciding))
    merit, guarded, after, result.person, result.model, deciding = max(trials, key=lambda t: t[:2])

    person = result.person
    harms_people = person and _merit(person.after, target) < _merit(person.before, target)
    result.adopted = merit > _merit(deciding.before, target) and not harms_people
    result.outcome = "adopted" if result.adopted else "not_better"
    result.message = _message(result, person if person and harms_people else deciding)
    if not result.adopted:
        return result, None
    result.fitted = ids
    own = {pair: answer for pair, answer in after.items() if pair[1] in ids}
    return result, (_with_fit(live, ids, fits.fit, job.id, guarded), own)


async def _adopt(
    job: RunningJob,
    settings: CalibrationSettings,
    result: CalibrationResult,
    fitted: Catalogue,
    unseen: dict[Pair, bool],
) -> CalibrationResult:
    rt, name = job.rt, job.project.name
    await job.commit("publishing", 0.8)
    base = await publishing.live(rt, await rt.db.read(projects.get, name))

    def keep_folds(connection: Connection, _: Catalogue) -> None:
        held_out.save(connection, base.project_id, job.id, unseen)

    note = Note(settings.reason or f"Calibration. {result.message}", settings.author, job.id)
    is_published = any(entry.calibration == job.id for entry in base.entries)
    if not is_published and (
        base.version != result.catalogue_version
        or not await publishing.commit(rt, name, base, fitted, note, keep_folds)
    ):
        raise Conflict("The catalogue changed during the calibration. Start it again.")
    live = await catch_up(rt, name, lambda done: job.report("mapping", 0.8 + 0.2 * done))
    return result.model_copy(update={"catalogue_version": live.version})


def _lessons(connection: Connection, catalogue: Catalogue) -> _Lessons:
    ids = judgements.judged_ads(connection, catalogue.project_id)
    ads = ad_store.get(connection, catalogue.project_id, ids)
    labels: dict[Pair, Label] = {}
    themes: dict[str, str | None] = {}
    for ad_id, verdicts in sorted(judgements.on_ads(connection, catalogue, ids).items()):
        for id_, correct, judge, hit in verdicts:
            labels.setdefault((id_, hit.argument_id), Label(correct, judge))
            themes.setdefault(id_, ads[ad_id].theme)
    # A creative's id is a hash, so this order deals the folds at random.
    by_people = {id_ for (id_, _), label in labels.items() if label.judge == "person"}
    kept = set(sorted(themes, key=lambda id_: (id_ not in by_people, id_))[:MOST_JUDGED])
    labels = {pair: label for pair, label in labels.items() if pair[0] in kept}
    return _Lessons(labels, [Unit(id_, themes[id_]) for id_ in sorted(kept)])


async def _fit(
    job: RunningJob, live: Catalogue, lessons: _Lessons, ids: list[str], target: float | None
) -> Fits:
    """Each fit starts from the wordings, so that it owes nothing to an earlier one."""
    rt, project = job.rt, job.project
    rows = {unit.creative_id: row for row, unit in enumerate(lessons.units)}
    corpus = await rt.db.read(creatives.corpus, project.id)
    unjudged = {unit.creative_id: unit for unit in corpus.ads if unit.creative_id not in rows}
    vectors, texts = [], []
    for batch in batches(lessons.units + list(unjudged.values())[:MOST_UNJUDGED]):
        passages = await matching.stored_passages(rt, project, live.fingerprint, batch)
        by_id = await rt.db.read(creatives.texts, project.id, list(passages))
        vectors += [passages[unit.creative_id].vectors for unit in batch]
        texts += [by_id[unit.creative_id] for unit in batch]
    columns = {id_: column for column, id_ in enumerate(ids)}
    embed = partial(rt.embedder.vectors, project.preset_name, live.fingerprint)
    request = FitRequest(
        creatives=vectors,
        texts=texts,
        background=await embed(await rt.clusterer.claim_examples()),
        wordings=await embed([live.arguments[id_].text for id_ in ids]),
        threshold=live.threshold,
        examples=[
            Example(rows[creative], columns[id_], label.correct)
            for (creative, id_), label in sorted(lessons.labels.items())
            if id_ in columns
        ],
        target_precision=target,
    )
    return await rt.clusterer.ask("/v1/fits", Fits, request)


def _with_fit(live: Catalogue, ids: list[str], fit: Fit, job_id: str, guarded: bool) -> Catalogue:
    entries = dict(live.entry)
    for id_, vector, threshold in zip(ids, fit.vectors, fit.thresholds, strict=True):
        entries[id_] = Entry(live.arguments[id_], threshold, vector, job_id, guarded)
    return replace(live, version=0, entries=list(entries.values()))


async def _predict(job: RunningJob, lessons: _Lessons, folds: list[Catalogue]) -> dict[Pair, bool]:
    """Whether the mapper matches each judged pair, under the fold that did not see it."""
    matched = set()
    for number, draft in enumerate(folds):
        units = lessons.units[number :: len(folds)]
        hits = await matching.try_out(job.rt, job.project, draft, units, matching.Search())
        matched |= {(u.creative_id, hit.argument_id) for u, found in hits.items() for hit in found}
    return {pair: pair in matched for pair in lessons.labels}


def _scores(truth: Mapping[Pair, bool], matched: Mapping[Pair, bool]) -> Scores:
    hits = sum(correct and matched[pair] for pair, correct in truth.items())
    claims, pushes = sum(matched[pair] for pair in truth), sum(truth.values())
    return Scores(
        precision=round(hits / max(claims, 1), 4),
        recall=round(hits / max(pushes, 1), 4),
        f1=round(2 * hits / max(claims + pushes, 1), 4),
    )


def _merit(scores: Scores, target: float | None) -> tuple[float, float]:
    """F1, or else precision up to the target and then recall."""
    if target is None:
        return scores.f1, 0
    return min(scores.precision, target - TARGET_SLACK), scores.recall


def _message(result: CalibrationResult, figures: HeldOut) -> str:
    before, after, target = figures.before, figures.after, result.target_precision
    labelled = "model-labelled " if figures is result.model else ""
    verdict = "The fit is live." if result.adopted else "The fit is no better, so nothing changed."
    message = (
        f"{verdict} On {figures.judgements:,} held-out {labelled}judgements, before and after: "
        f"F1 {before.f1:.2f} and {after.f1:.2f}, precision {before.precision:.2f} and "
        f"{after.precision:.2f}, recall {before.recall:.2f} and {after.recall:.2f}."
    )
    if target and after.precision < target - TARGET_SLACK:
        message += f" It falls short of the target precision, {target:g}."
    return message
