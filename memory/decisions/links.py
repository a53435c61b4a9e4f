"""What the rest of the engine must know of the decisions that rest on its memories."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from memory.derived import erase_rejections_for
from memory.models import Decision, Memory, Premise
from memory.sql import array, fetch

_RESTING_ON = """
WITH RECURSIVE versions(id, space_id) AS (
    SELECT id, space_id FROM memory_memory WHERE id = ANY(%(ids)s::int8[])
    UNION
    SELECT earlier.id, earlier.space_id FROM versions v, LATERAL (
        SELECT id, space_id FROM memory_memory WHERE successor_id = v.id OFFSET 0
    ) AS earlier
)
SELECT DISTINCT d.id, d.uid FROM versions v,
    LATERAL (SELECT decision_id FROM memory_premise WHERE memory_id = v.id OFFSET 0) AS p,
    LATERAL (SELECT * FROM memory_decision WHERE id = p.decision_id OFFSET 0) AS d
WHERE d.dismissed_at IS NULL AND d.space_id = v.space_id AND (
    %(collection)s::text IS NULL
    OR %(collection)s = (SELECT name FROM memory_collection WHERE id = d.collection_id)
) ORDER BY d.id
"""
_RELIED_ON = """
WITH RECURSIVE versions(id) AS (
    SELECT memory_id FROM memory_premise WHERE memory_id IS NOT NULL
    UNION
    SELECT m.successor_id FROM versions v JOIN memory_memory m ON m.id = v.id
    WHERE m.successor_id IS NOT NULL
)
SELECT id FROM versions
"""


def resting_on(memory_pks: Iterable[int], *, collection: str | None = None) -> list[str]:
    """The undismissed decisions that rest on these memories, or on earlier versions of them.

    Only those of the memories' own space; `collection` is that of a confined key.
    """
    rows = fetch(_RESTING_ON, {"ids": array(memory_pks), "collection": collection})
    return [uid for _, uid in rows]


def premise_pks() -> QuerySet[Memory, int]:
    """What retention must spare: premises, and the versions that lead from them to the present."""
    return Memory.objects.filter(pk__in=RawSQL(_RELIED_ON, [])).values_list("pk", flat=True)


def forget_premises(memory_pks: Iterable[int]) -> None:
    """Call inside the erasing transaction, before the memories' rows go."""
    premises = Premise.objects.filter(memory_id__in=list(memory_pks))
    if not (resting := list(premises.values_list("decision_id", flat=True))):
        return
    decisions = Decision.objects.filter(pk__in=resting)
    decisions.update(strategy=None, strategy_vector=None, strategy_sketch=None)
    decisions.exclude(rewrite=Decision.Rewrite.PENDING).update(rewrite=None)
    erase_rejections_for(decisions.values_list("uid", flat=True))
    premises.update(memory=None, terms=[])
