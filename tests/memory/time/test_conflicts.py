from dataclasses import replace

import pytest
from django.utils import timezone

from core import registry
from core.errors import Conflict, InvalidArgument, NotFound
from tests.support.memory import add_all, listed, recalled

pytestmark = pytest.mark.usefixtures("hashed")

TURIN, LYON = "I live in Turin.", "I moved to Lyon."
NORTHMILL, EASTGATE = "I work at Northmill.", "I work at Eastgate Labs."


def conflicts(person, **arguments):
    return person.call("memory_conflicts", **arguments)["conflicts"]


@pytest.mark.parametrize("embedder", ["default", "none"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ines is a surveyor at Northmill", "Ines looks after Northmill's van bookings"),
        ("Plot 4 was not watered in May", "Plot 9 was not fenced in May"),
        ("Invoice 311 is paid", "Invoice 312 is paid"),
    ],
)
def test_compatible_facts_both_stay(owner, settings, embedder, old, new):
    settings.EMBEDDER = embedder
    add_all(owner, [old, new])

    assert listed(owner) == [new, old]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I enjoy rowing", "I can't stand rowing"),
        ("Dogs are permitted in the studio", "Dogs are not permitted in the studio"),
        ("Tomas owns a green kayak", "Tomas sold his green kayak"),
    ],
)
def test_a_plain_change_supersedes_and_says_why(owner, old, new):
    [uid] = add_all(owner, [old])

    added = owner.call("memory_add", text=new)

    assert (added["superseded"], added["conflicts"]) == ([uid], [])
    assert added["why"][uid] == conflicts(owner, status="settled")[0]["why"] != ""
    assert recalled(owner, old, min_relevance=0) == [new]
    assert listed(owner, status="superseded") == [old]


def test_a_changed_number_is_stored_and_the_old_one_superseded_or_named(owner):
    [uid] = add_all(owner, ["The kiln fires at 1220 degrees"])

    added = owner.call("memory_add", text="The kiln fires at 1240 degrees")

    assert (added["status"], list(added["why"])) == ("created", [uid])


@pytest.mark.parametrize("step", [1, -1])
def test_the_later_dated_fact_is_current_whichever_arrives_first(owner, step):
    for text, at in [("Mira plays the oboe", "2021"), ("Mira gave up the oboe", "2023")][::step]:
        owner.call("memory_add", text=text, at=at)

    assert listed(owner) == ["Mira gave up the oboe"]
    assert listed(owner, as_of="2022") == ["Mira plays the oboe"]


@pytest.mark.parametrize(
    ("earlier", "later", "raised"),
    [
        ({"author": "Ines"}, {"author": "Piet"}, 1),
        ({}, {"evidence": "inferred"}, 1),
        ({"pinned": True}, {}, 1),
        ({"source": "handbook.pdf"}, {}, 1),
        ({"metadata": {"site": "a"}}, {"metadata": {"site": "b"}}, 1),
        ({}, {"ttl_days": 3}, 1),
        ({"key": "a"}, {"key": "b"}, 0),
        ({"collection": "a"}, {"collection": "b"}, 0),
        ({"type": "episodic"}, {"type": "episodic"}, 0),
        ({"page": 1}, {"page": 2}, 0),
    ],
)
def test_rules_retire_only_what_is_safely_theirs(owner, earlier, later, raised):
    owner.call("memory_add", text="The gate code is 4471", **earlier)
    owner.call("memory_add", text="The gate code is 9032", **later)

    assert (len(listed(owner)), len(conflicts(owner))) == (2, raised)


def test_each_authors_i_is_somebody_else(owner):
    owner.call("memory_add", text=TURIN, author="Ines")
    owner.call("memory_add", text=LYON, author="Piet")

    assert (len(listed(owner)), conflicts(owner)) == (2, [])


def test_a_language_the_rules_do_not_know_gets_a_conflict(owner):
    add_all(owner, ["Kod do bramy to 4471", "Kod do bramy to 9032"])

    assert (len(listed(owner)), len(conflicts(owner))) == (2, 1)


def test_a_conflict_is_named_on_add_and_on_recall(owner):
    [old] = add_all(owner, [NORTHMILL], tags=["cv"])

    added = registry.call(owner.caller, "memory_add", {"text": EASTGATE})
    found = registry.call(owner.caller, "memory_recall", {"query": "Northmill", "tags": ["cv"]})

    assert [each["id"] for each in added.data["conflicts"]] == [old]
    assert [each["text"] for each in found.data["hits"][0]["conflicts"]] == [EASTGATE]
    assert NORTHMILL in added.text
    assert "conflicts with" in found.text


