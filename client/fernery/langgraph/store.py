"""Each item is one memory, whose metadata holds its value exactly."""

import asyncio
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from itertools import chain, islice
from typing import Any

from langgraph.store import base

from fernery.client import Client
from fernery.langgraph import filters
from fernery.tools.options import NewMemory
from fernery.tools.replies import MemoryData

Namespace = tuple[str, ...]

_KIND = "langgraph"
_MINUTES_A_DAY = 24 * 60
_TEXT_CHARS = 100_000
_QUERY_CHARS = 10_000
_AT_ONCE = 25
_PAGE, _MOST_HITS = 1_000, 100


class FerneryStore(base.BaseStore):
    """`fields` are the paths that a search reads, unless a put names its own; by default, all."""

    supports_ttl = True

    def __init__(
        self,
        client: Client | None = None,
        *,
        collection: str = "langgraph",
        fields: Sequence[str] | None = None,
        ttl: base.TTLConfig | None = None,
    ) -> None:
        self.client, self.collection = client or Client(), collection
        self.fields, self.ttl_config = fields, ttl

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        """Reads see the store as it was before the batch, and the last put of a key stands."""
        listed = list(ops)
        puts = {(op.namespace, op.key): op for op in listed if isinstance(op, base.PutOp)}
        items = [self._memory_for(op) for op in puts.values() if op.value is not None]
        results = [None if isinstance(op, base.PutOp) else self._read(op) for op in listed]
        for first in range(0, len(items), _AT_ONCE):
            self.client.add_many(items[first : first + _AT_ONCE])
        for op in puts.values():
            stored = self._all(_tag(op.namespace, op.key), status="all") if op.value is None else ()
            if ids := [memory["id"] for memory in stored]:
                self.client.delete(ids=ids)
        return results

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: base.Op) -> base.Result:
        if isinstance(op, base.GetOp):
            for memory in self._all(_tag(op.namespace, op.key)):
                return base.Item(**self._opened(memory, op.refresh_ttl))
            return None
        if isinstance(op, base.SearchOp):
            return self._search(op)
        if isinstance(op, base.ListNamespacesOp):
            return self._namespaces(op)
        raise ValueError(f"Unknown operation type: {type(op)}")

    def _search(self, op: base.SearchOp) -> list[base.SearchItem]:
        """The best hits come first, and then, with no score, whatever else passes the filter."""
        wanted, tag, end = op.filter or {}, _tag(op.namespace_prefix), op.offset + op.limit
        for test in wanted.values():
            filters.check(test)
        where, hits = filters.narrowing(wanted), []
        if op.query and op.query.strip():
            hits = self.client.recall(
                op.query[:_QUERY_CHARS],
                k=_MOST_HITS if wanted or op.offset else min(max(end, 1), _MOST_HITS),
                min_relevance=0,
                collection=self.collection,
                tags=[tag],
                where=where | {"indexed": True},
            ).data["hits"]
        hits = [hit for hit in hits if hit["status"] == "current" and hit["owner"] is None]
        # A score never rises down the list, so that sorting by it keeps the order.
        scores = {hit["id"]: max(h["relevance"] for h in hits[n:]) for n, hit in enumerate(hits)}
        others = (m for m in self._all(tag, where=where, limit=end) if m["id"] not in scores)
        passing = (
            memory
            for memory in chain(hits, others)
            for value in [json.loads(memory["metadata"]["value"])]
            if all(filters.passes(value.get(name), test) for name, test in wanted.items())
        )
        return [
            base.SearchItem(**self._opened(memory, op.refresh_ttl), score=scores.get(memory["id"]))
            for memory in islice(passing, op.offset, end)
        ]

    def _namespaces(self, op: base.ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        start = next((each.path for each in conditions if each.match_type == "prefix"), ())
        known = tuple(start)[: [*start, "*"].index("*")]
        held = {_place(memory)[0] for memory in self._all(_tag(known), limit=_PAGE)}
        found = {each[: op.max_depth] for each in held if all(_fits(each, c) for c in conditions)}
        return sorted(found)[op.offset : op.offset + op.limit]

    def _all(self, tag: str, *, limit: int = 50, **more: Any) -> Iterator[MemoryData]:
        page = min(max(limit, 50), _PAGE)
        found = self.client.memories(collection=self.collection, tags=[tag], limit=page, **more)
        return (memory for memory in found if memory["owner"] is None)

    def _opened(self, memory: MemoryData, refresh: bool) -> dict[str, Any]:
        kept, (namespace, key) = memory["metadata"], _place(memory)
        if refresh and kept["ttl"] and memory["valid_until"]:
            # Each renewal is a revision, so an item that is read often is not renewed each time.
            left = datetime.fromisoformat(memory["valid_until"]) - datetime.now(UTC)
            if left < timedelta(minutes=kept["ttl"]) * 0.99:
                self.client.update(memory["id"], ttl_days=kept["ttl"] / _MINUTES_A_DAY)
        return {
            "namespace": namespace,
            "key": key,
            "value": json.loads(kept["value"]),
            "created_at": datetime.fromisoformat(memory["recorded_at"]),
            "updated_at": max(map(datetime.fromisoformat, (kept["put_at"], memory["recorded_at"]))),
        }

    def _memory_for(self, op: base.PutOp) -> NewMemory:
        value, paths = dict(op.value or {}), self.fields if op.index is None else op.index
        if paths is None:
            texts = list(_strings_in(value))
        else:
            texts = [text for path in paths or () for text in base.get_text_at_path(value, path)]
        text = "\n".join(texts).replace("\0", "").strip()[:_TEXT_CHARS]
        prefixes = [_tag(op.namespace[:depth]) for depth in range(len(op.namespace) + 1)]
        kept = {"place": json.dumps([op.namespace, op.key]), "value": _as_json(value)}
        # An event is never superseded by another that seems to contradict it.
        return {
            "text": text or kept["place"],
            "valid_until": None,
            "ttl_days": op.ttl / _MINUTES_A_DAY if op.ttl else None,
            "type": "episodic",
            "kind": _KIND,
            "collection": self.collection,
            "external_id": _tag(op.namespace, op.key),
            "tags": [*prefixes, _tag(op.namespace, op.key)],
            "metadata": kept
            | filters.filterable(value)
            | {"indexed": bool(text), "ttl": op.ttl, "put_at": datetime.now(UTC).isoformat()},
            "redact": False,
        }


def _tag(namespace: Sequence[str], key: str | None = None) -> str:
    digest = blake2b(json.dumps([list(namespace), key]).encode(), digest_size=12)
    return f"lg:{digest.hexdigest()}"


def _as_json(value: dict[str, Any]) -> str:
    """Escapes take room, so only half a surrogate pair gets one: the server would replace it."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def _place(memory: MemoryData) -> tuple[Namespace, str]:
    namespace, key = json.loads(memory["metadata"]["place"])
    return tuple(namespace), key


def _fits(namespace: Namespace, condition: base.MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[::-1][:size][::-1]
    return len(part) == size and all(
        wanted in ("*", label) for wanted, label in zip(condition.path, part, strict=True)
    )


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(each)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
