"""What routes are handed: the gateway, if an LLM is configured."""

from typing import Annotated

from fastapi import Depends, Request

from talkpoint_core.errors import Conflict
from talkpoint_llm_gateway.gateway import Gateway


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway | None = request.app.state.gateway
    if gateway is None:
        raise Conflict("No LLM is configured. Set TALKPOINT_LLM_MODEL on the gateway.")
    return gateway


Llm = Annotated[Gateway, Depends(_gateway)]
