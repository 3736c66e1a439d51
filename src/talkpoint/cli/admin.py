"""The commands for keys, deletion and backup."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer, confirm, echo

from talkpoint.cli import options

commands = Typer()
keys = Typer(help="Make, list and revoke API keys.", no_args_is_help=True)
commands.add_typer(keys, name="keys")


@keys.command("create")
def create_key(
    role: Annotated[Literal["read", "write", "admin"], Option(help="What the key may do.")],
    project: Annotated[str | None, Option(help="Leave out for every project.")] = None,
    name: Annotated[str, Option(help="Whom or what the key is for.")] = "",
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Make a key, and print its secret this once."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        key = client.create_key(role, project, name)
    display.notes.print(f"Made {key.id}. Requests now need a key. Keep this secret:")
    echo(key.secret)


@keys.command("list")
def list_keys(data_dir: options.DataDir = None, url: options.Url = None) -> None:
    """List the keys, without their secrets."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        found = client.list_keys()
    rows = [(k.id, k.role, k.project or "(all)", k.name, f"{k.created_at:%F}") for k in found]
    display.show_table(["Key", "Role", "Project", "Name", "Made"], rows)


@keys.command("revoke")
def revoke_key(key_id: str, data_dir: options.DataDir = None, url: options.Url = None) -> None:
    """Revoke a key."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        client.revoke_key(key_id)
    display.say(f"Revoked {key_id}.")


@commands.command()
def delete(
    project: options.Project,
    ad: Annotated[list[str] | None, Option(help="Only this ad. Repeat it for several.")] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask before deleting a project.")] = False,
    data_dir: options.DataDir = None,
    url: options.Url = None,
) -> None:
    """Delete a project, or some of its ads, everywhere: caches and quotes too."""
    from talkpoint.cli import display, session

    with session.connect(data_dir, url) as client:
        for ad_id in ad or []:
            withdrawn = client.delete_ad(project, ad_id).arguments
            also = f", and withdrew {', '.join(withdrawn)}, which quoted it" if withdrawn else ""
            display.say(f"Deleted the ad {ad_id}{also}.")
        if not ad:
            if not yes:
                ads = client.project(project).ads
                confirm(f"Delete '{project}' and its {ads:,} ads for good?", abort=True)
            display.say(f"Deleted '{project}' and its {client.delete_project(project).ads:,} ads.")


@commands.command()
def backup(
    file: Annotated[Path, Argument(dir_okay=False)], data_dir: options.DataDir = None
) -> None:
    """Save every project to one file, from the data folder or TALKPOINT_DATABASE_URL."""
    from talkpoint_orchestrator.operations.backup import back_up
    from talkpoint_orchestrator.settings import OrchestratorSettings

    settings = OrchestratorSettings(**options.overrides(data_dir))
    echo(f"Saved {back_up(settings, file):,} ads to {file}.")


@commands.command()
def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False)], data_dir: options.DataDir = None
) -> None:
    """Fill an empty data folder, or TALKPOINT_DATABASE_URL, from a backup."""
    from talkpoint.data_folder import Address, holding
    from talkpoint_orchestrator.operations import backup
    from talkpoint_orchestrator.settings import OrchestratorSettings

    overrides = options.overrides(data_dir)
    with holding(overrides, Address()):
        echo(f"Restored {backup.restore(OrchestratorSettings(**overrides), file):,} ads.")
