"""Files in and files out, over HTTP."""

import csv
import io

import polars as pl
import pytest
from tests.support.servers import finish

JOBS = "Wind farms create good jobs in rural towns."
KINDS = ["new", "updated", "duplicate", "without_text", "rejected"]
TOKEN = "EAAB" + "s3cret" * 20


@pytest.fixture
def load(client, project, tmp_path):
    def load(*rows, header=("id", "text", "spend")):
        with (path := tmp_path / "ads.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return finish(client, client.start_import(project, path))

    return load


def counts(result):
    assert sum(result[kind] for kind in KINDS) == result["rows"]
    return {kind: result[kind] for kind in KINDS if result[kind]}


def test_every_row_is_accounted_for_and_a_second_import_changes_nothing(load, client, project):
    rows = [
        ("1", "First text.", "100"),
        ("1", "Second text.", "200"),
        ("2", JOBS, ""),
        ("2", JOBS, ""),
        ("3", "{{product.name}}", ""),
        ("4", "word " * 300_000, ""),
    ]
    result = load(*rows)
    assert counts(result) == {
        "new": 2,
        "updated": 1,
        "duplicate": 1,
        "without_text": 1,
        "rejected": 1,
    }
    assert [(row["row"], row["id"]) for row in result["rejections"]] == [(7, "4")]
    before = list(client.ads(project))
    assert len(before[0]["creatives"]) == 2

    assert counts(load(*rows)) == {"duplicate": 4, "without_text": 1, "rejected": 1}
    assert list(client.ads(project)) == before
    assert counts(load(("2", JOBS, "500"))) == {"updated": 1}
    assert client.ad(project, "2")["spend"]["lower_bound"] == 500


def test_an_unreadable_file_changes_nothing_and_is_deleted(server, client, project, tmp_path):
    good = "".join(f"{number},Ad number {number}.\n" for number in range(30_000))
    (path := tmp_path / "ads.csv").write_text(f'id,text\n{good}x,"never closed\n')
    job = client.wait(client.start_import(project, path))
    assert job.status == "failed"
    assert "quot" in job.error
    assert client.project(project).ads == 0
    assert not list((server.folder / "data").rglob(job.id))


def test_an_access_token_is_nowhere_after_an_import(load, server, client, project):
    url = f"https://www.facebook.com/ads/archive/render_ad/?id=1&access_token={TOKEN}"
    load(("1", f"{JOBS} {url}", url, url), header=("id", "text", "ad_snapshot_url", "link"))
    assert JOBS in client.ad(project, "1")["text"]
    files = [path for path in server.folder.rglob("*") if path.is_file()]
    assert [path for path in files if TOKEN.encode() in path.read_bytes()] == []


def test_exports_join_the_users_columns_and_hold_no_formula(load, server, client, project):
    [argument] = client.add_arguments(project, [{"text": JOBS}])
    formula = '=HYPERLINK("http://example.org")'
    header = ("id", "text", "status", "=sum", "^a$")
    load(("1", JOBS, "on", "-5", "x"), ("2", formula, "off", "@x", ""), header=header)

    def export(name):
        return server.http.get(f"/v1/projects/{project}/exports/{name}").raise_for_status().content

    first, second = csv.DictReader(io.StringIO(export("matches.csv").decode()))
    assert list(first)[:4] == ["ad_id", "status", "argument_id", "similarity"]
    assert (first["status"], first["argument_id"]) == ("matched", argument.id)
    assert (first["own_status"], first["own_=sum"], first["own_^a$"]) == ("on", "-5", "x")
    assert (second["status"], second["text"], second["own_=sum"]) == (
        "unmatched",
        f"'{formula}",
        "'@x",
    )
    assert pl.read_parquet(export("matches.parquet"))["text"].to_list() == [JOBS, formula]
    assert pl.read_ndjson(export("matches.jsonl"))["text"].to_list() == [JOBS, formula]
    assert pl.read_csv(export("arguments.csv")).row(0)[:5] == (argument.id, None, JOBS, 1, 1)


def test_an_empty_project_exports_headers(server, project):
    for name in ("matches", "arguments"):
        text = server.http.get(f"/v1/projects/{project}/exports/{name}.csv").text
        assert len(text.splitlines()) == 1
        assert "argument_id" in text
