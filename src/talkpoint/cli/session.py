"""What a command does around its calls: reach a server, and follow a job."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from talkpoint.cli.display import notes, show_import
from talkpoint.client import Client
from talkpoint_core.contracts.api import Job
from talkpoint_core.contracts.outcomes import ImportResult
from talkpoint_core.errors import Conflict, InvalidInput, TalkpointError
from talkpoint_core.settings import Settings


@contextmanager
def connect(data_dir: Path | None, url: str | None) -> Iterator[Client]:
    """A client of the server at `url`, or else of one on the data folder."""
    if data_dir and url:
        raise InvalidInput("Give --data-dir or --url, not both.")
    if url:
        key = Settings().api_key
        with Client(url, key.get_secret_value() if key else None) as client:
            yield client
        return
    from talkpoint.serving import local_server

    with (
        local_server({"data_dir": data_dir} if data_dir else {}) as (local_url, key),
        Client(local_url, key.get_secret_value() if key else None) as client,
    ):
        yield client


def progress_bars() -> Progress:
    label = TextColumn("{task.description:<32}", markup=False)
    return Progress(label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), console=notes)


def follow(client: Client, job: Job) -> dict[str, Any]:
    """Show the job's progress, and return its result. Ctrl-C cancels it."""
    with progress_bars() as bars:
        bar = bars.add_task(job.kind, total=1)

        def show(job: Job) -> None:
            bars.update(bar, completed=job.progress, description=f"{job.kind}: {job.stage}")

        try:
            job = client.wait(job, show)
        except KeyboardInterrupt:
            with suppress(Conflict):
                client.cancel(job.id)
            raise
    if job.status == "paused":
        raise TalkpointError(f"{job.error}\nTo go on: talkpoint resume {job.id}")
    if job.result is None:
        raise TalkpointError(job.error or f"The {job.kind} was {job.status}.")
    return job.result


def import_ads(client: Client, project: str, file: Path, **options: str | None) -> ImportResult:
    result = ImportResult(**follow(client, client.start_import(project, file, **options)))
    show_import(result)
    return result


def export_all(client: Client, project: str, out: Path, format: str) -> list[Path]:
    paths = [out / f"arguments.{format}", out / f"matches.{format}", out / "report.html"]
    for path in paths:
        client.export(project, path.name, path)
    return paths
