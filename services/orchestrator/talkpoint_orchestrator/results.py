"""An ad's result, put together from the hits of its creatives."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from talkpoint_core.ads import Ad
from talkpoint_core.contracts.api import Match, Range, Result, StoredAd
from talkpoint_core.contracts.mapper import Hit
from talkpoint_orchestrator.records import Catalogue, Unit, Verdict, creative_id

NO_CATALOGUE = "There is no catalogue yet. Run a discovery, or add arguments."


def result(
    ad: Ad,
    catalogue: Catalogue,
    hits: Mapping[Unit, list[Hit]],
    ids: Mapping[str, str],
    why: str,
    verdicts: Sequence[Verdict] = (),
) -> Result:
    """`ids` gives each text's creative id, and `why` says why a creative may have no hits yet."""
    if not ad.texts:
        reason = "The ad has no `text`, or only a template or a removal notice."
        return {"id": ad.id, "status": "no_text", "matches": [], "reason": reason}
    matches: list[Match] = []
    for text in ad.texts:
        found = hits.get(Unit(ids[text], ad.theme))
        if found is None:
            return {"id": ad.id, "status": "pending", "matches": [], "reason": why}
        matches += [_match(catalogue, hit, ids[text], text) for hit in found]
    if verdicts:
        matches = _as_judged(matches, verdicts, catalogue, {ids[text]: text for text in ad.texts})
    if len(ad.texts) > 1 or verdicts:
        matches = _best_of_each(matches)
    answer: Result = {
        "id": ad.id,
        "status": "matched" if matches else "unmatched",
        "matches": matches,
    }
    if ad.theme and ad.theme not in catalogue.themes:
        answer["reason"] = f"The catalogue has no argument under the theme '{ad.theme}'."
    return answer


def stored_ad(ad: Ad, answer: Result, catalogue_version: int) -> StoredAd:
    matches = answer["matches"]
    return {
        **answer,
        "text": ad.texts[0] if ad.texts else None,
        "creatives": [{"id": creative_id(text), "text": text} for text in ad.texts],
        "theme": ad.theme,
        "inferred_theme": matches[0]["theme"] if matches and not ad.theme else None,
        "funder": ad.funder,
        "page_name": ad.page_name,
        "start_date": ad.start_date,
        "end_date": ad.end_date,
        "currency": ad.currency,
        "spend": _range(ad.spend_lower, ad.spend_upper),
        "impressions": _range(ad.impressions_lower, ad.impressions_upper),
        "demographics": _shares(ad.demographics),
        "regions": _shares(ad.regions),
        "columns": orjson.loads(ad.columns or "{}"),
        "catalogue_version": catalogue_version,
    }


def _shares(distribution: str | None) -> list[dict[str, Any]] | None:
    if distribution is None:
        return None
    table = orjson.loads(distribution)
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def _match(catalogue: Catalogue, hit: Hit, id_: str, text: str) -> Match:
    argument_id, similarity, start, end = hit
    argument = catalogue.arguments[argument_id]
    return {
        "argument_id": argument_id,
        "text": argument.text,
        "theme": argument.theme,
        "similarity": similarity,
        "evidence": {"creative_id": id_, "text": text[start:end], "start": start, "end": end},
    }


def _as_judged(
    matches: list[Match], verdicts: Sequence[Verdict], catalogue: Catalogue, texts: dict[str, str]
) -> list[Match]:
    by_pair = {(one["evidence"]["creative_id"], one["argument_id"]): one for one in matches}
    for id_, correct, judge, hit in verdicts:
        if not correct:
            by_pair.pop((id_, hit.argument_id), None)
        elif id_ in texts:
            added = _match(catalogue, hit, id_, texts[id_])
            by_pair.setdefault((id_, hit.argument_id), added)["judged_by"] = judge
    return list(by_pair.values())


def _best_of_each(matches: list[Match]) -> list[Match]:
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: -match["similarity"]):
        best.setdefault(match["argument_id"], match)
    return list(best.values())


def _range(lower: float | None, upper: float | None) -> Range | None:
    return None if lower is upper is None else {"lower_bound": lower, "upper_bound": upper}
