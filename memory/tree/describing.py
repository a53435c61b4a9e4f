"""The card of the root, a type, a topic or a memory. It reads one level, whatever lies below."""

from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Left
from django.utils.text import Truncator

from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from memory.arguments import Filters
from memory.consolidation.summaries import summary_of
from memory.graph.parents import parents_of
from memory.models import Collection, Memory, Pending, Placement, Topic
from memory.reading.rows import memories_by_pk, select_memories
from memory.reading.scope import Scope, scope_of
from memory.reading.topics import ROOT
from memory.rendering import one_line
from memory.shapes import MemoryData, Step
from memory.tree.reading import (
    ROOT_STEP,
    TYPE_LABELS,
    paths_of,
    paths_to,
    type_step,
    visible_topics,
)
from memory.tree.shapes import Card, Child, Kind, Parent
from memory.tree.vectors import read_total, unpack

_SHOWN_CHARS = 200
_LABEL_CHARS = 60


def describe(
    caller: Caller,
    uid: str | None,
    *,
    collection: str | None = None,
    limit: int = 50,
    cursor: str | None = None,
) -> Card:
    """`limit` and `cursor` page a leaf's memories, and a type's collections."""
    reader = _Reader(caller, collection, _page(limit, cursor))
    if uid is None or uid == ROOT:
        return reader.root()
    if uid in TYPE_LABELS:
        return reader.type(uid)
    if topic := reader.topics.filter(uid=uid).first():
        return reader.topic(topic)
    return reader.memory(uid)


class _Reader:
    def __init__(self, caller: Caller, collection: str | None, page: slice) -> None:
        self.caller, self.page = caller, page
        self.scope = scope_of(caller, Filters(collection=collection))
        self.collection = self.scope.collection
        self.topics = visible_topics(caller, collection).select_related("collection")
        self.tops = self.topics.filter(parent=None)

    def root(self) -> Card:
        rows = self.tops.values_list("type").annotate(
            held=Sum("size"), trees=Count("pk"), leaves=Count("pk", filter=Q(is_leaf=True))
        )
        types = {name: figures for name, *figures in rows}
        card = self._card(ROOT_STEP, "root", self._pending())
        for name, label in TYPE_LABELS.items():
            held, trees, leaves = types.get(name, (0, 0, 0))
            is_leaf = trees == leaves <= 1
            card["size"] += held
            card["children"].append(
                Child(
                    id=name,
                    kind="type",
                    label=label,
                    size=held,
                    themes=[],
                    medoid_text=None,
                    is_leaf=is_leaf,
                    owner=None,
                    origin=None,
                )
            )
        return card

    def type(self, name: str) -> Card:
        tops = self.tops.filter(type=name)
        card = self._card(type_step(name), "type", self._pending(memory__type=name))
        card["type"], card["path"] = name, [ROOT_STEP]
        found = tops.aggregate(held=Sum("size", default=0), trees=Count("pk"))
        if found["trees"] == 1 and (only := tops.first()):
            self._fill(card, only)
        else:
            card["size"], card["children"] = found["held"], _children(self.scope, tops, self.page)
            self._note_rest(card, found["trees"])
        return card

    def topic(self, topic: Topic) -> Card:
        step = Step(id=topic.uid, label=topic.label if topic.parent_id else topic.collection.name)
        pending = self._pending(collection=topic.collection_id, memory__type=topic.type)
        card = self._card(step, "topic", pending)
        path = paths_to(self.caller, [topic.pk], collection=self.collection).get(topic.pk, [])
        card["path"] = [each for each in path if each["id"] != topic.uid]
        self._fill(card, topic)
        return card

    def memory(self, uid: str) -> Card:
        named = self.scope.with_structures().where("m.uid = %(uid)s", uid=uid)
        for pk, memory in select_memories(named).items():
            label = Truncator(one_line((memory["title"] or memory["text"])[:_SHOWN_CHARS]))
            step = Step(id=uid, label=label.chars(_LABEL_CHARS))
            card = self._card(step, "memory", self._pending(memory=pk))
            paths = paths_of(self.caller, [uid], collection=self.collection)
            card["path"] = paths.get(uid, [ROOT_STEP, type_step(memory["type"])])
            card["size"], card["memory"], card["entities"] = 1, memory, memory["entities"]
            card["type"], card["collection"] = memory["type"], memory["collection"]
            card["owner"] = memory["owner"]
            parents, card["novelty"] = parents_of(self.scope, pk)
            card["parents"] = [Parent(id=each["id"], weight=each["weight"]) for each in parents]
            return card
        raise NotFound(
            f"No topic or memory has the id {uid!r}. Leave out the id to start from the root."
        )

    def _fill(self, card: Card, topic: Topic) -> None:
        card["size"], card["themes"], card["entities"] = topic.size, topic.themes, topic.entities
        card["type"], card["collection"] = topic.type, topic.collection.name
        card["owner"] = self.scope.owners.get(topic.space_id)
        card["summary"] = summary_of(topic.pk)
        # A memory that was hidden or moved a moment ago may not have left the tree yet.
        here = _current(self.scope).where("m.collection_id = %(in)s", **{"in": topic.collection_id})
        card["medoid"] = next(iter(_memories(here, [topic.medoid_id or 0])), None)
        if topic.is_leaf:
            members = _most_typical_first(topic)
            card["memories"] = _memories(here, members[self.page])
            self._note_rest(card, len(members))
        else:
            card["children"] = _children(
                self.scope, Topic.objects.filter(parent=topic), slice(None)
            )

    def _note_rest(self, card: Card, count: int) -> None:
        if count > self.page.stop:
            card["truncated"], card["next_cursor"] = True, str(self.page.stop)

    def _pending(self, **conditions: Any) -> int:
        collections = Collection.objects.filter(space__in=[each.pk for each in self.scope.spaces])
        if self.collection is not None:
            collections = collections.filter(name=self.collection)
        waiting = Pending.objects.filter(stage=Pending.Stage.PLACE, collection__in=collections)
        waiting_memories = waiting.values("memory").distinct()
        # Just after a large load the planner still expects a long queue, and would join it whole.
        count = waiting_memories.count()
        return waiting_memories.filter(**conditions).count() if count and conditions else count

    def _card(self, step: Step, kind: Kind, pending: int) -> Card:
        return Card(
            id=step["id"],
            kind=kind,
            label=step["label"],
            size=0,
            type=None,
            collection=self.collection,
            owner=None,
            themes=[],
            entities=[],
            medoid=None,
            path=[],
            children=[],
            memories=[],
            next_cursor=None,
            truncated=False,
            pending=pending,
            summary=None,
        )


