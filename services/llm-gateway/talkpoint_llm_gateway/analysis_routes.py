"""The routes that serve the analyses."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, create_model

from talkpoint_core.contracts import fitting as contract
from talkpoint_llm_gateway.context import Llm
from talkpoint_llm_gateway.prompting import ask

router = APIRouter(prefix="/v1")


class Mentions(BaseModel):
    entities: list[str]


@router.post("/entities")
async def name_entities(body: contract.EntityRequest, gateway: Llm) -> contract.NamedEntities:
    """The entities that one text mentions."""
    answer = await ask(gateway, body.run, "entities", Mentions, ads=[body.text])
    return contract.NamedEntities(names=answer.entities)


@router.post("/stances")
async def choose_stance(body: contract.StanceRequest, gateway: Llm) -> contract.Chosen:
    """Choose a label for a text, its argument or both, with no examples."""
    one_of: Any = Literal[tuple(body.choices)]
    schema = create_model("Stance", label=(one_of, ...))
    ads, claims = ([text] if text else [] for text in (body.text, body.argument))
    answer = await ask(
        gateway, body.run, "stance", schema, ads=ads, claims=claims, choices=body.choices
    )
    return contract.Chosen(choice=answer.model_dump()["label"])
