"""Markup in any field of an ad is shown, and never becomes part of a page."""

import json

import pytest
from playwright.sync_api import expect
from tests.support.servers import finish

MARKUP = "'\"></title></textarea></svg><img id=planted src=x><script>planted=1</script>"
CLAIMS = ["Wind farms bring good jobs to our county", "Rents are far too high for young families"]


@pytest.fixture(scope="module")
def marked_up(client, tmp_path_factory):
    """A project whose texts, ids, funders, themes, regions, columns and history hold markup."""
    name = client.put_project("marked-up").name
    ads = [
        {
            "id": f"{n}{MARKUP}",
            "text": f"{MARKUP} {CLAIMS[n % 2]}, says neighbour {n}.",
            "theme": MARKUP,
            "funder": MARKUP,
            "page_name": MARKUP,
            "ad_delivery_start_time": f"2026-0{1 + n % 4}-15",
            "demographic_distribution": [{"age": "65+", "gender": MARKUP, "percentage": 1}],
            "delivery_by_region": [{"region": MARKUP, "percentage": 1}],
            MARKUP: f"{n % 2}{MARKUP}",
        }
        for n in range(40)
    ]
    file = tmp_path_factory.mktemp("ads") / "ads.json"
    file.write_text(json.dumps(ads))
    finish(client, client.start_import(name, file))
    finish(client, client.start_discovery(name))
    added = [{"text": f"{MARKUP} {claim}.", "theme": MARKUP} for claim in CLAIMS]
    body = {"arguments": added, "author": MARKUP, "reason": MARKUP}
    client.call("POST", f"/projects/{name}/arguments", body)
    finish(client, client.start_ad_map(name))
    finish(client, client.start_cohesion(name, MARKUP, topics=[2]))
    client.draw_sample(name, size=3)
    return name


def assert_inert(page):
    assert page.locator("#planted, main script, main img").count() == 0, page.url
    assert page.evaluate("window.planted") is None, page.url


def test_no_page_runs_or_builds_an_ads_markup(page, client, marked_up, pages):
    argument = max(client.arguments(marked_up).arguments, key=lambda one: one.ads)
    jobs = [f"/jobs/{job.id}" for job in client.jobs(marked_up)]
    showing = set()
    for address in [*pages, *jobs, f"/arguments/{argument.id}"]:
        assert page.goto(f"/projects/{marked_up}{address}").status == 200, address
        expect(page.locator("[data-later]")).to_have_count(0)
        assert_inert(page)
        if MARKUP in page.locator("main").text_content():
            showing.add(address.split("?")[0])
    assert showing >= {"", "/ads", "/arguments", "/funders", "/ad-map", "/labels", "/history"}

    page.locator("article h3 a").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    assert_inert(page)


def test_markup_in_a_filter_or_a_pasted_ad_stays_text(page, marked_up):
    page.goto(f"/projects/{marked_up}/funders")
    page.get_by_role("table").get_by_role("link").click()
    expect(page.locator("a.chip").first).to_contain_text(MARKUP[:40])
    assert_inert(page)

    page.get_by_role("link", name="Match an ad").click()
    page.get_by_label("Text of the ad").fill(f"{MARKUP} {CLAIMS[0]}.")
    page.get_by_role("button", name="Match").click()
    expect(page.locator(".copy").first).to_have_text(f"{MARKUP} {CLAIMS[0]}.")
    assert_inert(page)


def test_the_report_is_one_styled_file_in_which_markup_stays_text(
    page, client, marked_up, tmp_path
):
    client.export(marked_up, "report.html", tmp_path / "report.html")
    fetched = []
    page.on("request", lambda sent: fetched.append(sent.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert_inert(page)
    assert fetched == [page.url]
    expect(page.locator(".findings")).to_contain_text(MARKUP)
    expect(page.locator(".chart svg")).to_be_visible()
    expect(page.locator(".card").first).to_have_css("border-radius", "10px")
