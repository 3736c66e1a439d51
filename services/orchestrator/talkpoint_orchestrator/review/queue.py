"""What to judge next: the rest of a sample, or the pairs that a calibration learns most from."""

import asyncio
import heapq
import math
from collections import Counter

from sqlalchemy import Connection

from talkpoint_core.ads import Ad
from talkpoint_core.contracts.api import Judge
from talkpoint_core.contracts.review import Candidate, Question, Queue, QueueKind, SampleKind
from talkpoint_core.errors import Conflict
from talkpoint_orchestrator import matching
from talkpoint_orchestrator.records import Catalogue, Project, creative_id
from talkpoint_orchestrator.review import judging, sampling
from talkpoint_orchestrator.review.store import samples
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads as ad_store
from talkpoint_orchestrator.store import creatives, judgements
from talkpoint_orchestrator.store.creatives import Corpus

POOL = 2000  # creatives that one call looks through
NEAR = matching.Search(top_k=5, min_similarity=-1)
# A gap to the threshold that weighs as much as e times the copies, or e times fewer judgements.
COPIES_WORTH, SCARCITY_WORTH = 0.005, 0.05

Asked = dict[str, list[str]]  # arguments, by ad


async def offer(
    rt: Runtime, project: Project, kind: QueueKind, limit: int, judge: Judge = "person"
) -> Queue:
    """Up to `limit` ads that this kind of judge has yet to answer for."""
    catalogue = await judging.current(rt, project)
    remaining = None
    if kind == "informative":
        asked = await _informative(rt, project, catalogue, limit, judge)
    else:
        asked = await rt.db.read(_rest_of_sample, catalogue, kind, judge)
        remaining = len(asked)
    ids = list(asked)[:limit]
    ads = await rt.db.read(ad_store.get, project.id, ids)
    passages = await judging.passages_of(rt, project, catalogue, list(ads.values()))

    def candidate(ad: Ad, id_: str) -> Candidate:
        entry = catalogue.entry[id_]
        nearest, hit = judging.compare(ad, entry, passages)[0]
        text = next(text for text in ad.texts if creative_id(text) == nearest)
        return Candidate(
            argument_id=id_,
            text=entry.argument.text,
            theme=entry.argument.theme,
            similarity=hit.similarity,
            threshold=entry.threshold,
            evidence=text[hit.start : hit.end],
        )

    def question(ad: Ad) -> Question:
        candidates = [candidate(ad, id_) for id_ in asked[ad.id]]
        candidates.sort(key=lambda one: one.threshold - one.similarity)
        text = "\n\n".join(ad.texts)
        return Question(ad_id=ad.id, text=text, theme=ad.theme, arguments=candidates)

    questions = await asyncio.to_thread(lambda: [question(ads[id_]) for id_ in ids if id_ in ads])
    return Queue(
        catalogue_version=catalogue.version, kind=kind, remaining=remaining, questions=questions
    )


def _rest_of_sample(
    connection: Connection, catalogue: Catalogue, kind: SampleKind, judge: Judge
) -> Asked:
    latest = samples.recent(connection, catalogue.project_id, kind, 1)
    if not latest:
        raise Conflict(f"There is no sample of the kind '{kind}' yet. Draw one first.")
    items = latest[0].items
    ads = ad_store.get(connection, catalogue.project_id, [item.ad_id for item in items])
    answers = judging.answers_of(connection, catalogue, ads, judge)
    asked = {}
    for item in items:
        wanted = sampling.to_judge(catalogue, item, ads[item.ad_id])
        if rest := [id_ for id_ in wanted if id_ not in answers[item.ad_id]]:
            asked[item.ad_id] = rest
    return asked


async def _informative(
    rt: Runtime, project: Project, catalogue: Catalogue, limit: int, judge: Judge
) -> Asked:
    corpus = await rt.db.read(creatives.corpus, project.id)
    # What a person has settled is not worth a model's call, but a model's answer is worth a look.
    settled = await rt.db.read(judgements.pairs, project.id, ["person", judge])
    seen = {creative for creative, _ in settled}
    units = heapq.nlargest(
        max(POOL, limit), corpus.ads, key=lambda u: (u.creative_id not in seen, corpus.ads[u])
    )
    hits = await matching.match_passing(rt, project, catalogue, units, {}, NEAR)
    return await asyncio.to_thread(_choose, catalogue, corpus, hits, settled, limit)


def _choose(
    catalogue: Catalogue,
    corpus: Corpus,
    hits: matching.Hits,
    settled: set[tuple[str, str]],
    limit: int,
) -> Asked:
    """Pairs near their threshold, one a creative, in favour of the arguments judged least."""
    waiting: dict[str, list[tuple[float, str, str]]] = {}
    for unit, found in hits.items():
        for id_, similarity, *_ in found:
            if (unit.creative_id, id_) not in settled:
                gap = abs(similarity - catalogue.entry[id_].threshold)
                gap -= COPIES_WORTH * math.log(corpus.ads[unit])
                waiting.setdefault(id_, []).append((gap, unit.creative_id, corpus.first_ad[unit]))
    for pairs in waiting.values():
        pairs.sort(reverse=True)
    counts = Counter(id_ for _, id_ in settled)
    asked: Asked = {}
    taken = set()
    while waiting and len(asked) < limit:
        id_ = min(waiting, key=lambda a: waiting[a][-1][0] + SCARCITY_WORTH * math.log1p(counts[a]))
        _, creative, ad_id = waiting[id_].pop()
        if not waiting[id_]:
            del waiting[id_]
        if creative not in taken and ad_id not in asked:
            taken.add(creative)
            asked[ad_id] = [id_]
            counts[id_] += 1
    return asked
