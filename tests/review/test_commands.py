import csv
import json

import pytest
from tests.support.review import counts
from typer.testing import CliRunner

from talkpoint.cli import app
from talkpoint_core.errors import Conflict, InvalidInput


@pytest.fixture
def run(server, small):
    def run(*words):
        place = ["--project", small, "--url", server.url]
        result = CliRunner().invoke(app, [*map(str, words), *place], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_edits_go_into_the_history_with_their_author(client, small, run):
    run("catalogue", "merge", "jobs", "--into", "bills", "--author", "Ada", "--reason", "Alike")
    run("catalogue", "split", "buses", "Buses ease traffic.", "Buses are too rare.")
    assert "merged" in run("catalogue", "show", "--retired")
    assert "Alike" in run("catalogue", "history")
    with pytest.raises(Conflict):
        run("catalogue", "reject", "bills", "--base-version", 1)
    assert "Version 4 is live" in run("catalogue", "rollback", 1)
    assert counts(client, small) == {"jobs": 2, "bills": 1, "buses": 1}


def test_a_sheet_that_is_filled_in_measures_the_error(client, small, run, tmp_path):
    client.add_ads(small, [{"id": "007", "text": "=SUM(1,2) is how we count."}])
    sheet = tmp_path / "sheet.csv"
    assert "unmeasured" in run("evaluate")
    run("sample")
    run("queue", sheet, "--kind", "random")
    with pytest.raises(InvalidInput, match="No row has a yes"):
        run("judge", sheet)
    with pytest.raises(InvalidInput, match="may hold your answers"):
        run("queue", sheet)

    rows = list(csv.DictReader(sheet.read_text().splitlines()))
    assert not any(row["ad"].startswith("=") for row in rows)
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(
            r | {"correct": "Yes" if r["ad_id"] == r["argument_id"] else "n"} for r in rows
        )
    assert "Stored 15 judgements" in run("judge", sheet)
    assert "precision is 100%" in run("evaluate")
    assert "too few" in run("calibrate")


def test_the_feed_prints_json_lines_and_a_scan_its_proposals(run):
    events = [json.loads(line) for line in run("feed", "--cursor", 2).splitlines()]
    assert [event["data"]["ad_id"] for event in events] == ["jobs", "jobs-copy"]
    assert "0 proposal" in run("proposals", "scan")
