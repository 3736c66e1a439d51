"""``talkpoint pull``: from the Ad Library into a project, once or on an interval."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from talkpoint_core.contracts.api import MAX_BATCH
from talkpoint_core.errors import InvalidInput, Overloaded, Unavailable
from talkpoint_ingest.ad_library import BASE_URL, MAX_PAGE_IDS, AdQuery, Page, fetch_pages

# Meta has no filter for "changed since", and an ad's figures can arrive after it has ended.
OVERLAP = timedelta(days=7)

logger = logging.getLogger(__name__)
Send = Callable[[list[dict[str, Any]]], None]


class _Mark(BaseModel):
    """How far one query has come. A cursor is valid only with the ``since`` that it came from."""

    started: date
    since: date | None
    parts_done: int = 0
    cursor: str | None = None


_MARKS = TypeAdapter(dict[str, _Mark])


def pull(
    query: AdQuery,
    token: str,
    send: Send,
    state_file: Path,
    every: float | None = None,
    *,
    base_url: str = BASE_URL,
    sleep: Callable[[float], None] = time.sleep,
    today: Callable[[], date] = date.today,
) -> int:
    """Send a query's ads and return how many. With ``every`` (seconds), repeat until interrupted.

    Each ad is sent at least once: the cursor is saved only after ``send`` has returned.
    ``state_file`` can serve many queries, but only one project.
    """
    if every is not None and not every > 0:
        raise InvalidInput("--every must be more than zero seconds.")

    def fetch(part: AdQuery, after: str | None) -> Iterator[Page]:
        return fetch_pages(part, token, after=after, base_url=base_url, sleep=sleep)

    def one_round() -> int:
        sent, key = 0, _key(query)
        mark = _next_mark(_load(state_file).get(key), query, today(), every is not None)
        for part in _parts(replace(query, since=mark.since))[mark.parts_done :]:
            for page in _resumed(fetch, part, mark.cursor):
                for start in range(0, len(page.records), MAX_BATCH):
                    send(page.records[start : start + MAX_BATCH])
                sent += len(page.records)
                mark.cursor = page.cursor
                mark.parts_done += page.cursor is None
                _save(state_file, key, mark)
        return sent

    if every is None:
        return one_round()
    while True:
        try:
            logger.info("Sent %d ads", one_round())
        except (Unavailable, Overloaded) as error:
            logger.warning("This round stopped, and the next one resumes it: %s", error)
        sleep(every)


def _parts(query: AdQuery) -> list[AdQuery]:
    """Split a query that names more pages than Meta takes at once."""
    starts = range(0, len(query.page_ids) or 1, MAX_PAGE_IDS)
    return [replace(query, page_ids=query.page_ids[at : at + MAX_PAGE_IDS]) for at in starts]


def _next_mark(last: _Mark | None, query: AdQuery, today: date, incremental: bool) -> _Mark:
    if last and last.parts_done < len(_parts(query)):
        return last
    since = query.since
    if last and incremental:
        recent = min(last.started, query.until or date.max) - OVERLAP
        since = max(since or recent, recent)
    return _Mark(started=today, since=since)


def _resumed(
    fetch: Callable[[AdQuery, str | None], Iterator[Page]], query: AdQuery, cursor: str | None
) -> Iterator[Page]:
    pages = fetch(query, cursor)
    try:
        first = next(pages)
    except InvalidInput as error:
        if cursor is None:
            raise
        logger.warning("Starting over, as the saved cursor may have expired: %s", error)
        return fetch(query, None)
    return chain([first], pages)


def _key(query: AdQuery) -> str:
    return sha256(TypeAdapter(AdQuery).dump_json(query)).hexdigest()[:16]


def _load(state_file: Path) -> dict[str, _Mark]:
    try:
        return _MARKS.validate_json(state_file.read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError:
        raise InvalidInput(f"{state_file} is damaged. Delete it to pull from the start.") from None


def _save(state_file: Path, key: str, mark: _Mark) -> None:
    state_file.parent.mkdir(parents=True, exist_ok=True)
    draft = state_file.with_name(f"{state_file.name}.{key}.tmp")
    draft.write_bytes(_MARKS.dump_json(_load(state_file) | {key: mark}, indent=2))
    draft.replace(state_file)
