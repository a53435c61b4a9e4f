"""Deciding which of a bundle's memories and decisions the space already has.

A bundle holds no ids. A memory is known by its collection, the moment it was first recorded, and
the fingerprint of any wording that it has had, so it is still known after an edit on either side.
"""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from types import SimpleNamespace
from typing import Any, cast

from django.db.models import F
from django.utils.crypto import salted_hmac

from core.arguments import parse_time
from core.ids import ID_LENGTH
from memory import sql
from memory.bundles.checking import Span
from memory.bundles.items import DecisionItem, MemoryItem
from memory.bundles.paths import unnumbered
from memory.bundles.plan import Kind, Plan
from memory.bundles.selection import AT_ONCE, chosen_pks, file_names
from memory.bundles.streaming import Progress
from memory.index.traits import join_thread
from memory.models import Collection, Decision, Memory, Revision, Status
from memory.reading.scope import Scope
from memory.writing.identity import IDENTITY_FIELDS, fingerprint
from memory.writing.repeats import overlaps

_NUMBERED = ("source", "thread", "external_id", "key")
_TABLES = (
    "CREATE TEMP TABLE known (mark, uid, lineage, position)",
    "CREATE INDEX temp.known_by_mark ON known (mark)",
    "CREATE INDEX temp.known_by_uid ON known (uid)",
    "CREATE TEMP TABLE seen (mark PRIMARY KEY, times) WITHOUT ROWID",
    "CREATE TEMP TABLE said (name PRIMARY KEY, collection, uid) WITHOUT ROWID",
)


def match(plan: Plan, scope: Scope, recorded: Span | None, on_progress: Progress) -> None:
    """`scope` is all that the import may touch."""
    for statement in _TABLES:
        plan.run(statement)
    with sql.snapshot(), sql.free_plans():
        if recorded:
            _note_known(plan, scope, recorded, on_progress)
        done, total = 0, plan.count("memories")
        for _, batch in plan.batches("memories"):
            _match_memories(plan, batch)
            done += len(batch)
            on_progress(done / total)
        _place_threads(plan)
        for _, batch in plan.batches("decisions"):
            _match_decisions(plan, batch)
            on_progress(1)


def thread_name(item: MemoryItem) -> str:
    return repr((item.collection, item.source, item.thread))


def _marks(collection: str, fields: dict[str, Any], earlier: Iterable[dict[str, Any]]) -> list[str]:
    """One for each wording, oldest first. `earlier` has its revisions' fields, newest first."""
    states = accumulate(earlier, lambda later, changed: later | changed, initial=fields)
    marks = []
    for state in states:
        plain = state | {name: unnumbered(state[name]) for name in _NUMBERED}
        memory = cast(Memory, SimpleNamespace(**plain | {"at": parse_time(state["at"])}))
        marks.append(f"{collection} {memory.recorded_at.timestamp()} {fingerprint(memory).hex}")
    return list(dict.fromkeys(reversed(marks)))


def _note_known(plan: Plan, scope: Scope, recorded: Span, on_progress: Progress) -> None:
    during = scope.where("m.recorded_at BETWEEN %(first)s AND %(last)s", **recorded._asdict())
    if not len(pks := chosen_pks(during)):
        return
    names = file_names(scope)
    for start in range(0, len(pks), AT_ONCE):
        on_progress(0)
        for row, earlier in _with_earlier_fields(pks[start : start + AT_ONCE].tolist()):
            sources = [each.get("source") for each in (row, *earlier)]
            now, *before = (names.hide(each, *sources) for each in (row, *earlier))
            for mark in _marks(row["within"], now, before):
                values = (mark, row["uid"], row["lineage"], row["position"])
                plan.run("INSERT INTO known VALUES (?, ?, ?, ?)", *values)


def _with_earlier_fields(pks: list[int]) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
    earlier = defaultdict(list)
    edits = Revision.objects.filter(memory_id__in=pks, fields__has_any_keys=list(IDENTITY_FIELDS))
    for pk, fields in edits.order_by("-pk").values_list("memory", "fields"):
        earlier[pk].append(fields)
    names = ("pk", "uid", "lineage", "position", "recorded_at", "origin", *IDENTITY_FIELDS)
    rows = Memory.objects.filter(pk__in=pks).order_by("pk")
    for row in rows.values(*names, within=F("collection__name")):
        yield row, earlier[row["pk"]]


