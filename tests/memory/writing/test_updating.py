import pytest

from core.errors import Conflict, InvalidArgument
from memory.models import Revision, Speaker
from tests.support.memory import add_all, listed, recalled

pytestmark = pytest.mark.usefixtures("hashed")


def test_omitted_fields_stay_and_null_clears(owner):
    [uid] = add_all(
        owner, ["Opens at 8"], title="Hours", kind="note", tags=["shop"], type="procedural"
    )

    memory = owner.call("memory_update", id=f"memory:{uid}", title=None, tags=None, page=2)

    assert memory.items() >= {"id": uid, "text": "Opens at 8", "kind": "note", "page": 2}.items()
    assert (memory["title"], memory["tags"], memory["type"]) == (None, [], "procedural")


def test_new_text_is_found_the_old_is_not_and_a_revision_keeps_it(owner):
    [uid] = add_all(owner, ["Moor at Quillon Bay"], entities=["Harbour"])

    memory = owner.call("memory_update", id=uid, text="We anchor off Tarn Head")

    assert memory["entities"] == ["Harbour", "Tarn Head"]
    assert recalled(owner, "Tarn Head") == ["We anchor off Tarn Head"]
    assert recalled(owner, "Quillon") == []
    assert Revision.objects.get().fields["text"] == "Moor at Quillon Bay"


def test_an_update_that_changes_nothing_records_nothing(owner):
    [uid] = add_all(owner, ["Opens at 8"], metadata={"open": 1})

    owner.call("memory_update", id=uid, text="Opens at 8", metadata={"open": 1})
    assert not Revision.objects.exists()
    assert owner.call("memory_update", id=uid, metadata={"open": True})["metadata"]["open"] is True


def test_an_update_is_redacted(owner):
    [uid] = add_all(owner, ["The database"])

    memory = owner.call("memory_update", id=uid, text="Use postgres://app:Xk39dj2Lq@db/app")

    assert memory["redacted"]
    assert "Xk39dj2Lq" not in memory["text"]


def test_an_update_cannot_make_a_duplicate_or_clear_the_text(owner):
    one, two = add_all(owner, ["One", "Two"])

    with pytest.raises(Conflict, match=one):
        owner.call("memory_update", id=two, text="one.")
    with pytest.raises(InvalidArgument, match="text cannot be cleared"):
        owner.call("memory_update", id=two, text=None)
    assert listed(owner) == ["Two", "One"]


def test_history_is_not_edited(owner):
    old, _ = add_all(owner, ["Turin", "Lyon"], key="city")

    with pytest.raises(Conflict, match="no longer the current version"):
        owner.call("memory_update", id=old, text="Milan")


def test_taking_a_used_key_supersedes_its_holder(owner):
    add_all(owner, ["Turin"], key="city")
    [uid] = add_all(owner, ["Lyon"])

    owner.call("memory_update", id=uid, key="city")

    assert listed(owner) == ["Lyon"]


def test_moving_the_start_moves_the_predecessors_end(owner):
    old = owner.call("memory_add", text="Turin", key="city", at="2020-01-01")["id"]
    new = owner.call("memory_add", text="Lyon", key="city", at="2023-01-01")["id"]

    owner.call("memory_update", id=new, valid_from="2022-01-01")

    assert owner.call("memory_get", id=old)["valid_until"] == "2022-01-01T00:00:00Z"


def test_a_memory_moves_to_another_collection_with_its_history(owner):
    _, uid = add_all(owner, ["Turin", "Lyon"], key="city", author="Ines")

    owner.call("memory_update", id=uid, collection="people")

    assert recalled(owner, "Lyon", collection="people") == ["Lyon"]
    assert listed(owner, collection="people", status="all") == ["Lyon", "Turin"]
    assert owner.call("memory_stats", collection="default")["passages"] == 0
    assert {speaker.collection.name for speaker in Speaker.objects.all()} == {"people"}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_pin", {}),
        ("memory_feedback", {"helpful": True}),
        ("memory_update", {"importance": 1}),
    ],
)
def test_pins_feedback_and_importance_settle_a_tie_but_not_a_clear_case(owner, tool, arguments):
    older = owner.call("memory_add", text="The hens lay brown eggs", collection="a")["id"]
    owner.call("memory_add", text="The hens lay brown eggs", collection="b")
    [other] = add_all(owner, ["The tractor needs diesel"])
    assert owner.call("memory_recall", query="hens")["hits"][0]["id"] != older

    owner.call(tool, id=older, **arguments)
    owner.call(tool, id=other, **arguments)

    hits = owner.call("memory_recall", query="hens")["hits"]
    assert (hits[0]["id"], hits[-1]["id"]) == (older, other)
