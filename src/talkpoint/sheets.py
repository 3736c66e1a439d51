"""The queue as a CSV sheet that a person fills in, and the judgements read back from it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from talkpoint_core.contracts.review import Question
from talkpoint_core.errors import InvalidInput
from talkpoint_insights.sheets import read_csv
from talkpoint_insights.tables import write_table

_COLUMNS = ["correct", "argument", "ad", "ad_id", "argument_id"]
_ANSWERS = dict.fromkeys(["yes", "y", "true", "1"], True) | dict.fromkeys(
    ["no", "n", "false", "0"], False
)
# A spreadsheet would round an id that looks like a number, or drop its leading zeros.
_AS_TEXT = "id:"


def write(questions: Iterable[Question], path: Path) -> None:
    """The sheet hides the mapper's answers, which would sway the judge."""
    rows = [
        (None, one.text, question.text, _AS_TEXT + question.ad_id, _AS_TEXT + one.argument_id)
        for question in questions
        for one in question.arguments
    ]
    write_table(pl.LazyFrame(rows, dict.fromkeys(_COLUMNS, pl.String), orient="row"), path, "csv")


def read(path: Path) -> list[dict[str, Any]]:
    """A row whose `correct` is empty is not judged yet, and is passed over."""
    header, rows = read_csv(path.read_bytes())
    if not {"ad_id", "argument_id", "correct"} <= set(header):
        raise InvalidInput("A sheet needs the columns ad_id, argument_id and correct.")
    judgements = []
    for number, row in rows.items():
        if answer := row["correct"].lower():
            if answer not in _ANSWERS:
                raise InvalidInput(f"Row {number}: put yes or no under 'correct', or nothing.")
            ids = {name: row[name].removeprefix(_AS_TEXT) for name in ("ad_id", "argument_id")}
            judgements.append(ids | {"correct": _ANSWERS[answer]})
    if not judgements:
        raise InvalidInput("No row has a yes or a no under 'correct'.")
    return judgements
