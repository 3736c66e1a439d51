"""Starts and times the peers."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from benchmarks.harness import ROOT, peer
from benchmarks.speed.load import KEY, ads
from tests.support.servers import free_port

Setting = tuple[str, int]  # precision and batch size

DEFAULTS: Setting = ("float32", 32)

_QUIET = {
    "DO_NOT_TRACK": "1",
    "INFINITY_ANONYMOUS_USAGE_STATS": "0",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


def sentence_transformers(
    model: str, texts: Sequence[str], settings: Sequence[Setting]
) -> dict[Setting, float]:
    """Ads a second at each setting, called in process."""
    task = {"model": model, "texts": texts, "warm_up": ads()[-8:], "settings": settings}
    script = ROOT / "benchmarks" / "peers" / "run_sentence_transformers.py"
    output = subprocess.check_output([sys.executable, script], input=json.dumps(task), text=True)
    return {one: len(texts) / took for one, took in zip(settings, json.loads(output), strict=True)}


@contextmanager
def infinity(model: str, setting: Setting = DEFAULTS) -> Iterator[int]:
    command = [peer("infinity", "infinity_emb"), "v2", "--model-id", model, "--engine", "torch"]
    command += ["--no-bettertransformer", "--no-model-warmup", "--log-level", "warning"]
    if setting != DEFAULTS:
        command += ["--dtype", setting[0], "--batch-size", str(setting[1])]
    with _serving(command, "/health") as port:
        yield port


@contextmanager
def litellm(upstream: str) -> Iterator[int]:
    """LiteLLM's proxy in front of `upstream`, with its in-memory cache on."""
    route = {"model": "openai/stand-in", "api_base": upstream, "api_key": "none"}
    config = {
        "general_settings": {"master_key": KEY},
        "model_list": [{"model_name": "stand-in", "litellm_params": route}],
        "litellm_settings": {"cache": True, "cache_params": {"type": "local"}, "telemetry": False},
    }
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "config.yaml")).write_text(json.dumps(config))
        with _serving([peer("litellm", "litellm"), "--config", path], "/health/liveliness") as port:
            yield port


@contextmanager
def _serving(command: list[str | Path], probe: str) -> Iterator[int]:
    port = free_port()
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, env=os.environ | _QUIET, stdout=log, stderr=log)
        try:
            for _ in range(600):
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}{probe}").is_success:
                        break
                if process.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()[-3000:]}")
                time.sleep(0.3)
            yield port
        finally:
            process.kill()
            process.wait()
