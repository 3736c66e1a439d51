"""Takes one ad out of documents that quote it: arguments' origins, jobs' results, events."""

import html
import re
from collections.abc import Mapping
from typing import Any

DELETED = "[deleted]"
SHORTEST_QUOTE = 12

_LABELS = {"theme", "name", "author", "funder", "page_name", "stage"}  # never quotes
_NOT_WORDS = re.compile(r"@\[\d+:\d+:|\W")  # the first is how Facebook opens a tagged page


def fold(text: str) -> str:
    """Just the letters and digits, since a quote may be tidied: capitals, hashtags, entities."""
    return _NOT_WORDS.sub("", html.unescape(text).casefold())


class Redaction:
    def __init__(self, ad_id: str, creatives: Mapping[str, str]) -> None:
        self.ad_id = ad_id
        self.creatives = creatives  # the ad's texts that no other ad has, by id
        self.quotes: set[str] = set()
        self._texts = [fold(text) for text in creatives.values()]

    def find_quotes(self, value: Any) -> None:
        """Add each string of the document that is a passage of the ad to `quotes`."""
        match value:
            case str() if len(value) >= SHORTEST_QUOTE and (" " in value or not value.isascii()):
                if (passage := fold(value)) and any(passage in text for text in self._texts):
                    self.quotes.add(value)
            case list():
                for item in value:
                    self.find_quotes(item)
            case dict():
                self.find_quotes([item for name, item in value.items() if name not in _LABELS])

    def apply(self, value: Any) -> Any:
        """Drop list items that are about the ad, and blank its quotes and any summary of it."""
        match value:
            case str() if value in self.quotes:
                return DELETED
            case list():
                return [self.apply(item) for item in value if not self._is_about_the_ad(item)]
            case dict():
                kept = {k: item if k in _LABELS else self.apply(item) for k, item in value.items()}
                if kept.get("summary") and kept.get("sources") != value.get("sources"):
                    kept["summary"] = None
                return kept
        return value

    def _is_about_the_ad(self, item: Any) -> bool:
        return isinstance(item, dict) and (
            item.get("ad_id") == self.ad_id or str(item.get("creative_id")) in self.creatives
        )
