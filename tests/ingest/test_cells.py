import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkpoint_core.errors import InvalidInput

NOTICE = "This content was removed because it didn’t follow our Advertising Standards."
TOKEN = "EAAG" + "x7Zq" * 12

RANGES = {
    "lower_bound: 100, upper_bound: 199": (100, 199),
    "lower_bound: 1000001": (1000001, None),
    "{'lower_bound': '0', 'upper_bound': None}": (0, None),
    '{"upper_bound": "99"}': (None, 99),
    "$1,000 - $1,499": (1000, 1499),
    "1.5K–2K": (1500, 2000),
    ">1M": (1e6, None),
    "1e+05": (1e5, 1e5),
    "1.234,50 €": (1234.5, 1234.5),
    "12,5": (12.5, 12.5),
    "12.345": (12.345, 12.345),
    "NA": (None, None),
    "nan": (None, None),
}


@pytest.mark.parametrize("cell", RANGES)
def test_spend(one, cell):
    ad = one(spend=cell)
    assert ((ad.spend_lower, ad.spend_upper), ad.columns) == (RANGES[cell], None)


def test_a_count_has_no_decimals_and_an_amount_may(read):
    found = read("text;impressions;spend\na;1.234;1.234\n")
    assert (found.ads[0].impressions_lower, found.ads[0].spend_lower) == (1234, None)
    assert "ambiguous" in found.warnings


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *[("spend", cell) for cell in ("about 5", "-5", "inf", "9-1", "2.000", "#REF!")],
        ("impressions_upper", "lots"),
        *[("start_date", cell) for cell in ("2024-02-30", "soon", "March 2024", "12")],
        ("currency", "dollars"),
        ("demographic_distribution", '{"age":"65+","percentage":"many"}'),
        ("delivery_by_region", '{"percentage":55,"region":"Ohio"}'),
    ],
)
def test_a_bad_cell_keeps_the_ad_and_the_value(read, as_csv, column, cell):
    found = read(as_csv([["id", "text", column], *[[n, "Vote", cell] for n in range(3)]]))
    ad = found.ads[0]
    assert ad == type(ad)("0", ("Vote",), columns=ad.columns)
    assert json.loads(ad.columns) == {column: cell}
    assert found.warnings.count(f"'{column}'") == 1
    assert "3 rows, first row 2" in found.warnings


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-15T23:30:00-0800", "2024/3/15", "20240315", "15.03.2024", "3/15/24 9:00"),
        *("15 Mar 2024", "March 15, 2024", "15-Mar-24", "45366", "1710460800", "1710460800000"),
    ],
)
def test_date_spellings(one, cell):
    ad = one(start_date=cell, ad_creation_time=cell)
    assert (ad.start_date, ad.columns) == (date(2024, 3, 15), '{"ad_creation_time":"2024-03-15"}')


def test_the_order_of_day_and_month_is_proved_or_asked_for(read):
    table = "text,start_date\n" + "a,01/02/2024\n" * 300
    assert read(table + "b,13/02/2024\n").ads[0].start_date == date(2024, 2, 1)
    assert read(table + "b,02/13/2024\n").ads[0].start_date == date(2024, 1, 2)
    assert read(table, date_order="dmy").ads[0].start_date == date(2024, 2, 1)
    for rest in ("", "b,13/02/2024\nc,02/13/2024\n"):
        with pytest.raises(InvalidInput, match=r"'01/02/2024' in row 2.*--date-order"):
            read(table + rest)


def test_a_stray_ambiguous_date_is_a_warning(read):
    found = read("text,start_date\na,2024-05-06\nb,01/02/2024\n")
    assert [ad.start_date for ad in found.ads] == [date(2024, 5, 6), None]
    assert "ambiguous" in found.warnings


@pytest.mark.parametrize(
    "cell",
    [
        '{"age":"All (Automated App Ads)","gender":"male","x":"y","percentage":0.5},'
        '{"percentage":0.5}',
        "[{'percentage': '0.5', 'age': 'All (Automated App Ads)', 'gender': 'male'}\n"
        " {'percentage': '0.5', 'age': None, 'gender': 'unknown'}]",
    ],
)
def test_demographics_take_any_age_and_gender(one, cell):
    assert json.loads(one(demographic_distribution=cell).demographics) == {
        "age": ["All (Automated App Ads)", "Unknown"],
        "gender": ["male", "unknown"],
        "percentage": [0.5, 0.5],
    }