def _match_memories(plan: Plan, batch: list[MemoryItem]) -> None:
    prints = {item.ref: fingerprint(cast(Memory, item)) for item in batch}
    collections = Collection.objects.filter(
        space_id=plan.space_id, name__in={plan.target(item.collection) for item in batch}
    )
    current = Memory.objects.filter(
        collection__in=collections, status=Status.CURRENT, fingerprint__in=prints.values()
    )
    copies = {
        (each.collection.name, each.fingerprint): each
        for each in current.select_related("collection").defer("text", "metadata")
    }
    for item in batch:
        collection = plan.target(item.collection)
        revisions = reversed(plan.find("revisions", item.ref))
        earlier = [each.fields.model_dump(exclude_unset=True) for each in revisions]
        marks = _marks(collection, dict(item), earlier)
        uid = _new_uid(plan, marks[0])
        copy = _copy_of(plan, item, uid, prints[item.ref], copies)
        _note_thread(plan, item)
        if _claim_known(plan, item, marks):
            continue
        plan.decide("memories", item, copy or uid, Kind.COPY if copy else Kind.NEW)
        plan.run("INSERT OR IGNORE INTO lineage VALUES (?, ?)", item.lineage or item.ref, uid)


def _claim_known(plan: Plan, item: MemoryItem, marks: list[str]) -> bool:
    """Each memory of the space answers for one item, so words said twice stay two."""
    query = "SELECT uid, lineage, position FROM known WHERE mark = ? ORDER BY rowid LIMIT 1"
    for mark in marks:
        if found := plan.run(query, mark).fetchone():
            uid, lineage, position = found
            plan.run("DELETE FROM known WHERE uid = ?", uid)
            plan.decide("memories", item, uid, Kind.KNOWN)
            plan.run("REPLACE INTO lineage VALUES (?, ?)", item.lineage or item.ref, lineage)
            if item.position is not None:
                shift = position - item.position
                plan.run("UPDATE thread SET shift = ? WHERE name = ?", shift, thread_name(item))
            return True
    return False


def _copy_of(
    plan: Plan, item: MemoryItem, uid: str, words: object, copies: dict[Any, Memory]
) -> str | None:
    """The id of a memory that says the same: the space's, or one merged in before this one."""
    if item.status != Status.CURRENT:
        return None
    collection = plan.target(item.collection)
    copy = copies.get((collection, words))
    is_same = copy and copy.hidden == item.hidden and overlaps(copy, cast(Memory, item))
    found = copy.uid if copy and is_same else None
    name = repr((collection, words, item.hidden, item.stated_until))
    if earlier := plan.run("SELECT collection, uid FROM said WHERE name = ?", name).fetchone():
        plan.run("UPDATE said SET collection = ? WHERE name = ?", item.collection, name)
        # Twice in one collection of the bundle, it is a message that was said twice.
        return None if earlier[0] == item.collection else earlier[1]
    plan.run("INSERT INTO said VALUES (?, ?, ?)", name, item.collection, found or uid)
    return found


def _note_thread(plan: Plan, item: MemoryItem) -> None:
    if item.thread is not None and item.position is not None:
        plan.run(
            "INSERT INTO thread VALUES (?, ?, ?, ?, ?, NULL) "
            "ON CONFLICT (name) DO UPDATE SET length = max(length, excluded.length)",
            *(thread_name(item), plan.target(item.collection), item.source, item.thread),
            item.position + 1,
        )


def _place_threads(plan: Plan) -> None:
    """A thread that has nothing in common with the space's one of that name goes after it."""
    collections = dict(Collection.objects.filter(space_id=plan.space_id).values_list("name", "pk"))
    query = """SELECT name, length, collection, source, thread FROM thread WHERE shift IS NULL
        ORDER BY collection, source, thread, rowid"""
    before, end = None, 0
    for name, length, *target in plan.run(query):
        if target != before:
            last = Memory(collection_id=collections.get(target[0]), source=target[1])
            last.thread = target[2] if last.collection_id else None
            join_thread(last)
            before, end = target, last.position
        plan.run("UPDATE thread SET shift = ? WHERE name = ?", end, name)
        end += length


def _match_decisions(plan: Plan, batch: list[DecisionItem]) -> None:
    def mark(collection: str, decision: Decision | DecisionItem) -> str:
        recorded_at = decision.recorded_at.timestamp()
        return repr((collection, recorded_at, decision.scenario, decision.choice))

    times = [item.recorded_at for item in batch]
    rows = Decision.objects.filter(space_id=plan.space_id, recorded_at__in=times).order_by("pk")
    known = defaultdict(list)
    for row in rows.select_related("collection"):
        known[mark(row.collection.name, row)].append(row.uid)
    for item in batch:
        own = mark(plan.target(item.collection), item)
        uid = _new_uid(plan, own)
        if known[own]:
            plan.decide("decisions", item, known[own].pop(0), Kind.KNOWN)
        else:
            plan.decide("decisions", item, uid, Kind.NEW)


def _new_uid(plan: Plan, mark: str) -> str:
    """The same in every import into a space, so that even a late retry stores nothing twice."""
    times = (plan.value("SELECT times FROM seen WHERE mark = ?", mark) or 0) + 1
    plan.run("REPLACE INTO seen VALUES (?, ?)", mark, times)
    digest = salted_hmac(__name__, f"{plan.space_id} {times} {mark}", algorithm="sha256").digest()
    return base64.b32encode(digest).decode().lower()[:ID_LENGTH]
