"""What a recall in a large space finds of what an exhaustive one would. Needs Django set up."""

from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from django.db import connection

from benchmarks.scale.calls import Arguments
from core import registry
from core.caller import Caller
from memory import runtime
from memory.arguments import Filters
from memory.models import Memory, Space
from memory.reading.scope import scope_of
from memory.recall import depths, sketches

TOP = 10

_PASSING = "SELECT string_agg(int8send(id), '') FROM memory_memory m WHERE "
_VECTORS = """
SELECT string_agg(int8send(e.memory_id) || e.vector, '')
FROM memory_encoding e JOIN memory_memory m ON m.id = e.memory_id
WHERE m.space_id = %s GROUP BY e.memory_id / 50000
"""


class Found(NamedTuple):
    """In per cent."""

    nearest: float
    """Of the ten nearest by cosine, those in the list by meaning."""
    hits: float
    """Of an exhaustive recall's ten hits, those among the ten."""


class Reference:
    def __init__(self, space: int) -> None:
        self._caller = Caller(Space.objects.get(pk=space).ref)
        embedder = runtime.embedder()
        assert embedder
        self._embedder = embedder
        row = np.dtype([("id", ">i8"), ("vector", "i1", len(embedder.embed(["ready"])[0].vector))])
        with connection.cursor() as cursor:
            cursor.execute(_VECTORS, [space])
            self._blocks = [np.frombuffer(packed, row) for (packed,) in cursor]
        self._ids = np.concatenate([block["id"] for block in self._blocks])

    def found(self, calls: list[Arguments]) -> Found:
        replies = [self._recall(call) for call in calls]
        with _exhaustive():
            wanted = [self._recall(call) for call in calls]
        cosines = self._cosines([reply["explain"]["embedded_as"] for reply in replies])
        nearest = [
            _share(self._nearest(call, column), _stage(reply, "meaning"))
            for call, reply, column in zip(calls, replies, cosines.T, strict=True)
        ]
        hits = [
            _share(_ids(all_of), _ids(got)) for all_of, got in zip(wanted, replies, strict=True)
        ]
        return Found(100 * fmean(nearest), 100 * fmean(hits))

    def _recall(self, call: Arguments) -> dict[str, Any]:
        more = {"k": TOP, "explain": True, "min_relevance": 0}
        return registry.call(self._caller, "memory_recall", call | more).data

    def _cosines(self, texts: list[str]) -> np.ndarray:
        asked = np.array([each.vector for each in self._embedder.embed(texts, query=True)]).T
        blocks = (block["vector"].astype(np.float32) for block in self._blocks)
        return np.concatenate([b @ asked / np.linalg.norm(b, axis=1)[:, None] for b in blocks])

    def _nearest(self, call: Arguments, cosines: np.ndarray) -> list[str]:
        if filters := {name: value for name, value in call.items() if name != "query"}:
            scope = scope_of(self._caller, Filters.model_validate(filters))
            with connection.cursor() as cursor:
                cursor.execute(_PASSING + scope.sql, scope.params)
                passing = np.frombuffer(cursor.fetchall()[0][0] or b"", ">i8")
            cosines = np.where(np.isin(self._ids, passing), cosines, -np.inf)
        best = np.argpartition(-cosines, TOP)[:TOP]
        pks = self._ids[best[cosines[best] > -np.inf]].tolist()
        return list(Memory.objects.filter(pk__in=pks).values_list("uid", flat=True))


@contextmanager
def _exhaustive() -> Iterator[None]:
    """Every posting is read, every sketch is compared, and filters apply before a list is cut."""
    with (
        patch.object(depths, "postings", lambda passages, _: passages + 1),
        patch.object(depths, "ENOUGH_SIFTED", np.inf),
        patch.object(sketches, "_worth_walking", lambda *_: False),
    ):
        yield


def _stage(reply: dict[str, Any], name: str) -> list[str]:
    return next(each["candidates"] for each in reply["explain"]["stages"] if each["name"] == name)


def _ids(reply: dict[str, Any]) -> list[str]:
    return [hit["id"] for hit in reply["hits"]]


def _share(wanted: list[str], found: list[str]) -> float:
    return len(set(wanted) & set(found)) / len(wanted) if wanted else 1
