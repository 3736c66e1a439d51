"""The analyses' figures in plain loops over the API's stored ads, sharing no code with them."""

from collections import defaultdict
from datetime import date, timedelta

from pytest import approx

BRACKETS = {
    "13-24": {"13-17", "18-24"},
    "25-54": {"25-34", "35-44", "45-54"},
    "55+": {"55-64", "65+"},
    "18-34": {"18-24", "25-34"},
    "65+": {"65+"},
}


def part(ad, age=(), gender=(), region=(), only=(), **_):
    """The share of an ad's delivery that went to this audience."""
    ages = {bracket for band in age for bracket in BRACKETS[band]}
    people = [(d["age"], d["gender"], float(d["percentage"])) for d in ad["demographics"] or []]
    alone = {
        "age": sum(share for a, _, share in people if a in ages),
        "gender": sum(share for _, g, share in people if g in gender),
        "region": sum(float(r["percentage"]) for r in ad["regions"] or [] if r["region"] in region),
    }
    if any(alone[name] < 0.99 for name in only):
        return 0
    both = sum(s for a, g, s in people if (not age or a in ages) and (not gender or g in gender))
    return (min(both, 1) if age or gender else 1) * (min(alone["region"], 1) if region else 1)


def base(ads, since=None, until=None, funder=(), where=(), **audience):
    """Each chosen ad with text, and its part."""

    def passes(ad):
        day = ad["start_date"]
        cells = {f"{k}={v}" for k, v in ({"side": "(none)"} | ad["columns"]).items()}
        return (
            ad["creatives"]
            and (not since or (day and day >= since))
            and (not until or (day and day <= until))
            and (not funder or (ad["funder"] or "(none)") in funder)
            and (not where or cells & set(where))
        )

    return [(ad, share) for ad in ads if passes(ad) and (share := part(ad, **audience))]


def keys(ad, by, theme=(), argument=(), **_):
    """The groups that an ad counts in."""
    claims = {(m["argument_id"], ad["theme"] or m["theme"] or "(none)") for m in ad["matches"]}
    claims |= {(None, ad["theme"])} if ad["theme"] else set()
    claims = {
        (a, t) for a, t in claims if (not theme or t in theme) and (not argument or a in argument)
    }
    if by in ("argument", "theme"):
        return {claim[by == "theme"] for claim in claims} - {None}
    if (theme or argument) and not claims:
        return set()
    day = ad["start_date"] and date.fromisoformat(ad["start_date"])
    values = {
        "funder": ad["funder"],
        "month": day and day.replace(day=1),
        "week": day and day - timedelta(day.weekday()),
        "column:side": ad["columns"].get("side"),
    }
    return {str(values[by] or "(none)")}


def groups(ads, by, **filter):
    found = defaultdict(list)
    for ad, share in base(ads, **filter):
        for key in keys(ad, by, **filter):
            found[key].append((ad, share))
    return found


def weight(members):
    return sum(share for _, share in members)


def impressions(members):
    """The middle of each range, or the lower end of an open one."""
    ranges = [(ad["impressions"], share) for ad, share in members if ad["impressions"]]
    ends = [(r["lower_bound"] or 0, r["upper_bound"], share) for r, share in ranges]
    return sum((low if high is None else (low + high) / 2) * share for low, high, share in ends)


def check_tally(tally, members):
    assert tally.ads == len(members)
    assert tally.weighted_ads == approx(weight(members))
    assert tally.funders == len({ad["funder"] for ad, _ in members} - {None})
    assert tally.impressions == _added(members, "impressions")
    assert tally.ads_without_spend == sum(not ad["spend"] for ad, _ in members)
    assert tally.ads_without_impressions == sum(not ad["impressions"] for ad, _ in members)
    currencies = {ad["currency"] for ad, _ in members if ad["spend"]}
    assert tally.spend == {
        name or "(none)": _added([m for m in members if m[0]["currency"] == name], "spend")
        for name in currencies
    }


def _added(members, figure):
    ranges = [(ad[figure], share) for ad, share in members if ad[figure]]
    if not ranges:
        return None
    is_open = any(bounds["upper_bound"] is None for bounds, _ in ranges)
    lower = sum((bounds["lower_bound"] or 0) * share for bounds, share in ranges)
    upper = None if is_open else sum(bounds["upper_bound"] * share for bounds, share in ranges)
    return approx({"lower_bound": lower, "upper_bound": upper}, abs=0.011)
