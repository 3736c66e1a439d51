"""How the analyses' answers are printed."""

import json
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

from pydantic_core import to_jsonable_python

from talkpoint.cli.display import say, show_table
from talkpoint_core.contracts import analyses, studies
from talkpoint_core.contracts.api import Range
from talkpoint_insights.formatting import currency_name

SMALL = "* marks a small sample."
_MONEY = ("Impressions", "Spend")


def show_json(answer: object) -> None:
    print(json.dumps(to_jsonable_python(answer), indent=2))


def show(answer: object) -> None:
    _show(answer)
    for note in answer.notes if isinstance(answer, analyses.Answer) else []:
        say(f"Note: {note}")


@singledispatch
def _show(ads: Any) -> None:
    def row(ad: analyses.ListedAd) -> Sequence[object]:
        quotes = dict.fromkeys(match["evidence"]["text"] for match in ad["matches"])
        evidence = " | ".join(quotes) or f"({ad['status']}) {(ad['text'] or '')[:200]}"
        return ad["id"], ad["start_date"], ad["funder"], _range(ad["impressions"]), evidence

    show_table(["Ad", "Started", "Funder", "Impressions", "Evidence"], map(row, ads))


@_show.register
def _(answer: analyses.Accounting) -> None:
    def cells(row: analyses.AccountingRow) -> Sequence[object]:
        names = (k if k == v else f"{v} ({k})" for k, v in zip(row.keys, row.labels, strict=True))
        return *names, _ads(row), f"{row.share:.1%}", row.creatives, row.funders, *_money(row)

    groups = (by.removeprefix("column:") if ":" in by else by.capitalize() for by in answer.by)
    headers = [*groups, "Ads", "Share of ads", "Creatives", "Funders", *_MONEY]
    show_table(headers, map(cells, answer.rows))
    say(
        f"{len(answer.rows):,} of {answer.groups:,} groups. {answer.matched.ads:,} of "
        f"{answer.base.ads:,} ads push a chosen argument. {SMALL}"
    )


@_show.register
def _(answer: analyses.Audiences) -> None:
    for group in answer.groups:
        say(f"{group.group}: {_ads(group)} ads, {_range(group.impressions)} impressions")
        show_table(
            ["Argument", "Share", "Lift", "Ads", "Funders", *_MONEY],
            [
                (r.text, f"{r.share:.1%}", f"{r.lift:.2f}", _ads(r), r.funders, *_money(r))
                for r in group.arguments
            ],
        )
    say(SMALL if answer.groups else "No chosen ad was delivered to such a group.")


@_show.register
def _(answer: analyses.Event) -> None:
    def cells(shift: analyses.Shift) -> Sequence[object]:
        both = shift.before, shift.after
        sides = (f"{_share(side.share)} ({side.ads:,}/{side.creatives:,})" for side in both)
        verdict = "yes" if shift.significant else "no"
        tested = "too few" if shift.q_value is None else f"{verdict} (q = {shift.q_value:.2g})"
        return shift.label, *sides, tested

    for name, side in ("Before", answer.before), ("After", answer.after):
        partial = ", partly covered" if side.partial else ""
        say(f"{name}: {side.first_day} to {side.last_day}, {_ads(side)} ads{partial}")
    tables = {"Top before": answer.top_before, "Top after": answer.top_after}
    for title, shifts in (tables | {"Largest shifts": answer.shifts}).items():
        show_table([title, "Before", "After", "More than noise"], map(cells, shifts))
    say(f"Shares of ads, with ads/creatives in brackets. {SMALL}")


@_show.register
def _(answer: analyses.Timeline) -> None:
    show_table(
        [answer.period.capitalize(), "Ads", *(f"#{n + 1}" for n in range(len(answer.series)))],
        [
            (
                f"{period.first_day}{' (partial)' if period.partial else ''}",
                _ads(period),
                *(_share(series.shares[at]) for series in answer.series),
            )
            for at, period in enumerate(answer.periods)
        ],
    )
    for number, series in enumerate(answer.series, 1):
        say(f"#{number}: {series.label}")
    say(SMALL)


@_show.register
def _(answer: studies.Entities) -> None:
    def cells(group: studies.GroupEntities) -> Sequence[object]:
        names = ", ".join(f"{entity.name} ({entity.share:.0%})" for entity in group.entities)
        return group.group, group.creatives_read, f"{group.delivery_read:.0%}", names

    show_table(["Group", "Creatives read", "Of delivery", "Entities"], map(cells, answer.groups))
    say(f"Named by {answer.model}, in {answer.llm_usage.calls:,} calls.")


@_show.register
def _(answer: studies.Cohesion) -> None:
    def summary(one: studies.Heatmap) -> Sequence[object]:
        shares = map(_share, (one.purity, one.chance_purity, one.coverage))
        return one.name, len(one.rows), f"{one.strength:.2f}", *shares

    def closest(place: int, label: str) -> Sequence[object]:
        pairs = zip(answer.arguments.correlations, answer.arguments.rows, strict=True)
        r, text = max(((row[place], text) for row, text in pairs), default=(0, None))
        return label, f"{r:.2f}", text

    show_table(
        ["", "Rows", "Strength", "Purity", "By chance", "Coverage"],
        map(summary, [answer.arguments, *answer.baselines]),
    )
    show_table(["Label", "r", "Closest argument"], [closest(*p) for p in enumerate(answer.labels)])


@_show.register
def _(answer: studies.Stance) -> None:
    def cells(score: studies.Score) -> Sequence[object]:
        interval = " to ".join(map(_share, score.accuracy_interval))
        return score.inputs, _share(score.accuracy), interval, _share(score.macro_f1)

    show_table(["Inputs", "Accuracy", "95% interval", "Macro F1"], map(cells, answer.scores))
    say(
        f"Method: {answer.method}. Creatives: {answer.train:,} train, {answer.validation:,} "
        f"validation, {answer.test:,} test. The commonest label alone gets "
        f"{answer.majority_accuracy:.1%}."
    )
    if answer.labels_new_ads_from:
        say(f"Ads are now labelled as they are mapped, from {answer.labels_new_ads_from}.")


@_show.register
def _(answer: studies.AdMap) -> None:
    say(f"Placed {len(answer.points):,} of {answer.creatives:,} creatives. --json prints them.")


def _ads(row: analyses.AccountingRow | analyses.Audience | analyses.Reach | analyses.Window) -> str:
    return f"{row.ads:,}{'*' if row.small_sample else ''}"


def _money(tally: analyses.Tally) -> tuple[str, str]:
    spend = ", ".join(
        f"{_range(amount)} {currency_name(currency)}".rstrip()
        for currency, amount in tally.spend.items()
    )
    return _range(tally.impressions), spend


def _range(bounds: Range | None) -> str:
    if bounds is None:
        return "unknown"
    lower, upper = bounds["lower_bound"] or 0, bounds["upper_bound"]
    return f"{lower:,.0f}+" if upper is None else f"{lower:,.0f}-{upper:,.0f}"


def _share(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
