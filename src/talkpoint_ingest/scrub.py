"""Removes what may never be stored or shown: access tokens, NULs and broken characters."""

import re

_KEY = r"access(?:_|%5F)token"
_PARAMETER = rf"""{_KEY}(?:=(?!["']\w)|%(?:25)?3D|\\u003d)(?:(?!%26)[^\s&#"'<>\\,;()\[\]])*"""
_TOKEN = re.compile(
    rf"""(?:&amp;|&|%26){_PARAMETER}
    | {_PARAMETER}&?
    | (?P<key>{_KEY}\\?["']?\s{{0,3}}[:=]\s{{0,3}}\\?["']?)[\w|.%-]{{8,}}
    | (?-i:(?<![A-Za-z0-9])EAA[A-Za-z0-9]{{30,}})  # how Meta's tokens look on their own
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_SHOWN_CHARS = 60


def scrub(text: str) -> str:
    """Return text that is safe to store. Half a surrogate pair becomes U+FFFD."""
    if "\0" in text:
        text = text.replace("\0", "")
    # Searching for one character is many times faster than for a word, or with the pattern.
    has_key = ("_" in text or "%" in text) and "token" in text.lower()
    if has_key or ("E" in text and "EAA" in text):
        text = _TOKEN.sub(r"\g<key>", text)
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = _SURROGATE.sub("\ufffd", text)
    return text


def shown(value: str) -> str:
    """Quote the start of a user's value for a message."""
    text = scrub(value)
    return repr(text if len(text) <= _SHOWN_CHARS else text[:_SHOWN_CHARS] + "...")
