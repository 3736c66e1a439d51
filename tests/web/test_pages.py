"""Every page in every state of a project, bad addresses, and the report's contents."""

import re

import pytest
from playwright.sync_api import expect
from tests.support.servers import EXAMPLES, finish

WIND = "Wind farms bring good jobs to rural counties."


def text_of(response):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]+>", " ", response.text, flags=re.S).split())


@pytest.mark.parametrize("state", ["empty", "ads", "arguments", "both", "all rejected"])
def test_every_page_and_the_report_serve_a_bare_project(server, client, project, pages, state):
    if state not in ("empty", "arguments"):
        client.add_ads(project, [{"id": "a", "text": WIND}, {"id": "..", "text": ""}])
    if state not in ("empty", "ads"):
        [added] = client.add_arguments(project, [{"text": WIND}])
        pages = [*pages, f"/arguments/{added.id}", "/ages"]
    if state == "all rejected":
        edits = {"base_version": 1, "edits": [{"op": "reject", "argument_id": added.id}]}
        client.call("POST", f"/projects/{project}/edits", edits)
    if state == "both":
        pages = [*pages, "/ad?id=a", "/ad?id=.."]
    for address in pages:
        response = server.http.get(f"/projects/{project}{address}")
        assert response.status_code == 200, address
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "unsafe" not in response.headers["content-security-policy"]
    assert "unmeasured" in server.http.get(f"/v1/projects/{project}/exports/report.html").text


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/projects/absent", 404, "no project"),
        ("/projects/a%20b", 404, "no page"),
        ("/projects/example/absent", 404, "no page"),
        ("/projects/example/arguments/absent", 404, "no argument"),
        ("/projects/example/ad?id=absent", 404, "no ad"),
        ("/projects/example/ad?id=%00", 422, "ad_id"),
        ("/projects/example/ad?id=../arguments", 404, "no ad"),
        ("/projects/example/jobs/absent", 404, "no job"),
        ("/projects/example/arguments?age=old", 422, "Clear the filter"),
        ("/projects/example/arguments?since=2026-02-01&until=2026-01-01", 422, "later than"),
        ("/projects/example/timeline?date=soon", 422, "date"),
        ("/projects/example/ads?cursor=x", 422, "cursor"),
        ("/projects/example/ads?since=2999-01-01", 200, "No ads under this filter"),
        ("/projects/example/timeline?date=1990-01-01", 200, "Nothing to compare"),
        ("/projects/example/funders?by=month", 404, "no page"),
        ("/static/absent.js", 404, "no such file"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(server, example, address, status, words):
    response = server.http.get(address)
    assert (response.status_code, response.headers["content-type"][:9]) == (status, "text/html")
    assert words in text_of(response)


def test_the_report_leads_with_findings_and_ends_with_the_method(server, client, example):
    catalogue = client.arguments(example)
    report = text_of(server.http.get(f"/v1/projects/{example}/exports/report.html"))
    findings = report[report.index("Findings") : report.index("The most frequent arguments")]
    assert f"matched to {max(one.ads for one in catalogue.arguments)} ads" in findings
    method = report[report.rindex("Method") :]
    for fact in ("Version 1", "all-MiniLM-L6-v2", "extractive", f"{catalogue.threshold:.2f}"):
        assert fact in method
    assert client.evaluation(example).summary in method


def test_paging_keeps_the_filter_and_shows_each_ad_once(page, client, example):
    page.goto(f"/projects/{example}/ads?where=stance%3Dfor&copies=true&sort=oldest")
    seen = []
    while True:
        seen += page.locator("article h3 a").evaluate_all("links => links.map(a => a.search)")
        if not (onward := page.get_by_role("link", name="Next page")).count():
            break
        page.goto(onward.get_attribute("href"))
    chosen = client.find_ads(example, where=["stance=for"], sort="oldest")
    assert seen == [f"?id={ad['id']}" for ad in chosen]
    assert len(seen) > 20


def test_an_ad_marks_its_evidence_and_a_pasted_one_is_not_stored(page, client, example):
    ad = next(
        ad
        for ad in client.ads(example)
        if len(ad["matches"]) == 1 and ad["matches"][0]["evidence"]["start"]
    )
    [match] = ad["matches"]
    page.goto(f"/projects/{example}/ad?id={ad['id']}")
    expect(page.locator("mark")).to_have_text(match["evidence"]["text"])

    before = client.project(example).ads
    page.get_by_role("link", name="Match an ad").click()
    for text, words in [(ad["text"], match["text"]), ("Zebra xylophone.", "came nearest")]:
        page.get_by_label("Text of the ad").fill(text)
        page.get_by_role("button", name="Match").click()
        expect(page.locator("section")).to_contain_text(words)
    assert client.project(example).ads == before


def test_no_page_is_wider_than_a_phone(page, example, pages):
    page.set_viewport_size({"width": 360, "height": 740})
    for address in ["/", *(f"/projects/{example}{address}" for address in pages)]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address


def test_an_unreadable_upload_says_why_and_a_second_try_discovers(page, client, project, tmp_path):
    (tmp_path / "empty.csv").write_text("")
    page.goto(f"/projects/{project}")
    page.get_by_label("File of ads").set_input_files(tmp_path / "empty.csv")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("empty")
    page.get_by_label("File of ads").set_input_files(EXAMPLES / "ads.csv")
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="See the findings").click()
    expect(page.get_by_role("heading", name="Findings")).to_be_visible()
    expect(page.get_by_role("heading", name="Aged 55+")).to_be_visible()

    page.get_by_role("link", name="Map", exact=True).click()
    page.get_by_role("button", name="Draw the map").click()
    page.get_by_role("link", name="See the map").click()
    expect(page.locator(".chart circle")).to_have_count(client.project(project).creatives)
    page.locator(".chart circle").last.click()
    expect(page.locator(".kicker")).to_contain_text("Ad syn-")

    page.get_by_role("link", name="Labels").click()
    page.get_by_role("button", name="Score stance").click()
    page.get_by_role("link", name="See the scores").click()
    expect(page.get_by_role("table", name="Stance").locator("tbody tr")).to_have_count(4)


def test_the_link_to_an_import_starts_no_discovery(page, client, project):
    job = client.start_import(project, EXAMPLES / "new-ads.csv")
    finish(client, job)
    page.goto(f"/projects/{project}/jobs/{job.id}", wait_until="networkidle")
    assert [one.kind for one in client.jobs(project)] == ["import"]
