"""Builds a service's app, or all five in one. A service is imported only when it is asked for."""

import os
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI
from starlette.datastructures import MutableHeaders
from starlette.types import Receive, Scope, Send

from talkpoint_core.access import Listening
from talkpoint_core.errors import InvalidInput
from talkpoint_core.observing import IN_PROCESS
from talkpoint_core.settings import Settings

# In one process, these OpenAI-compatible routes are served on the orchestrator's port.
_SHARED_ROUTES = {"embedder": "/v1/embeddings", "llm-gateway": "/v1/chat/completions"}


def build_app(
    service: str | None, overrides: Mapping[str, Any], listening: Listening | None = None
) -> FastAPI:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when the hub's client is imported
    match service:
        case "embedder":
            from talkpoint_embedder import app as embedder
            from talkpoint_embedder.settings import EmbedderSettings

            return embedder.create_app(EmbedderSettings(**overrides))
        case "clusterer":
            from talkpoint_clusterer import app as clusterer

            return clusterer.create_app(Settings(**overrides))
        case "llm-gateway":
            from talkpoint_llm_gateway import app as gateway
            from talkpoint_llm_gateway.settings import GatewaySettings

            return gateway.create_app(GatewaySettings(**overrides))
        case "mapper":
            from talkpoint_mapper import app as mapper
            from talkpoint_mapper.settings import MapperSettings

            return mapper.create_app(MapperSettings(**overrides))
    return _orchestrator(overrides, listening or Listening(), alone=service == "orchestrator")


def _orchestrator(overrides: Mapping[str, Any], listening: Listening, *, alone: bool) -> FastAPI:
    from talkpoint_orchestrator.app import create_app
    from talkpoint_orchestrator.settings import OrchestratorSettings

    settings = OrchestratorSettings(**overrides)
    missing = [name for name, url in settings.service_urls().items() if not url]
    if alone and missing:
        names = ", ".join(f"TALKPOINT_{name.upper().replace('-', '_')}_URL" for name in missing)
        raise InvalidInput(f"Set {names}, or run every service with plain 'talkpoint serve'.")
    local = {name: build_app(name, overrides) for name in missing}
    app = create_app(settings, local, listening)
    for name in local.keys() & _SHARED_ROUTES.keys():
        app.add_route(_SHARED_ROUTES[name], _Forward(local[name], settings), methods=["POST"])  # type: ignore[arg-type]
    return app


class _Forward:
    """Hands a request that the orchestrator let in to a service in the same process."""

    def __init__(self, app: FastAPI, settings: Settings) -> None:
        self._app = app
        self._token = settings.service_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = MutableHeaders(scope=scope)
        del headers["origin"]
        headers["host"] = "localhost"
        if self._token:
            headers["authorization"] = f"Bearer {self._token.get_secret_value()}"
        await self._app({**scope, "client": IN_PROCESS}, receive, send)
