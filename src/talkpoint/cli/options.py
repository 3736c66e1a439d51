"""The arguments and options that several commands share."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from talkpoint_core.presets import PresetName

File = Annotated[Path, Argument(exists=True, dir_okay=False, help="A file of ads.")]
Project = Annotated[str, Option(help="The project's name.")]
Preset = Annotated[PresetName | None, Option(help="For a new project. [default: default]")]
Out = Annotated[Path, Option(file_okay=False, help="The folder to write the results to.")]
Format = Annotated[Literal["csv", "jsonl", "parquet"], Option(help="The tables' format.")]
DataDir = Annotated[Path | None, Option(file_okay=False, help="Where projects are stored.")]
Url = Annotated[str | None, Option(help="A running server. Its key is TALKPOINT_API_KEY.")]
TextColumn = Annotated[str | None, Option(help="The column with the ads' text.")]
ThemeColumn = Annotated[str | None, Option(help="The column with the ads' themes.")]
IdColumn = Annotated[str | None, Option(help="The column with the ads' ids.")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Option(help="How to read 01/02/2024.")]
Encoding = Annotated[str | None, Option(help="The file's encoding, if it is not UTF-8.")]
BudgetTokens = Annotated[int | None, Option(min=1, help="The most LLM tokens to spend.")]
BudgetUsd = Annotated[float | None, Option(min=0.0001, help="The most dollars to spend.")]


def overrides(data_dir: Path | None) -> dict[str, Any]:
    """The settings that a command's options replace."""
    return {"data_dir": data_dir} if data_dir else {}


def repeated(project: str, data_dir: Path | None, url: str | None) -> str:
    """The options that lead a suggested command to the same project."""
    place = ["--url", url] if url else ["--data-dir", str(data_dir)] if data_dir else []
    return shlex.join(["--project", project, *place])
