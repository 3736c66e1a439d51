"""The routes that serve the living catalogue."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import orjson
from fastapi import APIRouter, Request
from pydantic import BaseModel, create_model

from talkpoint_core.contracts.gateway import Usage
from talkpoint_core.contracts.learning import Judged, JudgeRequest, Price, Questions
from talkpoint_llm_gateway.context import Llm
from talkpoint_llm_gateway.prompting import ask, render
from talkpoint_llm_gateway.settings import GatewaySettings
from talkpoint_llm_gateway.tokens import estimate_tokens

# The length that each prompt asks for, with its JSON.
ANSWER_TOKENS = {"summary": 70, "talking_point": 35, "comparison": 10, "theme": 12}

router = APIRouter(prefix="/v1")


@router.post("/judgements")
async def judge(body: JudgeRequest, gateway: Llm) -> Judged:
    """Say of each claim whether the ad pushes it."""
    schema = _verdicts(len(body.claims))
    answer = await ask(gateway, body.run, "judgement", schema, ads=[body.ad], claims=body.claims)
    return Judged(pushes=list(answer.model_dump().values()))


@router.post("/prices")
def price(body: Questions, request: Request) -> Price:
    """What these questions would cost. None of them is asked."""
    gateway = request.app.state.gateway
    settings: GatewaySettings = gateway.settings if gateway else GatewaySettings()
    calls = list(_calls(body))
    prompts = (render(name, settings.llm_prompt_tokens, quotes) for name, quotes in calls)
    sent = sum(estimate_tokens(orjson.dumps(messages)) for messages in prompts)

    def usage(received: int) -> Usage:
        usd = settings.cost(sent, received)
        return Usage(calls=len(calls), prompt_tokens=sent, completion_tokens=received, usd=usd)

    return Price(
        expected=usage(sum(ANSWER_TOKENS[name] for name, _ in calls)),
        at_output_limit=usage(len(calls) * settings.output_tokens),
    )


@cache
def _verdicts(claims: int) -> type[BaseModel]:
    fields: dict[str, Any] = {f"claim_{number}": bool for number in range(1, claims + 1)}
    return create_model("Verdicts", **fields)


def _calls(questions: Questions) -> Iterator[tuple[str, dict[str, list[str]]]]:
    for write in questions.writes:
        quotes = {"theme": [write.theme] if write.theme else [], "ads": write.exemplars}
        if write.summarise:
            yield "summary", quotes
            quotes = quotes | {"ads": [], "summaries": ["abc" * ANSWER_TOKENS["summary"]]}
        yield "talking_point", {"summaries": [], "outsiders": write.outsiders} | quotes
    for pair in questions.comparisons:
        yield "comparison", {"claims": [pair.first, pair.second]}
    for group in questions.names:
        yield "theme", {"claims": group.arguments}
