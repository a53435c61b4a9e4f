import pytest
from django.apps import apps

from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from core.registry import call
from memory.models import Space
from memory.writing.deleting import delete_space
from tests.support.memory import add_all, listed, recalled, tables_holding

pytestmark = pytest.mark.usefixtures("hashed")


def filled_tables():
    models = apps.get_app_config("memory").get_models()
    return {model.__name__ for model in models if model.objects.exists()}


def test_deleting_leaves_no_version_and_nothing_derived(owner):
    fields = {"key": "mooring", "author": "Quillon", "thread": "Quillon trip"}
    _, uid = add_all(owner, ["We moored at Quillon Bay", "We left Quillon Bay"], **fields)
    owner.call("memory_update", id=uid, text="We sailed on")

    assert owner.call("memory_delete", id=uid) == {"deleted": 2}

    assert tables_holding("quillon") == []
    assert filled_tables() == {"Space", "Collection"}
    assert recalled(owner, "Quillon Bay", min_relevance=0) == []
    assert owner.call("memory_stats")["passages"] == 0


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"ids": []},
        {"id": ""},
        {"collection": ""},
        {"id": None, "collection": "default"},
        {"id": "a", "source": "b"},
    ],
)
def test_a_vague_delete_is_refused(owner, arguments):
    add_all(owner, ["Keep me"])

    with pytest.raises(InvalidArgument):
        owner.call("memory_delete", **arguments)
    assert listed(owner) == ["Keep me"]


def test_one_unknown_id_refuses_the_whole_call(owner):
    ids = add_all(owner, ["One", "Two"])

    with pytest.raises(NotFound):
        owner.call("memory_delete", ids=[*ids, "nothing"])
    assert owner.call("memory_delete", ids=ids + ids) == {"deleted": 2}


def test_a_collection_goes_whole_and_alone(owner):
    add_all(owner, ["One", "Two"], collection="a")
    add_all(owner, ["One"], collection="b")

    assert owner.call("memory_delete", collection="a") == {"deleted": 2}
    assert owner.call("memory_stats")["collections"] == {"b": 1}
    with pytest.raises(NotFound):
        owner.call("memory_delete", collection="a")


def test_a_source_in_several_collections_must_be_told_apart(owner):
    add_all(owner, ["One"], collection="a", source="notes.md")
    add_all(owner, ["Two"], collection="b", source="notes.md")

    with pytest.raises(InvalidArgument, match="several collections"):
        owner.call("memory_delete", source="notes.md")
    assert owner.call("memory_delete", source="notes.md", collection="a") == {"deleted": 1}
    assert listed(owner) == ["Two"]


def test_deleting_a_source_spares_versions_from_elsewhere(owner):
    add_all(owner, ["Turin"], key="city", source="old.md")
    add_all(owner, ["Lyon"], key="city", source="new.md")

    owner.call("memory_delete", source="old.md")

    assert listed(owner, status="all") == ["Lyon"]


def test_erasing_one_user_leaves_the_other(owner, teammate):
    add_all(owner, ["Quillon one", "Quillon two", "Quillon three"], author="Ines")
    add_all(teammate, ["One", "Two", "Three"])

    owner.user.delete()

    assert tables_holding("quillon") == []
    assert len(recalled(teammate, "one two three")) == 3


def test_a_deleted_space_leaves_no_row(db):
    space = Space.objects.create()
    call(Caller(space.ref), "memory_add", {"text": "Pip eats carrots", "author": "Ines"})

    delete_space(space)

    assert filled_tables() == set()


def test_deleting_an_old_version_spares_the_fact_that_replaced_it(owner):
    _, lyon, _ = add_all(owner, ["Turin", "Lyon", "Oslo"], key="city")

    assert owner.call("memory_delete", id=lyon) == {"deleted": 2}
    assert listed(owner, status="all") == ["Oslo"]


def test_deleting_by_the_first_id_takes_its_corrections(owner):
    [uid] = add_all(owner, ["Quillon Bey"])
    owner.call("memory_correct", id=uid, text="Quillon Bay")

    assert owner.call("memory_delete", id=uid) == {"deleted": 2}
    assert tables_holding("quillon") == []


def test_what_a_memory_was_said_to_supersede_goes_with_it(owner):
    [old] = add_all(owner, ["Quillon Bay"])
    new = owner.call("memory_add", text="Tarn Head", supersedes=[old])["id"]

    assert owner.call("memory_delete", id=new) == {"deleted": 2}
