"""Runs a server: in the foreground, or in a thread for the length of one command."""

import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from types import FrameType
from typing import Any

import uvicorn
from pydantic import SecretStr

from talkpoint.data_folder import Address, holding
from talkpoint.wiring import build_app
from talkpoint_core import logs
from talkpoint_core.access import Listening, is_loopback
from talkpoint_core.errors import Conflict, InvalidInput, Unavailable
from talkpoint_core.settings import Settings

DRAIN_SECONDS = 20
EXIT_SECONDS = DRAIN_SECONDS + 5
# A thread that computes holds Python's lock this long while a request waits, and one ad needs the
# lock over a hundred times. The default is 5 ms. Chosen with `make bench ARGS=mapping`.
SWITCH_SECONDS = 0.00005
GC_THRESHOLDS = 50_000, 20, 20


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Exit in time even without the database, which DBOS's threads would wait for."""
        deadline = threading.Timer(EXIT_SECONDS, os._exit, [1])
        deadline.daemon = True
        deadline.start()
        super().handle_exit(sig, frame)


def serve(service: str | None, host: str, port: int, overrides: Mapping[str, Any]) -> None:
    settings = Settings(**overrides)
    logs.configure(service or "orchestrator", settings.log_level, settings.log_format)
    public, exposed = service in (None, "orchestrator"), not is_loopback(host)
    if exposed and not public and not settings.service_token:
        raise InvalidInput(f"Others can reach {host}, so set TALKPOINT_SERVICE_TOKEN to a secret.")
    if exposed and public and not settings.api_key and not _has_stored_keys(overrides):
        raise InvalidInput(
            f"Others can reach {host}, so set TALKPOINT_API_KEY to a long random secret, "
            "or make a key first with 'talkpoint keys create --role admin'."
        )
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        address = Address(url=_url(listener))
        if public:
            stack.enter_context(holding(overrides, address))
        server = _server(service, overrides, Listening(exposed, SecretStr(address.key)))
        print(f"talkpoint {service or 'serves'} at {address.url}", file=sys.stderr, flush=True)
        # uvicorn raises the signal again once it has drained. Exiting on it unwinds this block.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        server.run([listener])


@contextmanager
def own_server(overrides: Mapping[str, Any], key: str) -> Iterator[str]:
    """Run all five services for the length of one command, and give their URL."""
    logs.configure("orchestrator", "warning", "text")
    with _listen("127.0.0.1", 0) as listener:
        server = _server(None, {**overrides, "api_key": SecretStr(key)}, Listening())
        with _in_thread(server, listener):
            yield _url(listener)


def _has_stored_keys(overrides: Mapping[str, Any]) -> bool:
    from talkpoint_orchestrator.settings import OrchestratorSettings
    from talkpoint_orchestrator.store import keys
    from talkpoint_orchestrator.store.database import Database

    with closing(Database.open(OrchestratorSettings(**overrides).sql_url("talkpoint"))) as db:
        return bool(db.transact(keys.by_digest, write=False))


@contextmanager
def _in_thread(server: uvicorn.Server, listener: socket.socket) -> Iterator[None]:
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise Unavailable("talkpoint could not start. The cause is above.")
            time.sleep(0.01)
        yield
    finally:
        server.should_exit = True
        thread.join()


def _server(
    service: str | None, overrides: Mapping[str, Any], listening: Listening
) -> uvicorn.Server:
    sys.setswitchinterval(SWITCH_SECONDS)
    config = uvicorn.Config(
        build_app(service, overrides, listening),
        lifespan="on",
        log_config=None,
        server_header=False,
        access_log=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    # A full collection walks every object of torch and scikit-learn, while requests wait.
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
    return _Server(config)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Conflict(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
