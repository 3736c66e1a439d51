import json

import pytest

from talkpoint_core.errors import InvalidInput


@pytest.mark.parametrize(
    "header",
    [
        "id,ad_creative_bodies,bylines,spend.lower_bound,spend.upper_bound",
        "adlib_id,ad_creative_body,funding_entity,spend_lower,spend_upper",
        "Ad Archive ID , AD CREATIVE BODIES,Byline,Spend Min,Spend Max",
        "adId,body,funder,spendLowerBound,spendUpperBound",
    ],
)
def test_known_names_need_no_flag(read, header):
    found = read(f"{header}\n1,Vote,Us,5,9\n")
    [ad] = found.ads
    assert (ad.id, ad.texts, ad.funder, ad.columns) == ("1", ("Vote",), "Us", None)
    assert (ad.spend_lower, ad.spend_upper) == (5, 9)
    assert list(found.columns.values()) == [name.strip() for name in header.split(",")]


def test_only_a_column_named_theme_is_the_theme(read):
    table = "id,text,gt_theme,topic\n1,a,Jobs,Oil\n"
    [plain], [flagged] = read(table).ads, read(table, theme_column="GT theme").ads
    assert (plain.theme, json.loads(plain.columns)) == (None, {"gt_theme": "Jobs", "topic": "Oil"})
    assert (flagged.theme, json.loads(flagged.columns)) == ("Jobs", {"topic": "Oil"})
    assert read("text,Theme\na,Jobs\n").ads[0].theme == "Jobs"


def test_flags_win_and_what_they_displace_is_kept(read):
    [ad] = read("id,text,key,english\n1,Hola,k,Hello\n", text_column="english", id_column="key").ads
    assert (ad.id, ad.texts, ad.columns) == ("k", ("Hello",), '{"id":"1","text":"Hola"}')


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,text,body\n1,a,b\n", "'text', 'body'.*--text-column"),
        ("n,q1,q2\n1,We need more trains,It costs too much here\n", "--text-column.*'q2', 'q1'"),
        ("title,q1\nHi,We need more trains\n", "--text-column.*'q1'"),
        ("blurb,kind\nWe need more trains,text\nb,image\n", "--text-column.*'blurb'"),
        ("Page ID,Page name,Disclaimer,Amount spent (USD)\n1,a,b,100\n", "Ad Library Report"),
    ],
)
def test_an_unclear_text_column_is_not_guessed(read, table, message):
    with pytest.raises(InvalidInput, match=message):
        read(table)


def test_a_flag_that_names_no_column_lists_the_columns(read):
    with pytest.raises(InvalidInput, match=r"'topic' for --theme-column.*'id', 'text'"):
        read("id,text\n1,a\n", theme_column="topic")


def test_old_new_and_flattened_bodies_are_united(read):
    table = "ad_creative_body,ad_creative_bodies.0,ad_creative_bodies.1\na,,\n,b,c\n"
    assert [ad.texts for ad in read(table).ads] == [("a",), ("b", "c")]


def test_columns_with_one_name_both_stay(read):
    assert read("text,code,code\na,x,NA\n").ads[0].columns == '{"code":"x","code (2)":"NA"}'


def test_a_column_name_can_give_the_currency(read):
    [ad] = read("text,Amount spent (EUR)\na,≤100\n").ads
    assert (ad.currency, ad.spend_lower, ad.spend_upper) == ("EUR", None, 100)
