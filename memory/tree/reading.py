"""Finding topics, what lies in them, and the way to them."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Count, QuerySet

from core.caller import Caller
from memory.access import readable_collection
from memory.models import Memory, Placement, Topic
from memory.reading.topics import ROOT
from memory.shapes import Step
from memory.sql import array, fetch

ROOT_STEP = Step(id=ROOT, label="Memory")
TYPE_LABELS = {"semantic": "Facts", "episodic": "Events", "procedural": "Rules"}

_ANCESTRY = """
WITH RECURSIVE above AS (
    SELECT id AS start, 0 AS height, id, parent_id FROM memory_topic WHERE id = ANY(%(pks)s::int8[])
    UNION ALL SELECT above.start, above.height + 1, t.id, t.parent_id FROM above, LATERAL (
        SELECT id, parent_id FROM memory_topic WHERE id = above.parent_id OFFSET 0
    ) AS t
)
SELECT above.start, t.uid, t.type, CASE WHEN t.parent_id IS NULL THEN (
    SELECT name FROM memory_collection WHERE id = t.collection_id
) ELSE t.label END
FROM above, LATERAL (SELECT * FROM memory_topic WHERE id = above.id OFFSET 0) AS t
ORDER BY above.height DESC
"""


def visible_topics(caller: Caller, collection: str | None = None) -> QuerySet[Topic]:
    topics = Topic.objects.filter(space__in=[space.pk for space in caller.readable])
    name = readable_collection(caller, collection)
    return topics if name is None else topics.filter(collection__name=name)


def holds_copies(caller: Caller, collection: str | None = None) -> bool:
    """Whether the labels of its own topics may be another's words."""
    copies = Memory.objects.filter(space=caller.space.pk, origin__isnull=False)
    name = readable_collection(caller, collection)
    return (copies if name is None else copies.filter(collection__name=name)).exists()


def paths_of(
    caller: Caller, memory_uids: Iterable[str], *, collection: str | None = None
) -> dict[str, list[Step]]:
    """From the root to each memory's leaf. A memory that is in no topic is left out."""
    placed = Placement.objects.filter(
        memory__in=Memory.objects.filter(uid__in=list(memory_uids)),
        topic__in=visible_topics(caller, collection),
    )
    leaves = dict(placed.values_list("memory__uid", "topic"))
    paths = paths_to(caller, leaves.values(), collection=collection)
    return {uid: paths[leaf] for uid, leaf in leaves.items() if leaf in paths}


def paths_to(
    caller: Caller, topic_pks: Iterable[int], *, collection: str | None = None
) -> dict[int, list[Step]]:
    """From the root to each topic, itself included. A type stands in for its only tree's top."""
    tops = visible_topics(caller, collection).filter(parent=None)
    trees = dict(tops.values_list("type").annotate(Count("pk")))
    paths: dict[int, list[Step]] = defaultdict(list)
    for start, uid, type_, label in fetch(_ANCESTRY, {"pks": array(set(topic_pks))}):
        is_top = start not in paths
        if is_top:
            paths[start] += [ROOT_STEP, type_step(type_)]
        if not is_top or trees.get(type_, 0) > 1:
            paths[start].append(Step(id=uid, label=label))
    return dict(paths)


def type_step(type_: str) -> Step:
    return Step(id=type_, label=TYPE_LABELS[type_])
