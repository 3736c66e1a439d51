import json
import logging
import threading
from dataclasses import replace
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from talkpoint.pull import pull
from talkpoint_core.errors import Forbidden, InvalidInput, Unavailable
from talkpoint_ingest.ad_library import AdQuery, fetch_pages

TOKEN = "1234|s3cret"
QUERY = AdQuery(("us",), "climate", since=date(2024, 1, 1))


class Library(HTTPServer):
    """A stand-in for ads_archive. Each entry of ``script`` is one call's error code, or None."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v27.0"
        self.ads, self.most_per_page, self.too_big = 5, 2, 1000
        self.script, self.calls, self.usage = [], [], ""

    def answer(self, asked, authorization):
        self.calls.append(asked)
        code = self.script.pop(0) if self.script else None
        if authorization != f"Bearer {TOKEN}":
            code = 190
        elif int(asked["limit"]) > self.too_big:
            code = 1
        elif len(asked.get("search_page_ids", "").split(",")) > 10:
            code = 100
        if code == "html":
            return "<html>Bad gateway"
        if code:
            return json.dumps({"error": {"code": code, "message": f"Failed for {TOKEN}"}})
        start = int(asked.get("after", 0))
        end = min(start + self.most_per_page, self.ads)
        link = f"{self.url}/ads_archive?access_token={TOKEN}"
        ads = [{"id": str(n), "ad_snapshot_url": f"{link}&id={n}"} for n in range(start, end)]
        more = {"next": f"{link}&after={end}"} if end < self.ads else {}
        return json.dumps({"data": ads, "paging": {"cursors": {"after": str(end)}, **more}})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        assert url.path == "/v27.0/ads_archive"
        body = self.server.answer(dict(parse_qsl(url.query)), self.headers["Authorization"])
        self.send_response(200 if body.startswith('{"data') else 400)
        self.send_header("x-business-use-case-usage", self.server.usage)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def library(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Library() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def waits():
    return []


@pytest.fixture
def fetch(library, waits):
    return lambda token=TOKEN: list(
        fetch_pages(QUERY, token, after=None, base_url=library.url, sleep=waits.append)
    )


@pytest.fixture
def run(library, tmp_path, waits):
    def run(send, query=QUERY, sleep=waits.append, **more):
        state = tmp_path / "pull.json"
        return pull(query, TOKEN, send, state, base_url=library.url, sleep=sleep, **more)

    return run


def ids(records):
    return "".join(record["id"] for record in records)


def test_pages_follow_the_cursor_and_include_ended_ads(fetch, library):
    assert [(ids(p.records), p.cursor) for p in fetch()] == [("01", "2"), ("23", "4"), ("4", None)]
    assert (
        library.calls[0].items()
        >= {
            "ad_active_status": "ALL",
            "ad_reached_countries": '["US"]',
            "search_terms": "climate",
            "ad_delivery_date_min": "2024-01-01",
        }.items()
    )


@pytest.mark.parametrize("code", [4, 17, 32, 613])
def test_throttling_is_waited_out(fetch, library, waits, code):
    library.script = [None, code, code]
    assert len(fetch()) == 3
    assert waits == [60, 120]


def test_meta_can_ask_for_a_longer_wait(fetch, library, waits):
    library.script, library.usage = [4], '{"9": [{"estimated_time_to_regain_access": 19}]}'
    fetch()
    assert waits == [19 * 60]


def test_a_page_that_is_too_big_is_asked_for_in_smaller_ones(fetch, library, waits):
    library.too_big = 130
    fetch()
    assert [call["limit"] for call in library.calls] == ["500", "250", "125", "125", "125"]
    assert not waits


@pytest.mark.parametrize(
    ("script", "error", "message"),
    [
        ([None, 190], Forbidden, "TALKPOINT_META_TOKEN"),
        ([10], Forbidden, "identity"),
        ([100], InvalidInput, "refused the query"),
        ([613] * 8, Unavailable, "resume"),
        (["html"] * 5, Unavailable, "HTTP 400"),
    ],
)
def test_a_failure_names_its_cause_and_not_the_token(
    fetch, library, caplog, script, error, message
):
    caplog.set_level(logging.DEBUG)
    library.script = list(script)
    with pytest.raises(error, match=message) as failure:
        fetch()
    assert len(library.calls) == len(script)
    assert "ads_archive" in caplog.text
    assert "s3cret" not in f"{failure.value} {caplog.text}"


def test_a_malformed_token_is_not_sent(fetch, library):
    with pytest.raises(Forbidden, match="TALKPOINT_META_TOKEN"):
        fetch("s3\ncret")
    assert not library.calls


def test_a_pull_resumes_at_the_page_that_was_not_stored(run, tmp_path):
    sent = []

    def failing(records):
        if sent:
            raise Unavailable("down")
        sent.extend(records)

    with pytest.raises(Unavailable):
        run(failing)
    assert run(sent.extend) == 3
    assert ids(sent) == "01234"
    assert "s3cret" not in f"{sent} {(tmp_path / 'pull.json').read_text()}"
    assert run(sent.extend) == 5


def test_a_cursor_serves_only_its_own_query_and_only_while_meta_takes_it(run, library):
    library.script = [None, 190]
    with pytest.raises(Forbidden):
        run(len)
    assert run(len, replace(QUERY, search_terms="oil")) == 5
    library.script = [100]
    assert run(len) == 5
    assert library.calls[-4]["after"] == "2"


def test_batches_and_page_ids_stay_within_their_limits(run, library):
    library.ads = library.most_per_page = 1200
    batches = []
    run(batches.append, AdQuery(("US",), page_ids=tuple(map(str, range(12)))))
    assert list(map(len, batches)) == [1000, 200, 1000, 200]
    assert library.calls[1]["search_page_ids"] == "10,11"


def test_rounds_overlap_and_outlast_an_outage(run, library):
    rounds, sent = [], []

    def sleep(seconds):
        if seconds == 3600:
            rounds.append(library.calls[-1]["ad_delivery_date_min"])
        if len(rounds) == 3:
            raise KeyboardInterrupt

    library.script = [None, *["html"] * 5]
    with pytest.raises(KeyboardInterrupt):
        run(sent.extend, sleep=sleep, every=3600, today=lambda: date(2024, 6, 10 + len(rounds)))
    assert rounds == ["2024-01-01", "2024-01-01", "2024-06-03"]
    assert ids(sent) == "01234" * 2
