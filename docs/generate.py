"""Writes the reference pages from the code: `make docs`. With --check, fails if one is stale."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from talkpoint.wiring import build_app
from talkpoint_core.settings import Settings
from talkpoint_embedder.settings import EmbedderSettings
from talkpoint_llm_gateway.settings import GatewaySettings
from talkpoint_mapper.settings import MapperSettings
from talkpoint_orchestrator.review.settings import WatchSettings
from talkpoint_orchestrator.settings import OrchestratorSettings

Schema = dict[str, Any]

GENERATED = "`make docs` writes this page from the code."


def settings_page() -> Iterator[str]:
    yield f"# Settings\n\nEach setting is an environment variable. {GENERATED}"
    for title, settings in {
        "Every service": Settings,
        "Orchestrator": OrchestratorSettings,
        "Watching and webhooks": WatchSettings,
        "Embedder": EmbedderSettings,
        "LLM gateway": GatewaySettings,
        "Mapper": MapperSettings,
    }.items():
        yield f"\n## {title}\n\n| Variable | Default | Meaning |\n|---|---|---|"
        for name, field in settings.model_fields.items():
            if settings is Settings or name not in Settings.model_fields:
                yield f"| `TALKPOINT_{name.upper()}` | {_default(field)} | {field.description} |"


def _default(field: FieldInfo) -> str:
    return "" if field.default_factory or field.default in (None, []) else f"`{field.default}`"


def routes_page() -> Iterator[str]:
    yield "# HTTP reference\n"
    yield f"{GENERATED} A running service shows every schema at `/docs`."
    yield "[The HTTP guide](http.md) has the shared rules. `?` marks an optional field."
    for service in (None, "embedder", "llm-gateway", "mapper", "clusterer"):
        spec = build_app(service, {}).openapi()
        yield f"\n## {service or 'orchestrator'}\n\n| Route | What it does | Takes |\n|---|---|---|"
        for path, methods in spec["paths"].items():
            for method, route in methods.items():
                if path.startswith("/v1"):
                    meaning = " ".join(route["description"].split())
                    takes = ", ".join(_inputs(route, spec["components"]["schemas"]))
                    yield f"| `{method.upper()} {path}` | {meaning} | {takes} |"


def _inputs(route: Schema, schemas: Schema) -> Iterator[str]:
    for parameter in route.get("parameters", []):
        if parameter["in"] == "query":
            yield f"`{parameter['name']}`{'' if parameter['required'] else '?'}"
    for content in route.get("requestBody", {}).get("content", {}).values():
        schema = content["schema"].get("anyOf", [content["schema"]])[0]
        body = schemas.get(schema.get("$ref", "").rpartition("/")[2], {})
        for name in body.get("properties", {}):
            yield f"`{name}`{'' if name in body.get('required', []) else '?'}"


def main() -> None:
    for name, lines in {"settings.md": settings_page(), "reference.md": routes_page()}.items():
        path, text = Path(__file__).with_name(name), "\n".join(lines) + "\n"
        if "--check" not in sys.argv:
            path.write_text(text, "utf-8")
        elif path.read_text("utf-8") != text:
            sys.exit(f"docs/{name} is stale. Run 'make docs'.")


if __name__ == "__main__":
    main()
