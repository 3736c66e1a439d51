"""Log lines: one JSON object each, with the request's id and without any exception's message."""

import logging
import os
import queue
import threading
import time
import traceback
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, Literal

import orjson

from talkpoint_core.errors import TalkpointError

Level = Literal["debug", "info", "warning", "error"]
Format = Literal["json", "text"]

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

WAITING_LINES = 10_000
FLUSH_SECONDS = 1


def configure(service: str, level: Level, format: Format) -> None:
    """Libraries log warnings only: below that, their HTTP clients log whole URLs."""
    handler = _Stderr()
    handler.setFormatter(_Formatter(service, format))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("dbos").handlers = [logging.NullHandler()]  # or it adds one of its own
    for package in ("core", "orchestrator", "embedder", "clusterer", "llm_gateway", "mapper"):
        logging.getLogger(f"talkpoint_{package}").setLevel(level.upper())


class _Formatter(logging.Formatter):
    def __init__(self, service: str, format: Format) -> None:
        super().__init__()
        self._service = service
        self._format = format

    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, Any] = getattr(record, "fields", {})
        message = record.getMessage()
        if record.exc_info and record.exc_info[1]:
            fields = fields | {"error": _describe(record.exc_info[1])}
        if self._format == "text":
            details = (f"{name}={value}" for name, value in fields.items())
            return " ".join([f"{record.levelname.capitalize()}:", message, *details])
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "service": self._service,
            "request_id": request_id.get(),
            "message": message.encode(errors="replace").decode(),
        }
        return orjson.dumps(line | fields).decode()


def _describe(error: BaseException) -> str:
    """The type and the stack. A library's message can quote an ad or a password; ours do not."""
    name = type(error).__qualname__
    head = f"{name}: {error}" if isinstance(error, TalkpointError) else name
    inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    stack = "".join(traceback.format_tb(error.__traceback__))
    return f"{head}\n{stack}" + (f"Caused by {_describe(inner)}" if inner else "")


class _Stderr(logging.Handler):
    """Writes from a thread, and drops lines if nobody reads them, so no request waits on a log."""

    def __init__(self) -> None:
        super().__init__()
        self._lines = queue.Queue[str](WAITING_LINES)
        threading.Thread(target=self._write, name="log", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(self.format(record))

    def flush(self) -> None:
        deadline = time.monotonic() + FLUSH_SECONDS
        while self._lines.unfinished_tasks and time.monotonic() < deadline:
            time.sleep(0.005)

    def _write(self) -> None:
        while True:
            line = self._lines.get()
            with suppress(OSError):
                os.write(2, f"{line}\n".encode(errors="replace"))
            self._lines.task_done()
