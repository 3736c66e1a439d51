"""From Meta's web export to an answer, by clicks alone, checked against the file itself."""

import csv
import io
import json
import re
import zipfile
from collections import Counter, defaultdict

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.real_data


def read_export(path):
    """Each ad's funder, start, impressions, spend, and part delivered to the over-55s in Texas."""
    with zipfile.ZipFile(path) as archive:
        text = archive.read(archive.namelist()[0]).decode("utf-8-sig")

    def part(cell, field, values):
        shares = json.loads(f"[{cell}]")
        inside = sum(one["percentage"] for one in shares if one.get(field) in values)
        return inside and inside / sum(one["percentage"] for one in shares)

    return {
        row["ad_archive_id"]: {
            "funder": row["byline"].strip() or "(none)",
            "start": row["ad_delivery_start_time"],
            "impressions": [int(bound) for bound in re.findall(r"\d+", row["impressions"])],
            "spend": [int(bound) for bound in re.findall(r"\d+", row["spend"])],
            "part": part(row["demographic_distribution"], "age", ("55-64", "65+"))
            * part(row["delivery_by_region"], "region", ("Texas",)),
        }
        for row in csv.DictReader(io.StringIO(text))
    }


def cells(page, table):
    """Each row's cells, and the id in its link."""
    rows = page.get_by_role("table", name=table).locator("tbody tr").all()
    assert len(rows) >= 8
    for row in rows:
        link = row.get_by_role("link").get_attribute("href")
        yield link.split("?")[0].rsplit("/")[-1], row.locator("th, td").all_inner_texts()


def figures(text):
    found = re.findall(r"(\d[\d,.]*)([km]?)", text)
    return [float(n.replace(",", "")) * {"": 1, "k": 1e3, "m": 1e6}[unit] for n, unit in found]


def test_which_arguments_reached_the_over_55s_in_texas_who_paid_and_what_changed(
    page, server, real_data
):
    export = real_data / "exports" / "meta-web-export.zip"
    page.goto("/")
    page.get_by_label("File of ads").set_input_files(export)
    page.get_by_label("Project name").fill("newsroom")
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="See the findings").click()
    expect(page.locator(".lede")).to_contain_text("in 5,054 ads")

    matches = server.http.get("/v1/projects/newsroom/exports/matches.csv").text
    pushing, with_text = defaultdict(set), set()
    for row in csv.DictReader(io.StringIO(matches)):
        if row["status"] != "no_text":
            with_text.add(row["ad_id"])
        if row["argument_id"]:
            pushing[row["argument_id"]].add(row["ad_id"])
    ads = {id_: ad for id_, ad in read_export(export).items() if id_ in with_text and ad["part"]}

    def reach(ids):
        found = [ads[id_] for id_ in ads.keys() & ids]
        return sum(ad["part"] * sum(ad["impressions"]) / len(ad["impressions"]) for ad in found)

    page.get_by_role("link", name="Audiences").click()
    page.get_by_label("Delivered to age").select_option("55+")
    page.locator("select[name=region]").select_option("Texas")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name="Aged 55+, Texas")).to_be_visible()
    reached = dict(cells(page, "Arguments delivered to 55+"))
    assert set(reached) == set(sorted(pushing, key=lambda id_: -reach(pushing[id_]))[:8])
    for id_, (_, share, _, count) in reached.items():
        assert figures(share) == pytest.approx([100 * reach(pushing[id_]) / reach(ads)], abs=0.06)
        assert figures(count) == [len(pushing[id_] & ads.keys())]

    paid = Counter(ad["funder"] for ad in ads.values())
    for _, (funder, count, _, spend) in cells(page, "Funders"):
        theirs = [ad for ad in ads.values() if ad["funder"] == funder.strip()]
        bounds = [sum(ad["part"] * ad["spend"][end] for ad in theirs) for end in (0, 1)]
        assert figures(count) == [paid[funder.strip()]]
        assert figures(spend) == pytest.approx(bounds, rel=0.011, abs=1)

    page.get_by_role("link", name="What changed after a date?").click()
    page.get_by_label("Event date").fill("2024-07-21")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name="What changed after 21 Jul 2024")).to_be_visible()
    for id_, (_, _, *sides, _) in cells(page, "Shifts"):
        windows = [("2024-06-21", "2024-07-20"), ("2024-07-21", "2024-08-19")]
        for shown, (first, last) in zip(sides, windows, strict=True):
            parts = {key: ad["part"] for key, ad in ads.items() if first <= ad["start"] <= last}
            own = [parts[key] for key in parts.keys() & pushing[id_]]
            share = 100 * sum(own) / sum(parts.values())
            assert figures(shown)[:2] == pytest.approx([share, len(own)], abs=0.11)
