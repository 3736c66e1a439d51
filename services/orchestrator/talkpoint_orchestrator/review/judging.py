"""Taking judgements in, and reading an ad's verdicts back."""

import asyncio
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from talkpoint_core.ads import Ad
from talkpoint_core.contracts.api import Judge
from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.contracts.mapper import Hit
from talkpoint_core.contracts.review import NewJudgements, StoredJudgements
from talkpoint_core.errors import Conflict, InvalidInput, NotFound, TooLarge
from talkpoint_orchestrator import matching, publishing
from talkpoint_orchestrator.editing import no_such_argument, not_live
from talkpoint_orchestrator.records import (
    Catalogue,
    Entry,
    Project,
    Unit,
    Verdict,
    batches,
    creative_id,
)
from talkpoint_orchestrator.results import NO_CATALOGUE
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads as ad_store
from talkpoint_orchestrator.store import judgements

MAX_PAIRS = 100_000

Answers = dict[str, dict[str, bool]]  # by ad, then by argument


async def current(rt: Runtime, project: Project) -> Catalogue:
    """The live catalogue under today's encoder. It must have arguments."""
    if project.catalogue_version:
        catalogue = await publishing.follow_encoder(rt, project.name)
        if catalogue.entries:
            return catalogue
    raise Conflict(NO_CATALOGUE)


async def record(rt: Runtime, project: Project, body: NewJudgements) -> StoredJudgements:
    """Store all the judgements, or none if one names an ad or argument that is not there."""
    if not body.model_fields_set & {"judgements", "labels"}:
        raise InvalidInput("Give 'judgements' or 'labels'.")
    catalogue = await current(rt, project)
    ids = [one.ad_id for one in body.judgements] + [one.ad_id for one in body.labels]
    ads = await rt.db.read(ad_store.get, project.id, ids)
    if missing := [id_ for id_ in ids if id_ not in ads]:
        raise NotFound(f"'{project.name}' has no ad '{missing[0][:100]}'. No judgement was stored.")
    answers = _answers(catalogue, ads, body)
    passages = await passages_of(rt, project, catalogue, list(ads.values()))

    def verdicts(ad: Ad) -> list[Verdict]:
        found = []
        for id_, correct in answers[ad.id].items():
            hits = compare(ad, catalogue.entry[id_], passages)[: 1 if correct else None]
            found += [Verdict(creative, correct, body.judge, hit) for creative, hit in hits]
        return found

    given = await asyncio.to_thread(lambda: {ad.id: verdicts(ad) for ad in ads.values()})
    await rt.db.write(judgements.save, project.id, given, body.author)
    return StoredJudgements(
        stored=sum(len(answers[ad.id]) for ad in ads.values() if ad.texts),
        ads_without_text=[ad.id for ad in ads.values() if not ad.texts],
    )


async def passages_of(
    rt: Runtime, project: Project, catalogue: Catalogue, ads: Sequence[Ad]
) -> dict[str, Passages]:
    passages: dict[str, Passages] = {}
    for batch in batches([Unit(creative_id(t), None) for ad in ads for t in ad.texts]):
        passages |= await matching.stored_passages(rt, project, catalogue.fingerprint, batch)
    return passages


def compare(ad: Ad, entry: Entry, passages: Mapping[str, Passages]) -> list[tuple[str, Hit]]:
    """Each of the ad's creatives against the argument, nearest first."""
    hits = [(id_, entry.compare(passages[id_])) for id_ in map(creative_id, ad.texts)]
    return sorted(hits, key=lambda pair: -pair[1].similarity)


def answers_of(
    connection: Connection, catalogue: Catalogue, ads: Mapping[str, Ad], judge: Judge
) -> Answers:
    """An ad pushes an argument if one of its creatives does, and does not if none of them does."""
    answers: Answers = {id_: {} for id_ in ads}
    for ad_id, verdicts in judgements.on_ads(connection, catalogue, list(ads), judge).items():
        said: dict[str, list[bool]] = {}
        for verdict in verdicts:
            said.setdefault(verdict.hit.argument_id, []).append(verdict.correct)
        answers[ad_id] = {
            id_: any(each)
            for id_, each in said.items()
            if any(each) or len(each) == len(ads[ad_id].texts)
        }
    return answers


def _answers(catalogue: Catalogue, ads: Mapping[str, Ad], body: NewJudgements) -> Answers:
    answers: Answers = {id_: {} for id_ in ads}
    for labels in body.labels:
        answers[labels.ad_id] = dict.fromkeys(catalogue.open_to(ads[labels.ad_id].theme), False)
        answers[labels.ad_id] |= {_live_id(catalogue, id_): True for id_ in labels.argument_ids}
    for one in body.judgements:
        answers[one.ad_id][_live_id(catalogue, one.argument_id)] = one.correct
    if sum(map(len, answers.values())) > MAX_PAIRS:
        raise TooLarge(f"These labels make over {MAX_PAIRS:,} judgements. Send fewer at a time.")
    return answers


def _live_id(catalogue: Catalogue, id_: str) -> str:
    if id_ not in catalogue.every:
        raise no_such_argument(id_)
    if current_id := catalogue.current_id(id_):
        return current_id
    raise not_live(catalogue.every[id_])
