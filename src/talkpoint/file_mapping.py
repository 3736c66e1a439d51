"""Maps a file's ads through `/map`, so that the project stays as it is."""

from collections.abc import Iterator
from itertools import islice

from talkpoint.client import Client
from talkpoint_core.ads import Ad, Rejected
from talkpoint_core.contracts.api import Result
from talkpoint_ingest import AdFile

ADS_PER_CALL = 500


def map_file(
    client: Client, project: str, file: AdFile
) -> Iterator[tuple[list[Ad | None], list[Result]]]:
    """Yield the file's ads and their results, a batch at a time. A rejected row has no ad."""
    rows = iter(file)
    while batch := list(islice(rows, ADS_PER_CALL)):
        ads = [ad if isinstance(ad, Ad) else None for _, ad in batch]
        records = [
            {"id": ad.id, "ad_creative_bodies": ad.texts, "theme": ad.theme} for ad in ads if ad
        ]
        mapped = iter(client.map(project, records)["results"])
        yield ads, [next(mapped) if isinstance(ad, Ad) else _rejected(row, ad) for row, ad in batch]


def _rejected(row: int, record: Rejected) -> Result:
    reason = f"Row {row}: {record.reason}"
    return {"id": record.id, "status": "rejected", "matches": [], "reason": reason}
