"""What a command does around its calls: reach a server, and follow a job."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from talkpoint.cli import options
from talkpoint.cli.display import notes, show_import
from talkpoint.client import Client
from talkpoint.data_folder import Address, holder, holding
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
    with _local_server(options.overrides(data_dir)) as address, Client(*address) as client:
        yield client


@contextmanager
def _local_server(overrides: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The URL and key of a server on the data folder: the one that runs, or one started now."""
    with ExitStack() as stack:
        try:
            address = stack.enter_context(holding(overrides, Address()))
        except Conflict:
            if not (address := holder(Settings(**overrides))).url:
                raise
        if not address.url:
            from talkpoint.serving import own_server  # most of a command's start

            address.url = stack.enter_context(own_server(overrides, address.key))
        yield address.url, address.key


def base_version(client: Client, project: str, given: int | None) -> int:
    """The version that a change applies to: the one given, or else the live one."""
    return client.project(project).catalogue_version if given is None else given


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


def import_ads(client: Client, project: str, file: Path, **reading: str | None) -> ImportResult:
    result = ImportResult(**follow(client, client.start_import(project, file, **reading)))
    show_import(result)
    return result


def export_all(client: Client, project: str, out: Path, format: str) -> list[Path]:
    paths = [out / f"arguments.{format}", out / f"matches.{format}", out / "report.html"]
    for path in paths:
        client.export(project, path.name, path)
    return paths
