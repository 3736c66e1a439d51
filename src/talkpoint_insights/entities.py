"""The entities that each audience saw most, from an LLM's reading of the top creatives."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from talkpoint_core.contracts.analyses import AudienceQuery
from talkpoint_core.contracts.studies import Entity, EntitySettings, GroupEntities
from talkpoint_insights.audiences import delivered
from talkpoint_insights.selection import Selection
from talkpoint_insights.snapshot import Snapshot

LONGEST_NAME = 80

# Scripts that put no space between words have no word boundary to look for.
_LETTER = r"[^\W\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]"


@dataclass(frozen=True)
class Reading:
    """For each group, the creatives delivered most, each with its share of the delivery."""

    groups: dict[str, dict[str, float]]
    answer: dict[str, Any]


def to_read(snapshot: Snapshot, settings: EntitySettings) -> Reading:
    query = AudienceQuery(**dict(settings.filter), by=settings.by, groups=settings.groups)
    selection = Selection(snapshot, query)
    found = delivered(selection, query)
    ads = selection.members(ads=found.ads).unique(["group", "ad"]).filter(pl.col("amount") > 0)
    amounts = ads.group_by("group", "creative_id").agg(pl.sum("amount"))
    ranked = amounts.sort(-pl.col("amount").round_sig_figs(9), "creative_id").collect()
    groups = {}
    for group, whole in found.groups.items():
        top = ranked.filter(group=group).head(settings.creatives)
        groups[group] = {id_: amount / whole for _, id_, amount in top.iter_rows()}
    return Reading(groups, selection.answer(by=settings.by))


def mentioned(text: str, names: Sequence[str]) -> list[str]:
    """Those of the names that the text does hold, in its spelling. An LLM can make names up."""
    found: dict[str, str] = {}
    for name in names:
        if 1 < len(name.strip()) <= LONGEST_NAME:
            words = r"\s+".join(map(re.escape, name.split()))
            if match := re.search(rf"(?<!{_LETTER}){words}(?!{_LETTER})", text, re.IGNORECASE):
                spelling = " ".join(match[0].split())
                found.setdefault(spelling.casefold(), spelling)
    return list(found.values())


def top_entities(
    group: str, shares: Mapping[str, float], names: Mapping[str, list[str]], top: int
) -> GroupEntities:
    """`names` lacks the creatives that the LLM failed to read."""
    read = {id_: share for id_, share in shares.items() if id_ in names}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    weights: dict[str, float] = defaultdict(float)
    for id_, share in read.items():
        for name in names[id_]:
            spellings[name.casefold()][name] += 1
            weights[name.casefold()] += share
    whole = sum(read.values())
    entities = [
        Entity(
            name=spellings[key].most_common(1)[0][0],
            creatives=spellings[key].total(),
            share=weights[key] / whole,
        )
        for key in sorted(weights, key=lambda key: (-weights[key], key))[:top]
    ]
    return GroupEntities(
        group=group, creatives_read=len(read), delivery_read=whole, entities=entities
    )
