"""One row to one ad. Every format and the live routes end here."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import orjson

from talkpoint_core.ads import Ad, Rejected
from talkpoint_ingest import figures, ids, names, texts
from talkpoint_ingest.cells import BadCell, BadRow, as_text, is_missing, strings
from talkpoint_ingest.layout import Layout, Positions
from talkpoint_ingest.limits import MAX_OWN_CHARS
from talkpoint_ingest.notes import Notes
from talkpoint_ingest.readers import Readers
from talkpoint_ingest.scrub import shown

Cells = Sequence[Any]
_TOTAL = re.compile(r"\s*(?:grand |sub)?totals?:?\s*", re.IGNORECASE)
_UNKNOWN = (None, None)


class RowParser:
    """Reads rows of one layout. ``distinct`` tells apart the made ids of identical rows."""

    def __init__(
        self,
        layout: Layout,
        readers: Readers,
        distinct: Callable[[str], str] = str,
    ) -> None:
        self._layout, self._distinct = layout, distinct
        self._fields, self._exact = layout.fields, readers.exact
        self._own = [(layout.names[at], at, readers.for_own(layout.keys[at])) for at in layout.own]
        self._values = [
            (field, at, reader)
            for field, reader in readers.by_field.items()
            for at in layout.fields[field]
        ]
        self._split_ranges = [
            (field, lower, upper, kind)
            for field, kind in readers.figure_kinds.items()
            for lower, upper in [(self._fields[f"{field}_lower"], self._fields[f"{field}_upper"])]
            if lower or upper
        ]

    def parse(self, cells: Cells, number: int, notes: Notes) -> Ad | Rejected:
        """Read cells that are at least as many as the layout's columns."""
        ad_id = None
        try:
            ad_id = self._given_id(cells)
            return self._ad(ad_id, cells, number, notes)
        except BadRow as error:
            return Rejected(ad_id, str(error))

    def _given_id(self, cells: Cells) -> str | None:
        for at in self._fields["id"]:
            if found := ids.given(cells[at], exact=self._exact):
                return found
        for at in self._fields["url"]:
            if found := ids.in_url(cells[at]):
                return found
        return None

    def _ad(self, ad_id: str | None, cells: Cells, number: int, notes: Notes) -> Ad:
        own = self._own_columns(cells)
        value = self._field_values(cells, own, number, notes).get
        spend: figures.Bounds = value("spend", _UNKNOWN)
        impressions: figures.Bounds = value("impressions", _UNKNOWN)
        ad = Ad(
            ad_id or "",
            self._texts(cells),
            value("theme"),
            value("funder"),
            value("page_name"),
            value("start_date"),
            value("end_date"),
            value("currency", self._layout.currency),
            *spend,
            *impressions,
            value("demographics"),
            value("regions"),
        )
        if not self._exact and _is_total(cells[0], ad):
            raise BadRow("This is a row of totals.")
        if own:
            ad.columns = orjson.dumps(own, option=orjson.OPT_SORT_KEYS).decode()
            if len(ad.columns) > MAX_OWN_CHARS:
                raise BadRow(f"The other columns hold more than {MAX_OWN_CHARS:,} characters.")
        if ad_id is None:
            ad.id = self._made_id(ad, cells, own, number, notes)
        return ad

    def _own_columns(self, cells: Cells) -> dict[str, str]:
        own = {}
        for name, at, reader in self._own:
            cell = cells[at]
            if isinstance(cell, str):
                text = reader[cell]
            elif name == "columns" and isinstance(cell, Mapping):  # an ad as the API returns it
                own.update(_listed_columns(cell))
                continue
            else:
                text = reader.read(cell)
            if text:
                own[name] = text
        return own

    def _field_values(
        self, cells: Cells, own: dict[str, str], number: int, notes: Notes
    ) -> dict[str, Any]:
        """Take each field from the first column that has it. Unreadable cells go to ``own``."""
        values: dict[str, Any] = {}
        for field, lower, upper, kind in self._split_ranges:
            try:
                low, high = cells[lower[0]] if lower else None, cells[upper[0]] if upper else None
                if (ends := figures.between(low, high, kind)) != _UNKNOWN:
                    values[field] = ends
            except BadCell as error:
                # Keeping the sound end alone would pass the range off as open.
                own.update(self._unread(cells, lower[:1] + upper[:1], error, number, notes))
        for field, at, reader in self._values:
            if field not in values:
                cell = cells[at]
                try:
                    found = reader[cell] if isinstance(cell, str) else reader.read(cell)
                except BadCell as error:
                    if field == "theme":  # it decides what the ad may match
                        raise BadRow(f"The theme is {error}.") from None
                    own.update(self._unread(cells, (at,), error, number, notes))
                    found = None
                if found is not None:
                    values[field] = found
        return values

    def _unread(
        self, cells: Cells, where: Positions, error: BadCell, number: int, notes: Notes
    ) -> dict[str, str]:
        raw = {self._layout.names[at]: as_text(cells[at]) for at in where}
        notes.add(
            f"A value of {' or '.join(map(shown, raw))} is {error}, "
            "so it is kept only among the ad's other columns",
            number,
            " to ".join(map(shown, raw.values())),
        )
        return {name: text for name, text in raw.items() if text}

    def _texts(self, cells: Cells) -> tuple[str, ...]:
        return (
            texts.usable(self._strings(cells, "text"))
            or texts.usable(self._strings(cells, "spare_text"))
            or texts.from_links(self._strings(cells, "title"), self._strings(cells, "description"))
        )

    def _strings(self, cells: Cells, field: str) -> list[str]:
        found: list[str] = []
        for at in self._fields[field]:
            cell = cells[at]
            if not self._exact:
                found += texts.in_file_cell(cell)
            elif self._layout.keys[at].endswith("s"):  # a plural holds a list
                found += texts.in_list(strings(cell) if isinstance(cell, str) else cell)
            else:
                found += texts.in_list([cell])
        return found

    def _made_id(self, ad: Ad, cells: Cells, own: dict[str, str], number: int, notes: Notes) -> str:
        given = [cells[at] for at in self._fields["id"]]
        damaged = next((as_text(cell) for cell in given if not is_missing(cell)), "")
        if not self._exact:
            missing = "The id is missing" if given else "There is no id column (see --id-column)"
            problem = "A spreadsheet dropped digits of the id" if damaged else missing
            message = f"{problem}, so the ad has an id made from its row"
            notes.add(message, number, damaged and shown(damaged))
        return self._distinct(ids.from_content(ad, own, damaged))


def _listed_columns(columns: Mapping[Any, Any]) -> dict[str, str]:
    pairs = ((as_text(name), as_text(value)) for name, value in columns.items())
    return {
        name: text for name, text in pairs if text and not names.SECRET.fullmatch(names.key(name))
    }


def _is_total(label: object, ad: Ad) -> bool:
    if not isinstance(label, str) or len(label) > 16 or not _TOTAL.fullmatch(label):
        return False
    has_figures = ad.spend_lower is not None or ad.impressions_lower is not None
    return not ad.texts or (ad.texts == (label,) and has_figures)