def test_an_accent_after_a_line_break_leaves_regions_readable(one):
    cell = json.dumps([{"region": "Ohio\n\u0303", "percentage": 1}])
    assert json.loads(one(delivery_by_region=cell).regions)["region"] == ["Ohio\n\u0303"]


TEXTS = {
    "['a' \"it's\"]": ("a", "it's"),
    'c("a", "b", "a")': ("a", "b"),
    "[Video] One, two,three ": ("[Video] One, two,three ",),
    "Buy {{product.name}} now": ("Buy  now",),
    "{{product.brand}} - {{product.name}}": (),
    "🇺🇸": ("🇺🇸",),
    NOTICE.upper(): (),
    f"{NOTICE},{NOTICE}": (),
    repr(["This ad ran without a required disclaimer.", "a"]): ("a",),
    "NA": (),
    " \u200b": (),
}


@pytest.mark.parametrize("cell", TEXTS)
def test_texts(one, cell):
    assert one(text=cell).texts == TEXTS[cell]


@given(st.lists(st.text("ab'\"\\\n,[é😀").map("x{}".format), unique=True, max_size=4))
def test_a_list_of_bodies_reads_alike_as_json_and_python(one, bodies):
    assert one(text=repr(bodies)).texts == one(text=json.dumps(bodies)).texts == tuple(bodies)


@pytest.mark.parametrize(
    ("body", "titles", "descriptions", "texts"),
    [
        ("Body", "Title", "More", ("Body",)),
        ("{{product.name}}", "Title", "More", ("Title\nMore",)),
        ("", "['A', 'B']", "['c', 'd']", ("A\nc", "B\nd")),
        ("", "Join us,Join us,Give 1,000", "NA", ("Join us", "Give 1,000")),
        (NOTICE, NOTICE, NOTICE, ()),
    ],
)
def test_links_stand_in_for_a_missing_body(one, body, titles, descriptions, texts):
    ad = one(text=body, ad_creative_link_titles=titles, ad_creative_link_descriptions=descriptions)
    assert ad.texts == texts


def test_words_in_brackets_stay_words(one):
    assert one(a="[...]", b="[draft]").columns == '{"a":"[...]","b":"[draft]"}'


def test_labels_that_look_alike_are_alike(one):
    assert one(page_name=" Cafe\u0301\xa0Vote").page_name == "Café Vote"


def test_a_long_ad_is_read_and_an_endless_one_rejected(read):
    found = read(f"id,text\n1,{'argument ' * 10_000}\n2,{'a' * 200_001}\n")
    assert len(found.texts[0]) == 90_000
    assert "200,000" in found.rejected[3]


@pytest.mark.parametrize(
    "leak",
    [
        "https://x.test/?id=5&access_token=s3cret|s3cret&b=1",
        "https://x.test/?ACCESS_TOKEN=s3cret",
        "https://x.test/?u=a%3Fid%3D5%26access_token%3Ds3cret",
        '{"access_token": "s3crets3cret"}',
        "fetch(access_token='s3crets3cret')",
        "access_\0token=s3cret",
        f"Bearer {TOKEN}",
    ],
)
def test_a_token_survives_in_no_cell_and_no_message(read, as_csv, leak):
    header = ["id", "text", "theme", "funder", "spend", "start_date", "languages", "note", leak]
    regions = json.dumps([{"region": leak, "percentage": 1}])
    row = [*[leak] * len(header), json.dumps({"deep": [leak]}), regions, "s3cret"]
    found = read(as_csv([[*header, "nested", "regions", "Access Token"], row]))
    with pytest.raises(InvalidInput) as refusal:
        read(as_csv([["a", leak], [1, 2]]))
    everything = f"{found} {refusal.value}"
    assert found.ads[0].regions
    assert "s3cret" not in everything
    assert "x7Zq" not in everything


def test_a_link_still_works_without_its_token(one):
    ad = one(a="http://x.test/?id=5&access_token=t&b=1", b="http://x.test/?access_token=t&id=5")
    assert json.loads(ad.columns) == {"a": "http://x.test/?id=5&b=1", "b": "http://x.test/?id=5"}
