"""What the overview and the report say about a project."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from talkpoint_orchestrator.web.api import Api

LEAST_SKEW = 1.2  # a smaller lift is not worth a headline
THIN_SHARE = 0.25  # of a timeline's periods; shorter thin ends stay in it


async def gather(api: Api) -> dict[str, Any]:
    """The values that `findings.html` shows."""
    asked = {
        "by_argument": api.get("/analyses/accounting", by="argument", limit=10),
        "by_theme": api.get("/analyses/accounting", by="theme", limit=8),
        "by_funder": api.get("/analyses/accounting", by="funder", limit=8),
        "timeline": busy_timeline(partial(api.get, "/analyses/timeline", top=5)),
        "evaluation": api.get("/evaluation"),
    }
    found = dict(zip(asked, await asyncio.gather(*asked.values()), strict=True))
    rates = (found["evaluation"]["person"] or {}).get("random")
    measured, since = (rates["arguments"], rates["ads_since"]) if rates else ([], 0)
    return found | {"measured": measured, "ads_since": since}


async def ages(api: Api) -> dict[str, Any]:
    """The values that `ages.html` shows."""
    found = {"by_age": await api.get("/analyses/audiences", by="age")}
    skews = [
        reach | {"group": group["group"]}
        for group in found["by_age"]["groups"]
        for reach in group["arguments"]
        if reach["lift"] >= LEAST_SKEW and not reach["small_sample"]
    ]
    return found | {"skew": max(skews, key=lambda reach: reach["lift"], default=None)}


async def busy_timeline(ask: Callable[..., Awaitable[Any]], *, whole: bool = False) -> Any:
    """A timeline without its thin ends, where a few stray ads would set both axes."""
    timeline = await ask()
    periods, ads = timeline["periods"], _ads(timeline["periods"])
    busy = periods[_busy(periods)]
    if whole or len(busy) >= (1 - THIN_SHARE) * len(periods):
        return timeline | {"left_out": 0}
    # Asked again for the shorter span, it may come back in shorter periods.
    span = {"since": busy[0]["first_day"], "until": busy[-1]["last_day"]}
    timeline = await ask(**span)
    kept = _busy(timeline["periods"])
    series = [
        one | {"ads": one["ads"][kept], "shares": one["shares"][kept]} for one in timeline["series"]
    ]
    periods = timeline["periods"][kept]
    return timeline | {"periods": periods, "series": series, "left_out": ads - _ads(periods)}


def _busy(periods: list[Any]) -> slice:
    solid = [at for at, period in enumerate(periods) if not period["small_sample"]]
    return slice(solid[0], solid[-1] + 1) if len(solid) > 1 else slice(None)


def _ads(periods: list[Any]) -> int:
    return sum(period["ads"] for period in periods)
