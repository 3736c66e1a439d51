"""Answers follow every change at once, and bad questions get a reason."""

import pytest
from tests.support import by_hand

from talkpoint_core.errors import InvalidInput

WIND = "Wind farms bring good jobs to rural counties."
QUESTIONS = ["accounting", "audiences", "timeline", "events?date=2024-07-21", "ads", "facets"]


def check(client, project):
    ads = list(client.ads(project))  # maps what is pending
    for by, filter in ("argument", {}), ("column:side", {"age": ["55+"], "region": ["Texas"]}):
        rows = client.accounting(project, by=by, **filter).rows
        groups = by_hand.groups(ads, by, **filter)
        assert groups
        assert {row.keys[0] for row in rows} == set(groups)
        for row in rows:
            by_hand.check_tally(row, groups[row.keys[0]])


def test_new_ads_updates_and_new_arguments_show_at_once(client, project, fill):
    fill(project, 120)
    check(client, project)
    fill(project, 15, seed=1)  # the same ids, with other figures and further texts
    check(client, project)
    fill(project, 125)
    check(client, project)
    client.add_arguments(project, [{"text": "Our spring shoe sale starts on Friday."}])
    client.accounting(project)  # likely while the ads are being mapped again
    check(client, project)


def test_a_judgement_shows_at_once(client, project, fill):
    argument = fill(project, 80)[0]
    before = {ad["id"] for ad in client.find_ads(project, argument=argument)}
    verdict = {"ad_id": min(before), "argument_id": argument, "correct": False}
    client.call("POST", f"/projects/{project}/judgements", {"judgements": [verdict]})
    assert min(before) not in {ad["id"] for ad in client.find_ads(project, argument=argument)}
    check(client, project)


def test_a_deletion_shows_at_once_even_if_the_count_stays(client, project, fill):
    fill(project, 60)
    check(client, project)
    client.delete_ad(project, "ad-59")
    client.delete_ad(project, next(client.find_ads(project))["id"])
    client.add_ads(project, [{"id": id_, "text": WIND} for id_ in ("ad-59", "new")])
    check(client, project)
    assert client.facets(project).ads == sum(bool(ad["text"]) for ad in client.ads(project))


def test_a_merged_arguments_id_still_works(client, project, fill):
    kept, merged, *_ = fill(project, 40)
    client.edit(project, [{"op": "merge", "argument_id": merged, "into": kept}], base_version=1)
    check(client, project)
    assert [row.keys for row in client.accounting(project, argument=merged).rows] == [[kept]]


def test_ads_that_arrive_between_pages_shift_none(client, project):
    def ads(days):
        return [{"id": day, "text": WIND, "start_date": f"2024-01-{day}"} for day in days]

    client.add_ads(project, ads(["10", "11", "12", "13"]))
    pages = client.find_ads(project, sort="newest", limit=2)
    first = [next(pages)["id"], next(pages)["id"]]
    client.add_ads(project, ads(["20", "21"]))
    assert [*first, *(ad["id"] for ad in pages)] == ["13", "12", "11", "10"]


@pytest.mark.parametrize(
    "ads",
    [
        [],
        [{"id": "a", "text": WIND}],
        [{"id": "a", "text": WIND, "start_date": "2024-07-21", "n": 1, "^.*$": [1], "*": True}],
        [{"id": "a", "text": WIND, "impressions": 1e300, "spend": 0}],
    ],
)
def test_every_question_has_an_answer_on_bare_ads(server, client, project, ads):
    client.add_ads(project, ads)
    for _ in range(2):
        for question in QUESTIONS:
            response = server.http.get(f"/v1/projects/{project}/analyses/{question}")
            assert response.status_code == 200, response.text
        assert client.accounting(project).base.ads == len(ads)
        client.add_arguments(project, [{"text": WIND}])


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("accounting?age=30-44", "cuts through the ads' bracket 25-34"),
        ("accounting?age=54-25", "ends before it begins"),
        ("accounting?age=old", "age"),
        ("accounting?only=age", "needs a value"),
        ("accounting?by=colour", "by"),
        ("accounting?by=column:colour", "Their own columns: side"),
        ("accounting?by=day&by=week&by=month&by=year", "3 things at most"),
        ("accounting?where=colour=red", "no column 'colour'"),
        ("accounting?where=side", "where"),
        ("accounting?argument=arg-0", "no argument 'arg-0'"),
        ("accounting?fundre=Acme", "fundre"),
        ("accounting?funder=%00", "funder"),
        ("timeline?since=2024-08-01&until=2024-07-01", "later than"),
        ("events", "date"),
        ("events?date=0001-01-01", "date"),
        ("ads?cursor=x", "cursor"),
    ],
)
def test_a_bad_question_is_told_why(server, untidy, question, reason):
    response = server.http.get(f"/v1/projects/{untidy.name}/analyses/{question}")
    assert response.status_code == 422
    assert reason in response.json()["detail"]


def test_a_misspelt_value_is_not_passed_off_as_a_finding(client, untidy):
    answer = client.accounting(untidy.name, region="Texsa", funder="acme")
    assert not answer.rows
    assert "No ad has the region 'Texsa'. Did you mean 'Texas'?" in answer.notes
    assert "No ad has the funder 'acme'. Did you mean 'Acme'?" in answer.notes


def test_a_plus_that_a_url_turned_into_a_space_still_means_and_over(server, client, untidy):
    typed = server.http.get(f"/v1/projects/{untidy.name}/analyses/accounting?age=55+&region=texas")
    assert typed.json() == client.accounting(untidy.name, age="55+", region="Texas").model_dump()


def test_a_timeline_of_too_many_periods_is_refused(client, project):
    days = "2001-01-01", "2024-01-01"
    client.add_ads(project, [{"id": day, "text": WIND, "start_date": day} for day in days])
    with pytest.raises(InvalidInput, match="longer period"):
        client.timeline(project, period="day")
    assert len(client.timeline(project).periods) == 24
