"""`talkpoint discover` and `talkpoint export`."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from talkpoint.cli import options

commands = Typer()

PRESETS_OWN = "[default: the preset's]"


@commands.command()
def discover(
    file: options.File,
    out: options.Out,
    project: Annotated[str | None, Option(help="[default: one for this file alone]")] = None,
    preset: options.Preset = None,
    text_column: options.TextColumn = None,
    theme_column: options.ThemeColumn = None,
    id_column: options.IdColumn = None,
    date_order: options.DateOrder = None,
    encoding: options.Encoding = None,
    rounds: Annotated[int | None, Option(min=1, max=20, help=PRESETS_OWN)] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, help=f"The least cosine of a match. {PRESETS_OWN}")
    ] = None,
    summarise: Annotated[
        bool | None, Option(help=f"Have the LLM summarise each cluster first. {PRESETS_OWN}")
    ] = None,
    seed: int = 0,
    budget_tokens: options.BudgetTokens = None,
    budget_usd: options.BudgetUsd = None,
    review: Annotated[bool, Option(help="Hold the result until you accept it.")] = False,
    dry_run: Annotated[
        bool, Option(help="Only estimate the LLM's calls, tokens and cost. The ads are stored.")
    ] = False,
    format: options.Format = "csv",
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Find the arguments in a file of ads, and map each ad to them."""
    from talkpoint.cli import display, review_display, session
    from talkpoint_core.contracts.outcomes import DiscoveryEstimate, DiscoveryResult

    reading = {
        "text_column": text_column,
        "theme_column": theme_column,
        "id_column": id_column,
        "date_order": date_order,
        "encoding": encoding,
    }
    project = project or _project_for(file, [preset or "default", reading])
    out.mkdir(parents=True, exist_ok=True)
    with session.connect(data_dir, url) as client:
        client.put_project(project, preset)
        display.say(f"Project: {project}")
        imported = session.import_ads(client, project, file, **reading)
        start = client.start_estimate if dry_run else client.start_discovery
        job = start(
            project,
            rounds=rounds,
            threshold=threshold,
            summarise=summarise,
            seed=seed,
            budget={"tokens": budget_tokens, "usd": budget_usd},
            review=review,
        )
        found = session.follow(client, job)
        if dry_run:
            display.show_estimate(DiscoveryEstimate(**found))
            return
        if review:
            review_display.show_held(DiscoveryResult(**found), job.id)
            return
        paths = [*session.export_all(client, project, out, format), out / "run.json"]
        run = {"project": project, "import": imported.model_dump(), "discovery": found}
        paths[-1].write_text(json.dumps(run, indent=2, ensure_ascii=False), "utf-8")
        display.show_discovery(DiscoveryResult(**found))
        display.show_arguments(client.arguments(project))
    display.say(f"Wrote {', '.join(path.name for path in paths)} to {out}")
    again = options.repeated(project, data_dir, url)
    display.say(f"Before you publish a count, measure its error: talkpoint sample {again}")


@commands.command()
def export(
    project: options.Project,
    out: options.Out,
    format: options.Format = "csv",
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Write a project's arguments, matches and report."""
    from talkpoint.cli import display, session

    out.mkdir(parents=True, exist_ok=True)
    with session.connect(data_dir, url) as client:
        paths = session.export_all(client, project, out, format)
    display.say(f"Wrote {', '.join(path.name for path in paths)} to {out}")


def _project_for(file: Path, settings: object) -> str:
    """The same file, read the same way, always gets the same project; no other file does."""
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256")
    digest.update(repr(settings).encode())
    stem = re.sub(r"[^a-z0-9]+", "-", file.stem.lower()).strip("-")[:40] or "ads"
    return f"{stem}-{digest.hexdigest()[:8]}"
