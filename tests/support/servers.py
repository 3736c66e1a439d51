"""Real talkpoint processes on loopback."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from talkpoint.client import Client

EXAMPLES = Path(__file__).parents[2] / "examples"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**settings):
    """The caller's environment with these TALKPOINT_ settings, and none of its own."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TALKPOINT_")}
    return inherited | {f"TALKPOINT_{name.upper()}": str(v) for name, v in settings.items()}


def run_cli(*args, **settings):
    command = [sys.executable, "-m", "talkpoint", *map(str, args)]
    env = environment(**settings) | {"COLUMNS": "200"}
    return subprocess.run(command, env=env, input="", capture_output=True, text=True, timeout=900)


class Server:
    """`talkpoint serve [service]`. It keeps its port and data folder over a restart."""

    def __init__(self, folder, service=None, *, python=sys.executable, **settings):
        self.python = python
        self.folder = Path(folder)
        self.service = service
        self.settings = settings
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / f"{service or 'all'}-{self.port}.log"
        self.http = httpx.Client(base_url=self.url, timeout=300, trust_env=False)
        self.client = Client(self.url, settings.get("api_key"))

    def spawn(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [self.python, "-m", "talkpoint", "serve", *filter(None, [self.service])]
        command += ["--port", str(self.port), "--data-dir", str(self.folder / "data")]
        with self.log.open("ab") as log:
            env = environment(**self.settings)
            self.process = subprocess.Popen(command, env=env, stdout=log, stderr=log)
        return self

    def wait(self, probe="/readyz"):
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                if self.http.get(probe).is_success:
                    return self
            except httpx.TransportError:
                pass
            time.sleep(0.1)
        self.kill()
        raise AssertionError(f"The server did not get ready:\n{self.log.read_text()}")

    def start(self):
        return self.spawn().wait()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


def finish(client, job):
    """Wait for a job, and return its result."""
    job = client.wait(job)
    assert job.status == "succeeded", job.error
    return job.result


def discover_example(client, project, preset="default", **settings):
    client.put_project(project, preset)
    finish(client, client.start_import(project, EXAMPLES / "ads.csv"))
    return finish(client, client.start_discovery(project, **settings))
