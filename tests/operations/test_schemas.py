"""schemathesis sends each service requests made from its own OpenAPI document, valid and not."""

import os
import subprocess
import sys

import pytest
from tests.support.cluster import INTERNAL, TOKEN
from tests.support.llm import completion
from tests.support.servers import EXAMPLES, finish

EXAMPLES_PER_ROUTE = os.environ.get("TALKPOINT_TEST_FUZZ", "5")
CONFIG = """
[checks.not_a_server_error]
expected-statuses = ["2xx", "3xx", "4xx", 502, 503]  # the last two name a dependency that failed
"""


def fuzz(server, folder, config="", *options):
    (folder / "schemathesis.toml").write_text(CONFIG + config)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["--checks=not_a_server_error", "--seed=1", "--phases=examples,fuzzing"]
    command += [f"--max-examples={EXAMPLES_PER_ROUTE}", "--suppress-health-check=all"]
    command += ["--continue-on-failure", "--no-shrink", "--max-redirects=0"]
    command += ["--request-timeout=120", f"--header=Authorization: Bearer {TOKEN}", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed" in done.stdout


@pytest.mark.parametrize("service", INTERNAL)
def test_no_request_crashes_an_internal_service(cluster, llm, tmp_path, service):
    llm.answer = lambda _: completion("Fine.")
    fuzz(cluster.replicas[service][0], tmp_path)


@pytest.mark.parametrize("database", os.environ.get("TALKPOINT_TEST_FUZZ_ON", "postgres").split())
def test_no_request_crashes_the_orchestrator(cluster, postgres, llm, tmp_path, database):
    url = postgres.new_database() if database == "postgres" else ""
    with cluster.orchestrator(tmp_path, api_key=TOKEN, database_url=url) as server:
        client = server.client
        client.put_project("p")
        job = client.start_import("p", EXAMPLES / "new-ads.csv")
        finish(client, job)
        [argument] = client.add_arguments("p", [{"text": "Wind power creates jobs."}])
        # Real names, so that requests get past the 404 and into the routes' own code.
        names = {"project": "p", "job_id": job.id, "argument_id": argument.id}
        config = "[parameters]\n" + "".join(f'"path.{k}" = "{v}"\n' for k, v in names.items())
        deletion = "DELETE /v1/projects/{project}"
        fuzz(server, tmp_path, config, f"--exclude-name={deletion}")
        fuzz(server, tmp_path, config, f"--include-name={deletion}")
        assert "crashed" not in server.log.read_text()
