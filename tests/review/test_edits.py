from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from tests.support.review import counts, edit, judge, pushed

from talkpoint_core.contracts.review import Edit
from talkpoint_core.errors import Conflict, InvalidInput, NotFound
from talkpoint_orchestrator.editing import Desk
from talkpoint_orchestrator.records import Catalogue


def test_rewording_keeps_the_id_and_remaps_only_its_ads(client, small):
    bills = client.ad(small, "bills")["matches"]
    change = {"op": "reword", "argument_id": "jobs", "text": "The bakery sells lemon cake."}
    edited = client.edit(small, [change], 1, author="Ada", reason="It was about cake")

    assert [(one.id, one.review) for one in edited.arguments] == [("jobs", "edited")]
    assert counts(client, small) == {"jobs": 1, "bills": 1, "buses": 1}
    assert pushed(client, small, "cake") == ["jobs"]
    assert client.ad(small, "bills")["matches"] == bills
    latest = client.versions(small)[0]
    assert (latest.version, latest.author, latest.reason) == (2, "Ada", "It was about cake")
    assert latest.changes == ["jobs: reworded"]


def test_a_merged_id_points_to_its_successor_until_the_merge_is_rejected(client, small):
    judge(client, small, "cake", "jobs", True)
    judge(client, small, "buses", "jobs", False)
    edit(client, small, "merge", "jobs", into="bills")
    edit(client, small, "merge", "bills", into="buses")

    traced = client.argument(small, "jobs")
    assert (traced.status, traced.successors, traced.current_id) == ("merged", ["bills"], "buses")
    assert pushed(client, small, "cake") == pushed(client, small, "buses") == ["buses"]
    with pytest.raises(Conflict, match="merged into bills"):
        edit(client, small, "reword", "jobs", text="Other words.")

    edit(client, small, "reject_merge", "jobs")
    assert pushed(client, small, "cake") == pushed(client, small, "jobs") == ["jobs"]


def test_splits_moves_and_rejections_are_undone_by_a_rollback(client, small):
    before = client.arguments(small).arguments
    whole, *parts = sorted(
        edit(client, small, "split", "jobs", texts=["Wind brings jobs.", "Wind pays."]).arguments,
        key=lambda one: one.status == "live",
    )
    assert whole.successors == [part.id for part in parts]
    edit(client, small, "move", "bills", theme="Energy")
    assert client.ad(small, "bills")["inferred_theme"] == "Energy"
    edit(client, small, "reject", "buses")
    assert client.ad(small, "buses")["status"] == "unmatched"

    assert client.roll_back(small, 1, base_version=4).catalogue_version == 5
    assert client.arguments(small).arguments == before
    assert client.argument(small, parts[0].id).status == "withdrawn"
    assert {one.id for one in client.version(small, 4).retired} == {"jobs", "buses"}


def test_approving_leaves_every_match_in_place(client, small):
    before = counts(client, small)
    assert edit(client, small, "move", "jobs", theme=None).catalogue_version == 1
    edit(client, small, "reword", "jobs", text="Wind farms create good rural jobs.")
    assert edit(client, small, "approve", "jobs").arguments[0].review == "approved"
    assert counts(client, small) == before


def test_rejecting_every_argument_leaves_a_catalogue_that_can_come_back(client, small):
    client.edit(small, [{"op": "reject", "argument_id": id_} for id_ in counts(client, small)], 1)
    assert client.arguments(small).arguments == []
    assert not client.evaluation(small).measured
    edit(client, small, "approve", "jobs")
    assert counts(client, small) == {"jobs": 2}


def test_of_concurrent_edits_one_wins_and_the_others_conflict(client, small):
    def reword(number):
        with suppress(Conflict):
            change = {"op": "reword", "argument_id": "jobs", "text": f"Wording {number}."}
            return client.edit(small, [change], 1).arguments[0].text

    with ThreadPoolExecutor(4) as threads:
        [winner] = filter(None, threads.map(reword, range(4)))
    assert client.argument(small, "jobs").text == winner
    with pytest.raises(Conflict, match="version 2 is live"):
        client.roll_back(small, 1, base_version=1)


