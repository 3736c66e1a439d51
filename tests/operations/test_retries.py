"""`Idempotency-Key`, on SQLite and across replicas."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.servers import EXAMPLES

AD = {"ads": [{"id": "a", "text": "Wind farms bring good jobs to rural counties."}]}


@pytest.fixture(params=["one process", "replicas"])
def pair(request):
    if request.param == "replicas":
        return request.getfixturevalue("cluster").replicas["orchestrator"]
    return [request.getfixturevalue("server")] * 2


@pytest.fixture
def name(pair):
    return pair[0].client.put_project(f"retry-{uuid.uuid4().hex[:8]}").name


def post(server, name, route, key, **body):
    return server.http.post(
        f"/v1/projects/{name}/{route}", headers={"Idempotency-Key": key}, **body
    )


def test_a_repeat_gets_the_first_answer_and_another_body_is_refused(pair, name):
    first = post(pair[0], name, "ads", "k", json=AD)
    pair[0].client.add_arguments(name, [{"text": "Wind power creates jobs."}])
    again = post(pair[1], name, "ads", '"k"', json=AD)
    assert (again.content, again.headers["idempotent-replayed"]) == (first.content, "true")
    assert post(pair[1], name, "ads", "other", json=AD).json()["catalogue_version"] == 1
    assert post(pair[1], name, "ads", "k", json={"ads": []}).status_code == 422
    assert post(pair[1], name, "discoveries", "k", json=AD).status_code == 422
    assert post(pair[1], name, "ads", "x" * 256, json=AD).status_code == 422


def test_a_failure_is_not_kept(pair, name):
    assert post(pair[0], name, "ads", "k", json={}).status_code == 422
    assert post(pair[1], name, "ads", "k", json=AD).status_code == 200


def test_racing_uploads_under_one_key_start_one_job(pair, name):
    def upload(n, extra=b""):
        content = (EXAMPLES / "ads.csv").read_bytes() + extra
        return post(pair[n % 2], name, "imports", "k", files={"file": ("ads.csv", content)})

    with ThreadPoolExecutor(6) as pool:
        answers = [*pool.map(upload, range(6)), upload(0), upload(1)]
    assert {answer.status_code for answer in answers} <= {202, 409}
    [job] = pair[0].client.jobs(name)
    assert {answer.json()["id"] for answer in answers if answer.is_success} == {job.id}
    assert answers[-1].status_code == 202
    assert upload(0, b"\n").status_code == 422
    assert pair[0].client.wait(job).status == "succeeded"


def test_a_job_whose_answer_was_lost_with_its_replica_is_not_started_again(cluster):
    first, second = cluster.replicas["orchestrator"]
    first.client.put_project("lost-answer")
    job = post(first, "lost-answer", "discoveries", "k").json()
    with psycopg.connect(cluster.database_url) as connection:
        undo = "UPDATE idempotent_requests SET status = NULL, body = NULL, digest = NULL"
        connection.execute(f"{undo} WHERE job_id = %s", [job["id"]])
    again = post(second, "lost-answer", "discoveries", "k")
    assert (again.status_code, again.json()["id"]) == (202, job["id"])
    assert again.json().keys() == job.keys()


@given(cut=st.integers(0, 200))
def test_a_forms_boundary_and_its_packets_do_not_make_it_another_request(server, cut):
    server.client.put_project("boundaries")
    boundary = uuid.uuid4().hex
    head = 'Content-Disposition: form-data; name="file"; filename="a.csv"'
    body = f"--{boundary}\r\n{head}\r\n\r\nid,text\n1,Hello there\r\n--{boundary}--\r\n".encode()
    headers = {"Idempotency-Key": "k", "Content-Type": f"multipart/form-data; boundary={boundary}"}
    parts = iter([body[:cut], body[cut:]])
    answer = server.http.post("/v1/projects/boundaries/imports", content=parts, headers=headers)
    assert [job.id for job in server.client.jobs("boundaries")] == [answer.json()["id"]]
