"""The commands for edits, judgements, calibration and proposals."""

from typer import Typer

from talkpoint.cli import catalogue, judging, watching

commands = Typer()
commands.add_typer(catalogue.commands, name="catalogue")
commands.add_typer(judging.commands)
commands.add_typer(watching.commands)
