"""Notices a corpus that an English-only encoder cannot read."""

import re
from collections.abc import Iterable

from talkpoint_core.presets import Preset

# Frequent in English, and rare as words of other languages.
_ENGLISH = re.compile(
    r"\b(?:the|and|of|that|with|you|your|our|are|this|from|have|it|not|they|their|can|should)\b",
    re.IGNORECASE,
)
FEWEST_CHARACTERS = 80  # shorter English often has none of those words
FOREIGN_SHARE = 0.4


def language_warning(preset: Preset, texts: Iterable[str]) -> str | None:
    long = [text for text in texts if len(text.encode()) >= FEWEST_CHARACTERS]
    foreign = sum(not _ENGLISH.search(text) for text in long)
    if not preset.english_only or foreign < max(3, FOREIGN_SHARE * len(long)):
        return None
    return (
        f"About {foreign / len(long):.0%} of the ads do not look like English, the only language "
        f"that the preset '{preset.name}' reads. Use the preset 'multilingual'."
    )
