"""The over-55s in Texas, from the Ad Library's own file, against a reading of its raw cells."""

import csv
import io
import json
import re
import zipfile

import pytest
from tests.support import by_hand
from tests.support.servers import finish

pytestmark = pytest.mark.real_data

AUDIENCE = {"age": ["55+"], "region": ["Texas"]}
CLAIMS = ["We must secure the border.", "Immigrants make our communities stronger."]


def raw_ad(row):
    def bounds(cell):
        given = {name: float(n) for name, n in re.findall(r"(\w+): (\d+)", cell)}
        return {"lower_bound": None, "upper_bound": None} | given if given else None

    return {
        "funder": row["byline"].strip() or None,
        "start_date": row["ad_delivery_start_time"],
        "currency": row["currency"],
        "spend": bounds(row["spend"]),
        "impressions": bounds(row["impressions"]),
        "demographics": json.loads(f"[{row['demographic_distribution']}]"),
        "regions": json.loads(f"[{row['delivery_by_region']}]"),
    }


def test_what_reached_them_who_paid_and_what_changed(client, project, real_data, tmp_path):
    with zipfile.ZipFile(real_data / "exports" / "meta-web-export.zip") as archive:
        name = next(name for name in archive.namelist() if name.endswith(".csv"))
        rows = list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
    rows = [row for row in rows if "2024-07-07" <= row["ad_delivery_start_time"] < "2024-08-04"]
    with (tmp_path / "july.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    client.add_arguments(project, [{"text": text} for text in CLAIMS])
    finish(client, client.start_import(project, tmp_path / "july.csv"))
    raw = {row["ad_archive_id"]: raw_ad(row) for row in rows}
    ads = [ad | raw[ad["id"]] for ad in client.ads(project)]

    [group] = client.audiences(project, **AUDIENCE).groups
    base, pushing = by_hand.base(ads, **AUDIENCE), by_hand.groups(ads, "argument", **AUDIENCE)
    by_hand.check_tally(group, base)
    top = group.arguments[0]
    by_hand.check_tally(top, members := pushing[top.argument_id])
    assert top.share == pytest.approx(by_hand.impressions(members) / by_hand.impressions(base))

    chosen = AUDIENCE | {"argument": [top.argument_id]}
    paid = by_hand.groups(ads, "funder", **chosen)
    funders = client.accounting(project, by="funder", **chosen).rows
    assert len(funders) == len(paid) > 1
    for row in funders:
        by_hand.check_tally(row, paid[row.keys[0]])

    event = client.event(project, "2024-07-21", days=14, **chosen)
    late = [[m for m in some if m[0]["start_date"] >= "2024-07-21"] for some in (members, base)]
    assert (event.top_after[0].after.ads, event.after.ads) == tuple(map(len, late))
    assert event.top_after[0].after.share == pytest.approx(
        by_hand.weight(late[0]) / by_hand.weight(late[1])
    )
