"""`talkpoint proposals ...` and `talkpoint feed`."""

from typing import Annotated, Literal

from typer import Option, Typer

from talkpoint.cli import options
from talkpoint.cli.signing import Author, Reason, signed

commands = Typer()
proposals = Typer(help="Arguments that the catalogue lacks.", no_args_is_help=True)
commands.add_typer(proposals, name="proposals")


@proposals.command()
def scan(
    project: options.Project,
    min_creatives: Annotated[
        int | None, Option(help="How many distinct texts must agree. [default: the server's]")
    ] = None,
    llm: Annotated[bool, Option(help="Have the LLM word the proposals.")] = False,
    budget_tokens: options.BudgetTokens = None,
    budget_usd: options.BudgetUsd = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Look for new arguments among the unmatched ads."""
    from talkpoint.cli import display, review_display, session

    settings = {"use_llm": llm, "budget": {"tokens": budget_tokens, "usd": budget_usd}}
    support = {} if min_creatives is None else {"min_creatives": min_creatives}
    with session.connect(data_dir, url) as client:
        result = session.follow(client, client.start_scan(project, **settings, **support))
        display.warn(result["warnings"])
        review_display.show_proposals(client.proposals(project))


@proposals.command()
def show(
    project: options.Project,
    status: Literal["open", "accepted", "dismissed", "lapsed"] = "open",
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """List the proposals, with their quotes and funders."""
    from talkpoint.cli import review_display, session

    with session.connect(data_dir, url) as client:
        review_display.show_proposals(client.proposals(project, status))


@proposals.command()
def accept(
    id: str,
    project: options.Project,
    text: Annotated[str | None, Option(help="In place of the proposed wording.")] = None,
    theme: Annotated[str | None, Option(help="In place of the proposed theme.")] = None,
    author: Author = None,
    reason: Reason = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Add a proposal to the catalogue, and map the stored ads to it."""
    from talkpoint.cli import review_display, session

    fields = {"text": text, **signed(author, reason)} | ({} if theme is None else {"theme": theme})
    with session.connect(data_dir, url) as client:
        review_display.show_edited(client.accept_proposal(project, id, **fields))


@proposals.command()
def dismiss(
    id: str,
    project: options.Project,
    author: Author = None,
    reason: Reason = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Turn a proposal down. It is not proposed again."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        display.say(
            f"Dismissed: {client.dismiss_proposal(project, id, **signed(author, reason)).text}"
        )


@commands.command()
def feed(
    project: options.Project,
    cursor: Annotated[str, Option(help="The cursor of the last event that you have.")] = "0",
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Print the matches and proposals since a cursor, as JSON Lines."""
    from talkpoint.cli import session

    with session.connect(data_dir, url) as client:
        for event in client.feed(project, cursor):
            print(event.model_dump_json(ensure_ascii=True))