def test_a_settlement_can_be_changed_any_number_of_times(owner):
    old, new = add_all(owner, [NORTHMILL, EASTGATE])
    [conflict] = conflicts(owner)

    for keep, kept in (
        ("later", [EASTGATE]),
        (new, [EASTGATE]),
        (old, [NORTHMILL]),
        ("later", [EASTGATE]),
        ("both", [EASTGATE, NORTHMILL]),
        ("earlier", [NORTHMILL]),
        ("both", [EASTGATE, NORTHMILL]),
    ):
        assert owner.call("memory_resolve", id=conflict["id"], keep=keep)["status"] == "settled"
        assert (listed(owner), conflicts(owner)) == (kept, [])
    assert not any(hit["conflicts"] for hit in owner.call("memory_recall", query="work")["hits"])
    with pytest.raises(InvalidArgument, match="keep"):
        owner.call("memory_resolve", id=conflict["id"], keep="neither")


def test_an_automatic_supersession_can_be_undone_by_the_memorys_id(owner):
    old, _ = add_all(owner, [TURIN, LYON])

    owner.call("memory_resolve", id=old, keep="both")

    assert listed(owner) == [LYON, TURIN]
    assert owner.call("memory_get", id=old)["valid_until"] is None


def test_undoing_does_not_make_a_second_copy_current(owner):
    old, *_ = add_all(owner, [TURIN, "I live in Lyon.", TURIN])

    owner.call("memory_resolve", id=old, keep="both")

    assert listed(owner) == [TURIN]


def test_a_conflict_closes_when_a_side_ends_and_cannot_then_be_decided(owner):
    _, new = add_all(owner, [NORTHMILL, EASTGATE])
    [conflict] = conflicts(owner)

    owner.call("memory_add", text="Retired", supersedes=[new])

    assert conflicts(owner) == []
    with pytest.raises(Conflict):
        owner.call("memory_resolve", id=conflict["id"], keep="later")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_correct", {"text": "I visited Lyon."}),
        ("memory_update", {"text": "I visited Lyon."}),
        ("memory_delete", {}),
    ],
)
def test_a_fact_returns_when_the_words_that_retired_it_are_taken_back(owner, tool, arguments):
    _, new = add_all(owner, [TURIN, LYON])

    owner.call(tool, id=new, **arguments)

    assert TURIN in listed(owner)
    assert conflicts(owner, status="settled") == []


def test_a_correction_that_still_replaces_keeps_the_old_fact_retired(owner):
    _, new = add_all(owner, [TURIN, LYON])

    fixed = owner.call("memory_correct", id=new, text="I moved to Paris.")["id"]

    assert listed(owner) == ["I moved to Paris."]
    assert conflicts(owner, status="settled")[0]["later"]["id"] == fixed


def test_conflicts_are_paged_and_closed_to_others(owner, outsider):
    for collection in "abc":
        add_all(owner, [NORTHMILL, EASTGATE], collection=collection)
    page = owner.call("memory_conflicts", limit=2)
    [last] = conflicts(owner, cursor=page["next_cursor"])
    confined = replace(owner, caller=replace(owner.caller, collection="b"))

    assert (page["total"], last["later"]["collection"]) == (3, "a")
    assert [each["later"]["collection"] for each in conflicts(confined)] == ["b"]
    for stranger in (outsider, confined):
        with pytest.raises(NotFound):
            stranger.call("memory_resolve", id=last["id"], keep="both")


def test_dismissing_a_change_brings_the_old_fact_back_and_restoring_retires_it_again(owner):
    _, new = add_all(owner, [TURIN, LYON])

    owner.call("memory_dismiss", id=new)
    assert listed(owner) == [TURIN]
    owner.call("memory_dismiss", id=new, restore=True)
    assert listed(owner) == [LYON]


def test_erasing_the_middle_of_a_chain_leaves_a_supersession_that_can_be_undone(owner):
    first, middle, _ = add_all(owner, [TURIN, "I live in Lyon.", "I live in Oslo."])

    owner.call("memory_delete", id=middle)
    assert listed(owner) == ["I live in Oslo."]
    owner.call("memory_resolve", id=first, keep="both")
    assert TURIN in listed(owner)


def test_erasing_a_winner_does_not_revive_what_was_rejected(owner):
    old, _ = add_all(owner, [NORTHMILL, EASTGATE])
    owner.call("memory_resolve", id=old, keep=old)

    owner.call("memory_delete", id=old)

    assert listed(owner) == []


def test_conflicts_are_read_on_both_axes(owner):
    owner.call("memory_add", text=NORTHMILL, at="2020")
    uid = owner.call("memory_add", text=EASTGATE, at="2022")["id"]
    before = timezone.now().isoformat()
    owner.call("memory_resolve", id=uid, keep="later")

    assert [each["status"] for each in conflicts(owner, known_at=before)] == ["open"]
    assert conflicts(owner, known_at=before, as_of="2021") == []
    assert conflicts(owner, known_at=before, status="settled") == []
