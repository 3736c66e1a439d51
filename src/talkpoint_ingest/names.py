"""The names that Meta, its clients and people give to columns, as ``key`` spells them."""

import re

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_GAP = re.compile(r"[\W_]+")
_ROW_INDEX = re.compile(r"column 1|Unnamed: 0(?:\.\d)?|\.\.\.1")

# A flattened list has one numbered column for each entry.
META_BODY = re.compile(r"ad_creative_bod(?:y|ies)(?:_\d+)?")
META_TITLE = re.compile(r"(?:ad_creative_)?link_titles?(?:_\d+)?")
META_DESCRIPTION = re.compile(r"(?:ad_creative_)?link_descriptions?(?:_\d+)?")
META_EXTRA = re.compile(
    r"ad_creative_link_\w+|publisher_platforms|languages|page_id"
    r"|(?:potential_reach|estimated_audience_size|eu_total_reach)\w*"
)
SPEND_IN_CURRENCY = re.compile(r"(?:amount_spent|spend)_(?!min|max|avg|mid|low|sum)([a-z]{3})")
SECRET = re.compile(r"(?:\w+_)?access_token")

PLAIN_TEXT = frozenset(
    [
        "text",
        "texts",
        "body",
        "bodies",
        "ad_text",
        "ad_body",
        "ad_copy",
        "body_text",
        "creative_body",
        "creative_text",
        "primary_text",
        "full_text",
        "tweet_text",
        "post_text",
    ]
)
OTHER_TEXT = frozenset(
    [
        "message",
        "content",
        "copy",
        "tweet",
        "post",
        "answer",
        "response",
        "comment",
        "argument",
        "statement",
        "sentence",
        "transcript",
    ]
)
PLAIN_TITLE = frozenset({"title", "headline"})
PLAIN_DESCRIPTION = frozenset({"description"})


def _ends(figure: str, *ends: str) -> tuple[str, ...]:
    return tuple(name for end in ends for name in (f"{figure}_{end}", f"{end}_{figure}"))


# Best name first. A row's value comes from the first of these columns that it fills.
FIELDS: dict[str, tuple[str, ...]] = {
    "id": ("ad_archive_id", "adlib_id", "library_id", "archive_id", "id", "ad_id", "tweet_id"),
    "url": ("ad_snapshot_url", "snapshot_url", "ad_library_url"),
    "theme": ("theme",),
    "funder": ("funder", "bylines", "byline", "funding_entity", "paid_for_by", "disclaimer"),
    "page_name": ("page_name",),
    "start_date": (
        *("ad_delivery_start_time", "ad_delivery_start_date", "start_date", "start_time"),
        *("date", "ad_creation_time", "created_at"),
    ),
    "end_date": (
        *("ad_delivery_stop_time", "ad_delivery_stop_date", "end_date", "stop_date", "end_time"),
    ),
    "currency": ("currency",),
    "spend": ("spend", "amount_spent"),
    "spend_lower": _ends("spend", "lower_bound", "lower", "min"),
    "spend_upper": _ends("spend", "upper_bound", "upper", "max"),
    "impressions": ("impressions",),
    "impressions_lower": _ends("impressions", "lower_bound", "lower", "min"),
    "impressions_upper": _ends("impressions", "upper_bound", "upper", "max"),
    "demographics": ("demographic_distribution", "demographics"),
    "regions": ("delivery_by_region", "region_distribution", "regions"),
}
# These can stand in for a field but say something of their own, so they stay among the user's.
ALSO_KEPT = frozenset({*FIELDS["url"], "ad_creation_time", "created_at"})
_FIELD_NAMES = frozenset(name for names in FIELDS.values() for name in names)


def key(name: str) -> str:
    """Fold ``Spend.Lower Bound`` and ``spendLowerBound`` to ``spend_lower_bound``."""
    return _GAP.sub("_", _CAMEL.sub("_", name)).strip("_").lower()


def is_text(name_key: str) -> bool:
    return name_key in PLAIN_TEXT or name_key in OTHER_TEXT or bool(META_BODY.fullmatch(name_key))


def is_known(name_key: str) -> bool:
    return name_key in _FIELD_NAMES or is_text(name_key) or bool(META_EXTRA.fullmatch(name_key))


def is_row_index(name: str) -> bool:
    """Whether this is the column of row numbers that pandas and R add when they save."""
    return bool(_ROW_INDEX.fullmatch(name))