def test_a_bad_edit_changes_nothing(client, small):
    bills = client.argument(small, "bills").text
    for bad, error in [
        ({"op": "reject", "argument_id": "nothing"}, NotFound),
        ({"op": "merge", "argument_id": "jobs", "into": "jobs"}, InvalidInput),
        ({"op": "reword", "argument_id": "jobs", "text": " "}, InvalidInput),
        ({"op": "reword", "argument_id": "jobs", "text": bills}, Conflict),
        ({"op": "add", "id": "buses", "text": "A rejected id stays taken."}, Conflict),
        ({"op": "approve_merge", "argument_id": "jobs"}, Conflict),
        ({"op": "paint", "argument_id": "jobs"}, InvalidInput),
    ]:
        with pytest.raises(error):
            client.edit(small, [{"op": "reject", "argument_id": "buses"}, bad], 1)
    with pytest.raises(NotFound, match="no version 9"):
        client.roll_back(small, 9, base_version=1)
    assert client.project(small).catalogue_version == 1


def test_a_codebook_needs_no_discovery_and_survives_an_export(client, project, tmp_path):
    file = tmp_path / "codebook.csv"
    file.write_text("Code;Text\nA1;Wind creates jobs, many.\n;=Solar lowers bills.\n", "utf-8-sig")
    own, other = client.import_codebook(project, file).arguments
    [result] = client.map(project, [{"id": "a", "text": own.text}])["results"]
    assert result["matches"][0]["argument_id"] == "A1"

    client.export(project, "arguments.csv", file)
    assert client.import_codebook(project, file).arguments == []
    file.write_text("id,theme,text\nA1,Energy,Wind creates work.\n")
    changed = client.import_codebook(project, file, replace=True).arguments
    assert [(one.id, one.theme, one.text, one.status) for one in changed] == [
        ("A1", "Energy", "Wind creates work.", "live"),
        (other.id, None, "=Solar lowers bills.", "rejected"),
    ]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "column named 'text'"),
        (b"text\n", "not 0"),
        (b"id,text\nA,One\nA,Two\n", "Row 3 repeats"),
        (b"id,text\nA,One, two\n", "Row 2 has more cells"),
        (b"id,text\nA\n", "Row 2, text"),
        (b"text\n\xe9t\xe9\n", "UTF-8"),
    ],
)
def test_a_bad_codebook_is_refused_with_the_cause(client, project, tmp_path, content, complaint):
    (tmp_path / "c.csv").write_bytes(content)
    with pytest.raises(InvalidInput, match=complaint):
        client.import_codebook(project, tmp_path / "c.csv")


IDS, TEXTS = st.sampled_from("abcd"), st.sampled_from(["a", "b", "x", "y", "z"])
OPS = st.sampled_from(["approve", "reject", "approve_merge", "reject_merge"])
EDITS = st.one_of(
    st.fixed_dictionaries({"op": op, "argument_id": IDS, **fields})
    for op, fields in [
        (OPS, {}),
        (st.just("merge"), {"into": IDS}),
        (st.just("reword"), {"text": TEXTS}),
        (st.just("split"), {"texts": st.lists(TEXTS, min_size=2, max_size=2)}),
    ]
)


@given(st.lists(EDITS, max_size=25))
def test_no_run_of_edits_loses_an_id_or_makes_a_cycle(edits):
    parse = TypeAdapter(list[Edit]).validate_python
    arguments = Desk([]).apply(parse([{"op": "add", "id": id_, "text": id_} for id_ in "abcd"]))
    for one in parse(edits):
        before = {argument.id for argument in arguments}
        with suppress(Conflict, InvalidInput):
            arguments = Desk(arguments).apply([one])
        catalogue = Catalogue(1, 1, "", 0.5, 0.1, 5, [], arguments)
        live = {argument.id: argument.text for argument in arguments if argument.status == "live"}
        assert before <= catalogue.every.keys()
        assert {catalogue.current_id(id_) for id_ in catalogue.every} <= {None, *live}
        assert len(set(live.values())) == len(live)
