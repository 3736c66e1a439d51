"""One request for a page of a project, and the filter that its address carries."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import Depends, Request, Response

from talkpoint_core.contracts.analyses import Filter
from talkpoint_orchestrator.routes.context import Name
from talkpoint_orchestrator.web.api import Api, AsVisitor
from talkpoint_orchestrator.web.rendering import render

_FILTERED = ("arguments", "audiences", "funders", "timeline", "ads")


@dataclass(frozen=True)
class Visit:
    request: Request
    api: Api
    project: dict[str, Any]
    filter: dict[str, list[str]]

    async def ask(self, analysis: str, /, *options: str, **query: Any) -> Any:
        """Put a question under the filter. The address may set the `options`."""
        given = {name: value for name in options if (value := self.request.query_params.get(name))}
        return await self.api.get(f"/analyses/{analysis}", **self.filter | query | given)

    async def contents(self) -> Any:
        """The live catalogue's arguments and those it has retired, without counts."""
        if version := self.project["catalogue_version"]:
            return await self.api.get(f"/versions/{version}")
        return {"catalogue_version": 0, "arguments": [], "retired": []}

    async def arguments(self) -> dict[str, Any]:
        return {argument["id"]: argument for argument in (await self.contents())["arguments"]}

    def link(self, page: str, /, **changes: Any) -> str:
        """The address of a page, with the filter kept if it has one. None removes a field."""
        kept = self.filter if page.partition("/")[0] in _FILTERED else {}
        query = {name: value for name, value in (kept | changes).items() if value}
        address = f"/projects/{self.project['name']}/{page}".rstrip("/")
        return f"{address}?{urlencode(query, doseq=True)}" if query else address

    def ad_link(self, ad_id: str) -> str:
        """The id is no part of the path, where a browser would resolve one such as `..`."""
        return f"/projects/{self.project['name']}/ad?id={quote(ad_id, safe='')}"

    async def show(self, template: str, /, **values: Any) -> Response:
        shared = {
            "project": self.project,
            "filter": self.filter,
            "link": self.link,
            "ad_link": self.ad_link,
            "v1": f"/v1/projects/{self.project['name']}",
        }
        return await render(self.request, template, **shared | values)

    async def show_filtered(self, template: str, /, **values: Any) -> Response:
        """Show a page that has the filter form, whose choices are the project's own values."""
        choices = {
            "facets": await self.api.get("/analyses/facets"),
            "arguments": await self.arguments(),
        }
        return await self.show(template, **choices | values)


async def _visit(name: Name, request: Request, api: AsVisitor) -> Visit:
    given = {
        field: values
        for field in Filter.model_fields
        if (values := [value for value in request.query_params.getlist(field) if value])
    }
    return Visit(request, api.within(name), await api.within(name).get(""), given)


Visiting = Annotated[Visit, Depends(_visit)]
