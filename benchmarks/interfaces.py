"""Each feature through each interface, on a small and a large file, against one running server.

The small file is AdDownloader's export. The large one repeats its rows under new ids, with other
real texts. Vectors are cached beforehand, so that no interface pays for the model on behalf of all.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from benchmarks.harness import print_table
from benchmarks.speed.load import ads, timed
from openpyxl import load_workbook
from playwright.sync_api import Page
from tests.support.browser import chromium
from tests.support.servers import Server, finish, run_cli
from training.datasets import data_folder

SMALL = data_folder() / "exports" / "addownloader.xlsx"
LARGE_ADS, LARGE_TEXTS = 100_000, 2000
INTERFACES = ["HTTP", "Client", "CLI", "Browser"]
TEXT = "Our schools need more funding."
EXPORTS = ["arguments.csv", "matches.csv", "report.html"]

Ways = list[Callable[[], object] | None]


@dataclass
class User:
    """One project, through every interface."""

    server: Server
    page: Page
    file: Path
    project: str

    def http(self, method: str, path: str, **request: Any) -> Any:
        url = f"/v1/projects/{self.project}/{path}".rstrip("/")
        response = self.server.http.request(method, url, **request).raise_for_status()
        if response.status_code == 202:
            job = f"/v1/jobs/{response.json()['id']}"
            while (status := self.server.http.get(job).json()["status"]) != "succeeded":
                assert status in ("queued", "running"), status
                time.sleep(0.1)

    def cli(self, *words: object) -> None:
        done = run_cli(*words, "--project", self.project, "--url", self.server.url)
        assert done.returncode == 0, done.stderr

    def visit(self, path: str) -> None:
        response = self.page.goto(f"{self.server.url}/projects/{self.project}/{path}")
        assert response and response.ok

    def discover(self, interface: str) -> None:
        """From the file to the findings, in a new project."""
        client, project = self.server.client, self.project
        if interface == "HTTP":
            self.http("PUT", "")
            with self.file.open("rb") as content:
                self.http("POST", "imports", files={"file": content})
            self.http("POST", "discoveries")
            self.http("GET", "exports/report.html")
        elif interface == "Client":
            client.put_project(project)
            finish(client, client.start_import(project, self.file))
            finish(client, client.start_discovery(project))
            client.export(project, "report.html", self.server.folder / "report.html")
        elif interface == "CLI":
            self.cli("discover", self.file, "--out", self.server.folder / "out")
        else:
            self.page.goto(self.server.url)
            self.page.get_by_label("File of ads").set_input_files(self.file)
            self.page.get_by_label("Project name").fill(project)
            self.page.get_by_role("button", name="Upload").click()
            self.page.get_by_role("link", name="See the findings").click()
            self.page.wait_for_selector(".lede")

    def features(self) -> Iterator[tuple[str, Ways]]:
        client, project, folder = self.server.client, self.project, self.server.folder
        get, post = partial(self.http, "GET"), partial(self.http, "POST")
        one = [{"id": "a", "text": TEXT}]
        pl.DataFrame(one).write_csv(folder / "one.csv")

        def paste() -> None:
            self.visit("map")
            self.page.get_by_label("Text of the ad").fill(TEXT)
            with self.page.expect_navigation():
                self.page.get_by_role("button", name="Match").click()

        def reading(route: str, call: Callable[..., object], command: str, page: str) -> Ways:
            return [
                lambda: get(route),
                lambda: call(project),
                lambda: self.cli(*command.split()),
                lambda: self.visit(page),
            ]

        mapping: Ways = [
            lambda: post("map", json={"ads": one}),
            lambda: client.map(project, one),
            lambda: self.cli("map", folder / "one.csv"),
            paste,
        ]
        yield "Map one ad", mapping
        yield (
            "List arguments",
            reading("arguments", client.arguments, "catalogue show", "catalogue"),
        )
        for name, page in {"accounting": "arguments", "audiences": "", "timeline": ""}.items():
            ways = reading(
                f"analyses/{name}", getattr(client, name), f"analyse {name}", page or name
            )
            yield name.capitalize(), ways
        client.draw_sample(project)
        yield "Measured error", reading("evaluation", client.evaluation, "evaluate", "accuracy")
        exporting: Ways = [
            lambda: [get(f"exports/{name}") for name in EXPORTS],
            lambda: [client.export(project, name, folder / name) for name in EXPORTS],
            lambda: self.cli("export", "--out", folder / "out"),
            None,  # a link to the HTTP route
        ]
        yield "Export tables and report", exporting

        def add(text: str) -> dict[str, Any]:
            version = client.project(project).catalogue_version
            return {"edits": [{"op": "add", "text": text}], "base_version": version}

        adding: Ways = [
            lambda: post("edits", json=add("Parks need more trees.")),
            lambda: client.edit(project, **add("Buses should run at night.")),
            lambda: self.cli("catalogue", "add", "Libraries need longer hours."),
            None,
        ]
        yield "Add an argument and remap", adding


def large_file(path: Path) -> Path:
    header, *rows = load_workbook(SMALL, read_only=True).active.values
    cells = [[None if cell is None else str(cell) for cell in row] for row in rows]
    small = pl.DataFrame(cells, dict.fromkeys(map(str, header), pl.String), orient="row")
    texts = ads()[-LARGE_TEXTS:]
    small[[n % len(small) for n in range(LARGE_ADS)]].with_columns(
        id=pl.int_range(LARGE_ADS).shuffle(0),
        ad_creative_bodies=pl.Series([repr([texts[n % LARGE_TEXTS]]) for n in range(LARGE_ADS)]),
    ).write_csv(path)
    return path


def measure(server: Server, page: Page, file: Path) -> dict[str, list[str]]:
    def shown(work: Callable[[], object] | None) -> str:
        return f"{timed(work):.2f}" if work else ""

    cold = User(server, page, file, f"{file.stem}-cold")
    seconds = {
        "File to findings, with the model": [shown(partial(cold.discover, "HTTP")), *[""] * 3]
    }
    users = [User(server, page, file, f"{file.stem}-{name.lower()}") for name in INTERFACES]
    seconds["File to findings"] = [
        shown(partial(user.discover, name)) for user, name in zip(users, INTERFACES, strict=True)
    ]
    return seconds | {name: list(map(shown, ways)) for name, ways in users[-1].features()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(600_000)
        files = SMALL, large_file(Path(folder, "large.csv"))
        small, large = (measure(server, page, file) for file in files)
    cells = {name: zip(small[name], large[name], strict=True) for name in small}
    rows = ([name, *(a and f"{a} / {b}" for a, b in pairs)] for name, pairs in cells.items())
    print_table(["Seconds, small / large", *INTERFACES], rows)


if __name__ == "__main__":
    main()
