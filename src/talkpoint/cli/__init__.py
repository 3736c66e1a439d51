"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import sys

import typer

from talkpoint.cli import admin, ads, analyses, discover, jobs, review, serve
from talkpoint_core.errors import TalkpointError

app = typer.Typer(
    help="Discover the arguments in ads, and map new ads to them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (discover, ads, jobs, review, analyses, serve, admin):
    app.add_typer(module.commands)


def main() -> None:
    try:
        app(prog_name="talkpoint")
    except (TalkpointError, OSError) as error:
        sys.exit(f"Error: {error}")
