"""Where copies came from, and forgetting that when the original is erased."""

from collections.abc import Sequence

from memory.models import ANONYMOUS, Copy, Memory
from memory.sql import array, fetch

# The links to some originals, and those further on that carry the same giver's name.
_NAMING = """
WITH RECURSIVE naming AS (
    SELECT id, memory_id, origin FROM memory_copy
    WHERE original_id = ANY(%(ids)s::int8[]) AND memory_id = coalesce(%(copy)s::int8, memory_id)
    UNION
    SELECT c.id, c.memory_id, c.origin
    FROM naming n JOIN memory_copy c ON c.original_id = n.memory_id AND c.origin = n.origin
)
"""
# In one order, and before the rows of `memory_copy`, as a correction of the copy takes them.
_LOCK_COPIES = f"""{_NAMING}
SELECT id FROM memory_memory WHERE id = ANY(ARRAY(SELECT memory_id FROM naming))
ORDER BY id FOR NO KEY UPDATE
"""
_UNNAME = f"""{_NAMING}
UPDATE memory_copy SET origin = %(anonymous)s
WHERE id = ANY(ARRAY(SELECT id FROM naming)) RETURNING memory_id
"""
_UNLINK = "UPDATE memory_copy SET original_id = NULL WHERE original_id = ANY(%(ids)s::int8[])"
_DELETE = "DELETE FROM memory_copy WHERE memory_id = ANY(%(ids)s::int8[])"
# The first giver who is still known. A receiver's own memory has no origin, whatever joined it.
_RELABEL = """
UPDATE memory_memory m SET origin = (
    SELECT origin FROM memory_copy WHERE memory_id = m.id
    ORDER BY origin = %(anonymous)s, original_id IS NULL, id LIMIT 1
) WHERE id = ANY(%(ids)s::int8[]) AND origin IS NOT NULL RETURNING space_id, uid
"""
_INHERIT = """
INSERT INTO memory_copy (memory_id, original_id, origin, root, other_roots, wording, created_at)
SELECT %(new)s, original_id, origin, root, other_roots, wording, created_at
FROM memory_copy WHERE memory_id = %(old)s ORDER BY id ON CONFLICT DO NOTHING RETURNING id
"""


def first_original(memory: Memory) -> Memory:
    """The memory that this was first copied from, through any number of copies.

    One that is no copy is its own. Where an original has been erased the walk ends at its copy,
    which `origin` tells apart; `roots_of` still knows such copies of one original for the same.
    """
    seen = {memory.pk}
    while memory.origin is not None:
        links = Copy.objects.filter(memory=memory, original__isnull=False)
        link = links.exclude(original__in=seen).select_related("original").order_by("pk").first()
        if link is None or link.original is None:
            break
        memory = link.original
        seen.add(memory.pk)
    return memory


def roots_of(memory: Memory) -> list[int]:
    """The primary keys of all its first originals, erased or not, the earliest given first."""
    links = Copy.objects.filter(memory=memory).order_by("pk").values_list("root", "other_roots")
    roots = [pk for root, others in links for pk in (root, *others)]
    own = [memory.pk] if memory.origin is None or not roots else []
    return list(dict.fromkeys(own + roots))


def inherit_origin(old: Memory, new: Memory) -> None:
    """For what was made from a copy. Both are stored, and this transaction has changed `old`."""
    if old.origin is not None and fetch(_INHERIT, {"old": old.pk, "new": new.pk}):
        fetch(_RELABEL, {"ids": array([new.pk]), "anonymous": ANONYMOUS})


def pass_on_origin(pk: int, derived_pks: Sequence[int]) -> None:
    """What was split from a copy is as much the giver's words as the copy is."""
    given = Memory.objects.select_for_update(no_key=True).get(pk=pk)
    for each in Memory.objects.filter(pk__in=derived_pks, origin=None):
        Memory.objects.filter(pk=each.pk).update(origin=given.origin, impersonal=False)
        inherit_origin(given, each)


def forget_originals(pks: Sequence[int]) -> dict[int, list[str]]:
    """For memories that are being erased. Gives the ids of the copies relabelled, by space."""
    fetch(_DELETE, {"ids": array(pks)})
    relabelled = forget_giver(pks)
    fetch(_UNLINK, {"ids": array(pks)})
    return relabelled


def forget_giver(originals: Sequence[int], copy: int | None = None) -> dict[int, list[str]]:
    """Take the giver's name off their copies, or off one, and off all that was passed on."""
    params = {"ids": array(originals), "copy": copy, "anonymous": ANONYMOUS}
    relabelled: dict[int, list[str]] = {}
    if fetch(_LOCK_COPIES, params):
        copies = array({pk for (pk,) in fetch(_UNNAME, params)})
        for space_id, uid in fetch(_RELABEL, {"ids": copies, "anonymous": ANONYMOUS}):
            relabelled.setdefault(space_id, []).append(uid)
    return relabelled
