import random
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from core import hooks
from memory.index.whole import tag_in, whole_vectors
from memory.models import Memory, Pending, Placement, Topic
from memory.tree import growing, placing
from memory.tree.vectors import read_total
from tests.support.memory import add_all, tables_holding, work
from tests.support.topics import SUBJECTS, notes, place

pytestmark = pytest.mark.usefixtures("hashed")


def check(topic):
    """Assert every rule of a topic and those below it. Gives the memories that it holds."""
    children = list(topic.children.all())
    held = list(Placement.objects.filter(topic=topic).values_list("memory", flat=True))
    if topic.is_leaf:
        assert not children
        assert 0 < len(held) <= growing.LEAF_MOST
    else:
        assert not held
        assert 3 <= len({child.label.casefold() for child in children}) == len(children) <= 12
        held = [pk for child in children for pk in check(child)]
    assert topic.size == len(held)
    assert topic.medoid_id in held
    total = whole_vectors(held, tag_in(topic.space_id)).vectors.sum(axis=0)
    assert np.allclose(read_total(topic.total) / len(held), total / len(held), atol=0.01)
    return held


def check_all():
    held = [pk for top in Topic.objects.filter(parent=None) for pk in check(top)]
    current = Memory.objects.filter(status="current", hidden=None)
    assert sorted(held) == sorted(current.values_list("pk", flat=True))


def top_topics(person, type_="semantic"):
    return person.call("memory_describe", id=type_)["children"]


def depth(topic):
    return 1 + max(map(depth, topic.children.all()), default=0)


@pytest.mark.parametrize("batch", [100, 7])
def test_subjects_become_topics_however_they_arrive(owner, batch):
    texts = notes(100)
    for first in range(0, 100, batch):
        add_all(owner, texts[first : first + batch])
        place()
    check_all()
    found = {each["label"].split(",")[0].lower(): each["size"] for each in top_topics(owner)}
    assert found == dict.fromkeys(SUBJECTS, 25)


def test_the_worker_places_memories_with_no_embedder_too(owner, settings):
    settings.EMBEDDER = "none"
    add_all(owner, notes(40))
    work()
    assert [each["size"] for each in top_topics(owner)] == [10] * 4
    assert owner.call("memory_recall", query="kiln", beam=1)["path"][-1]["label"].startswith("Kiln")


def test_identical_vectors_give_a_balanced_tree(owner):
    items = [{"text": "The pump ran.", "external_id": str(number)} for number in range(300)]
    owner.call("memory_add_many", items=items)
    place()
    check_all()
    assert depth(Topic.objects.get(parent=None)) <= 4


@pytest.mark.parametrize("rebuilt_most", [6000, 25])
def test_the_rules_hold_through_any_changes(owner, monkeypatch, rebuilt_most):
    for name, value in {"LEAF_MOST": 12, "JOIN_AT": 12, "REBUILT_MOST": rebuilt_most}.items():
        monkeypatch.setattr(growing, name, value)
    chance, ids = random.Random(rebuilt_most), []
    for turn in range(6):
        ids += add_all(owner, notes(45, turn), type="episodic")
        chance.shuffle(ids)
        owner.call("memory_update", id=ids[0], text=f"A changed text {turn}.")
        owner.call("memory_update", id=ids[1], type="procedural")
        owner.call("memory_update", id=ids[2], collection=f"other {turn % 2}")
        owner.call("memory_dismiss", id=ids.pop())
        ids.append(owner.call("memory_correct", id=ids.pop(), text=f"Corrected {turn}.")["id"])
        place()
        check_all()
        owner.call("memory_delete", ids=[ids.pop() for _ in range(15)])
        check_all()
    owner.call("memory_delete", ids=ids[5:])
    check_all()
    assert not Topic.objects.filter(is_leaf=False).exists()


def test_topics_keep_their_ids_through_a_rebuild(owner):
    add_all(owner, notes(60))
    place()
    before = {each["id"] for each in top_topics(owner)}
    add_all(owner, notes(40, seed=1))
    place()
    assert Topic.objects.get(parent=None).changes == 0
    assert {each["id"] for each in top_topics(owner)} == before


@pytest.mark.parametrize("how", ["delete", "edit"])
def test_a_memorys_words_leave_with_it(owner, how):
    add_all(owner, notes(40))
    [uid] = add_all(owner, ["The kiln, kiln of Zanzibar holds the quokka."])
    place()
    assert "memory_topic" in tables_holding("quokka")
    if how == "delete":
        owner.call("memory_delete", id=uid)
    else:
        owner.call("memory_update", id=uid, text="The kiln is cold.")
        place()
    for word in ("quokka", "Zanzibar"):
        assert not {"memory_topic", "memory_placement"} & set(tables_holding(word))
    check_all()


@pytest.mark.parametrize("erased", ["placed", "arriving"])
def test_what_is_erased_during_the_work_does_not_come_back(owner, monkeypatch, erased):
    ids = {"placed": add_all(owner, ["The quokka sleeps.", *notes(35)])}
    place()
    ids["arriving"] = add_all(owner, ["The wombat digs.", *notes(20, seed=1)])

    def settle_then_erase(tree, *, renew):
        growing.settle(tree, renew=renew)
        monkeypatch.undo()
        owner.call("memory_delete", id=ids[erased][0])

    monkeypatch.setattr(placing, "settle", settle_then_erase)
    place()
    assert not tables_holding("quokka" if erased == "placed" else "wombat")
    check_all()


def test_a_lapsed_memory_leaves_by_housekeeping(owner):
    add_all(owner, ["The gate is open."], ttl_days=1)
    place()
    assert Placement.objects.count() == 1
    past = timezone.now() - timedelta(1)
    Memory.objects.update(valid_from=past, valid_until=past)
    assert placing.queue_lapsed in hooks.housekeeping
    placing.queue_lapsed()
    place()
    assert not Topic.objects.exists()
    assert not Pending.objects.filter(stage=Pending.Stage.PLACE).exists()


def test_a_tree_is_built_again_for_another_embedder(owner, settings):
    settings.EMBEDDER = "none"
    add_all(owner, notes(40))
    place()
    settings.EMBEDDER = "hash"
    work()
    work()
    assert set(Topic.objects.values_list("tag", flat=True)) == {tag_in(owner.user.space_id)}
    check_all()


def test_a_collection_goes_with_its_trees(owner):
    add_all(owner, notes(40))
    place()
    owner.call("memory_delete", collection="default")
    assert not Topic.objects.exists()
    assert not Placement.objects.exists()
