"""The charts that the app and the report draw from the API's answers."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, NamedTuple

from markupsafe import Markup

from talkpoint_insights import charts
from talkpoint_insights.charts import Point
from talkpoint_insights.formatting import counted, day, number, percent

Answer = Mapping[str, Any]

MOST_PERIODS = 400  # more would be narrower than their marks


class Figure(NamedTuple):
    svg: Markup
    legend: list[tuple[str, str]]  # each entry's class and text


def shares_over_time(timeline: Answer) -> Figure:
    labels, periods = _periods(timeline)
    series = [
        [
            _point(label, period, share, f"{one['label']}\n{percent(share)} of")
            for label, period, share in zip(
                labels, periods, one["shares"][-MOST_PERIODS:], strict=True
            )
        ]
        for one in timeline["series"]
    ]
    svg = charts.lines(labels, series, f"Share of ads by {timeline['period']}", _tick)
    return Figure(svg, [(f"color-{n}", one["label"]) for n, one in enumerate(timeline["series"])])


def ads_over_time(timeline: Answer) -> Figure:
    labels, periods = _periods(timeline)
    points = [_point(*pair, pair[1]["ads"], "") for pair in zip(labels, periods, strict=True)]
    return Figure(charts.columns(labels, points, f"Ads by {timeline['period']}", number), [])


def ad_map(found: Answer, by: str, link: Callable[[str], str]) -> Figure:
    """The commonest values of `by` (`theme` or `argument_id`) get a colour, and the rest grey."""
    counts = Counter(point[by] for point in found["points"] if point[by])
    colours = {key: f"color-{n}" for n, (key, _) in enumerate(counts.most_common(charts.COLOURS))}
    points = [
        Point(
            (point["x"], point["y"]),
            f"{point['text']}\n{counted(point['ads'], 'ad')}",
            colours.get(point[by], "rest"),
            link(point["ad_id"]),
        )
        for point in sorted(found["points"], key=lambda point: point[by] in colours)
    ]
    names = found["arguments"] if by == "argument_id" else {}
    legend = [(css, names.get(key, key)) for key, css in colours.items()]
    return Figure(charts.scatter(points, "Map of the ads"), [*legend, ("rest", "Other, or none")])


def _tick(share: float) -> str:
    return f"{100 * share:g}%"


def _periods(timeline: Answer) -> tuple[list[str], list[Answer]]:
    periods = timeline["periods"][-MOST_PERIODS:]
    return [_label(timeline["period"], period["first_day"]) for period in periods], periods


def _label(period: str, first_day: str) -> str:
    when = date.fromisoformat(first_day)
    quarter = f"Q{(when.month + 2) // 3} {when.year}"
    names = {"year": str(when.year), "quarter": quarter, "month": f"{when:%b %Y}"}
    return names.get(period, day(first_day))


def _point(label: str, period: Answer, value: float | None, lead: str) -> Point:
    caveat = ", partial period" * period["partial"] + ", small sample" * period["small_sample"]
    tooltip = f"{lead} {counted(period['ads'], 'ad')}, {label}{caveat}".lstrip()
    return Point(value, tooltip, "partial" if caveat else "")
