"""Who gets in: without keys, with keys, and from other origins."""

import re

import pytest
from tests.support.servers import Server, run_cli

ROOT_KEY = "root-secret-for-tests"
AD = {"ads": [{"id": "a", "text": "Wind farms bring good jobs to rural counties."}]}


def holding(secret):
    return {"Authorization": f"Bearer {secret}"}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("keyed"), api_key=ROOT_KEY) as server:
        for project in ("ours", "theirs"):
            server.client.put_project(project)
            server.client.add_arguments(project, [{"text": "Wind power creates jobs."}])
        yield server


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
@pytest.mark.parametrize("path", ["/v1/projects", "/healthz", "/metrics", "/"])
def test_a_loopback_server_refuses_other_hosts_and_origins(server, headers, path):
    answer = server.http.get(path, headers=headers)
    assert (answer.status_code, answer.json()["type"]) == (403, "urn:talkpoint:forbidden")
    assert "access-control-allow-origin" not in answer.headers


def test_its_own_pages_and_links_from_elsewhere_get_in(server):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    for headers in ({"Origin": server.url}, link):
        assert server.http.get("/v1/projects", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("service", "variable"), [([], "TALKPOINT_API_KEY"), (["mapper"], "TALKPOINT_SERVICE_TOKEN")]
)
def test_no_server_listens_beyond_loopback_without_a_secret(tmp_path, service, variable):
    refused = run_cli("serve", *service, "--host", "0.0.0.0", "--port", 0, "--data-dir", tmp_path)
    assert refused.returncode == 1
    assert variable in refused.stderr


def test_every_route_but_the_probes_needs_a_key(keyed):
    paths = keyed.http.get("/openapi.json").json()["paths"]
    answers = {
        path: keyed.http.request(method, re.sub(r"{\w+}", "ours", path), headers=headers)
        for path, methods in paths.items()
        for method in methods
        for headers in ({}, holding("tp_wrong"))
    }
    assert len(answers) > 15
    let_in = {path for path, answer in answers.items() if answer.status_code != 401}
    assert let_in == {"/healthz", "/readyz"}
    assert keyed.http.post("/v1/embeddings", json={}).headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize(("role", "allowed"), [("read", 2), ("write", 3), ("admin", 4)])
def test_a_key_does_what_its_role_allows_in_its_own_project(keyed, role, allowed):
    headers = holding(keyed.client.create_key(role, "ours").secret)
    calls = [("GET", "", None), ("POST", "/map", AD), ("POST", "/ads", AD)]
    calls.append(("DELETE", "/ads/a", None))

    def statuses(project):
        send = keyed.http.request
        answers = [
            send(m, f"/v1/projects/{project}{p}", json=b, headers=headers) for m, p, b in calls
        ]
        return [answer.status_code for answer in answers]

    assert statuses("ours") == [200] * allowed + [403] * (4 - allowed)
    assert statuses("theirs") == statuses("ours2") == [403] * 4
    for path in ("/v1/keys", "/metrics"):
        assert keyed.http.get(path, headers=headers).status_code == 403
    assert keyed.http.post("/v1/chat/completions", json={}, headers=headers).status_code == 403


def test_a_project_key_sees_only_its_own_jobs_and_project(keyed):
    headers = holding(keyed.client.create_key("read", "ours").secret)
    jobs = [keyed.client.wait(keyed.client.start_discovery(p)) for p in ("ours", "theirs")]
    answers = [keyed.http.get(f"/v1/jobs/{job.id}", headers=headers) for job in jobs]
    assert [answer.status_code for answer in answers] == [200, 403]
    listed = keyed.http.get("/v1/projects", headers=headers).json()["projects"]
    assert [project["name"] for project in listed] == ["ours"]


def test_a_cookie_is_a_key_only_from_the_servers_own_pages(keyed):
    cookie = {"Cookie": f"talkpoint_key={ROOT_KEY}"}
    for origin, status in ((keyed.url, 200), ("https://other.example", 403)):
        answer = keyed.http.put("/v1/projects/ours", headers=cookie | {"Origin": origin})
        assert answer.status_code == status
    browser = keyed.http.get("/projects/ours?tab=1", headers={"Accept": "text/html"})
    assert browser.headers["location"] == "/login?next=%2Fprojects%2Fours%3Ftab%3D1"


def test_a_key_is_stored_hashed_and_ends_when_revoked(keyed):
    key = keyed.client.create_key("read", name="dashboard")
    assert keyed.http.get("/v1/projects", headers=holding(key.secret)).status_code == 200
    stored = b"".join(path.read_bytes() for path in keyed.folder.rglob("*") if path.is_file())
    assert key.id.encode() in stored
    assert key.secret.encode() not in stored
    assert ROOT_KEY.encode() not in stored
    keyed.client.revoke_key(key.id)
    assert keyed.http.get("/v1/projects", headers=holding(key.secret)).status_code == 401


def test_the_first_key_closes_a_loopback_server_but_not_to_its_owners_commands(tmp_path):
    data = ("--data-dir", tmp_path / "data")
    server = Server(tmp_path, requests_per_second=3).spawn()
    try:
        server.wait("/healthz")
        secret = run_cli("keys", "create", "--role", "read", *data).stdout.strip()
        assert server.http.get("/v1/projects").status_code == 401
        answers = [server.http.get("/v1/projects", headers=holding(secret)) for _ in range(60)]
        assert {answer.status_code for answer in answers} == {200, 429}
        assert answers[0].status_code == 200
        [key_id] = re.findall(r"key-\w+", run_cli("keys", "list", *data).stdout)
        assert run_cli("keys", "revoke", key_id, *data).returncode == 0
        assert server.http.get("/v1/projects").status_code == 200
        second = run_cli("serve", "--port", 0, *data)
        assert "Another talkpoint is using" in second.stderr
    finally:
        server.stop()


def test_an_internal_service_needs_the_token(tmp_path):
    with Server(tmp_path, "mapper", service_token="t0ken") as mapper:
        for secret, status in (("wrong", 401), ("t0ken", 204)):
            answer = mapper.http.delete("/v1/indexes/x", headers=holding(secret))
            assert answer.status_code == status


def test_bodies_and_batches_that_are_too_large_get_413(server, project):
    path = f"/v1/projects/{project}/ads"
    assert server.http.post(path, json={"ads": [{}] * 1001}).status_code == 413
    assert server.http.post(path, content=bytes(129 * 2**20)).status_code == 413


def test_the_docs_page_loads_nothing_from_elsewhere(keyed):
    page = keyed.http.get("/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) == 3
    assert "//" not in "".join(assets)
    assert all(keyed.http.get(asset).status_code == 200 for asset in assets)
