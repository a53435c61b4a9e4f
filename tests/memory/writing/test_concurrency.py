from functools import partial

import pytest

from core.errors import NotFound
from memory.models import Collection, Memory, Passage, Posting
from tests.support.memory import add_all, at_once, listed

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("hashed")]


def test_ten_identical_adds_make_one_memory(owner):
    results = at_once(*[partial(owner.call, "memory_add", text="The gate code is 4471")] * 10)

    assert sorted(result["status"] for result in results) == ["created"] + ["duplicate"] * 9
    assert Memory.objects.get().evidence_count == 10


def test_racing_adds_under_one_key_leave_one_unbroken_line(owner):
    at_once(*[partial(owner.call, "memory_add", text=f"City {n}", key="city") for n in range(8)])

    versions = list(Memory.objects.order_by("valid_from"))
    assert len(versions) == 8
    assert [each.valid_until for each in versions] == [each.valid_from for each in versions[1:]] + [
        None
    ]
    assert len(listed(owner)) == 1


def test_batches_over_the_same_collections_do_not_deadlock(owner):
    def batch(n):
        names = "abc" if n % 2 else "cba"
        items = [{"text": f"Note {n}", "collection": name, "thread": "t"} for name in names]
        return owner.call("memory_add_many", items=items)

    results = at_once(*[partial(batch, n) for n in range(8)])

    assert [len(result["results"]) for result in results] == [3] * 8
    assert [each.memory_count for each in Collection.objects.all()] == [8, 8, 8]
    assert Memory.objects.values("slot").distinct().count() == 24


def test_deletes_racing_with_writes_and_recalls_leave_the_index_in_step(owner):
    for round_ in range(4):
        [uid] = add_all(owner, [f"Ferry {round_}"], collection="a")
        results = at_once(
            partial(owner.call, "memory_update", id=uid, text="Ferry again"),
            partial(owner.call, "memory_delete", id=uid),
            partial(owner.call, "memory_delete", collection="a"),
            partial(owner.call, "memory_add", text=f"Ferry late {round_}", collection="a"),
            partial(owner.call, "memory_recall", query="ferry"),
        )
        assert all(isinstance(result, dict | NotFound) for result in results), results

    kept = set(Memory.objects.values_list("pk", flat=True))
    assert set(Passage.objects.values_list("memory_id", flat=True)) == kept
    assert set(Posting.objects.values_list("memory_id", flat=True)) == kept
    assert owner.call("memory_stats")["passages"] == len(kept)
