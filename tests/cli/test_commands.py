"""The command line, as a process."""

import csv
import json
import os
import subprocess
import sys

import pytest
from tests.support.servers import EXAMPLES, run_cli


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def discover(file, folder, *flags, **settings):
    done = run_cli("discover", file, "--out", folder / "out", *flags, **settings)
    assert done.returncode == 0, done.stderr
    return done, json.loads((folder / "out" / "run.json").read_text("utf-8"))


def test_discovers_and_then_maps_with_no_server(tmp_path):
    data = "--data-dir", tmp_path / "data"
    done, run = discover(EXAMPLES / "ads.csv", tmp_path, *data)
    arguments, matches = read(tmp_path / "out/arguments.csv"), read(tmp_path / "out/matches.csv")
    assert f"Project: {run['project']}" in done.stdout
    assert "extractive" in done.stdout
    assert arguments[0]["text"][:40] in done.stdout
    assert {row["ad_id"] for row in matches} == {row["id"] for row in read(EXAMPLES / "ads.csv")}
    for argument in arguments:
        assert int(argument["ads"]) == sum(
            m["argument_id"] == argument["argument_id"] for m in matches
        )
    assert "extractive" in (tmp_path / "out/report.html").read_text("utf-8")

    new_ads = EXAMPLES / "new-ads.csv"
    done = run_cli("map", new_ads, "--project", run["project"], "--out", tmp_path / "new", *data)
    assert done.returncode == 0, done.stderr
    mapped = read(tmp_path / "new/matches.csv")
    assert {row["ad_id"] for row in mapped} == {row["id"] for row in read(new_ads)}
    assert {row["status"] for row in mapped} == {"matched", "unmatched"}


def test_a_mistake_gets_one_line_that_names_it(server, tmp_path):
    ads, url = EXAMPLES / "new-ads.csv", ("--url", server.url)
    for command, cause in [
        (("map", ads, "--project", "nowhere", *url), "no project 'nowhere'"),
        (("discover", ads, "--out", tmp_path, "--text-column", "body", *url), "'body'"),
        (("projects", "--url", "http://127.0.0.1:1"), "did not answer"),
        (("pull", "--project", "p", "--search-terms", "wind"), "TALKPOINT_META_TOKEN"),
    ]:
        done = run_cli(*command)
        assert done.returncode == 1
        assert cause in done.stderr
        assert "Traceback" not in done.stderr


def test_help_imports_nothing_heavy():
    code = "import sys, talkpoint.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in loaded
    assert not {"numpy", "pydantic", "httpx", "fastapi"} & set(loaded)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("file", "rows"),
    [
        ("paper-ads/climate-targeted-age.csv", 121),
        ("exports/meta-api-page.json", 36),
    ],
)
def test_real_files_are_accounted_for(server, real_data, tmp_path, file, rows):
    _, run = discover(real_data / file, tmp_path, "--url", server.url)
    assert (run["import"]["rows"], run["import"]["rejected"]) == (rows, 0)
    matches = read(tmp_path / "out/matches.csv")
    assert len({row["ad_id"] for row in matches}) == server.client.project(run["project"]).ads
    assert {row["status"] for row in matches} <= {"matched", "unmatched", "no_text"}
    arguments = [row["text"].lower() for row in read(tmp_path / "out/arguments.csv")]
    assert arguments
    assert not [
        text for text in arguments if "http" in text or "learn more" in text or "{{" in text
    ]


@pytest.mark.ollama
def test_a_real_llm_writes_the_arguments_and_a_second_run_calls_nothing(tmp_path):
    if not (url := os.environ.get("TALKPOINT_TEST_LLM_URL")):
        pytest.skip("TALKPOINT_TEST_LLM_URL is not set")
    llm = {"llm_model": "smollm2-135m", "llm_base_url": url, "llm_temperature": 0}
    with (ads := tmp_path / "ads.csv").open("w", encoding="utf-8", newline="") as file:
        themes = {row["theme"]: row["text"] for row in read(EXAMPLES / "ads.csv") if row["theme"]}
        csv.writer(file).writerows([("theme", "text"), *themes.items()])
    flags = "--rounds", "1", "--data-dir", tmp_path / "data"
    first = discover(ads, tmp_path, *flags, **llm)[1]["discovery"]
    arguments = read(tmp_path / "out/arguments.csv")
    assert {row["writer"] for row in arguments} == {"smollm2-135m"}
    assert first["llm_usage"]["completion_tokens"] > 0

    second = discover(ads, tmp_path, *flags, **llm)[1]["discovery"]
    assert second["llm_usage"]["cache_hits"] >= len(arguments)
    # A bad answer is never cached, so only the clusters that got one are asked again.
    assert second["llm_usage"]["calls"] <= 2 * len(first["failures"])
