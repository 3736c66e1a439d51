"""Asks the LLM a question from `prompts/`, and checks the answer against its schema."""

import json
from typing import Any, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel, ValidationError

from talkpoint_core.contracts.gateway import Run
from talkpoint_core.errors import BadAnswer
from talkpoint_llm_gateway.completion import Completion
from talkpoint_llm_gateway.gateway import Gateway
from talkpoint_llm_gateway.tokens import estimate_tokens, fit

Answer = TypeVar("Answer", bound=BaseModel)

ATTEMPTS = 2

_prompts = Environment(
    loader=PackageLoader("talkpoint_llm_gateway", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_prompts.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)


def render(prompt: str, tokens: int, quotes: dict[str, list[str]]) -> list[dict[str, str]]:
    """Return the prompt's messages, with the quotes shortened so that all fits in `tokens`."""

    def messages(texts: list[str]) -> list[dict[str, str]]:
        remaining = iter(texts)
        values = {name: [next(remaining) for _ in group] for name, group in quotes.items()}
        user = _prompts.get_template(f"{prompt}.jinja").render(values)
        system = _prompts.get_template("system.jinja").render()
        return [{"role": "system", "content": system}, {"role": "user", "content": user}]

    # Printable characters only, and no angle brackets: local servers read <|im_end|> as a token.
    texts = [_plain(text) for group in quotes.values() for text in group]
    frame = estimate_tokens(json.dumps(messages([""] * len(texts))).encode())
    return messages(fit(texts, tokens - frame))


async def ask(
    gateway: Gateway, run: Run, prompt: str, schema: type[Answer], **quotes: list[str]
) -> Answer:
    """Ask once more, with another seed, if the answer is malformed."""
    messages = render(prompt, gateway.settings.llm_prompt_tokens, quotes)
    for seed in range(ATTEMPTS):
        request = _request(gateway, messages, schema) | {"seed": seed}
        body = await gateway.complete(request, run, lambda one: bool(_parse(one, schema)))
        completion = Completion.from_body(body)
        if completion.fault:
            raise BadAnswer(completion.fault)
        if answer := _parse(completion, schema):
            return answer
    raise BadAnswer(f"The LLM's answer broke the schema, {ATTEMPTS} times in a row.")


def _plain(text: str) -> str:
    words = "".join(c if c.isprintable() else " " for c in text).split()
    return " ".join(words).translate(str.maketrans('<>"\\', "‹›'/"))


def _parse(completion: Completion, schema: type[Answer]) -> Answer | None:
    content = completion.content.strip().removeprefix("```json").strip("`")
    try:
        return schema.model_validate_json(content)
    except ValidationError:
        return None


def _request(
    gateway: Gateway, messages: list[dict[str, str]], schema: type[BaseModel]
) -> dict[str, Any]:
    settings = gateway.settings
    shape = schema.model_json_schema() | {"additionalProperties": False}
    request = {
        "model": settings.llm_model,
        "messages": messages,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": schema.__name__, "strict": True, "schema": shape},
        },
        settings.token_field: settings.output_tokens,
        "temperature": settings.llm_temperature,
        "reasoning_effort": settings.llm_reasoning_effort,
        "store": False if settings.is_openai else None,
    }
    return {field: value for field, value in request.items() if value is not None}
