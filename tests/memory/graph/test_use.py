from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from memory.graph.use import MOST_TOGETHER, drain_use, note_recalled
from memory.models import Edge, Memory
from tests.support.graph import edges
from tests.support.memory import add_all, recalled

pytestmark = pytest.mark.usefixtures("hashed")


def parts(person):
    return person.call("memory_recall", query="ferry", explain=True)["hits"][0]["explain"]["parts"]


def test_recall_writes_nothing_until_the_sweep_counts_it(owner):
    first, second = add_all(owner, ["The ferry is blue", "The ferry is late"])
    before = parts(owner)
    assert parts(owner) == before
    assert (edges(owner, "together"), Memory.objects.filter(uses=0).count()) == (set(), 2)

    drain_use()

    assert edges(owner, "together") == {(second, first)}
    assert Edge.objects.get(kind="together").weight == 2
    assert 0 < parts(owner)["use"] < 0.03


def test_use_and_feedback_fade_and_an_old_verdict_yields_to_a_new_one(owner):
    [uid] = add_all(owner, ["The ferry is blue"])
    for _ in range(4):
        owner.call("memory_feedback", id=uid)
        recalled(owner, "ferry")
    drain_use()
    fresh = parts(owner)

    Memory.objects.update(
        used_at=F("used_at") - timedelta(60), rated_at=F("rated_at") - timedelta(720)
    )

    old = parts(owner)
    assert 0 < old["use"] < fresh["use"] / 2
    assert 0 < old["feedback"] < fresh["feedback"] / 2
    owner.call("memory_feedback", id=uid, helpful=False)
    assert parts(owner)["feedback"] < 0


def test_together_is_capped_and_keeps_the_strongest(owner):
    add_all(owner, [f"Note {n}" for n in range(30)])
    hub, friend, *others = Memory.objects.order_by("pk").values_list("pk", flat=True)
    for pk in [friend, friend, *others]:
        note_recalled(owner.caller.space.pk, [hub, pk])

    drain_use()

    pairs = list(Edge.objects.filter(kind="together").values_list("source", "target"))
    assert Counter(pk for pair in pairs for pk in pair)[hub] == MOST_TOGETHER
    assert (friend, hub) in pairs


def test_use_crosses_no_collection_or_space_and_outlives_no_memory(owner, outsider):
    for person, collection in [(owner, "a"), (owner, "b"), (outsider, "a")]:
        add_all(person, ["The ferry is blue"], collection=collection)
    [gone] = add_all(owner, ["The ferry is late"], collection="a")
    note_recalled(owner.caller.space.pk, list(Memory.objects.values_list("pk", flat=True)))
    owner.call("memory_delete", id=gone)

    drain_use()

    assert not Edge.objects.exists()
    assert list(Memory.objects.order_by("pk").values_list("uses", flat=True)) == [1, 1, 0]


def test_without_redis_recall_answers_and_its_use_is_lost(owner, settings, tmp_path):
    add_all(owner, ["The ferry is blue"])
    settings.REDIS_URL = f"unix://{tmp_path}/none"

    assert recalled(owner, "ferry") == ["The ferry is blue"]
    drain_use()

    assert Memory.objects.get().uses == 0
