"""Which arguments were delivered to which age band, gender or region."""

from dataclasses import dataclass

import polars as pl

from talkpoint_core.contracts.analyses import Audience, AudienceQuery, Audiences, Reach, Weight
from talkpoint_insights import delivery, tallies
from talkpoint_insights.selection import OVERLAP, Selection
from talkpoint_insights.snapshot import Snapshot

_WEIGHTS = {
    "impressions": "Ads weigh by the middle of their range of impressions, or its lower end if it "
    "is open.",
    "ads": "Each ad weighs one, shared among its audiences.",
}


@dataclass(frozen=True)
class Delivered:
    """`ads` has a row for each ad and `group`, with the `amount` that was delivered there."""

    weight: Weight
    corpus: pl.DataFrame  # each ad's `whole` delivery, to anyone
    ads: pl.DataFrame
    groups: dict[str, float]


def delivered(selection: Selection, query: AudienceQuery) -> Delivered:
    snapshot = selection.snapshot
    corpus = selection.candidates.filter(delivery.known(query, query.by))
    mostly_given = corpus["impressions"].null_count() < len(corpus) / 2
    weight = query.weight or ("impressions" if mostly_given else "ads")
    whole = pl.col("impressions").fill_null(0) if weight == "impressions" else pl.lit(1.0)
    corpus = corpus.with_columns(whole=whole)
    parts = delivery.parts(snapshot, query, query.by).join(
        corpus.lazy().select("ad", "whole"), "ad"
    )
    amounts = parts.select("ad", "group", "part", amount=pl.col("whole") * pl.col("part")).collect()
    sizes = amounts.group_by("group").agg(pl.sum("amount"))
    largest = sizes.sort(-pl.col("amount").round(6), "group").head(query.groups)
    ads = amounts.join(largest, "group", "semi").join(corpus, "ad")
    order = sorted(largest.rows(), key=lambda g: delivery.span(g[0]) if query.by == "age" else 0)
    return Delivered(weight, corpus, ads, dict(order))


def audiences(snapshot: Snapshot, query: AudienceQuery) -> Audiences:
    selection = Selection(snapshot, query)
    found = delivered(selection, query)
    top = _top_arguments(selection, found, query)
    pushing = selection.members(["argument"], found.ads)
    keys = ["group", "argument"]
    reaches = tallies.tally(pushing.join(top.lazy(), keys, "semi"), keys)
    totals = tallies.tally(selection.whole_base(found.ads), ["group"])

    def reach(group: str, id_: str, share: float, corpus_share: float) -> Reach:
        tally, argument = reaches[group, id_], snapshot.arguments[id_]
        return Reach(
            **dict(tally),
            argument_id=id_,
            text=argument.text,
            theme=argument.theme,
            share=share,
            corpus_share=corpus_share,
            lift=share / corpus_share,
            small_sample=tally.creatives < tallies.FEW_FOR_A_ROW,
        )

    return Audiences(
        **selection.answer(_WEIGHTS[found.weight], OVERLAP, by=query.by),
        by=query.by,
        weight=found.weight,
        ads_unknown=selection.unknown_delivery(query.by),
        groups=[
            Audience(
                **dict(totals[(group,)]),
                group=group,
                small_sample=totals[(group,)].creatives < tallies.FEW_FOR_A_BASE,
                arguments=[reach(*row) for row in top.filter(group=group).iter_rows()],
            )
            for group in found.groups
        ],
    )


def _top_arguments(selection: Selection, found: Delivered, query: AudienceQuery) -> pl.DataFrame:
    pairs = selection.claims.lazy().select("ad", "argument").drop_nulls().unique().collect().lazy()
    everywhere = pairs.join(found.corpus.lazy(), "ad").group_by("argument")
    corpus = everywhere.agg(corpus_share=pl.sum("whole") / found.corpus["whole"].sum())
    sizes = found.ads.lazy().group_by("group").agg(size=pl.sum("amount"))
    in_groups = pairs.join(found.ads.lazy(), "ad").group_by("group", "argument")
    shares = (
        in_groups.agg(pl.sum("amount"))
        .filter(pl.col("amount") > 0)
        .join(sizes, "group")
        .join(corpus, "argument")
        .select("group", "argument", pl.col("amount") / pl.col("size"), "corpus_share")
    )
    rank = pl.col("amount") / (pl.col("corpus_share") if query.sort == "lift" else 1)
    ranked = shares.sort(-rank.round(9), "argument")
    return ranked.filter(pl.int_range(pl.len()).over("group") < query.top).collect()
