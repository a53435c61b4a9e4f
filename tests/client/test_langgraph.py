"""The store, beside LangGraph's own."""

import asyncio
import random
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from fernery.errors import TooLarge
from fernery.langgraph import FerneryStore
from memory.models import Memory
from tests.support.sdk import run_examples

LABELS = ["a", "ab", "A", "a/b", "é "]
ODD = [
    None,
    True,
    1,
    1.0,
    "1",
    "",
    "x\x00",
    "é",
    [1, "x"],
    {"in": 1},
    {},
    10**30,
    "sk-" + "a1B2" * 12,
]
SIGNS = ["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]


def operation(rng):
    def path(least, labels=LABELS):
        return tuple(rng.choices(labels[: rng.choice([2, 9])], k=rng.randint(least, 2)))

    place, odd = (path(1), rng.choice(["k", "K", ""])), rng.choice(ODD)
    value = {
        "n": rng.choice([0, 1, 2.5, "2"]),
        rng.choice(["odd", "a.b"]): odd,
        "text": "I live here",
    }
    tests = [{"n": {rng.choice(SIGNS): rng.choice([1, 2, "2"])}}, {"odd": odd}, {"a.b": odd}]
    tests += [{"odd": {"$ne": odd}}, {"odd": {"in": {"$eq": 1}}}, {"n": 1, "odd": None}, None]
    ends = [MatchCondition(end, path(1, ["*", *LABELS])) for end in ("prefix", "suffix")]
    return rng.choice(
        [
            *[PutOp(*place, value, rng.choice([None, False, ["text"]]))] * 4,
            PutOp(*place, rng.choice([None, None, {"n": 0}])),
            GetOp(*place),
            *[SearchOp(path(0), rng.choice(tests), 500, 0, rng.choice([None, "live"]))] * 3,
            ListNamespacesOp(
                tuple(rng.sample(ends, rng.randint(0, 2))),
                rng.choice([None, 1]),
                3,
                rng.randint(0, 1),
            ),
        ]
    )


def plainly(result):
    if isinstance(result, list):
        return result if all(type(e) is tuple for e in result) else sorted(map(plainly, result))
    return result and repr((result.namespace, result.key, result.value))


@pytest.mark.parametrize("seed", [1, 2])
def test_it_agrees_with_the_in_memory_store(sdk, seed):
    rng, ours, theirs = random.Random(seed), FerneryStore(sdk), InMemoryStore()
    for number in range(90):
        ops = [operation(rng) for _ in range(rng.randint(1, 3))]
        found = asyncio.run(ours.abatch(ops)) if number % 2 else ours.batch(ops)
        for op, result in zip(ops, found, strict=True):
            # That store goes on listing a namespace that has been emptied, or only looked in.
            for empty in [name for name, items in theirs._data.items() if not items]:
                del theirs._data[empty]
            if not isinstance(op, PutOp):
                assert plainly(result) == plainly(theirs.batch([op])[0]), op
        theirs.batch([op for op in ops if isinstance(op, PutOp)])
    everything = ours.search((), limit=500)
    assert len(everything) > 15
    for query in (None, "live"):
        pages = [
            ours.search((), query=query, limit=7, offset=n) for n in range(0, len(everything), 7)
        ]
        assert plainly([item for page in pages for item in page]) == plainly(everything)


def test_a_search_reads_only_what_was_indexed(sdk):
    store = FerneryStore(sdk, fields=["text"])
    store.put(("u",), "bees", {"text": "Keeps bees", "aside": "kiln"})
    store.put(("u",), "kiln", {"text": "Fires a kiln"})
    store.put(("u",), "hidden", {"text": "A kiln, a kiln"}, index=False)
    found = store.search(("u",), query="kiln")
    assert (found[0].key, found[-1].key, found[-1].score) == ("kiln", "hidden", None)
    with pytest.raises(TooLarge):
        store.put(("u",), "kiln", {"text": "long " * 20_000})
    with pytest.raises(ValueError, match="Unsupported"):
        store.search(("nothing",), filter={"a": {"$in": [1]}})


def test_dates_are_ordered_as_text_and_any_script_has_room(sdk):
    store, value = FerneryStore(sdk), {"on": "2024-05-01", "text": "安" * 15_000 + "\ud83d\x00"}
    store.put(("u",), "k", value)
    assert [each.value for each in store.search(("u",), filter={"on": {"$gt": "2024"}})] == [value]


def test_items_expire_unless_they_are_read(sdk):
    def wait(minutes):
        moved = {
            n: F(n) - timedelta(minutes=minutes)
            for n in ("valid_from", "valid_until", "stated_until")
        }
        Memory.objects.update(**moved)

    store = FerneryStore(sdk, ttl={"default_ttl": 10})
    for key in ("read", "unread", "kept"):
        store.put(("u",), key, {"a": key})
    store.put(("u",), "kept", {"a": "kept"}, ttl=None)
    wait(6)
    assert store.get(("u",), "read")
    assert store.get(("u",), "unread", refresh_ttl=False)
    wait(6)
    assert {each.key for each in store.search(("u",))} == {"read", "kept"}
    store.put(("u",), "unread", {"a": "again"})
    assert store.get(("u",), "unread").value == {"a": "again"}
    wait(20)
    store.delete(("u",), "read")
    assert Memory.objects.filter(valid_until__lt=timezone.now()).count() == 1


def test_the_manuals_graph(sdk, capsys):
    run_examples("langgraph")
    assert "walnuts" in capsys.readouterr().out
