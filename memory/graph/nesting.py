"""Putting one memory inside another. The collection's lock keeps cycles out."""

from core import limits
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from memory.models import Edge, Memory
from memory.sql import fetch
from memory.writing.session import locate, open_memory

_ABOVE = f"""
WITH RECURSIVE above(id, steps) AS (
    SELECT %(pk)s::int8, 0 UNION ALL
    SELECT e.target_id, steps + 1 FROM above JOIN memory_edge e ON e.source_id = above.id
    WHERE e.kind = 'nest' AND steps < {limits.NESTED_MEMORIES}
) SELECT id FROM above
"""
_LEVELS_BELOW = f"""
WITH RECURSIVE below(id, steps) AS (
    SELECT %(pk)s::int8, 0 UNION ALL
    SELECT e.source_id, steps + 1 FROM below JOIN memory_edge e ON e.target_id = below.id
    WHERE e.kind = 'nest' AND steps < {limits.NESTED_MEMORIES}
) SELECT max(steps) FROM below
"""


def nest(*, caller: Caller, uid: str, parent_uid: str | None) -> None:
    """With no parent, take the memory out of whatever it is in."""
    with open_memory(caller, uid) as (_, memory):
        if parent_uid is None:
            Edge.objects.filter(source=memory.pk, kind=Edge.Kind.NEST).delete()
            return
        parent = Memory.objects.get(pk=locate(caller, parent_uid)[0])
        if parent.collection_id != memory.collection_id:
            raise InvalidArgument(
                "The two memories are in different collections. Move one with memory_update first."
            )
        for each in (memory, parent):
            if each.corrected_at:
                raise Conflict(
                    f"The memory {each.uid} was corrected. Use its correction, which "
                    "memory_history shows."
                )
        if refusal := put_inside(memory.pk, parent.pk):
            raise InvalidArgument(refusal)


def put_inside(pk: int, parent_pk: int) -> str | None:
    """Nest, or say why not. The caller holds the lock on their collection."""
    above = [each for (each,) in fetch(_ABOVE, {"pk": parent_pk})]
    if pk in above:
        return "A memory cannot go inside itself, or inside one that it holds. Take that out first."
    [(below,)] = fetch(_LEVELS_BELOW, {"pk": pk})
    if len(above) + 1 + below > limits.NESTED_MEMORIES:
        return f"Memories nest at most {limits.NESTED_MEMORIES} deep. Choose a parent further out."
    Edge.objects.update_or_create(
        source_id=pk, kind=Edge.Kind.NEST, defaults={"target_id": parent_pk}
    )
    return None


def hand_over(old_pk: int, new_pk: int) -> None:
    """A correction takes the place of what it corrects, unless it has a place of its own."""
    nests = Edge.objects.filter(kind=Edge.Kind.NEST)
    outer = list(nests.filter(source=old_pk).values_list("target", flat=True))
    inner = list(nests.filter(target=old_pk).values_list("source", flat=True))
    nests.filter(source__in=[old_pk, *inner]).delete()
    if outer and not nests.filter(source=new_pk).exists():
        put_inside(new_pk, outer[0])
    for pk in inner:
        put_inside(pk, new_pk)
