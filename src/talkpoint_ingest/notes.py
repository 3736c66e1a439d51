"""Warnings about a file, one line for each kind however many rows share it."""

from collections import Counter

_MAX_KINDS = 30


class Notes:
    def __init__(self) -> None:
        self.place = ""  # the sheet or the archive's file that is being read
        self._rows: Counter[str] = Counter()
        self._first: dict[str, str] = {}
        self._dropped = 0

    def add(self, message: str, row: int | None = None, value: str = "") -> None:
        if message not in self._first:
            if len(self._first) >= _MAX_KINDS:
                self._dropped += 1
                return
            where = f"row {row} of {self.place}" if self.place else f"row {row}"
            self._first[message] = f"{where}: {value}" if value else where
        self._rows[message] += row is not None

    def lines(self) -> list[str]:
        lines = [self._line(message) for message in self._first]
        return lines + [f"There were {self._dropped:,} more warnings."] * bool(self._dropped)

    def _line(self, message: str) -> str:
        rows, first = self._rows[message], self._first[message]
        if not rows:
            return f"{message}."
        return (
            f"{message} ({first})." if rows == 1 else f"{message} ({rows:,} rows, first {first})."
        )
