import gzip
import io
import json
import subprocess
import sys
import tracemalloc
import zipfile
from datetime import date
from random import Random

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from talkpoint_core.ads import Ad
from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest import ReadOptions, limits, open_ads

RECORDS = [
    {
        "id": "1201580123456789",
        "ad_creative_bodies": ["Don't wait,\r\nsay “no”; act", 'A "second" card'],
        "ad_delivery_start_time": date(2024, 3, 15),
        "spend": {"lower_bound": "100", "upper_bound": "199"},
        "delivery_by_region": [{"percentage": "1", "region": "Hawai'i"}],
        "languages": ["en", "es"],
        "wave": 2,
        "checked": True,
    },
    {
        "id": "7",
        "ad_creative_bodies": ["Příliš drahé"],
        "ad_delivery_start_time": date(2024, 3, 1),
        "spend": {"lower_bound": "1000000"},
        "delivery_by_region": None,
        "languages": None,
        "wave": None,
        "checked": False,
    },
]
ADS = [
    Ad(
        "1201580123456789",
        ("Don't wait,\nsay “no”; act", 'A "second" card'),
        start_date=date(2024, 3, 15),
        spend_lower=100,
        spend_upper=199,
        regions='{"region":["Hawai\'i"],"percentage":[1.0]}',
        columns='{"checked":"true","languages":"en,es","wave":"2"}',
    ),
    Ad(
        "7",
        ("Příliš drahé",),
        start_date=date(2024, 3, 1),
        spend_lower=1e6,
        columns='{"checked":"false"}',
    ),
]
GRID = [list(RECORDS[0])] + [
    [repr(cell) if isinstance(cell, list | dict) else cell for cell in record.values()]
    for record in RECORDS
]


def dumps(value, **style):
    return json.dumps(value, default=str, **style)


