"""A client for Meta's ``ads_archive``. It has met a stand-in only, never the real service."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import httpx
import orjson

from talkpoint_core.errors import Forbidden, InvalidInput, Unavailable
from talkpoint_ingest.scrub import scrub

BASE_URL = "https://graph.facebook.com/v27.0"
MAX_PAGE_IDS = 10
FIELDS = (
    *("id", "page_id", "page_name", "bylines", "currency", "spend", "impressions"),
    *("ad_creation_time", "ad_delivery_start_time", "ad_delivery_stop_time"),
    *("ad_creative_bodies", "ad_creative_link_titles", "ad_creative_link_descriptions"),
    *("ad_creative_link_captions", "demographic_distribution", "delivery_by_region"),
    *("estimated_audience_size", "languages", "publisher_platforms"),
)

_PAGE_SIZE = 500
_TOO_BIG, _BAD_PARAMETER, _EXPIRED = 1, 100, 190
_NO_PERMISSION = frozenset({10, *range(200, 300)})
_THROTTLED = frozenset({4, 17, 32, 613})
# Seconds. Meta counts calls by the hour, so the waits for throttling outlast one.
_THROTTLE_WAITS = (60, 120, 300, 600, 900, 1800, 1800)
_OUTAGE_WAITS = (2, 10, 30, 60)
_LONGEST_WAIT = 24 * 3600
_REGAIN_MINUTES = re.compile(r'"estimated_time_to_regain_access"\s*:\s*(\d{1,6})')

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class AdQuery:
    """Ads that reached ``countries`` (ISO codes) and were delivered from ``since`` to ``until``."""

    countries: tuple[str, ...]
    search_terms: str | None = None
    page_ids: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if not self.search_terms and not self.page_ids:
            raise InvalidInput("Say which ads to pull, with --search-terms or --page-ids.")
        if not self.countries:
            raise InvalidInput("Say where the ads ran, with --country and a code such as US.")
        if self.since and self.until and self.since > self.until:
            raise InvalidInput(f"The dates end on {self.until}, before they start.")


@dataclass(frozen=True)
class Page:
    """Records without tokens. ``cursor`` asks for the next page, and is None on the last."""

    records: list[dict[str, Any]]
    cursor: str | None


def fetch_pages(
    query: AdQuery,
    token: str,
    *,
    after: str | None = None,
    base_url: str = BASE_URL,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Page]:
    """Yield a query's pages, waiting out throttling and short outages.

    Raises Forbidden for a bad token, InvalidInput for a bad query or cursor, else Unavailable.
    """
    token = token.strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise Forbidden("Set TALKPOINT_META_TOKEN to an Ad Library access token, on one line.")
    # In a header, the token stays out of the URLs that httpx and proxies log.
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=base_url, headers=headers, timeout=120) as client:
        archive = _Archive(client, _parameters(query), token, sleep)
        while True:
            page = archive.page(after)
            if page.cursor is not None and page.cursor == after:
                raise Unavailable("Meta returned the same page twice. Try again later.")
            yield page
            if (after := page.cursor) is None:
                return


def _parameters(query: AdQuery) -> dict[str, str]:
    parameters = {
        "ad_reached_countries": orjson.dumps([code.upper() for code in query.countries]).decode(),
        "ad_type": "POLITICAL_AND_ISSUE_ADS",
        "ad_active_status": "ALL",  # the default leaves out every ad that has ended
        "fields": ",".join(FIELDS),
        "search_terms": query.search_terms,
        "search_page_ids": ",".join(query.page_ids),
        "ad_delivery_date_min": query.since,
        "ad_delivery_date_max": query.until,
    }
    return {name: str(value) for name, value in parameters.items() if value}


@dataclass
class _Archive:
    client: httpx.Client
    parameters: dict[str, str]
    token: str = field(repr=False)
    sleep: Callable[[float], None]
    limit: int = _PAGE_SIZE

    def page(self, after: str | None) -> Page:
        throttle_waits, outage_waits = iter(_THROTTLE_WAITS), iter(_OUTAGE_WAITS)
        while True:
            body, asked_wait = self._get(after)
            if isinstance(body.get("data"), list):
                return _page(body)
            error = body["error"] if isinstance(body.get("error"), dict) else {}
            code = error["code"] if isinstance(error.get("code"), int) else None
            said = str(error.get("message", "an answer without ads"))[:300]
            _refuse_if_final(code, said)
            if code == _TOO_BIG and self.limit > 1:
                self.limit //= 2
                continue
            wait = next(throttle_waits if code in _THROTTLED else outage_waits, None)
            if wait is None:
                raise Unavailable(f"The Ad Library keeps failing ({said}). Pull again to resume.")
            wait = max(wait, asked_wait)
            logger.warning("Waiting %d s for the Ad Library (%s)", wait, said)
            self.sleep(wait)

    def _get(self, after: str | None) -> tuple[dict[str, Any], int]:
        """Return the answer, without tokens, and the seconds that it asks us to wait."""
        paging = {"limit": str(self.limit)} | ({"after": after} if after else {})
        try:
            response = self.client.get("ads_archive", params=self.parameters | paging)
        except httpx.RequestError as error:
            return {"error": {"message": f"no answer: {type(error).__name__}"}}, 0
        usage = response.headers.get("x-business-use-case-usage", "")
        wait = min(60 * max(map(int, _REGAIN_MINUTES.findall(usage)), default=0), _LONGEST_WAIT)
        try:
            body = self._without_token(response.json())
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict):
            body = {"error": {"message": f"HTTP {response.status_code} without a JSON object"}}
        return body, wait

    def _without_token(self, value: Any) -> Any:
        if isinstance(value, dict):
            # A cursor is opaque, and could look like a token by chance.
            return {
                name: item if name == "cursors" else self._without_token(item)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self._without_token(item) for item in value]
        if not isinstance(value, str):
            return value
        return re.sub(rf"(?<!\w){re.escape(self.token)}(?!\w)", "", scrub(value))


def _page(body: dict[str, Any]) -> Page:
    paging = body.get("paging") or {}
    if not body["data"] or not paging.get("next"):
        return Page(body["data"], None)
    # The link itself is never followed: it could name any host.
    cursor = paging.get("cursors", {}).get("after") or httpx.URL(paging["next"]).params.get("after")
    if not cursor:
        raise Unavailable("Meta announced another page but gave no cursor for it.")
    return Page(body["data"], cursor)


def _refuse_if_final(code: int | None, said: str) -> None:
    if code == _EXPIRED:
        raise Forbidden(
            f"Meta refused the access token ({said}). "
            "Set TALKPOINT_META_TOKEN to a new one and pull again to resume."
        )
    if code in _NO_PERMISSION:
        raise Forbidden(
            f"The token may not read the Ad Library ({said}). "
            "Its holder must confirm their identity with Meta."
        )
    if code == _BAD_PARAMETER:
        raise InvalidInput(f"Meta refused the query ({said}).")
