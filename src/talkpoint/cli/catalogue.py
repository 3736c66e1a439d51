"""`talkpoint catalogue ...`: reading and editing a project's arguments."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from talkpoint.cli import options
from talkpoint.cli.signing import Author, Reason, signed

commands = Typer(help="Review and edit a project's arguments.", no_args_is_help=True)

Id = Annotated[str, Argument(help="An argument's id.")]
Ids = Annotated[list[str], Argument(help="Arguments' ids.")]
BaseVersion = Annotated[
    int | None, Option(min=0, help="Fail if this is no longer the live version.")
]
Edits = list[dict[str, Any]]


def _edit_command(make: Callable[..., Edits]) -> None:
    """Turn a function that gives edits into a command, with the options that all of them take."""

    def command(
        *,
        project: options.Project,
        author: Author = None,
        reason: Reason = None,
        base_version: BaseVersion = None,
        data_dir: options.DataDir = None,
        url: options.Url = None,
        **own: Any,
    ) -> None:
        from talkpoint.cli import review_display, session

        with session.connect(data_dir, url) as client:
            base = session.base_version(client, project, base_version)
            edited = client.edit(project, make(**own), base, **signed(author, reason))
        review_display.show_edited(edited)

    *shared, _ = inspect.signature(command).parameters.values()
    parameters = [*inspect.signature(make).parameters.values(), *shared]
    command.__dict__["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ |= make.__annotations__
    commands.command(make.__name__.replace("_", "-"), help=make.__doc__)(command)


@commands.command()
def show(
    project: options.Project,
    retired: Annotated[bool, Option(help="List the merged, split and rejected instead.")] = False,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """List the arguments with their ids."""
    from talkpoint.cli import review_display, session

    with session.connect(data_dir, url) as client:
        catalogue = client.arguments(project)
        if retired and catalogue.catalogue_version:
            review_display.show_listed(client.version(project, catalogue.catalogue_version).retired)
        else:
            review_display.show_catalogue(catalogue)


@_edit_command
def approve(ids: Ids) -> Edits:
    """Approve arguments, or bring rejected ones back."""
    return verdicts("approve", ids)


@_edit_command
def reject(ids: Ids) -> Edits:
    """Take arguments out. No later discovery brings them back."""
    return verdicts("reject", ids)


@_edit_command
def reword(id: Id, text: str) -> Edits:
    """Give an argument new words. Its id stays."""
    return [{"op": "reword", "argument_id": id, "text": text}]


@_edit_command
def merge(ids: Ids, into: Annotated[str, Option(help="The argument that stays.")]) -> Edits:
    """Merge arguments into another. Their ids then point to it."""
    return [{"op": "merge", "argument_id": id_, "into": into} for id_ in ids]


@_edit_command
def approve_merge(ids: Ids) -> Edits:
    """Confirm the merges that took these arguments away."""
    return verdicts("approve_merge", ids)


@_edit_command
def reject_merge(ids: Ids) -> Edits:
    """Undo the merges that took these arguments away."""
    return verdicts("reject_merge", ids)


@_edit_command
def split(id: Id, texts: Annotated[list[str], Argument(help="Two or more wordings.")]) -> Edits:
    """Replace an argument with several."""
    return [{"op": "split", "argument_id": id, "texts": texts}]


@_edit_command
def move(id: Id, theme: Annotated[str, Argument(help="Empty for none.")]) -> Edits:
    """Put an argument under another theme."""
    return [{"op": "move", "argument_id": id, "theme": theme}]


@_edit_command
def add(
    text: str,
    theme: str | None = None,
    id: Annotated[str | None, Option(help="A code of your own.")] = None,
) -> Edits:
    """Add an argument of your own."""
    return [{"op": "add", "text": text, "theme": theme, "id": id}]


@commands.command("import")
def import_codebook(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="Columns: text, id, theme.")],
    project: options.Project,
    preset: options.Preset = None,
    replace: Annotated[bool, Option(help="Reject the arguments that the file lacks.")] = False,
    author: Author = None,
    reason: Reason = None,
    base_version: BaseVersion = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Add or update arguments from a CSV codebook. The project is made if it is missing."""
    from talkpoint.cli import review_display, session

    given = {"replace": replace, "base_version": base_version, **signed(author, reason)}
    with session.connect(data_dir, url) as client:
        client.put_project(project, preset)
        review_display.show_edited(client.import_codebook(project, file, **given))


@commands.command("export")
def export_codebook(
    file: Annotated[Path, Argument(dir_okay=False)],
    project: options.Project,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Write the arguments as CSV, to edit and import again."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        client.export(project, "arguments.csv", file)
    display.say(f"Wrote {file}")


@commands.command()
def history(
    project: options.Project, data_dir: options.DataDir = None, url: options.Url = None
) -> None:
    """List the versions: who changed what, and why."""
    from talkpoint.cli import review_display, session

    with session.connect(data_dir, url) as client:
        review_display.show_history(client.versions(project))


@commands.command()
def rollback(
    version: int,
    project: options.Project,
    author: Author = None,
    reason: Reason = None,
    base_version: BaseVersion = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Bring an earlier version back, as a new one."""
    from talkpoint.cli import review_display, session

    with session.connect(data_dir, url) as client:
        base = session.base_version(client, project, base_version)
        edited = client.roll_back(project, version, base, **signed(author, reason))
    review_display.show_edited(edited)


@commands.command()
def accept(
    job: str,
    reject: Annotated[list[str] | None, Option(help="An argument to leave out.")] = None,
    reject_merge: Annotated[list[str] | None, Option(help="A merged argument to keep.")] = None,
    author: Author = None,
    reason: Reason = None,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Make a discovery that waits for review live."""
    from talkpoint.cli import review_display, session

    edits = verdicts("reject_merge", reject_merge or []) + verdicts("reject", reject or [])
    with session.connect(data_dir, url) as client:
        accepted = client.accept_discovery(client.job(job), edits, **signed(author, reason))
        review_display.show_catalogue(client.arguments(accepted.project))


@commands.command()
def discard(job: str, data_dir: options.DataDir = None, url: options.Url = None) -> None:
    """Drop a discovery that waits for review."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        client.cancel(job)
    display.say("Discarded. The catalogue is as it was.")


def verdicts(op: str, ids: list[str]) -> Edits:
    return [{"op": op, "argument_id": id_} for id_ in ids]
