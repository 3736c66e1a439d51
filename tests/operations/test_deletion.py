"""Deleting an ad or a project leaves its words nowhere; a backup brings everything back."""

import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest
from tests.operations.conftest import NO_LIMITS
from tests.support.cluster import eventually, metric
from tests.support.llm import echo
from tests.support.programs import program
from tests.support.servers import EXAMPLES, Server, discover_example, finish, run_cli

from talkpoint_core.errors import Conflict, NotFound

CLAIMS = [
    "Quokka sanctuaries deserve public funding because they protect our island.",
    "Public funding for wombat sanctuaries protects the wildlife of our island.",
    "Our island must fund numbat sanctuaries to protect its rare wildlife.",
    "Funding bilby sanctuaries is the best way to protect island wildlife.",
]
ANIMALS = ["quokka", "wombat", "numbat", "bilby"]
ADS = [{"id": f"ad/{n}", "text": text, "theme": "Wildlife"} for n, text in enumerate(CLAIMS)]


class Deployment:
    """Two doors to the same data, and everything that it has stored."""

    def __init__(self, fronts, gateways, dump):
        self.fronts, self.gateways, self.dump = fronts, gateways, dump
        self.first, self.second = (front.client for front in fronts)

    def holds(self, word):
        """The bytes around the word, if it is there. pg_dump writes binary columns as hex."""
        stored = self.dump().lower()
        for spelling in (word, word.encode().hex(), word.capitalize().encode().hex()):
            if (at := stored.find(spelling.encode())) >= 0:
                return stored[max(0, at - 150) : at + 100]
        return None


@pytest.fixture(scope="module")
def embedded(tmp_path_factory, _stand_in):
    with Server(tmp_path_factory.mktemp("deletion"), **_stand_in.settings, **NO_LIMITS) as server:
        yield server


@pytest.fixture(params=["one process", "replicas"])
def deployment(request, llm):
    if request.param == "one process":
        server = request.getfixturevalue("embedded")
        files = server.folder.rglob
        return Deployment([server] * 2, [server], lambda: b"".join(map(_read, files("*"))))
    cluster, redis = request.getfixturevalue("cluster"), request.getfixturevalue("redis").client

    def dump():
        rows = subprocess.check_output([program("pg_dump"), cluster.database_url])
        return rows + b"".join(map(redis.get, redis.scan_iter("talkpoint:answer:*")))

    return Deployment(cluster.replicas["orchestrator"], cluster.replicas["llm-gateway"], dump)


def _read(path):
    return path.read_bytes() if path.is_file() else b""


def is_idle(gateway):
    """The request for its metrics is the only one that it has."""
    waiting = metric(gateway, "talkpoint_llm_queue_requests")
    return not waiting and metric(gateway, "talkpoint_requests_in_flight") == 1


def discover(deployment, project):
    deployment.first.put_project(project)
    path, key = f"/v1/projects/{project}/ads", {"Idempotency-Key": "k"}
    finish(deployment.first, deployment.first.start_import(project, EXAMPLES / "new-ads.csv"))
    deployment.first.add_ads(project, ADS)
    finish(deployment.first, deployment.first.start_discovery(project))
    assert deployment.fronts[0].http.post(path, json={"ads": ADS}, headers=key).is_success
    [argument] = [
        a for a in deployment.second.arguments(project).arguments if a.theme == "Wildlife"
    ]
    return argument


def test_a_deleted_ad_leaves_no_quote_anywhere(deployment):
    argument = discover(deployment, "one-ad")
    first, second = deployment.first, deployment.second
    quoted = CLAIMS.index(argument.text)  # the stand-in writes an argument by quoting an ad
    other = next(n for n in range(4) if n != quoted)
    first.add_ads("one-ad", [ADS[other] | {"id": "copy"}])

    assert first.delete_ad("one-ad", f"ad/{other}").creatives == 0
    assert second.ad("one-ad", "copy")["status"] == "matched"
    assert deployment.holds(ANIMALS[other])
    assert first.delete_ad("one-ad", "copy").model_dump() == {
        "id": "copy",
        "creatives": 1,
        "arguments": [],
    }
    assert not deployment.holds(ANIMALS[other])
    assert argument.id in [one.id for one in second.arguments("one-ad").arguments]

    assert deployment.holds(ANIMALS[quoted])
    assert first.delete_ad("one-ad", f"ad/{quoted}").arguments == [argument.id]
    assert not deployment.holds(ANIMALS[quoted])
    assert argument.id not in [one.id for one in second.arguments("one-ad").arguments]
    assert sum(ad["theme"] == "Wildlife" for ad in second.ads("one-ad")) == 2
    assert deployment.fronts[1].http.get("/v1/projects/one-ad/exports/report.html").is_success
    with pytest.raises(NotFound):
        second.delete_ad("one-ad", f"ad/{quoted}")
    first.delete_project("one-ad")


