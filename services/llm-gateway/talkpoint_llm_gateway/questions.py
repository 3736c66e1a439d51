"""The questions that talkpoint puts to an LLM, and the answers that it accepts."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel

from talkpoint_core.contracts.gateway import CompareRequest, NameRequest, WriteRequest, Written
from talkpoint_llm_gateway.gateway import Gateway
from talkpoint_llm_gateway.prompting import ask


def _characters(fewest: int, most: int) -> AfterValidator:
    """Checked here, not in the schema: a server that enforces a length cuts the sentence off."""

    def check(text: str) -> str:
        text = " ".join(text.replace("\0", "").split())
        if not fewest <= len(text) <= most:
            raise ValueError(f"expected {fewest} to {most} characters")
        return text

    return AfterValidator(check)


# A small model reads a field's name as the start of its sentence. These names get it to write a
# claim, where `summary` and `talking_point` get a title.
class Summary(BaseModel):
    their_shared_claim_is_that: Annotated[str, _characters(10, 3000)]


class TalkingPoint(BaseModel):
    they_claim_that: Annotated[str, _characters(10, 500)]


class Comparison(BaseModel):
    same_claim: bool


class ThemeName(BaseModel):
    theme: Annotated[str, _characters(2, 80)]


async def write_argument(gateway: Gateway, request: WriteRequest) -> Written:
    """Write a cluster's talking point: from a summary of its exemplars, or straight from them."""
    run, theme = request.run, [request.theme] if request.theme else []
    ads, summaries = request.exemplars, []
    if request.summarise:
        answer = await ask(gateway, run, "summary", Summary, theme=theme, ads=ads)
        ads, summaries = [], [_capitalised(answer.their_shared_claim_is_that)]
    point = await ask(
        gateway,
        run,
        "talking_point",
        TalkingPoint,
        theme=theme,
        ads=ads,
        summaries=summaries,
        outsiders=request.outsiders,
    )
    return Written(
        text=_capitalised(point.they_claim_that), summary=summaries[0] if summaries else None
    )


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


async def compare_arguments(gateway: Gateway, request: CompareRequest) -> bool:
    claims = [request.first, request.second]
    return (await ask(gateway, request.run, "comparison", Comparison, claims=claims)).same_claim


async def name_theme(gateway: Gateway, request: NameRequest) -> str:
    return (await ask(gateway, request.run, "theme", ThemeName, claims=request.arguments)).theme