def xlsx(hidden=(), **sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return out.getvalue()


def parquet(records):
    out = io.BytesIO()
    pl.DataFrame(records).write_parquet(out)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.fixture(scope="module")
def saved(as_csv):
    pages = [{"data": [record], "paging": {"next": "x"}} for record in RECORDS]
    by_column = {name: {str(n): r[name] for n, r in enumerate(RECORDS)} for name in RECORDS[0]}
    texts = {
        "csv": as_csv(GRID),
        "tsv": as_csv(GRID, delimiter="\t"),
        "excel csv": "\ufeffsep=;\r\n" + as_csv(GRID, delimiter=";"),
        "edited csv": as_csv([["Ads, spring"], [], ["From", "2024"], *GRID[:2], [" "], GRID[2]]),
        "joined csv": as_csv([*GRID[:2], GRID[0], GRID[2]], lineterminator="\r"),
        "array": dumps(RECORDS, indent=2),
        "page": dumps({"data": RECORDS}),
        "array of pages": dumps(pages),
        "pages end to end": "".join(dumps(page, indent=1) for page in pages),
        "page per line": "\n".join(map(dumps, pages)),
        "lines": "\n\n".join(map(dumps, RECORDS)),
        "pandas columns": dumps(by_column),
        "pandas index": dumps(dict(enumerate(RECORDS))),
        "pandas split": dumps({"columns": GRID[0], "data": GRID[1:]}),
    }
    binary = {"xlsx": xlsx(Ads=[["Title"], [], *GRID]), "parquet": parquet(RECORDS)}
    return {kind: text.encode() for kind, text in texts.items()} | binary


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a/ads": data})])
def test_one_table_gives_the_same_ads_in_every_format(read, saved, pack):
    assert {kind: read(pack(data)).ads for kind, data in saved.items()} == dict.fromkeys(saved, ADS)


def test_a_damaged_file_is_read_or_refused_by_name(read, saved):
    random, refusals = Random(0), []
    for content in [*saved.values(), zipped(saved), gzip.compress(saved["csv"])] * 15:
        at = random.randrange(len(content))
        try:
            read(content[:at] + random.randbytes(at % 3) + content[at + random.randrange(9) :])
        except (InvalidInput, TooLarge) as error:
            refusals.append(str(error))
    assert {refusal[:7] for refusal in refusals} == {"ads.dat"}


@given(
    st.lists(st.text("ab ,;|\t\"\n'é", max_size=12).map(" x{}".format), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_texts_survive_any_delimiter(read, as_csv, texts, delimiter):
    assert read(as_csv([("id", "text"), *enumerate(texts)], delimiter=delimiter)).texts == texts


def test_rows_are_numbered_as_a_spreadsheet_or_editor_shows_them(read):
    files = {
        'Title\n\nid,text\n1,"a\nb"\n\n2,c\n': [4, 6],
        xlsx(Ads=[[], ["text"], ["a"], [], ["b"]]): [3, 5],
        '{"text": "a"}\n\n{"text": "b"}\n': [1, 3],
        '[\n{"text": "a"},\n\n{"text": "b"}]': [1, 2],
    }
    assert {file: [number for number, _ in read(file).rows] for file in files} == files


def test_csv_as_people_type_it(read):
    assert read("text\nYes, we can; you too\n").texts == ["Yes, we can; you too"]
    assert read('id, text\n1, "Yes, we can"\n').texts == ["Yes, we can"]
    assert read('id\ttext\n1\t"Enough" is enough\n2\tb\n').texts == ['"Enough" is enough', "b"]


def test_a_row_of_the_wrong_width_is_never_silent(read):
    found = read("id,text,spend\n1,Yes, we can,5\n2,short\n3,fine,5,,\n")
    assert "4 cells" in found.rejected[2]
    assert found.texts == ["short", "fine"]
    assert "fewer cells" in found.warnings


def test_totals_are_not_an_ad(read):
    found = read("id,text,spend\n1,Total,5\nTotal,,5\n")
    assert (found.texts, list(found.rejected)) == (["Total"], [3])


def test_a_bad_json_line_costs_only_itself(read):
    deep = '{"text": "x", "a": ' + "[" * 5000 + "]" * 5000 + "}"
    lines = ['{"text": ', '{"text": "a", "spend": NaN}', '{"text": "b\\ud83d"}', "3", deep]
    found = read("\n".join([*lines, '{"error": {"message": "Expired"}}']))
    assert found.texts == ["a", "b\ufffd"]
    assert list(found.rejected) == [1, 4, 5, 6]
    assert "Expired" in found.rejected[6]


def test_a_record_with_a_list_is_not_taken_for_a_page(read):
    assert read(dumps([{"id": 1, "message": "a", "items": []}])).texts == ["a"]
    assert read(dumps({"id": 1, "message": "ok", "items": [{"text": "a"}]})).texts == ["a"]


def test_json_keys_may_first_appear_late(read):
    found = read(dumps([{"id": n} for n in range(300)] + [{"id": "z", "text": "late", "k": 1}]))
    assert (len(found.ads), found.ads[-1]) == (301, Ad("z", ("late",), columns='{"k":"1"}'))
    assert found.columns["text"] == "text"


def test_every_table_in_an_archive_is_read_and_the_rest_is_named(read):
    files = {
        "b.jsonl.gz": gzip.compress(b'{"id": 2, "text": "b"}\n[3]'),
        "a.csv": "id,text\n1,a\n",
        "regions.csv": "id,region\n1,Ohio\n",
        "logo.png": "",
        "README.txt": '"',
        "__MACOSX/._a.csv": b"\0\5\xff",
        ".DS_Store": b"\0\xff",
    }
    found = read(zipped(files))
    assert found.texts == ["a", "b"]
    assert "b.jsonl.gz" in found.rejected[2]
    assert all(name in found.warnings for name in ("regions.csv", ".png", "README"))
    assert "DS_Store" not in found.warnings


def test_every_visible_sheet_with_ads_is_read(read):
    ads = {name: [["id", "text"], [name, name]] for name in ("May", "June", "Old")}
    found = read(xlsx(hidden=["Old"], Notes=[["Coded by two people"]], Empty=[], **ads))
    assert found.texts == ["May", "June"]
    assert "'Notes'" in found.warnings
    assert "'Old'" in found.warnings


def test_parquet_timestamps_may_have_nanoseconds_and_a_zone(read):
    late = pl.Series([1710545400_000000001]).cast(pl.Datetime("ns", "Asia/Tokyo"))
    [ad] = read(parquet({"text": ["a"], "start_date": late})).ads
    assert ad.start_date == date(2024, 3, 16)


def test_a_sheet_keeps_numbers_as_text_and_cells_without_a_header(read):
    [ad] = read(xlsx(Ads=[["id", "text"], [439044277591656.0, 2024, "aside"]])).ads
    assert ad == Ad("439044277591656", ("2024",), columns='{"column 3":"aside"}')


MANY = "id,text\n" + "".join(f"{n},Ad number {n * n}\n" for n in range(20_000))
UNREADABLE = {
    "unclosed quote": ('id,text\n1,a\n2,"b\n3,c\n4,d\n', r"Row 3 \(line 3\).*quote"),
    "quote closed by a later one": ('id,text\n1,"a\n2,"b"\n3,c\n', "Row 2.*quote"),
    "cut gzip": (gzip.compress(MANY.encode())[:-2000], "cut short"),
    "cut zip": (zipped({"a.csv": MANY})[:-50], "cut short"),
    "cut parquet": (parquet(RECORDS)[:-9], "cut short"),
    "cut json": ('[{"text": "a"},\n{"text": "b"}', "cut short at line 2"),
    "bad member": (zipped({"a.csv": "text\na", "b.csv": 'text\n"b'}), "'b.csv': Row 2"),
    "bad workbook": (zipped({"xl/workbook.xml": "<"}), "workbook is damaged"),
    "fenced json": ('```json\n[{\n"text": "a"}]\n```', "code fence"),
    "api error": ('{"error": {"message": "Session expired"}}', "Session expired"),
    "no data member": (zipped({"ads.xls": "x"}), "no table of ads.*xls"),
    "empty": ("", "empty"),
    "old excel": (b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel"),
    "cp1252": ((MANY + "x,café\n").encode("cp1252"), "--encoding"),
    "utf-16": ("id,text\n1,a\n".encode("utf-16-le"), "--encoding"),
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_an_unreadable_file_names_the_cause(read, case):
    content, cause = UNREADABLE[case]
    with pytest.raises(InvalidInput, match=f"ads.dat.*{cause}"):
        read(content)


def test_an_encoding_can_be_named(read):
    assert read("id\ttext\n1\tcafé\n".encode("utf-16"), encoding="utf-16").texts == ["café"]
    with pytest.raises(InvalidInput, match="no encoding 'klingon'"):
        read("text\na", encoding="klingon")


OVERSIZED = {
    "row": (lambda: "id,text\n1," + "a" * limits.MAX_ROW_CHARS, "Row 2 is longer"),
    "record": (lambda: '[{"text": "' + "a" * 2 * limits.MAX_ROW_CHARS, "record is longer"),
    "columns": (lambda: "text" + ",c" * limits.MAX_COLUMNS, "2,001 columns"),
    "nesting": (lambda: "[" * 100_000, "nested"),
    "layers": (
        lambda: zipped({"a": zipped({"a": zipped({"a": zipped({"a": "text"})})})}),
        "nested",
    ),
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_a_limit_names_itself(read, case):
    content, limit = OVERSIZED[case]
    with pytest.raises(TooLarge, match=limit):
        read(content())


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
def test_an_archive_that_unpacks_beyond_reason_is_refused_at_once(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1 << 20)
    (path := tmp_path / "upload").write_bytes(pack(b"text\n" + b"a\n" * (2 << 20)))
    with pytest.raises(TooLarge, match="unpacks to more"), open_ads(path, "ads", ReadOptions()):
        pass


@pytest.mark.parametrize("shape", ["text,n\n{}", '{{"data": [{}{{"text": "z"}}], "paging": {{}}}}'])
def test_a_file_streams_with_rising_progress(tmp_path, shape):
    row = "{},{}\n" if shape.startswith("text") else '{{"text": "{}", "n": {}}},\n'
    path = tmp_path / "upload"
    path.write_text(shape.format("".join(row.format("word" * 2500, n) for n in range(3000))))
    tracemalloc.start()
    with open_ads(path, "ads", ReadOptions()) as ads:
        progress = [ads.progress for _ in ads]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(progress) >= 3000
    assert progress == sorted(progress)
    assert 0.3 < progress[1500] < 0.7
    assert peak < path.stat().st_size / 3


def test_importing_the_package_loads_no_format_library():
    code = "import sys, talkpoint_ingest; sys.exit(bool({'pyarrow', 'openpyxl'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