def test_a_deleted_project_leaves_nothing_even_with_a_job_running(deployment, llm):
    first, second = deployment.first, deployment.second
    discover(deployment, "doomed")
    first.put_project("spared")
    first.add_ads("spared", [{"id": "ad/0", "text": "Platypus rivers need clean water."}])
    assert deployment.holds("quokka")
    asked, go_on = threading.Event(), threading.Event()
    llm.answer = lambda request: asked.set() or (go_on.wait(60) and echo(request))
    job = first.start_discovery("doomed", summarise=True)
    try:
        assert asked.wait(60)
        with pytest.raises(Conflict, match=job.id):
            second.delete_ad("doomed", "ad/0")
        assert second.delete_project("doomed").ads > 4
    finally:
        go_on.set()
    for gateway in deployment.gateways:
        eventually(lambda gateway=gateway: is_idle(gateway))
    assert [found for word in [*ANIMALS, "doomed"] if (found := deployment.holds(word))] == []
    assert deployment.holds("platypus")
    with pytest.raises(NotFound):
        first.job(job.id)
    fresh = first.put_project("doomed")
    assert (fresh.ads, fresh.catalogue_version) == (0, 0)
    first.delete_project("doomed")


def test_the_delete_command_asks_before_it_takes_a_project(server, project):
    server.client.add_ads(project, ADS)
    command = ["delete", "--project", project, "--url", server.url]
    assert run_cli(*command, "--ad", "ad/0", "--ad", "ad/1").returncode == 0
    assert run_cli(*command).returncode == 1
    assert server.client.project(project).ads == 2
    assert "its 2 ads" in run_cli(*command, "--yes").stdout
    assert project not in [one.name for one in server.client.projects()]


def test_a_backup_goes_from_sqlite_to_postgres_and_back(embedded, postgres, llm, tmp_path):
    discover_example(embedded.client, "kept")
    arguments, ads = embedded.client.arguments("kept"), list(embedded.client.ads("kept"))
    first, second, on_postgres = tmp_path / "1", tmp_path / "2", postgres.new_database()
    live, scratch = ("--data-dir", embedded.folder / "data"), ("--data-dir", tmp_path / "data")
    assert "Saved" in run_cli("backup", first, *live).stdout
    assert first.stat().st_mode & 0o077 == 0
    assert "Restored" in run_cli("restore", first, *scratch, database_url=on_postgres).stdout
    with Server(tmp_path, database_url=on_postgres) as server:
        assert server.client.arguments("kept") == arguments
        assert server.client.jobs("kept") == embedded.client.jobs("kept")
        server.client.put_project("later")
        new_ad = {"id": "new", "text": arguments.arguments[0].text}
        assert server.client.add_ads("kept", [new_ad])["results"][0]["status"] == "matched"
        assert "Saved" in run_cli("backup", second, *scratch, database_url=on_postgres).stdout
    assert "Restored" in run_cli("restore", second, *scratch).stdout
    with closing(sqlite3.connect(tmp_path / "data/sql/talkpoint.sqlite")) as restored:
        [vectors] = restored.execute("SELECT count(*) FROM passages").fetchone()
    assert vectors >= embedded.client.project("kept").creatives
    with Server(tmp_path) as server:
        assert list(server.client.ads("kept"))[:-1] == ads

    assert "empty one" in run_cli("restore", second, *scratch).stderr
    assert "Another talkpoint" in run_cli("restore", second, *live).stderr
    assert "not a talkpoint backup" in run_cli("restore", EXAMPLES / "ads.csv", *scratch).stderr
    assert "exists" in run_cli("backup", first, *live).stderr
