import csv

import pytest
from tests.support.review import example_ads, judge


def test_exports_and_the_report_say_what_a_model_judged(client, small, tmp_path):
    judge(client, small, "cake", "bills", True, judge="model")
    for name in ("matches.csv", "report.html"):
        client.export(small, name, tmp_path / name)
    rows = csv.DictReader((tmp_path / "matches.csv").read_text("utf-8").splitlines())
    assert {row["ad_id"]: row["judged_by"] for row in rows if row["judged_by"]} == {"cake": "model"}
    assert "an LLM judged 1 ad." in (tmp_path / "report.html").read_text("utf-8")


def test_the_analyses_drop_a_deleted_ads_verdict_on_its_copies(client, small):
    def ads_pushing_jobs():
        found = client.call("GET", f"/projects/{small}/analyses/accounting")
        return sum(row["ads"] for row in found["rows"] if row["keys"] == ["jobs"])

    judge(client, small, "jobs", "jobs", False)
    assert ads_pushing_jobs() == 0
    client.delete_ad(small, "jobs")
    assert ads_pushing_jobs() == 1


def test_an_ad_that_follows_a_deleted_one_is_not_missed_by_a_cursor(server, client, small):
    path = f"/v1/projects/{small}/ads"
    client.add_ads(small, [{"id": "last", "text": "The newest ad."}])
    cursor = server.http.get(f"{path}?limit=5").json()["next_cursor"]
    for id_ in ("last", "cake"):
        client.delete_ad(small, id_)
    client.add_ads(small, [{"id": "next", "text": "One more ad."}])
    page = server.http.get(f"{path}?cursor={cursor}").json()
    assert [ad["id"] for ad in page["ads"]] == ["next"]


def test_a_no_that_becomes_a_yes_is_lifted_from_the_copies_of_each_creative(client, small):
    def ads_pushing_jobs():
        found = client.call("GET", f"/projects/{small}/analyses/accounting")
        return sum(row["ads"] for row in found["rows"] if row["keys"] == ["jobs"])

    [jobs] = client.ad(small, "jobs")["creatives"]
    exact = "Wind farms create good jobs in rural counties."
    client.add_ads(small, [{"id": "two", "text": text} for text in (jobs["text"], exact)])
    judge(client, small, "two", "jobs", False)
    assert ads_pushing_jobs() == 0
    judge(client, small, "two", "jobs", True)
    assert ads_pushing_jobs() == 3


def test_the_papers_sample_takes_one_text_with_and_without_a_theme(client, small):
    [jobs] = client.ad(small, "jobs")["creatives"]
    client.add_ads(small, [{"id": "themed", "text": jobs["text"], "theme": "Energy"}])
    assert client.call("POST", f"/projects/{small}/samples", {"kind": "quartiles"})["id"]


def test_the_report_gives_corrected_shares_once_people_have_judged_a_sample(
    client, small, tmp_path
):
    def report():
        client.export(small, "report.html", tmp_path / "report.html")
        return (tmp_path / "report.html").read_text("utf-8")

    client.add_ads(small, example_ads()[:20])
    assert "Nobody has checked this count" in report()
    client.draw_sample(small)
    client.judge(small, labels=[{"ad_id": a["id"], "argument_ids": []} for a in client.ads(small)])
    client.judge(small, labels=[{"ad_id": "jobs", "argument_ids": ["jobs"]}])
    assert "Corrected for the errors found in a judged sample" in report()
    assert "Corrected share, 95% interval" in report()
    client.export(small, "arguments.csv", tmp_path / "arguments.csv")
    rows = csv.DictReader((tmp_path / "arguments.csv").read_text("utf-8").splitlines())
    [jobs] = [row for row in rows if row["argument_id"] == "jobs"]
    measured = client.evaluation(small).person.random
    [share] = [one.share for one in measured.arguments if one.argument_id == "jobs"]
    assert float(jobs["corrected_share"]) == pytest.approx(share.estimate, abs=1e-6)
    assert float(jobs["corrected_high"]) == pytest.approx(share.high, abs=1e-6)
    assert float(jobs["share"]) == int(jobs["ads"]) / 25

    client.add_ads(small, example_ads()[20:23])
    assert "leave out the 3 ads that came after the sample" in report()
    client.export(small, "arguments.csv", tmp_path / "arguments.csv")
    rows = csv.DictReader((tmp_path / "arguments.csv").read_text("utf-8").splitlines())
    assert {row["corrected_share"] for row in rows} == {""}
