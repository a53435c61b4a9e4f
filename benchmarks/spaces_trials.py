"""The measurements of `benchmarks.spaces`. Importing this needs Django to be set up."""

import random
import time
from collections import defaultdict
from itertools import islice
from statistics import fmean, median

import numpy as np
from django.db import connection
from django.utils import timezone

from benchmarks.datasets import Item, Question, Suite
from benchmarks.progress import say
from benchmarks.quality import Answer, score
from benchmarks.spaces import Comparison, Trial
from benchmarks.workload import SEED, WARM_UP, invent_memories
from core import registry
from core.caller import Caller
from core.ids import new_id
from memory.arguments import NewMemory
from memory.index.analysis import Vectors
from memory.index.tuning import tune_space
from memory.models import DEFAULT_COLLECTION, Chore, Memory, Space
from memory.writing import bulk
from memory.writing.drafts import make_draft, values_for_new
from memory.writing.identity import fingerprint, own_external_key
from memory.writing.session import open_write

_AT_ONCE = 500
_QUESTIONS_A_TURN = 10


def compare_spaces(
    asked: Suite, filler: Suite, *, sizes: list[int], spaces: int, questions: int | None
) -> list[Comparison]:
    """A size is made up with turns invented from `filler`. It is at least all of `asked`."""
    chosen = random.Random(SEED).sample(asked.questions, len(asked.questions))[:questions]
    embedded: dict[str, Vectors] = {}
    comparisons = []
    for size in sizes:
        threads = threads_of(asked, filler, size)
        memories = sum(map(len, threads))
        say(f"Loading {memories:,} memories into one space, and again into {spaces}.")
        callers = [load(threads, count, embedded) for count in (1, spaces)]
        say(f"Asking {len(chosen):,} questions of each.")
        comparisons.append(Comparison(memories, len(chosen), *ask(callers, chosen, asked.k)))
    return comparisons


def threads_of(asked: Suite, filler: Suite, size: int) -> list[list[Item]]:
    """Invented threads lie among the real ones, which keep their order."""
    items = [item for corpus in asked.corpora for item in corpus.items]
    real = _by_thread(items)
    invented = _by_thread(list(islice(invent_memories(filler.corpora), max(size - len(items), 0))))
    turns = [iter(real)] * len(real) + [iter(invented)] * len(invented)
    random.Random(SEED).shuffle(turns)
    return [next(each) for each in turns]


def load(threads: list[list[Item]], count: int, embedded: dict[str, Vectors]) -> Caller:
    """Deal whole threads to `count` new spaces, and give a caller who reads them all."""
    spaces = [Space.objects.create() for _ in range(count)]
    for number, space in enumerate(spaces):
        items = (item for thread in threads[number::count] for item in thread)
        while batch := list(islice(items, _AT_ONCE)):
            _store(space, batch, embedded)
    # What a worker and autovacuum would do next.
    for chore in Chore.objects.filter(space__in=spaces, kind=Chore.Kind.TUNE):
        list(tune_space(chore.space_id))
    if not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
    own, *shared = (space.ref for space in spaces)
    return Caller(own, shared=tuple(shared), owners={space.uid: "Others" for space in shared})


def ask(callers: list[Caller], questions: list[Question], k: int) -> list[Trial]:
    """The callers take turns, so that a busy moment slows them alike."""
    seconds: list[list[float]] = [[] for _ in callers]
    answers: list[list[Answer]] = [[] for _ in callers]
    for caller in callers:
        for question in questions[-WARM_UP:]:
            registry.call(caller, "memory_recall", {"query": question.text, "k": k})
    for turn, first in enumerate(range(0, len(questions), _QUESTIONS_A_TURN)):
        # Whoever asks second may find the question in a cache.
        for side in sorted(range(len(callers)), reverse=bool(turn % 2)):
            for question in questions[first : first + _QUESTIONS_A_TURN]:
                arguments, started = {"query": question.text, "k": k}, time.perf_counter()
                hits = registry.call(callers[side], "memory_recall", arguments).data["hits"]
                seconds[side].append(time.perf_counter() - started)
                answers[side].append((question, [hit["external_id"] for hit in hits]))
    return [
        Trial(
            spaces=len(caller.readable),
            median_ms=1000 * median(times),
            p95_ms=1000 * float(np.percentile(times, 95)),
            found=score(answered, k),
            refused=100 * fmean(not found for _, found in answered),
        )
        for caller, times, answered in zip(callers, seconds, answers, strict=True)
    ]


def _by_thread(items: list[Item]) -> list[list[Item]]:
    threads = defaultdict(list)
    for item in items:
        threads[item["thread"]].append(item)
    return list(threads.values())


def _store(space: Space, items: list[Item], embedded: dict[str, Vectors]) -> None:
    """As an ingest stores them, which lets each text be embedded once for all the spaces."""
    now, memories = timezone.now(), []
    for item in items:
        values, uid = values_for_new(make_draft(NewMemory.model_validate(item)), now), new_id()
        times = {"recorded_at": now, "revised_at": now}
        memory = Memory(uid=uid, lineage=uid, space=space, **times, **values)
        memory.fingerprint, memory.external_key = fingerprint(memory), own_external_key(memory)
        memories.append(memory)
    indexer = bulk.prepare(space.pk, memories, known=embedded)
    embedded.update(indexer.vectors)
    with open_write(indexer, [DEFAULT_COLLECTION]) as write:
        write.reserve(len(memories))
        for memory in memories:
            memory.pk, memory.collection_id = write.next_id(), write.collections[DEFAULT_COLLECTION]
        bulk.insert_all(write, memories)
