"""Every figure equals what plain loops over the stored ads give."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from tests.support import by_hand


def some(*values):
    return st.lists(st.sampled_from(values), min_size=1, max_size=2, unique=True)


@st.composite
def filters(draw, untidy):
    fields = {
        "since": st.sampled_from(["2024-06-15", "2024-07-01"]),
        "until": st.sampled_from(["2024-07-31", "2024-08-20"]),
        "funder": some("Acme", "Bolt & Co", "O'Neill <b>", "(none)"),
        "theme": some("Energy", "Schools", "(none)"),
        "argument": some(*untidy.arguments),
        "where": some("side=for", "side=a=b", "side=(none)"),
        "age": some(*by_hand.BRACKETS),
        "gender": some("female", "male"),
        "region": some("Texas", "Ohio"),
    }
    names = draw(st.lists(st.sampled_from(list(fields)), max_size=4, unique=True))
    only = [name for name in names if name in ("age", "gender", "region") and draw(st.booleans())]
    return {name: draw(fields[name]) for name in names} | {"only": only}


def test_the_corpus_has_what_the_tests_rely_on(untidy):
    assert {ad["status"] for ad in untidy.ads} == {"matched", "unmatched", "no_text"}
    assert any(len(ad["matches"]) > 1 for ad in untidy.ads)
    assert any(ad["spend"] and ad["spend"]["upper_bound"] is None for ad in untidy.ads)


@given(st.data(), st.sampled_from(["argument", "theme", "funder", "month", "column:side"]))
def test_accounting(client, untidy, data, by):
    filter = data.draw(filters(untidy))
    answer = client.accounting(untidy.name, by=by, **filter)
    base, groups = by_hand.base(untidy.ads, **filter), by_hand.groups(untidy.ads, by, **filter)
    by_hand.check_tally(answer.base, base)
    assert answer.base.creatives == len({c["id"] for ad, _ in base for c in ad["creatives"]})
    by_hand.check_tally(
        answer.matched, [m for m in base if by_hand.keys(m[0], "argument", **filter)]
    )
    assert {row.keys[0] for row in answer.rows} == set(groups)
    for row in answer.rows:
        by_hand.check_tally(row, groups[row.keys[0]])
        assert row.share == approx(by_hand.weight(groups[row.keys[0]]) / by_hand.weight(base))
    shares = [round(row.share, 5) for row in answer.rows]
    assert shares == sorted(shares, reverse=True)


def test_accounting_agrees_with_the_list_of_arguments(client, untidy):
    rows = client.accounting(untidy.name).rows
    listed = client.arguments(untidy.name).arguments
    assert {r.keys[0]: (r.labels[0], r.ads, r.creatives) for r in rows} == {
        a.id: (a.text, a.ads, a.creatives) for a in listed
    }


@pytest.mark.parametrize("sort", ["ads", "impressions", "creatives", "funders", "key"])
def test_two_groupings_come_in_pages(client, untidy, sort):
    rows, cursor = [], "0"
    while cursor:
        page = client.accounting(
            untidy.name, by=["argument", "funder"], sort=sort, limit=5, cursor=cursor
        )
        rows, cursor = rows + page.rows, page.next_cursor
    assert len({tuple(row.keys) for row in rows}) == len(rows) == page.groups == 16
    ranks = []
    for row in rows:
        members = by_hand.groups(untidy.ads, "argument", funder=row.keys[1:])[row.keys[0]]
        by_hand.check_tally(row, members)
        others = {"impressions": by_hand.impressions(members), "key": row.keys}
        ranks.append(others[sort] if sort in others else getattr(row, sort))
    assert ranks == sorted(ranks, reverse=sort != "key")


@settings(max_examples=40)
@given(st.data(), st.sampled_from(["age", "gender", "region"]), st.booleans(), st.booleans())
def test_audiences(client, untidy, data, by, by_impressions, alone):
    filter = data.draw(filters(untidy))
    filter["only"] = list({*filter["only"], *[by] * alone})
    weight = "impressions" if by_impressions else "ads"
    size = by_hand.impressions if by_impressions else by_hand.weight
    answer = client.audiences(untidy.name, by=by, weight=weight, **filter)

    needs = {"regions" if name == "region" else "demographics" for name in
             {by, *filter} & {"age", "gender", "region"}}  # fmt: skip
    anyone = {k: v for k, v in filter.items() if k not in ("age", "gender", "region", "only")}
    known = [ad for ad in untidy.ads if all(ad[field] for field in needs)]
    corpus, everywhere = by_hand.base(known, **anyone), by_hand.groups(known, "argument", **anyone)
    assert answer.ads_unknown == len(by_hand.base(untidy.ads, **anyone)) - len(corpus)
    usual = {
        "age": ["13-24", "25-54", "55+"],
        "gender": ["female", "male", "unknown"],
        "region": ["Texas", "Ohio", "Utah"],
    }
    slices = {name: filter | {by: [name]} for name in filter.get(by, usual[by])}
    bases = {name: by_hand.base(known, **chosen) for name, chosen in slices.items()}
    assert {group.group for group in answer.groups} == {name for name in bases if bases[name]}
    for group in answer.groups:
        by_hand.check_tally(group, bases[group.group])
        pushing = by_hand.groups(known, "argument", **slices[group.group])
        assert {r.argument_id for r in group.arguments} == {a for a in pushing if size(pushing[a])}
        for reach in group.arguments:
            by_hand.check_tally(reach, pushing[reach.argument_id])
            share = size(pushing[reach.argument_id]) / size(bases[group.group])
            overall = size(everywhere[reach.argument_id]) / size(corpus)
            assert (reach.share, reach.lift) == approx((share, share / overall))


@settings(max_examples=30)
@given(st.data(), st.sampled_from(["argument", "theme", "funder"]))
def test_events(client, untidy, data, by):
    filter = data.draw(filters(untidy))
    answer = client.event(untidy.name, "2024-07-21", days=30, by=by, **filter)
    for side, first, last in ("before", "06-21", "07-20"), ("after", "07-21", "08-19"):
        ads = [ad for ad in untidy.ads if first <= (ad["start_date"] or "")[5:] <= last]
        base, groups = by_hand.base(ads, **filter), by_hand.groups(ads, by, **filter)
        window, top = getattr(answer, side), getattr(answer, f"top_{side}")
        assert (str(window.first_day)[5:], str(window.last_day)[5:]) == (first, last)
        assert window.ads == len(base)
        cut = filter.get("since", "")[5:] > first or filter.get("until", "2024-12")[5:] < last
        assert window.partial == cut
        assert {shift.key for shift in top} == set(groups)
        for shift in top:
            portion, members = getattr(shift, side), groups[shift.key]
            assert portion.ads == len(members)
            assert portion.share == approx(by_hand.weight(members) / by_hand.weight(base))


@settings(max_examples=30)
@given(st.data(), st.sampled_from(["week", "month"]))
def test_timelines(client, untidy, data, period):
    filter = data.draw(filters(untidy))
    answer = client.timeline(untidy.name, period=period, **filter)
    dated = [ad for ad in untidy.ads if ad["start_date"]]
    whole = {k: v for k, v in filter.items() if k not in ("theme", "argument")}
    totals = by_hand.groups(dated, period, **whole)
    days = [str(one.first_day) for one in answer.periods]
    assert [one.ads for one in answer.periods] == [len(totals[day]) for day in days]
    assert set(totals) == set(days)
    assert {one.key for one in answer.series} == set(by_hand.groups(dated, "argument", **filter))
    for series in answer.series:
        own = by_hand.groups(dated, period, **filter | {"argument": [series.key]})
        assert series.ads == [len(own[day]) for day in days]
        assert series.shares == approx(
            [
                by_hand.weight(own[d]) / by_hand.weight(totals[d]) if totals[d] else None
                for d in days
            ]
        )


def test_a_half_finished_month_is_marked(client, untidy):
    periods = client.timeline(untidy.name, period="month").periods
    assert [(str(one.last_day), one.partial) for one in periods] == [
        ("2024-05-31", True),
        ("2024-06-30", False),
        ("2024-07-31", False),
        ("2024-08-31", False),
        ("2024-09-30", True),
    ]


@settings(max_examples=25)
@given(st.data(), st.sampled_from(["impressions", "newest", "oldest", "similarity"]))
def test_the_ads_behind_a_figure(client, untidy, data, sort):
    filter = data.draw(filters(untidy))
    found = list(client.find_ads(untidy.name, sort=sort, limit=90, **filter))
    groups = by_hand.groups(untidy.ads, "funder", **filter)
    expected = {ad["id"]: (ad, share) for members in groups.values() for ad, share in members}
    assert sorted(ad["id"] for ad in found) == sorted(expected)
    for ad in found:
        stored, share = expected[ad["id"]]
        assert (ad["matches"], ad["delivery_share"]) == (stored["matches"], approx(share))
    if sort in ("newest", "oldest"):
        days = [ad["start_date"] for ad in found if ad["start_date"]]
        assert days == sorted(days, reverse=sort == "newest")
    if sort == "impressions":
        sizes = [by_hand.impressions([expected[ad["id"]]]) for ad in found]
        assert sizes == approx(sorted(sizes, reverse=True), abs=0.011)


def test_copies_can_be_listed_once(client, untidy):
    firsts = [ad["text"] for ad in untidy.ads if ad["text"]]
    found = list(client.find_ads(untidy.name, distinct=True, limit=30))
    assert sorted((ad["text"], ad["copies"]) for ad in found) == sorted(
        (text, firsts.count(text)) for text in set(firsts)
    )


def test_facets_offer_values_that_choose_as_many_ads_as_they_say(client, untidy):
    facets = client.facets(untidy.name)
    assert facets.label_columns == ["side"]
    offered = {
        "funder": facets.funders,
        "theme": facets.themes,
        "region": facets.regions,
        "gender": facets.genders,
    }
    for name, values in offered.items():
        assert len(values) >= 2
        for one in values:
            chosen = client.find_ads(untidy.name, limit=1000, **{name: one.value})
            assert len(list(chosen)) == one.ads
