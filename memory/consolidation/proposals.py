"""What a run may do, worked out without changing anything."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from memory.index.claims import DERIVED_AS
from memory.index.layout import ORDINAL_BITS
from memory.models import Derivation, Evidence, Memory, Product, Revision, Status
from memory.sql import array, fetch

Kind = Product.Kind

_POSTED = f"""
SELECT found.passage_id >> {ORDINAL_BITS} FROM unnest(%(terms)s::int8[]) AS given(term), LATERAL (
    SELECT passage_id FROM memory_posting
    WHERE space_id = %(space)s AND term = given.term AND collection_id = %(collection)s
    ORDER BY weight DESC, passage_id DESC LIMIT %(each)s
) AS found
"""


@dataclass(slots=True)
class Proposal:
    kind: Kind
    subject: UUID
    inputs: Sequence[Memory]
    """The most telling first."""
    text: str = ""
    """Without one, only the journal is written."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Other fields of the memory."""
    replaces: list[Product] = field(default_factory=list)
    asks_left: int = 0

    @property
    def basis(self) -> UUID:
        return basis_of(self.inputs)


def subject_of(*parts: object) -> UUID:
    return UUID(bytes=blake2b(repr(parts).encode(), digest_size=16).digest())


def basis_of(memories: Iterable[Memory]) -> UUID:
    """Changes with what they say, and not with a pin or a tag."""
    said = [(m.pk, m.text, m.author, m.thread, m.type, m.at.timestamp()) for m in memories]
    return subject_of(*sorted(said))


def stated(collection_id: int) -> QuerySet[Memory]:
    """All that anything is made from: what was stated, holds with no end, and is not hidden.

    Never a copy: what was made from it would pass a giver's words off as the owner's.
    """
    return Memory.objects.filter(
        collection=collection_id,
        status=Status.CURRENT,
        hidden=None,
        valid_until=None,
        valid_from__lte=timezone.now(),
        passages__gt=0,
        origin=None,
    ).exclude(Q(evidence=Evidence.INFERRED) | Q(metadata__has_key=DERIVED_AS))


def journal(collection_id: int, *kinds: Kind) -> QuerySet[Product]:
    """What stands, and what the owner turned down. Neither is made again."""
    return Product.objects.filter(collection=collection_id, kind__in=kinds, retired=False)


def live(products: QuerySet[Product]) -> QuerySet[Product]:
    return products.filter(retired=False, memory__isnull=False, memory__hidden=None)


def posted(beside: Memory, terms: Iterable[int], *, each: int) -> set[int]:
    """For each term, the memories of the same collection in which it weighs most, or the latest."""
    place = {"space": beside.space_id, "collection": beside.collection_id}
    return {pk for (pk,) in fetch(_POSTED, place | {"terms": array(terms), "each": each})}


def up_to_date(products: QuerySet[Product]) -> QuerySet[Product]:
    """Less those with an origin that was edited, ended, moved or hidden since the last run."""
    edits = Revision.objects.filter(
        memory=OuterRef("origin"),
        known_until__gt=OuterRef("memory__recorded_at"),
        fields__has_key="text",
    )
    changed = Derivation.objects.filter(
        Q(origin__hidden__isnull=False)
        | ~Q(origin__status=Status.CURRENT)
        | ~Q(origin__collection=F("memory__collection"))
        | Exists(edits),
        memory=OuterRef("memory"),
    )
    return live(products).filter(~Exists(changed))
