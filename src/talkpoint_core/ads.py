"""An ad as talkpoint stores it, whatever file or request it came from."""

from dataclasses import dataclass
from datetime import date


@dataclass(slots=True)
class Ad:
    """One message. ``None`` is a figure that the source does not give, or a range's open end.

    The last three fields are JSON text, because imports pass them to SQL without reading them.
    """

    id: str
    texts: tuple[str, ...] = ()
    theme: str | None = None
    funder: str | None = None
    page_name: str | None = None
    start_date: date | None = None
    end_date: date | None = None
    currency: str | None = None
    spend_lower: float | None = None
    spend_upper: float | None = None
    impressions_lower: float | None = None
    impressions_upper: float | None = None
    demographics: str | None = None  # {"age": ["65+"], "gender": ["male"], "percentage": [0.1]}
    regions: str | None = None  # {"region": ["Texas", "Ohio"], "percentage": [0.9, 0.1]}
    columns: str | None = None  # {"the user's column": value}


@dataclass(slots=True, frozen=True)
class Rejected:
    """A record that could not become an ad."""

    id: str | None
    reason: str
