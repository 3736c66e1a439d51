"""The live path: records in, results out. It needs no job engine, clusterer or LLM."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import Any

from sqlalchemy import Connection

from talkpoint_core.ads import Ad, Rejected
from talkpoint_core.contracts.api import Result, Results
from talkpoint_core.errors import Conflict, EncoderChanged
from talkpoint_ingest import Notes, parse_record
from talkpoint_orchestrator import matching, publishing
from talkpoint_orchestrator.analyses import labelling
from talkpoint_orchestrator.records import Catalogue, Project, Unit, batches, creative_id
from talkpoint_orchestrator.results import NO_CATALOGUE, result
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import ads as ad_store
from talkpoint_orchestrator.store import judgements, matches, projects

Parsed = list[tuple[Ad | Rejected, list[str]]]  # each with its warnings

FEW = 16  # work on so few ads is quicker on the event loop than the hop to a thread


async def store_and_map(rt: Runtime, project: Project, records: Sequence[Any]) -> Results:
    """The ads are stored first. If they cannot be mapped now, they are `pending`."""
    parsed = await _parse(records)

    def save(connection: Connection, project: Project) -> tuple[list[ad_store.Saved], Project]:
        saved = ad_store.save(connection, project.id, _ads(parsed))
        # A version that went live since the request began was remapped without these ads.
        return saved, projects.get(connection, project.name)

    saved, project = await rt.db.write(save, project)
    catalogue, results = await stored_results(rt, project, [one.after for one in saved])
    return _in_order(catalogue, parsed, results)


async def stored_results(
    rt: Runtime, project: Project, ads: Sequence[Ad]
) -> tuple[Catalogue, list[Result]]:
    """The results of stored ads, mapped now where they have not been."""
    catalogue, (ids, units) = await publishing.live(rt, project), _creatives(ads)
    hits: matching.Hits = {}
    verdicts: judgements.Verdicts = {}
    why = NO_CATALOGUE
    if catalogue.entries:
        texts = {id_: text for text, id_ in ids.items()}
        try:
            try:
                hits, verdicts = await rt.db.read(_stored, catalogue, ads, units)
                await _add_hits(rt, project, catalogue, units, texts, hits)
            except EncoderChanged:
                catalogue = await publishing.follow_encoder(rt, project.name)
                hits, verdicts = await rt.db.read(_stored, catalogue, ads, units)
                await _add_hits(rt, project, catalogue, units, texts, hits)
        except matching.PASSING_FAILURES as error:
            why = f"The ad is stored and will be mapped later. {error}"
            rt.behind.put_nowait(project.name)
    results = [result(ad, catalogue, hits, ids, why, verdicts.get(ad.id, ())) for ad in ads]
    await labelling.add_labels(rt, project, catalogue, ads, results)
    return catalogue, results


async def map_only(
    rt: Runtime, project: Project, records: Sequence[Any], search: matching.Search
) -> Results:
    catalogue = await publishing.live(rt, project)
    if not catalogue.entries:
        raise Conflict(NO_CATALOGUE)
    parsed = await _parse(records)
    ads = _ads(parsed)
    ids, units = _creatives(ads)
    texts = {id_: text for text, id_ in ids.items()}
    try:
        hits = await matching.match_passing(rt, project, catalogue, units, texts, search)
    except EncoderChanged:
        catalogue = await publishing.follow_encoder(rt, project.name)
        hits = await matching.match_passing(rt, project, catalogue, units, texts, search)
    results = [result(ad, catalogue, hits, ids, "") for ad in ads]
    await labelling.add_labels(rt, project, catalogue, ads, results)
    if search.top_k:
        for one in results:
            del one["matches"][search.top_k :]
    return _in_order(catalogue, parsed, results)


def _stored(
    connection: Connection, catalogue: Catalogue, ads: Sequence[Ad], units: list[Unit]
) -> tuple[matching.Hits, judgements.Verdicts]:
    hits = matches.load(connection, catalogue, units)
    return hits, judgements.on_ads(connection, catalogue, [ad.id for ad in ads])


async def _add_hits(
    rt: Runtime,
    project: Project,
    catalogue: Catalogue,
    units: list[Unit],
    texts: Mapping[str, str],
    hits: matching.Hits,
) -> None:
    """Fill `hits` as far as the work gets, so that a failure costs only the ads it concerns."""
    for batch in batches([unit for unit in units if unit not in hits], 1000):
        hits |= await matching.match_stored(rt, project, catalogue, batch, texts)


async def _parse(records: Sequence[Any]) -> Parsed:
    def one(number: int, record: Any) -> tuple[Ad | Rejected, list[str]]:
        notes = Notes()
        return parse_record(record, number, notes), notes.lines()

    parsing = starmap(one, enumerate(records, 1))
    return list(parsing) if len(records) <= FEW else await asyncio.to_thread(list, parsing)


def _ads(parsed: Parsed) -> list[Ad]:
    return [ad for ad, _ in parsed if isinstance(ad, Ad)]


def _creatives(ads: Sequence[Ad]) -> tuple[dict[str, str], list[Unit]]:
    ids = {text: creative_id(text) for ad in ads for text in ad.texts}
    return ids, list(dict.fromkeys(Unit(ids[text], ad.theme) for ad in ads for text in ad.texts))


def _in_order(catalogue: Catalogue, parsed: Parsed, results: list[Result]) -> Results:
    mapped = iter(results)
    ordered: list[Result] = []
    for ad, warnings in parsed:
        if isinstance(ad, Rejected):
            ordered.append({"id": ad.id, "status": "rejected", "matches": [], "reason": ad.reason})
            continue
        ordered.append(answer := next(mapped))
        if warnings:
            answer["reason"] = " ".join([answer.get("reason", ""), *warnings]).lstrip()
    return {"catalogue_version": catalogue.version, "results": ordered}
