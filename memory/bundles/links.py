"""Storing the links that cannot be rebuilt. Any batch can be stored again to no effect."""

from collections.abc import Iterator
from contextlib import contextmanager

from memory.bundles.items import DerivationItem, NestingItem
from memory.bundles.memories import locked, stored
from memory.bundles.plan import Kind, Plan
from memory.graph.nesting import put_inside
from memory.jobs.turn import Turn
from memory.models import Derivation, Edge


@contextmanager
def store_nesting(turn: Turn, plan: Plan, batch: list[NestingItem]) -> Iterator[None]:
    """A memory that is already inside another stays there."""
    refs = [ref for item in batch for ref in (item.memory, item.parent)]
    with locked(plan, plan.collections("memories", refs)):
        rows = stored(plan, refs)
        for item in batch:
            inner, outer = rows.get(item.memory), rows.get(item.parent)
            if not (inner and outer) or Edge.objects.filter(source=inner, kind=Edge.Kind.NEST):
                continue
            if inner.collection_id != outer.collection_id or put_inside(inner.pk, outer.pk):
                turn.warn(
                    "Some memories were not nested, since that would cross collections, make a "
                    "cycle or go too deep."
                )
        yield


@contextmanager
def store_derivations(turn: Turn, plan: Plan, batch: list[DerivationItem]) -> Iterator[None]:
    """A memory of the space that only says the same is not tied to the origin's erasure."""
    own = [item for item in batch if plan.fate("memories", item.memory).kind != Kind.COPY]
    refs = [ref for item in own for ref in (item.memory, item.origin)]
    with locked(plan, plan.collections("memories", refs)):
        rows = stored(plan, refs)
        pairs = ((rows.get(item.memory), rows.get(item.origin)) for item in own)
        links = [Derivation(memory=a, origin=b) for a, b in pairs if a and b and a != b]
        Derivation.objects.bulk_create(links, ignore_conflicts=True)
        yield
