"""Delivery by age and gender, and by region, as canonical JSON text.

It holds a list for each field, which is half the size of an object for each share.
"""

import re
import unicodedata
from typing import Annotated, Any

import msgspec
import orjson

from talkpoint_ingest.cells import BadCell, nested, plain_as_json
from talkpoint_ingest.scrub import scrub

# Meta rounds each share, which can push one just over 1.
_Share = Annotated[float, msgspec.Meta(ge=0, le=1.01)]
_NUMPY_GAP = re.compile(r"\}\s+\{")


class _Demographic(msgspec.Struct, kw_only=True, gc=False):
    age: str = "Unknown"
    gender: str = "unknown"
    percentage: _Share


class _Region(msgspec.Struct, gc=False):
    region: str
    percentage: _Share


_DEMOGRAPHICS = msgspec.json.Decoder(list[_Demographic], strict=False)
_REGIONS = msgspec.json.Decoder(list[_Region], strict=False)


def demographics(cell: object) -> str | None:
    if not (shares := _shares(cell, _DEMOGRAPHICS, "age, gender and percentage")):
        return None
    names = {"age": [one.age for one in shares], "gender": [one.gender for one in shares]}
    return _canonical(names, shares)


def regions(cell: object) -> str | None:
    shares = _shares(cell, _REGIONS, "region and percentage")
    return _canonical({"region": [one.region for one in shares]}, shares) if shares else None


def _shares(cell: object, decoder: msgspec.json.Decoder[Any], fields: str) -> Any:
    try:
        return _decode(cell, decoder) if isinstance(cell, str) else _convert(cell, decoder)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        raise BadCell(f"not a list of {fields} (0 to 1)") from None


def _canonical(names: dict[str, list[str]], shares: list[Any]) -> str:
    percentages = {"percentage": [one.percentage for one in shares]}
    try:
        text = orjson.dumps(names | percentages).decode()
    except orjson.JSONEncodeError:
        raise BadCell("a list with a broken character in a name") from None
    if "\\" not in text:  # an escape could hide a NUL or a token, or take an accent
        return _clean(text)
    clean = {field: list(map(_clean, values)) for field, values in names.items()}
    return orjson.dumps(clean | percentages).decode()


def _clean(text: str) -> str:
    text = scrub(text)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _decode(cell: str, decoder: msgspec.json.Decoder[Any]) -> Any:
    text = cell.strip()
    if not text.startswith("["):  # the web export leaves the brackets out
        text = f"[{text}]"
    try:
        return decoder.decode(plain_as_json(text))
    except msgspec.MsgspecError:
        return _convert(nested(_NUMPY_GAP.sub("},{", text) if "\n" in text else text), decoder)


def _convert(value: object, decoder: msgspec.json.Decoder[Any]) -> Any:
    shares = [value] if isinstance(value, dict) else value
    try:
        return msgspec.convert(shares, decoder.type, strict=False)
    except msgspec.ValidationError:
        # Typed formats write null where the API leaves a key out.
        objects = msgspec.convert(shares, list[dict[str, Any]])
        given = [{key: item for key, item in each.items() if item is not None} for each in objects]
        return msgspec.convert(given, decoder.type, strict=False)
