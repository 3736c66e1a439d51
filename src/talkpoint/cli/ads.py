"""`talkpoint map`, `talkpoint import` and `talkpoint pull`."""

import hashlib
import logging
import os
from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from talkpoint.cli import options
from talkpoint_core.errors import InvalidInput

commands = Typer()

Day = Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="A day of delivery.")]


@commands.command("map")
def map_ads(
    file: options.File,
    project: options.Project,
    out: Annotated[Path | None, Option(file_okay=False, help="A folder for every match.")] = None,
    text_column: options.TextColumn = None,
    theme_column: options.ThemeColumn = None,
    id_column: options.IdColumn = None,
    date_order: options.DateOrder = None,
    encoding: options.Encoding = None,
    format: options.Format = "csv",
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Map a file's ads to a project's arguments, without storing them."""
    from talkpoint.cli import display, session
    from talkpoint.file_mapping import map_file
    from talkpoint_ingest import ReadOptions, open_ads
    from talkpoint_insights.tables import MatchTable

    reading = ReadOptions(text_column, theme_column, id_column, date_order, encoding)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    statuses: Counter[str] = Counter()
    first: list[Any] = []
    with (
        open_ads(file, file.name, reading) as ads,
        session.connect(data_dir, url) as client,
        closing(MatchTable()) as table,
    ):
        with session.progress_bars() as bars:
            bar = bars.add_task("mapping", total=1)
            for batch, results in map_file(client, project, ads):
                table.add(batch, results)
                statuses.update(result["status"] for result in results)
                first += results[: display.SHOWN - len(first)]
                bars.update(bar, completed=ads.progress)
            bars.update(bar, completed=1)
        display.show_columns(ads.columns)
        display.warn(ads.warnings)
        display.show_results(first, statuses)
        if out:
            table.write(path := out / f"matches.{format}", format)
            display.say(f"Wrote {path}")


@commands.command("import")
def import_ads(
    file: options.File,
    project: options.Project,
    preset: options.Preset = None,
    text_column: options.TextColumn = None,
    theme_column: options.ThemeColumn = None,
    id_column: options.IdColumn = None,
    date_order: options.DateOrder = None,
    encoding: options.Encoding = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Store a file's ads in a project, and map them if it has a catalogue."""
    from talkpoint.cli import session
    from talkpoint_ingest import ReadOptions

    reading = ReadOptions(text_column, theme_column, id_column, date_order, encoding)
    with session.connect(data_dir, url) as client:
        client.put_project(project, preset)
        session.import_ads(client, project, file, **vars(reading))


@commands.command()
def pull(
    project: options.Project,
    search_terms: Annotated[str | None, Option(help="Words that the ads contain.")] = None,
    page_ids: Annotated[str, Option(help="Page ids, with commas between.")] = "",
    country: Annotated[str, Option(help="Where the ads ran: codes, with commas between.")] = "US",
    since: Day = None,
    until: Day = None,
    every: Annotated[float | None, Option(help="Repeat at this interval, in seconds.")] = None,
    preset: options.Preset = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Fetch ads from Meta's Ad Library, with the access token in TALKPOINT_META_TOKEN."""
    from talkpoint import pull as pulling
    from talkpoint.cli import display, session
    from talkpoint_core.settings import Settings
    from talkpoint_ingest.ad_library import BASE_URL, AdQuery

    if not (token := os.environ.get("TALKPOINT_META_TOKEN")):
        raise InvalidInput("Set TALKPOINT_META_TOKEN to an Ad Library access token.")
    query = AdQuery(
        countries=tuple(country.upper().replace(",", " ").split()),
        search_terms=search_terms,
        page_ids=tuple(page_ids.replace(",", " ").split()),
        since=since.date() if since else None,
        until=until.date() if until else None,
    )
    folder = Settings(**options.overrides(data_dir)).folder("pulls")
    state = folder / f"{hashlib.sha256(f'{url} {project}'.encode()).hexdigest()[:16]}.json"
    base_url = os.environ.get("TALKPOINT_META_URL") or BASE_URL
    logging.basicConfig(format="%(message)s")
    pulling.logger.setLevel(logging.INFO)
    with session.connect(data_dir, url) as client:
        if not client.put_project(project, preset).ads:
            state.unlink(missing_ok=True)  # it may be that of a deleted project of this name

        def send(records: list[dict[str, Any]]) -> None:
            results = client.add_ads(project, records)["results"]
            rejected = (one for one in results if one["status"] == "rejected")
            display.warn(f"Ad {one['id']} was rejected: {one['reason']}" for one in rejected)

        count = pulling.pull(query, token, send, state, every, base_url=base_url)
    display.say(f"Pulled {count:,} ads into '{project}'.")
