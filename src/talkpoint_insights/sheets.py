"""Small CSV files that people have edited in a spreadsheet."""

import csv
import io
import re

from talkpoint_core.errors import InvalidInput

# The apostrophe that an export puts before a cell that a spreadsheet would run.
_DEFUSED = re.compile(r"^'(?=\s*[=+\-@])")


def read_csv(content: bytes) -> tuple[list[str], dict[int, dict[str, str]]]:
    """Return the header in lower case, and each row that is not blank by its number."""
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    try:
        text = content.decode("utf-8-sig")
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        table = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
    except (UnicodeError, csv.Error) as error:
        raise InvalidInput(f"Save the file as CSV in UTF-8. It cannot be read: {error}.") from None
    header = [name.strip().lower().replace(" ", "_") for name in next(iter(table), [])]
    rows = {}
    for number, cells in enumerate(table[1:], 2):
        if "".join(cells[len(header) :]).strip():
            raise InvalidInput(f"Row {number} has more cells than the header. Quote its text.")
        if any(values := [_DEFUSED.sub("", cell.strip()) for cell in cells]):
            rows[number] = dict.fromkeys(header, "") | dict(zip(header, values, strict=False))
    return header, rows
