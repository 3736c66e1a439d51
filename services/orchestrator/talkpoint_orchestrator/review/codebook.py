"""A catalogue as CSV: a row for each argument, with its text and optionally its id and theme."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import ValidationError

from talkpoint_core.contracts.api import Argument
from talkpoint_core.contracts.review import Add, Edit, Move, Reword, Verdict
from talkpoint_core.errors import InvalidInput
from talkpoint_insights.sheets import read_csv
from talkpoint_orchestrator.editing import Desk

MAX_BYTES = 8 * 2**20
MAX_ROWS = 10_000

_HEADERS = {
    "text": ("text", "argument", "talking_point", "claim", "description"),
    "id": ("argument_id", "id", "code"),
    "theme": ("theme", "category", "topic"),
}


class Codebook(NamedTuple):
    rows: list[Add]
    has_themes: bool

    def edits(self, arguments: list[Argument], *, replace: bool) -> list[Edit]:
        """A known id takes its row's wording. With `replace`, what no row names is rejected."""
        known = {argument.id: argument for argument in arguments}
        edits: list[Edit] = []
        if replace:
            desk = Desk(arguments)
            named = {row.id or desk.add(row.text, row.theme) for row in self.rows}
            unnamed = (a.id for a in arguments if a.status == "live" and a.id not in named)
            edits += [Verdict(op="reject", argument_id=id_) for id_ in unnamed]
        for row in self.rows:
            edits += self._update(known[row.id], row) if row.id in known else [row]
        return edits

    def _update(self, argument: Argument, row: Add) -> Iterator[Edit]:
        if argument.status in ("rejected", "withdrawn"):
            yield Verdict(op="approve", argument_id=argument.id)
        yield Reword(op="reword", argument_id=argument.id, text=row.text)
        if self.has_themes:
            yield Move(op="move", argument_id=argument.id, theme=row.theme)


def read(content: bytes) -> Codebook:
    header, table = read_csv(content)
    columns = {
        field: found[0]
        for field, names in _HEADERS.items()
        if (found := [name for name in names if name in header])
    }
    if "text" not in columns:
        raise InvalidInput("A codebook needs a column named 'text'. 'id' and 'theme' are optional.")
    if not 0 < len(table) <= MAX_ROWS:
        raise InvalidInput(f"A codebook holds 1 to {MAX_ROWS:,} arguments, not {len(table):,}.")
    rows, ids = [], set()
    for number, cells in table.items():
        try:
            row = Add(op="add", **{field: cells[n] for field, n in columns.items() if cells[n]})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InvalidInput(f"Row {number}, {fault['loc'][0]}: {fault['msg']}.") from None
        if row.id and row.id in ids:
            raise InvalidInput(f"Row {number} repeats the id '{row.id}'.")
        ids.add(row.id)
        rows.append(row)
    return Codebook(rows, "theme" in columns)
