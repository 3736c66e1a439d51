import csv
import io
from dataclasses import dataclass

import pytest

from talkpoint_core.ads import Ad, Rejected
from talkpoint_ingest import ReadOptions, open_ads


@dataclass
class Outcome:
    rows: list
    columns: dict
    warnings: str

    @property
    def ads(self):
        return [ad for _, ad in self.rows if isinstance(ad, Ad)]

    @property
    def texts(self):
        return [text for ad in self.ads for text in ad.texts]

    @property
    def rejected(self):
        return {number: row.reason for number, row in self.rows if isinstance(row, Rejected)}


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read bytes or text as an upload."""
    path = tmp_path_factory.mktemp("uploads") / "upload"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_ads(path, "ads.dat", ReadOptions(**options)) as ads:
            rows = list(ads)
            assert ads.progress == 1
            return Outcome(rows, ads.columns, "\n".join(ads.warnings))

    return read


@pytest.fixture(scope="session")
def as_csv():
    def as_csv(rows, **dialect):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows(rows)
        return text.getvalue()

    return as_csv


@pytest.fixture(scope="session")
def one(read, as_csv):
    """Read a CSV file of one ad with these cells."""

    def one(**cells):
        cells = {"id": "1", "text": "Vote early"} | cells
        [ad] = read(as_csv([cells, cells.values()])).ads
        return ad

    return one
