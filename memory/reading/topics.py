"""Keeping a read to some topics."""

from collections.abc import Iterable, Sequence
from typing import Any

from core.caller import Caller
from core.errors import NotFound
from memory.models import MemoryType, Topic
from memory.sql import array, fetch

ROOT = "root"

_LEAVES = """
WITH RECURSIVE below AS (
    SELECT id, is_leaf FROM memory_topic WHERE id = ANY(%(pks)s::int8[])
    UNION SELECT t.id, t.is_leaf FROM below, LATERAL (
        SELECT id, is_leaf FROM memory_topic WHERE parent_id = below.id OFFSET 0
    ) AS t WHERE NOT below.is_leaf
) SELECT id FROM below WHERE is_leaf
"""
_IN_LEAVES = """EXISTS (
    SELECT FROM memory_placement placed
    WHERE placed.memory_id = m.id AND placed.topic_id = ANY(%(topics)s::int8[])
)"""


def no_such_topic(uid: str) -> NotFound:
    return NotFound(
        f"No topic has the id {uid!r}. Topics are regrouped as memory grows: "
        "memory_describe shows the present ones."
    )


def leaves_under(topic_pks: Iterable[int]) -> list[int]:
    return [pk for (pk,) in fetch(_LEAVES, {"pks": array(topic_pks)})]


def topic_condition(caller: Caller, uids: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """SQL that a memory `m` meets if it lies in any of the topics."""
    types = [uid for uid in uids if uid in MemoryType.values]
    wanted = [uid for uid in uids if uid != ROOT and uid not in types]
    topics = Topic.objects.filter(uid__in=wanted, space__in=[each.pk for each in caller.readable])
    if caller.collection is not None:
        topics = topics.filter(collection__name=caller.collection)
    found = dict(topics.values_list("uid", "pk"))
    for uid in wanted:
        if uid not in found:
            raise no_such_topic(uid)
    if ROOT in uids:
        return "true", {}
    conditions = ["m.type = ANY(%(topics_types)s)"] * bool(types)
    conditions += [_IN_LEAVES] * bool(found)
    params = {
        "topics": array(leaves_under(found.values())),
        "topics_given": array(found.values()),
        "topics_types": types,
    }
    return f"({' OR '.join(conditions) or 'false'})", params
