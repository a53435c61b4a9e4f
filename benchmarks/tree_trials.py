"""The measurements of `benchmarks.tree`. Importing this needs Django to be set up."""

import random
import secrets
import time
from collections.abc import Iterable
from itertools import islice
from statistics import median

import numpy as np

from accounts.models import User
from benchmarks.datasets import Item, Suite
from benchmarks.errors import BenchmarkError
from benchmarks.progress import say
from benchmarks.tree import BEAM, TOP, Cost, Descent
from benchmarks.workload import SEED, invent_memories
from core import limits, registry
from core.caller import Caller
from gateway.callers import user_caller
from memory import runtime
from memory.index.whole import tag_in, whole_vectors
from memory.models import Collection, Topic
from memory.pending import add_pending
from memory.text.sentences import split_passages
from memory.tree.descending import nearest
from memory.tree.placing import place_pending

_QUESTIONS = 500
_GROWN_BY = 10
_READS = 31


def measure_descent(suites: list[Suite], size: int) -> list[Descent]:
    """Real passages, all in one tree, and the suites' own questions."""
    embedder = runtime.embedder()
    if embedder is None:
        raise BenchmarkError("A descent needs an embedder. Unset FERNERY_EMBEDDER.")
    say(f"Loading up to {size:,} passages.")
    _, collection = _load({"text": text} for text in islice(_passages(suites), size))
    tag = tag_in(collection.space_id)
    whole = whole_vectors(collection.memories.values_list("pk", flat=True), tag)
    asked = sorted({question.text for suite in suites for question in suite.questions})
    asked = random.Random(SEED).sample(asked, min(len(asked), _QUESTIONS))
    vectors = np.array([each.vector for each in embedder.embed(asked, query=True)])
    exact = whole.ids[np.argsort(-vectors @ whole.vectors.T, kind="stable")[:, :TOP]]

    def descent(name: str) -> Descent:
        reached = nearest(collection.pk, vectors, tag, beam=BEAM, k=len(whole.ids))
        found = [np.isin(best, near.ids).mean() for best, near in zip(exact, reached, strict=True)]
        read = np.mean([near.read for near in reached]) / len(whole.ids)
        return Descent(name, len(whole.ids), 100 * float(np.mean(found)), 100 * float(read))

    list(place_pending(collection.pk))
    at_once = descent("built at once")
    say(f"Growing the tree again, {_GROWN_BY} at a time.")
    Topic.objects.filter(collection=collection).delete()
    for first in range(0, len(whole.ids), _GROWN_BY):
        add_pending(whole.ids[first : first + _GROWN_BY].tolist())
        list(place_pending(collection.pk))
    return [at_once, descent(f"grown by {_GROWN_BY}")]


def measure_cost(suites: list[Suite], size: int) -> Cost:
    say(f"Loading {size:,} invented turns.")
    corpora = [corpus for suite in suites if suite.is_conversation for corpus in suite.corpora]
    caller, collection = _load(islice(invent_memories(corpora), size))
    say("Building their tree.")
    started = time.perf_counter()
    list(place_pending(collection.pk))
    seconds = time.perf_counter() - started
    children = registry.call(caller, "memory_describe", {"id": "episodic"}).data["children"]
    opened = ["root", "episodic", children[0]["id"] if children else "episodic"]
    topics = Topic.objects.filter(collection=collection).count()
    return Cost(size, topics, seconds, *(_milliseconds(caller, uid) for uid in opened))


def _passages(suites: list[Suite]) -> list[str]:
    """In the order they were written. A long message gives one for each of its passages."""
    texts = (
        (f"{item['author']}: " if item.get("author") else "") + item["text"][start:stop]
        for suite in sorted(suites, key=lambda suite: suite.name == "beam")
        for corpus in suite.corpora
        for item in corpus.items
        for start, stop in split_passages(item["text"])
    )
    return list(dict.fromkeys(texts))


def _load(items: Iterable[Item]) -> tuple[Caller, Collection]:
    caller = user_caller(User.objects.create_user(f"benchmark-{secrets.token_hex(6)}@example.com"))
    events = (item | {"type": "episodic"} for item in items)
    while batch := list(islice(events, limits.BATCH_ITEMS)):
        registry.call(caller, "memory_add_many", {"items": batch})
    return caller, Collection.objects.get(space=caller.space.pk)


def _milliseconds(caller: Caller, uid: str) -> float:
    times = []
    for _ in range(_READS):
        started = time.perf_counter()
        registry.call(caller, "memory_describe", {"id": uid})
        times.append(time.perf_counter() - started)
    return 1000 * median(times)
