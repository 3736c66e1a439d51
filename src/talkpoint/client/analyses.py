"""The client's calls for the analyses.

Keywords are the fields of the queries in `talkpoint_core.contracts.analyses`, and of the settings
in `talkpoint_core.contracts.studies`. A field that takes a list takes one value too.
"""

from collections.abc import Iterator
from datetime import date
from typing import Any

from talkpoint.client.core import CoreCalls, project_path
from talkpoint_core.contracts import analyses, api, studies


class AnalysesCalls(CoreCalls):
    def accounting(self, project: str, **query: Any) -> analyses.Accounting:
        return analyses.Accounting(**self._ask(project, "accounting", query))

    def audiences(self, project: str, **query: Any) -> analyses.Audiences:
        return analyses.Audiences(**self._ask(project, "audiences", query))

    def event(self, project: str, date: date | str, **query: Any) -> analyses.Event:
        return analyses.Event(**self._ask(project, "events", query | {"date": date}))

    def timeline(self, project: str, **query: Any) -> analyses.Timeline:
        return analyses.Timeline(**self._ask(project, "timeline", query))

    def facets(self, project: str) -> analyses.Facets:
        return analyses.Facets(**self._ask(project, "facets", {}))

    def find_ads(self, project: str, **query: Any) -> Iterator[analyses.ListedAd]:
        """Every ad that the filter chooses, with its matches. `limit` is the size of a page."""
        while True:
            page = self._ask(project, "ads", query)
            yield from page["ads"]
            if not page["next_cursor"]:
                return
            query["cursor"] = page["next_cursor"]

    def start_cohesion(self, project: str, column: str, **settings: Any) -> api.Job:
        return self._start(project, "cohesion", settings | {"column": column})

    def start_stance(self, project: str, column: str, **settings: Any) -> api.Job:
        return self._start(project, "stance", settings | {"column": column})

    def start_ad_map(self, project: str, **settings: Any) -> api.Job:
        return self._start(project, "map", settings)

    def start_entities(self, project: str, **settings: Any) -> api.Job:
        return self._start(project, "entities", settings)

    def cohesion(self, project: str) -> studies.Cohesion:
        """The latest result, as with `stance`, `ad_map` and `entities`."""
        return studies.Cohesion(**self._ask(project, "cohesion", {}))

    def stance(self, project: str) -> studies.Stance:
        return studies.Stance(**self._ask(project, "stance", {}))

    def ad_map(self, project: str) -> studies.AdMap:
        return studies.AdMap(**self._ask(project, "map", {}))

    def entities(self, project: str) -> studies.Entities:
        return studies.Entities(**self._ask(project, "entities", {}))

    def stop_labelling(self, project: str, column: str) -> None:
        self.call("DELETE", project_path(project, "analyses", "stance"), column=column)

    def _ask(self, project: str, name: str, query: dict[str, Any]) -> Any:
        return self.call("GET", project_path(project, "analyses", name), **query)

    def _start(self, project: str, name: str, settings: dict[str, Any]) -> api.Job:
        given = {key: value for key, value in settings.items() if value is not None}
        if isinstance(filter := given.get("filter"), analyses.Filter):
            given["filter"] = filter.model_dump()
        return api.Job(**self.call("POST", project_path(project, "analyses", name), given))
