"""Load shedding, metrics and logs."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.cluster import eventually, metric
from tests.support.llm import Reply
from tests.support.servers import Server

CLAIM = "Wind farms bring good jobs to rural counties."


def lines(server):
    return [json.loads(line) for line in server.log.read_text().splitlines() if line[0] == "{"]


def test_a_full_server_sheds_before_storing_and_recovers(cluster, tmp_path):
    embedder = cluster.replicas["embedder"][0].process
    limits = {"live_requests": 5, "live_bytes": 50_000, "live_timeout_seconds": 6}
    with cluster.orchestrator(tmp_path, **limits) as server:
        server.client.put_project("p")
        server.client.add_arguments("p", [{"text": CLAIM}])

        def send(name, copies=1):
            ads = [{"id": f"{name}-{n}", "text": f"{CLAIM} {name}"} for n in range(copies)]
            return server.http.post("/v1/projects/p/ads", json={"ads": ads})

        with ThreadPoolExecutor(5) as pool:
            embedder.send_signal(signal.SIGSTOP)
            try:
                batch = pool.submit(send, "batch", 400)
                eventually(lambda: metric(server, "talkpoint_live_queue_requests") == 1)
                shed = [send("second batch", 400)]
                singles = [pool.submit(send, f"single {n}") for n in range(4)]
                eventually(lambda: metric(server, "talkpoint_live_queue_requests") == 5)
                shed += [send(f"late {n}") for n in range(20)]
                hung = [single.result().json()["results"][0]["status"] for single in singles]
            finally:
                embedder.send_signal(signal.SIGCONT)
        assert {(answer.status_code, answer.headers["retry-after"]) for answer in shed} == {
            (429, "1")
        }
        assert hung == ["pending"] * 4
        assert batch.result().status_code == 200
        assert server.client.project("p").ads == 404
        assert metric(server, "talkpoint_live_shed_total") == 21
        assert send("after").json()["results"][0]["status"] == "matched"
        eventually(lambda: server.client.arguments("p").ads_matched == 405)


def test_one_request_id_runs_through_the_logs_of_every_service_it_reaches(cluster):
    front = cluster.replicas["orchestrator"][0]
    front.client.put_project("traced")
    front.client.add_arguments("traced", [{"text": CLAIM}])
    body, headers = {"ads": [{"id": "a", "text": "Traced words"}]}, {"X-Request-Id": "trace-1"}
    answer = front.http.post("/v1/projects/traced/ads", json=body, headers=headers)
    assert answer.headers["x-request-id"] == "trace-1"

    def reached():
        every = (line for server in cluster.servers for line in lines(server))
        return {line["service"] for line in every if line["request_id"] == "trace-1"}

    eventually(lambda: reached() == {"orchestrator", "embedder", "mapper"}, 20)
    unusable = front.http.get("/healthz", headers={"X-Request-Id": "two words"})
    assert unusable.headers["x-request-id"].isalnum()


def test_metrics_count_ads_tokens_and_cost_and_logs_hold_no_text_or_secret(tmp_path, llm):
    secrets = {"api_key": "hush-key", "service_token": "hush-token", "llm_api_key": "hush-llm"}
    prices = {"llm_usd_per_million_in": 1, "llm_usd_per_million_out": 10}
    with Server(tmp_path, **llm.settings, **secrets, **prices, log_level="debug") as server:
        http = server.http
        http.headers["Authorization"] = "Bearer hush-key"
        server.client.put_project("p")
        server.client.add_arguments("p", [{"text": CLAIM}])
        ads = [{"id": "hush", "text": CLAIM}, {"id": "b", "text": 'hush "status":"matched" pie'}]
        server.client.add_ads("p", ads)
        chat = {"messages": [{"role": "user", "content": "hush"}]}
        for _ in range(2):
            http.post("/v1/chat/completions", json=chat)
        llm.script = [Reply({"error": {"message": "Bad key hush-llm"}}, 401)]
        failures = [
            http.post("/v1/chat/completions", json=chat | {"seed": 1}),
            http.post("/v1/projects/p/ads", json={"ads": "hush"}),
            http.post("/v1/projects/p/ads?q=hush", content=b'{"ads": ["hush'),
            http.get("/v1/projects/p/ads/hush-missing"),
            http.get("/hush", headers={"Authorization": "Bearer hush-wrong"}),
        ]
        assert all(answer.is_error and "hush" not in answer.text for answer in failures)
        for status in ("matched", "unmatched"):
            assert metric(server, "talkpoint_ads_total", route="/ads", status=status) == 1
        assert metric(server, "talkpoint_llm_tokens_total") == 120
        assert metric(server, "talkpoint_llm_cost_usd_total") == 300e-6
        assert metric(server, "talkpoint_llm_cache_hits_total") == 1
        assert metric(server, "talkpoint_embedder_texts_total", source="model") >= 2
        route = {"route": "/v1/projects/{project}/ads", "status": "200"}
        assert metric(server, "talkpoint_request_seconds_count", **route) == 1
        assert "hush" not in http.get("/metrics").text
    assert {line["service"] for line in lines(server)} >= {"orchestrator", "embedder", "mapper"}
    assert "hush" not in server.log.read_text()


def test_a_crash_is_logged_with_its_place_and_without_its_message():
    program = """
from fastapi import APIRouter
from starlette.testclient import TestClient
from talkpoint_core import access, app, logs

logs.configure("test", "info", "json")
router = APIRouter()

@router.get("/{text}")
async def crash(text: str):
    return int(text)

service = app.create_service("test", router, check=access.ServiceToken(None))
print(TestClient(service, "http://localhost").get("/hush", headers={"X-Request-Id": "r1"}).text)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert json.loads(done.stdout)["status"] == 500
    [crash] = [json.loads(line) for line in done.stderr.splitlines() if "crashed" in line]
    assert (crash["request_id"], crash["error"].split()[0]) == ("r1", "ValueError")
    assert "in crash" in crash["error"]
    assert "hush" not in done.stderr + done.stdout
