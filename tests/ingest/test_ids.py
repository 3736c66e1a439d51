import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

IDS = {
    "439044277591656.0": "439044277591656",
    "4.39044277591656E+14": "439044277591656",
    "1e+05": "100000",
    '="007"': "007",
    " 007 ": "007",
    "12e45": "12e45",
    "1.10": "1.10",
    "120212345678901234": "120212345678901234",
}


@pytest.mark.parametrize("cell", IDS)
def test_ids_are_text(one, cell):
    assert one(id=cell).id == IDS[cell]


@pytest.mark.parametrize("cell", ["1.20158E+15", "1,20158E+15", 1.20158e15, 1.2e17, "", "NA", None])
def test_a_lost_id_is_made_from_the_row_with_a_warning(read, cell):
    found = read(json.dumps([{"id": cell, "text": text} for text in "ab"]))
    assert [ad.id[:4] for ad in found.ads] == ["row-", "row-"]
    assert found.ads[0].id != found.ads[1].id
    assert "id made from its row (2 rows" in found.warnings


def test_the_snapshot_link_restores_an_id(one):
    assert one(id="1.2E+15", ad_snapshot_url="https://x.test/?id=1234&access_token=t").id == "1234"


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("12")), min_size=1), st.randoms())
def test_made_ids_are_distinct_and_ignore_the_order_of_rows(read, as_csv, rows, random):
    before = {ad.id: ad for ad in read(as_csv([("text", "wave"), *rows])).ads}
    random.shuffle(rows)
    after = {ad.id: ad for ad in read(as_csv([("wave", "text"), *[r[::-1] for r in rows]])).ads}
    assert len(before) == len(rows)
    assert before == after


def test_a_made_id_outlasts_saving_the_file_again(read):
    first = 'text,page_id,coded,score\n"a\nb",101816809016444,2024-03-15,0.50\n'
    again = ';TEXT;Page ID;Coded;Score\r\n0;"a\r\nb";1,01817E+14;15.03.2024;0,5\r\n'
    assert read(first).ads[0].id == read(again).ads[0].id


def test_rows_that_share_an_id_all_arrive(read):
    assert [(ad.id, *ad.texts) for ad in read("id,text\n1,a\n1,b\n").ads] == [
        ("1", "a"),
        ("1", "b"),
    ]
