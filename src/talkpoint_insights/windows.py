"""Spans of days, and whether the ads cover them."""

from datetime import date
from typing import Any

from talkpoint_core.contracts.analyses import Window
from talkpoint_insights.selection import Selection
from talkpoint_insights.tallies import FEW_FOR_A_BASE

BY_START = "An ad belongs to the day on which it started."


def covered(selection: Selection) -> tuple[date, date] | None:
    """The days that both the project's ads and the filter cover."""
    days, filter = selection.snapshot.ads["day"].drop_nulls(), selection.filter
    if days.is_empty():
        return None
    first = max(days.bottom_k(1).item(), filter.since or date.min)
    last = min(days.top_k(1).item(), filter.until or date.max)
    return (first, last) if first <= last else None


def window(
    first: date, last: date, span: tuple[date, date] | None, count: dict[str, Any]
) -> Window:
    return Window(
        **count,
        first_day=first,
        last_day=last,
        partial=span is None or first < span[0] or last > span[1],
        small_sample=count.get("creatives", 0) < FEW_FOR_A_BASE,
    )


def undated_note(selection: Selection) -> str | None:
    undated = selection.base["day"].null_count()
    return f"{undated:,} ads have no start date, and are left out." if undated else None
