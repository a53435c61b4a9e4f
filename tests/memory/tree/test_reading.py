from dataclasses import replace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import registry
from core.errors import InvalidArgument, NotFound
from memory.index.whole import tag_in, whole_vectors
from memory.models import Memory
from memory.recall import candidates
from memory.tree.descending import nearest
from tests.support.memory import add_all, listed, recalled
from tests.support.topics import notes, place

pytestmark = pytest.mark.usefixtures("hashed")


@pytest.fixture
def topics(owner):
    """The ids of four topics of 15 facts, by subject."""
    add_all(owner, notes(60))
    place()
    children = owner.call("memory_describe", id="semantic")["children"]
    return {child["label"].split(",")[0].lower(): child["id"] for child in children}


def ids(steps):
    return [step["id"] for step in steps]


def test_a_small_tree_shows_its_memories_and_what_waits(owner):
    add_all(owner, notes(3))
    assert owner.call("memory_describe")["pending"] == 3
    place()
    root = owner.call("memory_describe")
    assert (root["size"], root["pending"]) == (3, 0)
    assert [(each["label"], each["size"]) for each in root["children"]] == [
        ("Facts", 3),
        ("Events", 0),
        ("Rules", 0),
    ]
    facts = owner.call("memory_describe", id="semantic")
    assert (facts["children"], len(facts["memories"])) == ([], 3)


def test_a_leaf_is_paged_from_its_medoid(owner, topics):
    first = owner.call("memory_describe", id=topics["kiln"], limit=10)
    rest = owner.call("memory_describe", id=topics["kiln"], cursor=first["next_cursor"])
    assert first["memories"][0] == first["medoid"]
    assert (first["truncated"], rest["next_cursor"]) == (True, None)
    assert len(set(ids(first["memories"] + rest["memories"]))) == first["size"] == 15
    assert ids(first["path"]) == ["root", "semantic"]
    memory = owner.call("memory_describe", id=first["medoid"]["id"])
    assert (memory["kind"], ids(memory["path"])[-1]) == ("memory", topics["kiln"])
    with pytest.raises(InvalidArgument, match="next_cursor"):
        owner.call("memory_describe", id=topics["kiln"], cursor="x")


def test_a_model_reads_labels_with_their_ids(owner, topics):
    text = registry.call(owner.caller, "memory_describe", {"id": "semantic"}).text
    assert text.startswith("Memory > Facts (60 memories")
    assert f"(15 memories, id {topics['kiln']})" in text


def test_collections_have_trees_of_their_own(owner, topics):
    add_all(owner, notes(2), collection="shed")
    place()
    facts = owner.call("memory_describe", id="semantic", limit=1)
    assert ([each["label"] for each in facts["children"]], facts["size"]) == (["default"], 62)
    assert facts["truncated"]
    assert owner.call("memory_describe", id=topics["kiln"])["path"][-1]["label"] == "default"
    assert len(owner.call("memory_describe", id="semantic", collection="shed")["memories"]) == 2


def test_topics_are_hidden_from_others_and_from_confined_keys(owner, outsider, topics):
    for caller in (outsider.caller, replace(owner.caller, collection="shed")):
        assert registry.call(caller, "memory_describe", {}).data["size"] == 0
        for tool, arguments in [
            ("memory_describe", {"id": topics["kiln"]}),
            ("memory_recall", {"query": "kiln", "topic": topics["kiln"]}),
            ("memory_export", {"topics": [topics["kiln"]]}),
        ]:
            with pytest.raises(NotFound):
                registry.call(caller, tool, arguments)


def test_a_card_costs_the_same_however_much_lies_below(owner, topics):
    def queries():
        with CaptureQueriesContext(connection) as made:
            owner.call("memory_describe", id="semantic")
        return len(made)

    before = queries()
    add_all(owner, notes(200, seed=1))
    place()
    assert queries() == before


def test_reads_keep_to_topics(owner, topics):
    two = [topics["kiln"], topics["violin"]]
    assert len(listed(owner, topics=two)) == 30
    assert len(listed(owner, topics=["semantic"], limit=99)) == 60
    assert listed(owner, topics=["episodic"]) == []
    assert len(listed(owner, topics=two[:1])) == 15


@pytest.mark.parametrize("beam", [None, 1])
@pytest.mark.parametrize("small", [0, 1200])
def test_keeping_to_a_topic_never_shortens_the_answer(owner, topics, monkeypatch, beam, small):
    monkeypatch.setattr(candidates, "SMALL_PASSAGES", small)
    texts = recalled(owner, "violin", topic=topics["kiln"], k=15, min_relevance=0, beam=beam)
    assert ["kiln" in text for text in texts] == [True] * 15


def test_a_descent_answers_with_its_path(owner, topics):
    found = owner.call("memory_recall", query="beehive violin beehive", beam=1, min_relevance=0)
    assert ids(found["path"]) == ["root", "semantic", topics["beehive"]]
    assert ["beehive" in hit["text"] for hit in found["hits"]] == [True] * 8
    assert "path" not in owner.call("memory_recall", query="beehive")


def test_a_descent_widens_for_more_and_sees_what_is_not_placed(owner, topics):
    assert len(recalled(owner, "beehive", beam=1, k=40, min_relevance=0)) == 40
    add_all(owner, ["The quokka sleeps."])
    assert recalled(owner, "quokka", beam=1)[0] == "The quokka sleeps."


def test_nearest_finds_a_memory_by_reading_its_leaf(owner, topics):
    tag, some = tag_in(owner.user.space_id), Memory.objects.all()[:5]
    whole = whole_vectors([memory.pk for memory in some], tag)
    found = nearest(some[0].collection_id, whole.vectors, tag, beam=1)
    assert np.array_equal([near.ids[0] for near in found], whole.ids)
    assert {near.read for near in found} == {15}
