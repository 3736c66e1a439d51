"""An ad's own words, without templates and Meta's notices."""

import re
from collections.abc import Iterable, Mapping

from talkpoint_ingest.cells import MISSING, BadRow, as_text, is_missing, strings, unix_lines
from talkpoint_ingest.limits import MAX_TEXT_CHARS, MAX_TEXTS
from talkpoint_ingest.scrub import scrub

_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}")
_NOTICE = re.compile(
    (
        r"(?:this content was removed because it didn['’‘ʼ`´]?t follow our advertising standards"
        r"|this ad was run by an account or page we later disabled"
        r" for not following our advertising standards"
        r"|this ad ran without a required disclaimer)\.?"
    ).replace(" ", r"\s+"),
    re.IGNORECASE,
)
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\u2800\ufeff]")
_WORD = re.compile(r"[^\W_]")
_CARD_COMMA = re.compile(r",(?=[^\s\d])")


def in_file_cell(cell: object) -> list[str]:
    if is_missing(cell, MISSING):
        return []
    if isinstance(cell, str):
        found = strings(cell)
    elif isinstance(cell, Mapping | list | tuple):
        found = in_list(cell)
    else:
        return [as_text(cell)]  # a spreadsheet took the text for a number or a date
    return [unix_lines(text) if "\r" in text else text for text in found]


def in_list(items: object) -> list[str]:
    if items is None:
        return []
    if isinstance(items, list | tuple):
        found = [item for item in items if item is not None]
        if all(isinstance(item, str) for item in found):
            return found
    raise BadRow("The text is not a string.")


def usable(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct texts that say something, otherwise exactly as they came."""
    kept: dict[str, None] = {}
    for text in texts:
        if len(text) > MAX_TEXT_CHARS:
            raise BadRow(f"A text has {len(text):,} characters. The limit is {MAX_TEXT_CHARS:,}.")
        if words := own_words(text):
            kept[words] = None
    if len(kept) > MAX_TEXTS:
        raise BadRow(f"The ad has {len(kept):,} texts. The limit is {MAX_TEXTS}.")
    return tuple(kept)


def own_words(text: str) -> str:
    words = text = text.replace("\0", "")
    if "{" in words:
        words = _TEMPLATE.sub("", words)
    if "andards" in words or "isclaimer" in words or "THIS" in words:
        words = _NOTICE.sub("", words)
    # Punctuation that stood between templates says nothing, but an ad of emoji does.
    says_something = _VISIBLE if len(words) == len(text) else _WORD
    words = scrub(words)
    return words if says_something.search(words) else ""


def from_links(titles: list[str], descriptions: list[str]) -> tuple[str, ...]:
    """Return each card's title and description as one text, for an ad with no body."""
    heads, tails = usable(_cards(titles)), usable(_cards(descriptions))
    if len(tails) == 1:
        tails *= len(heads) or 1
    if len(heads) == 1:
        heads *= len(tails) or 1
    if len(heads) != len(tails):
        return usable(heads + tails)
    pairs = zip(heads, tails, strict=True)
    return usable(head if head == tail else f"{head}\n{tail}" for head, tail in pairs)


def _cards(cells: list[str]) -> Iterable[str]:
    """The web export joins a carousel's cards with commas. Only a repeat proves that it did."""
    for cell in cells:
        parts = _CARD_COMMA.split(cell)
        yield from parts if len(set(parts)) < len(parts) else [cell]
