"""What a user can say about a file that the file does not say itself."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None
    theme_column: str | None = None
    id_column: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
