import json
from dataclasses import replace

import pytest

from core.errors import Forbidden, NotFound
from tests.support.memory import add_all, listed, recalled

pytestmark = pytest.mark.usefixtures("hashed")

BY_ID = [
    ("memory_get", {}),
    ("memory_update", {"text": "Changed"}),
    ("memory_pin", {}),
    ("memory_feedback", {}),
    ("memory_delete", {}),
    ("memory_correct", {"text": "Changed"}),
    ("memory_dismiss", {}),
    ("memory_history", {}),
]


def limited(person, **changes):
    return replace(person, caller=replace(person.caller, **changes))


def everything_said_to(person):
    return json.dumps(
        [
            person.call(
                "memory_recall",
                query="What does Bruno say Pip chases?",
                explain=True,
                min_relevance=0,
            ),
            person.call("memory_context", query="Pip chases kites"),
            person.call("memory_list", status="all"),
            person.call("memory_stats"),
            person.call("memory_history", entity="Pip"),
            person.call("memory_asof", as_of="2999"),
            person.call("memory_conflicts"),
        ]
    )


def test_nothing_of_anothers_is_in_any_part_of_a_reply(owner, outsider):
    add_all(owner, ["Pip eats carrots"])
    [theirs] = add_all(
        outsider, ["Pip chases Zephyr kites"], author="Bruno Voss", collection="secret"
    )

    said = everything_said_to(owner)

    assert "carrots" in said
    assert not [word for word in ("Zephyr", "Voss", "secret", theirs) if word in said]
    assert owner.call("memory_stats").items() >= {"memories": 1, "passages": 1}.items()


def test_a_confined_key_sees_one_collection_in_every_part_of_a_reply(owner):
    [other] = add_all(owner, ["Pip chases Zephyr kites"], author="Bruno Voss", collection="secret")
    confined = limited(owner, collection="home")
    add_all(confined, ["Pip eats carrots"])

    said = everything_said_to(confined)

    assert listed(owner, collection="home") == ["Pip eats carrots"]
    assert not [word for word in ("Zephyr", "Voss", "secret", other) if word in said]
    assert confined.call("memory_stats")["passages"] == 1


@pytest.mark.parametrize(("tool", "arguments"), BY_ID)
def test_an_id_out_of_reach_looks_like_no_id_at_all(owner, outsider, tool, arguments):
    [uid] = add_all(owner, ["Pip eats carrots"])
    before = owner.call("memory_get", id=uid)

    for stranger in (outsider, limited(owner, collection="other")):
        with pytest.raises(NotFound, match="No memory has the id"):
            stranger.call(tool, id=uid, **arguments)
    assert owner.call("memory_get", id=uid) == before


def test_anothers_memory_cannot_be_superseded(owner, outsider):
    [uid] = add_all(owner, ["Pip eats carrots"])

    with pytest.raises(NotFound):
        outsider.call("memory_add", text="Pip eats nothing", supersedes=[uid])


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_add", {"text": "Hello"}),
        ("memory_recall", {"query": "Hello"}),
        ("memory_delete", {}),
    ],
)
def test_a_confined_key_cannot_name_another_collection(owner, tool, arguments):
    add_all(owner, ["Hello"], collection="secret")

    with pytest.raises(Forbidden, match="confined"):
        limited(owner, collection="home").call(tool, collection="secret", **arguments)


def test_a_shared_space_is_read_but_never_written(owner, teammate, outsider):
    add_all(owner, ["Pip eats carrots"])
    [uid] = add_all(teammate, ["Pip chases kites"])
    reader = limited(owner, shared=(teammate.caller.space,))

    assert sorted(recalled(reader, "Pip")) == ["Pip chases kites", "Pip eats carrots"]
    assert recalled(reader, "Pip", spaces=[teammate.caller.space.uid]) == ["Pip chases kites"]
    with pytest.raises(Forbidden):
        reader.call("memory_delete", id=uid)
    with pytest.raises(NotFound):
        recalled(reader, "Pip", spaces=[outsider.caller.space.uid])
