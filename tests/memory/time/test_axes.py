import pytest
from django.utils import timezone

from core import registry
from core.errors import Conflict, NotFound
from memory.text.past import asks_about_past
from tests.support.memory import add_all, listed, recalled

pytestmark = pytest.mark.usefixtures("hashed")


def now():
    return timezone.now().isoformat()


def versions(person, **which):
    return person.call("memory_history", **which)["versions"]


@pytest.fixture
def moved(owner):
    """Moved in 2023, which was learnt only after `before`."""
    turin = owner.call("memory_add", text="Mira lives in Turin", key="city", at="2020-01-01")["id"]
    before = now()
    lyon = owner.call("memory_add", text="Mira lives in Lyon", key="city", at="2023-01-01")["id"]
    return turin, before, lyon


def test_every_read_takes_both_axes(owner, moved):
    turin, before, lyon = moved
    for times, uid in (
        ({}, lyon),
        ({"as_of": "2022-12-31T23:59:59"}, turin),
        ({"as_of": "2023-01-01"}, lyon),
        ({"known_at": before}, turin),
        ({"as_of": "2024-01-01", "known_at": before}, turin),
    ):
        assert [
            hit["id"] for hit in owner.call("memory_recall", query="Mira", **times)["hits"]
        ] == [uid]
        assert owner.call("memory_context", query="Mira", **times)["ids"] == [uid]
        assert [item["id"] for item in owner.call("memory_list", **times)["items"]] == [uid]
        assert owner.call("memory_get", key="city", **times)["id"] == uid
        assert owner.call("memory_stats", **times)["memories"] == 1
        if times:
            for query in (None, "Mira"):
                assert [
                    each["id"] for each in owner.call("memory_asof", query=query, **times)["items"]
                ] == [uid]
    assert listed(owner, as_of="2019-01-01") == listed(owner, known_at="2024-01-01") == []


def test_a_memory_is_shown_as_it_was_known(owner, moved):
    turin, before, lyon = moved

    then = owner.call("memory_get", id=turin, known_at=before)

    assert (then["status"], then["valid_until"]) == ("current", None)
    assert owner.call("memory_get", id=lyon, as_of="2021-01-01")["status"] == "superseded"
    with pytest.raises(NotFound):
        owner.call("memory_get", id=lyon, known_at=before)


def test_an_edit_is_undone_by_known_at_and_shown_in_history(owner):
    [uid] = add_all(owner, ["The shop opens at 8"], title="Hours")
    before = now()
    owner.call("memory_pin", id=uid)
    owner.call("memory_update", id=uid, text="The shop opens at 9 sharp", title=None)

    [hit] = owner.call("memory_recall", query="shop", known_at=before)["hits"]

    assert (hit["match"], hit["title"], hit["pinned"]) == ("The shop opens at 8", "Hours", False)
    old, new = versions(owner, id=uid)
    assert (old["text"], old["why"], new["why"]) == ("The shop opens at 8", "edited", None)
    assert old["known_until"] == new["known_from"]
    assert [change["reason"] for change in old["changes"]] == ["pinned"]


def test_a_correction_was_never_true_and_inherits_the_interval(owner, moved):
    turin, _, lyon = moved
    owner.call("memory_update", id=lyon, tags=["home"])
    before = now()

    fixed = owner.call("memory_correct", id=lyon, text="Mira lives in Lille")["id"]

    memory = owner.call("memory_get", id=fixed)
    assert (memory["evidence"], memory["key"], memory["tags"]) == ("manual", "city", ["home"])
    assert memory["valid_from"] == "2023-01-01T00:00:00Z"
    assert listed(owner, as_of="2023-06-01") == ["Mira lives in Lille"]
    assert listed(owner, as_of="2023-06-01", known_at=before) == ["Mira lives in Lyon"]
    for asked in (turin, lyon, fixed):
        assert [(each["id"], each["why"]) for each in versions(owner, id=asked)] == [
            (turin, "same key"),
            (lyon, "correction"),
            (fixed, None),
        ]
    for stale in (turin, lyon):
        with pytest.raises(Conflict, match="no longer the current version"):
            owner.call("memory_correct", id=stale, text="Mira lives in Bari")


def test_a_correction_into_a_known_fact_leaves_one_copy(owner):
    wrong, right = add_all(owner, ["Pip eets carrots", "Pip eats carrots"])

    assert owner.call("memory_correct", id=wrong, text="Pip eats carrots.")["id"] == right
    assert listed(owner) == ["Pip eats carrots"]


def test_an_entitys_history_has_every_version_and_nothing_else(owner, moved):
    add_all(owner, ["Olek keeps bees"])

    assert [each["text"][-4:] for each in versions(owner, entity="mira")] == ["urin", "Lyon"]
    assert len(versions(owner, entity="Mira", known_at=moved[1])) == 1
    assert len(versions(owner, entity="Mira", as_of="2021")) == 1


@pytest.mark.parametrize("embedder", ["hash", "default"])
def test_a_question_about_the_past_finds_the_superseded_fact_marked_so(owner, settings, embedder):
    settings.EMBEDDER = embedder
    for text, at in (
        ("I live in Turin", "2018"),
        ("I live in Lyon", "2021"),
        ("I live in Oslo", "2024"),
    ):
        owner.call("memory_add", text=text, at=at)
    owner.call("memory_add", text="The boiler was serviced", at="2019-05-01")

    def first(query):
        hit = owner.call("memory_recall", query=query)["hits"][0]
        return hit["text"].split()[-1], hit["status"]

    assert first("Where did I live in 2019?") == ("Turin", "superseded")
    assert first("Where did I live in March 2022?") == ("Lyon", "superseded")
    assert (
        first("Where did I live before?")[1] == first("Where did I use to live?")[1] == "superseded"
    )
    assert [text for text in recalled(owner, "Where do I live?") if "live" in text] == [
        "I live in Oslo"
    ]
    reply = registry.call(owner.caller, "memory_recall", {"query": "Where did I live in 2019?"})
    assert "superseded 2021-01-01" in reply.text.splitlines()[0]


@pytest.mark.parametrize(
    ("question", "is_past"),
    [
        ("What was my previous address?", True),
        ("Which editor did we use before?", True),
        ("Wo habe ich früher gewohnt?", True),
        ("I used to play what?", True),
        ("What must I do before deploying?", False),
        ("How old is Pip?", False),
        ("What do we use to deploy?", False),
        ("Which key is used to sign releases?", False),
        ("What was the gate code?", False),
    ],
)
def test_only_plain_signs_make_a_question_one_about_the_past(question, is_past):
    assert asks_about_past(question) is is_past


def test_yesterday_is_the_day_before_it_was_said(owner):
    [uid] = add_all(owner, ["Yesterday I planted garlic"], at="2023-10-14T10:00", type="episodic")

    reply = registry.call(owner.caller, "memory_get", {"id": uid})

    assert (reply.data["about_from"][:10], reply.data["about_until"][:10]) == (
        "2023-10-13",
        "2023-10-14",
    )
    assert "speaks of 2023-10-13" in reply.text
