"""Which column holds what."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest import names
from talkpoint_ingest.cells import as_text
from talkpoint_ingest.limits import MAX_COLUMNS, MAX_LABEL_CHARS
from talkpoint_ingest.options import ReadOptions
from talkpoint_ingest.scrub import scrub, shown

Positions = tuple[int, ...]
_LISTED = 12
_PROSE_WORDS = 4


@dataclass(frozen=True, slots=True)
class Layout:
    """Positions in a row. A field that the table lacks has none."""

    names: tuple[str, ...]
    keys: tuple[str, ...]
    fields: dict[str, Positions]
    own: Positions  # the user's other columns
    currency: str | None

    def taken(self) -> dict[str, str]:
        """Name the columns that serve each field."""
        return {
            field: ", ".join(self.names[at] for at in found[: None if field == "text" else 1])
            for field, found in self.fields.items()
            if found and field not in ("url", "spare_text")
        }


def lay_out(header: Sequence[object], options: ReadOptions) -> Layout:
    if len(header) > MAX_COLUMNS:
        raise TooLarge(f"There are {len(header):,} columns. The limit is {MAX_COLUMNS:,}.")
    titles = [_title(cell, position) for position, cell in enumerate(header, 1)]
    keys = tuple(map(names.key, titles))
    titles = _distinct(titles)
    asked = {
        field: _named(wanted, titles, keys)
        for field, wanted in _flags(options).items()
        if wanted is not None
    }
    free = {at: key for at, key in enumerate(keys) if (at,) not in asked.values()}

    def where(test: Callable[[str], object]) -> Positions:
        return tuple(at for at, key in free.items() if test(key))

    fields = {
        field: tuple(at for alias in aliases if alias in keys for at in where(alias.__eq__))
        for field, aliases in names.FIELDS.items()
    }
    fields["spend"] += where(names.SPEND_IN_CURRENCY.fullmatch)
    fields["title"] = where(names.META_TITLE.fullmatch) or where(names.PLAIN_TITLE.__contains__)
    fields["description"] = where(names.META_DESCRIPTION.fullmatch) or where(
        names.PLAIN_DESCRIPTION.__contains__
    )
    fields["text"] = fields["spare_text"] = ()
    if "text" not in asked:
        bodies = where(names.META_BODY.fullmatch)
        plain = where(names.PLAIN_TEXT.__contains__)
        fields["text"] = bodies or _only(plain or where(names.OTHER_TEXT.__contains__), titles)
        fields["spare_text"] = plain[:1] if bodies else ()
    elif not any(names.META_BODY.fullmatch(keys[at]) for at in asked["text"]):
        # Link titles stand in for an ad's body, but not for its translation or transcript.
        fields["title"] = fields["description"] = ()
    fields = {"id": (), "text": (), **fields, **asked}
    return Layout(tuple(titles), keys, fields, _own(keys, fields), _currency(keys, fields))


def shortfall(layout: Layout, options: ReadOptions, sample: Iterable[Sequence[object]]) -> str:
    """Say what the table lacks to be read as ads, or nothing."""
    for field, wanted in _flags(options).items():
        if wanted is not None and not layout.fields[field]:
            return (
                f"There is no column {shown(wanted)} for --{field}-column. "
                f"The columns are {_listed(layout.names)}."
            )
    links = layout.fields["title"] + layout.fields["description"]
    if layout.fields["text"]:
        return ""
    prose = _prose(layout, sample)
    if links and set(prose) <= set(links):
        return ""
    if {"page_id", "disclaimer"} <= set(layout.keys) and not prose:
        return (
            "This is an Ad Library Report, which holds no ad text. "
            "Export the results of a search in the Ad Library instead."
        )
    found = _listed([layout.names[at] for at in prose] or layout.names)
    return (
        "No column has a name that marks it as the text. "
        f"Choose one with --text-column. The {'candidates' if prose else 'columns'} are {found}."
    )


def _flags(options: ReadOptions) -> dict[str, str | None]:
    return {"text": options.text_column, "theme": options.theme_column, "id": options.id_column}


def _title(cell: object, position: int) -> str:
    title = scrub(cell).strip("\ufeff \t\r\n\xa0") if isinstance(cell, str) else as_text(cell)
    return title[:MAX_LABEL_CHARS] or f"column {position}"


def _distinct(titles: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for title in titles:
        seen[title] += 1
        distinct.append(title if seen[title] == 1 else f"{title} ({seen[title]})")
    return distinct


def _named(wanted: str, titles: list[str], keys: Sequence[str]) -> Positions:
    if wanted in titles:
        return (titles.index(wanted),)
    return (keys.index(names.key(wanted)),) if names.key(wanted) in keys else ()


def _only(found: Positions, titles: list[str]) -> Positions:
    if len(found) > 1:
        raise InvalidInput(
            f"Several columns could be the text: {_listed([titles[at] for at in found])}. "
            "Choose one with --text-column."
        )
    return found


def _own(keys: Sequence[str], fields: dict[str, Positions]) -> Positions:
    borrowed = ("title", "description", "spare_text")
    used = {found[0] for field, found in fields.items() if found and field not in borrowed}
    used.update(fields["text"])
    return tuple(
        at
        for at, key in enumerate(keys)
        if (at not in used or key in names.ALSO_KEPT) and not names.SECRET.fullmatch(key)
    )


def _currency(keys: Sequence[str], fields: dict[str, Positions]) -> str | None:
    """The currency in a name such as ``Amount spent (USD)``."""
    match = names.SPEND_IN_CURRENCY.fullmatch(keys[fields["spend"][0]]) if fields["spend"] else None
    return match[1].upper() if match else None


def _prose(layout: Layout, sample: Iterable[Sequence[object]]) -> list[int]:
    """The user's columns that hold sentences, the wordiest first."""
    words: Counter[int] = Counter()
    for row in sample:
        for at in layout.own:
            cell = row[at] if at < len(row) else None
            if isinstance(cell, str) and not re.match(r"\[?\{|lower_bound|http", cell):
                count = len(cell.split()) if cell.isascii() else len(cell) // 5
                words[at] += count if count >= _PROSE_WORDS else 0
    return [at for at, count in words.most_common() if count]


def _listed(titles: Sequence[str]) -> str:
    rest = len(titles) - _LISTED
    return ", ".join(map(shown, titles[:_LISTED])) + (f" and {rest} more" if rest > 0 else "")
