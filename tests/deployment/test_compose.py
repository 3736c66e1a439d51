"""The Compose files and the manifests, as their own tools read them."""

import json
import os
import subprocess

import pytest
import yaml
from tests.support.programs import ROOT, program

SECRETS = ["TALKPOINT_API_KEY", "TALKPOINT_SERVICE_TOKEN", "POSTGRES_PASSWORD", "REDIS_PASSWORD"]
SERVICES = {"orchestrator", "embedder", "clusterer", "llm-gateway", "mapper"}


def compose(*files, without=None):
    lines = subprocess.check_output([ROOT / "deploy/secrets.sh"], text=True).split()
    secrets = {name: value for name, value in (one.split("=") for one in lines) if name != without}
    command = [program("docker-compose"), "--env-file", os.devnull]
    command += [f"--file={file}" for file in ("docker-compose.yml", *files)]
    command += ["config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=secrets, capture_output=True, text=True)


def manifests(overlay):
    command = [program("kubectl"), "kustomize", ROOT / "deploy/kubernetes" / overlay]
    found = yaml.safe_load_all(subprocess.check_output(command))
    return {(one["kind"], one["metadata"]["name"]): one for one in found}


def test_compose_publishes_only_the_orchestrator_and_only_on_loopback():
    services = json.loads(compose().stdout)["services"]
    assert services.keys() == SERVICES | {"postgres", "redis", "qdrant"}
    ports = [(name, p["host_ip"]) for name, one in services.items() for p in one.get("ports", [])]
    assert ports == [("orchestrator", "127.0.0.1")]
    assert all(services[name]["build"]["args"]["SERVICE"] == name for name in SERVICES)


@pytest.mark.parametrize("secret", [*SECRETS, "QDRANT_API_KEY"])
def test_compose_has_no_default_for_a_secret(secret):
    refused = compose(without=secret)
    assert refused.returncode != 0
    assert secret in refused.stderr


def test_the_gpu_override_gives_the_embedder_a_card_and_a_cuda_build():
    embedder = json.loads(compose("docker-compose.gpu.yml").stdout)["services"]["embedder"]
    assert embedder["build"]["args"] == {"SERVICE": "embedder", "TORCH_INDEX": ""}
    assert embedder["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


@pytest.mark.parametrize("overlay", ["base", "gpu"])
def test_every_pod_has_probes_resources_the_token_and_no_root(overlay):
    found = manifests(overlay)
    for name in SERVICES:
        pod = found["Deployment", name]["spec"]["template"]["spec"]
        [container] = pod["containers"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert container.keys() >= {"readinessProbe", "livenessProbe", "startupProbe"}
        assert "TALKPOINT_SERVICE_TOKEN" in [variable["name"] for variable in container["env"]]
        on_gpu = (overlay, name) == ("gpu", "embedder")
        assert ("nvidia.com/gpu" in container["resources"]["limits"]) == on_gpu
        assert ("cuda" in container["image"]) == on_gpu
        headless = found["Service", name]["spec"].get("clusterIP") == "None"
        assert headless == (name != "orchestrator")
    assert found["HorizontalPodAutoscaler", "embedder"]["spec"]["maxReplicas"] > 1
