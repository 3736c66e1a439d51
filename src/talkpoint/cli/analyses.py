"""`talkpoint analyse`: one command for each analysis, and one filter for them all."""

import inspect
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, Typer

from talkpoint.cli import options
from talkpoint_core.errors import InvalidInput

if TYPE_CHECKING:
    from talkpoint.client import Client

commands = Typer()
analyse = Typer(help="Who pushes which argument, to whom and when.", no_args_is_help=True)
commands.add_typer(analyse, name="analyse")

Chosen = dict[str, Any]
Values = list[str] | None
DAY = ["%Y-%m-%d"]
Top = Annotated[int, Option(help="How many to show.")]
Subject = Annotated[str, Option(help="argument, theme, funder, page or column:NAME.")]
Dimension = Annotated[Literal["age", "gender", "region"], Option(help="What makes the groups.")]
Column = Annotated[str, Argument(help="A column of labels, or theme, funder or page.")]


def _shared(
    *,
    project: options.Project,
    since: Annotated[datetime | None, Option(formats=DAY, help="The first start date.")] = None,
    until: Annotated[datetime | None, Option(formats=DAY, help="The last start date.")] = None,
    funder: Annotated[Values, Option(help="Repeat this or any filter for alternatives.")] = None,
    page: Annotated[Values, Option(help="A page's name.")] = None,
    theme: Annotated[Values, Option(help="Count this theme's ads alone.")] = None,
    argument: Annotated[Values, Option(help="Count this argument id's ads alone.")] = None,
    where: Annotated[Values, Option(help="One of your own columns, as COLUMN=VALUE.")] = None,
    age: Annotated[Values, Option(help="An age band, such as 25-54 or 55+.")] = None,
    gender: Annotated[Values, Option(help="female, male or unknown.")] = None,
    region: Annotated[Values, Option(help="A region, such as Texas.")] = None,
    only: Annotated[
        Values, Option(help="age, gender or region: keep ads that went to that group alone.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the whole answer as JSON.")] = False,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Its signature holds the options that every analysis takes."""


def _command(ask: Callable[..., Any]) -> Callable[..., Any]:
    """Register `ask(client, project, filter, ...)` as a command that prints what it returns."""
    own = list(inspect.signature(ask).parameters.values())[3:]

    def run(project: str, json: bool, data_dir: Path | None, url: str | None, **given: Any) -> None:
        from talkpoint.cli import findings, session

        settings = {one.name: given.pop(one.name) for one in own}
        chosen = {k: v.date() if isinstance(v, datetime) else v for k, v in given.items() if v}
        with session.connect(data_dir, url) as client:
            answer = ask(client, project, chosen, **settings)
        (findings.show_json if json else findings.show)(answer)

    signature = inspect.Signature([*own, *inspect.signature(_shared).parameters.values()])
    vars(run)["__signature__"] = signature
    run.__annotations__ = {name: one.annotation for name, one in signature.parameters.items()}
    analyse.command(ask.__name__.replace("_", "-"), help=ask.__doc__)(run)
    return ask


@_command
def accounting(
    client: "Client",
    project: str,
    filter: Chosen,
    by: Annotated[
        Values,
        Option(
            help="Up to three of argument, theme, funder, page, day, week, month, quarter, year "
            "and column:NAME. [default: argument]"
        ),
    ] = None,
    sort: Literal["ads", "impressions", "creatives", "funders", "key"] = "ads",
    top: Top = 15,
) -> object:
    """Count ads, creatives, funders, spend and impressions."""
    return client.accounting(project, **filter, by=by or None, sort=sort, limit=top)


@_command
def audiences(
    client: "Client",
    project: str,
    filter: Chosen,
    by: Dimension = "age",
    weight: Annotated[
        Literal["impressions", "ads"] | None, Option(help="[default: impressions, if given]")
    ] = None,
    sort: Literal["share", "lift"] = "share",
    groups: Top = 6,
    top: Top = 5,
) -> object:
    """Show the arguments delivered to each age band, gender or region."""
    query = {"by": by, "weight": weight, "sort": sort, "groups": groups, "top": top}
    return client.audiences(project, **filter, **query)


@_command
def event(
    client: "Client",
    project: str,
    filter: Chosen,
    date: Annotated[datetime, Argument(formats=DAY, metavar="DATE")],
    days: Annotated[int, Option(help="The length of each window.")] = 30,
    by: Subject = "argument",
    top: Top = 5,
) -> object:
    """Compare the days before a date with the days from it on."""
    return client.event(project, date.date(), **filter, days=days, by=by, top=top)


@_command
def timeline(
    client: "Client",
    project: str,
    filter: Chosen,
    period: Literal["day", "week", "month", "quarter", "year"] | None = None,
    by: Subject = "argument",
    top: Top = 5,
) -> object:
    """Follow the top arguments period by period."""
    return client.timeline(project, **filter, period=period, by=by, top=top)


@_command
def ads(
    client: "Client",
    project: str,
    filter: Chosen,
    sort: Literal["impressions", "newest", "oldest", "similarity"] = "impressions",
    distinct: Annotated[bool, Option(help="One ad for each creative.")] = False,
    top: Annotated[int, Option(min=1, help="How many to show.")] = 15,
) -> object:
    """List the ads behind a figure, with their evidence."""
    found = client.find_ads(project, **filter, sort=sort, distinct=distinct, limit=min(top, 1000))
    return [ad for _, ad in zip(range(top), found, strict=False)]


@_command
def entities(
    client: "Client",
    project: str,
    filter: Chosen,
    by: Dimension = "age",
    groups: Top = 6,
    creatives: Annotated[int, Option(help="How many of each group the LLM reads.")] = 20,
    top: Top = 5,
    budget_tokens: options.BudgetTokens = None,
    budget_usd: options.BudgetUsd = None,
) -> object:
    """Have the LLM name the entities in what each group saw most."""
    from talkpoint.cli.session import follow
    from talkpoint_core.contracts.studies import Entities

    budget = {"tokens": budget_tokens, "usd": budget_usd}
    job = client.start_entities(
        project, filter=filter, by=by, groups=groups, creatives=creatives, top=top, budget=budget
    )
    return Entities(**follow(client, job))


@_command
def cohesion(
    client: "Client",
    project: str,
    filter: Chosen,
    column: Column,
    topics: Annotated[
        list[int] | None, Option(help="An LDA baseline's size. [default: 10, 20, 25, 30]")
    ] = None,
    seed: int = 0,
) -> object:
    """Correlate arguments with a column of labels, beside LDA topics."""
    from talkpoint.cli.session import follow
    from talkpoint_core.contracts.studies import Cohesion

    job = client.start_cohesion(project, column, filter=filter, topics=topics or None, seed=seed)
    return Cohesion(**follow(client, job))


@_command
def stance(
    client: "Client",
    project: str,
    filter: Chosen,
    column: Column,
    method: Literal["head", "llm"] = "head",
    inputs: Annotated[
        Literal["text", "argument", "both"] | None, Option(help="[default: all three]")
    ] = None,
    label_new_ads: Annotated[bool, Option(help="Add the head's label to every result.")] = False,
    meaning: Annotated[Values, Option(help="LABEL=WHAT IT MEANS, for the LLM.")] = None,
    llm_sample: Annotated[int, Option(help="The most test creatives to ask about.")] = 100,
    seed: int = 0,
    budget_tokens: options.BudgetTokens = None,
    budget_usd: options.BudgetUsd = None,
) -> object:
    """Learn a column of labels from text, argument or both, and score it."""
    from talkpoint.cli.session import follow
    from talkpoint_core.contracts.studies import Stance

    if any("=" not in pair for pair in meaning or []):
        raise InvalidInput("Give each --meaning as LABEL=WHAT IT MEANS.")
    job = client.start_stance(
        project,
        column,
        filter=filter,
        method=method,
        inputs=inputs,
        label_new_ads=label_new_ads,
        meanings=dict(pair.split("=", 1) for pair in meaning or []),
        llm_sample=llm_sample,
        seed=seed,
        budget={"tokens": budget_tokens, "usd": budget_usd},
    )
    return Stance(**follow(client, job))


@_command
def ad_map(
    client: "Client",
    project: str,
    filter: Chosen,
    points: Annotated[int, Option(help="The most creatives to place.")] = 3000,
    seed: int = 0,
) -> object:
    """Place the creatives on a plane, for the web app or for --json."""
    from talkpoint.cli.session import follow
    from talkpoint_core.contracts.studies import AdMap

    job = client.start_ad_map(project, filter=filter, points=points, seed=seed)
    return AdMap(**follow(client, job))


@analyse.command()
def stop_labelling(
    column: Column,
    project: options.Project,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Stop adding a stance head's label to results."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        client.stop_labelling(project, column)
    display.say(f"Ads are no longer labelled by '{column}'.")