def _children(scope: Scope, topics: QuerySet[Topic], page: slice) -> list[Child]:
    columns = ["uid", "label", "size", "themes", "is_leaf", "medoid", "parent", "collection"]
    rows = list(topics.order_by("-size", "pk").values(*columns, "space", "collection__name")[page])
    medoids = Memory.objects.filter(pk__in=[row["medoid"] for row in rows], hidden=None)
    found = medoids.values_list("pk", "collection", Left("text", 2 * _SHOWN_CHARS), "origin")
    texts = {(pk, at): Truncator(one_line(text)).chars(_SHOWN_CHARS) for pk, at, text, _ in found}
    origins = {(pk, at): origin for pk, at, _, origin in found}
    return [
        Child(
            id=row["uid"],
            kind="topic",
            label=row["label"] if row["parent"] else row["collection__name"],
            size=row["size"],
            themes=row["themes"],
            medoid_text=texts.get((row["medoid"], row["collection"])),
            is_leaf=row["is_leaf"],
            owner=scope.owners.get(row["space"]),
            origin=origins.get((row["medoid"], row["collection"])),
        )
        for row in rows
    ]


def _most_typical_first(leaf: Topic) -> list[int]:
    total = read_total(leaf.total)
    placed = Placement.objects.filter(topic=leaf).values_list("memory", "vector")
    return [pk for _, pk in sorted((-float(unpack([each])[0] @ total), pk) for pk, each in placed)]


def _current(scope: Scope) -> Scope:
    return scope.where(f"{scope.status} = 'current'")


def _memories(scope: Scope, pks: list[int]) -> list[MemoryData]:
    found = memories_by_pk(scope, pks)
    return [found[pk] for pk in pks if pk in found]


def _page(limit: int, cursor: str | None) -> slice:
    if cursor and not (cursor.isdecimal() and len(cursor) < 10):
        raise InvalidArgument("cursor: pass the `next_cursor` of the page before.")
    start = int(cursor or 0)
    return slice(start, start + limit)
