"""Figures, dates and evidence as a reader sees them. Each function is a template filter."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any

from markupsafe import Markup

from talkpoint_core.contracts.analyses import NONE

MISSING = "–"
_UNITS = ((1e9, "bn"), (1e6, "m"), (1e3, "k"))


def number(value: float | None) -> str:
    return MISSING if value is None else f"{value:,.0f}"


def counted(value: float, noun: str) -> str:
    return f"{number(value)} {noun}{'' if round(value) == 1 else 's'}"


def decimal(value: float | None, places: int = 2) -> str:
    return MISSING if value is None else f"{value:z.{places}f}"


def percent(share: float | None) -> str:
    if share is None:
        return MISSING
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def bounds(range_: Mapping[str, Any] | None) -> str:
    """Three digits, rounded outwards so that the range still holds the truth."""
    if not range_ or range_["lower_bound"] is range_["upper_bound"] is None:
        return MISSING
    lower, upper = _short(range_["lower_bound"] or 0, up=False), range_["upper_bound"]
    if upper is None:
        return f"{lower} or more"
    return "–".join(dict.fromkeys([lower, _short(upper, up=True)]))


def _short(value: float, *, up: bool) -> str:
    step = 10 ** max(0, len(str(int(value))) - 3)
    value = (math.ceil if up else math.floor)(value / step) * step
    if value < 10_000:
        return number(value)
    size, unit = next(unit for unit in _UNITS if value >= unit[0])
    return f"{value / size:g}{unit}"


def day(iso: str | None) -> str:
    if not iso:
        return MISSING
    when = date.fromisoformat(iso[:10])
    return f"{when.day} {when:%b %Y}"


def moment(iso: str) -> str:
    when = datetime.fromisoformat(iso).astimezone(UTC)
    return f"{day(when.isoformat())}, {when:%H:%M} UTC"


def highlighted(
    text: str, evidence: Iterable[Mapping[str, Any]], context: int | None = None
) -> Markup:
    """The text, escaped, with its evidence marked and at most `context` characters around it."""
    spans: list[list[int]] = []
    for start, end in sorted((one["start"], one["end"]) for one in evidence):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    html, at = Markup(), 0
    for start, end in spans:
        html += Markup("{}<mark>{}</mark>").format(_cut(text[at:start], context), text[start:end])
        at = end
    return html + _cut(text[at:], context)


def _cut(text: str, context: int | None) -> str:
    if context is None or len(text) <= 2 * context:
        return text
    return f"{text[:context].rsplit(' ', 1)[0]} […] {text[-context:].split(' ', 1)[-1]}"


def quoting(text: str, passage: str, context: int | None = None) -> Markup:
    """The text with this passage marked, or the passage alone if it was tidied on the way."""
    text = text if passage in text else passage
    start = text.index(passage)
    return highlighted(text, [{"start": start, "end": start + len(passage)}], context)


def by_theme(arguments: Iterable[Any], first: str | None = None) -> list[tuple[Any, list[Any]]]:
    """Themes and their arguments, in the order given, but for the theme that goes `first`."""
    themes: dict[str | None, list[Any]] = {first: []} if first else {}
    for argument in arguments:
        themes.setdefault(argument["theme"], []).append(argument)
    return [(theme, listed) for theme, listed in themes.items() if listed]


def paired(texts: Iterable[str], prefix: str = "") -> list[tuple[str, str]]:
    """The value and the text of each option of a menu."""
    return [(prefix + text, text) for text in texts]


def untagged(project: str) -> str:
    """A project's name without the digest that `discover` adds to a file's. A date stays."""
    return re.sub(r"-[0-9a-f]{8}$(?<!20\d\d[01]\d[0-3]\d)", "", project)


def currency_name(currency: str) -> str:
    return "" if currency == NONE else currency


_FIGURES = (currency_name, number, counted, decimal, percent, bounds, day, moment)
FILTERS = {
    one.__name__: one for one in (*_FIGURES, highlighted, quoting, by_theme, paired, untagged)
}
