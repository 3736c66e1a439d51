import csv
import io
import zipfile

import pytest

pytestmark = pytest.mark.real_data

ROWS_AND_TEXTS = {
    "exports/meta-web-export.zip": (5054, 4865),
    "exports/addownloader.xlsx": (2000, 1959),
    "exports/meta-api-page.json": (36, 34),
    "exports/radlibrary-czech.csv": (1922, 1922),
    "paper-ads/climate.csv": (1072, 1072),
    "paper-ads/covid.csv": (565, 565),
    "paper-ads/climate-targeted-age.csv": (121, 121),
    "paper-ads/climate-targeted-gender.csv": (106, 106),
}


@pytest.mark.parametrize("name", ROWS_AND_TEXTS)
def test_every_real_file_is_read_without_flags(read, real_data, name):
    found = read((real_data / name).read_bytes())
    assert (len(found.ads), sum(bool(ad.texts) for ad in found.ads)) == ROWS_AND_TEXTS[name]
    assert not found.rejected
    assert "kept only" not in found.warnings
    assert "access_token" not in str(found)


def test_the_web_export_keeps_its_figures_however_it_is_saved(read, as_csv, real_data):
    with zipfile.ZipFile(real_data / "exports/meta-web-export.zip") as archive:
        text = archive.read(archive.namelist()[0]).decode()
    ads = read(text).ads
    assert all(ad.spend_lower is not None and ad.start_date for ad in ads)
    assert sum(ad.impressions_upper is None for ad in ads) == 75
    assert sum(bool(ad.demographics and ad.regions) for ad in ads) == 4702
    assert len({ad.currency for ad in ads}) == 9

    header, *rows = csv.reader(io.StringIO(text, newline=""))
    for row in rows:
        row[3:6] = ["/".join(reversed(day.split("-"))) for day in row[3:6]]
    assert read("\ufeff" + as_csv([["Ads"], [], header, *rows], delimiter=";")).ads == ads
