"""Finding memories, and showing them as mem0 does."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Min

from core import registry
from core.caller import Caller
from core.errors import InvalidArgument
from gateway.mem0.arguments import Page, Search, Selection
from gateway.mem0.filters import Condition, names_a_scope
from memory import mem0_scopes, sql
from memory.access import no_such_memory
from memory.arguments import Filters
from memory.mem0_scopes import ENTITIES, PREFIX
from memory.models import Memory
from memory.reading.rows import iso, select_memories
from memory.reading.scope import Scope, scope_of
from memory.recall.pipeline import recall

Row = dict[str, Any]

_OURS = f"""m.collection_id IN (
    SELECT id FROM memory_collection WHERE space_id = %(own_space)s AND name LIKE '{PREFIX}%%'
)"""


def selected(caller: Caller, asked: Selection) -> Scope:
    """Memories of every status, in the caller's own space."""
    more: list[Row] = [{"categories": asked.categories}] if asked.categories else []
    more += [{"created_at": {"gte": asked.start_date}}] if asked.start_date else []
    more += [{"created_at": {"lte": asked.end_date}}] if asked.end_date else []
    filters = {"AND": [asked.filters, asked.entities, {"metadata": asked.metadata}, *more]}
    condition = Condition(filters)
    if not names_a_scope(filters):
        raise InvalidArgument(
            f"Name a {', '.join(ENTITIES[:-1])} or {ENTITIES[-1]} in the filters, and in each "
            "branch of an OR. The value '*' stands for any."
        )
    scope = scope_of(caller, Filters(spaces=[caller.space.uid]))
    return scope.where(_OURS).where(condition.sql, **condition.params)


def search(caller: Caller, asked: Search) -> list[Row]:
    if asked.show_expired:
        raise InvalidArgument("Fernery shows expired memories in get_all, and not in search.")
    hits = recall(
        selected(caller, asked).holding(),
        asked.query,
        k=asked.top_k,
        min_relevance=asked.threshold,
        rerank=asked.rerank and bool(settings.RERANKER),
        used_in=caller.space.pk,
    )["hits"]
    # Programs sort by the score, so it must not rise down the list.
    scores = list(accumulate((hit["relevance"] for hit in reversed(hits)), max))[::-1]
    found = [row | {"score": score} for row, score in zip(rows_of(hits), scores, strict=True)]
    return _with_fields(found, asked.fields)


def page(caller: Caller, asked: Page) -> tuple[int, list[Row]]:
    """How many there are in all, and one page of them, newest first."""
    scope = selected(caller, asked)
    expired = f" OR {scope.status} = 'expired'" * asked.show_expired
    offset = (asked.page - 1) * asked.page_size
    scope = scope.where(f"({scope.holds()}){expired}", limit=asked.page_size, offset=offset)
    with sql.snapshot(), sql.free_plans():
        [(count,)] = sql.fetch(
            f"SELECT count(*) FROM memory_memory m WHERE {scope.sql}", scope.params
        )
        order = "ORDER BY m.at DESC, m.id DESC LIMIT %(limit)s OFFSET %(offset)s"
        found = select_memories(scope, order).values()
    return count, _with_fields(rows_of(found), asked.fields)


def own_id(caller: Caller, given: str) -> str:
    """An imported memory also answers to the id that it had."""
    mine = Memory.objects.filter(space=caller.space.pk)
    if caller.collection is not None:
        mine = mine.filter(collection__name=caller.collection)
    imported = mine.filter(source=mem0_scopes.SOURCE, external_id=given).order_by("-pk")
    for found in (mine.filter(uid=given), imported):
        for uid in found.values_list("uid", flat=True)[:1]:
            return uid
    raise no_such_memory(given)


def history(caller: Caller, uid: str) -> list[Row]:
    versions = registry.call(caller, "memory_history", {"id": uid}).data["versions"]
    texts = [None, *(each["text"] for each in versions)]
    return [
        {
            "id": f"{uid}-{number}",
            "memory_id": uid,
            "event": "UPDATE" if number else "ADD",
            "old_memory": texts[number],
            "new_memory": each["text"],
            **dict.fromkeys(ENTITIES),
            **mem0_scopes.scope_in(each["collection"]),
            "metadata": each["metadata"] or None,
            "created_at": each["known_from"],
            "updated_at": each["known_from"],
        }
        for number, each in enumerate(versions)
    ]


def entities(caller: Caller) -> list[Row]:
    memories = Memory.objects.filter(space=caller.space.pk, collection__name__startswith=PREFIX)
    if caller.collection is not None:
        memories = memories.filter(collection__name=caller.collection)
    sums = memories.filter(passages__gt=0).values_list("collection__name")
    found: dict[tuple[str, str], tuple[int, Any, Any]] = {}
    for name, count, first, last in sums.annotate(Count("pk"), Min("at"), Max("revised_at")):
        for entity in mem0_scopes.scope_in(name).items():
            before = found.get(entity, (0, first, last))
            found[entity] = (before[0] + count, min(before[1], first), max(before[2], last))
    return [
        {"id": name, "name": name, "type": kind.removesuffix("_id"), "total_memories": count}
        | {"created_at": iso(first), "updated_at": iso(last)}
        for (kind, name), (count, first, last) in sorted(found.items())
    ]


def rows_of(memories: Iterable[Mapping[str, Any]]) -> list[Row]:
    shown = list(memories)
    known = Memory.objects.filter(uid__in=[each["id"] for each in shown])
    revised = {uid: iso(at) for uid, at in known.values_list("uid", "revised_at")}
    return [
        {
            "id": each["id"],
            "memory": each["text"],
            **dict.fromkeys(ENTITIES),
            **mem0_scopes.scope_in(each["collection"]),
            "metadata": each["metadata"] or None,
            "categories": each["tags"],
            "created_at": each["at"],
            "updated_at": revised.get(each["id"], each["recorded_at"]),
            "expiration_date": each["valid_until"] and each["valid_until"][:10],
        }
        for each in shown
    ]


def _with_fields(rows: list[Row], fields: list[str]) -> list[Row]:
    kept = {"id", *fields}
    return [{n: v for n, v in row.items() if n in kept} for row in rows] if fields else rows
