"""The client's calls for projects, ads, arguments and jobs."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import httpx
import orjson

from talkpoint_core.contracts import api
from talkpoint_core.contracts.gateway import Budget
from talkpoint_core.errors import TalkpointError, Unavailable, from_problem
from talkpoint_core.presets import PresetName

Record = Mapping[str, Any]

POLL_SECONDS, LONGEST_POLL_SECONDS = 0.05, 0.3
BUSY_RETRIES = 30


class CoreCalls:
    def __init__(self, url: str = "http://127.0.0.1:8000", api_key: str | None = None) -> None:
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/v1",
            headers={"Authorization": f"Bearer {api_key}"} if api_key else None,
            timeout=httpx.Timeout(None, connect=5),
            trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost", "::1"),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def put_project(self, project: str, preset: PresetName | None = None) -> api.ProjectInfo:
        return api.ProjectInfo(**self.call("PUT", project_path(project), {"preset": preset}))

    def project(self, project: str) -> api.ProjectInfo:
        return api.ProjectInfo(**self.call("GET", project_path(project)))

    def projects(self) -> list[api.ProjectInfo]:
        return api.ProjectList(**self.call("GET", "/projects")).projects

    def add_ads(self, project: str, ads: Sequence[Record]) -> api.Results:
        """Store and map up to 1,000 ads."""
        results: api.Results = self.call("POST", project_path(project, "ads"), {"ads": ads})
        return results

    def map(
        self,
        project: str,
        ads: Sequence[Record],
        *,
        top_k: int | None = None,
        min_similarity: float | None = None,
    ) -> api.Results:
        """Map up to 1,000 ads without storing them."""
        body = {"ads": ads, "top_k": top_k, "min_similarity": min_similarity}
        results: api.Results = self.call("POST", project_path(project, "map"), body)
        return results

    def ad(self, project: str, ad_id: str) -> api.StoredAd:
        ad: api.StoredAd = self.call("GET", project_path(project, "ads", ad_id))
        return ad

    def ads(self, project: str) -> Iterator[api.StoredAd]:
        """Every stored ad, in the order they arrived."""
        return self._every(project, "ads")

    def add_arguments(self, project: str, arguments: Sequence[Record]) -> list[api.Argument]:
        answer = self.call("POST", project_path(project, "arguments"), {"arguments": arguments})
        return api.AddedArguments(**answer).arguments

    def arguments(self, project: str) -> api.Arguments:
        return api.Arguments(**self.call("GET", project_path(project, "arguments")))

    def start_import(self, project: str, file: Path, **options: str | None) -> api.Job:
        """The options are `text_column`, `theme_column`, `id_column`, `date_order`, `encoding`."""
        return api.Job(**self._upload(project, "imports", file, options))

    def start_discovery(self, project: str, **settings: Any) -> api.Job:
        return api.Job(**self.call("POST", project_path(project, "discoveries"), settings))

    def job(self, job_id: str) -> api.Job:
        return api.Job(**self.call("GET", f"/jobs/{job_id}"))

    def cancel(self, job_id: str) -> api.Job:
        return api.Job(**self.call("POST", f"/jobs/{job_id}/cancel"))

    def resume(self, job_id: str, budget: Budget | None = None) -> api.Job:
        body = api.Resumption(budget=budget).model_dump()
        return api.Job(**self.call("POST", f"/jobs/{job_id}/resume", body))

    def wait(self, job: api.Job, watch: Callable[[api.Job], object] | None = None) -> api.Job:
        """Return the job once it neither waits nor runs, however it ended."""
        pause = POLL_SECONDS
        while job.status in ("queued", "running"):
            time.sleep(pause)
            pause = min(1.1 * pause, LONGEST_POLL_SECONDS)
            job = self.job(job.id)
            if watch:
                watch(job)
        return job

    def export(self, project: str, name: str, target: Path) -> None:
        """Save `report.html`, or `arguments` or `matches` with `.csv`, `.jsonl` or `.parquet`."""
        path = project_path(project, "exports", name)
        with self._reaching(), self._http.stream("GET", path) as response:
            _checked(response)
            with target.open("wb") as file:
                file.writelines(response.iter_bytes(2**20))

    def call(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        """Call any route under `/v1` that takes and gives JSON. Waits while the server is busy."""
        request = self._http.build_request(
            method,
            path,
            params={name: value for name, value in query.items() if value is not None},
            content=None if body is None else orjson.dumps(body),
            headers={"Content-Type": "application/json"},
        )
        with self._reaching():
            for _ in range(BUSY_RETRIES):
                if (response := self._http.send(request)).status_code != 429:
                    break
                time.sleep(1)
        return orjson.loads(_checked(response).content or b"null")

    def _get(self, project: str, *parts: str, **query: Any) -> Any:
        return self.call("GET", project_path(project, *parts), **query)

    def _post(self, project: str, name: str, body: Record) -> Any:
        return self.call("POST", project_path(project, name), body)

    def _every(self, project: str, name: str, **query: Any) -> Iterator[Any]:
        cursor: str | None = "0"
        while cursor:
            page = self._get(project, name, cursor=cursor, limit=api.MAX_BATCH, **query)
            yield from page[name]
            cursor = page["next_cursor"]

    def _upload(self, project: str, name: str, file: Path, options: Record) -> Any:
        given = {option: value for option, value in options.items() if value is not None}
        with file.open("rb") as content, self._reaching():
            path, files = project_path(project, name), {"file": (file.name, content)}
            return _checked(self._http.post(path, data=given, files=files)).json()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            server = self._http.base_url.netloc.decode()
            raise Unavailable(f"The server at '{server}' did not answer: {error}") from error


def project_path(project: str, *parts: str) -> str:
    """Dots are escaped too, or an id of `..` would be read as a step up."""
    escaped = (quote(part, safe="").replace(".", "%2E") for part in (project, *parts))
    return "/projects/" + "/".join(escaped)


def _checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    if response.headers.get("content-type") == "application/problem+json":
        raise from_problem(orjson.loads(response.read()))
    raise TalkpointError(f"The server answered HTTP {response.status_code}. Is it talkpoint?")
